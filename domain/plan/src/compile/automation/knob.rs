//! A parameter that can be automated, and finding the one that a name means.

use setwright_music::Beats;
use setwright_set::units::Unit;
use setwright_set::{
    Automated, Code, Device, Envelope, Field, Id, Need, Object, ObjectKind, Point, Property,
    Refusal, Search, Value, property,
};

use super::canvas::Canvas;
use super::law::{Law, Level};
use crate::Amount;
use crate::compile::parameters::item;
use crate::compile::{Planned, Planner, require};

#[derive(Clone)]
pub(super) struct Knob {
    pub owner: Id,
    pub parameter: Automated,
    pub name: String,
    /// Its raw value now.
    pub value: f64,
    pub scale: Scale,
}

#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// A mixer's, whose law is known.
    Mixer(Unit),
    /// A device's, by position, whose law is asked of Live.
    Device(usize),
}

impl Knob {
    pub fn constant(&self, time: Beats) -> Envelope {
        Envelope {
            owner: self.owner.clone(),
            parameter: self.parameter.clone(),
            points: vec![Point(time, self.value, None)],
        }
    }
}

impl Planner<'_> {
    /// A mixer's name, a path from the track, or a bare name that only one device has.
    pub(super) fn knob(&self, canvas: &Canvas, text: &str) -> Planned<Knob> {
        let (track, home) =
            (self.track(&canvas.track)?, canvas.within.as_ref().unwrap_or(&canvas.track));
        if let Some(knob) = self.knob_of(home, text)? {
            return Ok(knob);
        }
        let base = self.draft.address(home);
        let mut complaint = None;
        // A parameter's own name may hold a slash, as in Dry/Wet.
        for (cut, _) in text.rmatch_indices('/') {
            let (path, name) = (&text[..cut], &text[cut + 1..]);
            let found = [format!("{base}/{path}"), path.to_owned()]
                .into_iter()
                .find_map(|address| self.draft.resolve_object(&address).ok());
            let Some(Object { id, .. }) = found.filter(|object| {
                self.draft.track_of(&object.id).is_some_and(|own| own.id == track.id)
            }) else {
                continue;
            };
            if let Some(knob) = self.knob_of(&id, name)? {
                return Ok(knob);
            }
            let names = self
                .draft
                .device(&id)
                .into_iter()
                .flat_map(|device| device.parameters.seen())
                .map(|parameter| parameter.name.as_str());
            complaint.get_or_insert(Refusal::not_found(
                format!("{} has no parameter `{name}`", self.draft.address(&id)),
                name,
                names,
            ));
        }
        if let Some(refusal) = complaint {
            return Err(refusal.into());
        }
        let devices: Vec<&Device> = self.draft.device(home).map_or_else(
            || track.all_devices().collect(),
            |device| device.with_contents().collect(),
        );
        require(devices.iter().map(|device| {
            (has_details(device) || self.draft.is_saved(), Need::Parameters(device.id.clone()))
        }))?;
        let mut fitting: Vec<Knob> = devices
            .iter()
            .flat_map(|device| {
                device
                    .parameters_called(text)
                    .into_iter()
                    .map(|index| self.device_knob(device, index))
            })
            .collect();
        if fitting.len() > 1 {
            let choices: Vec<&str> =
                fitting.iter().take(12).map(|knob| knob.name.as_str()).collect();
            return Err(Refusal::new(
                Code::Ambiguous,
                format!("`{text}` fits {} parameters: {}", fitting.len(), choices.join(", ")),
            )
            .then("Give one of those as `parameter`.")
            .into());
        }
        let names = devices
            .iter()
            .flat_map(|device| device.parameters.seen())
            .map(|parameter| parameter.name.as_str());
        let missing = || {
            Refusal::not_found(
                format!("nothing on {base} has a parameter `{text}`"),
                text,
                ["volume", "pan", "send A"].into_iter().chain(names),
            )
        };
        usable(fitting.pop().ok_or_else(missing)?, self)
    }

    /// One of this very track, chain or device.
    pub(super) fn knob_of(&self, id: &Id, name: &str) -> Planned<Option<Knob>> {
        let object = self.draft.object(id).ok_or_else(|| Need::Object(id.clone()).blocked())?;
        if let Some(device) = self.draft.device(id) {
            return self
                .parameter_named(&object, name)?
                .map(|index| usable(self.device_knob(device, index), self))
                .transpose();
        }
        let key = name.trim().to_lowercase();
        let is_knob = |property: &&Property| {
            [property::VOLUME, property::PAN, property::CHAIN_VOLUME, property::CHAIN_PAN]
                .contains(property)
        };
        let (parameter, field, unit) = match (
            Property::find(self.draft.owner(&object), &key).filter(is_knob),
            key.strip_prefix("send "),
        ) {
            (Some(property), _) => (
                Automated::Member(property.member.trim_end_matches(".value").to_owned()),
                property.into(),
                property.unit,
            ),
            (None, Some(which)) if object.kind == ObjectKind::Track => {
                let to = self.return_named(which)?;
                (Automated::Send(to.clone()), Field::Send(to), Unit::Send)
            }
            _ => return Ok(None),
        };
        let unknown = || {
            Refusal::invalid(format!("the {key} of {} is not known", self.draft.address(id)))
                .then("If this same change makes it, apply that part first.")
        };
        let value = self
            .draft
            .value(&object, &field)
            .and_then(|value| value.number())
            .ok_or_else(unknown)?;
        Ok(Some(Knob {
            name: self.draft.automated_name(id, &parameter),
            owner: id.clone(),
            parameter,
            value,
            scale: Scale::Mixer(unit),
        }))
    }

    fn device_knob(&self, device: &Device, index: usize) -> Knob {
        let parameter = Automated::Member(format!("parameters.{index}"));
        Knob {
            name: self.draft.automated_name(&device.id, &parameter),
            owner: device.id.clone(),
            parameter,
            value: device.parameters.seen()[index].value,
            scale: Scale::Device(index),
        }
    }

    pub(super) fn law(&self, knob: &Knob) -> Planned<Law> {
        match (knob.scale, self.details(knob)) {
            (Scale::Mixer(unit), _) => Ok(Law::of_mixer(unit)),
            (_, Some(details)) if !details.items.is_empty() => {
                Ok(Law::stepped(details.min, details.max))
            }
            (Scale::Device(index), _) => Ok(Law::from_scan(
                &self
                    .search(Search {
                        device: knob.owner.clone(),
                        index,
                        text: String::new(),
                        number: None,
                        at: Vec::new(),
                    })?
                    .scan,
            )),
        }
    }

    /// Where it displays a typed value.
    pub(super) fn level(&mut self, knob: &Knob, law: &Law, text: &str) -> Planned<Level> {
        let found = match (knob.scale, self.details(knob).cloned()) {
            (Scale::Mixer(unit), _) => unit
                .parse(text)
                .map(|value| (value.number().unwrap_or_default(), unit.format(&value)))
                .map_err(|error| Refusal::invalid(error.to_string()).into()),
            (_, Some(details)) if !details.items.is_empty() => item(&details, text),
            (Scale::Device(index), _) => {
                let parameter = self
                    .draft
                    .device(&knob.owner)
                    .map(|device| device.parameters.seen()[index].clone())
                    .unwrap_or_default();
                self.on_curve(
                    &ObjectKind::Device.with(&knob.owner),
                    index,
                    &parameter,
                    &Amount::To(text.to_owned()),
                )
            }
        };
        let (raw, label) = found.map_err(|blocked| blocked.at(&knob.name))?;
        Ok(law.displaying(raw, &label))
    }

    pub(super) fn labels(&self, knob: &Knob, raws: Vec<f64>) -> Planned<Vec<String>> {
        Ok(match knob.scale {
            Scale::Mixer(unit) => {
                raws.into_iter().map(|raw| unit.format(&Value::Float(raw))).collect()
            }
            Scale::Device(index) => {
                let found = self.search(Search {
                    device: knob.owner.clone(),
                    index,
                    text: String::new(),
                    number: None,
                    at: raws,
                })?;
                found.scan.iter().map(|(_, label)| label.trim().to_owned()).collect()
            }
        })
    }

    fn details(&self, knob: &Knob) -> Option<&setwright_set::ParameterDetails> {
        let Scale::Device(index) = knob.scale else { return None };
        self.draft.device(&knob.owner)?.parameters.seen().get(index)?.details.as_ref()
    }
}

pub(super) fn has_details(device: &Device) -> bool {
    device
        .parameters
        .get()
        .is_some_and(|parameters| parameters.iter().all(|parameter| parameter.details.is_some()))
}

fn usable(knob: Knob, planner: &Planner) -> Planned<Knob> {
    if matches!(knob.scale, Scale::Device(_))
        && planner.draft.is_saved()
        && planner.details(&knob).is_none()
    {
        return Err(Need::Parameter(knob.owner, knob.name).blocked());
    }
    if planner.details(&knob).is_some_and(|details| !details.enabled) {
        return Err(Refusal::unsupported(format!(
            "a macro or another device controls {}",
            knob.name
        ))
        .then("Automate that macro on the rack instead.")
        .into());
    }
    Ok(knob)
}

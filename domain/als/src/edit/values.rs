//! Properties, sends and device parameters.

use setwright_set::units::{Unit, fader};
use setwright_set::{Field, Id, Object, ObjectKind, Owner, Property, Refusal, Set, Value, saved};

use super::sheet::At;
use super::{Edited, Editor, IN_LIVE, float, lacking};
use crate::parameters::Law;

/// The bottom of a fader, as Live writes it.
const SILENCE: &str = "0.0003162277571";

/// How a parameter's values are written.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    Fader(&'static fader::Law),
    Device(Law),
    Switch,
}

impl Scale {
    pub fn text(self, value: f64) -> String {
        match self {
            Scale::Fader(_) if value <= 0.0 => SILENCE.to_owned(),
            Scale::Fader(law) => float(Law::Decibels.saved(law.position_to_db(value))),
            Scale::Device(law) => float(law.saved(value)),
            Scale::Switch => (value >= 0.5).to_string(),
        }
    }
}

impl Editor<'_> {
    /// Writes the value that a field has in `set`, which is the Set after the edit.
    pub fn set(&mut self, set: &Set, object: &Object, field: &Field) -> Edited {
        let (id, value) =
            (&object.id, set.value(object, field).ok_or_else(|| lacking("such value"))?);
        let number = value.number().unwrap_or_default();
        match field {
            Field::Send(to) => {
                let send = self.send(set, id, to)?;
                self.set_parameter(set, id, send, &Scale::Fader(&fader::SEND).text(number))
            }
            Field::Parameter { .. }
                if set
                    .device(id)
                    .is_some_and(|device| device.is_plugin() || device.class.starts_with("Mx")) =>
            {
                Err(Refusal::unsupported(
                    "a plug-in or Max device restores its parameters from its own saved state",
                )
                .then(format!("Its automation can be written. For a value: {IN_LIVE}")))
            }
            Field::Parameter { index, .. } => {
                let (parameter, scale) = self.parameter(id, *index)?;
                self.set_parameter(set, id, parameter, &scale.text(number))
            }
            Field::Member(name) if name == saved::FADES => {
                self.set_fades(id, value == Value::Bool(true))
            }
            _ => {
                let property =
                    field.property(set.owner(object)).ok_or_else(|| lacking("such member"))?;
                self.set_property(set, object, property, &value)
            }
        }
    }

    pub(super) fn send(&mut self, set: &Set, track: &Id, to: &Id) -> Edited<At> {
        let sends = self.below(track, "DeviceChain/Mixer/Sends")?;
        let position = set.returns().position(|each| &each.id == to);
        let holder =
            position.and_then(|position| self.sheet().children(sends).get(position).copied());
        self.require(holder.ok_or_else(|| lacking("such send"))?, "Send")
    }

    pub(super) fn set_property(
        &mut self,
        set: &Set,
        object: &Object,
        property: &Property,
        value: &Value,
    ) -> Edited {
        let (id, owner) = (&object.id, set.owner(object));
        let (at, number) = (self.element(id)?, value.number().unwrap_or_default());
        let is_on = *value == Value::Bool(true);
        let mixer = if owner == Owner::Chain { "MixerDevice" } else { "DeviceChain/Mixer" };
        match (owner, property.name) {
            (_, "name") => self.set_name(set, object, at, value.text().unwrap_or_default()),
            (_, "color") => self.set_color(at, owner, number as i64),
            (Owner::Song, "tempo") => self.set_timing(set, "Tempo", &float(number)),
            (Owner::Song, "numerator" | "denominator") => {
                self.set_timing(set, "TimeSignature", &meter_code(set.meter()))
            }
            (Owner::Song, "root") => {
                let is_new = self.sheet().find(at, "ScaleInformation/Root").is_some();
                self.put_number(
                    at,
                    if is_new { "ScaleInformation/Root" } else { "ScaleInformation/RootNote" },
                    number,
                )
            }
            (Owner::Song, "scale_name") => {
                let name = value.text().unwrap_or_default();
                let position = setwright_music::SCALE_NAMES.iter().position(|known| *known == name);
                match self.sheet().number_at(at, "ScaleInformation/Name").and(position) {
                    Some(position) => self.put_number(at, "ScaleInformation/Name", position as f64),
                    None => self.put(at, "ScaleInformation/Name", name),
                }
            }
            (Owner::Scene, "tempo") => {
                self.put(at, "IsTempoEnabled", &(number > 0.0).to_string())?;
                if number > 0.0 { self.put(at, "Tempo", &float(number)) } else { Ok(()) }
            }
            (Owner::Scene, "numerator" | "denominator") => {
                let meter = set.props_of(object).and_then(|props| props.meter());
                self.put(at, "IsTimeSignatureEnabled", &(number > 0.0).to_string())?;
                meter.map_or(Ok(()), |meter| self.put(at, "TimeSignatureId", &meter_code(meter)))
            }
            (Owner::Clip, name @ ("numerator" | "denominator")) => {
                let signature =
                    self.require(at, "TimeSignature/TimeSignatures/RemoteableTimeSignature")?;
                self.put_number(
                    signature,
                    if name == "numerator" { "Numerator" } else { "Denominator" },
                    number,
                )
            }
            (_, "mute") if owner != Owner::Clip => {
                let speaker = self.require(at, &format!("{mixer}/Speaker"))?;
                self.set_parameter(set, id, speaker, &(!is_on).to_string())
            }
            (Owner::Chain, "solo") => self.put(at, "IsSoloed", &is_on.to_string()),
            (Owner::Chain, "choke") => self.put_number(at, "BranchInfo/ChokeGroup", number),
            _ => {
                let path = property.xml.ok_or_else(|| {
                    Refusal::unsupported(format!(
                        "`{}` cannot be set in a saved set",
                        property.name
                    ))
                    .then(IN_LIVE)
                })?;
                let text = match property.unit {
                    Unit::Flag => is_on.to_string(),
                    Unit::Switch => Scale::Switch.text(number),
                    Unit::Fader => Scale::Fader(&fader::VOLUME).text(number),
                    Unit::ClipGain => Scale::Fader(&fader::CLIP_GAIN).text(number),
                    _ => float(number),
                };
                match path.strip_suffix("/Manual") {
                    Some(path) => {
                        self.require(at, path).and_then(|at| self.set_parameter(set, id, at, &text))
                    }
                    None => self.put(at, path, &text),
                }
            }
        }
    }

    /// A value that is not automated may be stored twice: as itself, and as a lane's only point.
    fn set_parameter(&mut self, set: &Set, owner: &Id, parameter: At, text: &str) -> Edited {
        self.put(parameter, "Manual", text)?;
        let events = self.events(set, owner, parameter)?;
        match events.map(|events| self.sheet().children(events).to_vec()).as_deref() {
            Some(&[only]) => self.set_text(only, "Value", text),
            _ => Ok(()),
        }
    }

    fn set_timing(&mut self, set: &Set, tag: &str, text: &str) -> Edited {
        let main = &set.main().ok_or_else(|| lacking("main track"))?.id;
        let parameter = self.below(main, &format!("DeviceChain/Mixer/{tag}"))?;
        self.set_parameter(set, main, parameter, text)?;
        // The meter that was asked for is that of bar 1, whatever follows.
        let events = self.events(set, main, parameter)?.filter(|_| tag == "TimeSignature");
        for event in events.map(|events| self.sheet().children(events).to_vec()).unwrap_or_default()
        {
            if self.sheet().number(event, "Time") <= Some(0.0) {
                self.set_text(event, "Value", text)?;
            }
        }
        Ok(())
    }

    fn set_name(&mut self, set: &Set, object: &Object, at: At, typed: &str) -> Edited {
        match object.kind {
            ObjectKind::Device => self.put(at, "UserName", typed),
            ObjectKind::Scene if self.sheet().find(at, "Name").is_none() => {
                self.set_text(at, "Value", typed)
            }
            ObjectKind::Track | ObjectKind::Chain => {
                self.put(at, "Name/UserName", typed)?;
                let shown = set.track(&object.id).map_or(typed, |track| &track.name);
                self.put_if_there(at, "Name/EffectiveName", shown)
            }
            _ => self.put(at, "Name", typed),
        }
    }

    /// The reader's offsets, turned round. Live 9 has only the first 60 colours.
    fn set_color(&mut self, at: At, owner: Owner, index: i64) -> Edited {
        if self.sheet().find(at, "Color").is_some() {
            return self.put_number(at, "Color", index as f64);
        }
        if index >= 60 && self.is_before(10) {
            return Err(Refusal::unsupported("a set from Live 9 has only the colours 0 to 59")
                .then("Choose a lighter one."));
        }
        let offset = match (owner, index) {
            (Owner::Clip, _) => 0,
            (_, ..60) => 140,
            _ => 218,
        };
        self.put_number(at, "ColorIndex", (index + offset) as f64)
    }

    /// An edge without a fade gets Live's default one, which is 4 ms.
    fn set_fades(&mut self, id: &Id, is_on: bool) -> Edited {
        let clip = self.element(id)?;
        self.put(clip, "Fade", &is_on.to_string())?;
        for edge in ["In", "Out"] {
            if is_on
                && self.sheet().number_at(clip, &format!("Fades/Fade{edge}Length")) == Some(0.0)
            {
                self.put(clip, &format!("Fades/IsDefaultFade{edge}"), "true")?;
            }
        }
        Ok(())
    }
}

fn meter_code(meter: setwright_music::Meter) -> String {
    (u32::from(meter.numerator) - 1 + 99 * meter.denominator.ilog2()).to_string()
}

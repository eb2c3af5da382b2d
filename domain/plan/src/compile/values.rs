//! `set_values` for properties and sends, and for the names that stand for several at once.

use setwright_music::Meter;
use setwright_set::units::Unit;
use setwright_set::{
    Automated, ClipKind, Envelope, Field, Need, Object, ObjectKind, Owner, Property, Refusal,
    Value, beyond_the_api, property, same_name, saved,
};

use super::names::{COMPOUNDS, key_of};
use super::{Planned, Planner};
use crate::{Amount, Edit};

impl Planner<'_> {
    pub(super) fn set_value(&mut self, address: &str, name: &str, amount: &Amount) -> Planned {
        let object = self.value_holder(address)?;
        let place = format!("{} {name}", self.draft.address(&object.id));
        let key = key_of(name);
        let key = match key.as_str() {
            "time_signature" | "signature" => "meter",
            "key" => "scale",
            "loop" if object.kind == ObjectKind::Clip => "looping",
            key => key,
        };
        let owner = self.draft.owner(&object);
        let is_loading =
            object.kind == ObjectKind::Device && self.is_new(&object.id) && !self.draft.is_saved();
        let parameter = if is_loading { None } else { self.parameter_named(&object, name)? };
        let planned = if let Some(index) = parameter {
            self.set_parameter(&object, index, amount)
        } else if COMPOUNDS.contains(&(owner, key)) {
            self.set_compound(&object, key, amount)
        } else if let Some(property) = self.property_keyed(&object, key) {
            self.set_property(&object, property, amount)
        } else if key == saved::FADES && self.draft.member(&object.id, key).is_some() {
            self.set_field(&object, Field::Member(key.to_owned()), Unit::Flag, amount)
        } else if let Some(refusal) = beyond_the_api(key).filter(|_| !is_loading) {
            Err(refusal.into())
        } else if is_loading {
            self.dial(&object, name, amount)
        } else if object.kind == ObjectKind::Track
            && owner != Owner::Main
            && key.starts_with("send_")
        {
            self.set_field(&object, self.send_named(name)?, Unit::Send, amount)
        } else {
            return Err(self.no_such_name(&object, name).into());
        };
        planned.map_err(|blocked| blocked.at(&place))
    }

    pub(super) fn set_property(
        &mut self,
        object: &Object,
        property: &Property,
        amount: &Amount,
    ) -> Planned {
        self.needs_live("setting it", property.writable_since, "Set it in Live.")?;
        if let Some((_, clip)) = self.draft.clip(&object.id).filter(|_| property.only_if.is_some())
        {
            let needs_warp = property == property::WARP_MARKERS;
            if clip.kind == ClipKind::Midi || (needs_warp && clip.kind != ClipKind::Audio) {
                return Err(Refusal::invalid(format!(
                    "only {} audio clip has it",
                    if needs_warp { "a warped" } else { "an" }
                ))
                .into());
            }
            if needs_warp || property == property::WARP {
                self.whole_clip(&object.id)?;
            }
        }
        if let (Amount::To(text), Unit::Menu | Unit::Object | Unit::Matrix) =
            (amount, property.unit)
        {
            return self.choose(object, property, text);
        }
        if let Amount::To(text) = amount {
            if property.switch.is_some() && same_name(text, "off") {
                let off = if property.unit == property::SCENE_TEMPO.unit {
                    Value::Float(-1.0)
                } else {
                    Value::Int(-1)
                };
                return self.write(object, property.into(), off, None);
            }
            if object.kind == ObjectKind::Track
                && property == property::NAME
                && text.trim().is_empty()
            {
                return Err(Refusal::invalid("a track's name cannot be blank").into());
            }
        }
        self.set_field(object, property.into(), property.unit, amount)
    }

    /// A value overrides automation. That is an edit of its own, so that a revert ends it.
    fn override_automation(&mut self, object: &Object, field: &Field) -> Planned {
        let Some(state) =
            self.draft.automation_state(object, field).filter(|_| !self.is_new(&object.id))
        else {
            return Ok(());
        };
        if self.draft.is_saved() {
            return Ok(());
        }
        let before = self.present(object, &state)?;
        let (address, name) = (self.draft.address(&object.id), self.draft.field_name(field));
        self.remark(format!("{address} {name} is automated: a set value overrides that until a revert, or control_playback with action re_enable_automation"));
        if before.number() != Some(1.0) {
            return Ok(());
        }
        self.push(Edit::Set {
            object: object.clone(),
            field: state,
            before,
            after: Value::Int(2),
            labels: None,
        })
    }

    /// In a file nothing can override a lane.
    fn note_lane(&mut self, object: &Object, field: &Field) {
        let set = &self.draft;
        let moves_it = |lane: &Envelope| match &lane.parameter {
            Automated::Member(member) if member == saved::TEMPO_LANE => {
                object.kind == ObjectKind::Song && *field == property::TEMPO.into()
            }
            Automated::Member(member) if member == saved::ACTIVATOR_LANE => {
                lane.owner == object.id && *field == property::MUTE.into()
            }
            parameter => {
                lane.owner == object.id
                    && set
                        .automated_field(&lane.owner, parameter)
                        .is_some_and(|(_, own)| own == *field)
            }
        };
        if set.automation.seen().iter().any(moves_it) {
            self.remark(format!(
                "{} {} is automated, so the Arrangement will play its lane and not this value",
                set.address(&object.id),
                set.field_name(field)
            ));
        }
    }

    /// A value that is known to exist, and may have yet to be read.
    pub(super) fn present(&self, object: &Object, field: &Field) -> Planned<Value> {
        let need = if let Field::Member(path) = field {
            Need::Member(object.id.clone(), path.clone())
        } else {
            Need::Object(object.id.clone())
        };
        self.draft.value(object, field).ok_or_else(|| need.blocked())
    }

    /// An earlier edit of this plan makes Live reset it, so what was read no longer holds.
    pub(super) fn is_reset(&self, object: &Object, field: &Field) -> bool {
        let (Field::Property(name), owner) = (field, self.draft.owner(object)) else {
            return false;
        };
        self.plan.edits.iter().any(|edit| match edit {
            Edit::Set { object: other, field, .. } if other == object => {
                field.property(owner).is_some_and(|parent| parent.resets.contains(&name.as_str()))
            }
            _ => false,
        })
    }

    fn set_field(&mut self, object: &Object, field: Field, unit: Unit, amount: &Amount) -> Planned {
        let value = match (amount, self.draft.value(object, &field)) {
            (Amount::To(text), _) => unit.parse(text),
            (Amount::By(text), Some(now)) => unit.shift(&now, text),
            (Amount::By(_), None) => {
                return Err(Refusal::invalid(
                    "its present value is not known, so `by` has nothing to start from",
                )
                .then("Give `value`.")
                .into());
            }
        };
        let mut value = value.map_err(|error| Refusal::invalid(error.to_string()))?;
        // Live puts the letter in front of a return's name by itself, and would double it.
        if let (Owner::Return, Value::Text(name)) = (self.draft.owner(object), &value)
            && let Some(rest) =
                self.track(&object.id)?.name.get(..2).and_then(|letter| name.strip_prefix(letter))
        {
            value = Value::Text(rest.to_owned());
        }
        self.write(object, field, value, None)
    }

    pub(super) fn write(
        &mut self,
        object: &Object,
        field: Field,
        after: Value,
        labels: Option<[String; 2]>,
    ) -> Planned {
        let before = match self.draft.value(object, &field) {
            Some(before) if before.same(&after) && !self.is_reset(object, &field) => return Ok(()),
            Some(before) => before,
            None if self.context.set.props_of(object).is_none() => Value::None,
            None if self.draft.is_saved() => {
                return Err(Refusal::unsupported("it cannot be set in this saved set")
                    .then(setwright_als::edit::IN_LIVE)
                    .into());
            }
            None => {
                return Err(Refusal::unsupported(
                    "Live shows no present value for it here, so it is missing or could not be reverted").then("read_set shows what it has; a Simpler gets its sample from load_sound.")
                .into());
            }
        };
        self.override_automation(object, &field)?;
        self.note_lane(object, &field);
        self.push(Edit::Set { object: object.clone(), field, before, after, labels })
    }

    fn set_compound(&mut self, object: &Object, key: &str, amount: &Amount) -> Planned {
        let Amount::To(text) = amount else {
            return Err(Refusal::invalid("it cannot be changed with `by`")
                .then("Give `value`.")
                .into());
        };
        let to = |text: &str| Amount::To(text.to_owned());
        match key {
            "meter" => {
                let [numerator, denominator] = match object.kind {
                    ObjectKind::Scene => [property::SCENE_NUMERATOR, property::SCENE_DENOMINATOR],
                    _ => [property::NUMERATOR, property::DENOMINATOR],
                };
                let parts = match object.kind == ObjectKind::Scene && same_name(text, "off") {
                    true => ["off".to_owned(), "off".to_owned()],
                    false => Meter::parse(text).map(|meter| {
                        [meter.numerator, meter.denominator].map(|part| part.to_string())
                    })?,
                };
                self.set_property(object, numerator, &to(&parts[0]))?;
                self.set_property(object, denominator, &to(&parts[1]))
            }
            "scale" => {
                let (root, scale) =
                    text.trim().split_once(char::is_whitespace).unwrap_or((text, ""));
                if setwright_music::parse_pitch_class(root).is_err() {
                    return self.set_property(object, property::SCALE_NAME, amount);
                }
                self.set_property(object, property::ROOT, &to(root))?;
                if scale.is_empty() {
                    Ok(())
                } else {
                    self.set_property(object, property::SCALE_NAME, &to(scale))
                }
            }
            "length" => {
                let (_, clip) = self.whole_clip(&object.id)?;
                let meter = if clip.span().is_some() {
                    self.draft.meter()
                } else {
                    clip.meter(&self.draft)
                };
                self.set_length(&object.id, meter.parse_length(text)?)
            }
            "loop_range" => self.set_loop_range(&object.id, text),
            "start_marker" => self.set_start_marker(&object.id, text),
            "split" => self.split(&object.id, text),
            "variation" => self.variation(object, text),
            "looping" => {
                let looping =
                    Unit::Flag.parse(text).map_err(|error| Refusal::invalid(error.to_string()))?;
                self.set_looping(&object.id, looping == Value::Bool(true))
            }
            _ => self.copy_locator(&object.id, self.draft.meter_map().parse_position(text)?, true),
        }
    }
}

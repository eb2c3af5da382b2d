//! The long tail of `call_api`: any member of Live's API, by its path.

use setwright_set::{Field, Object, Property, Refusal, Value};

use super::{Planned, Planner};
use crate::{Act, Argument, Call, Edit};

pub(super) const UNSEEN: &str = "whatever it changes that Setwright does not read, such as automation or a device's inner state";
/// Setting these is more than a value: it records, or replaces a plug-in's state.
const DESTRUCTIVE: [&str; 2] = ["overdub", "selected_preset_index"];
const RECORDS: [&str; 2] = ["record_mode", "session_record"];
/// On the timeline these can cut a clip short.
const RESIZES: [&str; 6] =
    ["looping", "loop_start", "loop_end", "start_marker", "end_marker", "position"];

impl Planner<'_> {
    pub(super) fn set_member(&mut self, address: &str, member: &str, value: &Value) -> Planned {
        let object = self.as_first_seen(address)?;
        if RECORDS.iter().any(|name| member.ends_with(name)) {
            return Err(Refusal::unsupported(format!(
                "`{member}` is not set here, since recording must say what is at risk"
            ))
            .then("Use control_playback with action record or stop_recording.")
            .into());
        }
        let is_on_timeline =
            self.draft.clip(&object.id).is_some_and(|(_, clip)| clip.span().is_some());
        if DESTRUCTIVE.iter().any(|name| member.ends_with(name))
            || (is_on_timeline && RESIZES.contains(&member))
        {
            return self.unmodelled(
                object.clone(),
                format!("set {member}"),
                Call::Set(object.id, member.to_owned(), value.clone()),
            );
        }
        let is_it = |property: &&Property| {
            property.member == member
                && property.via.or(property.menu).is_none()
                && self.draft.value(&object, &(*property).into()).is_some()
        };
        if let Some(routing) = Property::writable(self.draft.owner(&object))
            .find(|property| property.member == member && property.via.or(property.menu).is_some())
        {
            return Err(Refusal::invalid(format!("`{member}` takes more than a plain value"))
                .then(format!("Use set_values with name `{}`.", routing.name))
                .into());
        }
        let field = match Property::writable(self.draft.owner(&object)).find(is_it) {
            Some(property) => property.into(),
            None => Field::Member(member.to_owned()),
        };
        // JSON has one kind of number, and Live two.
        let value = match (self.present(&object, &field)?, value) {
            (Value::Float(_), Value::Int(number)) => Value::Float(*number as f64),
            (Value::Int(_), Value::Float(number)) if number.fract() == 0.0 => {
                Value::Int(*number as i64)
            }
            _ => value.clone(),
        };
        self.write(&object, field, value, None)
    }

    pub(super) fn call_member(
        &mut self,
        address: &str,
        member: &str,
        arguments: &[Argument],
    ) -> Planned {
        let object = self.as_first_seen(address)?;
        let call = Call::Invoke(object.id.clone(), member.to_owned(), arguments.to_vec());
        self.unmodelled(object, format!("call {member}"), call)
    }

    fn unmodelled(&mut self, on: Object, what: String, call: Call) -> Planned {
        self.hazard(
            &on.id,
            format!("whatever `{what}` replaces, which cannot be previewed"),
            UNSEEN,
        );
        self.push(Edit::Act(Act {
            on,
            what,
            calls: vec![call],
            is_wide: true,
            lost: Some(UNSEEN.to_owned()),
        }))
    }
}

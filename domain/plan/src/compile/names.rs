//! What a name given to `set_values` or to a control stands for on an object.

use setwright_set::{
    Address, Code, Field, Id, Need, Object, ObjectKind, Owner, Property, Refusal, Segment,
    same_name,
};

use super::{Planned, Planner, require};

/// Names that are not one row of the property table.
pub const COMPOUNDS: &[(Owner, &str)] = &[
    (Owner::Song, "meter"),
    (Owner::Song, "scale"),
    (Owner::Scene, "meter"),
    (Owner::Clip, "meter"),
    (Owner::Clip, "length"),
    (Owner::Clip, "looping"),
    (Owner::Clip, "loop_range"),
    (Owner::Clip, "start_marker"),
    (Owner::Clip, "split"),
    (Owner::Device, "variation"),
    (Owner::Locator, "time"),
];

/// A typed name as the table of properties spells it.
pub(super) fn key_of(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

impl Planner<'_> {
    /// The object at an address, once enough of it is read to look for a name on it.
    pub(super) fn value_holder(&self, address: &str) -> Planned<Object> {
        let object = self.as_first_seen(address)?;
        if object.kind == ObjectKind::Track {
            require([(self.track(&object.id)?.sends.is_read(), Need::Mixer(object.id.clone()))])?;
        }
        Ok(object)
    }

    pub(super) fn property_keyed(&self, object: &Object, key: &str) -> Option<&'static Property> {
        self.settable(object)
            .find(|property| property.name == key || property.aliases.contains(&key))
    }

    /// For a name whose key starts with `send_`.
    pub(super) fn send_named(&self, name: &str) -> Planned<Field> {
        self.return_named(name.trim().get("send ".len()..).unwrap_or_default()).map(Field::Send)
    }

    fn settable(&self, object: &Object) -> impl Iterator<Item = &'static Property> + use<> {
        let class =
            self.draft.device(&object.id).map(|device| device.class.clone()).unwrap_or_default();
        Property::writable(self.draft.owner(object)).filter(move |property| property.is_on(&class))
    }

    /// By letter, number or name.
    pub(super) fn return_named(&self, which: &str) -> Planned<Id> {
        let returns: Vec<_> = self.draft.returns().collect();
        let by_position =
            match Address::parse(&format!("return {which}")).as_ref().map(|address| &address.0[..])
            {
                Ok([Segment::Return(number)]) => returns.get(number - 1),
                _ => None,
            };
        let named: Vec<_> = returns
            .iter()
            .filter(|track| same_name(&track.name, which) || same_name(track.props.name(), which))
            .collect();
        match (by_position, &named[..]) {
            (Some(track), _) | (None, &[track]) => Ok(track.id.clone()),
            (None, []) => {
                let names = returns.iter().map(|track| track.name.as_str());
                Err(Refusal::not_found(
                    format!(
                        "there is no return `{which}` to send to; the set has {}",
                        returns.len()
                    ),
                    which,
                    names,
                )
                .into())
            }
            (None, _) => {
                Err(Refusal::new(Code::Ambiguous, format!("several returns are called `{which}`"))
                    .then("Use the letter, as in `send A`.")
                    .into())
            }
        }
    }

    pub(super) fn no_such_name(&self, object: &Object, name: &str) -> Refusal {
        let owner = self.draft.owner(object);
        let address = self.draft.address(&object.id);
        if owner != Owner::Track
            && object.kind == ObjectKind::Track
            && Property::find(Owner::Track, &name.trim().to_lowercase()).is_some()
        {
            return Refusal::unsupported(format!(
                "in Live, {address} has no `{name}`: MIDI and audio tracks do"
            ));
        }
        let mut names: Vec<String> = self
            .draft
            .device(&object.id)
            .into_iter()
            .flat_map(|device| device.parameters.seen())
            .map(|parameter| parameter.name.clone())
            .collect();
        names.extend(
            COMPOUNDS.iter().filter(|(has, _)| *has == owner).map(|(_, name)| (*name).to_owned()),
        );
        names.extend(self.settable(object).map(|property| property.name.to_owned()));
        if object.kind == ObjectKind::Track && owner != Owner::Main {
            names.extend(
                self.draft
                    .returns()
                    .map(|track| self.draft.field_name(&Field::Send(track.id.clone()))),
            );
        }
        Refusal::not_found(
            format!("{address} has nothing called `{name}` to set"),
            name,
            names.iter().map(String::as_str),
        )
    }
}

//! How two Sets differ, in a musician's words. Only what both have read is compared.

mod clips;
mod lanes;

use std::collections::BTreeMap;

use setwright_set::{
    Chain, Device, Field, Id, Locator, Object, ObjectKind, Property, Props, Scene, Set, Track,
    Value, property,
};

use crate::describe::{describe_chain, describe_device, named};
use crate::{Line, Thing};

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub object: Object,
    pub aspect: Aspect,
    pub line: Line,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Aspect {
    /// It is in one Set only.
    Existence,
    Field(Field),
    Placement,
    Notes,
    Envelopes,
    /// What Live decides for itself as an object is made: its group, routing, order or end marker.
    Surroundings,
}

pub fn differences(before: &Set, after: &Set) -> Vec<Difference> {
    let mut comparison = Comparison { before, after, found: Vec::new() };
    comparison.props(&ObjectKind::Song.with(&Id::song()), &before.props, &after.props);
    comparison.tracks();
    comparison.scenes();
    comparison.locators();
    comparison.clips();
    comparison.long_tail();
    comparison.found.extend(lanes::differences(before, after));
    comparison.found
}

/// How an object in a Set differs from a record of it. A track's clips are left out.
pub(crate) fn from_record(thing: &Thing, set: &Set) -> Vec<Difference> {
    let mut comparison = Comparison { before: set, after: set, found: Vec::new() };
    let object = thing.object();
    match (thing, Thing::from_set(set, &object)) {
        (Thing::Clip { track, clip }, Some(Thing::Clip { track: now_on, clip: now })) => {
            comparison.clip((track, clip), (&now_on, &now))
        }
        (Thing::Track { track, .. }, Some(Thing::Track { track: now, .. })) => {
            comparison.track(track, &now)
        }
        (Thing::Scene { scene, .. }, Some(Thing::Scene { scene: now, .. })) => {
            comparison.props(&object, &scene.props, &now.props)
        }
        (Thing::Device { device, .. }, Some(Thing::Device { device: now, .. })) => {
            comparison.device(device, &now)
        }
        (Thing::Chain { chain, .. }, Some(Thing::Chain { chain: now, .. })) => {
            comparison.chain(chain, &now)
        }
        (Thing::Locator(locator), Some(Thing::Locator(now))) => comparison.locator(locator, &now),
        _ => {}
    }
    comparison.found
}

struct Comparison<'a> {
    before: &'a Set,
    after: &'a Set,
    found: Vec<Difference>,
}

impl Comparison<'_> {
    fn note(&mut self, object: &Object, aspect: Aspect, name: &str, before: String, after: String) {
        let holder = if self.after.props_of(object).is_some() { self.after } else { self.before };
        let line = Line::about(holder, &object.id, name, before, after);
        self.found.push(Difference { object: object.clone(), aspect, line });
    }

    fn existence(&mut self, object: Object, was: Option<String>, is: Option<String>) {
        let or_none = |state: Option<String>| state.unwrap_or_else(|| "none".to_owned());
        self.note(&object, Aspect::Existence, object.kind.word(), or_none(was), or_none(is));
    }

    fn field(&mut self, object: &Object, field: Field, was: &Value, is: &Value) {
        if !was.same(is) {
            let (before, after) = (
                self.before.show_value(object, &field, was),
                self.after.show_value(object, &field, is),
            );
            self.note(
                object,
                Aspect::Field(field.clone()),
                &self.after.field_name(&field),
                before,
                after,
            );
        }
    }

    fn props(&mut self, object: &Object, was: &Props, is: &Props) {
        for property in Property::compared(self.after.owner(object)) {
            let is_track_name = object.kind == ObjectKind::Track && property == property::NAME;
            // A clip's envelopes are compared themselves, where they can be read.
            let is_lane = property.unit == setwright_set::units::AUTOMATION
                && self.before.is_saved()
                && self.after.is_saved();
            let is_told_otherwise = is_track_name
                || is_lane
                || (property == property::HAS_ENVELOPES
                    && [self.before, self.after].iter().all(|set| {
                        set.clip(&object.id).is_some_and(|(_, clip)| clip.envelopes.is_read())
                    })
                    && self.envelope_counts_differ(&object.id));
            if let (Some(was), Some(is), false) =
                (was.get(property), is.get(property), is_told_otherwise)
            {
                self.field(object, property.into(), was, is);
            }
        }
    }

    fn envelope_counts_differ(&self, clip: &Id) -> bool {
        let count = |set: &Set| set.clip(clip).map(|(_, clip)| clip.envelopes.seen().len());
        count(self.before) != count(self.after)
    }

    /// Take lanes, grooves, and members that were read by name.
    fn long_tail(&mut self) {
        let (before, after) = (self.before, self.after);
        for (was, is) in self.pair(
            ObjectKind::Track,
            &before.takes,
            &after.takes,
            |take| &take.id,
            |_| "take lane".to_owned(),
        ) {
            self.track(was, is);
        }
        for was in &before.grooves {
            let object = ObjectKind::Groove.with(&was.id);
            after.props_of(&object).into_iter().for_each(|is| self.props(&object, &was.props, is));
        }
        for (id, members) in &before.members {
            // Menus, and answers such as `can_undo`, are read for planning and are no part of the set.
            let is_setting = |path: &str, value: &Value| {
                !matches!(value, Value::List(_)) && !path.starts_with("can_")
            };
            for (path, was) in members.iter().filter(|(path, was)| is_setting(path, was)) {
                if let Some(is) = after.member(id, path).filter(|is| !was.same(is))
                    && let Some(object) = after.object(id)
                {
                    self.field(&object, Field::Member(path.clone()), was, is);
                }
            }
        }
    }

    /// Pairs two lists by id, reports the unpaired and a change of order, and returns the pairs.
    fn pair<'b, T>(
        &mut self,
        kind: ObjectKind,
        was: &'b [T],
        is: &'b [T],
        id: fn(&T) -> &Id,
        describe: impl Fn(&T) -> String,
    ) -> Vec<(&'b T, &'b T)> {
        let positions = |items: &'b [T]| {
            items
                .iter()
                .enumerate()
                .map(|(index, item)| (id(item), index))
                .collect::<BTreeMap<_, _>>()
        };
        let (old, new) = (positions(was), positions(is));
        // A device that went to another track or chain is told of where it arrives.
        let has_moved = |comparison: &Self, id: &Id| {
            kind == ObjectKind::Device
                && comparison
                    .before
                    .seat_of(id)
                    .zip(comparison.after.seat_of(id))
                    .is_some_and(|(from, to)| from.0 != to.0)
        };
        for item in was.iter().filter(|item| !new.contains_key(id(item))) {
            if has_moved(self, id(item)) {
                continue;
            }
            self.existence(kind.with(id(item)), Some(describe(item)), None);
        }
        let mut pairs = Vec::new();
        for item in is {
            match old.get(id(item)) {
                Some(&index) => pairs.push((&was[index], item)),
                None if has_moved(self, id(item)) => {
                    let [from, to] = [self.before, self.after].map(|set| set.address(id(item)));
                    self.note(&kind.with(id(item)), Aspect::Placement, "place", from, to);
                }
                None => self.existence(kind.with(id(item)), None, Some(describe(item))),
            }
        }
        let out_of_order =
            pairs.windows(2).filter(|two| old[id(two[0].0)] > old[id(two[1].0)]).flatten();
        let travelled = |(item, _): &&(&T, &T)| old[id(item)].abs_diff(new[id(item)]);
        if let Some((moved, _)) =
            out_of_order.max_by_key(travelled).filter(|_| kind != ObjectKind::Locator)
        {
            let [before, after] =
                [&old, &new].map(|positions| (positions[id(moved)] + 1).to_string());
            self.note(&kind.with(id(moved)), Aspect::Surroundings, "position", before, after);
        }
        pairs
    }

    fn tracks(&mut self) {
        let describe = |track: &Track| format!("{} track", track.kind.word());
        for (was, is) in self.pair(
            ObjectKind::Track,
            &self.before.tracks,
            &self.after.tracks,
            |track| &track.id,
            describe,
        ) {
            self.track(was, is);
        }
        for track in self.after.tracks.iter().filter(|track| self.before.track(&track.id).is_none())
        {
            self.devices(&[], track.devices.seen());
        }
    }

    fn track(&mut self, was: &Track, is: &Track) {
        let object = ObjectKind::Track.with(&is.id);
        if was.props.get(property::NAME).is_some() && !same_track_name(was, is, self.after) {
            self.note(
                &object,
                Aspect::Field(property::NAME.into()),
                "name",
                was.name.clone(),
                is.name.clone(),
            );
        }
        self.props(&object, &was.props, &is.props);
        if was.sends.is_read() && is.sends.is_read() {
            for to in self.after.returns() {
                if let (Some(old), Some(new)) = (was.send_level(&to.id), is.send_level(&to.id)) {
                    self.field(
                        &object,
                        Field::Send(to.id.clone()),
                        &Value::Float(old),
                        &Value::Float(new),
                    );
                }
            }
        }
        if was.group != is.group {
            let show = |set: &Set, track: &Track| {
                track.group.as_ref().map_or("none".to_owned(), |group| set.address(group))
            };
            self.note(
                &object,
                Aspect::Surroundings,
                "group",
                show(self.before, was),
                show(self.after, is),
            );
        }
        for (menu, old, new) in
            [(property::INPUT, &was.input, &is.input), (property::OUTPUT, &was.output, &is.output)]
        {
            // A running Live gives routing as a property too.
            let (name, is_compared) =
                (menu.name, was.props.get(menu).and(is.props.get(menu)).is_some());
            if let (Some(old), Some(new)) = (old.get(), new.get())
                && old != new
                && !is_compared
            {
                self.note(
                    &object,
                    Aspect::Surroundings,
                    name,
                    old.describe(self.before),
                    new.describe(self.after),
                );
            }
        }
        if let (Some(old), Some(new)) = (was.devices.get(), is.devices.get()) {
            self.devices(old, new);
        }
    }

    fn devices(&mut self, was: &[Device], is: &[Device]) {
        for (was, is) in
            self.pair(ObjectKind::Device, was, is, |device| &device.id, describe_device)
        {
            self.device(was, is);
        }
    }

    fn device(&mut self, was: &Device, is: &Device) {
        let object = ObjectKind::Device.with(&is.id);
        self.props(&object, &was.props, &is.props);
        // The first parameter is the switch, which is compared as a property.
        let parameters = was.parameters.seen().iter().zip(is.parameters.seen()).enumerate().skip(1);
        for (index, (old, new)) in
            parameters.filter(|(_, (old, new))| old.name == new.name && old.value != new.value)
        {
            self.field(
                &object,
                Field::Parameter { index, name: new.name.clone() },
                &Value::Float(old.value),
                &Value::Float(new.value),
            );
        }
        for (old, new) in
            self.pair(ObjectKind::Chain, &was.chains, &is.chains, |chain| &chain.id, describe_chain)
        {
            self.chain(old, new);
        }
    }

    fn chain(&mut self, was: &Chain, is: &Chain) {
        self.props(&ObjectKind::Chain.with(&is.id), &was.props, &is.props);
        self.devices(&was.devices, &is.devices);
    }

    fn scenes(&mut self) {
        let describe = |scene: &Scene| named("scene", &scene.props);
        for (was, is) in self.pair(
            ObjectKind::Scene,
            &self.before.scenes,
            &self.after.scenes,
            |scene| &scene.id,
            describe,
        ) {
            self.props(&ObjectKind::Scene.with(&is.id), &was.props, &is.props);
        }
    }

    fn locators(&mut self) {
        let meters = self.after.meter_map();
        let describe = |locator: &Locator| {
            format!(
                "{} at {}",
                named("locator", &locator.props),
                meters.format_position(locator.time)
            )
        };
        for (was, is) in self.pair(
            ObjectKind::Locator,
            &self.before.locators,
            &self.after.locators,
            |locator| &locator.id,
            describe,
        ) {
            self.locator(was, is);
        }
    }

    fn locator(&mut self, was: &Locator, is: &Locator) {
        let object = ObjectKind::Locator.with(&is.id);
        self.props(&object, &was.props, &is.props);
        if !was.time.same(is.time) {
            let meters = self.after.meter_map();
            self.note(
                &object,
                Aspect::Surroundings,
                "time",
                meters.format_position(was.time),
                meters.format_position(is.time),
            );
        }
    }
}

/// A number in front of a name may be Live's own, which changes when tracks move.
fn same_track_name(was: &Track, is: &Track, set: &Set) -> bool {
    if was.name == is.name || was.props.name() == is.props.name() {
        return true;
    }
    let position = set
        .numbered_tracks()
        .position(|track| track.id == is.id)
        .map(|index| (index + 1).to_string());
    let rest = was.name.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.starts_with(' ')
        && rest.len() < was.name.len()
        && position.is_some_and(|number| is.name == number + rest)
}

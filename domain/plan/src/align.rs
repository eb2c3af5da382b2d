//! Gives the objects of one Set the ids of their counterparts in another.
//!
//! Ids cannot be trusted between two Sets: the open set's are not its file's, and before Live 10
//! a clip's is only its position.

use std::collections::{HashMap, HashSet};

use setwright_set::{
    Automated, Chain, Clip, Device, Id, Locator, Place, Routing, Scene, Set, Track,
};

use crate::Line;

/// The Set under the reference's ids, and each id's earlier one.
pub(crate) fn aligned(set: &Set, reference: &Set) -> (Set, HashMap<Id, Id>) {
    let mut matches = Matches::default();
    let is_same_track = |a: &Track, b: &Track| a.kind == b.kind && a.id == b.id;
    let is_namesake = |a: &Track, b: &Track| a.kind == b.kind && a.props.name() == b.props.name();
    let is_renamed = |a: &Track, b: &Track| {
        let classes = |track: &Track| {
            track.all_devices().map(|device| device.class.clone()).collect::<Vec<_>>()
        };
        let is_alike = classes(a) == classes(b) && a.clips.seen().len() == b.clips.seen().len();
        a.kind == b.kind
            && (is_alike && set.is_saved() != reference.is_saved()
                || a.kind == setwright_set::TrackKind::Main)
    };
    let tracks = matches.pair(
        &set.tracks,
        &reference.tracks,
        |track| &track.id,
        &[
            &|a, b| is_same_track(a, b) && is_namesake(a, b),
            &|a, b| a.kind == b.kind && a.name == b.name,
            &is_same_track,
            &is_namesake,
            &is_renamed,
        ],
    );
    matches.pair(
        &set.scenes,
        &reference.scenes,
        |scene| &scene.id,
        &[
            &|a: &Scene, b: &Scene| a.id == b.id,
            &|a, b| a.props.name() == b.props.name(),
            &|_, _| set.is_saved() != reference.is_saved(),
        ],
    );
    matches.pair(
        &set.locators,
        &reference.locators,
        |locator| &locator.id,
        &[
            &|a: &Locator, b: &Locator| a.time.same(b.time) && a.props.name() == b.props.name(),
            &|a, b| a.time.same(b.time),
            &|a, b| a.props.name() == b.props.name(),
        ],
    );
    for (track, other) in tracks {
        matches.devices(track.devices.seen(), other.devices.seen());
        matches.clips(track.clips.seen(), other.clips.seen());
    }
    let mut taken = HashSet::new();
    for_each_id(&mut reference.clone(), &mut |id| taken.extend([id.clone()]));
    let (mut renamed, mut earlier) = (set.clone(), HashMap::new());
    for_each_id(&mut renamed, &mut |id| {
        let new = match matches.0.get(id) {
            Some(matched) => matched.clone(),
            None if taken.contains(id) => Id::new(format!("new.{}", id.as_str())),
            None => id.clone(),
        };
        earlier.insert(new.clone(), std::mem::replace(id, new));
    });
    (renamed, earlier)
}

#[derive(Default)]
struct Matches(HashMap<Id, Id>);

type Test<'a, T> = &'a dyn Fn(&T, &T) -> bool;

impl Matches {
    /// Each test in turn pairs what the surer ones before it have left.
    fn pair<'a, T>(
        &mut self,
        own: &'a [T],
        others: &'a [T],
        id: fn(&T) -> &Id,
        tests: &[Test<T>],
    ) -> Vec<(&'a T, &'a T)> {
        let (mut own, mut others): (Vec<&T>, Vec<&T>) =
            (own.iter().collect(), others.iter().collect());
        let mut pairs = Vec::new();
        for test in tests {
            own.retain(|item| {
                let position = others.iter().position(|other| test(item, other));
                pairs.extend(position.map(|position| (*item, others.remove(position))));
                position.is_none()
            });
        }
        self.0.extend(pairs.iter().map(|(item, other)| (id(item).clone(), id(other).clone())));
        pairs
    }

    fn devices(&mut self, own: &[Device], others: &[Device]) {
        let is_kin = |a: &Device, b: &Device| {
            a.class == b.class && (!a.is_plugin() || a.class_label == b.class_label)
        };
        let pairs = self.pair(
            own,
            others,
            |device| &device.id,
            &[
                &|a, b| is_kin(a, b) && a.id == b.id,
                &|a, b| is_kin(a, b) && a.name() == b.name(),
                &is_kin,
            ],
        );
        for (device, other) in pairs {
            let chains = self.pair(
                &device.chains,
                &other.chains,
                |chain| &chain.id,
                &[
                    &|a: &Chain, b: &Chain| a.id == b.id,
                    &|a, b| a.pad == b.pad && a.props.name() == b.props.name(),
                    &|a, b| a.pad == b.pad && a.is_return == b.is_return,
                ],
            );
            chains
                .into_iter()
                .for_each(|(chain, other)| self.devices(&chain.devices, &other.devices));
        }
    }

    fn clips(&mut self, own: &[Clip], others: &[Clip]) {
        let scenes = |clip: &Clip| {
            if let Place::Slot(scene) = &clip.place {
                Some((scene.clone(), self.0.get(scene)?.clone()))
            } else {
                None
            }
        };
        let scenes: HashMap<Id, Id> = own.iter().filter_map(scenes).collect();
        let starts_alike = |a: &Clip, b: &Clip| match (&a.place, &b.place) {
            (Place::Timeline(a), Place::Timeline(b)) => a.start.same(b.start),
            (Place::Slot(a), Place::Slot(b)) => scenes.get(a) == Some(b),
            _ => false,
        };
        let is_kin = |a: &Clip, b: &Clip| {
            a.span().is_some() == b.span().is_some() && a.props.name() == b.props.name()
        };
        let sounds_alike = |a: &Clip, b: &Clip| {
            a.notes == b.notes
                && a.sample.as_ref().map(|each| &each.name)
                    == b.sample.as_ref().map(|each| &each.name)
        };
        self.pair(
            own,
            others,
            |clip| &clip.id,
            &[
                &|a, b| starts_alike(a, b) && is_kin(a, b),
                &starts_alike,
                &|a, b| a.id == b.id && is_kin(a, b),
                &|a, b| is_kin(a, b) && sounds_alike(a, b),
            ],
        );
    }
}

/// Visits every place in a Set that holds the id of one of its objects.
fn for_each_id(set: &mut Set, visit: &mut dyn FnMut(&mut Id)) {
    fn in_devices(devices: &mut [Device], visit: &mut dyn FnMut(&mut Id)) {
        for device in devices {
            [&mut device.id].into_iter().chain(&mut device.sidechain).for_each(&mut *visit);
            for chain in &mut device.chains {
                visit(&mut chain.id);
                in_devices(&mut chain.devices, visit);
            }
        }
    }
    for track in &mut set.tracks {
        let sends = track.sends.seen_mut().iter_mut().map(|send| &mut send.to);
        [&mut track.id].into_iter().chain(&mut track.group).chain(sends).for_each(&mut *visit);
        for routing in [track.input.get_mut(), track.output.get_mut()] {
            if let Some(Routing::Track(id)) = routing {
                visit(id);
            }
        }
        for clip in track.clips.seen_mut() {
            visit(&mut clip.id);
            if let Place::Slot(scene) = &mut clip.place {
                visit(scene);
            }
        }
        in_devices(track.devices.seen_mut(), visit);
    }
    set.scenes.iter_mut().for_each(|scene| visit(&mut scene.id));
    set.locators.iter_mut().for_each(|locator| visit(&mut locator.id));
    for lane in set.automation.seen_mut() {
        visit(&mut lane.owner);
        if let Automated::Send(to) = &mut lane.parameter {
            visit(to);
        }
    }
    let members = std::mem::take(&mut set.members).into_iter().map(|(mut id, members)| {
        visit(&mut id);
        (id, members)
    });
    set.members = members.collect();
}

/// Gives lines about an aligned Set the ids that their objects had before.
pub(crate) fn restore_ids(lines: &mut [Line], own_ids: &HashMap<Id, Id>) {
    for line in lines {
        if let Some(own) = own_ids.get(&Id::new(line.id.trim_start_matches('@'))) {
            line.id = own.to_string();
        }
    }
}

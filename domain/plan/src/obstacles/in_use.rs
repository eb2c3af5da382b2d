//! Why an object may not be removed: it has been edited since, or something depends on it.

use setwright_music::counted;
use setwright_set::{Device, Set, TrackKind};

use super::{Conflict, conflict};
use crate::difference::from_record;
use crate::links::linked;
use crate::{Aspect, Line, Thing};

pub(super) fn in_use(set: &Set, thing: &Thing) -> Vec<Conflict> {
    let id = thing.object().id;
    let mut found = edited_since(set, thing);
    let mut holds = |number: usize, noun: &str| {
        found.extend(
            (number > 0).then(|| conflict(set, &id, format!("no {noun}s"), counted(number, noun))),
        )
    };
    let recorded = thing
        .devices()
        .iter()
        .flat_map(Device::with_contents)
        .filter(|device| !device.is_automated);
    holds(
        recorded
            .filter(|device| set.device(&device.id).is_some_and(|now| now.is_automated))
            .count(),
        "automated device",
    );
    let mut is_last = false;
    match thing {
        Thing::Track { track, linked: known, .. } => {
            holds(set.track(&id).map_or(0, |track| track.clips.seen().len()), "clip");
            holds(set.members(&id).count(), "member track");
            holds(
                linked(set, &id).iter().filter(|other| !known.contains(other)).count(),
                "new link or take",
            );
            is_last = track.kind != TrackKind::Return && set.numbered_tracks().count() == 1;
        }
        Thing::Scene { .. } => {
            holds(set.tracks.iter().filter(|track| track.slot(&id).is_some()).count(), "clip");
            is_last = set.scenes.len() == 1;
        }
        Thing::Device { .. } | Thing::Chain { .. } => {
            let parts = thing.parts();
            let envelopes = set.clips().flat_map(|(_, clip)| clip.envelopes.seen());
            holds(
                envelopes
                    .filter(|envelope| parts.iter().any(|part| part.id == envelope.owner))
                    .count(),
                "clip envelope",
            );

            // Live's API clears a whole pad or nothing.
            let pad = set.chain(&id).and_then(|chain| chain.pad);
            let layers = set.rack_of(&id).into_iter().flat_map(|rack| &rack.chains);
            holds(layers.filter(|other| other.id != id && other.pad == pad).count(), "other layer");
        }
        _ => {}
    }
    found.extend(
        is_last.then(|| conflict(set, &id, "one of several", "the last one, which Live keeps")),
    );
    found
}

/// How an object differs from the record of it.
fn edited_since(set: &Set, thing: &Thing) -> Vec<Conflict> {
    let owner = set.owner(&thing.object());
    let is_incidental = |aspect: &Aspect| match aspect {
        Aspect::Field(field) => {
            field.property(owner).is_some_and(|property| property.is_incidental)
        }
        _ => false,
    };
    let mut edits: Vec<_> = from_record(thing, set)
        .into_iter()
        .filter(|difference| !is_incidental(&difference.aspect))
        .collect();
    // A first instrument changes a track's output too, which says nothing more.
    if edits.iter().any(|difference| difference.aspect == Aspect::Existence) {
        edits.retain(|difference| difference.aspect == Aspect::Existence);
    }
    edits
        .into_iter()
        .map(|difference| {
            let Line { target, name, before, after, .. } = difference.line;
            let [ours, theirs] = [before, after].map(|state| {
                if state.trim().is_empty() {
                    format!("no {name}")
                } else {
                    format!("{name} {state}")
                }
            });
            Conflict { target, ours, theirs }
        })
        .collect()
}

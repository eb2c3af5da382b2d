//! How much of an inverse edit Live's API can carry out.

use setwright_set::{Device, Set, TrackKind, Value, property};

use crate::{Edit, Means, NoteChange, Seat, Thing};

/// As much of an edit as Live's API allows, with the rest named.
pub(super) fn possible(edit: Edit, set: &Set, means: &Means, lost: &mut Vec<String>) -> Vec<Edit> {
    let address = set.address(&edit.object().id);
    let mut stays = |why: &str| lost.push(format!("{address} {why}"));
    match edit {
        Edit::Add { thing, origin } => {
            let label = thing.label(set);
            let (thing, gone) = means.cut_down(thing);
            lost.extend(
                (!gone.is_empty())
                    .then(|| format!("not brought back for {label}: {}", gone.join("; "))),
            );
            thing.map(|thing| Edit::Add { thing, origin }).into_iter().collect()
        }
        Edit::Act(act) => {
            lost.extend(act.lost.map(|what| format!("not taken back of `{}`: {what}", act.what)));
            Vec::new()
        }
        Edit::Set { field, after: Value::None, .. } if field == property::GROOVE.into() => {
            stays("keeps its groove: Live's API cannot clear one");
            Vec::new()
        }
        Edit::Remove { thing: Thing::Track { track, .. } } if track.kind == TrackKind::Take => {
            stays("stays: Live's API cannot delete a take lane");
            Vec::new()
        }
        Edit::Remove { thing: Thing::Clip { track, clip } }
            if set.takes.iter().any(|take| take.id == track) =>
        {
            stays("stays, without our notes: Live's API cannot delete a clip in a take lane");
            let change =
                NoteChange { removed: clip.notes.seen().to_vec(), ..NoteChange::default() };
            (!change.is_empty())
                .then_some(Edit::Notes { clip: clip.id, change })
                .into_iter()
                .collect()
        }
        Edit::Remove { thing: Thing::Chain { track, chain, .. } } if chain.pad.is_none() => {
            stays("stays, without our devices: Live's API cannot delete a chain");
            let seat =
                |index| Seat { track: track.clone(), holder: chain.id.clone(), after: None, index };
            let remove = |(index, device): (usize, &Device)| Edit::Remove {
                thing: Thing::Device { seat: seat(index), device: Box::new(device.clone()) },
            };
            chain.devices.iter().enumerate().rev().map(remove).collect()
        }
        Edit::Lane { ref after, .. } => {
            stays(&format!(
                "keeps a lane of {}, drawn through the values sampled earlier: Live's API cannot clear a lane, and shows it only at samples, so a later edit between two of those goes too",
                set.automated_name(&after.owner, &after.parameter)
            ));
            vec![edit]
        }
        edit => vec![edit],
    }
}

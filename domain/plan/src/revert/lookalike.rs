//! Notices an object that Live's own undo or redo has already brought back.

use setwright_set::{Id, Set, Track, property};

use super::Backlog;
use crate::obstacles::occupants;
use crate::{Conflict, Edit, Thing};

/// Live's undo and redo bring an object back as a new one, which no id leads to.
pub(super) fn lookalike(effect: &Edit, set: &Set, backlog: &Backlog) -> Option<Conflict> {
    let thing = effect.thing()?;
    if set.props_of(&thing.object()).is_some() {
        return None;
    }
    let was_deleted = matches!(effect, Edit::Remove { .. });
    let is_stranger = |id: &Id, known: &[Id]| !id.is_planned() && !known.contains(id);
    let twin = match thing {
        Thing::Track { track, after, .. } => {
            let index = after.as_ref().map_or(Some(0), |after| {
                Some(set.tracks.iter().position(|other| &other.id == after)? + 1)
            });
            let classes = |track: &Track| {
                track.all_devices().map(|device| device.class.clone()).collect::<Vec<_>>()
            };
            let is_alike = |other: &&Track| {
                (other.kind, &other.name, other.props.get(property::COLOR))
                    == (track.kind, &track.name, track.props.get(property::COLOR))
                    && (!other.devices.is_read() || classes(other) == classes(track))
            };
            &set.tracks
                .get(index?)
                .filter(is_alike)
                .filter(|other| is_stranger(&other.id, &backlog.track_order))?
                .id
        }
        Thing::Scene { scene, after } if was_deleted || !scene.props.name().is_empty() => {
            let index = after.as_ref().map_or(Some(0), |after| Some(set.scene_index(after)? + 1));
            &set.scenes
                .get(index?)
                .filter(|other| {
                    other.props == scene.props && is_stranger(&other.id, &backlog.scene_order)
                })?
                .id
        }
        Thing::Clip { track, clip } if !was_deleted => {
            &occupants(set.track(track)?, &clip.place)
                .find(|other| other.place.same(&clip.place) && is_stranger(&other.id, &[]))?
                .id
        }
        Thing::Device { seat, device } if !was_deleted => {
            &set.devices_in(&seat.holder)?
                .get(seat.index)
                .filter(|other| other.class == device.class && is_stranger(&other.id, &[]))?
                .id
        }
        _ => return None,
    };
    let ours = if was_deleted { "deleted" } else { "made by Setwright, and since deleted" };
    Some(Conflict {
        target: set.address(twin),
        ours: ours.to_owned(),
        theirs: "one like it is there, as after Live's own undo or redo".to_owned(),
    })
}

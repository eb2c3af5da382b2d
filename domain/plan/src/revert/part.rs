//! Which of a change's effects are one track's.

use setwright_set::{Id, ObjectKind, Set};

use crate::{Edit, Origin, Thing};

/// Their places among `effects`, or nothing if the change carried something between this track and
/// another. With `is_sole` it touched no other track, which also places what has since been deleted.
pub fn on_track(effects: &[Edit], track: &Id, is_sole: bool, set: &Set) -> Option<Vec<usize>> {
    let crosses = |from: &Id, to: &Id| (from == track) != (to == track);
    let is_tangled = |edit: &Edit| {
        match edit {
        Edit::Move { from, to, .. } => crosses(&from.track, &to.track),
        Edit::MoveDevice { from, to, .. } => crosses(&from.track, &to.track),
        Edit::Add { thing: Thing::Clip { track: to, .. }, origin: Origin::Restored } => {
            effects.iter().any(|other| {
                matches!(other, Edit::Remove { thing: Thing::Clip { track: from, .. } } if crosses(from, to))
            })
        }
        _ => false,
    }
    };
    let is_own = |edit: &Edit| match edit.object().kind {
        ObjectKind::Song | ObjectKind::Scene | ObjectKind::Locator => false,
        ObjectKind::Clip | ObjectKind::Device | ObjectKind::Chain if is_sole => true,
        _ => match (edit, edit.holders().first()) {
            (Edit::Move { to, .. }, _) => to.track == *track,
            (_, Some(holder)) => *holder == track,
            _ => {
                let id = edit.object().id;
                id == *track || set.track_of(&id).is_some_and(|it| it.id == *track)
            }
        },
    };
    let places = (0..effects.len()).filter(|place| is_own(&effects[*place]));
    (!effects.iter().any(is_tangled)).then(|| places.collect())
}

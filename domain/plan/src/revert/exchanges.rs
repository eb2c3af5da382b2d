//! Exchanges: steps of a revert that take music away because another step puts it back elsewhere.

use setwright_set::{Clip, Id};

use super::backlog::Owed;
use crate::{Edit, Origin, Thing};

/// Whether taking back `effect`, one of a change's `effects`, is an exchange.
pub(super) fn is_exchange(effect: &Edit, effects: &[Edit]) -> bool {
    let takes_a_clip = |edit: &Edit| matches!(edit, Edit::Remove { thing: Thing::Clip { .. } });
    match effect {
        Edit::Add { thing: Thing::Clip { .. }, origin } => *origin == Origin::Restored,
        Edit::Move { from, to, .. } => {
            from.length().before(to.length()) && effects.iter().any(takes_a_clip)
        }
        _ => false,
    }
}

/// The exchanges of a change that may hold the only copy of the music that `stuck` cannot put back:
/// those on its track, and those elsewhere with its content.
pub(super) fn only_copies(change: u64, stuck: &Edit, pending: &[Owed]) -> Vec<(u64, Id)> {
    fn music(edit: &Edit) -> Option<(&Id, Option<&Clip>)> {
        match edit {
            Edit::Add { thing: Thing::Clip { track, clip }, .. }
            | Edit::Remove { thing: Thing::Clip { track, clip } } => Some((track, Some(clip))),
            Edit::Move { to, .. } => Some((&to.track, None)),
            _ => None,
        }
    }
    let Some((track, clip)) = music(stuck).filter(|_| puts_back_music(stuck)) else {
        return Vec::new();
    };
    let is_kin = |(own_track, own): (&Id, Option<&Clip>)| {
        let is_alike = |(a, b): (&Clip, &Clip)| {
            a.sample == b.sample && a.notes.seen().len() == b.notes.seen().len()
        };
        own_track == track || own.zip(clip).is_some_and(is_alike)
    };
    let exchanges = pending.iter().filter(|owed| owed.takes_back == change && owed.is_exchange);
    exchanges
        .filter(|owed| music(&owed.edit).is_some_and(is_kin))
        .map(|owed| (change, owed.edit.object().id))
        .collect()
}

pub(super) fn puts_back_music(edit: &Edit) -> bool {
    match edit {
        Edit::Add { thing: Thing::Clip { .. }, .. } => true,
        Edit::Move { from, to, .. } => from.length().before(to.length()),
        _ => false,
    }
}

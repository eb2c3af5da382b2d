//! Takes back an earlier change around whatever has happened since.

mod backlog;
mod exchanges;
mod lookalike;
mod part;
mod possible;
mod unwind;

use std::collections::BTreeSet;

use setwright_set::{Id, Set};

pub use backlog::Backlog;
pub use part::on_track;

use crate::{Conflict, Edit, Means, Plan, Thing};
use backlog::{Owed, UNDATED};
use exchanges::{is_exchange, only_copies, puts_back_music};
use lookalike::lookalike;
use possible::possible;
use unwind::{Unwound, unwind};

#[derive(Clone, Debug, PartialEq)]
pub struct Revert {
    pub plan: Plan,
    pub conflicts: Vec<Conflict>,
    /// What cannot be brought back.
    pub lost: Vec<String>,
    /// As it will be once the revert is applied; see [`Backlog::dated`].
    pub backlog: Backlog,
}

/// Turns round the effects of these numbered changes, newest first, on a Set read with [`Backlog::scope`].
pub fn revert(changes: &[(u64, &[Edit])], set: &Set, backlog: &Backlog, means: &Means) -> Revert {
    let mut lost = Vec::new();
    let (mut pending, mut impossible): (Vec<Owed>, Vec<(u64, Edit)>) = Default::default();
    let mut conflicts = Vec::new();
    for (change, effects) in changes {
        for effect in effects.iter().rev() {
            if let Some(twin) = lookalike(effect, set, backlog) {
                conflicts.push(twin);
                continue;
            }
            let inverses = possible(effect.inverse(), set, means, &mut lost);
            impossible.extend(inverses.is_empty().then(|| (*change, effect.inverse())));
            pending.extend(inverses.into_iter().map(|edit| Owed {
                takes_back: *change,
                left_by: UNDATED,
                edit,
                is_exchange: is_exchange(effect, effects),
                is_of_a_part: false,
            }));
        }
    }
    let numbers: Vec<u64> = changes.iter().map(|(change, _)| *change).collect();
    pending.extend(backlog.still_owed(&numbers, set));

    // Music goes only if all that should replace it came back, which trying it out shows.
    let oldest = numbers.into_iter().min().unwrap_or(UNDATED);
    let mut held: BTreeSet<(u64, Id)> =
        impossible.iter().flat_map(|(change, edit)| only_copies(*change, edit, &pending)).collect();
    let Unwound { edits, draft, pending, orphans } = loop {
        let tried = unwind(pending.clone(), set, backlog, oldest, &held);
        let stuck = tried
            .pending
            .iter()
            .filter(|owed| puts_back_music(&owed.edit) && !is_moot(&owed.edit, &tried.draft));
        let count = held.len();
        held.extend(stuck.flat_map(|owed| only_copies(owed.takes_back, &owed.edit, &pending)));
        if held.len() == count {
            break tried;
        }
    };
    lost.extend(orphans);
    for owed in
        pending.iter().filter(|owed| owed.left_by == UNDATED && !is_moot(&owed.edit, &draft))
    {
        let obstacles = owed.edit.obstacles(&draft);
        conflicts.extend((obstacles.is_empty() && owed.is_exchange).then(|| Conflict {
            target: draft.address(&owed.edit.object().id),
            ours: "to give way to the clip that it came from".to_owned(),
            theirs: "the only copy, since that cannot be put back".to_owned(),
        }));
        conflicts.extend(obstacles);
    }
    conflicts.dedup();
    let left = pending.iter().filter(|owed| owed.left_by == UNDATED);
    let mut remarks: Vec<String> = left.filter_map(|owed| vanished(&owed.edit, set)).collect();
    remarks.dedup();
    let plan = Plan { remarks, ..Plan::of(edits) };
    Revert { plan, conflicts, lost, backlog: backlog.owing(pending) }
}

/// A clip that is moved may become a new object, to which no id leads.
fn vanished(edit: &Edit, set: &Set) -> Option<String> {
    let Edit::Remove { thing: Thing::Clip { track, clip } } = edit else { return None };
    (set.clip(&clip.id).is_none() && set.track(track).is_some()).then(|| {
        let track = set.address(track);
        format!("a clip that was added to {track} is no longer there: if it was moved, it stays")
    })
}

/// Blocked only because things already are as the revert would leave them.
fn is_moot(edit: &Edit, set: &Set) -> bool {
    match edit {
        Edit::Set { object, field, after, .. } => {
            set.value(object, field).is_some_and(|now| now.same(after))
        }
        Edit::Remove { thing } => set.props_of(&thing.object()).is_none(),
        _ => false,
    }
}

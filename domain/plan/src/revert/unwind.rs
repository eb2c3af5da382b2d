//! Tries the steps of a revert on a draft, in whatever order lets the most of them through.

use std::collections::BTreeSet;

use setwright_set::{Automated, Envelope, Field, Id, Known, Set, property};

use super::backlog::{Backlog, Owed};
use crate::obstacles::occupants;
use crate::{Edit, NoteChange, Placement, Thing};

pub(super) struct Unwound {
    pub edits: Vec<Edit>,
    pub draft: Set,
    pub pending: Vec<Owed>,
    pub orphans: Vec<String>,
}

/// Takes every step that fits, until none does. Exchanges that are `held`, by change and clip, are left.
pub(super) fn unwind(
    mut pending: Vec<Owed>,
    set: &Set,
    backlog: &Backlog,
    mut oldest_taken_back: u64,
    held: &BTreeSet<(u64, Id)>,
) -> Unwound {
    let mut lost = Vec::new();
    let mut draft = set.clone();
    let mut edits = Vec::new();

    loop {
        let done = edits.len();
        let stuck = stuck_together(&pending, &draft);
        pending.retain_mut(|owed| {
            if stuck.contains(&owed.edit)
                || (owed.is_exchange && held.contains(&(owed.takes_back, owed.edit.object().id)))
            {
                return true;
            }
            // Only a change that was there to block it can unblock a value. Otherwise the
            // producer may have chosen the very value that we once wrote.
            if matches!(owed.edit, Edit::Set { .. }) && owed.left_by < oldest_taken_back {
                return true;
            }
            let (step, rest) = attempt(owed, &draft, backlog);
            if let Some(mut step) = step {
                drop_orphaned_envelopes(&mut step, &draft, &mut lost);
                step.apply(&mut draft);
                edits.push(step);
                oldest_taken_back = oldest_taken_back.min(owed.takes_back);
            }
            rest.map(|rest| owed.edit = rest).is_some()
        });
        if edits.len() == done {
            let Some(step) = step_aside(&mut pending, &draft) else { break };
            step.apply(&mut draft);
            edits.push(step);
        }
    }

    Unwound { edits, draft, pending, orphans: lost }
}

/// What can be done of an edit now, and what is left of it.
pub(super) fn attempt(owed: &Owed, set: &Set, backlog: &Backlog) -> (Option<Edit>, Option<Edit>) {
    let edit = anchored(owed.edit.clone(), set, backlog);
    if edit.obstacles(set).is_empty() {
        return (Some(edit), None);
    }
    let notes_of = |id: &Id| {
        set.clip(id)
            .filter(|(track, _)| !track.props.is(property::FROZEN))
            .and_then(|(_, clip)| clip.notes.get())
    };
    let step = |clip: &Id, change: NoteChange| {
        (!change.is_empty()).then(|| Edit::Notes { clip: clip.clone(), change })
    };
    match edit {
        Edit::Notes { ref clip, ref change } => match notes_of(clip) {
            Some(notes) => {
                let (clear, blocked) = change.divide(notes);
                (step(clip, clear), step(clip, blocked))
            }
            None => (None, Some(edit)),
        },
        // A clip of ours with somebody else's notes in it stays, and loses only our notes.
        Edit::Remove { thing: Thing::Clip { track, mut clip } } if !owed.is_exchange => {
            let ours = NoteChange { removed: clip.notes.seen().to_vec(), ..NoteChange::default() };
            let edited = notes_of(&clip.id)
                .filter(|notes| !NoteChange::between(&ours.removed, notes).is_empty());
            let (clear, blocked) =
                edited.map_or((NoteChange::default(), ours.clone()), |notes| ours.divide(notes));
            clip.notes = Known::Read(blocked.removed);
            (step(&clip.id, clear), Some(Edit::Remove { thing: Thing::Clip { track, clip } }))
        }
        edit => (None, Some(edit)),
    }
}

/// Places a returning track or scene after the nearest of its old neighbours that is there.
fn anchored(mut edit: Edit, set: &Set, backlog: &Backlog) -> Edit {
    let id = edit.object().id;
    let (after, order) = match &mut edit {
        Edit::Add { thing: Thing::Track { after, .. }, .. } => (after, &backlog.track_order),
        Edit::Add { thing: Thing::Scene { after, .. }, .. } => (after, &backlog.scene_order),
        _ => return edit,
    };
    let is_there = |id: &Id| {
        set.track(id).is_some_and(|track| track.kind.is_numbered()) || set.scene_index(id).is_some()
    };
    *after = match order.iter().position(|other| *other == id) {
        Some(index) => order[..index].iter().rev().find(|other| is_there(other)).cloned(),
        None => after.take().filter(is_there),
    };
    edit
}

/// Clips that swapped places block each other's way back, so one waits elsewhere.
fn step_aside(pending: &mut [Owed], set: &Set) -> Option<Edit> {
    let movers: Vec<(&Id, &Placement)> = pending
        .iter()
        .filter_map(|owed| match &owed.edit {
            Edit::Move { clip, from, to }
                if set
                    .clip(clip)
                    .is_some_and(|(track, now)| Placement::of(&track.id, now).same(from)) =>
            {
                Some((clip, to))
            }
            _ => None,
        })
        .collect();
    let in_the_way = |mover: &Id, to: &Placement| -> Vec<Id> {
        let track = set.track(&to.track).into_iter();
        track
            .flat_map(|track| occupants(track, &to.place))
            .map(|clip| clip.id.clone())
            .filter(|id| id != mover)
            .collect()
    };
    // Keep only movers that wait for nothing but each other.
    let mut ring: Vec<(Id, Vec<Id>)> =
        movers.iter().map(|(id, to)| ((*id).clone(), in_the_way(id, to))).collect();
    while let Some(stuck) = ring.iter().position(|(_, others)| {
        others.is_empty() || others.iter().any(|other| ring.iter().all(|(id, _)| id != other))
    }) {
        ring.remove(stuck);
    }
    let chosen = ring.first()?.1.first()?.clone();
    pending.iter_mut().find_map(|owed| match &mut owed.edit {
        Edit::Move { clip, from, .. } if *clip == chosen => {
            let aside = from.aside(set)?;
            Some(Edit::Move {
                clip: chosen.clone(),
                from: std::mem::replace(from, aside.clone()),
                to: aside,
            })
        }
        _ => None,
    })
}

/// Setting one property resets others, so they go back together or not at all.
fn stuck_together(pending: &[Owed], set: &Set) -> Vec<Edit> {
    let mut stuck = Vec::new();
    for parent in pending {
        let Edit::Set { object, field, .. } = &parent.edit else { continue };
        // Automation is switched back on only once the value that overrode it has been taken back.
        if is_reenabling(&parent.edit, set)
            && pending.iter().any(|other| {
                other.takes_back == parent.takes_back
                    && other.edit.object() == *object
                    && matches!(other.edit, Edit::Set { .. })
                    && !is_reenabling(&other.edit, set)
            })
        {
            stuck.push(parent.edit.clone());
        }
        let resets = field.property(set.owner(object)).map_or(&[][..], |property| property.resets);
        if resets.is_empty() {
            continue;
        }
        // Live leaves a name alone once someone has typed it.
        let is_reset = |owed: &&Owed| match &owed.edit {
            Edit::Set { object: other, field: Field::Property(name), .. } => {
                owed.takes_back == parent.takes_back
                    && other == object
                    && name != property::NAME.name
                    && resets.contains(&name.as_str())
            }
            _ => false,
        };
        let family = || pending.iter().filter(is_reset).chain([parent]).map(|owed| &owed.edit);
        if family().any(|edit| !edit.obstacles(set).is_empty()) {
            stuck.extend(family().cloned());
        }
    }
    stuck
}

pub(super) fn is_reenabling(edit: &Edit, set: &Set) -> bool {
    let Edit::Set { object, field, after, .. } = edit else { return false };
    field.automation_of(set.owner(object)).is_some() && after.number() == Some(1.0)
}

fn drop_orphaned_envelopes(edit: &mut Edit, set: &Set, lost: &mut Vec<String>) {
    let Edit::Add { thing: Thing::Clip { clip, .. }, .. } = edit else { return };
    let can_move = |envelope: &Envelope| match &envelope.parameter {
        Automated::Send(to) => set.track(to).is_some(),
        Automated::Member(_) => set.object(&envelope.owner).is_some(),
    };
    if let Some(envelopes) =
        clip.envelopes.get_mut().filter(|envelopes| !envelopes.iter().all(can_move))
    {
        envelopes.retain(can_move);
        lost.push(format!(
            "not brought back for clip \"{}\": its envelopes for what has been deleted",
            clip.props.name()
        ));
    }
}

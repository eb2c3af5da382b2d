//! Takes the producer's edits out of a Set that was read after a write, so that neither a restore
//! nor a revert takes them for the write's own.

use setwright_music::Note;
use setwright_set::{Id, Object, Set};

use crate::notes::Roll;
use crate::{Aspect, Difference, Edit, Plan, Thing, differences};

/// `is_overwritten` says which values and notes someone was seen to change after the write.
pub fn as_written(
    plan: &Plan,
    before: &Set,
    read: &Set,
    is_overwritten: impl Fn(&Object, &Aspect) -> bool,
) -> Set {
    let (expected, mut written) = (plan.applied_to(before), read.clone());
    for Difference { object, aspect, .. } in differences(&expected, read) {
        match aspect {
            _ if !is_overwritten(&object, &aspect) => {}
            Aspect::Field(field) => {
                if let Some(value) = expected.value(&object, &field) {
                    let label = expected.show_value(&object, &field, &value);
                    written.put(&object, &field, &value, Some(&label));
                }
            }
            // Which notes an act makes is not known.
            Aspect::Notes if plan.acts().next().is_none() => {
                let (known, clip) = (known_notes(plan, before, &object.id), &object.id);
                if let Some(notes) = written.clip_mut(clip).and_then(|clip| clip.notes.get_mut()) {
                    notes.retain(|note| known.at(note).is_some());
                }
            }
            _ => {}
        }
    }
    written
}

/// Every note that the clip has at some point of the plan.
fn known_notes(plan: &Plan, before: &Set, id: &Id) -> Roll {
    let mut notes: Vec<Note> =
        before.clip(id).map(|(_, clip)| clip.notes.seen().to_vec()).unwrap_or_default();
    for edit in &plan.edits {
        match edit {
            Edit::Add { thing: Thing::Clip { clip, .. }, .. } if clip.id == *id => {
                notes.extend(clip.notes.seen())
            }
            Edit::Notes { clip, change } if clip == id => {
                notes.extend(change.added.iter().chain(change.moved.iter().map(|[_, to]| to)))
            }
            _ => {}
        }
    }
    Roll::of(&notes)
}

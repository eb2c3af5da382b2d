//! Changes to a clip's notes, under Live's rule that notes of one pitch never overlap.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use setwright_music::{Beats, Note, sort_notes};

/// A note that is in both lists, at one pitch and start, is edited in place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NoteChange {
    pub removed: Vec<Note>,
    pub added: Vec<Note>,
    /// Notes that keep their identity while any part of them changes: each before and after.
    pub moved: Vec<[Note; 2]>,
}

impl NoteChange {
    pub(crate) fn between(before: &[Note], after: &[Note]) -> NoteChange {
        let missing_from = |notes: &[Note], other: &[Note]| {
            let other = Roll::of(other);
            notes.iter().filter(|note| !other.has(note)).copied().collect()
        };
        NoteChange {
            removed: missing_from(before, after),
            added: missing_from(after, before),
            moved: Vec::new(),
        }
    }

    /// The same, but with these changes in turn saying which note became which, if they all happened.
    pub(crate) fn traced<'a>(
        before: &[Note],
        after: &[Note],
        planned: impl Iterator<Item = &'a NoteChange>,
    ) -> NoteChange {
        let place = |note: &Note| (note.pitch, nanobeats(note.start));
        let mut journeys: BTreeMap<_, [Note; 2]> = BTreeMap::new();
        for change in planned {
            for note in &change.removed {
                journeys.remove(&place(note));
            }
            let onward = |[from, to]: &[Note; 2]| {
                (
                    place(to),
                    [journeys.remove(&place(from)).map_or(*from, |[origin, _]| origin), *to],
                )
            };
            let onward: Vec<_> = change.moved.iter().map(onward).collect();
            journeys.extend(onward);
        }
        let (mut old, mut new) = (Roll::of(before), Roll::of(after));
        let as_read = |[from, to]: &[Note; 2]| {
            Some([*old.at(from).filter(|_| old.has(from))?, *new.at(to).filter(|_| new.has(to))?])
        };
        let mut moved: Vec<[Note; 2]> = journeys
            .values()
            .filter(|[from, _]| old.has(from))
            .map(as_read)
            .collect::<Option<_>>()
            .unwrap_or_default();
        for [from, to] in &moved {
            old.remove(from);
            new.remove(to);
        }
        moved.retain(|[from, to]| from != to);
        NoteChange { moved, ..NoteChange::between(&old.into_notes(), &new.into_notes()) }
    }

    pub(crate) fn inverse(self) -> NoteChange {
        let moved = self.moved.into_iter().map(|[from, to]| [to, from]).collect();
        NoteChange { removed: self.added, added: self.removed, moved }
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty() && self.moved.is_empty()
    }

    /// The notes to delete, those to edit in place (each before and after), and the new ones.
    pub fn split(&self) -> (Vec<Note>, Vec<[Note; 2]>, Vec<Note>) {
        let (removed, added) = (Roll::of(&self.removed), Roll::of(&self.added));
        let in_place =
            |note: &Note| removed.at(note).map(|old| [*old, Note { start: old.start, ..*note }]);
        (
            self.removed.iter().filter(|note| added.at(note).is_none()).copied().collect(),
            self.added.iter().filter_map(in_place).chain(self.moved.iter().copied()).collect(),
            self.added.iter().filter(|note| removed.at(note).is_none()).copied().collect(),
        )
    }

    pub(crate) fn applied_to(&self, notes: &[Note]) -> Vec<Note> {
        let mut roll = Roll::of(notes);
        self.removed
            .iter()
            .chain(self.moved.iter().map(|[from, _]| from))
            .for_each(|note| roll.remove(note));
        self.added
            .iter()
            .chain(self.moved.iter().map(|[_, to]| to))
            .for_each(|note| roll.insert(*note));
        roll.into_notes()
    }

    /// The part that can be done without disturbing any other note, and the part that cannot.
    pub(crate) fn divide(&self, notes: &[Note]) -> (NoteChange, NoteChange) {
        let (deleted, edited, new) = self.split();
        let mut roll = Roll::of(notes);
        let (mut clear, mut blocked) = (NoteChange::default(), NoteChange::default());
        (clear.removed, blocked.removed) = deleted.into_iter().partition(|note| roll.has(note));
        (clear.moved, blocked.moved) = edited.into_iter().partition(|[from, _]| roll.has(from));
        clear
            .removed
            .iter()
            .chain(clear.moved.iter().map(|[from, _]| from))
            .for_each(|note| roll.remove(note));
        // A note that cannot move stays where it is, and may then be in the way of another.
        loop {
            let count = blocked.moved.len();
            clear.moved.retain(|pair @ [from, to]| {
                let fits = roll.overlapping(to).is_empty();
                if !fits {
                    roll.insert(*from);
                    blocked.moved.push(*pair);
                }
                fits
            });
            if blocked.moved.len() == count {
                break;
            }
        }
        clear.moved.iter().for_each(|[_, to]| roll.insert(*to));
        for note in new {
            if roll.overlapping(&note).is_empty() {
                roll.insert(note);
                clear.added.push(note);
            } else {
                blocked.added.push(note);
            }
        }
        (clear, blocked)
    }
}

/// A clip's notes, found by pitch and time.
pub(crate) struct Roll(BTreeMap<(u8, i64), Note>);

fn nanobeats(time: Beats) -> i64 {
    (time.0 * 1e9).round() as i64
}

impl Roll {
    pub fn of(notes: &[Note]) -> Roll {
        Roll(notes.iter().map(|note| ((note.pitch, nanobeats(note.start)), *note)).collect())
    }

    pub fn has(&self, note: &Note) -> bool {
        self.at(note).is_some_and(|found| found.same(note))
    }

    /// Adds a note as Live does: it replaces those that start within it, and shortens one that
    /// it starts in.
    pub fn overwrite(&mut self, note: Note) {
        for old in self.overlapping(&note) {
            self.remove(&old);
            if old.start.before(note.start) {
                self.insert(Note { duration: note.start - old.start, ..old });
            }
        }
        self.insert(note);
    }

    pub fn into_notes(self) -> Vec<Note> {
        let mut notes: Vec<Note> = self.0.into_values().collect();
        sort_notes(&mut notes);
        notes
    }

    pub fn at(&self, note: &Note) -> Option<&Note> {
        let (start, margin) = (nanobeats(note.start), nanobeats(Beats(Beats::TOLERANCE)));
        let near = self.0.range(
            (note.pitch, start.saturating_sub(margin))..=(note.pitch, start.saturating_add(margin)),
        );
        near.map(|(_, found)| found).next()
    }

    fn overlapping(&self, note: &Note) -> Vec<Note> {
        let span = note.span();
        let earlier = self
            .0
            .range((note.pitch, i64::MIN)..=(note.pitch, nanobeats(span.end)))
            .rev()
            .map(|(_, old)| *old);
        let reaching =
            earlier.take_while(|old| span.start.before(old.span().end) || old.same_place(note));
        reaching.filter(|old| old.span().overlaps(span) || old.same_place(note)).collect()
    }

    fn insert(&mut self, note: Note) {
        self.0.insert((note.pitch, nanobeats(note.start)), note);
    }

    fn remove(&mut self, note: &Note) {
        if let Some(start) = self.at(note).map(|found| nanobeats(found.start)) {
            self.0.remove(&(note.pitch, start));
        }
    }
}

//! Changes to a sheet, each recorded as the step that takes it back.
//!
//! A step names its element by ids, times and pitches, never by an offset, so it still finds its
//! place after other changes, and after Live has saved the file again.

use serde::{Deserialize, Serialize};

use super::sheet::{At, Sheet};
use crate::parameters::saved_number;

/// A name, what tells it from its siblings, and how many just like it come before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn(String, String, usize);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    parent: Vec<Turn>,
    previous: Option<Turn>,
    next: Option<Turn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Undo {
    Set {
        path: Vec<Turn>,
        name: String,
        expected: String,
        quoted: String,
    },
    /// A counter of ids, which may always go up, and goes down only if it has not moved since.
    Count {
        path: Vec<Turn>,
        expected: String,
        quoted: String,
    },
    Remove {
        path: Vec<Turn>,
        expected: String,
    },
    Insert {
        seat: Seat,
        lead: String,
        xml: String,
    },
    Move {
        path: Vec<Turn>,
        seat: Seat,
    },
}

/// A sheet, and the steps that take back what was done to its attached elements, oldest first.
pub struct Recorder {
    pub sheet: Sheet,
    pub undos: Vec<Undo>,
}

impl Recorder {
    pub fn set_quoted(&mut self, at: At, name: &str, quoted: &str) -> Option<()> {
        let before = self.sheet.quoted(at, name)?.to_owned();
        if before != quoted {
            self.sheet.put_quoted(at, name, quoted);
            let (name, expected) = (name.to_owned(), quoted.to_owned());
            let undo = self.path(at).map(|path| Undo::Set { path, name, expected, quoted: before });
            self.undos.extend(undo);
        }
        Some(())
    }

    pub fn count(&mut self, counter: At, quoted: &str) -> Option<()> {
        let before = self.sheet.quoted(counter, "Value")?.to_owned();
        self.sheet.put_quoted(counter, "Value", quoted);
        let expected = quoted.to_owned();
        let undo = self.path(counter).map(|path| Undo::Count { path, expected, quoted: before });
        self.undos.extend(undo);
        Some(())
    }

    pub fn insert(&mut self, parent: At, position: usize, child: At) {
        self.sheet.put_in(parent, position, child);
        let undo =
            self.path(child).map(|path| Undo::Remove { path, expected: self.sheet.text(child) });
        self.undos.extend(undo);
    }

    /// In order of time or pitch, if its list has one; otherwise last.
    pub fn insert_in_order(&mut self, parent: At, child: At) {
        let position = self.ordered_position(parent, child);
        self.insert(parent, position, child);
    }

    pub fn remove(&mut self, at: At) {
        let (seat, lead) = (self.seat(at), self.sheet.lead(at).to_owned());
        self.undos.extend(seat.map(|seat| Undo::Insert { seat, lead, xml: self.sheet.text(at) }));
        self.sheet.take_out(at);
    }

    /// To its place in the order of a list, which may be the one that it is in.
    pub fn move_to(&mut self, at: At, parent: At) {
        let position = self.ordered_position(parent, at);
        self.move_at(at, parent, position);
    }

    /// Does a step. Nothing if the sheet is not as the step expects, and then it is unchanged.
    pub fn perform(&mut self, undo: &Undo) -> Option<()> {
        match undo {
            Undo::Set { path, name, expected, quoted } => {
                let at = self.follow(path)?;
                is_same_value(self.sheet.quoted(at, name)?, expected).then_some(())?;
                (name != "Id" || !self.is_id_taken(self.sheet.parent(at)?, quoted)).then_some(())?;
                self.set_quoted(at, name, quoted)?;
            }
            Undo::Count { path, expected, quoted } => {
                let at = self.follow(path)?;
                let now = self.sheet.quoted(at, "Value")?;
                if now == expected || number(now) < number(quoted) {
                    self.count(at, quoted)?;
                }
            }
            Undo::Remove { path, expected } => {
                let at = self.follow(path)?;
                self.sheet
                    .text(at)
                    .split_whitespace()
                    .eq(expected.split_whitespace())
                    .then_some(())?;
                self.remove(at);
            }
            Undo::Insert { seat, lead, xml } => {
                let (parent, child) = (self.follow(&seat.parent)?, self.sheet.parse(lead, xml)?);
                let position = self.vacancy(parent, seat, child)?;
                self.insert(parent, position, child);
            }
            Undo::Move { path, seat } => {
                let (at, parent) = (self.follow(path)?, self.follow(&seat.parent)?);
                let position = self.vacancy(parent, seat, at)?;
                self.move_at(at, parent, position);
            }
        }
        Some(())
    }

    fn move_at(&mut self, at: At, parent: At, position: usize) {
        if self.sheet.children(parent).get(position) == Some(&at) {
            return;
        }
        let seat = self.seat(at);
        self.sheet.take_out(at);
        self.sheet.put_in(parent, position, at);
        let undo = self.path(at).zip(seat).map(|(path, seat)| Undo::Move { path, seat });
        self.undos.extend(undo);
    }

    /// Where an element goes back to, unless another has taken its identity.
    fn vacancy(&mut self, parent: At, seat: &Seat, child: At) -> Option<usize> {
        let others = self.others(parent, child);
        let own = self.identity(child);
        let turns: Vec<Option<Turn>> = others.iter().map(|other| self.turn(*other)).collect();
        let is_twin = |turn: &Turn| turn.0 == own.0 && turn.1 == own.1 && !own.1.is_empty();
        let was_beside_twin = seat.previous.iter().chain(&seat.next).any(is_twin);
        let is_slot_filled = self.sheet.name(parent) == "Value" && !others.is_empty();
        if is_slot_filled || (!was_beside_twin && turns.iter().flatten().any(is_twin)) {
            return None;
        }
        let id = self.sheet.quoted(child, "Id").map(str::to_owned);
        if self.sheet.parent(child) != Some(parent)
            && id.is_some_and(|id| self.is_id_taken(parent, &id))
        {
            // Only a row of notes is known by something other than its id.
            (own.0 == "KeyTrack").then_some(())?;
            let free = self.sheet.free_id(parent);
            self.sheet.put_quoted(child, "Id", &format!("\"{free}\""));
        }
        let place = |turn: &Option<Turn>| turns.iter().position(|other| other == turn);
        let after_previous =
            seat.previous.as_ref().map_or(Some(0), |_| Some(place(&seat.previous)? + 1));
        let before_next = seat.next.as_ref().map_or(Some(others.len()), |_| place(&seat.next));
        Some(match after_previous.or(before_next) {
            Some(position) if after_previous == before_next || self.rank(child).is_none() => {
                position
            }
            _ => self.ordered_position(parent, child),
        })
    }

    fn is_id_taken(&mut self, list: At, quoted: &str) -> bool {
        let children = self.sheet.children(list).to_vec();
        children.into_iter().any(|child| self.sheet.quoted(child, "Id") == Some(quoted))
    }

    fn others(&mut self, parent: At, child: At) -> Vec<At> {
        self.sheet.children(parent).iter().copied().filter(|other| *other != child).collect()
    }

    fn ordered_position(&mut self, parent: At, child: At) -> usize {
        let (others, rank) = (self.others(parent, child), self.rank(child));
        let last_before =
            others.iter().rposition(|other| rank.is_none() || self.rank(*other) <= rank);
        last_before.map_or(0, |position| position + 1)
    }

    fn rank(&mut self, at: At) -> Option<f64> {
        match self.sheet.name(at) {
            "KeyTrack" => self.sheet.number_at(at, "MidiKey"),
            _ => self.sheet.number(at, "Time"),
        }
    }

    fn identity(&mut self, at: At) -> (String, String) {
        let name = self.sheet.name(at).to_owned();
        let key = match (name.as_str(), self.sheet.attribute(at, "Id")) {
            ("KeyTrack", _) => self.rank(at).map(|pitch| pitch.to_string()),
            (_, Some(id)) => Some(id.to_owned()),
            ("Locator", _) => self.sheet.number_at(at, "Time").map(|time| time.to_string()),
            _ => self.rank(at).map(|time| time.to_string()),
        };
        (name, key.unwrap_or_default())
    }

    /// Twins stand side by side: a list is in order of what tells its items apart, or has no twins.
    fn turn(&mut self, at: At) -> Option<Turn> {
        let siblings = self.sheet.children(self.sheet.parent(at)?);
        let earlier = siblings[..siblings.iter().position(|sibling| *sibling == at)?].to_vec();
        let own = self.identity(at);
        let twins =
            earlier.into_iter().rev().take_while(|other| self.identity(*other) == own).count();
        Some(Turn(own.0, own.1, twins))
    }

    /// Nothing for an element that is not attached.
    fn path(&mut self, mut at: At) -> Option<Vec<Turn>> {
        let mut path = Vec::new();
        while at != Sheet::DOCUMENT {
            path.push(self.turn(at)?);
            at = self.sheet.parent(at)?;
        }
        path.reverse();
        Some(path)
    }

    fn follow(&mut self, path: &[Turn]) -> Option<At> {
        path.iter().try_fold(Sheet::DOCUMENT, |at, Turn(name, key, twins)| {
            let children = self.sheet.children(at).to_vec();
            let is_it =
                |child: &At| self.sheet.name(*child) == name && self.identity(*child).1 == *key;
            children.into_iter().filter(is_it).nth(*twins)
        })
    }

    fn seat(&mut self, at: At) -> Option<Seat> {
        let parent = self.sheet.parent(at)?;
        let siblings = self.sheet.children(parent).to_vec();
        let position = siblings.iter().position(|sibling| *sibling == at)?;
        let previous = position.checked_sub(1).and_then(|before| self.turn(siblings[before]));
        let mut next = siblings.get(position + 1).and_then(|next| self.turn(*next));
        next.iter_mut().for_each(|next| next.2 = next.2.saturating_sub(1));
        Some(Seat { parent: self.path(parent)?, previous, next })
    }
}

fn number(quoted: &str) -> Option<f64> {
    saved_number(quoted.trim_matches(['"', '\'']))
}

/// Live writes a number back with digits of its own, and text with quotes of its own.
fn is_same_value(a: &str, b: &str) -> bool {
    let text = |quoted: &str| {
        Some(
            quick_xml::escape::unescape(quoted.get(1..quoted.len().checked_sub(1)?)?)
                .ok()?
                .into_owned(),
        )
    };
    let is_near = |(a, b): (f64, f64)| a.fract() != 0.0 && (a - b).abs() <= 2e-7 * a.abs();
    a == b
        || number(a).zip(number(b)).is_some_and(is_near)
        || text(a).is_some_and(|a| Some(a) == text(b))
}

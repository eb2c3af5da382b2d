//! What the producer keeps, counted from what became of each move, fix and technique.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use setwright_plan::{Edit, Plan};
use setwright_set::Set;

/// With fewer, one accident would be a taste.
const FEWEST_OUTCOMES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Kept,
    Won,
    Adjusted,
    Lost,
    Reverted,
    Undone,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Taste(pub BTreeMap<String, Tally>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally(pub BTreeMap<Fate, usize>);

impl Fate {
    /// Of a change that was not reverted, in a Set read with the scope of its effects.
    pub fn in_set(effects: &[Edit], set: &Set) -> Fate {
        let fits = |edits: Vec<Edit>| Plan::of(edits).first_obstacle(set).is_none();
        let is_gone = |edit: &Edit| matches!(edit, Edit::Add { thing, .. } if set.object(&thing.object().id).is_none());
        let is_as_before = |edit: &Edit| {
            if matches!(edit, Edit::Add { .. }) { is_gone(edit) } else { fits(vec![edit.clone()]) }
        };
        match () {
            () if effects.iter().all(is_as_before) => Fate::Undone,
            () if !effects.iter().any(is_gone)
                && fits(effects.iter().rev().map(Edit::inverse).collect()) =>
            {
                Fate::Kept
            }
            () => Fate::Adjusted,
        }
    }

    fn worth(self) -> f64 {
        match self {
            Fate::Kept | Fate::Won => 1.0,
            Fate::Adjusted => 0.25,
            Fate::Lost => -0.5,
            Fate::Reverted | Fate::Undone => -1.0,
        }
    }
}

impl Taste {
    pub fn count(&mut self, subject: &str, fate: Fate) {
        *self.0.entry(subject.to_owned()).or_default().0.entry(fate).or_default() += 1;
    }

    pub fn uses(&self, subject: &str) -> usize {
        self.0.get(subject).map_or(0, Tally::total)
    }

    /// From -1 to 1, and 0 without evidence.
    pub fn leaning(&self, subject: &str) -> f64 {
        self.0.get(subject).map_or(0.0, Tally::leaning)
    }

    /// The counts, if there are any.
    pub fn explain(&self, subject: &str) -> Option<String> {
        self.0.get(subject).map(Tally::to_string)
    }

    /// The better liked first; or, to be fresh, the less used. Equals keep their order.
    pub fn order<T>(&self, items: &mut [T], is_fresh: bool, subject: impl Fn(&T) -> String) {
        let worth = |item: &T| {
            if is_fresh {
                -(self.uses(&subject(item)) as f64)
            } else {
                self.leaning(&subject(item))
            }
        };
        items.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    }
}

impl Tally {
    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// The mean worth, drawn towards 0 as if two more outcomes had been neutral.
    pub fn leaning(&self) -> f64 {
        let sum: f64 = self.0.iter().map(|(fate, count)| fate.worth() * *count as f64).sum();
        if self.total() < FEWEST_OUTCOMES { 0.0 } else { sum / (self.total() + 2) as f64 + 0.0 }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |(fate, count): (&Fate, &usize)| match fate {
            Fate::Kept => format!("{count} kept"),
            Fate::Won => format!("{count} won an experiment"),
            Fate::Adjusted => format!("{count} adjusted by hand"),
            Fate::Lost => format!("{count} lost an experiment"),
            Fate::Reverted => format!("{count} reverted"),
            Fate::Undone => format!("{count} undone in Live"),
        };
        let verdict = match self.leaning() {
            _ if self.total() < FEWEST_OUTCOMES => "too few to count",
            0.1.. => "offered sooner",
            ..-0.1 => "offered later",
            _ => "neutral",
        };
        write!(f, "{}; {verdict}", self.0.iter().map(count).collect::<Vec<_>>().join(", "))
    }
}

//! Counts and spreads over projects.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use setwright_music::trimmed_decimal;

pub(crate) const EXAMPLES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counted {
    pub name: String,
    pub projects: usize,
    pub examples: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub median: f64,
    pub lowest: f64,
    pub highest: f64,
    pub projects: usize,
}

/// Each project brings its name and its items, and counts once for each. The commonest come first.
pub(crate) fn tally<'a, I: IntoIterator<Item = &'a str>>(
    projects: impl Iterator<Item = (&'a str, I)>,
) -> Vec<Counted> {
    let mut found: BTreeMap<&str, (usize, usize, Vec<&str>)> = BTreeMap::new();
    for (index, (project, items)) in projects.enumerate() {
        for item in items {
            let (last, count, examples) = found.entry(item).or_insert((usize::MAX, 0, Vec::new()));
            if std::mem::replace(last, index) != index {
                *count += 1;
                examples.extend((examples.len() < EXAMPLES).then_some(project));
            }
        }
    }
    let counted = |(name, (_, projects, examples)): (&str, (usize, usize, Vec<&str>))| Counted {
        name: name.to_owned(),
        projects,
        examples: examples.into_iter().map(str::to_owned).collect(),
    };
    let mut all: Vec<Counted> = found.into_iter().map(counted).collect();
    all.sort_by_key(|counted| std::cmp::Reverse(counted.projects));
    all
}

impl Spread {
    /// The median is one of the values, so it is something that the producer really did.
    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Option<Spread> {
        let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        Some(Spread {
            lowest: *values.first()?,
            highest: *values.last()?,
            median: values[(values.len() - 1) / 2],
            projects: values.len(),
        })
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, lowest, highest] =
            [self.median, self.lowest, self.highest].map(|value| trimmed_decimal(value, 1));
        write!(f, "{median} ({lowest} to {highest}, {} projects)", self.projects)
    }
}

//! The tables that `scripts/evidence/derive.py` computes from public data. Each is held to its hash
//! when it is first used, so one that was edited by hand is never passed off as measured.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Groove;

const LOCKS: &str = include_str!("../data/SHA256SUMS");

/// An error names the table that does not match its lock.
pub type Locked<T> = Result<&'static T, &'static str>;

#[derive(Deserialize)]
pub struct Grooves {
    pub credit: String,
    pub styles: BTreeMap<String, Drumming>,
    /// Over every style.
    pub fill: Groove,
}

#[derive(Deserialize)]
pub struct Drumming {
    pub grooves: Vec<Groove>,
    pub fill: Option<Groove>,
}

#[derive(Deserialize)]
pub struct Charts {
    pub credit: String,
    pub songs: usize,
    /// By mode, then by section or `any`.
    pub changes: BTreeMap<String, BTreeMap<String, Changes>>,
    /// The median length of each kind of section.
    pub bars: BTreeMap<String, usize>,
    /// The commonest first.
    pub forms: Vec<Form>,
}

/// By scale degree: how many examples start on each chord, and go from one to another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub examples: usize,
    pub first: [u32; 7],
    pub next: [[u32; 7]; 7],
}

#[derive(Deserialize)]
pub struct Form {
    pub sections: Vec<String>,
    pub songs: usize,
}

#[derive(Deserialize)]
pub struct Keys {
    pub credit: String,
    pub pieces: usize,
    /// For major and minor: of each share above the tonic, of its square root, and a constant.
    pub weights: [Vec<f64>; 2],
}

macro_rules! table {
    ($name:ident, $table:ty, $file:literal) => {
        pub fn $name() -> Locked<$table> {
            static TABLE: LazyLock<Result<$table, String>> =
                LazyLock::new(|| unlock($file, include_bytes!(concat!("../data/", $file))));
            TABLE.as_ref().map_err(String::as_str)
        }
    };
}

table!(grooves, Grooves, "grooves.json");
table!(charts, Charts, "charts.json");
table!(keys, Keys, "keys.json");

fn unlock<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, String> {
    let line = format!("{:x}  {name}", Sha256::digest(bytes));
    let table =
        serde_json::from_slice(bytes).ok().filter(|_| LOCKS.lines().any(|lock| lock == line));
    table.ok_or_else(|| {
        format!(
            "this build's table {name} does not match its hash; build again from an unchanged copy"
        )
    })
}

impl Changes {
    /// Of one progression. Nothing stands for a chord outside the scale.
    pub fn of(degrees: &[Option<usize>]) -> Changes {
        let mut changes = Changes { examples: 1, ..Changes::default() };
        degrees.iter().take(1).flatten().for_each(|first| changes.first[*first] = 1);
        for (from, to) in degrees
            .iter()
            .zip(degrees.iter().cycle().skip(1))
            .filter_map(|(from, to)| from.zip(*to))
        {
            changes.next[from][to] = u32::from(from != to);
        }
        changes
    }

    pub fn add(&mut self, other: &Changes) {
        self.examples += other.examples;
        let counts = self.first.iter_mut().chain(self.next.iter_mut().flatten());
        counts
            .zip(other.first.iter().chain(other.next.iter().flatten()))
            .for_each(|(own, more)| *own += more);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_match_their_locks_and_one_changed_digit_does_not() {
        assert!(grooves().is_ok() && charts().is_ok() && keys().is_ok());
        let changed = include_str!("../data/keys.json").replace("773", "774");
        assert!(unlock::<Keys>("keys.json", changed.as_bytes()).is_err());
    }
}

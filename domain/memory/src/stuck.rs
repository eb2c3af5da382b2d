//! Whether the recent changes go round in circles.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

/// How many of the newest changes are looked at, and how far back.
pub const WINDOW: usize = 20;
pub const WINDOW_S: u64 = 3 * 3600;
const FEWEST_CHANGES: usize = 6;
const FEWEST_REPEATS: usize = 4;
const FEWEST_TAKEN_BACK: usize = 3;
const LONG_POLISH: usize = 15;

/// A change that was no revert.
pub struct Deed {
    pub was_taken_back: bool,
    /// Each value that it set, as `Bass volume`.
    pub values: Vec<String>,
    /// It added or changed notes, clips, tracks or scenes.
    pub made_music: bool,
}

#[derive(Debug, Serialize)]
pub struct Stuckness {
    pub is_stuck: bool,
    /// The share of the changes that show a sign. Mere polishing counts half.
    pub confidence: f64,
    pub changes: usize,
    pub signs: Vec<String>,
}

/// The newest first.
pub fn judge(deeds: &[Deed]) -> Stuckness {
    let (mut signs, mut involved, changes) = (Vec::new(), BTreeSet::new(), deeds.len());
    let taken_back: Vec<usize> = (0..changes).filter(|at| deeds[*at].was_taken_back).collect();
    if taken_back.len() >= FEWEST_TAKEN_BACK {
        signs.push(format!("{} of the last {changes} changes were taken back", taken_back.len()));
        involved.extend(taken_back);
    }
    let mut setters: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (at, deed) in deeds.iter().enumerate() {
        for value in &deed.values {
            setters.entry(value).or_default().insert(at);
        }
    }
    for (value, by) in setters.into_iter().filter(|(_, by)| by.len() >= FEWEST_REPEATS).take(3) {
        signs.push(format!("{value} was set {} times", by.len()));
        involved.extend(by);
    }
    let polishing = deeds.iter().take_while(|deed| !deed.made_music).count();
    let mut weight = involved.len() as f64;
    if polishing >= LONG_POLISH {
        signs.push(format!("the last {polishing} changes touched no note, clip or track"));
        weight += (0..polishing).filter(|at| !involved.contains(at)).count() as f64 / 2.0;
    }
    let confidence = (100.0 * weight / changes.max(FEWEST_CHANGES) as f64).round() / 100.0;
    Stuckness {
        is_stuck: changes >= FEWEST_CHANGES && confidence >= 0.5,
        confidence,
        changes,
        signs,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deeds(count: usize, deed: impl Fn(usize) -> (bool, String, bool)) -> Stuckness {
        let deed = |at| {
            let (was_taken_back, value, made_music) = deed(at);
            Deed { was_taken_back, values: vec![value], made_music }
        };
        judge(&(0..count).map(deed).collect::<Vec<_>>())
    }

    #[test]
    fn the_confidence_is_the_share_of_changes_with_a_sign() {
        let flowing = deeds(20, |at| (at == 3, at.to_string(), at % 4 == 0));
        assert_eq!((flowing.is_stuck, flowing.confidence, flowing.signs.len()), (false, 0.0, 0));
        let dithering = deeds(10, |at| (at < 3, (at.max(5)).to_string(), false));
        assert_eq!(
            (dithering.is_stuck, dithering.confidence, dithering.signs.len()),
            (true, 0.6, 2)
        );
        assert_eq!(deeds(20, |at| (false, at.to_string(), false)).confidence, 0.5);
        assert!(!deeds(4, |_| (true, String::new(), false)).is_stuck);
    }
}

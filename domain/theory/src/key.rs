//! The key of some notes, from how long each pitch class sounds.

use serde::{Deserialize, Serialize};
use setwright_music::{Note, SCALE_NAMES, Scale, pitch_class_name};

use crate::tables;

const FEWEST_CLASSES: usize = 3;
const RUNNERS_UP: usize = 2;
/// A pitch class with less of the time is passing, and does not choose the mode.
const PASSING: f64 = 0.02;
const FLATS: [&str; 12] = ["C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B"];

/// Beats of sounding time for C to B.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PitchClasses(pub [f64; 12]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    #[serde(flatten)]
    pub best: KeyGuess,
    pub runners_up: Vec<KeyGuess>,
    /// Another of Live's scales on that tonic, if the notes keep to it and not to the key's own.
    pub mode: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyGuess {
    /// As `Eb minor`.
    pub name: String,
    pub tonic: u8,
    pub is_minor: bool,
    /// The model's probability. It was fitted on whole pieces.
    pub confidence: f64,
}

impl PitchClasses {
    pub fn of<'a>(notes: impl IntoIterator<Item = &'a Note>) -> PitchClasses {
        let mut classes = PitchClasses::default();
        classes.add(notes, 1.0);
        classes
    }

    pub fn add<'a>(&mut self, notes: impl IntoIterator<Item = &'a Note>, times: f64) {
        for note in notes.into_iter().filter(|note| !note.muted) {
            self.0[usize::from(note.pitch % 12)] += note.duration.0 * times;
        }
    }

    /// The share of the time that lies in a scale.
    pub fn share_in(&self, scale: Scale) -> f64 {
        (0..12)
            .filter(|class| scale.contains(*class))
            .map(|class| self.0[usize::from(class)])
            .sum::<f64>()
            / self.0.iter().sum::<f64>()
    }

    /// Nothing for fewer than three pitch classes.
    pub fn key(&self) -> Option<Key> {
        let (model, total) = (tables::keys().ok()?, self.0.iter().sum::<f64>());
        (self.0.iter().filter(|time| **time > 0.0).count() >= FEWEST_CLASSES).then_some(())?;
        let score = |key: usize| {
            let (weights, share) =
                (&model.weights[key / 12], |step: usize| self.0[(key + step) % 12] / total);
            (0..12)
                .map(|step| weights[step] * share(step) + weights[12 + step] * share(step).sqrt())
                .sum::<f64>()
                + weights[24]
        };
        let mut ranked: Vec<(usize, f64)> = (0..24).map(|key| (key, score(key).exp())).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let sum: f64 = ranked.iter().map(|(_, odds)| odds).sum();
        let mut guesses = ranked.into_iter().map(|(key, odds)| {
            KeyGuess::new((key % 12) as u8, key >= 12, (odds / sum * 100.0).round() / 100.0)
        });
        let best = guesses.next()?;
        Some(Key {
            mode: self.mode(best.scale()).map(|scale| scale.name.to_owned()),
            best,
            runners_up: guesses.take(RUNNERS_UP).collect(),
        })
    }

    fn mode(&self, key: Scale) -> Option<Scale> {
        let keeps_to = |scale: &Scale| self.share_in(*scale) > 1.0 - PASSING;
        let mut modes = SCALE_NAMES
            .iter()
            .filter_map(|name| Scale::named(key.root, name))
            .filter(|scale| scale.intervals.len() == 7);
        modes.find(keeps_to).filter(|_| !keeps_to(&key))
    }
}

impl KeyGuess {
    fn new(tonic: u8, is_minor: bool, confidence: f64) -> KeyGuess {
        let guess = KeyGuess { name: String::new(), tonic, is_minor, confidence };
        KeyGuess {
            name: format!(
                "{} {}",
                spelled(tonic, Some(guess.scale())),
                if is_minor { "minor" } else { "major" }
            ),
            ..guess
        }
    }

    pub fn scale(&self) -> Scale {
        Scale::named(self.tonic, if self.is_minor { "minor" } else { "major" })
            .expect("Live has both")
    }
}

impl Key {
    pub fn scale(&self) -> Scale {
        self.mode
            .as_ref()
            .and_then(|mode| Scale::named(self.best.tonic, mode))
            .unwrap_or(self.best.scale())
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let others: Vec<String> = self
            .runners_up
            .iter()
            .map(|guess| format!("{} {:.2}", guess.name, guess.confidence))
            .collect();
        write!(
            f,
            "{} (confidence {:.2}; then {})",
            self.best.name,
            self.best.confidence,
            others.join(", ")
        )?;
        self.mode.iter().try_for_each(|mode| write!(f, ", and its notes keep to {mode}"))
    }
}

/// A pitch class with a sharp or a flat, as its key would write it.
pub fn spelled(class: u8, key: Option<Scale>) -> &'static str {
    let relative_major =
        key.map(|key| (key.root + if key.intervals.contains(&4) { 0 } else { 3 }) % 12);
    let has_sharps = match relative_major {
        Some(7 | 2 | 9 | 4 | 11) => true,
        Some(6) => key.is_some_and(|key| key.root == 6),
        Some(0) | None => [1, 6].contains(&(class % 12)),
        Some(_) => false,
    };
    let is_flat_second =
        key.is_some_and(|key| key.intervals.contains(&1) && (key.root + 1) % 12 == class % 12);
    if has_sharps && !is_flat_second {
        pitch_class_name(class)
    } else {
        FLATS[usize::from(class % 12)]
    }
}

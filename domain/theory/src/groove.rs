//! A bar of 4/4 drumming as chances, velocities and lateness on a grid of sixteenths.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use setwright_music::Note;
use setwright_music::notation::DrumRole;

pub const STEPS: usize = 16;

/// The tables number them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum Voice {
    Kick,
    Snare,
    Rim,
    ClosedHat,
    PedalHat,
    OpenHat,
    LowTom,
    MidTom,
    HighTom,
    Crash,
    Ride,
    Clap,
    Shaker,
}

/// Each with its role and its notes in General MIDI, the usual one first. 22, 26 and 58 are Roland's.
const VOICES: [(Voice, DrumRole, &[u8]); 13] = [
    (Voice::Kick, DrumRole::Kick, &[36, 35]),
    (Voice::Snare, DrumRole::Snare, &[38, 40]),
    (Voice::Rim, DrumRole::Rim, &[37]),
    (Voice::ClosedHat, DrumRole::ClosedHat, &[42, 22]),
    (Voice::PedalHat, DrumRole::ClosedHat, &[44]),
    (Voice::OpenHat, DrumRole::OpenHat, &[46, 26]),
    (Voice::LowTom, DrumRole::Tom, &[43, 41, 58]),
    (Voice::MidTom, DrumRole::Tom, &[47, 45]),
    (Voice::HighTom, DrumRole::Tom, &[50, 48]),
    (Voice::Crash, DrumRole::Crash, &[49, 52, 55, 57]),
    (Voice::Ride, DrumRole::Ride, &[51, 53, 59]),
    (Voice::Clap, DrumRole::Clap, &[39]),
    (Voice::Shaker, DrumRole::Shaker, &[70, 54, 69]),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Groove {
    /// The performances or clips that it is the mean of, and their bars.
    pub examples: usize,
    pub bars: usize,
    pub hits: Vec<Hit>,
}

/// A voice, a step, the percentage of bars that have it, its velocity, and how late it is in
/// hundredths of a step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit(pub Voice, pub u8, pub u8, pub u8, pub i8);

impl Voice {
    pub fn all() -> impl Iterator<Item = Voice> {
        VOICES.iter().map(|row| row.0)
    }

    pub fn role(self) -> DrumRole {
        VOICES[self as usize].1
    }

    pub fn general_midi(self) -> u8 {
        VOICES[self as usize].2[0]
    }

    pub fn of_general_midi(pitch: u8) -> Option<Voice> {
        VOICES.iter().find(|row| row.2.contains(&pitch)).map(|row| row.0)
    }

    pub fn of_role(role: DrumRole) -> Option<Voice> {
        let role = match role {
            DrumRole::Tambourine => DrumRole::Shaker,
            DrumRole::Cymbal => DrumRole::Crash,
            other => other,
        };
        Voice::all().find(|voice| voice.role() == role)
    }
}

impl From<Voice> for u8 {
    fn from(voice: Voice) -> u8 {
        voice as u8
    }
}

impl TryFrom<u8> for Voice {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Voice, Self::Error> {
        Voice::all().nth(number.into()).ok_or("no such voice")
    }
}

impl Groove {
    /// The mean of the bars that have hits.
    pub fn of(notes: &[Note], voice_of: impl Fn(u8) -> Option<Voice>) -> Option<Groove> {
        let mut loudest: BTreeMap<(i64, Voice), (f32, f64)> = BTreeMap::new();
        for note in notes.iter().filter(|note| !note.muted) {
            let (step, Some(voice)) = ((note.start.0 * 4.0).round(), voice_of(note.pitch)) else {
                continue;
            };
            let hit = loudest.entry((step as i64, voice)).or_default();
            *hit = if note.velocity > hit.0 {
                (note.velocity, note.start.0 * 4.0 - step)
            } else {
                *hit
            };
        }
        let mut bars: Vec<i64> =
            loudest.keys().map(|(step, _)| step.div_euclid(STEPS as i64)).collect();
        bars.dedup();
        let mut sums: BTreeMap<(Voice, u8), [f64; 3]> = BTreeMap::new();
        for ((step, voice), (velocity, lateness)) in loudest {
            let sum = sums.entry((voice, step.rem_euclid(STEPS as i64) as u8)).or_default();
            *sum = [sum[0] + 1.0, sum[1] + f64::from(velocity), sum[2] + lateness];
        }
        let hit = |((voice, step), [count, velocity, lateness]): ((Voice, u8), [f64; 3])| {
            Hit(
                voice,
                step,
                (100.0 * count / bars.len() as f64).round() as u8,
                (velocity / count).round() as u8,
                (100.0 * lateness / count).round() as i8,
            )
        };
        (!bars.is_empty()).then(|| Groove {
            examples: 1,
            bars: bars.len(),
            hits: sums.into_iter().map(hit).collect(),
        })
    }
}

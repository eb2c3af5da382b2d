//! Chords: from a symbol, from a scale's degree, or from the notes that sound.

use setwright_music::notation::chord_pitches;
use setwright_music::{ParseError, Scale};

use crate::{PitchClasses, spelled};

/// Plainer ones first, which settles a tie.
const QUALITIES: &[(&str, &[u8])] = &[
    ("", &[0, 4, 7]),
    ("m", &[0, 3, 7]),
    ("7", &[0, 4, 7, 10]),
    ("m7", &[0, 3, 7, 10]),
    ("maj7", &[0, 4, 7, 11]),
    ("dim", &[0, 3, 6]),
    ("sus4", &[0, 5, 7]),
    ("sus2", &[0, 2, 7]),
    ("aug", &[0, 4, 8]),
    ("m7b5", &[0, 3, 6, 10]),
    ("dim7", &[0, 3, 6, 9]),
    ("6", &[0, 4, 7, 9]),
    ("m6", &[0, 3, 7, 9]),
    ("add9", &[0, 4, 7, 2]),
    ("madd9", &[0, 3, 7, 2]),
    ("7sus4", &[0, 5, 7, 10]),
    ("mmaj7", &[0, 3, 7, 11]),
    ("9", &[0, 4, 7, 10, 2]),
    ("m9", &[0, 3, 7, 10, 2]),
    ("maj9", &[0, 4, 7, 11, 2]),
    ("6/9", &[0, 4, 7, 9, 2]),
    ("7b9", &[0, 4, 7, 10, 1]),
    ("7#9", &[0, 4, 7, 10, 3]),
    ("7#5", &[0, 4, 8, 10]),
    ("7b5", &[0, 4, 6, 10]),
    ("maj7#5", &[0, 4, 8, 11]),
    ("9sus4", &[0, 5, 7, 10, 2]),
    ("m7add11", &[0, 3, 7, 10, 5]),
    ("maj7#11", &[0, 4, 7, 11, 6]),
    ("m11", &[0, 3, 7, 10, 2, 5]),
    ("11", &[0, 4, 7, 10, 2, 5]),
    ("13", &[0, 4, 7, 10, 2, 9]),
    ("m13", &[0, 3, 7, 10, 2, 9]),
    ("maj13", &[0, 4, 7, 11, 2, 9]),
    ("5", &[0, 7]),
];
/// A pitch class that sounds for less than this share of the longest is no chord tone.
const FAINT: f64 = 0.3;

/// Pitch classes, 0 for C.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord {
    pub root: u8,
    pub bass: u8,
    /// The root first, then as the chord is stacked.
    pub tones: Vec<u8>,
}

impl Chord {
    pub fn parse(symbol: &str) -> Result<Chord, ParseError> {
        let pitches = chord_pitches(symbol)?;
        let has_bass = symbol.replace("6/9", "").contains('/');
        let tones: Vec<u8> =
            pitches[usize::from(has_bass)..].iter().map(|pitch| pitch % 12).collect();
        Ok(Chord { root: tones[0], bass: pitches[0] % 12, tones })
    }

    /// Stacked in thirds on a degree, from 0, of a scale with seven notes.
    pub fn on_degree(scale: Scale, degree: usize, size: usize) -> Chord {
        let tones: Vec<u8> =
            (0..size).map(|third| (scale.pitch((degree + 2 * third) as i32) % 12) as u8).collect();
        Chord { root: tones[0], bass: tones[0], tones }
    }

    /// The best name for what sounds over a bass note. Nothing for one note or a cluster.
    pub fn heard(classes: &PitchClasses, bass: u8) -> Option<Chord> {
        let longest = classes.0.iter().copied().fold(0.0, f64::max);
        let sounds = |class: u8| classes.0[usize::from(class)] > FAINT * longest;
        let count = (0..12).filter(|class| sounds(*class)).count();
        let judged = |root: u8, (rank, (_, steps)): (usize, &(&str, &[u8]))| {
            let tones: Vec<u8> = steps.iter().map(|step| (root + step) % 12).collect();
            let silent: Vec<u8> =
                steps.iter().copied().filter(|step| !sounds((root + step) % 12)).collect();
            let left_over = count + silent.len() - steps.len();
            // Only the fifth may be implied, and a cluster is not a chord with notes left over.
            (count > 1
                && silent.iter().all(|step| *step == 7)
                && (left_over + silent.len()) * 2 < steps.len())
            .then_some(())?;
            let stray: f64 = (0..12)
                .filter(|class| !tones.contains(class))
                .map(|class| classes.0[usize::from(class)] / longest)
                .sum();
            let cost = 4.0 * stray
                + 0.9 * silent.len() as f64
                + 0.5 * f64::from(root != bass % 12)
                + 0.02 * rank as f64;
            let bass =
                if tones.contains(&(bass % 12)) || sounds(bass % 12) { bass % 12 } else { root };
            Some((cost, Chord { root, bass, tones }))
        };
        let all = (0..12).flat_map(|root| {
            QUALITIES.iter().enumerate().filter_map(move |quality| judged(root, quality))
        });
        all.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, chord)| chord)
    }

    /// As a bass player takes a voicing: on its root, and a sixth chord as the minor seventh it inverts.
    pub fn on_its_root(&self) -> Chord {
        let mut tones = self.tones.clone();
        tones.rotate_right(usize::from(self.quality() == Some("6")));
        Chord { root: tones[0], bass: tones[0], tones }
    }

    pub fn has(&self, pitch: u8) -> bool {
        self.tones.contains(&(pitch % 12)) || self.bass == pitch % 12
    }

    /// Whether it has the note this many semitones above its root.
    pub fn spans(&self, semitones: u8) -> bool {
        self.tones.contains(&((self.root + semitones) % 12))
    }

    /// As `m7`; nothing for one that has no usual name.
    pub fn quality(&self) -> Option<&'static str> {
        let is_it = |steps: &[u8]| {
            steps.len() == self.tones.len() && steps.iter().all(|step| self.spans(*step))
        };
        QUALITIES.iter().find(|(_, steps)| is_it(steps)).map(|(name, _)| *name)
    }

    pub fn name(&self, key: Option<Scale>) -> String {
        let listed = || {
            format!(
                "({})",
                self.tones.iter().map(|tone| spelled(*tone, key)).collect::<Vec<_>>().join(" ")
            )
        };
        let bass = if self.bass == self.root {
            String::new()
        } else {
            format!("/{}", spelled(self.bass, key))
        };
        format!(
            "{}{}{bass}",
            spelled(self.root, key),
            self.quality().map_or_else(listed, str::to_owned)
        )
    }

    /// Its root's degree, from 0, in a scale with seven notes.
    pub fn degree(&self, scale: Scale) -> Option<usize> {
        let position =
            scale.intervals.iter().position(|step| (scale.root + step) % 12 == self.root);
        position.filter(|_| scale.intervals.len() == 7)
    }
}

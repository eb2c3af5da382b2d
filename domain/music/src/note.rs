//! One MIDI note, with everything that Live's API shows of it.

use serde::{Deserialize, Serialize};

use crate::{Beats, Span};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub pitch: u8,
    /// From the clip's own time zero; negative in a pickup.
    pub start: Beats,
    pub duration: Beats,
    /// Above 0, at most 127.
    pub velocity: f32,
    /// Chance of sounding, 0 to 1.
    pub probability: f32,
    /// How far the velocity may stray, -127 to 127.
    pub deviation: f32,
    pub release_velocity: f32,
    pub muted: bool,
}

impl Note {
    /// A note with Live's defaults.
    pub fn new(pitch: u8, start: Beats, duration: Beats) -> Note {
        Note {
            pitch,
            start,
            duration,
            velocity: 100.0,
            probability: 1.0,
            deviation: 0.0,
            release_velocity: 64.0,
            muted: false,
        }
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.duration)
    }

    /// Notes of one pitch never overlap, so pitch and start identify a note in its clip.
    pub fn same_place(&self, other: &Note) -> bool {
        self.pitch == other.pitch && self.start.same(other.start)
    }

    pub fn same(&self, other: &Note) -> bool {
        let close = |a: f32, b: f32| (a - b).abs() <= 1e-4;
        self.same_place(other)
            && self.duration.same(other.duration)
            && close(self.velocity, other.velocity)
            && close(self.probability, other.probability)
            && close(self.deviation, other.deviation)
            && close(self.release_velocity, other.release_velocity)
            && self.muted == other.muted
    }
}

/// By start, then pitch. Those in one place keep their order.
pub fn sort_notes(notes: &mut [Note]) {
    notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0).then(a.pitch.cmp(&b.pitch)));
}

//! Small questions that planners, critics and composers all ask of a Set.

use crate::{Id, Set, Track, property};

impl Set {
    /// In BPM; Live's default where none was read.
    pub fn tempo(&self) -> f64 {
        self.props.number(property::TEMPO).unwrap_or(120.0)
    }

    /// Whether a track is `outer`, or lies in that group at any depth.
    pub fn is_within(&self, track: &Track, outer: &Id) -> bool {
        track.id == *outer || self.groups_above(track).any(|group| group.id == *outer)
    }
}

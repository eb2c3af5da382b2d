//! What a saved set shows and Live's API does not.

use setwright_music::Beats;

use crate::{Automated, Envelope, Id, Set, Value, property};

/// An audio clip's member: whether both of its edges fade.
pub const FADES: &str = "fades";
/// A return's member: whether its sends are taken before the faders.
pub const PRE_FADER: &str = "pre-fader";
/// The lanes of the main track's tempo and of a track's on switch.
pub const TEMPO_LANE: &str = "mixer_device.song_tempo";
pub const ACTIVATOR_LANE: &str = "mixer_device.track_activator";
/// Where a file keeps the point that gives a lane's first value.
pub const BEFORE_TIME: Beats = Beats(-63_072_000.0);

impl Set {
    pub fn is_saved(&self) -> bool {
        self.automation.is_read()
    }

    pub fn whole_lane(&self, owner: &Id, parameter: &Automated) -> Option<&Envelope> {
        self.automation.seen().iter().find(|lane| lane.moves(owner, parameter))
    }

    pub fn has_member(&self, on: &Id, name: &str) -> bool {
        self.member(on, name) == Some(&Value::Bool(true))
    }

    /// Computed, with the tempo changing evenly from beat to beat along a ramp.
    pub fn seconds_at(&self, time: Beats) -> Option<f64> {
        let lane = self.whole_lane(&self.main()?.id, &Automated::Member(TEMPO_LANE.to_owned()));
        let Some(lane) = lane else {
            return Some(time.0 * 60.0 / self.props.number(property::TEMPO)?);
        };
        let points = lane.within(setwright_music::Span::new(Beats::ZERO, time));
        let seconds = points.windows(2).map(|pair| {
            let (beats, from, to) = ((pair[1].0 - pair[0].0).0, pair[0].1, pair[1].1);
            let is_steady = (to - from).abs() < 1e-6;
            60.0 * beats * if is_steady { 1.0 / from } else { (to / from).ln() / (to - from) }
        });
        Some(seconds.sum()).filter(|seconds: &f64| seconds.is_finite())
    }
}

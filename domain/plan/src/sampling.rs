//! Automation as Live's API has it: a lane shows only at samples, and a ramp may go in as stairs.

use setwright_music::{Beats, Span};
use setwright_set::{Envelope, LaneProbe, Point};

/// How many times a lane is looked at between its ends. Each takes Live a tenth of a second.
const LANE_SAMPLES: usize = 14;
const FINEST_STAIR: Beats = Beats(1.0 / 32.0);
const MOST_STAIRS: f64 = 512.0;

pub fn lane_probe(lane: &Envelope, span: Span) -> LaneProbe {
    LaneProbe::over(&lane.owner, &lane.parameter, span, LANE_SAMPLES)
}

/// How long a step is, where Live takes a ramp only as steps.
pub fn stair(span: Span) -> Beats {
    FINEST_STAIR.max(Beats(span.length().0 / MOST_STAIRS))
}

/// How many of a lane's samples within a span are not where an envelope has them.
pub(crate) fn strays(samples: &Envelope, wanted: &Envelope, span: Span) -> usize {
    // Live rounds a stepped parameter. One that runs from 0 to 1 is not known to be stepped.
    let has_steps = wanted.points.iter().any(|point| point.1.abs() > 1.0);
    let is_astray = |point: &&Point| {
        let value = wanted.value_at(point.0.0);
        (point.1 - value).abs() > 1e-3 * value.abs().max(1.0)
            && !(has_steps && point.1 == value.round())
    };
    samples.points.iter().filter(|point| span.contains(point.0)).filter(is_astray).count()
}

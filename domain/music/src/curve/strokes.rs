//! Lays a curve out in time.

use std::f64::consts::TAU;

use super::{Curve, Ramp, Stroke};
use crate::{Beats, Meter, ParseError, Span, random};

pub const MAX_CYCLES: usize = 2048;
const SIXTEENTH: Beats = Beats(0.25);
const USUAL_STAIRS: usize = 8;
/// How long a duck takes to reach its depth: 8 ms at 120 BPM, which is too slow to click.
const DUCK_ATTACK: Beats = Beats(1.0 / 64.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub span: Span,
    pub meter: Meter,
    /// Cycles count from here: the start of the span's first bar.
    pub origin: Beats,
    /// The length of a cycle or a step.
    pub rate: Option<Beats>,
    pub seed: u64,
}

impl Curve {
    /// In order, covering the span without gaps.
    pub fn strokes(&self, timing: Timing) -> Result<Vec<Stroke>, ParseError> {
        let Timing { span, meter, seed, .. } = timing;
        let every = |usual: Beats| timing.cycles(timing.origin, timing.rate.unwrap_or(usual));
        let parts = |count: usize| match timing.rate {
            Some(rate) => timing.cycles(timing.origin, rate),
            None => timing.cycles(span.start, Beats(span.length().0 / count as f64)),
        };
        let chance = move |index: usize| random::share(seed, &[index as i64]);
        let strokes = match *self {
            Curve::Ramp(ramp) => repeated(parts(1)?, move |share| ramp.level(share)),
            Curve::Sine { phase } => repeated(every(meter.bar())?, move |share| {
                (1.0 - (TAU * (share + phase)).cos()) / 2.0
            }),
            Curve::Sawtooth => repeated(every(meter.pulse())?, |share| share),
            Curve::Spike => repeated(parts(1)?, |share| (1.0 - share) * (-4.0 * share).exp()),
            Curve::Square { width } => every(meter.pulse())?
                .into_iter()
                .flat_map(|cycle| two_levels(cycle, width, [0.0, 1.0]))
                .collect(),
            Curve::Staircase(count) => {
                let steps = parts(count.unwrap_or(USUAL_STAIRS))?;
                let count = count.unwrap_or(steps.len()).max(2);
                held(steps, |index| (index % count) as f64 / (count - 1) as f64)
            }
            Curve::Steps(ref levels) => held(parts(levels.len().max(1))?, |index| {
                levels.get(index % levels.len().max(1)).copied().unwrap_or_default()
            }),
            Curve::Perlin => {
                let cells = every(meter.pulse())?.into_iter().enumerate();
                cells
                    .map(|(cell, span)| Stroke::new(span, move |x| perlin(seed, cell, x)))
                    .collect()
            }
            Curve::Brownian => {
                let mut steps = every(SIXTEENTH)?;
                steps.iter_mut().for_each(|step| *step = within(*step, span));
                let walk = bridge(seed, steps.len());
                let legs = steps.into_iter().zip(walk.windows(2));
                legs.map(|(step, leg)| Stroke::line(step, leg[0], leg[1])).collect()
            }
            Curve::Euclidean { hits, slots } => {
                let gate = |slot: Span| {
                    let index = ((slot.start - timing.origin).0 / slot.length().0).round() as usize;
                    let is_hit = index % slots.max(1) * hits % slots.max(1) < hits;
                    // Closing early keeps two hits in a row apart.
                    two_levels(slot, 0.75, [f64::from(is_hit), 0.0])
                };
                every(SIXTEENTH)?.into_iter().flat_map(gate).collect()
            }
            Curve::Stochastic => {
                let steps = every(SIXTEENTH)?;
                let last = (steps.len() - 1).max(1) as f64;
                held(steps, |index| match index {
                    0 => 0.0,
                    _ => 1.0 - chance(index) * (1.0 - index as f64 / last),
                })
            }
        };
        Ok(strokes.into_iter().filter_map(|stroke| stroke.within(span)).collect())
    }
}

impl Timing {
    /// The whole cycles that touch the span; never none.
    pub fn cycles(&self, origin: Beats, length: Beats) -> Result<Vec<Span>, ParseError> {
        let first = (((self.span.start - origin).0 + Beats::TOLERANCE) / length.0).floor();
        let after = (((self.span.end - origin).0 - Beats::TOLERANCE) / length.0).ceil();
        // A vanishing length makes both ends infinite.
        if !after.is_finite() || after - first > MAX_CYCLES as f64 {
            return Err(ParseError::too_large(format!(
                "the range holds more than {MAX_CYCLES} cycles, the limit; give a slower `rate` or \
                 a shorter `range`"
            )));
        }
        let line = |index: usize| origin + Beats((first + index as f64) * length.0);
        let count = ((after - first) as usize).max(1);
        Ok((0..count).map(|index| Span::new(line(index), line(index + 1))).collect())
    }
}

/// At 1 just after each hit, and back at 0 after `release` or by the next hit. Hits are in order,
/// and one before the span reaches into it.
pub fn ducking(hits: &[Beats], release: Beats, span: Span) -> Vec<Stroke> {
    let (mut strokes, mut rested) = (Vec::new(), span.start);
    for (index, &hit) in hits.iter().enumerate() {
        let end = hits.get(index + 1).map_or(hit + release, |next| next.min(hit + release));
        let bottom = hit + DUCK_ATTACK.min(Beats((end - hit).0 / 4.0));
        strokes.extend([
            Stroke::line(Span::new(rested, hit), 0.0, 0.0),
            Stroke::line(Span::new(hit, bottom), 0.0, 1.0),
            Stroke::new(Span::new(bottom, end), |share| 1.0 - Ramp::SCurve.level(share)),
        ]);
        rested = end;
    }
    strokes.push(Stroke::line(Span::new(rested, span.end), 0.0, 0.0));
    strokes.into_iter().filter_map(|stroke| stroke.within(span)).collect()
}

fn within(part: Span, whole: Span) -> Span {
    Span::new(part.start.max(whole.start), part.end.min(whole.end))
}

fn repeated(cycles: Vec<Span>, level: impl Fn(f64) -> f64 + Copy + 'static) -> Vec<Stroke> {
    cycles.into_iter().map(|cycle| Stroke::new(cycle, level)).collect()
}

fn held(steps: Vec<Span>, level: impl Fn(usize) -> f64) -> Vec<Stroke> {
    let hold = |(index, step)| Stroke::line(step, level(index), level(index));
    steps.into_iter().enumerate().map(hold).collect()
}

fn two_levels(cycle: Span, width: f64, [first, second]: [f64; 2]) -> [Stroke; 2] {
    let turn = cycle.start + Beats(cycle.length().0 * width);
    [
        Stroke::line(Span::new(cycle.start, turn), first, first),
        Stroke::line(Span::new(turn, cycle.end), second, second),
    ]
}

/// Gradient noise. The lattice is offset from the beat, on which the level would else be 0.5.
fn perlin(seed: u64, cell: usize, share: f64) -> f64 {
    let place = cell as f64 + share + 0.37;
    let (knot, x) = (place.floor() as i64, place.fract());
    let slope = |knot: i64| {
        let slope = random::signed(seed, &[knot]);
        slope.signum() * slope.abs().sqrt()
    };
    let blend = x.powi(3) * (x * (6.0 * x - 15.0) + 10.0);
    0.5 + slope(knot) * x * (1.0 - blend) + slope(knot + 1) * (x - 1.0) * blend
}

/// A walk of this many steps from 0 to 1, folded back where it would leave that range.
fn bridge(seed: u64, steps: usize) -> Vec<f64> {
    let stride = 0.8 / (steps as f64).sqrt();
    let mut walk = vec![0.0];
    for step in 0..steps {
        walk.push(walk[step] + stride * random::signed(seed, &[step as i64]));
    }
    let miss = 1.0 - walk[steps];
    let drifted = |(step, level): (usize, &f64)| level + miss * step as f64 / steps as f64;
    walk.iter().enumerate().map(drifted).map(|x| 1.0 - (x.rem_euclid(2.0) - 1.0).abs()).collect()
}

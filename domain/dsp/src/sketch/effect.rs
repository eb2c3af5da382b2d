//! What can be done to a track, and what it does to the track's sketch.

use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    BLOCK_S, Cell, FINE, Filter, KICK_HZ, Shape, Sketch, Source, dynamics, fine_hz, power,
};
use crate::bands::{THIRD_CENTRES_HZ, THIRDS};
use crate::decibels::db_to_power;
use crate::meter::third_weights;

/// Those of Live's Reverb as it loads.
const REVERB_S: f64 = 1.2;
const REVERB_THIRDS: Range<usize> = 8..26;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Gain(f64),
    /// To this position, from -1 to 1.
    Pan(f64),
    Eq(Filter),
    /// A factor on the side.
    Width(f64),
    /// Takes the side out under [`KICK_HZ`].
    MonoBass,
    InvertRight,
    InvertBoth,
    Compress(Compression),
    /// Drive, and the output that makes up for it. Nothing predicts this one.
    Saturate(f64, f64),
    /// The wet sound against the dry, in dB.
    Reverb(f64),
    /// A gain in some bars, by their places in the hearing. Nothing is silence.
    Ride(Range<usize>, Option<f64>),
    /// Bars are copied to where the track is silent, with a gain.
    Carry {
        from: Range<usize>,
        to: usize,
        db: f64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compression {
    /// Before the fader.
    pub threshold_db: f64,
    /// Under 1 it expands upwards.
    pub ratio: f64,
    pub attack_ms: f64,
    pub release_ms: f64,
    pub makeup_db: f64,
    /// Another track, and whether only what it has under [`KICK_HZ`] counts.
    pub key: Option<(String, bool)>,
}

impl Compression {
    pub fn expands(&self) -> bool {
        self.ratio < 1.0
    }
}

impl Effect {
    /// `source` is the track as it was heard, and `all` those that may key a compressor.
    pub(super) fn apply(&self, sketch: &mut Sketch, source: &Source, all: &[Source]) {
        match self {
            Effect::Gain(db) => sketch.scale(|_| db_to_power(*db) as f32),
            Effect::Pan(to) => {
                let sides = |pan: f64| ((pan.clamp(-0.999, 0.999) + 1.0) * FRAC_PI_4).sin_cos();
                let (before, after) = (sides(source.pan), sides(*to));
                let (a, b) = ((after.1 / before.1) as f32, (after.0 / before.0) as f32);
                sketch.reshape(|_, [mid, side, lean]| {
                    let left = a * a * (mid + side + 2.0 * lean);
                    let right = b * b * (mid + side - 2.0 * lean);
                    let both = 2.0 * a * b * (mid - side);
                    [left + right + both, left + right - both, left - right].map(|it| it / 4.0)
                });
            }
            Effect::Eq(filter) => {
                let gains = sketch.filter(filter);
                sketch.reshape(|third, cell| cell.map(|part| part * gains[third]));
            }
            Effect::Width(by) => {
                let by = *by as f32;
                sketch.reshape(|_, [mid, side, lean]| [mid, side * by * by, lean * by]);
            }
            Effect::MonoBass => {
                let cut = Filter::pass(Shape::HighPass, KICK_HZ).section(sketch.clock.rate);
                let left = THIRD_CENTRES_HZ.map(|hz| cut.power_at(hz / sketch.clock.rate) as f32);
                sketch.reshape(|third, [mid, side, lean]| {
                    [mid, side * left[third].powi(2), lean * left[third]]
                });
            }
            Effect::InvertRight => sketch.reshape(|_, [mid, side, lean]| [side, mid, lean]),
            Effect::InvertBoth => sketch.lows.iter_mut().for_each(|sample| *sample = -*sample),
            Effect::Compress(settings) => {
                let keyed = settings.key.as_ref().and_then(|(id, is_low)| {
                    all.iter().find(|other| other.id == *id).map(|other| (other, *is_low))
                });
                let (heard, fader_db, is_low) = keyed
                    .map_or((&*sketch, source.fader_db, false), |(other, is_low)| {
                        (&other.sketch, other.fader_db, is_low)
                    });
                let unfaded = db_to_power(-fader_db) as f32;
                let key = heard.blocks.iter().map(|block| match (is_low, settings.expands()) {
                    (true, _) => block.low_key,
                    (_, true) => block.peak,
                    _ => block.key,
                });
                let gains = dynamics::gains(settings, key.map(|power| power * unfaded));
                sketch.scale(|block| gains.get(block).copied().unwrap_or(1.0));
            }
            Effect::Saturate(..) => {}
            Effect::Reverb(db) => sketch.reverberate(db_to_power(*db) as f32),
            Effect::Ride(bars, db) => {
                let (blocks, gain) = (sketch.blocks_in(bars), db.map_or(0.0, db_to_power) as f32);
                sketch.scale(|block| if blocks.contains(&block) { gain } else { 1.0 });
            }
            Effect::Carry { from, to, db } => {
                let (to, gain) = (*to..to + from.len(), db_to_power(*db) as f32);
                for (from, to) in sketch.frames_in(from).zip(sketch.frames_in(&to)) {
                    sketch.frames[to] = sketch.frames[from].map(|cell| cell.map(|it| it * gain));
                }
                for (from, to) in sketch.blocks_in(from).zip(sketch.blocks_in(&to)) {
                    sketch.blocks[to] = sketch.blocks[from].scaled(gain);
                }
            }
        }
    }
}

impl Sketch {
    pub(super) fn blocks_in(&self, bars: &Range<usize>) -> Range<usize> {
        self.clock.steps(bars, self.clock.block, self.blocks.len())
    }

    pub(super) fn frames_in(&self, bars: &Range<usize>) -> Range<usize> {
        self.clock.steps(bars, self.clock.frame, self.frames.len())
    }

    /// A gain for each block. A frame gets that of its blocks, weighted by their power.
    pub(super) fn scale(&mut self, gain: impl Fn(usize) -> f32) {
        let mut sums = vec![[f32::MIN_POSITIVE; 2]; self.frames.len()];
        for index in 0..self.blocks.len() {
            let (before, frame) = (self.blocks[index].power + 1e-20, self.frame_of(index));
            self.blocks[index] = self.blocks[index].scaled(gain(index));
            sums[frame][0] += before;
            sums[frame][1] += before * gain(index);
        }
        for (frame, [before, after]) in self.frames.iter_mut().zip(sums) {
            frame.as_flattened_mut().iter_mut().for_each(|part| *part *= after / before);
        }
    }

    /// A change to each cell. A block follows its frame.
    fn reshape(&mut self, change: impl Fn(usize, Cell) -> Cell) {
        let weights = third_weights().map(|weight| weight as f32);
        let ratios = self.frames.iter_mut().map(|frame| {
            let mut sums = [1e-20f32; 4];
            for (third, cell) in frame.iter_mut().enumerate() {
                let before = power(cell);
                *cell = change(third, *cell);
                let (after, weight) = (power(cell), weights[third]);
                let parts = [before, after, before * weight, after * weight];
                sums = std::array::from_fn(|index| sums[index] + parts[index]);
            }
            (sums[1] / sums[0], sums[3] / sums[2])
        });
        let ratios: Vec<(f32, f32)> = ratios.collect();
        for index in 0..self.blocks.len() {
            let ((plain, weighted), block) = (ratios[self.frame_of(index)], self.blocks[index]);
            self.blocks[index] = block.scaled(plain);
            self.blocks[index].loudness = block.loudness * weighted;
        }
    }

    /// Filters the detail, and gives what that does to each third octave.
    fn filter(&mut self, filter: &Filter) -> [f32; THIRDS] {
        let (rate, section) = (self.clock.rate, filter.section(self.clock.rate));
        std::array::from_fn(|third| {
            let (mut before, mut after) = (0.0, 0.0);
            for part in 0..FINE {
                let Range { start, end } = fine_hz(third, part);
                let gain = section.power_at(((start * end).sqrt() / rate).min(0.5)) as f32;
                let power = self.detail[third][part] + 1e-20;
                (before, after) = (before + power, after + power * gain);
                self.detail[third][part] *= gain;
            }
            after / before
        })
    }

    /// A tail that decays evenly, and is as much side as mid.
    fn reverberate(&mut self, wet: f32) {
        let kept = |seconds: f64| 10f64.powf(-6.0 * seconds / REVERB_S) as f32;
        let (decay, mut tails) = (kept(self.clock.frame as f64 / self.clock.rate), [0.0; THIRDS]);
        let (mut fed, mut all) = (0.0, f32::MIN_POSITIVE);
        for frame in &mut self.frames {
            all += frame.iter().map(power).sum::<f32>();
            for third in REVERB_THIRDS {
                let dry = frame[third][0];
                fed += dry;
                frame[third][..2].iter_mut().for_each(|part| *part += wet * tails[third] / 2.0);
                tails[third] = (dry + decay * (tails[third] - dry)).max(1e-20);
            }
        }
        let (decay, mut tail) = (kept(BLOCK_S), super::Block::default());
        for block in &mut self.blocks {
            tail = tail.with(*block, |tail, dry| (dry + decay * (tail - dry)).max(1e-20));
            *block = block.with(tail, |dry, tail| dry + wet * tail * fed / all);
        }
    }
}

//! Takes reduced so far that a change to a mix can be tried in a fraction of a millisecond.
//!
//! A [`Hearing`] is a mix with its tracks. [`Hearing::after`] predicts it under some
//! [`Treatment`]s, and a [`Gauge`] reads a real hearing and a predicted one alike.

mod dynamics;
mod effect;
mod filter;
mod gauge;
mod hearing;

use std::ops::Range;

use crate::bands::{THIRDS, exact_hz, sum_over};
use crate::decode::mend;
use crate::meter::k_weighting;
use crate::mix::Bar;
use crate::transform::Transform;
use crate::{Audio, DecodeError};
pub use effect::{Compression, Effect};
pub use filter::{Filter, Shape};
pub use gauge::{Gauge, Measure, Thirds};
pub use hearing::{Hearing, Source, Treatment};

/// What a kick keys a compressor with, and so also what counts as its hit.
pub const KICK_HZ: f64 = 120.0;

const FRAME_S: f64 = 0.09;
const BLOCK_S: f64 = 0.005;
/// Within a third octave, so that a filter is judged where the sound really lies.
const FINE: usize = 4;
const LOWS_HZ: f64 = 200.0;

/// The power of mid and of side, and their product, which says where it leans.
type Cell = [f32; 3];
type Frame = [Cell; THIRDS];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Block {
    /// The mean of the two channels.
    power: f32,
    /// K-weighted, and summed over them.
    loudness: f32,
    /// Of the largest sample.
    peak: f32,
    /// What a compressor's detector gets, plain and through a low pass at [`KICK_HZ`].
    key: f32,
    low_key: f32,
}

/// One take, in about 10 kB a second.
#[derive(Clone, Debug, PartialEq)]
pub struct Sketch {
    frames: Vec<Frame>,
    blocks: Vec<Block>,
    /// The power of the whole take, finer than a frame has it.
    detail: [[f32; FINE]; THIRDS],
    /// The mid's waveform under [`LOWS_HZ`], which shows how two tracks add up.
    lows: Vec<f32>,
    clock: Clock,
}

/// In samples.
#[derive(Clone, Debug, PartialEq)]
struct Clock {
    rate: f64,
    frame: usize,
    block: usize,
    bars: Vec<Bar>,
}

impl Sketch {
    /// `gains` are what the mixer still does to left and right.
    pub fn new(audio: &Audio, bars: &[Bar], gains: [f32; 2]) -> Result<Sketch, DecodeError> {
        crate::decode::check(audio.sample_rate, audio.channels.len())?;
        let side = |index: usize| {
            let channel = &audio.channels[index.min(audio.channels.len() - 1)][..audio.frames()];
            let mut samples: Vec<f32> = channel.iter().map(|each| each * gains[index]).collect();
            mend(&mut samples);
            samples
        };
        let (sides, rate) = ([side(0), side(1)], f64::from(audio.sample_rate));
        let mut transform = Transform::new(audio.sample_rate, FRAME_S);
        let (frame, block) = (transform.length() / 2, (BLOCK_S * rate) as usize);
        let (frames, detail) = spectra(&mut transform, &sides);
        let mid = sides[0].iter().zip(&sides[1]).map(|(left, right)| (left + right) / 2.0);
        let low_pass = Filter::pass(Shape::LowPass, LOWS_HZ).section(rate);
        let lows = low_pass.run(low_pass.run(mid)).step_by((rate / 5.0 / LOWS_HZ) as usize);
        Ok(Sketch {
            frames,
            blocks: blocks(&sides, audio.sample_rate, block),
            detail,
            lows: lows.collect(),
            clock: Clock { rate, frame, block, bars: bars.to_vec() },
        })
    }

    /// The frame that is centred nearest to a block.
    fn frame_of(&self, block: usize) -> usize {
        let Clock { frame, block: size, .. } = self.clock;
        ((block * size + size / 2 + frame / 2) / frame).min(self.frames.len().saturating_sub(1))
    }
}

impl Clock {
    /// From places in the list of bars.
    fn samples(&self, bars: &Range<usize>) -> Range<usize> {
        let chosen = self.bars.get(bars.start..bars.end.min(self.bars.len())).unwrap_or_default();
        chosen.first().zip(chosen.last()).map_or(0..0, |(a, z)| a.frames.start..z.frames.end)
    }

    fn steps(&self, bars: &Range<usize>, size: usize, count: usize) -> Range<usize> {
        let Range { start, end } = self.samples(bars);
        let [start, end] = [start, end].map(|sample| ((sample + size / 2) / size).min(count));
        start..end
    }
}

fn fine_hz(third: usize, part: usize) -> Range<f64> {
    let Range { start, end } = exact_hz(third);
    let edge = |part: usize| start * (end / start).powf(part as f64 / FINE as f64);
    edge(part)..edge(part + 1)
}

/// Frame `n` is centred on `n` hops.
fn spectra(
    transform: &mut Transform,
    sides: &[Vec<f32>; 2],
) -> (Vec<Frame>, [[f32; FINE]; THIRDS]) {
    let (length, hop, bin_hz) = (transform.length(), transform.length() / 2, transform.bin_hz);
    let turned = [1.0, -1.0].map(|sign| {
        let mut padded = vec![0.0; hop];
        padded.extend(sides[0].iter().zip(&sides[1]).map(|(a, b)| (a + sign * b) / 2.0));
        padded.resize(padded.len().next_multiple_of(hop) + hop, 0.0);
        padded
    });
    let (mut whole, mut parts) = (vec![0.0f32; hop + 1], [(); 3].map(|()| vec![0.0f32; hop + 1]));
    let frame = |(mid, side): (&[f32], &[f32])| -> Frame {
        let mid = transform.bins(mid).to_vec();
        for (bin, (mid, side)) in mid.iter().zip(transform.bins(side)).enumerate() {
            parts[0][bin] = mid.norm_sqr() / hop as f32;
            parts[1][bin] = side.norm_sqr() / hop as f32;
            parts[2][bin] = (mid * side.conj()).re / hop as f32;
            whole[bin] += parts[0][bin] + parts[1][bin];
        }
        let parts = parts.each_ref().map(|bins| crate::bands::thirds_of(bins, bin_hz));
        std::array::from_fn(|third| parts.map(|part| part[third] as f32))
    };
    let [mid, side] = turned.each_ref().map(|samples| samples.windows(length).step_by(hop));
    let frames = mid.zip(side).map(frame).collect();
    let detail =
        |third| std::array::from_fn(|part| sum_over(&whole, bin_hz, fine_hz(third, part)) as f32);
    (frames, std::array::from_fn(detail))
}

fn blocks(sides: &[Vec<f32>; 2], rate: u32, size: usize) -> Vec<Block> {
    let ([shelf, cut], low_pass) =
        (k_weighting(rate), Filter::pass(Shape::LowPass, KICK_HZ).section(rate.into()));
    let heard = sides.each_ref().map(|samples| {
        let plain = || samples.iter().copied();
        plain().zip(cut.run(shelf.run(plain()))).zip(low_pass.run(plain()))
    });
    let [left, right] = heard;
    let mut blocks = vec![Block::default(); sides[0].len() / size];
    let (mut pairs, share) = (left.zip(right), 1.0 / size as f32);
    for block in &mut blocks {
        for (((a, weighted_a), low_a), ((b, weighted_b), low_b)) in pairs.by_ref().take(size) {
            block.power += share * (a * a + b * b) / 2.0;
            block.loudness += share * (weighted_a * weighted_a + weighted_b * weighted_b);
            block.peak = block.peak.max(a * a).max(b * b);
            block.key += share * (a * a).max(b * b);
            block.low_key += share * (low_a * low_a).max(low_b * low_b);
        }
    }
    blocks
}

impl Block {
    fn scaled(self, by: f32) -> Block {
        self.with(self, |own, _| own * by)
    }

    fn with(self, other: Block, join: impl Fn(f32, f32) -> f32) -> Block {
        Block {
            power: join(self.power, other.power),
            loudness: join(self.loudness, other.loudness),
            peak: join(self.peak, other.peak),
            key: join(self.key, other.key),
            low_key: join(self.low_key, other.low_key),
        }
    }
}

fn power(cell: &Cell) -> f32 {
    cell[0] + cell[1]
}

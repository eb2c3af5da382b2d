//! The power of a take in each third octave, bar by bar.

use std::ops::{Range, RangeInclusive};

use crate::bands::{BANDS, THIRDS, thirds_of};
use crate::decibels::level;
use crate::decode::{check, mend};
use crate::transform::{Transform, fade_in};
use crate::{Audio, DecodeError};

/// Bins of about 6 Hz, in steps shorter than a sixteenth note at 170 BPM.
const WINDOW_S: f64 = 0.17;
/// Bars cross-fade just before the bar line: a hard cut would spray the bass over every band, and
/// a longer fade would give a downbeat to the bar before.
const FADE_S: f64 = 0.01;

/// Where a bar lies in a take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bar {
    pub number: i64,
    pub frames: Range<usize>,
}

impl Bar {
    /// Consecutive bars from the frames of their bar lines, the closing one included.
    pub fn between(first_number: i64, lines: &[usize]) -> Vec<Bar> {
        let bar = |(number, pair): (i64, &[usize])| Bar { number, frames: pair[0]..pair[1] };
        (first_number..).zip(lines.windows(2)).map(bar).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BarError {
    #[error("bar {number} is empty or runs past the end of the take. Listen to it again")]
    Outside { number: i64 },
    #[error(transparent)]
    Audio(#[from] DecodeError),
}

/// What one window adds to its bar's mean power, in the left and the right ear.
pub(super) type Moment = [[f32; THIRDS]; 2];

/// A take reduced to what the comparison of tracks needs: about 6 kB a bar.
#[derive(Clone, Debug, PartialEq)]
pub struct BarBands {
    sample_rate: u32,
    bars: Vec<(i64, Vec<Moment>)>,
    frames: Vec<usize>,
}

impl BarBands {
    /// A mono take sounds in both ears. Of more than two channels, the first two are used.
    pub fn new(audio: &Audio, bars: &[Bar]) -> Result<Self, BarError> {
        check(audio.sample_rate, audio.channels.len())?;
        let mut transform = Transform::new(audio.sample_rate, WINDOW_S);
        let fade_frames = (FADE_S * f64::from(audio.sample_rate)) as usize;
        let fade: Vec<f32> = (0..fade_frames)
            .map(|frame| fade_in((frame as f64 + 0.5) / fade_frames as f64) as f32)
            .collect();
        let measure = |Bar { number, frames }: &Bar| {
            // Rounding beats to frames can put the last bar line a little past the end.
            let end = frames.end.min(audio.frames());
            if frames.start >= end || frames.end - end > fade_frames {
                return Err(BarError::Outside { number: *number });
            }
            let ears = audio.channels.iter().take(2);
            let ears: Vec<_> =
                ears.map(|ear| windows(&mut transform, ear, frames.start..end, &fade)).collect();
            let moments =
                ears[0].iter().zip(&ears[ears.len() - 1]).map(|(left, right)| [*left, *right]);
            Ok((*number, moments.collect()))
        };
        Ok(Self {
            sample_rate: audio.sample_rate,
            frames: bars.iter().map(|bar| bar.frames.len()).collect(),
            bars: bars.iter().map(measure).collect::<Result<_, _>>()?,
        })
    }

    pub fn numbers(&self) -> Vec<i64> {
        self.bars.iter().map(|(number, _)| *number).collect()
    }

    /// For each bar, in dBFS as a spectrum's third octaves are. None is silence.
    pub fn third_levels(&self) -> Vec<[Option<f64>; THIRDS]> {
        self.powers([1.0; 2]).iter().map(|bar| bar.map(level)).collect()
    }

    /// For each bar, in the eight of [`BANDS`].
    pub fn band_levels(&self) -> Vec<[Option<f64>; 8]> {
        let band =
            |bar: &[f64; THIRDS], thirds: RangeInclusive<usize>| level(bar[thirds].iter().sum());
        self.powers([1.0; 2]).iter().map(|bar| BANDS.map(|(_, thirds)| band(bar, thirds))).collect()
    }

    pub(super) fn is_aligned_with(&self, other: &Self) -> bool {
        self.sample_rate == other.sample_rate && self.numbers() == other.numbers()
    }

    /// A take can start or end inside a bar, which is then well short of its neighbour.
    pub(super) fn is_whole(&self, bar: usize) -> bool {
        let neighbour = match bar {
            0 => 1,
            _ if bar + 1 == self.frames.len() => bar - 1,
            _ => return true,
        };
        self.frames.get(neighbour).is_none_or(|frames| 5 * self.frames[bar] >= 4 * frames)
    }

    pub(super) fn moments(&self, bar: usize) -> &[Moment] {
        &self.bars[bar].1
    }

    pub(super) fn powers(&self, gains: [f64; 2]) -> Vec<[f64; THIRDS]> {
        let power = |moments: &[Moment], third: usize| {
            let ear =
                |side: usize| moments.iter().map(|each| f64::from(each[side][third])).sum::<f64>();
            (gains[0] * ear(0) + gains[1] * ear(1)) / 2.0
        };
        self.bars
            .iter()
            .map(|(_, moments)| std::array::from_fn(|third| power(moments, third)))
            .collect()
    }
}

/// The windows start from the bar line, so a take's own start has no bearing on them.
fn windows(
    transform: &mut Transform,
    samples: &[f32],
    bar: Range<usize>,
    fade: &[f32],
) -> Vec<[f32; THIRDS]> {
    let (length, hop, bin_hz) = (transform.length(), transform.length() / 2, transform.bin_hz);
    let lead = fade.len().min(bar.start);
    let mut padded = vec![0.0; hop + fade.len() - lead];
    padded.extend(&samples[bar.start - lead..bar.end]);
    mend(&mut padded);
    padded[hop..].iter_mut().zip(fade).for_each(|(sample, gain)| *sample *= gain);
    padded.iter_mut().rev().zip(fade).for_each(|(sample, gain)| *sample *= gain);
    padded.resize(padded.len().next_multiple_of(hop) + hop, 0.0);
    let mut energies = Vec::new();
    let window = |frame: &[f32]| {
        energies.clear();
        energies.extend(transform.bins(frame).iter().map(|bin| bin.norm_sqr()));
        thirds_of(&energies, bin_hz).map(|energy| (energy / bar.len() as f64) as f32)
    };
    padded.windows(length).step_by(hop).map(window).collect()
}

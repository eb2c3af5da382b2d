//! The null test: what is left of the mix once its stems are taken away.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::stem::Stem;
use crate::decibels::{db_to_power, level, power_to_db, rounded};

/// Well over the dither of 16-bit stems, and under any part that can be heard in a mix.
const NULL_DB: f64 = -50.0;
/// The most that is reported of a perfect null.
const LEAST_RESIDUAL_DB: f64 = -150.0;
const BLOCKS_PER_SECOND: u32 = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sum {
    pub verdict: Verdict,
    /// The mix minus the stems, against the mix.
    pub residual_db: f64,
    /// The start of the quarter of a second in which most is left.
    pub worst_s: f64,
    /// Stems that could not be added: unreadable, or of another rate or layout than the mix.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Verdict {
    Equal,
    /// Equal once every stem is given this gain, as after a main fader or normalising.
    EqualWithGain {
        gain_db: f64,
    },
    /// Equal once this stem is given this gain. None if it is not in the mix at all.
    OneStemDiffers {
        stem: String,
        gain_db: Option<f64>,
        is_inverted: bool,
    },
    Different,
}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.verdict {
            Verdict::Equal => write!(f, "the stems sum to the mix"),
            Verdict::EqualWithGain { gain_db } => {
                write!(f, "the stems sum to the mix after a gain of {gain_db:+.1} dB")
            }
            Verdict::OneStemDiffers { stem, gain_db: None, .. } => {
                write!(f, "the stems sum to the mix without {stem}")
            }
            Verdict::OneStemDiffers { stem, gain_db: Some(gain_db), is_inverted } => {
                let inverted = if *is_inverted { " and inverted" } else { "" };
                write!(f, "the stems sum to the mix with {stem} at {gain_db:+.1} dB{inverted}")
            }
            Verdict::Different => write!(
                f,
                "the stems do not sum to the mix: what is left is {:+.0} dB against the mix, most \
                 at {:.1} s. Look for a missing or shifted stem, or a device on the main track",
                self.residual_db, self.worst_s
            ),
        }
    }
}

/// The sums of products that fit a gain for one signal to the residual, by least squares.
#[derive(Clone, Copy, Default)]
struct Fit {
    with_residual: f64,
    with_itself: f64,
}

impl Fit {
    fn add(&mut self, signal: &[f32], residual: &[f32]) {
        self.with_residual += dot(signal, residual);
        self.with_itself += dot(signal, signal);
    }

    /// The gain on the signal that leaves the least, and the energy that this takes away.
    fn best(self) -> (f64, f64) {
        let more = self.with_residual / self.with_itself.max(f64::MIN_POSITIVE);
        (1.0 + more, more * self.with_residual)
    }
}

/// A mono stem goes to every channel. A file that ends early counts as silence from there.
pub fn compare(stems: &mut [&mut Stem], mix: &mut Stem) -> Option<Sum> {
    let format = mix.format()?.clone();
    let (mut parts, left_out): (Vec<_>, Vec<_>) = stems.iter_mut().partition(|stem| {
        stem.format().is_some_and(|own| {
            own.sample_rate == format.sample_rate && [1, format.channels].contains(&own.channels)
        })
    });
    let length = (format.sample_rate / BLOCKS_PER_SECOND) as usize;
    let (mut all, mut each) = (Fit::default(), vec![Fit::default(); parts.len()]);
    let (mut mix_energy, mut residual_energy, mut worst) = (0.0, 0.0, (0.0, 0));
    for index in 0.. {
        let blocks: Vec<Vec<Vec<f32>>> = parts.iter_mut().map(|stem| stem.take(length)).collect();
        let mixed = mix.take(length);
        if blocks.iter().chain([&mixed]).all(|block| block[0].is_empty()) {
            break;
        }
        let mut left = 0.0;
        for (channel, mut residual) in mixed.into_iter().enumerate() {
            let signals = blocks.iter().map(|block| &block[channel.min(block.len() - 1)]);
            let mut total = vec![0.0; length];
            for signal in signals.clone() {
                total.iter_mut().zip(signal).for_each(|(total, sample)| *total += sample);
            }
            mix_energy += dot(&residual, &residual);
            residual.resize(length, 0.0);
            residual.iter_mut().zip(&total).for_each(|(residual, total)| *residual -= total);
            left += dot(&residual, &residual);
            all.add(&total, &residual);
            each.iter_mut().zip(signals).for_each(|(fit, signal)| fit.add(signal, &residual));
        }
        residual_energy += left;
        if left > worst.0 {
            worst = (left, index);
        }
    }
    level(mix_energy).filter(|_| !parts.is_empty())?;

    let is_null = |explained: f64| residual_energy - explained <= mix_energy * db_to_power(NULL_DB);
    let in_db = |gain: f64| rounded(power_to_db(gain * gain), 2);
    let suspect =
        each.iter().map(|fit| fit.best()).zip(&parts).max_by(|a, b| a.0.1.total_cmp(&b.0.1));
    let verdict = match (all.best(), suspect) {
        _ if is_null(0.0) => Verdict::Equal,
        ((gain, explained), _) if gain > 0.0 && is_null(explained) => {
            Verdict::EqualWithGain { gain_db: in_db(gain) }
        }
        (_, Some(((gain, explained), stem))) if is_null(explained) => {
            let gain_db = Some(in_db(gain)).filter(|db| *db > NULL_DB);
            Verdict::OneStemDiffers {
                stem: stem.name.clone(),
                gain_db,
                is_inverted: gain_db.is_some() && gain < 0.0,
            }
        }
        _ => Verdict::Different,
    };
    Some(Sum {
        verdict,
        residual_db: rounded(power_to_db(residual_energy / mix_energy).max(LEAST_RESIDUAL_DB), 1),
        worst_s: f64::from(worst.1) / f64::from(BLOCKS_PER_SECOND),
        left_out: left_out.iter().map(|stem| stem.name.clone()).collect(),
    })
}

/// Eight sums side by side, so that no addition waits for the one before.
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let mut sums = [0.0; 8];
    for (a, b) in a.chunks(8).zip(b.chunks(8)) {
        for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
            *sum += f64::from(*a) * f64::from(*b);
        }
    }
    sums.iter().sum()
}

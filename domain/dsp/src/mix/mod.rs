//! What tracks do to each other, judged from takes of the same bars.
//!
//! The tracks' powers are added, as if no two were in phase.

mod bars;
mod build_up;
mod masking;
mod shares;

use std::f64::consts::FRAC_PI_4;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::bands::THIRDS;
use crate::decibels::db_to_power;
pub use bars::{Bar, BarBands, BarError};
pub use build_up::BuildUp;
pub use masking::Masking;
pub use shares::{BandShares, Share};

/// -80 dBFS: a mix under this is no evidence of anything.
const LEAST_POWER: f64 = 1e-8;

/// One track's take, and what the mixer does to it afterwards.
#[derive(Clone, Copy, Debug)]
pub struct Track<'a> {
    /// Only ever used as a label.
    pub name: &'a str,
    pub bands: &'a BarBands,
    /// The fader and those of its groups: 0 if the take is after them, minus infinity if muted.
    pub gain_db: f64,
    /// From -1 to 1; 0 if the take is after it.
    pub pan: f64,
}

impl Track<'_> {
    fn gains(&self) -> [f64; 2] {
        side_gains(self.gain_db, self.pan)
    }
}

/// Of power, left and right. Live pans at constant power, so a hard side gains 3 dB.
pub fn side_gains(gain_db: f64, pan: f64) -> [f64; 2] {
    let (right, left) = ((pan.clamp(-1.0, 1.0) + 1.0) * FRAC_PI_4).sin_cos();
    [left, right].map(|side| 2.0 * side * side * db_to_power(gain_db))
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MixError {
    #[error(
        "the take of {track} covers other bars or has another sample rate. Listen to the tracks together"
    )]
    Unaligned { track: String },
    #[error("the gain or the pan of {track} is not a usable number")]
    BadGain { track: String },
}

/// Tracks that sounded together. Results refer to them by their place in the list.
pub struct Mix<'a> {
    tracks: &'a [Track<'a>],
    bar_numbers: Vec<i64>,
    /// For each track and bar, after the mixer.
    powers: Vec<Vec<[f64; THIRDS]>>,
    /// For each bar.
    total: Vec<[f64; THIRDS]>,
}

impl<'a> Mix<'a> {
    pub fn new(tracks: &'a [Track<'a>]) -> Result<Self, MixError> {
        for track in tracks {
            if !track.bands.is_aligned_with(tracks[0].bands) {
                return Err(MixError::Unaligned { track: track.name.to_owned() });
            }
            if !track.gains().iter().all(|gain| *gain < 1e12) {
                return Err(MixError::BadGain { track: track.name.to_owned() });
            }
        }
        let bar_numbers = tracks.first().map_or(Vec::new(), |track| track.bands.numbers());
        let powers: Vec<_> = tracks.iter().map(|track| track.bands.powers(track.gains())).collect();
        let total = (0..bar_numbers.len())
            .map(|bar| {
                std::array::from_fn(|third| powers.iter().map(|track| track[bar][third]).sum())
            })
            .collect();
        Ok(Self { tracks, bar_numbers, powers, total })
    }

    /// From rising places in the list of bars.
    fn bar_spans(&self, places: &[usize]) -> Vec<BarSpan> {
        let numbers: Vec<i64> = places.iter().map(|place| self.bar_numbers[*place]).collect();
        let span = |run: &[i64]| BarSpan { first: run[0], last: run[run.len() - 1] };
        numbers.chunk_by(|a, b| a + 1 == *b).map(span).collect()
    }
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BarSpan {
    pub first: i64,
    pub last: i64,
}

/// Prints as `bar 3` or `bars 1-4, 7`.
struct Bars<'a>(&'a [BarSpan]);

impl fmt::Display for Bars<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = |BarSpan { first, last }: &BarSpan| {
            if first == last { first.to_string() } else { format!("{first}-{last}") }
        };
        let is_one = matches!(self.0, [only] if only.first == only.last);
        let spans: Vec<String> = self.0.iter().map(span).collect();
        write!(f, "{} {}", if is_one { "bar" } else { "bars" }, spans.join(", "))
    }
}

//! What can be wrong with one stem.

use serde::{Deserialize, Serialize};

use super::{Expected, ExpectedStem, StemReport};
use crate::meter::SILENCE_DBFS;
use crate::{Damage, Format};

/// A length worked out from bars and a tempo differs from an export's by rounding only.
const LENGTH_TOLERANCE_S: f64 = 0.01;
/// Lossy encoders pad the ends.
const LOSSY_LENGTH_TOLERANCE_S: f64 = 0.1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Problem {
    #[error("{cause}")]
    Unreadable { cause: String },
    #[error("{damage}")]
    Partial { damage: Damage },
    #[error("no track of the set has this name")]
    Unexpected,
    #[error("it is silent")]
    Silent,
    #[error("it clips: {samples} samples reach full scale, from {first_s} s on")]
    Clipped { samples: u64, first_s: f64 },
    #[error("it lasts {found_s:.2} s, not {expected_s:.2} s")]
    WrongLength { found_s: f64, expected_s: f64 },
    #[error("it lasts {found_s:.2} s, and the Arrangement {arrangement_s:.2} s")]
    TooShort { found_s: f64, arrangement_s: f64 },
    #[error("its sample rate is {found} Hz, not {expected} Hz")]
    WrongRate { found: u32, expected: u32 },
    #[error("its channel count is {found}, not {expected}")]
    WrongChannels { found: usize, expected: usize },
    #[error("it has {found} bits, not {expected}")]
    WrongBits { found: u32, expected: u32 },
}

/// What every stem should have in common.
pub struct Norm {
    sample_rate: Option<u32>,
    duration_s: Option<f64>,
    shortest_s: Option<f64>,
    channels: Option<usize>,
    bits: Option<u32>,
}

impl Norm {
    pub fn new(expected: &Expected, stems: &[StemReport], mix: Option<&StemReport>) -> Self {
        fn usual<T: Copy + PartialEq>(
            stems: &[StemReport],
            mix: Option<&StemReport>,
            read: impl Fn(&StemReport) -> Option<T>,
        ) -> Option<T> {
            let values: Vec<T> = stems.iter().filter_map(&read).collect();
            let count = |value: &T| values.iter().filter(|other| *other == value).count();
            mix.and_then(&read).or(values.iter().copied().rev().max_by_key(count))
        }
        fn format(stem: &StemReport) -> Option<&Format> {
            stem.format.as_ref()
        }
        // Files that all stop early agree with each other, and are still wrong.
        let whole_length = |stem: &StemReport| {
            let is_whole = |found_s: &f64| {
                expected.shortest_s.is_none_or(|least| found_s + LOSSY_LENGTH_TOLERANCE_S >= least)
            };
            stem.duration_s.filter(is_whole)
        };
        Self {
            sample_rate: expected
                .sample_rate
                .or(usual(stems, mix, |stem| Some(format(stem)?.sample_rate))),
            duration_s: expected.duration_s.or(usual(stems, mix, whole_length)),
            shortest_s: expected.shortest_s,
            channels: usual(stems, mix, |stem| Some(format(stem)?.channels)),
            bits: expected.bits.or(usual(stems, None, |stem| format(stem)?.bits)),
        }
    }

    pub fn for_the_mix(self) -> Self {
        Self { bits: None, ..self }
    }

    pub fn judge(&self, stem: &mut StemReport, track: Option<&ExpectedStem>) {
        let (Some(format), Some(found_s)) = (&stem.format, stem.duration_s) else { return };
        let is_silent = stem.sample_peak_dbfs.is_none_or(|peak| peak < SILENCE_DBFS);
        let tolerance_s =
            if format.bits.is_some() { LENGTH_TOLERANCE_S } else { LOSSY_LENGTH_TOLERANCE_S };
        let channels = track.and_then(|track| track.channels).or(self.channels);
        let problems = [
            (is_silent && !track.is_some_and(|track| track.may_be_silent))
                .then_some(Problem::Silent),
            stem.clipping
                .first_s
                .map(|first_s| Problem::Clipped { samples: stem.clipping.samples, first_s }),
            self.duration_s
                .filter(|expected_s| (found_s - expected_s).abs() > tolerance_s)
                .map(|expected_s| Problem::WrongLength { found_s, expected_s }),
            self.shortest_s
                .filter(|_| self.duration_s.is_none())
                .map(|arrangement_s| Problem::TooShort { found_s, arrangement_s }),
            unlike(Some(format.sample_rate), self.sample_rate)
                .map(|(found, expected)| Problem::WrongRate { found, expected }),
            unlike(Some(format.channels), channels)
                .map(|(found, expected)| Problem::WrongChannels { found, expected }),
            unlike(format.bits, self.bits)
                .map(|(found, expected)| Problem::WrongBits { found, expected }),
        ];
        stem.problems.extend(problems.into_iter().flatten());
    }
}

fn unlike<T: PartialEq>(found: Option<T>, expected: Option<T>) -> Option<(T, T)> {
    found.zip(expected).filter(|(found, expected)| found != expected)
}

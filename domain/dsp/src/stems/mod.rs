//! Checks a set of stems against what an export should have given, in one pass over all of them.

mod names;
mod problems;
mod stem;
mod sum;

use serde::{Deserialize, Serialize};

use crate::{Clipping, DecodeError, Decoder, Format};
pub use names::assign;
pub use problems::Problem;
use stem::Stem;
pub use sum::{Sum, Verdict};

/// A file as it opened. One that did not is reported, and stops nothing.
pub struct StemFile<'a> {
    /// Without its folder or extension.
    pub name: String,
    pub decoder: Result<Decoder<'a>, DecodeError>,
}

/// A rate or length that is left out is taken from the mix, or else from most stems. A depth is
/// taken from the stems alone, since a mix is often dithered down.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    /// If empty, any files will do.
    pub stems: Vec<ExpectedStem>,
    pub sample_rate: Option<u32>,
    pub duration_s: Option<f64>,
    /// The Arrangement's length. Tails may follow it.
    pub shortest_s: Option<f64>,
    pub bits: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExpectedStem {
    /// The track's name, which Live puts at the end of the file's.
    pub name: String,
    pub channels: Option<usize>,
    /// For a muted or empty track.
    pub may_be_silent: bool,
    /// For a group whose members have stems too: it would count twice in the sum.
    pub is_left_out_of_sum: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StemsReport {
    pub stems: Vec<StemReport>,
    pub mix: Option<StemReport>,
    /// Expected stems that have no file.
    pub missing: Vec<String>,
    /// None without a readable mix that is not silent, or without a stem to add up.
    pub sum: Option<Sum>,
}

impl StemsReport {
    pub fn is_ok(&self) -> bool {
        self.missing.is_empty()
            && self.stems.iter().chain(&self.mix).all(|stem| stem.problems.is_empty())
            && self.sum.as_ref().is_none_or(|sum| sum.verdict == Verdict::Equal)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StemReport {
    pub name: String,
    /// The expected stem that it was taken for.
    pub track: Option<String>,
    pub format: Option<Format>,
    pub duration_s: Option<f64>,
    pub sample_peak_dbfs: Option<f64>,
    pub rms_dbfs: Option<f64>,
    pub clipping: Clipping,
    /// Two channels that hold the same samples.
    pub is_dual_mono: bool,
    pub problems: Vec<Problem>,
}

/// Memory grows with the number of files, not with their length.
pub fn check_stems(
    files: Vec<StemFile>,
    mix: Option<StemFile>,
    expected: &Expected,
) -> StemsReport {
    let tracks =
        assign(&files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>(), &expected.stems);
    let mut stems: Vec<Stem> = files.into_iter().map(Stem::new).collect();
    let mut mix = mix.map(Stem::new);
    let track = |stem: usize| tracks[stem].map(|track| &expected.stems[track]);
    let is_foreign = |stem: usize| tracks[stem].is_none() && !expected.stems.is_empty();
    let is_part = |stem: usize| {
        !is_foreign(stem) && !track(stem).is_some_and(|track| track.is_left_out_of_sum)
    };
    let mut parts: Vec<&mut Stem> = stems
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| is_part(*index))
        .map(|(_, stem)| stem)
        .collect();
    let sum = mix.as_mut().and_then(|mix| sum::compare(&mut parts, mix));

    let (mut stems, mut mix): (Vec<_>, _) =
        (stems.into_iter().map(Stem::finish).collect(), mix.map(Stem::finish));
    let norm = problems::Norm::new(expected, &stems, mix.as_ref());
    for (index, stem) in stems.iter_mut().enumerate() {
        stem.track = track(index).map(|track| track.name.clone());
        stem.problems.extend(is_foreign(index).then_some(Problem::Unexpected));
        norm.judge(stem, track(index));
    }
    if let Some(mix) = &mut mix {
        norm.for_the_mix().judge(mix, None);
    }
    let missing =
        expected.stems.iter().enumerate().filter(|(index, _)| !tracks.contains(&Some(*index)));
    StemsReport { stems, mix, missing: missing.map(|(_, stem)| stem.name.clone()).collect(), sum }
}

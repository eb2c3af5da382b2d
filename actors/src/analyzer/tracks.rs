//! What the tracks of one listen do to each other.

use serde::{Deserialize, Serialize};
use setwright_dsp::mix::{BandShares, BarBands, BuildUp, Masking, Mix, Track};
use setwright_set::{Code, Refusal};

use super::{Bench, files};
use crate::takes::{Listen, Take};

const MAPS: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Between {
    pub tracks: Vec<TrackLevel>,
    pub shares: Vec<BandShares>,
    pub masking: Vec<Masking>,
    pub build_ups: Vec<BuildUp>,
    pub can_show_swells: bool,
    /// For the worst few pairs.
    pub maps: Vec<MaskingMap>,
}

/// After the track's fader, and without its pan. None for one that is silent or left out.
#[derive(Clone, Serialize, Deserialize)]
pub struct TrackLevel {
    pub take: String,
    pub target: String,
    /// Why it is in no share or finding.
    pub left_out: Option<String>,
    pub integrated_lufs: Option<f64>,
    pub sample_peak_dbfs: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct MaskingMap {
    pub masker: String,
    pub masked: String,
    /// For each bar and third octave, the share of the masked track that is covered.
    pub covered: Vec<Vec<f64>>,
}

/// A take without its samples, so that only one is in memory at a time.
pub(super) struct Reduced<'a> {
    take: &'a Take,
    bands: BarBands,
    level: TrackLevel,
}

impl<'a> Reduced<'a> {
    pub fn all(bench: &Bench, listen: &'a Listen) -> Result<Vec<Reduced<'a>>, Refusal> {
        listen.tracks().map(|take| Reduced::new(bench, listen, take)).collect()
    }

    fn new(bench: &Bench, listen: &Listen, take: &'a Take) -> Result<Reduced<'a>, Refusal> {
        let measured = files::measure(bench, &take.file, "measuring")?;
        bench.check()?;
        let audio = files::read(&take.file)?.audio;
        let bands = BarBands::new(&audio, &listen.bars_at(audio.sample_rate))
            .map_err(|error| Refusal::new(Code::NoEvidence, error.to_string()).at(&take.id))?;
        let faded = |level: Option<f64>| Some(((level? + take.gain_db?) * 100.0).round() / 100.0);
        let level = TrackLevel {
            take: take.id.clone(),
            target: take.target.clone(),
            left_out: take.why_left_out(),
            integrated_lufs: faded(measured.integrated_lufs),
            sample_peak_dbfs: faded(measured.sample_peak_dbfs),
        };
        Ok(Reduced { take, bands, level })
    }

    pub fn track(&self) -> Track<'_> {
        let Reduced { take, bands, .. } = self;
        Track { name: &take.target, bands, gain_db: take.gain_db_or_silence(), pan: take.pan }
    }
}

impl Between {
    pub(super) fn of(reduced: &[Reduced], mix: &Mix) -> Between {
        let masking = mix.masking();
        let mut pairs = Vec::new();
        for found in &masking {
            let pair = (found.masker_index, found.masked_index);
            if pairs.len() < MAPS && !pairs.contains(&pair) {
                pairs.push(pair);
            }
        }
        let map = |(masker, masked): (usize, usize)| {
            let rounded = |share: &f64| (share * 100.0).round() / 100.0;
            let bars = mix.masking_map(masker, masked)?;
            Some(MaskingMap {
                masker: reduced[masker].take.target.clone(),
                masked: reduced[masked].take.target.clone(),
                covered: bars.iter().map(|bar| bar.iter().map(rounded).collect()).collect(),
            })
        };
        Between {
            tracks: reduced.iter().map(|each| each.level.clone()).collect(),
            shares: mix.shares(),
            build_ups: mix.build_ups(),
            can_show_swells: mix.can_show_swells(),
            maps: pairs.into_iter().filter_map(map).collect(),
            masking,
        }
    }
}

//! Measures a file or a take, and compares it with a file, a take or a profile.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use setwright_dsp::mix::Mix;
use setwright_dsp::musical::{Passage, PassageLength, SampleError, rank_passages};
use setwright_dsp::reference::{Comparison, Profile, compare, compare_with_profile};
use setwright_dsp::{Audio, Measurement, measure_samples};
use setwright_set::{Code, Refusal};

use super::tracks::{Between, Reduced};
use super::{Analysis, Bench, download, files, pack, profiles};
use crate::takes::{BarTime, Listen, Part, Take, Takes};

const PASSAGES: usize = 5;

#[derive(Serialize)]
pub struct Measure {
    /// A full path, a URL or a take's id.
    pub source: String,
    /// The same, or a profile's name.
    pub reference: Option<String>,
    pub passages: Option<Length>,
}

/// Fails as `Measure` would with this reference.
#[derive(Serialize)]
pub struct CheckReference(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Length {
    Bars(u32),
    Seconds(f64),
}

#[derive(Serialize, Deserialize)]
pub struct Measured {
    pub name: String,
    pub file: PathBuf,
    pub data_source: String,
    pub measurement: Measurement,
    pub heard: Option<Heard>,
    pub reference: Option<Referenced>,
    pub passages: Option<Vec<Passage>>,
}

/// What is known of a take and not of a file.
#[derive(Serialize, Deserialize)]
pub struct Heard {
    /// Such as `bars 1-8`.
    pub range: String,
    pub tempo: Option<f64>,
    /// What the mixer does to it, which the figures include. None if it is left out: they then do not.
    pub gain_db: Option<f64>,
    pub left_out: Option<String>,
    pub bars: Vec<BarTime>,
    pub bar_rms_dbfs: Vec<Option<f64>>,
    /// Where tracks were heard with it.
    pub between: Option<Between>,
}

#[derive(Serialize, Deserialize)]
pub struct Referenced {
    pub name: String,
    pub data_source: String,
    /// How many records it stands for.
    pub count: usize,
    pub integrated_lufs: Option<f64>,
    #[serde(flatten)]
    pub comparison: Comparison,
}

pub(super) enum Source {
    File(PathBuf),
    Take(Box<Listen>, usize),
}

enum Reference {
    One(Source, Arc<Measurement>),
    Many(String, Box<Profile>),
}

impl Analysis for Measure {
    const NAME: &'static str = "measure";
    type Answer = Measured;

    fn run(self, bench: &Bench) -> Result<Measured, Refusal> {
        let source = Source::find(bench, &self.source)?;
        let reference = self.reference.map(|text| Reference::find(bench, &text)).transpose()?;
        let measurement = Arc::unwrap_or_clone(source.measure(bench)?);
        let reduced = match &source {
            Source::Take(listen, _) => Reduced::all(bench, listen)?,
            Source::File(_) => Vec::new(),
        };
        let tracks: Vec<_> = reduced.iter().map(Reduced::track).collect();
        let mix =
            Mix::new(&tracks).map_err(|error| Refusal::new(Code::NoEvidence, error.to_string()))?;
        let mut heard = None;
        // One track has all of every band, whatever else played.
        let mut culprits = Some(&mix).filter(|_| tracks.len() > 1);
        if let Source::Take(listen, place) = &source {
            let take = &listen.takes[*place];
            culprits = culprits.filter(|_| take.part == Part::Mix);
            bench.tell("comparing the tracks")?;
            heard = Some(Heard {
                range: listen.heard.clone(),
                tempo: listen.state.tempo,
                gain_db: take.gain_db,
                left_out: take.why_left_out(),
                bars: listen.bars.clone(),
                bar_rms_dbfs: rms_by_bar(&after_fader(take)?, listen),
                between: (!tracks.is_empty()).then(|| Between::of(&reduced, &mix)),
            });
        }
        let rank = |length| {
            bench.tell("ranking the passages")?;
            passages(&files::read(source.file())?.audio, length)
        };
        let mut reference = reference.and_then(|it| it.compare(&measurement, culprits));
        if let Some(reference) = reference.as_mut().filter(|_| heard.is_some()) {
            reference.comparison.drop_form();
        }
        Ok(Measured {
            name: source.name(),
            file: source.file().to_owned(),
            data_source: source.data_source().to_owned(),
            reference,
            passages: self
                .passages
                .filter(|_| !measurement.silence.is_silent)
                .map(rank)
                .transpose()?,
            measurement,
            heard,
        })
    }
}

impl Analysis for CheckReference {
    const NAME: &'static str = "check_reference";
    type Answer = ();

    fn run(self, bench: &Bench) -> Result<(), Refusal> {
        Reference::find(bench, &self.0).map(drop)
    }
}

pub(super) fn passages(audio: &Audio, length: Length) -> Result<Vec<Passage>, Refusal> {
    let length = match length {
        Length::Bars(bars) => PassageLength::Bars(bars),
        Length::Seconds(seconds) => PassageLength::Seconds(seconds),
    };
    rank_passages(audio, length, PASSAGES).map_err(|error| match error {
        SampleError::NoTempo => {
            Refusal::new(Code::NoEvidence, "no steady beat was heard, so there are no bars")
                .then("Give the length in seconds, as in 8 s.")
        }
        other => pack::uncut(other),
    })
}

impl Source {
    pub fn find(bench: &Bench, text: &str) -> Result<Source, Refusal> {
        if download::is_url(text) {
            download::fetch(bench, text).map(Source::File)
        } else if Path::new(text).is_absolute() {
            Ok(Source::File(text.into()))
        } else if is_take_id(text) {
            let (listen, place) = Takes::new(&bench.home).find(text)?;
            Ok(Source::Take(Box::new(listen), place))
        } else {
            Err(Refusal::new(Code::NotFound, format!("there is no file or take `{text}`"))
                .then("Give a file's full path, an http(s) URL, or an id from listen, like t3.1."))
        }
    }

    pub fn file(&self) -> &Path {
        match self {
            Source::File(file) => file,
            Source::Take(listen, place) => &listen.takes[*place].file,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Source::File(file) => files::name(file),
            Source::Take(listen, place) => {
                let Take { id, target, .. } = &listen.takes[*place];
                format!("{target} ({id})")
            }
        }
    }

    pub fn data_source(&self) -> &'static str {
        match self {
            Source::File(_) => "file",
            Source::Take(listen, _) => listen.data_source(),
        }
    }

    fn measure(&self, bench: &Bench) -> Result<Arc<Measurement>, Refusal> {
        let recorded = files::measure(bench, self.file(), "measuring")?;
        let Source::Take(listen, place) = self else { return Ok(recorded) };
        let take = &listen.takes[*place];
        if take.gain_db.is_none_or(|gain_db| gain_db == 0.0) {
            return Ok(recorded);
        }
        let heard = measure_samples(&after_fader(take)?)
            .map_err(|error| files::undecodable(&take.file, &error))?;
        let Measurement { format, partial, damage, .. } = Arc::unwrap_or_clone(recorded);
        Ok(Arc::new(Measurement { format, partial, damage, ..heard }))
    }
}

impl Reference {
    fn find(bench: &Bench, text: &str) -> Result<Reference, Refusal> {
        if !(download::is_url(text) || Path::new(text).is_absolute() || is_take_id(text)) {
            let saved =
                profiles::read(&bench.home, text).map_err(|error| error.at("`reference`"))?;
            return Ok(Reference::Many(format!("profile {}", saved.name), Box::new(saved.profile)));
        }
        let source = Source::find(bench, text)?;
        let measurement = source.measure(bench)?;
        if measurement.silence.is_silent {
            let message = format!("the reference {} is silent", source.name());
            return Err(Refusal::new(Code::NoEvidence, message).then("Choose another."));
        }
        Ok(Reference::One(source, measurement))
    }

    /// None for a silent piece.
    fn compare(self, piece: &Measurement, mix: Option<&Mix>) -> Option<Referenced> {
        let (name, data_source, comparison, profile) = match self {
            Reference::One(source, one) => {
                // Not `Profile::of`, which would skip a partial file.
                let comparison = compare(piece, &one, mix)?;
                let whole = Measurement { partial: false, ..Arc::unwrap_or_clone(one) };
                (source.name(), source.data_source(), comparison, Profile::of([&whole]))
            }
            Reference::Many(name, profile) => {
                (name, "archive", compare_with_profile(piece, &profile, mix)?, *profile)
            }
        };
        Some(Referenced {
            name,
            data_source: data_source.to_owned(),
            count: profile.count,
            integrated_lufs: profile.integrated_lufs.map(|spread| spread.median),
            comparison,
        })
    }
}

pub(super) fn is_take_id(text: &str) -> bool {
    let numbers = text.strip_prefix(['t', 'T']).and_then(|rest| rest.split_once('.'));
    numbers
        .is_some_and(|(listen, take)| [listen, take].iter().all(|each| each.parse::<u64>().is_ok()))
}

fn after_fader(take: &Take) -> Result<Audio, Refusal> {
    let mut audio = files::read(&take.file)?.audio;
    let gain = 10f64.powf(take.gain_db.unwrap_or(0.0) / 20.0) as f32;
    audio.channels.iter_mut().flatten().for_each(|sample| *sample *= gain);
    Ok(audio)
}

fn rms_by_bar(audio: &Audio, listen: &Listen) -> Vec<Option<f64>> {
    let level = |frames| {
        let samples = audio.cut(frames).channels.concat();
        let squares: f64 = samples.iter().map(|sample| f64::from(*sample).powi(2)).sum();
        let tenths = (100.0 * (squares / samples.len() as f64).log10()).round();
        tenths.is_finite().then_some(tenths / 10.0)
    };
    listen.bars_at(audio.sample_rate).into_iter().map(|bar| level(bar.frames)).collect()
}

//! `measure_audio`, and the same for a file without an engine.

mod charts;
pub(super) mod stems;
pub(super) mod text;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use setwright_actors::analyzer::{
    Analysis, Bench, CheckReference, Length, Measure, Measured, is_url,
};
use setwright_actors::{Edge, saved};
use setwright_music::{quote, squeeze};
use setwright_picture::Picture;
use setwright_set::{Code, Refusal};

use super::writes::given;
use super::{Access, Answer, Arguments, Context, midi};

#[derive(Deserialize, JsonSchema)]
pub struct MeasureAudio {
    /// An audio or MIDI file's full path, or a URL for the producer's yt-dlp.
    file: Option<String>,
    /// An id from listen, as "t3.1".
    take: Option<String>,
    /// A folder of stems, checked against the set and the mix.
    folder: Option<String>,
    /// A file, a take or a profile's name. With `folder`: the mix.
    reference: Option<String>,
    /// Ranks passages of this length for sampling: "4 bars", "8 s".
    passages: Option<String>,
    /// With `folder`: a saved set instead of the open one.
    set_file: Option<String>,
    /// Default true.
    picture: Option<bool>,
}

impl Arguments for MeasureAudio {
    const NAME: &'static str = "measure_audio";
    const DESCRIPTION: &'static str = "Measure a file or a take: loudness, peaks, bands, stereo, tempo, key, sections, a one-shot's role, masking, and differences from a reference at matched loudness. Or check a folder of stems.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let (edge, reference) = (&context.edge, given(&self.reference));
        let (passages, set_file) = (given(&self.passages), given(&self.set_file));
        match (given(&self.file), given(&self.take), given(&self.folder)) {
            (Some(source), None, None) | (None, Some(source), None) if set_file.is_none() => {
                let file = PathBuf::from(&source);
                if edge.input(json!({"is MIDI": source}), move || midi::is_one(&file)).await {
                    return midi::measured(&source, &saved::read(edge, &source).await?.set);
                }
                let passages = passages.as_deref().map(length).transpose()?;
                let mut answer =
                    answer(edge.analyze(Measure { source, reference, passages }).await?);
                answer.picture.take_if(|_| self.picture == Some(false));
                Ok(answer)
            }
            (None, None, Some(folder)) if passages.is_none() => {
                stems::check(edge, folder, reference, set_file).await
            }
            _ => Err(Refusal::invalid("give one of `file`, `take` and `folder`")
                .then("`passages` goes with a file or a take, and `set_file` with a folder.")),
        }
    }
}

/// What `measure_audio` says of a take.
pub(super) async fn take(
    edge: &Edge,
    id: &str,
    reference: Option<&str>,
) -> Result<Answer, Refusal> {
    let reference = reference.map(str::to_owned);
    edge.analyze(Measure { source: id.to_owned(), reference, passages: None }).await.map(answer)
}

pub(super) async fn check_reference(edge: &Edge, reference: &str) -> Result<(), Refusal> {
    edge.analyze(CheckReference(reference.to_owned())).await
}

/// `setwright measure`.
pub fn measure_file(
    home: &Path,
    file: &str,
    reference: Option<&str>,
    png: Option<&Path>,
) -> Result<Answer, Refusal> {
    let full = |path: &str| {
        std::path::absolute(path).map_or(path.to_owned(), |full| full.display().to_string())
    };
    let source = if is_url(file) { file.to_owned() } else { full(file) };
    if midi::is_one(Path::new(&source)) {
        return midi::measured(&source, &saved::load(Path::new(&source))?.set);
    }
    let reference =
        reference.map(|text| if Path::new(text).is_file() { full(text) } else { text.to_owned() });
    let mut answer =
        answer(Measure { source, reference, passages: None }.run(&Bench::alone(home))?);
    if let Some((path, picture)) = png.zip(answer.picture.as_ref()) {
        save(picture, path)?;
        answer.text += &format!("\npicture: {}", path.display());
        answer.json["png"] = json!(path.display().to_string());
    }
    Ok(answer)
}

/// It replaces an older picture and nothing else, since a slip could name the song.
pub(super) fn save(picture: &Picture, path: &Path) -> Result<(), Refusal> {
    let unwritten = |why: String| {
        Refusal::invalid(format!("{} cannot be written: {why}", path.display()))
            .then("Give another path after --png.")
    };
    if path.metadata().is_ok_and(|there| there.is_file() && there.len() > 0) {
        let mut start = [0; 4];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
        if read.is_err() || start != *b"\x89PNG" {
            return Err(unwritten("it exists, and is not a PNG".to_owned()));
        }
    }
    let png = picture.png().ok_or_else(|| unwritten("the picture is too large".to_owned()))?;
    fs::write(path, png).map_err(|error| unwritten(error.to_string()))
}

/// As `4 bars` or `8 s`.
pub(super) fn length(text: &str) -> Result<Length, Refusal> {
    let bars = amount(text, &["bar", "bars"]).filter(|bars| bars.fract() == 0.0 && *bars <= 1000.0);
    let seconds = amount(text, &["s", "sec", "second", "seconds"]);
    bars.map(|bars| Length::Bars(bars as u32)).or(seconds.map(Length::Seconds)).ok_or_else(|| {
        Refusal::invalid(format!("{} is not a length", quote(text)))
            .then("Write whole bars or seconds, as in 4 bars or 8 s.")
    })
}

/// A number above zero, with one of `units` after it.
pub(super) fn amount(text: &str, units: &[&str]) -> Option<f64> {
    let text = squeeze(text).to_lowercase().replace(',', ".");
    let number = |unit: &&str| text.strip_suffix(unit)?.parse::<f64>().ok();
    units.iter().find_map(number).filter(|number| number.is_finite() && *number > 0.0)
}

fn answer(measured: Measured) -> Answer {
    let Measured { name, data_source, measurement, heard, .. } = &measured;
    let mut answer = if measurement.silence.is_silent {
        let advice = match heard {
            Some(_) => {
                "Check that something plays in those bars; critique_set tells why a track is silent."
            }
            None => "Check the export, or give another file.",
        };
        let message = format!(
            "{name} is silent: nothing in its {:.2} s reaches -60 dBFS (data_source={data_source})",
            measurement.duration_s
        );
        Answer::from(Refusal::new(Code::NoEvidence, message).then(advice))
    } else {
        let picture = Some(charts::picture(&measured));
        Answer { picture, ..Answer::done(text::lines(&measured), json!({})) }
    };
    let mut parts = vec![
        json!(measurement),
        json!({
            "file": measured.file.display().to_string(),
            "data_source": data_source,
            "reference": measured.reference,
            "passages": measured.passages,
        }),
    ];
    if let Some(heard) = heard {
        parts.push(json!({"bars": heard.bars, "bar_rms_dbfs": heard.bar_rms_dbfs, "gain_db": heard.gain_db}));
        parts.extend(heard.between.iter().map(|between| {
            json!({
                "tracks": between.tracks,
                "shares": between.shares,
                "masking": between.masking,
                "build_ups": between.build_ups,
            })
        }));
    }
    for part in parts {
        if let (Value::Object(all), Value::Object(fields)) = (&mut answer.json, part) {
            all.extend(fields);
        }
    }
    answer
}

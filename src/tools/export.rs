//! `export_files`: a pack of slices, a MIDI file, or the list of stems for the producer to export.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use setwright_actors::analyzer::pack::{ExportPack, Exported, PackSlice, Slicing, Stretch};
use setwright_dsp::musical::Role;
use setwright_music::{quote, squeeze, trimmed_decimal};
use setwright_plan::{OutcomeKind, Receipt};
use setwright_set::Refusal;

use super::measure::text::listed;
use super::measure::{amount, length, stems};
use super::writes::given;
use super::{Access, Answer, Arguments, Context, midi};

/// One bank of a Drum Rack.
const USUAL_SLICES: usize = 16;

#[derive(Deserialize, JsonSchema)]
pub struct ExportFiles {
    /// Default pack.
    kind: Option<Kind>,
    /// What to cut: a full path, a take's id or a URL. For midi: the file to write.
    file: Option<String>,
    /// For midi: a clip, scene, track or bars; default the song.
    target: Option<String>,
    /// "12.5-20.5 s", or "best 4 bars". Default: all.
    range: Option<String>,
    /// "16 transients" (default), "1 bar" or "8 parts".
    slice: Option<String>,
    /// Default: measured.
    bpm: Option<f64>,
    name: Option<String>,
    /// Where the pack's folder is made; default: in Setwright's home.
    folder: Option<String>,
    /// A saved set instead of the open one.
    set_file: Option<String>,
    /// true writes; otherwise this is a preview.
    apply: Option<bool>,
    /// Not needed: a repeated export writes nothing.
    #[expect(dead_code, reason = "every write takes a key, and this one is idempotent without it")]
    key: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Pack,
    Stems,
    Midi,
}

impl Arguments for ExportFiles {
    const NAME: &'static str = "export_files";
    const DESCRIPTION: &'static str = "pack: slice a recording into a new folder of WAVs with tempo and key, for load_sound; never overwrites. stems: list the stems that the producer's export should give. midi: write notes with tempo and meter.";
    const ACCESS: Access = Access::Adds;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let set_file = given(&self.set_file);
        let is_midi = given(&self.target).is_some()
            || self.file.as_deref().is_some_and(midi::is_named_as_one);
        if self.kind.map_or(is_midi, |kind| kind == Kind::Midi) {
            let target = given(&self.target).unwrap_or_else(|| "song".to_owned());
            return midi::export(
                &context.edge,
                &target,
                self.midi_file(&target)?,
                set_file,
                self.apply == Some(true),
            )
            .await;
        }
        let source = match (self.kind, given(&self.file)) {
            (Some(Kind::Stems), None) => return stems::plan(&context.edge, set_file).await,
            (None | Some(Kind::Pack), Some(source)) if set_file.is_none() => source,
            _ => {
                return Err(Refusal::invalid(
                    "a pack needs `file`, and only stems take `set_file`",
                )
                .then("Give `file`, or `kind` stems without it."));
            }
        };
        if self.bpm.is_some_and(|bpm| !(20.0..=999.0).contains(&bpm)) {
            return Err(Refusal::invalid("`bpm` must be from 20 to 999")
                .then("Leave it out to have it measured."));
        }
        let apply = self.apply == Some(true);
        let export = ExportPack {
            source,
            stretch: given(&self.range).as_deref().map_or(Ok(Stretch::Whole), stretch)?,
            slicing: slicing(given(&self.slice).as_deref().unwrap_or("transients"))?,
            bpm: self.bpm,
            name: given(&self.name),
            folder: given(&self.folder).map(Into::into),
            apply,
        };
        Ok(answer(context.edge.analyze(export).await?, apply))
    }
}

impl ExportFiles {
    fn midi_file(&self, target: &str) -> Result<PathBuf, Refusal> {
        if given(&self.range).is_some() || given(&self.slice).is_some() || self.bpm.is_some() {
            return Err(Refusal::invalid("`range`, `slice` and `bpm` are for a pack")
                .then("For bars, give a `target` like Bass/bars 9-16."));
        }
        let is_safe = |letter: char| letter.is_alphanumeric() || " -_#&()".contains(letter);
        let name = given(&self.name).unwrap_or_else(|| target.to_owned());
        let name: String = name
            .trim_end_matches(".mid")
            .chars()
            .take(80)
            .map(|letter| if is_safe(letter) { letter } else { ' ' })
            .collect();
        match (given(&self.file), given(&self.folder)) {
            (Some(file), None)
                if midi::is_named_as_one(&file) && Path::new(&file).is_absolute() =>
            {
                Ok(file.into())
            }
            (None, Some(folder)) if Path::new(&folder).is_absolute() => {
                Ok(Path::new(&folder).join(format!("{}.mid", name.trim())))
            }
            _ => Err(Refusal::invalid("a MIDI export needs a place")
                .then("Give a full path that ends in .mid as `file`, or a `folder`.")),
        }
    }
}

fn stretch(text: &str) -> Result<Stretch, Refusal> {
    let plain = squeeze(text).to_lowercase().replace(',', ".");
    if let Some(best) = plain.strip_prefix("best") {
        return length(best).map(Stretch::Best);
    }
    let seconds = |time: &str| {
        let time = time.strip_suffix('s').unwrap_or(time);
        let (minutes, seconds) = time.split_once(':').unwrap_or(("0", time));
        let all = f64::from(minutes.parse::<u32>().ok()?) * 60.0 + seconds.parse::<f64>().ok()?;
        all.is_finite().then_some(all)
    };
    let ends =
        plain.split_once(['-', '–']).and_then(|(start, end)| seconds(start).zip(seconds(end)));
    match ends {
        Some((start, end)) if 0.0 <= start && start < end => Ok(Stretch::Seconds(start, end)),
        _ => Err(Refusal::invalid(format!("{} is not a range of a recording", quote(text)))
            .then("Write 12.5-20.5 s, 1:02-1:10, best 4 bars or best 8 s.")),
    }
}

fn slicing(text: &str) -> Result<Slicing, Refusal> {
    let count = |units: &[&str], usual: usize| match units
        .contains(&squeeze(text).to_lowercase().as_str())
    {
        true => Some(usual),
        false => {
            amount(text, units).filter(|count| count.fract() == 0.0).map(|count| count as usize)
        }
    };
    let transients = count(&["transient", "transients"], USUAL_SLICES).map(Slicing::Transients);
    let bars = count(&["bar", "bars"], 1).and_then(|bars| bars.try_into().ok()).map(Slicing::Bars);
    let parts = count(&["part", "parts", "equal", "equalparts"], USUAL_SLICES).map(Slicing::Parts);
    transients.or(bars).or(parts).ok_or_else(|| {
        Refusal::invalid(format!("{} is not a way to slice", quote(text)))
            .then("Write a whole number and a unit: 16 transients, 1 bar or 8 parts.")
    })
}

fn answer(
    Exported { folder, pack, data_source, was_there, remarks }: Exported,
    apply: bool,
) -> Answer {
    let [path, whole] =
        [folder.clone(), folder.join(&pack.whole)].map(|path| path.display().to_string());
    let (kind, verb) = match (apply, was_there) {
        (true, false) => (OutcomeKind::Applied, "wrote"),
        (false, false) => (OutcomeKind::Previewed, "would write"),
        (true, true) => (OutcomeKind::Applied, "already has"),
        (false, true) => (OutcomeKind::Previewed, "already has"),
    };
    let message = format!(
        "{verb} {} slices and the whole of {:.3}-{:.3} s in {path}; {}, {}",
        pack.slices.len(),
        pack.start_s,
        pack.end_s,
        pack.bpm.map_or("no tempo".to_owned(), |bpm| format!("{} BPM", trimmed_decimal(bpm, 2))),
        pack.key.as_deref().unwrap_or("no key"),
    );
    let start = |slice: &PackSlice| format!("{} s", trimmed_decimal(slice.start_s, 6));
    let starts = pack.slices.iter().map(start).collect::<Vec<_>>().join("; ");
    let mut receipt =
        Receipt { remarks, data_source: Some(data_source), ..Receipt::new(kind, message) };
    receipt.outcome.next_step = Some(match apply {
        false => "Repeat the call with apply true.".to_owned(),
        true => format!(
            "For a kit, load_sound that folder. For a sliced Simpler, load_sound {whole} and set_values on the Simpler: playback_mode slice, slice_by manual, slices \"{starts}\". revert_change does not remove files."
        ),
    });
    let mut answer = Answer::from(receipt);
    let slice = |(number, slice): (usize, &PackSlice)| {
        let role = slice
            .role
            .filter(|role| *role != Role::Other)
            .map_or(String::new(), |role| format!(" {role}"));
        format!("{number} {:.2}-{:.2}{role}", slice.start_s, slice.end_s)
    };
    answer.text += &format!("\nslices (s): {}", listed((1..).zip(&pack.slices).map(slice)));
    let files: Vec<String> =
        pack.slices.iter().map(|slice| folder.join(&slice.file).display().to_string()).collect();
    for (name, value) in [
        ("folder", json!(path)),
        ("file", json!(whole)),
        ("files", json!(files)),
        ("slices", json!(starts)),
        ("pack", json!(pack)),
    ] {
        answer.json[name] = value;
    }
    answer
}

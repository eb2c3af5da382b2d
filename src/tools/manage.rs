//! `manage_engine`: scanning the archive, profiles of released records, cancelling long jobs, and
//! performance mode.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::analyzer::{BuildProfile, ListProfiles, ReadProfile, SavedProfile};
use setwright_actors::archive::{Scan, Scanned};
use setwright_actors::atlas::Remember;
use setwright_dsp::FrequencyRange;
use setwright_dsp::bands::BANDS;
use setwright_dsp::reference::Spread;
use setwright_music::trimmed_decimal;
use setwright_set::Refusal;

use super::measure::text::{first, listed};
use super::writes::given;
use super::{Access, Answer, Arguments, Context};

const SKIPPED_SHOWN: usize = 10;
const FEW_RECORDS: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub struct ManageEngine {
    action: Action,
    /// Of the profile; default: the folder's.
    name: Option<String>,
    /// scan: folders, one to a line; default those scanned before. profile: released records; without it, profiles are shown.
    folder: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Scan,
    Profile,
    Cancel,
    Perform,
}

impl Arguments for ManageEngine {
    const NAME: &'static str = "manage_engine";
    const DESCRIPTION: &'static str = "scan: index sets, presets, samples and MIDI for ask_archive. profile: measure a folder of records, to give as `reference`. cancel: stop long jobs. perform: bars transport, tempo, deleting and loading until the producer ends it, so load and sidechain first.";
    const ACCESS: Access = Access::Adds;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let edge = &context.edge;
        match (self.action, given(&self.name), given(&self.folder)) {
            (Action::Scan, None, folders) => scan(edge, &folders.unwrap_or_default()).await,
            (Action::Scan, Some(_), _) => {
                Err(Refusal::invalid("scan takes no `name`").then("Give the path as `folder`."))
            }
            (Action::Perform, name, None) => perform(edge, name).await,
            (Action::Perform, ..) => {
                Err(Refusal::invalid("perform takes no `folder`").then("Leave it out."))
            }
            (Action::Cancel, None, None) => Ok(cancel(edge).await),
            (Action::Cancel, ..) => Err(Refusal::invalid("cancel takes no `name` or `folder`")
                .then("Leave them out: it stops every long job.")),
            (Action::Profile, name, Some(folder)) => build(edge, name, folder).await,
            (Action::Profile, Some(name), None) => {
                Ok(shown(&edge.analyze(ReadProfile(name)).await?))
            }
            (Action::Profile, None, None) => list(edge).await,
        }
    }
}

async fn scan(edge: &Edge, folders: &str) -> Result<Answer, Refusal> {
    let scanned = edge.archive(Scan(folders.lines().map(str::to_owned).collect())).await?;
    let Scanned {
        read,
        unchanged,
        forgotten,
        projects,
        sets,
        presets,
        midi_files,
        samples,
        unreadable,
        folders,
    } = &scanned;
    if presets + samples > 0 {
        // find_sounds then covers them too; a folder that is away is not its concern.
        let _ = edge.atlas(Remember(folders.clone())).await;
    }
    let mut lines = vec![
        format!(
            "projects={projects} sets={sets} presets={presets} midi_files={midi_files} samples={samples} unreadable={} data_source=archive",
            unreadable.len()
        ),
        format!(
            "this scan read {read} files, found {unchanged} unchanged and forgot {forgotten} that are gone, in {}",
            folders.join(", ")
        ),
    ];
    lines.extend(
        unreadable.iter().map(|each| format!("unreadable: {}: {}", each.file, each.reason)),
    );
    let mut answer = Answer::done(lines, &scanned);
    answer.json["data_source"] = json!("archive");
    Ok(answer)
}

/// `name` is on or off.
async fn perform(edge: &Edge, name: Option<String>) -> Result<Answer, Refusal> {
    let is_on = match name.map(|it| it.trim().to_lowercase()).as_deref() {
        None | Some("on") => true,
        Some("off") => false,
        Some(_) => {
            return Err(Refusal::invalid("with perform, `name` is on or off")
                .then("Leave it out to switch it on."));
        }
    };
    let line = match edge.perform(Some(is_on)).await? {
        true => {
            "performance mode is on: no agent can move or stop the transport, change the tempo, delete or load. Only the producer ends it, with `setwright perform off` or from a surface"
        }
        false => "performance mode is off",
    };
    Ok(Answer::done(vec![line.to_owned()], json!({"performance_mode": is_on})))
}

async fn cancel(edge: &Edge) -> Answer {
    let jobs = edge.cancel_jobs().await;
    let what = if jobs.is_empty() {
        "no long job was running".to_owned()
    } else {
        listed(jobs.iter().cloned())
    };
    Answer::done(vec![format!("cancelled={}", jobs.len()), what], json!({"cancelled": jobs}))
}

async fn build(edge: &Edge, name: Option<String>, folder: String) -> Result<Answer, Refusal> {
    let folder = std::path::PathBuf::from(folder);
    let is_named = name.is_some();
    let name = name
        .unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let (saved, replaced) = edge.analyze(BuildProfile { name, folder, is_named }).await?;
    let mut answer = shown(&saved);
    answer.text.extend(replaced.map(|older| format!("\nnote: it replaces {older}")));
    Ok(answer)
}

async fn list(edge: &Edge) -> Result<Answer, Refusal> {
    let all = edge.analyze(ListProfiles).await?;
    let mut lines = vec![format!("profiles={} data_source=archive", all.len())];
    let mut profiles = Vec::new();
    for (name, saved) in all {
        lines.push(match &saved {
            Ok(saved) => format!("{name}: {} records from {}", saved.profile.count, saved.folder),
            Err(refusal) => format!("{name}: {refusal}"),
        });
        let count = saved.as_ref().ok().map(|saved| saved.profile.count);
        profiles.push(json!({"name": name, "count": count, "problem": saved.err()}));
    }
    Ok(Answer::done(lines, json!({"profiles": profiles, "data_source": "archive"})))
}

fn shown(saved: &SavedProfile) -> Answer {
    let SavedProfile { name, profile: of, skipped, .. } = saved;
    let mut lines = vec![
        format!(
            "profile=\"{name}\" records={} skipped={} data_source=archive",
            of.count,
            skipped.len()
        ),
        "median (10th to 90th percentile), and the count where some records lack the figure:"
            .to_owned(),
    ];
    let spread = |spread: &Spread, decimals: usize| {
        let Spread { median, low, high, count, .. } = spread;
        let count = if *count < of.count { format!(", {count} records") } else { String::new() };
        let [median, low, high] =
            [median, low, high].map(|value| trimmed_decimal(*value, decimals));
        format!("{median} ({low} to {high}{count})")
    };
    let mut row = |title: &str, figures: &[(&str, Option<Spread>, usize)]| {
        let figure = |(name, value, decimals): &(&str, Option<Spread>, usize)| {
            Some(format!("{name} {}", spread(value.as_ref()?, *decimals)))
        };
        let known = listed(figures.iter().filter_map(figure));
        lines.extend((!known.is_empty()).then(|| format!("{title}: {known}")));
    };
    row(
        "loudness",
        &[
            ("LUFS", of.integrated_lufs, 1),
            ("range LU", of.lra_lu, 1),
            ("peak dBTP", of.true_peak_dbtp, 1),
            ("peak over loudness dB", of.plr_db, 1),
        ],
    );
    // Every third of the third octaves, from 31.5 Hz.
    let names = [
        "31 Hz", "63 Hz", "125 Hz", "250 Hz", "500 Hz", "1 kHz", "2 kHz", "4 kHz", "8 kHz",
        "16 kHz",
    ];
    let thirds = names.into_iter().zip(of.third_octaves.iter().skip(2).step_by(3));
    let thirds: Vec<_> = thirds.map(|(name, level)| (name, *level, 0)).collect();
    row("third octaves, dB against own loudness", &thirds);
    let ranges = BANDS.map(|(_, thirds)| FrequencyRange::of_thirds(&thirds).to_string());
    let widths =
        ranges.iter().zip(&of.band_widths).map(|(range, width)| (range.as_str(), *width, 2));
    row("width", &[("all", of.width, 2)].into_iter().chain(widths).collect::<Vec<_>>());
    row("tempo", &[("BPM", of.bpm, 0)]);
    row(
        "form",
        &[
            ("length s", of.form.duration_s, 0),
            ("sections", of.form.sections, 0),
            ("section s", of.form.section_s, 0),
            ("first section s", of.form.first_section_s, 0),
            ("start of the loudest, 0 to 1", of.form.loudest_at, 2),
            ("loudest over quietest dB", of.form.contrast_db, 1),
        ],
    );
    let keys = listed(of.keys.iter().map(|each| format!("{} {}", each.key, each.count)));
    lines.extend((!keys.is_empty()).then(|| format!("records in each key: {keys}")));
    lines.extend(first(skipped.iter().map(|why| format!("skipped {why}")), SKIPPED_SHOWN));
    if of.count < FEW_RECORDS {
        lines.push(format!("note: with under {FEW_RECORDS} records the spread says little"));
    }
    let mut answer = Answer::done(lines, saved);
    answer.json["data_source"] = json!("archive");
    answer
}

//! MIDI files: into the set, out of it, and measured.

use std::path::{Path, PathBuf};

use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::live_bridge::Live;
use setwright_actors::saved;
use setwright_als::midi_export::{self, Part};
use setwright_critic::counted;
use setwright_critic::music::{Passage, Player, players};
use setwright_music::{Beats, Span, trimmed_decimal};
use setwright_plan::{OutcomeKind, Receipt, Request};
use setwright_set::{Code, Object, ObjectKind, Refusal, Scope, Set, Target};
use setwright_theory::PitchClasses;

use super::{Answer, theory};

pub fn is_named_as_one(path: &str) -> bool {
    Path::new(path.trim()).extension().is_some_and(|end| {
        ["mid", "midi", "smf", "kar", "rmi"].iter().any(|known| end.eq_ignore_ascii_case(known))
    })
}

/// By its content, whatever it is called.
pub fn is_one(path: &Path) -> bool {
    let mut start = [0; 12];
    let is_read = path.is_file()
        && std::fs::File::open(path)
            .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start))
            .is_ok();
    is_read && (start.starts_with(b"MThd") || start.ends_with(b"RMID"))
}

pub async fn import(edge: &Edge, path: &str, target: &str) -> Result<Request, Refusal> {
    let saved = saved::read(edge, path.trim()).await?;
    if saved.set.clips().next().is_none() {
        return Err(Refusal::new(Code::NoEvidence, format!("{path} has 0 notes"))
            .then("Give another file."));
    }
    let name =
        Path::new(path.trim()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Request::Score {
        target: target.to_owned(),
        name,
        score: Box::new(saved.set),
        warnings: saved.warnings,
    })
}

pub fn measured(path: &str, set: &Set) -> Result<Answer, Refusal> {
    let (all, end) = (players(set), set.arrangement_end());
    let notes =
        |player: &Player| Passage::Timeline(Span::new(Beats::ZERO, end)).notes(player.track);
    let (pitched, drums): (Vec<_>, Vec<_>) = all.iter().partition(|player| player.is_pitched());
    let [pitched, drums] =
        [pitched, drums].map(|players| players.into_iter().flat_map(notes).collect::<Vec<_>>());
    if pitched.len() + drums.len() == 0 {
        return Err(Refusal::new(Code::NoEvidence, format!("{path} has 0 notes"))
            .then("Give another file."));
    }
    let (key, tempo) = (PitchClasses::of(&pitched).key(), set.tempo());
    let lines = vec![
        format!("{path}: MIDI, data_source=file"),
        format!(
            "{} bars of {}, starting at {} BPM",
            trimmed_decimal(set.meter_map().bars(end), 2),
            set.meter(),
            trimmed_decimal(tempo, 2)
        ),
        format!(
            "key: {}, from {}; {} left out",
            key.as_ref().map_or("none".to_owned(), ToString::to_string),
            counted(pitched.len(), "note"),
            counted(drums.len(), "drum note")
        ),
    ];
    let mut answer = Answer::done(lines, theory::key_fields(key.as_ref()));
    let fields = [
        ("file", json!(path)),
        ("data_source", json!("file")),
        ("bpm", json!(tempo)),
        ("meter", json!(set.meter().to_string())),
        ("bars", json!(set.meter_map().bars(end))),
        ("notes", json!(pitched.len() + drums.len())),
    ];
    let unknown =
        ["integrated_lufs", "lra_lu", "true_peak_dbtp", "sample_peak_dbfs", "duration_s", "role"]
            .map(|name| (name, json!(null)));
    fields.into_iter().chain(unknown).for_each(|(name, value)| answer.json[name] = value);
    Ok(answer)
}

/// A clip or a scene gives one pass of its loop; a track, a range or the song gives the Arrangement.
pub async fn export(
    edge: &Edge,
    target: &str,
    file: PathBuf,
    set_file: Option<String>,
    apply: bool,
) -> Result<Answer, Refusal> {
    let (set, data_source) = match &set_file {
        Some(path) => (saved::read(edge, path).await?.set, "file"),
        None => Live(edge)
            .read(&Scope::overview().with_notes())
            .await
            .map(|snapshot| (snapshot.set, snapshot.identity.data_source()))?,
    };
    let (parts, passage) = parts(&set, target).map_err(|blocked| blocked.unmet(&set))?;
    let count: usize = parts.iter().map(|part| part.notes.len()).sum();
    if count == 0 {
        return Err(Refusal::new(Code::NoEvidence, format!("{target} plays 0 MIDI notes"))
            .then("Give a clip, a scene, a track or bars as `target`."));
    }
    let span = if let Passage::Timeline(span) = passage { Some(span) } else { None };
    let within =
        |time: Beats| span.filter(|span| span.contains(time)).map(|span| time - span.start);
    let first = span.map_or(set.meter(), |span| set.meter_map().meter_at(span.start));
    let changes = set
        .meter_changes
        .iter()
        .filter_map(|(time, meter)| Some((within(*time).filter(|time| time.0 > 0.0)?, *meter)));
    let markers: Vec<(Beats, String)> = set
        .locators
        .iter()
        .filter_map(|locator| Some((within(locator.time)?, locator.props.name().to_owned())))
        .collect();
    let tempo = set.tempo();
    let bytes = midi_export::write(
        tempo,
        &[(Beats::ZERO, first)].into_iter().chain(changes).collect::<Vec<_>>(),
        &markers,
        &parts,
        passage.length(),
    );
    let path = file.display().to_string();
    let was_there = edge
        .input(json!({"export": path, "apply": apply}), move || save(&file, &bytes, apply))
        .await?;
    let verb = if was_there {
        "already has"
    } else if apply {
        "wrote"
    } else {
        "would write"
    };
    let message = format!(
        "{verb} {} on {} in {path}, at {} BPM in {first}",
        counted(count, "note"),
        counted(parts.len(), "track"),
        trimmed_decimal(tempo, 2)
    );
    let mut receipt =
        Receipt::new(if apply { OutcomeKind::Applied } else { OutcomeKind::Previewed }, message);
    receipt.remarks.push("a MIDI file has no chance, velocity range or muted notes; envelopes, grooves and tempo automation are left out".to_owned());
    receipt.outcome.next_step = (!apply).then(|| "Repeat the call with apply true.".to_owned());
    let mut answer = Answer::from(Receipt {
        file: Some(path.clone()),
        data_source: Some(data_source.to_owned()),
        ..receipt
    });
    answer.json["files"] = json!([path]);
    Ok(answer)
}

fn parts(set: &Set, address: &str) -> Result<(Vec<Part>, Passage), setwright_set::Blocked> {
    let (target, mut all) = (set.resolve(address)?, players(set));
    let part = |player: &Player, notes| Part {
        name: player.track.name.clone(),
        is_drums: player.role == setwright_critic::Role::Drums,
        notes,
    };
    if let Some(clip) = set.clip_at(&target)? {
        let length = clip.span().unwrap_or(clip.region.body).length();
        all.retain(|player| player.track.clips.seen().iter().any(|own| own.id == clip.id));
        return Ok((
            all.iter().map(|player| part(player, clip.performed(length))).collect(),
            Passage::Scene(clip.id.clone(), length),
        ));
    }
    let whole = Passage::Timeline(Span::new(Beats::ZERO, set.arrangement_end()));
    let (track, passage) = match target {
        Target::Object(Object { kind: ObjectKind::Song, .. }) => {
            (None, Passage::all(set).into_iter().next().unwrap_or(whole))
        }
        Target::Object(Object { kind: ObjectKind::Scene, id }) => {
            (None, Passage::of_scene(set, &id).unwrap_or(Passage::Scene(id, Beats::ZERO)))
        }
        Target::Object(Object { kind: ObjectKind::Track, id }) => (Some(id), whole),
        Target::Range { track, span } => (track, Passage::Timeline(span)),
        _ => return Ok((Vec::new(), whole)),
    };
    all.retain(|player| track.as_ref().is_none_or(|id| set.is_within(player.track, id)));
    let parts = all
        .iter()
        .map(|player| part(player, passage.notes(player.track)))
        .filter(|part| !part.notes.is_empty())
        .collect();
    Ok((parts, passage))
}

/// Whether the same file was there already. Any other is never replaced.
fn save(path: &Path, bytes: &[u8], apply: bool) -> Result<bool, Refusal> {
    let failed = |error: std::io::Error| {
        Refusal::invalid(format!("{} cannot be written: {error}", path.display()))
            .then("Give another `file` or `folder`.")
    };
    if let Ok(there) = path.symlink_metadata() {
        let is_same = there.is_file()
            && there.len() == bytes.len() as u64
            && std::fs::read(path).is_ok_and(|old| old == bytes);
        return is_same.then_some(true).ok_or_else(|| {
            Refusal::invalid(format!("{} exists, and an export never overwrites", path.display()))
                .then("Give another `name` or `file`.")
        });
    }
    if apply {
        let draft = setwright_actors::disk::draft(path, bytes).map_err(failed)?;
        draft.persist_noclobber(path).map_err(|error| failed(error.error))?;
    }
    Ok(false)
}

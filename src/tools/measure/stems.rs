//! Which stems an export of a set should give, and a folder's report against that.

use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::analyzer::{CheckStems, CheckedStems, PlannedStem};
use setwright_actors::live_bridge::Live;
use setwright_dsp::stems::StemReport;
use setwright_music::{Beats, Span};
use setwright_set::{DeviceKind, Refusal, Routing, Scope, Set, Track, TrackKind, property};

use super::text::{first, format, listed, tenths};
use crate::tools::Answer;
use setwright_actors::saved;

const HOW: &str = "Live's API cannot export, so the producer does: File > Export Audio/Video, Rendered Track \"All Individual Tracks\", with Normalize, Convert to Mono and Include Return and Main Effects off";
const PROBLEMS_SHOWN: usize = 30;

/// `export_files` for stems.
pub async fn plan(edge: &Edge, set_file: Option<String>) -> Result<Answer, Refusal> {
    let (set, data_source) = read(edge, set_file.as_deref()).await?;
    let stems = planned(&set);
    let mut lines = vec![
        format!("stems={} data_source={data_source}", stems.len()),
        format!("Nothing is written. {HOW}."),
    ];
    let end = set.arrangement_end();
    let whole = Span { start: Beats::ZERO, end };
    let range = (end.0 > 0.0).then(|| set.meter_map().format_range(whole));
    lines.push(match &range {
        Some(range) => {
            format!("The Arrangement fills {range}; leave room for tails. Expect the mix, and:")
        }
        None => "The Arrangement is empty. Expect the mix, and:".to_owned(),
    });
    let line = |stem: &PlannedStem| {
        let mut line = format!("- {}", stem.name);
        line.extend(
            stem.inside.first().map(|outer| format!(", also inside {}", stems[*outer].name)),
        );
        line.extend((!stem.reaches_main).then_some(", not in the mix"));
        line.extend(stem.silent_because.iter().map(|why| format!(", may be silent: {why}")));
        line
    };
    lines.extend(stems.iter().map(line));
    lines.push("next: check the exported folder with measure_audio `folder`.".to_owned());
    Ok(Answer::done(lines, json!({"stems": stems, "range": range, "data_source": data_source})))
}

pub async fn check(
    edge: &Edge,
    folder: String,
    mix: Option<String>,
    set_file: Option<String>,
) -> Result<Answer, Refusal> {
    let set = match read(edge, set_file.as_deref()).await {
        Err(refusal) if set_file.is_some() => return Err(refusal),
        set => set,
    };
    let planned = set.as_ref().map_or(Vec::new(), |(set, _)| planned(set));
    let length = set.as_ref().ok().map(|(set, _)| arrangement_s(set));
    let arrangement_s = length.and_then(Result::ok);
    let CheckedStems { report, is_against_set } =
        edge.analyze(CheckStems { folder: folder.into(), mix, planned, arrangement_s }).await?;
    let is_ok = report.is_ok();
    let mut lines = vec![format!("stems={} ok={is_ok} data_source=file", report.stems.len())];
    lines.push(match &set {
        Ok((_, source)) if is_against_set => {
            format!("checked against the set (data_source={source})")
        }
        Ok(_) => {
            "not checked: missing stems, as no file is named after a track of the set".to_owned()
        }
        Err(refusal) => format!("not checked: missing stems, as {refusal}. Give `set_file`"),
    });
    if let Some(Err(why)) = length.filter(|_| is_against_set) {
        lines.push(format!("not checked: the length against the Arrangement, as {why}"));
    }
    if !report.missing.is_empty() {
        lines.push(format!("missing: {}", listed(report.missing.iter().cloned())));
    }
    let files = || report.mix.iter().chain(&report.stems);
    let problems = files()
        .flat_map(|stem| stem.problems.iter().map(|problem| format!("{}: {problem}", stem.name)));
    lines.extend(first(problems, PROBLEMS_SHOWN));
    lines.push(match (&report.sum, &report.mix) {
        (Some(sum), Some(mix)) => format!("against {}: {sum}", mix.name),
        (_, Some(mix)) => {
            format!("not checked: the sum, as {} or all stems cannot be used", mix.name)
        }
        (_, None) => "not checked: the sum, as no file is named as the mix. Give it as `reference`"
            .to_owned(),
    });
    let sound: Vec<&StemReport> = files().filter(|stem| stem.problems.is_empty()).collect();
    if let Some(StemReport { format: Some(usual), duration_s: Some(seconds), .. }) = sound.first() {
        let peak = |stem: &&StemReport| {
            format!("{} {}", stem.name, stem.sample_peak_dbfs.map_or("silent".to_owned(), tenths))
        };
        let peaks = listed(sound.iter().map(peak));
        lines.push(format!(
            "in order ({}, {seconds:.2} s), with peaks in dBFS: {peaks}",
            format(usual)
        ));
    }
    let mut answer = Answer::done(lines, &report);
    (answer.json["ok"], answer.json["data_source"]) = (json!(is_ok), json!("file"));
    Ok(answer)
}

async fn read(edge: &Edge, set_file: Option<&str>) -> Result<(Set, &'static str), Refusal> {
    let Some(path) = set_file else {
        let snapshot = Live(edge).read(&Scope::overview()).await?;
        return Ok((snapshot.set, snapshot.identity.data_source()));
    };
    let saved = saved::read(edge, path).await?;
    if !saved.is_set {
        return Err(Refusal::invalid(format!("{path} is not a set")).then("Give an .als file."));
    }
    Ok((saved.set, "file"))
}

/// From the first clip that sounds to the end of the last, or why that is not known.
fn arrangement_s(set: &Set) -> Result<f64, &'static str> {
    let spans = set
        .clips()
        .filter(|(track, clip)| !is_muted(set, track) && !clip.props.is(property::CLIP_MUTE))
        .filter_map(|(_, clip)| clip.span());
    let whole = spans.reduce(|a, b| Span::new(a.start.min(b.start), a.end.max(b.end)));
    let whole = whole.ok_or("it is empty")?;
    if !set.is_saved() && set.props.number(property::TEMPO_AUTOMATION) > Some(0.0) {
        return Err("the tempo is automated. Give `set_file`");
    }
    let ends = set.seconds_at(whole.start).zip(set.seconds_at(whole.end));
    ends.map(|(start_s, end_s)| end_s - start_s).ok_or("the tempo is not known")
}

fn is_muted(set: &Set, track: &Track) -> bool {
    [track].into_iter().chain(set.groups_above(track)).any(|each| each.props.is(property::MUTE))
}

/// Live renders every track that has audio: groups and returns too, but no bare MIDI track.
fn planned(set: &Set) -> Vec<PlannedStem> {
    let has_audio = |track: &&Track| {
        track.kind != TrackKind::Midi
            || track
                .devices
                .get()
                .is_none_or(|all| all.iter().any(|device| device.kind != DeviceKind::MidiEffect))
    };
    let tracks: Vec<&Track> =
        set.numbered_tracks().chain(set.returns()).filter(has_audio).collect();
    let stem = |track: &&Track| {
        // Routing may lead in a circle.
        let way: Vec<&Track> = std::iter::successors(Some(*track), |track| fed_by(set, track))
            .take(tracks.len() + 1)
            .collect();
        let leaves = |track: &&Track| {
            matches!(track.output.get(), Some(Routing::External(_) | Routing::Nowhere))
        };
        let place = |outer: &&Track| tracks.iter().position(|track| track.id == outer.id);
        PlannedStem {
            name: track.name.clone(),
            silent_because: silent_because(set, track).map(str::to_owned),
            inside: way[1..].iter().filter_map(place).collect(),
            reaches_main: !way.iter().any(leaves),
        }
    };
    tracks.iter().map(stem).collect()
}

/// The track that takes this one's output, unless that is the main track.
fn fed_by<'a>(set: &'a Set, track: &Track) -> Option<&'a Track> {
    match track.output.get() {
        Some(Routing::Track(id)) => set.track(id).filter(|next| next.kind != TrackKind::Main),
        Some(Routing::Group) | None => set.track(track.group.as_ref()?),
        Some(_) => None,
    }
}

fn silent_because(set: &Set, track: &Track) -> Option<&'static str> {
    let is_fed = set.tracks.iter().any(|other| {
        fed_by(set, other).is_some_and(|next| next.id == track.id)
            || other.send_level(&track.id).is_some_and(|level| level > 0.0)
    });
    let has_clips = |track: &Track| track.timeline().next().is_some();
    match track.kind {
        _ if is_muted(set, track) => Some("it is muted"),
        TrackKind::Return => (!is_fed).then_some("no send to it is up"),
        TrackKind::Group => (!set.members(&track.id).any(has_clips))
            .then_some("its tracks have no Arrangement clips"),
        _ => (!is_fed && !has_clips(track)).then_some("it has no Arrangement clips"),
    }
}

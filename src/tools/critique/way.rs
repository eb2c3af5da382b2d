//! What to do about a request in words.

use serde_json::{Value, json};
use setwright_actors::Edge;
use setwright_critic::moves::heard::Named;
use setwright_critic::music::{players, tonality};
use setwright_critic::{Finding, Kind, counted};
use setwright_memory::{Rules, way};
use setwright_set::{Refusal, Set, property};

use crate::tools::taste;

const MOST_MOVES: usize = 4;

/// The lines that go before the findings, and the same as fields.
pub async fn find(
    edge: &Edge,
    request: &str,
    set: &Set,
    findings: &[Finding],
    rules: &Rules,
    is_fresh: bool,
) -> Result<(Vec<String>, Value), Refusal> {
    let request: String = request.chars().take(2000).collect();
    let (taste, cued, openings) =
        (taste::learn(edge).await, way::cued(&request), way::openings(&request));
    let stuck = taste::stuckness(edge).await?;
    let questions = way::questions(&request);
    let is_silenced = findings.first().is_some_and(|it| it.kind == Kind::SilentTrack);
    let is_audit = !questions.is_empty() && (is_silenced || cued.is_empty() && openings.is_empty());
    let cued = if is_audit { Vec::new() } else { cued };
    let (mode, why) = match (cued.first(), openings.is_empty()) {
        _ if is_audit => ("audit", format!("the findings answer to {:?}", questions.join(" "))),
        (Some((_, cues)), true) => ("targeted", format!("a move answers to {:?}", cues.join(" "))),
        (_, false) => ("open", format!("it says {:?}", openings.join(" "))),
        _ => ("open", "no move answers to its words".to_owned()),
    };
    let mut moves: Vec<(&Named, String)> = Vec::new();
    // Taste reorders those that the words fit equally well, and those that the findings suggest.
    for equals in cued.chunk_by(|a, b| a.1.len() == b.1.len()) {
        let mut equals: Vec<_> = equals
            .iter()
            .map(|(named, cues)| (*named, format!("the request says {:?}", cues.join(" "))))
            .collect();
        taste.order(&mut equals, is_fresh, |it| it.0.name.to_owned());
        moves.extend(equals);
    }
    let suggested = findings.iter().filter_map(|it| {
        Some((way::remedy(it.kind)?, format!("{} was found at {}", it.kind.as_str(), it.target)))
    });
    let mut suggested: Vec<_> = suggested.collect();
    taste.order(&mut suggested, is_fresh, |it| it.0.name.to_owned());
    for (named, why) in suggested {
        match moves.iter_mut().find(|(own, _)| own.name == named.name) {
            Some((_, earlier)) => *earlier += &format!(", and {why}"),
            None => moves.push((named, why)),
        }
    }
    moves.retain(|(named, _)| !rules.barred.iter().any(|name| name == named.name));
    moves.truncate(MOST_MOVES);
    let counts = |named: &Named| taste.explain(named.name).filter(|_| !is_fresh);
    let snapshot = snapshot(set);
    let mut lines = vec![format!("mode={mode}: {why}"), snapshot.clone()];
    lines.extend(stuck.is_stuck.then(|| {
        format!("stuck, with confidence {}: {}", stuck.confidence, stuck.signs.join("; "))
    }));
    lines.extend(moves.iter().map(|(named, why)| {
        format!(
            "move {}: {} ({why}{})",
            named.name,
            named.improves,
            counts(named).map_or(String::new(), |it| format!("; taste: {it}"))
        )
    }));
    lines.push(match (mode, stuck.is_stuck) {
        _ if way::asks_for_a_fill(&request) => {
            "next: compose_part with `generator` fill writes one, at a `target` like Drums/bar 8"
                .to_owned()
        }
        ("audit", _) => "next: apply_plan with a finding's plan makes that fix".to_owned(),
        ("targeted", false) => {
            "next: apply_plan with that `move` tries it, and keeps it only if it measures better"
                .to_owned()
        }
        (_, false) => {
            "next: run_experiment with `wonder` tries up to three unlike moves".to_owned()
        }
        (_, true) => {
            "next: rather than more of the same, run_experiment with `wonder` alchemist and `fresh`"
                .to_owned()
        }
    });
    lines.extend(rules.reminder());
    let moves: Vec<Value> = moves
        .iter()
        .map(|(named, why)| json!({"move": named.name, "why": why, "taste": counts(named)}))
        .collect();
    Ok((lines, json!({"mode": mode, "snapshot": snapshot, "stuck": stuck, "moves": moves})))
}

fn snapshot(set: &Set) -> String {
    let playing = set.tracks.iter().filter(|track| !track.clips.seen().is_empty()).count();
    let bars = set.meter_map().bars(set.arrangement_end()).ceil() as usize;
    let scenes = set
        .scenes
        .iter()
        .filter(|scene| set.tracks.iter().any(|track| track.slot(&scene.id).is_some()))
        .count();
    let key = tonality(set, &players(set))
        .map_or("no key from notes".to_owned(), |it| it.scale.to_string());
    let tempo =
        setwright_music::trimmed_decimal(set.props.number(property::TEMPO).unwrap_or_default(), 1);
    format!(
        "{tempo} BPM, {}, {key}; {} with clips, {} arranged, {} in use",
        set.meter(),
        counted(playing, "track"),
        counted(bars, "bar"),
        counted(scenes, "scene")
    )
}

//! The arc of energy: the sections, the phrases within them, and the way from one to the next.

use std::ops::Range;

use setwright_plan::Request;

use super::Score;
use super::sections::{LEVEL_DB, Section, counts, energy};
use crate::finding::{Finding, Kind, Rank, severity};
use crate::{Report, Role, counted, listed};

/// What a payoff should gain over the bars before it.
const LEAST_LIFT_DB: f64 = 1.0;
const ABRUPT_DB: f64 = 10.0;
const SHORTEST_ARC_BARS: usize = 24;
const SIDE_BARS: usize = 4;

pub fn check(score: &Score, sections: &[Section], report: &mut Report) {
    report.readings.extend(
        sections.iter().enumerate().map(|(place, it)| describe(score, it, &sections[..place])),
    );
    let mut bare = Vec::new();
    for pair in sections.windows(2) {
        let (earlier, later) = (&pair[0].bars, &pair[1].bars);
        let before = earlier.end - earlier.len().min(SIDE_BARS)..earlier.end;
        let after = later.start..later.start + later.len().min(SIDE_BARS);
        if pair[1].is_called_a_payoff() && !pair[0].is_called_a_payoff() {
            report.findings.extend(flat_drop(score, &pair[1], &before, &after));
        }
        if !is_prepared(score, earlier) {
            bare.push((later.start + 1).to_string());
            report.findings.extend(abrupt(score, earlier.end));
        }
    }
    report.readings.extend((sections.len() > 1).then(|| {
        let rest = if bare.is_empty() {
            String::new()
        } else {
            format!("; nothing leads into bar {}", listed(&bare, 12))
        };
        format!(
            "transitions: {} of {} have a fill, a gap or another change in the bar before{rest}",
            sections.len() - 1 - bare.len(),
            sections.len() - 1
        )
    }));
    if report.findings.is_empty() {
        report.findings.extend(flat_arc(score, sections));
    }
}

fn describe(score: &Score, section: &Section, earlier: &[Section]) -> String {
    let bars = &section.bars;
    let (parts, notes) = counts(score, bars);
    let mut facts = vec![format!("{:?}", section.purpose).to_lowercase(), counted(parts, "part")];
    facts.extend((notes > 0.0).then(|| format!("{notes:.0} notes a bar")));
    facts.extend(score.lufs(bars.clone()).map(|lufs| format!("{lufs:.1} LUFS")));
    facts.extend(arc(score, bars).map(|arc| format!("its phrase {arc}")));
    let shared = |other: &Section| {
        bars.clone().zip(other.bars.clone()).filter(|(a, b)| score.is_same(*a, *b)).count()
    };
    let twin = earlier
        .iter()
        .max_by_key(|other| shared(other))
        .filter(|other| 2 * shared(other) >= bars.len());
    let peer = earlier.iter().rev().find(|other| other.purpose == section.purpose);
    facts.extend(match (twin, peer) {
        (Some(twin), _) => Some(format!(
            "{} of its {} bars repeat {}",
            shared(twin),
            bars.len(),
            score.name(&twin.bars)
        )),
        (_, Some(peer)) => {
            arc(score, &peer.bars).map(|arc| format!("that of {} {arc}", score.name(&peer.bars)))
        }
        _ => None,
    });
    let name = if section.name.is_empty() { String::new() } else { format!(" {:?}", section.name) };
    format!("{}{name}: {}", score.name(bars), facts.join(", "))
}

/// From its first quarter, its middle and its last quarter.
fn arc(score: &Score, bars: &Range<usize>) -> Option<&'static str> {
    let quarter = Some(bars.len() / 4).filter(|quarter| *quarter > 0)?;
    let (from, to) = (bars.start + quarter, bars.end - quarter);
    let [start, middle, end] =
        [bars.start..from, from..to, to..bars.end].map(|part| energy(score, &part));
    Some(match () {
        () if middle > start.max(end) + LEVEL_DB => "arches",
        () if middle < start.min(end) - LEVEL_DB => "dips",
        () if end > start + LEVEL_DB => "rises",
        () if end < start - LEVEL_DB => "falls",
        () => "is level",
    })
}

/// Its last bar is like none of the four before it.
fn is_prepared(score: &Score, bars: &Range<usize>) -> bool {
    let last = bars.end - 1;
    !(bars.start.max(last.saturating_sub(4))..last).any(|bar| score.is_same(bar, last))
}

fn flat_drop(
    score: &Score,
    section: &Section,
    before: &Range<usize>,
    after: &Range<usize>,
) -> Option<Finding> {
    let (was, is) = (counts(score, before), counts(score, after));
    let force = |bars: &Range<usize>| {
        let notes = (0..score.lines.len()).flat_map(|line| score.notes_in(line, bars));
        notes.map(|note| note.velocity).sum::<f32>() / bars.len() as f32
    };
    let (lift, evidence) = match score.lufs(before.clone()).zip(score.lufs(after.clone())) {
        Some((was, is)) => (is - was, format!("is {:+.1} LU against the bars before it", is - was)),
        None if is.0 > was.0 || force(after) > 1.15 * force(before) || is.1 == 0.0 => return None,
        None => (
            0.0,
            format!(
                "has {} and {:.0} notes a bar, after {} and {:.0}; its loudness was not heard",
                counted(is.0, "part"),
                is.1,
                was.0,
                was.1
            ),
        ),
    };
    let evidence = format!("{:?} at bar {} {evidence}", section.name, after.start + 1);
    (lift < LEAST_LIFT_DB).then(|| Finding {
        range: Some(score.name(&(before.start..after.end))),
        severity: Some(severity(LEAST_LIFT_DB - lift, 1.0)),
        requests: held_back(score, before, (lift - 4.0).floor().max(-12.0)),
        ..Finding::new(Kind::FlatDrop, Rank::Measured, "song".to_owned(), evidence, format!("lower {} and rest the bass in the last; the move increase_contrast_before_payoff searches by ear", score.name(before)))
    })
}

fn held_back(score: &Score, bars: &Range<usize>, db: f64) -> Vec<Request> {
    let last = bars.end - 1..bars.end;
    let rides = |place: usize| {
        let part = &score.song.parts[place];
        let ride = |bars: &Range<usize>, db| Request::Ride {
            track: part.track.id.clone(),
            span: score.span(bars),
            db,
        };
        [Some(ride(bars, Some(db))), (part.casting.role == Role::Bass).then(|| ride(&last, None))]
    };
    score.playing(bars).into_iter().flat_map(rides).flatten().collect()
}

fn abrupt(score: &Score, bar: usize) -> Option<Finding> {
    let jump = score.lufs(bar..bar + 1)? - score.lufs(bar - 1..bar)?;
    let loud = if jump > 0.0 { bar..bar + 1 } else { bar - 1..bar };
    let evidence =
        format!("the loudness jumps by {jump:+.0} LU at bar {}, and nothing leads there", bar + 1);
    let ride = |place: usize| Request::Ride {
        track: score.song.parts[place].track.id.clone(),
        span: score.span(&loud),
        db: Some(-(jump.abs() / 2.0).round().min(12.0)),
    };
    (jump.abs() > ABRUPT_DB).then(|| Finding {
        range: Some(score.name(&(bar - 1..bar + 1))),
        severity: Some(severity(jump.abs() - ABRUPT_DB, 10.0)),
        requests: score.playing(&loud).into_iter().map(ride).collect(),
        ..Finding::new(
            Kind::AbruptTransition,
            Rank::Measured,
            "song".to_owned(),
            evidence,
            format!("take {} half-way; or the move bridge_sections", score.name(&loud)),
        )
    })
}

/// Sections that differ, and all on one level. A song of one section is a matter of repetition.
fn flat_arc(score: &Score, sections: &[Section]) -> Option<Finding> {
    let energies = || sections.iter().map(|section| section.energy);
    let range = energies().fold(f64::MIN, f64::max) - energies().fold(f64::MAX, f64::min);
    let is_heard = score.lufs(0..score.bars).is_some();
    let has_notes = score.lines.iter().any(|line| !line.notes.is_empty());
    if sections.len() < 2
        || score.bars < SHORTEST_ARC_BARS
        || range > LEVEL_DB
        || !(is_heard || has_notes)
    {
        return None;
    }
    let evidence = match is_heard {
        true => format!("its {} sections lie within {range:.1} LU of each other", sections.len()),
        false => format!(
            "its {} sections have about as many parts and notes each; their loudness was not heard",
            sections.len()
        ),
    };
    let first = &sections[0].bars;
    Some(Finding {
        range: Some(score.name(&(0..score.bars))),
        severity: Some(severity(LEVEL_DB - range, 1.5)),
        requests: held_back(score, first, -4.0),
        ..Finding::new(
            Kind::FlatArc,
            Rank::Measured,
            "song".to_owned(),
            evidence,
            format!("hold {} back; or the move create_breakdown", score.name(first)),
        )
    })
}

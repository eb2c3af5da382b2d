//! Two lines that do one job in one register at one time.

use std::collections::BTreeSet;

use setwright_music::reshape::Options;
use setwright_music::{Note, pitch_name};
use setwright_plan::Request;

use super::{Score, ticks};
use crate::finding::{Finding, Kind, Rank, severity};
use crate::{Report, Role, counted};

const FEWEST_BARS: usize = 4;
/// Of the narrower line's range.
const SHARED_RANGE: f64 = 0.6;
/// With more of its notes in common, a line doubles the other.
const DOUBLING: f64 = 0.8;

pub fn check(score: &Score, report: &mut Report) {
    let is_line = |place: &usize| {
        [Role::Bass, Role::Melody].contains(&score.song.parts[*place].casting.role)
            && !score.lines[*place].notes.is_empty()
    };
    let lines: Vec<usize> = (0..score.lines.len()).filter(is_line).collect();
    for (index, first) in lines.iter().enumerate() {
        report.findings.extend(
            lines[index + 1..].iter().filter_map(|second| between(score, [*first, *second])),
        );
    }
}

fn between(score: &Score, pair: [usize; 2]) -> Option<Finding> {
    let plays = |line: usize, bar: usize| score.notes_in(line, &(bar..bar + 1));
    let bars: Vec<usize> = (0..score.bars)
        .filter(|bar| pair.iter().all(|line| !plays(*line, *bar).is_empty()))
        .collect();
    if bars.len() < FEWEST_BARS {
        return None;
    }
    let notes =
        pair.map(|line| bars.iter().flat_map(|bar| plays(line, *bar)).collect::<Vec<&Note>>());
    let ranges = notes.each_ref().map(|notes| {
        let mut pitches: Vec<u8> = notes.iter().map(|note| note.pitch).collect();
        pitches.sort_unstable();
        (pitches[pitches.len() / 10], pitches[pitches.len() * 9 / 10])
    });
    let (low, high) = (ranges[0].0.max(ranges[1].0), ranges[0].1.min(ranges[1].1));
    let shared = f64::from(high.checked_sub(low)? + 1)
        / f64::from(ranges.iter().map(|(low, high)| high - low + 1).min()?);
    let common = |key: &dyn Fn(&Note) -> (i64, u8)| {
        let [a, b] = notes
            .each_ref()
            .map(|notes| notes.iter().map(|note| key(note)).collect::<BTreeSet<_>>());
        a.intersection(&b).count() as f64 / a.len().min(b.len()) as f64
    };
    let together = common(&|note| (ticks(note.start), 0));
    // Lines that take turns within the bar answer each other.
    let sounds_over = |note: &&&Note| {
        let near = notes[1].partition_point(|other| other.start.before(note.span().end));
        notes[1][..near].iter().rev().take(4).any(|other| other.span().overlaps(note.span()))
    };
    let at_once = notes[0].iter().filter(sounds_over).count() as f64 / notes[0].len() as f64;
    if shared < SHARED_RANGE
        || at_once < 0.5
        || common(&|note| (ticks(note.start), note.pitch)) > DOUBLING
    {
        return None;
    }
    let [stays, moves] = pair.map(|line| &score.song.parts[line]);
    let evidence = format!(
        "it and {} both play {}-{} for {}; {:.0}% of their notes sound at once, and {:.0}% start together",
        stays.address,
        pitch_name(low),
        pitch_name(high),
        counted(bars.len(), "bar"),
        at_once * 100.0,
        together * 100.0
    );
    let range = bars[0]..bars[bars.len() - 1] + 1;
    let up = |(_, clip): &(_, &setwright_set::Clip)| Request::Reshape {
        target: clip.id.to_string(),
        pitch: None,
        range: None,
        options: Box::new(Options { transpose: Some("12".to_owned()), ..Options::default() }),
    };
    Some(Finding {
        range: Some(score.name(&range)),
        severity: Some(severity(shared * at_once, 0.8)),
        tracks: vec![moves.track.id.clone(), stays.track.id.clone()],
        requests: moves
            .clips
            .iter()
            .filter(|(span, _)| span.overlaps(score.span(&range)))
            .map(up)
            .collect(),
        ..Finding::new(
            Kind::RoleConflict,
            Rank::Measured,
            moves.address.clone(),
            evidence,
            "move it up an octave",
        )
    })
}

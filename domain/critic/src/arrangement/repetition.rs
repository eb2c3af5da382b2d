//! The longest stretch in which one loop comes round unchanged.

use std::ops::Range;

use setwright_plan::Request;

use super::{PERIODS, Score};
use crate::finding::{Finding, Kind, Rank, severity};
use crate::{Report, counted};

const TIRING_BARS: usize = 32;
/// Two heard bars are the same under the first, and differ over the second whatever their clips.
const SAME_DB: f64 = 0.3;
const CHANGED_DB: f64 = 2.0;
const REST_EVERY_BARS: usize = 8;

pub fn check(score: &Score, report: &mut Report) {
    let runs = PERIODS.iter().enumerate().flat_map(|(index, period)| {
        let repeats: Vec<usize> =
            (*period..score.bars).filter(|bar| repeats(score, *bar, index)).collect();
        let runs = repeats
            .chunk_by(|a, b| a + 1 == *b)
            .map(|run| (run[0] - period..run[run.len() - 1] + 1, *period));
        runs.collect::<Vec<_>>()
    });
    let Some((bars, period)) =
        runs.max_by_key(|(bars, period)| (bars.len(), std::cmp::Reverse(*period)))
    else {
        return report.readings.push(
            "repetition: no bar repeats one of the eight before it in every part at once"
                .to_owned(),
        );
    };
    let basis = if score.lufs(bars.clone()).is_some() {
        "as heard"
    } else {
        "in notes and samples; automation was not judged"
    };
    let evidence = format!(
        "a loop of {} runs unchanged for {} bars, {} ({basis})",
        counted(period, "bar"),
        bars.len(),
        score.name(&bars)
    );
    if bars.len() < TIRING_BARS {
        return report.readings.push(format!("repetition: at most, {evidence}"));
    }
    report.findings.push(Finding {
        range: Some(score.name(&bars)),
        beats: Some(score.span(&bars).length().0),
        severity: Some(severity((bars.len() + 8 - TIRING_BARS) as f64, 32.0)),
        requests: rests(score, &bars),
        ..Finding::new(Kind::Repetition, Rank::Measured, "song".to_owned(), evidence, "let the parts take turns to rest at the ends of phrases; or vary one with compose_part")
    });
}

fn repeats(score: &Score, bar: usize, index: usize) -> bool {
    let novelty = score.heard.and_then(|heard| heard.novelty_db[heard.place(bar)?][index]);
    let sounds = score.lines.iter().any(|line| line.contents[bar].is_some());
    sounds
        && match novelty {
            Some(db) if db < SAME_DB => true,
            Some(db) if db > CHANGED_DB => false,
            _ => score.is_same(bar, bar - PERIODS[index]),
        }
}

/// One bar and two by turns, so that the rests do not make a loop of their own.
fn rests(score: &Score, bars: &Range<usize>) -> Vec<Request> {
    let parts = score.playing(bars);
    let ends = (bars.start + REST_EVERY_BARS..=bars.end).step_by(REST_EVERY_BARS);
    let rest = |(turn, (end, part)): (usize, (usize, &usize))| Request::Ride {
        track: score.song.parts[*part].track.id.clone(),
        span: score.span(&(end - 1 - turn % 2..end)),
        db: (parts.len() == 1).then_some(-9.0),
    };
    ends.zip(parts.iter().cycle()).enumerate().map(rest).collect()
}

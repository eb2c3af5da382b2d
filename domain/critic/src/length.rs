//! The length of the music against the length that was meant.

use setwright_music::{Beats, Span, quote, words};
use setwright_plan::Request;
use setwright_set::{Set, property};

use crate::coverage::tidy;
use crate::finding::{Finding, Kind, Rank};
use crate::part::{Part, Song};
use crate::{Report, fill};

/// Words for a loop that keeps playback from reaching `end`.
pub fn looping(set: &Set, end: Beats) -> Option<String> {
    let start = Beats(set.props.number(property::LOOP_START)?);
    let span = Span::new(start, start + Beats(set.props.number(property::LOOP_LENGTH)?));
    (set.props.is(property::LOOP) && span.end.before(end)).then(|| {
        format!(
            "the loop is on over {}; control_playback with loop_off plays the song through",
            set.meter_map().format_range(span)
        )
    })
}

pub fn check(song: &Song, expected_bars: Option<f64>, report: &mut Report) {
    if !song.is_fully_read() {
        return report.not_checked.push("length: some clips were not read".to_owned());
    }
    match (expected_bars, song.set.locators.last()) {
        (Some(bars), _) if !(bars > 0.0 && song.meters.after_bars(bars) <= Beats::LIMIT) => {
            report
                .not_checked
                .push("length: expected_bars is not a length that a song can have".to_owned());
        }
        (Some(bars), _) => {
            let meant = song.meters.after_bars(bars);
            let measure = format!("the {} expected", song.length_of(Span::new(Beats::ZERO, meant)));
            report.findings.extend(mismatch(song, meant, &measure, true));
        }
        (None, Some(locator)) => {
            let name = locator.props.name();
            let measure =
                format!("locator {} at {}", quote(name), song.meters.format_position(locator.time));
            // Any other locator starts a section, which may be of any length.
            let is_end = ["end", "the end", "song end", "end of song", "fin"]
                .contains(&words(name).join(" ").as_str());
            report.findings.extend(mismatch(song, locator.time, &measure, is_end));
        }
        (None, None) if song.coverage.extent().is_some() => {
            report.not_checked.push("length: no expected_bars and no locators".to_owned());
        }
        (None, None) => {}
    }
}

fn mismatch(song: &Song, meant: Beats, measure: &str, is_end: bool) -> Option<Finding> {
    // A muted reference track may run on past the end without making the song longer.
    let heard =
        song.parts.iter().filter(|part| part.is_on()).filter_map(|part| part.coverage.extent());
    let end = heard.fold(song.end().min(meant), |end, extent| end.max(extent.end));
    let music = tidy(Span::new(Beats::ZERO, end));
    let is_short = music.end < meant;
    let difference = Span::new(music.end.min(meant), music.end.max(meant));
    // The last clip may stop a little early, and a tail may ring over by most of a bar.
    let matters = match is_short {
        true => difference.length().0 >= 1.0,
        false => is_end && song.bars_in(difference) >= 1.0,
    };
    if !matters {
        return None;
    }
    let (length, off) = (song.length_of(music), song.length_of(difference));
    let range = song.meters.format_range(difference);
    let (evidence, fix) = match is_short {
        true => (
            format!("the Arrangement is {length} long, {off} short of {measure}"),
            format!("extend the ending through {range} with copy_objects"),
        ),
        false => (
            format!("the Arrangement is {length} long, {off} past {measure}"),
            format!("remove or move the clips in {range} with delete_objects or copy_objects"),
        ),
    };
    // Looping the last bars can finish a song that is nearly there, but cannot write one.
    let is_near = is_short && difference.length().0 <= music.length().0 / 4.0;
    Some(Finding {
        beats: Some(difference.length().0),
        range: Some(range),
        requests: if is_near { extension(song, meant) } else { Vec::new() },
        ..Finding::new(Kind::LengthMismatch, Rank::Length, "song".to_owned(), evidence, fix)
    })
}

/// Loops each track that plays to the end on to the meant end.
fn extension(song: &Song, meant: Beats) -> Vec<Request> {
    let extend = |part: &Part| {
        let end = part.coverage.extent()?.end;
        ((song.end() - end).0 < 1.0).then(|| fill::request(song, part, Span::new(end, meant)))?
    };
    song.parts.iter().filter_map(extend).collect()
}

//! Holes in the Arrangement: on one track, and in the drums or harmony of the whole song.

use setwright_music::{Beats, Span, quote, words};
use setwright_plan::Request;
use setwright_set::Clip;

use crate::counted;
use crate::coverage::{Coverage, overlap, tidy};
use crate::finding::{Finding, Kind, Rank, listed};
use crate::part::{Part, Song};
use crate::role::Role;
use crate::{Report, fill};

/// Anything shorter is a breath before a new section.
const SHORTEST_GAP_BARS: f64 = 2.0;
/// Inside a clip, a shorter rest is part of the phrase.
const SHORTEST_REST_BARS: f64 = 4.0;
/// An intro or outro may go without a role for this long, or for a quarter of the song.
const LONGEST_EDGE_BARS: f64 = 16.0;
/// Anything shorter is a sketch, which is not expected to have every role.
const SHORTEST_SONG_BARS: f64 = 8.0;
const GAPS_PER_ROLE: usize = 3;
/// The share of a stretch that counts as all of it.
const MOST: f64 = 0.75;
/// Locators with these words mark sections where parts are expected to drop out.
const QUIET_SECTIONS: &[&str] = &[
    "pre",
    "prechorus",
    "break",
    "bridge",
    "breakdown",
    "interlude",
    "pause",
    "rest",
    "build",
    "buildup",
    "intro",
    "outro",
    "acapella",
];

pub fn check(song: &Song, report: &mut Report) {
    report.findings.extend(song.parts.iter().filter_map(|part| track_gap(song, part)));
    match song.coverage.extent() {
        _ if !song.is_fully_read() => {
            report
                .not_checked
                .push("gaps in drums and harmony: some clips were not read".to_owned());
        }
        None => report.not_checked.push("gaps: nothing plays in the Arrangement".to_owned()),
        Some(extent) => {
            for role in [Role::Drums, Role::Harmony] {
                role_gaps(song, role, extent, report);
            }
        }
    }
}

/// Every stretch in which a track is silent between its clips, for long enough to be a gap.
pub fn track_gaps(set: &setwright_set::Set) -> Vec<(setwright_set::Id, Vec<Span>)> {
    let song = Song::new(set);
    song.parts
        .iter()
        .map(|part| (part.track.id.clone(), longest_first(&song, part.coverage.gaps())))
        .collect()
}

fn track_gap(song: &Song, part: &Part) -> Option<Finding> {
    let gaps = longest_first(song, part.coverage.gaps());
    let gap = *gaps.first()?;
    let mut evidence = format!("silent for {}", stretch(song, gap));
    if gaps.len() > 1 {
        evidence += &format!(", longest of {} gaps", gaps.len());
    }
    let idle = part
        .track
        .timeline()
        .filter(|clip| clip.span().is_some_and(|span| span.overlaps(gap)))
        .count();
    if idle > 0 {
        evidence += &format!("; {} there deactivated or without notes", counted(idle, "clip"));
    }
    let section = quiet_section(song, gap);
    let is_occasional =
        part.coverage.extent().is_some_and(|extent| part.coverage.share_of(extent) < 1.0 - MOST);
    let reason = section
        .clone()
        .or_else(|| shared_rest(song, &[part], gap))
        .or_else(|| (!part.is_on()).then(|| "the track is off anyway".to_owned()))
        .or_else(|| {
            (is_between_locators(song, gap)
                && (!matches!(part.casting.role, Role::Drums | Role::Harmony)
                    || is_covered(song, part, gap)))
            .then(|| "it leaves and returns with the sections".to_owned())
        })
        .or_else(|| is_occasional.then(|| "an occasional part".to_owned()))
        .or_else(|| {
            part.casting.role.is_occasional().then(|| "usual for voice or effects".to_owned())
        });
    let rank = match reason {
        Some(_) => Rank::Remark,
        None if part.casting.role.is_backing() && !is_covered(song, part, gap) => Rank::BackingGap,
        None => Rank::OtherGap,
    };
    let may_fill = section.is_none() && !part.casting.role.is_occasional();
    let request = fill::request(song, part, gap).filter(|_| may_fill);
    let fix = match idle {
        0 => fill::describe(request.as_ref()),
        _ => "activate those clips with set_values, or give them notes with write_notes".to_owned(),
    };
    let finding = Finding::new(Kind::TrackGap, rank, part.address.clone(), evidence, fix);
    let finding =
        Finding { requests: request.into_iter().collect(), ..placed(song, finding, gap, &[part]) };
    Some(excused(finding, reason))
}

fn role_gaps(song: &Song, role: Role, extent: Span, report: &mut Report) {
    let with_role = |role: Role| -> Vec<&Part> {
        song.parts
            .iter()
            .filter(|part| part.casting.role == role && !part.clips.is_empty())
            .collect()
    };
    let (mut players, unknown) = (with_role(role), with_role(Role::Unknown));
    // A muted kick that only keys a compressor does not fill a gap. When all are off, that is a
    // matter for the silent-track check.
    if players.iter().any(|part| part.is_on()) {
        players.retain(|part| part.is_on());
    }
    let coverage = Coverage::new(
        players
            .iter()
            .flat_map(|part| &part.clips)
            .flat_map(|(span, clip)| sounding(song, *span, clip)),
    );
    let Some(own) = coverage.extent() else {
        return absent_role(song, role, extent, &unknown, report);
    };
    let edges = [Span::new(extent.start, own.start), Span::new(own.end, extent.end)];
    let longest_edge = LONGEST_EDGE_BARS.max(song.bars_in(extent) / 4.0);
    let edges = edges.into_iter().filter(|edge| song.bars_in(*edge) > longest_edge);
    let gaps = longest_first(song, coverage.gaps().chain(edges));
    let basis = players.iter().map(|part| format!("{} ({})", part.address, part.casting.basis));
    let basis = listed(&basis.collect::<Vec<_>>(), 2);
    for &gap in gaps.iter().take(GAPS_PER_ROLE) {
        let mut evidence =
            format!("no {} for {}; elsewhere on {basis}", role.word(), stretch(song, gap));
        let doubtful: Vec<String> = unknown
            .iter()
            .filter(|part| part.is_on() && part.coverage.share_of(gap) >= MOST)
            .map(|part| part.address.clone())
            .collect();
        if !doubtful.is_empty() {
            evidence += &format!("; playing there in an unknown role: {}", listed(&doubtful, 2));
        }
        let section = quiet_section(song, gap);
        let reason = section
            .clone()
            .or_else(|| shared_rest(song, &players, gap))
            .or_else(|| gap.start.before(own.start).then(|| "a long intro".to_owned()));
        let rank = match reason {
            Some(_) => Rank::Remark,
            None if doubtful.is_empty() => Rank::RoleGap,
            None => Rank::OtherGap,
        };
        let request = fill_from_last_player(song, &players, gap).filter(|_| section.is_none());
        let fix = fill::describe(request.as_ref());
        let finding = Finding::new(Kind::RoleGap, rank, "song".to_owned(), evidence, fix);
        let finding = Finding {
            requests: request.into_iter().collect(),
            ..placed(song, finding, gap, &players)
        };
        report.findings.push(excused(finding, reason));
    }
    if let Some(more) = gaps.len().checked_sub(GAPS_PER_ROLE).filter(|more| *more > 0) {
        report.not_checked.push(format!("{} in the {}", counted(more, "shorter gap"), role.word()));
    }
}

/// A clip's span, less the long rests between its notes, in whole bars.
fn sounding(song: &Song, span: Span, clip: &Clip) -> Vec<Span> {
    let bar_line = |time: Beats, round: fn(f64) -> f64| {
        song.meters.after_bars(round(song.meters.bars(span.start + time)))
    };
    let notes = clip.performed(span.length());
    let bars = Coverage::new(notes.iter().map(|note| tidy(note.span())).map(|own| {
        Span::new(
            bar_line(own.start, f64::floor),
            bar_line(own.end.max(own.start + Beats(0.25)), f64::ceil),
        )
    }));
    let rests: Vec<Span> =
        bars.gaps().filter(|rest| song.bars_in(*rest) >= SHORTEST_REST_BARS).collect();
    let starts = [span.start].into_iter().chain(rests.iter().map(|rest| rest.end));
    starts
        .zip(rests.iter().map(|rest| rest.start).chain([span.end]))
        .map(|(start, end)| Span::new(start, end))
        .collect()
}

fn absent_role(song: &Song, role: Role, extent: Span, unknown: &[&Part], report: &mut Report) {
    let word = role.word();
    if song.bars_in(extent) < SHORTEST_SONG_BARS {
        return;
    }
    if !unknown.is_empty() {
        let names: Vec<String> = unknown.iter().map(|part| part.address.clone()).collect();
        let names = listed(&names, 3);
        report
            .not_checked
            .push(format!("gaps in {word}: none found, but it may be on {names} (role unknown)"));
        return;
    }
    let playing = song.parts.iter().filter(|part| !part.clips.is_empty()).count();
    let sign = if role == Role::Drums { "a kit, drum samples or a beat" } else { "chords" };
    let evidence = format!(
        "no {word} anywhere in {}: no sign of {sign} on {}",
        stretch(song, extent),
        counted(playing, "playing track")
    );
    let fix = format!("if the song wants {word}, add a part with write_notes");
    let finding = Finding::new(Kind::RoleGap, Rank::OtherGap, "song".to_owned(), evidence, fix);
    report.findings.push(placed(song, finding, extent, &[]));
}

/// From the track that played most in the bars that lead into the gap.
fn fill_from_last_player(song: &Song, players: &[&Part], gap: Span) -> Option<Request> {
    let lead_in = Span::new(song.meters.after_bars(song.meters.bars(gap.start) - 4.0), gap.start);
    let mut players: Vec<(f64, &Part)> =
        players.iter().map(|part| (part.coverage.share_of(lead_in), *part)).collect();
    players.sort_by(|a, b| b.0.total_cmp(&a.0));
    players
        .into_iter()
        .filter(|(share, _)| *share > 0.0)
        .find_map(|(_, part)| fill::request(song, part, gap))
}

/// The gaps worth a word.
fn longest_first(song: &Song, gaps: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut gaps: Vec<Span> =
        gaps.filter(|gap| song.bars_in(tidy(*gap)) >= SHORTEST_GAP_BARS - 1e-6).collect();
    gaps.sort_by(|a, b| tidy(*b).length().0.total_cmp(&tidy(*a).length().0));
    gaps
}

/// The sections which locators name as quiet.
fn quiet_sections<'a>(song: &'a Song) -> impl Iterator<Item = (&'a str, Span)> {
    let locators = &song.set.locators;
    let ends = locators.iter().skip(1).map(|next| next.time).chain([song.end()]);
    locators
        .iter()
        .zip(ends)
        .map(|(locator, end)| {
            (locator.props.name(), Span::new(locator.time, end.max(locator.time)))
        })
        .filter(|(name, _)| words(name).iter().any(|word| QUIET_SECTIONS.contains(&word.as_str())))
}

/// Words for a gap that lies in those.
fn quiet_section(song: &Song, gap: Span) -> Option<String> {
    let quiet: Vec<(&str, f64)> = quiet_sections(song)
        .map(|(name, span)| (name, overlap(span, gap)))
        .filter(|(_, beats)| *beats > 0.0)
        .collect();
    let (name, _) = quiet.first()?;
    let beats: f64 = quiet.iter().map(|(_, beats)| beats).sum();
    (beats >= MOST * gap.length().0).then(|| format!("it is the section {}", quote(name)))
}

/// Words for a gap that tracks of other roles share: half of those around it rest, or several
/// leave and return with it. All the drums stopping at once proves nothing about the drums.
fn shared_rest(song: &Song, own: &[&Part], gap: Span) -> Option<String> {
    let is_own = |part: &Part| {
        let role = part.casting.role;
        own.iter().any(|own| {
            own.track.id == part.track.id || (role.is_backing() && own.casting.role == role)
        })
    };
    let surrounds = |extent: Span| extent.start.before(gap.start) && gap.end.before(extent.end);
    let around: Vec<&Part> = song
        .parts
        .iter()
        .filter(|part| !is_own(part) && part.coverage.extent().is_some_and(surrounds))
        .collect();
    let resting = around.iter().filter(|part| part.coverage.share_of(gap) <= 1.0 - MOST).count();
    let near = |a, b| song.bars_in(Span::new(a, b)).abs() < 1.0;
    let is_same = |other: Span| near(other.start, gap.start) && near(other.end, gap.end);
    let in_step = around.iter().filter(|part| part.coverage.gaps().any(is_same)).count();
    let is_shared = in_step >= 2 || (resting >= 2 && resting * 2 >= around.len());
    let music_goes_on = song.coverage.share_of(gap) >= 1.0 - MOST;
    (is_shared && music_goes_on).then(|| format!("{} other tracks rest too", resting.max(in_step)))
}

/// Other tracks keep the role going outside the quiet sections, so the gap leaves no hole.
fn is_covered(song: &Song, part: &Part, gap: Span) -> bool {
    let others =
        song.parts.iter().filter(|other| other.casting.role == part.casting.role && other.is_on());
    let quiet = quiet_sections(song).map(|(_, span)| span);
    Coverage::new(others.flat_map(|other| other.coverage.spans()).chain(quiet)).share_of(gap)
        >= MOST
}

/// A part may stop up to a bar early, for a breath.
fn is_between_locators(song: &Song, gap: Span) -> bool {
    let has_one = |from: Beats, to: Beats| {
        song.set.locators.iter().any(|each| !each.time.before(from) && !to.before(each.time))
    };
    has_one(gap.start, gap.start + song.meters.meter_at(gap.start).bar())
        && has_one(gap.end, gap.end)
}

/// `14 bars (bars 9-22)`.
fn stretch(song: &Song, gap: Span) -> String {
    format!("{} ({})", song.length_of(tidy(gap)), song.meters.format_range(tidy(gap)))
}

fn placed(song: &Song, finding: Finding, gap: Span, parts: &[&Part]) -> Finding {
    Finding {
        beats: Some(tidy(gap).length().0),
        range: Some(song.meters.format_range(tidy(gap))),
        tracks: parts.iter().map(|part| part.track.id.clone()).collect(),
        ..finding
    }
}

/// Rewords a finding that has a likely reason, so that it does not read as a fault.
fn excused(finding: Finding, reason: Option<String>) -> Finding {
    let Some(reason) = reason else { return finding };
    let evidence = format!("{}; likely meant: {reason}", finding.evidence);
    Finding { evidence, fix: format!("leave it, or {}", finding.fix), ..finding }
}

//! Tracks that have something to play and cannot be heard, with every cause along the signal path.

mod clips;
mod devices;
mod mixer;

use setwright_plan::Request;
use setwright_set::{Id, Set, Track, property};

pub use devices::gates;

use crate::Report;
use crate::finding::{Finding, Kind, Rank, listed};
use crate::part::{Part, Song, instrument};

/// More tracks than this that are silent alike become one finding, to leave room for the others.
const MOST_ALIKE: usize = 16;
/// Of fewer, this many keep their rank; and more are one finding if one fix serves them all.
const LEADING_ALIKE: usize = 3;

/// One reason why a track is not heard.
struct Cause {
    evidence: String,
    fix: String,
    requests: Vec<Request>,
    rank: Rank,
}

impl Cause {
    fn new(evidence: impl Into<String>, fix: impl Into<String>) -> Cause {
        Cause {
            evidence: evidence.into(),
            fix: fix.into(),
            requests: Vec::new(),
            rank: Rank::Unheard,
        }
    }

    fn fixed_by(self, requests: impl IntoIterator<Item = Request>) -> Cause {
        Cause { requests: requests.into_iter().collect(), ..self }
    }

    fn ranked(self, rank: Rank) -> Cause {
        Cause { rank, ..self }
    }
}

pub fn check(song: &Song, report: &mut Report) {
    report.findings.extend(song.parts.iter().filter_map(|part| silent_track(song, part)));
    report.not_checked.extend(devices::not_checked(song));
    report.not_checked.extend(clips::not_checked(song));
    report.not_checked.extend(mixer::not_checked(song));
}

/// Keeps one solo or one muted group from crowding out everything else.
pub fn fold(set: &Set, named: &[Id], findings: &mut Vec<Finding>) {
    let mut groups: Vec<Vec<Finding>> = Vec::new();
    let may_fold =
        |it: &mut Finding| it.kind == Kind::SilentTrack && !named.contains(&it.tracks[0]);
    for finding in findings.extract_if(.., may_fold) {
        match groups.iter_mut().find(|group| group[0].evidence == finding.evidence) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    for mut group in groups {
        let has_one_fix =
            group.iter().all(|it| !it.requests.is_empty() && it.requests == group[0].requests);
        if group.len() > if has_one_fix { LEADING_ALIKE } else { MOST_ALIKE } {
            findings.push(merged(set, &group));
            continue;
        }
        for finding in group.iter_mut().skip(LEADING_ALIKE) {
            finding.rank = finding.rank.max(Rank::Repeat);
        }
        findings.extend(group);
    }
}

/// Monitor is set to In: the track plays its input, and not its clips.
pub fn monitors_input(track: &Track) -> bool {
    track.props.number(property::MONITORING) == Some(0.0)
}

fn silent_track(song: &Song, part: &Part) -> Option<Finding> {
    let track = part.track;
    let is_played = song.wiring.is_fed(track) && instrument(track).is_some();
    if track.clips.seen().is_empty() && !is_played {
        return None;
    }
    let mut causes = if is_played { Vec::new() } else { clips::causes(song, part) };
    causes.extend(devices::causes(song, part));
    causes.extend(mixer::causes(song, track));
    // A solo says nothing about a track that would be silent without it.
    let own_rank = causes.iter().map(|cause| cause.rank).min();
    causes.extend(mixer::solo(song, track));
    let rank = own_rank.or(causes.first().map(|cause| cause.rank))?;
    let join = |text: fn(&Cause) -> &str| causes.iter().map(text).collect::<Vec<_>>().join("; ");
    let (evidence, fix) = (join(|cause| &cause.evidence), join(|cause| &cause.fix));
    Some(Finding {
        requests: causes.into_iter().flat_map(|cause| cause.requests).collect(),
        tracks: vec![track.id.clone()],
        ..Finding::new(Kind::SilentTrack, rank, part.address.clone(), evidence, fix)
    })
}

fn merged(set: &Set, group: &[Finding]) -> Finding {
    let tracks: Vec<_> = group.iter().flat_map(|finding| finding.tracks.clone()).collect();
    let names: Vec<String> = tracks.iter().map(|id| set.address(id)).collect();
    let mut requests = Vec::new();
    for request in group.iter().flat_map(|finding| &finding.requests) {
        if !requests.contains(request) {
            requests.push(request.clone());
        }
    }
    let evidence = format!(
        "{} tracks are silent ({}): {}",
        names.len(),
        group[0].evidence,
        listed(&names, 60)
    );
    Finding { target: "song".to_owned(), evidence, requests, tracks, ..group[0].clone() }
}

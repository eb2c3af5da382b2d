//! Tracks with nothing to play: empty ones, and instruments without clips.

use setwright_music::quote;
use setwright_plan::Request;
use setwright_set::{Routing, TrackKind, property};

use crate::Report;
use crate::counted;
use crate::finding::{Finding, Kind, Rank};
use crate::part::{Part, Song, instrument, may_generate_notes};
use crate::silence::monitors_input;

pub fn check(song: &Song, report: &mut Report) {
    for part in &song.parts {
        let track = part.track;
        let has_no_clips = track.clips.get().is_some_and(Vec::is_empty);
        if !has_no_clips
            || !track.devices.is_read()
            || song.wiring.is_fed(track)
            || may_generate_notes(track)
        {
            continue;
        }
        let finding = match instrument(track) {
            Some(device) => Some(no_clips(part, &device.class_label, device.props.name())),
            None => empty_track(song, part),
        };
        let tracks = vec![track.id.clone()];
        report.findings.extend(finding.map(|finding| Finding { tracks, ..finding }));
    }
}

fn no_clips(part: &Part, class: &str, name: &str) -> Finding {
    let mut evidence = match name {
        _ if name.is_empty() || name == class => format!("{class} has no clips to play"),
        _ => format!("{class} {} has no clips to play", quote(name)),
    };
    if part.track.props.is(property::ARM) {
        evidence += "; it is armed, so it may be played live";
    }
    let fix = "write a part with write_notes, or remove it with delete_objects";
    Finding::new(Kind::NoClips, Rank::NoClips, part.address.clone(), evidence, fix)
}

fn empty_track(song: &Song, part: &Part) -> Option<Finding> {
    let (set, track) = (song.set, part.track);
    let is_live_input =
        monitors_input(track) && matches!(track.input.get(), Some(Routing::External(_)));
    let passes_on = !song.wiring.listeners(track).is_empty()
        || track.kind == TrackKind::Midi
            && matches!(track.output.get(), Some(Routing::Track(_) | Routing::External(_)));
    let is_resampling = matches!(track.input.get(), Some(Routing::Main | Routing::Group))
        || matches!(track.input.get(), Some(Routing::External(name)) if name == "Resampling");
    if is_live_input || passes_on || is_resampling {
        return None;
    }
    let effects = track.devices.seen().len();
    let mut evidence = match (effects, track.kind) {
        (0, _) => "no clips and no devices".to_owned(),
        (_, TrackKind::Midi) => {
            format!("no clips and no instrument, only {}", counted(effects, "effect"))
        }
        _ => format!("no clips and nothing routed in, only {}", counted(effects, "effect")),
    };
    let may_take_input = effects > 0
        && track.kind == TrackKind::Audio
        && matches!(track.input.get(), Some(Routing::External(_)));
    if may_take_input {
        evidence += "; it may be set up for a live input";
    }
    let rank = if may_take_input { Rank::Remark } else { Rank::EmptyTrack };
    let routing_is_read =
        track.input.is_read() && set.numbered_tracks().all(|other| other.output.is_read());
    if !routing_is_read {
        evidence += "; some routing was not read, so it may be a bus";
    }
    // Live keeps one track in a set, and deleting a group's last track takes the group too.
    let has_sibling =
        set.numbered_tracks().any(|other| other.id != track.id && other.group == track.group);
    let is_spare = effects == 0 && routing_is_read && has_sibling && !track.props.is(property::ARM);
    let delete = is_spare.then(|| Request::Delete { target: part.address.clone() });
    let finding = Finding::new(
        Kind::EmptyTrack,
        rank,
        part.address.clone(),
        evidence,
        "remove it with delete_objects",
    );
    Some(Finding { requests: delete.into_iter().collect(), ..finding })
}

//! Silence at the source: clips that are off, overridden, or hold no note that sounds.

use setwright_music::{Note, notation, pitch_name};
use setwright_plan::Request;
use setwright_set::{Clip, DeviceKind, Track, property};

use super::{Cause, monitors_input};
use crate::finding::Rank;
use crate::part::{
    Part, Song, instrument, is_soundless, material, may_generate_notes, played_notes,
};

/// With more than this, the producer is better placed to pick what should come back.
const MOST_CLIPS_TO_FIX: usize = 8;

pub fn causes(song: &Song, part: &Part) -> Vec<Cause> {
    let monitor = (monitors_input(part.track)).then(|| {
        Cause::new(
            "Monitor is In, so it plays its input and not its clips",
            "set monitoring to auto with set_values",
        )
        .fixed_by([Request::set_to(part.address.clone(), "monitoring", "auto")])
        .ranked(if song.wiring.is_fed(part.track) { Rank::Remark } else { Rank::Unheard })
    });
    [content(song, part.track), session_override(song, part.track), monitor]
        .into_iter()
        .flatten()
        .collect()
}

/// Before Live 12, a track that was stopped from the Session looks like one that was not.
pub fn not_checked(song: &Song) -> Option<String> {
    let is_unsure = |part: &Part| {
        let props = &part.track.props;
        !part.clips.is_empty()
            && props.flag(property::TRACK_OVERRIDE).is_none()
            && !part.track.follows_session(song.set)
    };
    (song.set.props.is(property::SESSION_OVERRIDE) && song.parts.iter().any(is_unsure))
        .then(|| "which tracks the Session has stopped: Back to Arrangement is lit".to_owned())
}

fn content(song: &Song, track: &Track) -> Option<Cause> {
    let all = material(track);
    let active: Vec<&Clip> =
        all.iter().copied().filter(|clip| !clip.props.is(property::CLIP_MUTE)).collect();
    if active.is_empty() {
        let activate = |clip: &&Clip| Request::set_to(song.set.address(&clip.id), "mute", "off");
        let cause = Cause::new(
            format!("{} deactivated (muted)", every(all.len(), "clip")),
            "set the clips' mute off with set_values",
        );
        return Some(
            cause
                .fixed_by(all.iter().filter(|_| all.len() <= MOST_CLIPS_TO_FIX).map(activate))
                .ranked(Rank::Muted),
        );
    }
    if !active.iter().all(|clip| is_soundless(clip)) {
        return missed_pads(track, &active);
    }
    let muted: usize = active.iter().map(|clip| played_notes(clip).count()).sum();
    let written: usize = active.iter().map(|clip| clip.notes.seen().len()).sum();
    // A clip without notes may be there for its envelopes.
    let has_other_use = may_generate_notes(track)
        || active.iter().any(|clip| clip.props.is(property::HAS_ENVELOPES));
    if muted > 0 {
        let with_notes = active.iter().filter(|clip| played_notes(clip).next().is_some());
        let fixable = with_notes.filter(|_| active.len() <= MOST_CLIPS_TO_FIX);
        let cause = Cause::new(
            format!("{} muted", every(muted, "note")),
            "write the notes without `muted` with write_notes",
        );
        Some(cause.fixed_by(fixable.map(|clip| unmuted(song, clip))))
    } else if has_other_use {
        None
    } else if written > 0 {
        let evidence =
            format!("{} outside the part of the clip that plays", every(written, "note"));
        Some(Cause::new(evidence, "write notes inside the loop with write_notes"))
    } else {
        let evidence = format!("{} empty: no notes", every(active.len(), "clip"));
        Some(Cause::new(evidence, "write a part with write_notes").ranked(Rank::NoClips))
    }
}

fn unmuted(song: &Song, clip: &Clip) -> Request {
    let notes: Vec<Note> = played_notes(clip).map(|note| Note { muted: false, ..*note }).collect();
    let notes = notation::format(&notes, clip.meter(song.set));
    Request::Notes { target: song.set.address(&clip.id), notes, replace: false, range: None }
}

/// Notes that reach a Drum Rack unchanged, and all land on empty pads.
fn missed_pads(track: &Track, clips: &[&Clip]) -> Option<Cause> {
    let rack = instrument(track).filter(|device| device.is_drum_rack())?;
    let is_transformed =
        track.devices.seen().iter().any(|device| device.kind == DeviceKind::MidiEffect);
    let pads: Vec<u8> = rack
        .chains
        .iter()
        .filter(|chain| !chain.is_return)
        .map(|chain| chain.pad)
        .collect::<Option<_>>()?;
    let hits = |clip: &&Clip| {
        !clip.notes.is_read() || played_notes(clip).any(|note| pads.contains(&note.pitch))
    };
    if is_transformed || clips.iter().any(hits) {
        return None;
    }
    Some(match pads.iter().min().zip(pads.iter().max()) {
        Some((low, high)) => Cause::new(
            format!(
                "no note hits a pad; the kit's pads are {} to {}",
                pitch_name(*low),
                pitch_name(*high)
            ),
            "write the notes by pad name with write_notes",
        ),
        None => Cause::new("every pad of its Drum Rack is empty", "load a kit with load_sound"),
    })
}

fn session_override(song: &Song, track: &Track) -> Option<Cause> {
    (track.follows_session(song.set) && track.timeline().next().is_some()).then(|| {
        Cause::new(
            "Session override: its Arrangement clips do not play",
            "use control_playback with action back_to_arrangement",
        )
    })
}

/// `its only clip is`, `all 3 clips are`.
fn every(count: usize, noun: &str) -> String {
    match count {
        1 => format!("its only {noun} is"),
        _ => format!("all {count} {noun}s are"),
    }
}

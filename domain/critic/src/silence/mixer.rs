//! Silence in the mixer: faders, mutes, solos and routing, from a track on to main.

use setwright_plan::Request;
use setwright_set::units::{Unit, fader};
use setwright_set::{Routing, Track, TrackKind, Value, property};

use super::{Cause, monitors_input};
use crate::finding::{Rank, listed};
use crate::part::{Song, instrument};
use crate::wiring::source;

/// A fader this low is not heard in a mix.
const INAUDIBLE_DB: f64 = -60.0;

pub fn causes(song: &Song, track: &Track) -> Vec<Cause> {
    // MIDI has no level, and whichever track sounds it is checked in its own right.
    if sends_midi(track) {
        return mute(song, track, track).into_iter().collect();
    }
    let path = song.wiring.downstream(track);
    let mut causes = Vec::new();
    for (index, &stage) in [track].iter().chain(&path).enumerate() {
        let mut here: Vec<Cause> =
            (index > 0).then(|| closed_input(song, stage)).flatten().into_iter().collect();
        here.extend(
            [fader(song, track, stage), mute(song, track, stage), dead_end(song, track, stage)]
                .into_iter()
                .flatten(),
        );
        // What another track taps is often kept out of the mix on purpose.
        let listener =
            song.wiring.listeners(stage).first().filter(|_| stage.kind != TrackKind::Main);
        causes.extend(here.into_iter().map(|cause| match listener {
            Some(listener) => {
                let evidence = format!(
                    "{}, likely meant: it feeds {}",
                    cause.evidence,
                    song.set.address(&listener.id)
                );
                Cause::new(evidence, format!("leave it, or {}", cause.fix)).ranked(Rank::Remark)
            }
            None => cause,
        }));
    }
    causes
}

fn sends_midi(track: &Track) -> bool {
    track.kind == TrackKind::Midi && instrument(track).is_none()
}

/// A fader that follows automation may only be down for now.
pub fn not_checked(song: &Song) -> Option<String> {
    let is_down_now = |track: &&Track| {
        track.props.number(property::VOLUME_AUTOMATION) == Some(1.0)
            && track.props.number(property::VOLUME).is_some_and(is_down)
    };
    let names: Vec<String> = song
        .set
        .tracks
        .iter()
        .filter(is_down_now)
        .map(|track| song.set.address(&track.id))
        .collect();
    (!names.is_empty()).then(|| format!("whether automation ever raises the fader of {}, which it has down now: read_set with `parameter` volume shows that", listed(&names, 3)))
}

pub fn is_down(position: f64) -> bool {
    fader::VOLUME.position_to_db(position) <= INAUDIBLE_DB + 1e-3
}

fn fader(song: &Song, track: &Track, stage: &Track) -> Option<Cause> {
    let follows_automation = stage.props.number(property::VOLUME_AUTOMATION) == Some(1.0);
    let position = stage
        .props
        .number(property::VOLUME)
        .filter(|position| is_down(*position) && !follows_automation)?;
    let whose = match stage.kind {
        _ if stage.id == track.id => "its fader".to_owned(),
        TrackKind::Main => "the main fader".to_owned(),
        _ => format!("the fader of {}", called(song, stage)),
    };
    // A track comes back below unity, since nothing tells how loud it is.
    let level = if stage.id == track.id { "-6 dB" } else { "0 dB" };
    let evidence = format!("{whose} is at {}", Unit::Fader.format(&Value::Float(position)));
    let cause = Cause::new(
        evidence,
        format!("raise {} to {level} with set_values", it(song, track, stage)),
    );
    Some(cause.fixed_by([Request::set_to(song.set.address(&stage.id), "volume", level)]))
}

fn mute(song: &Song, track: &Track, stage: &Track) -> Option<Cause> {
    // Soloing a muted track makes it heard.
    if !stage.props.is(property::MUTE) || stage.props.is(property::SOLO) {
        return None;
    }
    let (evidence, rank) = match stage.id == track.id {
        true => ("the track is muted".to_owned(), Rank::Muted),
        false => (format!("{} is muted", called(song, stage)), Rank::Unheard),
    };
    let cause = Cause::new(evidence, format!("unmute {} with set_values", it(song, track, stage)))
        .ranked(rank);
    Some(cause.fixed_by([Request::set_to(song.set.address(&stage.id), "mute", "off")]))
}

/// An audio track passes on what is routed into it only while it monitors.
fn closed_input(song: &Song, bus: &Track) -> Option<Cause> {
    let monitoring =
        bus.props.get(property::MONITORING).filter(|_| bus.kind == TrackKind::Audio)?;
    let is_armed_auto = monitoring.number() == Some(1.0) && bus.props.is(property::ARM);
    if monitors_input(bus) || is_armed_auto {
        return None;
    }
    let address = song.set.address(&bus.id);
    let evidence = format!(
        "routing: it goes to {address}, whose Monitor is {}",
        property::MONITORING.unit.format(monitoring)
    );
    // Monitoring would silence the bus's own clips, which may be a bounce of this very track.
    let request = bus
        .clips
        .get()
        .is_some_and(Vec::is_empty)
        .then(|| Request::set_to(address, "monitoring", "in"));
    Some(
        Cause::new(evidence, "set that track's monitoring to in with set_values").fixed_by(request),
    )
}

fn dead_end(song: &Song, track: &Track, stage: &Track) -> Option<Cause> {
    let has_no_send = stage.sends.get()?.iter().all(|send| is_down(send.level));
    let whose = if stage.id == track.id {
        "its output".to_owned()
    } else {
        format!("the output of {}", called(song, stage))
    };
    (stage.kind != TrackKind::Main && stage.output.get() == Some(&Routing::Nowhere) && has_no_send)
        .then(|| {
            Cause::new(
                format!("routing: {whose} goes nowhere and no send is up"),
                "set its output, or raise a send, with set_values",
            )
            .fixed_by([Request::set_to(
                song.set.address(&stage.id),
                "output",
                if stage.group.is_some() { "group" } else { "main" },
            )])
        })
}

/// Solo spares whatever holds, feeds or is fed by a soloed track.
pub fn solo(song: &Song, track: &Track) -> Option<Cause> {
    let set = song.set;
    let path = if sends_midi(track) { Vec::new() } else { song.wiring.downstream(track) };
    let is_soloed = |other: &Track| {
        other.props.is(property::SOLO)
            || set.groups_above(other).any(|group| group.props.is(property::SOLO))
    };
    let soloed = set
        .tracks
        .iter()
        .filter(|other| other.kind != TrackKind::Main && other.props.is(property::SOLO));
    let names: Vec<String> = soloed.map(|other| set.address(&other.id)).collect();
    let mut linked = [track]
        .into_iter()
        .chain(path.iter().copied())
        .chain(song.wiring.midi_receivers(track))
        .chain(song.wiring.senders(track).iter().copied())
        .chain(source(track).and_then(|id| set.track(id)));
    if names.is_empty() || linked.any(is_soloed) {
        return None;
    }
    let cause = Cause::new(
        format!("another solo is on: {}", listed(&names, 3)),
        "turn that solo off with set_values",
    );
    Some(cause.fixed_by(names.into_iter().map(|name| Request::set_to(name, "solo", "off"))))
}

/// A stage of the path, as a fix names it.
fn it(song: &Song, track: &Track, stage: &Track) -> String {
    if stage.id == track.id { "it".to_owned() } else { song.set.address(&stage.id) }
}

/// A later stage of the path, from the track's point of view.
fn called(song: &Song, stage: &Track) -> String {
    let kind = if stage.kind == TrackKind::Group { "group" } else { "bus" };
    format!("its {kind} {}", song.set.address(&stage.id))
}

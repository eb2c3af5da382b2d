//! A track, as a row of the outline and in full.

use serde_json::{Value as Json, json};
use setwright_music::Beats;
use setwright_set::units::Unit;
use setwright_set::{Clip, Field, ObjectKind, Property, Set, Track, Value, property};

use super::clip::clip_row;
use super::gear::device_row;
use super::{View, header, row};

const RANGES_SHOWN: usize = 8;

pub fn track_row(set: &Set, track: &Track) -> View {
    let mut view = row(set, &ObjectKind::Track.with(&track.id), track.kind.word());
    place_track(set, track, &mut view);
    let shown =
        |property: &Property| track.props.get(property).map(|value| property.unit.format(value));
    let mut mixer: Vec<String> = shown(property::VOLUME)
        .into_iter()
        .chain(shown(property::PAN).filter(|_| track.props.number(property::PAN) != Some(0.0)))
        .collect();
    mixer.extend(
        [property::MUTE, property::SOLO, property::ARM, property::FROZEN]
            .iter()
            .filter(|flag| track.props.is(flag))
            .map(|flag| flag.name.to_owned()),
    );
    let lanes = [
        (property::VOLUME, property::VOLUME_AUTOMATION),
        (property::PAN, property::PAN_AUTOMATION),
    ];
    let automated = lanes
        .iter()
        .filter(|(_, state)| track.props.number(state).is_some_and(|state| state > 0.0));
    let automated: Vec<&str> = automated.map(|(property, _)| property.name).collect();
    mixer.extend(automated.iter().map(|name| format!("{name} automated")));
    view.json["automated"] = json!(automated);
    let meter = shown(property::METER).filter(|_| set.props.is(property::PLAYING));
    mixer.extend(meter.iter().map(|level| format!("meter {level}")));
    view.json["meter"] = json!(meter);
    let (audible, sends) = sends(set, track, |level| level > 0.0);
    view.say("sends", [mixer, audible].concat().join(", "), sends);
    launches(track, &mut view);
    match track.devices.get() {
        Some(devices) => {
            let names: Vec<String> = devices
                .iter()
                .map(|device| {
                    format!(
                        "{}{}",
                        device.props.name(),
                        if device.is_off() { " (off)" } else { "" }
                    )
                })
                .collect();
            view.say("devices", names.join(" > "), names);
        }
        None => view.say("devices", "devices not read", Json::Null),
    }
    match track.clips.get() {
        Some(clips) => {
            let on_timeline = track.timeline().count();
            let in_session = clips.len() - on_timeline;
            view.say(
                "session_clips",
                if in_session > 0 { format!("Session clips: {in_session}") } else { String::new() },
                in_session,
            );
            view.say("arrangement_clips", coverage(set, track), on_timeline);
        }
        None => view.say("clips", "clips not read", Json::Null),
    }
    view
}

/// The Session clip that it plays, and what waits for the next launch point.
fn launches(track: &Track, view: &mut View) {
    let scene = |slot: f64| (slot >= 0.0).then(|| format!("scene {}", slot + 1.0));
    let playing = track.props.number(property::PLAYING_SLOT).and_then(scene);
    let fired = track.props.number(property::FIRED_SLOT);
    let queued = if fired == Some(-2.0) { Some("stop".to_owned()) } else { fired.and_then(scene) };
    for (key, what) in [("playing", playing), ("queued", queued)] {
        view.say(key, what.as_ref().map_or(String::new(), |what| format!("{key} {what}")), what);
    }
}

fn place_track(set: &Set, track: &Track, view: &mut View) {
    let position = set.track_position(track);
    if !view.lines[0].starts_with(&position) {
        view.lines[0].insert_str(0, &format!("{position}: "));
    }
    view.json["position"] = json!(position);
    let group = track.group.as_ref().map(|group| set.address(group));
    view.say("group", group.as_ref().map_or(String::new(), |group| format!("in {group}")), group);
}

fn sends(set: &Set, track: &Track, is_listed: impl Fn(f64) -> bool) -> (Vec<String>, Json) {
    let named = || {
        track.sends.seen().iter().map(|send| {
            (
                set.field_name(&Field::Send(send.to.clone())),
                Unit::Send.format(&Value::Float(send.level)),
                send.level,
            )
        })
    };
    let listed = named()
        .filter(|(_, _, level)| is_listed(*level))
        .map(|(name, level, _)| format!("{name} {level}"));
    (listed.collect(), named().map(|(name, level, _)| (name, level)).collect())
}

/// The bars in which a track has Arrangement clips.
fn coverage(set: &Set, track: &Track) -> String {
    let meters = set.meter_map();
    let mut ranges: Vec<(i64, i64)> = Vec::new();
    for span in track.timeline().filter_map(Clip::span) {
        let (first, last) = (meters.bar_at(span.start), meters.bar_at(span.end - Beats(1e-3)));
        match ranges.last_mut() {
            Some((_, end)) if first <= *end + 1 => *end = last.max(*end),
            _ => ranges.push((first, last)),
        }
    }
    let mut parts: Vec<String> = ranges
        .iter()
        .map(
            |(first, last)| {
                if first == last { first.to_string() } else { format!("{first}-{last}") }
            },
        )
        .collect();
    if parts.len() > RANGES_SHOWN {
        parts.splice(RANGES_SHOWN - 2..parts.len() - 1, ["...".to_owned()]);
    }
    if parts.is_empty() { String::new() } else { format!("clips in bars {}", parts.join(", ")) }
}

pub fn track(set: &Set, track: &Track) -> View {
    let mut view = header(set, &ObjectKind::Track.with(&track.id), track.kind.word());
    place_track(set, track, &mut view);
    if let Some(level) =
        track.props.get(property::METER).filter(|_| set.props.is(property::PLAYING))
    {
        view.say(
            "meter",
            format!("meter {}", Unit::Meter.format(level)),
            Unit::Meter.format(level),
        );
    }
    // A running Live gives routing among the settings.
    for (name, routing) in [("input", &track.input), ("output", &track.output)] {
        routing
            .get()
            .filter(|_| track.props.get(property::OUTPUT).is_none())
            .map(|routing| routing.describe(set))
            .into_iter()
            .for_each(|to| view.say(name, format!("{name} {to}"), to.as_str()));
    }
    let frozen = track.props.is(property::FROZEN);
    view.say("frozen", if frozen { "frozen" } else { "" }, frozen);
    launches(track, &mut view);
    let (listed, json) = sends(set, track, |_| true);
    view.lines.extend((!listed.is_empty()).then(|| listed.join(", ")));
    view.json["sends"] = json;
    view.list("devices", track.devices.seen().iter().map(|device| device_row(set, device)));
    if track.kind.holds_clips() || track.kind == setwright_set::TrackKind::Take {
        view.list("clips", track.clips.seen().iter().map(|clip| clip_row(set, clip)));
    }
    if set.takes_of(&track.id).next().is_some() {
        view.list(
            "takes",
            set.takes_of(&track.id)
                .map(|take| row(set, &ObjectKind::Track.with(&take.id), "take lane")),
        );
    }
    view
}

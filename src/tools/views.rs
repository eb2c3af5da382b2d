//! How `read_set` shows each kind of object, as lines and as JSON with the same content.

use serde_json::{Value as Json, json};
use setwright_music::{Beats, Span, notation, pitch_name};
use setwright_set::units::Unit;
use setwright_set::{
    Blocked, Chain, Clip, ClipKind, Device, Field, Id, Need, Object, ObjectKind, Place, Property,
    Props, Set, Track, Value, property,
};

const RANGES_SHOWN: usize = 8;

pub struct View {
    pub lines: Vec<String>,
    pub json: Json,
}

/// Whatever Live would not give is shown as not read; only the object's own content is insisted on.
pub fn view(set: &Set, object: &Object) -> Result<View, Blocked> {
    let id = &object.id;
    let unread = |need: fn(Id) -> Need| need(id.clone()).blocked();
    let mut view = match object.kind {
        ObjectKind::Song => outline(set),
        ObjectKind::Track => {
            let is_read = |track: &&Track| track.clips.is_read() && track.devices.is_read();
            track(set, set.track(id).filter(is_read).ok_or_else(|| unread(Need::Object))?)
        }
        ObjectKind::Clip => {
            let (track, found) = set
                .clip(id)
                .filter(|(_, clip)| {
                    clip.notes.is_read()
                        && (clip.is_whole() || set.props.get(property::PLAYING).is_none())
                })
                .ok_or_else(|| unread(Need::Notes))?;
            let owners = found
                .envelopes
                .seen()
                .iter()
                .filter(|envelope| set.track(&envelope.owner).is_none());
            let unnamed: Vec<Need> = owners
                .filter(|envelope| {
                    set.automated_field(&envelope.owner, &envelope.parameter).is_none()
                        && set
                            .device(&envelope.owner)
                            .is_some_and(|device| !device.parameters.is_read())
                })
                .map(|envelope| Need::Parameters(envelope.owner.clone()))
                .collect();
            if !unnamed.is_empty() {
                return Err(Blocked::Needs(unnamed));
            }
            clip(set, track, found)
        }
        ObjectKind::Device => device(
            set,
            set.device(id)
                .filter(|device| device.parameters.is_read())
                .ok_or_else(|| unread(Need::Parameters))?,
        ),
        ObjectKind::Chain => chain(set, set.chain(id).ok_or_else(|| unread(Need::Object))?),
        ObjectKind::Scene if set.tracks.iter().any(|track| !track.clips.is_read()) => {
            return Err(Need::EveryClip.blocked());
        }
        ObjectKind::Scene => {
            let mut view = header(set, object, "scene");
            view.list(
                "clips",
                set.tracks
                    .iter()
                    .filter_map(|track| track.slot(id))
                    .map(|clip| clip_row(set, clip)),
            );
            view
        }
        ObjectKind::Groove => header(set, object, "groove"),
        ObjectKind::Locator => {
            locator_row(set, id, set.locator(id).map_or(Beats::ZERO, |locator| locator.time))
        }
    };
    view.json["address"] = json!(set.address(id));
    Ok(view)
}

impl View {
    fn list(&mut self, name: &str, rows: impl Iterator<Item = View>) {
        let (lines, json): (Vec<_>, Vec<_>) = rows.map(|row| (row.lines, row.json)).unzip();
        self.lines.push(format!(
            "{name} ({}){}",
            json.len(),
            if json.is_empty() { "" } else { ":" }
        ));
        self.lines.extend(lines.into_iter().flatten());
        self.json[name] = json.into();
    }

    /// Adds to the first line, and to the JSON.
    fn say(&mut self, key: &str, text: impl Into<String>, json: impl Into<Json>) {
        let text = text.into();
        if !text.is_empty() {
            self.lines[0] += &format!("; {text}");
        }
        self.json[key] = json.into();
    }
}

/// Address, id, kind and name, with every setting in the JSON.
fn row(set: &Set, object: &Object, kind: &str) -> View {
    let (address, id) = (set.address(&object.id), &object.id);
    let props = set.props_of(object).cloned().unwrap_or_default();
    let mut json = json!({"address": address, "id": id.to_string(), "kind": kind});
    for (property, value) in settings(set, object, &props) {
        json[property.name] = match (property.unit, value) {
            (
                Unit::Flag
                | Unit::Text
                | Unit::Number { .. }
                | Unit::Integer { .. }
                | Unit::Denominator,
                _,
            ) => json!(value),
            (Unit::Switch, _) => json!(value.number() != Some(0.0)),
            _ => json!(set.show_value(object, &property.into(), value)),
        };
    }
    let name = set.track(id).map_or(props.name(), |track| &track.name);
    json["name"] = json!(name);
    let label = if name.trim().is_empty() || address.ends_with(name) {
        String::new()
    } else {
        format!(" \"{name}\"")
    };
    let kind = if address.starts_with(kind) && object.kind != ObjectKind::Track {
        String::new()
    } else {
        format!(" {kind}")
    };
    View { lines: vec![format!("{address} {id}{kind}{label}")], json }
}

/// A row, and a line of all its settings.
fn header(set: &Set, object: &Object, kind: &str) -> View {
    let mut view = row(set, object, kind);
    let props = set.props_of(object).cloned().unwrap_or_default();
    view.lines.push(settings_line(set, object, &props, &["name"]));
    view
}

fn settings_line(set: &Set, object: &Object, props: &Props, left_out: &[&str]) -> String {
    let is_split = props.number(property::PAN_MODE) == Some(1.0);
    let is_idle = |property: &Property, value: &Value| {
        value.text() == Some("")
            || (!is_split
                && [property::PAN_MODE, property::PAN_LEFT, property::PAN_RIGHT]
                    .contains(&property))
    };
    let shown = settings(set, object, props).filter(|(property, value)| {
        !left_out.contains(&property.name) && !is_idle(property, value)
    });
    shown
        .map(|(property, value)| {
            format!("{} {}", property.name, set.show_value(object, &property.into(), value))
        })
        .collect::<Vec<_>>()
        .join(", ")
}

fn settings<'a>(
    set: &Set,
    object: &Object,
    props: &'a Props,
) -> impl Iterator<Item = (&'static Property, &'a Value)> + use<'a> {
    Property::writable(set.owner(object))
        .filter_map(|property| Some((property, props.get(property)?)))
}

fn outline(set: &Set) -> View {
    let mut view = row(set, &ObjectKind::Song.with(&Id::song()), "song");
    let shown =
        |property: &Property| set.props.get(property).map(|value| property.unit.format(value));
    view.lines[0] =
        format!("song: {}", shown(property::TEMPO).unwrap_or_else(|| "no tempo".to_owned()));
    let changes = if set.meter_changes.len() > 1 { " at first" } else { "" };
    view.say("meter", format!("{}{changes}", set.meter()), set.meter().to_string());
    if let (Some(root), Some(scale)) = (shown(property::ROOT), shown(property::SCALE_NAME)) {
        view.say("scale", format!("scale setting {root} {scale}"), format!("{root} {scale}"));
    }
    let (meters, end) = (set.meter_map(), set.arrangement_end());
    let extent = if end == Beats::ZERO {
        "empty".to_owned()
    } else {
        meters.format_range(Span::new(Beats::ZERO, end))
    };
    view.say("arrangement_bars", format!("Arrangement {extent}"), meters.bars(end));
    if set.props.get(property::PLAYING).is_some() {
        view.say("transport", set.transport(), set.transport());
    }
    view.list(
        "locators",
        set.locators.iter().map(|locator| locator_row(set, &locator.id, locator.time)),
    );
    view.list("tracks", set.tracks.iter().map(|track| track_row(set, track)));
    let scenes: Vec<View> = set
        .scenes
        .iter()
        .map(|scene| row(set, &ObjectKind::Scene.with(&scene.id), "scene"))
        .collect();
    let is_named = |scene: &&View| {
        scene.json["name"]
            .as_str()
            .is_some_and(|name| !name.trim().is_empty() && name.trim().parse::<u32>().is_err())
    };
    view.lines.push(format!("scenes ({})", scenes.len()));
    view.lines.extend(scenes.iter().filter(is_named).flat_map(|scene| scene.lines.clone()));
    view.json["scenes"] = scenes.into_iter().map(|scene| scene.json).collect();
    if !set.grooves.is_empty() {
        view.list(
            "grooves",
            set.grooves
                .iter()
                .map(|groove| row(set, &ObjectKind::Groove.with(&groove.id), "groove")),
        );
    }
    if let Some(tuning) = set.props.text(property::TUNING) {
        view.say("tuning", format!("tuning {tuning}"), tuning);
    }
    view
}

fn locator_row(set: &Set, id: &Id, time: Beats) -> View {
    let mut view = row(set, &ObjectKind::Locator.with(id), "locator");
    let position = set.meter_map().format_position(time);
    view.say("at", &position, position.as_str());
    // Live's API does not show the tempo's automation.
    if let Some(seconds) = set.seconds_at(time).filter(|_| set.is_saved()) {
        view.say("computed_seconds", format!("{seconds:.2} s, computed"), seconds);
    }
    view
}

fn track_row(set: &Set, track: &Track) -> View {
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

fn track(set: &Set, track: &Track) -> View {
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

fn clip_row(set: &Set, clip: &Clip) -> View {
    let mut view = row(
        set,
        &ObjectKind::Clip.with(&clip.id),
        if clip.kind == ClipKind::Midi { "midi clip" } else { "audio clip" },
    );
    describe_clip(set, clip, &mut view);
    view.say(
        "mute",
        if clip.props.is(property::CLIP_MUTE) { "muted" } else { "" },
        clip.props.is(property::CLIP_MUTE),
    );
    view
}

fn describe_clip(set: &Set, clip: &Clip, view: &mut View) {
    view.say(
        if matches!(clip.place, Place::Slot(_)) { "length" } else { "range" },
        clip.extent(set),
        clip.extent(set),
    );
    view.json["looping"] = json!(clip.region.looping);
    view.json["beats"] = json!(clip.span().unwrap_or(clip.region.body).length());
}

fn clip(set: &Set, track: &Track, clip: &Clip) -> View {
    let mut view = header(
        set,
        &ObjectKind::Clip.with(&clip.id),
        if clip.kind == ClipKind::Midi { "midi clip" } else { "audio clip" },
    );
    describe_clip(set, clip, &mut view);
    if clip.kind != ClipKind::UnwarpedAudio {
        let (meters, region) = (clip.meters(set), clip.region);
        let mut plays = format!(
            "{} its {}",
            if region.looping { "loops" } else { "plays" },
            meters.format_range(region.body)
        );
        if !region.markers.start.same(region.body.start) {
            plays += &format!(", starting at its {}", meters.format_position(region.markers.start));
        }
        view.say("plays", &plays, plays.as_str());
    }
    if let Some(sample) = &clip.sample {
        view.say("sample", format!("sample {}", sample.path), sample.path.as_str());
    }
    let envelopes: Vec<String> = clip
        .envelopes
        .seen()
        .iter()
        .map(|envelope| set.automated_name(&envelope.owner, &envelope.parameter))
        .collect();
    view.lines.extend(
        (!envelopes.is_empty())
            .then(|| format!("envelopes, each read with `parameter`: {}", envelopes.join(", "))),
    );
    view.json["envelopes"] = json!(envelopes);
    if clip.kind == ClipKind::Midi {
        let notes = clip.notes.seen();
        let pads = setwright_plan::pads(track)
            .into_iter()
            .filter(|pad| notes.iter().any(|note| note.pitch == pad.note));
        let pads: Vec<String> =
            pads.map(|pad| format!("{} {}", pitch_name(pad.note), pad.name)).collect();
        view.lines.extend((!pads.is_empty()).then(|| format!("pads: {}", pads.join(", "))));
        if let Some(bars) = super::theory::chords_of(set, track, clip) {
            view.lines.push(format!("chords by bar: {}", bars[..bars.len().min(32)].join(" | ")));
            view.json["chords"] = json!(bars);
        }
        let text = notation::format(notes, clip.meter(set));
        view.lines.push(format!("notes ({}):", notes.len()));
        view.lines.extend(text.lines().map(str::to_owned));
        (view.json["notes"], view.json["note_count"]) = (json!(text), json!(notes.len()));
    }
    view
}

fn device_row(set: &Set, device: &Device) -> View {
    let mut view = row(set, &ObjectKind::Device.with(&device.id), "device");
    let class = if device.class_label == device.props.name() { "" } else { &device.class_label };
    view.say("class", class, device.class_label.as_str());
    view.say("on", if device.is_off() { "off" } else { "" }, !device.is_off());
    view.say(
        "chains",
        if device.chains.is_empty() {
            String::new()
        } else {
            format!("chains: {}", device.chains.len())
        },
        device.chains.len(),
    );
    view
}

fn device(set: &Set, device: &Device) -> View {
    let mut view = device_row(set, device);
    let samples: Vec<&str> = device.samples.iter().map(|sample| sample.name.as_str()).collect();
    view.say(
        "samples",
        if samples.is_empty() { String::new() } else { format!("samples: {}", samples.join(", ")) },
        samples,
    );
    let settings =
        settings_line(set, &ObjectKind::Device.with(&device.id), &device.props, &["name", "on"]);
    view.lines.extend((!settings.is_empty()).then_some(settings));
    if let Some(count) = device.props.number(property::VARIATIONS) {
        view.say(
            "variations",
            if count > 0.0 { format!("variations: {count}") } else { String::new() },
            count,
        );
    }
    if !device.chains.is_empty() {
        view.list("chains", device.chains.iter().map(|chain| chain_row(set, chain)));
    }
    let parameters = device.parameters.seen();
    let rows = parameters.iter().enumerate().map(|(index, parameter)| {
        let details = parameter.details.clone().unwrap_or_default();
        let is_repeated = parameters.iter().filter(|other| other.name == parameter.name).count() > 1;
        let mut line = format!("{}{}: {}", parameter.name, if is_repeated { format!(" (parameter {})", index + 1) } else { String::new() }, parameter.shown());
        if details.items.len() > 2 || details.items.first().is_some_and(|first| first != "Off") {
            line += &format!(" [{}]", details.items.join(" | "));
        }
        let is_locked = parameter.details.is_some() && !details.enabled;
        line += if is_locked { " (locked, as by a macro)" } else if details.automated { " (automated)" } else { "" };
        View { lines: vec![line], json: json!({"name": parameter.name, "value": parameter.shown(), "choices": details.items, "locked": is_locked}) }
    });
    view.list("parameters", rows);
    view
}

fn chain_row(set: &Set, chain: &Chain) -> View {
    let mut view = row(set, &ObjectKind::Chain.with(&chain.id), "chain");
    let pad = chain.pad.map(pitch_name);
    view.say("pad", pad.as_ref().map_or(String::new(), |pad| format!("pad {pad}")), pad);
    let names: Vec<&str> = chain.devices.iter().map(|device| device.props.name()).collect();
    view.say("devices", names.join(" > "), names);
    view
}

fn chain(set: &Set, chain: &Chain) -> View {
    let mut view = header(set, &ObjectKind::Chain.with(&chain.id), "chain");
    view.list("devices", chain.devices.iter().map(|device| device_row(set, device)));
    view
}

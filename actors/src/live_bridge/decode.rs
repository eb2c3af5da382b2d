//! The script's reply to a read, as a Set. A member that raised is left as not read.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use setwright_music::{Beats, Note, Span, sort_notes};
use setwright_set::{
    Automated, Chain, Clip, ClipKind, Device, DeviceKind, Envelope, Groove, Id, Known, Lane,
    LaneProbe, Locator, Owner, Parameter, ParameterDetails, Place, Point, Property, Props, Region,
    Routing, Sample, Scene, Send, Set, Track, TrackKind, Value, property,
};

/// Nothing if the outline itself could not be read, as when a track goes during the read.
pub fn set(song: &Json) -> Option<Set> {
    let scenes = list(&song["scenes"], |scene| {
        Some(Scene { id: id(scene)?, props: props(scene, Owner::Scene) })
    })?;
    let mut locators = list(&song["cue_points"], |cue| {
        Some(Locator {
            id: id(cue)?,
            time: beats(&cue["time"])?,
            props: props(cue, Owner::Locator),
        })
    })?;
    locators.sort_by(|a, b| a.time.0.total_cmp(&b.time.0));
    let returns = list(&song["return_tracks"], id)?;
    let context = Siblings { scenes: &scenes, returns: &returns };
    let mut tracks = list(&song["tracks"], |json| {
        let kind = match (json["is_foldable"].as_bool()?, json["has_midi_input"].as_bool()) {
            (true, _) => TrackKind::Group,
            (false, Some(true)) => TrackKind::Midi,
            (false, _) => TrackKind::Audio,
        };
        context.track(json, kind)
    })?;
    tracks.extend(list(&song["return_tracks"], |json| context.track(json, TrackKind::Return))?);
    tracks.push(context.track(&song["master_track"], TrackKind::Main)?);
    let mut set = Set {
        props: props(song, Owner::Song),
        tracks,
        scenes: scenes.clone(),
        locators,
        takes: items(&song["tracks"])
            .flat_map(|track| {
                items(&track["take_lanes"]).filter_map(|lane| context.take(track, lane))
            })
            .collect(),
        grooves: list(&song["grooves"], |groove| {
            Some(Groove { id: id(groove)?, props: props(groove, Owner::Groove) })
        })
        .unwrap_or_default(),
        lanes: items(&song["lanes"]).filter_map(lane).collect(),
        ..Set::default()
    };
    for member in items(&song["members"]) {
        if let (Some(of), Some(text), Ok(value)) =
            (member["of"].as_str(), member["text"].as_str(), Value::deserialize(&member["value"]))
        {
            set.members.entry(Id::new(of)).or_default().insert(text.to_owned(), value);
        }
    }
    set.derive_typed_names();
    Some(set)
}

struct Siblings<'a> {
    scenes: &'a [Scene],
    returns: &'a [Id],
}

impl Siblings<'_> {
    fn track(&self, json: &Json, kind: TrackKind) -> Option<Track> {
        let sends = list(&json["sends"], Json::as_f64).map(|levels| {
            self.returns
                .iter()
                .zip(levels)
                .map(|(to, level)| Send { to: to.clone(), level })
                .collect()
        });
        let has_mixer = json.get("sends").is_some();
        Some(Track {
            group: id(&json["group_track"]),
            props: props(json, kind.owner()),
            sends: sends.or((has_mixer && kind == TrackKind::Main).then(Vec::new)).into(),
            input: routing(&json["input_route"]).into(),
            output: routing(&json["output_route"]).into(),
            clips: if kind.holds_clips() {
                self.clips(json).into()
            } else {
                Known::Read(Vec::new())
            },
            devices: list(&json["devices"], device).into(),
            ..Track::new(id(json)?, kind, json["name"].as_str()?)
        })
    }

    fn take(&self, track: &Json, lane: &Json) -> Option<Track> {
        Some(Track {
            group: id(track),
            props: props(lane, Owner::Take),
            sends: Known::Read(Vec::new()),
            devices: Known::Read(Vec::new()),
            clips: self.timeline(lane).into(),
            ..Track::new(id(lane)?, TrackKind::Take, lane["name"].as_str()?)
        })
    }

    fn timeline(&self, holder: &Json) -> Option<Vec<Clip>> {
        list(&holder["timeline"], |json| {
            clip(json, Place::Timeline(span(json, "start_time", "end_time")?), self.returns)
        })
    }

    fn clips(&self, track: &Json) -> Option<Vec<Clip>> {
        let slots = track["slots"].as_array().filter(|slots| slots.len() == self.scenes.len())?;
        let filled = slots.iter().zip(self.scenes).filter(|(slot, _)| !slot.is_null());
        let mut clips: Vec<Clip> = filled
            .map(|(slot, scene)| clip(slot, Place::Slot(scene.id.clone()), self.returns))
            .collect::<Option<_>>()?;
        clips.extend(self.timeline(track)?);
        Some(clips)
    }
}

fn clip(json: &Json, place: Place, returns: &[Id]) -> Option<Clip> {
    let kind = match (json["is_midi_clip"].as_bool()?, json[property::WARP.name].as_bool()) {
        (true, _) => ClipKind::Midi,
        (false, Some(false)) => ClipKind::UnwarpedAudio,
        (false, _) => ClipKind::Audio,
    };
    let body = span(json, "loop_start", "loop_end")?;
    let looping = json["looping"].as_bool()?;
    let start = if looping { "start_marker" } else { "loop_start" };
    let region = Region { looping, body, markers: span(json, start, "end_marker")? };
    let shows_envelopes = matches!(place, Place::Slot(_)) && json["has_envelopes"] == true;
    let envelopes = match json.get("envelopes") {
        None if shows_envelopes => Known::NotRead,
        // If Live fails to give them, the clip counts as having envelopes that it does not show.
        read => Known::Read(
            read.filter(|_| shows_envelopes)
                .and_then(|read| list(read, |json| envelope(json, returns)))
                .unwrap_or_default(),
        ),
    };
    let notes = if kind == ClipKind::Midi { list(&json["notes"], note) } else { Some(Vec::new()) }
        .map(|mut notes| {
            sort_notes(&mut notes);
            notes
        });
    let mut props = props(json, Owner::Clip);
    // Asked for and refused, they must not be asked for again.
    if json[property::WARP_MARKERS.name].is_object() {
        props.set(property::WARP_MARKERS, Value::None);
    }
    Some(Clip {
        id: id(json)?,
        kind,
        place,
        region,
        props,
        notes: notes.into(),
        envelopes,
        sample: sample(&json["file_path"]),
    })
}

fn envelope(json: &Json, returns: &[Id]) -> Option<Envelope> {
    let member = json["member"].as_str()?;
    let send = member
        .strip_prefix("mixer_device.sends.")
        .and_then(|index| returns.get(index.parse::<usize>().ok()?));
    let parameter = send
        .filter(|_| json["is_on_track"] == true)
        .map_or_else(|| Automated::Member(member.to_owned()), |to| Automated::Send(to.clone()));
    Some(Envelope {
        owner: Id::new(json["owner"].as_str()?),
        parameter,
        points: Deserialize::deserialize(&json["points"]).ok()?,
    })
}

fn note(row: &Json) -> Option<Note> {
    let (pitch, start, duration, velocity, probability, deviation, release_velocity, muted) =
        Deserialize::deserialize(row).ok()?;
    Some(Note { pitch, start, duration, velocity, probability, deviation, release_velocity, muted })
}

/// The columns are those of the script's `notes.COLUMNS`.
pub fn note_row(note: &Note) -> Json {
    json!([
        note.pitch,
        note.start,
        note.duration,
        note.velocity,
        note.probability,
        note.deviation,
        note.release_velocity,
        note.muted
    ])
}

pub fn note_rows(notes: &[Note]) -> Json {
    notes.iter().map(note_row).collect()
}

fn device(json: &Json) -> Option<Device> {
    let pad_of = |chain: &Json| {
        let on_pad = json["pads"].as_array().and_then(|pads| {
            pads.iter().position(|pad| {
                pad.as_array()
                    .is_some_and(|chains| chains.iter().any(|other| other["id"] == chain["id"]))
            })
        });
        on_pad
            .map(|note| note as u64)
            .or(chain[property::PAD.name].as_u64())
            .and_then(|note| u8::try_from(note).ok())
    };
    let chains = |key: &str| match json.get(key) {
        None => Some(Vec::new()),
        Some(chains) => list(chains, |chain| {
            let (props, is_return) = (props(chain, Owner::Chain), key == "return_chains");
            Some(Chain {
                id: id(chain)?,
                props,
                pad: pad_of(chain).filter(|_| !is_return),
                is_return,
                devices: list(&chain["devices"], device)?,
            })
        }),
    };
    let bare = || {
        let (names, values) =
            (list(&json["names"], Json::as_str)?, list(&json["values"], Json::as_f64)?);
        Some(
            names
                .into_iter()
                .zip(values)
                .enumerate()
                .map(|(index, (name, value))| match json["named"].get(index.to_string()) {
                    Some(named) => parameter(named),
                    None => Parameter { name: name.to_owned(), value, details: None },
                })
                .collect(),
        )
    };
    Some(Device {
        id: id(json)?,
        class: json["class_name"].as_str()?.to_owned(),
        class_label: json["class_display_name"].as_str().unwrap_or_default().to_owned(),
        kind: match json["type"].as_u64() {
            Some(1) => DeviceKind::Instrument,
            Some(2) => DeviceKind::AudioEffect,
            Some(4) => DeviceKind::MidiEffect,
            _ => DeviceKind::Unknown,
        },
        props: props(json, Owner::Device),
        parameters: list(&json["parameters"], |json| Some(parameter(json))).or_else(bare).into(),
        chains: [chains("chains")?, chains("return_chains").unwrap_or_default()].concat(),
        samples: sample(&json["sample"]).into_iter().collect(),
        plugin: None,
        sidechain: id(&json[property::SIDECHAIN.name]),
        source: None,
        is_automated: items(&json["automation"])
            .chain(items(&json["parameters"]).map(|each| &each["automation_state"]))
            .any(|state| state.as_u64() > Some(0)),
    })
}

/// One that cannot be read keeps its place, since parameters are set by position.
fn parameter(json: &Json) -> Parameter {
    let number = |key: &str| json[key].as_f64().unwrap_or_default();
    let details = ParameterDetails {
        min: number("min"),
        max: number("max"),
        label: json["label"].as_str().map(str::to_owned),
        items: list(&json["value_items"], |item| item.as_str().map(str::to_owned))
            .unwrap_or_default(),
        enabled: json["is_enabled"] == true && json["value"].is_number(),
        automated: number("automation_state") > 0.0,
    };
    Parameter {
        name: json["name"].as_str().unwrap_or_default().to_owned(),
        value: number("value"),
        details: Some(details),
    }
}

/// Categories are Live's `Track.RoutingTypeCategory`. A track made in this tick has a blank one.
fn routing(json: &Json) -> Option<Routing> {
    let name = json["display_name"].as_str().filter(|name| !name.is_empty())?;
    Some(match json["category"].as_u64()? {
        3 => Routing::Main,
        4 if id(&json["attached_object"]).is_some() => {
            Routing::Track(id(&json["attached_object"])?)
        }
        5 => Routing::Group,
        6 => Routing::Nowhere,
        _ => Routing::External(name.to_owned()),
    })
}

fn props(json: &Json, owner: Owner) -> Props {
    let read = |property: &'static Property| {
        let value = Value::deserialize(json.get(property.name)?).ok()?;
        // A track made in this tick may show a blank routing.
        let is_blank = !property.resets.is_empty() && value.text() == Some("");
        (!is_blank).then_some((property, value))
    };
    Property::of(owner)
        .filter_map(read)
        .fold(Props::default(), |props, (property, value)| props.with(property, value))
}

fn sample(path: &Json) -> Option<Sample> {
    let path = path.as_str().filter(|path| !path.is_empty())?.replace('\\', "/");
    Some(Sample {
        name: path.rsplit('/').next().unwrap_or_default().to_owned(),
        path,
        relative: None,
    })
}

fn lane(json: &Json) -> Option<(LaneProbe, Lane)> {
    let probe = LaneProbe::deserialize(&json["probe"]).ok()?;
    let points = probe
        .times
        .iter()
        .zip(list(&json["values"], Json::as_f64)?)
        .map(|(time, value)| Point(*time, value, None))
        .collect();
    let samples =
        Envelope { owner: probe.owner.clone(), parameter: probe.parameter.clone(), points };
    Some((
        probe,
        Lane { samples, is_automated: json["state"] != 0, is_overridden: json["state"] == 2 },
    ))
}

fn items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

fn list<'a, T>(json: &'a Json, item: impl Fn(&'a Json) -> Option<T>) -> Option<Vec<T>> {
    json.as_array()?.iter().map(item).collect()
}

fn id(json: &Json) -> Option<Id> {
    json["id"].as_str().map(Id::new)
}

fn beats(json: &Json) -> Option<Beats> {
    json.as_f64().map(Beats)
}

fn span(json: &Json, start: &str, end: &str) -> Option<Span> {
    Some(Span::new(beats(&json[start])?, beats(&json[end])?))
}

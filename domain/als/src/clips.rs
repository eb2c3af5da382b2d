//! A track's Session and Arrangement clips, and their notes.
//!
//! Clips are found by path, never by tag: take lanes, freezing and grooves hold clips too.

use setwright_music::{Beats, Meter, Note, Span, sort_notes};
use setwright_set::{
    Clip, ClipKind, Id, Known, Owner, Place, Props, Region, Scene, Value, property, saved,
};

use crate::reader::{Reader, set_meter};
use crate::xml::Node;

pub const MAIN_SEQUENCER: &str = "DeviceChain/MainSequencer";

/// Session clips by scene, then Arrangement clips by time.
pub fn read(reader: &mut Reader, track: &Id, sequencer: Node, scenes: &[Scene]) -> Vec<Clip> {
    let mut clips = Vec::new();
    for (slot, node) in session(sequencer) {
        let Some(scene) = scenes.get(slot) else {
            reader.warn("a Session clip far below the last scene was left out");
            continue;
        };
        let id = Id::new(format!("{}.{}", track.as_str(), scene.id.as_str()));
        reader.offsets.insert(id.clone(), node.offset());
        clips.extend(read_clip(reader, id, node, Place::Slot(scene.id.clone())));
    }
    let prefix = format!("{}.c", track.as_str());
    let mut timeline = Vec::new();
    for (index, node) in arrangement(sequencer).enumerate() {
        let Some(span) = span(reader, node, "CurrentStart", "CurrentEnd") else {
            reader.warn("an Arrangement clip with no usable start and end was left out");
            continue;
        };
        let id = reader.id(&prefix, node, index);
        let clip = read_clip(reader, id, node, Place::Timeline(span));
        timeline.extend(clip.map(|clip| (span.start.0, clip)));
    }
    timeline.sort_by(|a, b| a.0.total_cmp(&b.0));
    clips.extend(timeline.into_iter().map(|(_, clip)| clip));
    clips
}

/// Each clip with the position of its slot, which is what ties it to a scene.
pub fn session(sequencer: Node) -> impl Iterator<Item = (usize, Node)> {
    let slots = sequencer.list("ClipSlotList").enumerate();
    slots.filter_map(|(slot, node)| Some((slot, node.list("ClipSlot/Value").find(is_clip)?)))
}

pub fn arrangement(sequencer: Node) -> impl Iterator<Item = Node> {
    let midi = sequencer.list("ClipTimeable/ArrangerAutomation/Events");
    midi.chain(sequencer.list("Sample/ArrangerAutomation/Events")).filter(is_clip)
}

pub fn takes(track: Node) -> impl Iterator<Item = Node> {
    let lanes = track.list("TakeLanes/TakeLanes");
    lanes.flat_map(|lane| lane.list("ClipAutomation/Events")).filter(is_clip)
}

pub fn stored_notes(clip: Node) -> usize {
    clip.list("Notes/KeyTracks").map(|key| note_events(key).count()).sum()
}

fn is_clip(node: &Node) -> bool {
    node.is("MidiClip") || node.is("AudioClip")
}

fn note_events(key_track: Node) -> impl Iterator<Item = Node> {
    key_track.list("Notes").filter(|event| event.is("MidiNoteEvent"))
}

fn read_clip(reader: &mut Reader, id: Id, node: Node, place: Place) -> Option<Clip> {
    let kind = match (node.name(), reader.flag(node, "IsWarped")) {
        ("MidiClip", _) => ClipKind::Midi,
        (_, Some(false)) => ClipKind::UnwarpedAudio,
        _ => ClipKind::Audio,
    };
    let region = region(reader, node, kind).or_else(|| {
        reader.warn("a clip has no usable loop; it is taken to play once from its start");
        let length = span(reader, node, "CurrentStart", "CurrentEnd").map(Span::length);
        Some(Region::once(Span::new(Beats::ZERO, length?)))
    });
    let Some(region) = region else {
        reader.warn("a Session clip with no usable length was left out");
        return None;
    };
    if let Some(is_on) = reader.flag(node, "Fade").filter(|_| node.child("Fades").is_some()) {
        let mut edge_fades = |edge: &str| {
            reader.flag(node, &format!("Fades/IsDefaultFade{edge}")) == Some(true)
                || reader.number(node, &format!("Fades/Fade{edge}Length")) > Some(0.0)
        };
        let both_fade = is_on && edge_fades("In") && edge_fades("Out");
        reader.member(&id, saved::FADES, both_fade);
    }
    Some(Clip {
        id,
        kind,
        place,
        region,
        props: props(reader, node),
        notes: Known::Read(notes(reader, node)),
        envelopes: Known::NotRead,
        sample: node.child("SampleRef").and_then(|node| reader.sample(node)),
    })
}

fn span(reader: &mut Reader, node: Node, start: &str, end: &str) -> Option<Span> {
    let span = Span::new(reader.beats(node, start)?, reader.beats(node, end)?);
    (span.start <= span.end).then_some(span)
}

fn region(reader: &mut Reader, node: Node, kind: ClipKind) -> Option<Region> {
    let body = span(reader, node, "Loop/LoopStart", "Loop/LoopEnd")?;
    let looping = reader.flag(node, "Loop/LoopOn") == Some(true);
    if !looping || kind == ClipKind::UnwarpedAudio {
        return Some(Region::once(body));
    }
    // Whoever unrolls a loop relies on its having a length.
    if !body.start.before(body.end) {
        return None;
    }
    let start = body.start + reader.beats(node, "Loop/StartRelative").unwrap_or_default();
    let end = reader.beats(node, "Loop/OutMarker").unwrap_or(body.end);
    Some(Region { looping, body, markers: Span::new(start, end) })
}

fn props(reader: &mut Reader, node: Node) -> Props {
    let mut props = reader.table_props(Owner::Clip, node);
    props.set(property::NAME, Value::Text(node.text_at("Name").unwrap_or_default().into()));
    let has_envelopes = node.list("Envelopes/Envelopes").next().is_some();
    props.set(property::HAS_ENVELOPES, Value::Bool(has_envelopes));
    let meter = node.at("TimeSignature/TimeSignatures/*").and_then(|signature| {
        Meter::new(signature.integer_at("Numerator")?, signature.integer_at("Denominator")?)
    });
    if let Some(meter) = meter {
        set_meter(&mut props, meter);
    }
    props
}

fn notes(reader: &mut Reader, clip: Node) -> Vec<Note> {
    let mut notes = Vec::new();
    for key in clip.list("Notes/KeyTracks") {
        let pitch = key.integer_at("MidiKey").filter(|pitch| (0..128).contains(pitch));
        for event in note_events(key) {
            match pitch.and_then(|pitch| note(reader, pitch as u8, event)) {
                Some(note) => notes.push(note),
                None => reader.warn("a note with no usable pitch, time or length was left out"),
            }
        }
    }
    sort_notes(&mut notes);
    notes
}

/// Which attributes a note has varies by version, and Live 12.2 leaves defaults out.
fn note(reader: &mut Reader, pitch: u8, event: Node) -> Option<Note> {
    let mut note = Note::new(pitch, Beats::ZERO, Beats::ZERO);
    let (mut start, mut duration) = (None, None);
    for (name, text) in event.attributes() {
        let mut set = |field: &mut f32, least: f64, most: f64| {
            if let Some(number) = reader.parse(name, &text) {
                *field = number.clamp(least, most) as f32;
            }
        };
        match name {
            "Velocity" => set(&mut note.velocity, 1.0, 127.0),
            "OffVelocity" => set(&mut note.release_velocity, 0.0, 127.0),
            "VelocityDeviation" => set(&mut note.deviation, -127.0, 127.0),
            "Probability" => set(&mut note.probability, 0.0, 1.0),
            "Time" => start = reader.parse(name, &text),
            "Duration" => duration = reader.parse(name, &text).filter(|length| *length >= 0.0),
            "IsEnabled" => note.muted = text == "false",
            _ => {}
        }
    }
    Some(Note { start: Beats(start?), duration: Beats(duration?), ..note })
}

//! The tracks of a set: their order, groups, mixers, sends and routing.

use std::collections::HashMap;

use setwright_set::units::fader;
use setwright_set::{
    Automated, DeviceKind, Id, Known, Props, Routing, Scene, Send, Track, TrackKind, Value,
    property, return_letter, saved,
};

use crate::automation::Lanes;
use crate::error::tag;
use crate::limits::MAX_GROUP_DEPTH;
use crate::racks::{self, DeviceNode};
use crate::reader::{Reader, locate, position};
use crate::xml::Node;
use crate::{clips, devices};

pub const VOLUME: &str = "DeviceChain/Mixer/Volume/Manual";
/// On while the track is not muted.
pub const SPEAKER: &str = "DeviceChain/Mixer/Speaker/Manual";

/// Each as Live's API calls it, with its element in a mixer.
pub const MIXER_LANES: [(&str, &str); 4] = [
    ("mixer_device.volume", "Volume"),
    ("mixer_device.panning", "Pan"),
    (saved::ACTIVATOR_LANE, "Speaker"),
    (saved::TEMPO_LANE, "Tempo"),
];

/// A track and the element that it is read from.
pub struct Source<'a> {
    pub node: Node<'a>,
    pub track: Track,
}

/// Every track in Live's order, with only its id, kind, name and group filled in. Tracks refer to
/// each other, so all of them need ids before any is read in full.
pub fn list<'a>(reader: &mut Reader, song: Node<'a>) -> Vec<Source<'a>> {
    let mut found = Vec::new();
    for node in reader.require(song, "Tracks").into_iter().flat_map(Node::children) {
        match node.name() {
            "MidiTrack" => found.push((node, TrackKind::Midi)),
            "AudioTrack" => found.push((node, TrackKind::Audio)),
            "GroupTrack" => found.push((node, TrackKind::Group)),
            "ReturnTrack" => found.push((node, TrackKind::Return)),
            other => {
                reader.warn(format_args!("a track of unknown kind {} was left out", tag(other)))
            }
        }
    }
    found.sort_by_key(|&(_, kind)| kind == TrackKind::Return);
    let numbered = found.partition_point(|&(_, kind)| kind.is_numbered());

    let mut open_groups: HashMap<i64, (Id, usize)> = HashMap::new();
    let mut sources = Vec::new();
    for (index, (node, kind)) in found.into_iter().enumerate() {
        let name = shown_name(node, kind, index, numbered);
        let mut track = Track::new(reader.id("t", node, index), kind, &name);
        let number = node.attribute("Id").and_then(|id| id.parse::<i64>().ok());
        let mut depth = 0;
        reader.in_track(&name, |reader| {
            // Only a group above a track can hold it, which also rules out cycles.
            if let Some(group) = node.integer_at("TrackGroupId").filter(|&group| group >= 0) {
                match open_groups.get(&group) {
                    None => reader
                        .warn(format_args!("no group {group} lies above it; read as ungrouped")),
                    Some((_, MAX_GROUP_DEPTH)) => reader.warn(format_args!(
                        "its groups nest past the limit of {MAX_GROUP_DEPTH}; read as ungrouped"
                    )),
                    Some((id, above)) => (track.group, depth) = (Some(id.clone()), above + 1),
                }
            }
            match number {
                Some(number) if reader.track_ids.contains_key(&number) => {
                    reader.warn(format_args!("its Id {number} is also another track's"));
                }
                Some(number) => drop(reader.track_ids.insert(number, track.id.clone())),
                None => {}
            }
        });
        if let (TrackKind::Group, Some(number)) = (kind, number) {
            open_groups.insert(number, (track.id.clone(), depth));
        }
        sources.push(Source { node, track });
    }
    match song.child("MainTrack").or_else(|| song.child("MasterTrack")) {
        Some(node) => {
            let name = shown_name(node, TrackKind::Main, 0, 0);
            let track = Track { name, ..bare_main() };
            reader.offsets.insert(track.id.clone(), node.offset());
            sources.push(Source { node, track });
        }
        None => reader.warn("the set has no main track, so its tempo and meter are unknown"),
    }
    sources
}

/// The main track of a Set whose file has none.
pub fn bare_main() -> Track {
    Track::new(Id::new("main"), TrackKind::Main, "Main")
}

/// Reads the rest of a track that came from [`list`].
pub fn fill(reader: &mut Reader, source: &mut Source, scenes: &[Scene], returns: &[Id]) {
    let Source { node, track } = source;
    let node = *node;
    let lanes = Lanes::of(node);
    track.props = props(reader, node, &lanes, track.kind);
    let devices = devices::read_list(reader, &lanes, &track.id, device_nodes(node));
    track.devices = Known::Read(devices);
    mixer_lanes(reader, node, &lanes, &track.id, returns);
    track.clips = match track.kind.holds_clips() {
        true => reader
            .require(node, clips::MAIN_SEQUENCER)
            .map(|sequencer| clips::read(reader, &track.id, sequencer, scenes))
            .into(),
        false => Known::Read(Vec::new()),
    };
    if reader.require(node, VOLUME).is_some() {
        let returns = if track.kind == TrackKind::Main { &[] } else { returns };
        track.sends = Known::Read(sends(reader, node, returns));
    }

    // A file keeps both audio and MIDI routing on every track; Live shows the pair in use.
    track.input = match track.kind {
        TrackKind::Midi => routing(reader, node, "MidiInputRouting", track),
        TrackKind::Audio => routing(reader, node, "AudioInputRouting", track),
        _ => Known::Read(Routing::Nowhere),
    };
    let puts_out_midi = track.kind == TrackKind::Midi
        && track.devices.seen().iter().all(|device| device.kind == DeviceKind::MidiEffect);
    let output = if puts_out_midi { "MidiOutputRouting" } else { "AudioOutputRouting" };
    track.output = routing(reader, node, output, track);
}

pub fn device_nodes(track: Node) -> impl Iterator<Item = DeviceNode> {
    let list = locate(track, "DeviceChain/DeviceChain/Devices");
    list.into_iter().flat_map(Node::children).map(DeviceNode::new)
}

/// The number in a routing target such as `Track.27/TrackIn`.
pub fn track_number(target: &str) -> Option<i64> {
    target.strip_prefix("Track.")?.split('/').next()?.parse().ok()
}

/// Live 8 saves no automatic names, so they are made up here as Live makes them.
fn shown_name(node: Node, kind: TrackKind, index: usize, numbered: usize) -> String {
    let stored = racks::stored_name(node);
    match kind {
        _ if !stored.is_empty() || node.at("Name/EffectiveName").is_some() => stored,
        TrackKind::Midi => format!("{}-MIDI", index + 1),
        TrackKind::Audio => format!("{}-Audio", index + 1),
        TrackKind::Group => format!("{}-Group", index + 1),
        TrackKind::Return => format!("{}-Return", return_letter(index - numbered)),
        TrackKind::Main | TrackKind::Take => node.name().trim_end_matches("Track").into(),
    }
}

fn mixer_lanes<'a>(
    reader: &mut Reader,
    track: Node<'a>,
    lanes: &Lanes<'a>,
    id: &Id,
    returns: &[Id],
) {
    let Some(mixer) = locate(track, "DeviceChain/Mixer") else { return };
    for (member, tag) in MIXER_LANES {
        let Some(node) = mixer.child(tag) else { continue };
        let value = |saved| if tag == "Volume" { position(&fader::VOLUME, saved) } else { saved };
        lanes.read(reader, node, id, || Automated::Member(member.to_owned()), value);
    }
    for (holder, to) in mixer.list("Sends").zip(returns) {
        let Some(node) = holder.child("Send") else { continue };
        let value = |gain| position(&fader::SEND, gain);
        lanes.read(reader, node, id, || Automated::Send(to.clone()), value);
    }
}

fn props<'a>(reader: &mut Reader, node: Node<'a>, lanes: &Lanes<'a>, kind: TrackKind) -> Props {
    let mut props = reader.table_props(kind.owner(), node);
    let sounding = reader.flag(node, SPEAKER);
    if let Some(sounding) = sounding.filter(|_| kind != TrackKind::Main) {
        props.set(property::MUTE, Value::Bool(!sounding));
    }
    for (property, path) in [
        (property::VOLUME_AUTOMATION, "DeviceChain/Mixer/Volume"),
        (property::PAN_AUTOMATION, "DeviceChain/Mixer/Pan"),
    ] {
        let events = locate(node, path).and_then(|parameter| lanes.events(parameter));
        props.set(property, Value::Int(events.is_some().into()));
    }
    if let Some(slot) = node.integer_at("SavedPlayingSlot").filter(|_| kind.holds_clips()) {
        props.set(property::PLAYING_SLOT, Value::Int(slot));
        // Inferred: -1 follows the Arrangement. Launching a scene leaves -2 on the tracks it stops.
        props.set(property::TRACK_OVERRIDE, Value::Bool(slot != -1));
    }
    props
}

fn sends(reader: &mut Reader, node: Node, returns: &[Id]) -> Vec<Send> {
    let holders = || node.list("DeviceChain/Mixer/Sends");
    let count = holders().count();
    if count < returns.len() {
        reader.warn(format_args!("it has {count} sends for {} returns", returns.len()));
    }
    let send = |(holder, to): (Node, &Id)| {
        let gain = reader.number(holder, "Send/Manual")?;
        Some(Send { to: to.clone(), level: position(&fader::SEND, gain) })
    };
    holders().zip(returns).filter_map(send).collect()
}

fn routing(reader: &mut Reader, node: Node, element: &str, track: &Track) -> Known<Routing> {
    let Some(routing) = locate(node, "DeviceChain").and_then(|chain| chain.child(element)) else {
        return Known::NotRead;
    };
    let Some(target) = routing.text_at("Target") else { return Known::NotRead };
    let (_, place) = target.split_once('/').unwrap_or_default();
    let label = routing.text_at("UpperDisplayString").filter(|label| !label.is_empty());
    Known::Read(match (place.split('/').next().unwrap_or_default(), track_number(place)) {
        (_, Some(number)) => match reader.track_ids.get(&number) {
            Some(id) => Routing::Track(id.clone()),
            None => {
                reader.warn(format_args!("its {element} names track {number}, which is missing"));
                Routing::Nowhere
            }
        },
        ("None" | "", _) => Routing::Nowhere,
        ("GroupTrack", _) if track.group.is_some() => Routing::Group,
        ("GroupTrack" | "Master" | "Main", _) if label.as_deref() != Some("Resampling") => {
            Routing::Main
        }
        _ => Routing::External(label.as_deref().unwrap_or(place).to_owned()),
    })
}

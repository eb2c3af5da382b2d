//! A `LiveSet`, the content of an `.als` or an `.alc`: the song, its scenes and its locators.

use setwright_music::{Beats, Meter, SCALE_NAMES};
use setwright_set::{
    Id, Known, Locator, Owner, Props, Scene, Set, TrackKind, Value, property, saved,
};

use crate::reader::{Detail, Reader, set_meter};
use crate::summary::{Origin, SetSummary};
use crate::tracks::{self, Source};
use crate::xml::Node;
use crate::{automation, clips};

/// How far below the last scene a stray Session clip is still kept.
const MAX_ADDED_SCENES: usize = 1000;

/// Tempo and meter as the main track holds them: a setting, and any automation of it.
#[derive(Default)]
pub struct Timing {
    pub tempo: Option<f64>,
    pub tempo_events: Vec<(f64, f64)>,
    pub meter: Option<Meter>,
    pub meter_events: Vec<(Beats, Meter)>,
}

pub fn read(reader: &mut Reader, song: Node, origin: Origin) -> (Set, SetSummary) {
    let mut sources = tracks::list(reader, song);
    let scenes = scenes(reader, song, &sources);
    let of_kind = |kind| sources.iter().filter(move |source| source.track.kind == kind);
    let returns: Vec<Id> = of_kind(TrackKind::Return).map(|each| each.track.id.clone()).collect();
    let main = of_kind(TrackKind::Main).next().map(|source| source.node);
    let timing = main.map(|main| timing(reader, main)).unwrap_or_default();
    for source in &mut sources {
        let name = source.track.name.clone();
        reader.in_track(&name, |reader| tracks::fill(reader, source, &scenes, &returns));
    }
    let (nodes, mut tracks): (Vec<_>, Vec<_>) =
        sources.into_iter().map(|source| (source.node, source.track)).unzip();
    if main.is_none() {
        tracks.push(tracks::bare_main());
    }

    let mut props = reader.table_props(Owner::Song, song);
    set_scale(reader, &mut props, song);
    let overridden = tracks.iter().any(|track| track.props.is(property::TRACK_OVERRIDE));
    props.set(property::SESSION_OVERRIDE, Value::Bool(overridden));
    let mut set = Set { props, tracks, scenes, locators: locators(reader, song), ..Set::default() };
    timing.apply(&mut set);
    reader.offsets.insert(Id::song(), song.offset());
    for (switch, id) in song.list("SendsPre").zip(&returns) {
        reader.member(id, saved::PRE_FADER, switch.value().as_deref() == Some("true"));
    }
    if reader.detail == Detail::Everything {
        set.members = std::mem::take(&mut reader.members);
        set.automation = Known::Read(std::mem::take(&mut reader.lanes));
    }
    set.derive_typed_names();
    let summary = SetSummary::new(origin, &set, &nodes, &timing);
    (set, summary)
}

impl Timing {
    /// Bars are counted from the meter at beat 0, whatever the setting was when the file was saved.
    pub fn apply(&self, set: &mut Set) {
        if let Some(tempo) = self.tempo {
            set.props.set(property::TEMPO, Value::Float(tempo));
        }
        let mut first = self.meter;
        for &(time, meter) in &self.meter_events {
            if !Beats::ZERO.before(time) {
                first = Some(meter);
                continue;
            }
            set.meter_changes.pop_if(|(earlier, _)| earlier.same(time));
            if set.meter_changes.last().map(|change| change.1).or(first) != Some(meter) {
                set.meter_changes.push((time, meter));
            }
        }
        if let Some(meter) = first {
            set_meter(&mut set.props, meter);
        }
    }
}

fn timing(reader: &mut Reader, main: Node) -> Timing {
    let mut read = |path: &str| {
        let manual = format!("{path}/Manual");
        let setting = reader.require(main, &manual).and_then(|_| reader.number(main, &manual));
        (setting, automation::points(reader, main, path))
    };
    let (tempo, tempo_events) = read("DeviceChain/Mixer/Tempo");
    let (meter, meter_events) = read("DeviceChain/Mixer/TimeSignature");
    if let Some(tempo) = tempo.filter(|tempo| *tempo <= 0.0) {
        reader.warn(format_args!("the tempo is {tempo}; ignored"));
    }
    Timing {
        tempo: tempo.filter(|tempo| *tempo > 0.0),
        tempo_events,
        meter: meter.and_then(|code| reader.meter(code)),
        meter_events: meter_events
            .into_iter()
            .filter_map(|(time, code)| Some((Beats(time), reader.meter(code)?)))
            .collect(),
    }
}

/// From Live 12.1 a scale is saved as its position in Live's menu, and before that by name.
fn set_scale(reader: &mut Reader, props: &mut Props, song: Node) {
    let Some(scale) = song.child("ScaleInformation") else { return };
    let root = scale.integer_at("Root").or_else(|| scale.integer_at("RootNote"));
    if let Some(root) = root {
        props.set(property::ROOT, Value::Int(root.rem_euclid(12)));
    }
    let Some(saved) = scale.text_at("Name").filter(|name| !name.is_empty()) else { return };
    match saved.parse::<usize>().map_or(Some(&*saved), |index| SCALE_NAMES.get(index).copied()) {
        Some(name) => props.set(property::SCALE_NAME, Value::Text(name.into())),
        None => reader.warn(format_args!("scale number {saved} is not one that Live 12 has")),
    }
}

fn scenes(reader: &mut Reader, song: Node, tracks: &[Source]) -> Vec<Scene> {
    let nodes = song.list("Scenes").chain(song.list("SceneNames"));
    let read =
        |(index, node)| Scene { id: reader.id("s", node, index), props: scene(reader, node) };
    let mut scenes: Vec<Scene> = nodes.enumerate().map(read).collect();

    let sequencers = tracks.iter().filter_map(|source| source.node.at(clips::MAIN_SEQUENCER));
    let needed = sequencers.flat_map(clips::session).map(|(slot, _)| slot + 1).max().unwrap_or(0);
    if needed > scenes.len() {
        reader.warn("there are Session clips below the last scene; unnamed scenes were added");
        scenes.extend((scenes.len()..needed).take(MAX_ADDED_SCENES).map(|index| Scene {
            id: Id::new(format!("sx{index}")),
            props: Props::default().with(property::NAME, Value::Text(String::new())),
        }));
    }
    scenes
}

/// Live's API gives -1 for a scene's tempo and meter while they are switched off.
fn scene(reader: &mut Reader, node: Node) -> Props {
    let name = node.text_at("Name").or_else(|| node.value()).unwrap_or_default();
    let mut setting = |switch: &str, path: &str| {
        reader.flag(node, switch).filter(|&on| on).and_then(|_| reader.number(node, path))
    };
    let tempo = setting("IsTempoEnabled", "Tempo");
    let meter = setting("IsTimeSignatureEnabled", "TimeSignatureId");
    let meter = meter.and_then(|code| reader.meter(code));
    let (numerator, denominator) =
        meter.map_or((-1, -1), |meter| (meter.numerator.into(), meter.denominator.into()));
    reader
        .table_props(Owner::Scene, node)
        .with(property::NAME, Value::Text(name.into()))
        .with(property::SCENE_TEMPO, Value::Float(tempo.unwrap_or(-1.0)))
        .with(property::SCENE_NUMERATOR, Value::Int(numerator))
        .with(property::SCENE_DENOMINATOR, Value::Int(denominator))
}

fn locators(reader: &mut Reader, song: Node) -> Vec<Locator> {
    let read = |(index, node): (usize, Node)| {
        let Some(time) = reader.beats(node, "Time") else {
            reader.warn("a locator with no usable time was left out");
            return None;
        };
        let props = reader.table_props(Owner::Locator, node);
        Some(Locator { id: reader.id("l", node, index), time, props })
    };
    let mut locators: Vec<_> =
        song.list("Locators/Locators").enumerate().filter_map(read).collect();
    locators.sort_by(|a, b| a.time.0.total_cmp(&b.time.0));
    locators
}

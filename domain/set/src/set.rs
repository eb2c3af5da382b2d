//! The Set, its scenes and its locators.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use setwright_music::{Beats, Meter, MeterMap, Span};

use crate::{
    Clip, Device, Envelope, Id, Known, Lane, LaneProbe, Props, Sample, Track, TrackKind, Value,
    property,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Set {
    pub props: Props,
    /// In Live's order: tracks and groups, then returns, then main.
    pub tracks: Vec<Track>,
    pub scenes: Vec<Scene>,
    /// In order of time.
    pub locators: Vec<Locator>,
    /// Only a file shows these: Live's API gives just the signature at the playhead.
    pub meter_changes: Vec<(Beats, Meter)>,
    /// Take lanes, each with its track as its `group`.
    pub takes: Vec<Track>,
    pub grooves: Vec<Groove>,
    /// What [`crate::Scope::members`] asked for and Live gave, by object and path.
    pub members: BTreeMap<Id, BTreeMap<String, Value>>,
    pub lanes: Vec<(LaneProbe, Lane)>,
    /// Every Arrangement lane, whole. Only a file shows these.
    #[serde(default)]
    pub automation: Known<Vec<Envelope>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub id: Id,
    pub props: Props,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Groove {
    pub id: Id,
    pub props: Props,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Locator {
    pub id: Id,
    pub time: Beats,
    pub props: Props,
}

impl Set {
    pub fn meter(&self) -> Meter {
        self.props.meter().unwrap_or(Meter::COMMON)
    }

    pub fn meter_map(&self) -> MeterMap {
        MeterMap::new(self.meter(), &self.meter_changes)
    }

    pub fn track(&self, id: &Id) -> Option<&Track> {
        self.tracks.iter().chain(&self.takes).find(|track| &track.id == id)
    }

    pub fn track_mut(&mut self, id: &Id) -> Option<&mut Track> {
        self.tracks.iter_mut().chain(&mut self.takes).find(|track| &track.id == id)
    }

    /// MIDI, audio and group tracks: those that Live numbers.
    pub fn numbered_tracks(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.kind.is_numbered())
    }

    pub fn returns(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.kind == TrackKind::Return)
    }

    pub fn main(&self) -> Option<&Track> {
        self.tracks.iter().find(|track| track.kind == TrackKind::Main)
    }

    /// The groups that hold a track, innermost first.
    pub fn groups_above<'a>(&'a self, track: &'a Track) -> impl Iterator<Item = &'a Track> {
        let parent = |track: &Track| self.track(track.group.as_ref()?);
        // A damaged file can make groups hold each other.
        std::iter::successors(parent(track), move |group| parent(group)).take(self.tracks.len())
    }

    /// Every track inside a group, at any depth.
    pub fn members<'a>(&'a self, group: &'a Id) -> impl Iterator<Item = &'a Track> {
        self.tracks
            .iter()
            .filter(move |track| self.groups_above(track).any(|above| &above.id == group))
    }

    pub fn scene_index(&self, id: &Id) -> Option<usize> {
        self.scenes.iter().position(|scene| &scene.id == id)
    }

    pub fn locator(&self, id: &Id) -> Option<&Locator> {
        self.locators.iter().find(|locator| &locator.id == id)
    }

    pub fn clips(&self) -> impl Iterator<Item = (&Track, &Clip)> {
        self.tracks
            .iter()
            .flat_map(|track| track.clips.seen().iter().map(move |clip| (track, clip)))
    }

    pub fn clips_and_takes(&self) -> impl Iterator<Item = (&Track, &Clip)> {
        let in_takes =
            self.takes.iter().flat_map(|take| take.timeline().map(move |clip| (take, clip)));
        self.clips().chain(in_takes)
    }

    pub fn takes_of<'a>(&'a self, track: &'a Id) -> impl Iterator<Item = &'a Track> {
        self.takes.iter().filter(move |take| take.group.as_ref() == Some(track))
    }

    /// The track itself, or the one that holds this clip, device or chain.
    pub fn track_of(&self, id: &Id) -> Option<&Track> {
        let holds =
            |device: &Device| &device.id == id || device.chains.iter().any(|chain| &chain.id == id);
        self.track(id)
            .or_else(|| self.clip(id).map(|(track, _)| track))
            .or_else(|| self.devices().find(|(_, device)| holds(device)).map(|(track, _)| track))
    }

    pub fn member(&self, on: &Id, path: &str) -> Option<&Value> {
        self.members.get(on)?.get(path)
    }

    pub fn clip(&self, id: &Id) -> Option<(&Track, &Clip)> {
        self.clips_and_takes().find(|(_, clip)| &clip.id == id)
    }

    pub fn clip_mut(&mut self, id: &Id) -> Option<&mut Clip> {
        self.tracks
            .iter_mut()
            .chain(&mut self.takes)
            .flat_map(|track| track.clips.seen_mut())
            .find(|clip| &clip.id == id)
    }

    /// Devices at every depth of rack.
    pub fn devices(&self) -> impl Iterator<Item = (&Track, &Device)> {
        self.tracks.iter().flat_map(|track| track.all_devices().map(move |device| (track, device)))
    }

    /// The files that its clips and devices play.
    pub fn samples(&self) -> BTreeSet<Sample> {
        let in_clips = self.clips().filter_map(|(_, clip)| clip.sample.as_ref());
        in_clips.chain(self.devices().flat_map(|(_, device)| &device.samples)).cloned().collect()
    }

    /// Such as "stopped at bar 9, looping bars 1-8". Only a running Live has a transport.
    pub fn transport(&self) -> String {
        let (meters, time) =
            (self.meter_map(), |property| Beats(self.props.number(property).unwrap_or_default()));
        let is_recording =
            self.props.is(property::RECORDING) || self.props.is(property::SESSION_RECORDING);
        let state = match self.props.is(property::PLAYING) {
            true if is_recording => "recording",
            true => "playing",
            false => "stopped",
        };
        let sixteenth = Beats((time(property::PLAYHEAD).0 * 4.0).round() / 4.0);
        let mut text = format!("{state} at {}", meters.format_position(sixteenth));
        if self.props.is(property::LOOP) {
            let start = time(property::LOOP_START);
            text += &format!(
                ", looping {}",
                meters.format_range(Span::new(start, start + time(property::LOOP_LENGTH)))
            );
        }
        if self.props.is(property::SESSION_OVERRIDE) {
            text += ", with Session clips overriding the Arrangement";
        }
        text
    }

    /// Where the last Arrangement clip that was read ends.
    pub fn arrangement_end(&self) -> Beats {
        self.clips()
            .filter_map(|(_, clip)| clip.span())
            .fold(Beats::ZERO, |end, span| end.max(span.end))
    }
}

impl Props {
    /// The time signature of a song, clip or scene that has one.
    pub fn meter(&self) -> Option<Meter> {
        Meter::new(
            self.number(property::NUMERATOR)? as i64,
            self.number(property::DENOMINATOR)? as i64,
        )
    }

    /// The name, or nothing for an object that has none.
    pub fn name(&self) -> &str {
        self.text(property::NAME).unwrap_or_default()
    }
}

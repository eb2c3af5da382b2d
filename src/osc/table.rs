//! What a surface can reach: each kind of object with its members. What the table of properties
//! can write as one plain value is reached too, by Live's name or by ours.

use serde_json::Value as Json;
use setwright_actors::live_bridge::surface::{Query, Step, Way};
use setwright_plan::Gesture;
use setwright_set::{Owner, Property, Scope};

use super::order::Order;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Song,
    Track,
    Return,
    Main,
    Slot,
    Clip,
    Scene,
    Device,
}

/// By the names in AbletonOSC's addresses; the last two are ours.
pub const KINDS: [(&str, Kind); 8] = [
    ("song", Kind::Song),
    ("track", Kind::Track),
    ("clip_slot", Kind::Slot),
    ("clip", Kind::Clip),
    ("scene", Kind::Scene),
    ("device", Kind::Device),
    ("return", Kind::Return),
    ("main", Kind::Main),
];

/// Members beyond the table of properties, by Live's names.
struct Members {
    read: &'static str,
    written: &'static str,
    /// Written, but part of the playing and not of the set, so not journaled.
    played: &'static str,
}

impl Kind {
    fn members(self) -> Members {
        let (read, written, played) = match self {
            Kind::Song => (
                "can_redo can_undo is_playing song_length session_record_status",
                "loop_start loop_length",
                "back_to_arranger current_song_time nudge_down nudge_up record_mode session_record",
            ),
            Kind::Track | Kind::Return | Kind::Main => (
                "can_be_armed fired_slot_index has_audio_input has_audio_output has_midi_input has_midi_output is_foldable is_grouped is_visible output_meter_level output_meter_left output_meter_right playing_slot_index",
                "color fold_state",
                "",
            ),
            Kind::Slot => (
                "has_clip controls_other_clips is_group_slot is_playing is_triggered playing_status will_record_on_start",
                "has_stop_button",
                "",
            ),
            Kind::Clip => (
                "end_time file_path gain_display_string has_groove is_midi_clip is_audio_clip is_overdubbing is_playing is_recording is_triggered length playing_position sample_length start_time will_record_on_start",
                "color end_marker loop_end loop_start looping position start_marker warping",
                "",
            ),
            Kind::Scene => {
                ("is_empty is_triggered", "color tempo_enabled time_signature_enabled", "")
            }
            Kind::Device => ("class_name type", "", ""),
        };
        Members { read, written, played }
    }

    fn rows(self) -> impl Iterator<Item = &'static Property> {
        let owner = match self {
            Kind::Song => Some(Owner::Song),
            Kind::Track => Some(Owner::Track),
            Kind::Return => Some(Owner::Return),
            Kind::Main => Some(Owner::Main),
            Kind::Slot => None,
            Kind::Clip => Some(Owner::Clip),
            Kind::Scene => Some(Owner::Scene),
            Kind::Device => Some(Owner::Device),
        };
        let is_plain = |row: &&Property| {
            row.via.is_none()
                && row.classes.is_empty()
                && row.unit != setwright_set::units::Unit::Object
        };
        owner.into_iter().flat_map(Property::writable).filter(is_plain)
    }

    /// Live's names.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let Members { read, written, played } = self.members();
        [read, written, played]
            .into_iter()
            .flat_map(str::split_whitespace)
            .chain(self.rows().map(live_name))
    }

    /// What its ids count.
    pub fn ids(self) -> &'static [&'static str] {
        match self {
            Kind::Song | Kind::Main => &[],
            Kind::Track => &["the track"],
            Kind::Return => &["the return"],
            Kind::Scene => &["the scene"],
            Kind::Slot | Kind::Clip => &["the track", "the slot"],
            Kind::Device => &["the track", "the device"],
        }
    }
}

/// `mixer_device.volume.value` is `volume`.
fn live_name(row: &Property) -> &'static str {
    let name = row.member.trim_end_matches(".value").rsplit('.').next();
    name.filter(|name| *name != "0").unwrap_or(row.name)
}

#[derive(Clone)]
pub struct Thing {
    pub kind: Kind,
    pub ids: Vec<i32>,
    pub way: Way,
}

pub struct Member {
    pub way: Way,
    pub menu: Option<&'static str>,
    pub is_writable: bool,
    is_kept: bool,
}

impl Thing {
    /// There must be as many ids as the kind has.
    pub fn new(kind: Kind, ids: Vec<i32>) -> Thing {
        let track = || Way::of("tracks").at(ids[0]);
        let way = match kind {
            Kind::Song => Way::default(),
            Kind::Main => Way::of("master_track"),
            Kind::Track => track(),
            Kind::Return => Way::of("return_tracks").at(ids[0]),
            Kind::Scene => Way::of("scenes").at(ids[0]),
            Kind::Slot => track().then("clip_slots").at(ids[1]),
            Kind::Clip => track().then("clip_slots").at(ids[1]).then("clip"),
            Kind::Device => track().then("devices").at(ids[1]),
        };
        Thing { kind, ids, way }
    }

    pub fn is_mixer(&self) -> bool {
        matches!(self.kind, Kind::Track | Kind::Return | Kind::Main)
    }

    pub fn member(&self, name: &str) -> Option<Member> {
        let Members { read, written, played } = self.kind.members();
        let lists = |names: &str| names.split_whitespace().any(|it| it == name);
        if lists(read) || lists(written) || lists(played) {
            let way = self.way.then(name);
            return Some(Member {
                way,
                menu: None,
                is_writable: !lists(read),
                is_kept: lists(written),
            });
        }
        let by_ours = || self.kind.rows().find(|row| row.name == name);
        let row = self.kind.rows().find(|row| live_name(row) == name).or_else(by_ours)?;
        Some(Member { menu: row.menu, ..Member::kept(self.way.then(row.member)) })
    }

    pub fn send(&self, index: i32) -> Member {
        Member::kept(self.way.then("mixer_device.sends").at(index).then("value"))
    }

    pub fn parameter(&self, index: i32) -> Member {
        Member::kept(self.way.then("parameters").at(index).then("value"))
    }
}

impl Member {
    pub fn kept(way: Way) -> Member {
        Member { way, menu: None, is_writable: true, is_kept: true }
    }

    pub fn query(&self) -> Query {
        match self.menu {
            Some(_) => self.way.query().shown_as("name"),
            None => self.way.query(),
        }
    }

    pub fn step(&self, value: Json) -> Step {
        match self.menu {
            Some(menu) => {
                let mut scope = Scope::default();
                scope.mixer.all = true;
                let step = self.way.step("choose").with("value", value).with_menu(menu);
                step.witnessed(Gesture::Route, &scope, &Way::default())
            }
            None => self.way.step("set").with("value", value).with("is_kept", self.is_kept),
        }
    }

    /// `how` is the script's way of taking the number.
    pub fn set(&self, value: Json, how: Option<&str>) -> Order {
        let is_fader = self.way.is_parameter() || self.way.ends_with(FADERS);
        let step = self.step(value).with("how", how);
        match step.number().filter(|_| is_fader) {
            Some(sent) => Order::Fader(step, sent),
            None => Order::Press(step),
        }
    }
}

/// Members other than parameters that a fader may be moving.
const FADERS: &[&str] = &[
    "tempo",
    "groove_amount",
    "swing_amount",
    "current_song_time",
    "gain",
    "pitch_fine",
    "velocity_amount",
    "loop_start",
    "loop_length",
    "loop_end",
    "position",
    "start_marker",
    "end_marker",
];

//! `create_objects`: new tracks, scenes, clips and locators.

use setwright_music::Beats;
use setwright_set::units::Unit;
use setwright_set::{
    Address, ClipKind, Id, Known, Locator, ObjectKind, Props, Refusal, Region, Scene, Segment,
    Target, Track, TrackKind, Value, Version, property,
};

use super::{Planned, Planner};
use crate::{Edit, NewKind, Origin, Thing};

const FURTHEST_PAST_THE_END: Beats = Beats(8192.0);

impl Planner<'_> {
    pub(super) fn create(
        &mut self,
        kind: NewKind,
        name: Option<&str>,
        at: Option<&str>,
        length: Option<&str>,
    ) -> Planned {
        if length.is_some() && kind != NewKind::MidiClip {
            return Err(Refusal::invalid("only a clip has a `length`")
                .then("Leave it out.")
                .into());
        }
        let mut props = Props::default();
        if let Some(name) = name.filter(|name| !name.trim().is_empty()) {
            props.set(
                property::NAME,
                Unit::Text
                    .parse(name)
                    .map_err(|error| Refusal::invalid(error.to_string()).at("name"))?,
            );
        }
        let required = |example: &str| {
            at.ok_or_else(|| {
                Refusal::invalid("`at` is needed").then(format!("Give it like {example}."))
            })
        };
        match kind {
            NewKind::MidiTrack => self.create_track(TrackKind::Midi, props, at),
            NewKind::AudioTrack => self.create_track(TrackKind::Audio, props, at),
            NewKind::ReturnTrack if at.is_some() => {
                Err(Refusal::unsupported("Live's API adds a return track only at the end")
                    .then("Leave `at` out.")
                    .into())
            }
            NewKind::ReturnTrack => self.create_track(TrackKind::Return, props, None),
            NewKind::Scene => {
                let after = self.scene_before(at)?;
                // Live would copy the tempo and meter of the scene above.
                let props = props
                    .with(property::SCENE_TEMPO, Value::Float(-1.0))
                    .with(property::SCENE_NUMERATOR, Value::Int(-1));
                let scene = Scene { id: self.new_id(), props };
                self.push(Edit::Add { thing: Thing::Scene { scene, after }, origin: Origin::New })
            }
            NewKind::MidiClip => {
                let meter = self.draft.meter();
                let length = length.map_or(Ok(meter.bar()), |length| meter.parse_length(length))?;
                let target = self.draft.resolve(required("Bass/scene 2 or Bass/bar 33")?)?;
                let (track, place) = self.destination(&target, ClipKind::Midi, length)?;
                let mut clip = self.new_midi_clip(place, Region::looped(length));
                props
                    .get(property::NAME)
                    .into_iter()
                    .for_each(|name| clip.props.set(property::NAME, name.clone()));
                self.add_clip(&track, clip, Origin::New)
            }
            NewKind::Chain => {
                self.create_chain(props, required("Bass/Audio Effect Rack or Drums/Drum Rack/C1")?)
            }
            NewKind::TakeLane => self.create_take_lane(props, required("Vocals")?),
            NewKind::Locator => {
                let time = self.draft.meter_map().parse_position(required("bar 33")?)?;
                self.add_locator(time, props)
            }
        }
    }

    fn create_track(&mut self, kind: TrackKind, props: Props, at: Option<&str>) -> Planned {
        let numbered: Vec<Id> =
            self.draft.numbered_tracks().map(|track| track.id.clone()).collect();
        let after = match at {
            None => numbered.last().cloned(),
            Some(at) => match Address::parse(at)?.0[..] {
                [Segment::Track(number)] => before_position(&numbered, number, "track")?,
                _ => match self.draft.resolve(at)? {
                    Target::Object(object) if numbered.contains(&object.id) => {
                        Some(self.last_within(&object.id))
                    }
                    _ => return Err(Refusal::invalid(format!("a track cannot go at `{at}`"))
                        .then(
                            "Give its position, as `track 3`, or the track that it should follow.",
                        )
                        .into()),
                },
            },
        };
        let mut track = Track::new(self.new_id(), kind, format!("new {} track", kind.word()));
        // A MIDI track may come up armed, and would then be recorded over.
        track.props = if kind == TrackKind::Return {
            props
        } else {
            props.with(property::ARM, Value::Bool(false))
        };
        (track.sends, track.clips) = (Known::Read(Vec::new()), Known::Read(Vec::new()));
        track.devices = Known::Read(Vec::new());
        // Between two tracks of a group, it joins the group.
        let below = after.as_ref().map_or(Some(0), |after| {
            numbered.iter().position(|id| id == after).map(|index| index + 1)
        });
        let below = below
            .and_then(|index| self.draft.track(numbered.get(index)?))
            .filter(|_| kind != TrackKind::Return);
        track.group = below.and_then(|below| below.group.clone());
        self.push(Edit::Add {
            thing: Thing::Track { track: Box::new(track), after, linked: Vec::new() },
            origin: Origin::New,
        })
    }

    fn create_take_lane(&mut self, props: Props, at: &str) -> Planned {
        self.needs_live(
            "a take lane",
            Version::TAKE_LANES,
            "Use another track, or Session slots.",
        )?;
        let owner = self.draft.resolve_object(at)?.id;
        if !self.draft.track(&owner).is_some_and(|track| track.kind.holds_clips()) {
            return Err(Refusal::invalid("only a MIDI or audio track has take lanes").into());
        }
        let lane = Track {
            group: Some(owner.clone()),
            props,
            sends: Known::Read(Vec::new()),
            clips: Known::Read(Vec::new()),
            devices: Known::Read(Vec::new()),
            ..Track::new(self.new_id(), TrackKind::Take, "")
        };
        self.hazard(
            &owner,
            "nothing, but a take lane is added".to_owned(),
            "the track without that lane: Live's API cannot delete one",
        );
        self.push(Edit::Add {
            thing: Thing::Track { track: Box::new(lane), after: None, linked: Vec::new() },
            origin: Origin::New,
        })
    }

    /// A track, or the last track inside it.
    pub(super) fn last_within(&self, track: &Id) -> Id {
        self.draft.members(track).last().map_or(track, |member| &member.id).clone()
    }

    /// The scene that a new one at `at` follows.
    pub(super) fn scene_before(&self, at: Option<&str>) -> Planned<Option<Id>> {
        let scenes: Vec<Id> = self.draft.scenes.iter().map(|scene| scene.id.clone()).collect();
        let Some(at) = at else { return Ok(scenes.last().cloned()) };
        if let [Segment::Scene(number)] = Address::parse(at)?.0[..] {
            return before_position(&scenes, number, "scene");
        }
        match self.draft.resolve(at)? {
            Target::Object(object) if object.kind == ObjectKind::Scene => Ok(Some(object.id)),
            _ => Err(Refusal::invalid(format!("a scene cannot go at `{at}`"))
                .then("Give its position, as `scene 3`, or the scene that it should follow.")
                .into()),
        }
    }

    /// For a locator or a lane. The end of the song has to be pushed out to it, 32 beats at a time.
    pub(super) fn furthest_playhead(&self) -> Beats {
        let length = Beats(self.draft.props.number(property::SONG_LENGTH).unwrap_or_default());
        self.draft.arrangement_end().max(length) + FURTHEST_PAST_THE_END
    }

    pub(super) fn add_locator(&mut self, time: Beats, props: Props) -> Planned {
        if props.get(property::LOCATOR_NAME).is_some() {
            self.needs_live(
                "naming a locator",
                property::LOCATOR_NAME.writable_since,
                "Add it without a name, and name it in Live.",
            )?;
        }
        let reach = self.furthest_playhead();
        if time.before(Beats::ZERO) || reach.before(time) {
            return Err(Refusal::invalid(format!(
                "a locator must lie between bar 1 and {}",
                self.draft.meter_map().format_position(reach)
            ))
            .into());
        }
        if let Some(other) = self.draft.locators.iter().find(|other| other.time.same(time)) {
            let message = format!("the locator \"{}\" is already there", other.props.name());
            return Err(Refusal::invalid(message)
                .then(format!(
                    "Rename it with set_values, target {}.",
                    self.draft.address(&other.id)
                ))
                .into());
        }
        let locator = Locator { id: self.new_id(), time, props };
        self.push(Edit::Add { thing: Thing::Locator(locator), origin: Origin::New })
    }
}

fn before_position(ids: &[Id], number: usize, noun: &str) -> Planned<Option<Id>> {
    if number > ids.len() + 1 {
        let message = format!("a new {noun} cannot be {noun} {number}: the set has {}", ids.len());
        return Err(Refusal::invalid(message).then("Leave `at` out to add it at the end.").into());
    }
    Ok(number.checked_sub(2).map(|index| ids[index].clone()))
}

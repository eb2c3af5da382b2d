//! `copy_objects`: copies and moves. Live does the duplicating wherever it can, so that what its
//! API cannot read comes along.

use setwright_music::Beats;
use setwright_set::{
    Clip, ClipKind, Device, Id, Known, Need, Object, ObjectKind, Place, Refusal, Scene, Target,
    Track, TrackKind, property,
};

use super::clips::with_length;
use super::{Planned, Planner, require};
use crate::{Edit, Origin, Placement, Thing};

impl Planner<'_> {
    pub(super) fn copy(
        &mut self,
        from: &str,
        to: Option<&str>,
        is_move: bool,
        length: Option<&str>,
    ) -> Planned {
        let length = length.map(|length| self.draft.meter().parse_length(length)).transpose()?;
        let needed = |example: &str| {
            to.ok_or_else(|| {
                Refusal::invalid("`to` is needed").then(format!("Give it like {example}."))
            })
        };
        if let Target::Range { track, span } = self.draft.resolve(from)? {
            if length.is_some() {
                return Err(Refusal::invalid("a range of bars has its own length")
                    .then("Leave `length` out.")
                    .into());
            }
            let to = self.draft.resolve(needed("bar 33")?)?;
            return self.copy_range(track, span, &to, is_move);
        }
        // A clip is looked up in the draft, so that one item can copy what the last one made.
        if let Some(clip) = self.clip_id(from)? {
            let target = self.draft.resolve(needed("Bass/scene 2 or Bass/bar 33")?)?;
            return self.copy_clip(&clip, &target, is_move, length);
        }
        let Object { kind, id } = self.as_first_seen(from)?;
        match kind {
            ObjectKind::Track | ObjectKind::Scene if is_move => {
                Err(Refusal::unsupported(format!("Live's API cannot reorder {}s", kind.word()))
                    .then("Drag it in Live.")
                    .into())
            }
            ObjectKind::Track if to.is_some() || length.is_some() => {
                Err(Refusal::unsupported("Live puts the copy of a track right after it")
                    .then("Leave `to` and `length` out.")
                    .into())
            }
            ObjectKind::Track => self.copy_track(&id),
            ObjectKind::Device => self.copy_device(&id, to, is_move),
            ObjectKind::Chain => self.copy_pad(&id, needed("Drums/Drum Rack/D1")?, is_move),
            ObjectKind::Scene => self.copy_scene(&id, to, length),
            ObjectKind::Locator => {
                let time = self.draft.meter_map().parse_position(needed("bar 33")?)?;
                self.copy_locator(&id, time, is_move)
            }
            _ => Err(Refusal::unsupported(format!("a {} cannot be copied", kind.word()))
                .then(
                    "Copy a clip, a range of bars, a track, a device, a pad, a scene or a locator.",
                )
                .into()),
        }
    }

    fn copy_clip(
        &mut self,
        id: &Id,
        target: &Target,
        is_move: bool,
        length: Option<Beats>,
    ) -> Planned {
        let (_, clip) = self.whole_clip(id)?;
        // A bare track means the same place on that track, and a bare bar or scene the same track.
        let own_track = self.draft.clip(id).map(|(track, _)| track.id.clone());
        let target = match (target.clone(), &clip.place, own_track) {
            (
                Target::Object(Object { kind: ObjectKind::Track, id: track }),
                Place::Slot(scene),
                _,
            ) => Target::Slot { track, scene: scene.clone() },
            (Target::Object(Object { kind: ObjectKind::Track, id }), Place::Timeline(span), _) => {
                Target::Time { track: Some(id), at: span.start }
            }
            (Target::Object(Object { kind: ObjectKind::Scene, id: scene }), _, Some(track)) => {
                Target::Slot { track, scene }
            }
            (Target::Time { track: None, at }, _, track) => Target::Time { track, at },
            (target, ..) => target,
        };
        let (track, place) =
            self.destination(&target, clip.kind, length.unwrap_or(self.natural_length(&clip)))?;
        let region = length.map_or(Ok(clip.region), |length| {
            with_length(&clip, &place, length, true, self.draft.tempo())
        })?;
        let stays_in_view = clip.span().is_some() == matches!(place, Place::Timeline(_));
        if is_move && stays_in_view {
            if clip.span().is_some() {
                self.remark("track automation does not move with a clip".to_owned());
            }
            return self.move_clip(id, Placement { track, place, region });
        }
        if crate::obstacles::occupants(self.track(&track)?, &place).any(|other| other.id == clip.id)
        {
            return Err(Refusal::invalid("the copy would lie on top of the clip that it copies")
                .then(
                    "Put it after that clip, or lengthen the clip with set_values, name `length`.",
                )
                .into());
        }
        let mut copy = Clip { id: self.new_id(), place, region, ..clip.clone() };
        copy.forget_envelopes();
        let origin = match (clip.span(), copy.span(), clip.kind) {
            (_, _, ClipKind::Midi) if self.track(&track)?.kind == TrackKind::Take => Origin::New,
            _ if self.draft.is_saved() => Origin::Copy(id.clone()),
            (Some(_), None, ClipKind::Midi) => {
                self.remark("Live's API cannot duplicate from the Arrangement to the Session, so the clip is rebuilt, without any per-note expression or envelopes".to_owned());
                Origin::New
            }
            (Some(_), None, _) => {
                self.can_import()?;
                self.remark("Live's API cannot duplicate from the Arrangement to the Session, so the clip is made again from its file, without any fades or envelopes".to_owned());
                Origin::New
            }
            _ => Origin::Copy(id.clone()),
        };
        if origin == Origin::New {
            copy.envelopes = Known::Read(Vec::new());
        }
        self.plan.pieces.extend(is_move.then(|| copy.id.clone()));
        self.add_clip(&track, copy, origin)?;
        if is_move { self.remove_clip(id) } else { Ok(()) }
    }

    fn natural_length(&self, clip: &Clip) -> Beats {
        let body = clip.region.body.length();
        match (clip.span(), clip.kind) {
            (Some(span), _) => span.length(),
            (None, ClipKind::UnwarpedAudio) => Beats(body.0 * self.draft.tempo() / 60.0),
            (None, _) => body,
        }
    }

    /// To another scene, or laid out on the timeline.
    fn copy_scene(&mut self, id: &Id, to: Option<&str>, length: Option<Beats>) -> Planned {
        require([(self.draft.tracks.iter().all(|track| track.clips.is_read()), Need::EveryClip)])?;
        let clips: Vec<(Id, &Clip)> = self
            .draft
            .tracks
            .iter()
            .filter_map(|track| Some((track.id.clone(), track.slot(id)?)))
            .collect();
        require(clips.iter().map(|(_, clip)| (self.is_known(clip), Need::Notes(clip.id.clone()))))?;
        let longest =
            clips.iter().map(|(_, clip)| self.natural_length(clip)).fold(Beats::ZERO, Beats::max);
        let clips: Vec<(Id, Id, ClipKind)> =
            clips.into_iter().map(|(track, clip)| (track, clip.id.clone(), clip.kind)).collect();
        if let Some(Ok(Target::Time { track: None, at })) = to.map(|to| self.draft.resolve(to)) {
            return clips.into_iter().try_for_each(|(track, clip, kind)| {
                let length = (kind != ClipKind::UnwarpedAudio).then_some(length.unwrap_or(longest));
                self.copy_clip(&clip, &Target::Time { track: Some(track), at }, false, length)
            });
        }
        let after = if to.is_some() { self.scene_before(to)? } else { Some(id.clone()) };
        let props = self.draft.props_of(&ObjectKind::Scene.with(id)).cloned().unwrap_or_default();
        let scene = self.new_id();
        self.push(Edit::Add {
            thing: Thing::Scene { scene: Scene { id: scene.clone(), props }, after },
            origin: Origin::New,
        })?;
        clips.into_iter().try_for_each(|(track, clip, _)| {
            self.copy_clip(&clip, &Target::Slot { track, scene: scene.clone() }, false, length)
        })
    }

    fn copy_track(&mut self, id: &Id) -> Planned {
        let kind = self.track(id)?.kind;
        if matches!(kind, TrackKind::Return | TrackKind::Main | TrackKind::Take) {
            return Err(Refusal::unsupported(format!(
                "Live's API cannot duplicate a {} track",
                kind.word()
            ))
            .into());
        }
        let originals = self.whole_tracks(id)?;
        let new_ids: Vec<Id> = originals.iter().map(|_| self.new_id()).collect();
        let mut after = self.last_within(id);
        for (original, new_id) in originals.iter().zip(&new_ids) {
            let new_group = originals
                .iter()
                .position(|other| Some(&other.id) == original.group.as_ref())
                .map(|index| new_ids[index].clone());
            let mut track = Track {
                id: new_id.clone(),
                group: new_group.or(original.group.clone()),
                clips: Known::Read(Vec::new()),
                ..original.clone()
            };
            // Whether a copy keeps these is Live's to decide.
            [
                property::NAME,
                property::ARM,
                property::SOLO,
                property::FROZEN,
                property::INPUT,
                property::INPUT_CHANNEL,
                property::OUTPUT,
                property::OUTPUT_CHANNEL,
            ]
            .into_iter()
            .for_each(|each| track.props.remove(each));
            track.name = format!("copy of {}", original.name);
            (track.input, track.output) = Default::default();
            self.renumber(track.devices.seen_mut());
            let origin =
                if &original.id == id { Origin::Copy(id.clone()) } else { Origin::WithOwner };
            let thing = Thing::Track {
                track: Box::new(track),
                after: Some(std::mem::replace(&mut after, new_id.clone())),
                linked: Vec::new(),
            };
            self.push(Edit::Add { thing, origin })?;
            for clip in original.clips.seen() {
                let mut clip = Clip { id: self.new_id(), ..clip.clone() };
                clip.forget_envelopes();
                self.push(Edit::Add {
                    thing: Thing::Clip { track: new_id.clone(), clip },
                    origin: Origin::WithOwner,
                })?;
            }
        }
        Ok(())
    }

    pub(super) fn renumber(&mut self, devices: &mut [Device]) {
        for device in devices {
            device.id = self.new_id();
            // Live points a side chain at the copy, if its source is copied too.
            [property::SIDECHAIN, property::SIDECHAIN_CHANNEL]
                .into_iter()
                .for_each(|each| device.props.remove(each));
            for chain in &mut device.chains {
                chain.id = self.new_id();
                self.renumber(&mut chain.devices);
            }
        }
    }

    /// Live cannot move a locator, so a move is a new one and a deletion.
    pub(super) fn copy_locator(&mut self, id: &Id, time: Beats, is_move: bool) -> Planned {
        let mut props =
            self.draft.locator(id).map(|locator| locator.props.clone()).unwrap_or_default();
        if props.name().parse::<u32>().is_ok()
            && self.context.version < property::LOCATOR_NAME.writable_since
        {
            props.remove(property::LOCATOR_NAME);
        }
        self.add_locator(time, props)?;
        if is_move { self.remove(&ObjectKind::Locator.with(id)) } else { Ok(()) }
    }
}

//! `delete_objects`. Whatever an object holds is removed first, by edits of its own, so that a
//! revert can bring each part back or leave it.

use setwright_set::{
    Field, Id, Need, Object, ObjectKind, Refusal, Target, Track, TrackKind, Value, property,
};

use super::{Planned, Planner, gather, require};
use crate::{Edit, Thing};

impl Planner<'_> {
    pub(super) fn delete(&mut self, address: &str) -> Planned {
        if let Ok(Target::Range { track, span }) = self.draft.resolve(address) {
            return self.clear_range(track, span);
        }
        let object = self.as_first_seen(address)?;
        if self.draft.props_of(&object).is_none() {
            return Ok(());
        }
        match object.kind {
            ObjectKind::Clip => self.remove_clip(&object.id),
            ObjectKind::Track => self.delete_track(&object.id),
            ObjectKind::Scene => self.delete_scene(&object),
            ObjectKind::Locator => self.remove(&object),
            ObjectKind::Device | ObjectKind::Chain => self.remove_gear(&object),
            ObjectKind::Groove => Err(Refusal::unsupported("Live's API cannot delete a groove")
                .then("Delete it from the Groove Pool in Live.")
                .into()),
            ObjectKind::Song => Err(Refusal::invalid("the song cannot be deleted")
                .then("Name a clip, range of bars, track, device, pad, scene or locator.")
                .into()),
        }
    }

    pub(super) fn remove(&mut self, object: &Object) -> Planned {
        let thing = Thing::from_set(&self.draft, object)
            .ok_or_else(|| Need::Object(object.id.clone()).blocked())?;
        self.push(Edit::Remove { thing })
    }

    /// A track and those inside it, with all that they hold read.
    pub(super) fn whole_tracks(&self, id: &Id) -> Planned<Vec<Track>> {
        let tracks: Vec<&Track> =
            [self.track(id)?].into_iter().chain(self.draft.members(id)).collect();
        let is_whole = |track: &Track| {
            let is_new = self.context.set.track(&track.id).is_none();
            let has_devices = track.devices.is_read()
                && track.all_devices().all(|device| device.parameters.is_read());
            let has_takes = self.draft.takes_of(&track.id).all(|take| take.clips.is_read());
            is_new
                || (has_devices
                    && has_takes
                    && track.clips.is_read()
                    && track.clips.seen().iter().all(|clip| self.is_known(clip)))
        };
        let has_mixers = self.draft.tracks.iter().all(|track| track.sends.is_read());
        require(
            tracks
                .iter()
                .map(|track| (is_whole(track), Need::Contents(track.id.clone())))
                .chain([(has_mixers, Need::EveryMixer)]),
        )?;
        Ok(tracks.into_iter().cloned().collect())
    }

    fn delete_track(&mut self, id: &Id) -> Planned {
        if self.track(id)?.kind == TrackKind::Main {
            return Err(Refusal::invalid("the main track cannot be deleted").into());
        }
        if self.track(id)?.kind == TrackKind::Take {
            return Err(Refusal::unsupported("Live's API cannot delete a take lane")
                .then("Delete it in Live.")
                .into());
        }
        // A side chain anywhere may listen to it.
        gather([
            require([(
                self.draft.tracks.iter().all(|track| track.devices.is_read()),
                Need::EveryDevice,
            )]),
            self.whole_tracks(id).map(drop),
        ])?;
        // A group does not outlive its last member.
        let emptied = self.draft.groups_above(self.track(id)?).take_while(|group| {
            self.draft.members(&group.id).all(|member| {
                self.draft.is_within(member, id)
                    || self.draft.members(&member.id).any(|below| &below.id == id)
            })
        });
        let outermost = emptied.last().map_or(id, |group| &group.id).clone();
        for track in self.whole_tracks(&outermost)?.iter().rev() {
            if track.props.is(property::FROZEN) {
                return Err(Refusal::unsupported(format!(
                    "{} is frozen",
                    self.draft.address(&track.id)
                ))
                .then("Unfreeze or delete it in Live.")
                .into());
            }
            track.clips.seen().iter().try_for_each(|clip| self.remove_clip(&clip.id))?;
            let levels = self
                .draft
                .tracks
                .iter()
                .filter(|other| other.id != track.id)
                .filter_map(|other| Some((other.id.clone(), other.send_level(&track.id)?)));
            for (sender, level) in levels.filter(|(_, level)| *level > 0.0).collect::<Vec<_>>() {
                let (object, field) =
                    (ObjectKind::Track.with(&sender), Field::Send(track.id.clone()));
                self.push(Edit::Set {
                    object,
                    field,
                    before: Value::Float(level),
                    after: Value::Float(0.0),
                    labels: None,
                })?;
            }
            self.remove(&ObjectKind::Track.with(&track.id))?;
        }
        Ok(())
    }

    fn delete_scene(&mut self, scene: &Object) -> Planned {
        require([(self.draft.tracks.iter().all(|track| track.clips.is_read()), Need::EveryClip)])?;
        let clips: Vec<_> = self
            .draft
            .tracks
            .iter()
            .filter_map(|track| track.slot(&scene.id))
            .map(|clip| (self.is_known(clip), clip.id.clone()))
            .collect();
        require(clips.iter().map(|(is_read, id)| (*is_read, Need::Notes(id.clone()))))?;
        clips.iter().try_for_each(|(_, id)| self.remove_clip(id))?;
        self.remove(scene)
    }
}

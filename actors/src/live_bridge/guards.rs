//! Checks that run in the same tick as a write, so that nothing the producer did since the read
//! is overwritten, and no call lands where it would crash Live.

use serde_json::{Value as Json, json};
use setwright_plan::{Call, Edit, Origin, Thing};
use setwright_set::{
    Device, Field, Id, Object, ObjectKind, Place, Property, Set, TrackKind, Value, property,
};

use super::batch::{Member, Step, object};
use super::decode::note_rows;
use super::shapes::path;

/// Objects that the edits themselves make are not in `set`, and need no guard.
pub fn guards<'a>(edits: impl IntoIterator<Item = &'a Edit>, set: &Set) -> Vec<Json> {
    let mut guards = Guards { set, steps: Vec::new() };
    edits.into_iter().for_each(|edit| guards.edit(edit));
    let mut seen = std::collections::BTreeSet::new();
    guards.steps.retain(|step| seen.insert(step.to_string()));
    guards.steps
}

struct Guards<'a> {
    set: &'a Set,
    steps: Vec<Json>,
}

impl Guards<'_> {
    fn edit(&mut self, edit: &Edit) {
        let subject = edit.object();
        match edit {
            Edit::Set { field, .. } => self.field(&subject, field),
            Edit::Notes { clip, .. } => self.notes(clip),
            Edit::Move { clip, to, .. } => {
                self.clip(clip);
                self.place(&to.track, &to.place);
            }
            Edit::Add { thing: Thing::Clip { track, clip }, origin } => {
                self.place(track, &clip.place);
                if let Origin::Copy(source) = origin {
                    self.clip(source);
                }
            }
            Edit::Add { thing: Thing::Device { seat, .. }, .. } => self.devices(&seat.holder),
            Edit::Add { thing: Thing::Chain { rack, .. }, .. } => self.chains(rack),
            Edit::MoveDevice { from, to, .. } => {
                [from, to].into_iter().for_each(|seat| self.devices(&seat.holder))
            }
            Edit::Envelope { clip, .. } => self.clip(clip),
            Edit::Lane { track, span, .. } => {
                self.steps.push(Member::song("is_playing").check(false));
                self.place(track, &Place::Timeline(*span));
            }
            Edit::Act(act) => self.steps.extend(act.calls.iter().filter_map(|call| match call {
                Call::Require(on, member, value) => Some(Member::of(on, member).check(value)),
                _ => None,
            })),
            Edit::Dial { .. } | Edit::Relink { .. } => {}
            Edit::Add { thing: Thing::Track { .. }, .. } => self.track_list(),
            Edit::Add { thing: Thing::Scene { .. }, .. } => {}
            Edit::Add { thing: Thing::Locator(_), .. } => self.locators(),
            Edit::Remove { thing } => {
                for property in Property::compared(self.set.owner(&subject)) {
                    self.field(&subject, &property.into());
                }
                match thing {
                    Thing::Clip { .. } => {
                        self.clip(&subject.id);
                        self.notes(&subject.id);
                    }
                    Thing::Track { .. } => self.track_contents(&subject),
                    Thing::Scene { .. } => self.scene_contents(&subject.id),
                    Thing::Locator(_) => self.locators(),
                    Thing::Device { seat, .. } => self.devices(&seat.holder),
                    Thing::Chain { rack, .. } => {
                        self.chains(rack);
                        self.devices(&subject.id);
                    }
                }
                thing
                    .devices()
                    .iter()
                    .flat_map(Device::with_contents)
                    .for_each(|device| self.device_contents(&device.id));
            }
        }
    }

    fn devices(&mut self, holder: &Id) {
        let (Some(devices), Some(track)) = (self.set.devices_in(holder), self.set.track_of(holder))
        else {
            return;
        };
        self.steps.extend(
            track.kind.holds_clips().then(|| Member::of(&track.id, "is_frozen").check(false)),
        );
        self.steps.push(
            Member::of(holder, "devices")
                .check(devices.iter().map(|device| object(&device.id)).collect::<Json>()),
        );
    }

    fn chains(&mut self, rack: &Id) {
        let Some(rack) = self.set.device(rack).filter(|rack| rack.is_rack()) else { return };
        let chains = rack.chains.iter().filter(|chain| !chain.is_return);
        self.steps.push(
            Member::of(&rack.id, "chains")
                .check(chains.map(|chain| object(&chain.id)).collect::<Json>()),
        );
    }

    fn device_contents(&mut self, id: &Id) {
        let Some(device) = self.set.device(id) else { return };
        self.chains(id);
        device.chains.iter().for_each(|chain| self.devices(&chain.id));
        // An automated parameter moves by itself during playback.
        if let Some(parameters) =
            device.parameters.get().filter(|_| !self.set.props.is(property::PLAYING))
        {
            self.steps.push(each(
                &Member::of(id, "parameters"),
                "value",
                parameters.iter().map(|parameter| parameter.value).collect(),
            ));
        }
    }

    fn field(&mut self, subject: &Object, field: &Field) {
        let (Some(member), Some(value)) =
            (Member::field(self.set, subject, field), self.set.value(subject, field))
        else {
            return;
        };
        let is_moving = self.set.props.is(property::PLAYING)
            && self.set.automation_state(subject, field).is_some();
        if is_moving || (value == Value::None && *field == property::WARP_MARKERS.into()) {
            return;
        }
        if let Field::Parameter { index, name } = field {
            self.steps
                .push(Member::of(&subject.id, &format!("parameters.{index}.name")).check(name));
        }
        self.steps.push(
            match self.set.track(&subject.id).filter(|_| *field == property::NAME.into()) {
                Some(track) => member.check(&track.name),
                None => member.check(value),
            },
        );
    }

    fn notes(&mut self, id: &Id) {
        let Some((_, clip)) =
            self.set.clip(id).filter(|(_, clip)| clip.kind == setwright_set::ClipKind::Midi)
        else {
            return;
        };
        self.steps.extend(
            clip.notes
                .get()
                .map(|notes| Member::of(id, "").check(note_rows(notes)).with("as", "notes")),
        );
    }

    fn clip(&mut self, id: &Id) {
        let Some((track, clip)) = self.set.clip(id) else { return };
        self.place(&track.id, &clip.place);
        let region = clip.region;
        self.steps.push(Member::of(id, "looping").check(region.looping));
        self.steps.push(Member::of(id, "loop_start").check(region.body.start));
        self.steps.push(Member::of(id, "loop_end").check(region.body.end));
        self.steps.extend(
            region.looping.then(|| Member::of(id, "start_marker").check(region.markers.start)),
        );
    }

    fn place(&mut self, id: &Id, place: &Place) {
        let Some(track) = self.set.track(id) else { return };
        let owner = track.group.as_ref().filter(|_| track.kind == TrackKind::Take).unwrap_or(id);
        self.steps.push(Member::of(owner, "is_frozen").check(false));
        match place {
            Place::Slot(scene) if self.set.scene_index(scene).is_none() => {}
            Place::Slot(scene) => self.steps.push(
                Member::slot(id, scene)
                    .then("clip")
                    .check(track.slot(scene).map(|clip| object(&clip.id))),
            ),
            Place::Timeline(_) => {
                let clips = Member::of(id, "arrangement_clips");
                let spans = || track.timeline().filter_map(|clip| clip.span());
                self.steps.push(
                    clips.check(track.timeline().map(|clip| object(&clip.id)).collect::<Json>()),
                );
                self.steps.push(each(
                    &clips,
                    "start_time",
                    spans().map(|span| span.start.0).collect(),
                ));
                self.steps.push(each(&clips, "end_time", spans().map(|span| span.end.0).collect()));
            }
        }
    }

    fn track_list(&mut self) {
        self.steps
            .push(Member::song("tracks").check(
                self.set.numbered_tracks().map(|track| object(&track.id)).collect::<Json>(),
            ));
    }

    fn track_contents(&mut self, subject: &Object) {
        let (set, id) = (self.set, &subject.id);
        let Some(track) = set.track(id) else { return };
        self.track_list();
        self.devices(id);
        set.returns().for_each(|to| self.field(subject, &Field::Send(to.id.clone())));
        if track.kind == TrackKind::Return {
            set.numbered_tracks().for_each(|sender| {
                self.field(&ObjectKind::Track.with(&sender.id), &Field::Send(id.clone()))
            });
        }
        if track.kind.holds_clips() {
            self.place(id, &Place::Timeline(Default::default()));
            let filled = set.scenes.iter().map(|scene| track.slot(&scene.id).is_some());
            let slots = Member::of(id, "clip_slots");
            self.steps.push(each(&slots, "has_clip", filled.collect()));
            self.steps.push(each(
                &slots,
                "is_recording",
                set.scenes.iter().map(|_| false).collect(),
            ));
            self.steps.extend(
                track
                    .props
                    .is(property::ARM)
                    .then(|| Member::song(property::RECORDING.member).check(false)),
            );
        }
    }

    fn scene_contents(&mut self, scene: &Id) {
        if self.set.scene_index(scene).is_some() {
            let filled = self.set.numbered_tracks().map(|track| track.slot(scene).is_some());
            self.steps.push(each(&Member::of(scene, "clip_slots"), "has_clip", filled.collect()));
        }
    }

    fn locators(&mut self) {
        self.steps.push(Member::song("is_playing").check(false));
        let times = json!(self.set.locators.iter().map(|locator| locator.time).collect::<Vec<_>>());
        self.steps.push(each(&Member::song("cue_points"), "time", times).with("as", "sorted"));
    }
}

fn each(list: &Member, member: &str, values: Json) -> Json {
    list.check(values).with("each", path(member))
}

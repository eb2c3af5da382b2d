//! A Plan as one batch: guards, then the writes, then the deletions.
//!
//! Deletions wait until last, because Live holds state that cannot be read and so cannot be put
//! back if a later step fails.

use serde_json::{Value as Json, json};
use setwright_music::Beats;
use setwright_plan::{Act, Argument, Call, Edit, Origin, Plan, Thing};
use setwright_set::{
    Field, Id, Locator, Object, ObjectKind, Owner, Property, Props, Set, Track, TrackKind, Value,
    Version, property,
};

use super::batch::{Batch, Member, Step, gone, index_of, object};
use super::device_steps::Site;
use super::guards::guards;

/// How far past the end of the song the loop may be set, and so push that end.
const SONG_MARGIN: f64 = 32.0;

pub fn lower(plan: &Plan, before: &Set, version: Version) -> Batch {
    let mut lowering = Lowering {
        plan,
        before,
        version,
        live: before.clone(),
        batch: Batch { is_undo_step: !plan.acts().any(Act::walks_history), ..Batch::default() },
        finds: Vec::new(),
        stages: Vec::new(),
        last: Vec::new(),
        doomed: Vec::new(),
        scratches: 0,
        scratch_scenes: Vec::new(),
        moves_playhead: false,
    };
    // Locators take a tick each, so they go first and the other guards are then checked again.
    let (locators, others): (Vec<_>, Vec<_>) = plan
        .edits
        .iter()
        .enumerate()
        .partition(|(_, edit)| edit.object().kind == ObjectKind::Locator);
    lowering.batch.steps = guards(&plan.edits, before);
    locators.iter().for_each(|(index, edit)| lowering.edit(*index, edit));
    if plan.needs_playback_stopped() {
        lowering.batch.steps.extend(guards(others.iter().map(|(_, edit)| *edit), before));
    }
    let (gliding, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|(_, edit)| plan.glides && glide(edit, before).is_some());
    if !gliding.is_empty() {
        lowering.batch.steps.insert(0, Member::song("").step("bar"));
        lowering
            .batch
            .starts
            .extend(gliding.iter().map(|(index, _)| (*index, lowering.batch.steps.len())));
        let rows: Json = gliding.iter().filter_map(|(_, edit)| glide(edit, before)).collect();
        lowering.push(Member::song("").step("glide").with("rows", rows));
    }
    others.iter().for_each(|(index, edit)| lowering.edit(*index, edit));
    lowering.finish()
}

/// A fader, and where it goes.
fn glide(edit: &Edit, set: &Set) -> Option<Json> {
    let Edit::Set { object, field, after, .. } = edit else { return None };
    let fader = Member::of(&object.id, "mixer_device.volume").reference();
    (*field == property::VOLUME.into() && set.track(&object.id).is_some())
        .then(|| json!([fader, after]))
}

/// The edits that had begun when the plan's batch stopped at this step. Whatever has happened to
/// the objects of the others is the producer's doing.
pub fn begun(plan: &Plan, before: &Set, version: Version, step: usize) -> Plan {
    let starts = lower(plan, before, version).starts;
    let has_begun =
        |(position, _): &(usize, &Edit)| starts.get(position).is_some_and(|start| *start <= step);
    Plan::of(
        plan.edits.iter().enumerate().filter(has_begun).map(|(_, edit)| edit.clone()).collect(),
    )
}

pub(super) struct Lowering<'a> {
    pub plan: &'a Plan,
    pub before: &'a Set,
    pub version: Version,
    /// The Set as Live will have it at this point of the batch.
    pub live: Set,
    pub batch: Batch,
    /// Looking things up in the Browser takes ticks, so it comes before the guards.
    pub finds: Vec<Json>,
    /// Scratch tracks that are empty just now.
    pub stages: Vec<Id>,
    /// Routings of rebuilt objects, which wait until every track is there.
    last: Vec<(Object, Field, Value)>,
    /// Removed by the plan, and still there in Live.
    pub doomed: Vec<Thing>,
    pub scratches: usize,
    pub scratch_scenes: Vec<Thing>,
    pub moves_playhead: bool,
}

impl Lowering<'_> {
    pub fn push(&mut self, step: Json) {
        self.batch.steps.push(step);
    }

    fn edit(&mut self, position: usize, edit: &Edit) {
        self.batch.starts.insert(position, self.batch.steps.len());
        if let Some(index) = self.doomed.iter().position(|thing| thing.object() == edit.object()) {
            let thing = self.doomed.remove(index);
            self.delete(&thing);
        }
        match edit {
            Edit::Set { object, field, after, .. } => self.write(object, field, after),
            Edit::Notes { clip, change } => self.edit_notes(clip, change),
            Edit::MoveDevice { device, to, .. } => self.move_device(device, to),
            Edit::Lane { track, span, after, .. } => self.write_lane(track, *span, after),
            Edit::Envelope { clip, span, after, .. } => {
                edit.apply(&mut self.live);
                return self.write_envelope(clip, *span, after);
            }
            Edit::Act(act) => self.act(act),
            // It was set as its device was loaded.
            Edit::Dial { .. } => {}
            // The planner makes none for the open set.
            Edit::Relink { .. } => {}
            Edit::Move { clip, to, .. } => self.move_clip(clip, to),
            Edit::Add { thing, origin } => {
                self.add(thing, origin);
                edit.apply(&mut self.live);
                return self.furnish(thing, origin);
            }
            Edit::Remove { thing: thing @ Thing::Locator(_) } => self.delete(thing),
            Edit::Remove { thing } => return self.doomed.push(thing.clone()),
        }
        edit.apply(&mut self.live);
    }

    fn finish(mut self) -> Batch {
        for (object, field, value) in std::mem::take(&mut self.last) {
            let is_there =
                !matches!(&value, Value::Object { id } if self.live.object(id).is_none());
            let member = Member::field(&self.live, &object, &field).filter(|_| is_there);
            self.batch.steps.extend(member.map(|member| member.set(value).optional()));
        }
        let doomed = std::mem::take(&mut self.doomed);
        if !doomed.is_empty() {
            self.stop_if_ignored();
        }
        let is_doomed = |id: &Id| doomed.iter().any(|thing| &thing.object().id == id);
        for thing in &doomed {
            // Deleting a group takes its members, and a group may go with its last member.
            let goes_with_owner = match thing {
                Thing::Clip { clip, .. } => {
                    self.live.clip(&clip.id).is_none_or(|(track, _)| is_doomed(&track.id))
                }
                Thing::Track { track, .. } => track.group.as_ref().is_some_and(is_doomed),
                Thing::Device { .. } | Thing::Chain { .. } => {
                    self.live.track_of(&thing.object().id).is_none_or(|track| is_doomed(&track.id))
                }
                _ => false,
            };
            if !goes_with_owner {
                self.delete(thing);
            }
        }
        std::mem::take(&mut self.scratch_scenes).iter().for_each(|scene| self.delete(scene));
        self.put_back_the_view();
        self.batch.starts.values_mut().for_each(|start| *start += self.finds.len());
        self.batch.steps.splice(0..0, self.finds);
        self.batch
    }

    /// Nothing is deleted by a change that is going to be taken back.
    fn stop_if_ignored(&mut self) {
        for edit in &self.plan.edits {
            let Edit::Set { object, field, .. } = edit else { continue };
            let (was, is) = (self.before.value(object, field), self.live.value(object, field));
            // The song's switches read back a tick late, and names gain numbers.
            let row = field.property(self.live.owner(object));
            let is_plain = !matches!(field, Field::Member(_))
                && field.automation_of(self.live.owner(object)).is_none()
                && row.is_none_or(|row| row.via.is_none());
            let reads_at_once =
                object.kind != ObjectKind::Song && *field != property::NAME.into() && is_plain;
            if let (Some(was), Some(member), true) = (
                &was,
                Member::field(&self.live, object, field),
                reads_at_once && is.is_some() && was != is,
            ) {
                self.batch.steps.push(member.step("check").with("unlike", was));
            }
        }
    }

    fn put_back_the_view(&mut self) {
        let song = &self.before.props;
        if self.moves_playhead {
            let playhead = Member::song(property::PLAYHEAD.member);
            // Within the tick it still reads as it was before a clip moved it.
            let position = if song.is(property::PLAYING) {
                playhead.reference()
            } else {
                json!(song.get(property::PLAYHEAD))
            };
            self.batch.tidy.push(playhead.set(position));
        }
        let adds_or_removes = |edit: &Edit| {
            matches!(
                edit,
                Edit::Add { .. }
                    | Edit::Remove { .. }
                    | Edit::Move { .. }
                    | Edit::MoveDevice { .. }
                    | Edit::Lane { .. }
            )
        };
        if !self.plan.edits.iter().any(adds_or_removes) {
            return;
        }
        let selected =
            |property: &Property| song.get(property).filter(|selected| **selected != Value::None);
        if self
            .plan
            .edits
            .iter()
            .any(|edit| matches!(edit.object().kind, ObjectKind::Device | ObjectKind::Chain))
        {
            self.batch.tidy.extend(
                selected(property::SELECTED_DEVICE)
                    .map(|device| Member::song("view.select_device").call(json!([device, false]))),
            );
        }
        for property in
            [property::SELECTED_TRACK, property::SELECTED_SCENE, property::SELECTED_CLIP]
        {
            self.batch.tidy.extend(
                selected(property).map(|selected| Member::song(property.member).set(selected)),
            );
        }
    }

    fn act(&mut self, act: &Act) {
        for call in &act.calls {
            match call {
                Call::Require(..) => {}
                Call::Set(on, member, value) => self.push(Member::of(on, member).set(value)),
                Call::Invoke(on, member, arguments) => self.push(
                    Member::of(on, member)
                        .call(arguments.iter().map(argument).collect())
                        .with("report", true),
                ),
                Call::Await(on, member, value) => self.push(Member::of(on, member).wait(value)),
            }
        }
    }

    fn write(&mut self, object: &Object, field: &Field, value: &Value) {
        if let Some(parameter) = field.automation_of(self.live.owner(object)) {
            // Writing a value is what overrides automation, so only the way back takes a step.
            if value.number() == Some(1.0) {
                let parameter = Member::of(&object.id, parameter);
                self.push(parameter.clone().then("re_enable_automation").call(json!([])));
                self.push(parameter.then("automation_state").wait(value).optional());
            }
            return;
        }
        let switch = match field {
            Field::Property(name) => {
                Property::find(self.live.owner(object), name).and_then(|property| property.switch)
            }
            _ => None,
        };
        match (
            switch.filter(|_| value.number() == Some(-1.0)),
            Member::field(&self.live, object, field),
        ) {
            (Some(switch), _) => self.push(Member::of(&object.id, switch).set(false)),
            // A groove may have left the pool; the read-back then says so.
            (None, Some(member)) if *value == Value::None || *field == property::GROOVE.into() => {
                self.push(member.set(value).optional())
            }
            (None, Some(member)) => self.push(member.set(value)),
            (None, None) => {}
        }
    }

    fn add(&mut self, thing: &Thing, origin: &Origin) {
        match thing {
            Thing::Clip { track, clip } => self.add_clip(track, clip, origin),
            Thing::Track { track, after, .. } => self.add_track(track, after.as_ref(), origin),
            Thing::Scene { scene, after } => self.push(
                Member::song("create_scene")
                    .call(json!([position(after.as_ref(), "scenes")]))
                    .with("bind", &scene.id),
            ),
            Thing::Locator(locator) => self.add_locator(locator),
            Thing::Device { seat, device } => self.add_device(seat, device, origin),
            Thing::Chain { track, rack, index, chain } => match origin {
                Origin::Copy(source) => self.copy_pad(source, rack, chain),
                _ => self.build_chain(track, rack, *index, chain),
            },
        }
    }

    /// Gives a new object its settings. A duplicate has them already.
    fn furnish(&mut self, thing: &Thing, origin: &Origin) {
        if matches!(origin, Origin::Copy(_) | Origin::WithOwner)
            || matches!(thing, Thing::Device { .. } | Thing::Chain { .. })
        {
            return;
        }
        let object = thing.object();
        let props: Props = self.live.props_of(&object).cloned().unwrap_or_default();
        self.write_props(&object, self.live.owner(&object), &props);
        if let Thing::Track { track, .. } = thing {
            for send in track.sends.seen().iter().filter(|send| send.level > 0.0) {
                if self.live.track(&send.to).is_some() {
                    self.write(&object, &Field::Send(send.to.clone()), &Value::Float(send.level));
                }
            }
        }
    }

    /// The read-back shows whichever of the optional ones Live would not take.
    pub fn write_props(&mut self, object: &Object, owner: Owner, props: &Props) {
        let is_gear = matches!(owner, Owner::Device | Owner::Chain);
        // A Simpler takes its sample's name, so names come last.
        let (name, others): (Vec<_>, Vec<_>) =
            Property::writable(owner).partition(|property| property.name == property::NAME.name);
        for property in others.into_iter().chain(name) {
            let Some(value) = props.get(property) else { continue };
            match property.menu {
                Some(menu) if menu.starts_with("available") => {
                    self.last.push((object.clone(), property.into(), value.clone()))
                }
                _ if is_gear || property == property::WARP_MARKERS => {
                    self.push(Member::property(&object.id, property).set(value).optional())
                }
                _ => self.write(object, &property.into(), value),
            }
        }
    }

    fn add_track(&mut self, track: &Track, after: Option<&Id>, origin: &Origin) {
        if let (TrackKind::Take, Some(owner)) = (track.kind, &track.group) {
            return self.push(
                Member::of(owner, "create_take_lane").call(json!([])).with("bind", &track.id),
            );
        }
        let is_last =
            after.is_some() && self.live.numbered_tracks().last().map(|last| &last.id) == after;
        let index = if is_last { json!(-1) } else { position(after, "tracks") };
        let step = match (origin, track.kind) {
            (Origin::Copy(source), _) => Member::song("duplicate_track")
                .call(json!([index_of(source, "tracks")]))
                .with("new_in", Member::song("tracks").reference()),
            (Origin::WithOwner, _) => Member::song("")
                .step("get")
                .with("path", json!(["tracks", position(after, "tracks")])),
            (_, TrackKind::Return) => Member::song("create_return_track").call(json!([])),
            (_, TrackKind::Audio) => Member::song("create_audio_track").call(json!([index])),
            _ => Member::song("create_midi_track").call(json!([index])),
        };
        self.push(step.with("bind", &track.id));
        for (index, device) in track.devices.seen().iter().enumerate() {
            match origin {
                Origin::Copy(_) | Origin::WithOwner => {
                    self.push(Member::of(&track.id, &format!("devices.{index}")).bind(&device.id));
                    self.name_contents(device);
                }
                _ => self.build_device(
                    &Site {
                        track: &track.id,
                        is_midi: track.kind == TrackKind::Midi,
                        holder: &track.id,
                        index,
                    },
                    device,
                ),
            }
        }
    }

    /// Live toggles a locator at the playhead, a tick after that has moved, and the playhead
    /// cannot pass the end of the song.
    fn add_locator(&mut self, locator: &Locator) {
        let song = |property| self.before.props.number(property).unwrap_or_default();
        let (loop_start, loop_length, mut end) =
            (song(property::LOOP_START), song(property::LOOP_LENGTH), song(property::SONG_LENGTH));
        let stretch = Member::song(property::LOOP_LENGTH.member);
        if Beats(end).before(locator.time) {
            self.batch.tidy.push(stretch.set(loop_length));
        }
        while Beats(end).before(locator.time) {
            self.push(stretch.set(end - loop_start));
            end += SONG_MARGIN;
        }
        self.push(Member::song(property::PLAYHEAD.member).set(locator.time));
        self.toggle_locator(locator.time, |toggle| {
            toggle.with("new_in", Member::song("cue_points").reference()).with("bind", &locator.id)
        });
    }

    fn toggle_locator(&mut self, time: Beats, finish: impl FnOnce(Json) -> Json) {
        self.moves_playhead = true;
        self.push(Member::song(property::PLAYHEAD.member).wait(time));
        self.push(finish(Member::song("set_or_delete_cue").call(json!([]))));
    }

    pub fn delete(&mut self, thing: &Thing) {
        let id = thing.object().id;
        let by_position =
            |method: &str, list: &str| Member::song(method).call(json!([index_of(&id, list)]));
        match thing {
            Thing::Clip { .. } => return self.delete_clip(&id),
            Thing::Device { .. } => {
                let Some((holder, index)) =
                    self.live.seat_of(&id).map(|(holder, index)| (holder.clone(), index))
                else {
                    return;
                };
                self.push(Member::of(&holder, &format!("devices.{index}")).check(object(&id)));
                self.push(Member::of(&holder, "delete_device").call(json!([index])));
            }
            Thing::Chain { rack, chain, .. } => self.push(
                Member::of(
                    rack,
                    &format!("drum_pads.{}.delete_all_chains", chain.pad.unwrap_or_default()),
                )
                .call(json!([])),
            ),
            Thing::Track { track, .. } if track.kind == TrackKind::Return => {
                self.push(by_position("delete_return_track", "return_tracks"))
            }
            Thing::Track { .. } => self.push(by_position("delete_track", "tracks")),
            Thing::Scene { .. } => self.push(by_position("delete_scene", "scenes")),
            Thing::Locator(locator) => {
                self.push(Member::of(&id, "jump").call(json!([])));
                self.toggle_locator(locator.time, |toggle| toggle);
            }
        }
        self.push(gone(&id));
        Edit::Remove { thing: thing.clone() }.apply(&mut self.live);
    }
}

fn position(after: Option<&Id>, list: &str) -> Json {
    after.map_or(json!(0), |after| index_of(after, list).with("plus", 1))
}

pub fn argument(argument: &Argument) -> Json {
    match argument {
        Argument::Value(value) => json!(value),
        Argument::Member(on, member) => Member::of(on, member).reference(),
    }
}

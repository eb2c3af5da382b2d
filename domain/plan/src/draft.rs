//! What an edit does to the model. Live is later held to this.

use setwright_music::Span;
use setwright_set::{Clip, Device, Envelope, Field, Id, Place, Set, TrackKind, Value, property};

use crate::{Edit, Seat, Thing};

impl Edit {
    /// Whatever the edit refers to and the Set lacks is skipped.
    pub fn apply(&self, set: &mut Set) {
        match self {
            Edit::Set { object, field, after, labels, .. } => {
                set.put(object, field, after, labels.as_ref().map(|[_, after]| after.as_str()))
            }
            Edit::Notes { clip, change } => {
                if let Some(notes) = set.clip_mut(clip).and_then(|clip| clip.notes.get_mut()) {
                    *notes = change.applied_to(notes);
                }
            }
            Edit::Move { clip, to, .. } => {
                if let Some(clip) = take_clip(set, clip) {
                    put_clip(
                        set,
                        &to.track,
                        Clip { place: to.place.clone(), region: to.region, ..clip },
                    );
                }
            }
            Edit::Add { thing, .. } => add(set, thing),
            Edit::Remove { thing } => remove(set, thing),
            Edit::MoveDevice { device, to, .. } => {
                if set.devices_in(&to.holder).is_some()
                    && let Some(device) = take_device(set, device)
                {
                    put_device(set, to, device);
                }
            }
            Edit::Envelope { clip, span, before, after } => {
                if let Some(clip) = set.clip_mut(clip) {
                    draw_envelope(clip, *span, before, after);
                }
            }
            Edit::Lane { span, after, .. } => draw_lane(set, *span, after),
            Edit::Dial { .. } | Edit::Act(_) | Edit::Relink { .. } => {}
        }
    }
}

/// Whatever has been drawn outside the span since stays.
fn draw_envelope(clip: &mut Clip, span: Span, before: &Envelope, after: &Envelope) {
    let now = clip.envelope(&after.owner, &after.parameter);
    let is_whole = now.is_like(before) || now.points.is_empty() || after.points.is_empty();
    let drawn = if is_whole { after.clone() } else { now.spliced(after, span) };
    // Envelopes that Live's API does not show count too, so the flag is known only when it is on.
    clip.props.remove(property::HAS_ENVELOPES);
    if !drawn.points.is_empty() {
        clip.props.set(property::HAS_ENVELOPES, Value::Bool(true));
    }
    if let Some(envelopes) = clip.envelopes.get_mut() {
        envelopes.retain(|envelope| !envelope.moves(&after.owner, &after.parameter));
        envelopes.extend((!drawn.points.is_empty()).then_some(drawn));
    }
}

fn draw_lane(set: &mut Set, span: Span, drawn: &Envelope) {
    if let Some(lanes) = set.automation.get_mut() {
        lanes.retain(|lane| !lane.moves(&drawn.owner, &drawn.parameter));
        lanes.push(drawn.clone());
    }
    for (_, lane) in &mut set.lanes {
        if lane.samples.moves(&drawn.owner, &drawn.parameter) {
            lane.is_automated = true;
            let inside = lane.samples.points.iter_mut().filter(|point| span.contains(point.0));
            inside.for_each(|point| point.1 = drawn.value_at(point.0.0));
        }
    }
    let Some((object, field)) = set.automated_field(&drawn.owner, &drawn.parameter) else { return };
    for (moved, state) in
        [(property::VOLUME, property::VOLUME_AUTOMATION), (property::PAN, property::PAN_AUTOMATION)]
    {
        if field == moved.into() {
            set.put(&object, &Field::from(state), &Value::Int(1), None);
        }
    }
}

fn take_device(set: &mut Set, id: &Id) -> Option<Device> {
    let (holder, index) = set.seat_of(id).map(|(holder, index)| (holder.clone(), index))?;
    Some(set.devices_in_mut(&holder)?.remove(index))
}

fn put_device(set: &mut Set, seat: &Seat, device: Device) {
    let index = seat.position(set, &device.id, device.kind);
    if let Some(devices) = set.devices_in_mut(&seat.holder) {
        devices.insert(index, device);
    }
}

fn add(set: &mut Set, thing: &Thing) {
    if set.props_of(&thing.object()).is_some() {
        return;
    }
    match thing {
        Thing::Clip { track, clip } => put_clip(set, track, clip.clone()),
        Thing::Device { seat, device } => put_device(set, seat, (**device).clone()),
        Thing::Chain { rack, index, chain, .. } => {
            if let Some(rack) = set.device_mut(&|device| &device.id == rack) {
                let last = rack.chains.iter().filter(|chain| !chain.is_return).count();
                rack.chains.insert(last.min(*index), (**chain).clone());
            }
        }
        Thing::Track { track, .. } if track.kind == TrackKind::Take => {
            set.takes.push((**track).clone());
            set.derive_shown_names();
        }
        Thing::Track { track, after, .. } => {
            let numbered = set.numbered_tracks().count();
            let index = match (track.kind, after) {
                // Live can only append a return.
                (TrackKind::Return, _) => numbered + set.returns().count(),
                (_, None) => 0,
                (_, Some(after)) => set
                    .numbered_tracks()
                    .position(|above| &above.id == after)
                    .map_or(numbered, |index| index + 1),
            };
            set.tracks.insert(index, (**track).clone());
            set.derive_shown_names();
        }
        Thing::Scene { scene, after } => {
            let index = after.as_ref().map_or(0, |after| {
                set.scene_index(after).map_or(set.scenes.len(), |index| index + 1)
            });
            set.scenes.insert(index, scene.clone());
        }
        Thing::Locator(locator) => {
            let index = set.locators.partition_point(|earlier| earlier.time <= locator.time);
            set.locators.insert(index, locator.clone());
        }
    }
}

fn remove(set: &mut Set, thing: &Thing) {
    let id = thing.object().id;
    match thing {
        Thing::Clip { .. } => drop(take_clip(set, &id)),
        Thing::Device { .. } => drop(take_device(set, &id)),
        Thing::Chain { rack, .. } => {
            if let Some(rack) = set.device_mut(&|device| &device.id == rack) {
                rack.chains.retain(|chain| chain.id != id);
            }
        }
        Thing::Track { .. } => {
            set.takes.retain(|take| take.group.as_ref() != Some(&id));
            set.tracks.retain(|track| track.id != id);
            for sends in set.tracks.iter_mut().filter_map(|track| track.sends.get_mut()) {
                sends.retain(|send| send.to != id);
            }
            set.derive_shown_names();
        }
        Thing::Scene { .. } => set.scenes.retain(|scene| scene.id != id),
        Thing::Locator(_) => set.locators.retain(|locator| locator.id != id),
    }
}

fn take_clip(set: &mut Set, id: &Id) -> Option<Clip> {
    set.tracks.iter_mut().filter_map(|track| track.clips.get_mut()).find_map(|clips| {
        let index = clips.iter().position(|clip| &clip.id == id)?;
        Some(clips.remove(index))
    })
}

fn put_clip(set: &mut Set, track: &Id, clip: Clip) {
    let scenes: Vec<Id> = set.scenes.iter().map(|scene| scene.id.clone()).collect();
    let rank = |clip: &Clip| match &clip.place {
        Place::Slot(scene) => {
            (0, scenes.iter().position(|id| id == scene).unwrap_or_default() as f64)
        }
        Place::Timeline(span) => (1, span.start.0),
    };
    if let Some(clips) = set.track_mut(track).and_then(|track| track.clips.get_mut()) {
        let index = clips.partition_point(|other| rank(other) < rank(&clip));
        clips.insert(index, clip);
    }
}

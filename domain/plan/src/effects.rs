//! What a write really did: edits built from the Sets read before and after it.
//!
//! These, not the plan, are what the journal keeps and what a revert or a restore turns round.

use setwright_music::Span;
use setwright_set::property::{self, Access};
use setwright_set::{Field, Id, Object, ObjectKind, Property, Set, TrackKind, Value};

use crate::edit::is_scratch;
use crate::sampling::strays;
use crate::{
    Aspect, Difference, Edit, NoteChange, Origin, Placement, Plan, Seat, Thing, differences,
    lane_probe,
};

/// In an order in which they could be made, so that the reverse order takes them back.
pub fn effects(plan: &Plan, before: &Set, after: &Set) -> Vec<Edit> {
    // All that differs after an act is taken for its doing.
    let acted = if plan.acts().next().is_some() { differences(before, after) } else { Vec::new() };
    let touched = touched(plan, &acted, before, after);
    let only_in = |set: &Set, other: &Set, kinds: &[ObjectKind]| -> Vec<Thing> {
        let alone = touched
            .iter()
            .filter(|object| kinds.contains(&object.kind) && other.props_of(object).is_none());
        let mut things: Vec<Thing> =
            alone.filter_map(|object| Thing::from_set(set, object)).collect();
        // What is inside another of them goes with that; what only moved in or out does not.
        things.retain(|thing| match thing {
            Thing::Device { seat: Seat { holder, .. }, .. } | Thing::Chain { rack: holder, .. } => {
                other.object(holder).is_some()
            }
            _ => true,
        });
        things
            .iter_mut()
            .for_each(|thing| thing.retain_devices(&|device| other.device(&device.id).is_none()));
        things.sort_by_key(|thing| rank(set, thing));
        things
    };
    let added = |kinds| {
        only_in(after, before, kinds)
            .into_iter()
            .map(|thing| Edit::Add { origin: origin(plan, &thing), thing })
    };
    let removed =
        |kinds| only_in(before, after, kinds).into_iter().rev().map(|thing| Edit::Remove { thing });
    let (owners, contents) =
        (&[ObjectKind::Track, ObjectKind::Scene], &[ObjectKind::Clip, ObjectKind::Locator]);
    let gear = &[ObjectKind::Device, ObjectKind::Chain];
    // Warping changes a clip's units, so it is taken back before the clip's place is.
    let (warps, values): (Vec<Edit>, Vec<Edit>) =
        values(plan, &acted, before, after).into_iter().partition(
            |edit| matches!(edit, Edit::Set { field, .. } if *field == property::WARP.into()),
        );

    let mut edits: Vec<Edit> = added(owners).chain(removed(contents)).chain(added(gear)).collect();
    edits.extend(values.into_iter().chain(drawings(plan, before, after)));
    for Object { kind, id } in &touched {
        match kind {
            ObjectKind::Clip => {
                edits.extend(clip_edits(plan, !acted.is_empty(), id, before, after))
            }
            ObjectKind::Device => edits.extend(device_move(plan, &acted, id, before, after)),
            _ => {}
        }
    }
    edits.extend(
        warps.into_iter().chain(removed(gear)).chain(removed(owners)).chain(added(contents)),
    );
    edits.extend(plan.acts().filter(|act| act.lost.is_some()).cloned().map(Edit::Act));
    edits
}

fn clip_edits(plan: &Plan, has_acted: bool, id: &Id, before: &Set, after: &Set) -> Vec<Edit> {
    let (Some((old_track, old)), Some((new_track, new))) = (before.clip(id), after.clip(id)) else {
        return Vec::new();
    };
    let planned = || {
        plan.edits.iter().filter_map(|edit| match edit {
            Edit::Notes { clip, change } if clip == id => Some(change),
            _ => None,
        })
    };
    let mut edits = Vec::new();
    if let (Some(old), Some(new), true) =
        (old.notes.get(), new.notes.get(), has_acted || planned().next().is_some())
    {
        let change = NoteChange::traced(old, new, planned());
        edits.extend((!change.is_empty()).then(|| Edit::Notes { clip: id.clone(), change }));
    }
    let (from, to) = (Placement::of(&old_track.id, old), Placement::of(&new_track.id, new));
    let has_moved = !from.same(&to) || !from.region.markers.end.same(to.region.markers.end);
    edits.extend(has_moved.then(|| Edit::Move { clip: id.clone(), from, to }));
    edits
}

fn device_move(
    plan: &Plan,
    acted: &[Difference],
    id: &Id,
    before: &Set,
    after: &Set,
) -> Option<Edit> {
    let is_planned = plan
        .edits
        .iter()
        .any(|edit| matches!(edit, Edit::MoveDevice { device, .. } if device == id));
    let is_acted = acted.iter().any(|each| {
        &each.object.id == id && matches!(each.aspect, Aspect::Placement | Aspect::Surroundings)
    });
    let (from, to) = (Seat::of(before, id)?, Seat::of(after, id)?);
    ((is_planned || is_acted) && from != to).then(|| Edit::MoveDevice {
        device: id.clone(),
        from,
        to,
    })
}

/// One edit for each envelope that changed, and each lane that did or may have.
fn drawings(plan: &Plan, before: &Set, after: &Set) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for edit in &plan.edits {
        match edit {
            Edit::Envelope { clip, span, after: drawn, .. } => {
                let earlier = edits.iter_mut().find_map(|edit| match edit {
                    Edit::Envelope { clip: other, span, after, .. }
                        if other == clip && after.moves(&drawn.owner, &drawn.parameter) =>
                    {
                        Some(span)
                    }
                    _ => None,
                });
                if let Some(earlier) = earlier {
                    *earlier = Span::new(earlier.start.min(span.start), earlier.end.max(span.end));
                    continue;
                }
                let read = |set: &Set| {
                    Some(
                        set.clip(clip)
                            .filter(|(_, clip)| clip.envelopes.is_read())?
                            .1
                            .envelope(&drawn.owner, &drawn.parameter),
                    )
                };
                if let (Some(before), Some(after)) = (read(before), read(after))
                    && !before.is_like(&after)
                {
                    edits.push(Edit::Envelope { clip: clip.clone(), span: *span, before, after });
                }
            }
            // That of a new device goes with the device.
            Edit::Lane { span, after: drawn, .. } if before.object(&drawn.owner).is_some() => {
                let probe = lane_probe(drawn, *span);
                let is_unchanged =
                    before.lane(&probe).zip(after.lane(&probe)).is_some_and(|(was, is)| {
                        was.is_automated == is.is_automated
                            && strays(&is.samples, &was.samples, *span) == 0
                    });
                edits.extend((!is_unchanged).then(|| edit.clone()));
            }
            _ => {}
        }
    }
    edits
}

fn touched(plan: &Plan, acted: &[Difference], before: &Set, after: &Set) -> Vec<Object> {
    let mut objects: Vec<Object> = plan.edits.iter().map(Edit::object).collect();
    objects.extend(acted.iter().map(|difference| difference.object.clone()));
    for edit in &plan.edits {
        // The clips under a lane wait elsewhere while it is written.
        if let Edit::Lane { track, span, .. } = edit {
            let under = before.track(track).into_iter().flat_map(|track| track.timeline());
            objects.extend(
                under
                    .filter(|clip| clip.span().is_some_and(|own| own.overlaps(*span)))
                    .map(|clip| ObjectKind::Clip.with(&clip.id)),
            );
        }
    }
    // A write that stopped midway may leave its scratch, or clips that it had yet to name.
    let is_new_track =
        |id| before.track(id).is_none() && objects.contains(&ObjectKind::Track.with(id));
    let clips =
        after.clips().filter(|(track, clip)| is_scratch(&clip.id) || is_new_track(&track.id));
    let mut more: Vec<Object> = clips.map(|(_, clip)| ObjectKind::Clip.with(&clip.id)).collect();
    more.extend(
        after
            .scenes
            .iter()
            .filter(|scene| is_scratch(&scene.id))
            .map(|scene| ObjectKind::Scene.with(&scene.id)),
    );
    // Adding a locator is a toggle: snapped onto another, it deletes that one.
    if objects.iter().any(|object| {
        object.kind == ObjectKind::Locator
            && after.props_of(object).is_none()
            && before.props_of(object).is_none()
    }) {
        more.extend(before.locators.iter().map(|locator| ObjectKind::Locator.with(&locator.id)));
    }
    objects.extend(more);
    objects.sort();
    objects.dedup();
    objects
}

/// Returns come first, because other tracks send to them; then everything in Live's order.
fn rank(set: &Set, thing: &Thing) -> (bool, Option<usize>) {
    match thing {
        Thing::Track { track, .. } => (
            track.kind != TrackKind::Return,
            set.tracks.iter().position(|other| other.id == track.id),
        ),
        Thing::Scene { scene, .. } => (true, set.scene_index(&scene.id)),
        Thing::Device { seat: Seat { index, .. }, .. } | Thing::Chain { index, .. } => {
            (true, Some(*index))
        }
        _ => (true, None),
    }
}

fn origin(plan: &Plan, thing: &Thing) -> Origin {
    let object = thing.object();
    let is_restored = plan.edits.iter().any(|edit| {
        matches!(edit, Edit::Add { origin: Origin::Restored, .. }) && edit.object() == object
    });
    // What an act brings, such as a recording, is not Setwright's work either.
    let is_found =
        plan.acts().next().is_some() && plan.edits.iter().all(|edit| edit.object() != object);
    if is_restored || is_found || plan.pieces.contains(&object.id) {
        Origin::Restored
    } else {
        Origin::New
    }
}

/// The fields that the write set, or that Live set because of it.
fn fields(plan: &Plan, acted: &[Difference], before: &Set, after: &Set) -> Vec<(Object, Field)> {
    let mut fields = Vec::new();
    for edit in &plan.edits {
        match edit {
            Edit::Set { object, field, .. } => fields.push((object.clone(), field.clone())),
            Edit::Remove { thing: Thing::Track { track, linked, .. } } => {
                let link = Some(Value::Object { id: track.id.clone() });
                for object in linked.iter().filter_map(|id| before.object(id)) {
                    let menus = Property::writable(before.owner(&object)).map(Field::from);
                    fields.extend(
                        menus
                            .filter(|field| before.value(&object, field) == link)
                            .map(|field| (object.clone(), field)),
                    );
                }
            }
            _ => {}
        }
    }
    for Difference { object, aspect, .. } in acted {
        if let Aspect::Field(field) = aspect
            && field
                .property(after.owner(object))
                .is_none_or(|property| property.access == Access::Write)
        {
            fields.push((object.clone(), field.clone()));
        }
    }
    fields
}

/// What Live resets comes before what resets it, changed or not, so a revert sets it afterwards.
fn values(plan: &Plan, acted: &[Difference], before: &Set, after: &Set) -> Vec<Edit> {
    let mut done = std::collections::BTreeSet::new();
    let mut edits = Vec::new();
    for (object, field) in fields(plan, acted, before, after).into_iter().rev() {
        let Some(edit) = value_edit(plan, &object, &field, before, after) else { continue };
        if matches!(&edit, Edit::Set { before, after, .. } if before.same(after)) {
            continue;
        }
        let resets =
            field.property(before.owner(&object)).map_or(&[][..], |property| property.resets);
        let dependents = resets.iter().filter_map(|name| {
            value_edit(plan, &object, &Field::Property((*name).to_owned()), before, after)
        });
        for edit in [edit].into_iter().chain(dependents) {
            if let Edit::Set { field, .. } = &edit
                && done.insert((object.clone(), field.clone()))
            {
                edits.push(edit);
            }
        }
    }
    edits.sort_by_cached_key(|edit| match edit {
        Edit::Set { object, field: Field::Property(name), .. } => {
            Property::of(before.owner(object))
                .filter(|property| property.resets.contains(&name.as_str()))
                .count()
        }
        _ => 0,
    });
    edits.reverse();
    edits
}

fn value_edit(
    plan: &Plan,
    object: &Object,
    field: &Field,
    before: &Set,
    after: &Set,
) -> Option<Edit> {
    // A send to a return that one of the Sets lacks is all the way down there.
    let read = |set: &Set| {
        set.props_of(object)?;
        set.value(object, field).or(matches!(field, Field::Send(_)).then_some(Value::Float(0.0)))
    };
    let (old, mut new) = (read(before)?, read(after)?);
    // A typed name that starts with the track's number reads like one that Live numbered.
    if let Some(track) =
        after.track(&object.id).filter(|_| *field == property::NAME.into() && !old.same(&new))
    {
        let shown = Value::Text(track.name.clone());
        let types_it = |edit: &Edit| match edit {
            Edit::Set { object: other, after, .. } => other == object && *after == shown,
            _ => false,
        };
        if plan.edits.iter().any(types_it) {
            new = shown;
        }
    }
    let labels = matches!(field, Field::Parameter { .. })
        .then(|| [before.show_value(object, field, &old), after.show_value(object, field, &new)]);
    Some(Edit::Set {
        object: object.clone(),
        field: field.clone(),
        before: old,
        after: new,
        labels,
    })
}

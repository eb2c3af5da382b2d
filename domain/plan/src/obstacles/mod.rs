//! Whether an edit still fits a Set. This is what makes a plan stale, and what keeps a revert
//! away from the producer's work.

mod in_use;

use serde::{Deserialize, Serialize};
use setwright_music::Span;
use setwright_set::{
    Clip, Device, DeviceKind, Envelope, Field, Id, Object, ObjectKind, Place, Set, Track,
    TrackKind, Value, property,
};

use crate::claims::notes_digest;
use crate::describe::{describe_change, describe_clip, describe_placement};
use crate::difference::from_record;
use crate::sampling::strays;
use crate::{Edit, NoteChange, Origin, Placement, Plan, Seat, Thing, lane_probe};
use in_use::in_use;

pub(crate) const FROZEN: &str = "frozen";
pub(crate) const IN_A_TAKE_LANE: &str =
    "in a take lane, where Live's API cannot move, cut or delete a clip";

/// Something that is not as Setwright left it, or found it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub target: String,
    pub ours: String,
    pub theirs: String,
}

impl Plan {
    /// The first thing that the plan touches and that has changed since it was made.
    pub fn first_obstacle(&self, set: &Set) -> Option<Conflict> {
        for (id, digest) in &self.notes_seen {
            if set.clip(id).is_some_and(|(_, clip)| notes_digest(clip.notes.seen()) != *digest) {
                return Some(conflict(set, id, "its notes", "other notes"));
            }
        }
        let mut draft = set.clone();
        self.edits.iter().find_map(|edit| {
            let first = edit.obstacles(&draft).into_iter().next();
            edit.apply(&mut draft);
            first
        })
    }
}

impl Edit {
    pub(crate) fn obstacles(&self, set: &Set) -> Vec<Conflict> {
        let object = self.object();
        let is_add = matches!(self, Edit::Add { .. });
        if set.props_of(&object).is_some() == is_add {
            let (ours, theirs) =
                if is_add { ("absent", "present") } else { ("present", "deleted") };
            return vec![conflict(
                set,
                &object.id,
                format!("{} {ours}", object.kind.word()),
                theirs,
            )];
        }
        if object.kind != ObjectKind::Track
            && let Some(frozen) = frozen(set, &object.id)
        {
            return vec![frozen];
        }
        let only = match self {
            // Deleting it would lose the take, and has crashed Live.
            Edit::Remove { thing: Thing::Track { track, .. } } if is_recording(set, &track.id) => {
                Some(conflict(set, &track.id, "not recording", "recording; stop that first"))
            }
            Edit::Set { after: Value::Object { id }, .. } if set.object(id).is_none() => {
                Some(deleted(set, id))
            }
            Edit::Move { clip, .. }
            | Edit::Remove { thing: Thing::Clip { clip: Clip { id: clip, .. }, .. } }
                if set.clip(clip).is_some_and(|(track, _)| track.kind == TrackKind::Take) =>
            {
                Some(conflict(set, clip, "on a track", IN_A_TAKE_LANE))
            }
            Edit::MoveDevice { device, from, to } => {
                moved_device(set, device, from).or_else(|| no_seat(set, to, set.device(device)?))
            }
            Edit::Envelope { clip, span, before, after } => {
                changed_envelope(set, clip, *span, before, after)
            }
            Edit::Lane { track, span, before, .. } => changed_lane(set, track, *span, before),
            Edit::Dial { .. } | Edit::Act(_) | Edit::Relink { .. } => None,
            Edit::Set { field, before, labels, .. } => {
                changed_value(set, &object, field, before, labels.as_ref())
            }
            Edit::Notes { clip, change } => changed_notes(set, clip, change),
            Edit::Move { clip, from, to } => {
                moved_clip(set, clip, from).or_else(|| taken(set, &to.track, &to.place, clip))
            }
            Edit::Add { thing, origin } => {
                no_room(set, thing).or_else(|| changed_source(set, thing, origin))
            }
            Edit::Remove { thing } => return in_use(set, thing),
        };
        only.into_iter().collect()
    }
}

fn conflict(set: &Set, id: &Id, ours: impl Into<String>, theirs: impl Into<String>) -> Conflict {
    Conflict { target: set.address(id), ours: ours.into(), theirs: theirs.into() }
}

fn is_recording(set: &Set, track: &Id) -> bool {
    [property::RECORDING, property::SESSION_RECORDING]
        .into_iter()
        .any(|switch| set.props.is(switch))
        && set.track(track).is_some_and(|track| track.props.is(property::ARM))
}

fn deleted(set: &Set, id: &Id) -> Conflict {
    conflict(set, id, "present", "deleted")
}

/// If the track that is or holds this object is frozen.
fn frozen(set: &Set, id: &Id) -> Option<Conflict> {
    let track = set.track_of(id).filter(|track| track.props.is(property::FROZEN))?;
    Some(conflict(set, &track.id, "not frozen", FROZEN))
}

fn moved_device(set: &Set, device: &Id, from: &Seat) -> Option<Conflict> {
    let wanted =
        set.device(device).map(|found| (&from.holder, from.position(set, device, found.kind)));
    (set.seat_of(device) != wanted).then(|| {
        let ours = format!("device {} of {}", from.index + 1, set.address(&from.holder));
        conflict(set, device, ours, "somewhere else")
    })
}

fn moved_clip(set: &Set, id: &Id, from: &Placement) -> Option<Conflict> {
    let now = set.clip(id).map(|(track, clip)| Placement::of(&track.id, clip))?;
    (!now.same(from))
        .then(|| conflict(set, id, describe_placement(set, from), describe_placement(set, &now)))
}

fn changed_notes(set: &Set, clip: &Id, change: &NoteChange) -> Option<Conflict> {
    let notes = set.clip(clip).map_or(&[][..], |(_, clip)| clip.notes.seen());
    let (_, blocked) = change.divide(notes);
    (!blocked.is_empty()).then(|| {
        let ours = format!("notes as we left them ({} not done)", describe_change(&blocked));
        conflict(set, clip, ours, "those notes edited, or others in their place")
    })
}

fn no_seat(set: &Set, seat: &Seat, device: &Device) -> Option<Conflict> {
    let Some(others) = set.devices_in(&seat.holder) else {
        return Some(deleted(set, &seat.holder));
    };
    if let Some(frozen) = frozen(set, &seat.holder) {
        return Some(frozen);
    }
    let is_rival = |other: &&Device| {
        other.id != device.id && [other.kind, device.kind] == [DeviceKind::Instrument; 2]
    };
    let rival = others.iter().find(is_rival)?;
    Some(conflict(
        set,
        &seat.holder,
        "no instrument",
        format!("played by {} already", rival.name()),
    ))
}

fn changed_envelope(
    set: &Set,
    clip: &Id,
    span: Span,
    before: &Envelope,
    after: &Envelope,
) -> Option<Conflict> {
    if set.object(&after.owner).is_none() {
        return Some(deleted(set, &after.owner));
    }
    let now = set.clip(clip)?.1.envelope(&after.owner, &after.parameter);
    let is_whole = [&now, before, after].iter().any(|envelope| envelope.points.is_empty());
    let is_same = if is_whole { now.is_like(before) } else { now.plays_like(before, span) };
    let name = set.automated_name(&after.owner, &after.parameter);
    (!is_same).then(|| conflict(set, clip, format!("envelope of {name}"), "another shape"))
}

fn changed_lane(set: &Set, track: &Id, span: Span, before: &Envelope) -> Option<Conflict> {
    let is_frozen = set.track(track)?.props.is(property::FROZEN);
    let theirs = match set.lane(&lane_probe(before, span)) {
        _ if is_frozen => FROZEN,
        // Without points, it is of a device that the same plan loads.
        None if set.is_saved() || before.points.is_empty() => return None,
        None => "not readable",
        Some(lane) if lane.is_overridden => "overridden",
        Some(lane) if strays(&lane.samples, before, span) > 0 => "another shape",
        Some(_) => return None,
    };
    Some(conflict(
        set,
        track,
        format!("lane of {}", set.automated_name(&before.owner, &before.parameter)),
        theirs,
    ))
}

fn changed_value(
    set: &Set,
    object: &Object,
    field: &Field,
    expected: &Value,
    labels: Option<&[String; 2]>,
) -> Option<Conflict> {
    let name = set.field_name(field);
    let ours = || {
        format!(
            "{name} {}",
            labels.map_or_else(
                || set.show_value(object, field, expected),
                |[before, _]| before.clone()
            )
        )
    };
    if let Field::Parameter { index, name } = field
        && set
            .parameter(&object.id, *index, name)
            .and_then(|parameter| parameter.details.as_ref())
            .is_some_and(|details| !details.enabled)
    {
        return Some(conflict(set, &object.id, ours(), format!("{name} controlled by a macro")));
    }
    let shown_name = set
        .track(&object.id)
        .filter(|_| *field == property::NAME.into())
        .map(|track| Value::Text(track.name.clone()));
    match set.value(object, field) {
        Some(now) if now.same(expected) || shown_name.as_ref() == Some(expected) => None,
        Some(now) => Some(conflict(
            set,
            &object.id,
            ours(),
            format!("{name} {}", set.show_value(object, field, &shown_name.unwrap_or(now))),
        )),
        None if *expected == Value::None => None,
        None => Some(conflict(set, &object.id, ours(), format!("no {name}"))),
    }
}

/// The clips that stand where another would go.
pub(crate) fn occupants<'a>(track: &'a Track, place: &'a Place) -> impl Iterator<Item = &'a Clip> {
    track.clips.seen().iter().filter(move |clip| match (&clip.place, place) {
        (Place::Timeline(a), Place::Timeline(b)) => a.overlaps(*b),
        (a, b) => a == b,
    })
}

fn taken(set: &Set, track: &Id, place: &Place, mover: &Id) -> Option<Conflict> {
    let Some(found) = set.track(track) else {
        return Some(conflict(set, track, "track present", "deleted"));
    };
    if found.props.is(property::FROZEN) {
        return Some(conflict(set, track, "not frozen", FROZEN));
    }
    if let Place::Slot(scene) = place
        && set.scene_index(scene).is_none()
    {
        return Some(conflict(set, scene, "scene present", "deleted"));
    }
    let other = occupants(found, place).find(|clip| &clip.id != mover)?;
    Some(Conflict {
        target: set.place_address(track, place),
        ours: "empty".to_owned(),
        theirs: describe_clip(set, other),
    })
}

fn no_room(set: &Set, thing: &Thing) -> Option<Conflict> {
    match thing {
        Thing::Clip { track, clip } => taken(set, track, &clip.place, &clip.id),
        Thing::Track { after: Some(after), .. } | Thing::Scene { after: Some(after), .. } => {
            set.object(after).is_none().then(|| deleted(set, after))
        }
        Thing::Device { seat, device } => no_seat(set, seat, device),
        Thing::Chain { rack, chain, .. } => {
            let Some(found) = set.device(rack) else {
                return Some(deleted(set, rack));
            };
            if let Some(frozen) = frozen(set, rack) {
                return Some(frozen);
            }
            let other =
                found.chains.iter().find(|other| chain.pad.is_some() && other.pad == chain.pad)?;
            Some(conflict(set, &other.id, "an empty pad", "filled"))
        }
        Thing::Locator(locator) => {
            let other = set.locators.iter().find(|other| other.time.same(locator.time))?;
            Some(conflict(
                set,
                &other.id,
                "no locator there",
                format!("locator \"{}\"", other.props.name()),
            ))
        }
        _ => None,
    }
}

fn changed_source(set: &Set, thing: &Thing, origin: &Origin) -> Option<Conflict> {
    let Origin::Copy(source) = origin else { return None };
    let is_same = match thing {
        Thing::Clip { clip: copy, .. } => set.clip(source).is_some_and(|(track, clip)| {
            let record =
                Clip { props: copy.props.clone(), notes: copy.notes.clone(), ..clip.clone() };
            from_record(&Thing::Clip { track: track.id.clone(), clip: record }, set).is_empty()
        }),
        _ => set.object(source).is_some(),
    };
    (!is_same)
        .then(|| conflict(set, source, "as it was when the copy was planned", "changed or deleted"))
}

//! Whether an edit still fits a Set. This is what makes a plan stale, and what keeps a revert
//! away from the producer's work.

use serde::{Deserialize, Serialize};
use setwright_music::Span;
use setwright_set::{
    Clip, Device, DeviceKind, Envelope, Field, Id, Object, ObjectKind, Place, Routing, Set, Track,
    TrackKind, Value, property,
};

use crate::claims::notes_digest;
use crate::difference::{describe_change, describe_clip, describe_placement, from_record};
use crate::notes::count;
use crate::{Aspect, Edit, Origin, Placement, Plan, Seat, Thing, lane_probe};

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
        if let Some(track) = holder(set, &object).filter(|track| track.props.is(property::FROZEN)) {
            return vec![conflict(set, &track.id, "not frozen", "frozen")];
        }
        match self {
            // Deleting it would lose the take, and has crashed Live.
            Edit::Remove { thing: Thing::Track { track, .. } } if is_recording(set, &track.id) => {
                vec![conflict(set, &track.id, "not recording", "recording; stop that first")]
            }
            Edit::Set { after: Value::Object { id }, .. } if set.object(id).is_none() => {
                vec![conflict(set, id, "present", "deleted")]
            }
            Edit::Move { clip, .. }
            | Edit::Remove { thing: Thing::Clip { clip: Clip { id: clip, .. }, .. } }
                if set.clip(clip).is_some_and(|(track, _)| track.kind == TrackKind::Take) =>
            {
                vec![conflict(set, clip, "on a track", IN_A_TAKE_LANE)]
            }
            Edit::MoveDevice { device, from, to } => {
                let moved = (!sits_at(set, device, from)).then(|| {
                    conflict(
                        set,
                        device,
                        format!("device {} of {}", from.index + 1, set.address(&from.holder)),
                        "somewhere else",
                    )
                });
                moved.or_else(|| no_seat(set, to, set.device(device)?)).into_iter().collect()
            }
            Edit::Envelope { clip, span, before, after } => {
                changed_envelope(set, clip, *span, before, after).into_iter().collect()
            }
            Edit::Lane { track, span, before, .. } => {
                changed_lane(set, track, *span, before).into_iter().collect()
            }
            Edit::Dial { .. } | Edit::Act(_) | Edit::Relink { .. } => Vec::new(),
            Edit::Set { field, before, labels, .. } => {
                changed_value(set, &object, field, before, labels.as_ref()).into_iter().collect()
            }
            Edit::Notes { clip, change } => {
                let notes = set.clip(clip).map_or(&[][..], |(_, clip)| clip.notes.seen());
                let (_, blocked) = change.divide(notes);
                let (ours, theirs) = (
                    format!("notes as we left them ({} not done)", describe_change(&blocked)),
                    "those notes edited, or others in their place",
                );
                (!blocked.is_empty())
                    .then(|| conflict(set, clip, ours, theirs))
                    .into_iter()
                    .collect()
            }
            Edit::Move { clip, from, to } => {
                match set.clip(clip).map(|(track, clip)| Placement::of(&track.id, clip)) {
                    Some(now) if !now.same(from) => vec![conflict(
                        set,
                        clip,
                        describe_placement(set, from),
                        describe_placement(set, &now),
                    )],
                    _ => taken(set, &to.track, &to.place, clip).into_iter().collect(),
                }
            }
            Edit::Add { thing, origin } => no_room(set, thing)
                .or_else(|| changed_source(set, thing, origin))
                .into_iter()
                .collect(),
            Edit::Remove { thing } => in_use(set, thing),
        }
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

/// The track that holds a clip or device.
fn holder<'a>(set: &'a Set, Object { kind, id }: &Object) -> Option<&'a Track> {
    set.track_of(id).filter(|_| *kind != ObjectKind::Track)
}

fn sits_at(set: &Set, device: &Id, seat: &Seat) -> bool {
    let wanted =
        set.device(device).map(|found| (&seat.holder, seat.position(set, device, found.kind)));
    set.seat_of(device) == wanted
}

fn no_seat(set: &Set, seat: &Seat, device: &Device) -> Option<Conflict> {
    let Some(others) = set.devices_in(&seat.holder) else {
        return Some(conflict(set, &seat.holder, "present", "deleted"));
    };
    if let Some(track) = set.track_of(&seat.holder).filter(|track| track.props.is(property::FROZEN))
    {
        return Some(conflict(set, &track.id, "not frozen", "frozen"));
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
        return Some(conflict(set, &after.owner, "present", "deleted"));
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
        _ if is_frozen => "frozen",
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

/// How many of a lane's samples within a span are not where an envelope has them.
pub(crate) fn strays(samples: &Envelope, wanted: &Envelope, span: Span) -> usize {
    // Live rounds a stepped parameter. One that runs from 0 to 1 is not known to be stepped.
    let has_steps = wanted.points.iter().any(|point| point.1.abs() > 1.0);
    let is_astray = |point: &&setwright_set::Point| {
        let value = wanted.value_at(point.0.0);
        (point.1 - value).abs() > 1e-3 * value.abs().max(1.0)
            && !(has_steps && point.1 == value.round())
    };
    samples.points.iter().filter(|point| span.contains(point.0)).filter(is_astray).count()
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
        return Some(conflict(set, track, "not frozen", "frozen"));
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
            set.object(after).is_none().then(|| conflict(set, after, "present", "deleted"))
        }
        Thing::Device { seat, device } => no_seat(set, seat, device),
        Thing::Chain { rack, chain, .. } => {
            let Some(found) = set.device(rack) else {
                return Some(conflict(set, rack, "present", "deleted"));
            };
            if let Some(track) = set.track_of(rack).filter(|track| track.props.is(property::FROZEN))
            {
                return Some(conflict(set, &track.id, "not frozen", "frozen"));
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

fn in_use(set: &Set, thing: &Thing) -> Vec<Conflict> {
    let id = thing.object().id;
    let owner = set.owner(&thing.object());
    let is_incidental = |aspect: &Aspect| matches!(aspect, Aspect::Field(field) if field.property(owner).is_some_and(|property| property.is_incidental));
    let mut edits: Vec<_> = from_record(thing, set)
        .into_iter()
        .filter(|difference| !is_incidental(&difference.aspect))
        .collect();
    // A first instrument changes a track's output too, which says nothing more.
    if edits.iter().any(|difference| difference.aspect == Aspect::Existence) {
        edits.retain(|difference| difference.aspect == Aspect::Existence);
    }
    let mut found: Vec<Conflict> = edits
        .into_iter()
        .map(|difference| {
            let crate::Line { target, name, before, after, .. } = difference.line;
            let [ours, theirs] = [before, after].map(|state| {
                if state.trim().is_empty() {
                    format!("no {name}")
                } else {
                    format!("{name} {state}")
                }
            });
            Conflict { target, ours, theirs }
        })
        .collect();
    let mut holds = |number: usize, noun: &str| {
        found.extend(
            (number > 0).then(|| conflict(set, &id, format!("no {noun}s"), count(number, noun))),
        )
    };
    let recorded = thing
        .devices()
        .iter()
        .flat_map(Device::with_contents)
        .filter(|device| !device.is_automated);
    holds(
        recorded
            .filter(|device| set.device(&device.id).is_some_and(|now| now.is_automated))
            .count(),
        "automated device",
    );
    let mut is_last = false;
    match thing {
        Thing::Track { track, linked: known, .. } => {
            holds(set.track(&id).map_or(0, |track| track.clips.seen().len()), "clip");
            holds(set.members(&id).count(), "member track");
            holds(
                linked(set, &id).iter().filter(|other| !known.contains(other)).count(),
                "new link or take",
            );
            is_last = track.kind != TrackKind::Return && set.numbered_tracks().count() == 1;
        }
        Thing::Scene { .. } => {
            holds(set.tracks.iter().filter(|track| track.slot(&id).is_some()).count(), "clip");
            is_last = set.scenes.len() == 1;
        }
        Thing::Device { .. } | Thing::Chain { .. } => {
            let parts = thing.parts();
            let envelopes = set.clips().flat_map(|(_, clip)| clip.envelopes.seen());
            holds(
                envelopes
                    .filter(|envelope| parts.iter().any(|part| part.id == envelope.owner))
                    .count(),
                "clip envelope",
            );

            // Live's API clears a whole pad or nothing.
            let pad = set.chain(&id).and_then(|chain| chain.pad);
            let layers = set.rack_of(&id).into_iter().flat_map(|rack| &rack.chains);
            holds(layers.filter(|other| other.id != id && other.pad == pad).count(), "other layer");
        }
        _ => {}
    }
    found.extend(
        is_last.then(|| conflict(set, &id, "one of several", "the last one, which Live keeps")),
    );
    found
}

/// What would lose a connection, or go too, if this track went.
pub(crate) fn linked(set: &Set, id: &Id) -> Vec<Id> {
    let routed = Routing::Track(id.clone());
    let is_linked = |track: &&Track| {
        [&track.input, &track.output].iter().any(|routing| routing.get() == Some(&routed))
            || track.send_level(id).is_some_and(|level| level > 0.0)
            || automates_send(track, id)
    };
    let tracks =
        set.tracks.iter().filter(|track| &track.id != id).filter(is_linked).map(|track| &track.id);
    let keyed = set
        .devices()
        .filter(|(track, device)| &track.id != id && device.sidechain.as_ref() == Some(id));
    let takes = set.takes_of(id).flat_map(|take| take.timeline()).map(|clip| &clip.id);
    tracks.chain(keyed.map(|(_, device)| &device.id)).chain(takes).cloned().collect()
}

pub fn automates_send(track: &Track, to: &Id) -> bool {
    track
        .props
        .get(property::AUTOMATED_SENDS)
        .is_some_and(|sends| sends.items().contains(&Value::Object { id: to.clone() }))
}

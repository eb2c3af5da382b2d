//! The edits that Plans are made of: what each is about, its inverse, and what it needs read.

use serde::{Deserialize, Serialize};
use setwright_music::Span;
use setwright_set::{
    Envelope, Field, Id, Need, Object, ObjectKind, Sample, Scope, Value, property,
};

use crate::{Act, NoteChange, Placement, Seat, Thing, lane_probe};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Set {
        object: Object,
        field: Field,
        /// `Value::None` for an object that the same plan makes.
        before: Value,
        after: Value,
        /// How a device parameter displays the two.
        labels: Option<[String; 2]>,
    },
    Notes {
        clip: Id,
        change: NoteChange,
    },
    /// Also a change of length or loop. The clip keeps its id and what the API cannot read.
    Move {
        clip: Id,
        from: Placement,
        to: Placement,
    },
    Add {
        thing: Thing,
        origin: Origin,
    },
    /// A track or scene must be empty first: its clips have edits of their own.
    Remove {
        thing: Thing,
    },
    MoveDevice {
        device: Id,
        from: Seat,
        to: Seat,
    },
    /// A parameter of a device that the same plan loads, by name, to where it displays this text.
    Dial {
        device: Id,
        name: String,
        text: String,
        /// One of many that are carried over: if Live lacks it, that is told and the rest go on.
        #[serde(default)]
        is_optional: bool,
    },
    /// A Session clip's envelope, whole; the two differ only within `span`. No points is no envelope.
    Envelope {
        clip: Id,
        span: Span,
        before: Envelope,
        after: Envelope,
    },
    /// Arrangement automation: whole in a saved set, and otherwise known only at the times of
    /// [`lane_probe`].
    Lane {
        track: Id,
        span: Span,
        before: Envelope,
        after: Envelope,
    },
    Act(Act),
    /// Only in a saved set.
    Relink {
        lost: Sample,
        found: Sample,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    New,
    /// Duplicated by Live from this object.
    Copy(Id),
    /// Appears by itself when the track or group that holds it is duplicated.
    WithOwner,
    /// Rebuilt by a revert, under the id that it had. Among effects, also anything else that
    /// is not Setwright's own work.
    Restored,
    /// From an audio file, whose length and warping Live decides, unless the length was given.
    Import {
        is_exact: bool,
    },
}

const SCRATCH: &str = "scratch.";

/// For a clip or scene that exists only while a write is under way.
pub fn scratch_id(number: usize) -> Id {
    Id::new(format!("{SCRATCH}{number}"))
}

pub(crate) fn is_scratch(id: &Id) -> bool {
    id.as_str().starts_with(SCRATCH)
}

impl Edit {
    pub(crate) fn erasing(clip: &setwright_set::Clip, envelope: &Envelope) -> Edit {
        Edit::Envelope {
            clip: clip.id.clone(),
            span: clip.played(),
            before: envelope.clone(),
            after: envelope.with_points(Vec::new()),
        }
    }

    pub fn object(&self) -> Object {
        match self {
            Edit::Set { object, .. } => object.clone(),
            Edit::Notes { clip, .. } | Edit::Move { clip, .. } | Edit::Envelope { clip, .. } => {
                ObjectKind::Clip.with(clip)
            }
            Edit::MoveDevice { device, .. } | Edit::Dial { device, .. } => {
                ObjectKind::Device.with(device)
            }
            Edit::Lane { track, .. } => ObjectKind::Track.with(track),
            Edit::Act(act) => act.on.clone(),
            Edit::Relink { .. } => ObjectKind::Song.with(&Id::song()),
            Edit::Add { thing, .. } | Edit::Remove { thing } => thing.object(),
        }
    }

    /// What it adds or removes.
    pub(crate) fn thing(&self) -> Option<&Thing> {
        match self {
            Edit::Add { thing, .. } | Edit::Remove { thing } => Some(thing),
            _ => None,
        }
    }

    /// Its object, with every device and chain that comes or goes inside that.
    pub(crate) fn parts(&self) -> Vec<Object> {
        self.thing().map_or_else(|| vec![self.object()], Thing::parts)
    }

    /// Its holders, and then its object.
    pub fn touched(&self) -> impl Iterator<Item = Id> {
        self.holders().into_iter().cloned().chain([self.object().id])
    }

    /// The tracks, racks and chains that it changes the contents of. Live may rename those.
    pub fn holders(&self) -> Vec<&Id> {
        match self {
            Edit::Add { thing, .. } | Edit::Remove { thing } => match thing {
                Thing::Clip { track, .. } => vec![track],
                Thing::Device { seat, .. } => vec![&seat.track, &seat.holder],
                Thing::Chain { track, rack, .. } => vec![track, rack],
                _ => Vec::new(),
            },
            Edit::MoveDevice { from, to, .. } => {
                vec![&from.track, &from.holder, &to.track, &to.holder]
            }
            _ => Vec::new(),
        }
    }

    /// A dial goes with its device, and an act has no inverse but those of its effects.
    pub fn inverse(&self) -> Edit {
        match self.clone() {
            Edit::Set { object, field, before, after, labels } => Edit::Set {
                object,
                field,
                before: after,
                after: before,
                labels: labels.map(|[before, after]| [after, before]),
            },
            Edit::Notes { clip, change } => Edit::Notes { clip, change: change.inverse() },
            Edit::Move { clip, from, to } => Edit::Move { clip, from: to, to: from },
            Edit::Add { thing, .. } => Edit::Remove { thing },
            Edit::Remove { thing } => Edit::Add { thing, origin: Origin::Restored },
            Edit::MoveDevice { device, from, to } => {
                Edit::MoveDevice { device, from: to, to: from }
            }
            Edit::Envelope { clip, span, before, after } => {
                Edit::Envelope { clip, span, before: after, after: before }
            }
            Edit::Lane { track, span, before, after } => {
                Edit::Lane { track, span, before: after, after: before }
            }
            Edit::Act(act) => Edit::Act(Act { is_wide: false, ..act }),
            Edit::Relink { lost, found } => Edit::Relink { lost: found, found: lost },
            dial @ Edit::Dial { .. } => dial,
        }
    }

    pub fn widen(&self, scope: &mut Scope) {
        let id = self.object().id;
        let mut needs = Vec::new();
        match self {
            Edit::Set { field: Field::Member(path), .. } => {
                needs.extend([Need::Member(id.clone(), path.clone()), Need::Object(id)])
            }
            Edit::Set { field: Field::Parameter { name, .. }, .. } => {
                needs.push(Need::Parameter(id, name.clone()))
            }
            Edit::Set { object, field, .. } => needs.push(match object.kind {
                ObjectKind::Clip
                    if [property::WARP, property::WARP_MARKERS]
                        .iter()
                        .any(|each| *field == (*each).into()) =>
                {
                    Need::Notes(id)
                }
                ObjectKind::Clip => Need::Clips(id),
                ObjectKind::Device => Need::Parameters(id),
                ObjectKind::Chain => Need::Devices(id),
                _ => Need::Mixer(id),
            }),
            Edit::Notes { .. } => needs.push(Need::Notes(id)),
            Edit::Envelope { after, .. } => needs.extend([
                Need::Devices(id.clone()),
                Need::Notes(id),
                Need::Object(after.owner.clone()),
                Need::Parameters(after.owner.clone()),
            ]),
            Edit::Lane { span, after, .. } => needs.extend([
                Need::Lane(lane_probe(after, *span)),
                Need::Parameters(after.owner.clone()),
                Need::Notes(id.clone()),
                Need::Object(id),
            ]),
            Edit::Dial { .. } => needs.push(Need::Parameters(id)),
            Edit::Relink { .. } => {}
            Edit::MoveDevice { .. } => needs.push(Need::Devices(id)),
            Edit::Act(Act { is_wide: true, .. }) => scope.add_everything(),
            Edit::Act(_) => needs.push(Need::Parameters(id)),
            Edit::Move { from, to, .. } => needs.extend([
                Need::Notes(id),
                Need::Clips(from.track.clone()),
                Need::Clips(to.track.clone()),
            ]),
            Edit::Add { thing, .. } | Edit::Remove { thing } => match thing {
                Thing::Clip { track, clip } => {
                    needs.extend([Need::Notes(id), Need::Clips(track.clone())]);
                    needs.extend(
                        (!clip.envelopes.seen().is_empty()).then(|| Need::Devices(track.clone())),
                    );
                }
                Thing::Track { .. } => {
                    needs.extend([Need::Contents(id), Need::EveryMixer]);
                    needs.extend(matches!(self, Edit::Remove { .. }).then_some(Need::EveryDevice));
                }
                Thing::Device { seat: Seat { track, .. }, .. } | Thing::Chain { track, .. } => {
                    needs.extend([Need::Contents(id), Need::Notes(track.clone())])
                }
                Thing::Scene { .. } if matches!(self, Edit::Remove { .. }) => {
                    needs.push(Need::EveryClip)
                }
                Thing::Scene { .. } | Thing::Locator(_) => {}
            },
        }
        if let Edit::Add { origin: Origin::Copy(source), .. } = self {
            needs.push(Need::Contents(source.clone()));
        }
        if matches!(self.object().kind, ObjectKind::Device | ObjectKind::Chain) {
            needs.extend(
                self.holders()
                    .into_iter()
                    .flat_map(|id| [Need::Devices(id.clone()), Need::Mixer(id.clone())]),
            );
        }
        needs.iter().for_each(|need| scope.add(need));
    }
}

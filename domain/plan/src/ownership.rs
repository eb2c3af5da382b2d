//! The ownership rule: whose work a plan would destroy, and what could not be brought back.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use setwright_music::{Note, Span, counted, notation};
use setwright_set::{Clip, Envelope, Id, Set, TrackKind, property};

use crate::claims::note_digest;
use crate::describe::describe_clip;
use crate::notes::Roll;
use crate::{Claims, Edit, Means, NoteChange, Origin, Plan, Thing, automates_send};

const NOTES_NAMED: usize = 4;
const THEIRS: &str = "the producer's work";
const EXPRESSION: &str = "any per-note expression of the removed notes";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Risk {
    pub target: String,
    /// What would go, or be overwritten.
    pub what: String,
    /// What a revert could not bring back.
    pub cannot_restore: Vec<String>,
    pub needs_confirmation: bool,
}

impl Plan {
    /// The ids whose claims bear on this plan.
    pub fn claimants(&self) -> Vec<Id> {
        let objects = self.edits.iter().flat_map(Edit::parts);
        let holders = self.edits.iter().flat_map(Edit::holders).cloned();
        objects
            .map(|object| object.id)
            .chain(holders)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// What this plan makes again from a record, and may have lost on the way.
    pub fn rebuilt(&self, set: &Set) -> Vec<String> {
        let loss = |edit: &Edit| match edit {
            Edit::Add { thing, .. } => thing.possible_losses(),
            Edit::Notes { change, .. } => {
                (!change.split().2.is_empty()).then(|| EXPRESSION.to_owned())
            }
            _ => None,
        };
        self.edits
            .iter()
            .filter_map(|edit| {
                Some(format!(
                    "{} was rebuilt, without {}",
                    set.address(&edit.object().id),
                    loss(edit)?
                ))
            })
            .collect()
    }

    /// `set` is the one that the plan was compiled against.
    pub fn risks(&self, set: &Set, claims: &Claims, means: &Means) -> Vec<Risk> {
        let mut risks = self.hazards.clone();
        risks.extend(self.edits.iter().filter_map(|edit| match edit {
            Edit::Add { thing: Thing::Clip { track, clip }, origin: Origin::Copy(source) } => {
                lane_under_copy(set, track, clip, source)
            }
            _ if set.props_of(&edit.object()).is_none() => None,
            Edit::Remove { thing } => Some(removal(set, thing, claims, means)),
            Edit::Notes { clip, change } => their_notes(set, clip, change, claims),
            Edit::Envelope { clip, span, before, .. } => {
                their_envelope(set, clip, *span, before, claims, means)
            }
            Edit::Lane { track, span, before, after } if is_redrawn(before, after) => {
                their_lane(set, track, *span, before, claims)
            }
            Edit::Move { clip, .. }
                if self.trimmed.contains(clip) && !claims.owns(set, &edit.object()) =>
            {
                let (_, found) = set.clip(clip)?;
                Some(theirs(set, clip, format!("part of {}", describe_clip(set, found)), None))
            }
            _ => None,
        }));
        // A saved set gets its own text back.
        risks.iter_mut().filter(|_| set.is_saved()).for_each(|risk| risk.cannot_restore.clear());
        risks.dedup();
        risks
    }
}

fn theirs(set: &Set, id: &Id, what: String, loss: Option<String>) -> Risk {
    Risk {
        target: set.address(id),
        what: format!("{what} ({THEIRS})"),
        cannot_restore: loss.into_iter().collect(),
        needs_confirmation: true,
    }
}

/// Live turns a Session clip's envelopes into the track's automation when it lands on the timeline.
fn lane_under_copy(set: &Set, track: &Id, copy: &Clip, source: &Id) -> Option<Risk> {
    let (_, source) = set.clip(source)?;
    let writes_lane = source.span().is_none() && source.props.is(property::HAS_ENVELOPES);
    (writes_lane && copy.span().is_some() && !set.is_saved()).then(|| Risk {
        target: set.place_address(track, &copy.place),
        what: "the track's automation there, which the clip's envelopes overwrite".to_owned(),
        cannot_restore: vec!["that automation: Live's API cannot read or clear a lane".to_owned()],
        needs_confirmation: true,
    })
}

fn removal(set: &Set, thing: &Thing, claims: &Claims, means: &Means) -> Risk {
    let id = thing.object().id;
    let is_ours = thing.parts().iter().all(|part| claims.owns(set, part));
    let (_, mut losses) = means.cut_down(thing.clone());
    losses.extend(set.takes_of(&id).next().map(|_| "its take lanes".to_owned()));
    let senders = set.tracks.iter().filter(|track| automates_send(track, &id));
    losses.extend(
        senders.map(|track| format!("the automation of the send from {}", set.address(&track.id))),
    );
    losses.retain(|_| !set.is_saved());
    let routed = routed_through(thing, set);
    let needs_confirmation = !is_ours || !losses.is_empty() || !routed.is_empty();
    losses.extend(thing.possible_losses());
    let whose = if is_ours { "made by Setwright" } else { THEIRS };
    Risk {
        target: set.address(&id),
        what: format!("{} ({whose}){routed}", thing.label(set)),
        cannot_restore: losses,
        needs_confirmation,
    }
}

fn their_notes(set: &Set, clip: &Id, change: &NoteChange, claims: &Claims) -> Option<Risk> {
    let ours: BTreeSet<u64> =
        claims.0.get(clip).map(|claim| claim.notes.iter().copied().collect()).unwrap_or_default();
    let (_, found) = set.clip(clip)?;
    let present = Roll::of(found.notes.seen());
    let is_theirs = |note: &&Note| present.has(note) && !ours.contains(&note_digest(note));
    let notes: Vec<Note> = change.removed.iter().filter(is_theirs).copied().collect();
    (!notes.is_empty()).then(|| {
        let mut what = counted(notes.len(), "note");
        if notes.len() <= NOTES_NAMED {
            what +=
                &format!(", {}", notation::format(&notes, found.meter(set)).replace('\n', "; "));
        }
        let loss = (!change.split().0.is_empty()).then(|| EXPRESSION.to_owned());
        theirs(set, clip, what, loss)
    })
}

fn their_envelope(
    set: &Set,
    id: &Id,
    span: Span,
    before: &Envelope,
    claims: &Claims,
    means: &Means,
) -> Option<Risk> {
    let (_, clip) = set.clip(id)?;
    // An earlier edit of the same plan may have drawn `before`.
    let present = clip.envelope(&before.owner, &before.parameter);
    (!claims.owns_envelope(id, &present)).then(|| {
        let name = set.automated_name(&before.owner, &before.parameter);
        let what = format!("the envelope of {name} in its {}", clip.meters(set).format_range(span));
        theirs(set, id, what, means.lost_smoothness(&[present]))
    })
}

/// A lane that is only raised or lowered keeps its shape.
fn is_redrawn(before: &Envelope, after: &Envelope) -> bool {
    !before.points.iter().map(|point| point.0).eq(after.points.iter().map(|point| point.0))
}

fn their_lane(
    set: &Set,
    track: &Id,
    span: Span,
    before: &Envelope,
    claims: &Claims,
) -> Option<Risk> {
    let lane = set.whole_lane(&before.owner, &before.parameter)?;
    let inside = lane.within(span);
    let moves = inside.iter().any(|point| point.1 != inside[0].1);
    (moves && !claims.owns_envelope(&lane.owner, lane)).then(|| {
        let name = set.automated_name(&lane.owner, &lane.parameter);
        let what = format!("the automation of {name} in {}", set.meter_map().format_range(span));
        theirs(set, track, what, None)
    })
}

/// Words for the routing that would end with a track. Nothing tells whose work that is.
fn routed_through(thing: &Thing, set: &Set) -> String {
    let Thing::Track { track, linked, .. } = thing else { return String::new() };
    let others =
        linked.iter().filter(|id| track.kind != TrackKind::Return && set.clip(id).is_none());
    others.map(|id| format!(", and the routing of {}", set.address(id))).collect()
}

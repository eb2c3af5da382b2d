//! The ownership rule: whose work a plan would destroy, and what could not be brought back.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use setwright_set::{Clip, Id, Set, TrackKind, property};

use crate::claims::note_digest;
use crate::difference::describe_clip;
use crate::notes::count;
use crate::{Claims, Edit, Means, Origin, Plan, Thing};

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
        let objects = self.edits.iter().flat_map(|edit| match edit {
            Edit::Add { thing, .. } | Edit::Remove { thing } => thing.parts(),
            _ => vec![edit.object()],
        });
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
        const THEIRS: &str = "the producer's work";
        let mut risks = self.hazards.clone();
        for edit in &self.edits {
            let object = edit.object();
            let mut risk = |target: String,
                            what: String,
                            cannot_restore: Vec<String>,
                            needs_confirmation: bool| {
                risks.push(Risk { target, what, cannot_restore, needs_confirmation });
            };
            match edit {
                Edit::Add { thing: Thing::Clip { track, clip }, origin: Origin::Copy(source) } => {
                    let writes_lane = |source: &Clip| {
                        source.span().is_none() && source.props.is(property::HAS_ENVELOPES)
                    };
                    if clip.span().is_some()
                        && !set.is_saved()
                        && set.clip(source).is_some_and(|(_, source)| writes_lane(source))
                    {
                        let what =
                            "the track's automation there, which the clip's envelopes overwrite"
                                .to_owned();
                        risk(
                            set.place_address(track, &clip.place),
                            what,
                            vec![
                                "that automation: Live's API cannot read or clear a lane"
                                    .to_owned(),
                            ],
                            true,
                        );
                    }
                }
                _ if set.props_of(&object).is_none() => {}
                Edit::Remove { thing } => {
                    let is_ours = thing.parts().iter().all(|part| claims.owns(set, part));
                    let (_, mut losses) = means.cut_down(thing.clone());
                    losses.extend(
                        set.takes_of(&object.id).next().map(|_| "its take lanes".to_owned()),
                    );
                    let senders = set
                        .tracks
                        .iter()
                        .filter(|track| crate::obstacles::automates_send(track, &object.id));
                    losses.extend(senders.map(|track| {
                        format!("the automation of the send from {}", set.address(&track.id))
                    }));
                    losses.retain(|_| !set.is_saved());
                    let routed = routed_through(thing, set);
                    let needs_confirmation = !is_ours || !losses.is_empty() || !routed.is_empty();
                    losses.extend(thing.possible_losses());
                    let whose = if is_ours { "made by Setwright" } else { THEIRS };
                    risk(
                        set.address(&object.id),
                        format!("{} ({whose}){routed}", thing.label(set)),
                        losses,
                        needs_confirmation,
                    );
                }
                Edit::Notes { clip, change } => {
                    let ours: BTreeSet<u64> = claims
                        .0
                        .get(clip)
                        .map(|claim| claim.notes.iter().copied().collect())
                        .unwrap_or_default();
                    let present = crate::notes::Roll::of(
                        set.clip(clip).map_or(&[], |(_, clip)| clip.notes.seen()),
                    );
                    let theirs = change
                        .removed
                        .iter()
                        .filter(|note| present.has(note) && !ours.contains(&note_digest(note)))
                        .count();
                    if theirs > 0 {
                        let losses = (!change.split().0.is_empty()).then(|| EXPRESSION.to_owned());
                        risk(
                            set.address(clip),
                            format!("{} ({THEIRS})", count(theirs, "note")),
                            losses.into_iter().collect(),
                            true,
                        );
                    }
                }
                Edit::Envelope { clip, span, before, .. } => {
                    // An earlier edit of the same plan may have drawn `before`.
                    let present = set
                        .clip(clip)
                        .map(|(_, clip)| clip.envelope(&before.owner, &before.parameter));
                    if let Some(present) =
                        present.filter(|present| !claims.owns_envelope(clip, present))
                    {
                        let name = set.automated_name(&before.owner, &before.parameter);
                        let range = set
                            .clip(clip)
                            .map(|(_, clip)| clip.meters(set).format_range(*span))
                            .unwrap_or_default();
                        risk(
                            set.address(clip),
                            format!("the envelope of {name} in its {range} ({THEIRS})"),
                            means.lost_smoothness(&[present]).into_iter().collect(),
                            true,
                        );
                    }
                }
                Edit::Lane { track, span, before, after } => {
                    let is_redrawn = !before
                        .points
                        .iter()
                        .map(|point| point.0)
                        .eq(after.points.iter().map(|point| point.0));
                    let theirs = set.whole_lane(&before.owner, &before.parameter).filter(|lane| {
                        let inside = lane.within(*span);
                        is_redrawn
                            && inside.iter().any(|point| point.1 != inside[0].1)
                            && !claims.owns_envelope(&lane.owner, lane)
                    });
                    if let Some(lane) = theirs {
                        let (name, range) = (
                            set.automated_name(&lane.owner, &lane.parameter),
                            set.meter_map().format_range(*span),
                        );
                        risk(
                            set.address(track),
                            format!("the automation of {name} in {range} ({THEIRS})"),
                            Vec::new(),
                            true,
                        );
                    }
                }
                Edit::Move { clip, .. }
                    if self.trimmed.contains(clip) && !claims.owns(set, &object) =>
                {
                    let described = set
                        .clip(clip)
                        .map(|(_, clip)| describe_clip(set, clip))
                        .unwrap_or_default();
                    risk(
                        set.address(clip),
                        format!("part of {described} ({THEIRS})"),
                        Vec::new(),
                        true,
                    );
                }
                _ => {}
            }
        }
        // A saved set gets its own text back.
        risks.iter_mut().filter(|_| set.is_saved()).for_each(|risk| risk.cannot_restore.clear());
        risks.dedup();
        risks
    }
}

/// Words for the routing that would end with a track. Nothing tells whose work that is.
fn routed_through(thing: &Thing, set: &Set) -> String {
    let Thing::Track { track, linked, .. } = thing else { return String::new() };
    let others =
        linked.iter().filter(|id| track.kind != TrackKind::Return && set.clip(id).is_none());
    others.map(|id| format!(", and the routing of {}", set.address(id))).collect()
}

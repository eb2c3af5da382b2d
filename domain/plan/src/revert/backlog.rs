//! What reverts remember from one to the next: steps that are still owed, and the order of things.

use serde::{Deserialize, Serialize};
use setwright_set::{Id, Scope, Set};

use super::exchanges::puts_back_music;
use super::unwind::{attempt, is_reenabling};
use crate::{Edit, Thing};

const MAX_OWED: usize = 256;
/// Stands for the revert being planned, which has no number until it is applied.
pub(super) const UNDATED: u64 = u64::MAX;

/// What earlier changes to the open set leave for later reverts, so that these work in any order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Backlog {
    /// Steps of reverts that were blocked. If a later change of ours was in the way, reverting
    /// that one lets them through.
    owed: Vec<Owed>,
    /// Tracks and scenes in order, with the deleted ones where they were.
    pub(super) track_order: Vec<Id>,
    pub(super) scene_order: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Owed {
    /// The numbers of the change that it takes back, and of the revert that left it.
    pub takes_back: u64,
    pub left_by: u64,
    pub edit: Edit,
    /// It takes away music that is not ours, which another step of the same revert puts back.
    pub is_exchange: bool,
    /// Left by a revert of one track's part, so that reverting the rest does not plan it anew.
    #[serde(default)]
    pub is_of_a_part: bool,
}

impl Backlog {
    /// What must be read to revert these effects.
    pub fn scope(&self, effects: &[Edit]) -> Scope {
        let mut scope = Scope::default();
        effects.iter().for_each(|edit| edit.inverse().widen(&mut scope));
        self.owed.iter().for_each(|owed| owed.edit.widen(&mut scope));
        scope
    }

    /// Gives what a revert leaves owing the number under which that revert was applied.
    pub fn dated(mut self, change: u64) -> Backlog {
        self.owed
            .iter_mut()
            .filter(|owed| owed.left_by == UNDATED)
            .for_each(|owed| owed.left_by = change);
        self
    }

    /// Marks what the revert being planned leaves owing of changes that it takes back only in part.
    pub fn taking_part_of(mut self, changes: &[u64]) -> Backlog {
        for owed in self.owed.iter_mut().filter(|owed| owed.left_by == UNDATED) {
            owed.is_of_a_part = changes.contains(&owed.takes_back);
        }
        self
    }

    /// Notes where tracks and scenes stood before a change that added or deleted some.
    pub fn remember_order(&mut self, effects: &[Edit], before: &Set) {
        let mut things = effects.iter().filter_map(Edit::thing);
        if things.any(|thing| matches!(thing, Thing::Track { .. } | Thing::Scene { .. })) {
            self.track_order = merged(
                &self.track_order,
                before.tracks.iter().map(|track| track.id.clone()).collect(),
            );
            self.scene_order = merged(
                &self.scene_order,
                before.scenes.iter().map(|scene| scene.id.clone()).collect(),
            );
        }
    }

    /// The steps that a revert of these changes should try again, newest first.
    pub(super) fn still_owed(&self, reverted: &[u64], set: &Set) -> Vec<Owed> {
        let is_blocked = |owed: &Owed| attempt(owed, set, self).0.is_none();
        // Reverting a revert puts its change back in force, so what that revert still owed is void.
        // So is whatever the producer has cleared the way for: the state there is theirs now.
        let is_live = |owed: &&Owed| {
            let is_superseded = reverted.contains(&owed.left_by)
                || (reverted.contains(&owed.takes_back) && !owed.is_of_a_part);
            !is_superseded
                && (owed.is_exchange
                    || waits_for_a_value(owed, &self.owed, set)
                    || is_blocked(owed))
        };
        let live: Vec<&Owed> = self.owed.iter().rev().filter(is_live).collect();
        let has_partner = |owed: &Owed| {
            live.iter().any(|other| {
                other.takes_back == owed.takes_back
                    && !other.is_exchange
                    && puts_back_music(&other.edit)
            })
        };
        live.iter()
            .filter(|owed| !owed.is_exchange || has_partner(owed) || is_blocked(owed))
            .map(|owed| (*owed).clone())
            .collect()
    }

    /// The backlog after a revert that could not take these steps.
    pub(super) fn owing(&self, mut owed: Vec<Owed>) -> Backlog {
        // Looking at a lane moves the playhead, which later reverts should not do.
        owed.retain(|owed| !matches!(owed.edit, Edit::Lane { .. }));
        owed.sort_by_key(|owed| owed.left_by);
        owed.drain(..owed.len().saturating_sub(MAX_OWED));
        Backlog { owed, ..self.clone() }
    }
}

/// It would fit, but belongs with a value that is still owed.
fn waits_for_a_value(owed: &Owed, all: &[Owed], set: &Set) -> bool {
    let is_value = |owed: &Owed| matches!(owed.edit, Edit::Set { .. });
    is_reenabling(&owed.edit, set)
        && all.iter().any(|other| {
            other != owed
                && is_value(other)
                && other.takes_back == owed.takes_back
                && other.edit.object() == owed.edit.object()
        })
}

/// The present order, with each id that only the old one has put back after its neighbour.
fn merged(old: &[Id], mut order: Vec<Id>) -> Vec<Id> {
    let mut next = 0;
    for id in old {
        next = 1 + order.iter().position(|other| other == id).unwrap_or_else(|| {
            order.insert(next, id.clone());
            next
        });
    }
    order
}

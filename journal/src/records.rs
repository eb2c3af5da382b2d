//! What the journal holds. These types, and those inside them, are the stored format.

use serde::{Deserialize, Serialize};
use setwright_als::edit::Splice;
use setwright_critic::ear::{Proposal, Stretch};
use setwright_plan::{Backlog, Claims, Conflict, Edit, Plan, Receipt};
use setwright_set::{Id, Scope, Set, Version};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// Starts the ids of batches and new objects. It changes whenever the file is opened.
    pub tag: String,
    pub next_change: u64,
    pub next_plan: u64,
    /// Changes that were begun and whose end is not known.
    pub unsettled: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub number: u64,
    /// The run of Live, from opening a set to closing it, that its ids belong to.
    pub run: String,
    pub unix_time: u64,
    pub tool: String,
    pub receipt: Receipt,
    /// What it really did.
    pub effects: Vec<Edit>,
    /// The tracks that it touched, each with its name at the time.
    pub tracks: Vec<(Id, String)>,
    pub reverts: Vec<u64>,
    /// The revert that took it back, unless that was reverted in turn.
    pub reverted_by: Option<u64>,
    /// For a change to a saved set, which has no `effects`.
    #[serde(default)]
    pub file: Option<FileWrite>,
    /// Reverts of one track's part, each with the places of those `effects`. One counts unless it
    /// was reverted in turn.
    #[serde(default)]
    pub parts_reverted: Vec<(u64, Vec<usize>)>,
}

/// Digests are of a set's XML.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileWrite {
    /// The set that was named, the one that is read, and the one that is written.
    pub named: String,
    pub source: String,
    pub target: String,
    pub overwrite: bool,
    /// Of the named file's bytes.
    pub named_digest: String,
    pub before: String,
    pub after: String,
    /// What takes it back.
    pub splices: Vec<Splice>,
    pub claims: Claims,
}

/// What is known about a saved set that Setwright has edited, or has edited a copy of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileNotes {
    /// Its copy, and the digest of its own bytes when that was made.
    pub copy: Option<(String, String)>,
    pub is_copy: bool,
    /// The digest of its XML as Setwright last wrote it.
    pub written: Option<String>,
    pub claims: Claims,
}

/// A plan, with what is needed to apply it later.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prepared {
    pub run: String,
    pub tool: String,
    pub plan: Plan,
    pub reverting: Option<Reverting>,
    #[serde(default)]
    pub file: Option<FileWrite>,
    /// What it should do to the sound, and where that is to be heard.
    #[serde(default)]
    pub trial: Option<(Proposal, Stretch)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reverting {
    /// Those of which nothing will stand, newest first.
    pub changes: Vec<u64>,
    pub conflicts: Vec<Conflict>,
    pub lost: Vec<String>,
    pub backlog: Backlog,
    #[serde(default)]
    pub part: Option<TrackPart>,
}

/// What a revert takes back of changes that also stand on other tracks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackPart {
    pub track: Id,
    pub name: String,
    /// Each change with the places of those of its effects.
    pub effects: Vec<(u64, Vec<usize>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedPlan {
    pub prepared: Prepared,
    /// The change that applied it, or may have.
    pub used_by: Option<u64>,
}

/// Written before Live is touched: enough to finish the write's bookkeeping after a crash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intent {
    pub number: u64,
    pub batch: String,
    pub prepared: Prepared,
    pub from_plan: Option<u64>,
    pub version: Version,
    pub scope: Scope,
    pub before: Set,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub text: String,
    /// A digest of the tool and its arguments.
    pub content: String,
}

/// The Set as the agent last saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub run: String,
    /// The first change that it does not show.
    pub next_change: u64,
    pub set: Set,
}

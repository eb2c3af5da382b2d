//! Experiments as the journal keeps them. These types are part of the stored format.

use redb::ReadableTable;
use serde::{Deserialize, Serialize};
use setwright_critic::ear::{Proposal, Verdict};
use setwright_critic::moves::Move;
use setwright_set::Id;

use crate::store::{EXPERIMENTS, META, Transaction, decode};
use crate::{JournalError, Prepared, Question};

pub const EXPERIMENTS_KEPT: u64 = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    /// 0 until it is first saved.
    pub number: u64,
    pub run: String,
    pub range: Option<String>,
    /// The move whose measures judge every branch.
    pub goal: Option<String>,
    pub protected: Vec<Id>,
    pub branches: Vec<Branch>,
    /// The first listen to the unchanged set, and its bars.
    pub baseline: Option<(u64, String)>,
    pub data_source: Option<String>,
    /// What the producer changed while it was measured.
    pub staleness: Option<String>,
    /// A branch that is in the set, and the changes that put it there.
    pub in_set: Option<InSet>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InSet {
    pub branch: usize,
    /// A change is listed before it is made, so the last may not exist.
    pub changes: Vec<u64>,
    /// It is being measured, and is rolled back if the engine dies.
    pub is_on_trial: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    pub hypothesis: String,
    /// What taste counts it under: a move, a technique or a tool.
    pub subject: String,
    pub novelty: String,
    /// A move is planned once the unchanged set has been heard.
    pub order: Option<Move>,
    pub proposal: Option<Proposal>,
    /// With the number of the stored plan.
    pub plan: Option<(u64, Prepared)>,
    pub status: BranchStatus,
    /// Why it failed, or what else is to be said.
    pub notes: Vec<String>,
    pub verdict: Option<Verdict>,
    /// How it differs from the unchanged set, whatever the goal.
    pub differences: Vec<String>,
    /// The track and the gain that bring it to the loudness of the others.
    pub matching: Option<(Id, f64)>,
    pub change: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BranchStatus {
    #[default]
    Pending,
    Running,
    Evaluated,
    Committed,
    CommittedWithErrors,
    Discarded,
    InterestingButFailed,
    Failed,
}

impl std::fmt::Display for BranchStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Answers with its number.
#[derive(Serialize)]
pub struct SaveExperiment(pub Experiment);

impl Question for SaveExperiment {
    type Answer = u64;
    const NAME: &'static str = "save the experiment";
    const WRITES: bool = true;

    fn ask(&self, journal: &Transaction) -> Result<u64, JournalError> {
        let last = journal.0.open_table(EXPERIMENTS)?.last()?.map_or(0, |(key, _)| key.value());
        let number = if self.0.number == 0 { last + 1 } else { self.0.number };
        journal.put(EXPERIMENTS, number, &Experiment { number, ..self.0.clone() })?;
        journal.0.open_table(EXPERIMENTS)?.remove(number.saturating_sub(EXPERIMENTS_KEPT))?;
        let is_on_trial = self.0.in_set.as_ref().is_some_and(|it| it.is_on_trial);
        if is_on_trial || GetOnTrial.ask(journal)? == Some(number) {
            journal.put(META, "on trial", &is_on_trial.then_some(number))?;
        }
        Ok(number)
    }
}

/// The experiment of which a branch is in the set to be measured.
#[derive(Serialize)]
pub struct GetOnTrial;

impl Question for GetOnTrial {
    type Answer = Option<u64>;
    const NAME: &'static str = "the experiment on trial";

    fn ask(&self, journal: &Transaction) -> Result<Option<u64>, JournalError> {
        Ok(journal.get(META, "on trial")?.flatten())
    }
}

/// Newest first, from this number down.
#[derive(Serialize)]
pub struct GetExperiments {
    pub from: u64,
    pub limit: usize,
}

impl Question for GetExperiments {
    type Answer = Vec<Experiment>;
    const NAME: &'static str = "experiments";

    fn ask(&self, journal: &Transaction) -> Result<Self::Answer, JournalError> {
        let table = journal.0.open_table(EXPERIMENTS)?;
        table
            .range(..=self.from)?
            .rev()
            .take(self.limit)
            .map(|row| decode(row?.1.value()))
            .collect()
    }
}

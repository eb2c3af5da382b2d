//! The ExperimentRunner actor: the life cycle of experiments, one order at a time.
//!
//! All that it knows is in the journal. Whatever touches Live is a job of the Writer's.

mod audition;
mod branches;
mod measuring;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use setwright_journal::experiments::{BranchStatus, Experiment, GetExperiments, SaveExperiment};
use setwright_plan::Receipt;
use setwright_set::{Code, Refusal, same_name};

pub use audition::RollBack;
pub use branches::{Design, Idea, Seed, Wonder};

use crate::Edge;
use crate::bus::{Serve, Service};
use crate::trial::Heard;
use audition::{Audition, Step};
use branches::Plant;
use measuring::Measure;

/// What the journal calls an experiment's own changes and reverts.
pub const TOOL: &str = "run_experiment";

pub struct ExperimentRunner;

pub enum Order {
    /// With whether to run it at once.
    Create(Box<Design>, bool),
    /// Each with an experiment's number; nothing for the newest.
    Run(Option<u64>, Vec<String>),
    Compare(Option<u64>),
    /// To a branch by its name, or back to the unchanged set.
    Switch(Option<u64>, Option<String>),
    Commit(Option<u64>, Option<String>),
    Discard(Option<u64>, Option<String>),
}

pub struct Conduct {
    pub edge: Edge,
    pub order: Order,
}

pub struct Conducted {
    pub experiment: Experiment,
    /// Of the write that a switch, a commit or a discard made.
    pub receipt: Option<Receipt>,
}

impl Service for ExperimentRunner {
    const NAME: &'static str = "ExperimentRunner";
    const CAPACITY: usize = 4;
    const IS_SERIAL: bool = true;
}

impl Serve<Conduct> for ExperimentRunner {
    type Reply = Heard<Conducted>;

    fn serve(&mut self, Conduct { edge, order }: Conduct) -> LocalBoxFuture<'static, Self::Reply> {
        async move { order.carry_out(&edge).await }.boxed_local()
    }
}

impl Order {
    pub(crate) async fn carry_out(self, edge: &Edge) -> Heard<Conducted> {
        let only = |experiment| Conducted { experiment, receipt: None };
        let (number, name, step) = match self {
            Order::Create(design, runs) => {
                let barred = design.barred.clone();
                let experiment = edge.write(Plant(*design)).await.map_err(Refusal::from)??;
                return match runs {
                    true => run(&edge.afresh(), experiment, barred).await.map(only),
                    false => Ok(only(experiment)),
                };
            }
            Order::Run(number, barred) => {
                return run(edge, open(edge, number).await?, barred).await.map(only);
            }
            Order::Compare(number) => {
                let mut experiment = find(edge, number).await?;
                if !is_closed(&experiment) && experiment.staleness.is_none() {
                    experiment.staleness = measuring::staleness(edge, &experiment).await?;
                }
                return Ok(only(experiment));
            }
            Order::Switch(number, name) => (number, name, Step::Switch),
            Order::Commit(number, name) => (number, name, Step::Commit),
            Order::Discard(number, name) => (number, name, Step::Discard),
        };
        let experiment = open(edge, number).await?;
        let branch = name.map(|name| branch(&experiment, &name)).transpose()?;
        edge.write(Audition { experiment, branch, step }).await.map_err(Refusal::from)?
    }
}

async fn run(edge: &Edge, experiment: Experiment, barred: Vec<String>) -> Heard<Experiment> {
    let id = id(&experiment);
    edge.write(Measure { experiment, barred }).await.map_err(Refusal::from)?.map_err(
        |mut receipt| {
            receipt.remarks.push(format!("experiment {id} is kept, and can be run again"));
            receipt
        },
    )
}

pub fn id(experiment: &Experiment) -> String {
    format!("e{}", experiment.number)
}

/// A branch was committed, or all were discarded.
pub fn is_closed(experiment: &Experiment) -> bool {
    let statuses = || experiment.branches.iter().map(|branch| branch.status);
    statuses().any(|it| matches!(it, BranchStatus::Committed | BranchStatus::CommittedWithErrors))
        || statuses().all(|it| it == BranchStatus::Discarded)
}

async fn find(edge: &Edge, number: Option<u64>) -> Result<Experiment, Refusal> {
    let found =
        edge.journal(GetExperiments { from: number.unwrap_or(u64::MAX), limit: 1 }).await?.pop();
    found.filter(|it| number.is_none_or(|number| it.number == number)).ok_or_else(|| {
        let which = number.map_or(String::new(), |number| format!(" e{number}"));
        Refusal::new(Code::NotFound, format!("there is no experiment{which}"))
            .then("Create one, with `branches` or `wonder`.")
    })
}

async fn open(edge: &Edge, number: Option<u64>) -> Result<Experiment, Refusal> {
    let experiment = find(edge, number).await?;
    match is_closed(&experiment) {
        true => Err(Refusal::new(Code::Stale, format!("experiment {} has ended", id(&experiment)))
            .then("compare shows how; revert_change takes back a branch that was committed.")),
        false => Ok(experiment),
    }
}

fn branch(experiment: &Experiment, name: &str) -> Result<usize, Refusal> {
    let names = || experiment.branches.iter().map(|branch| branch.name.as_str());
    let missing = || {
        Refusal::not_found(
            format!("{} has no branch {}", id(experiment), setwright_music::quote(name)),
            "",
            names(),
        )
    };
    names().position(|own| same_name(own, name)).ok_or_else(missing)
}

async fn save(edge: &Edge, experiment: &mut Experiment) -> Result<(), Refusal> {
    experiment.number = edge.journal(SaveExperiment(experiment.clone())).await?;
    Ok(())
}

//! Putting a branch into the set and taking it out, with the journal a step ahead of Live.

use setwright_journal::experiments::{BranchStatus, Experiment, GetOnTrial, InSet};
use setwright_journal::questions::GetChange;
use setwright_plan::{Edit, OutcomeKind, Plan, Receipt, Request, Thing};
use setwright_set::{Code, Place, Refusal, Scope, property};

use super::{Conducted, TOOL, find, id, save};
use crate::Edge;
use crate::listen::Recover;
use crate::live_bridge::Live;
use crate::trial::{Heard, take_back};
use crate::writer::{Action, Control, Job, SettleUp, Source, Write, change_id};

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Switch,
    Commit,
    Discard,
}

pub struct Audition {
    pub experiment: Experiment,
    pub branch: Option<usize>,
    pub step: Step,
}

/// Takes out the branch that was being measured when an engine died.
pub struct RollBack;

impl Job for RollBack {
    type Done = Heard<()>;

    async fn run(self, edge: &Edge) -> Heard<()> {
        let Some(number) = edge.journal(GetOnTrial).await? else { return Ok(()) };
        Recover.run(edge).await?;
        let mut experiment = find(edge, Some(number)).await?;
        for branch in experiment.branches.iter_mut().filter(|it| it.status == BranchStatus::Running)
        {
            branch.status = BranchStatus::Pending;
            branch.notes.push("its run was cut short, and it was rolled back".to_owned());
        }
        take_out(edge, &mut experiment).await.map(drop)
    }
}

impl Job for Audition {
    type Done = Heard<Conducted>;

    async fn run(self, edge: &Edge) -> Heard<Conducted> {
        let Audition { mut experiment, branch, step } = self;
        edge.checkpoint().await?;
        let present = experiment.in_set.as_ref().map(|it| it.branch);
        let receipt = match (step, branch) {
            (Step::Discard, _) => {
                let goes = branch.is_none() || branch == present;
                check_removable(edge, &experiment, goes).await?;
                let receipt = if goes { take_out(edge, &mut experiment).await? } else { None };
                let chosen = experiment
                    .branches
                    .iter_mut()
                    .enumerate()
                    .filter(|(place, _)| branch.is_none_or(|it| it == *place));
                chosen.for_each(|(_, branch)| branch.status = BranchStatus::Discarded);
                receipt
            }
            (Step::Switch, None) => {
                check_removable(edge, &experiment, true).await?;
                take_out(edge, &mut experiment).await?
            }
            (Step::Switch, Some(place)) => {
                Some(Box::pin(switch(edge, &mut experiment, place, true)).await?)
            }
            (Step::Commit, _) => {
                let unnamed = || {
                    Refusal::invalid("`branch` is needed, as none is switched in")
                        .then("Give its letter.")
                };
                Some(
                    Box::pin(commit(
                        edge,
                        &mut experiment,
                        branch.or(present).ok_or_else(unnamed)?,
                    ))
                    .await?,
                )
            }
        };
        save(edge, &mut experiment).await?;
        Ok(Conducted { experiment, receipt })
    }
}

async fn switch(
    edge: &Edge,
    experiment: &mut Experiment,
    place: usize,
    is_matched: bool,
) -> Heard<Receipt> {
    let branch = experiment.branches[place].clone();
    let Some((_, prepared)) =
        branch.plan.as_ref().filter(|_| branch.status != BranchStatus::Discarded)
    else {
        let (why, next) = match &branch.order {
            _ if branch.status != BranchStatus::Pending => {
                (format!("is {}", branch.status), "Choose another.")
            }
            Some(_) => (
                "is not planned until the set has been heard".to_owned(),
                "Run the experiment first.",
            ),
            None => ("is analytical only, and has no plan".to_owned(), "Choose another."),
        };
        return Err(Refusal::invalid(format!("branch {} {why}", branch.name)).then(next).into());
    };
    same_set(edge, experiment).await?;
    check_removable(edge, experiment, true).await?;
    // What could not be taken out again during a performance does not go in.
    let way_back = Plan::of(prepared.plan.edits.iter().rev().map(Edit::inverse).collect());
    if let Some(what) =
        [&prepared.plan, &way_back].into_iter().find_map(setwright_plan::disturbance)
    {
        edge.unless_performing(what).await?;
    }
    take_out(edge, experiment).await?;
    let mut receipt = put_in(edge, experiment, place, false).await?;
    if receipt.outcome.kind != OutcomeKind::Applied {
        take_out(edge, experiment).await?;
        return Err(Box::new(receipt));
    }
    match branch.matching.filter(|_| is_matched) {
        Some((track, db)) => {
            let trim =
                record(edge, experiment, Source::Steps(vec![vec![Request::Trim { track, db }]]))
                    .await?;
            receipt.remarks.push(
                match trim.edits.first().filter(|_| trim.outcome.kind == OutcomeKind::Applied) {
                    Some(line) => format!("for the audition only, to match its loudness: {line}"),
                    None => {
                        format!("its loudness could not be matched by {db:+} dB: {}", trim.message)
                    }
                },
            );
        }
        None if is_matched && branch.status == BranchStatus::Pending => {
            receipt.remarks.push("it has not been run, so its loudness is not matched".to_owned())
        }
        None => {}
    }
    if Live(edge).read(&Scope::default()).await?.set.props.is(property::PLAYING) {
        for edit in &prepared.plan.edits {
            if let Edit::Add { thing: Thing::Clip { clip, .. }, .. } = edit
                && matches!(clip.place, Place::Slot(_))
            {
                let launch = Control {
                    action: Action::Launch,
                    target: Some(clip.id.to_string()),
                    range: None,
                };
                receipt.remarks.push(Box::pin(launch.run(&edge.afresh())).await.message);
            }
        }
    }
    Ok(receipt)
}

/// A branch that is switched in stays, so that the music does not stumble.
async fn commit(edge: &Edge, experiment: &mut Experiment, place: usize) -> Heard<Receipt> {
    let present = experiment.in_set.clone().filter(|it| it.branch == place);
    let standing = match &present {
        Some(present) => in_force(edge, &present.changes).await?,
        None => Vec::new(),
    };
    let mut receipt =
        match (present.and_then(|it| it.changes.first().copied()), standing.split_first()) {
            (Some(first), Some((kept, trims))) if first == *kept => {
                let mut receipt =
                    edge.journal(GetChange(first)).await?.map(|it| it.receipt).ok_or_else(
                        || {
                            Refusal::new(
                                Code::NotFound,
                                format!("there is no change {}", change_id(first)),
                            )
                        },
                    )?;
                if !trims.is_empty() {
                    let undone = take_back(edge, TOOL, trims.to_vec()).await;
                    let has_failed = undone.outcome.kind != OutcomeKind::Applied;
                    receipt.outcome.side_effects.extend(has_failed.then(|| {
                        format!("the level that matched its loudness stays: {}", undone.message)
                    }));
                    receipt.conflicts = undone.conflicts;
                }
                receipt
            }
            _ => switch(edge, experiment, place, false).await?,
        };
    let change = experiment.in_set.take().and_then(|it| it.changes.first().copied());
    let is_clean = receipt.outcome.side_effects.is_empty() && receipt.conflicts.is_empty();
    for (other, branch) in experiment.branches.iter_mut().enumerate() {
        if other == place {
            (branch.status, branch.change) = (
                if is_clean { BranchStatus::Committed } else { BranchStatus::CommittedWithErrors },
                change,
            );
        } else if matches!(branch.status, BranchStatus::Pending | BranchStatus::Evaluated) {
            branch.status = BranchStatus::Discarded;
        }
    }
    receipt.message =
        format!("committed branch {} of {}", experiment.branches[place].name, id(experiment));
    Ok(receipt)
}

pub async fn same_set(edge: &Edge, experiment: &Experiment) -> Result<(), Refusal> {
    match Live(edge).identify().await?.run == experiment.run {
        true => Ok(()),
        false => Err(Refusal::new(
            Code::Stale,
            format!(
                "Live has been restarted or has opened another set since {} was made",
                id(experiment)
            ),
        )
        .then("Create it again.")),
    }
}

pub async fn put_in(
    edge: &Edge,
    experiment: &mut Experiment,
    branch: usize,
    is_on_trial: bool,
) -> Heard<Receipt> {
    let prepared = experiment.branches[branch].plan.clone().map(|(_, prepared)| prepared);
    let prepared = prepared.ok_or_else(|| Refusal::invalid("the branch has no plan"))?;
    experiment.in_set = Some(InSet { branch, changes: Vec::new(), is_on_trial });
    record(edge, experiment, Source::Again(Box::new(prepared))).await
}

/// Notes the number that the change will have, then makes it.
async fn record(edge: &Edge, experiment: &mut Experiment, source: Source) -> Heard<Receipt> {
    let number = SettleUp.run(edge).await?.next_change;
    experiment.in_set.iter_mut().for_each(|it| it.changes.push(number));
    save(edge, experiment).await?;
    let write = Write { tool: TOOL.to_owned(), source, apply: true, key: None, destination: None };
    let receipt = Box::pin(write.run(&edge.afresh())).await;
    if receipt.change.is_none() {
        experiment.in_set.iter_mut().for_each(|it| it.changes.retain(|it| *it != number));
    }
    Ok(receipt)
}

/// Gives the revert's receipt, if there was anything to revert.
pub async fn take_out(edge: &Edge, experiment: &mut Experiment) -> Heard<Option<Receipt>> {
    let Some(present) = experiment.in_set.clone() else { return Ok(None) };
    let mut undone = None;
    if Live(edge).identify().await.map_err(Refusal::from)?.run == experiment.run {
        let changes = in_force(edge, &present.changes).await?;
        if !changes.is_empty() {
            let receipt = take_back(edge, TOOL, changes).await;
            if receipt.outcome.kind != OutcomeKind::Applied {
                return Err(Box::new(Receipt {
                    message: format!(
                        "branch {} is still in the set: {}",
                        experiment.branches[present.branch].name, receipt.message
                    ),
                    ..receipt
                }));
            }
            undone = Some(receipt);
        }
    }
    experiment.in_set = None;
    save(edge, experiment).await?;
    Ok(undone)
}

/// Those that are an experiment's, did something and have not been reverted.
async fn in_force(edge: &Edge, numbers: &[u64]) -> Result<Vec<u64>, Refusal> {
    if let Some(number) = SettleUp.run(edge).await?.unsettled.first() {
        return Err(Refusal::new(
            Code::Busy,
            format!("it is not yet known how {} ended", change_id(*number)),
        )
        .then("Try again once Live answers."));
    }
    let mut found = Vec::new();
    for number in numbers {
        let change = edge.journal(GetChange(*number)).await?;
        found.extend(
            change
                .filter(|it| {
                    it.tool == TOOL
                        && it.reverts.is_empty()
                        && it.reverted_by.is_none()
                        && !it.effects.is_empty()
                })
                .map(|it| it.number),
        );
    }
    Ok(found)
}

/// Taking a branch out is bound by performance mode like any other write of an agent's.
async fn check_removable(edge: &Edge, experiment: &Experiment, goes: bool) -> Result<(), Refusal> {
    let present = experiment
        .in_set
        .as_ref()
        .filter(|_| goes)
        .and_then(|it| experiment.branches[it.branch].plan.as_ref());
    let inverse = present
        .map(|(_, it)| setwright_plan::Plan::of(it.plan.edits.iter().map(Edit::inverse).collect()));
    match inverse.as_ref().and_then(setwright_plan::disturbance) {
        Some(what) => edge.unless_performing(what).await,
        None => Ok(()),
    }
}

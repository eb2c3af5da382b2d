//! The first two steps of a write: read what it touches, and make or check its plan.

use std::collections::BTreeSet;

use serde::Serialize;
use setwright_compose::Order;
use setwright_critic::ear::{self, Proposal, Stretch, Treatment};
use setwright_critic::moves::Move;
use setwright_journal::questions::{GetBacklog, GetChange, GetPlan};
use setwright_journal::{Change, Head, Prepared, Reverting, SavedPlan};
use setwright_plan::{
    Conflict, Context, Edit, Means, OutcomeKind, Plan, Request, Revert, Supplies, Wants, compile,
    compile_unnumbered, revert,
};
use setwright_set::{Blocked, Code, Refusal, Scope, Version, property};

use super::{change_id, parts, plan_id};
use crate::Edge;
use crate::analyzer::LatestLevels;
use crate::listen::mixer_state;
use crate::live_bridge::{Live, Snapshot};

const AGAIN: &str = "Preview the change again.";

#[derive(Clone, Debug, Serialize)]
pub enum Source {
    /// The requests of one or more tool calls.
    Steps(Vec<Vec<Request>>),
    Move(Move),
    Compose(Box<Order>),
    Treat(Box<Treating>),
    Plan(u64),
    /// A plan that may be applied any number of times, as a branch's is.
    Again(Box<Prepared>),
    Revert(Vec<u64>),
    /// Only what these changes did on this track.
    RevertOn(Vec<u64>, String),
}

/// What a search found.
#[derive(Clone, Debug, Serialize)]
pub struct Treating {
    pub treatments: Vec<Treatment>,
    pub stretch: Stretch,
    /// Nothing changes outside the stretch.
    pub is_limited: bool,
    pub glides: bool,
    /// For a listen to confirm.
    pub proposal: Option<Proposal>,
    pub remark: Option<String>,
}

/// New objects' ids start with this. The sum grows with every plan and change that is stored.
pub(super) fn id_prefix(head: &Head, plans_ahead: u64) -> String {
    format!("{}{}", head.tag, head.next_change + head.next_plan + plans_ahead)
}

/// The snapshot's scope covers the plan, so that it also serves for the read-back.
pub(super) async fn prepare(
    edge: &Edge,
    tool: &str,
    source: &Source,
    head: &Head,
) -> Result<(Prepared, Snapshot), Refusal> {
    let (prepared, mut snapshot) = match source {
        Source::Steps(steps) => from_steps(edge, tool, steps, head).await?,
        Source::Move(chore) => from_move(edge, chore, head).await?,
        Source::Compose(order) => {
            from_whole_set(edge, tool, head, |context| order.steps(context)).await?
        }
        Source::Treat(treating) => from_treating(edge, tool, treating, head).await?,
        Source::Plan(number) => {
            let saved = unused_plan(edge, *number).await?.prepared;
            from_stored(edge, &saved, |why| stale_plan(*number, why)).await?
        }
        Source::Again(prepared) => {
            let stale = |why: &str| {
                Refusal::new(Code::Stale, format!("its plan is out of date: {why}"))
                    .then("Create the experiment again.")
            };
            from_stored(edge, prepared, stale).await?
        }
        Source::Revert(numbers) => from_changes(edge, tool, numbers, None).await?,
        Source::RevertOn(numbers, track) => from_changes(edge, tool, numbers, Some(track)).await?,
    };
    check_stopped(&prepared.plan, &snapshot)?;
    snapshot.scope.lanes.clear();
    prepared.plan.edits.iter().for_each(|edit| edit.widen(&mut snapshot.scope));
    Ok((prepared, snapshot))
}

async fn from_steps(
    edge: &Edge,
    tool: &str,
    steps: &[Vec<Request>],
    head: &Head,
) -> Result<(Prepared, Snapshot), Refusal> {
    let mut scope = Scope::default();
    steps.iter().flatten().for_each(|request| request.expect(&mut scope));
    let id_prefix = id_prefix(head, 0);
    let (plan, snapshot) = Live(edge)
        .read_for(scope, |snapshot, found| {
            compile(
                steps,
                &Context {
                    set: &snapshot.set,
                    version: snapshot.identity.live,
                    id_prefix: &id_prefix,
                    found,
                },
            )
        })
        .await?;
    Ok((
        Prepared {
            run: snapshot.identity.run.clone(),
            tool: tool.to_owned(),
            plan,
            ..Prepared::default()
        },
        snapshot,
    ))
}

async fn from_move(
    edge: &Edge,
    chore: &Move,
    head: &Head,
) -> Result<(Prepared, Snapshot), Refusal> {
    let heard = match chore.uses_levels() {
        true => edge.analyze(LatestLevels { run: Live(edge).identify().await?.run }).await?,
        false => None,
    };
    let steps = |context: &Context| {
        // Levels that were heard through another mix say nothing about this one.
        let levels = heard.as_ref().filter(|(_, mixer)| *mixer == mixer_state(context.set));
        Ok(vec![chore.requests(context.set, levels.map(|(levels, _)| levels))?])
    };
    from_whole_set(edge, &chore.name, head, steps).await
}

async fn from_treating(
    edge: &Edge,
    tool: &str,
    treating: &Treating,
    head: &Head,
) -> Result<(Prepared, Snapshot), Refusal> {
    let Treating { treatments, stretch, is_limited, glides, proposal, remark } = treating;
    let steps = |context: &Context| {
        let mut requests = ear::requests(context.set, treatments, stretch, *is_limited)?;
        requests.extend(remark.clone().map(Request::Remark));
        requests.extend(glides.then_some(Request::OnTheBar));
        Ok(vec![requests])
    };
    let (prepared, snapshot) = from_whole_set(edge, tool, head, steps).await?;
    Ok((Prepared { trial: proposal.clone().map(|it| (it, stretch.clone())), ..prepared }, snapshot))
}

/// For steps that are worked out from every track, clip and note.
async fn from_whole_set(
    edge: &Edge,
    tool: &str,
    head: &Head,
    steps: impl Fn(&Context) -> Result<Vec<Vec<Request>>, Blocked>,
) -> Result<(Prepared, Snapshot), Refusal> {
    let id_prefix = id_prefix(head, 0);
    let plan = |Snapshot { set, identity, .. }: &Snapshot, found: &[_]| {
        let context = Context { set, version: identity.live, id_prefix: &id_prefix, found };
        compile_unnumbered(&steps(&context)?, &context)
    };
    let (plan, snapshot) = Live(edge).read_for(Scope::overview().with_notes(), plan).await?;
    let (run, tool) = (snapshot.identity.run.clone(), tool.to_owned());
    Ok((Prepared { run, tool, plan, ..Prepared::default() }, snapshot))
}

/// A stored plan that has not been applied.
pub(super) async fn unused_plan(edge: &Edge, number: u64) -> Result<SavedPlan, Refusal> {
    let id = plan_id(number);
    let saved = edge.journal(GetPlan(number)).await?;
    let saved = saved.ok_or_else(|| {
        Refusal::new(Code::NotFound, format!("there is no plan {id}")).then(AGAIN)
    })?;
    if let Some(change) = saved.used_by {
        let message = format!("plan {id} was already used, by change {}", change_id(change));
        return Err(Refusal::new(Code::Stale, message)
            .then("list_changes shows how that ended. To do it once more, preview it again."));
    }
    Ok(saved)
}

pub(super) fn stale_plan(number: u64, why: &str) -> Refusal {
    Refusal::new(Code::Stale, format!("plan {} is out of date: {why}", plan_id(number))).then(AGAIN)
}

async fn from_stored(
    edge: &Edge,
    saved: &Prepared,
    stale: impl Fn(&str) -> Refusal,
) -> Result<(Prepared, Snapshot), Refusal> {
    let (now, snapshot) = match &saved.reverting {
        // What a revert leaves owing depends on all that came since, so it is worked out afresh.
        Some(reverting) => {
            let (numbers, track) = parts::asked(reverting);
            from_changes(edge, &saved.tool, &numbers, track.as_deref()).await?
        }
        None => (saved.clone(), Live(edge).read(&saved.plan.scope()).await?),
    };
    if saved.run != snapshot.identity.run {
        return Err(stale("Live has since been restarted or has opened another set"));
    }
    check_stopped(&saved.plan, &snapshot)?;
    if let Some(Conflict { target, ours, theirs }) = saved.plan.first_obstacle(&snapshot.set) {
        return Err(stale(&format!("at {target} it expects {ours}, and finds {theirs}")));
    }
    if now.plan.edits != saved.plan.edits {
        return Err(stale("the revert would now do something else"));
    }
    Ok((now, snapshot))
}

fn check_stopped(plan: &Plan, snapshot: &Snapshot) -> Result<(), Refusal> {
    if plan.needs_playback_stopped() && snapshot.set.props.is(property::PLAYING) {
        let refusal = Refusal::unsupported(
            "Live's API can add or delete a locator, or check an automation lane, only while playback is stopped",
        );
        return Err(refusal.then("Stop with control_playback, then try again."));
    }
    Ok(())
}

/// What there is to bring back the objects that these edits remove.
pub(super) async fn means(edge: &Edge, edits: &[Edit], version: Version) -> Result<Means, Refusal> {
    let wants = Wants::of(edits, version);
    let supplies =
        if wants == Wants::default() { Supplies::default() } else { edge.atlas(wants).await? };
    Ok(Means { version, supplies })
}

/// Newest first.
pub(super) async fn revertible(edge: &Edge, numbers: &[u64]) -> Result<Vec<Change>, Refusal> {
    let mut changes = Vec::new();
    for number in numbers.iter().collect::<BTreeSet<_>>().into_iter().rev() {
        let change = edge.journal(GetChange(*number)).await?;
        let change = change.ok_or_else(|| {
            Refusal::new(Code::NotFound, format!("there is no change {}", change_id(*number)))
                .then("list_changes shows the ids.")
        })?;
        check_revertible(edge, &change).await?;
        changes.push(change);
    }
    let target = |change: &Change| change.file.as_ref().map(|file| file.target.clone());
    if changes.iter().any(|change| target(change) != target(&changes[0])) {
        return Err(Refusal::invalid("these changes were made to different sets")
            .then("Revert each set's changes in a call of its own."));
    }
    Ok(changes)
}

async fn from_changes(
    edge: &Edge,
    tool: &str,
    numbers: &[u64],
    track: Option<&str>,
) -> Result<(Prepared, Snapshot), Refusal> {
    let mut changes = revertible(edge, numbers).await?;
    let part = parts::narrow(edge, &mut changes, track).await?;
    let in_part: Vec<u64> = part.iter().flat_map(|it| &it.effects).map(|it| it.0).collect();
    let effects: Vec<Edit> = changes.iter().flat_map(|change| change.effects.clone()).collect();
    let run = changes.first().map(|change| change.run.clone()).unwrap_or_default();
    let backlog = edge.journal(GetBacklog { run: run.clone() }).await?;
    let snapshot = Live(edge).read(&backlog.scope(&effects)).await?;
    if let Some(change) = changes.iter().find(|change| change.run != snapshot.identity.run) {
        let message = format!(
            "{} was made before Live was restarted or opened another set, and Live's objects cannot be recognised across that",
            change_id(change.number)
        );
        return Err(Refusal::new(Code::Stale, message)
            .then("list_changes shows its before and after, to set by hand."));
    }
    let means = means(edge, &effects, snapshot.identity.live).await?;
    check_stopped(&Plan::of(effects), &snapshot)?;
    let numbered: Vec<(u64, &[Edit])> =
        changes.iter().map(|change| (change.number, &change.effects[..])).collect();
    let Revert { plan, conflicts, lost, backlog } =
        revert(&numbered, &snapshot.set, &backlog, &means);
    let reverting = Reverting {
        changes: changes.iter().map(|it| it.number).filter(|it| !in_part.contains(it)).collect(),
        conflicts,
        lost,
        backlog: backlog.taking_part_of(&in_part),
        part,
    };
    Ok((
        Prepared {
            run,
            tool: tool.to_owned(),
            plan,
            reverting: Some(reverting),
            ..Prepared::default()
        },
        snapshot,
    ))
}

async fn check_revertible(edge: &Edge, change: &Change) -> Result<(), Refusal> {
    let id = change_id(change.number);
    if let Some(number) = change.reverted_by {
        // A revert that met nothing but conflicts can be tried again.
        let was_in_vain = edge.journal(GetChange(number)).await?.is_some_and(|revert| {
            // In a file, each part of a revert happens at most once.
            (revert.effects.is_empty() || revert.file.is_some())
                && !revert.receipt.conflicts.is_empty()
        });
        if !was_in_vain {
            let revert = change_id(number);
            return Err(Refusal::new(
                Code::Stale,
                format!("{id} was already reverted, by {revert}"),
            )
            .then(format!("Revert {revert} to bring it back.")));
        }
    }
    match change.receipt.outcome.kind {
        OutcomeKind::Applied => Ok(()),
        OutcomeKind::Failed if !change.effects.is_empty() => Ok(()),
        OutcomeKind::Indeterminate => {
            Err(Refusal::new(Code::NoEvidence, format!("it is not known what {id} did"))
                .then("Check the set with read_set."))
        }
        kind => Err(Refusal::invalid(format!("{id} changed nothing: its outcome was {kind}"))),
    }
}

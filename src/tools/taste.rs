//! What the journal says of the producer: their taste, and whether they are stuck.

use std::collections::{BTreeMap, BTreeSet};

use setwright_actors::experiments::{self, is_closed};
use setwright_actors::live_bridge::Live;
use setwright_actors::{Edge, trial};
use setwright_critic::moves::{self, heard::Named};
use setwright_journal::Change;
use setwright_journal::experiments::{BranchStatus, EXPERIMENTS_KEPT, GetExperiments};
use setwright_journal::questions::GetChanges;
use setwright_memory::stuck::{self, Deed, Stuckness};
use setwright_memory::taste::{Fate, Taste};
use setwright_plan::{Edit, OutcomeKind, Plan};
use setwright_set::{Id, ObjectKind, Refusal};

/// How far back taste goes, and how many of the newest changes are looked for in Live.
const CHANGES_COUNTED: usize = 2000;
const CHANGES_WATCHED: usize = 100;

/// Neutral if the journal cannot be read.
pub async fn learn(edge: &Edge) -> Taste {
    count(edge).await.unwrap_or_default()
}

async fn count(edge: &Edge) -> Result<Taste, Refusal> {
    let changes = edge
        .journal(GetChanges { before: u64::MAX, limit: CHANGES_COUNTED, with_effects: false })
        .await?;
    let (mut taste, mut winners) = (Taste::default(), BTreeMap::new());
    let all =
        edge.journal(GetExperiments { from: u64::MAX, limit: EXPERIMENTS_KEPT as usize }).await?;
    for experiment in all.iter().filter(|it| is_closed(it)) {
        let winner = experiment.branches.iter().find(|it| it.change.is_some());
        let losers = experiment
            .branches
            .iter()
            .filter(|it| it.plan.is_some() && it.status == BranchStatus::Discarded);
        let subjects: BTreeSet<&String> = losers
            .map(|it| &it.subject)
            .filter(|it| winner.is_none_or(|winner| winner.subject != **it))
            .collect();
        subjects.into_iter().for_each(|subject| taste.count(subject, Fate::Lost));
        winners.extend(winner.and_then(|it| Some((it.change?, it.subject.clone()))));
    }
    let subject = |change: &Change| {
        let tool = change.tool.as_str();
        let is_a_choice = Named::find(tool).is_some()
            || moves::Chore::find(tool).is_some()
            || tool == "compose_part"
            || tool.contains(' ');
        let own =
            is_a_choice.then(|| tool.to_owned()).or_else(|| winners.get(&change.number).cloned());
        own.filter(|_| {
            change.receipt.outcome.kind == OutcomeKind::Applied && change.reverts.is_empty()
        })
    };
    let fates = watch(edge, &|change| subject(change).is_some()).await?;
    for (change, subject) in changes.iter().filter_map(|change| Some((change, subject(change)?))) {
        let by = change
            .reverted_by
            .and_then(|number| changes.iter().find(|other| other.number == number));
        match (by, fates.get(&key(change))) {
            // That was a measurement's verdict, and not the producer's.
            (Some(revert), _) if revert.tool == trial::UNCONFIRMED => {}
            (Some(_), _) => taste.count(&subject, Fate::Reverted),
            (_, Some(fate)) => taste.count(&subject, *fate),
            _ => taste.count(
                &subject,
                if winners.contains_key(&change.number) { Fate::Won } else { Fate::Kept },
            ),
        }
    }
    Ok(taste)
}

/// Looks in Live for what the producer has done to recent changes, and keeps what it sees.
async fn watch(
    edge: &Edge,
    is_watched: &dyn Fn(&Change) -> bool,
) -> Result<BTreeMap<String, Fate>, Refusal> {
    let recent = edge
        .journal(GetChanges { before: u64::MAX, limit: CHANGES_WATCHED, with_effects: true })
        .await?;
    let (mut touched, mut standing) = (BTreeSet::new(), Vec::new());
    for change in recent.iter().filter(|it| it.reverted_by.is_none() && it.reverts.is_empty()) {
        // What a later change of ours has moved says nothing of the producer.
        let own: Vec<Edit> = change
            .effects
            .iter()
            .filter(|it| !matches!(it, Edit::Lane { .. }) && !touched.contains(&it.object().id))
            .cloned()
            .collect();
        touched.extend(change.effects.iter().map(|it| it.object().id).collect::<Vec<Id>>());
        standing.extend((is_watched(change) && !own.is_empty()).then_some((change, own)));
    }
    let scope = Plan::of(standing.iter().flat_map(|(_, edits)| edits.clone()).collect()).scope();
    let now = if standing.is_empty() { None } else { Live(edge).read(&scope).await.ok() };
    let seen: Vec<(String, Fate)> = (standing.iter())
        .filter_map(|(change, edits)| {
            Some((
                key(change),
                Fate::in_set(edits, &now.as_ref().filter(|it| it.identity.run == change.run)?.set),
            ))
        })
        .collect();
    let keep = move |memory: &mut setwright_memory::Memory| {
        memory.fates.extend(seen);
        memory.fates.retain(|_, fate| *fate != Fate::Kept);
        Ok(memory.fates.clone())
    };
    edge.memory("what became of changes", keep).await
}

/// A new journal starts its numbers again.
fn key(change: &Change) -> String {
    format!("{}-c{}", change.unix_time, change.number)
}

pub async fn stuckness(edge: &Edge) -> Result<Stuckness, Refusal> {
    let changes = edge
        .journal(GetChanges { before: u64::MAX, limit: CHANGES_WATCHED, with_effects: true })
        .await?;
    let fates = edge
        .memory("what became of changes", |memory| Ok(memory.fates.clone()))
        .await
        .unwrap_or_default();
    let now = edge.unix_seconds().await;
    let is_a_deed = |it: &&Change| {
        it.reverts.is_empty()
            && !it.effects.is_empty()
            && it.tool != experiments::TOOL
            && now.saturating_sub(it.unix_time) < stuck::WINDOW_S
    };
    let deed = |change: &Change| Deed {
        was_taken_back: change.reverted_by.is_some()
            || fates.get(&key(change)) == Some(&Fate::Undone),
        values: change
            .receipt
            .edits
            .iter()
            .filter(|it| it.before != "none")
            .map(|it| format!("{} {}", it.target, it.name))
            .collect(),
        made_music: change.effects.iter().any(|it| {
            !matches!(it, Edit::Set { .. })
                && [ObjectKind::Clip, ObjectKind::Track, ObjectKind::Scene]
                    .contains(&it.object().kind)
        }),
    };
    Ok(stuck::judge(
        &changes.iter().filter(is_a_deed).take(stuck::WINDOW).map(deed).collect::<Vec<_>>(),
    ))
}

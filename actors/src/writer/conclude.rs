//! The end of a write: read back, restore if it failed, record the outcome. The same code ends a
//! write whose engine died, or whose reply was lost, once Live can tell what happened.

use std::collections::BTreeMap;
use std::time::Duration;

use setwright_journal::questions::{GetBacklog, GetChange, GetClaims, GetHead, GetIntent, Settle};
use setwright_journal::{Head, Intent};
use setwright_plan::{
    Aspect, Backlog, Claims, Edit, Line, OutcomeKind, Plan, Receipt, Revert, Verdict, ailments,
    as_written, differences, effects, revert, verify,
};
use setwright_set::{Code, Id, Refusal, Set};

use super::prepare::means;
use super::{Job, change_id, parts};
use crate::Edge;
use crate::live_bridge::{BatchEnd, Live, Overwritten, Stop, begun};

/// Some members read their old value for a while: Live's slow tick is 100 ms.
const READ_BACK_PAUSES_MS: [u64; 6] = [0, 10, 30, 60, 120, 240];
const RESTORE_ATTEMPTS: usize = 3;

/// Settles every change whose end is not known yet, as far as Live can tell.
pub struct SettleUp;

impl Job for SettleUp {
    type Done = Result<Head, Refusal>;

    async fn run(self, edge: &Edge) -> Self::Done {
        settle_up(edge).await
    }
}

pub(super) async fn settle_up(edge: &Edge) -> Result<Head, Refusal> {
    let head = edge.journal(GetHead).await?;
    if head.unsettled.is_empty() {
        return Ok(head);
    }
    for number in head.unsettled {
        if let (Some(intent), Some(change)) =
            (edge.journal(GetIntent(number)).await?, edge.journal(GetChange(number)).await?)
        {
            if intent.prepared.file.is_some() {
                super::file::settle(edge, &intent, change.receipt).await;
                continue;
            }
            let end = Live(edge).ask_after(&intent.batch, &intent.prepared.run).await;
            conclude(edge, &intent, end, change.receipt).await;
        }
    }
    edge.journal(GetHead).await
}

pub(super) fn indeterminate(number: u64) -> Receipt {
    let refusal = Refusal::new(
        Code::NoReply,
        "the write was sent, but Live has not said how it ended: it may or may not have happened",
    )
    .then("Do not repeat it. Once Live answers again, list_changes shows how it ended.");
    Receipt {
        change: Some(change_id(number)),
        ..Receipt::because(OutcomeKind::Indeterminate, refusal)
    }
}

/// `unknown` is what the journal says so far, and what the caller is told if that cannot improve.
pub(super) async fn conclude(
    edge: &Edge,
    intent: &Intent,
    end: BatchEnd,
    unknown: Receipt,
) -> Receipt {
    let ending = match end {
        BatchEnd::Unknown => None,
        BatchEnd::Closed(end) => {
            Some(Ending::without_effects(in_a_closed_set(intent, end.map(|end| *end), &unknown)))
        }
        BatchEnd::Untouched(refusal) => Some(Ending::without_effects(refusal.into())),
        BatchEnd::Ran { stop, read_back, returned, overwritten } => {
            judge(edge, intent, stop, read_back.map(|set| *set), overwritten, &unknown).await.map(
                |mut ending| {
                    ending
                        .receipt
                        .remarks
                        .extend(returned.iter().map(|value| format!("Live returned {value}")));
                    ending
                },
            )
        }
    };
    let Some(Ending { receipt, effects, tracks, claims, backlog }) = ending else { return unknown };
    let mut receipt =
        Receipt { change: unknown.change, data_source: unknown.data_source, ..receipt };
    edge.progress("recording the outcome");
    if let Err(refusal) = edge
        .journal(Settle {
            number: intent.number,
            receipt: receipt.clone(),
            effects,
            tracks,
            claims,
            backlog,
        })
        .await
    {
        receipt.remarks.push(format!("this outcome is not on record yet: {refusal}"));
    }
    receipt
}

/// Nothing can be read again or taken back, so only what Live kept of the batch counts.
fn in_a_closed_set(intent: &Intent, end: Option<BatchEnd>, unknown: &Receipt) -> Receipt {
    const NEXT: &str = "Check the set with read_set.";
    let (stop, after) = match end {
        Some(BatchEnd::Untouched(refusal)) => return refusal.into(),
        Some(BatchEnd::Ran { stop, read_back: Some(after), .. }) => (stop, after),
        _ => {
            let message = "Live closed the set before it said how the write ended".to_owned();
            let mut receipt = Receipt { message, ..unknown.clone() };
            receipt.outcome.next_step = Some(NEXT.to_owned());
            return receipt;
        }
    };
    let verdict = verify(&intent.prepared.plan, &intent.before, &after);
    let Some(cause) = cause_of_failure(stop.as_ref(), &verdict) else {
        let message = "written and read back, in a set that Live has since closed";
        let mut receipt = Receipt::new(OutcomeKind::Applied, message);
        (receipt.edits, receipt.outcome.verified) = (verdict.changed, true);
        return receipt;
    };
    let message = format!("{cause}; Live has since closed the set");
    let mut receipt =
        Receipt::because(OutcomeKind::Failed, Refusal { message, ..cause }.then(NEXT));
    let left = verdict.changed.iter().map(|line| format!("perhaps not restored: {line}"));
    receipt.outcome.side_effects.extend(left);
    receipt
}

fn cause_of_failure(stop: Option<&Stop>, verdict: &Verdict) -> Option<Refusal> {
    if let Some(Stop { error, .. }) = stop {
        return Some(Refusal::new(Code::LiveError, format!("Live stopped the write at {error}")));
    }
    let Line { target, name, before, after, .. } = verdict.missed.first()?;
    let message = format!(
        "Live did not take the write: {target} {name} should be {before}, and reads {after}"
    );
    Some(Refusal::new(Code::NotVerified, message))
}

struct Ending {
    receipt: Receipt,
    effects: Vec<Edit>,
    tracks: Vec<(Id, String)>,
    claims: Claims,
    backlog: Option<Backlog>,
}

impl Ending {
    fn without_effects(receipt: Receipt) -> Ending {
        Ending {
            receipt,
            effects: Vec::new(),
            tracks: Vec::new(),
            claims: Claims::default(),
            backlog: None,
        }
    }
}

/// Nothing if Live or the journal stopped answering on the way.
async fn judge(
    edge: &Edge,
    intent: &Intent,
    stop: Option<Stop>,
    read_back: Option<Set>,
    overwritten: Overwritten,
    unknown: &Receipt,
) -> Option<Ending> {
    let plan = &intent.prepared.plan;
    let judged = |read: Set| {
        if overwritten.is_empty() {
            return (verify(plan, &intent.before, &read), read);
        }
        let written = as_written(plan, &intent.before, &read, |object, aspect| {
            overwritten.has(&read, object, aspect)
        });
        let mut verdict = verify(plan, &intent.before, &written);
        verdict.collateral.extend(differences(&written, &read).into_iter().map(|it| it.line));
        (verdict, written)
    };
    let (mut verdict, mut after) = judged(match read_back {
        Some(set) => set,
        None => read_again(edge, intent).await?,
    });
    for pause in READ_BACK_PAUSES_MS {
        if stop.is_some() || verdict.missed.is_empty() {
            break;
        }
        edge.pause(Duration::from_millis(pause)).await;
        let (later_verdict, later) = judged(read_again(edge, intent).await?);
        // Only a full match counts: anything else in a later read may be the producer's doing.
        if later_verdict.missed.is_empty() && later_verdict.adjusted == verdict.adjusted {
            (after, verdict) = (later, later_verdict);
        }
    }
    let Some(cause) = cause_of_failure(stop.as_ref(), &verdict) else {
        return applied(edge, intent, &after, verdict, unknown).await;
    };
    let tried = stop.map(|stop| begun(plan, &intent.before, intent.version, stop.step));
    restore(edge, intent, tried.as_ref().unwrap_or(plan), &after, cause).await
}

async fn read_again(edge: &Edge, intent: &Intent) -> Option<Set> {
    let snapshot = Live(edge).read(&intent.scope).await.ok()?;
    (snapshot.identity.run == intent.prepared.run).then_some(snapshot.set)
}

async fn applied(
    edge: &Edge,
    intent: &Intent,
    after: &Set,
    verdict: Verdict,
    unknown: &Receipt,
) -> Option<Ending> {
    let (prepared, before, run) = (&intent.prepared, &intent.before, &intent.prepared.run);
    let record = Plan::of(effects(&prepared.plan, before, after));
    let mut claims =
        edge.journal(GetClaims { run: run.clone(), ids: record.claimants() }).await.ok()?;
    if prepared.reverting.is_some() || !edge.is_a_surfaces().await {
        // What someone else did to an object of ours meanwhile makes it theirs.
        let is_disturbed = |id: &Id| verdict.collateral.iter().any(|it| it.id == id.to_string());
        let written = claims.0.keys().any(is_disturbed).then(|| record.applied_to(before));
        let after = written.as_ref().unwrap_or(after);
        claims.record(&record.edits, before, after, prepared.reverting.is_some());
    }
    let mut backlog = match &prepared.reverting {
        Some(reverting) => reverting.backlog.clone().dated(intent.number),
        None => edge.journal(GetBacklog { run: run.clone() }).await.ok()?,
    };
    backlog.remember_order(&record.edits, before);

    // An act's own line is not something that was read back.
    let is_unseen = prepared.plan.acts().any(|act| !act.checks_itself())
        && verdict.changed.len() == prepared.plan.acts().count();
    let message = match (&prepared.reverting, verdict.changed.is_empty()) {
        (Some(reverting), true) if !reverting.conflicts.is_empty() => format!(
            "nothing of {} could be taken back, because of what has changed since",
            parts::named(reverting)
        ),
        (Some(reverting), true) => {
            format!("nothing was left to take back of {}", parts::named(reverting))
        }
        (Some(reverting), _) if reverting.conflicts.is_empty() => {
            format!("reverted {}", parts::named(reverting))
        }
        (Some(reverting), _) => {
            format!("reverted {}, apart from what has changed since", parts::named(reverting))
        }
        (None, _) if is_unseen => {
            "Live took the call, but nothing that Setwright reads has changed".to_owned()
        }
        (None, true) => "it was already so, and nothing had to change".to_owned(),
        (None, false) => "written and read back".to_owned(),
    };
    let mut receipt = Receipt {
        edits: verdict.changed,
        at_risk: unknown.at_risk.clone(),
        remarks: prepared.plan.remarks.clone(),
        evidence: prepared.plan.evidence.clone(),
        ..Receipt::new(OutcomeKind::Applied, message)
    };
    receipt.outcome.verified = !is_unseen;
    let ailing = ailments(&record.edits, after)
        .into_iter()
        .filter(|ailment| !prepared.plan.remarks.contains(ailment));
    receipt.remarks.extend(ailing);
    let side_effects = &mut receipt.outcome.side_effects;
    side_effects.extend(verdict.adjusted.iter().map(|line| {
        format!("Live made {} {} {} instead of {}", line.target, line.name, line.after, line.before)
    }));
    side_effects.extend(verdict.collateral.iter().map(|line| format!("changed meanwhile: {line}")));
    if let Some(reverting) = &prepared.reverting {
        side_effects.extend(reverting.lost.iter().cloned());
        receipt.conflicts = reverting.conflicts.clone();
    }
    Some(Ending {
        receipt,
        tracks: tracks_of(&record.edits, before, after),
        effects: record.edits,
        claims,
        backlog: Some(backlog),
    })
}

pub(super) fn tracks_of(edits: &[Edit], before: &Set, after: &Set) -> Vec<(Id, String)> {
    let touched = edits.iter().flat_map(Edit::touched);
    let tracks: BTreeMap<Id, String> = touched
        .filter_map(|id| after.track_of(&id).or(before.track_of(&id)))
        .map(|track| (track.id.clone(), track.name.clone()))
        .collect();
    tracks.into_iter().collect()
}

/// Takes back the part that happened.
async fn restore(
    edge: &Edge,
    intent: &Intent,
    plan: &Plan,
    after: &Set,
    cause: Refusal,
) -> Option<Ending> {
    let before = &intent.before;
    let mut partial = effects(plan, before, after);
    partial.retain(|edit| !matches!(edit, Edit::Act(_)));
    let (mut left, mut side_effects) = (Vec::new(), Vec::new());
    if !partial.is_empty() {
        edge.progress("restoring the earlier state");
        let undo = take_back(edge, intent, &partial).await?;
        // What the producer has done since is not left over from this write.
        let end = read_again(edge, intent).await?;
        let end = as_written(&Plan::of(partial.clone()), before, &end, |_, aspect| {
            *aspect == Aspect::Notes
        });
        let as_made = |edit: Edit| {
            let is_its_making = |earlier: &&Edit| {
                matches!((earlier, &edit), (Edit::Add { .. }, Edit::Add { .. }))
                    && earlier.object() == edit.object()
            };
            partial.iter().find(is_its_making).cloned().unwrap_or(edit)
        };
        let is_ours = |edit: &Edit| {
            partial.iter().any(|earlier| earlier.object() == edit.object() && !matches!((earlier, edit), (Edit::Set { after: a, .. }, Edit::Set { after: b, .. }) if a != b))
        };
        left = effects(plan, before, &end)
            .into_iter()
            .filter(|edit| is_ours(edit) && !matches!(edit, Edit::Act(_)))
            .map(as_made)
            .collect();
        side_effects.extend(
            verify(&Plan::of(left.clone()), before, &end)
                .changed
                .iter()
                .map(|line| format!("not restored: {line}")),
        );
        side_effects.extend(undo.lost);
        side_effects.extend(undo.plan.rebuilt(before));
    }
    let (state, next_step) = match left.is_empty() {
        true => ("the earlier state is restored", "Look at Live before trying again.".to_owned()),
        false => (
            "not all of it could be taken back",
            format!("revert_change with change {} tries again.", change_id(intent.number)),
        ),
    };
    let mut receipt = Receipt::because(
        OutcomeKind::Failed,
        Refusal { message: format!("{cause}; {state}"), ..cause }.then(next_step),
    );
    receipt.outcome.side_effects = side_effects;
    Some(Ending { effects: left, ..Ending::without_effects(receipt) })
}

/// The batch ids are fixed, so this too runs at most once. It is planned afresh only when Live
/// says that the last one did not run.
async fn take_back(edge: &Edge, intent: &Intent, partial: &[Edit]) -> Option<Revert> {
    let mut backlog = Backlog::default();
    backlog.remember_order(partial, &intent.before);
    let mut scope = intent.scope.clone();
    partial.iter().for_each(|edit| edit.inverse().widen(&mut scope));
    let mut attempt = 0;
    loop {
        attempt += 1;
        let now = Live(edge).read(&scope).await.ok();
        let now = now.filter(|now| now.identity.run == intent.prepared.run)?;
        let means = means(edge, partial, intent.version).await.ok()?;
        let undo = revert(&[(intent.number, partial)], &now.set, &backlog, &means);
        let id = format!("{}-{attempt}-restore", intent.batch);
        match Live(edge).write(&id, &undo.plan, &now).await {
            BatchEnd::Unknown | BatchEnd::Closed(_) => return None,
            BatchEnd::Untouched(_) if attempt < RESTORE_ATTEMPTS => {}
            BatchEnd::Untouched(_) | BatchEnd::Ran { .. } => return Some(undo),
        }
    }
}

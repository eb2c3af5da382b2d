//! The way of a write: key, plan, ownership, intent, batch.

use setwright_journal::questions::{Begin, GetChange, GetClaims, GetKey, SavePlans};
use setwright_journal::{Head, Intent, Key, Prepared};
use setwright_plan::{OutcomeKind, Receipt, differences, disturbance};
use setwright_set::{Code, Refusal, property};

use super::conclude::{conclude, indeterminate, settle_up};
use super::file::{self, Destination};
use super::meters::Watch;
use super::prepare::{Source, means, prepare};
use super::{Action, Control, Job, change_id, plan_id};
use crate::Edge;
use crate::live_bridge::{Live, Snapshot};

pub struct Write {
    pub tool: String,
    pub source: Source,
    /// Otherwise it is a preview.
    pub apply: bool,
    pub key: Option<Key>,
    /// A saved set; a plan or a change knows its own.
    pub destination: Option<Destination>,
}

impl Job for Write {
    type Done = Receipt;

    async fn run(self, edge: &Edge) -> Receipt {
        self.attempt(edge).await.unwrap_or_else(Receipt::from)
    }
}

impl Write {
    /// An error means that Live is untouched.
    async fn attempt(self, edge: &Edge) -> Result<Receipt, Refusal> {
        edge.checkpoint().await?;
        let head = settle_up(edge).await?;
        if let Some(key) = self.key.as_ref().filter(|_| self.apply)
            && let Some(receipt) = repeated(edge, key).await?
        {
            return Ok(receipt);
        }
        if let Some(task) = file::Task::of(edge, &self).await? {
            return self.in_file(edge, task, &head).await;
        }
        if let Some(number) = head.unsettled.first() {
            Live(edge).identify().await?;
            let message = format!(
                "it is not yet known how {} ended, and nothing is written on top of that",
                change_id(*number)
            );
            return Err(Refusal::new(Code::Busy, message).then("Try again in a moment."));
        }
        let (prepared, before) = prepare(edge, &self.tool, &self.source, &head).await?;
        if let Some(what) = disturbance(&prepared.plan).filter(|_| self.apply) {
            edge.unless_performing(what).await?;
        }
        let receipt = preview(edge, &prepared, &before).await?;
        if self.apply && !self.is_blocked(&receipt) {
            edge.checkpoint().await?;
            return self.apply(edge, prepared, before, &head, receipt).await;
        }
        self.offer(edge, prepared, receipt).await
    }

    /// Naming a plan is the confirmation, and a revert only removes what is still as we left it.
    pub(super) fn is_blocked(&self, preview: &Receipt) -> bool {
        !matches!(self.source, Source::Plan(_) | Source::Revert(_) | Source::RevertOn(..))
            && preview.at_risk.iter().any(|risk| risk.needs_confirmation)
    }

    /// Stores the plan, and says how to apply it.
    pub(super) async fn offer(
        &self,
        edge: &Edge,
        prepared: Prepared,
        mut receipt: Receipt,
    ) -> Result<Receipt, Refusal> {
        let is_blocked = self.is_blocked(&receipt);
        let plan = match self.source {
            Source::Plan(number) => plan_id(number),
            _ => plan_id(edge.journal(SavePlans(vec![prepared])).await?),
        };
        receipt.outcome.next_step = Some(match is_blocked {
            true => {
                format!("Ask the producer. If they agree, apply_plan with plan {plan} confirms it.")
            }
            false => format!("apply_plan with plan {plan} applies it."),
        });
        if self.apply {
            (receipt.outcome.kind, receipt.outcome.code) =
                (OutcomeKind::Refused, Some(Code::NeedsConfirmation));
            receipt.message = "nothing was written: this would destroy the producer's work, or something that a revert cannot bring back".to_owned();
        }
        Ok(Receipt { plan: Some(plan), ..receipt })
    }

    async fn apply(
        self,
        edge: &Edge,
        prepared: Prepared,
        before: Snapshot,
        head: &Head,
        preview: Receipt,
    ) -> Result<Receipt, Refusal> {
        let number = head.next_change;
        let intent = Intent {
            number,
            batch: format!("{}-{number}", head.tag),
            prepared,
            from_plan: if let Source::Plan(plan) = self.source { Some(plan) } else { None },
            version: before.identity.live,
            scope: before.scope.clone(),
            before: before.set.clone(),
        };
        let unknown = Receipt {
            edits: preview.edits,
            at_risk: preview.at_risk,
            data_source: preview.data_source,
            ..indeterminate(number)
        };
        let watch = Watch::begin(edge, &intent.prepared.plan, &before.set).await;
        edge.progress("recording the intent");
        edge.journal(Begin { intent: intent.clone(), key: self.key, receipt: unknown.clone() })
            .await?;
        let end = Live(edge).write(&intent.batch, &intent.prepared.plan, &before).await;
        let mut receipt = conclude(edge, &intent, end, unknown).await;
        watch.report(edge, &mut receipt).await;
        let is_overridden = before.set.props.is(property::SESSION_OVERRIDE);
        if intent.prepared.plan.resumes_arrangement
            && is_overridden
            && receipt.outcome.kind == OutcomeKind::Applied
        {
            let resumed = Control { action: Action::BackToArrangement, target: None, range: None }
                .run(edge)
                .await;
            receipt.outcome.side_effects.push(match resumed.outcome.kind {
                OutcomeKind::Applied => "every track follows the Arrangement again".to_owned(),
                _ => format!("tracks still follow the Session: {}", resumed.message),
            });
        }
        Ok(receipt)
    }
}

async fn preview(edge: &Edge, prepared: &Prepared, before: &Snapshot) -> Result<Receipt, Refusal> {
    let Prepared { plan, run, reverting, .. } = prepared;
    let mut receipt = Receipt::new(OutcomeKind::Previewed, "nothing was written");
    let expected = plan.applied_to(&before.set);
    receipt.edits = differences(&before.set, &expected)
        .into_iter()
        .map(|difference| difference.line)
        .chain(plan.announcements(&expected))
        .collect();
    (receipt.remarks, receipt.evidence) = (plan.remarks.clone(), plan.evidence.clone());
    receipt.data_source = Some(before.identity.data_source().to_owned());
    if let Some(reverting) = reverting {
        receipt.conflicts = reverting.conflicts.clone();
        receipt.remarks.extend(reverting.lost.iter().cloned());
    } else {
        let claims = edge.journal(GetClaims { run: run.clone(), ids: plan.claimants() }).await?;
        receipt.at_risk = plan.risks(
            &before.set,
            &claims,
            &means(edge, &plan.edits, before.identity.live).await?,
        );
    }
    Ok(receipt)
}

/// The stored result, if this key was used before.
pub async fn repeated(edge: &Edge, key: &Key) -> Result<Option<Receipt>, Refusal> {
    const NEW_KEY: &str = "Use a new key for a new write.";
    let Some(used) = edge.journal(GetKey(key.text.clone())).await? else { return Ok(None) };
    let (text, id) = (&key.text, change_id(used.change));
    if used.content != key.content {
        return Err(Refusal::new(
            Code::KeyConflict,
            format!("the key `{text}` was used by {id}, with other arguments"),
        )
        .then(NEW_KEY));
    }
    let change = edge.journal(GetChange(used.change)).await?;
    let change = change.ok_or_else(|| {
        Refusal::new(
            Code::Stale,
            format!("the key `{text}` was used by {id}, which is too old to be on record"),
        )
        .then(NEW_KEY)
    })?;
    let mut receipt = change.receipt;
    if receipt.outcome.kind != OutcomeKind::Indeterminate
        && used.run != file::RUN
        && Live(edge).identify().await?.run != used.run
    {
        return Err(Refusal::new(
            Code::Stale,
            format!("the key `{text}` was used by {id}, in another run of Live"),
        )
        .then(NEW_KEY));
    }
    let since = change
        .reverted_by
        .map_or(String::new(), |revert| format!("; {} has since reverted it", change_id(revert)));
    receipt
        .remarks
        .push(format!("this is the stored result for the key, and nothing was written now{since}"));
    Ok(Some(receipt))
}

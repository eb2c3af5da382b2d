//! Listen once, search offline, confirm once: a change that stays only if a listen bears it out.
//!
//! These are jobs of the Writer's, so no other write comes between the two listens.

mod ears;

use serde::Serialize;
use setwright_critic::ear::{Latitude, Proposal, Stretch, Treatment, Verdict};
use setwright_critic::moves::Move;
use setwright_critic::moves::heard::{Amount, Named, unheard};
use setwright_journal::Key;
use setwright_journal::questions::GetChange;
use setwright_plan::{Line, OutcomeKind, Plan, Receipt};
use setwright_set::{Code, Refusal, Set, property};

pub use ears::{Ears, outdated};
pub(crate) use ears::{Heard, listen};

use crate::analyzer::{Judge, SearchMove};
use crate::live_bridge::Live;
use crate::takes::Listen;
use crate::writer::{Job, Source, Treating, Write, repeated};
use crate::{Edge, looks};

/// What the journal calls the revert of a change that the listen did not bear out.
pub const UNCONFIRMED: &str = "confirmation";

pub struct TryMove {
    pub order: Move,
    /// What the journal calls it.
    pub tool: String,
    /// Ways that the producer does not want.
    pub barred: Vec<String>,
    pub apply: bool,
    pub key: Option<Key>,
}

/// Applies a stored plan that says what it should do to the sound.
pub struct TryPlan {
    pub number: u64,
    pub proposal: Proposal,
    pub stretch: Stretch,
    pub key: Option<Key>,
}

pub struct Tried {
    pub receipt: Receipt,
    pub report: Option<Report>,
}

#[derive(Serialize)]
pub struct Report {
    pub heard: String,
    pub candidates: usize,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Nothing unless it was listened to again.
    pub kept: Option<bool>,
    pub reverted_by: Option<String>,
}

impl From<Box<Receipt>> for Tried {
    fn from(receipt: Box<Receipt>) -> Tried {
        Tried { receipt: *receipt, report: None }
    }
}

impl Job for TryMove {
    type Done = Tried;
    const IS_LENGTHY: bool = true;

    async fn run(self, edge: &Edge) -> Tried {
        Box::pin(self.attempt(edge)).await.unwrap_or_else(Tried::from)
    }
}

impl Job for TryPlan {
    type Done = Tried;
    const IS_LENGTHY: bool = true;

    async fn run(self, edge: &Edge) -> Tried {
        Box::pin(self.attempt(edge)).await.unwrap_or_else(Tried::from)
    }
}

impl TryMove {
    async fn attempt(self, edge: &Edge) -> Heard<Tried> {
        begin(edge, self.key.as_ref().filter(|_| self.apply)).await?;
        let Move { name, target, range, amount } = &self.order;
        let (named, amount) = (Named::called(name)?, Amount::parse(amount.as_deref())?);
        let ears = Ears::open(edge).await?;
        let (set, stretch) = (&ears.now.set, ears.stretch(range.as_deref(), named.place)?);
        let mut latitude = ears.latitude(&stretch, &self.barred);
        latitude.aim_at(set, target.as_deref())?;
        let is_live = named.is_for_performance() && stretch == Stretch::Moment;
        let at_hand = ears.recent.first().filter(|it| is_live && it.has_every_track);
        if let Some(treatments) =
            unheard(name, set, &latitude, amount).filter(|_| is_live && at_hand.is_none())
        {
            let remark = "nothing was measured: there was no listen, so roles come from notes, devices and names";
            return Ok(
                Box::new(self.write(edge, treatments, stretch, None, Some(remark)).await).into()
            );
        }
        let before = match at_hand {
            Some(listen) => listen.clone(),
            None => baseline(edge, &ears, &stretch).await?,
        };
        let search = SearchMove {
            listen: before.number,
            name: name.clone(),
            latitude: latitude.clone(),
            amount,
            is_ranged: range.is_some(),
        };
        let proposal = edge.analyze(search).await?.map_err(|why| {
            let mut message = format!("{name} has nothing to do in {}: {why}", before.heard);
            let is_named = |id: &String| latitude.targets.contains(id);
            for take in before.takes.iter().filter(|it| it.track.as_ref().is_some_and(is_named)) {
                if let Some(why) = &take.left_out {
                    message += &format!("; {} is left out of the mix, as {why}", take.target);
                }
            }
            let next = match self.order.amount {
                Some(_) => "Try other bars, another `target`, or a smaller `amount`.",
                None => "Try other bars, or another `target`.",
            };
            let mut receipt = Receipt::from(Refusal::new(Code::NoEvidence, message).then(next));
            receipt.data_source = Some(before.data_source().to_owned());
            Box::new(receipt)
        })?;
        amount.check_sign(name, &proposal.aim)?;
        let remark = is_live.then_some("it is not listened to again, as the music moves on");
        let receipt = self
            .write(
                edge,
                proposal.treatments.clone(),
                stretch.clone(),
                (!is_live).then(|| proposal.clone()),
                remark,
            )
            .await;
        let judge = Judge { before: before.number, after: None, proposal, latitude };
        Ok(conclude(edge, receipt, &before, judge, (!is_live).then_some((set, &stretch))).await)
    }

    async fn write(
        &self,
        edge: &Edge,
        treatments: Vec<Treatment>,
        stretch: Stretch,
        proposal: Option<Proposal>,
        remark: Option<&str>,
    ) -> Receipt {
        let glides = Named::find(&self.order.name).is_some_and(Named::is_for_performance);
        let treating = Treating {
            treatments,
            stretch,
            is_limited: self.order.range.is_some(),
            glides,
            proposal,
            remark: remark.map(str::to_owned),
        };
        let write = Write {
            tool: self.tool.clone(),
            source: Source::Treat(Box::new(treating)),
            apply: self.apply,
            key: self.key.clone(),
            destination: None,
        };
        Box::pin(write.run(&edge.afresh())).await
    }
}

impl TryPlan {
    async fn attempt(self, edge: &Edge) -> Heard<Tried> {
        begin(edge, self.key.as_ref()).await?;
        let write = |apply| Write {
            tool: "apply_plan".to_owned(),
            source: Source::Plan(self.number),
            apply,
            key: self.key.clone(),
            destination: None,
        };
        // A plan that is out of date is not worth a listen.
        let preview = Box::pin(write(false).run(edge)).await;
        if preview.outcome.kind != OutcomeKind::Previewed {
            return Err(Box::new(preview));
        }
        let ears = Ears::open(edge).await?;
        let before = baseline(edge, &ears, &self.stretch).await?;
        let receipt = Box::pin(write(true).run(&edge.afresh())).await;
        let latitude = Latitude::of(&ears.now.set, &self.stretch);
        let judge = Judge { before: before.number, after: None, proposal: self.proposal, latitude };
        Ok(conclude(edge, receipt, &before, judge, Some((&ears.now.set, &self.stretch))).await)
    }
}

/// Ends early with the stored result of a key that was used before.
async fn begin(edge: &Edge, key: Option<&Key>) -> Heard<()> {
    edge.checkpoint().await?;
    match key {
        Some(key) => repeated(edge, key).await?.map_or(Ok(()), |receipt| Err(Box::new(receipt))),
        None => Ok(()),
    }
}

/// Refuses at once what could not be confirmed.
async fn baseline(edge: &Edge, ears: &Ears, stretch: &Stretch) -> Heard<Listen> {
    if *stretch != Stretch::Moment {
        edge.unless_performing("move the transport, to listen to those bars").await?;
    } else if !ears.now.set.props.is(property::PLAYING) {
        return Err(Refusal::new(
            Code::Stale,
            "this was worked out from what was playing, and Live has stopped",
        )
        .then("Play it again, or preview it afresh with a `range`.")
        .into());
    }
    ears.hear(edge, stretch).await
}

/// With `again`, an applied change is listened to, and reverted unless that bears it out.
async fn conclude(
    edge: &Edge,
    mut receipt: Receipt,
    before: &Listen,
    mut judge: Judge,
    again: Option<(&Set, &Stretch)>,
) -> Tried {
    let (kind, candidates) = (receipt.outcome.kind, judge.proposal.candidates);
    let report = |verdict| Report {
        heard: before.heard.clone(),
        candidates,
        verdict,
        kept: None,
        reverted_by: None,
    };
    let Some((set, stretch)) = again.filter(|_| kind == OutcomeKind::Applied) else {
        let is_planned = kind == OutcomeKind::Applied || receipt.plan.is_some();
        return Tried {
            report: edge.analyze(judge).await.ok().filter(|_| is_planned).map(report),
            receipt,
        };
    };
    let change = receipt.change.clone().unwrap_or_default();
    let number = change[1..].parse().unwrap_or_default();
    let verdict = async {
        judge.after = Some(listen(edge, set, stretch).await.map_err(|it| it.message)?.number);
        match edited_meanwhile(edge, set, number).await.map_err(|it| it.message)? {
            Some(edit) => Err(format!("the producer changed the set meanwhile ({edit})")),
            None => edge.analyze(judge).await.map_err(|refusal| refusal.message),
        }
    };
    let verdict = verdict.await;
    let objection = verdict.as_ref().map_or_else(
        |why| Some(format!("a second listen could not judge it: {why}")),
        Verdict::objection,
    );
    let mut report =
        verdict.ok().map(|verdict| Report { kept: Some(objection.is_none()), ..report(verdict) });
    let Some(objection) = objection else {
        receipt.message = "written, read back, and borne out by a second listen".to_owned();
        return Tried { receipt, report };
    };
    let undone = take_back(edge, UNCONFIRMED, vec![number]).await;
    report.iter_mut().for_each(|report| report.reverted_by.clone_from(&undone.change));
    if undone.outcome.kind != OutcomeKind::Applied {
        receipt
            .remarks
            .push(format!("{objection}; and it could not be reverted: {}", undone.message));
        receipt.outcome.next_step =
            Some(format!("Take it back with revert_change, change {change}."));
        return Tried { receipt, report };
    }
    let by = undone.change.clone().unwrap_or_default();
    let refusal = Refusal::new(
        Code::NoEvidence,
        format!("{change} was reverted, by {by}, because {objection}"),
    )
    .then(format!("Try another `amount` or `target`. To have it all the same, revert {by}."));
    let mut failed = Receipt {
        change: receipt.change,
        data_source: receipt.data_source,
        conflicts: undone.conflicts,
        ..Receipt::because(OutcomeKind::Failed, refusal)
    };
    (failed.remarks, failed.outcome.side_effects) = (receipt.remarks, undone.outcome.side_effects);
    Tried { receipt: failed, report }
}

/// Anything audible that differs from the set as it was, with this change played onto it.
async fn edited_meanwhile(edge: &Edge, before: &Set, change: u64) -> Result<Option<Line>, Refusal> {
    let effects = edge.journal(GetChange(change)).await?.map(|it| it.effects).unwrap_or_default();
    let now = Live(edge).read(&looks::scope()).await?;
    looks::audible_edit(edge, &Plan::of(effects).applied_to(before), &now.set).await
}

/// Whether or not the call has been cancelled, or performance mode has begun.
pub(crate) async fn take_back(edge: &Edge, tool: &str, changes: Vec<u64>) -> Receipt {
    let write = Write {
        tool: tool.to_owned(),
        source: Source::Revert(changes),
        apply: true,
        key: None,
        destination: None,
    };
    Box::pin(write.run(&edge.unbound())).await
}

//! Stores the fixes that an audit found as plans, ready for `apply_plan`.

use std::sync::Arc;

use setwright_critic::ear::{Proposal, Stretch};
use setwright_journal::Prepared;
use setwright_journal::questions::{GetClaims, GetHead, SavePlans};
use setwright_plan::{Context, Request, compile};
use setwright_set::{Blocked, Refusal, Scope, Set};

use super::prepare::{id_prefix, means};
use super::{Job, plan_id};
use crate::Edge;
use crate::live_bridge::{Identity, Live};

/// How many fixes may go back to Live for what the audit did not read.
const FURTHER_READS: usize = 10;
/// Planning one takes time in proportion to the set, and a large set has a fix for every track.
const MOST_PLANNED: usize = 40;

pub struct Propose {
    pub set: Arc<Set>,
    pub identity: Identity,
    pub fixes: Vec<Fix>,
}

pub struct Fix {
    /// What the journal will call it.
    pub tool: String,
    pub requests: Vec<Request>,
    pub trial: Option<(Proposal, Stretch)>,
}

impl Job for Propose {
    /// A plan id for each fix that can be applied as it stands.
    type Done = Result<Vec<Option<String>>, Refusal>;

    async fn run(self, edge: &Edge) -> Self::Done {
        let head = edge.journal(GetHead).await?;
        let (run, version) = (&self.identity.run, self.identity.live);
        let (mut plans, mut positions) = (Vec::new(), Vec::new());
        let (mut further_reads, mut room) = (FURTHER_READS, MOST_PLANNED);
        for Fix { tool, requests, trial } in self.fixes {
            if requests.is_empty() || room == 0 {
                positions.push(None);
                continue;
            }
            room -= 1;
            let (steps, id_prefix) = ([requests], id_prefix(&head, plans.len() as u64));
            let compiled = |set: &Set, found: &[_]| {
                compile(&steps, &Context { set, version, id_prefix: &id_prefix, found })
            };
            let (plan, set) = match compiled(&self.set, &[]) {
                // A menu's entries, or where a parameter shows a value, must be asked for.
                Err(Blocked::Needs(_)) if further_reads > 0 => {
                    further_reads -= 1;
                    let read = Live(edge)
                        .read_for(Scope::default(), |now, found| compiled(&now.set, found))
                        .await
                        .ok();
                    read.filter(|(_, now)| now.identity.run == *run)
                        .map_or((None, Arc::clone(&self.set)), |(plan, now)| {
                            (Some(plan), Arc::new(now.set))
                        })
                }
                plan => (plan.ok(), Arc::clone(&self.set)),
            };
            let mut plan = plan.filter(|plan| !plan.edits.is_empty());
            // Applying a plan confirms it, so one whose losses nobody has seen is not offered.
            if let Some(offered) = &plan {
                let claims =
                    edge.journal(GetClaims { run: run.clone(), ids: offered.claimants() }).await?;
                let is_harmless = offered
                    .risks(&set, &claims, &means(edge, &offered.edits, version).await?)
                    .iter()
                    .all(|risk| !risk.needs_confirmation);
                plan = plan.filter(|_| is_harmless);
            }
            positions.push(plan.is_some().then_some(plans.len() as u64));
            plans.extend(plan.map(|plan| Prepared {
                run: run.clone(),
                tool,
                plan,
                trial,
                ..Prepared::default()
            }));
        }
        let first = if plans.is_empty() { 0 } else { edge.journal(SavePlans(plans)).await? };
        Ok(positions.into_iter().map(|position| Some(plan_id(first + position?))).collect())
    }
}

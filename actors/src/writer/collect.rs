//! Brings what surfaces did from the script's ledger into the journal.
//!
//! A surface cannot wait for the disk or for the Writer, so its edits are recorded after the
//! fact. Nothing is claimed of them: they are the producer's.

use setwright_journal::Change;
use setwright_journal::questions::GetBacklog;
use setwright_journal::surfaces::{GetBookmark, Record};
use setwright_plan::{Edit, Line, OutcomeKind, Plan, Receipt, differences};
use setwright_set::{Need, Refusal, Scope, Set};

use super::Job;
use super::conclude::tracks_of;
use crate::Edge;
use crate::live_bridge::Live;
use crate::live_bridge::surface::Deed;

/// The `tool` of such a change.
pub const SURFACE: &str = "surface";

/// Says whether there is more to come.
pub struct Collect;

impl Job for Collect {
    type Done = Result<bool, Refusal>;

    async fn run(self, edge: &Edge) -> Self::Done {
        let ledger = Live(edge).ledger(&edge.journal(GetBookmark).await?).await?;
        if ledger.entries.is_empty() {
            return Ok(ledger.has_more);
        }
        let mut scope = Scope::default();
        for (_, deed) in &ledger.entries {
            if let Deed::Value(written) = deed {
                scope.add(&Need::Object(written.owner.clone()));
            }
        }
        let now = if scope == Scope::default() {
            Set::default()
        } else {
            Live(edge).read(&scope).await?.set
        };
        let run = ledger.identity.run.clone();
        let mut backlog = edge.journal(GetBacklog { run: run.clone() }).await?;
        let mut changes = Vec::new();
        for (serial, deed) in &ledger.entries {
            let (effects, edits, [before, after]) = match deed {
                Deed::Value(written) => {
                    let effects = written.edits(&now);
                    let lines = effects.iter().filter_map(|edit| line(edit, &now)).collect();
                    (effects, lines, [&now, &now])
                }
                Deed::Witnessed { gesture, sets } => {
                    let [before, after] = &**sets;
                    let done = Plan::of(gesture.effects(before, after));
                    let lines = differences(before, &done.applied_to(before));
                    (done.edits, lines.into_iter().map(|it| it.line).collect(), [before, after])
                }
            };
            backlog.remember_order(&effects, before);
            let mut receipt =
                Receipt::new(OutcomeKind::Applied, "done from a surface, and read back");
            (receipt.edits, receipt.outcome.verified) = (edits, true);
            receipt.data_source = Some(ledger.identity.data_source().to_owned());
            let change = Change {
                number: 0,
                run: run.clone(),
                unix_time: 0,
                tool: SURFACE.to_owned(),
                receipt,
                tracks: tracks_of(&effects, before, after),
                effects,
                reverts: Vec::new(),
                reverted_by: None,
                parts_reverted: Vec::new(),
                file: None,
            };
            changes.push((*serial, change));
        }
        edge.journal(Record { run, revision: ledger.revision, changes, backlog }).await?;
        Ok(ledger.has_more)
    }
}

fn line(edit: &Edit, set: &Set) -> Option<Line> {
    let Edit::Set { object, field, before, after, labels } = edit else { return None };
    let shown = || [before, after].map(|value| set.show_value(object, field, value));
    let [before, after] = labels.clone().unwrap_or_else(shown);
    let (target, id) = (set.address(&object.id), object.id.to_string());
    Some(Line { target, id, name: set.field_name(field), before, after })
}

//! Brings what surfaces did from the script's ledger into the journal.
//!
//! A surface cannot wait for the disk or for the Writer, so its edits are recorded after the
//! fact. Nothing is claimed of them: they are the producer's.

use setwright_journal::Change;
use setwright_journal::questions::GetBacklog;
use setwright_journal::surfaces::{GetBookmark, Record};
use setwright_plan::{Act, Edit, Line, OutcomeKind, Plan, Receipt, differences, effects};
use setwright_set::{Field, Id, Need, ObjectKind, Refusal, Scope, Set, TrackKind, property};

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
                Deed::Witnessed { what, sets } => {
                    let [before, after] = &**sets;
                    let mut done = Plan::of(effects(&unplanned(what), before, after));
                    done.edits.retain(|edit| can_cause(what, edit, before, after));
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
                file: None,
            };
            changes.push((*serial, change));
        }
        edge.journal(Record { run, revision: ledger.revision, changes, backlog }).await?;
        Ok(ledger.has_more)
    }
}

/// The two reads can lie ticks apart, so automation and the producer's hand show in them too.
fn can_cause(what: &str, edit: &Edit, before: &Set, after: &Set) -> bool {
    let walks_history = ["undo", "redo"].contains(&what);
    let is_about = |words: &[&str]| words.iter().any(|word| what.contains(word));
    match edit {
        Edit::Set { object, field, .. } => match field.property(before.owner(object)) {
            _ if walks_history => after.automation_state(object, field).is_none(),
            Some(row) if row.menu.is_some() => is_about(&["routing", "delete"]),
            Some(row) if row == property::TEMPO => is_about(&["tap_tempo", "capture_midi"]),
            Some(row) if row == property::CLIP_MUTE => is_about(&["filter"]),
            _ => matches!(field, Field::Send(to) if after.track(to).is_none()),
        },
        // Take lanes come and go with their track, and Live's API cannot bring them back.
        Edit::Add { thing, .. } | Edit::Remove { thing } => {
            let id = thing.object().id;
            [before, after]
                .iter()
                .filter_map(|set| set.track_of(&id))
                .all(|it| it.kind != TrackKind::Take)
        }
        _ => walks_history || is_about(&["notes", "loop", "capture_midi"]),
    }
}

fn unplanned(what: &str) -> Plan {
    let on = ObjectKind::Song.with(&Id::song());
    let act = Act { on, what: what.to_owned(), calls: Vec::new(), is_wide: true, lost: None };
    Plan::of(vec![Edit::Act(act)])
}

fn line(edit: &Edit, set: &Set) -> Option<Line> {
    let Edit::Set { object, field, before, after, labels } = edit else { return None };
    let shown = || [before, after].map(|value| set.show_value(object, field, value));
    let [before, after] = labels.clone().unwrap_or_else(shown);
    let (target, id) = (set.address(&object.id), object.id.to_string());
    Some(Line { target, id, name: set.field_name(field), before, after })
}

//! A write to a saved set. It takes the same way as one to the open set, but the whole edit is made
//! and read back in memory first, so the only step on disk is putting one finished file in place.

mod disk;
mod rehearsal;
mod supply;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde_json::json;
use setwright_journal::questions::{Begin, GetFileNotes, Settle};
use setwright_journal::{FileWrite, Head, Intent, Prepared, Reverting};
use setwright_plan::{Claims, OutcomeKind, Receipt};
use setwright_set::{Code, Id, Refusal, Scope, Set, Version, property};

use super::prepare::{Source, revertible, unused_plan};
use super::{Write, change_id, change_ids};
use crate::Edge;
use crate::archive::FindDonors;
use crate::atlas::disk::real_path;
use crate::live_bridge::Live;
use disk::Draft;
use rehearsal::{Rehearsal, Rehearsed, Work};

/// Stands where a change to the open set has its run of Live.
pub(super) const RUN: &str = "file";
const DATA_SOURCE: &str = "file";

#[derive(Clone, Debug, Serialize)]
pub struct Destination {
    pub path: String,
    /// Otherwise a copy beside it is written.
    pub overwrite: bool,
}

pub(super) struct Task {
    destination: Destination,
    work: Work,
    tool: String,
    reverts: Vec<u64>,
    /// The plan that is being applied, and the file as its preview found it.
    previewed: Option<(u64, FileWrite)>,
}

impl Task {
    /// Nothing for a write to the open set.
    pub(super) async fn of(edge: &Edge, write: &Write) -> Result<Option<Task>, Refusal> {
        let named = match write.destination.clone() {
            Some(Destination { path, overwrite }) => {
                let path =
                    edge.input(json!({"real path": path}), move || disk::locate(&path)).await?;
                Some(Destination { path, overwrite })
            }
            None => None,
        };
        let fresh = |work, tool: &str| {
            named.clone().map(|destination| Task {
                destination,
                work,
                tool: tool.to_owned(),
                reverts: Vec::new(),
                previewed: None,
            })
        };
        let task = match &write.source {
            Source::Steps(steps) => return Ok(fresh(Work::Steps(steps.clone()), &write.tool)),
            Source::Move(chore) => return Ok(fresh(Work::Move(chore.clone()), &chore.name)),
            Source::Compose(order) => return Ok(fresh(Work::Compose(order.clone()), &write.tool)),
            Source::Treat(_) | Source::Again(_) | Source::RevertOn(..) => return Ok(None),
            Source::Revert(numbers) => Task::reverting(edge, &write.tool, numbers).await?,
            Source::Plan(number) => match unused_plan(edge, *number).await?.prepared {
                Prepared { file: None, .. } => None,
                Prepared { file: Some(file), reverting: Some(reverting), tool, .. } => {
                    let task = Task::reverting(edge, &tool, &reverting.changes).await?;
                    task.map(|(task, known)| {
                        (Task { previewed: Some((*number, file)), ..task }, known)
                    })
                }
                Prepared { file: Some(file), plan, tool, .. } => {
                    let destination =
                        Destination { path: file.named.clone(), overwrite: file.overwrite };
                    let previewed = Some((*number, file.clone()));
                    Some((
                        Task {
                            destination,
                            work: Work::Plan(plan),
                            tool,
                            reverts: Vec::new(),
                            previewed,
                        },
                        file,
                    ))
                }
            },
        };
        let fits = |named: &Destination| {
            task.as_ref().is_some_and(|(_, file)| {
                [&file.named, &file.target].contains(&&named.path)
                    && (file.overwrite || !named.overwrite)
            })
        };
        if !named.as_ref().is_none_or(fits) {
            let own = task.map_or("the open set".to_owned(), |(_, file)| file.target);
            return Err(Refusal::invalid(format!("that plan or change writes to {own}"))
                .then("Leave `set_file` and `overwrite` out."));
        }
        Ok(task.map(|(task, _)| task))
    }

    async fn reverting(
        edge: &Edge,
        tool: &str,
        numbers: &[u64],
    ) -> Result<Option<(Task, FileWrite)>, Refusal> {
        let changes = revertible(edge, numbers).await?;
        let Some(file) = changes.first().and_then(|change| change.file.clone()) else {
            return Ok(None);
        };
        let reverts = changes.iter().map(|change| change.number).collect();
        let work = Work::Revert(
            changes.into_iter().filter_map(|change| Some(change.file?.splices)).collect(),
        );
        let destination = Destination { path: file.target.clone(), overwrite: false };
        Ok(Some((
            Task { destination, work, tool: tool.to_owned(), reverts, previewed: None },
            file,
        )))
    }
}

impl Write {
    pub(super) async fn in_file(
        self,
        edge: &Edge,
        task: Task,
        head: &Head,
    ) -> Result<Receipt, Refusal> {
        let Task { destination, work, tool, reverts, previewed } = task;
        let notes = edge.journal(GetFileNotes(destination.path.clone())).await?;
        let copy_notes = match &notes.copy {
            Some((copy, _)) => edge.journal(GetFileNotes(copy.clone())).await?,
            None => Default::default(),
        };
        let wanted = work.wanted_devices();
        let donors = if wanted.is_empty() {
            Vec::new()
        } else {
            edge.archive(FindDonors(wanted)).await.unwrap_or_default()
        };
        let rehearsal = Rehearsal {
            destination,
            work,
            notes,
            copy_notes,
            donors,
            previewed: previewed.clone(),
        };
        // The edited text stays out of the event log, and a replay has no use for it.
        let draft = Arc::new(OnceLock::new());
        let slot = Arc::clone(&draft);
        edge.progress("editing the set in memory");
        let rehearsed = edge
            .input(json!({"rehearse": rehearsal.destination}), move || rehearsal.run(&slot))
            .await;
        let Rehearsed { plan, file, mut receipt, tracks } = rehearsed?;
        receipt.data_source = Some(DATA_SOURCE.to_owned());
        receipt.remarks.extend(open_in_live(edge, &file).await);
        let reverting = (!reverts.is_empty()).then(|| Reverting {
            part: None,
            changes: reverts,
            conflicts: Vec::new(),
            lost: Vec::new(),
            backlog: Default::default(),
        });
        let mut prepared =
            Prepared { run: RUN.to_owned(), tool, plan, reverting, file: Some(file), trial: None };
        if !self.apply || self.is_blocked(&receipt) {
            prepared
                .file
                .iter_mut()
                .for_each(|file| (file.splices, file.claims) = Default::default());
            return self.offer(edge, prepared, receipt).await;
        }
        edge.checkpoint().await?;
        prepared.plan.written.clear();
        let intent = Intent {
            number: head.next_change,
            batch: String::new(),
            prepared,
            from_plan: previewed.map(|(number, _)| number),
            version: Version::NEWEST_API,
            scope: Scope::default(),
            before: Set::default(),
        };
        self.put_in_place(edge, intent, receipt, tracks, draft).await
    }

    async fn put_in_place(
        self,
        edge: &Edge,
        intent: Intent,
        preview: Receipt,
        tracks: Vec<(Id, String)>,
        draft: Arc<OnceLock<Draft>>,
    ) -> Result<Receipt, Refusal> {
        let unsure = Refusal::new(
            Code::NoReply,
            "the write was begun, and it is not known whether the file was replaced",
        )
        .then("Do not repeat it: list_changes shows how it ended.");
        let Receipt { outcome, message, .. } = Receipt::because(OutcomeKind::Indeterminate, unsure);
        let unknown =
            Receipt { outcome, message, change: Some(change_id(intent.number)), ..preview };
        edge.progress("recording the intent");
        edge.journal(Begin { intent: intent.clone(), key: self.key, receipt: unknown.clone() })
            .await?;
        edge.progress("writing the file");
        let written = edge
            .input(json!({"write": unknown.file}), move || {
                draft.get().map_or(Ok(None), Draft::commit)
            })
            .await;
        let receipt = match written {
            Ok(backup) => {
                let mut receipt = applied(&intent, unknown);
                receipt
                    .remarks
                    .extend(backup.map(|backup| format!("the file as it was is kept as {backup}")));
                receipt
            }
            Err(refusal) => Receipt {
                change: unknown.change,
                data_source: unknown.data_source,
                ..refusal.into()
            },
        };
        Ok(record(edge, intent.number, receipt, tracks).await)
    }
}

/// Ends a write whose engine died, by what the file now holds.
pub(super) async fn settle(edge: &Edge, intent: &Intent, unknown: Receipt) {
    let Some(file) = intent.prepared.file.clone() else { return };
    let FileWrite { target, before, after, .. } = file.clone();
    let now = edge
        .input(json!({"digest": target}), move || disk::digest_after_crash(Path::new(&target)))
        .await;
    let receipt = match now {
        Some(now) if now == after => applied(intent, unknown),
        _ if now == Some(before) || (now.is_none() && file.source != file.target) => {
            let untouched =
                Refusal::new(Code::Cancelled, "Setwright was stopped before it wrote the file")
                    .then("Make the change again.");
            Receipt { change: unknown.change, data_source: unknown.data_source, ..untouched.into() }
        }
        _ => Receipt {
            message:
                "Setwright was stopped during the write, and the file has since changed or gone"
                    .to_owned(),
            ..unknown
        },
    };
    record(edge, intent.number, receipt, Vec::new()).await;
}

fn applied(intent: &Intent, unknown: Receipt) -> Receipt {
    let is_idle = intent.prepared.file.as_ref().is_none_or(|file| file.splices.is_empty());
    let message = match (&intent.prepared.reverting, is_idle) {
        (Some(reverting), true) => {
            format!("nothing of {} could be taken back", change_ids(&reverting.changes))
        }
        (Some(reverting), _) if unknown.conflicts.is_empty() => {
            format!("reverted {}", change_ids(&reverting.changes))
        }
        (Some(reverting), _) => format!(
            "reverted {}, apart from what has changed since",
            change_ids(&reverting.changes)
        ),
        (None, true) => "it was already so, and no file was written".to_owned(),
        (None, false) => "written and read back".to_owned(),
    };
    let Receipt { mut outcome, message, .. } = Receipt::new(OutcomeKind::Applied, message);
    outcome.next_step = (!is_idle).then(|| {
        "Open that file in Live; if it is open already, it must be reopened, without saving."
            .to_owned()
    });
    Receipt { outcome, message, ..unknown }
}

async fn record(
    edge: &Edge,
    number: u64,
    mut receipt: Receipt,
    tracks: Vec<(Id, String)>,
) -> Receipt {
    edge.progress("recording the outcome");
    let settle = Settle {
        number,
        receipt: receipt.clone(),
        effects: Vec::new(),
        tracks,
        claims: Claims::default(),
        backlog: None,
    };
    if let Err(refusal) = edge.journal(settle).await {
        receipt.remarks.push(format!("this outcome is not on record yet: {refusal}"));
    }
    receipt
}

async fn open_in_live(edge: &Edge, file: &FileWrite) -> Option<String> {
    Live(edge).identify().await.ok()?;
    let set = Live(edge).read(&Scope::default()).await.ok()?.set;
    let Some(open) = set.props.text(property::FILE).map(str::to_owned) else {
        return Some(
            "Live is running, and this version does not say which set it has open".to_owned(),
        );
    };
    let open =
        edge.input(json!({"real path": open}), move || real_path(Path::new(&open)).ok()).await?;
    match open.to_str()? {
        open if open == file.target => Some("warning: this set is open in Live, which does not see the edit, and saving there would undo it".to_owned()),
        open if open == file.named => Some("warning: the original is open in Live, and what is not saved there is not in the copy".to_owned()),
        _ => None,
    }
}

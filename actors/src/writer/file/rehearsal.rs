//! Everything about a write to a saved set short of touching the disk.

use std::path::Path;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use setwright_als::edit::{Source, Splice};
use setwright_critic::moves::Move;
use setwright_journal::{FileNotes, FileWrite};
use setwright_plan::saved::{Spliced, answering, splice, take_back};
use setwright_plan::{
    Means, OutcomeKind, Plan, Receipt, Request, Supplies, compile, compile_unnumbered,
};
use setwright_set::{Id, Refusal, SampleBase, Version};

use super::disk::{self, Draft, digest};
use super::{Destination, supply};
use crate::archive::Donor;
use crate::saved;
use crate::writer::prepare::stale_plan;

pub enum Work {
    Steps(Vec<Vec<Request>>),
    Move(Move),
    Compose(Box<setwright_compose::Order>),
    Plan(Plan),
    /// Newest first.
    Revert(Vec<Vec<Splice>>),
}

pub struct Rehearsal {
    pub destination: Destination,
    pub work: Work,
    pub notes: FileNotes,
    pub copy_notes: FileNotes,
    pub donors: Vec<Donor>,
    pub previewed: Option<(u64, FileWrite)>,
}

#[derive(Serialize, Deserialize)]
pub struct Rehearsed {
    pub plan: Plan,
    pub file: FileWrite,
    pub receipt: Receipt,
    pub tracks: Vec<(Id, String)>,
}

/// Which file is read and which is written.
struct Route {
    source: String,
    target: String,
    bytes: Vec<u8>,
    notes: FileNotes,
    remark: Option<String>,
}

impl Work {
    /// The classes of device for which XML may have to be found.
    pub fn wanted_devices(&self) -> Vec<String> {
        match self {
            Work::Steps(steps) => steps.iter().flatten().flat_map(supply::classes).collect(),
            Work::Move(chore) => chore.loads().iter().map(|class| (*class).to_owned()).collect(),
            _ => Vec::new(),
        }
    }
}

impl Rehearsal {
    pub fn run(self, draft: &OnceLock<Draft>) -> Result<Rehearsed, Refusal> {
        let named = self.destination.path.clone();
        let bytes = saved::bytes(Path::new(&named))?;
        let named_digest = digest(&bytes);
        let Route { source, mut target, bytes, notes, remark } =
            self.route(bytes, &named_digest)?;
        let read =
            Source::read(&bytes).map_err(|error| saved::unreadable(Path::new(&source), &error))?;
        let (before, bytes_digest) = (digest(read.text().as_bytes()), digest(&bytes));
        drop(bytes);
        if let Some((number, then)) = &self.previewed
            && (&then.source, &then.before) != (&source, &before)
        {
            return Err(stale_plan(
                *number,
                &format!(
                    "{} has changed since the preview",
                    if then.named_digest == named_digest { &source } else { &named }
                ),
            ));
        }
        let (plan, spliced) = self.edit(&read, &notes)?;
        let Spliced { result, splices, lines, conflicts, tracks, claims } = spliced;
        let mut receipt = Receipt {
            edits: lines,
            conflicts,
            remarks: plan.remarks.clone(),
            evidence: plan.evidence.clone(),
            ..Receipt::new(OutcomeKind::Previewed, "nothing was written")
        };
        let means = Means { version: Version::NEWEST_API, supplies: Supplies::default() };
        receipt.at_risk = plan.risks(&read.document.set, &notes.claims, &means);
        let after = digest(result.text().as_bytes());
        if splices.is_empty() {
            target.clone_from(&source);
        } else {
            receipt.remarks.extend(remark.into_iter().chain(outside_project(&read, &source)));
            // A copy holds nothing but our own work for as long as it is as we left it.
            let is_disposable = notes.is_copy && notes.written.as_ref() == Some(&before);
            let needs_backup = source == target && !is_disposable;
            let _ = draft.set(Draft {
                source: source.clone().into(),
                target: target.clone().into(),
                source_digest: bytes_digest,
                needs_backup,
                result,
            });
        }
        receipt.file = Some(target.clone());
        let file = FileWrite {
            named,
            source,
            target,
            overwrite: self.destination.overwrite,
            named_digest,
            before,
            after,
            splices,
            claims,
        };
        Ok(Rehearsed { plan, file, receipt, tracks })
    }

    fn route(&self, bytes: Vec<u8>, named_digest: &str) -> Result<Route, Refusal> {
        let (source, notes) = (self.destination.path.clone(), self.notes.clone());
        let earlier = notes.copy.as_ref().filter(|(copy, _)| Path::new(copy).is_file());
        let is_revert = matches!(self.work, Work::Revert(_));
        if self.destination.overwrite || notes.is_copy || is_revert {
            let remark = earlier.filter(|_| !is_revert).map(|(copy, _)| {
                format!("edits that went into {copy} are only there, and not in this set; read_set with `compare` lists them")
            });
            return Ok(Route { target: source.clone(), source, bytes, notes, remark });
        }
        let remark = match earlier {
            Some((copy, then)) if then == named_digest => {
                let remark = Some("this goes into the copy, on top of the earlier edits; read them with that file as `set_file`".to_owned());
                let bytes = saved::bytes(Path::new(copy))?;
                return Ok(Route {
                    source: copy.clone(),
                    target: copy.clone(),
                    bytes,
                    notes: self.copy_notes.clone(),
                    remark,
                });
            }
            Some((copy, _)) => format!(
                "the original has changed since {copy} was made, so this is a new copy, without those edits"
            ),
            None => "the original stays as it is: this and later edits go into the copy".to_owned(),
        };
        Ok(Route {
            target: disk::free_copy(Path::new(&source)),
            source,
            bytes,
            notes,
            remark: Some(remark),
        })
    }

    fn edit(&self, source: &Source, notes: &FileNotes) -> Result<(Plan, Spliced), Refusal> {
        let (set, claims) = (&source.document.set, notes.claims.clone());
        source.edit()?;
        let compiled = |mut steps: Vec<Vec<Request>>| {
            steps
                .iter_mut()
                .flatten()
                .try_for_each(|request| supply::provide(request, source, &self.donors))?;
            answering(set, |context| compile(&steps, context))
        };
        let plan = match &self.work {
            Work::Steps(steps) => compiled(steps.clone())?,
            Work::Move(chore) => compiled(vec![answering(set, |_| chore.requests(set, None))?])?,
            Work::Compose(order) => {
                answering(set, |context| compile_unnumbered(&order.steps(context)?, context))?
            }
            Work::Plan(plan) => plan.clone(),
            Work::Revert(changes) => {
                return Ok((Plan::default(), take_back(source, changes, claims)?));
            }
        };
        let spliced = splice(source, &plan, claims)?;
        Ok((plan, spliced))
    }
}

fn outside_project(read: &Source, path: &str) -> Option<String> {
    let needs_project = read
        .document
        .set
        .samples()
        .iter()
        .any(|sample| matches!(sample.relative, Some((SampleBase::Project, _))));
    (needs_project && Path::new(path).parent().and_then(saved::project_folder).is_none()).then(
        || "the set is outside its project folder, so Live may not find its samples".to_owned(),
    )
}

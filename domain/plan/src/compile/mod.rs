//! Requests to a Plan. Each request is resolved against a draft that the earlier ones have edited.

mod audio;
mod automation;
mod chores;
mod clips;
mod copy;
mod create;
mod delete;
mod devices;
mod gear;
mod knob;
mod load;
mod members;
mod menus;
mod names;
mod notes;
mod parameters;
mod ranges;
mod reshape;
mod score;
mod transport;
mod values;
mod variations;

use setwright_set::{Blocked, Found, Id, Need, Object, Refusal, Search, Set, Track, Version};

pub use automation::{Automatable, AutomationReading, RECIPE_NAMES, automatable, read_automation};
pub use knob::{Knob, knob};
pub use names::COMPOUNDS;
pub use notes::pads;
pub use reshape::SELECTED_NOTES;

use crate::obstacles::{FROZEN, IN_A_TAKE_LANE};
use crate::{Edit, Plan, Request, Risk};

pub struct Context<'a> {
    pub set: &'a Set,
    pub version: Version,
    /// New objects get ids that start with this; no other plan may have used it.
    pub id_prefix: &'a str,
    /// Answers to the searches that an earlier attempt asked for.
    pub found: &'a [(Search, Found)],
}

/// Each step holds the requests of one tool call.
pub fn compile(steps: &[Vec<Request>], context: &Context) -> Result<Plan, Blocked> {
    plan(steps, context, true)
}

/// For requests that the caller did not write, and whose numbers would tell them nothing.
pub fn compile_unnumbered(steps: &[Vec<Request>], context: &Context) -> Result<Plan, Blocked> {
    plan(steps, context, false)
}

fn plan(steps: &[Vec<Request>], context: &Context, is_numbered: bool) -> Result<Plan, Blocked> {
    let mut planner = Planner::new(context);
    let mut needs = Vec::new();
    for (step, requests) in steps.iter().enumerate() {
        planner.step_start = (step > 0).then(|| planner.draft.clone());
        for (item, request) in requests.iter().enumerate() {
            match planner.take(request) {
                Ok(()) => {}
                // Carry on, so that one more read serves every request.
                Err(Blocked::Needs(more)) => needs.extend(more),
                Err(Blocked::Refused(_)) if !needs.is_empty() => {}
                Err(Blocked::Refused(mut refusal)) => {
                    if requests.len() > 1 && is_numbered {
                        refusal = refusal.at(&format!("item {}", item + 1));
                    }
                    if steps.len() > 1 && is_numbered {
                        refusal = refusal.at(&format!("step {}", step + 1));
                    }
                    return Err(refusal.into());
                }
            }
        }
    }
    if needs.is_empty() { Ok(planner.plan) } else { Err(Blocked::Needs(needs)) }
}

struct Planner<'a> {
    context: &'a Context<'a>,
    step_start: Option<Set>,
    draft: Set,
    plan: Plan,
    new_ids: usize,
}

type Planned<T = ()> = Result<T, Blocked>;

impl<'a> Planner<'a> {
    fn new(context: &'a Context<'a>) -> Planner<'a> {
        Planner {
            context,
            step_start: None,
            draft: context.set.clone(),
            plan: Plan::default(),
            new_ids: 0,
        }
    }

    fn take(&mut self, request: &Request) -> Planned {
        match request {
            Request::Create { kind, name, at, length } => {
                self.create(*kind, name.as_deref(), at.as_deref(), length.as_deref())
            }
            Request::Set { target, name, amount } => self.set_value(target, name, amount),
            Request::Copy { from, to, is_move, length } => {
                self.copy(from, to.as_deref(), *is_move, length.as_deref())
            }
            Request::Delete { target } => self.delete(target),
            Request::Notes { target, notes, replace, range } => {
                self.write_notes(target, notes, *replace, range.as_deref())
            }
            Request::Reshape { target, pitch, range, options } => {
                self.reshape(target, pitch.as_deref(), range.as_deref(), options)
            }
            Request::Load { target, what, placing } => self.load(target, what, *placing),
            Request::Import { sample, name, at, length } => {
                self.import(sample, name.as_deref(), at, length.as_deref())
            }
            Request::Draw(drawing) => self.draw(drawing),
            Request::Clip { at, name, notes, cycle, length } => {
                self.whole_new_clip(at, name, notes, *cycle, *length, None)
            }
            Request::Score { target, name, score, warnings } => {
                warnings.iter().for_each(|warning| self.remark(warning.clone()));
                self.load_score(target, name, score)
            }
            Request::Trim { track, db } => self.trim(track, *db),
            Request::Nudge { clip, by } => self.nudge(clip, *by),
            Request::Ride { track, span, db } => self.ride(track, *span, *db),
            Request::Confine { track, span } => self.confine(track, *span),
            Request::Exchange { clip, notes } => self.exchange(clip, notes),
            Request::OnTheBar => {
                self.plan.glides = true;
                Ok(())
            }
            Request::Relink { lost, found } => {
                self.push(Edit::Relink { lost: lost.clone(), found: found.clone() })
            }
            Request::Remark(text) => {
                self.remark(text.clone());
                Ok(())
            }
            Request::Evidence(evidence) => {
                if !self.plan.evidence.contains(evidence) {
                    self.plan.evidence.push(evidence.clone());
                }
                Ok(())
            }
            Request::BackToArrangement => {
                self.plan.resumes_arrangement = true;
                self.plan.remarks.retain(|remark| !remark.ends_with(clips::BACK_TO_ARRANGEMENT));
                if self.draft.props.is(setwright_set::property::SESSION_OVERRIDE)
                    && !self.draft.is_saved()
                {
                    self.remark("Session clips stop and every track goes back to the Arrangement; a revert does not launch them again".to_owned());
                }
                Ok(())
            }
            Request::Transport { action, target } => self.transport(*action, target.as_deref()),
            Request::SetMember { target, member, value } => self.set_member(target, member, value),
            Request::CallMember { target, member, arguments } => {
                self.call_member(target, member, arguments)
            }
        }
    }

    /// Targets mean what they did when the call began: deleting `track 1` and `track 2` must not
    /// take the third. The object may since have gone from the draft.
    fn as_first_seen(&self, address: &str) -> Planned<Object> {
        match self.step_start.as_ref().unwrap_or(self.context.set).resolve_object(address) {
            Err(Blocked::Refused(refusal)) => {
                self.draft.resolve_object(address).map_err(|_| refusal.into())
            }
            // No read would show what this very step has made.
            Err(needs) => self
                .draft
                .resolve_object(address)
                .ok()
                .filter(|it| self.is_new(&it.id))
                .ok_or(needs),
            resolved => resolved,
        }
    }

    fn push(&mut self, edit: Edit) -> Planned {
        if let Some(obstacle) = edit.obstacles(&self.draft).first() {
            let refusal = match obstacle.theirs.as_str() {
                FROZEN => Refusal::unsupported(format!("{} is frozen", obstacle.target))
                    .then("Unfreeze it in Live; the API cannot."),
                IN_A_TAKE_LANE => {
                    Refusal::unsupported(format!("{} is {IN_A_TAKE_LANE}", obstacle.target))
                        .then("Do it in Live.")
                }
                found => Refusal::invalid(format!(
                    "{} does not allow this: it is {found}",
                    obstacle.target
                )),
            };
            return Err(refusal.into());
        }
        edit.apply(&mut self.draft);
        self.plan.edits.push(edit);
        Ok(())
    }

    fn new_id(&mut self) -> Id {
        self.new_ids += 1;
        Id::new(format!("{}.{}", self.context.id_prefix, self.new_ids))
    }

    fn remark(&mut self, text: String) {
        if !self.plan.remarks.contains(&text) {
            self.plan.remarks.push(text);
        }
    }

    /// Names a step that no revert can take back, which then needs confirmation.
    fn hazard(&mut self, id: &Id, what: String, cannot_restore: &str) {
        self.plan.hazards.push(Risk {
            target: self.draft.address(id),
            what,
            cannot_restore: vec![cannot_restore.to_owned()],
            needs_confirmation: true,
        });
    }

    /// This plan makes it, so Live has not shown it yet.
    fn is_new(&self, id: &Id) -> bool {
        self.context.set.object(id).is_none()
    }

    fn needs_live(&self, what: &str, first: Version, instead: &str) -> Planned {
        if self.context.version < first {
            Err(Refusal::needs_live(what, first, self.context.version).then(instead).into())
        } else {
            Ok(())
        }
    }

    fn search(&self, search: Search) -> Planned<Found> {
        let answer = match self.draft.device(&search.device).filter(|_| self.draft.is_saved()) {
            Some(device) => setwright_als::parameters::search(device, &search),
            None => self
                .context
                .found
                .iter()
                .find(|(asked, _)| *asked == search)
                .map(|(_, found)| found.clone()),
        };
        answer.ok_or_else(|| Need::Search(search).blocked())
    }

    fn track(&self, id: &Id) -> Planned<&Track> {
        self.draft.track(id).ok_or_else(|| Need::Object(id.clone()).blocked())
    }
}

/// Fails with the needs that are not met yet, if there are any.
fn require(needs: impl IntoIterator<Item = (bool, Need)>) -> Planned {
    let unmet: Vec<Need> =
        needs.into_iter().filter(|(is_met, _)| !is_met).map(|(_, need)| need).collect();
    if unmet.is_empty() { Ok(()) } else { Err(Blocked::Needs(unmet)) }
}

/// Like collecting results, but with all their needs, so that one more read serves them all.
fn gather<T>(results: impl IntoIterator<Item = Planned<T>>) -> Planned<Vec<T>> {
    let (mut values, mut needs) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(Blocked::Needs(more)) => needs.extend(more),
            Err(refused) => return Err(refused),
        }
    }
    if needs.is_empty() { Ok(values) } else { Err(Blocked::Needs(needs)) }
}

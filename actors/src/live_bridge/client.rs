//! Live, in terms of Sets and Plans.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use setwright_plan::{Aspect, Plan};
use setwright_set::{Blocked, Code, Found, Id, Need, Object, Refusal, Scope, Search, Set};

use super::batch::{Batch, Member};
use super::lower::lower;
use super::shapes::read_request;
use super::staging::Staging;
use super::{Exchange, Identity, LinkError, Playback, decode};
use crate::Edge;

/// How often an unanswered batch is asked after. Each asking waits for some seconds.
const ASKINGS: usize = 2;
/// Long enough for a slow bar and a glide.
const RUNNING_POLLS: usize = 200;
const POLL: Duration = Duration::from_millis(100);
const MAX_READS: usize = 24;

pub struct Live<'a>(pub &'a Edge);

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub set: Set,
    pub scope: Scope,
    pub identity: Identity,
}

#[derive(Debug)]
pub enum BatchEnd {
    /// It did not run, and never will.
    Untouched(Refusal),
    /// With the Set as it was straight afterwards, if that could be read.
    Ran {
        stop: Option<Stop>,
        read_back: Option<Box<Set>>,
        /// What its calls returned.
        returned: Vec<Json>,
        overwritten: Overwritten,
    },
    /// Live cannot be asked now.
    Unknown,
    /// Live has since opened another set. With how the batch had ended, if it had and Live was
    /// not restarted.
    Closed(Option<Box<BatchEnd>>),
}

/// Where a batch failed, and what Live said.
#[derive(Debug)]
pub struct Stop {
    pub step: usize,
    pub error: String,
}

/// What a batch wrote, and someone changed before it was read back.
#[derive(Debug, Default, Deserialize)]
pub struct Overwritten(Vec<(Id, Vec<Json>)>);

impl Overwritten {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, set: &Set, object: &Object, aspect: &Aspect) -> bool {
        let member = match aspect {
            Aspect::Field(field) => Member::field(set, object, field),
            Aspect::Notes => Some(Member::of(&object.id, "notes")),
            _ => None,
        };
        member.is_some_and(|member| self.0.iter().any(|(on, path)| member.is_at(on, path)))
    }
}

impl Live<'_> {
    pub async fn identify(&self) -> Result<Identity, LinkError> {
        Ok(self.0.live(Exchange::hello().0).await?.identity)
    }

    /// Has the script load its handlers again from disk.
    pub async fn reload(&self) -> Result<Identity, LinkError> {
        Ok(self.0.live(json!({"op": "reload"})).await?.identity)
    }

    pub async fn read(&self, scope: &Scope) -> Result<Snapshot, Refusal> {
        if !scope.lanes.is_empty() {
            self.0.unless_performing("move the playhead, to read a lane").await?;
        }
        self.0.progress("reading the set");
        let mut refusal =
            Refusal::new(Code::Busy, "the set kept changing while it was read").then("Try again.");
        // A read changes nothing, so it alone may be sent again.
        for _ in 0..2 {
            match self.0.live(read_request(scope)).await {
                Ok(reply) => match decode::set(&reply.body) {
                    Some(set) => {
                        return Ok(Snapshot {
                            set,
                            scope: scope.clone(),
                            identity: reply.identity,
                        });
                    }
                    None => continue,
                },
                Err(error) if error.may_have_arrived => refusal = error.refusal,
                Err(error) => return Err(error.refusal),
            }
        }
        Err(refusal)
    }

    /// Reads, and reads more, until a pure function of the Set has what it needs.
    pub async fn read_for<T>(
        &self,
        mut scope: Scope,
        mut answer: impl FnMut(&Snapshot, &[(Search, Found)]) -> Result<T, Blocked>,
    ) -> Result<(T, Snapshot), Refusal> {
        let mut snapshot = self.read(&scope).await?;
        let mut found = Vec::new();
        for _ in 0..MAX_READS {
            let needs = match answer(&snapshot, &found) {
                Ok(answer) => return Ok((answer, snapshot)),
                Err(Blocked::Refused(refusal)) => return Err(refusal),
                Err(Blocked::Needs(needs)) => needs,
            };
            needs.iter().for_each(|need| scope.add(need));
            let searches: Vec<&Search> = needs
                .iter()
                .filter_map(
                    |need| if let Need::Search(search) = need { Some(search) } else { None },
                )
                .collect();
            if scope != snapshot.scope {
                // Sampling a lane is slow, so each is sampled once.
                let sampled = std::mem::take(&mut snapshot.set.lanes);
                let lanes = scope
                    .lanes
                    .iter()
                    .filter(|probe| !snapshot.scope.lanes.contains(probe))
                    .cloned()
                    .collect();
                snapshot = Snapshot {
                    scope: scope.clone(),
                    ..self.read(&Scope { lanes, ..scope.clone() }).await?
                };
                snapshot.set.lanes.extend(sampled);
            } else if searches.is_empty() {
                return Err(Blocked::Needs(needs).unmet(&snapshot.set));
            } else {
                found.extend(self.search(&searches, &snapshot.set).await?);
            }
        }
        Err(Refusal::new(Code::TooLarge, "too many items depend on what the ones before them do")
            .then("Split the call into several."))
    }

    async fn search(
        &self,
        searches: &[&Search],
        set: &Set,
    ) -> Result<Vec<(Search, Found)>, Refusal> {
        if let Some(search) = searches.iter().find(|search| set.device(&search.device).is_none()) {
            return Err(Need::Parameters(search.device.clone()).blocked().unmet(set));
        }
        let wanted = |search: &&Search| json!({"parameter": Member::of(&search.device, &format!("parameters.{}", search.index)).reference(), "text": search.text, "number": search.number, "at": search.at});
        let reply = self
            .0
            .live(
                json!({"op": "search", "searches": searches.iter().map(wanted).collect::<Json>()}),
            )
            .await?;
        let found =
            |(index, search): (usize, &&Search)| match Found::deserialize(&reply.body[index]) {
                Ok(found) => Ok(((*search).clone(), found)),
                Err(_) => {
                    let message = format!(
                        "Live would not display the values of parameter {} of {}: {}",
                        search.index + 1,
                        set.address(&search.device),
                        reply.body[index]["error"]
                    );
                    Err(Refusal::new(Code::LiveError, message).then("Set it in Live."))
                }
            };
        searches.iter().enumerate().map(found).collect()
    }

    /// Sends a plan as one step of Live's undo, and has `before.scope` read back after it.
    pub async fn write(&self, id: &str, plan: &Plan, before: &Snapshot) -> BatchEnd {
        self.0.progress("writing to Live");
        self.send(id, lower(plan, &before.set, before.identity.live), before).await
    }

    pub async fn control(&self, id: &str, playback: &Playback, before: &Snapshot) -> BatchEnd {
        self.send(id, playback.batch(&before.set, before.identity.live), before).await
    }

    pub(crate) async fn stage(&self, id: &str, staging: Staging, before: &Snapshot) -> BatchEnd {
        self.send(id, staging.0, before).await
    }

    async fn send(&self, id: &str, batch: Batch, before: &Snapshot) -> BatchEnd {
        let run = &before.identity.run;
        let request = json!({
            "op": "batch", "batch": id, "run": run, "undo_step": batch.is_undo_step,
            "steps": batch.steps, "tidy": batch.tidy, "read": read_request(&before.scope),
        });
        let describe = |index: usize| Some(describe_step(batch.steps.get(index)?, &before.set));
        match self.0.live(request).await {
            Ok(reply) => match batch_end(&reply.body, describe) {
                Some(end) => end,
                None => self.ask_after(id, run).await,
            },
            Err(error) if error.may_have_arrived => self.ask_after(id, run).await,
            Err(error) => BatchEnd::Untouched(error.refusal),
        }
    }

    /// Asks what became of a batch, instead of sending it again.
    pub async fn ask_after(&self, id: &str, run: &str) -> BatchEnd {
        let mut unanswered = 0;
        for _ in 0..RUNNING_POLLS {
            self.0.progress("asking Live what became of the write");
            match self.0.live(json!({"op": "result", "batch": id, "run": run})).await {
                Ok(reply) if reply.identity.run != run => {
                    return BatchEnd::Closed(batch_end(&reply.body, |_| None).map(Box::new));
                }
                Ok(reply) => match batch_end(&reply.body, |_| None) {
                    Some(end) => return end,
                    None => self.0.pause(POLL).await,
                },
                Err(_) if unanswered + 1 == ASKINGS => break,
                Err(_) => unanswered += 1,
            }
        }
        BatchEnd::Unknown
    }
}

/// Nothing while it is still running.
fn batch_end(reply: &Json, describe: impl Fn(usize) -> Option<String>) -> Option<BatchEnd> {
    let position = reply["step"].as_u64().map_or(usize::MAX, |index| index as usize);
    let step = describe(position);
    let ran = |error: Option<String>| BatchEnd::Ran {
        stop: error.map(|error| Stop { step: position, error }),
        read_back: decode::set(&reply["read"]).map(Box::new),
        returned: reply["returned"].as_array().cloned().unwrap_or_default(),
        overwritten: Overwritten::deserialize(&reply["overwritten"]).unwrap_or_default(),
    };
    Some(match reply["status"].as_str()? {
        "done" => ran(None),
        "failed" => ran(Some(format!(
            "{}{}",
            step.map_or(String::new(), |step| step + ": "),
            reply["error"].as_str().unwrap_or_default()
        ))),
        "stale"
            if reply["error"]
                .as_str()
                .is_some_and(|error| error.contains("browser does not have")) =>
        {
            let message = format!(
                "Live's browser does not have {}",
                step.as_deref().unwrap_or("a sound that it needs")
            );
            BatchEnd::Untouched(
                Refusal::new(Code::NotFound, message).then("find_sounds lists what this Live has."),
            )
        }
        "stale" => {
            let message = format!(
                "{} changed in Live just as the write arrived",
                step.as_deref().unwrap_or("something that it touches")
            );
            BatchEnd::Untouched(
                Refusal::new(Code::Stale, message)
                    .then("Look at it again, and repeat the call if it still makes sense."),
            )
        }
        "never" => BatchEnd::Untouched(
            Refusal::new(
                Code::Busy,
                "the write did not reach Live in time, and Live has barred it from running late",
            )
            .then("Repeat the call, with a new key if it had one."),
        ),
        _ => return None,
    })
}

fn describe_step(step: &Json, set: &Set) -> String {
    if let Some(what) = step["what"].as_str() {
        return what.to_owned();
    }
    let mut members = step["path"].as_array().into_iter().flatten().filter_map(Json::as_str);
    let member = members
        .rfind(|member| !["value", "mixer_device"].contains(member))
        .or(step["as"].as_str())
        .or(step["do"].as_str());
    format!(
        "{} ({})",
        set.address(&Id::new(step["on"].as_str().unwrap_or_default())),
        member.unwrap_or_default()
    )
}

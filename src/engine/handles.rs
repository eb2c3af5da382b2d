//! Calls that outlast an MCP client's patience. Each goes on under a handle, which `get_status`
//! follows from any client.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

use serde_json::json;
use setwright_set::Refusal;
use tokio::sync::watch;

use crate::tools::Answer;

const ENDED_JOBS_KEPT: usize = 16;

#[derive(Default)]
pub struct Handles(RefCell<VecDeque<Handle>>);

#[derive(Clone)]
struct Handle {
    id: String,
    tool: String,
    state: watch::Receiver<State>,
}

#[derive(Clone)]
pub enum State {
    /// At this stage.
    Running(String),
    Ended(Box<Answer>),
}

impl Handles {
    /// Answers for the call while it runs on.
    pub fn add(&self, id: String, tool: String, state: watch::Receiver<State>) -> Answer {
        let mut handles = self.0.borrow_mut();
        let has_ended = |handle: &Handle| handle.stage().is_none();
        if handles.iter().filter(|handle| has_ended(handle)).count() >= ENDED_JOBS_KEPT
            && let Some(oldest) = handles.iter().position(has_ended)
        {
            handles.remove(oldest);
        }
        let handle = Handle { id, tool, state };
        handles.push_back(handle.clone());
        handle.answer()
    }

    /// The job's own answer, if it ends within that time.
    pub async fn follow(&self, id: &str, patience: Duration) -> Result<Answer, Refusal> {
        let handles = self.0.borrow().clone();
        let Some(mut handle) = handles.iter().find(|handle| handle.id == id.trim()).cloned() else {
            let message = format!("this engine has no job {}", setwright_music::quote(id));
            let refusal = Refusal::not_found(message, id, handles.iter().map(|each| &*each.id));
            return Err(refusal
                .then("A job ends with its engine. list_changes shows any write that it made."));
        };
        let ending = handle.state.wait_for(|state| matches!(state, State::Ended(_)));
        drop(tokio::time::timeout(patience, ending).await);
        Ok(handle.answer())
    }

    pub fn is_any_running(&self) -> bool {
        self.0.borrow().iter().any(|handle| handle.stage().is_some())
    }

    /// Adds them all to the answer of `get_status`.
    pub fn list(&self, status: &mut Answer) {
        let mut jobs = Vec::new();
        for handle in self.0.borrow().iter() {
            let (Handle { id, tool, .. }, stage) = (handle, handle.stage());
            status.text += &format!("\njob {id}, {tool}: {}", stage.as_deref().unwrap_or("ended"));
            jobs.push(json!({"job": id, "tool": tool, "stage": stage}));
        }
        status.json["jobs"] = json!(jobs);
    }
}

impl Handle {
    fn stage(&self) -> Option<String> {
        if let State::Running(stage) = &*self.state.borrow() { Some(stage.clone()) } else { None }
    }

    fn answer(&self) -> Answer {
        let Handle { id, tool, state } = self;
        match state.borrow().clone() {
            State::Ended(answer) => *answer,
            State::Running(stage) => Answer::done(
                vec![
                    format!("job={id} state=running"),
                    format!("{tool} goes on: {stage}"),
                    format!(
                        "next: Do not repeat the call. get_status with job {id} waits for its answer; manage_engine can cancel it."
                    ),
                ],
                json!({"job": id, "state": "running", "stage": stage}),
            ),
        }
    }
}

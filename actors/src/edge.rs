//! One call's only way to the world. In the engine it goes over the bus and records what comes
//! back; in a replay it is fed from that record. The code between the edges is the same.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use setwright_critic::Report;
use setwright_journal::events::{Entry, EventKind, checksum};
use setwright_journal::{Question, unix_time};
use setwright_memory::Memory;
use setwright_plan::Receipt;
use setwright_set::{Code, Refusal};
use tokio::sync::mpsc;

use crate::analyzer::{Analysis, Analyze};
use crate::archive::{Enquire, Enquiry};
use crate::atlas::{self, Consult};
use crate::bus::BusError;
use crate::critic::Audit;
use crate::experiments::{Conduct, Conducted, Order};
use crate::jobs::Running;
use crate::journal::Ask;
use crate::listen::{Errand, TakeKeeper};
use crate::live_bridge::{Exchange, LinkError, Reply};
use crate::memory::Recollect;
use crate::tape::Tape;
use crate::writer::{Job, Work};
use crate::{Actors, performance};

/// A write that has waited this long is not begun: its client is about to give up on it.
const LATEST_START: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub enum Edge {
    Engine(Arc<Call>),
    Replay(Arc<Tape>),
}

#[derive(Clone)]
pub struct Call {
    id: String,
    /// Performance mode binds it.
    is_an_agents: bool,
    is_a_surfaces: bool,
    actors: Actors,
    began: Instant,
    is_cancelled: Arc<AtomicBool>,
    has_lost_an_event: Arc<AtomicBool>,
    progress: Option<mpsc::Sender<String>>,
}

impl Edge {
    pub fn engine(id: String, actors: Actors, progress: Option<mpsc::Sender<String>>) -> Edge {
        Edge::Engine(Arc::new(Call {
            id,
            is_an_agents: false,
            is_a_surfaces: false,
            actors,
            began: Instant::now(),
            is_cancelled: Arc::default(),
            has_lost_an_event: Arc::default(),
            progress,
        }))
    }

    pub fn for_an_agent(&self) -> Edge {
        self.altered(|call| call.is_an_agents = true)
    }

    /// What it writes is the producer's work.
    pub fn for_a_surface(&self) -> Edge {
        self.altered(|call| call.is_a_surfaces = true)
    }

    pub(crate) async fn is_a_surfaces(&self) -> bool {
        self.cross(EventKind::Input, json!("whether a surface asked"), async |call: &Call| {
            call.is_a_surfaces
        })
        .await
    }

    /// For a later part of a long call, which has as long to begin as the first had.
    pub fn afresh(&self) -> Edge {
        self.altered(|call| call.began = Instant::now())
    }

    /// For putting things back, which neither a cancel nor performance mode may prevent.
    pub(crate) fn unbound(&self) -> Edge {
        self.afresh().altered(|call| (call.is_cancelled, call.is_an_agents) = Default::default())
    }

    fn altered(&self, alter: impl FnOnce(&mut Call)) -> Edge {
        let mut edge = self.clone();
        if let Edge::Engine(call) = &mut edge {
            alter(Arc::make_mut(call));
        }
        edge
    }

    /// `what` is what the call would do to a performance.
    pub async fn unless_performing(&self, what: &str) -> Result<(), Refusal> {
        let ask = async |call: &Call| call.is_an_agents && call.actors.performance.is_on();
        match self.cross(EventKind::Input, json!("whether performance mode binds it"), ask).await {
            true => Err(performance::barred(what)),
            false => Ok(()),
        }
    }

    /// Switches performance mode, or only asks. Says whether it is on.
    pub async fn perform(&self, is_on: Option<bool>) -> Result<bool, Refusal> {
        if is_on == Some(false) {
            self.unless_performing("end it").await?;
        }
        self.cross(EventKind::Input, json!({"performance mode": is_on}), async |call: &Call| {
            is_on.into_iter().try_for_each(|is_on| call.actors.performance.switch(is_on))?;
            Ok(call.actors.performance.is_on())
        })
        .await
    }

    /// Runs on the Memory actor's thread.
    pub async fn memory<T>(
        &self,
        what: &str,
        work: impl FnOnce(&mut Memory) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal>
    where
        T: Serialize + DeserializeOwned + Send + 'static,
    {
        self.cross(EventKind::Input, json!({"memory": what}), async |call: &Call| {
            call.actors.memory.ask(Recollect(work)).await?
        })
        .await
    }

    pub async fn experiment(
        &self,
        order: Order,
    ) -> Result<Result<Conducted, Box<Receipt>>, BusError> {
        match self {
            Edge::Engine(call) => {
                let conducted =
                    call.actors.experiments.ask(Conduct { edge: self.clone(), order }).await;
                call.actors.may_be_on_trial.store(true, Ordering::Relaxed);
                self.noting(conducted).await
            }
            Edge::Replay(_) => Ok(order.carry_out(self).await),
        }
    }

    pub async fn journal<Q: Question>(&self, question: Q) -> Result<Q::Answer, Refusal> {
        let request = json!({"ask": Q::NAME, "digest": checksum(&question)});
        self.cross(EventKind::Journal, request, async |call: &Call| {
            let answer = call.actors.journal.ask_patiently(Ask(question)).await;
            answer.unwrap_or_else(|error| {
                Err(Refusal { code: Code::JournalUnavailable, ..error.into() })
            })
        })
        .await
    }

    pub(crate) async fn live(&self, request: Value) -> Result<Reply, LinkError> {
        self.cross(EventKind::Live, request.clone(), async |call: &Call| {
            let reply = call.actors.bridge.ask_patiently(Exchange(request)).await;
            reply.unwrap_or_else(|error| Err(LinkError::after_sending(error.into())))
        })
        .await
    }

    pub async fn atlas<Q: atlas::Question>(&self, question: Q) -> Result<Q::Answer, Refusal> {
        self.cross(
            EventKind::Input,
            json!({"atlas": Q::NAME, "digest": checksum(&question)}),
            async |call: &Call| {
                call.actors.atlas.ask(Consult { edge: self.clone(), question }).await?
            },
        )
        .await
    }

    pub async fn archive<E: Enquiry>(&self, enquiry: E) -> Result<E::Answer, Refusal> {
        let request = json!({"archive": E::NAME, "digest": checksum(&enquiry)});
        self.cross(EventKind::Input, request, async |call: &Call| {
            let _running = self.cancellable(E::NAME);
            call.actors.atlas.ask(Enquire { edge: self.clone(), enquiry }).await?
        })
        .await
    }

    pub async fn analyze<A: Analysis>(&self, analysis: A) -> Result<A::Answer, Refusal> {
        let request = json!({"analysis": A::NAME, "digest": checksum(&analysis)});
        self.cross(EventKind::Input, request, async |call: &Call| {
            let _running = self.cancellable(&A::NAME.replace('_', " "));
            call.actors.analyzer.ask(Analyze { edge: self.clone(), analysis }).await?
        })
        .await
    }

    /// Runs on the TakeKeeper's thread.
    pub(crate) async fn takes<T>(
        &self,
        what: &str,
        errand: impl FnOnce(&mut TakeKeeper) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal>
    where
        T: Serialize + DeserializeOwned + Send + 'static,
    {
        self.cross(EventKind::Input, json!(what), async |call: &Call| {
            call.actors.takes.ask(Errand(errand)).await?
        })
        .await
    }

    /// Anything else from outside, such as a file. `read` runs on a worker thread.
    pub async fn input<T>(&self, what: Value, read: impl FnOnce() -> T + Send + 'static) -> T
    where
        T: Serialize + DeserializeOwned + Send + 'static,
    {
        self.cross(EventKind::Input, what, async |_: &Call| {
            match tokio::task::spawn_blocking(read).await {
                Ok(value) => value,
                Err(error) => std::panic::resume_unwind(error.into_panic()),
            }
        })
        .await
    }

    pub async fn unix_seconds(&self) -> u64 {
        self.cross(EventKind::Input, json!("the time"), async |_: &Call| unix_time().as_secs())
            .await
    }

    /// Hands a job to the Writer, which does one at a time.
    pub async fn write<J: Job>(&self, job: J) -> Result<J::Done, BusError> {
        match self {
            Edge::Engine(call) => {
                let floor = call.actors.floor.enter(J::IS_LENGTHY, LATEST_START).await;
                let _floor = self.noting(floor).await?;
                self.noting(call.actors.writer.ask(Work { edge: self.clone(), job }).await).await
            }
            Edge::Replay(tape) => {
                tape.stop_if_interrupted().await;
                Ok(job.run(self).await)
            }
        }
    }

    pub async fn audit(&self, audit: Audit) -> Result<Report, BusError> {
        match self {
            Edge::Engine(call) => self.noting(call.actors.critic.ask(audit).await).await,
            Edge::Replay(_) => Ok(audit.run()),
        }
    }

    /// The last point at which a call can still be dropped without a trace in Live.
    pub async fn checkpoint(&self) -> Result<(), Refusal> {
        let refusal = match self {
            Edge::Engine(call) if call.is_cancelled.load(Ordering::Relaxed) => {
                Refusal::new(Code::Cancelled, "the call was cancelled before anything was written")
            }
            Edge::Engine(call) if call.began.elapsed() > LATEST_START => Refusal::new(
                Code::Busy,
                "the write waited too long for its turn, and was not begun",
            )
            .then("Try again."),
            _ => return Ok(()),
        };
        self.record(EventKind::Interruption, &json!(refusal.message), &()).await;
        Err(refusal)
    }

    pub fn cancel(&self) {
        if let Edge::Engine(call) = self {
            call.is_cancelled.store(true, Ordering::Relaxed);
        }
    }

    /// Until the result is dropped, `cancel_jobs` cancels this call.
    pub fn cancellable(&self, what: &str) -> Running {
        match self {
            Edge::Engine(call) => call.actors.jobs.add(what, &call.is_cancelled),
            Edge::Replay(_) => Running::default(),
        }
    }

    /// Cancels every client's long jobs, and says what they were.
    pub async fn cancel_jobs(&self) -> Vec<String> {
        let cancel = async |call: &Call| call.actors.jobs.cancel_all();
        self.cross(EventKind::Input, json!("the jobs that were cancelled"), cancel).await
    }

    /// For a long job to ask now and then.
    pub async fn stop_if_cancelled(&self) -> Result<(), Refusal> {
        if !self.is_cancelled() {
            return Ok(());
        }
        let refusal = Refusal::new(Code::Cancelled, "the call was cancelled");
        self.record(EventKind::Interruption, &json!(refusal.message), &()).await;
        Err(refusal)
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        matches!(self, Edge::Engine(call) if call.is_cancelled.load(Ordering::Relaxed))
    }

    pub fn progress(&self, stage: &str) {
        if let Edge::Engine(call) = self
            && let Some(progress) = &call.progress
        {
            // A client that does not keep up misses a stage, and holds up nothing.
            let _ = progress.try_send(stage.to_owned());
        }
    }

    pub async fn pause(&self, time: Duration) {
        if let Edge::Engine(_) = self {
            tokio::time::sleep(time).await;
        }
    }

    /// The log is for diagnosis, and work goes on without it. A call's record ends where an event
    /// was lost, since a replay would take a hole in it for a divergence.
    pub async fn record(&self, kind: EventKind, request: &Value, reply: &impl Serialize) {
        let Edge::Engine(call) = self else { return };
        if call.has_lost_an_event.load(Ordering::Relaxed) {
            return;
        }
        let entry = Entry::new(&call.id, unix_time().as_millis() as u64, kind, request, reply);
        let appended = call.actors.journal.ask_patiently(entry).await;
        if let Err(error) = appended.map_err(std::io::Error::other).flatten() {
            call.has_lost_an_event.store(true, Ordering::Relaxed);
            tracing::warn!(%error, "the rest of this call is not recorded");
        }
    }

    async fn noting<T>(&self, answer: Result<T, BusError>) -> Result<T, BusError> {
        if let Err(error) = &answer {
            self.record(EventKind::Interruption, &json!(error.to_string()), &()).await;
        }
        answer
    }

    async fn cross<T: Serialize + DeserializeOwned>(
        &self,
        kind: EventKind,
        request: Value,
        ask: impl AsyncFnOnce(&Call) -> T,
    ) -> T {
        match self {
            Edge::Replay(tape) => tape.play(kind, &request).await,
            Edge::Engine(call) => {
                let reply = ask(call).await;
                self.record(kind, &request, &reply).await;
                reply
            }
        }
    }
}

//! Typed requests between actors, with the two things that actix lacks: a restart after a panic,
//! and a bound on work in flight.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use actix::prelude::*;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use setwright_set::{Code, Refusal};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tracing::Instrument;

const FIRST_BACKOFF: Duration = Duration::from_millis(5);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1);

/// An actor's state. It is made anew after a panic.
pub trait Service: Unpin + 'static {
    const NAME: &'static str;
    /// How many requests may be queued or at work.
    const CAPACITY: usize;
    /// Whether each request is finished before the next begins.
    const IS_SERIAL: bool;
}

pub trait Serve<M>: Service {
    type Reply: Send + 'static;

    fn serve(&mut self, message: M) -> LocalBoxFuture<'static, Self::Reply>;
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BusError {
    #[error("{0} has too much work in flight")]
    Busy(&'static str),
    #[error("a listen is playing the set, and nothing is written until it ends")]
    Listening,
    /// The request may have been carried out in part.
    #[error("{0} crashed and was restarted")]
    Crashed(&'static str),
}

impl From<BusError> for Refusal {
    fn from(error: BusError) -> Refusal {
        match error {
            BusError::Busy(_) => Refusal::new(Code::Busy, error.to_string())
                .then("Try again in a moment, with fewer calls at once."),
            BusError::Listening => Refusal::new(Code::Busy, error.to_string())
                .then("Try again once it has answered, or cancel it with manage_engine."),
            BusError::Crashed(_) => Refusal::new(Code::Internal, error.to_string())
                .then("This is a fault in Setwright; engine.log in its home has the cause."),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    pub name: String,
    pub queue_depth: usize,
    pub capacity: usize,
    pub restarts: u64,
}

/// The only way to an actor.
pub struct Mailbox<S: Service> {
    address: Addr<Host<S>>,
    permits: Arc<Semaphore>,
    restarts: Arc<AtomicU64>,
}

impl<S: Service> Mailbox<S> {
    pub fn start(arbiter: &ArbiterHandle, make: impl Fn() -> S + Send + 'static) -> Mailbox<S> {
        let (sender, receiver) = actix::dev::channel::channel(S::CAPACITY);
        let restarts = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&restarts);
        arbiter.spawn_fn(move || {
            actix::spawn(supervise(
                Context::with_receiver(receiver),
                Host { make: Box::new(make), service: None },
                counter,
            ));
        });
        Mailbox {
            address: Addr::new(sender),
            permits: Arc::new(Semaphore::new(S::CAPACITY)),
            restarts,
        }
    }

    /// Answers `Busy` at once if the actor is full.
    pub async fn ask<M: Send + 'static>(&self, message: M) -> Result<S::Reply, BusError>
    where
        S: Serve<M>,
    {
        let permit =
            Arc::clone(&self.permits).try_acquire_owned().map_err(|_| BusError::Busy(S::NAME))?;
        self.deliver(message, permit).await
    }

    /// Waits for room. For work that was already admitted, and must not be dropped halfway.
    pub async fn ask_patiently<M: Send + 'static>(&self, message: M) -> Result<S::Reply, BusError>
    where
        S: Serve<M>,
    {
        let permit = Arc::clone(&self.permits)
            .acquire_owned()
            .await
            .map_err(|_| BusError::Crashed(S::NAME))?;
        self.deliver(message, permit).await
    }

    pub fn gauge(&self) -> Gauge {
        let queue_depth = S::CAPACITY - self.permits.available_permits();
        Gauge {
            name: S::NAME.to_owned(),
            queue_depth,
            capacity: S::CAPACITY,
            restarts: self.restarts.load(Ordering::Relaxed),
        }
    }

    async fn deliver<M: Send + 'static>(
        &self,
        message: M,
        permit: OwnedSemaphorePermit,
    ) -> Result<S::Reply, BusError>
    where
        S: Serve<M>,
    {
        let (reply, answer) = oneshot::channel();
        self.address.do_send(Envelope { message, reply, permit, span: tracing::Span::current() });
        answer.await.map_err(|_| BusError::Crashed(S::NAME))
    }
}

impl<S: Service> Clone for Mailbox<S> {
    fn clone(&self) -> Mailbox<S> {
        Mailbox {
            address: self.address.clone(),
            permits: Arc::clone(&self.permits),
            restarts: Arc::clone(&self.restarts),
        }
    }
}

/// Drives the context itself, because `actix::Supervisor` does not survive a panic.
async fn supervise<S: Service>(context: Context<Host<S>>, host: Host<S>, restarts: Arc<AtomicU64>) {
    let mut running = context.into_future(host);
    let mut backoff = FIRST_BACKOFF;
    loop {
        let started = Instant::now();
        if AssertUnwindSafe(&mut running).catch_unwind().await.is_ok() {
            return;
        }
        restarts.fetch_add(1, Ordering::Relaxed);
        tracing::error!(actor = S::NAME, "panicked; restarting");
        // This drops the requests that were at work, which is how their callers hear of it.
        if !running.restart() {
            return;
        }
        backoff = if started.elapsed() > LONGEST_BACKOFF {
            FIRST_BACKOFF
        } else {
            LONGEST_BACKOFF.min(backoff * 2)
        };
        tokio::time::sleep(backoff).await;
    }
}

struct Host<S> {
    make: Box<dyn Fn() -> S>,
    service: Option<S>,
}

impl<S: Service> Actor for Host<S> {
    type Context = Context<Self>;
}

impl<S: Service> Supervised for Host<S> {
    fn restarting(&mut self, _: &mut Context<Self>) {
        self.service = None;
    }
}

/// The permit travels with the message, so a caller that gives up does not free it early.
struct Envelope<M, R> {
    message: M,
    reply: oneshot::Sender<R>,
    permit: OwnedSemaphorePermit,
    span: tracing::Span,
}

impl<M, R> Message for Envelope<M, R> {
    type Result = ();
}

impl<M, S: Serve<M>> Handler<Envelope<M, S::Reply>> for Host<S> {
    type Result = ();

    fn handle(
        &mut self,
        Envelope { message, reply, permit, span }: Envelope<M, S::Reply>,
        context: &mut Context<Self>,
    ) {
        let work = span.in_scope(|| self.service.get_or_insert_with(&self.make).serve(message));
        let answered = async move {
            let answer = crate::sabotage::exposed(work).await;
            drop(permit);
            // The caller may have gone; the work is done all the same.
            let _ = reply.send(answer);
        };
        let answered = answered.instrument(span).into_actor(self);
        if S::IS_SERIAL {
            context.wait(answered);
        } else {
            context.spawn(answered);
        }
    }
}

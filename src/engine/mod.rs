//! The engine: one process for each home, which owns the actors and serves every client.

mod client;
mod front;
mod handles;
mod memory;
mod pages;
mod socket;
#[cfg(test)]
mod supervision;
mod surfaces;
mod upkeep;

use std::cell::Cell;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use actix::Arbiter;
use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::tokio::prelude::*;
use setwright_actors::bus::Mailbox;
use setwright_actors::{Actors, Edge};
use setwright_journal::events::DEFAULT_CAP_BYTES;
use tokio::sync::{Notify, mpsc, watch};
use tracing::Instrument;

pub use client::Client;
pub use front::{Call, Front, run_call};

use crate::osc::{Choices, Errands};
use crate::settings::Settings;
use crate::tools::{self, Answer};
use handles::{Handles, State};
use socket::{FromClient, FromEngine, receive, send};
use surfaces::Surfaces;

const IDLE_LIMIT: Duration = Duration::from_secs(600);
const UPKEEP: Duration = Duration::from_secs(2);
const LOCK: &str = "engine.lock";

struct Engine {
    actors: Actors,
    front: Mailbox<Front>,
    handles: Handles,
    surfaces: Surfaces,
    home: PathBuf,
    /// Makes call ids unique across engines.
    started_ms: u128,
    calls: Cell<u64>,
    connections: Cell<usize>,
    last_used: Cell<Instant>,
    stop: Notify,
}

/// Returns at once if another engine has this home.
pub fn run(home: &Path) -> io::Result<()> {
    crate::home::create_private(home)?;
    let lock = File::create(home.join(LOCK))?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(()),
        Err(TryLockError::Error(error)) => return Err(error),
    }
    // Reporting that the log cannot be written would panic, since the report goes to the same file.
    tracing_subscriber::fmt().with_writer(io::stderr).log_internal_errors(false).init();
    actix::System::new().block_on(serve(home))?;
    // The lock is what tells `stop` that the journal's file is free, so it goes with the process.
    std::mem::forget(lock);
    Ok(())
}

async fn serve(home: &Path) -> io::Result<()> {
    let listener = socket::listen(home)?;
    let cap = std::env::var("SETWRIGHT_LOG_BYTES")
        .ok()
        .and_then(|bytes| bytes.parse().ok())
        .unwrap_or(DEFAULT_CAP_BYTES);
    let (actors, front) =
        (Actors::start(home, cap), Mailbox::start(&Arbiter::current(), Front::default));
    let started_ms = setwright_journal::unix_time().as_millis();
    let errands = Errands {
        actors: actors.clone(),
        tools: front.clone(),
        tally: Default::default(),
        prefix: format!("{started_ms:x}"),
    };
    let engine = Rc::new(Engine {
        actors,
        front,
        handles: Handles::default(),
        surfaces: Surfaces::new(errands),
        home: home.to_owned(),
        started_ms,
        calls: Cell::new(0),
        connections: Cell::new(0),
        last_used: Cell::new(Instant::now()),
        stop: Notify::new(),
    });
    actix::spawn(Rc::clone(&engine).settle_in_the_background());
    let opened = Settings::read(home).and_then(|settings| {
        settings.osc.always_on.then(|| engine.surfaces.open(home, &Choices::default())).transpose()
    });
    match opened {
        Ok(opened) => drop(opened.map(|(_, serving)| actix::spawn(serving))),
        Err(refusal) => drop(engine.surfaces.problem.replace(Some(refusal))),
    }
    let mut upkeep = tokio::time::interval(UPKEEP);
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok(stream) => drop(actix::spawn(Rc::clone(&engine).attend(stream))),
                Err(error) => {
                    tracing::warn!(%error, "a client was not accepted");
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
            },
            _ = upkeep.tick() => {
                if engine.connections.get() == 0 && engine.last_used.get().elapsed() < 2 * UPKEEP {
                    memory::release();
                }
                let is_idle = engine.connections.get() == 0 && !engine.handles.is_any_running() && engine.last_used.get().elapsed() > IDLE_LIMIT;
                if (is_idle && !engine.surfaces.is_open()) || !home.join(LOCK).exists() {
                    break;
                }
            }
            () = engine.stop.notified() => break,
        }
    }
    drop(listener);
    engine.surfaces.errands.record().await;
    engine.surfaces.close();
    engine.actors.jobs.cancel_all();
    let deadline = Instant::now() + client::LONGEST_WAIT / 2;
    while (engine.connections.get() > 0
        || engine.handles.is_any_running()
        || engine.actors.writer.gauge().queue_depth > 0)
        && Instant::now() < deadline
    {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    let _ = engine.actors.journal.ask_patiently(setwright_actors::journal::Close).await;
    Ok(())
}

impl Engine {
    async fn attend(self: Rc<Engine>, stream: Stream) {
        self.connections.set(self.connections.get() + 1);
        if let Err(error) = self.converse(stream).await {
            tracing::debug!(%error, "a client left");
        }
        self.connections.set(self.connections.get() - 1);
        self.last_used.set(Instant::now());
    }

    /// One connection carries one call. Closing it cancels the call, unless that has a handle.
    async fn converse(self: &Rc<Engine>, stream: Stream) -> io::Result<()> {
        let (mut reader, mut writer) = (&stream, &stream);
        send(&mut writer, &FromEngine::Ready { build: socket::build() }).await?;
        let (tool, arguments, patience, is_an_agents) = match receive(&mut reader).await? {
            FromClient::Call { tool, arguments, patience, is_an_agents } => {
                (tool, arguments, patience, is_an_agents)
            }
            FromClient::Surfaces(choices) => return self.serve_surfaces(&stream, &choices).await,
            FromClient::Stop => {
                self.stop.notify_one();
                return Ok(());
            }
        };
        if let Some(job) = tools::followed_job(&tool, &arguments) {
            let patience = patience.unwrap_or(client::LONGEST_WAIT / 2);
            let answer = self.handles.follow(&job, patience).await.unwrap_or_else(Answer::from);
            return send(&mut writer, &FromEngine::Done(answer)).await;
        }
        self.clear_up().await;
        if tool == "list_changes" || tool == "revert_change" || tools::may_write(&tool, &arguments)
        {
            self.surfaces.errands.record().await;
        }
        let (progress, mut stages) = mpsc::channel(16);
        let (edge, span) = self.begin(&tool, Some(progress));
        let edge = if is_an_agents { edge.for_an_agent() } else { edge };
        let job = format!("j{:x}{}", self.started_ms % 4096, self.calls.get());
        let mut call =
            Box::pin(Rc::clone(self).call(edge.clone(), tool.clone(), arguments).instrument(span));
        let closed = receive::<FromClient>(&mut reader);
        let impatience = tokio::time::sleep(patience.unwrap_or_default());
        tokio::pin!(closed, impatience);
        let mut latest = "working".to_owned();
        let finished = async {
            loop {
                tokio::select! {
                    biased;
                    Some(stage) = stages.recv() => {
                        latest.clone_from(&stage);
                        send(&mut writer, &FromEngine::Progress(stage)).await?;
                    }
                    answer = &mut call => break Ok(Some(answer)),
                    _ = &mut closed => break Err(io::Error::from(io::ErrorKind::ConnectionAborted)),
                    () = &mut impatience, if patience.is_some() => break Ok(None),
                }
            }
        };
        if let Some(answer) = finished.await.inspect_err(|_| edge.cancel())? {
            return send(&mut writer, &FromEngine::Done(answer)).await;
        }
        let (state, followed) = watch::channel(State::Running(latest));
        let engine = Rc::clone(self);
        actix::spawn(async move {
            let answer = loop {
                tokio::select! {
                    Some(stage) = stages.recv() => drop(state.send_replace(State::Running(stage))),
                    answer = &mut call => break answer,
                }
            };
            state.send_replace(State::Ended(Box::new(answer)));
            engine.last_used.set(Instant::now());
        });
        send(&mut writer, &FromEngine::Done(self.handles.add(job, tool, followed))).await
    }

    /// Until the client leaves, or the engine stops.
    async fn serve_surfaces(&self, mut stream: &Stream, choices: &Choices) -> io::Result<()> {
        let (address, serving) = match self.surfaces.open(&self.home, choices) {
            Ok(opened) => opened,
            Err(refusal) => return send(&mut stream, &FromEngine::Done(refusal.into())).await,
        };
        let mut serving = actix::spawn(serving);
        if send(&mut stream, &FromEngine::Progress(address.to_string())).await.is_ok() {
            tokio::select! { _ = &mut serving => {}, _ = receive::<FromClient>(&mut stream) => {} }
        }
        self.surfaces.close();
        let stopped = Answer::done(
            vec!["the engine has stopped".to_owned()],
            serde_json::json!({"stopped": true}),
        );
        send(&mut stream, &FromEngine::Done(stopped)).await
    }

    async fn call(
        self: Rc<Engine>,
        edge: Edge,
        tool: String,
        arguments: serde_json::Value,
    ) -> Answer {
        let (may_write, is_status) = (tools::may_write(&tool, &arguments), tool == "get_status");
        let gauges = [self.front.gauge()]
            .into_iter()
            .chain(self.actors.gauges())
            .chain(self.surfaces.gauge())
            .collect();
        let call = Call { context: tools::Context { edge, gauges }, tool, arguments };
        let served = self.front.ask(call).await;
        let mut answer = served.unwrap_or_else(|error| tools::interrupted(error, may_write).into());
        if is_status && answer.status == tools::Status::Done {
            self.handles.list(&mut answer);
            self.surfaces.report(&mut answer);
        }
        answer
    }

    fn begin(&self, tool: &str, progress: Option<mpsc::Sender<String>>) -> (Edge, tracing::Span) {
        self.calls.set(self.calls.get() + 1);
        let id = format!("{:x}-{}", self.started_ms, self.calls.get());
        let span = tracing::info_span!("call", id, tool);
        (Edge::engine(id, self.actors.clone(), progress), span)
    }
}

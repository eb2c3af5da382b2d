//! Reaches the engine, starting it if need be. A call that may have written is never sent twice.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use interprocess::local_socket::tokio::Stream;
use serde_json::Value;
use setwright_plan::{OutcomeKind, Receipt};
use setwright_set::{Code, Refusal};
use tokio::time::{sleep, timeout};

use super::LOCK;
use super::socket::{self, FromClient, FromEngine, receive, send};
use crate::home;
use crate::osc::Choices;
use crate::tools::{self, Answer};

/// Longer than any call in a working engine goes without a word.
pub const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Some MCP clients give up on a call after 30 s.
const PATIENCE: Duration = Duration::from_secs(28);
const START_WAIT: Duration = Duration::from_secs(10);
const RESPAWN: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(3);
const MAX_LOG_BYTES: u64 = 1 << 20;
const MAX_ARGUMENT_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct Client {
    home: PathBuf,
    patience: Option<Duration>,
    is_an_agent: bool,
}

impl Client {
    pub fn new(home: &Path) -> Client {
        Client { home: home.to_owned(), patience: None, is_an_agent: false }
    }

    /// It takes a handle for a long call instead of waiting, and performance mode binds it.
    pub fn for_an_agent(home: &Path) -> Client {
        let chosen = std::env::var("SETWRIGHT_HANDLE_AFTER_MS").ok().and_then(|ms| ms.parse().ok());
        Client {
            patience: Some(chosen.map_or(PATIENCE, Duration::from_millis).min(PATIENCE)),
            is_an_agent: true,
            ..Client::new(home)
        }
    }

    /// Dropping the future cancels the call, unless its write has begun.
    pub async fn call(
        &self,
        tool: &str,
        arguments: Value,
        mut on_progress: impl FnMut(String),
    ) -> Answer {
        if arguments.to_string().len() > MAX_ARGUMENT_BYTES {
            return Refusal::new(
                Code::TooLarge,
                format!("the arguments are over {} MiB", MAX_ARGUMENT_BYTES >> 20),
            )
            .then("Split the call.")
            .into();
        }
        let may_write = tools::may_write(tool, &arguments);
        let request = FromClient::Call {
            tool: tool.to_owned(),
            arguments: tools::with_absolute_paths(arguments),
            patience: self.patience,
            is_an_agents: self.is_an_agent,
        };
        let log = format!("{} has its last words.", self.home.join("engine.log").display());
        for _ in 0..2 {
            let mut stream = match self.join().await {
                Ok(stream) => stream,
                Err(error) => {
                    return Refusal::new(
                        Code::Internal,
                        format!("the engine could not be reached: {error}"),
                    )
                    .then(log)
                    .into();
                }
            };
            if send(&mut stream, &request).await.is_err() {
                continue;
            }
            while let Ok(Ok(message)) = timeout(LONGEST_WAIT, receive(&mut stream)).await {
                match message {
                    FromEngine::Progress(stage) => on_progress(stage),
                    FromEngine::Done(answer) => return answer,
                    FromEngine::Ready { .. } => {}
                }
            }
            if tool == "listen" {
                // Live may still be playing, and a new engine stops that unasked.
                let _ = self.join().await;
                let refusal = Refusal::new(Code::NoReply, "the engine ended during the listen")
                    .then(
                        "A new engine puts the set back before its first call. Then listen again.",
                    );
                return Receipt::because(OutcomeKind::Indeterminate, refusal).into();
            }
            if may_write {
                let refusal = Refusal::new(
                    Code::NoReply,
                    "the engine ended during the write, which may or may not have happened",
                );
                return Receipt::because(
                    OutcomeKind::Indeterminate,
                    refusal.then("Do not repeat it: list_changes shows whether it did."),
                )
                .into();
            }
        }
        Refusal::new(Code::Internal, "the engine ended twice during this call").then(log).into()
    }

    /// Keeps an engine serving OSC, and starts another if it dies. Returns when one is stopped.
    pub async fn serve_surfaces(
        &self,
        choices: Choices,
        mut on_open: impl FnMut(&str),
    ) -> io::Result<Answer> {
        loop {
            let mut stream = self.join().await?;
            let _ = send(&mut stream, &FromClient::Surfaces(choices.clone())).await;
            while let Ok(message) = receive(&mut stream).await {
                match message {
                    FromEngine::Progress(address) => on_open(&address),
                    FromEngine::Done(answer) => return Ok(answer),
                    FromEngine::Ready { .. } => {}
                }
            }
            sleep(RESPAWN).await;
        }
    }

    /// Returns once the engine has gone, with whether there was one.
    pub async fn stop(&self) -> io::Result<bool> {
        let deadline = Instant::now() + LONGEST_WAIT;
        let mut was_running = false;
        while File::open(self.home.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_err()) {
            was_running = true;
            if let Ok((mut stream, _)) = self.greet().await {
                let _ = send(&mut stream, &FromClient::Stop).await;
            }
            if Instant::now() > deadline {
                return Err(io::Error::other("the engine does not stop: end its process"));
            }
            sleep(POLL).await;
        }
        Ok(was_running)
    }

    async fn join(&self) -> io::Result<Stream> {
        home::create_private(&self.home)?;
        let deadline = Instant::now() + START_WAIT;
        let mut spawned: Option<Instant> = None;
        loop {
            let error = match self.greet().await {
                Ok((stream, build)) if build == socket::build() => return Ok(stream),
                Ok((stream, build)) => {
                    drop(stream);
                    self.stop().await?;
                    io::Error::other(format!(
                        "another version of Setwright ({build}) keeps starting its own"
                    ))
                }
                Err(error) => error,
            };
            if Instant::now() > deadline {
                return Err(error);
            }
            // An engine that starts while the last one is still leaving gives way to it.
            if spawned.is_none_or(|time| time.elapsed() > RESPAWN) {
                self.spawn()?;
                spawned = Some(Instant::now());
            }
            sleep(POLL).await;
        }
    }

    async fn greet(&self) -> io::Result<(Stream, String)> {
        let mut stream = socket::connect(&self.home).await?;
        match timeout(START_WAIT, receive(&mut stream)).await?? {
            FromEngine::Ready { build } => Ok((stream, build)),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    fn spawn(&self) -> io::Result<()> {
        let log = self.home.join("engine.log");
        if log.metadata().is_ok_and(|metadata| metadata.len() > MAX_LOG_BYTES) {
            File::create(&log)?;
        }
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("engine").env(home::VARIABLE, &self.home).current_dir(&self.home);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(OpenOptions::new().create(true).append(true).open(log)?);
        // In a group of its own, it outlives the client that happened to start it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const DETACHED_IN_A_NEW_GROUP: u32 = 0x0000_0008 | 0x0000_0200;
            std::os::windows::process::CommandExt::creation_flags(
                &mut command,
                DETACHED_IN_A_NEW_GROUP,
            );
        }
        let mut child = command.spawn()?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }
}

//! What is running: the script, asked over a bridge of our own, and Live, looked for by name.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;
use setwright_actors::bus::Mailbox;
use setwright_actors::live_bridge::{Exchange, Identity, LinkError, LiveBridge, Reply};
use setwright_set::{Code, Refusal, Version};

use crate::embedded;

pub enum Running {
    Answering(Identity),
    Absent { has_crashed: bool },
    Silent(Refusal),
    Several(Refusal),
    OtherProtocol(Refusal),
    OldLive(Refusal),
}

impl Running {
    pub fn ask(home: &Path) -> Running {
        let LinkError { refusal, identity, .. } = match exchange(home, Exchange::hello()) {
            Ok(reply) => return Running::Answering(reply.identity),
            Err(error) if error.has_crashed => return Running::Absent { has_crashed: true },
            Err(error) => error,
        };
        match refusal.code {
            _ if identity.is_some_and(|identity| identity.live < Version::OLDEST_SUPPORTED) => {
                Running::OldLive(refusal)
            }
            Code::NoState => Running::Absent { has_crashed: false },

            Code::AmbiguousBridge => Running::Several(refusal),
            Code::UpgradeRequired | Code::ProtocolMismatch => Running::OtherProtocol(refusal),
            _ => Running::Silent(refusal),
        }
    }
}

/// Has the script load its handlers again from disk.
pub fn reload(home: &Path) -> Result<Identity, Refusal> {
    Ok(ask_script(home, json!({"op": "reload"}))?.identity)
}

pub fn ask_script(home: &Path, request: serde_json::Value) -> Result<Reply, Refusal> {
    Ok(exchange(home, Exchange(request))?)
}

/// Whether the part of the script that cannot be reloaded is the same as ours.
pub fn has_current_core(live: &Identity) -> bool {
    live.script.split('-').next() == embedded::script_digest().split('-').next()
}

/// Nothing if the system's list of processes cannot be had.
pub fn is_live_open() -> Option<bool> {
    let (program, arguments): (_, &[&str]) = if cfg!(windows) {
        ("tasklist", &["/FO", "CSV", "/NH"])
    } else {
        ("ps", &["-A", "-o", "comm="])
    };
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()?;
    let is_live = |line: &str| {
        line.trim_end().ends_with(".app/Contents/MacOS/Live") || line.starts_with("\"Ableton Live ")
    };
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).lines().any(is_live))
}

fn exchange(home: &Path, request: Exchange) -> Result<Reply, LinkError> {
    let home = home.to_owned();
    let answer = actix::System::new().block_on(async {
        Mailbox::start(&actix::Arbiter::current(), move || LiveBridge::new(&home))
            .ask(request)
            .await
    });
    let unasked = |refusal| LinkError {
        refusal,
        may_have_arrived: false,
        has_crashed: false,
        identity: None,
    };
    answer.map_err(|error| unasked(error.into()))?
}

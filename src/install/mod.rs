//! `setwright install`: puts the Remote Script and the tap where Live looks for them, tells the
//! MCP clients, and brings a running Live up to date.
//! Neither it nor `doctor` needs the engine or the journal.

mod clients;
mod doctor;
mod folders;
mod library_cfg;
mod live_log;
pub mod open;
mod running;
mod script;
mod selftest;
mod tap;
mod uninstall;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use setwright_set::{Code, Refusal};

pub use doctor::doctor;
pub use selftest::selftest;
pub use uninstall::uninstall;

use crate::settings::{self, Settings};
use crate::tools::{Answer, Status};
use crate::{embedded, home};
use folders::Folders;
use live_log::LastRun;
use running::Running;
use script::OnDisk;
use tap::TapState;

const SELECT: &str = "In Live's Settings, under Link, Tempo & MIDI, choose Setwright as a Control Surface; leave its Input and Output at None.";
const RESTART: &str = "Restart Live.";

#[derive(Serialize)]
struct Report {
    /// When true, the rest is what would happen.
    check: bool,
    script: Action,
    folder: PathBuf,
    /// None if it could not be written.
    tap: Option<Action>,
    tap_file: PathBuf,
    home: PathBuf,
    clients: Vec<clients::Outcome>,
    live: LiveAction,
    notes: Vec<String>,
    next_step: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Installed,
    Updated,
    Unchanged,
    Removed,
}

impl Action {
    fn verb(self, check: bool) -> &'static str {
        match (self, check) {
            (Action::Unchanged, _) => "up to date:",
            (Action::Installed, false) => "installed",
            (Action::Updated, false) => "updated",
            (Action::Removed, false) => "removed",
            (Action::Installed, true) => "would install",
            (Action::Updated, true) => "would update",
            (Action::Removed, true) => "would remove",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum LiveAction {
    NotConnected,
    Current,
    Reloaded,
    RestartNeeded,
    /// It is there, but cannot be used for a reason that installing does not mend.
    Unusable,
}

pub fn install(
    home: &Path,
    user_library: Option<&Path>,
    check: bool,
    with_clients: bool,
) -> Result<Answer, Refusal> {
    let folders = Folders::from_environment();
    let library = folders.user_library(user_library)?;
    let folder = library.script_folder();
    let before = OnDisk::read(&folder);
    let mut notes = folders.remarks(&library);
    let script = match &before {
        None => Action::Installed,
        Some(found) if found.is_current() && found.points_at(home) => Action::Unchanged,
        Some(_) => Action::Updated,
    };
    let other_home = before.as_ref().and_then(|found| found.other_home(home));
    notes.extend(other_home.map(|other| {
        format!("the script pointed at {}, and Live can serve only one home", other.display())
    }));
    if !check && (script != Action::Unchanged || before.is_some_and(|found| found.has_caches)) {
        write(&folder, home).map_err(|error| {
            Refusal::new(Code::Internal, format!("{} was not written: {error}", folder.display()))
                .then("Check that the folder can be written to, quit Live, and run this again.")
        })?;
    }
    let tap_file = tap::file(&library);
    let tap = install_tap(&tap_file, home, check)
        .map_err(|error| {
            notes.push(format!(
                "{} was not written ({error}), so listen records through temporary tracks",
                tap_file.display()
            ));
        })
        .ok();
    if !check && !Settings::file(home).exists() {
        let _ = std::fs::write(Settings::file(home), settings::TEMPLATE);
    }
    let clients = if with_clients { clients::install(check) } else { Ok(Vec::new()) };
    let clients = clients.map_err(|error| {
        Refusal::new(Code::Internal, format!("Setwright cannot tell its own path: {error}"))
    })?;
    let is_told =
        clients.iter().any(|it| matches!(it.action, Some(Action::Installed | Action::Updated)));
    if is_told && !check {
        notes.push("an MCP client reads its config when it starts, so restart it".to_owned());
    } else if with_clients && clients.is_empty() {
        notes.push("no MCP client was found; in yours, the command is this program with the argument `mcp`".to_owned());
    }
    let has_changes = is_told || script != Action::Unchanged || tap != Some(Action::Unchanged);
    let live = update_live(home, check, &mut notes);
    let is_selected = LastRun::read(&folders).is_some_and(|run| run.is_selected == Some(true));
    let next_step = match live {
        _ if check && (has_changes || live == LiveAction::Reloaded) => {
            "Run this again without --check.".to_owned()
        }
        LiveAction::Current | LiveAction::Reloaded => "Nothing to do in Live.".to_owned(),
        LiveAction::RestartNeeded => RESTART.to_owned(),
        LiveAction::Unusable => "Run `setwright doctor`.".to_owned(),
        LiveAction::NotConnected if is_selected => {
            "Start Live, or restart it if it is open; Setwright is already selected in it."
                .to_owned()
        }
        LiveAction::NotConnected => format!("Start Live, or restart it if it is open. {SELECT}"),
    };
    let report = Report {
        check,
        script,
        folder,
        tap,
        tap_file,
        home: home.to_owned(),
        clients,
        live,
        notes,
        next_step,
    };
    Ok(Answer {
        status: status(&report.clients),
        ..Answer::done(report.lines(&library.source), &report)
    })
}

fn status(clients: &[clients::Outcome]) -> Status {
    if clients.iter().any(|it| it.problem.is_some()) { Status::NotDone } else { Status::Done }
}

fn write(folder: &Path, home: &Path) -> io::Result<()> {
    home::create_private(home)?;
    // Two installs at once would clear away each other's staging folders.
    let lock = File::create(home.join("install.lock"))?;
    lock.lock()?;
    script::replace(folder, home)
}

fn install_tap(file: &Path, home: &Path, check: bool) -> io::Result<Action> {
    let action = match tap::state(file, home) {
        TapState::Current => return Ok(Action::Unchanged),
        TapState::Missing => Action::Installed,
        TapState::Outdated => Action::Updated,
    };
    if check { Ok(action) } else { tap::replace(file, home).map(|()| action) }
}

fn update_live(home: &Path, check: bool, notes: &mut Vec<String>) -> LiveAction {
    let (action, note) = match Running::ask(home) {
        Running::Absent { .. } => return LiveAction::NotConnected,
        Running::Answering(live) if live.script == embedded::script_digest() => {
            (LiveAction::Current, "Live is running this version".to_owned())
        }
        // New handlers may rely on the new core, so they are not loaded over an old one.
        Running::Answering(live) if !running::has_current_core(&live) => (
            LiveAction::RestartNeeded,
            "Live is running another version, in a part that only a restart replaces".to_owned(),
        ),
        Running::Answering(_) if check => {
            (LiveAction::Reloaded, "Live would reload the script without a restart".to_owned())
        }
        Running::Answering(_) => match running::reload(home) {
            Ok(live) if live.script == embedded::script_digest() => {
                (LiveAction::Reloaded, "Live has reloaded the script".to_owned())
            }
            Ok(_) => (
                LiveAction::RestartNeeded,
                "Live reloaded another version, so it runs a copy from another folder".to_owned(),
            ),
            Err(refusal) => {
                (LiveAction::RestartNeeded, format!("Live could not reload the script: {refusal}"))
            }
        },
        Running::OtherProtocol(refusal) => (LiveAction::RestartNeeded, refusal.message),
        Running::Silent(refusal) | Running::Several(refusal) | Running::OldLive(refusal) => {
            (LiveAction::Unusable, refusal.message)
        }
    };
    notes.push(note);
    action
}

impl Report {
    fn lines(&self, source: &str) -> Vec<String> {
        let verb = |action: Action| action.verb(self.check);
        let mut lines = vec![format!("{} {}", verb(self.script), self.folder.display())];
        lines.extend(self.tap.map(|tap| format!("{} {}", verb(tap), self.tap_file.display())));
        lines.extend(self.clients.iter().map(|client| client.line(self.check)));
        lines.extend([format!("User Library: {source}"), format!("home: {}", self.home.display())]);
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.push(format!("next: {}", self.next_step));
        lines
    }
}

//! `setwright doctor`: the first thing that keeps Live from answering, its evidence, and its fix.

use std::path::{Path, PathBuf};

use serde::Serialize;
use setwright_actors::live_bridge::Identity;
use setwright_set::Refusal;

use super::folders::{Folders, Library};
use super::live_log::LastRun;
use super::running::{self, Running};
use super::script::OnDisk;
use super::tap::{self, TapState};
use super::{RESTART, SELECT, clients};
use crate::embedded;
use crate::settings::Settings;
use crate::tools::{Answer, Status};

const INSTALL: &str = "Run `setwright install`.";
const FILES_NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Ok,
    NotInstalled,
    Outdated,
    OtherHome,
    ScriptFailed,
    NotSelected,
    NotRunning,
    NotAnswering,
    TwoLives,
    LiveTooOld,
}

#[derive(Serialize)]
struct Diagnosis {
    state: State,
    /// What the state rests on.
    evidence: String,
    next_step: Option<String>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    diagnosis: Diagnosis,
    /// Where the script belongs.
    folder: Option<PathBuf>,
    /// Listening works without it, so it has no bearing on the state.
    tap: Option<TapState>,
    home: PathBuf,
    live_version: Option<String>,
    data_source: Option<&'static str>,
    misplaced: Vec<PathBuf>,
    /// Those of the MCP clients and the settings, each with its fix.
    other_faults: Vec<String>,
    notes: Vec<String>,
}

pub fn doctor(home: &Path, user_library: Option<&Path>) -> Answer {
    let folders = Folders::from_environment();
    let library = folders.user_library(user_library);
    let running = Running::ask(home);
    let live = if let Running::Answering(live) = &running { Some(live.clone()) } else { None };
    let diagnosis = match (&library, running) {
        (Ok(library), running) => diagnose(&folders, library, running, home),
        // A real Live that answers has found the script, wherever its library is.
        (Err(_), Running::Answering(live)) if !live.simulated => judge_answer(&live),
        (Err(refusal), _) => Diagnosis::of(State::NotInstalled, refusal.clone()),
    };
    let library = library.ok();
    let settings_fault =
        Settings::read(home).err().map(|refusal| format!("{refusal}. Mend that line"));
    let report = Report {
        diagnosis,
        folder: library.as_ref().map(Library::script_folder),
        tap: library.as_ref().map(|library| tap::state(&tap::file(library), home)),
        home: home.to_owned(),
        live_version: live.as_ref().map(|live| live.live.to_string()),
        data_source: live.as_ref().map(Identity::data_source),
        misplaced: folders.misplaced_scripts(library.as_ref()),
        other_faults: settings_fault.into_iter().chain(clients::faults()).collect(),
        notes: library.iter().flat_map(|library| folders.remarks(library)).collect(),
    };
    let status = if report.diagnosis.state == State::Ok { Status::Done } else { Status::NotDone };
    Answer { status, ..Answer::done(report.lines(), &report) }
}

/// The disk comes first: whatever is wrong there, the next start of Live will have it.
fn diagnose(folders: &Folders, library: &Library, running: Running, home: &Path) -> Diagnosis {
    let folder = library.script_folder();
    let Some(script) = OnDisk::read(&folder) else {
        let evidence =
            format!("there is no script in {} (User Library {})", folder.display(), library.source);
        return Diagnosis::new(State::NotInstalled, evidence, INSTALL);
    };
    if let Some(diagnosis) = judge_files(&script, home) {
        return diagnosis;
    }
    match running {
        Running::Answering(live) => judge_answer(&live),
        Running::Absent { has_crashed } => explain_absence(folders, &script, has_crashed),
        Running::Silent(refusal) => Diagnosis::of(State::NotAnswering, refusal),
        Running::Several(refusal) => Diagnosis::of(State::TwoLives, refusal),
        Running::OldLive(refusal) => Diagnosis::of(State::LiveTooOld, refusal),
        Running::OtherProtocol(refusal) => {
            Diagnosis::new(State::Outdated, format!("{refusal}, as does the one on disk"), RESTART)
        }
    }
}

fn judge_files(script: &OnDisk, home: &Path) -> Option<Diagnosis> {
    if !script.is_current() {
        let named: Vec<&str> =
            script.differences.iter().take(FILES_NAMED).map(String::as_str).collect();
        let more = if script.differences.len() > FILES_NAMED { " and more" } else { "" };
        let evidence = format!(
            "the script on disk differs from this Setwright's in {}{more}",
            named.join(", ")
        );
        return Some(Diagnosis::new(State::Outdated, evidence, INSTALL));
    }
    if script.home.is_none() {
        let evidence = "the script has no home.txt with a full path, so it cannot announce itself";
        return Some(Diagnosis::new(State::NotInstalled, evidence, INSTALL));
    }
    script.other_home(home).map(|other| {
        Diagnosis::new(
            State::OtherHome,
            format!("the script's home.txt names {}, which is not this home", other.display()),
            "Set SETWRIGHT_HOME to that folder, or run `setwright install` and restart Live.",
        )
    })
}

fn judge_answer(live: &Identity) -> Diagnosis {
    let who = format!("{}Live {}", if live.simulated { "a stand-in for " } else { "" }, live.live);
    if live.script == embedded::script_digest() {
        let evidence = format!("{who} answers, with this version of the script");
        return Diagnosis { state: State::Ok, evidence, next_step: None };
    }
    let next_step = if running::has_current_core(live) {
        "Restart Live, or run `setwright install`, which reloads the script."
    } else {
        RESTART
    };
    let evidence = format!("{who} still has another version of the script in memory");
    Diagnosis::new(State::Outdated, evidence, next_step)
}

/// The script is in place and silent, so only Live's log and the list of processes can tell why.
fn explain_absence(folders: &Folders, script: &OnDisk, has_crashed: bool) -> Diagnosis {
    let run = LastRun::read(folders);
    let log = run.as_ref().map_or("Log.txt".to_owned(), |run| run.file.display().to_string());
    // An error from before the last install was another copy's.
    if let Some(LastRun { error: Some(error), written_at, .. }) = &run
        && script.installed_at.is_none_or(|installed_at| installed_at <= *written_at)
    {
        return Diagnosis::new(
            State::ScriptFailed,
            format!("{log} shows that the script failed in Live's last run: {error}"),
            "Restart Live. If it fails again, report the traceback in that file as a bug.",
        );
    }
    let is_open = running::is_live_open();
    let process = match is_open {
        Some(true) => "Live is among the running processes",
        Some(false) => "Live is not among the running processes",
        None => "the running processes could not be listed",
    };
    let is_selected = run.and_then(|run| run.is_selected);
    let selection = match is_selected {
        Some(true) => format!("{log} lists Setwright among the last run's Control Surfaces"),
        Some(false) => format!("{log} lists the last run's Control Surfaces without Setwright"),
        None => "no log of Live's lists its Control Surfaces".to_owned(),
    };
    let silence = if has_crashed {
        "the script was running and ended without closing, as in a crash"
    } else {
        "the script has not announced itself"
    };
    let (state, next_step) = match (is_open == Some(true), is_selected) {
        (true, Some(true)) => {
            (State::NotAnswering, "Let Live finish loading, or restart it.".into())
        }
        (true, _) => (State::NotSelected, format!("{SELECT} If it is not listed, restart Live.")),
        (false, Some(false)) => (State::NotSelected, format!("Start Live. {SELECT}")),
        (false, Some(true)) => (State::NotRunning, "Start Live.".to_owned()),
        (false, None) => (State::NotRunning, format!("Start Live. {SELECT}")),
    };
    Diagnosis::new(state, format!("{silence}; {process}; {selection}"), next_step)
}

impl Diagnosis {
    fn new(state: State, evidence: impl Into<String>, next_step: impl Into<String>) -> Diagnosis {
        Diagnosis { state, evidence: evidence.into(), next_step: Some(next_step.into()) }
    }

    fn of(state: State, refusal: Refusal) -> Diagnosis {
        Diagnosis { state, evidence: refusal.message, next_step: refusal.next_step }
    }
}

impl Report {
    fn lines(&self) -> Vec<String> {
        let Diagnosis { state, evidence, next_step } = &self.diagnosis;
        let state = serde_json::to_value(state).unwrap_or_default();
        let mut lines =
            vec![format!("{}: {evidence}", state.as_str().unwrap_or_default().replace('_', " "))];
        lines.extend(self.folder.iter().map(|folder| format!("script: {}", folder.display())));
        lines.extend(self.tap.map(|tap| format!("tap: {tap}")));
        lines.push(format!("home: {}", self.home.display()));
        lines.extend(self.misplaced.iter().map(|copy| {
            format!("note: there is a copy in {}, where Live does not look", copy.display())
        }));
        lines.extend(self.other_faults.iter().map(|fault| format!("fault: {fault}")));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.extend(next_step.iter().map(|step| format!("next: {step}")));
        lines
    }
}

//! `setwright open`: opens a set in Live and reads from Live's log how that went, or asks Live to
//! quit. Live is only ever asked, so it is Live that asks about unsaved work.
//!
//! ```text
//! info: Loading document "/Music/Song Project/Song.als"
//! info: Exception: The file "kick.wav" could not be opened.
//! info: VST3: Restore 1 failed: Diva
//! info: Loaded document was created by Ableton Live 12.4.5
//! info: Default App: End ExchangeDocument
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;
use setwright_set::{Code, Refusal, same_name};

use super::folders::Folders;
use super::live_log::text_from;
use super::running::is_live_open;
use crate::tools::{Answer, Status};

const POLL: Duration = Duration::from_millis(100);
/// After Live has read the set, for a version that does not log the end of showing it.
const SETTLING: Duration = Duration::from_secs(15);
const MOST_SHOWN: usize = 20;
const ASKING: &str = "Look at Live: it may be asking whether to save the open set.";

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    #[default]
    Unconfirmed,
    Loading,
    Read,
    Opened,
    Failed,
}

#[derive(Default, Serialize)]
struct Opening {
    state: State,
    failure: Option<String>,
    repairs: Vec<String>,
    missing_files: BTreeSet<String>,
    failed_plugins: BTreeSet<String>,
}

pub fn report_running() -> Result<Answer, Refusal> {
    let is_running = is_running()?;
    let line = if is_running { "Live is running" } else { "Live is not running" };
    Ok(Answer::done(vec![line.to_owned()], json!({"running": is_running})))
}

pub fn quit(patience: Duration) -> Result<Answer, Refusal> {
    if !is_running()? {
        return report_running();
    }
    run(&mut if cfg!(windows) {
        command("taskkill", &["/FI", "IMAGENAME eq Ableton Live*"])
    } else {
        let script = "ignoring application responses\ntell application id \"com.ableton.live\" to quit\nend ignoring";
        command("osascript", &["-e", script])
    })?;
    let deadline = Instant::now() + patience;
    while is_running()? {
        if Instant::now() > deadline {
            let lines = vec![
                "Live was asked to quit, and is still running".to_owned(),
                format!("next: {ASKING}"),
            ];
            return Ok(Answer {
                status: Status::NotDone,
                ..Answer::done(lines, json!({"running": true}))
            });
        }
        sleep(5 * POLL);
    }
    Ok(Answer::done(vec!["Live has quit".to_owned()], json!({"running": false})))
}

pub fn open(file: &Path, patience: Duration) -> Result<Answer, Refusal> {
    let file = std::path::absolute(file).unwrap_or(file.to_owned());
    if !file.is_file() {
        return Err(Refusal::new(Code::NotFound, format!("there is no file {}", file.display()))
            .then("Check its path."));
    }
    // The system would start whatever program belongs to any other kind of file.
    if !file.extension().is_some_and(|it| it.eq_ignore_ascii_case("als")) {
        return Err(Refusal::invalid(format!("{} is not a Live set", file.display()))
            .then("Give an .als file."));
    }
    let mut read_to = logs();
    match cfg!(windows) {
        true => run(command(
            "powershell",
            &["-NoProfile", "-Command", "Invoke-Item -LiteralPath $env:SET"],
        )
        .env("SET", &file))?,
        false => run(command("open", &[]).arg(&file))?,
    }
    let mut deadline = Instant::now() + patience;
    let mut opening = Opening::default();
    while !matches!(opening.state, State::Opened | State::Failed) && Instant::now() < deadline {
        sleep(POLL);
        for (log, length) in logs() {
            // A log that has shrunk was started afresh.
            let start =
                read_to.get(&log).copied().filter(|start| *start <= length).unwrap_or_default();
            read_to.insert(log.clone(), start);
            let found = Opening::read(&text_from(&log, start).unwrap_or_default(), &file);
            opening = if found.state == State::Unconfirmed { opening } else { found };
        }
        if opening.state == State::Read {
            deadline = deadline.min(Instant::now() + SETTLING);
        }
    }
    Ok(opening.answer(&file))
}

impl Opening {
    fn read(log: &str, file: &Path) -> Opening {
        let spelt = |path: &Path| {
            path.canonicalize().unwrap_or(path.to_owned()).to_string_lossy().replace('\\', "/")
        };
        let mut opening = Opening::default();
        for line in log.lines() {
            let message = ["info: ", "warning: ", "error: "]
                .iter()
                .find_map(|it| line.split_once(it))
                .map_or(line, |it| it.1)
                .trim();
            let quoted = message
                .split_once('"')
                .and_then(|it| it.1.rsplit_once('"'))
                .map_or(message, |it| it.0);
            // The words that count are those outside a file's name.
            let says = |words: &str| message.replace(&format!("\"{quoted}\""), "").contains(words);
            if says("Loading document") && same_name(&spelt(Path::new(quoted)), &spelt(file)) {
                opening = Opening { state: State::Loading, ..Opening::default() };
            } else if matches!(opening.state, State::Unconfirmed | State::Failed) {
                continue;
            } else if says("is corrupt") || says("Fatal Error") || says("cannot be loaded") {
                (opening.state, opening.failure) = (State::Failed, Some(message.to_owned()));
            } else if says("End ExchangeDocument") {
                opening.state = State::Opened;
            } else if says("Loaded document was created by") && opening.state == State::Loading {
                opening.state = State::Read;
            } else if says("could not be opened") {
                opening.missing_files.insert(quoted.to_owned());
            } else if let Some((_, name)) =
                message.split_once(" failed: ").filter(|_| says("Restore "))
            {
                opening.failed_plugins.insert(name.to_owned());
            } else if says("Repair") {
                opening.repairs.push(message.to_owned());
            }
        }
        opening
    }

    fn answer(&self, file: &Path) -> Answer {
        let file = file.display();
        let (status, headline) = match self.state {
            State::Opened | State::Read => {
                (Status::Done, format!("Live's log confirms that it opened {file}"))
            }
            State::Failed => (
                Status::NotDone,
                format!(
                    "Live could not open {file}: {}",
                    self.failure.as_deref().unwrap_or_default()
                ),
            ),
            State::Loading => (
                Status::Indeterminate,
                format!("Live has begun to load {file}, and has not finished"),
            ),
            State::Unconfirmed => (
                Status::Indeterminate,
                format!("Live was asked to open {file}, and its log does not show that it did"),
            ),
        };
        let mut lines = vec![headline];
        let kinds = [
            ("repaired", Vec::from_iter(&self.repairs)),
            ("missing file", Vec::from_iter(&self.missing_files)),
            ("plug-in not restored", Vec::from_iter(&self.failed_plugins)),
        ];
        for (kind, all) in kinds {
            lines.extend(all.iter().take(MOST_SHOWN).map(|each| format!("{kind}: {each}")));
            lines.extend(
                (all.len() > MOST_SHOWN).then(|| format!("and {} more", all.len() - MOST_SHOWN)),
            );
        }
        lines.extend((status == Status::Indeterminate).then(|| format!("next: {ASKING}")));
        Answer { status, ..Answer::done(lines, self) }
    }
}

/// Of every version of Live, with their lengths.
fn logs() -> BTreeMap<PathBuf, u64> {
    let files =
        Folders::from_environment().lives.into_iter().map(|live| live.folder.join("Log.txt"));
    files.filter_map(|file| Some((file.clone(), file.metadata().ok()?.len()))).collect()
}

fn is_running() -> Result<bool, Refusal> {
    is_live_open()
        .ok_or_else(|| Refusal::new(Code::NoEvidence, "the running processes could not be listed"))
}

fn command(program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null());
    command
}

fn run(command: &mut Command) -> Result<(), Refusal> {
    let why = match command.output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Refusal::new(
        Code::Unsupported,
        format!("`{}` failed: {why}", command.get_program().display()),
    )
    .then("Do it in Live; this works only on macOS and Windows, with Live installed."))
}

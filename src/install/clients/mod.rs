//! Setwright's entry in the config of each MCP client that is on this machine.

mod config;
mod launch;
mod places;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use serde::Serialize;
use setwright_actors::disk;
use setwright_set::{Code, Refusal};

use super::Action;
use crate::home;
use config::{Config, Entry, NAME};
use places::{CLAUDE_CODE, Place};

#[derive(Serialize)]
pub struct Outcome {
    pub client: &'static str,
    pub file: PathBuf,
    pub action: Option<Action>,
    backup: Option<PathBuf>,
    /// How many the command in the file listed when it was launched.
    tools: Option<usize>,
    pub problem: Option<Refusal>,
}

pub fn install(check: bool) -> io::Result<Vec<Outcome>> {
    let wanted = Entry::of(&std::env::current_exe()?, home::chosen().as_deref());
    let mut launched: Vec<(Entry, Result<usize, Refusal>)> = Vec::new();
    let each = |place: Place| {
        Outcome::of(&place, |outcome| {
            let config = Config::read(&place)?;
            // Options that the producer put after `mcp` stay.
            let theirs =
                config.entry.as_ref().map(|it| &it.args).filter(|it| it.starts_with(&wanted.args));
            let wanted = Entry { args: theirs.unwrap_or(&wanted.args).clone(), ..wanted.clone() };
            outcome.action = Some(match &config.entry {
                None => Action::Installed,
                Some(entry) if *entry == wanted => Action::Unchanged,
                Some(_) => Action::Updated,
            });
            if check {
                return Ok(());
            }
            if outcome.action != Some(Action::Unchanged) {
                outcome.backup = back_up(&place.file)?;
                if !(place.client == CLAUDE_CODE
                    && config.entry.is_none()
                    && is_added_by_claude(&place, &wanted))
                {
                    save(&place.file, &Config::read(&place)?.with(Some(&wanted))?)?;
                }
            }
            let written = Config::read(&place)?.entry.unwrap_or_default();
            let known = launched.iter().find(|(entry, _)| *entry == written).map(|it| it.1.clone());
            let tools = known.unwrap_or_else(|| launch::count_tools(&written));
            launched.push((written, tools.clone()));
            outcome.tools = Some(tools?);
            Ok(())
        })
    };
    Ok(places::found().into_iter().map(each).collect())
}

/// Only those that had an entry, or could not be read.
pub fn uninstall(check: bool) -> Vec<Outcome> {
    let each = |place: Place| {
        Outcome::of(&place, |outcome| {
            let config = Config::read(&place)?;
            outcome.action = config.entry.is_some().then_some(Action::Removed);
            if outcome.action.is_some() && !check {
                let rest = config.with(None)?;
                // With no backup, `install` made the file.
                if config.is_bare(&rest) && !backup_file(&place.file, 1).exists() {
                    return fs::remove_file(&place.file)
                        .map_err(|error| unwritten(&place.file, &error));
                }
                outcome.backup = back_up(&place.file)?;
                save(&place.file, &rest)?;
            }
            Ok(())
        })
    };
    places::found()
        .into_iter()
        .map(each)
        .filter(|it| it.action.is_some() || it.problem.is_some())
        .collect()
}

/// For `doctor`: each with its fix.
pub fn faults() -> Vec<String> {
    let fault = |place: Place| {
        let why = match Config::read(&place).map(|config| config.entry) {
            Err(refusal) => {
                return Some(format!(
                    "{}: {refusal}. Mend it, then run `setwright install`",
                    place.client
                ));
            }
            Ok(None) => "has no entry for Setwright".to_owned(),
            Ok(Some(Entry { command, .. }))
                if Path::new(&command).is_absolute() && !Path::new(&command).is_file() =>
            {
                format!("starts {command}, which is not there")
            }
            Ok(Some(_)) => return None,
        };
        Some(format!("{}: {} {why}. Run `setwright install`", place.client, place.file.display()))
    };
    places::found().into_iter().filter_map(fault).collect()
}

impl Outcome {
    fn of(place: &Place, work: impl FnOnce(&mut Outcome) -> Result<(), Refusal>) -> Outcome {
        let file = place.file.clone();
        let mut outcome = Outcome {
            client: place.client,
            file,
            action: None,
            backup: None,
            tools: None,
            problem: None,
        };
        outcome.problem = work(&mut outcome).err();
        outcome
    }

    pub fn line(&self, check: bool) -> String {
        if let Some(refusal) = &self.problem {
            return format!(
                "FAILED {}: {refusal}. {}",
                self.client,
                refusal.next_step.as_deref().unwrap_or_default()
            );
        }
        let verb = self.action.map_or("", |action| action.verb(check));
        let tools = self
            .tools
            .map_or(String::new(), |count| format!("; its command starts and lists {count} tools"));
        let backup =
            self.backup.as_ref().map_or(String::new(), |it| format!("; backup: {}", it.display()));
        format!("{verb} the entry for {} in {}{tools}{backup}", self.client, self.file.display())
    }
}

/// Claude Code rewrites its file all the time, so its own command is the safer way in.
fn is_added_by_claude(place: &Place, wanted: &Entry) -> bool {
    let mut command = Command::new("claude");
    command.args(["mcp", "add", "--scope", "user", NAME]);
    command.args(
        wanted
            .home
            .iter()
            .flat_map(|path| ["--env".to_owned(), format!("{}={path}", home::VARIABLE)]),
    );
    command.args(["--", &wanted.command]).args(&wanted.args);
    let has_run = command.stdin(Stdio::null()).output().is_ok();
    has_run && Config::read(place).is_ok_and(|config| config.entry.as_ref() == Some(wanted))
}

fn backup_file(file: &Path, number: u32) -> PathBuf {
    file.with_added_extension(format!("setwright-{number}.bak"))
}

/// No earlier backup is overwritten.
fn back_up(file: &Path) -> Result<Option<PathBuf>, Refusal> {
    let free =
        (1..).map(|number| backup_file(file, number)).find(|it| it.symlink_metadata().is_err());
    let copy = |backup: PathBuf| {
        fs::copy(file, &backup).map_err(|error| unwritten(&backup, &error)).map(|_| backup)
    };
    free.filter(|_| file.exists()).map(copy).transpose()
}

/// All at once, through any link, and with the permissions that it had.
fn save(file: &Path, text: &str) -> Result<(), Refusal> {
    let real = file.canonicalize().unwrap_or(file.to_owned());
    let write = || -> io::Result<()> {
        let new = disk::draft(&real, text.as_bytes())?;
        if let Ok(old) = real.metadata() {
            if old.permissions().readonly() {
                return Err(io::Error::other("it is read-only"));
            }
            new.as_file().set_permissions(old.permissions())?;
        }
        new.persist(&real).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| unwritten(file, &error))
}

fn unwritten(file: &Path, error: &io::Error) -> Refusal {
    Refusal::new(Code::Internal, format!("{} was not written: {error}", file.display()))
        .then("Check its permissions, and run this again.")
}

//! What Live's `Log.txt` tells of its last run. These are the lines that count:
//!
//! ```text
//! 2026-09-12T13:49:30.100000: info: Init: Version: 'Live 12.4.6 Build: ...' 1
//! 2026-09-12T13:49:32.914214: info: AMidiIO: Midi Remote Scripts:
//!   MidiRemoteScript 1 [Control Surface="Setwright" Input="None" Output="None"]
//! 2026-09-12T13:49:33.000000: info: RemoteScriptError: Traceback (most recent call last):
//! ```

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::folders::Folders;
use crate::embedded::SCRIPT;

/// The log is appended to for as long as its version of Live is installed.
const TAIL_BYTES: u64 = 16 << 20;
const START: &str = "Init: Version:";
const TRACEBACK: &str = "Traceback (most recent call last)";
const MAX_ERROR_CHARS: usize = 300;

pub struct LastRun {
    pub file: PathBuf,
    pub written_at: SystemTime,
    /// By the last table of Control Surfaces; nothing if the run logged none.
    pub is_selected: Option<bool>,
    /// The last line of the last traceback that passes through our script.
    pub error: Option<String>,
}

impl LastRun {
    /// Of the Live that ran last, which need not be the newest.
    pub fn read(folders: &Folders) -> Option<LastRun> {
        let logs = folders.lives.iter().rev().map(|live| live.folder.join("Log.txt"));
        let (written_at, file) = logs
            .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file)))
            .max_by_key(|(written_at, _)| *written_at)?;
        let text = text_from(&file, 0).ok()?;
        let run = text.rsplit(START).next().unwrap_or_default();
        Some(LastRun { file, written_at, is_selected: is_selected(run), error: error(run) })
    }
}

/// From that byte on, or as much of the end as is read.
pub fn text_from(path: &Path, start: u64) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES).max(start)))?;
    let mut bytes = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Live logs the whole table again whenever a slot or a MIDI port changes.
fn is_selected(run: &str) -> Option<bool> {
    let is_slot = |line: &&str| line.contains("MidiRemoteScript ") && line.contains("Surface=");
    let ours = format!("Control Surface=\"{SCRIPT}\"");
    let mut table = run.lines().rev().skip_while(|line| !is_slot(line)).take_while(is_slot);
    let last = table.next()?;
    Some(last.contains(&ours) || table.any(|slot| slot.contains(&ours)))
}

fn error(run: &str) -> Option<String> {
    let our_frames = ['/', '\\'].map(|separator| format!("{separator}{SCRIPT}{separator}"));
    let (mut is_ours, mut last_error) = (false, None);
    for message in run.lines().map(message) {
        if message.contains(TRACEBACK) {
            is_ours = false;
        } else if message.starts_with("File \"") {
            is_ours |= our_frames.iter().any(|frame| message.contains(frame));
        } else if is_ours && names_an_exception(message) {
            (is_ours, last_error) = (false, Some(message));
        }
    }
    last_error.map(|error| error.chars().take(MAX_ERROR_CHARS).collect())
}

/// Live puts a time and a label before each piece of Python's standard error.
fn message(line: &str) -> &str {
    line.split_once("RemoteScriptError:").map_or(line, |(_, message)| message).trim()
}

fn names_an_exception(message: &str) -> bool {
    let name = message.split(':').next().unwrap_or_default();
    !name.contains(' ') && (name.ends_with("Error") || name.ends_with("Exception"))
}

//! The log of what crossed the engine's edges, and the exported form that a replay reads.
//!
//! It is lines of JSON in two files that take turns, so appending needs no transaction, a killed
//! engine loses nothing that it wrote, and the size has a hard cap.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use setwright_music::excerpt;

const FORMAT: u64 = 1;
const SEGMENTS: [&str; 2] = ["events.previous.jsonl", "events.jsonl"];
pub const DEFAULT_CAP_BYTES: u64 = 64 << 20;
const MAX_LINE_BYTES: u64 = 32 << 20;
/// A replay holds all of it in memory.
pub const MAX_EXPORT_BYTES: u64 = 256 << 20;
/// Of a request or a reply. serde_json reads back no more than 127 levels, and the event is one.
const MAX_DEPTH: usize = 126;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Its place in an exported log, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<u64>,
    /// The tool call that caused it.
    pub call: String,
    pub unix_ms: u64,
    pub kind: EventKind,
    pub request: Value,
    pub reply: Value,
    /// CRC-32 of the request and reply. A reply can change in ways that no result depends on.
    pub check: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Call,
    Live,
    Journal,
    /// Anything else from outside: a file, the clock, the engine's own figures.
    Input,
    Result,
    /// Something that cannot be played again, such as a crash or a cancellation.
    Interruption,
}

impl Event {
    pub fn is_intact(&self) -> bool {
        self.check == checksum(&(&self.request, &self.reply))
    }
}

/// An event as the engine appends it. A reply takes a tenth of the memory as text that it takes as
/// a `Value`, so that is made only for an export.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    call: String,
    unix_ms: u64,
    kind: EventKind,
    request: Box<RawValue>,
    reply: Box<RawValue>,
    check: u32,
}

impl Entry {
    pub fn new(
        call: &str,
        unix_ms: u64,
        kind: EventKind,
        request: &impl Serialize,
        reply: &impl Serialize,
    ) -> Entry {
        let request = to_raw_value(request).unwrap_or_default();
        let reply = to_raw_value(reply).unwrap_or_default();
        let check = checksum(&(&request, &reply));
        Entry { call: call.to_owned(), unix_ms, kind, request, reply, check }
    }

    fn too_large(&self) -> Entry {
        let why = "a reply was too large to record";
        Entry::new(&self.call, self.unix_ms, EventKind::Interruption, &why, &())
    }

    /// Damage carries over to the event's checksum.
    fn exported(self, number: u64) -> Event {
        let value = |text: &RawValue| {
            serde_json::from_str(text.get()).ok().filter(|value| depth(value) <= MAX_DEPTH)
        };
        let Some((request, reply)) = value(&self.request).zip(value(&self.reply)) else {
            return self.too_large().exported(number);
        };
        let damage = self.check ^ checksum(&(&self.request, &self.reply));
        let check = checksum(&(&request, &reply)) ^ damage;
        let Entry { call, unix_ms, kind, .. } = self;
        Event { event: Some(number), call, unix_ms, kind, request, reply, check }
    }
}

/// CRC-32 of a value as JSON.
pub fn checksum(value: &impl Serialize) -> u32 {
    crc32fast::hash(&serde_json::to_vec(value).unwrap_or_default())
}

pub struct EventLog {
    home: PathBuf,
    cap_bytes: u64,
    file: Option<File>,
}

impl EventLog {
    pub fn new(home: &Path, cap_bytes: u64) -> EventLog {
        EventLog { home: home.to_owned(), cap_bytes, file: None }
    }

    pub fn append(&mut self, entry: &Entry) -> io::Result<()> {
        let segment_bytes = self.cap_bytes / 2;
        let mut line = serde_json::to_vec(entry)?;
        // An export adds the event's number to its line.
        if line.len() as u64 > (segment_bytes / 2).min(MAX_LINE_BYTES - 64) {
            line = serde_json::to_vec(&entry.too_large())?;
        }
        line.push(b'\n');
        let mut file = self.file.take().map_or_else(|| self.open(), Ok)?;
        if file.metadata()?.len() + line.len() as u64 > segment_bytes {
            drop(file);
            fs::rename(self.home.join(SEGMENTS[1]), self.home.join(SEGMENTS[0]))?;
            file = self.open()?;
        }
        file.write_all(&line)?;
        self.file = Some(file);
        Ok(())
    }

    fn open(&self) -> io::Result<File> {
        let mut file =
            OpenOptions::new().create(true).append(true).open(self.home.join(SEGMENTS[1]))?;
        // On a line of its own, in case the last engine was killed in the middle of one.
        file.write_all(format!("\n{}\n", json!({"setwright_entries": FORMAT})).as_bytes())?;
        Ok(file)
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Writes every call whose beginning the log still has, and returns the number of events.
pub fn export(home: &Path, out: &mut impl Write) -> io::Result<u64> {
    writeln!(out, "{}", json!({"setwright_events": FORMAT}))?;
    let (mut calls, mut count) = (BTreeSet::new(), 0);
    for path in SEGMENTS.map(|name| home.join(name)).iter().filter(|path| path.exists()) {
        for line in BufReader::new(File::open(path)?).split(b'\n') {
            // The rest are headers, and lines that a kill cut short.
            let Ok(entry) = serde_json::from_slice::<Entry>(&line?) else { continue };
            if entry.kind == EventKind::Call {
                calls.insert(entry.call.clone());
            }
            if calls.contains(&entry.call) {
                count += 1;
                serde_json::to_writer(&mut *out, &entry.exported(count))?;
                writeln!(out)?;
            }
        }
    }
    Ok(count)
}

#[derive(Debug, thiserror::Error)]
pub enum LogError {
    #[error("it is not a Setwright log: make one with `setwright log export FILE`")]
    NotALog,
    #[error("it has format {0}, from a newer Setwright: update to replay it")]
    Newer(u64),
    #[error("line {0} is not a whole event ({1}): export the log again")]
    BadLine(usize, String),
    #[error("line {0} passes the limit of {mib} MiB: export the log again", mib = MAX_LINE_BYTES >> 20)]
    LongLine(usize),
    #[error("it passes the limit of {} MiB: replay its first lines, which are a log too", MAX_EXPORT_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// Reads an exported log.
pub fn read(mut input: impl BufRead) -> Result<Vec<Event>, LogError> {
    let mut events: Option<Vec<Event>> = None;
    let mut total = 0;
    for number in 1.. {
        let mut line = Vec::new();
        let length = input.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? as u64;
        total += length;
        match length {
            0 => break,
            _ if total > MAX_EXPORT_BYTES => return Err(LogError::TooLarge),
            1..=MAX_LINE_BYTES => {}
            _ if events.is_none() => return Err(LogError::NotALog),
            _ => return Err(LogError::LongLine(number)),
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        match &mut events {
            _ if line.is_empty() => {}
            Some(events) => {
                let event: Event = serde_json::from_slice(line)
                    .map_err(|error| LogError::BadLine(number, excerpt(&error.to_string(), 200)))?;
                events
                    .push(Event { event: event.event.or(Some(events.len() as u64 + 1)), ..event });
            }
            None => match serde_json::from_slice::<Value>(line)
                .ok()
                .and_then(|header| header["setwright_events"].as_u64())
            {
                Some(FORMAT) => events = Some(Vec::new()),
                Some(newer) if newer > FORMAT => return Err(LogError::Newer(newer)),
                _ => return Err(LogError::NotALog),
            },
        }
    }
    events.ok_or(LogError::NotALog)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzer::{Fuzzer, assert_explains, run};

    fn exported(home: &Path) -> Vec<u8> {
        let mut text = Vec::new();
        export(home, &mut text).unwrap();
        text
    }

    /// A call with this reply, as the engine records it.
    fn record(home: &Path, reply: Value) {
        let mut log = EventLog::new(home, DEFAULT_CAP_BYTES);
        let call = json!({"tool": "read_set", "arguments": {"target": "Bäss"}});
        log.append(&Entry::new("a", 1, EventKind::Call, &call, &())).unwrap();
        log.append(&Entry::new("a", 2, EventKind::Live, &json!({"op": "read"}), &reply)).unwrap();
    }

    #[test]
    fn a_reply_too_deep_to_read_back_is_recorded_as_an_interruption() {
        for (levels, kind) in
            [(MAX_DEPTH, EventKind::Live), (MAX_DEPTH + 1, EventKind::Interruption)]
        {
            let home = tempfile::tempdir().unwrap();
            record(home.path(), (0..levels).fold(Value::Null, |inner, _| json!([inner])));
            assert_eq!(read(&exported(home.path())[..]).unwrap()[1].kind, kind);
        }
    }

    #[test]
    fn a_damaged_log_is_refused_or_shows_its_damage_and_still_exports() {
        let home = tempfile::tempdir().unwrap();
        record(home.path(), json!({"Ok": {"tempo": 120.5, "tracks": [{"id": "t1"}, null]}}));
        let good = String::from_utf8(exported(home.path())).unwrap();
        let recorded = read(good.as_bytes()).unwrap();
        let was_recorded = |event: &Event| {
            recorded.iter().any(|it| (&it.request, &it.reply) == (&event.request, &event.reply))
                || event.kind == EventKind::Interruption
        };
        let make = |fuzzer: &mut Fuzzer| match fuzzer.below(2) {
            0 => fuzzer.text(&[&good]).into_bytes(),
            _ => fuzzer.bytes(good.as_bytes()),
        };
        run("event logs", 1, make, |log| {
            fs::write(home.path().join(SEGMENTS[1]), log).unwrap();
            let saved = read(&exported(home.path())[..]).unwrap();
            assert!(saved.iter().filter(|event| event.is_intact()).all(was_recorded));
            assert!(saved.iter().zip(1..).all(|(event, number)| event.event == Some(number)));
            let steps = ["setwright log export", "update to replay", "export the log again"];
            let Ok(events) = read(&log[..]).map_err(|error| assert_explains(error, &steps)) else {
                return false;
            };
            assert!(events.iter().filter(|event| event.is_intact()).all(was_recorded));
            true
        });
    }
}

//! Brings the index up to date with the disk. It only ever reads the producer's files.
//!
//! One thread walks, one for each core reads, and this one stores what they find every second, so
//! a scan that is cancelled or killed has little to do again.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::TryLockError;
use std::time::{Duration, Instant, UNIX_EPOCH};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use serde::{Deserialize, Serialize};
use setwright_archive::{Entry, FileKind, Survey, loose_name, projects};
use setwright_set::{Code, Refusal};

use super::store::{AUDIO, FILES, ROOTS, Store, Update};
use super::walk::{Found, Walk};
use super::{Archive, Enquiry};
use crate::analyzer::Bench;
use crate::atlas::disk::real_path;
use crate::saved;

/// Each holds a set's whole text, and Live needs some of the machine too.
const MOST_READERS: usize = 6;
const BETWEEN_COMMITS: Duration = Duration::from_secs(1);
const LARGEST_BATCH: usize = 5000;
const BETWEEN_CHECKS: Duration = Duration::from_millis(100);
/// Where macOS and Linux make a folder for a drive, and remove it when the drive goes.
const DRIVE_SHELVES: [&str; 4] = ["/Volumes", "/media", "/mnt", "/run/media"];
const AWAY: &str = "it may be a drive that is away, so what it held is kept";

/// Without folders, those that were scanned before.
#[derive(Serialize)]
pub struct Scan(pub Vec<String>);

/// `read`, `unchanged` and `forgotten` are of this scan; the rest is of the whole archive.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Scanned {
    pub folders: Vec<String>,
    pub read: usize,
    pub unchanged: usize,
    pub forgotten: usize,
    pub projects: usize,
    pub sets: usize,
    pub presets: usize,
    pub midi_files: usize,
    pub samples: usize,
    pub unreadable: Vec<Unreadable>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unreadable {
    pub file: String,
    pub reason: String,
}

impl Enquiry for Scan {
    const NAME: &'static str = "scan";
    type Answer = Scanned;

    fn answer(self, archive: &Archive, bench: &Bench) -> Result<Scanned, Refusal> {
        let _only_one = match archive.scanning.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(guard)) => guard.into_inner(),
            Err(TryLockError::WouldBlock) => {
                return Err(Refusal::new(Code::Busy, "a scan is running")
                    .then("Wait for it, or cancel it with manage_engine."));
            }
        };
        let store = archive.store()?;
        let mut scanned = Scanned { folders: self.roots(&store)?, ..Scanned::default() };
        let walk = update(&store, bench, &mut scanned)?;
        // Only the disk's word that a file is gone counts: a drive that is away says nothing.
        let mut away = BTreeSet::new();
        let mut is_gone = |path: &str, _: &[u8]| {
            let is_covered = |folder: &std::path::PathBuf| {
                Path::new(path).starts_with(folder)
                    && folder.read_dir().is_ok_and(|mut entries| entries.next().is_some())
            };
            !walk.has_met(path)
                && walk.covered.iter().any(is_covered)
                && Path::new(path).try_exists().is_ok_and(|exists| !exists)
                && mount_point(Path::new(path))
                    .map(|at| away.insert(at.display().to_string()))
                    .is_none()
        };
        let mut gone: Vec<(String, serde::de::IgnoredAny)> = store.rows(FILES, &mut is_gone)?;
        gone.extend(store.rows(AUDIO, is_gone)?);
        scanned.forgotten = gone.len();
        store.apply(gone.into_iter().map(|(path, _)| Update::Gone(path)).collect())?;

        let entries = store.entries()?;
        let count = |kind| {
            entries.iter().filter(|entry| entry.kind == kind && entry.problem.is_none()).count()
        };
        (scanned.sets, scanned.presets, scanned.midi_files) =
            (count(FileKind::Set), count(FileKind::Preset), count(FileKind::Midi));
        scanned.projects = projects(&entries).len();
        store.rows::<()>(AUDIO, |_, _| {
            scanned.samples += 1;
            false
        })?;
        scanned.unreadable = walk
            .unreadable
            .into_iter()
            .chain(away.into_iter().map(|folder| (folder, AWAY.to_owned())))
            .map(|(file, reason)| Unreadable { file, reason })
            .chain(unreadable(&entries))
            .collect();
        Ok(scanned)
    }
}

/// The folder at which the drive of a file that is not there may have been mounted.
fn mount_point(file: &Path) -> Option<&Path> {
    let lost = file.ancestors().take_while(|path| !path.exists()).last()?;
    let last = lost.parent()?;
    // Linux puts a folder for each user in between.
    let is_shelf = DRIVE_SHELVES.iter().any(|shelf| {
        last == Path::new(shelf)
            || shelf.ends_with("media") && last.parent() == Some(Path::new(shelf))
    });
    if is_shelf {
        return Some(lost);
    }
    let is_empty = last.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    (is_empty && !last.ancestors().any(is_project)).then_some(last)
}

fn is_project(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.to_string_lossy().ends_with(" Project"))
        || folder.join("Ableton Project Info").is_dir()
}

pub(super) fn unreadable(entries: &[Entry]) -> impl Iterator<Item = Unreadable> {
    entries.iter().filter_map(|entry| {
        Some(Unreadable { file: entry.path.clone(), reason: entry.problem.clone()? })
    })
}

impl Scan {
    fn roots(&self, store: &Store) -> Result<Vec<String>, Refusal> {
        const WHAT: &str =
            "Give the full path of a folder of projects, presets, samples or MIDI files.";
        let known: Vec<String> =
            store.rows::<()>(ROOTS, |_, _| true)?.into_iter().map(|(root, ())| root).collect();
        if self.0.is_empty() {
            return if known.is_empty() {
                Err(Refusal::invalid("no folder has been scanned yet, so `folder` is needed")
                    .then(WHAT))
            } else {
                Ok(known)
            };
        }
        let real = |folder: &String| {
            let real = real_path(Path::new(folder))
                .and_then(|real| real.read_dir().map(|_| real))
                .map_err(|error| {
                    let code = if error.kind() == std::io::ErrorKind::NotFound {
                        Code::NotFound
                    } else {
                        Code::InvalidArgument
                    };
                    Refusal::new(code, format!("the folder {folder} cannot be read: {error}"))
                        .then(WHAT)
                })?;
            Ok(real.to_string_lossy().into_owned())
        };
        let roots: Vec<String> = self.0.iter().map(real).collect::<Result<_, Refusal>>()?;
        store.apply(
            roots.iter().filter(|root| !known.contains(root)).cloned().map(Update::Root).collect(),
        )?;
        Ok(roots)
    }
}

/// Each thread ends when the one after it hangs up.
fn update(store: &Store, bench: &Bench, scanned: &mut Scanned) -> Result<Walk, Refusal> {
    let readers = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_READERS);
    let ((to_read, unread), (to_store, updates)) =
        (bounded::<(Found, FileKind)>(readers), bounded(64));
    let Scanned { folders, read, unchanged, .. } = scanned;
    std::thread::scope(|scope| {
        for (unread, to_store) in vec![(unread, to_store.clone()); readers] {
            scope.spawn(move || {
                unread
                    .into_iter()
                    .all(|(found, kind)| to_store.send(examined(store, found, kind)).is_ok())
            });
        }
        let walker = scope.spawn(move || {
            let mut failure = None;
            let walk = Walk::run(folders, |found| {
                bench
                    .check()
                    .and_then(|()| hand_out(store, found, &to_read, &to_store, unchanged))
                    .map_err(|refusal| failure = Some(refusal))
                    .is_ok()
            });
            failure.map_or(Ok(walk), Err)
        });
        let stored = keep(store, bench, updates, read);
        let walk = walker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        stored.and(walk)
    })
    .map_err(|refusal| match refusal.code {
        Code::Cancelled => Refusal::new(Code::Cancelled, "the scan was cancelled")
            .then("What it had read is kept, and the next scan carries on from there."),
        _ => refusal,
    })
}

fn hand_out(
    store: &Store,
    found: Vec<Found>,
    to_read: &Sender<(Found, FileKind)>,
    to_store: &Sender<Update>,
    unchanged: &mut usize,
) -> Result<(), Refusal> {
    let paths = || found.iter().map(|found| &found.path);
    let (entries, sizes) = (store.get::<Entry>(FILES, paths())?, store.get::<u64>(AUDIO, paths())?);
    for (found, (entry, size)) in found.into_iter().zip(entries.into_iter().zip(sizes)) {
        let is_sent = match found.kind {
            None => {
                size == Some(found.metadata.len())
                    || to_store.send(Update::Audio(found.path, found.metadata.len())).is_ok()
            }
            Some(_) if entry.is_some_and(|entry| entry.stamp == Some(stamp(&found.metadata))) => {
                *unchanged += 1;
                true
            }
            Some(kind) => to_read.send((found, kind)).is_ok(),
        };
        is_sent
            .then_some(())
            .ok_or_else(|| Refusal::new(Code::Cancelled, "the scan has stopped"))?;
    }
    Ok(())
}

fn keep(
    store: &Store,
    bench: &Bench,
    updates: Receiver<Update>,
    read: &mut usize,
) -> Result<(), Refusal> {
    let (mut batch, mut last_commit) = (Vec::new(), Instant::now());
    loop {
        match updates.recv_timeout(BETWEEN_CHECKS) {
            Ok(update) => {
                *read += usize::from(matches!(update, Update::File(..)));
                batch.push(update);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return store.apply(batch),
        }
        let going_on = bench.tell(format_args!("scanning: {read} files read"));
        if going_on.is_err()
            || batch.len() >= LARGEST_BATCH
            || last_commit.elapsed() > BETWEEN_COMMITS
        {
            store.apply(std::mem::take(&mut batch))?;
            last_commit = Instant::now();
        }
        going_on?;
    }
}

fn stamp(metadata: &Metadata) -> (u64, u64) {
    let changed = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    (metadata.len(), changed.map_or(0, |since| since.as_nanos() as u64))
}

fn examined(store: &Store, Found { path, metadata, .. }: Found, kind: FileKind) -> Update {
    let file = Path::new(&path);
    let changed = metadata.modified().ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
    let mut entry = Entry {
        kind,
        stamp: Some(stamp(&metadata)),
        date: changed.unwrap_or_default().strftime("%Y-%m-%d").to_string(),
        project: project_of(file),
        is_backup: file.parent().is_some_and(|folder| folder.ends_with("Backup")),
        schema: String::new(),
        tempo: None,
        key: None,
        problem: None,
        trailer: 0,
        path: path.clone(),
    };
    let bytes = match saved::bytes(file) {
        Ok(bytes) => bytes,
        // The drive may be back next time, and until then what was known still holds.
        Err(refusal) => {
            let known = store
                .get::<Entry>(FILES, [&path].into_iter())
                .ok()
                .and_then(|mut found| found.pop()?);
            let reason = refusal
                .message
                .trim_start_matches(path.as_str())
                .trim_start_matches([':', ' '])
                .to_owned();
            return Update::File(
                Box::new(known.unwrap_or(Entry { stamp: None, problem: Some(reason), ..entry })),
                None,
            );
        }
    };
    entry.trailer = bytes.last_chunk().copied().map_or(0, u64::from_le_bytes);
    let survey = catch_unwind(AssertUnwindSafe(|| {
        let document = setwright_als::survey(&bytes).map_err(|error| error.to_string())?;
        entry.schema =
            document.origin().and_then(|origin| origin.minor_version.clone()).unwrap_or_default();
        if document.is_newer() {
            return Err(format!(
                "it is from a newer Live, whose format {} is not known",
                entry.schema
            ));
        }
        entry.kind =
            if kind == FileKind::Set && !document.is_set() { FileKind::Preset } else { kind };
        Ok(Survey::of(&document))
    }));
    let survey = survey.unwrap_or_else(|_| Err("Setwright crashed on it".to_owned()));
    let survey = survey.map_err(|problem| entry.problem = Some(problem)).unwrap_or_default();
    Update::File(
        Box::new(Entry { tempo: survey.tempo, key: survey.key.clone(), ..entry }),
        Some(Box::new(survey)),
    )
}

/// Its folder and name. A copy of a project may have lost its empty `Ableton Project Info`.
fn project_of(file: &Path) -> (String, String) {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let folder = file.parent().unwrap_or(file);
    let (folder, name) = match folder.ancestors().find(|above| is_project(above)) {
        Some(project) => (project, name(project).trim_end_matches(" Project").to_owned()),
        None => {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            (
                folder.parent().filter(|_| folder.ends_with("Backup")).unwrap_or(folder),
                loose_name(&stem).to_owned(),
            )
        }
    };
    (folder.to_string_lossy().into_owned(), name)
}

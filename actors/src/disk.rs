//! What the stores and the installer have in common: replacing a file whole, and opening redb.

use std::error::Error;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use setwright_journal::{Check, stored_format};
use tempfile::NamedTempFile;

pub(crate) type Fallible<T> = Result<T, Box<dyn Error>>;

/// The older file stays whole until the new one is. A missing folder is made.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Ok(draft(path, bytes)?.persist(path).map(drop)?)
}

/// On the disk beside `path`, and gone again unless it is persisted.
pub fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// Asked before a store is opened, because opening it writes to it.
pub(crate) fn newer_format(store: &Path, ours: u64) -> Option<u64> {
    guarded(|| Ok(stored_format(store, Check::FormatOnly)?)).ok().filter(|format| *format > ours)
}

/// redb panics on some kinds of damage.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Fallible<T>) -> Fallible<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("its structure is broken".into()))
}

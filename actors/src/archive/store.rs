//! The archive's file. Each topic has a table, so a question reads only what it needs.
//!
//! A scan can make all of it again, so a damaged file is set aside and a new one begun.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition, WriteTransaction};
use serde::Serialize;
use serde::de::DeserializeOwned;
use setwright_archive::{Entry, Survey};
use setwright_set::{Code, Refusal};

use crate::disk::{Fallible, guarded, newer_format};

const FORMAT: u64 = 1;
const FILE: &str = "archive.redb";
const CACHE_BYTES: usize = 8 << 20;

/// Values are MessagePack, and keys are paths unless said otherwise.
pub type Table = TableDefinition<'static, &'static str, &'static [u8]>;
const META: Table = TableDefinition::new("meta");
pub const ROOTS: Table = TableDefinition::new("roots");
pub const FILES: Table = TableDefinition::new("files");
/// The size of each audio file.
pub const AUDIO: Table = TableDefinition::new("audio");
pub const USES: Table = TableDefinition::new("uses");
/// Keyed by [`chain_key`].
pub const CHAINS: Table = TableDefinition::new("chains");
pub const PALETTE: Table = TableDefinition::new("palette");
pub const FORMS: Table = TableDefinition::new("forms");
pub const SAMPLES: Table = TableDefinition::new("samples");
pub const PLAYING: Table = TableDefinition::new("playing");
const BY_PATH: [Table; 7] = [FILES, AUDIO, USES, PALETTE, FORMS, SAMPLES, PLAYING];

pub struct Store {
    database: Database,
    path: PathBuf,
    has_failed: AtomicBool,
}

pub enum Update {
    Root(String),
    /// Without a survey, what was known of the file stays.
    File(Box<Entry>, Option<Box<Survey>>),
    Audio(String, u64),
    Gone(String),
}

pub fn chain_key(path: &str, role: &str) -> String {
    format!("{path}\0{role}")
}

impl Store {
    pub fn open(home: &Path) -> Result<Store, Refusal> {
        let path = home.join(FILE);
        if let Some(format) = newer_format(&path, FORMAT) {
            return Err(Refusal::unsupported(format!(
                "the archive's index has format {format}, and this Setwright reads format {FORMAT}"
            ))
            .then("Use the newer Setwright that made it."));
        }
        let opened = guarded(|| open(&path)).or_else(|error| {
            let is_damage = match error.downcast_ref() {
                Some(redb::DatabaseError::Storage(redb::StorageError::Io(io))) => {
                    is_about_content(io)
                }
                Some(redb::DatabaseError::DatabaseAlreadyOpen) => false,
                _ => !error.is::<redb::CommitError>(),
            };
            if !is_damage || !path.is_file() {
                return Err(error);
            }
            tracing::warn!(%error, "the archive's index is damaged, and is begun anew");
            fs::rename(&path, path.with_extension("damaged"))?;
            guarded(|| open(&path))
        });
        let database = opened.map_err(|error| unusable(&path, &*error))?;
        Ok(Store { database, path, has_failed: AtomicBool::new(false) })
    }

    pub fn is_usable(&self) -> bool {
        !self.has_failed.load(Ordering::Relaxed) && self.path.is_file()
    }

    /// Each key's value, if it has one.
    pub fn get<T: DeserializeOwned>(
        &self,
        table: Table,
        keys: impl Iterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<Option<T>>, Refusal> {
        self.attempt(|| {
            let table = self.database.begin_read()?.open_table(table)?;
            keys.map(|key| {
                Ok(table
                    .get(key.as_ref())?
                    .map(|row| rmp_serde::from_slice(row.value()))
                    .transpose()?)
            })
            .collect()
        })
    }

    /// The rows that `is_wanted` picks by their key and their bytes.
    pub fn rows<T: DeserializeOwned>(
        &self,
        table: Table,
        mut is_wanted: impl FnMut(&str, &[u8]) -> bool,
    ) -> Result<Vec<(String, T)>, Refusal> {
        self.attempt(|| {
            let mut found = Vec::new();
            for row in self.database.begin_read()?.open_table(table)?.iter()? {
                let (key, value) = row?;
                if is_wanted(key.value(), value.value()) {
                    found.push((key.value().to_owned(), rmp_serde::from_slice(value.value())?));
                }
            }
            Ok(found)
        })
    }

    pub fn entries(&self) -> Result<Vec<Entry>, Refusal> {
        Ok(self.rows(FILES, |_, _| true)?.into_iter().map(|(_, entry)| entry).collect())
    }

    /// All or none.
    pub fn apply(&self, updates: Vec<Update>) -> Result<(), Refusal> {
        if updates.is_empty() {
            return Ok(());
        }
        self.attempt(|| {
            let transaction = self.database.begin_write()?;
            updates.into_iter().try_for_each(|update| update.write(&transaction))?;
            Ok(transaction.commit()?)
        })
    }

    fn attempt<T>(&self, work: impl FnOnce() -> Fallible<T>) -> Result<T, Refusal> {
        guarded(work).map_err(|error| {
            self.has_failed.store(true, Ordering::Relaxed);
            unusable(&self.path, &*error)
        })
    }
}

impl Update {
    fn write(self, transaction: &WriteTransaction) -> Fallible<()> {
        match self {
            Update::Root(path) => put(transaction, ROOTS, &path, &()),
            Update::Audio(path, size) => put(transaction, AUDIO, &path, &size),
            Update::Gone(path) => forget(transaction, &path),
            Update::File(entry, None) => put(transaction, FILES, &entry.path, &entry),
            Update::File(entry, Some(survey)) => {
                let path = &entry.path;
                forget(transaction, path)?;
                put(transaction, FILES, path, &entry)?;
                put(transaction, USES, path, &survey.uses)?;
                put(transaction, PALETTE, path, &survey.palette)?;
                put(transaction, SAMPLES, path, &survey.samples)?;
                put(transaction, PLAYING, path, &survey.playing)?;
                survey.form.iter().try_for_each(|form| put(transaction, FORMS, path, form))?;
                survey.chains.iter().try_for_each(|(role, chains)| {
                    put(transaction, CHAINS, &chain_key(path, role), chains)
                })
            }
        }
    }
}

fn put(
    transaction: &WriteTransaction,
    table: Table,
    key: &str,
    value: &impl Serialize,
) -> Fallible<()> {
    transaction.open_table(table)?.insert(key, &*rmp_serde::to_vec(value)?)?;
    Ok(())
}

fn forget(transaction: &WriteTransaction, path: &str) -> Fallible<()> {
    for table in BY_PATH {
        transaction.open_table(table)?.remove(path)?;
    }
    let (first, after) = (chain_key(path, ""), format!("{path}\u{1}"));
    Ok(transaction.open_table(CHAINS)?.retain_in(first.as_str()..after.as_str(), |_, _| false)?)
}

fn open(path: &Path) -> Fallible<Database> {
    let database = Database::builder()
        .set_cache_size(CACHE_BYTES)
        .set_check_integrity_on_open(true)
        .create(path)?;
    let transaction = database.begin_write()?;
    if transaction.open_table(META)?.get("format")?.is_some() {
        transaction.abort()?;
        return Ok(database);
    }
    put(&transaction, META, "format", &FORMAT)?;
    BY_PATH
        .into_iter()
        .chain([ROOTS, CHAINS])
        .try_for_each(|table| transaction.open_table(table).map(drop))?;
    transaction.commit()?;
    Ok(database)
}

fn is_about_content(error: &std::io::Error) -> bool {
    matches!(error.kind(), std::io::ErrorKind::InvalidData | std::io::ErrorKind::UnexpectedEof)
}

fn unusable(path: &Path, error: &dyn Error) -> Refusal {
    Refusal::new(
        Code::Internal,
        format!("the archive's index {} cannot be used: {error}", path.display()),
    )
    .then("Check that its drive has room, and try again; what was scanned before is kept.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_index_is_refused_untouched() {
        let home = tempfile::tempdir().unwrap();
        let Store { database, path, .. } = Store::open(home.path()).unwrap();
        let transaction = database.begin_write().unwrap();
        put(&transaction, META, "format", &(FORMAT + 1)).unwrap();
        transaction.commit().unwrap();
        drop(database);
        let written = fs::read(&path).unwrap();
        assert!(Store::open(home.path()).is_err_and(|it| it.message.contains("has format 2")));
        assert!(fs::read(&path).unwrap() == written);
    }
}

//! The journal's file. It is never started afresh by itself once it has existed: without it,
//! a repeated key could write twice and the producer's work could pass for ours.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use redb::{Database, ReadableTable, TableDefinition, WriteTransaction};
use serde::Serialize;
use serde::de::DeserializeOwned;
use setwright_set::{Code, Refusal};

use crate::questions::GetHead;
use crate::severable::Severable;
use crate::{Check, Head, Question, stored_format};

const FORMAT: u64 = 1;
const FILE: &str = "journal.redb";
/// Its presence tells a journal that has gone missing from one that was never made.
const WITNESS: &str = "journal.witness";
pub(crate) const CACHE_BYTES: usize = 2 << 20;

pub(crate) type Numbered = TableDefinition<'static, u64, &'static [u8]>;
pub(crate) type Named = TableDefinition<'static, &'static str, &'static [u8]>;

pub(crate) const META: Named = TableDefinition::new("meta");
pub(crate) const KEYS: Named = TableDefinition::new("keys");
pub(crate) const CLAIMS: Named = TableDefinition::new("claims");
pub(crate) const FILES: Named = TableDefinition::new("files");
pub(crate) const CHANGES: Numbered = TableDefinition::new("changes");
pub(crate) const INTENTS: Numbered = TableDefinition::new("intents");
pub(crate) const EXPERIMENTS: Numbered = TableDefinition::new("experiments");
pub(crate) const PLANS: Numbered = TableDefinition::new("plans");

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("is missing")]
    Missing,
    #[error("is damaged ({0})")]
    Damaged(String),
    #[error("has format {0}, from a newer Setwright; this one reads format {FORMAT}")]
    Newer(u64),
    #[error("cannot be used ({0})")]
    Io(String),
}

pub struct Journal {
    home: PathBuf,
    open: Option<Open>,
}

struct Open {
    database: Database,
    file: Severable,
    /// The file's size and time after our last use, to notice it being replaced under us.
    stamp: Option<(u64, SystemTime)>,
}

impl Journal {
    /// The file is opened at the first question, and again after any failure.
    pub fn new(home: &Path) -> Journal {
        Journal { home: home.to_owned(), open: None }
    }

    pub fn answer<Q: Question>(&mut self, question: &Q) -> Result<Q::Answer, Refusal> {
        // redb panics on some kinds of damage.
        let answered = catch_unwind(AssertUnwindSafe(|| self.try_answer(question)));
        answered
            .unwrap_or_else(|_| Err(JournalError::Damaged("its structure is broken".to_owned())))
            .map_err(|error| {
                self.open.iter().for_each(|open| open.file.sever());
                self.close();
                self.refusal(&error)
            })
    }

    pub fn close(&mut self) {
        if let Some(open) =
            self.open.as_ref().filter(|open| open.stamp != stamp(&self.home.join(FILE)))
        {
            open.file.sever();
        }
        let _ = catch_unwind(AssertUnwindSafe(|| self.open = None));
    }

    /// Lets a new journal begin. The old file, if any, is kept under the name that is returned.
    pub fn set_aside(home: &Path) -> std::io::Result<Option<PathBuf>> {
        let file = home.join(FILE);
        let kept = (1..)
            .map(|number| home.join(format!("journal.set-aside-{number}.redb")))
            .find(|path| !path.exists())
            .filter(|_| file.exists());
        if let Some(kept) = &kept {
            fs::rename(&file, kept)?;
        }
        if home.join(WITNESS).exists() {
            fs::remove_file(home.join(WITNESS))?;
        }
        Ok(kept)
    }

    fn try_answer<Q: Question>(&mut self, question: &Q) -> Result<Q::Answer, JournalError> {
        let path = self.home.join(FILE);
        if self.open.as_ref().is_some_and(|open| open.stamp != stamp(&path)) {
            self.close();
        }
        let open = self.open.take().map_or_else(|| self.open_file(&path), Ok)?;
        let open = self.open.insert(open);
        let transaction = Transaction(open.database.begin_write()?);
        let answer = question.ask(&transaction)?;
        if Q::WRITES {
            transaction.0.commit()?
        } else {
            transaction.0.abort()?
        }
        open.stamp = stamp(&path);
        Ok(answer)
    }

    fn open_file(&self, path: &Path) -> Result<Open, JournalError> {
        let witness = self.home.join(WITNESS);
        if !path.exists() {
            if witness.exists() {
                return Err(JournalError::Missing);
            }
            create(path)?;
        }
        match stored_format(path, Check::EveryPage)? {
            FORMAT => {}
            newer => return Err(JournalError::Newer(newer)),
        }
        let file = Severable::open(path)?;
        let database =
            Database::builder().set_cache_size(CACHE_BYTES).create_with_backend(file.clone())?;
        // A backup that is put in place would otherwise repeat ids that Live has already seen.
        let transaction = Transaction(database.begin_write()?);
        transaction.put(META, "head", &Head { tag: new_tag()?, ..GetHead.ask(&transaction)? })?;
        transaction.0.commit()?;
        if !witness.exists() {
            fs::write(witness, "Setwright keeps its journal in journal.redb, beside this file.\n")?;
        }
        Ok(Open { database, file, stamp: stamp(path) })
    }

    fn refusal(&self, error: &JournalError) -> Refusal {
        let message = format!(
            "the journal at {} {error}, so nothing can be written safely",
            self.home.join(FILE).display()
        );
        Refusal::new(Code::JournalUnavailable, message).then(match error {
            JournalError::Newer(_) => "Update Setwright.",
            JournalError::Io(_) => "Check that the disk has room and the folder can be written, then try again.",
            JournalError::Missing | JournalError::Damaged(_) => {
                "Put a backup of it in place, or run `setwright journal reset`: that keeps the file under another name and starts a new journal, from which earlier changes cannot be reverted."
            }
        })
    }
}

/// One letter longer than the script's own, so that the two never give out the same id.
fn new_tag() -> Result<String, JournalError> {
    let mut random = [0; 4];
    getrandom::fill(&mut random).map_err(|error| JournalError::Io(error.to_string()))?;
    Ok(random
        .map(|byte| char::from(b"bcdfghjkmnpqrstvwxz"[usize::from(byte % 19)]))
        .iter()
        .collect())
}

/// Under another name first, so that a crash never leaves half a journal.
fn create(path: &Path) -> Result<(), JournalError> {
    let unfinished = path.with_extension("new");
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(&unfinished, [])?;
    let database = Database::create(&unfinished)?;
    let transaction = Transaction(database.begin_write()?);
    transaction.put(META, "format", &FORMAT)?;
    transaction.put(
        META,
        "head",
        &Head { tag: String::new(), next_change: 1, next_plan: 1, unsettled: Vec::new() },
    )?;
    transaction.0.commit()?;
    drop(database);
    Ok(fs::rename(unfinished, path)?)
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    // Windows updates the time of an open file lazily, but also lets nobody else change it.
    Some((
        metadata.len(),
        if cfg!(windows) { SystemTime::UNIX_EPOCH } else { metadata.modified().ok()? },
    ))
}

/// Records are MessagePack with field names, so that a later release can add fields.
pub struct Transaction(pub(crate) WriteTransaction);

impl Transaction {
    pub(crate) fn get<K: redb::Key + 'static, T: DeserializeOwned>(
        &self,
        table: TableDefinition<K, &'static [u8]>,
        key: K::SelfType<'_>,
    ) -> Result<Option<T>, JournalError> {
        self.0.open_table(table)?.get(key)?.map(|bytes| decode(bytes.value())).transpose()
    }

    pub(crate) fn put<K: redb::Key + 'static>(
        &self,
        table: TableDefinition<K, &'static [u8]>,
        key: K::SelfType<'_>,
        record: &impl Serialize,
    ) -> Result<(), JournalError> {
        let bytes =
            rmp_serde::to_vec_named(record).map_err(|error| JournalError::Io(error.to_string()))?;
        self.0.open_table(table)?.insert(key, bytes.as_slice())?;
        Ok(())
    }
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, JournalError> {
    rmp_serde::from_slice(bytes).map_err(|error| JournalError::Damaged(error.to_string()))
}

impl From<std::io::Error> for JournalError {
    fn from(error: std::io::Error) -> JournalError {
        use std::io::ErrorKind::{InvalidData, UnexpectedEof};
        match error.kind() {
            InvalidData | UnexpectedEof => {
                JournalError::Damaged("it is cut short, or is no journal".to_owned())
            }
            _ => JournalError::Io(error.to_string()),
        }
    }
}

macro_rules! from_redb {
    ($($error:ident),*) => {$(
        impl From<redb::$error> for JournalError {
            fn from(error: redb::$error) -> JournalError {
                match redb::Error::from(error) {
                    redb::Error::Io(error) => error.into(),
                    error @ redb::Error::DatabaseAlreadyOpen => JournalError::Io(error.to_string()),
                    error => JournalError::Damaged(error.to_string()),
                }
            }
        }
    )*};
}

from_redb!(DatabaseError, TransactionError, TableError, StorageError, CommitError);

//! The format version of a store on redb, read without changing a byte of the file.

use std::path::Path;

use redb::{Database, ReadableDatabase, ReadableTable};

use crate::JournalError;
use crate::rehearsal::Rehearsal;
use crate::store::{CACHE_BYTES, META, decode};

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    FormatOnly,
    EveryPage,
}

/// Every store keeps it in its table `meta`, under `format`, as MessagePack.
pub fn stored_format(path: &Path, check: Check) -> Result<u64, JournalError> {
    let database = Database::builder()
        .set_cache_size(CACHE_BYTES)
        .set_check_integrity_on_open(check == Check::EveryPage)
        .create_with_backend(Rehearsal::of(path)?)?;
    let meta = database.begin_read()?.open_table(META)?;
    let stored = meta.get("format")?;
    decode(stored.ok_or(JournalError::Damaged("it has no format version".to_owned()))?.value())
}

//! A journal that a release wrote opens whole: no field of any record is dropped or altered.

use std::fs::File;
use std::path::Path;

use flate2::read::GzDecoder;
use redb::{Database, Key, ReadableDatabase, ReadableTable, TableDefinition, TableHandle};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use setwright_journal::experiments::Experiment;
use setwright_journal::questions::{GetHead, KeyUse};
use setwright_journal::surfaces::Bookmark;
use setwright_journal::{Change, FileNotes, Head, Intent, Journal, Look, SavedPlan};
use setwright_plan::{Backlog, Claim};

/// Today's record may have more fields.
fn holds(today: &Value, stored: &Value) -> bool {
    match (today, stored) {
        (Value::Object(today), Value::Object(stored)) => {
            stored.iter().all(|(key, value)| today.get(key).is_some_and(|own| holds(own, value)))
        }
        (Value::Array(today), Value::Array(stored)) => {
            today.len() == stored.len()
                && today.iter().zip(stored).all(|(own, value)| holds(own, value))
        }
        _ => today == stored,
    }
}

fn survives<T: Serialize + DeserializeOwned>(bytes: &[u8]) {
    let again = rmp_serde::to_vec_named(&rmp_serde::from_slice::<T>(bytes).unwrap()).unwrap();
    let [today, stored] = [&again[..], bytes].map(|bytes| rmp_serde::from_slice(bytes).unwrap());
    assert!(holds(&today, &stored), "{stored}\nis read as\n{today}");
}

fn every_row_survives<K: Key + 'static, T: Serialize + DeserializeOwned>(
    database: &Database,
    name: &str,
) {
    let table =
        database.begin_read().unwrap().open_table(TableDefinition::<K, &[u8]>::new(name)).unwrap();
    let rows = table.iter().unwrap().map(|row| survives::<T>(row.unwrap().1.value())).count();
    assert!(rows > 0, "the released journal has no {name}");
}

#[test]
fn the_journal_of_format_1_opens_whole() {
    let home = tempfile::tempdir().unwrap();
    let packed =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/released/home-1/journal.redb.gz");
    let file = home.path().join("journal.redb");
    std::io::copy(
        &mut GzDecoder::new(File::open(packed).unwrap()),
        &mut File::create(&file).unwrap(),
    )
    .unwrap();
    assert_eq!(Journal::new(home.path()).answer(&GetHead).unwrap().unsettled.len(), 1);

    let database = Database::open(&file).unwrap();
    every_row_survives::<u64, Change>(&database, "changes");
    every_row_survives::<u64, Intent>(&database, "intents");
    every_row_survives::<u64, SavedPlan>(&database, "plans");
    every_row_survives::<u64, Experiment>(&database, "experiments");
    every_row_survives::<&str, KeyUse>(&database, "keys");
    every_row_survives::<&str, Claim>(&database, "claims");
    every_row_survives::<&str, FileNotes>(&database, "files");
    let reading = database.begin_read().unwrap();
    let tables: Vec<String> =
        reading.list_tables().unwrap().map(|it| it.name().to_owned()).collect();
    assert_eq!(tables.len(), 8, "one of {tables:?} is not checked");
    let meta = reading.open_table(TableDefinition::<&str, &[u8]>::new("meta")).unwrap();
    let row = |key| meta.get(key).unwrap().unwrap().value().to_vec();
    survives::<Head>(&row("head"));
    survives::<Backlog>(&row("backlog"));
    survives::<Look>(&row("look"));
    survives::<Bookmark>(&row("bookmark"));
}

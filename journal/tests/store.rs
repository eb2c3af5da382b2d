//! The journal's file: what survives, and what is refused.

use std::fs;
use std::path::Path;

use redb::{Database, TableDefinition};
use setwright_journal::questions::{GetHead, GetPlan, PLANS_KEPT, SavePlans};
use setwright_journal::{Journal, Prepared};
use setwright_plan::Plan;
use setwright_set::Code;

fn plan(tool: &str) -> Prepared {
    Prepared {
        run: "run".to_owned(),
        tool: tool.to_owned(),
        plan: Plan::default(),
        reverting: None,
        file: None,
        trial: None,
    }
}

fn home_with_a_plan() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    assert_eq!(Journal::new(home.path()).answer(&SavePlans(vec![plan("first")])), Ok(1));
    home
}

fn first_plan(home: &Path) -> Result<Option<String>, Code> {
    Journal::new(home)
        .answer(&GetPlan(1))
        .map(|saved| saved.map(|saved| saved.prepared.tool))
        .map_err(|refusal| refusal.code)
}

#[test]
fn records_survive_reopening_and_only_the_latest_plans_are_kept() {
    let home = home_with_a_plan();
    assert_eq!(first_plan(home.path()), Ok(Some("first".to_owned())));
    Journal::new(home.path()).answer(&SavePlans(vec![plan("later"); PLANS_KEPT as usize])).unwrap();
    assert_eq!(first_plan(home.path()), Ok(None));
}

#[test]
fn damage_anywhere_gives_a_refusal_or_the_right_record_and_the_file_is_left_as_it_was() {
    let home = home_with_a_plan();
    let file = home.path().join("journal.redb");
    let whole = fs::read(&file).unwrap();
    let used = whole
        .chunks(8)
        .enumerate()
        .filter(|(_, bytes)| bytes.iter().any(|byte| *byte != 0))
        .map(|(index, _)| index * 8);
    let used: Vec<usize> = used.collect();
    let mut refusals = 0;
    for start in used.iter().step_by(used.len() / 60 + 1) {
        let mut damaged = whole.clone();
        damaged[*start..start + 8].iter_mut().for_each(|byte| *byte ^= 0x5a);
        fs::write(&file, &damaged).unwrap();
        match first_plan(home.path()) {
            Ok(tool) => assert_eq!(tool.as_deref(), Some("first"), "at byte {start}"),
            Err(code) => {
                assert_eq!(code, Code::JournalUnavailable);
                assert!(
                    fs::read(&file).unwrap() == damaged,
                    "damage at byte {start} was written over"
                );
                refusals += 1;
            }
        }
    }
    assert!(refusals > 0);
}

#[test]
fn a_missing_journal_is_replaced_only_when_asked() {
    let home = home_with_a_plan();
    fs::remove_file(home.path().join("journal.redb")).unwrap();
    assert_eq!(first_plan(home.path()), Err(Code::JournalUnavailable));
    assert_eq!(Journal::set_aside(home.path()).unwrap(), None);
    assert_eq!(first_plan(home.path()), Ok(None));
}

#[test]
fn a_journal_from_a_newer_release_is_refused_untouched() {
    let home = home_with_a_plan();
    let file = home.path().join("journal.redb");
    let database = Database::open(&file).unwrap();
    let transaction = database.begin_write().unwrap();
    let meta = TableDefinition::<&str, &[u8]>::new("meta");
    transaction
        .open_table(meta)
        .unwrap()
        .insert("format", rmp_serde::to_vec(&2).unwrap().as_slice())
        .unwrap();
    transaction.commit().unwrap();
    drop(database);
    let written = fs::read(&file).unwrap();
    let refusal = Journal::new(home.path()).answer(&GetHead).unwrap_err();
    assert!(refusal.message.contains("newer"), "{refusal}");
    assert!(fs::read(&file).unwrap() == written);
}

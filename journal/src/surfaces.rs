//! Changes that surfaces made. They have happened by the time that they are recorded.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use setwright_plan::Backlog;

use crate::questions::{GetChange, GetHead, enter, put_newest};
use crate::store::{META, Transaction};
use crate::{Change, JournalError, Question};

/// A ride that is older than so many other changes goes on as a new one.
const RIDES_KEPT: usize = 512;

/// How much of the script's ledger the journal has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub run: String,
    pub revision: u64,
    /// The latest entries' serials, each with its change.
    changes: VecDeque<(u64, u64)>,
}

#[derive(Serialize)]
pub struct GetBookmark;

impl Question for GetBookmark {
    type Answer = Bookmark;
    const NAME: &'static str = "bookmark in the ledger";

    fn ask(&self, journal: &Transaction) -> Result<Bookmark, JournalError> {
        Ok(journal.get(META, "bookmark")?.unwrap_or_default())
    }
}

/// An entry that was recorded before is a ride that went on, and replaces its change.
#[derive(Serialize)]
pub struct Record {
    pub run: String,
    pub revision: u64,
    /// By serial. Numbers and times are given here.
    pub changes: Vec<(u64, Change)>,
    pub backlog: Backlog,
}

impl Question for Record {
    type Answer = ();
    const NAME: &'static str = "record what surfaces did";
    const WRITES: bool = true;

    fn ask(&self, journal: &Transaction) -> Result<(), JournalError> {
        enter(journal, &self.run)?;
        let mut head = GetHead.ask(journal)?;
        let mut known = Some(GetBookmark.ask(journal)?)
            .filter(|bookmark| bookmark.run == self.run)
            .unwrap_or_default()
            .changes;
        for (serial, change) in &self.changes {
            let earlier = known.iter().rfind(|(other, _)| other == serial);
            let earlier = earlier.map(|(_, number)| GetChange(*number).ask(journal)).transpose()?;
            let number = match earlier.flatten().filter(|it| it.reverted_by.is_none()) {
                Some(earlier) => earlier.number,
                None if change.effects.is_empty() => continue,
                None => {
                    known.push_back((*serial, head.next_change));
                    head.next_change += 1;
                    head.next_change - 1
                }
            };
            let mut change = Change { number, ..change.clone() };
            change.receipt.change = Some(format!("c{number}"));
            put_newest(journal, change)?;
        }
        known.drain(..known.len().saturating_sub(RIDES_KEPT));
        let bookmark = Bookmark { run: self.run.clone(), revision: self.revision, changes: known };
        journal.put(META, "bookmark", &bookmark)?;
        journal.put(META, "backlog", &self.backlog)?;
        journal.put(META, "head", &head)
    }
}

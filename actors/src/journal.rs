//! The Journal actor: the one owner of the journal's file and of the event log.

use std::io;
use std::path::Path;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, ready};
use setwright_journal::events::{Entry, EventLog};
use setwright_journal::{Journal, Question};
use setwright_set::Refusal;

use crate::bus::{Serve, Service};

pub struct JournalKeeper {
    journal: Journal,
    log: EventLog,
}

pub struct Ask<Q>(pub Q);

/// Closes the file cleanly, which spares the next engine a repair.
pub struct Close;

impl JournalKeeper {
    pub fn new(home: &Path, log_cap_bytes: u64) -> JournalKeeper {
        JournalKeeper { journal: Journal::new(home), log: EventLog::new(home, log_cap_bytes) }
    }
}

impl Service for JournalKeeper {
    const NAME: &'static str = "Journal";
    const CAPACITY: usize = 128;
    const IS_SERIAL: bool = true;
}

impl<Q: Question> Serve<Ask<Q>> for JournalKeeper {
    type Reply = Result<Q::Answer, Refusal>;

    fn serve(&mut self, Ask(question): Ask<Q>) -> LocalBoxFuture<'static, Self::Reply> {
        ready(self.journal.answer(&question)).boxed_local()
    }
}

impl Serve<Entry> for JournalKeeper {
    type Reply = io::Result<()>;

    fn serve(&mut self, entry: Entry) -> LocalBoxFuture<'static, Self::Reply> {
        ready(self.log.append(&entry)).boxed_local()
    }
}

impl Serve<Close> for JournalKeeper {
    type Reply = ();

    fn serve(&mut self, _: Close) -> LocalBoxFuture<'static, ()> {
        self.journal.close();
        ready(()).boxed_local()
    }
}

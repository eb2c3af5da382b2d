//! The durable record of changes, and the log of events for replay.

pub mod events;
pub mod experiments;
#[cfg(test)]
#[path = "../../tests/fuzzer/mod.rs"]
mod fuzzer;
pub mod questions;
mod records;
mod rehearsal;
mod severable;
mod store;
pub mod surfaces;

pub use questions::Question;
pub use records::{
    Change, FileNotes, FileWrite, Head, Intent, Key, Look, Prepared, Reverting, SavedPlan,
};
pub use store::{Journal, JournalError};

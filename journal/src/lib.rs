//! The durable record of changes, and the log of events for replay.

mod clock;
pub mod events;
pub mod experiments;
mod format;
#[cfg(test)]
#[path = "../../tests/fuzzer/mod.rs"]
mod fuzzer;
pub mod questions;
mod records;
mod rehearsal;
mod severable;
mod store;
pub mod surfaces;

pub use clock::unix_time;
pub use format::{Check, stored_format};
pub use questions::Question;
pub use records::{
    Change, FileNotes, FileWrite, Head, Intent, Key, Look, Prepared, Reverting, SavedPlan,
    TrackPart,
};
pub use store::{Journal, JournalError};

//! The audit, on sets that are built in memory.

mod build;
mod gaps;
mod moves;
mod silence;
mod song;

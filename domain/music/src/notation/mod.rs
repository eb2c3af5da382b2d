//! The text form of notes, which `docs/notation.md` describes.
//!
//! Whatever [`format`] writes, [`parse`] reads back as the same notes.

mod chord;
mod drums;
mod pitches;
mod read;
mod write;

pub use chord::pitches as chord_pitches;
pub use drums::{DrumRole, Pad, drum_role};
pub use pitches::parse_pitches;
pub use read::{MAX_NOTES, Padless, parse, parse_for_kit};
pub use write::format;

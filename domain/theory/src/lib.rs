//! Keys, chords, voice leading, motifs and grooves, and the tables of evidence about them.
//!
//! It knows notes and nothing of a Set. `docs/theory.md` gives the methods and their accuracy.

mod chord;
mod groove;
mod harmony;
mod key;
mod motif;
mod numeral;
pub mod tables;
pub mod voices;

pub use chord::Chord;
pub use groove::{Groove, Hit, STEPS, Voice};
pub use harmony::Harmony;
pub use key::{Key, KeyGuess, PitchClasses, spelled};
pub use motif::{Motif, motifs};
pub use numeral::parse_progression;

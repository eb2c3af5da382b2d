//! Judging and changing a mix by its sound. Tracks are known by their ids, so no name has a say.

mod aim;
mod cast;
pub mod contest;
mod fault;
mod latitude;
mod mix;
pub(crate) mod options;
mod reference;
mod sample;
mod search;
mod sound;
mod stretch;
mod treat;

pub use aim::{Aim, Goal, Guard, Reading, Verdict};
pub use cast::Cast;
pub use fault::{Diagnosis, Fault, Focus, diagnose};
pub use latitude::Latitude;
pub use options::{tenths, way_of};
pub use sample::sample_fit;
pub use search::{Attempt, Proposal};
pub use setwright_dsp::sketch::Treatment;
pub use stretch::Stretch;
pub use treat::requests;

use setwright_dsp::sketch::Thirds;

pub(crate) const WHOLE: Thirds = 0..=30;
/// Up to 140 Hz, up to 4.5 kHz, and the rest.
pub(crate) const LOWS: Thirds = 0..=8;
pub(crate) const MIDS: Thirds = 9..=23;
pub(crate) const HIGHS: Thirds = 24..=30;
pub(crate) const ABOVE_LOWS: Thirds = 9..=30;

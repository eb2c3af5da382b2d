//! Beats, bars, pitch, scales, curves, and the notation and reshaping of notes. Knows nothing of
//! Live's objects.

mod beats;
pub mod curve;
mod error;
mod length;
mod meter;
pub mod notation;
mod note;
mod pitch;
mod position;
mod random;
pub mod reshape;
mod scale;
mod text;
mod wording;

pub use beats::{Beats, Span};
pub use error::ParseError;
pub use meter::{Meter, MeterMap};
pub use note::{Note, sort_notes};
pub use pitch::{parse_pitch, parse_pitch_class, pitch_class_name, pitch_name};
pub use random::Dice;
pub use scale::{SCALE_NAMES, Scale};
pub use text::{decoded, excerpt, near_matches, quote, squeeze, trimmed_decimal, words};
pub use wording::{capitalized, counted};

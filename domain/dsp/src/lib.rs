//! Audio in, measurements out. It takes samples and readers, and knows no paths or clocks.

mod audio;
pub mod bands;
mod biquad;
mod decibels;
pub mod decode;
mod measurement;
mod meter;
pub mod mix;
pub mod musical;
pub mod reference;
pub mod sketch;
mod statistics;
pub mod stems;
mod transform;
mod wav;

pub use audio::Audio;
pub use bands::FrequencyRange;
pub use decode::{Damage, DecodeError, Decoded, Decoder, Format, Source, Tags, decode};
pub use measurement::Measurement;
pub use meter::{
    Band, Clipping, Gap, Image, Meter, Resonance, Silence, Spectrum, Stereo, StereoBand, Third,
    Timeline, measure, measure_samples, measure_watched,
};
pub use wav::{WavEncoding, write_wav};

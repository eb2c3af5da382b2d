//! Audio files to samples, recognised by content and read a block at a time.
//!
//! A file that cannot be read at all is an error. One that can be read in part gives that part,
//! and its [`Damage`].

mod chunks;
mod compressed;
mod error;
mod pcm;
mod tags;
mod wrapping;

use std::io::{Read, Seek, SeekFrom};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Audio;
pub use error::{Damage, DecodeError};
pub use tags::Tags;

pub const SAMPLE_RATES: RangeInclusive<u32> = 4_000..=768_000;
pub const MAX_CHANNELS: usize = 64;
/// What [`decode`] will hold in memory: 1 GiB, or 46 minutes of stereo at 48 kHz.
pub const MAX_SAMPLES_IN_MEMORY: usize = 1 << 28;

/// Anything to read a file from. Symphonia asks for `Send` and `Sync`.
pub trait Source: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Source for T {}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format {
    /// `wav`, `rf64`, `aiff`, `aifc`, `flac`, `mp3`, `ogg`, `mp4`, `aac` or `raw`.
    pub container: String,
    /// In ffmpeg's words, such as `pcm_s24le` or `vorbis`.
    pub codec: String,
    pub sample_rate: u32,
    pub channels: usize,
    /// None for a lossy codec.
    pub bits: Option<u32>,
    /// The speakers, as the bits of WAVE's `dwChannelMask`; 0 where the file does not say.
    pub channel_mask: u32,
}

impl Format {
    /// For samples that come from no file.
    pub fn of_samples(sample_rate: u32, channels: usize) -> Self {
        let (container, codec) = ("raw".to_owned(), "pcm_f32le".to_owned());
        Self { container, codec, sample_rate, channels, bits: Some(32), channel_mask: 0 }
    }
}

/// A whole file.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoded {
    pub audio: Audio,
    pub format: Format,
    pub tags: Tags,
    /// Empty unless the audio is partial.
    pub damage: Vec<Damage>,
}

/// Reads a whole file into memory. A [`Decoder`] takes files of any length.
pub fn decode(source: impl Source) -> Result<Decoded, DecodeError> {
    let mut decoder = Decoder::open(source)?;
    let (format, tags) = (decoder.format.clone(), decoder.tags.clone());
    let mut channels = vec![Vec::new(); format.channels];
    while let Some(block) = decoder.next_block() {
        if (channels[0].len() + block[0].len()) * block.len() > MAX_SAMPLES_IN_MEMORY {
            return Err(DecodeError::TooLong);
        }
        channels.iter_mut().zip(block).for_each(|(all, more)| all.extend(more));
    }
    let audio = Audio { sample_rate: format.sample_rate, channels };
    Ok(Decoded { audio, format, tags, damage: decoder.finish()? })
}

pub struct Decoder<'a> {
    format: Format,
    tags: Tags,
    stream: Box<dyn Stream + 'a>,
    block: Vec<Vec<f32>>,
    has_ended: bool,
    frames: u64,
    invalid_samples: u64,
    damage: Vec<Damage>,
}

trait Stream: Send {
    /// Replaces `block` with the next frames. False at the end, having noted any damage.
    fn read(&mut self, block: &mut Vec<Vec<f32>>, damage: &mut Vec<Damage>) -> bool;

    /// How many frames are expected in all, where the file says.
    fn expected_frames(&self) -> Option<u64>;

    /// An encoder's lead-in and padding are among the frames.
    fn is_padded(&self) -> bool {
        false
    }
}

impl<'a> Decoder<'a> {
    pub fn open(mut source: impl Source + 'a) -> Result<Self, DecodeError> {
        let length = source.seek(SeekFrom::End(0))?;
        if length == 0 {
            return Err(DecodeError::Empty);
        }
        let mut source: Box<dyn Source + 'a> = Box::new(source);
        let (format, tags, stream): (_, _, Box<dyn Stream + 'a>) =
            match chunks::read(&mut *source, length)? {
                Some(header) => {
                    check(header.format.sample_rate, header.format.channels)?;
                    let stream = pcm::Pcm::new(source, &header)?;
                    (header.format, header.tags, Box::new(stream))
                }
                None => {
                    let (format, tags, stream) = compressed::open(source, length)?;
                    check(format.sample_rate, format.channels)?;
                    (format, tags, Box::new(stream))
                }
            };
        let block = vec![Vec::new(); format.channels];
        let damage = Vec::new();
        Ok(Self {
            format,
            tags,
            stream,
            block,
            has_ended: false,
            frames: 0,
            invalid_samples: 0,
            damage,
        })
    }

    pub fn format(&self) -> &Format {
        &self.format
    }

    pub fn tags(&self) -> &Tags {
        &self.tags
    }

    /// Whether the frames read so far are all of the original's, and no more.
    pub(crate) fn has_true_length(&self) -> bool {
        self.damage.is_empty() && !self.stream.is_padded()
    }

    /// How much has been read, from 0 to 1, where the file states its length.
    pub fn progress(&self) -> Option<f64> {
        let expected = self.stream.expected_frames().filter(|frames| *frames > 0)?;
        Some((self.frames as f64 / expected as f64).min(1.0))
    }

    /// The next frames, one list for each channel: never empty, and every sample finite.
    pub fn next_block(&mut self) -> Option<&[Vec<f32>]> {
        self.has_ended = self.has_ended || !self.stream.read(&mut self.block, &mut self.damage);
        if self.has_ended {
            return None;
        }
        self.frames += self.block[0].len() as u64;
        if !self.format.codec.starts_with("pcm_s") {
            self.invalid_samples += self.block.iter_mut().map(|each| mend(each)).sum::<u64>();
        }
        Some(&self.block)
    }

    /// What was wrong with the part that was read. An error if it held no audio at all.
    pub fn finish(mut self) -> Result<Vec<Damage>, DecodeError> {
        if let (0, Some(damage)) = (self.frames, self.damage.first()) {
            return Err(DecodeError::damaged(damage));
        }
        self.damage.extend(Damage::of_samples(self.invalid_samples, self.frames, &self.format)?);
        Ok(self.damage)
    }
}

pub(crate) fn check(sample_rate: u32, channels: usize) -> Result<(), DecodeError> {
    let what = if !SAMPLE_RATES.contains(&sample_rate) {
        let (low, high) = SAMPLE_RATES.into_inner();
        format!("a sample rate of {sample_rate} Hz, outside {low} to {high}")
    } else if !(1..=MAX_CHANNELS).contains(&channels) {
        format!("{channels} channels, outside 1 to {MAX_CHANNELS}")
    } else {
        return Ok(());
    };
    Err(DecodeError::Unsupported { what })
}

/// Silences and counts what cannot be sound: NaN, infinity, and anything over +120 dBFS, whose
/// square could overflow. Below -300 dBFS is silenced too, because subnormal squares are slow.
pub(crate) fn mend(samples: &mut [f32]) -> u64 {
    let mut invalid = 0u32;
    for sample in samples {
        let is_valid = sample.abs() <= 1e6;
        invalid += u32::from(!is_valid);
        *sample = if is_valid & (sample.abs() >= 1e-15) { *sample } else { 0.0 };
    }
    invalid.into()
}

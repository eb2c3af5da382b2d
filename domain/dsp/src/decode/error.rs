//! Why a file gave no audio, or only part of it.

use serde::{Deserialize, Serialize};

use super::{Format, MAX_SAMPLES_IN_MEMORY};

const EXPORT: &str = "Copy or export the file again";
const CHOOSE: &str = "Give a WAV, AIFF, FLAC, MP3, Ogg Vorbis or AAC file";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the file is empty. If it is in cloud storage, download it first. {EXPORT}")]
    Empty,
    #[error("not an audio file that Setwright knows. {CHOOSE}")]
    NotAudio,
    #[error("unsupported audio: {what}. {CHOOSE}")]
    Unsupported { what: String },
    #[error("the audio file is damaged: {cause}. {EXPORT}")]
    Damaged { cause: String },
    #[error("the file has a header but no samples. {EXPORT}")]
    NoSamples,
    #[error("every sample is NaN, infinite or out of range. Look for a faulty plug-in. {EXPORT}")]
    NoValidSamples,
    #[error(
        "the file is too long to hold in memory: the limit is {} million samples. Cut it shorter",
        MAX_SAMPLES_IN_MEMORY / 1_000_000
    )]
    TooLong,
    #[error("the file could not be read: {cause}")]
    Unreadable { cause: String },
}

impl DecodeError {
    pub(super) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged { cause: cause.to_string() }
    }
}

impl From<std::io::Error> for DecodeError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::damaged("it stops inside its header"),
            _ => Self::Unreadable { cause: error.to_string() },
        }
    }
}

/// Why a result is partial.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Damage {
    #[error("it is truncated, with {frames} of the {declared} frames that its header states")]
    Truncated { frames: u64, declared: u64 },
    #[error("its header was never finished, so it was read to its end")]
    UnfinishedHeader,
    #[error("{bytes} bytes follow the length that its header states, and were not read")]
    UnreadBytes { bytes: u64 },
    #[error("it holds {frames} frames, though its header states {declared}")]
    LongerThanDeclared { frames: u64, declared: u64 },
    #[error("{count} packets could not be decoded and were left out")]
    BadPackets { count: u64 },
    #[error("audio is missing in {count} places, and what follows comes early")]
    Holes { count: u64 },
    #[error("{bytes} bytes of it are neither audio nor tags, so some audio may be missing")]
    StrayBytes { bytes: u64 },
    #[error("{count} samples are NaN, infinite or out of range, and count as silence")]
    InvalidSamples { count: u64 },
    #[error("reading stopped after {frames} frames ({cause})")]
    Stopped { frames: u64, cause: String },
}

impl Damage {
    /// The verdict on a stream in which `invalid` samples were silenced.
    pub(crate) fn of_samples(
        invalid: u64,
        frames: u64,
        format: &Format,
    ) -> Result<Option<Self>, DecodeError> {
        if frames == 0 {
            Err(DecodeError::NoSamples)
        } else if invalid == frames * format.channels as u64 {
            Err(DecodeError::NoValidSamples)
        } else {
            Ok((invalid > 0).then_some(Self::InvalidSamples { count: invalid }))
        }
    }
}

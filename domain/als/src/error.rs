//! Why a file could not be read. Each message gives the cause, the place and the next step.

use setwright_music::excerpt;

use crate::limits::{MAX_DEPTH, MAX_ELEMENTS, MAX_OBJECTS, MAX_XML_BYTES};

const RESTORE: &str = "Copy the file again, or use a version from the project's Backup folder";
const EXPORT: &str = "Copy or export the file again";
const CHOOSE: &str = "Give an .als, .alc, .adg, .adv or .mid file";
const SPLIT: &str = "If it is real work, save it from Live in smaller parts";

/// Lines count from 1 and bytes from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("the file is empty. If it is in cloud storage, download it first. {RESTORE}")]
    Empty,
    #[error("not a Live file or a MIDI file: {found}. {CHOOSE}")]
    NotLive { found: String },
    #[error("this Live file holds {holds}, not a set, a clip or a device preset. {CHOOSE}")]
    Unsupported { holds: String },
    #[error("the file is truncated: its gzip data stops at byte {byte}. {RESTORE}")]
    TruncatedGzip { byte: usize },
    #[error("the file is damaged: its gzip data is invalid near byte {byte}. {RESTORE}")]
    DamagedGzip { byte: usize },
    #[error("the file is damaged: it does not match the gzip checksum at byte {byte}. {RESTORE}")]
    BadChecksum { byte: usize },
    #[error("the file is truncated: its XML stops at line {line}, inside {inside}. {RESTORE}")]
    TruncatedXml { line: usize, inside: String },
    #[error("the file is damaged: its XML is malformed at line {line} ({cause}). {RESTORE}")]
    MalformedXml { line: usize, cause: String },
    #[error("the MIDI file is truncated: it stops at byte {byte}, inside {inside}. {EXPORT}")]
    TruncatedMidi { byte: usize, inside: String },
    #[error("the MIDI file is damaged: {cause} at byte {byte}. {EXPORT}")]
    DamagedMidi { byte: usize, cause: String },
    #[error("the file is too large: the limit is {} MB. {SPLIT}", limit / 1_000_000)]
    FileTooLarge { limit: u64 },
    #[error(
        "the file is too large: by byte {byte} it inflates past the limit of {} MB. {SPLIT}",
        MAX_XML_BYTES / 1_000_000
    )]
    InflatesTooFar { byte: usize },
    #[error("the XML is nested past the limit of {MAX_DEPTH} levels at line {line}. {RESTORE}")]
    TooDeep { line: usize },
    #[error("the XML passes the limit of {MAX_ELEMENTS} elements at line {line}. {SPLIT}")]
    TooManyElements { line: usize },
    #[error(
        "the file has {count} tracks, clips, devices and locators; the limit is {MAX_OBJECTS}. {SPLIT}"
    )]
    TooManyObjects { count: usize },
}

impl ReadError {
    /// It passed one of the limits, and may or may not be damaged.
    pub fn is_too_large(&self) -> bool {
        matches!(
            self,
            ReadError::FileTooLarge { .. }
                | ReadError::InflatesTooFar { .. }
                | ReadError::TooDeep { .. }
                | ReadError::TooManyElements { .. }
                | ReadError::TooManyObjects { .. }
        )
    }
}

/// An element's name as a message shows it.
pub(crate) fn tag(name: &str) -> String {
    format!("<{}>", excerpt(name, 60))
}

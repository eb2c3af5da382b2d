//! Live's saved files and MIDI files, from bytes to a Set, and edits spliced into a set's text.
//!
//! A file is recognised by its content. One that is damaged or too large is a [`ReadError`]; one
//! that is merely odd gives a Set and warnings.

mod automation;
mod catalogue;
mod clips;
mod container;
mod devices;
pub mod edit;
mod error;
mod file_ref;
mod limits;
mod live_set;
mod midi;
pub mod midi_export;
pub mod parameters;
mod preset;
mod racks;
mod reader;
mod smf;
mod structure;
pub mod summary;
mod tracks;
mod xml;

use std::collections::{BTreeMap, HashMap};

use setwright_set::{Id, Sample, Set};

pub use container::Packing;
pub use error::ReadError;
pub use file_ref::Fingerprint;
pub use limits::MAX_FILE_BYTES;
pub use structure::Breach;
pub use summary::Summary;

use racks::DeviceNode;
use reader::{Detail, Reader};
use summary::{Contents, Origin};
use xml::{Node, Tree};

/// A file that was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// For a preset, one track that holds the device. For a MIDI file, one track and one
    /// Arrangement clip for each of the file's tracks that has notes.
    pub set: Set,
    /// What was odd about the file, and what was made of it.
    pub warnings: Vec<String>,
    pub fingerprints: BTreeMap<Sample, Fingerprint>,
    /// What in a set's structure Live is reported to refuse.
    pub breaches: Vec<Breach>,
    contents: Contents,
    offsets: HashMap<Id, usize>,
}

impl Document {
    /// A Live Set or a Live Clip, as opposed to a preset or a MIDI file.
    pub fn is_set(&self) -> bool {
        matches!(self.contents, Contents::Set(_))
    }

    /// Which Live saved it; nothing for a MIDI file.
    pub fn origin(&self) -> Option<&Origin> {
        match &self.contents {
            Contents::Set(set) => Some(&set.origin),
            Contents::Preset(preset) => Some(&preset.origin),
            Contents::Midi(_) => None,
        }
    }

    /// Saved in a format that this reader was not written for.
    pub fn is_newer(&self) -> bool {
        self.origin().and_then(|origin| major(origin.minor_version.as_ref()?)) > Some(NEWEST_SCHEMA)
    }

    pub fn summary(&self) -> Summary {
        Summary { contents: self.contents.clone(), warnings: self.warnings.clone() }
    }
}

/// Reads an `.als`, `.alc`, `.adg` or `.adv`, gzipped or plain, or a Standard MIDI file.
pub fn read(bytes: &[u8]) -> Result<Document, ReadError> {
    read_in(Detail::Everything, bytes)
}

/// The same as [`read`] then [`Document::summary`], but faster.
pub fn summarize(bytes: &[u8]) -> Result<Summary, ReadError> {
    let Document { contents, warnings, .. } = read_in(Detail::ForSummary, bytes)?;
    Ok(Summary { contents, warnings })
}

/// Like [`read`], without automation, structure or the parameters of instruments.
pub fn survey(bytes: &[u8]) -> Result<Document, ReadError> {
    read_in(Detail::ForArchive, bytes)
}

/// The first number of the newest `MinorVersion` that this reader was written for.
const NEWEST_SCHEMA: u32 = 12;

fn read_in(detail: Detail, bytes: &[u8]) -> Result<Document, ReadError> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ReadError::FileTooLarge { limit: MAX_FILE_BYTES });
    }
    let mut reader = Reader::new(detail);
    let (set, contents) = match smf::header_offset(bytes) {
        Some(offset) => midi::read(&mut reader, bytes, offset)?,
        None => read_live_file(&mut reader, bytes)?,
    };
    Ok(reader.into_document(set, contents))
}

fn read_live_file(reader: &mut Reader, bytes: &[u8]) -> Result<(Set, Contents), ReadError> {
    let unpacked = container::unpack(reader, bytes)?;
    read_text(reader, &unpacked)
}

fn read_text(
    reader: &mut Reader,
    unpacked: &container::Unpacked,
) -> Result<(Set, Contents), ReadError> {
    let tree = Tree::parse(&unpacked.text, "Ableton")?;
    limits::check_objects(&tree)?;
    let root = tree.root();
    let attribute = |name| root.attribute(name).map(String::from);
    let origin = Origin {
        creator: attribute("Creator"),
        major_version: attribute("MajorVersion"),
        minor_version: attribute("MinorVersion"),
        gzip: unpacked.packing.gzip,
        xml_bytes: unpacked.xml_bytes,
        crlf: unpacked.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')),
    };
    if let Some(schema) = schema(root).filter(|&schema| schema > NEWEST_SCHEMA) {
        reader.warn(format_args!(
            "the format of Live {schema} is newer than Live {NEWEST_SCHEMA}'s; parts may be missed"
        ));
    }
    if let Some(song) = root.child("LiveSet") {
        if reader.detail == Detail::Everything {
            reader.breaches = structure::breaches(root, song);
        }
        let (set, summary) = live_set::read(reader, song, origin);
        return Ok((set, Contents::Set(Box::new(summary))));
    }
    match root.children().map(DeviceNode::new).find(DeviceNode::is_device) {
        Some(device) => {
            let (set, summary) = preset::read(reader, device, origin);
            Ok((set, Contents::Preset(Box::new(summary))))
        }
        None => Err(ReadError::Unsupported {
            holds: root.children().next().map_or("nothing".into(), |node| error::tag(node.name())),
        }),
    }
}

fn schema(root: Node) -> Option<u32> {
    major(&root.attribute("MinorVersion")?)
}

fn major(minor_version: &str) -> Option<u32> {
    minor_version.split('.').next()?.parse().ok()
}

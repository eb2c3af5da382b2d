//! References to samples and Max patches, in the form of Live 11 and later and the older one.

use serde::{Deserialize, Serialize};
use setwright_set::{Sample, SampleBase};

use crate::xml::Node;

/// The entries of a macOS Alias record start after its fixed fields.
const ALIAS_ENTRIES: usize = 150;
const ALIAS_PATH_IN_VOLUME: u16 = 18;
const ALIAS_MOUNT_POINT: u16 = 19;

/// What Live noted about a sample's file, by which a moved one is recognised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub size: u64,
    pub checksum: u16,
}

impl Fingerprint {
    /// How much of a file's start the checksum covers.
    pub const CHECKED_BYTES: usize = 16_384;

    /// CRC-16/UMTS.
    pub fn checksum(start: &[u8]) -> u16 {
        let start = &start[..start.len().min(Fingerprint::CHECKED_BYTES)];
        crc::Crc::<u16>::new(&crc::CRC_16_UMTS).checksum(start)
    }

    pub(crate) fn of(sample_ref: Node) -> Option<Fingerprint> {
        let file = sample_ref.child("FileRef")?;
        let number = |new, old| file.integer_at(new).or_else(|| file.integer_at(old));
        let size = number("OriginalFileSize", "SearchHint/FileSize").filter(|size| *size > 0)?;
        let checksum = number("OriginalCrc", "SearchHint/Crc")?.try_into().ok()?;
        Some(Fingerprint { size: size as u64, checksum })
    }
}

/// The sample of a `SampleRef`; nothing if the slot is empty.
pub fn sample(sample_ref: Node) -> Option<Sample> {
    let file = sample_ref.child("FileRef")?;
    let name = file_name(file)?;
    let (path, relative) = match file.text_at("Path") {
        Some(path) => (path.into_owned(), file.text_at("RelativePath").map(String::from)),
        None => (old_path(file).unwrap_or_default(), old_relative_path(file, &name)),
    };
    let base = match file.integer_at("RelativePathType") {
        Some(1) => Some(SampleBase::Document),
        Some(3) => Some(SampleBase::Project),
        Some(5..=7) => Some(SampleBase::Library),
        _ => None,
    };
    let relative = relative.filter(|path| !path.is_empty()).map(|path| path.replace('\\', "/"));
    Some(Sample { name, path: path.replace('\\', "/"), relative: base.zip(relative) })
}

pub fn sample_name(sample_ref: Node) -> Option<String> {
    file_name(sample_ref.child("FileRef")?)
}

/// The `.amxd` in a Max device's `PatchSlot`.
pub fn patch_name(patch_slot: Node) -> Option<String> {
    file_name(patch_slot.at("Value/*/FileRef")?)
}

pub fn without_extension(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn file_name(file: Node) -> Option<String> {
    ["Name", "Path", "RelativePath"].iter().find_map(|field| {
        let path = file.text_at(field)?;
        // The old form's `Name` has no folders, and on macOS a slash can be part of it.
        let name = if *field == "Name" { &path } else { path.rsplit(['/', '\\']).next()? };
        (!name.is_empty()).then(|| name.to_owned())
    })
}

fn old_relative_path(file: Node, name: &str) -> Option<String> {
    if file.text_at("HasRelativePath").as_deref() == Some("false") {
        return None;
    }
    Some(folders(file.child("RelativePath")?) + name)
}

/// Each folder with a slash after it. An empty one is a step up.
fn folders(list: Node) -> String {
    list.children()
        .filter_map(|element| element.attribute("Dir"))
        .map(|folder| if folder.is_empty() { "../".into() } else { format!("{folder}/") })
        .collect()
}

fn old_path(file: Node) -> Option<String> {
    let data = file.child("Data").map(hex).unwrap_or_default();
    let saved = match data[..] {
        // An Alias record starts with zeros; a Windows path with a drive letter or a backslash.
        [1..=255, 0, ..] => Some(windows_path(&data)),
        _ => alias_path(&data),
    };
    saved.or_else(|| {
        let hint = folders(file.at("SearchHint/PathHint")?);
        let root = if hint.get(1..3) == Some(":/") { "" } else { "/" };
        Some(format!("{root}{hint}{}", file_name(file)?)).filter(|_| !hint.is_empty())
    })
}

fn hex(node: Node) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut high = None;
    for text in node.content() {
        for digit in text.bytes().filter_map(|digit| char::from(digit).to_digit(16)) {
            match high.take() {
                Some(high) => bytes.push((high << 4 | digit) as u8),
                None => high = Some(digit),
            }
        }
    }
    bytes
}

fn windows_path(data: &[u8]) -> String {
    let units = data.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
    String::from_utf16_lossy(&units.take_while(|&unit| unit != 0).collect::<Vec<_>>())
}

fn alias_path(record: &[u8]) -> Option<String> {
    let path = alias_entry(record, ALIAS_PATH_IN_VOLUME)?;
    let mount = alias_entry(record, ALIAS_MOUNT_POINT).unwrap_or_default();
    Some(format!("{}/{}", mount.trim_end_matches('/'), path.trim_start_matches('/')))
}

/// Each entry is a big-endian tag and length, then data padded to an even length.
fn alias_entry(record: &[u8], wanted: u16) -> Option<String> {
    let mut entries = record.get(ALIAS_ENTRIES..)?;
    loop {
        let (&[a, b, c, d], rest) = entries.split_first_chunk()?;
        let length = usize::from(u16::from_be_bytes([c, d]));
        if u16::from_be_bytes([a, b]) == wanted {
            return Some(String::from_utf8_lossy(rest.get(..length)?).into_owned());
        }
        entries = rest.get(length.next_multiple_of(2)..)?;
    }
}

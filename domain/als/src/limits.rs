//! How large a file may be. `docs/limits.md` sets each limit beside what real files bring.

use crate::xml::{Node, Tree};
use crate::{ReadError, racks};

/// The most that a file may hold as it lies on disk.
pub const MAX_FILE_BYTES: u64 = MAX_XML_BYTES;

/// The most XML that a file may inflate to. Offsets into it fit in 32 bits.
pub const MAX_XML_BYTES: u64 = 1_000_000_000;

/// How deep XML elements may nest. It also bounds the recursion through racks.
pub const MAX_DEPTH: usize = 256;

/// Live writes about 70 bytes an element, so a real file meets [`MAX_XML_BYTES`] first.
pub const MAX_ELEMENTS: usize = 20_000_000;

/// Three bytes of MIDI can be a note, so these have a limit of their own.
pub const MAX_MIDI_BYTES: u64 = 32_000_000;

/// Tracks, scenes, locators, clips, devices and chains together.
pub const MAX_OBJECTS: usize = 1_000_000;

/// Groups around one track. Whoever follows a track's signal walks through all of them.
pub const MAX_GROUP_DEPTH: usize = 32;

/// Of all parameters together. A few bytes of XML can stand for a list of 129.
pub const MAX_CHOICES: usize = 2_000_000;

/// An object takes far more memory than the few bytes of XML that can stand for one.
pub(crate) fn check_objects(tree: &Tree) -> Result<(), ReadError> {
    if tree.element_count() <= MAX_OBJECTS {
        return Ok(());
    }
    let objects = |node: Node| match node.name() {
        "MidiClip" | "AudioClip" => 1,
        "Tracks" | "Scenes" | "SceneNames" | "Locators" | "Devices" | "DevicePresets" => {
            node.children().count()
        }
        _ if racks::holds_chains(node) => node.children().count(),
        _ => 0,
    };
    match tree.root().descendants(|_| true).map(objects).sum() {
        count if count > MAX_OBJECTS => Err(ReadError::TooManyObjects { count }),
        _ => Ok(()),
    }
}

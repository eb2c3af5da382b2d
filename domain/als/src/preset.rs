//! A device or rack preset, as a Set with one track that holds it.

use setwright_set::{DeviceKind, Id, Known, Set, Track, TrackKind};

use crate::automation::Lanes;
use crate::devices;
use crate::racks::DeviceNode;
use crate::reader::Reader;
use crate::summary::{Origin, PresetSummary};

pub fn read(reader: &mut Reader, source: DeviceNode, origin: Origin) -> (Set, PresetSummary) {
    let id = Id::new("t0");
    let devices = devices::read_list(reader, &Lanes::default(), &id, std::iter::once(source));
    let device = &devices[0];
    let is_effect = device.kind == DeviceKind::AudioEffect;
    let kind = if is_effect { TrackKind::Audio } else { TrackKind::Midi };
    let mut track = Track::new(id, kind, device.props.name());
    track.clips = Known::Read(Vec::new());
    track.devices = Known::Read(devices);
    let mut set = Set { tracks: vec![track], ..Set::default() };
    set.derive_typed_names();
    (set, PresetSummary::new(origin, source))
}

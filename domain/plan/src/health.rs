//! What a write has left that cannot sound, although Live took it.

use std::collections::BTreeSet;

use setwright_music::{Note, counted, pitch_name};
use setwright_set::{Device, DeviceKind, Set, Track, property};

use crate::{Edit, pads};

const FIRST_SLICE: u8 = 36;
const SLICE_MODE: f64 = 2.0;

/// For the devices that these effects brought, as the Set shows them afterwards.
pub fn ailments(effects: &[Edit], set: &Set) -> Vec<String> {
    let (mut found, mut tracks) = (Vec::new(), BTreeSet::new());
    for edit in effects {
        let Edit::Add { thing, .. } = edit else { continue };
        for device in thing.devices().iter().flat_map(Device::with_contents) {
            found.extend(ailment(device).map(|what| format!("{} {what}", set.address(&device.id))));
            tracks.extend(
                set.track_of(&device.id)
                    .filter(|_| device.kind == DeviceKind::Instrument)
                    .map(|track| &track.id),
            );
        }
    }
    for track in tracks.into_iter().filter_map(|id| set.track(id)) {
        let notes: Vec<Note> =
            track.clips.seen().iter().flat_map(|clip| clip.notes.seen()).copied().collect();
        found.extend(unplayed(set, track, &notes));
    }
    found
}

fn ailment(device: &Device) -> Option<&'static str> {
    if device.is_plugin() && device.parameters.get().is_some_and(|parameters| parameters.len() < 2)
    {
        Some(
            "shows no parameters: in Live, press its Configure button and touch those that should be set",
        )
    } else if device.is_drum_rack() && device.chains.is_empty() {
        Some("is an empty Drum Rack, so it is silent: load samples onto its pads")
    } else {
        (device.is_simpler() && device.samples.is_empty())
            .then_some("has no single sample, so it is silent unless it holds a multisample")
    }
}

/// Names the notes that hit no pad of the track's Drum Rack, or no slice of its Simpler.
pub(crate) fn unplayed(set: &Set, track: &Track, notes: &[Note]) -> Option<String> {
    let instrument =
        track.all_devices().find(|device| device.is_drum_rack() || device.is_simpler())?;
    let (keys, noun): (Vec<u8>, _) = match instrument.props.get(property::SLICES) {
        _ if instrument.is_drum_rack() => (pads(track).iter().map(|pad| pad.note).collect(), "pad"),
        Some(slices) if instrument.props.number(property::PLAYBACK_MODE) == Some(SLICE_MODE) => {
            ((FIRST_SLICE..128).take(slices.items().len()).collect(), "slice")
        }
        _ => return None,
    };
    let missed = notes.iter().filter(|note| !keys.contains(&note.pitch)).count();
    let range = match keys.iter().min().zip(keys.iter().max()) {
        Some((low, high)) => {
            format!("whose {noun}s lie from {} to {}", pitch_name(*low), pitch_name(*high))
        }
        None => "which has none".to_owned(),
    };
    (missed > 0).then(|| {
        format!(
            "{} on no {noun} of {}'s {}, {range}",
            counted(missed, "note"),
            set.address(&track.id),
            instrument.class_label
        )
    })
}

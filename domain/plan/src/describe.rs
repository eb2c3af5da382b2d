//! Objects and changes in a few words, as previews, risks and conflicts name them.

use setwright_music::{counted, pitch_name};
use setwright_set::{Chain, Clip, ClipKind, Device, Place, Props, Set, property};

use crate::{NoteChange, Placement, Thing};

impl Thing {
    pub(crate) fn label(&self, set: &Set) -> String {
        match self {
            Thing::Clip { clip, .. } => describe_clip(set, clip),
            Thing::Track { track, .. } => format!("{} track \"{}\"", track.kind.word(), track.name),
            Thing::Scene { scene, .. } => format!("scene \"{}\"", scene.props.name()),
            Thing::Locator(locator) => format!(
                "locator \"{}\" at {}",
                locator.props.name(),
                set.meter_map().format_position(locator.time)
            ),
            Thing::Device { device, .. } => describe_device(device),
            Thing::Chain { chain, .. } => describe_chain(chain),
        }
    }
}

pub(crate) fn named(noun: &str, props: &Props) -> String {
    match props.name().trim() {
        "" => noun.to_owned(),
        name => format!("{noun} \"{name}\""),
    }
}

pub(crate) fn describe_change(change: &NoteChange) -> String {
    let (deleted, edited, new) = change.split();
    let parts = [(new.len(), "added"), (edited.len(), "changed"), (deleted.len(), "removed")];
    parts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, verb)| format!("{number} {verb}"))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(crate) fn describe_clip(set: &Set, clip: &Clip) -> String {
    let noun = if clip.kind == ClipKind::Midi { "MIDI clip" } else { "audio clip" };
    let mut text = format!("{}, {}", named(noun, &clip.props), clip.extent(set));
    if let (ClipKind::Midi, Some(notes)) = (clip.kind, clip.notes.get()) {
        text += &format!(", {}", counted(notes.len(), "note"));
    }
    text
}

pub(crate) fn describe_placement(set: &Set, placement: &Placement) -> String {
    let Placement { track, place, region } = placement;
    let meters = set.meter_map();
    let content = format!(
        "{} {} of the clip",
        if region.looping { "looping" } else { "playing" },
        meters.format_range(region.body)
    );
    let entry = match region.markers.start.same(region.body.start) {
        true => String::new(),
        false => format!(" from {}", meters.format_position(region.markers.start)),
    };
    match place {
        Place::Slot(_) => format!("{}, {content}{entry}", set.place_address(track, place)),
        Place::Timeline(span) => {
            format!("{} {}, {content}{entry}", set.address(track), meters.format_range(*span))
        }
    }
}

pub(crate) fn describe_device(device: &Device) -> String {
    let name = device.source.as_ref().map_or(device.name(), |source| &source.name);
    let name = device.props.text(property::NAME).unwrap_or(name);
    let mut text = match &device.class_label {
        label if label == name => label.clone(),
        label => format!("{label} \"{name}\""),
    };
    if !device.chains.is_empty() {
        text += &format!(", {}", counted(device.chains.len(), "chain"));
    }
    text
}

pub(crate) fn describe_chain(chain: &Chain) -> String {
    let pad = chain.pad.map_or(String::new(), |note| format!(" on pad {}", pitch_name(note)));
    named("chain", &chain.props) + &pad
}

//! Objects and changes in a few words, as previews, risks and conflicts name them.

use std::cmp::Ordering;

use setwright_music::{Note, counted, pitch_name};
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

/// A comparison does not know which note became which, so a transposition or a shift is inferred.
pub(crate) fn describe_notes(old: &[Note], new: &[Note], change: &NoteChange) -> String {
    let pairs = |from: &[Note], to: &[Note], order: fn(&Note) -> [f64; 2]| {
        let [from, to] = [from, to].map(|notes| {
            let mut notes = notes.to_vec();
            notes.sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(Ordering::Equal));
            notes
        });
        let is_paired = from.len() == to.len();
        let pairs: Vec<(Note, Note)> = from.into_iter().zip(to).collect();
        Some(pairs).filter(|it| is_paired && it.iter().all(|(a, b)| a.velocity == b.velocity))
    };
    let transposed = |from: &[Note], to: &[Note]| {
        let pairs = pairs(from, to, |note| [note.start.0, note.pitch.into()])?;
        let interval = |(a, b): &(Note, Note)| i32::from(b.pitch) - i32::from(a.pitch);
        let by = pairs.first().map(interval).filter(|by| *by != 0)?;
        let is_even =
            pairs.iter().all(|pair| interval(pair) == by && pair.0.start.same(pair.1.start));
        is_even.then(|| format!("{} transposed by {by:+} semitones", pairs.len()))
    };
    let shifted = || {
        let pairs =
            pairs(&change.removed, &change.added, |note| [note.pitch.into(), note.start.0])?;
        let moved = pairs.iter().filter(|(a, b)| !a.start.same(b.start)).count();
        let rest = Some(pairs.len() - moved).filter(|rest| *rest > 0);
        let rest = rest.map_or(String::new(), |rest| format!(", {rest} changed"));
        (moved > 0 && pairs.iter().all(|(a, b)| a.pitch == b.pitch))
            .then(|| format!("{moved} moved in time{rest}"))
    };
    let made_room = || {
        let first = new.len().checked_sub(old.len()).filter(|added| *added > 0)?;
        let mut new = new.to_vec();
        new.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        let pairs = pairs(old, &new[first..], |note| [note.start.0, note.pitch.into()])?;
        let by = pairs.first().map(|(a, b)| b.start - a.start).filter(|by| by.0 > 0.0)?;
        (pairs.iter().all(|(a, b)| a.pitch == b.pitch && (a.start + by).same(b.start)))
            .then(|| format!("{first} added, and the {} earlier ones moved behind them", old.len()))
    };
    let by_chance = || {
        let pairs =
            pairs(&change.removed, &change.added, |note| [note.pitch.into(), note.start.0])?;
        let probability = pairs.first()?.1.probability;
        (pairs.iter().all(|(a, b)| Note { probability, ..*a }.same(b)))
            .then(|| format!("{} given a chance of {:.0}%", pairs.len(), probability * 100.0))
    };
    transposed(old, new)
        .or_else(|| transposed(&change.removed, &change.added))
        .or_else(shifted)
        .or_else(made_room)
        .or_else(by_chance)
        .unwrap_or_else(|| describe_change(change))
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

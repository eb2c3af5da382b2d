//! What a track does in the song, judged by its content. Names only settle what that leaves open.

mod names;
mod texture;

use std::collections::BTreeMap;

use setwright_music::pitch_name;
use setwright_set::{Chain, Clip, Device, Set, Track, TrackKind, property};

use crate::part::{instrument, material, may_generate_notes};
use crate::wiring::Wiring;
pub use names::role_in;
use texture::Texture;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Drums,
    Harmony,
    Bass,
    Melody,
    Voice,
    Effects,
    Unknown,
}

pub struct Casting {
    pub role: Role,
    /// What the role rests on, in a few words.
    pub basis: String,
}

impl Role {
    pub fn word(self) -> &'static str {
        match self {
            Role::Drums => "drums",
            Role::Harmony => "harmony",
            Role::Bass => "bass",
            Role::Melody => "melody",
            Role::Voice => "vocal",
            Role::Effects => "effects",
            Role::Unknown => "unknown",
        }
    }

    /// Parts that come and go.
    pub fn is_occasional(self) -> bool {
        matches!(self, Role::Voice | Role::Effects)
    }

    /// Parts that usually run on, and that a loop can stand in for.
    pub fn is_backing(self) -> bool {
        matches!(self, Role::Drums | Role::Harmony | Role::Bass)
    }

    fn by(self, basis: impl Into<String>) -> Casting {
        Casting { role: self, basis: basis.into() }
    }
}

/// Every MIDI, audio and group track's role. A group has the one that most of its tracks share.
pub fn castings(set: &Set) -> Vec<(&Track, Casting)> {
    let wiring = Wiring::new(set);
    let players = set.tracks.iter().filter(|track| track.kind.holds_clips());
    let mut all: Vec<_> =
        players.map(|track| (track, cast(set, track, wiring.player_of(track)))).collect();
    let of_group = |group: &Track| {
        let inside = all
            .iter()
            .filter(|(track, _)| set.groups_above(track).any(|above| above.id == group.id));
        let roles: Vec<Role> =
            inside.map(|(_, casting)| casting.role).filter(|role| *role != Role::Unknown).collect();
        let is_shared = |role: &&Role| {
            roles.iter().filter(|other| other == role).count() * 4 >= roles.len() * 3
        };
        let shared = roles.iter().find(is_shared).map(|role| role.by("its tracks"));
        shared
            .or_else(|| Some(role_in(&group.name)?.by("name only")))
            .unwrap_or_else(|| Role::Unknown.by("nothing"))
    };
    let groups: Vec<_> = set
        .tracks
        .iter()
        .filter(|track| track.kind == TrackKind::Group)
        .map(|group| (group, of_group(group)))
        .collect();
    all.extend(groups);
    all
}

/// `player` holds the devices that sound the track's clips: the track itself, unless its MIDI is
/// routed on.
pub fn cast(set: &Set, track: &Track, player: &Track) -> Casting {
    let clips = material(track);
    let named = role_in(&track.name)
        .map(|role| role.by("name only"))
        .or_else(|| {
            Some(majority(clips.iter().map(|clip| clip.props.name()))?.by("clip names only"))
        })
        .or_else(|| {
            set.groups_above(track)
                .find_map(|group| Some(role_in(&group.name)?.by("group name only")))
        });
    let by_content = match track.kind {
        TrackKind::Midi
            if track.props.text(property::OUTPUT_CHANNEL) == Some(property::DRUM_CHANNEL) =>
        {
            Some(Role::Drums.by("MIDI channel 10"))
        }
        TrackKind::Midi => cast_midi(player, &clips, named.as_ref().map(|casting| casting.role)),
        _ => majority(clips.iter().filter_map(|clip| Some(clip.sample.as_ref()?.name.as_str())))
            .map(|role| role.by("sample names")),
    };
    by_content.or(named).unwrap_or_else(|| Role::Unknown.by("nothing"))
}

/// Nothing where the content leaves the role open.
fn cast_midi(player: &Track, clips: &[&Clip], hint: Option<Role>) -> Option<Casting> {
    let instrument = instrument(player);
    let devices = || instrument.into_iter().flat_map(Device::with_contents);
    let texture = Texture::of(clips);
    if let Some(rack) = devices().find(|device| device.is_drum_rack()) {
        return cast_rack(rack, texture.as_ref());
    }
    if let Some(drums) = devices().find(|device| device.class == "InstrumentImpulse") {
        return Some(Role::Drums.by(&drums.class_label));
    }
    let samples =
        || devices().flat_map(|device| &device.samples).map(|sample| sample.name.as_str());
    let by_sound = majority(samples()).map(|role| role.by("sample names")).or_else(|| {
        Some(
            role_in(instrument?.props.name())
                .filter(|role| *role == Role::Drums)?
                .by("instrument name"),
        )
    });
    let Some(texture) = texture else { return by_sound };

    // Live's synthesizers play pitches; anything else may be a kit with a drum on each key.
    let may_be_kit = instrument.is_none_or(|device| !is_synthesizer(device));
    let called_drums = by_sound.as_ref().map(|casting| casting.role).or(hint) == Some(Role::Drums);
    if texture.is_general_midi_beat() {
        return Some(Role::Drums.by("kick, snare and hat notes"));
    }
    if may_be_kit && called_drums && texture.is_short() && !texture.is_block_chords() {
        return by_sound;
    }
    if texture.is_chordal() {
        return Some(Role::Harmony.by("chords"));
    }
    if player.all_devices().any(|device| device.class == "MidiChord" && !device.is_off())
        && !texture.is_low()
    {
        return Some(Role::Harmony.by("Chord device"));
    }
    // A few keys may only trigger something: a drum, a loop, a sampled chord.
    let triggers = texture.pitch_count() <= 3;
    if triggers
        && (by_sound.is_some()
            || samples().next().is_some()
            || matches!(hint, Some(Role::Drums | Role::Voice | Role::Effects)))
    {
        return by_sound;
    }
    // One held key of a pad sound is a bed, not a tune.
    if hint == Some(Role::Harmony) && texture.is_sustained() && !texture.is_low() {
        return Some(Role::Harmony.by("held notes and name"));
    }
    // What leaves a sequencer need not resemble what goes in.
    if may_generate_notes(player) {
        return None;
    }
    let role = if texture.is_low() { Role::Bass } else { Role::Melody };
    Some(role.by(format!("single notes around {}", pitch_name(texture.median_pitch()))))
}

/// A Drum Rack plays drums, unless the pads in use hold something else.
fn cast_rack(rack: &Device, texture: Option<&Texture>) -> Option<Casting> {
    let in_use = |note: u8| texture.is_none_or(|texture| texture.has_pitch(note));
    let pads: Vec<&Chain> =
        rack.chains.iter().filter(|chain| chain.pad.is_some_and(in_use)).collect();
    let devices = pads.iter().flat_map(|pad| &pad.devices).flat_map(Device::with_contents);
    let samples: Vec<&str> =
        devices.flat_map(|device| &device.samples).map(|sample| sample.name.as_str()).collect();
    let (slices, labels): (Vec<&str>, Vec<&str>) =
        pads.iter().map(|pad| pad.props.name()).partition(|name| name.starts_with("Slice "));
    let names = || samples.iter().chain(&labels).copied();
    let has_drum = names().any(|name| role_in(name) == Some(Role::Drums));
    // A chopped loop may be of anything.
    let is_chopped =
        !slices.is_empty() || (samples.len() > 1 && samples.iter().all(|name| *name == samples[0]));
    match majority(names()) {
        Some(role) if !has_drum => Some(role.by("pad names")),
        None if !has_drum && is_chopped => None,
        _ => Some(Role::Drums.by("Drum Rack")),
    }
}

fn is_synthesizer(device: &Device) -> bool {
    let classes = [
        "Operator",
        "InstrumentVector",
        "InstrumentMeld",
        "UltraAnalog",
        "Drift",
        "LoungeLizard",
        "StringStudio",
        "Collision",
    ];
    classes.contains(&device.class.as_str())
}

/// The commonest role among names, if at least half of them have it.
fn majority<'a>(names: impl Iterator<Item = &'a str>) -> Option<Role> {
    let mut votes: BTreeMap<Role, usize> = BTreeMap::new();
    let mut total = 0;
    for name in names {
        total += 1;
        if let Some(role) = role_in(name) {
            *votes.entry(role).or_default() += 1;
        }
    }
    let (role, count) = votes.into_iter().rev().max_by_key(|(_, count)| *count)?;
    (count * 2 >= total).then_some(role)
}

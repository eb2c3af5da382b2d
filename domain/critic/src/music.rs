//! The music in a Set: what each MIDI track plays at a place, its key, and its kit.

use setwright_music::notation::drum_role;
use setwright_music::{Beats, Note, Scale, Span};
use setwright_set::{Clip, ClipKind, Id, Set, Track, TrackKind, property};
use setwright_theory::{Harmony, Key, PitchClasses, Voice};

use crate::part::material;
use crate::role::{Role, castings};

/// The share of the notes that must keep to the set's scale setting for it to be believed.
const KEEPS_TO: f64 = 0.9;

/// A stretch of the Arrangement, or a scene played for a time.
#[derive(Clone, Debug, PartialEq)]
pub enum Passage {
    Timeline(Span),
    Scene(Id, Beats),
}

pub struct Player<'a> {
    pub track: &'a Track,
    pub role: Role,
}

/// The scale that the set is in, and why.
pub struct Tonality {
    pub scale: Scale,
    pub basis: String,
    pub from_notes: Option<Key>,
}

impl Passage {
    pub fn length(&self) -> Beats {
        match self {
            Passage::Timeline(span) => span.length(),
            Passage::Scene(_, length) => *length,
        }
    }

    /// The Arrangement if it has notes, and otherwise every scene that has.
    pub fn all(set: &Set) -> Vec<Passage> {
        if set.clips().any(|(_, clip)| clip.span().is_some() && !clip.notes.seen().is_empty()) {
            return vec![Passage::Timeline(Span::new(Beats::ZERO, set.arrangement_end()))];
        }
        set.scenes.iter().filter_map(|scene| Passage::of_scene(set, &scene.id)).collect()
    }

    /// For as long as its longest MIDI clip.
    pub fn of_scene(set: &Set, scene: &Id) -> Option<Passage> {
        let clips = set
            .tracks
            .iter()
            .filter_map(|track| track.slot(scene))
            .filter(|clip| !clip.notes.seen().is_empty());
        Some(Passage::Scene(
            scene.clone(),
            clips.map(|clip| clip.region.body.length()).reduce(Beats::max)?,
        ))
    }

    /// What a track plays, in order, timed from the start of the passage.
    pub fn notes(&self, track: &Track) -> Vec<Note> {
        let is_heard =
            |clip: &&Clip| clip.kind == ClipKind::Midi && !clip.props.is(property::CLIP_MUTE);
        let mut notes: Vec<Note> = match self {
            Passage::Scene(scene, length) => track
                .slot(scene)
                .filter(is_heard)
                .map(|clip| clip.performed(*length))
                .unwrap_or_default(),
            Passage::Timeline(span) => {
                let placed = track.timeline().filter(is_heard).filter_map(|clip| {
                    Some((clip, clip.span().filter(|own| own.overlaps(*span))?))
                });
                let played = placed.flat_map(|(clip, own)| {
                    clip.performed(own.length()).into_iter().map(move |note| Note {
                        start: note.start + own.start,
                        duration: note.duration.min(own.length() - note.start),
                        ..note
                    })
                });
                played
                    .filter(|note| note.span().overlaps(*span))
                    .map(|note| Note { start: note.start - span.start, ..note })
                    .collect()
            }
        };
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        notes
    }

    /// From the parts that play chords, over the bass. Without any, from every pitched part together.
    pub fn harmony(&self, set: &Set, players: &[Player]) -> Harmony {
        let of = |roles: &[Role]| -> Vec<Note> {
            players
                .iter()
                .filter(|player| roles.contains(&player.role))
                .flat_map(|player| self.notes(player.track))
                .collect()
        };
        let meter = if let Passage::Timeline(span) = self {
            set.meter_map().meter_at(span.start)
        } else {
            set.meter()
        };
        let chords = of(&[Role::Harmony]);
        let notes =
            if chords.is_empty() { of(&[Role::Bass, Role::Melody, Role::Unknown]) } else { chords };
        let (mut harmony, bass) = (Harmony::heard(&notes, meter, self.length()), of(&[Role::Bass]));
        for (span, chord) in &mut harmony.0 {
            let under = bass.iter().find(|note| {
                note.span().overlaps(*span) && span.start.before(note.span().end - Beats(0.25))
            });
            chord.bass = under
                .map(|note| note.pitch % 12)
                .filter(|class| chord.has(*class))
                .unwrap_or(chord.bass);
        }
        harmony
    }
}

pub fn players(set: &Set) -> Vec<Player<'_>> {
    let midi = castings(set).into_iter().filter(|(track, _)| track.kind == TrackKind::Midi);
    midi.map(|(track, casting)| Player { track, role: casting.role }).collect()
}

impl Player<'_> {
    /// A Drum Rack's notes choose pads, whatever those play.
    pub fn is_pitched(&self) -> bool {
        ![Role::Drums, Role::Effects].contains(&self.role)
            && !self.track.all_devices().any(|device| device.is_drum_rack())
    }

    pub fn pitch_classes(&self) -> PitchClasses {
        let mut classes = PitchClasses::default();
        for clip in
            material(self.track).into_iter().filter(|clip| !clip.props.is(property::CLIP_MUTE))
        {
            classes.add(&clip.performed(clip.span().unwrap_or(clip.region.body).length()), 1.0);
        }
        classes
    }
}

/// The scale setting where the notes bear it out, then the notes, then a setting that was changed.
pub fn tonality(set: &Set, players: &[Player]) -> Option<Tonality> {
    let pitched: Vec<&Player> = players.iter().filter(|player| player.is_pitched()).collect();
    let all: Vec<PitchClasses> = pitched
        .iter()
        .map(|player| player.pitch_classes())
        .filter(|own| *own != PitchClasses::default())
        .collect();
    let classes =
        PitchClasses(std::array::from_fn(|class| all.iter().map(|own| own.0[class]).sum()));
    let setting = set
        .props
        .number(property::ROOT)
        .and_then(|root| Scale::named(root as u8, set.props.text(property::SCALE_NAME)?));
    let chosen = setting.filter(|scale| (scale.root, scale.name) != (0, "Major"));
    let from_notes = classes.key();
    let (scale, basis) = match (chosen, &from_notes) {
        (Some(scale), Some(_)) if classes.share_in(scale) >= KEEPS_TO => {
            (scale, "the set's scale setting, which its notes keep to".to_owned())
        }
        (_, Some(key)) => (
            key.scale(),
            format!("the notes of {}, drums left out: {key}", crate::counted(all.len(), "track")),
        ),
        (scale, None) => (scale?, "the set's scale setting".to_owned()),
    };
    Some(Tonality { scale, basis, from_notes })
}

/// Each filled pad's note, what its name or sample says it is, and its name. Nothing without a Drum Rack.
pub fn kit(track: &Track) -> Option<Vec<(u8, Option<Voice>, &str)>> {
    let rack = track.all_devices().find(|device| device.is_drum_rack())?;
    let pads = rack.chains.iter().filter_map(|chain| {
        let inside = chain.devices.iter().flat_map(|device| {
            device.samples.iter().map(|sample| sample.name.as_str()).chain([device.name()])
        });
        let role = [chain.props.name()].into_iter().chain(inside).find_map(drum_role);
        Some((chain.pad?, role.and_then(Voice::of_role), chain.props.name()))
    });
    Some(pads.collect())
}

/// What each note of a drum track plays: by its kit's pads, or else as in General MIDI.
pub fn voices(track: &Track) -> impl Fn(u8) -> Option<Voice> + use<'_> {
    let pads = kit(track).filter(|pads| !pads.is_empty());
    move |pitch| match &pads {
        Some(pads) => {
            pads.iter().find(|(note, ..)| *note == pitch).and_then(|(_, voice, _)| *voice)
        }
        None => Voice::of_general_midi(pitch),
    }
}

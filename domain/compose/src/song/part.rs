//! One of the producer's clips as a section plays it: whole, or with notes left out.

use setwright_critic::Role;
use setwright_critic::music::voices;
use setwright_music::notation::drum_role;
use setwright_music::{Beats, Note};
use setwright_set::{Clip, ClipKind, Id, Track, property};
use setwright_theory::Voice;

use crate::grid::step_of;

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub track: &'a Track,
    pub role: Role,
    pub clip: &'a Clip,
    pub manner: Manner,
}

/// Every manner only leaves notes out, so nothing is played that the producer did not write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Whole,
    WithoutKick,
    WithoutSnare,
    OnTheBeats,
}

impl Part<'_> {
    pub fn sound(&self) -> (&Id, Manner) {
        (&self.clip.id, self.manner)
    }

    /// Those of its notes that the manner keeps.
    pub fn notes(&self, length: Beats) -> Vec<Note> {
        let voice_of = voices(self.track);
        let mut notes = self.clip.performed(length);
        notes.retain(|note| match self.manner {
            Manner::Whole => true,
            Manner::WithoutKick => voice_of(note.pitch) != Some(Voice::Kick),
            Manner::WithoutSnare => {
                !matches!(voice_of(note.pitch), Some(Voice::Snare | Voice::Clap | Voice::Rim))
            }
            Manner::OnTheBeats => step_of(note.start) % 4 == 0,
        });
        notes
    }

    /// A clip that is made again from its notes would lose its envelopes.
    pub fn can_be_rewritten(&self) -> bool {
        self.clip.kind == ClipKind::Midi
            && !self.clip.props.is(property::HAS_ENVELOPES)
            && self.clip.envelopes.seen().is_empty()
    }

    /// Nothing if that would change nothing, or leave too little.
    pub fn played(self, manner: Manner) -> Option<Self> {
        let (thinned, length) = (Part { manner, ..self }, self.clip.region.body.length());
        let (left, all) = (thinned.notes(length).len(), self.notes(length).len());
        (self.can_be_rewritten()
            && self.manner == Manner::Whole
            && left < all
            && left * 4 >= all
            && left > 0)
            .then_some(thinned)
    }

    /// Whether it is the kick alone, or a loop that has one.
    pub fn is_low_drum(&self) -> bool {
        let named = drum_role(&self.track.name).and_then(Voice::of_role);
        let voice_of = voices(self.track);
        named.map_or_else(
            || {
                self.clip.kind != ClipKind::Midi
                    || self
                        .clip
                        .notes
                        .seen()
                        .iter()
                        .any(|note| voice_of(note.pitch) == Some(Voice::Kick))
            },
            |voice| voice == Voice::Kick,
        )
    }

    /// A bass, or a track that is only the kick.
    pub fn is_bottom(&self) -> bool {
        let named = drum_role(&self.track.name).and_then(Voice::of_role);
        self.role == Role::Bass || (self.role == Role::Drums && named == Some(Voice::Kick))
    }

    pub fn is_backbeat(&self) -> bool {
        matches!(
            drum_role(&self.track.name).and_then(Voice::of_role),
            Some(Voice::Snare | Voice::Clap)
        )
    }
}

impl Manner {
    pub fn words(self) -> &'static str {
        match self {
            Manner::Whole => "",
            Manner::WithoutKick => " (no kick)",
            Manner::WithoutSnare => " (no snare)",
            Manner::OnTheBeats => " (on the beats)",
        }
    }
}

//! The notes that a part starts from: a clip's, or typed ones.

use setwright_music::{Beats, Note, notation, parse_pitch};
use setwright_plan::pads;
use setwright_set::{Blocked, Clip, ClipKind, Refusal, Set};

use super::PartOrder;
use super::seat::Seat;
use crate::generators::Generator;
use crate::grid::tidied;

impl PartOrder {
    /// What is to be varied or transformed: `source`, or else the clip at the target.
    pub(super) fn motif(
        &self,
        set: &Set,
        seat: &Seat,
        generator: Option<&Generator>,
    ) -> Result<Option<(Vec<Note>, Beats)>, Blocked> {
        let of_clip = |clip: &Clip| {
            let length = clip.region.body.length();
            (tidied(clip.performed(length), length), length)
        };
        let motif = match &self.source {
            None if self.vary.is_none() && !generator.is_some_and(Generator::needs_motif) => {
                return Ok(None);
            }
            None => seat.clip.map(of_clip),
            Some(text) => match set.resolve(text).and_then(|target| set.clip_at(&target)) {
                Ok(Some(clip)) => {
                    Some(clip).filter(|clip| clip.kind == ClipKind::Midi).map(of_clip)
                }
                Err(blocked) if text.contains('/') && !text.contains(['|', ':']) => {
                    return Err(blocked.at("source"));
                }
                Ok(None) => None,
                Err(_) => Some(typed_motif(text, set, seat)?),
            },
        };
        let missing = || {
            Refusal::invalid("there are no notes to start from")
                .then("Give as `source` a MIDI clip, or pitches like C3 Eb3 G3.")
                .into()
        };
        motif.filter(|(notes, _)| !notes.is_empty()).map(Some).ok_or_else(missing)
    }
}

/// Bare pitches are eighths.
fn typed_motif(text: &str, set: &Set, seat: &Seat) -> Result<(Vec<Note>, Beats), Refusal> {
    let wrong = |error| Refusal::from(error).at("source");
    if !text.contains(['|', ':']) {
        let pitches = text
            .split([' ', ',', '\n', '\r', '\t'])
            .filter(|word| !word.is_empty())
            .map(parse_pitch)
            .collect::<Result<Vec<u8>, _>>()
            .map_err(wrong)?;
        let notes: Vec<Note> = pitches
            .iter()
            .zip(0..)
            .map(|(pitch, index)| Note::new(*pitch, Beats(f64::from(index) * 0.5), Beats(0.5)))
            .collect();
        return Ok((notes, Beats(pitches.len() as f64 * 0.5)));
    }
    let notes = notation::parse(text, seat.meter(set), &pads(seat.track)).map_err(wrong)?;
    let end = notes.iter().map(|note| note.span().end).fold(Beats::ZERO, Beats::max);
    Ok((tidied(notes, end), end))
}

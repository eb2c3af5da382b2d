//! Where in pitch a part lies.

use setwright_music::{Beats, Note, parse_pitch, pitch_name, quote};
use setwright_set::Refusal;

use crate::parts::Role;

pub fn parse_register(text: &str, role: Role) -> Result<(u8, u8), Refusal> {
    let (low, high) = role.register();
    let plain =
        text.trim().to_lowercase().replace(" to ", " ").replace(['–', ','], " ").replace("..", " ");
    let ends = match plain.as_str() {
        _ if role == Role::Drums => {
            return Err(Refusal::invalid("drums play their pads, and have no `register`")
                .then("Leave it out."));
        }
        "low" => Some((low - 7, high - 7)),
        "mid" | "middle" => Some((low, high)),
        "high" => Some((low + 12, high + 12)),
        // A hyphen may also be the minus of an octave, as in C-1-C1.
        _ => plain.match_indices([' ', '-']).find_map(|(at, _)| {
            Some((parse_pitch(plain[..at].trim()).ok()?, parse_pitch(plain[at + 1..].trim()).ok()?))
        }),
    };
    let why = match ends {
        Some((low, high)) if high >= low + 11 => return Ok((low, high)),
        Some((low, high)) if high < low => "runs downwards",
        Some(_) => "spans less than an octave, so some chords have no root in it",
        None => "is not two pitches from C-2 to G8",
    };
    Err(Refusal::invalid(format!("`register` {} {why}", quote(text))).then(format!(
        "Give it like {}-{}, or low, mid or high.",
        pitch_name(low),
        pitch_name(high)
    )))
}

/// A variation stays about where its source is.
pub fn around_notes(notes: &[Note]) -> (u8, u8) {
    let (low, high) = notes
        .iter()
        .fold((127, 0), |(low, high), note| (note.pitch.min(low), note.pitch.max(high)));
    let low = low.saturating_sub(2).min(116);
    (low, (high + 3).clamp(low + 11, 127))
}

/// Folds a line that leaps an octave, its loop's end included, into the octave around its middle.
pub fn without_octave_jumps(notes: &mut Vec<Note>) {
    let mut pitches: Vec<u8> = notes.iter().map(|note| note.pitch).collect();
    if pitches.iter().zip(pitches.iter().cycle().skip(1)).all(|(a, b)| a.abs_diff(*b) < 12) {
        return;
    }
    pitches.sort_unstable();
    let (lowest, highest) = (pitches[0], pitches[pitches.len() - 1]);
    let low = pitches[pitches.len() / 2].saturating_sub(6).clamp(lowest, highest - 11);
    notes.iter_mut().for_each(|note| note.pitch = low + (note.pitch + 12 - low % 12) % 12);
    let end = notes.iter().map(|note| note.span().end).fold(Beats::ZERO, Beats::max);
    *notes = crate::grid::tidied(std::mem::take(notes), end);
}

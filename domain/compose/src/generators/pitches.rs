//! Rules that choose pitches: tintinnabuli, neo-Riemannian steps and inversion.

use setwright_music::{Beats, Dice, Note, Span, pitch_name};
use setwright_set::Refusal;
use setwright_theory::{Chord, Harmony};

use super::Material;
use crate::grid;
use crate::parts::{Setting, chords};

pub fn tintinnabuli(
    motif: &[Note],
    positions: &[i32],
    setting: &Setting,
) -> Result<Vec<Note>, Refusal> {
    let triad = tonic_triad(setting);
    let bell = |(note, position): (&Note, &i32)| {
        let away = (1..).map(|distance| i32::from(note.pitch) + distance * position.signum());
        let pitch = away
            .filter(|pitch| triad.has(pitch.rem_euclid(12) as u8))
            .nth(position.unsigned_abs() as usize - 1)
            .unwrap_or_default();
        Ok(Note {
            pitch: in_midi(pitch, note)?,
            velocity: (note.velocity * 0.8).round().max(1.0),
            ..*note
        })
    };
    motif
        .iter()
        .copied()
        .map(Ok)
        .chain(motif.iter().zip(positions.iter().cycle()).map(bell))
        .collect()
}

/// Each step turns a major triad into a minor one or back, and keeps as many tones as it can.
pub fn riemann(
    steps: &str,
    material: &Material,
    dice: &mut Dice,
) -> Result<(Vec<Note>, Beats), Refusal> {
    let setting = material.setting;
    let first = material.first_chord.clone().unwrap_or_else(|| tonic_triad(setting));
    if first.tones.len() != 3 || !first.spans(7) || !(first.spans(3) || first.spans(4)) {
        return Err(Refusal::invalid(format!(
            "neo-Riemannian steps start from a major or minor triad, not {}",
            first.name(None)
        ))
        .then("Give one as `chords`, like C or F#m."));
    }
    let mut path = vec![first];
    for letter in steps.chars() {
        let (root, is_major) =
            path.last().map(|last| (last.root, last.spans(4))).unwrap_or_default();
        let up = match letter {
            'p' => 0,
            'l' => 4,
            'r' => 9,
            'n' => 5,
            's' => 1,
            _ => 8,
        };
        path.push(triad((root + if is_major { up } else { 12 - up }) % 12, is_major));
    }
    let harmony = Harmony::written(
        &path.iter().map(|chord| vec![chord.clone()]).collect::<Vec<_>>(),
        setting.meter,
        path.len(),
    );
    let voicings = chords::voiced(&path.iter().collect::<Vec<_>>(), setting.register, dice);
    let held = |((span, _), voicing): (&(Span, Chord), Vec<u8>)| {
        voicing
            .into_iter()
            .map(|pitch| grid::note(pitch, span.start, span.end, 84.0))
            .collect::<Vec<_>>()
    };
    Ok((
        harmony.0.iter().zip(voicings).flat_map(held).collect(),
        Beats(setting.meter.bar().0 * path.len() as f64),
    ))
}

/// About the first note, by degrees of the scale unless it is chromatic.
pub fn invert(motif: &[Note], is_chromatic: bool, setting: &Setting) -> Result<Vec<Note>, Refusal> {
    let (axis, scale) = (i32::from(motif[0].pitch), setting.scale);
    let mirror = |note: &Note| {
        let ((degree, excess), (centre, own)) =
            (scale.locate(note.pitch.into()), scale.locate(axis));
        let pitch = if is_chromatic {
            2 * axis - i32::from(note.pitch)
        } else {
            scale.pitch(2 * centre - degree) + 2 * own - excess
        };
        Ok(Note { pitch: in_midi(pitch, note)?, ..*note })
    };
    motif.iter().map(mirror).collect()
}

fn tonic_triad(setting: &Setting) -> Chord {
    triad(setting.scale.root, !setting.scale.intervals.contains(&4))
}

fn triad(root: u8, is_minor: bool) -> Chord {
    Chord {
        root,
        bass: root,
        tones: [0, if is_minor { 3 } else { 4 }, 7].map(|step| (root + step) % 12).into(),
    }
}

fn in_midi(pitch: i32, from: &Note) -> Result<u8, Refusal> {
    u8::try_from(pitch).ok().filter(|pitch| *pitch < 128).ok_or_else(|| {
        Refusal::invalid(format!(
            "the {} at beat {} would lead outside C-2 to G8",
            pitch_name(from.pitch),
            from.start.0 + 1.0
        ))
        .then("Transpose the motif first, with reshape_notes.")
    })
}

//! Gradual processes on a motif: phasing, and adding a note at a time.

use setwright_music::{Beats, Note};
use setwright_theory::Voice;

use super::{MOST_NOTES, Material};

/// How often a figure is heard in each position of a phase.
const PHASE_REPEATS: usize = 2;

/// The second voice slips ahead a step at a time until the two meet again.
pub fn phase(motif: &[Note], period: Beats, material: &Material) -> (Vec<Note>, Beats) {
    let step = motif
        .windows(2)
        .map(|pair| (pair[1].start - pair[0].start).0)
        .filter(|gap| *gap > 0.1)
        .fold(period.0 / 2.0, f64::min);
    let positions = (period.0 / step).round() as usize;
    let cycles = if material.has_length {
        (material.setting.length().0 / period.0).ceil() as usize
    } else {
        positions * PHASE_REPEATS
    };
    let repeats = (cycles / positions).max(1);
    let partner = |pitch: u8| match material.kit {
        Some(kit) => [Voice::ClosedHat]
            .into_iter()
            .chain(Voice::all())
            .filter_map(|voice| kit.play(voice))
            .map(|(_, pad)| pad)
            .find(|pad| *pad != pitch)
            .unwrap_or(pitch),
        None if pitch < 116 => pitch + 12,
        None => pitch - 12,
    };
    let cycle = |cycle: usize| {
        let (from, ahead) = (period.0 * cycle as f64, step * (cycle / repeats) as f64);
        motif.iter().flat_map(move |note| {
            let slipped =
                (note.start.0 - ahead + Beats::TOLERANCE).rem_euclid(period.0) - Beats::TOLERANCE;
            [
                Note { start: note.start + Beats(from), ..*note },
                Note { pitch: partner(note.pitch), start: Beats(from + slipped.max(0.0)), ..*note },
            ]
        })
    };
    ((0..cycles).flat_map(cycle).take(MOST_NOTES).collect(), Beats(period.0 * cycles as f64))
}

/// The first note, then the first two, and so on to the whole.
pub fn additive(motif: &[Note], period: Beats) -> (Vec<Note>, Beats) {
    let ends = motif
        .windows(2)
        .filter(|pair| (pair[1].start - pair[0].start).0 > 0.06)
        .map(|pair| pair[1].start)
        .chain([period]);
    let (mut notes, mut elapsed) = (Vec::new(), Beats::ZERO);
    for end in ends {
        let stage =
            motif.iter().take_while(|note| note.start.before(end)).take(MOST_NOTES - notes.len());
        notes.extend(
            stage
                .map(|note| Note {
                    start: note.start + elapsed,
                    duration: note.duration.min(end - note.start),
                    ..*note
                })
                .collect::<Vec<_>>(),
        );
        elapsed = elapsed + end;
    }
    (notes, elapsed)
}

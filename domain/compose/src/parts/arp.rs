//! An arpeggio: one shape, laid over each chord in turn.

use setwright_music::{Beats, Dice, Note};

use super::{Setting, touch};
use crate::grid::{self, Step};

/// Positions among the chord's tones, from the bottom.
const SHAPES: [&[usize]; 8] = [
    &[0, 1, 2, 3],
    &[3, 2, 1, 0],
    &[0, 1, 2, 3, 2, 1],
    &[0, 2, 1, 3],
    &[0, 1, 2],
    &[0, 3, 1, 3, 2, 3, 1, 3],
    &[0, 2, 4, 2, 1, 3, 4, 1],
    &[0, 1, 2, 3, 4, 3, 2, 1],
];

pub fn line(setting: &Setting, dice: &mut Dice) -> Vec<Note> {
    let (shape, gate) = (*dice.pick(&SHAPES), 0.55 + 0.35 * dice.share());
    let floor = setting.register.0
        + dice.below(
            usize::from(setting.register.1 - setting.register.0).saturating_sub(17).clamp(1, 8),
        ) as u8;
    let (is_on_grid, rests): (fn(&Step) -> bool, f64) = match setting.density {
        ..0.2 => (|step| step.is_beat(), 0.0),
        ..0.5 => (|step| step.is_eighth(), 0.5 - setting.density),
        _ => (|_| true, 0.7 * (0.85 - setting.density)),
    };
    let is_rest: Vec<bool> = (0..setting.steps_in_bars(1)).map(|_| dice.chance(rests)).collect();
    let steps: Vec<Step> = setting.steps().into_iter().filter(is_on_grid).collect();
    let (mut notes, mut count) = (Vec::new(), 0);
    for (index, &step) in steps.iter().enumerate() {
        count = if step.is_downbeat() || setting.starts_chord(step) { 0 } else { count + 1 };
        if step.is_beat() || !is_rest[step.index % is_rest.len()] {
            let (span, chord) = setting.harmony.at(step.time());
            let tones: Vec<u8> =
                (floor..=setting.register.1).filter(|pitch| chord.has(*pitch)).collect();
            let (start, next) = (
                setting.felt(step),
                steps.get(index + 1).map_or(setting.length(), |next| setting.felt(*next)),
            );
            let end = span.end.min(start + Beats((next - start).0 * gate));
            notes.push(grid::note(
                tones[shape[count % shape.len()] % tones.len()],
                start,
                end,
                touch(76.0, step, dice),
            ));
        }
    }
    notes
}

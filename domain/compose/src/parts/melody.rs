//! A tune: a two-bar motif that is stated, answered, set against another and brought home.

use setwright_music::{Beats, Dice, Note};
use setwright_theory::Chord;

use super::{Setting, touch};
use crate::grid::{self, Step};

/// Which motif each two bars of an eight-bar phrase take.
const PHRASE: [usize; 4] = [0, 0, 1, 0];
/// A note this long is heard against its chord, and a shorter one only passes.
const HELD: f64 = 0.5;

/// For each note, its step in the two bars and how many degrees it moves from the one before.
type Motif = Vec<(usize, i32)>;

pub fn line(setting: &Setting, dice: &mut Dice) -> Vec<Note> {
    let (steps, cell) = (setting.steps(), setting.steps_in_bars(setting.bars.min(2)));
    let first: Vec<Step> = steps.iter().copied().take_while(|step| step.index < cell).collect();
    let motifs = [
        motif(&first, cell, setting.density, dice),
        motif(&first, cell, setting.density + 0.1, dice),
    ];
    let home = setting.scale.locate((setting.centre() + 6.0 * (dice.share() - 0.6)) as i32).0;
    let (units, mut notes) = (setting.steps_in_bars(setting.bars).div_ceil(cell), Vec::new());
    for unit in 0..units {
        let which = PHRASE[unit % PHRASE.len()];
        let at = |offset: usize| {
            steps
                .binary_search_by_key(&(unit * cell + offset), |step| step.index)
                .ok()
                .map(|index| steps[index])
        };
        let figure: Vec<(Step, i32)> = motifs[which]
            .iter()
            .filter_map(|(offset, interval)| Some((at(*offset)?, *interval)))
            .collect();
        let mut degree = home + 2 * which as i32;
        for (index, &(step, interval)) in figure.iter().enumerate() {
            let (span, chord) = setting.harmony.at(step.time());
            let (start, is_last) = (setting.felt(step), index + 1 == figure.len());
            // An answer ends the other way.
            degree += if unit % 2 == 1 && index + 3 > figure.len() { -interval } else { interval };
            let breath =
                Beats(((unit + 1) * cell) as f64 * grid::STEP - (cell as f64 * grid::STEP / 12.0));
            let next = figure
                .get(index + 1)
                .map_or(breath.max(start + Beats(0.25)), |(next, _)| setting.felt(*next));
            let end = next.min(span.end).min(start + Beats(if is_last { 4.0 } else { 1.5 }));
            let wanted =
                f64::from(setting.scale.pitch(degree)) + 0.1 * f64::from(interval.signum());
            let is_cadence =
                is_last && (unit + 1 == units || unit % PHRASE.len() == PHRASE.len() - 1);
            let is_exposed = (end - start).0 >= HELD;
            let pitch = match () {
                _ if is_cadence
                    && chord.has(setting.scale.root)
                    && !rubs(chord, setting.scale.root) =>
                {
                    setting.nearest(wanted, |pitch| pitch % 12 == setting.scale.root)
                }
                _ if is_last
                    || (step.is_beat() && step.common % 8 == 0)
                    || (end - start).0 >= 2.0 * HELD =>
                {
                    setting.nearest(wanted, |pitch| chord.has(pitch) && !rubs(chord, pitch))
                }
                _ => setting.nearest(wanted, |pitch| {
                    (chord.has(pitch) || setting.scale.contains(pitch))
                        && !(is_exposed && rubs(chord, pitch))
                }),
            };
            degree = setting.scale.locate(pitch.into()).0;
            let arch = 1.0 - (2.0 * index as f64 / figure.len() as f64 - 0.8).abs();
            notes.push(grid::note(
                pitch,
                start,
                end - Beats(((end - start).0 * 0.1).min(0.08)),
                touch(80.0 + 10.0 * arch, step, dice),
            ));
        }
    }
    notes
}

/// It lies a semitone from a tone of the chord. Of a major seventh and its root, the seventh is safe on top.
fn rubs(chord: &Chord, pitch: u8) -> bool {
    chord.has(pitch + 11) || (!chord.has(pitch) && chord.has(pitch + 1))
}

fn motif(steps: &[Step], cell: usize, density: f64, dice: &mut Dice) -> Motif {
    // The end is left for a long note and a breath.
    let usable: Vec<Step> =
        steps.iter().copied().filter(|step| step.index * 4 <= cell * 3).collect();
    let count = ((usable.iter().filter(|step| step.is_eighth()).count() as f64
        * (0.2 + 0.75 * density)
        + dice.share()) as usize)
        .clamp(2.min(usable.len()), usable.len());
    let weight = |step: &Step| match step.offset {
        0 if step.index == 0 => 8.0,
        0 => 3.0,
        _ if step.is_eighth() => 2.2,
        _ => 0.02 + 0.9 * density * density,
    };
    let (mut weights, mut offsets): (Vec<f64>, Vec<usize>) =
        (usable.iter().map(weight).collect(), Vec::new());
    while let Some(index) = dice.weighted(&weights).filter(|_| offsets.len() < count) {
        offsets.push(usable[index].index);
        weights[index] = 0.0;
    }
    offsets.sort_unstable();
    let (mut height, mut last) = (0_i32, 0_i32);
    let interval = |(index, offset): (usize, usize)| {
        let size = dice.weighted(&[0.12, 0.56, 0.22, 0.07, 0.03]).unwrap_or(1) as i32;
        let goes_on = if last == 0 { 0.5 } else { 0.5 + 0.2 * f64::from(last.signum()) };
        last = match index {
            0 => 0,
            // A leap is followed by a step back.
            _ if last.abs() > 2 => -last.signum(),
            _ if dice.chance(goes_on - 0.11 * f64::from(height)) => size,
            _ => -size,
        };
        height += last;
        (offset, last)
    };
    offsets.into_iter().enumerate().map(interval).collect()
}

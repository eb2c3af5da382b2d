//! A bass line: chord tones on the beats, placed with the kick or between its hits.

use setwright_music::{Beats, Dice, Note};

use super::{Setting, touch};
use crate::grid::{self, Step};
use crate::style::BassManner::{
    self, Busy, Eighths, Kick, Long, Octaves, Offbeat, Rolling, Walking,
};

pub fn line(setting: &Setting, dice: &mut Dice) -> Vec<Note> {
    let (manner, steps, cell) = (setting.style.bass, setting.steps(), setting.steps_in_bars(2));
    // The figure is two bars long, and its second bar mostly repeats its first.
    let mut draws: Vec<[f64; 2]> = (0..cell).map(|_| [dice.share(), dice.share()]).collect();
    (cell / 2..cell * 3 / 4).for_each(|index| draws[index] = draws[index - cell / 2]);
    let onsets = onsets(setting, &steps, &draws);

    let home = f64::from(setting.register.0)
        + f64::from((setting.register.1 - setting.register.0).min(19)) * 0.4;
    let (mut notes, mut last) = (Vec::new(), home);
    for (index, &step) in onsets.iter().enumerate() {
        let (span, chord) = setting.harmony.at(step.time());
        let next = onsets.get(index + 1).map_or(setting.length(), |next| setting.felt(*next));
        let next_beat = steps[steps.partition_point(|other| other.index <= step.index)..]
            .iter()
            .find(|other| other.is_beat())
            .map_or(setting.length(), |beat| beat.time());
        let is_first = index == 0 || !span.contains(onsets[index - 1].time());
        let root = setting.nearest(f64::midpoint(home, last), |pitch| pitch % 12 == chord.bass);
        let coming = &setting
            .harmony
            .at(if span.end.before(setting.length()) { span.end } else { Beats::ZERO })
            .1;
        let goal = setting.nearest(f64::midpoint(home, last), |pitch| pitch % 12 == coming.bass);
        let other_tone = |near: f64| {
            setting.nearest(near, |pitch| {
                chord.tones.iter().take(3).any(|tone| *tone == pitch % 12)
                    && f64::from(pitch) != last
            })
        };
        let (choice, leads_on) =
            (draws[step.index % cell][1], !next.before(span.end) && coming.bass != chord.bass);
        let mut end = next.min(span.end);
        let pitch = match manner {
            _ if is_first => root,
            Octaves if !step.is_beat() && root + 12 <= setting.register.1 => root + 12,
            Walking if leads_on => other_tone(goal.into()),
            Walking => {
                other_tone(last + if choice < 0.6 - (last - home) / 16.0 { 3.0 } else { -3.0 })
            }
            _ if leads_on && !step.is_beat() && !next_beat.before(span.end) && choice < 0.6 => {
                end = end.min(step.time() + Beats(0.45));
                setting
                    .nearest(f64::from(goal) + (last - f64::from(goal)).signum() * 1.5, |pitch| {
                        setting.scale.contains(pitch) && pitch != goal
                    })
            }
            Kick | Busy | Long if choice < 0.22 && chord.spans(7) => {
                setting.nearest(root.into(), |pitch| pitch % 12 == (chord.root + 7) % 12)
            }
            Kick | Busy | Offbeat if choice > 0.82 => other_tone(last + 2.0),
            _ => root,
        };
        let start = setting.felt(step);
        let longest = match manner {
            Long => f64::MAX,
            Kick | Walking => 1.5,
            // These leave the beat to the kick.
            Offbeat | Rolling => (next_beat - start).0.min(0.5),
            Busy | Eighths | Octaves => 0.5,
        };
        let room = (end - start).0.min(longest);
        notes.push(grid::note(
            pitch,
            start,
            start + Beats(room - (room * 0.15).min(0.1)),
            touch(92.0, step, dice),
        ));
        last = pitch.into();
    }
    notes
}

/// Where it plays: by the first of each step's draws, and once in every chord.
fn onsets(setting: &Setting, steps: &[Step], draws: &[[f64; 2]]) -> Vec<Step> {
    let (manner, cell) = (setting.style.bass, draws.len());
    let kicks: Vec<i64> = setting.kicks.iter().map(|time| grid::step_of(*time)).collect();
    let has_kick = |step: &Step| {
        if kicks.is_empty() {
            step.is_beat() && step.common.is_multiple_of(8)
        } else {
            kicks.binary_search(&(step.index as i64)).is_ok()
        }
    };
    let is_played = |step: &Step| {
        draws[step.index % cell][0] < chance(manner, *step, has_kick(step), setting.density)
    };
    let mut onsets: Vec<Step> = steps.iter().copied().filter(is_played).collect();
    for (span, _) in &setting.harmony.0 {
        let first = steps
            .iter()
            .copied()
            .filter(|step| span.contains(step.time()))
            .find(|step| !matches!(manner, Offbeat | Rolling) || step.offset == 2);
        onsets.extend(first.or(steps.iter().copied().find(|step| span.contains(step.time()))));
    }
    onsets.sort_by_key(|step| step.index);
    onsets.dedup_by_key(|step| step.index);
    onsets
}

fn chance(manner: BassManner, step: Step, has_kick: bool, density: f64) -> f64 {
    let [on_kick, on_beat, on_eighth, between] = match manner {
        Kick => [0.85, 0.2, 0.22, 0.06],
        Busy => [0.85, 0.35, 0.4, 0.24],
        Long => [0.75, 0.03, 0.06, 0.02],
        Offbeat => [0.06, 0.06, 0.88, 0.22],
        Rolling => [0.0, 0.0, 0.95, 0.68],
        Eighths | Octaves => [1.0, 0.95, 0.8, 0.03],
        Walking => [0.0, 1.0, 0.1, 0.0],
    };
    let usual: f64 = match step.offset {
        _ if has_kick && manner != Walking => on_kick,
        0 => on_beat,
        _ if step.is_eighth() => on_eighth,
        _ => between,
    };
    // Density bends every chance and keeps their order.
    usual.min(0.97).powf(6.0_f64.powf(1.0 - 2.0 * density))
}

//! Chords voiced so that each voice moves little, and struck in the style's rhythm.

use setwright_music::{Beats, Dice, Note};
use setwright_theory::Chord;
use setwright_theory::voices::parallel;

use super::{Setting, touch};
use crate::grid;

const MOST_VOICES: usize = 5;
/// A hand's reach, with a little more for a bass note.
const WIDEST: u8 = 17;
const WINDOW: u8 = 30;
/// Below G2, notes closer than a third are mud.
const MUD: u8 = 55;
const HELD: &str = "x---------------";
const PLAIN: [&str; 3] = ["x-------x-------", "x-----x-----x---", "x--x--x-x--x--x-"];
const BREATH: Beats = Beats(0.05);

pub fn comping(setting: &Setting, dice: &mut Dice) -> Vec<Note> {
    let chords: Vec<&Chord> = setting.harmony.0.iter().map(|(_, chord)| chord).collect();
    let voicings = voiced(&chords, setting.register, dice);
    let own = &setting.style.comping;
    let pattern = match setting.density {
        ..0.3 => HELD,
        _ if !own.is_empty() => dice.pick(own),
        ..0.6 => *dice.pick(&[HELD, HELD, PLAIN[0], PLAIN[1]]),
        _ => dice.pick(&PLAIN),
    };
    let (pattern, steps) = (pattern.as_bytes(), grid::steps(setting.meter, setting.bars));
    let added: Vec<bool> = (0..pattern.len())
        .map(|step| step % 2 == 0 && dice.chance(1.6 * (setting.density - 0.6)))
        .collect();
    let mut notes: Vec<Note> = Vec::new();
    for ((span, _), voicing) in setting.harmony.0.iter().zip(&voicings) {
        let inside = &steps[steps.partition_point(|step| step.time().before(span.start))
            ..steps.partition_point(|step| step.time().before(span.end))];
        let mark = |step: &grid::Step| match pattern[step.common] {
            _ if added[step.common] => b'x',
            b'x' if step.is_extra => b'.',
            b'-' if setting.starts_chord(*step) => b'x',
            mark => mark,
        };
        let mut marks: Vec<u8> = inside.iter().map(mark).collect();
        if !marks.contains(&b'x') {
            marks
                .iter_mut()
                .enumerate()
                .for_each(|(index, mark)| *mark = if index == 0 { b'x' } else { b'-' });
        }
        for (index, step) in inside.iter().enumerate().filter(|(index, _)| marks[*index] == b'x') {
            let after =
                index + 1 + marks[index + 1..].iter().take_while(|mark| **mark == b'-').count();
            let end = inside.get(after).map_or(span.end, |next| setting.felt(*next));
            let level = touch(78.0, *step, dice);
            notes.extend(
                voicing
                    .iter()
                    .map(|pitch| grid::note(*pitch, setting.felt(*step), end - BREATH, level)),
            );
        }
        // Chords closer together than sixteenths have no step of their own.
        notes.extend(
            voicing
                .iter()
                .filter(|_| inside.is_empty())
                .map(|pitch| grid::note(*pitch, span.start, span.end, 78.0)),
        );
    }
    notes
}

/// The voicings with the least movement in all, by dynamic programming.
pub fn voiced(chords: &[&Chord], register: (u8, u8), dice: &mut Dice) -> Vec<Vec<u8>> {
    let middle = register.0.midpoint(register.1);
    let window =
        (register.0.max(middle.saturating_sub(WINDOW / 2)), register.1.min(middle + WINDOW / 2));
    let centre = f64::from(middle) + 11.0 * (dice.share() - 0.5);
    let options: Vec<Vec<Vec<u8>>> = chords.iter().map(|chord| voicings(chord, window)).collect();
    let mut paths: Vec<Vec<(f64, usize)>> = Vec::new();
    for (index, own) in options.iter().enumerate() {
        let best = |voicing: &Vec<u8>| {
            let before = paths.last().into_iter().flatten().enumerate().map(|(from, (cost, _))| {
                (cost + movement(&options[index - 1][from], voicing), from)
            });
            let (cost, from) = before.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            (cost + awkwardness(voicing, centre), from)
        };
        paths.push(own.iter().map(best).collect());
    }
    let cheapest = paths
        .last()
        .and_then(|last| (0..last.len()).min_by(|a, b| last[*a].0.total_cmp(&last[*b].0)));
    let (mut choice, mut chosen) = (cheapest.unwrap_or_default(), Vec::new());
    for (own, path) in options.iter().zip(&paths).rev() {
        chosen.push(own[choice].clone());
        choice = path[choice].1;
    }
    chosen.reverse();
    chosen
}

/// At least one, as the window holds every pitch class. Each is sorted.
fn voicings(chord: &Chord, window: (u8, u8)) -> Vec<Vec<u8>> {
    let mut tones = chord.tones.clone();
    tones.extend((!tones.contains(&chord.bass)).then_some(chord.bass));
    if tones.len() > MOST_VOICES {
        tones.retain(|tone| *tone != (chord.root + 7) % 12 || *tone == chord.bass);
    }
    while tones.len() > MOST_VOICES {
        tones.remove(tones.len() - 2);
    }
    let mut all: Vec<Vec<u8>> = vec![Vec::new()];
    for tone in tones {
        let pitches = || (window.0..=window.1).filter(move |pitch| pitch % 12 == tone);
        all = all
            .iter()
            .flat_map(|start| pitches().map(move |pitch| [&start[..], &[pitch]].concat()))
            .collect();
    }
    all.iter_mut().for_each(|voicing| voicing.sort_unstable());
    type Test<'a> = &'a dyn Fn(&Vec<u8>) -> bool;
    let tests: [Test; 2] =
        [&|voicing| chord.bass == chord.root || voicing[0] % 12 == chord.bass, &|voicing| {
            voicing[voicing.len() - 1] - voicing[0] <= WIDEST
        }];
    for test in tests {
        if all.iter().any(test) {
            all.retain(test);
        }
    }
    all
}

fn movement(from: &[u8], to: &[u8]) -> f64 {
    let nearest = |pitch: &u8, others: &[u8]| {
        others.iter().map(|other| f64::from(other.abs_diff(*pitch))).fold(f64::MAX, f64::min)
    };
    let steps: f64 = match from.len() == to.len() {
        true => from.iter().zip(to).map(|(a, b)| f64::from(a.abs_diff(*b))).sum(),
        false => f64::midpoint(
            from.iter().map(|pitch| nearest(pitch, to)).sum(),
            to.iter().map(|pitch| nearest(pitch, from)).sum(),
        ),
    };
    steps + 12.0 * f64::from(parallel(from, to).is_some())
}

fn awkwardness(voicing: &[u8], centre: f64) -> f64 {
    let mean = voicing.iter().copied().map(f64::from).sum::<f64>() / voicing.len() as f64;
    let gap = |(index, pair): (usize, &[u8])| match pair[1] - pair[0] {
        1 if index + 2 == voicing.len() => 6.0,
        1 | 2 if pair[0] < MUD => 5.0,
        1 => 1.5,
        10.. => 3.0,
        _ => 0.0,
    };
    let ninths = voicing.iter().filter(|pitch| voicing.contains(&(*pitch + 13))).count();
    0.6 * (mean - centre).abs()
        + voicing.windows(2).enumerate().map(gap).sum::<f64>()
        + 6.0 * ninths as f64
}

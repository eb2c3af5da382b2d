//! The arrangement family. These change clips, or a scene's envelopes, bar by bar.

use setwright_dsp::sketch::{Effect, Measure, Source};

use super::{Named, Occasion, Place};
use crate::ear::options::{Options, each, rides, tenths, together, treat};
use crate::ear::{Aim, Attempt};

#[rustfmt::skip]
pub const MOVES: &[Named] = &[
    Named { name: "create_buildup_tension", improves: "the rise from the first bars to the last", keeps: "the last bar", means: "clip gains, velocities or envelopes", cues: "build buildup tension riser anticipation", place: Place::Approach, is_two_way: false, plan: build },
    Named { name: "smooth_scene_handoff", improves: "a smaller jump in loudness at a boundary", keeps: "the quieter side", means: "clip gains or velocities", cues: "smooth smoother handoff abrupt jarring", place: Place::Boundary, is_two_way: false, plan: hand_over },
    Named { name: "increase_contrast_before_payoff", improves: "the lift into the payoff", keeps: "the payoff", means: "rests, clip gains or velocities before it", cues: "contrast drop payoff flat anticlimactic", place: Place::Boundary, is_two_way: false, plan: hold_back },
    Named { name: "refresh_repeated_section", improves: "the second half's contrast with the first", keeps: "the first half, and the loudness", means: "rests, clip gains or velocities", cues: "refresh repeated second again stale", place: Place::Passage, is_two_way: false, plan: refresh },
];

const REST: f64 = f64::NEG_INFINITY;
const MOST_STAIRS: usize = 8;

fn build(now: &Occasion) -> Result<Attempt, String> {
    let count = now.bars(2)?;
    let stairs = count.min(MOST_STAIRS);
    let stair = |index: usize| index * count / stairs..(index + 1) * count / stairs;
    let ramp = |sources: &[&Source], depth: f64| {
        let ride = |index: usize| {
            Effect::Ride(
                stair(index),
                Some(tenths(-depth * (1.0 - index as f64 / (stairs - 1) as f64))),
            )
        };
        together(sources, (0..stairs - 1).map(ride)).concat()
    };
    let groups = [
        now.chosen_or(|it| now.cast.is_rhythm(it)),
        now.chosen_or(|it| !now.cast.is_rhythm(it)),
        now.chosen(),
    ];
    let options = groups
        .iter()
        .flat_map(|group| [2.0, 3.0, 4.5, 6.0, 9.0, 12.0, 16.0].map(|depth| ramp(group, depth)));
    let last = stair(stairs - 1);
    let aim = Aim::of(Measure::Lift(stair(0)).of_mix().within(last.clone()), now.by(4.0))
        .keeping(Measure::Loudness.of_mix().within(last), 0.5);
    Ok(Attempt::new(aim, options).in_one_step())
}

fn hand_over(now: &Occasion) -> Result<Attempt, String> {
    let (before, after) = now.boundary()?;
    let (last, first) = (before.end - 1..before.end, after.start..after.start + 1);
    let jump = Measure::Lift(last.clone()).of_mix().within(first.clone());
    let size = jump.read(now.hearing).unwrap_or_default();
    if size.abs() < 1.5 {
        return Err(format!(
            "the loudness jumps by only {:.1} dB at bar {}",
            size.abs(),
            now.hearing.bars()[after.start]
        ));
    }
    let (loud, quiet, near) =
        if size > 0.0 { (after, before, first) } else { (before, after, last) };
    let far = loud.clone().find(|bar| !near.contains(bar));
    let changing = now.chosen_or(|it| now.during(it, &loud) > now.during(it, &quiet) + 1.0);
    let fade = |db: f64| {
        let far = far.map(|bar| Effect::Ride(bar..bar + 1, Some(db / 2.0)));
        together(&changing, [Effect::Ride(near.clone(), Some(db))].into_iter().chain(far)).concat()
    };
    let by = now.by(size.abs() / 2.0).min(size.abs());
    let aim = Aim::of(jump, -by * size.signum())
        .keeping(Measure::Loudness.of_mix().within(quiet.clone()), 0.5);
    Ok(Attempt::new(aim, (1..=16).map(|db| fade(-f64::from(db)))).in_one_step())
}

fn hold_back(now: &Occasion) -> Result<Attempt, String> {
    let (before, after) = now.boundary()?;
    let depths = [-3.0, -4.5, -6.0, -9.0, -12.0, REST];
    let groups = [now.chosen_or(|it| now.cast.is_rhythm(it)), now.chosen()];
    let options = groups.iter().flat_map(|group| together(group, rides(before.clone(), &depths)));
    let options = options.chain(each(&now.chosen(), rides(before.clone(), &[REST])));
    let aim = Aim::of(Measure::Lift(before.clone()).of_mix().within(after.clone()), now.by(3.0))
        .keeping(Measure::Loudness.of_mix().within(after), 0.5);
    Ok(Attempt::new(aim, options))
}

fn refresh(now: &Occasion) -> Result<Attempt, String> {
    let half = now.bars(2)? / 2;
    let (first, second) = (0..half, half..2 * half);
    let contrast = Measure::Contrast(first.clone()).of_mix().within(second.clone());
    if let Some(apart) = contrast.read(now.hearing).filter(|apart| *apart > 3.0) {
        return Err(format!("its halves already differ by {apart:.1} dB a band"));
    }
    let chosen = now.chosen();
    let mut options: Options = each(&chosen, rides(second.clone(), &[REST, -6.0, 3.0]));
    // One part steps back, and another forward.
    for (back, forward) in chosen
        .iter()
        .flat_map(|a| chosen.iter().map(move |b| (a, b)))
        .filter(|(a, b)| a.id != b.id)
        .take(40)
    {
        options.extend(rides(second.clone(), &[REST, -6.0]).map(|ride| {
            vec![treat(back, ride), treat(forward, Effect::Ride(second.clone(), Some(3.0)))]
        }));
    }
    let aim = Aim::of(contrast, now.by(2.0))
        .keeping(Measure::Loudness.of_mix().within(first), 0.5)
        .keeping(Measure::Loudness.of_mix().within(second), 2.0);
    Ok(Attempt::new(aim, options).in_one_step())
}

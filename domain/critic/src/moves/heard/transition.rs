//! The transition family.

use setwright_dsp::sketch::{Effect, Measure, Source};

use super::mix::widening;
use super::{Named, Occasion, Place};
use crate::ear::options::{
    Options, ducking, each, fullest, rides, together, tone, transients, treat,
};
use crate::ear::{ABOVE_LOWS, Aim, Attempt, HIGHS, LOWS, WHOLE};

#[rustfmt::skip]
pub const MOVES: &[Named] = &[
    Named { name: "increase_forward_motion", improves: "more motion of level", keeps: "the loudness and the centroid", means: "sidechain, compression", cues: "motion drive driving momentum pump forward sluggish", place: Place::Anywhere, is_two_way: false, plan: drive },
    Named { name: "open_chorus", improves: "more over 4.5 kHz, and more width", keeps: "the lows, and the image centred", means: "EQ, width, pan", cues: "open chorus bigger brighter lift air dull", place: Place::Passage, is_two_way: false, plan: open },
    Named { name: "create_breakdown", improves: "less under 140 Hz", keeps: "the other parts", means: "rests of drums and bass", cues: "breakdown break breather strip", place: Place::Passage, is_two_way: false, plan: break_down },
    Named { name: "bridge_sections", improves: "less contrast across a boundary", keeps: "the loudness on both sides", means: "a part carried over it", cues: "bridge connect join transition seam", place: Place::Boundary, is_two_way: false, plan: bridge },
];

/// A track this far under its level on the other side of a boundary does not play on this one.
const ABSENT_DB: f64 = 30.0;

fn drive(now: &Occasion) -> Result<Attempt, String> {
    let drums = fullest(now.hearing, &now.cast.drums, &WHOLE);
    let key = now.cast.kick.or(drums.first().copied()).ok_or("no track has hits to drive it")?;
    let held: Vec<&Source> = now.chosen().into_iter().filter(|it| !now.cast.is_drum(it)).collect();
    let pumps = ducking(key, now.cast.kick.is_some(), 60.0).into_iter().step_by(2);
    let mut options =
        [each(&fullest(now.hearing, &held, &WHOLE), pumps.clone()), together(&held, pumps)]
            .concat();
    options.extend(
        now.chosen()
            .into_iter()
            .filter(|it| it.id == key.id)
            .flat_map(|it| transients(now.hearing, it, true)),
    );
    let aim = Aim::of(Measure::Motion.of_mix(), now.by(0.5))
        .keeping(Measure::Loudness.of_mix(), 2.0)
        .keeping(Measure::Centroid.of_mix(), 4.0);
    Ok(Attempt::new(aim, options))
}

fn open(now: &Occasion) -> Result<Attempt, String> {
    let (by, width) = (now.by(1.5), Measure::Width(ABOVE_LOWS).of_mix());
    let side = width.read(now.hearing).unwrap_or_default();
    let mut aim = Aim::of(Measure::Band(HIGHS).of_mix(), by)
        .keeping(Measure::Level(LOWS).of_mix(), 1.0)
        .keeping(Measure::Lean.of_mix(), 1.0);
    if side < -3.0 {
        aim = aim.and(width, by + (-20.0 - side).max(0.0));
    }
    Ok(Attempt::new(aim, [tone(now.hearing, &now.chosen(), &HIGHS, by), widening(now)].concat()))
}

fn break_down(now: &Occasion) -> Result<Attempt, String> {
    let count = now.bars(if now.is_ranged { 1 } else { 2 })?;
    let bars = if now.is_ranged { 0..count } else { count / 2..count };
    let rhythm = now.chosen_or(|it| now.cast.is_rhythm(it));
    let others = now.cast.those(|it| rhythm.iter().all(|own| own.id != it.id));
    let stays = *fullest(now.hearing, &others, &WHOLE)
        .first()
        .ok_or("nothing would be left without the drums and the bass")?;
    let aim = Aim::of(Measure::Bulge(LOWS).of_mix().within(bars.clone()), now.by(-4.0))
        .keeping(Measure::Loudness.of(&stays.id).within(bars.clone()), 0.5);
    let mut options = together(&rhythm, rides(bars.clone(), &[f64::NEG_INFINITY]));
    // Less than the usual amount leaves them in, further back.
    if now.by(1.0) < 1.0 {
        options.extend(together(&rhythm, rides(bars, &[-6.0, -9.0, -12.0])));
    }
    Ok(Attempt::new(aim, options).in_one_step())
}

fn bridge(now: &Occasion) -> Result<Attempt, String> {
    let (before, after) = now.boundary()?;
    let (last, first) = (before.end - 1..before.end, after.start..after.start + 1);
    let contrast = Measure::Contrast(last.clone()).of_mix().within(first.clone());
    let mut options = Options::new();
    for source in now.chosen() {
        for (from, to, side) in [(&last, &first, &after), (&first, &last, &before)] {
            if now.during(source, side) < now.during(source, from) - ABSENT_DB {
                let carry = |db: f64| {
                    vec![treat(source, Effect::Carry { from: from.clone(), to: to.start, db })]
                };
                options.extend([-12.0, -9.0, -6.0, -3.0].map(carry));
            }
        }
    }
    if options.is_empty() {
        return Err(format!("no part stops or starts at bar {}", now.hearing.bars()[after.start]));
    }
    let by = -now.by(contrast.read(now.hearing).unwrap_or_default() / 3.0);
    let aim = Aim::of(contrast, by)
        .keeping(Measure::Loudness.of_mix().within(before), 2.0)
        .keeping(Measure::Loudness.of_mix().within(after), 2.0);
    Ok(Attempt::new(aim, options))
}

//! The mix family.

use setwright_dsp::sketch::{Effect, Filter, Measure, Shape, Source, Thirds};

use super::{Named, Occasion, Place};
use crate::ear::options::{
    Options, bands, core, ducking, each, fullest, gains, rides, together, tone, transients, treat,
};
use crate::ear::{ABOVE_LOWS, Aim, Attempt, HIGHS, LOWS, WHOLE};

#[rustfmt::skip]
pub const MOVES: &[Named] = &[
    Named { name: "tighten_low_end", improves: "less at 140-350 Hz", keeps: "the level under 110 Hz, and the punch", means: "EQ", cues: "tighten tight low end muddy mud boomy woolly flabby", place: Place::Anywhere, is_two_way: false, plan: tighten },
    Named { name: "widen_stereo", improves: "more width over 140 Hz", keeps: "the lows narrow, and the image centred", means: "width, pan", cues: "widen wide wider width stereo narrow", place: Place::Anywhere, is_two_way: false, plan: widen },
    Named { name: "make_punchier", improves: "hits further over the mean level", keeps: "the centroid and the loudness", means: "compression, sidechain, level", cues: "punch punchier punchy impact harder slam", place: Place::Anywhere, is_two_way: false, plan: punch },
    Named { name: "darken_without_losing_width", improves: "a lower centroid", keeps: "the width", means: "EQ, width", cues: "dark darker darken bright harsh shrill brittle", place: Place::Anywhere, is_two_way: false, plan: darken },
    Named { name: "reduce_repetition_fatigue", improves: "more variety between repeats", keeps: "the loudness", means: "rests, as clips or envelopes", cues: "repetitive repetition boring monotonous fatigue samey", place: Place::Passage, is_two_way: false, plan: vary },
    Named { name: "make_kick_bass_lock", improves: "less bass under the kick's hits", keeps: "the kick, and most of the bass", means: "sidechain", cues: "sidechain duck ducking lock kick", place: Place::Anywhere, is_two_way: false, plan: lock },
    Named { name: "reduce_foreground_competition", improves: "the clarity of the lead, or of `target`", keeps: "that track, and the loudness", means: "EQ on its rivals", cues: "clearer clarity masking buried crowded cluttered competing", place: Place::Anywhere, is_two_way: false, plan: clear },
];

const LOW_MIDS: Thirds = 9..=12;
const DEEP: Thirds = 0..=7;

fn tighten(now: &Occasion) -> Result<Attempt, String> {
    if Measure::Bulge(LOW_MIDS).of_mix().read(now.hearing) < Some(-20.0) {
        return Err("there is next to nothing at 140-350 Hz".to_owned());
    }
    let (by, chosen) = (now.by(-1.5), now.chosen());
    let aim = Aim::of(Measure::Band(LOW_MIDS).of_mix(), by)
        .not_lowering(Measure::Level(DEEP).of_mix(), 1.0)
        .not_lowering(Measure::Punch.of_mix(), 0.7);
    let backing = fullest(now.hearing, &now.chosen_or(|it| !now.cast.is_rhythm(it)), &LOW_MIDS);
    let cuts = each(
        &backing,
        [125.0, 160.0, 200.0, 250.0].map(|hz| Effect::Eq(Filter::pass(Shape::HighPass, hz))),
    );
    Ok(Attempt::new(aim, [tone(now.hearing, &chosen, &LOW_MIDS, by), cuts].concat()))
}

/// Width on the tracks that have a side, and pans that move two tracks apart.
pub(super) fn widening(now: &Occasion) -> Options {
    let has_side = |it: &&Source| now.read(Measure::Width(ABOVE_LOWS), it) > -30.0;
    let stereo: Vec<&Source> =
        fullest(now.hearing, &now.chosen(), &ABOVE_LOWS).into_iter().filter(has_side).collect();
    let wider = |by: f64| {
        stereo.iter().map(move |it| vec![treat(it, Effect::Width(by)), treat(it, Effect::MonoBass)])
    };
    let mut options: Options = [1.2, 1.4, 1.7, 2.0, 2.6].into_iter().flat_map(wider).collect();
    let movable = fullest(now.hearing, &now.chosen_or(|it| !now.cast.is_rhythm(it)), &ABOVE_LOWS);
    let pan = |it: &Source, by: f64| treat(it, Effect::Pan((it.pan + by).clamp(-1.0, 1.0)));
    for by in [-0.7, -0.5, -0.36, -0.24, -0.12, 0.12, 0.24, 0.36, 0.5, 0.7] {
        options.extend(movable.iter().map(|it| vec![pan(it, by)]));
        options.extend(movable.windows(2).map(|pair| vec![pan(pair[0], by), pan(pair[1], -by)]));
    }
    options
}

fn widen(now: &Occasion) -> Result<Attempt, String> {
    let [width, lows] = [ABOVE_LOWS, LOWS]
        .map(|it| Measure::Width(it).of_mix().read(now.hearing).unwrap_or_default());
    if width > -2.0 {
        return Err(format!(
            "its side is already {width:+.1} dB against its mid, and more would be lost in mono"
        ));
    }
    // From mono, a few dB more of nothing is still nothing.
    let by = (now.by(2.0) + (-20.0 - width).max(0.0)).min(-1.0 - width);
    let aim = Aim::of(Measure::Width(ABOVE_LOWS).of_mix(), by)
        .not_raising(Measure::Width(LOWS).of_mix(), (-15.0 - lows).max(1.0))
        .keeping(Measure::Lean.of_mix(), 1.0);
    Ok(Attempt::new(aim, widening(now)))
}

fn punch(now: &Occasion) -> Result<Attempt, String> {
    let struck = fullest(now.hearing, &now.chosen_or(|it| now.cast.is_drum(it)), &WHOLE);
    let Some(key) = now.cast.drums.first().or(struck.first()) else {
        return Err("no track has hits; give one as `target`".to_owned());
    };
    let held = now
        .cast
        .those(|it| !now.cast.is_drum(it) && it.id != key.id && now.latitude.is_target(&it.id));
    let mut options: Options =
        struck.iter().flat_map(|it| transients(now.hearing, it, true)).collect();
    options.extend(each(&struck, gains(1.0).take(4).map(Effect::Gain)));
    options.extend(together(&held, gains(-1.0).take(3).map(Effect::Gain)));
    let aim = Aim::of(Measure::Punch.of_mix(), now.by(1.0))
        .keeping(Measure::Centroid.of_mix(), 4.0)
        .keeping(Measure::Loudness.of_mix(), 1.5);
    Ok(Attempt::new(aim, options))
}

fn darken(now: &Occasion) -> Result<Attempt, String> {
    if Measure::Bulge(17..=30).of_mix().read(now.hearing) < Some(-20.0) {
        return Err("there is next to nothing over 900 Hz".to_owned());
    }
    let (by, bright) = (now.by(-1.5), fullest(now.hearing, &now.chosen(), &(18..=30)));
    let shelves = [1000.0, 2000.0, 4000.0].into_iter().flat_map(|hz| {
        gains(3.0 * by).map(move |db| Effect::Eq(Filter::shelf(Shape::HighShelf, hz, db)))
    });
    let plain = each(&bright, shelves);
    let widened = |by: f64| {
        plain.iter().map(move |step| {
            [
                step.clone(),
                vec![setwright_dsp::sketch::Treatment {
                    effect: Effect::Width(by),
                    ..step[0].clone()
                }],
            ]
            .concat()
        })
    };
    let options = [plain.clone(), [1.2, 1.5].into_iter().flat_map(widened).collect()].concat();
    let aim = Aim::of(Measure::Centroid.of_mix(), by)
        .not_lowering(Measure::Width(WHOLE).of_mix(), 0.6)
        .not_raising(Measure::Band(HIGHS).of_mix(), 0.3);
    Ok(Attempt::new(aim, options))
}

fn vary(now: &Occasion) -> Result<Attempt, String> {
    let count = now.bars(4)?;
    let variety =
        |period: usize| Measure::Variety(period).of_mix().read(now.hearing).unwrap_or(f64::MAX);
    let Some(period) =
        [1, 2, 4, 8].into_iter().find(|period| 2 * period <= count && variety(*period) < 1.0)
    else {
        return Err("no loop of 1, 2, 4 or 8 bars comes round unchanged in these bars".to_owned());
    };
    let ends = (2 * period.max(2)..=count).step_by(2 * period.max(2));
    let options =
        ends.flat_map(|end| each(&now.chosen(), rides(end - 1..end, &[f64::NEG_INFINITY, -9.0])));
    let by = now.by(0.5 * (4.0 / count as f64).sqrt());
    let aim =
        Aim::of(Measure::Variety(period).of_mix(), by).keeping(Measure::Loudness.of_mix(), 1.0);
    Ok(Attempt { most_steps: 3.max(count / 8), ..Attempt::new(aim, options) })
}

fn lock(now: &Occasion) -> Result<Attempt, String> {
    let bass = now.subject(now.cast.bass, "no track sounds like a bass")?;
    let with_hits = fullest(
        now.hearing,
        &now.cast.those(|it| it.id != bass.id && it.sketch.low_hits_db() > 12.0),
        &DEEP,
    );
    let kick = now.cast.kick.filter(|kick| kick.id != bass.id).or(with_hits.first().copied());
    let kick = kick.ok_or("no other track has a kick: none has hits under 120 Hz")?;
    let by = now.by(-4.0);
    let aim = Aim::of(Measure::Under(kick.id.clone()).of(&bass.id), by)
        .keeping(Measure::Loudness.of(&kick.id), 0.3)
        .not_lowering(Measure::Loudness.of(&bass.id), 1.0 - by);
    Ok(Attempt::new(aim, each(&[bass], ducking(kick, true, 60.0))).in_one_step())
}

fn clear(now: &Occasion) -> Result<Attempt, String> {
    let lead = now.subject(now.cast.lead, "no track sounds like a lead")?;
    let clarity = now.read(Measure::Clarity, lead);
    if clarity > 15.0 {
        return Err(format!(
            "{} is already {clarity:.0} dB over the others where it has its power",
            now.latitude.name(&lead.id)
        ));
    }
    let (by, own) = (now.by(1.5), core(lead));
    let around = own.start().saturating_sub(1)..=(own.end() + 1).min(30);
    let rivals = fullest(now.hearing, &now.cast.those(|it| it.id != lead.id), &around);
    let aim = Aim::of(Measure::Clarity.of(&lead.id), by)
        .keeping(Measure::Loudness.of(&lead.id), 0.3)
        .not_lowering(Measure::Loudness.of_mix(), 1.5);
    Ok(Attempt::new(aim, each(&rivals, bands(&around, -2.0 * by))))
}

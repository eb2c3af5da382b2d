//! The sound design family.

use setwright_dsp::sketch::{Effect, Measure, Source, Thirds};

use super::{Named, Occasion, Place};
use crate::ear::options::{each, fullest, tenths, tone, transients};
use crate::ear::{ABOVE_LOWS, Aim, Attempt, LOWS, WHOLE};

#[rustfmt::skip]
pub const MOVES: &[Named] = &[
    Named { name: "add_warmth", improves: "more at 140-560 Hz", keeps: "the sub, and the presence", means: "EQ", cues: "warm warmer warmth thin cold body fuller", place: Place::Anywhere, is_two_way: false, plan: warm },
    Named { name: "add_texture", improves: "a track's overtones", keeps: "its loudness", means: "saturation", cues: "texture grit gritty dirty saturate saturation sterile", place: Place::Anywhere, is_two_way: false, plan: roughen },
    Named { name: "shape_transients", improves: "a track's punch; less of it with a negative amount", keeps: "its loudness", means: "compression or expansion", cues: "transient attack snap snappier soften", place: Place::Anywhere, is_two_way: true, plan: shape },
    Named { name: "add_space", improves: "more width over 140 Hz, from reverb", keeps: "the lows, and the punch", means: "a send to a reverb, or a Reverb", cues: "space reverb dry room depth ambience", place: Place::Anywhere, is_two_way: false, plan: place },
];

const WARMTH: Thirds = 9..=14;

fn warm(now: &Occasion) -> Result<Attempt, String> {
    if let Some(share) = Measure::Bulge(WARMTH).of_mix().read(now.hearing).filter(|it| *it > 4.0) {
        return Err(format!(
            "140-560 Hz is already {share:.0} dB over all the other frequencies together"
        ));
    }
    let by = now.by(1.0);
    let aim = Aim::of(Measure::Band(WARMTH).of_mix(), by)
        .keeping(Measure::Level(0..=5).of_mix(), 1.0)
        .keeping(Measure::Level(19..=24).of_mix(), 1.0);
    Ok(Attempt::new(aim, tone(now.hearing, &now.chosen(), &WARMTH, 2.0 * by)))
}

fn roughen(now: &Occasion) -> Result<Attempt, String> {
    let top = |it: &Source| now.read(Measure::Bulge(20..=30), it);
    let dullest = now
        .chosen_or(|it| !now.cast.is_rhythm(it))
        .into_iter()
        .min_by(|a, b| top(a).total_cmp(&top(b)));
    let source = now.subject(dullest, "only drums and bass are playing")?;
    // Overtones show best above where the sound has all but ended.
    let is_empty = |third: &usize| now.read(Measure::Bulge(*third..=30), source) < -20.0;
    let above = (8..=27)
        .find(is_empty)
        .ok_or_else(|| format!("{} already fills the spectrum", now.latitude.name(&source.id)))?;
    // The louder half of the time is driven just past full scale.
    let drive = tenths(now.by(2.0) - 3.0 - source.sketch.key_db(false, 0.3) + source.fader_db)
        .clamp(0.0, 36.0);
    let output = tenths(now.by(1.3) - drive).clamp(-36.0, 0.0);
    let aim = Aim::of(Measure::Band(above..=30).of(&source.id), now.by(3.0))
        .keeping(Measure::Loudness.of(&source.id), 2.0);
    Ok(Attempt::new(aim, each(&[source], [Effect::Saturate(drive, output)])))
}

fn shape(now: &Occasion) -> Result<Attempt, String> {
    let source = now.subject(
        fullest(now.hearing, &now.cast.drums, &WHOLE).first().copied(),
        "no track has hits",
    )?;
    let sharpens = !now.amount.is_negative();
    let aim = Aim::of(Measure::Punch.of(&source.id), now.by(if sharpens { 1.0 } else { -1.0 }))
        .keeping(Measure::Loudness.of(&source.id), 1.0);
    Ok(Attempt::new(aim, transients(now.hearing, source, sharpens)).in_one_step())
}

fn place(now: &Occasion) -> Result<Attempt, String> {
    let width = Measure::Width(ABOVE_LOWS).of_mix();
    let side = width.read(now.hearing).unwrap_or_default();
    if side > -3.0 {
        return Err(format!(
            "its side is already {side:+.1} dB against its mid, so more reverb could not be told"
        ));
    }
    let aim = Aim::of(width, now.by(1.5) + (-20.0 - side).max(0.0))
        .keeping(Measure::Level(LOWS).of_mix(), 1.0)
        .not_lowering(Measure::Punch.of_mix(), 1.0);
    let dry = fullest(now.hearing, &now.chosen_or(|it| !now.cast.is_rhythm(it)), &ABOVE_LOWS);
    Ok(Attempt::new(aim, each(&dry, (1..=10).map(|step| Effect::Reverb(-2.0 * f64::from(step))))))
}

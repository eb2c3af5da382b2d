//! The tracks against each other: one that dominates, is buried or masked, and too much room.

use setwright_dsp::FrequencyRange;
use setwright_dsp::sketch::{Effect, Measure, Source, Thirds};

use super::spectrum::BULGES;
use crate::Kind;
use crate::ear::fault::{Exam, Suspicion};
use crate::ear::options::{bands, core, each, gains, treat};
use crate::ear::{Aim, Attempt};

/// A part's loudness over the other tracks', corrected to a mix of four: the limits, and the usual.
const BURIED_DB: f64 = -15.0;
const DOMINANT_DB: f64 = 5.0;
const USUAL_PART_DB: f64 = -6.0;
/// A part against one rival, where the part has its power.
const MASKED_DB: f64 = -2.5;

/// Against the others, as if there were three of them.
fn standing(exam: &Exam, source: &Source) -> f64 {
    let others = (exam.cast.players.len() - 1) as f64;
    exam.read(Measure::Prominence.of(&source.id)) + 10.0 * (others / 3.0).log10()
}

pub fn dominance(exam: &mut Exam) {
    let is_over = |it: &&Source| exam.read(Measure::Prominence.of(&it.id)) > DOMINANT_DB;
    let Some(source) =
        exam.cast.players.iter().copied().find(is_over).filter(|_| exam.cast.players.len() > 2)
    else {
        return;
    };
    // One swollen range is a matter for EQ.
    let swollen = |(_, places, limit, _): &(Kind, &[Thirds], f64, f64)| {
        places.iter().any(|it| exam.read(Measure::Bulge(it.clone()).of_mix()) > limit + 3.0)
    };
    if BULGES.iter().any(swollen) {
        return;
    }
    let over = exam.read(Measure::Prominence.of(&source.id));
    let evidence = format!("it is {over:.1} LU louder than all the other tracks together");
    let attempt = Attempt::new(
        Aim::of(Measure::Prominence.of(&source.id), -over - 2.0),
        each(&[source], (2..=24).map(|db| Effect::Gain(-f64::from(db)))),
    );
    exam.report(
        Suspicion {
            kind: Kind::Dominant,
            tracks: vec![source],
            thirds: None,
            evidence,
            excess_db: over - DOMINANT_DB,
        },
        attempt,
    );
}

pub fn depth(exam: &mut Exam) {
    let rooms = exam.hearing.sources.iter().filter(|it| exam.latitude.returns.contains(&it.id));
    let wet = rooms
        .map(|room| (exam.read(Measure::Prominence.of(&room.id)), room))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((over, room)) = wet.filter(|(over, _)| *over > -39.0) else {
        return exam.found.readings.push(
            "depth: no return was heard; reverb within a track cannot be told from its sound"
                .to_owned(),
        );
    };
    exam.found.readings.push(format!(
        "depth: the loudest return, {}, is {over:+.0} LU against the rest",
        exam.name(room)
    ));
    if over > -3.0 {
        let evidence = format!(
            "this return is {over:+.1} LU against everything else, which pushes the whole mix back"
        );
        let attempt = Attempt::new(
            Aim::of(Measure::Prominence.of(&room.id), -12.0 - over),
            each(&[room], (3..=24).map(|db| Effect::Gain(-f64::from(db)))),
        );
        exam.report(
            Suspicion {
                kind: Kind::WashedOut,
                tracks: vec![room],
                thirds: None,
                evidence,
                excess_db: over + 3.0,
            },
            attempt,
        );
    }
}

pub fn audibility<'a>(exam: &mut Exam<'a>, source: &'a Source) {
    let (level, clarity) = (standing(exam, source), exam.read(Measure::Clarity.of(&source.id)));
    let rivals = exam.cast.those(|it| it.id != source.id);
    let against = rivals.into_iter().map(|rival| (source.sketch.over(&rival.sketch), rival));
    let Some((margin, rival)) = against.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    // What stands out for another reason hides the rest by the way.
    let is_explained = exam.found.faults.iter().any(|fault| {
        [
            Kind::Dominant,
            Kind::Mud,
            Kind::Harshness,
            Kind::LowEnd,
            Kind::WashedOut,
            Kind::PhaseCancellation,
        ]
        .contains(&fault.kind)
    });
    let (own, thirds) = (exam.read(Measure::Prominence.of(&source.id)), core(source));
    // A hi-hat is quiet and still plain to hear.
    if level < BURIED_DB && clarity < 0.0 && !(is_explained && level > BURIED_DB - 8.0) {
        let evidence = format!(
            "it is {:.0} LU under the other tracks, and {:.0} dB under them where it has its power",
            -own, -clarity
        );
        let by = (USUAL_PART_DB - level).min(24.0);
        let attempt = Attempt::new(
            Aim::of(Measure::Prominence.of(&source.id), by),
            each(&[source], (3..=24).map(|db| Effect::Gain(db.into()))),
        );
        exam.report(
            Suspicion {
                kind: Kind::Buried,
                tracks: vec![source],
                thirds: None,
                evidence,
                excess_db: BURIED_DB - level,
            },
            attempt,
        );
    } else if level >= BURIED_DB
        && margin < MASKED_DB
        && !exam.blames(rival)
        && !exam.cast.is_drum(rival)
    {
        let hz = FrequencyRange::of_thirds(&thirds);
        let evidence = format!(
            "it covers {} by {:.0} dB where that has its power, chiefly at {hz}",
            exam.name(source),
            -margin
        );
        let by = 3.0 - margin;
        let mut options = each(
            &[rival],
            bands(&(thirds.start().saturating_sub(1)..=(thirds.end() + 1).min(30)), -by),
        );
        options.extend(gains(-by).map(|db| vec![treat(rival, Effect::Gain(db))]));
        let aim = Aim::of(Measure::Clarity.of(&source.id), by.min(12.0))
            .keeping(Measure::Loudness.of(&source.id), 0.5);
        exam.report(
            Suspicion {
                kind: Kind::Masking,
                tracks: vec![rival, source],
                thirds: Some(thirds),
                evidence,
                excess_db: MASKED_DB - margin,
            },
            Attempt::new(aim, options),
        );
    }
}

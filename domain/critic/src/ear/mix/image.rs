//! The stereo image and phase: what mono loses, a lean to one side, and layers that cancel.

use setwright_dsp::FrequencyRange;
use setwright_dsp::sketch::{Effect, Measure, Source, Thirds};

use super::loss_db;
use crate::Kind;
use crate::ear::fault::{Exam, Suspicion};
use crate::ear::options::{each, fullest};
use crate::ear::{Aim, Attempt, LOWS, WHOLE};

/// Side over mid: beyond this, mono loses over 4 dB.
const CANCELLING_DB: f64 = 2.0;
const OPPOSED: f64 = -0.5;
const LOPSIDED_DB: f64 = 3.0;

pub fn opposed_sides(exam: &mut Exam) {
    for source in exam.cast.players.clone() {
        let width = |thirds: &Thirds| exam.read(Measure::Width(thirds.clone()).of(&source.id));
        let matters = exam.read(Measure::Prominence.of(&source.id)) > -20.0;
        let has_lows = exam.read(Measure::Band(LOWS).of(&source.id)) > -10.0;
        let thirds = if has_lows && width(&LOWS) > CANCELLING_DB { LOWS } else { WHOLE };
        let side = width(&thirds);
        if side > CANCELLING_DB && matters {
            let loss = loss_db(side);
            let evidence = format!(
                "its sides are out of phase at {}: mono loses {loss:.0} dB of it",
                FrequencyRange::of_thirds(&thirds)
            );
            let aim = Aim::of(Measure::Width(thirds.clone()).of(&source.id), -side)
                .not_lowering(Measure::Loudness.of(&source.id), 2.0);
            let options = each(&[source], [Effect::InvertRight, Effect::MonoBass]);
            let suspicion = Suspicion {
                kind: Kind::MonoCancellation,
                tracks: vec![source],
                thirds: Some(thirds),
                evidence,
                excess_db: side - CANCELLING_DB,
            };
            exam.report(suspicion, Attempt::new(aim, options).in_one_step());
        }
    }
}

pub fn lopsidedness(exam: &mut Exam) {
    let lean = exam.read(Measure::Lean.of_mix());
    let pull = |it: &Source| {
        let ratio = 10f64.powf(exam.read(Measure::Lean.of(&it.id)) * lean.signum() / 10.0);
        10f64.powf(exam.read(Measure::Level(WHOLE).of(&it.id)) / 10.0) * (ratio - 1.0)
            / (ratio + 1.0)
    };
    if lean.abs() > LOPSIDED_DB {
        let culprit = exam.cast.players.iter().copied().max_by(|a, b| pull(a).total_cmp(&pull(b)));
        let side = if lean > 0.0 { "right" } else { "left" };
        let evidence = format!("the mix is {:.1} dB louder on the {side}", lean.abs());
        let pans = (-8..=8).map(|step| Effect::Pan(f64::from(step) / 10.0));
        let aim =
            Aim::of(Measure::Lean.of_mix(), -0.8 * lean).keeping(Measure::Loudness.of_mix(), 3.0);
        let suspicion = Suspicion {
            kind: Kind::Lopsided,
            tracks: Vec::from_iter(culprit),
            thirds: None,
            evidence,
            excess_db: lean.abs() - LOPSIDED_DB,
        };
        exam.report(
            suspicion,
            Attempt::new(aim, each(&fullest(exam.hearing, &exam.cast.players, &WHOLE), pans)),
        );
    }
}

pub fn opposed_layers(exam: &mut Exam) {
    let deep = fullest(exam.hearing, &exam.cast.players, &LOWS);
    for (louder, quieter) in
        deep.iter().enumerate().flat_map(|(at, a)| deep[at + 1..].iter().map(move |b| (*a, *b)))
    {
        let level = |it: &Source| exam.read(Measure::Level(LOWS).of(&it.id));
        let correlation = exam.hearing.low_correlation(louder, quieter);
        let is_deep = exam.read(Measure::Band(LOWS).of(&quieter.id)) > -15.0;
        if correlation < OPPOSED && level(louder) - level(quieter) < 12.0 && is_deep {
            let ratio = 10f64.powf((level(quieter) - level(louder)) / 20.0);
            let sum = |sign: f64| {
                10.0 * (1.0 + ratio * ratio + 2.0 * sign * ratio * correlation).max(1e-4).log10()
            };
            let lost = sum(-1.0) - sum(1.0);
            let evidence = format!(
                "its lows cancel those of {} (correlation {correlation:.2}), which costs {lost:.0} dB",
                exam.name(louder)
            );
            let attempt = Attempt::new(
                Aim::of(Measure::Level(LOWS).of_mix(), 1.0),
                each(&[quieter], [Effect::InvertBoth]),
            );
            exam.report(
                Suspicion {
                    kind: Kind::PhaseCancellation,
                    tracks: vec![quieter, louder],
                    thirds: Some(LOWS),
                    evidence,
                    excess_db: lost / 2.0,
                },
                attempt,
            );
            return;
        }
    }
}

//! The mix against a reference or a profile, at matched loudness.

use setwright_dsp::bands::THIRD_CENTRES_HZ;
use setwright_dsp::reference::{Comparison, Topic};
use setwright_dsp::sketch::{Measure, Thirds};

use super::fault::{Exam, Suspicion};
use super::mix::{mostly, spare_the_rest};
use super::options::{fullest, tone};
use super::{Aim, Attempt};
use crate::Kind;

const MOST_DIFFERENCES: usize = 3;
const MOST_DB: f64 = 9.0;
/// A range with less of the loudness in both is left to the readings.
const AUDIBLE_DB: f64 = -24.0;
/// A difference that other fixes leave smaller than this needs none of its own.
const LEAST_LEFT_DB: f64 = 1.5;

pub fn examine(exam: &mut Exam, name: &str, comparison: &Comparison) {
    let mut ranges = Vec::new();
    for difference in &comparison.differences {
        let inside = |third: &usize| {
            difference.range.is_some_and(|it| it.contains(THIRD_CENTRES_HZ[*third]))
        };
        let mut thirds = (0..THIRD_CENTRES_HZ.len()).filter(inside);
        let thirds = thirds.next().map(|low| low..=thirds.next_back().unwrap_or(low));
        let weighed = thirds.filter(|_| difference.topic == Topic::Spectrum).map(|thirds| {
            (
                exam.read(Measure::Bulge(thirds.clone()).of_mix()) - difference.amount.min(0.0),
                thirds,
            )
        });
        match weighed.filter(|(share, _)| *share > AUDIBLE_DB) {
            Some((share, thirds)) => ranges.push((difference, thirds, share.min(0.0))),
            None => exam.found.readings.push(format!("against {name}: {}", difference.text)),
        }
    }
    // Too much of one range is too little of all others, so the excesses come first.
    let weight = |amount: f64, share_db: f64| {
        amount.abs() * 10f64.powf(share_db / 40.0) + if amount > 0.0 { 100.0 } else { 0.0 }
    };
    ranges.sort_by(|a, b| weight(b.0.amount, b.2).total_cmp(&weight(a.0.amount, a.2)));
    for (place, (difference, thirds, share_db)) in ranges.into_iter().enumerate() {
        let (amount, Some(hz)) = (difference.amount, difference.range) else { continue };
        if place >= MOST_DIFFERENCES {
            exam.found.readings.push(format!("against {name}: {}", difference.text));
            continue;
        }
        let left = amount + shift_by_fixes(exam, &thirds);
        let is_shifted = (left - amount).abs() >= 0.5;
        if is_shifted && left * amount.signum() < LEAST_LEFT_DB {
            exam.found.readings.push(format!(
                "against {name}: {}, which follows from the findings: their fixes should leave {left:+.1} dB",
                difference.text
            ));
            continue;
        }
        let kind = match (hz.low_hz * hz.high_hz).sqrt() {
            _ if amount < 0.0 => Kind::TonalBalance,
            ..140.0 => Kind::LowEnd,
            ..560.0 => Kind::Mud,
            1800.0..7000.0 => Kind::Harshness,
            _ => Kind::TonalBalance,
        };
        let suspects = fullest(exam.hearing, &exam.cast.players, &thirds);
        let mut evidence =
            format!("{amount:+.0} dB at {hz} against {name}{}", mostly(exam, &suspects, &thirds));
        evidence.extend(
            is_shifted.then(|| {
                format!("; sized for the {left:+.0} dB that the other fixes should leave")
            }),
        );
        let amount = if is_shifted { left } else { amount };
        let by = (-amount).clamp(-MOST_DB, MOST_DB / 2.0);
        let aim = spare_the_rest(Aim::of(Measure::Band(thirds.clone()).of_mix(), by), &thirds, by);
        let options = tone(exam.hearing, &exam.cast.players, &thirds, 1.5 * by);
        let excess_db =
            amount.abs() * 10f64.powf(share_db / 40.0) * if amount > 0.0 { 1.0 } else { 0.25 };
        let tracks = suspects.into_iter().take(1).collect();
        exam.report(
            Suspicion { kind, tracks, thirds: Some(thirds), evidence, excess_db },
            Attempt::new(aim, options),
        );
    }
}

/// What the fixes found so far should do to a range, at matched loudness.
fn shift_by_fixes(exam: &Exam, thirds: &Thirds) -> f64 {
    let remedies = exam.found.faults.iter().filter_map(|fault| fault.remedy.as_ref().ok());
    let treatments: Vec<_> = remedies.flat_map(|remedy| remedy.treatments.clone()).collect();
    let gauge = Measure::Band(thirds.clone()).of_mix();
    let after = gauge.read(&exam.hearing.after(&treatments));
    after.zip(gauge.read(exam.hearing)).map_or(0.0, |(after, before)| after - before)
}

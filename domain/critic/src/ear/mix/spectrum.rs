//! The spectrum of a mix: ranges that hold too much, and what a small speaker loses.

use setwright_dsp::FrequencyRange;
use setwright_dsp::sketch::{Effect, Filter, Measure, Shape, Source, Thirds};

use super::loss_db;
use crate::Kind;
use crate::ear::fault::{Exam, Suspicion};
use crate::ear::options::{bands, each, fullest, tone};
use crate::ear::{ABOVE_LOWS, Aim, Attempt, HIGHS, LOWS, MIDS};

/// A range that holds too much of the loudness: where it may lie, its limit, and what is usual.
#[rustfmt::skip]
pub const BULGES: [(Kind, &[Thirds], f64, f64); 4] = [
    (Kind::Mud, &[9..=11, 10..=12, 11..=13, 12..=14], -1.5, -6.5),
    (Kind::Harshness, &[20..=22, 21..=23, 22..=24, 23..=25], -2.6, -8.0),
    (Kind::LowEnd, &[0..=2], -17.0, -27.0),
    (Kind::LowEnd, &[LOWS], 7.0, 0.0),
];
/// What a speaker that starts at 180 Hz may lose.
const SMALL_SPEAKER_DB: f64 = 9.0;
const SMALL_SPEAKER: Thirds = 10..=30;

pub fn bulge(exam: &mut Exam, (kind, places, limit, usual): (Kind, &[Thirds], f64, f64)) {
    let measured = places.iter().map(|it| (exam.read(Measure::Bulge(it.clone()).of_mix()), it));
    let Some((over, thirds)) = measured.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    let suspects = fullest(exam.hearing, &exam.cast.players, thirds);
    // One track alone has whatever spectrum its instrument has.
    if over <= limit
        || exam.cast.players.len() == 1
        || suspects.first().is_some_and(|it| exam.blames(it))
    {
        return;
    }
    let percent = |db: f64| 100.0 / (1.0 + 10f64.powf(-db / 10.0));
    let evidence = format!(
        "{} holds {:.0}% of the loudness, {:+.0} dB against the usual{}",
        FrequencyRange::of_thirds(thirds),
        percent(over),
        over - usual,
        mostly(exam, &suspects, thirds)
    );
    let by = (usual - over).max(-12.0);
    let mut options = tone(exam.hearing, &exam.cast.players, thirds, by);
    if *thirds.end() < 3 {
        options.extend(each(
            &suspects,
            [35.0, 45.0, 55.0, 70.0].map(|hz| Effect::Eq(Filter::pass(Shape::HighPass, hz))),
        ));
    }
    let aim = Aim::of(Measure::Bulge(thirds.clone()).of_mix(), by);
    let aim = spare_the_rest(aim, thirds, by);
    let suspicion = Suspicion {
        kind,
        tracks: suspects.into_iter().take(1).collect(),
        thirds: Some(thirds.clone()),
        evidence,
        excess_db: over - limit,
    };
    exam.report(suspicion, Attempt::new(aim, options));
}

/// Guards the far side of the spectrum from a cut or a boost here.
pub fn spare_the_rest(aim: Aim, thirds: &Thirds, by: f64) -> Aim {
    let far = if *thirds.end() < 16 {
        thirds.end() + 6..=30
    } else {
        0..=thirds.start().saturating_sub(6)
    };
    aim.keeping(Measure::Level(far).of_mix(), 1.0 + by.abs() / 6.0)
}

pub fn mostly(exam: &Exam, suspects: &[&Source], thirds: &Thirds) -> String {
    let power =
        |it: &Source| 10f64.powf(exam.read(Measure::Level(thirds.clone()).of(&it.id)) / 10.0);
    let all: f64 = exam.hearing.sources.iter().map(power).sum();
    suspects.first().map_or(String::new(), |first| match power(first) / all {
        share @ 0.5.. => format!(", mostly {} ({:.0}%)", exam.name(first), share * 100.0),
        share => format!(", led by {} ({:.0}%)", exam.name(first), share * 100.0),
    })
}

pub fn small_speaker_loss(exam: &Exam) -> f64 {
    loss_db(-exam.read(Measure::Bulge(SMALL_SPEAKER).of_mix()))
}

pub fn small_speakers(exam: &mut Exam) {
    let loss = small_speaker_loss(exam);
    let deep = fullest(exam.hearing, &exam.cast.players, &LOWS);
    if loss > SMALL_SPEAKER_DB && deep.first().is_some_and(|it| !exam.blames(it)) {
        let evidence = format!(
            "a speaker that starts at 180 Hz loses {loss:.0} dB of the loudness{}",
            mostly(exam, &deep, &LOWS)
        );
        let options =
            [each(&deep, bands(&LOWS, -6.0)), tone(exam.hearing, &exam.cast.players, &MIDS, 4.0)]
                .concat();
        let aim = Aim::of(Measure::Band(ABOVE_LOWS).of_mix(), 3.0)
            .not_raising(Measure::Band(HIGHS).of_mix(), 6.0);
        let suspicion = Suspicion {
            kind: Kind::SmallSpeakers,
            tracks: deep[..1].to_vec(),
            thirds: Some(LOWS),
            evidence,
            excess_db: loss - SMALL_SPEAKER_DB,
        };
        exam.report(suspicion, Attempt::new(aim, options));
    }
}

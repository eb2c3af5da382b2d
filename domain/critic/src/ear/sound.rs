//! The critic of single sounds.

use setwright_dsp::FrequencyRange;
use setwright_dsp::sketch::{Measure, Source};

use super::fault::{Exam, Suspicion};
use super::options::{bands, core, ducking, each, transients};
use super::{Aim, Attempt};
use crate::Kind;

/// The stillest of the loops that these limits were set on, a bass line, moves by 1.7 dB.
const STATIC_DB: f64 = 0.6;
/// Drum loops have 4.7 to 9.3 dB.
const WEAK_PUNCH_DB: f64 = 4.0;
/// Each of two layers against the other, which is 0 dB for one sound twice.
const OVERLAPPING_DB: f64 = 2.0;

pub fn examine(exam: &mut Exam) {
    let players = exam.cast.players.clone();
    if players.is_empty() {
        exam.found
            .not_checked
            .push("every sound, as only the mix was heard: listen with targets all".to_owned());
    }
    for (place, source) in players.iter().enumerate() {
        let [movement, punch] =
            [Measure::Movement, Measure::Punch].map(|it| exam.read(it.of(&source.id)));
        let centroid = Measure::Centroid.of(&source.id);
        let (name, role) = (exam.name(source), exam.cast.role(source));
        let centroid = centroid.show(exam.read(centroid.clone()));
        exam.found.readings.push(format!("{name} ({role}): centroid {centroid}, timbre moves by {movement:.1} dB, punch {punch:.1} dB"));
        if exam.cast.is_drum(source) || exam.latitude.drums.contains(&source.id) {
            weak_transients(exam, source, punch);
        } else if !exam.cast.is_rhythm(source) {
            static_timbre(exam, source, movement);
        }
        players[place + 1..].iter().for_each(|other| layers(exam, [source, other]));
    }
}

fn weak_transients<'a>(exam: &mut Exam<'a>, source: &'a Source, punch: f64) {
    if punch < WEAK_PUNCH_DB {
        let evidence = format!("its hits stand only {punch:.1} dB over its mean level");
        let aim = Aim::of(Measure::Punch.of(&source.id), WEAK_PUNCH_DB + 1.5 - punch)
            .keeping(Measure::Loudness.of(&source.id), 1.5);
        let suspicion = Suspicion {
            kind: Kind::WeakTransients,
            tracks: vec![source],
            thirds: None,
            evidence,
            excess_db: 2.0 * (WEAK_PUNCH_DB - punch),
        };
        exam.report(suspicion, Attempt::new(aim, transients(exam.hearing, source, true)));
    }
}

fn static_timbre<'a>(exam: &mut Exam<'a>, source: &'a Source, movement: f64) {
    let motion = exam.read(Measure::Motion.of(&source.id));
    if movement < STATIC_DB && motion < 1.0 {
        let evidence = format!(
            "its spectrum moves by {movement:.2} dB over {}, and its level by {motion:.1} dB",
            crate::counted(exam.hearing.bars().len(), "bar")
        );
        let pumps =
            exam.cast.drums.first().map(|drum| ducking(drum, false, 200.0)).unwrap_or_default();
        let aim = Aim::of(Measure::Motion.of(&source.id), 0.5)
            .not_lowering(Measure::Loudness.of(&source.id), 4.0);
        let suspicion = Suspicion {
            kind: Kind::StaticTimbre,
            tracks: vec![source],
            thirds: None,
            evidence,
            excess_db: 8.0 * (STATIC_DB - movement),
        };
        exam.report(suspicion, Attempt::new(aim, each(&[source], pumps)));
    }
}

fn layers<'a>(exam: &mut Exam<'a>, mut pair: [&'a Source; 2]) {
    let margins = [pair[0].sketch.over(&pair[1].sketch), pair[1].sketch.over(&pair[0].sketch)];
    let apart = (margins[0] + margins[1]) / 2.0;
    if apart >= OVERLAPPING_DB || (margins[0] - margins[1]).abs() > 14.0 {
        return;
    }
    if margins[0] > margins[1] {
        pair.reverse();
    }
    let ([lesser, greater], thirds) = (pair, core(pair[1]));
    let hz = FrequencyRange::of_thirds(&thirds);
    let evidence = format!(
        "it has its power at the same frequencies and moments as {}, chiefly {hz}: they lie {apart:.1} dB apart",
        exam.name(greater)
    );
    let aim = Aim::of(Measure::Clarity.of(&greater.id), 2.0)
        .not_lowering(Measure::Loudness.of_mix(), 3.0);
    let options = each(&[lesser], bands(&thirds, -6.0));
    exam.report(
        Suspicion {
            kind: Kind::OverlappingLayers,
            tracks: pair.to_vec(),
            thirds: Some(thirds),
            evidence,
            excess_db: OVERLAPPING_DB - apart,
        },
        Attempt::new(aim, options),
    );
}

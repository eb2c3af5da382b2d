//! A mix that clips, or has been flattened.

use setwright_dsp::sketch::{Effect, Measure, Treatment};

use crate::Kind;
use crate::ear::Aim;
use crate::ear::fault::{Exam, Suspicion};
use crate::ear::options::{tenths, together};

const SQUASHED_DB: f64 = 6.0;

pub fn headroom(exam: &mut Exam) {
    let peak = exam.read(Measure::Peak.of_mix());
    // A recording of fewer than 32 bits stops just short of full scale. A limiter's ceiling is lower.
    if peak < -0.02 {
        return;
    }
    let own_peaks = exam.hearing.sources.iter().map(|it| exam.read(Measure::Peak.of(&it.id)));
    let highest = own_peaks.chain([peak, exam.hearing.likely_peak_db()]).fold(0.0, f64::max);
    let by = tenths(-highest - 3.0).max(-35.0);
    let evidence = match highest > peak + 0.5 && peak < 0.02 {
        true => format!(
            "the mix clips at 0 dBFS, and its tracks add up to a peak of about {highest:+.1} dBFS"
        ),
        false => format!("the mix peaks at {peak:+.1} dBFS"),
    };
    let trim = Treatment { track: exam.latitude.main.clone(), effect: Effect::Gain(by) };
    let suspicion = Suspicion {
        kind: Kind::Clipping,
        tracks: Vec::new(),
        thirds: None,
        evidence,
        excess_db: highest + 2.0,
    };
    exam.report_blind(suspicion, Aim::of(Measure::Peak.of_mix(), by), vec![trim]);
}

pub fn dynamics(exam: &mut Exam) {
    let (crest, lost) = (exam.read(Measure::Crest.of_mix()), exam.hearing.lost_crest_db());
    // Held tones have little crest by nature, so it counts only if the tracks had more.
    if crest < SQUASHED_DB
        && lost > 3.0
        && exam.found.faults.iter().all(|it| it.kind != Kind::Clipping)
    {
        let evidence = format!(
            "the mix peaks {crest:.1} dB over its loudness, {lost:.0} dB less than its tracks add up to: something on main or a group flattens it"
        );
        let eased = together(&exam.cast.players, [Effect::Gain(tenths(-lost).max(-12.0))]).concat();
        exam.report_blind(
            Suspicion {
                kind: Kind::Squashed,
                tracks: Vec::new(),
                thirds: None,
                evidence,
                excess_db: SQUASHED_DB - crest,
            },
            Aim::of(Measure::Crest.of_mix(), 2.0),
            eased,
        );
    }
}

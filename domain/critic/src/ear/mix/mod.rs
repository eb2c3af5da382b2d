//! The mix critic. `docs/critics.md` gives the limits and where they come from.

mod balance;
mod image;
mod peaks;
mod spectrum;

use setwright_dsp::sketch::{Measure, Source};

pub use spectrum::{mostly, spare_the_rest};

use super::fault::Exam;
use super::{LOWS, WHOLE};
use spectrum::{BULGES, small_speaker_loss};

/// Under this a track is taken not to be playing.
const SILENT_DB: f64 = -80.0;

/// Without `judges_tone`, a reference has had the say on the spectrum.
pub fn examine(exam: &mut Exam, judges_tone: bool) {
    describe(exam);
    peaks::headroom(exam);
    image::opposed_sides(exam);
    image::lopsidedness(exam);
    balance::dominance(exam);
    if judges_tone {
        BULGES.into_iter().for_each(|bulge| spectrum::bulge(exam, bulge));
    }
    image::opposed_layers(exam);
    balance::depth(exam);
    peaks::dynamics(exam);
    spectrum::small_speakers(exam);
    match exam.cast.players.len() {
        0 | 1 => exam.found.not_checked.push(
            "balance and masking, which need two or more tracks: listen with targets all"
                .to_owned(),
        ),
        _ => exam
            .cast
            .players
            .clone()
            .into_iter()
            .for_each(|source| balance::audibility(exam, source)),
    }
}

fn describe(exam: &mut Exam) {
    let read = |measure: Measure| exam.read(measure.of_mix());
    let mono_loss = |thirds| loss_db(read(Measure::Width(thirds)));
    let part = |source: &&Source| {
        let [level, clarity] =
            [Measure::Prominence, Measure::Clarity].map(|it| exam.read(it.of(&source.id)));
        format!("{} ({}) {level:+.0}/{clarity:+.0}", exam.name(source), exam.cast.role(source))
    };
    let parts: Vec<String> = exam.cast.players.iter().map(part).collect();
    let lines = [
        format!(
            "dynamics: {:.1} LUFS, peak {:.1} dBFS, peak over loudness {:.1} dB, punch {:.1} dB",
            read(Measure::Loudness),
            read(Measure::Peak),
            read(Measure::Crest),
            read(Measure::Punch)
        ),
        format!(
            "stereo: side over mid {:.0} dB, right over left {:+.1} dB; mono loses {:.1} dB, and {:.1} dB under 140 Hz; a small speaker loses {:.1} dB",
            read(Measure::Width(WHOLE)),
            read(Measure::Lean),
            mono_loss(WHOLE),
            mono_loss(LOWS),
            small_speaker_loss(exam)
        ),
        format!(
            "tracks, in dB over the others in loudness/where each has its power: {}",
            crate::listed(&parts, 24)
        ),
    ];
    exam.found.readings.extend(lines.into_iter().take(if parts.len() > 1 { 3 } else { 2 }));
    let is_left_out = |it: &&Source| {
        !exam.latitude.returns.contains(&it.id)
            && exam.cast.players.iter().all(|own| own.id != it.id)
    };
    let faint: Vec<String> = (exam.hearing.sources.iter().filter(is_left_out))
        .filter_map(|it| {
            Some((
                it,
                Measure::Prominence.of(&it.id).read(exam.hearing).filter(|db| *db > SILENT_DB)?,
            ))
        })
        .map(|(it, db)| format!("{} {db:.0}", exam.name(it)))
        .collect();
    exam.found.readings.extend((!faint.is_empty()).then(|| {
        format!("inaudible, and not judged, in dB over the others: {}", crate::listed(&faint, 24))
    }));
}

/// How much quieter a whole gets without a part that lies so far over the rest.
fn loss_db(over_db: f64) -> f64 {
    10.0 * (1.0 + 10f64.powf(over_db / 10.0)).log10()
}

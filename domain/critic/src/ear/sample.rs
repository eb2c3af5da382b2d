//! Whether a sample fits the set, in key, tempo and spectrum.

use setwright_dsp::bands::THIRDS;
use setwright_dsp::musical::Mode;
use setwright_dsp::{FrequencyRange, Measurement};
use setwright_music::Scale;
use setwright_set::{Set, property};

use crate::Report;
use crate::finding::{Finding, Kind, Rank, severity};
use crate::music::{players, tonality};

/// Warping by more is heard on most material.
const MOST_STRETCH: f64 = 0.12;
/// Of the sample's power, at the mix's loudness less this, what may lie under the mix.
const USUAL_LEVEL_DB: f64 = -6.0;
const MOST_COVERED: f64 = 0.75;

/// `mix` is a take of the set, if there is one.
pub fn sample_fit(
    set: &Set,
    name: &str,
    sample: &Measurement,
    mix: Option<&Measurement>,
) -> Report {
    let mut report = Report::default();
    let checks = [
        ("key", Kind::KeyFit, key(set, sample)),
        ("tempo", Kind::TempoFit, tempo(set, sample)),
        ("spectrum", Kind::SpectrumFit, spectrum(sample, mix)),
    ];
    for (what, kind, checked) in checks {
        match checked {
            Ok((evidence, Some((severity, fix)))) => report.findings.push(Finding {
                severity: Some(severity),
                ..Finding::new(kind, Rank::Measured, name.to_owned(), evidence, fix)
            }),
            Ok((evidence, None)) => {
                report.readings.push(format!("{name} fits in {what}: {evidence}"))
            }
            Err(why) => report.not_checked.push(format!("the {what} of {name}: {why}")),
        }
    }
    report
}

/// The evidence, with a severity and a fix if it does not fit.
type Checked = Result<(String, Option<(f64, String)>), &'static str>;

fn key(set: &Set, sample: &Measurement) -> Checked {
    let own = sample.musical.key.as_ref().ok_or("it has too few pitches for a key")?;
    let theirs = tonality(set, &players(set))
        .ok_or("neither notes nor a scale setting give the set a key")?
        .scale;
    let scale = Scale::named(own.tonic, if own.mode == Mode::Minor { "minor" } else { "major" })
        .ok_or("its mode is not known")?;
    let outside = |by: i32| {
        (0..12)
            .filter(|class| {
                scale.contains(*class)
                    && !theirs.contains((i32::from(*class) + by).rem_euclid(12) as u8)
            })
            .count()
    };
    let evidence = format!(
        "it is in {} (confidence {:.2}), and {} of that scale's notes lie outside {theirs}",
        own.name,
        own.confidence,
        outside(0)
    );
    let by = (-6..=5).min_by_key(|by: &i32| (outside(*by), by.abs())).unwrap_or_default();
    let fix = format!("transpose its clip by {by:+} semitones with set_values");
    Ok((
        evidence,
        (outside(0) > outside(by) + 1).then(|| (severity(outside(0) as f64 - 1.0, 2.0), fix)),
    ))
}

fn tempo(set: &Set, sample: &Measurement) -> Checked {
    let (own, theirs) = (
        sample.bpm.ok_or("it has no pulse")?,
        set.props.number(property::TEMPO).ok_or("the set's is not known")?,
    );
    let octaves = (theirs / own).log2();
    let stretch = (octaves - octaves.round()).exp2() - 1.0;
    let evidence = format!(
        "it runs at {own:.0} BPM, and takes a stretch of {:+.0}% to sit at {theirs:.0}",
        stretch * 100.0
    );
    let fix = "slice it onto a Drum Rack with load_sound, or warp it as Complex Pro".to_owned();
    Ok((
        evidence,
        (stretch.abs() > MOST_STRETCH).then(|| (severity(stretch.abs() - MOST_STRETCH, 0.1), fix)),
    ))
}

fn spectrum(sample: &Measurement, mix: Option<&Measurement>) -> Checked {
    let powers = |of: &Measurement, db: f64| -> Option<Vec<f64>> {
        let shift = db - of.rms_dbfs?;
        Some(
            of.spectrum
                .third_octaves
                .iter()
                .map(|it| it.level_dbfs.map_or(0.0, |db| 10f64.powf((db + shift) / 10.0)))
                .collect(),
        )
    };
    let theirs =
        mix.and_then(|mix| powers(mix, 0.0)).ok_or("there is no listen to the set as it is")?;
    let own = powers(sample, USUAL_LEVEL_DB).ok_or("it is silent")?;
    let covered: Vec<f64> = own
        .iter()
        .zip(&theirs)
        .map(|(own, theirs)| if theirs > own { *own } else { 0.0 })
        .collect();
    let share = covered.iter().sum::<f64>() / own.iter().sum::<f64>();
    let worst = (1..THIRDS - 1).max_by(|a, b| covered[*a].total_cmp(&covered[*b])).unwrap_or(1);
    let hz = FrequencyRange::of_thirds(&(worst - 1..=worst + 1));
    let evidence = format!(
        "6 dB under the mix, {:.0}% of its power lies where the mix has more, chiefly at {hz}",
        share * 100.0
    );
    Ok((
        evidence,
        (share > MOST_COVERED).then(|| {
            (
                severity(share - MOST_COVERED, 0.2),
                format!("make room at {hz}, or let it replace a part"),
            )
        }),
    ))
}

//! The differences that are large enough to hear, as numbers and as short sentences.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Profile, Spread};
use crate::Measurement;
use crate::bands::{BANDS, FrequencyRange, THIRD_CENTRES_HZ, THIRDS};
use crate::decibels::{db_to_power, power_to_db, rounded};
use crate::meter::third_weights;
use crate::mix::{Mix, Share};
use crate::statistics::runs;

/// A third octave is part of a difference from here, and the whole is reported from twice that.
const LEAST_THIRD_DB: f64 = 1.0;
/// Of the loudness, K-weighted. Where both are further down than this, nobody hears which is louder.
const AUDIBLE_DB: f64 = -45.0;
const LEAST_WIDTH: f64 = 0.1;
/// Tempos within 4% count as the same.
const TEMPO_TOLERANCE: f64 = 0.04;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The gain that would make the piece as loud as the reference.
    pub matching_gain_db: Option<f64>,
    /// Both curves, for a picture: those of the 31 third octaves that both have.
    pub third_octaves: Vec<ThirdDifference>,
    /// Loudness and dynamics, then the spectrum with its largest first, then width, tempo and form.
    pub differences: Vec<Difference>,
    /// One of the two could be read only in part.
    pub partial: bool,
}

impl Comparison {
    /// For where either side is not whole songs.
    pub fn drop_form(&mut self) {
        self.differences.retain(|each| !matches!(each.topic, Topic::Length | Topic::Sections));
    }
}

/// In dB against each one's own loudness.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThirdDifference {
    pub hz: f64,
    pub level_db: f64,
    pub reference: Spread,
    /// From the reference's median.
    pub difference_db: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Loudness,
    LoudnessRange,
    TruePeak,
    PeakToLoudness,
    Spectrum,
    Width,
    Tempo,
    Length,
    Sections,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub topic: Topic,
    /// The piece minus the reference's median, in the topic's unit.
    pub amount: f64,
    pub range: Option<FrequencyRange>,
    /// For too much of a range, the track that fills most of it.
    pub track: Option<Share>,
    /// Such as "+4 dB at 180-350 Hz, mostly Pad".
    pub text: String,
}

/// `mix` names the tracks behind an excess. None if either is silent: there is no evidence.
pub fn compare(
    piece: &Measurement,
    reference: &Measurement,
    mix: Option<&Mix>,
) -> Option<Comparison> {
    let profile = (!reference.silence.is_silent).then(|| Profile::of_all(&[reference]))?;
    let mut comparison = compare_with_profile(piece, &profile, mix)?;
    comparison.partial |= reference.partial;
    // One record's length and form are no norm.
    comparison.drop_form();
    Some(comparison)
}

/// Reports only what lies outside the profile's spread. None for silence or an empty profile.
pub fn compare_with_profile(
    piece: &Measurement,
    profile: &Profile,
    mix: Option<&Mix>,
) -> Option<Comparison> {
    let own = (!piece.silence.is_silent && profile.count > 0).then(|| Profile::of_all(&[piece]))?;
    let third = |third: usize| {
        let (level_db, reference) =
            (own.third_octaves[third]?.median, (*profile.third_octaves.get(third)?)?);
        let difference_db = rounded(level_db - reference.median, 2);
        Some(ThirdDifference { hz: THIRD_CENTRES_HZ[third], level_db, reference, difference_db })
    };
    let thirds: [Option<ThirdDifference>; THIRDS] = std::array::from_fn(third);
    let figures =
        |rows: &[Figure]| rows.iter().filter_map(|row| row.difference(&own, profile)).collect();
    let differences: [Vec<Difference>; 5] = [
        figures(&LEVELS),
        spectrum(&thirds, mix),
        widths(&own, profile),
        tempo(&own, profile).into_iter().collect(),
        figures(if piece.partial { &[] } else { &FORM }),
    ];
    let loudness = own.integrated_lufs.zip(profile.integrated_lufs);
    Some(Comparison {
        matching_gain_db: loudness.map(|(own, theirs)| rounded(theirs.median - own.median, 2)),
        third_octaves: thirds.into_iter().flatten().collect(),
        differences: differences.concat(),
        partial: piece.partial,
    })
}

struct Figure {
    topic: Topic,
    read: fn(&Profile) -> Option<Spread>,
    /// The least difference worth a sentence.
    least: f64,
    /// For less and for more.
    words: [&'static str; 2],
    unit: &'static str,
    decimals: usize,
}

#[rustfmt::skip]
const LEVELS: [Figure; 4] = [
    Figure { topic: Topic::Loudness, read: |of| of.integrated_lufs, least: 1.0, words: ["quieter", "louder"], unit: " LUFS", decimals: 1 },
    Figure { topic: Topic::LoudnessRange, read: |of| of.lra_lu, least: 2.0, words: ["less loudness range", "more loudness range"], unit: " LU", decimals: 1 },
    Figure { topic: Topic::TruePeak, read: |of| of.true_peak_dbtp, least: 1.0, words: ["lower peaks", "higher peaks"], unit: " dBTP", decimals: 1 },
    Figure { topic: Topic::PeakToLoudness, read: |of| of.plr_db, least: 1.5, words: ["denser, peak over loudness", "more dynamic, peak over loudness"], unit: " dB", decimals: 1 },
];

#[rustfmt::skip]
const FORM: [Figure; 2] = [
    Figure { topic: Topic::Length, read: |of| of.form.duration_s, least: 30.0, words: ["shorter", "longer"], unit: " s", decimals: 0 },
    Figure { topic: Topic::Sections, read: |of| of.form.sections, least: 2.0, words: ["fewer sections", "more sections"], unit: "", decimals: 0 },
];

impl Figure {
    fn difference(&self, own: &Profile, profile: &Profile) -> Option<Difference> {
        self.between((self.read)(own)?.median, (self.read)(profile)?, None)
    }

    fn between(
        &self,
        value: f64,
        spread: Spread,
        range: Option<FrequencyRange>,
    ) -> Option<Difference> {
        let amount = outside(value, spread, self.least)?;
        let Self { topic, unit, decimals, .. } = *self;
        let show = |value: f64| format!("{:.decimals$}", rounded(value, decimals as i32));
        let against = match spread.count {
            1 => show(spread.median),
            count => format!("{} to {} in {count} records", show(spread.low), show(spread.high)),
        };
        let place = range.map(|range| format!(" at {range}")).unwrap_or_default();
        let word = self.words[usize::from(amount > 0.0)];
        let text = format!("{word}{place}: {}{unit} against {against}", show(value));
        Some(Difference { topic, amount: rounded(amount, 2), range, track: None, text })
    }
}

/// The distance from the median, if it is at least `least` and clears the spread by half of that.
fn outside(value: f64, spread: Spread, least: f64) -> Option<f64> {
    let beyond = (spread.low - value).max(value - spread.high);
    Some(value - spread.median).filter(|amount| amount.abs() >= least && beyond >= least / 2.0)
}

fn spectrum(thirds: &[Option<ThirdDifference>; THIRDS], mix: Option<&Mix>) -> Vec<Difference> {
    let weights = third_weights();
    let amounts: [f64; THIRDS] = std::array::from_fn(|index| {
        let audible = |third: &ThirdDifference| {
            third.level_db.max(third.reference.median) + power_to_db(weights[index]) > AUDIBLE_DB
        };
        let third = thirds[index].filter(audible);
        third
            .and_then(|third| outside(third.level_db, third.reference, LEAST_THIRD_DB))
            .unwrap_or(0.0)
    });
    let mut found = Vec::new();
    for sign in [1.0, -1.0] {
        let mut left: Vec<usize> =
            (0..THIRDS).filter(|third| amounts[*third] * sign > 0.0).collect();
        // Each difference spans the thirds round its peak that reach half of it. What remains of
        // its slopes goes with it, as far as the next valley.
        while let Some(&peak) =
            left.iter().max_by(|a, b| amounts[**a].abs().total_cmp(&amounts[**b].abs()))
        {
            let size = |third: usize| amounts[third].abs();
            let high: Vec<usize> =
                left.iter().copied().filter(|third| size(*third) >= size(peak) / 2.0).collect();
            let core = runs(&high).find(|run| run.contains(&peak)).unwrap_or(peak..=peak);
            let (mut from, mut to) = core.clone().into_inner();
            while from > 0 && left.contains(&(from - 1)) && size(from - 1) < size(from) {
                from -= 1;
            }
            while left.contains(&(to + 1)) && size(to + 1) < size(to) {
                to += 1;
            }
            left.retain(|third| !(from..=to).contains(third));
            found.extend(range_difference(thirds, core, mix));
        }
    }
    found.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
    found
}

fn range_difference(
    thirds: &[Option<ThirdDifference>],
    within: RangeInclusive<usize>,
    mix: Option<&Mix>,
) -> Option<Difference> {
    let power = |db: fn(&ThirdDifference) -> f64| -> f64 {
        thirds[within.clone()].iter().flatten().map(|third| db_to_power(db(third))).sum()
    };
    let amount = power_to_db(power(|third| third.level_db) / power(|third| third.reference.median));
    if amount.abs() < 2.0 * LEAST_THIRD_DB {
        return None;
    }
    let range = FrequencyRange::of_thirds(&within);
    let track =
        mix.filter(|_| amount > 0.0).and_then(|mix| mix.shares_of(within).into_iter().next());
    let source = track.as_ref().map_or(String::new(), |Share { track, share, .. }| match share {
        0.5.. => format!(", mostly {track}"),
        _ => format!(", led by {track} with {:.0}%", share * 100.0),
    });
    let text = format!("{amount:+.0} dB at {range}{source}");
    Some(Difference {
        topic: Topic::Spectrum,
        amount: rounded(amount, 2),
        range: Some(range),
        track,
        text,
    })
}

/// Neighbouring bands that differ in the same direction make one sentence.
fn widths(own: &Profile, profile: &Profile) -> Vec<Difference> {
    let figure = Figure {
        topic: Topic::Width,
        read: |of| of.width,
        least: LEAST_WIDTH,
        words: ["narrower", "wider"],
        unit: "",
        decimals: 2,
    };
    let pair =
        |band: usize| Some((own.band_widths[band]?.median, (*profile.band_widths.get(band)?)?));
    let mut found = Vec::new();
    for sign in [1.0, -1.0] {
        let differs = |band: &usize| {
            pair(*band)
                .and_then(|(value, spread)| outside(value, spread, LEAST_WIDTH))
                .is_some_and(|amount| amount * sign > 0.0)
        };
        let bands: Vec<usize> = (0..BANDS.len()).filter(differs).collect();
        for run in runs(&bands) {
            let thirds = *BANDS[*run.start()].1.start()..=*BANDS[*run.end()].1.end();
            let gap = |(value, spread): &(f64, Spread)| (value - spread.median).abs();
            let furthest = run.filter_map(pair).max_by(|a, b| gap(a).total_cmp(&gap(b)));
            let range = Some(FrequencyRange::of_thirds(&thirds));
            found.extend(furthest.and_then(|(value, spread)| figure.between(value, spread, range)));
        }
    }
    found
}

/// Half and double time count as the same tempo, since an estimate can land on either.
fn tempo(own: &Profile, profile: &Profile) -> Option<Difference> {
    let (bpm, spread) = (own.bpm?.median, profile.bpm?);
    let least = spread.median * TEMPO_TOLERANCE;
    let figure = Figure {
        topic: Topic::Tempo,
        read: |of| of.bpm,
        least,
        words: ["slower", "faster"],
        unit: " BPM",
        decimals: 0,
    };
    let is_apart = [0.5, 2.0].iter().all(|factor| outside(bpm * factor, spread, least).is_some());
    figure.difference(own, profile).filter(|_| is_apart)
}

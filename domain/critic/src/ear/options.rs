//! The steps that a search can choose among, and how large each is.

use std::ops::Range;

use setwright_dsp::bands::THIRD_CENTRES_HZ;
use setwright_dsp::sketch::{
    Compression, Effect, Filter, Hearing, Measure, Shape, Source, Thirds, Treatment,
};

pub type Options = Vec<Vec<Treatment>>;

/// How many tracks are tried for one job.
const SUSPECTS: usize = 3;
const SMALL_DB: [f64; 7] = [1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0];
const LARGE_DB: [f64; 3] = [8.0, 10.0, 12.0];

pub fn way_of(effect: &Effect) -> &'static str {
    match effect {
        Effect::Gain(_) => "level",
        Effect::Pan(_) => "pan",
        Effect::Eq(_) => "eq",
        Effect::Width(_) | Effect::MonoBass => "width",
        Effect::InvertRight | Effect::InvertBoth => "polarity",
        Effect::Compress(Compression { key: Some(_), .. }) => "sidechain",
        Effect::Compress(_) => "compression",
        Effect::Saturate(..) => "saturation",
        Effect::Reverb(_) => "reverb",
        Effect::Ride(..) | Effect::Carry { .. } => "edit",
    }
}

/// A convention, roughly in dB, that only orders the candidates which all meet the goal.
pub fn size(treatments: &[Treatment]) -> f64 {
    let size = |effect: &Effect| match effect {
        Effect::Gain(db) => 1.5 * db.abs(),
        Effect::Pan(to) => 8.0 * to.abs(),
        Effect::Eq(Filter { shape: Shape::HighPass, hz, .. }) => hz / 30.0,
        Effect::Eq(Filter { db, q, .. }) => db.abs() / q.sqrt(),
        Effect::Width(by) => 6.0 * by.log2().abs(),
        Effect::Compress(it) => 2.0 + 2.0 * it.ratio.log2().abs() - it.threshold_db / 20.0,
        Effect::Reverb(db) => (db + 30.0) / 4.0,
        Effect::Ride(bars, db) => db.map_or(14.0, f64::abs) * (bars.len() as f64).sqrt() / 2.0,
        Effect::Carry { from, db, .. } => from.len() as f64 + (db + 12.0) / 4.0,
        _ => 1.0,
    };
    treatments.iter().map(|each| 1.0 + size(&each.effect)).sum()
}

pub fn treat(source: &Source, effect: Effect) -> Treatment {
    Treatment { track: source.id.clone(), effect }
}

/// Each effect on each track, as a step of its own.
pub fn each(sources: &[&Source], effects: impl IntoIterator<Item = Effect>) -> Options {
    let on_each = |effect: Effect| sources.iter().map(move |it| vec![treat(it, effect.clone())]);
    effects.into_iter().flat_map(on_each).collect()
}

pub fn together(sources: &[&Source], effects: impl IntoIterator<Item = Effect>) -> Options {
    let on_all = |effect: Effect| sources.iter().map(|it| treat(it, effect.clone())).collect();
    effects.into_iter().map(on_all).collect()
}

/// The few with the most in this range, the fullest first.
pub fn fullest<'a>(hearing: &Hearing, among: &[&'a Source], thirds: &Thirds) -> Vec<&'a Source> {
    let level =
        |it: &Source| Measure::Level(thirds.clone()).of(&it.id).read(hearing).unwrap_or(f64::MIN);
    let mut ranked: Vec<(f64, &Source)> = among.iter().map(|it| (level(it), *it)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(SUSPECTS).map(|(_, source)| source).collect()
}

/// Gains in the direction of `by`. Large ones are tried only where much is asked for.
pub fn gains(by: f64) -> impl Iterator<Item = f64> + Clone {
    let large = LARGE_DB.into_iter().filter(move |db| *db <= 2.0 * by.abs() + 1.0);
    SMALL_DB.into_iter().chain(large).map(move |db| db * by.signum())
}

/// Bells across a range, and a shelf where it reaches an end of the spectrum.
pub fn bands(thirds: &Thirds, by: f64) -> Vec<Effect> {
    let stride = thirds.clone().count().div_ceil(4);
    let centres =
        thirds.clone().skip(stride / 2).step_by(stride).map(|third| THIRD_CENTRES_HZ[third]);
    let (low, high) = (THIRD_CENTRES_HZ[*thirds.start()], THIRD_CENTRES_HZ[*thirds.end()]);
    let shelf = match () {
        () if high > 12_000.0 => Some((Shape::HighShelf, low)),
        () if low < 45.0 => Some((Shape::LowShelf, high)),
        () => None,
    };
    let at = |db: f64| {
        let bells = centres.clone().filter(|hz| (40.0..=12_500.0).contains(hz));
        let bells = bells.flat_map(move |hz| [0.8, 1.6].map(|q| Filter::bell(hz, db, q)));
        bells.chain(shelf.map(|(shape, hz)| Filter::shelf(shape, hz, db)))
    };
    gains(by).flat_map(at).map(Effect::Eq).collect()
}

/// Less or more of a range, on the tracks that fill it.
pub fn tone(hearing: &Hearing, among: &[&Source], thirds: &Thirds, by: f64) -> Options {
    each(&fullest(hearing, among, thirds), bands(thirds, by))
}

/// The three third octaves in which a track is loudest.
pub fn core(source: &Source) -> Thirds {
    let powers = source.sketch.weighted(&(0..usize::MAX));
    let sums = powers.windows(3).map(|three| three.iter().sum::<f64>()).enumerate();
    sums.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0..=2, |(first, _)| first..=first + 2)
}

/// A compressor that `key` pushes down, from barely to deeply.
pub fn ducking(key: &Source, is_low: bool, release_ms: f64) -> Vec<Effect> {
    let hit_db = key.sketch.key_db(is_low, 0.02) - key.fader_db;
    let duck = |under: i32| Compression {
        threshold_db: tenths(hit_db - f64::from(under)).clamp(-60.0, 0.0),
        ratio: 4.0,
        attack_ms: 1.0,
        release_ms,
        makeup_db: 0.0,
        key: Some((key.id.clone(), is_low)),
    };
    (2..=24).map(duck).map(Effect::Compress).collect()
}

/// Compressors that sharpen a track's hits or blunt them, each made up to the same loudness.
pub fn transients(hearing: &Hearing, source: &Source, sharpens: bool) -> Options {
    let designs: &[(f64, f64, f64)] = match sharpens {
        true => &[
            (3.0, 30.0, 80.0),
            (6.0, 50.0, 60.0),
            (0.8, 1.0, 30.0),
            (0.65, 1.0, 30.0),
            (0.5, 1.0, 30.0),
        ],
        false => &[(2.0, 0.5, 40.0), (4.0, 0.5, 40.0), (10.0, 0.1, 30.0)],
    };
    let loudness = Measure::Loudness.of(&source.id);
    let option = |(ratio, attack_ms, release_ms): (f64, f64, f64), share: f64| {
        let threshold_db =
            tenths(source.sketch.key_db(false, share) - source.fader_db).clamp(-60.0, 0.0);
        let with = |makeup_db| {
            vec![treat(
                source,
                Effect::Compress(Compression {
                    threshold_db,
                    ratio,
                    attack_ms,
                    release_ms,
                    makeup_db,
                    key: None,
                }),
            )]
        };
        let lost = loudness.read(hearing)? - loudness.read(&hearing.after(&with(0.0)))?;
        Some(with(tenths(lost).clamp(-24.0, 24.0)))
    };
    designs
        .iter()
        .flat_map(|design| [0.05, 0.15, 0.3, 0.5].map(|share| option(*design, share)))
        .flatten()
        .collect()
}

pub fn rides(bars: Range<usize>, depths: &[f64]) -> impl Iterator<Item = Effect> {
    depths.iter().map(move |db| Effect::Ride(bars.clone(), Some(*db).filter(|db| db.is_finite())))
}

pub fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

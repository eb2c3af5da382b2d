//! The curves: their shapes, their lock to the beat, and how closely lines follow them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use setwright_music::curve::{CURVE_NAMES, Curve, Timing, ducking, stairs, trace};
use setwright_music::{Beats, Meter, Span};

type Points = Vec<(Beats, f64)>;
const TOLERANCE: f64 = 0.002;

fn timing(start: f64, end: f64, rate: Option<f64>) -> Timing {
    let (span, origin) = (Span::new(Beats(start), Beats(end)), Beats((start / 4.0).floor() * 4.0));
    Timing { span, meter: Meter::COMMON, origin, rate: rate.map(Beats), seed: 1 }
}

fn draw(curve: &str, timing: Timing) -> Points {
    trace(&Curve::parse(curve).unwrap().strokes(timing).unwrap(), TOLERANCE)
}

fn at(points: &Points, time: f64) -> f64 {
    let next = points.partition_point(|point| point.0.0 <= time).min(points.len() - 1);
    let ((start, first), (end, last)) = (points[next - 1], points[next]);
    first + (last - first) * (time - start.0) / (end - start).0
}

#[track_caller]
fn check(curve: &str, timing: Timing, expected: &[(f64, f64)]) {
    let points = draw(curve, timing);
    for &(time, level) in expected {
        let found = at(&points, time);
        assert!((found - level).abs() < 0.01, "{curve} is {found} at {time}, not {level}");
    }
}

#[test]
fn ramps_run_from_end_to_end_and_a_straight_one_has_two_points() {
    let bars = timing(0.0, 8.0, None);
    for curve in ["exponential", "log", "s_curve", "spring", "bezier", "bounce", "easing elastic"] {
        let points = draw(curve, bars);
        assert_eq!([points[0], points[points.len() - 1]], [(Beats(0.0), 0.0), (Beats(8.0), 1.0)]);
        assert!((8..120).contains(&points.len()), "{curve} has {} points", points.len());
    }
    assert_eq!(draw("linear", bars).len(), 2);
    check("exponential 2", bars, &[(4.0, 0.25)]);
    check("logarithmic 2", bars, &[(4.0, 0.75)]);
    check("s_curve", bars, &[(2.0, 0.156), (4.0, 0.5)]);
    check("bezier 0.2 0.2 0.7 0.7", bars, &[(2.0, 0.25)]);
    assert!(draw("spring", bars).iter().any(|point| point.1 > 1.1));
}

#[test]
fn cycles_lock_to_the_beat_wherever_the_range_starts() {
    let late = timing(4.5, 8.0, Some(1.0));
    check("sine", late, &[(4.5, 1.0), (5.0, 0.0), (5.25, 0.5), (7.5, 1.0)]);
    check("sawtooth", late, &[(4.5, 0.5), (5.0, 0.0), (5.75, 0.75)]);
    check("square 25%", late, &[(4.5, 1.0), (5.2, 0.0), (5.3, 1.0)]);
    check("spike", late, &[(5.0, 1.0), (5.99, 0.0), (6.0, 1.0)]);
}

#[test]
fn steps_climb_evenly_or_follow_a_list() {
    let bar = timing(0.0, 4.0, None);
    check("steps 4", bar, &[(0.9, 0.0), (1.1, 0.333), (3.1, 1.0)]);
    check("steps 0% 100% 50%", timing(0.0, 4.0, Some(1.0)), &[(1.5, 1.0), (2.5, 0.5), (3.5, 0.0)]);
    let gate = draw("euclidean 3/8", bar);
    let hits: Vec<u8> = (0..16).filter(|slot| at(&gate, f64::from(*slot) / 4.0) > 0.5).collect();
    assert_eq!(hits, [0, 3, 6, 8, 11, 14]);
}

#[test]
fn chance_follows_the_seed() {
    let bars = timing(0.0, 16.0, None);
    for curve in ["perlin", "brownian", "stochastic"] {
        assert_eq!(draw(curve, bars), draw(curve, bars));
        assert_ne!(draw(curve, bars), draw(curve, Timing { seed: 2, ..bars }));
    }
    check("brownian", bars, &[(0.0, 0.0), (16.0, 1.0)]);
    check("stochastic", bars, &[(0.0, 0.0), (15.9, 1.0)]);
    assert!(draw("perlin", bars).windows(2).all(|pair| pair[0].0.before(pair[1].0)));
}

#[test]
fn a_duck_follows_each_hit_and_recovers_before_the_next() {
    let span = Span::new(Beats(0.0), Beats(4.0));
    let points = trace(&ducking(&[-0.25, 1.0, 1.25].map(Beats), Beats(0.5), span), TOLERANCE);
    assert!(at(&points, 0.0) > 0.4 && at(&points, 1.02) > 0.95 && at(&points, 1.27) > 0.95);
    assert_eq!([0.5, 1.0, 1.25, 3.0].map(|time| at(&points, time)), [0.0; 4]);
}

#[test]
fn stairs_hold_whole_numbers() {
    let steps = stairs(&[(Beats(0.0), 0.0), (Beats(4.0), 2.0)]);
    let expected = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (3.0, 1.0), (3.0, 2.0), (4.0, 2.0)];
    assert_eq!(steps, expected.map(|(time, level)| (Beats(time), level)));
}

#[test]
fn refusals_teach() {
    let error = |text| Curve::parse(text).unwrap_err().to_string();
    assert!(error("sinus").contains("stochastic") && error("liner").contains("mean linear"));
    assert!(error("euclidean 9/8").contains("as in euclidean 5/16"));
    let too_fast = Curve::Sawtooth.strokes(timing(0.0, 4000.0, Some(0.25)));
    assert!(too_fast.is_err_and(|error| error.is_too_large()));
}

#[test]
fn a_vanishing_rate_is_too_many_cycles() {
    let refused = Curve::Sawtooth.strokes(timing(4.5, 5.5, Some(1e-320)));
    assert!(refused.is_err_and(|error| error.is_too_large()));
}

#[test]
fn an_easing_may_be_two_words_and_takes_no_settings() {
    for (text, name) in [("ease in", "easing in"), ("ease out", "easing out"), ("in out", "easing")]
    {
        assert_eq!(Curve::parse(text).unwrap(), Curve::parse(name).unwrap());
    }
    assert!(Curve::parse("bounce 5").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn every_curve_covers_its_range_in_order(
        curve in prop::sample::select(&CURVE_NAMES[..]),
        start in -4.0..40.0,
        length in 0.01..16.0,
        rate in prop::option::of(prop::sample::select(vec![0.25, 1.0 / 3.0, 1.5, 32.0])),
        seed in any::<u64>(),
    ) {
        let timing = Timing { seed, ..timing(start, start + length, rate) };
        let points = draw(curve, timing);
        prop_assert!(Span::new(points[0].0, points[points.len() - 1].0).same(timing.span));
        prop_assert!(points.windows(2).all(|pair| pair[0].0 <= pair[1].0));
        prop_assert!(points.windows(3).all(|three| three[0].0.before(three[2].0)));
        let top = if curve == "spring" { 1.3 } else { 1.0 + 1e-9 };
        prop_assert!(points.iter().all(|point| (-1e-9..=top).contains(&point.1)));
    }

    #[test]
    fn lines_stay_close_to_the_curve(power in 1.0..10.0, length in 0.5..64.0, share in 0.0..1.0_f64) {
        let points = draw(&format!("exponential {power:.9}"), timing(0.0, length, None));
        prop_assert!((at(&points, share * length) - share.powf(power)).abs() < 2.0 * TOLERANCE);
    }
}

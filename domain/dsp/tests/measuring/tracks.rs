//! Bands by bar, shares, masking and build-ups.

use std::ops::RangeInclusive;

use setwright_dsp::mix::{Bar, BarBands, BarError, BarSpan, Masking, Mix, MixError, Track};

use crate::signals::*;

pub const BAR_S: f64 = 2.0;
const NAMES: [&str; 8] = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Larch", "Oak", "Yew"];

pub fn by_bar(samples: &[f32]) -> BarBands {
    let beats: Vec<usize> = (0..=samples.len()).step_by(frames(BAR_S / 4.0)).collect();
    let lines: Vec<usize> = beats.into_iter().step_by(4).collect();
    BarBands::new(&audio([samples.to_vec()]), &Bar::between(1, &lines)).unwrap()
}

pub fn tracks(takes: &[BarBands]) -> Vec<Track<'_>> {
    takes
        .iter()
        .zip(NAMES)
        .map(|(bands, name)| Track { name, bands, gain_db: 0.0, pan: 0.0 })
        .collect()
}

/// `inside` in those bars and `outside` in the rest, cross-faded over 5 ms.
fn switched(outside: &[f32], inside: &[f32], bars: &RangeInclusive<i64>) -> Vec<f32> {
    let (from, to) = ((*bars.start() - 1) as f64 * BAR_S, *bars.end() as f64 * BAR_S);
    let mixed = |(frame, (outside, inside)): (usize, (&f32, &f32))| {
        let seconds = frame as f64 / f64::from(RATE);
        outside
            + (inside - outside)
                * ((seconds - from).min(to - seconds) / 0.005).clamp(0.0, 1.0) as f32
    };
    outside.iter().zip(inside).enumerate().map(mixed).collect()
}

fn only_in(bars: RangeInclusive<i64>, samples: &[f32]) -> Vec<f32> {
    switched(&vec![0.0; samples.len()], samples, &bars)
}

/// Noise about an octave wide.
fn band(seed: u64, hz: f64, seconds: f64) -> Vec<f32> {
    let only = |samples: Vec<f32>| add(&bell(&samples, hz, 1.0, 6.0), &scaled(&samples, -1.0));
    only(only(pink(seed, seconds)))
}

/// With 12 dB more over an octave round 250 Hz.
pub fn boosted(samples: &[f32], bars: RangeInclusive<i64>) -> Vec<f32> {
    switched(samples, &bell(samples, 250.0, 1.4, 12.0), &bars)
}

#[test]
fn each_bar_holds_its_own_sound_downbeat_included() {
    let mut samples = only_in(2..=2, &sine(1000.0, -10.0, 8.0));
    samples[frames(3.0 * BAR_S)] = 1.0;
    let levels = by_bar(&samples).band_levels();
    near(levels[1][4], -13.01, 0.05);
    assert_eq!(levels[0], [None; 8]);
    assert!(levels[2][7] < Some(-90.0));
    // The whole click: the band's share of 24 kHz, over the frames of a bar.
    near(levels[3][7], 10.0 * ((22_387.0 - 11_220.0) / 24_000.0 / 96_000f64).log10(), 0.05);
}

#[test]
fn two_takes_of_the_same_bars_agree_within_a_tenth_of_a_db() {
    let song = add(&pink(1, 10.0), &sine(55.0, -10.0, 10.0));
    let take = |lead: usize, late: usize| {
        let lines: Vec<usize> = (0..=3).map(|bar| lead + late + bar * frames(BAR_S)).collect();
        let audio = audio([song[frames(BAR_S) - lead..].to_vec()]);
        BarBands::new(&audio, &Bar::between(2, &lines)).unwrap().band_levels()
    };
    // One has a lead-in, and its bar lines are a millisecond out.
    for (a, b) in take(0, 0).concat().into_iter().zip(take(12_345, 48).concat()) {
        near(a, b.unwrap(), 0.1);
    }
}

#[test]
fn bars_outside_the_take_and_takes_of_other_bars_are_refused() {
    let short = BarBands::new(&audio([white(1, 1.0)]), &Bar::between(7, &[0, 40_000, 80_000]));
    assert_eq!(short, Err(BarError::Outside { number: 8 }));
    let takes = [by_bar(&white(1, 2.0)), by_bar(&white(1, 4.0))];
    assert_eq!(
        Mix::new(&tracks(&takes)).err(),
        Some(MixError::Unaligned { track: "Birch".into() })
    );
    assert!(Mix::new(&[Track { gain_db: f64::NAN, ..tracks(&takes)[0] }]).is_err());
}

#[test]
fn silence_and_no_tracks_give_no_findings() {
    let takes = [by_bar(&[0.0; 200_000]), by_bar(&[0.0; 200_000])];
    for tracks in [tracks(&takes), Vec::new()] {
        let mix = Mix::new(&tracks).unwrap();
        assert!(mix.masking().is_empty() && mix.build_ups().is_empty());
        assert!(
            mix.shares().iter().all(|band| band.tracks.is_empty() && band.level_dbfs.is_none())
        );
    }
}

#[test]
fn shares_follow_the_faders() {
    let takes = [90.0, 110.0, 100.0, 3000.0].map(|hz| by_bar(&sine(hz, -12.0, 2.0)));
    let mut tracks = tracks(&takes);
    tracks[0].gain_db = -6.02;
    tracks[2].gain_db = f64::NEG_INFINITY;
    let shares = Mix::new(&tracks).unwrap().shares();
    let of = |band: usize| {
        shares[band].tracks.iter().map(|each| (each.track.as_str(), each.share)).collect::<Vec<_>>()
    };
    assert_eq!((of(1), of(5)), (vec![("Birch", 0.8), ("Ash", 0.2)], vec![("Elm", 1.0)]));
}

fn masking(a: &[f32], b: &[f32], mixer: impl Fn(&mut [Track])) -> Vec<Masking> {
    let takes = [by_bar(a), by_bar(b)];
    let mut tracks = tracks(&takes);
    mixer(&mut tracks);
    Mix::new(&tracks).unwrap().masking()
}

#[test]
fn masking_has_its_range_and_bars_and_follows_the_mixer() {
    let (loud, voice) = (only_in(2..=3, &scaled(&band(1, 1000.0, 8.0), 2.0)), band(2, 1000.0, 8.0));
    let found = masking(&loud, &voice, |_| {});
    assert_eq!(found.len(), 1, "{found:?}");
    assert!(
        found[0].range.contains(1000.0)
            && found[0].range.low_hz > 300.0
            && found[0].range.high_hz < 3000.0
    );
    assert!(
        found[0]
            .to_string()
            .starts_with(&format!("Ash masks Birch at {} in bars 2-3, covering 9", found[0].range))
    );
    near(found[0].margin_db, 6.0, 0.5);

    let level = masking(&loud, &voice, |tracks| tracks[0].gain_db = -6.0);
    assert!(level.len() == 1 && level[0].is_mutual, "{level:?}");
    assert_eq!(masking(&loud, &voice, |tracks| tracks[0].gain_db = -15.0)[0].masker, "Birch");
    assert_eq!(masking(&loud, &voice, |tracks| tracks[0].gain_db = f64::NEG_INFINITY), []);
    assert_eq!(masking(&loud, &voice, |tracks| (tracks[0].pan, tracks[1].pan) = (-1.0, 1.0)), []);
}

#[test]
fn tracks_apart_in_pitch_or_in_time_do_not_mask() {
    assert_eq!(masking(&band(1, 100.0, 4.0), &band(2, 3000.0, 4.0), |_| {}), []);
    let on_eighths = |hz: f64, which: usize| -> Vec<f32> {
        let eighth = frames(BAR_S / 8.0);
        let shaped = |(frame, sample): (usize, f32)| match frame / eighth % 2 == which {
            true => sample * (1.0 - (frame % eighth) as f32 / eighth as f32).powi(2),
            false => 0.0,
        };
        sine(hz, -6.0, 4.0).into_iter().enumerate().map(shaped).collect()
    };
    let kick = on_eighths(60.0, 0);
    assert_eq!(masking(&kick, &on_eighths(64.0, 1), |_| {}), []);
    assert!(masking(&kick, &on_eighths(64.0, 0), |_| {})[0].range.contains(62.0));
}

fn eight_parts() -> Vec<Vec<f32>> {
    let centres = [60.0, 130.0, 280.0, 550.0, 1100.0, 2400.0, 5000.0, 10_000.0];
    (0..)
        .zip(centres)
        .map(|(seed, hz)| add(&band(seed, hz, 16.0), &scaled(&pink(seed + 8, 16.0), 0.3)))
        .collect()
}

#[test]
fn a_build_up_is_found_on_whichever_track_and_bars_it_is_planted() {
    let parts = eight_parts();
    let clean: Vec<BarBands> = parts.iter().map(|part| by_bar(part)).collect();
    assert_eq!(Mix::new(&tracks(&clean)).unwrap().build_ups(), []);
    let planted = scaled(&band(99, 250.0, 16.0), 2.5);
    for (culprit, (first, last)) in
        [(5, 6), (1, 4), (3, 8), (7, 7), (2, 5), (5, 8), (1, 2), (4, 6)].into_iter().enumerate()
    {
        let mut takes = clean.clone();
        takes[culprit] = by_bar(&add(&parts[culprit], &only_in(first..=last, &planted)));
        let mut tracks = tracks(&takes);
        let found = Mix::new(&tracks).unwrap().build_ups();
        assert_eq!(found.len(), 1, "{found:?}");
        assert_eq!(
            (found[0].tracks[0].index, &found[0].bars[..]),
            (culprit, &[BarSpan { first, last }][..])
        );
        assert!(found[0].range.contains(250.0) && found[0].swells, "{}", found[0]);
        tracks[culprit].gain_db = -20.0;
        assert!(
            Mix::new(&tracks).unwrap().build_ups().iter().all(|each| !each.range.contains(250.0))
        );
    }
}

#[test]
fn a_build_up_in_every_bar_is_found_against_its_surroundings() {
    let mut parts = eight_parts();
    parts[2] = boosted(&parts[2], 1..=8);
    let takes: Vec<BarBands> = parts.iter().map(|part| by_bar(part)).collect();
    let found = Mix::new(&tracks(&takes)).unwrap().build_ups();
    assert_eq!((found[0].hz, found[0].swells), (250.0, false));
    assert!(found[0].to_string().contains("builds up in bars 1-8"), "{}", found[0]);
    assert_eq!(found[0].tracks[0].track, "Cedar");
}

#[test]
fn a_crescendo_or_a_pause_is_no_build_up() {
    let noise = pink(1, 16.0);
    let takes = [by_bar(&only_in(2..=8, &switched(&noise, &scaled(&noise, 3.0), &(5..=8))))];
    assert_eq!(Mix::new(&tracks(&takes)).unwrap().build_ups(), []);
}

#[test]
fn a_loop_a_short_listen_or_a_stub_of_a_bar_is_no_build_up() {
    let (bed, swell) = (pink(1, 16.0), scaled(&band(99, 250.0, 16.0), 1.5));
    let swells = |bars: &[i64], seconds: f64| {
        let mixed =
            bars.iter().fold(bed.clone(), |mix, bar| add(&mix, &only_in(*bar..=*bar, &swell)));
        let mut lines: Vec<usize> = (0..frames(seconds)).step_by(frames(BAR_S)).collect();
        lines.push(frames(seconds));
        let takes = [BarBands::new(&audio([mixed]), &Bar::between(1, &lines)).unwrap()];
        let found = Mix::new(&tracks(&takes)).unwrap().build_ups();
        found.into_iter().filter(|each| each.swells).flat_map(|each| each.bars).collect::<Vec<_>>()
    };
    assert_eq!(swells(&[1, 5, 6], 16.0), [BarSpan { first: 5, last: 6 }]);
    assert_eq!(swells(&[1, 3, 5, 7], 16.0), []);
    assert_eq!(swells(&[3, 4, 7, 8], 16.0), []);
    assert_eq!(swells(&[2], 4.0), []);
    assert_eq!(swells(&[5], 8.5), []);
}

//! A piece against a reference, and against a profile.

use setwright_dsp::mix::Mix;
use setwright_dsp::reference::{Comparison, Profile, Topic, compare, compare_with_profile};

use crate::signals::*;
use crate::tracks::{by_bar, tracks};

fn texts(comparison: &Comparison, topic: Topic) -> Vec<&str> {
    comparison
        .differences
        .iter()
        .filter(|each| each.topic == topic)
        .map(|each| each.text.as_str())
        .collect()
}

#[test]
fn level_pauses_and_mono_leave_the_spectrum_the_same() {
    let noise = pink(1, 4.0);
    let reference = in_both(noise.clone());
    for (piece, gain_db) in [
        (in_both(scaled(&noise, 0.25)), 12.04),
        (in_both([noise.clone(), vec![0.0; frames(8.0)]].concat()), 0.0),
        (measured([noise.clone()]), 0.0),
    ] {
        let comparison = compare(&piece, &reference, None).unwrap();
        near(comparison.matching_gain_db, gain_db, 0.25);
        comparison.third_octaves.iter().for_each(|third| near(third.difference_db, 0.0, 0.1));
        assert!(
            texts(&comparison, Topic::Spectrum).is_empty()
                && texts(&comparison, Topic::Width).is_empty()
        );
        assert_eq!(texts(&comparison, Topic::Loudness).len(), usize::from(gain_db > 0.0));
    }
}

#[test]
fn an_excess_is_named_with_its_track_and_a_lack_without() {
    let (rest, pad) = (pink(1, 8.0), scaled(&pink(2, 8.0), 0.7));
    let parts =
        [bell(&rest, 4000.0, 1.4, -9.0), bell(&bell(&pad, 4000.0, 1.4, -9.0), 250.0, 2.0, 10.0)];
    let takes = parts.each_ref().map(|part| by_bar(part));
    let (piece, reference) =
        (in_both(add(&parts[0], &parts[1])), in_both(scaled(&add(&rest, &pad), 2.0)));
    let comparison =
        compare(&piece, &reference, Some(&Mix::new(&tracks(&takes)).unwrap())).unwrap();
    assert_eq!(
        texts(&comparison, Topic::Spectrum),
        ["-6 dB at 2.8-5.6 kHz", "+4 dB at 180-350 Hz, mostly Birch"]
    );
}

#[test]
fn wide_bass_is_named_by_its_range() {
    let (middle, side) = (pink(1, 4.0), sine(90.0, -26.0, 4.0));
    let piece = measured([add(&middle, &side), add(&middle, &scaled(&side, -1.0))]);
    let comparison = compare(&piece, &in_both(middle), None).unwrap();
    let widths = texts(&comparison, Topic::Width);
    assert!(
        matches!(widths[..], [only] if only.starts_with("wider at 56-140 Hz: 0.")),
        "{widths:?}"
    );
}

#[test]
fn silence_is_no_evidence() {
    let (sound, silence) = (in_both(pink(1, 1.0)), in_both(vec![0.0; 48_000]));
    assert_eq!(compare(&sound, &silence, None), None);
    assert_eq!(compare(&silence, &sound, None), None);
    assert_eq!(compare_with_profile(&sound, &Profile::of([&silence]), None), None);
}

#[test]
fn a_profile_reports_only_what_leaves_its_spread() {
    let noise = pink(1, 4.0);
    let record = |bass_db: f64, gain_db: f64| {
        in_both(scaled(&bell(&noise, 80.0, 1.0, bass_db), gain(gain_db)))
    };
    let mut records: Vec<_> = [-6.0, -3.0, 0.0, 3.0, 6.0].map(|db| record(db, db)).into();
    for (record, (bpm, key)) in
        records.iter_mut().zip([(120.0, "A minor"), (124.0, "F minor"), (128.0, "F minor")])
    {
        (record.bpm, record.key) = (Some(bpm), Some(key.to_owned()));
    }
    records.push(in_both(vec![0.0; 100]));
    let profile = Profile::of(&records);
    assert_eq!((profile.count, profile.skipped), (5, 1));
    assert_eq!(
        profile.bpm.map(|bpm| (bpm.median, bpm.standard_deviation, bpm.count)),
        Some((124.0, 4.0, 3))
    );
    assert_eq!((profile.keys[0].key.as_str(), profile.keys[0].count), ("F minor", 2));
    assert_eq!(
        serde_json::from_str::<Profile>(&serde_json::to_string(&profile).unwrap()).unwrap(),
        profile
    );

    let against = |mut piece: setwright_dsp::Measurement, bpm| {
        piece.bpm = Some(bpm);
        compare_with_profile(&piece, &profile, None).unwrap()
    };
    assert_eq!(against(record(3.5, -3.0), 62.0).differences, []);
    let odd = against(record(-12.0, -12.0), 90.0);
    assert!(texts(&odd, Topic::Loudness)[0].ends_with("in 5 records"));
    assert_eq!(texts(&odd, Topic::Tempo), ["slower: 90 BPM against 121 to 127 in 3 records"]);
    let lack = odd.differences.iter().find(|each| each.topic == Topic::Spectrum).unwrap();
    assert!(lack.amount < -6.0 && lack.range.unwrap().contains(80.0));
}

#[test]
fn a_figure_at_the_very_edge_of_a_spread_is_no_difference() {
    let piece = in_both(pink(1, 4.0));
    let mut profile = Profile::of([&piece, &piece]);
    for spread in profile.band_widths.iter_mut().flatten() {
        (spread.low, spread.median, spread.high) = (0.004, 0.2, 0.4);
    }
    assert_eq!(compare_with_profile(&piece, &profile, None).unwrap().differences, []);
}

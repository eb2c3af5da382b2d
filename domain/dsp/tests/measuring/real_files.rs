//! Real recordings against ffmpeg's measurements of them, whole and damaged.

use std::io::Cursor;
use std::path::PathBuf;

use serde_json::Value;
use setwright_dsp::mix::{BarBands, BarSpan, Mix};
use setwright_dsp::{Audio, decode};

use crate::signals::*;
use crate::tracks::{BAR_S, boosted, by_bar, tracks};

fn bytes(name: &str) -> Vec<u8> {
    let beside_the_repository = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared");
    let shared = std::env::var_os("SETWRIGHT_SHARED").unwrap_or(beside_the_repository.into());
    let path = PathBuf::from(shared).join("audio").join(name);
    std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn files() -> Vec<(String, Value)> {
    let expected: Value = serde_json::from_slice(&bytes("expected.json")).unwrap();
    let named = |file: &Value| (file["file"].as_str().unwrap().to_owned(), file.clone());
    expected["files"].as_array().unwrap().iter().map(named).collect()
}

#[test]
#[ignore = "needs the shared files"]
fn every_file_agrees_with_ffmpeg() {
    let mut wrong = Vec::new();
    for (name, file) in files() {
        let (found, expected) = (measure_bytes(&bytes(&name)).unwrap(), &file["measured"]);
        assert_eq!(found.damage, [], "{name}");
        assert_eq!(expected["codec"], found.format.codec, "{name}");
        assert_eq!(expected["sample_rate"], found.format.sample_rate, "{name}");
        assert_eq!(expected["channels"], found.format.channels, "{name}");
        if file["labels"]["bpm_source"] == "tag in the file" {
            assert_eq!(found.tags.bpm, file["labels"]["bpm"].as_f64(), "{name}");
        }
        let is_lossless = found.format.bits.is_some();
        let meters_agree = expected["meters_agree_within_0.15_lu"] != false;
        let json = serde_json::to_value(&found).unwrap();
        for (field, tolerance) in [
            ("integrated_lufs", if meters_agree { 0.2 } else { f64::MAX }),
            ("lra_lu", if found.duration_s >= 30.0 { 1.0 } else { f64::MAX }),
            ("true_peak_dbtp", 0.3),
            ("sample_peak_dbfs", if is_lossless { 0.02 } else { 0.1 }),
            ("frames", if is_lossless { 0.0 } else { f64::MAX }),
            ("duration_s", 0.06),
        ] {
            let (ours, theirs) = (json[field].as_f64(), expected[field].as_f64());
            if !ours.zip(theirs).map_or(ours == theirs, |(a, b)| (a - b).abs() <= tolerance) {
                wrong.push(format!("{name}: {field} is {ours:?}, not {theirs:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs the shared files"]
fn a_cut_file_of_any_format_is_refused_or_partial() {
    let is_chosen =
        |name: &String| name.starts_with("formats/") || name.ends_with("trumpet_90.ogg");
    for name in files().into_iter().map(|(name, _)| name).filter(is_chosen) {
        let whole = bytes(&name);
        for tenths in [1, 3, 5, 7, 9] {
            let found = measure_bytes(&whole[..whole.len() * tenths / 10]);
            assert!(found.ok().is_none_or(|found| found.partial), "{name} at {tenths} tenths");
        }
    }
    let mut unindexed = bytes("formats/aac_44k.m4a");
    unindexed.truncate(unindexed.windows(4).position(|tag| tag == b"moov").unwrap() / 2);
    assert!(measure_bytes(&unindexed).unwrap_err().to_string().contains("truncated"));
}

#[test]
#[ignore = "needs the shared files"]
fn damage_to_a_compressed_file_is_survived_and_a_hole_is_noticed() {
    let mut random = Random::new(1);
    for name in [
        "formats/s24_48k.flac",
        "formats/vbr_44k.mp3",
        "formats/aac_44k.m4a",
        "loops/trumpet_90.ogg",
    ] {
        let whole = bytes(name);
        for _ in 0..20 {
            let mut bytes = whole.clone();
            for reach in [200, 2000, whole.len()] {
                bytes[random.below(reach)] = random.below(256) as u8;
            }
            let _ = measure_bytes(&bytes);
        }
        let mut holed = whole.clone();
        holed[whole.len() / 2..][..8192].fill(0);
        assert!(measure_bytes(&holed).ok().is_none_or(|found| found.partial), "{name}");
    }
}

#[test]
#[ignore = "needs the shared files"]
fn files_joined_end_to_end_are_read_whole_or_marked_partial() {
    let ogg = bytes("loops/trumpet_90.ogg");
    let (once, twice) = (measure_bytes(&ogg).unwrap(), measure_bytes(&ogg.repeat(2)).unwrap());
    assert_eq!((twice.frames, twice.partial), (2 * once.frames, false));
    assert!(measure_bytes(&bytes("formats/vbr_44k.mp3").repeat(2)).unwrap().partial);
}

#[test]
#[ignore = "needs the shared files"]
fn a_boost_on_one_of_eight_real_tracks_is_traced_to_it() {
    // Each loop is taken as 48 kHz, repeated to the length of the take and given the same RMS.
    let track = |name: &String| {
        let audio: Audio = decode(Cursor::new(bytes(name))).unwrap().audio;
        let samples: Vec<f32> =
            audio.mono().into_iter().cycle().take(frames(8.0 * BAR_S)).collect();
        let power =
            samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32;
        scaled(&samples, 0.05 / power.sqrt())
    };
    let names: Vec<String> = files()
        .into_iter()
        .map(|(name, _)| name)
        .filter(|name| name.starts_with("loops/"))
        .collect();
    let loops: Vec<Vec<f32>> = names.iter().map(track).collect();
    let clean: Vec<BarBands> = loops.iter().map(|each| by_bar(each)).collect();
    let mut random = Random::new(1);
    let mut audible = 0;
    for _ in 0..40 {
        let mut chosen: Vec<usize> = (0..loops.len()).collect();
        while chosen.len() > 8 {
            chosen.remove(random.below(chosen.len()));
        }
        let (culprit, first) = (random.below(8), 1 + random.below(5) as i64);
        let mut takes: Vec<BarBands> = chosen.iter().map(|index| clean[*index].clone()).collect();
        let boosted = boosted(&loops[chosen[culprit]], first..=first + 3);
        let before = power_around_250_hz(&takes, first);
        takes[culprit] = by_bar(&boosted);
        // On a track with little there, a boost leaves the mix as it was.
        if power_around_250_hz(&takes, first) < 2.0 * before {
            continue;
        }
        audible += 1;
        let found = &Mix::new(&tracks(&takes)).unwrap().build_ups()[0];
        assert!(found.range.contains(250.0) && found.tracks[0].index == culprit, "{found}");
        assert_eq!(found.bars, [BarSpan { first, last: first + 3 }], "{found}");
    }
    println!("{audible} of 40 boosts raised the mix by 3 dB");
    assert!(audible >= 10);
}

fn power_around_250_hz(takes: &[BarBands], first_bar: i64) -> f64 {
    let bars = takes
        .iter()
        .flat_map(|take| take.third_levels().into_iter().skip(first_bar as usize - 1).take(4));
    bars.flat_map(|bar| [bar[10], bar[11], bar[12]]).flatten().map(|db| 10f64.powf(db / 10.0)).sum()
}

//! A folder of stems against what the export should have given.

use std::io::Cursor;

use setwright_dsp::stems::{
    Expected, ExpectedStem, Problem, StemFile, StemsReport, Verdict, check_stems,
};
use setwright_dsp::{Audio, Decoder, WavEncoding};

use crate::signals::*;

fn file(name: &str, bytes: Vec<u8>) -> StemFile<'static> {
    StemFile { name: name.to_owned(), decoder: Decoder::open(Cursor::new(bytes)) }
}

fn stereo(name: &str, samples: &[f32]) -> StemFile<'static> {
    file(name, wav(&audio([samples.to_vec(), samples.to_vec()]), WavEncoding::Int24))
}

fn expecting(names: &[&str]) -> Expected {
    let stem = |name: &&str| ExpectedStem { name: (*name).to_owned(), ..ExpectedStem::default() };
    Expected { stems: names.iter().map(stem).collect(), ..Expected::default() }
}

fn parts() -> [Vec<f32>; 3] {
    [sine(55.0, -12.0, 2.0), pink(1, 2.0), white(2, 2.0)]
}

fn against(mix: impl Fn(&[Vec<f32>; 3]) -> Vec<f32>) -> StemsReport {
    let files = ["Bass", "Pad", "Hats"].iter().zip(parts()).map(|(name, part)| stereo(name, &part));
    check_stems(files.collect(), Some(stereo("Mix", &mix(&parts()))), &Expected::default())
}

#[test]
fn the_sum_says_how_it_differs_from_the_mix() {
    let with = |gains: [f32; 3]| {
        against(|[a, b, c]| {
            add(&add(&scaled(a, gains[0]), &scaled(b, gains[1])), &scaled(c, gains[2]))
        })
    };
    assert!(with([1.0; 3]).is_ok());
    for (gains, text) in [
        ([0.5; 3], "the stems sum to the mix after a gain of -6.0 dB"),
        ([1.0, 0.5, 1.0], "the stems sum to the mix with Pad at -6.0 dB"),
        ([-1.0, 1.0, 1.0], "the stems sum to the mix with Bass at +0.0 dB and inverted"),
        ([1.0, 1.0, 0.0], "the stems sum to the mix without Hats"),
    ] {
        let report = with(gains);
        assert!(!report.is_ok());
        assert_eq!(report.sum.unwrap().to_string(), text);
    }
    let extra =
        [vec![0.0; frames(1.25)], sine(700.0, -20.0, 0.25), vec![0.0; frames(0.5)]].concat();
    let sum = against(|[a, b, c]| add(&add(a, b), &add(c, &extra))).sum.unwrap();
    assert_eq!((sum.verdict, sum.worst_s), (Verdict::Different, 1.25));
}

#[test]
fn each_fault_is_named_and_a_damaged_file_stops_nothing() {
    let tone = sine(220.0, -20.0, 1.0);
    let two = || audio([tone.clone(), tone.clone()]);
    let fast = Audio { sample_rate: 96_000, channels: vec![tone.repeat(2); 2] };
    let files = vec![
        file("Song Empty", Vec::new()),
        stereo("Song Fine", &tone),
        stereo("Song Silent", &[0.0; 48_000]),
        stereo("Song Hot", &scaled(&tone, 20.0)),
        stereo("Song Short", &tone[..24_000]),
        file("Song Fast", wav(&fast, WavEncoding::Int24)),
        file("Song Mono", wav(&audio([tone.clone()]), WavEncoding::Int24)),
        file("Song Coarse", wav(&two(), WavEncoding::Int16)),
        file("Song Cut", wav(&two(), WavEncoding::Int24)[..288_000].to_vec()),
        stereo("Reference", &tone),
    ];
    let expected = expecting(&[
        "Empty", "Fine", "Silent", "Hot", "Short", "Fast", "Mono", "Coarse", "Cut", "Lost",
    ]);
    let report = check_stems(files, Some(stereo("Song", &tone)), &expected);
    let kind = |problem: &Problem| {
        serde_json::to_value(problem).unwrap()["kind"].as_str().unwrap().to_owned()
    };
    let kinds: Vec<String> =
        report.stems.iter().map(|stem| stem.problems.iter().map(kind).collect()).collect();
    assert_eq!(
        kinds,
        [
            "unreadable",
            "",
            "silent",
            "clipped",
            "wrong_length",
            "wrong_rate",
            "wrong_channels",
            "wrong_bits",
            "partial",
            "unexpected"
        ]
    );
    assert_eq!(report.missing, ["Lost"]);
    assert_eq!(report.sum.unwrap().left_out, ["Song Empty", "Song Fast"]);
    assert!(report.stems[1].is_dual_mono);
}

#[test]
fn files_are_matched_to_tracks_by_the_end_of_their_names() {
    let names = [
        "Bass Song Sub Bass",
        "Bass Song 2-Bass",
        "Bass Song AC_DC",
        "Bass Song Gtr 2",
        "Bass Song Gtr",
        "pad-1",
    ];
    let files = names.iter().map(|name| stereo(name, &[0.1; 100])).collect();
    let report = check_stems(
        files,
        None,
        &expecting(&["Bass", "Sub Bass", "AC/DC", "Gtr", "Gtr", "Pad", "Song"]),
    );
    let tracks: Vec<String> = report.stems.into_iter().map(|stem| stem.track.unwrap()).collect();
    assert_eq!(tracks, ["Sub Bass", "Bass", "AC/DC", "Gtr", "Gtr", "Pad"]);
    assert_eq!((report.missing, report.sum), (vec!["Song".to_owned()], None));
}

#[test]
fn a_group_and_a_muted_track_are_no_faults() {
    let [a, b, _] = parts();
    let mut expected = expecting(&["Group", "Muted", "A", "B"]);
    expected.stems[0].is_left_out_of_sum = true;
    expected.stems[1].may_be_silent = true;
    let files = vec![
        stereo("Group", &add(&a, &b)),
        stereo("Muted", &scaled(&a, 0.0)),
        stereo("A", &a),
        stereo("B", &b),
    ];
    assert!(check_stems(files, Some(stereo("Mix", &add(&a, &b))), &expected).is_ok());
}

#[test]
fn a_mix_of_another_depth_is_no_fault() {
    let [a, b, _] = parts();
    let mix = file("Mix", wav(&audio([add(&a, &b), add(&a, &b)]), WavEncoding::Int16));
    let files = vec![stereo("A", &a), stereo("B", &b)];
    assert!(check_stems(files, Some(mix), &Expected::default()).is_ok());
}

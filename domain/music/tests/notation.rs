//! The notation: what it means, what it refuses, and that reading and writing lose nothing.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use setwright_music::notation::{Pad, format, parse, parse_for_kit};
use setwright_music::{Beats, Meter, Note};

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(format(&parse(text, Meter::COMMON, &[]).unwrap(), Meter::COMMON), expected);
}

fn kit() -> Vec<Pad> {
    [
        ("BD Thump", 77),
        ("Snare 1", 78),
        ("Snare 2", 79),
        ("Hihat Closed", 80),
        ("Hihat Open", 81),
        ("Hatchback", 82),
    ]
    .map(|(name, note)| Pad { name: name.to_owned(), note })
    .to_vec()
}

#[test]
fn a_note_has_a_place_a_pitch_a_length_and_options() {
    let notes = parse("1|1 C1 1/8 v110 muted; 1|2.5 Eb1 1/16 p50 d-20 r3", Meter::COMMON, &[]);
    let first = Note { velocity: 110.0, muted: true, ..Note::new(36, Beats(0.0), Beats(0.5)) };
    let second = Note::new(39, Beats(1.5), Beats(0.25));
    let second = Note { probability: 0.5, deviation: -20.0, release_velocity: 3.0, ..second };
    assert_eq!(notes, Ok(vec![first, second]));
}

#[test]
fn the_beat_is_the_meters_own_and_a_pickup_is_bar_0() {
    let notes = parse("0|6 60 1/8; 2|4 60 1/4", Meter::parse("6/8").unwrap(), &[]).unwrap();
    assert_eq!(
        notes,
        [Note::new(60, Beats(-0.5), Beats(0.5)), Note::new(60, Beats(4.5), Beats(1.0))]
    );
}

#[test]
fn spelling_is_forgiven() {
    check(
        "\u{feff}BAR 1 [c3, E♭3\u{a0}g3] 2 Bars V90;\r\n\r\n2 | 1\tkick 1 / 4;",
        "1|1 [C3 D#3 G3] 2bar v90\n2|1 C1 1/4",
    );
    check(" \n;", "");
}

#[test]
fn triplets_come_back_exactly() {
    check("1|1+1/8t C3 1/8t", "1|1.333333 C3 1/8t");
    assert_eq!(parse("1|1.666667 C3 1/8t", Meter::COMMON, &[]).unwrap()[0].start, Beats(2.0 / 3.0));
}

#[test]
fn lanes_have_accents_ghosts_holds_and_a_start() {
    check("kick 1/4: X.o. | x_.-", "1|1 C1 1/4 v127; 1|3 C1 1/4 v50\n2|1 C1 1/2");
    check("3|2 open hat 1/8: .x; D3 1/4: x", "1|1 D3 1/4\n3|2.5 A#1 1/8");
}

#[test]
fn a_drum_name_is_the_kits_own_pad_or_an_error() {
    let pitch =
        |name| parse(&format!("{name} 1/4: x"), Meter::COMMON, &kit()).map(|notes| notes[0].pitch);
    for (name, note) in [
        ("kick", 77),
        ("snare 2", 79),
        ("hat", 80),
        ("open hat", 81),
        ("hatchback", 82),
        ("thump", 77),
        ("C1", 36),
    ] {
        assert_eq!(pitch(name), Ok(note), "{name}");
    }
    let missing = pitch("clap").unwrap_err().to_string();
    assert!(missing.contains("\"BD Thump\" (F4)"), "{missing}");
    let ambiguous = pitch("snare").unwrap_err().to_string();
    assert!(ambiguous.contains("Snare 1") && ambiguous.contains("Snare 2"), "{ambiguous}");
}

#[test]
fn chord_symbols_are_voiced_from_the_root() {
    for (symbol, pitches) in [
        ("Cm7", "C3 D#3 G3 A#3"),
        ("Abmaj7", "G#2 C3 D#3 G3"),
        ("CM7", "C3 E3 G3 B3"),
        ("CmM7", "C3 D#3 G3 B3"),
        ("Gm9", "G2 A#2 D3 F3 A3"),
        ("Bø", "B2 D3 F3 A3"),
        ("Cdim7", "C3 D#3 F#3 A3"),
        ("D7sus4", "D3 G3 A3 C4"),
        ("C7(#9)", "C3 E3 G3 A#3 D#4"),
        ("C6/9", "C3 E3 G3 A3 D4"),
        ("C/E", "E2 C3 E3 G3"),
        ("E5", "E3 B3"),
    ] {
        check(&format!("chords: 1|1 {symbol} 1bar"), &format!("1|1 [{pitches}] 1bar"));
    }
    check(
        "chords: 1|1 C5 1bar; 2|1 D5 1bar\n3|1 C5 1bar",
        "1|1 [C3 G3] 1bar\n2|1 [D3 A3] 1bar\n3|1 C5 1bar",
    );
}

#[test]
fn repeat_copies_earlier_notes_and_stops_at_its_last_bar() {
    check(
        "1|1 C3 2bar; 2|1 D3 1/4\nrepeat bars 1-2 through 5\n1|2 E3 1/4",
        "1|1 C3 2bar; 1|2 E3 1/4\n2|1 D3 1/4\n3|1 C3 2bar\n4|1 D3 1/4\n5|1 C3 1bar",
    );
}

#[test]
fn errors_name_the_place_and_the_cause() {
    for (item, cause) in [
        ("1|1 319 1/4", "0 to 127"),
        ("1|1 C3 1/4 v0", "velocity above 0"),
        ("1|1 C3 1/4 vNaN", "velocity above 0"),
        ("1|1 C3 1/4 p101", "chance"),
        ("1|1 C3 1/4 v1 v2", "twice"),
        ("1|5 C3 1/4", "beats 1 to 4"),
        ("1|1 C3", "length is missing"),
        ("1|1 C3 2", "bars or beats"),
        ("1|1 C3 1/4 1|2 D3 1/4", "put ; between"),
        ("1|1 [C3 E3 1/4", "never closed"),
        ("C3 1|1 1/4", "not a position"),
        ("kick 1/16: x.y.", "step 3"),
        ("kick: x...", "kick 1/16:"),
        ("chords: 1|1 Cxyz 1bar", "not a chord symbol"),
        ("repeat bars 3-4 through 8", "no note"),
        ("repeat bars 1-4 through 4", "not after"),
    ] {
        let error = parse(&format!("\n1|1 C3 1/4; {item}"), Meter::COMMON, &[]).unwrap_err();
        let message = error.to_string();
        assert!(message.starts_with(&format!("line 2, item 2 (\"{item}\")")), "{message}");
        assert!(message.contains(cause) && !error.is_too_large(), "{message}");
    }
}

#[test]
fn a_held_step_cannot_pass_the_end_of_the_timeline() {
    check("kick 100000bar: x__", "1|1 C1 300000bar");
    assert!(parse("kick 100000bar: x___", Meter::COMMON, &[]).unwrap_err().is_too_large());
}

#[test]
fn a_dense_bar_is_wrapped() {
    let notes = parse(&format!("hat 1/128: {}", "xo".repeat(64)), Meter::COMMON, &[]).unwrap();
    let text = format(&notes, Meter::COMMON);
    assert!(text.lines().count() > 1 && text.lines().all(|line| line.len() <= 500));
}

fn any_note() -> impl Strategy<Value = Note> {
    let time = |low: i32| {
        prop_oneof![
            f64::from(low) / 12.0..40.0,
            (low..480).prop_map(|step| f64::from(step) / 12.0),
            (low..480, -2e-6..2e-6).prop_map(|(step, off)| f64::from(step) / 12.0 + off),
        ]
    };
    let level = |low: f32, high: f32, usual: f32| prop_oneof![Just(usual), low..=high];
    let levels = (
        level(1e-6, 127.0, 100.0),
        level(0.0, 1.0, 1.0),
        level(-127.0, 127.0, 0.0),
        level(0.0, 127.0, 64.0),
    );
    (0..=127_u8, time(-120), time(1), levels, any::<bool>()).prop_map(
        |(pitch, start, duration, (velocity, probability, deviation, release_velocity), muted)| {
            let note = Note::new(pitch, Beats(start), Beats(duration));
            Note { velocity, probability, deviation, release_velocity, muted, ..note }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, failure_persistence: None, ..Default::default() })]

    #[test]
    fn writing_back_what_was_read_loses_nothing(
        notes in prop::collection::vec(any_note(), 0..40),
        numerator in 1..=13_i64,
        power in 0..=4,
    ) {
        let meter = Meter::new(numerator, 1_i64 << power).unwrap();
        let read = parse(&format(&notes, meter), meter, &[])?;
        prop_assert_eq!(read.len(), notes.len());
        for note in &notes {
            prop_assert!(read.iter().any(|other| other.same(note)), "{:?}", note);
        }
    }
}

#[test]
fn only_so_many_drums_may_be_missing_from_a_kit() {
    let pads = [Pad { name: "Kick".into(), note: 36 }];
    let read = |count: usize| {
        let lanes: String = (0..count).map(|number| format!("clap {number} 1/4: x\n")).collect();
        parse_for_kit(&lanes.repeat(2), Meter::COMMON, &pads)
    };
    assert_eq!(read(128).unwrap().1.len(), 128);
    assert!(read(129).unwrap_err().is_too_large());
}

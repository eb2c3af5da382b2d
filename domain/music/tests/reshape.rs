//! Reshaping notes: what each option does, and what holds for any notes.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use setwright_music::notation::{Pad, format, parse, parse_pitches};
use setwright_music::reshape::{Frame, Options, Reshaped, Surroundings};
use setwright_music::{Beats, Meter, Note, ParseError, SCALE_NAMES, Scale, Span};

/// `asked` is `name=value` pairs, separated by `;`. The clip loops two bars in C major.
fn reshape(notes: &[Note], asked: &str, meter: Meter) -> Result<Reshaped, ParseError> {
    let get =
        |name: &str| asked.split("; ").find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let text = |name| get(name).map(str::to_owned);
    let options = Options {
        transpose: text("transpose"),
        scale: text("scale"),
        quantize: text("quantize"),
        swing: text("swing"),
        humanize: text("humanize"),
        seed: get("seed").map(|seed| seed.parse().unwrap()),
        legato: get("legato").is_some(),
        velocity: text("velocity"),
        chance: text("chance"),
        reverse: get("reverse").is_some(),
        invert: text("invert"),
        stretch: text("stretch"),
    };
    let around = Surroundings { meter, tempo: 120.0, song_scale: Scale::named(0, "major") };
    let window = Span::new(Beats::ZERO, meter.bar() + meter.bar());
    let frame = Frame { meter, window, played: window, loop_start: Some(Beats::ZERO) };
    let pitches = get("pitch").map(|text| parse_pitches(text, &[]).unwrap());
    let is_chosen = |note: &Note| pitches.as_ref().is_none_or(|all| all.contains(&note.pitch));
    options.parse(around)?.apply(notes, is_chosen, frame)
}

fn after(notes: &[Note], asked: &str, meter: Meter) -> Vec<Note> {
    reshape(notes, asked, meter).unwrap().notes.into_iter().flatten().collect()
}

#[track_caller]
fn check_in(meter: &str, notes: &str, asked: &str, expected: &str) {
    let meter = Meter::parse(meter).unwrap();
    let read = |text| parse(text, meter, &[]).unwrap();
    assert_eq!(format(&after(&read(notes), asked, meter), meter), format(&read(expected), meter));
}

#[track_caller]
fn check(notes: &str, asked: &str, expected: &str) {
    check_in("4/4", notes, asked, expected);
}

fn starts(meter: &str, notes: &str, asked: &str) -> Vec<f64> {
    let meter = Meter::parse(meter).unwrap();
    let notes = after(&parse(notes, meter, &[]).unwrap(), asked, meter);
    notes.iter().map(|note| (note.start.0 * 1e4).round() / 1e4).collect()
}

#[test]
fn transposing_goes_by_semitones_octaves_or_steps() {
    check("1|1 [C3 E3] 1/4 p50", "transpose=-1", "1|1 [B2 Eb3] 1/4 p50");
    check("1|1 [C3 E3] 1/4", "transpose=+1 octave; pitch=E", "1|1 [C3 E4] 1/4");
    check("1|1 [C3 E3 B3] 1/4", "transpose=2 steps", "1|1 [E3 G3 D4] 1/4");
    check("1|1 [C3 Eb3] 1/4", "transpose=-1 step; scale=Cm", "1|1 [Bb2 D3] 1/4");
}

#[test]
fn fitting_takes_the_nearest_pitch_that_the_chord_lacks() {
    check("1|1 C#3 1/4; 1|2 [C3 C#3] 1/4", "scale=song", "1|1 C3 1/4; 1|2 [C3 D3] 1/4");
    check("1|1 D3 1/4", "scale=minor pentatonic", "1|1 Eb3 1/4");
}

#[test]
fn inverting_turns_around_the_middle_or_a_pitch() {
    check("1|1 [C3 E3 G3] 1/4", "invert=true", "1|1 [C3 Eb3 G3] 1/4");
    check("1|1 E3 1/4", "invert=C3", "1|1 Ab2 1/4");
    check("1|1 E3 1/4", "invert=C3; scale=C major", "1|1 A2 1/4");
}

#[test]
fn quantizing_has_strength_restarts_each_bar_and_wraps_at_the_loops_end() {
    check("1|1.1 C3 1/8", "quantize=1/4 50%", "1|1.05 C3 1/8");
    check("1|1.3 C3 1/8; 2|4.95 D3 1/8", "quantize=1/8t", "1|1+1/8t C3 1/8; 1|1 D3 1/8");
    check_in("7/8", "1|7.8 C3 1/8; 2|3.2 C3 1/8", "quantize=1/4", "2|1 C3 1/8; 2|3 C3 1/8");
}

#[test]
fn swing_finds_its_grid_and_keeps_notes_joined() {
    assert_eq!(starts("4/4", "hat 1/16: xxxx", "swing=40%"), [0.0, 0.3, 0.5, 0.8]);
    assert_eq!(starts("4/4", "hat 1/8: xxxx", "swing=0.4"), [0.0, 0.6, 1.0, 1.6]);
    assert_eq!(starts("4/4", "hat 1/16: xx", "swing=mpc 58"), [0.0, 0.29]);
    check("hat 1/8: xx", "swing=triplet", "1|1 hat 1/4t; 1|1+1/4t hat 1/8t");
    assert_eq!(starts("4/4", "hat 1/32: xxxx", "swing=50% 1/16"), [0.0, 0.125, 0.25, 0.375]);
}

#[test]
fn swing_leaves_the_strong_beats_of_compound_and_odd_meters() {
    assert_eq!(starts("6/8", "hat 1/8: xxxxxx", "swing=40%"), [0.0, 0.6, 1.0, 1.5, 2.1, 2.5]);
    assert_eq!(starts("6/8", "1|3 hat 1/16: xxxx", "swing=40%"), [1.0, 1.3, 1.5, 1.8]);
    assert_eq!(starts("7/8", "1|7 hat 1/8: xxx", "swing=40%"), [3.0, 3.5, 4.1]);
}

#[test]
fn legato_joins_chords_and_ends_with_the_clip() {
    check(
        "1|1 [C3 E3] 1/16; 1|3 D3 1bar; 2|1 G3 1/8",
        "legato=",
        "1|1 [C3 E3] 1/2; 1|3 D3 1/2; 2|1 G3 1bar",
    );
}

#[test]
fn velocity_takes_shapes() {
    let notes = parse("hat 1/8: xxx", Meter::COMMON, &[]).unwrap();
    for (shape, expected) in [
        ("90", [90.0; 3]),
        ("-10", [90.0; 3]),
        ("50%", [50.0; 3]),
        ("-20%", [80.0; 3]),
        ("scale 2", [127.0; 3]),
        ("ramp 40 to 120", [40.0, 80.0, 120.0]),
        ("120-40", [120.0, 80.0, 40.0]),
        ("accent", [120.0, 100.0, 120.0]),
        ("accent 1/2 +40", [127.0, 87.0, 87.0]),
    ] {
        let shaped = after(&notes, &format!("velocity={shape}"), Meter::COMMON);
        assert_eq!(
            shaped.iter().map(|note| note.velocity).collect::<Vec<_>>(),
            expected,
            "{shape}"
        );
    }
}

#[test]
fn reversing_and_stretching_work_in_the_window() {
    check("0|4 G2 1/4; 1|1 C3 1/2", "reverse=", "0|4 G2 1/4; 2|3 C3 1/2");
    check("1|2 C3 1/8", "stretch=2", "1|3 C3 1/4");
    check("1|1 C3 1/4", "stretch=50%; reverse=", "1|4.5 C3 1/8");
}

#[test]
fn of_two_notes_that_meet_the_louder_stays_and_an_overlap_is_cut() {
    let text = "1|1.05 C3 1/64 v40; 1|1.15 C3 1/2 v90; 1|3.2 C3 1/8";
    let notes = parse(text, Meter::COMMON, &[]).unwrap();
    let reshaped = reshape(&notes, "quantize=1/4", Meter::COMMON).unwrap();
    assert_eq!(reshaped.notes[0], None);
    assert_eq!(reshaped.notes[1].map(|note| note.velocity), Some(90.0));
    check("1|1 C3 1bar; 1|3 D3 1/4", "transpose=-2; pitch=D3", "1|1 C3 1/2; 1|3 C3 1/4");
}

#[test]
fn a_bad_option_is_named_with_the_right_form() {
    let notes = [Note::new(120, Beats::ZERO, Beats(1.0))];
    for (asked, says) in [
        ("transpose=1.5", "whole semitones"),
        ("transpose=12", "above G8"),
        ("scale=D dorain", "did you mean Dorian"),
        ("quantize=16", "note value"),
        ("swing=150%", "0% (straight) to 100%"),
        ("velocity=0", "1 to 127"),
        ("stretch=1/0", "1/16 to 16"),
        ("invert=false", "nothing was asked"),
    ] {
        let error = reshape(&notes, asked, Meter::COMMON).unwrap_err().to_string();
        assert!(error.contains(says), "{asked}: {error}");
    }
}

#[test]
fn pitches_are_chosen_by_note_range_pad_or_role() {
    let kit = [("BD", 60), ("HH Closed", 61), ("Open Hat", 62), ("Hatchback", 63), ("A, B", 64)]
        .map(|(name, note)| Pad { name: name.to_owned(), note });
    let chosen = |text, pads| parse_pitches(text, pads).map(Vec::from_iter);
    assert_eq!(chosen("hats", &kit), Ok(vec![61, 62]));
    assert_eq!(chosen("closed hats, kick", &kit), Ok(vec![60, 61]));
    assert_eq!(chosen("kick and hatchback", &kit), Ok(vec![60, 63]));
    assert_eq!(chosen("a, b", &kit), Ok(vec![64]));
    assert_eq!(chosen("hi-hats", &[]), Ok(vec![42, 44, 46]));
    assert_eq!(chosen("C-1-D-1, 40 41, above F8", &[]), Ok(vec![12, 13, 14, 40, 41, 126, 127]));
    assert!(chosen("snare", &kit).unwrap_err().to_string().contains("Hatchback"));
    assert!(chosen("kick 3", &kit).is_err());
}

#[test]
fn scales_are_read_by_lives_names_and_common_ones() {
    for (text, expected) in [
        ("f#m", "F# Minor"),
        ("Bb", "A# Major"),
        ("B blues", "B Minor Blues"),
        ("blues", "D Minor Blues"),
        ("E♭ aeolian", "D# Minor"),
        ("C half-whole diminished", "C Half-whole Dim."),
    ] {
        assert_eq!(Scale::parse(text, 2).unwrap().to_string(), expected);
    }
    for name in SCALE_NAMES {
        let scale = Scale::parse(&format!("A {name}"), 0).unwrap();
        assert_eq!((scale.root, scale.name), (9, *name));
        assert!((-20..80).all(|degree| scale.locate(scale.pitch(degree)) == (degree, 0)));
    }
}

/// Notes in two bars of 4/4 that Live could hold, on a grid of this many to the beat.
fn clip(per_beat: u32) -> impl Strategy<Value = Vec<Note>> {
    let note = (58_u8..64, 0..8 * per_beat);
    prop::collection::btree_map(note, (1..=4_u32, 1..=127_u8), 1..40).prop_map(move |notes| {
        let step = 1.0 / f64::from(per_beat);
        let note = |((pitch, at), (length, velocity)): ((u8, u32), (u32, u8))| Note {
            velocity: velocity.into(),
            probability: 0.5,
            ..Note::new(pitch, Beats(f64::from(at) * step), Beats(f64::from(length) * step / 4.0))
        };
        notes.into_iter().map(note).collect()
    })
}

fn all_same(a: &[Note], b: &[Note]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same(b))
}

const ASKED: [&str; 11] = [
    "transpose=1 step",
    "scale=D Hirajoshi",
    "quantize=1/8",
    "swing=100%",
    "humanize=100 ms",
    "legato=",
    "velocity=accent",
    "reverse=",
    "invert=true",
    "stretch=0.75",
    "pitch=59-61",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

    #[test]
    fn live_can_hold_any_result(
        notes in clip(24),
        asked in prop::sample::subsequence(&ASKED, 2..6),
    ) {
        let result = after(&notes, &asked.join("; "), Meter::COMMON);
        for (index, note) in result.iter().enumerate() {
            prop_assert!(note.duration.0 > 0.0 && note.start.0 >= 0.0 && note.probability == 0.5);
            prop_assert!((1.0..=127.0).contains(&note.velocity));
            let meets = |other: &Note| other.pitch == note.pitch && other.span().overlaps(note.span());
            prop_assert!(!result[..index].iter().any(meets));
        }
    }

    #[test]
    fn a_second_swing_replaces_the_first(
        notes in prop_oneof![clip(2), clip(4)],
        meter in prop::sample::select(vec!["4/4", "6/8", "7/8", "12/8"]),
        first in 0..=100,
        second in 0..=100,
    ) {
        let meter = Meter::parse(meter).unwrap();
        let swing = |notes: &[Note], amount| after(notes, &format!("swing={amount}%"), meter);
        let (twice, once) = (swing(&swing(&notes, first), second), swing(&notes, second));
        prop_assert!(all_same(&twice, &once), "{twice:?}\n{once:?}");
    }

    #[test]
    fn reversing_or_inverting_twice_changes_nothing(
        notes in clip(24),
        asked in prop::sample::select(vec!["reverse=", "invert=true"]),
    ) {
        let once = after(&notes, asked, Meter::COMMON);
        prop_assert!(all_same(&after(&once, asked, Meter::COMMON), &notes));
    }

    #[test]
    fn humanizing_repeats_with_its_seed_and_stays_near(notes in clip(4), seed in 0..1000_u64) {
        let loosen = |seed| after(&notes, &format!("humanize=100%; seed={seed}"), Meter::COMMON);
        prop_assert_eq!(loosen(seed), loosen(seed));
        prop_assert_ne!(loosen(seed), loosen(seed + 1));
        for (old, new) in notes.iter().zip(loosen(seed)) {
            prop_assert!((old.start - new.start).0.abs() <= 0.0625);
            prop_assert!((old.velocity - new.velocity).abs() <= 24.0);
        }
    }

    #[test]
    fn no_text_panics(text in "[ 0-9a-gmstx%/+.,#é♭-]{0,10}|\\PC{0,6}") {
        let notes = [Note::new(60, Beats(0.3), Beats(1.0))];
        let names = ["transpose", "scale", "quantize", "swing", "humanize", "velocity", "stretch"];
        for name in names {
            if let Ok(reshaped) = reshape(&notes, &format!("{name}={text}"), Meter::COMMON) {
                prop_assert!(reshaped.notes[0].is_some_and(|note| note.start.0.is_finite()));
            }
        }
        let chosen = parse_pitches(&text, &[]).unwrap_or_default();
        prop_assert!(chosen.iter().all(|pitch| *pitch <= 127));
    }
}

//! Damaged notation is either refused with its cause, or means something that Live can hold.

#[path = "../../../tests/fuzzer/mod.rs"]
mod fuzzer;

use fuzzer::{Fuzzer, assert_explains, run};
use setwright_music::curve::{Curve, MAX_CYCLES, Timing, trace};
use setwright_music::notation::{MAX_NOTES, Pad, chord_pitches, format, parse, parse_pitches};
use setwright_music::{Beats, Meter, MeterMap, Note, ParseError, Span, pitch_name};

const LENGTHS: &[&str] = &["1/4", "1/8.", "1/16t", "3/16", "2bar", "1.5 bars", "3 beats", "1/2.."];

fn meter(fuzzer: &mut Fuzzer) -> Meter {
    let (above, below) = fuzzer.pick(&[(4, 4), (4, 4), (6, 8), (7, 16), (99, 1)]);
    Meter::new(above, below).unwrap()
}

fn kit(fuzzer: &mut Fuzzer) -> Vec<Pad> {
    let names = ["Kick 808", "Snare", "Snare 2", "HH Closed", "OH", "Lo Tom", "Glöckchen, hell"];
    let pads = names.into_iter().zip(36..).map(|(name, note)| Pad { name: name.into(), note });
    pads.take(fuzzer.pick(&[0, names.len()])).collect()
}

/// Whether it was read. If so it must be `sound`, and if not the error must hold a phrase.
fn judge<T>(read: Result<T, ParseError>, phrases: &[&str], sound: impl FnOnce(T)) -> bool {
    read.map(sound).map_err(|error| assert_explains(error, phrases)).is_ok()
}

fn check_notation(name: &str, samples: &[&str]) {
    let make = |fuzzer: &mut Fuzzer| (fuzzer.text(samples), meter(fuzzer), kit(fuzzer));
    run(name, 1, make, |(text, meter, pads)| {
        judge(parse(text, *meter, pads), &[", item ", "pad of this kit"], |notes| {
            assert!(notes.len() <= MAX_NOTES && notes.is_sorted_by_key(|note| note.start));
            for note in &notes {
                assert!(note.pitch <= 127 && note.duration.0 > 0.0, "{note:?}");
                assert!(note.velocity > 0.0 && note.velocity <= 127.0, "{note:?}");
                assert!((0.0..=1.0).contains(&note.probability), "{note:?}");
                assert!(!Beats::LIMIT.before(note.span().end), "{note:?}");
            }
            let last: &[Note] = &notes[notes.len().saturating_sub(24)..];
            let again = parse(&format(last, *meter), *meter, &[]).unwrap();
            assert_eq!(again.len(), last.len());
            assert!(last.iter().all(|note| again.iter().any(|other| other.same(note))));
        })
    });
}

#[test]
fn notes_are_playable_and_read_back() {
    check_notation(
        "notes",
        &[
            "1|1 C3 1/4 v100; 1|2.5 Eb1 1/8t p50 d-20 r64 muted",
            "bar 3 [C3 E3, G3] 2 bars\n0|4+1/16 60 3beats",
            "1|1 F#-1 1/8.; 2|1 kick 1/16\nrepeat bars 1-2 through 4",
        ],
    );
}

#[test]
fn drum_lanes_are_playable_and_read_back() {
    check_notation(
        "drum lanes",
        &[
            "kick 1/16: x... X..o | x_-_\nsnare 1/8t: ..x",
            "3|1 open hat 1/8: .x.x; repeat bar 3 through bar 4",
            "bar 2 \"low tom\" 2bar: x___; C1 1/4: o",
        ],
    );
}

#[test]
fn chords_are_playable_and_read_back() {
    check_notation("chord lines", &["chords: 1|1 Cm7 2bar v80; 3|1 Abmaj9/Eb 1/2", "1|1 C3 1/4"]);
    let symbols = ["Cm7b5", "F#13(#11,b9)", "Bb6/9", "GΔ/B", "Dø7", "E+", "A-7sus4add9", "C°7"];
    run(
        "chord symbols",
        1,
        |fuzzer| fuzzer.text(&symbols),
        |symbol| {
            judge(chord_pitches(symbol), &["is not a chord symbol"], |pitches| {
                assert!(pitches.len() >= 2 && pitches.is_sorted(), "{pitches:?}");
                assert!(pitches.iter().all(|pitch| (42..=86).contains(pitch)), "{pitches:?}");
            })
        },
    );
}

#[test]
fn choices_of_pitches_read_back() {
    let samples =
        ["hats", "C1, D1; 60", "C-1-C0", "above C4", "below 12", "F# and toms", "snare 2"];
    run(
        "pitches",
        1,
        |fuzzer| (fuzzer.text(&samples), kit(fuzzer)),
        |(text, pads)| {
            judge(parse_pitches(text, pads), &["pitch", "pad"], |pitches| {
                let names: Vec<String> = pitches.iter().copied().map(pitch_name).collect();
                assert_eq!(parse_pitches(&names.join(","), &[]).unwrap(), pitches);
            })
        },
    );
}

#[test]
fn lengths_read_back() {
    run(
        "lengths",
        1,
        |fuzzer| (fuzzer.text(LENGTHS), meter(fuzzer)),
        |(text, meter)| {
            judge(meter.parse_length(text), &["write a note value", "timeline"], |length| {
                assert!(length.0 > 0.0 && length <= Beats::LIMIT);
                assert!(meter.parse_length(&meter.format_length(length)).unwrap().same(length));
            })
        },
    );
}

#[test]
fn positions_and_ranges_read_back() {
    let map = |fuzzer: &mut Fuzzer| MeterMap::new(meter(fuzzer), &[(Beats(9.5), meter(fuzzer))]);
    let phrases = ["write bar", "outside its bar", "timeline"];
    let samples = ["bar 33", "33|2.5", "bar 0|3", "3|1+1/8t", "bar -2"];
    run(
        "positions",
        1,
        |fuzzer| (fuzzer.text(&samples), map(fuzzer)),
        |(text, map)| {
            judge(map.parse_position(text), &phrases, |time| {
                assert!(time.0.abs() <= Beats::LIMIT.0);
                assert!(map.parse_position(&map.format_position(time)).unwrap().same(time));
            })
        },
    );
    let samples = ["bars 25-32", "bar 3", "1|1-2|3.5", "bars -1 to 4", "bar 2 through bar 9"];
    run(
        "ranges",
        1,
        |fuzzer| (fuzzer.text(&samples), map(fuzzer)),
        |(text, map)| {
            judge(map.parse_range(text), &phrases, |span| {
                assert!(span.start.before(span.end));
                assert!(map.parse_range(&map.format_range(span)).unwrap().same(span));
            })
        },
    );
}

#[test]
fn curves_are_finite_and_cover_their_range() {
    let samples = [
        "exponential 2.5",
        "s curve",
        "sine 25%",
        "square 0.3",
        "steps 8",
        "steps 0% 100% 50%",
        "bezier(0.3, 0, 0.2, 1)",
        "ease in",
        "euclidean 5/16",
        "brownian",
        "stochastic",
        "perlin",
    ];
    let make = |fuzzer: &mut Fuzzer| {
        let (meter, span) = (meter(fuzzer), Span::new(Beats(4.5), Beats(5.5)));
        let rate = meter.parse_length(&fuzzer.text(LENGTHS)).ok();
        (fuzzer.text(&samples), Timing { span, meter, origin: Beats(4.0), rate, seed: 1 })
    };
    run("curves", 1, make, |(text, timing)| {
        let strokes = Curve::parse(text).and_then(|curve| curve.strokes(*timing));
        judge(strokes, &["is not a curve", "takes", "give a slower `rate`"], |strokes| {
            assert!((1..=2 * MAX_CYCLES).contains(&strokes.len()));
            let covered = Span::new(strokes[0].span.start, strokes[strokes.len() - 1].span.end);
            assert!(covered.same(timing.span), "{covered:?}");
            let points = trace(&strokes[..strokes.len().min(4)], 0.01);
            assert!(points.is_sorted_by_key(|point| point.0));
            assert!(points.iter().all(|point| (-1.0..=2.0).contains(&point.1)));
        })
    });
}

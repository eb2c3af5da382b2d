//! Units against Live's own readings, and each formatter against its parser.

use super::{LAUNCH_QUANTIZATION, Quantity, Unit};
use crate::Value;

const BPM: Unit = Unit::Number { min: 20.0, max: 999.0, suffix: "BPM" };
const NUMERATOR: Unit = Unit::Integer { min: 1, max: 99 };

#[test]
fn faders_and_sends_match_the_levels_that_live_shows() {
    for (position, volume, send) in [
        (0.0, "-inf dB", "-inf dB"),
        (0.1, "-48.6 dB", "-54.6 dB"),
        (0.2, "-34.4 dB", "-40.4 dB"),
        (0.4, "-18.0 dB", "-24.0 dB"),
        (0.55, "-12.0 dB", "-18.0 dB"),
        (0.7, "-6.0 dB", "-12.0 dB"),
        (0.85, "0.0 dB", "-6.0 dB"),
        (1.0, "6.0 dB", "0.0 dB"),
    ] {
        let value = Value::Float(position);
        for (unit, text) in [(Unit::Fader, volume), (Unit::Send, send)] {
            assert_eq!(unit.format(&value), text);
            assert!(unit.parse(text).unwrap().same(&value), "{text}");
        }
    }
    assert_eq!(Unit::Fader.format(&Value::Float(0.849_999_9)), "0.0 dB");
}

#[test]
fn every_step_of_every_unit_reads_back() {
    let floats = |from: i32| (from..=1000).map(|step| Value::Float(f64::from(step) / 1000.0));
    let ints = |count: i64| (0..count).map(Value::Int).collect::<Vec<_>>();
    for (unit, values) in [
        (Unit::Fader, floats(0).collect()),
        (Unit::Send, floats(0).collect()),
        (Unit::Pan, floats(-1000).collect()),
        (Unit::Percent, floats(0).collect()),
        (Unit::Color, ints(70)),
        (Unit::PitchClass, ints(12)),
        (LAUNCH_QUANTIZATION, ints(15)),
    ] {
        for value in values {
            let text = unit.format(&value);
            let read = unit.parse(&text).unwrap();
            assert_eq!(unit.format(&read), text);
            assert!((read.number().unwrap() - value.number().unwrap()).abs() < 0.0011, "{text}");
        }
    }
}

#[test]
fn values_are_read_generously() {
    for (unit, text, value) in [
        (Unit::Fader, "-6db", Value::Float(0.7)),
        (Unit::Fader, "−6,0 dB", Value::Float(0.7)),
        (Unit::Fader, "0", Value::Float(0.85)),
        (Unit::Send, "-INF", Value::Float(0.0)),
        (Unit::Pan, "L25", Value::Float(-0.5)),
        (Unit::Pan, "-25", Value::Float(-0.5)),
        (Unit::Pan, "center", Value::Float(0.0)),
        (Unit::Percent, "40", Value::Float(0.4)),
        (Unit::Flag, "TRUE", Value::Bool(true)),
        (Unit::Switch, "off", Value::Float(0.0)),
        (BPM, "92,5 bpm", Value::Float(92.5)),
        (NUMERATOR, "7.0", Value::Int(7)),
        (LAUNCH_QUANTIZATION, "2 Bars", Value::Int(4)),
        (Unit::Color, "Red", Value::Int(14)),
        (Unit::Color, "#ff0000", Value::Int(14)),
        (Unit::Color, "69", Value::Int(69)),
        (Unit::PitchClass, "E♭", Value::Int(3)),
        (Unit::Scale, "half whole diminished", Value::Text("Half-whole Dim.".into())),
        (Unit::Text, " Kick é ", Value::Text(" Kick é ".into())),
    ] {
        let read = unit.parse(text).unwrap();
        assert!(read.same(&value), "{text}: {read:?}");
        assert_eq!(std::mem::discriminant(&read), std::mem::discriminant(&value), "{text}");
    }
}

#[test]
fn refusals_name_the_cause() {
    for (unit, text, cause) in [
        (Unit::Fader, "250 Hz", "in Hz"),
        (Unit::Fader, "+7 dB", "-70 dB to +6 dB"),
        (Unit::Fader, "inf", "out of range"),
        (Unit::Fader, "NaN", "not a number"),
        (Unit::Send, "1 dB", "-70 dB to 0 dB"),
        (Unit::Pan, "-0.5", "ambiguous"),
        (Unit::Pan, "60L", "50L to 50R"),
        (Unit::Percent, "0.4", "ambiguous"),
        (BPM, "1000", "20 to 999 BPM"),
        (BPM, "120 mph", "wrong unit"),
        (NUMERATOR, "3.5", "whole number"),
        (Unit::Denominator, "3", "1, 2, 4, 8 or 16"),
        (Unit::Flag, "maybe", "on or off"),
        (Unit::Scale, "Dorain", "did you mean Dorian"),
        (Unit::Color, "70", "0 to 69"),
        (Unit::Color, "#ééé", "#RRGGBB"),
        (Unit::Text, "a\nb", "U+000A"),
        (Unit::Slices, "0 s; 0.0000001 s", "rising order"),
        (Unit::Matrix, "LFO 1 > = 40%", "cannot be read"),
        (Unit::Time, "4", "cannot be set"),
    ] {
        let message = unit.parse(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn shifts_are_in_display_units_and_stay_in_range() {
    let shift =
        |unit: Unit, raw: f64, by| unit.shift(&Value::Float(raw), by).map(|to| unit.format(&to));
    assert_eq!(shift(Unit::Fader, 0.7, "-1.5 dB").unwrap(), "-7.5 dB");
    assert_eq!(shift(Unit::Fader, 0.85_f32.into(), "+6").unwrap(), "6.0 dB");
    assert_eq!(shift(Unit::Pan, 0.1, "10L").unwrap(), "5L");
    assert_eq!(shift(BPM, 120.0, "+2").unwrap(), "122 BPM");
    for (unit, raw, by) in [
        (Unit::Fader, 0.0, "+3 dB"),
        (Unit::Fader, 0.85, "+7 dB"),
        (Unit::Fader, 0.85, "-inf"),
        (BPM, -1.0, "+100"),
        (Unit::Switch, 0.0, "1"),
    ] {
        assert!(shift(unit, raw, by).is_err(), "{unit:?} by {by}");
    }
}

#[test]
fn a_disabled_scene_value_is_off() {
    for unit in [BPM, NUMERATOR, Unit::Denominator] {
        assert_eq!(unit.format(&Value::Int(-1)), "off");
    }
    assert_eq!(Unit::Color.format(&Value::None), "none");
}

#[test]
fn labels_become_base_units() {
    for (text, number, unit) in [
        ("1.00 kHz", 1000.0, "Hz"),
        ("1k", 1000.0, ""),
        ("300 ms ", 0.3, "s"),
        ("0,5 s", 0.5, "s"),
        (".6", 0.6, ""),
        ("-inf dB", f64::NEG_INFINITY, "dB"),
        ("+7 st", 7.0, "st"),
        ("90°", 90.0, "°"),
        ("25L", -25.0, "pan"),
        ("C", 0.0, "pan"),
        ("4.00 : 1", 4.0, "ratio"),
        ("1 : 2.00", 0.5, "ratio"),
        ("inf : 1", f64::INFINITY, "ratio"),
        ("1 / 16", 0.0625, "note"),
    ] {
        assert_eq!(Quantity::parse(text), Some(Quantity { number, unit }), "{text}");
    }
    for text in ["", "Lowpass", "L", "L/R", "NaN", "0 : 0", "1/0", "1,200 Hz", "Info"] {
        assert_eq!(Quantity::parse(text), None, "{text}");
    }
}

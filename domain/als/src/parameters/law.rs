//! Between the number in a file, the value in a Set, and the label on Live's screen.
//!
//! A value is even to the ear, as a knob's position is, so a straight line of automation between
//! two values means the same here as in Live.

use setwright_music::trimmed_decimal;
use setwright_set::Value;
use setwright_set::units::Unit;

/// Live's stand-in for silence: -70 dB.
pub const SILENCE: f64 = 0.000_316_227_757_1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Menu(&'static [&'static str]),
    /// The label is the saved number times this, in this unit.
    Even(f64, &'static str),
    /// The same, and the value is the saved number's logarithm.
    Logarithmic(f64, &'static str),
    /// Saved as a linear gain.
    Decibels,
    /// Saved as a MIDI note, shown in Hz.
    Note,
    Pan,
}

impl Law {
    pub const AS_SAVED: Law = Law::Even(1.0, "");
    pub const SWITCH: Law = Law::Menu(&["Off", "On"]);

    pub fn value(self, saved: f64) -> f64 {
        match self {
            Law::Logarithmic(..) => saved.max(1e-9).ln(),
            Law::Decibels => 20.0 * saved.max(SILENCE).log10(),
            _ => saved,
        }
    }

    pub fn saved(self, value: f64) -> f64 {
        match self {
            Law::Logarithmic(..) => value.exp(),
            Law::Decibels => 10_f64.powf(value / 20.0),
            _ => value,
        }
    }

    /// The value that displays a number, which is in its base unit.
    pub fn showing(self, number: f64) -> f64 {
        match self {
            Law::Even(factor, unit) | Law::Logarithmic(factor, unit) => {
                self.value(number / factor * if unit == "ms" { 1000.0 } else { 1.0 })
            }
            Law::Note => 69.0 + 12.0 * (number.max(1.0) / 440.0).log2(),
            Law::Pan => number / 50.0,
            Law::Menu(_) | Law::Decibels => number,
        }
    }

    pub fn label(self, saved: f64) -> String {
        match self {
            Law::Menu(items) => match items.get(saved.round() as usize) {
                Some(item) => (*item).to_owned(),
                None => figure(saved),
            },
            Law::Even(factor, unit) | Law::Logarithmic(factor, unit) => {
                match (saved * factor, unit) {
                    (number, "Hz") if number >= 999.95 => format!("{} kHz", figure(number / 1e3)),
                    (number, "ms") if number >= 999.95 => format!("{} s", figure(number / 1e3)),
                    (number, ": 1") if number > 1e6 => "inf : 1".to_owned(),
                    (number, "") => figure(number),
                    (number, "dB") => format!("{} dB", trimmed_decimal(number, 2)),
                    (number, unit) => format!("{} {unit}", figure(number)),
                }
            }
            Law::Decibels if saved <= SILENCE * 1.001 => "-inf dB".to_owned(),
            Law::Decibels => Law::Even(1.0, "dB").label(self.value(saved)),
            Law::Note => Law::Even(440.0, "Hz").label(((saved - 69.0) / 12.0).exp2()),
            Law::Pan => Unit::Pan.format(&Value::Float(saved)),
        }
    }
}

/// With four significant digits.
fn figure(number: f64) -> String {
    trimmed_decimal(number, (3.0 - number.abs().log10().floor()).clamp(0.0, 6.0) as usize)
}

//! What a musician types, as a raw value: absolute, or relative to the current one.

use setwright_music::{
    SCALE_NAMES, Scale, near_matches, parse_pitch, parse_pitch_class, quote, squeeze,
};

use super::fader::{self, FLOOR_DB, Law};
use super::quantity::split_number;
use super::{Quantity, Unit, color, lists};
use crate::Value;

pub const MAX_TEXT_CHARS: usize = 1000;

/// Names what is wrong with the text, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnitError(String);

impl Unit {
    pub fn parse(self, text: &str) -> Result<Value, UnitError> {
        let typed = squeeze(text);
        let unknown = |names: &[&str]| {
            let near = near_matches(text, names.iter().copied());
            match near.as_slice() {
                [] => self.refuse(text, "is not known"),
                _ => self
                    .refuse(text, &format!("is not known (did you mean {}?)", near.join(" or "))),
            }
        };
        match self {
            Unit::Text | Unit::Menu => plain_text(text),
            Unit::WarpMarkers | Unit::Slices | Unit::Matrix => lists::parse(self, text),
            Unit::Pitch => {
                parse_pitch(text).map(|pitch| Value::Int(pitch.into())).map_err(|_| unknown(&[]))
            }
            Unit::Crossfader => Unit::Pan
                .parse(&typed.replace('a', "l").replace('b', "r"))
                .map_err(|_| unknown(&[])),
            Unit::Flag => flag(&typed).map(Value::Bool).ok_or_else(|| unknown(&[])),
            Unit::Switch => {
                flag(&typed).map(|on| Value::Float(on.into())).ok_or_else(|| unknown(&[]))
            }
            Unit::Choice(names) => names
                .iter()
                .position(|name| typed.strip_suffix('s') == Some(name) || squeeze(name) == typed)
                .map(|index| Value::Int(index as i64))
                .ok_or_else(|| unknown(names)),
            Unit::Color => color::index(&typed)
                .map(Value::Int)
                .ok_or_else(|| unknown(&color::NAMES.iter().map(|row| row.0).collect::<Vec<_>>())),
            Unit::PitchClass => parse_pitch_class(text)
                .map(|class| Value::Int(class.into()))
                .map_err(|_| unknown(&[])),
            Unit::Scale => Scale::named(0, text)
                .map(|scale| Value::Text(scale.name.to_owned()))
                .ok_or_else(|| unknown(SCALE_NAMES)),
            Unit::Time | Unit::Object | Unit::Meter => Err(UnitError(format!(
                "this holds {} and cannot be set from text",
                self.describe()
            ))),
            Unit::Fader | Unit::Send if typed == "off" => Ok(Value::Float(0.0)),
            Unit::Pan if ["left", "hardleft", "l"].contains(&typed.as_str()) => {
                Ok(Value::Float(-1.0))
            }
            Unit::Pan if ["right", "hardright", "r"].contains(&typed.as_str()) => {
                Ok(Value::Float(1.0))
            }
            _ => self.raw(self.amount(text)?).ok_or_else(|| self.refuse(text, "is out of range")),
        }
    }

    /// `current` changed by an amount in display units, such as `-1.5 dB`, `+2` or `10L`.
    pub fn shift(self, current: &Value, by: &str) -> Result<Value, UnitError> {
        let from = self.format(current);
        let shown = current.number().and_then(|raw| self.shown(raw));
        let Some(shown) = shown.filter(|shown| shown.is_finite() && from != "off") else {
            return Err(UnitError(format!(
                "{} cannot be changed by an amount; give a value: {}",
                quote(&from),
                self.describe()
            )));
        };
        let amount = self.amount(by)?;
        self.raw(shown + amount)
            .filter(|_| amount.is_finite())
            .ok_or_else(|| self.refuse(by, &format!("from {from} is out of range")))
    }

    /// The number typed, in display units.
    fn amount(self, text: &str) -> Result<f64, UnitError> {
        let own = match self {
            Unit::Fader | Unit::Send | Unit::ClipGain => "dB",
            Unit::Semitones => "st",
            Unit::Pan => "pan",
            Unit::Percent => "%",
            Unit::Number { suffix, .. } => suffix,
            _ => "",
        };
        let Some(Quantity { number, unit }) = Quantity::parse(text) else {
            return match split_number(&squeeze(text)) {
                Some((number, suffix)) if suffix == own.to_lowercase() => Ok(number),
                Some(_) => Err(self.refuse(text, "is in the wrong unit")),
                None => Err(self.refuse(text, "is not a number")),
            };
        };
        let fraction = unit.is_empty() && number != 0.0 && number.abs() < 1.0;
        let whole = matches!(self, Unit::Integer { .. } | Unit::Denominator | Unit::Semitones);
        match unit {
            _ if fraction && matches!(self, Unit::Pan | Unit::Percent) => Err(self.refuse(
                text,
                "is ambiguous without a unit: it could be a share of the whole range",
            )),
            "" | "st" if whole && number.fract() != 0.0 => {
                Err(self.refuse(text, "is not a whole number"))
            }
            _ if unit.is_empty() || unit == own => Ok(number),
            "pan" | "ratio" | "note" => {
                Err(self.refuse(text, &format!("is a {unit} value, the wrong unit")))
            }
            _ => Err(self.refuse(text, &format!("is in {unit}, the wrong unit"))),
        }
    }

    /// A raw value in display units, for the units that have amounts.
    fn shown(self, raw: f64) -> Option<f64> {
        match self {
            Unit::Fader => Some(fader::VOLUME.position_to_db(raw)),
            Unit::Send => Some(fader::SEND.position_to_db(raw)),
            Unit::ClipGain => Some(fader::CLIP_GAIN.position_to_db(raw)),
            Unit::Pan => Some(raw * 50.0),
            Unit::Percent => Some(raw * 100.0),
            Unit::Number { .. } | Unit::Integer { .. } | Unit::Semitones => Some(raw),
            _ => None,
        }
    }

    /// The inverse of `shown`; nothing outside the range.
    fn raw(self, shown: f64) -> Option<Value> {
        // Live's 32-bit floats put 0 dB + 6 dB a millionth past the top.
        let within = |min: f64, max: f64| {
            (min - 1e-4..=max + 1e-4).contains(&shown).then(|| shown.clamp(min, max))
        };
        let level = |law: &Law| match shown {
            f64::NEG_INFINITY => Some(0.0),
            _ => within(FLOOR_DB, law.top_db).map(|db| law.db_to_position(db)),
        };
        match self {
            Unit::Fader => level(&fader::VOLUME).map(Value::Float),
            Unit::Send => level(&fader::SEND).map(Value::Float),
            Unit::ClipGain => level(&fader::CLIP_GAIN).map(Value::Float),
            Unit::Semitones => within(-48.0, 48.0).map(|number| Value::Int(number.round() as i64)),
            Unit::Pan => within(-50.0, 50.0).map(|pan| Value::Float(pan / 50.0)),
            Unit::Percent => within(0.0, 100.0).map(|percent| Value::Float(percent / 100.0)),
            Unit::Number { min, max, .. } => within(min, max).map(Value::Float),
            Unit::Integer { min, max } => {
                within(min as f64, max as f64).map(|number| Value::Int(number.round() as i64))
            }
            Unit::Denominator => {
                [1.0, 2.0, 4.0, 8.0, 16.0].contains(&shown).then_some(Value::Int(shown as i64))
            }
            _ => None,
        }
    }

    pub(super) fn refuse(self, text: &str, complaint: &str) -> UnitError {
        UnitError(format!("{} {complaint}; the value must be {}", quote(text), self.describe()))
    }
}

pub(super) fn plain_text(text: &str) -> Result<Value, UnitError> {
    let length = text.chars().count();
    if length > MAX_TEXT_CHARS {
        return Err(UnitError(format!(
            "the text has {length} characters and the limit is {MAX_TEXT_CHARS}"
        )));
    }
    match text.chars().enumerate().find(|(_, letter)| letter.is_control()) {
        Some((index, letter)) => Err(UnitError(format!(
            "character {} of {} is the control character U+{:04X}; write plain text on one line",
            index + 1,
            quote(text),
            u32::from(letter)
        ))),
        None => Ok(Value::Text(text.to_owned())),
    }
}

fn flag(typed: &str) -> Option<bool> {
    match typed {
        "on" | "true" | "yes" | "1" | "1.0" => Some(true),
        "off" | "false" | "no" | "0" | "0.0" => Some(false),
        _ => None,
    }
}

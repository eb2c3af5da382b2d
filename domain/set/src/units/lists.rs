//! Values that are lists, as text: warp markers, slices and a modulation matrix.

use setwright_music::{squeeze, trimmed_decimal};

use super::input::plain_text;
use super::{Quantity, Unit, UnitError};
use crate::Value;

const MAX_ENTRIES: usize = 4096;

/// In the order of Live's `WavetableDevice.ModulationSource`.
pub const MODULATION_SOURCES: &[&str] = &[
    "Amp Env",
    "Env 2",
    "Env 3",
    "LFO 1",
    "LFO 2",
    "Velocity",
    "Note",
    "Pitch Bend",
    "Pressure",
    "Mod Wheel",
    "Random",
];

pub(super) fn format(unit: Unit, entries: &[Value]) -> String {
    let number = |value: &Value| value.number().unwrap_or_default();
    let entry = |entry: &Value| match (unit, entry.items()) {
        (Unit::WarpMarkers, [beat, second]) => {
            format!(
                "beat {} = {} s",
                trimmed_decimal(number(beat) + 1.0, 6),
                trimmed_decimal(number(second), 6)
            )
        }
        (Unit::Matrix, [target, source, amount]) => format!(
            "{} > {} = {}%",
            MODULATION_SOURCES.get(number(source) as usize).unwrap_or(&"?"),
            target.text().unwrap_or_default(),
            trimmed_decimal(number(amount) * 100.0, 2)
        ),
        (Unit::Slices, _) => format!("{} s", trimmed_decimal(number(entry), 6)),
        _ => Unit::Text.format(entry),
    };
    if entries.is_empty() {
        "none".to_owned()
    } else {
        entries.iter().map(entry).collect::<Vec<_>>().join("; ")
    }
}

pub(super) fn parse(unit: Unit, text: &str) -> Result<Value, UnitError> {
    let unreadable = |entry| unit.refuse(entry, "cannot be read");
    let parts = text.split([';', '\n']).flat_map(|part| part.split(", ")).map(str::trim);
    let parts: Vec<&str> = parts.filter(|part| !part.is_empty() && *part != "none").collect();
    if parts.len() > MAX_ENTRIES {
        let count = format!("has {} entries, and the limit is {MAX_ENTRIES}", parts.len());
        return Err(unit.refuse(text, &count));
    }
    let mut entries: Vec<Value> = Vec::new();
    for part in parts {
        let entry = match unit {
            Unit::WarpMarkers => marker(part),
            Unit::Matrix => modulation(part),
            _ => amount(part, "s").filter(|second| *second >= 0.0).map(Value::Float),
        };
        let follows = |entry: &Value| {
            entries.last().is_none_or(|last| unit == Unit::Matrix || rises(last, entry))
        };
        entries.push(entry.filter(follows).ok_or_else(|| unreadable(part))?);
    }
    if unit == Unit::WarpMarkers && entries.is_empty() {
        Err(unreadable(text))
    } else {
        Ok(Value::List(entries))
    }
}

/// A matrix with some rows changed, in the script's order. An amount of 0 takes a row out.
pub fn merged_matrix(present: &Value, changes: &Value) -> Value {
    let key = |row: &Value| match row.items() {
        [target, source, _] => (
            target.text().unwrap_or_default().to_owned(),
            source.number().unwrap_or_default() as i64,
        ),
        _ => Default::default(),
    };
    let rows: std::collections::BTreeMap<_, _> =
        present.items().iter().chain(changes.items()).map(|row| (key(row), row.clone())).collect();
    Value::List(
        rows.into_values()
            .filter(|row| row.items().last().and_then(Value::number) != Some(0.0))
            .collect(),
    )
}

/// By enough to show in six decimals.
fn rises(earlier: &Value, later: &Value) -> bool {
    let shown = |value: &Value| value.number().map(|number| (number * 1e6).round());
    match later {
        Value::List(parts) => earlier.items().iter().zip(parts).all(|(a, b)| rises(a, b)),
        _ => shown(earlier) < shown(later),
    }
}

fn amount(text: &str, unit: &str) -> Option<f64> {
    let quantity = Quantity::parse(text)?;
    (quantity.number.abs() < 1e6 && [unit, ""].contains(&quantity.unit)).then_some(quantity.number)
}

fn marker(text: &str) -> Option<Value> {
    let (beat, second) = text.split_once('=')?;
    let beat = amount(squeeze(beat).strip_prefix("beat")?, "")? - 1.0;
    Some(Value::List(vec![Value::Float(beat), Value::Float(amount(second, "s")?)]))
}

fn modulation(text: &str) -> Option<Value> {
    let (source, rest) = text.split_once('>')?;
    let (target, percent) = rest.rsplit_once('=')?;
    let target = target.trim_start().trim_end_matches(|c: char| c == ',' || c.is_whitespace());
    let source = squeeze(source.trim_end_matches('-'));
    let source = MODULATION_SOURCES.iter().position(|name| squeeze(name) == source)?;
    let share = amount(percent, "%").filter(|percent| percent.abs() <= 100.0)? / 100.0;
    Some(Value::List(vec![
        plain_text(target).ok().filter(|_| !target.is_empty())?,
        Value::Int(source as i64),
        Value::Float(share),
    ]))
}

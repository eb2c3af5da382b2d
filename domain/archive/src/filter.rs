//! Narrowing a question by tempo, key and date.

use std::ops::RangeInclusive;

use serde::Serialize;
use setwright_music::{parse_pitch_class, pitch_class_name, quote};
use setwright_set::Refusal;

use crate::Entry;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Filter {
    tempo: Option<RangeInclusive<f64>>,
    /// The start of a key's name, in lower case.
    key: Option<String>,
    /// The starts of the first and the last date.
    dates: Option<[String; 2]>,
}

impl Filter {
    pub fn parse(
        tempo: Option<&str>,
        key: Option<&str>,
        date: Option<&str>,
    ) -> Result<Filter, Refusal> {
        let wrong = |name: &str, text: &str, form: &str| {
            Refusal::invalid(format!("`{name}` cannot be {}", quote(text)))
                .then(format!("Write it like {form}."))
        };
        Ok(Filter {
            tempo: tempo
                .map(|text| tempos(text).ok_or_else(|| wrong("tempo", text, "124 or 120-128")))
                .transpose()?,
            key: key
                .map(|text| key_start(text).ok_or_else(|| wrong("key", text, "F# minor")))
                .transpose()?,
            dates: date
                .map(|text| {
                    dates(text)
                        .ok_or_else(|| wrong("date", text, "2024, 2024-03 or 2022 to 2024-06"))
                })
                .transpose()?,
        })
    }

    pub fn is_empty(&self) -> bool {
        *self == Filter::default()
    }

    pub fn admits(&self, entry: &Entry) -> bool {
        self.tempo
            .as_ref()
            .is_none_or(|range| entry.tempo.is_some_and(|tempo| range.contains(&tempo)))
            && self.key.as_ref().is_none_or(|start| {
                entry.key.as_ref().is_some_and(|key| key.to_lowercase().starts_with(start))
            })
            && self.dates.as_ref().is_none_or(|[first, last]| {
                entry.date >= *first && (entry.date <= *last || entry.date.starts_with(last))
            })
    }
}

fn tempos(text: &str) -> Option<RangeInclusive<f64>> {
    let text = text.to_lowercase().replace("bpm", "").replace("to", "-").replace(['–', '—'], "-");
    let number = |text: &str| {
        text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
    };
    let (low, high) = text.split_once('-').unwrap_or((&text, &text));
    Some(number(low)? - 0.5..=number(high)? + 0.5).filter(|range| !range.is_empty())
}

fn key_start(text: &str) -> Option<String> {
    let text = text.trim();
    let short_minor =
        text.strip_suffix('m').filter(|root| !root.contains(' ')).map(|root| (root, "minor"));
    let (root, mode) = text.split_once(' ').or(short_minor).unwrap_or((text, ""));
    Some(
        format!("{} {}", pitch_class_name(parse_pitch_class(root).ok()?), mode.trim())
            .to_lowercase(),
    )
}

fn dates(text: &str) -> Option<[String; 2]> {
    let (first, last) = text.split_once("to").unwrap_or((text, text));
    let is_date = |text: &str| {
        let fits = |(index, letter): (usize, char)| {
            if [4, 7].contains(&index) { letter == '-' } else { letter.is_ascii_digit() }
        };
        [4, 7, 10].contains(&text.len()) && text.char_indices().all(fits)
    };
    Some([first, last].map(|date| date.trim().to_owned()))
        .filter(|ends| ends.iter().all(|date| is_date(date)))
}

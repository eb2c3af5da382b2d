//! A brief: style, tempo, key, length and roles, as a sentence or as JSON.

use serde::Serialize;
use serde_json::{Map, Value};
use setwright_music::{Meter, Scale, quote, words};
use setwright_set::{Code, Refusal};

use crate::Style;
use crate::chairs::{Chair, chair};
use crate::parts::Role;

const MOST_CHAIRS: usize = 24;
const LONGEST: usize = 2000;
const FIELDS: [&str; 9] =
    ["style", "tempo", "bpm", "key", "meter", "length", "minutes", "bars", "roles"];
/// Words that say nothing of their own.
const FILLERS: &str = "a an the and with in at of for about around me make some song track tune beat project key style tempo length roles long";
const NUMBERS: [&str; 10] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

#[derive(Clone, Debug, Default, Serialize)]
pub struct Brief {
    pub style: Option<String>,
    pub tempo: Option<f64>,
    pub key: Option<String>,
    pub meter: Option<String>,
    pub minutes: Option<f64>,
    pub bars: Option<usize>,
    roles: Vec<&'static str>,
    unwanted: Vec<&'static str>,
    /// House with pads is more than a pad.
    joins_the_band: bool,
    /// What was asked for and cannot be acted on.
    pub unheeded: Vec<String>,
}

impl Brief {
    pub fn parse(text: &str) -> Result<Brief, Refusal> {
        if text.len() > LONGEST {
            return Err(Refusal::new(
                Code::TooLarge,
                format!("a `brief` can be at most {LONGEST} bytes long"),
            ));
        }
        let (mut brief, text) = (Brief::default(), text.trim_start_matches('\u{feff}').trim());
        if !text.starts_with('{') {
            brief.read(text)?;
            let count = brief.unheeded.len();
            brief.unheeded.retain(|word| !["only", "just", "solo"].contains(&word.as_str()));
            brief.joins_the_band = brief.roles.len() == 1 && brief.unheeded.len() == count;
            return Ok(brief);
        }
        let fields: Map<String, Value> = serde_json::from_str(text)
            .map_err(|error| Refusal::invalid(format!("`brief` is not valid JSON: {error}")))?;
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            let plain =
                |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let text = value.as_array().map_or_else(
                || plain(value),
                |all| all.iter().map(plain).collect::<Vec<_>>().join(", "),
            );
            let with_unit = |unit: &str| {
                if text.trim().parse::<f64>().is_ok() {
                    format!("{text} {unit}")
                } else {
                    text.clone()
                }
            };
            match name.as_str() {
                "style" => brief.style = Some(text),
                "key" => {
                    brief.key = Some(
                        Scale::parse(&text, 0)
                            .map_err(|error| Refusal::from(error).at("brief.key"))?
                            .to_string(),
                    )
                }
                "meter" => {
                    brief.meter = Some(
                        Meter::parse(&text)
                            .map_err(|error| Refusal::from(error).at("brief.meter"))?
                            .to_string(),
                    )
                }
                "tempo" | "bpm" => brief.read(&with_unit("bpm"))?,
                "length" if text.trim().parse::<f64>().is_ok_and(|number| number > 15.0) => {
                    brief.read(&with_unit("bars"))?
                }
                "length" | "minutes" => brief.read(&with_unit("minutes"))?,
                "bars" => brief.read(&with_unit("bars"))?,
                "roles" => words(&text).into_iter().for_each(|word| brief.seat(word)),
                other => {
                    return Err(Refusal::not_found(
                        format!("a brief has no `{other}`"),
                        other,
                        FIELDS,
                    ));
                }
            }
        }
        Ok(brief)
    }

    /// Those asked for, or else the style's, each with the name of its track.
    pub fn chairs(&self, style: &Style) -> Result<Vec<(String, &'static Chair)>, Refusal> {
        let mut asked = self.roles.clone();
        if asked.is_empty() || self.joins_the_band {
            let usual = style.roles.split(", ").filter_map(|word| Some(chair(word)?.name));
            asked.splice(0..0, usual.filter(|name| !self.roles.contains(name)));
        }
        let is_drum = |name| chair(name).is_some_and(|chair| chair.role == Role::Drums);
        asked.retain(|name| {
            !(self.unwanted.contains(name) || self.unwanted.contains(&"Drums") && is_drum(name))
        });
        if asked.is_empty() {
            return Err(Refusal::invalid("the brief leaves nobody to play")
                .then("Name a role, such as pad or keys."));
        }
        if asked.len() > MOST_CHAIRS {
            return Err(Refusal::new(
                Code::TooLarge,
                format!("a brief can have at most {MOST_CHAIRS} roles"),
            ));
        }
        let named = |(index, word): (usize, &&str)| {
            let (chair, earlier) =
                (chair(word)?, asked[..index].iter().filter(|other| *other == word).count());
            Some((
                if earlier == 0 {
                    chair.name.to_owned()
                } else {
                    format!("{} {}", chair.name, earlier + 1)
                },
                chair,
            ))
        };
        Ok(asked.iter().enumerate().filter_map(named).collect())
    }

    fn read(&mut self, text: &str) -> Result<(), Refusal> {
        let spaced = text
            .to_lowercase()
            .replace("-minute", " minute")
            .replace("-bar", " bar")
            .replace("bpm", " bpm");
        let key = find_key(&spoken(text));
        self.key = key.as_ref().map(|(scale, _)| scale.to_string()).or(self.key.take());
        let mut said = spoken(&spaced);
        if let Some(at) = key
            .as_ref()
            .and_then(|(_, own)| said.windows(own.len()).position(|run| run == &own[..]))
        {
            said.drain(at..at + key.map_or(0, |(_, own)| own.len()));
        }
        let mut rest = self.take_numbers(&said);
        if self.tempo.is_some_and(|tempo| !(20.0..=999.0).contains(&tempo)) || self.bars == Some(0)
        {
            return Err(Refusal::invalid(format!(
                "{} has a tempo outside 20 to 999 BPM, or no length",
                quote(text)
            ))
            .at("brief"));
        }
        // The style's own words go first, or drum and bass would be two roles.
        self.take_style(&mut rest);
        if self.key.is_none()
            && let Some(pair) = rest.windows(2).find(|it| {
                it[0].len() == 1 && it[0] != "a" && ["minor", "major"].contains(&it[1].as_str())
            })
        {
            return Err(Refusal::invalid(format!("{} is not a key", quote(&pair.join(" "))))
                .then("Write it like B minor or Eb major.")
                .at("brief"));
        }
        self.take_roles(rest);
        Ok(())
    }

    /// Tempo, length and meter. Returns the other words.
    fn take_numbers(&mut self, said: &[&str]) -> Vec<String> {
        let (mut rest, mut index) = (Vec::new(), 0);
        while let Some(word) = said.get(index) {
            let number = word
                .parse::<f64>()
                .ok()
                .or(NUMBERS.iter().position(|known| known == word).map(|index| index as f64 + 1.0));
            let clock = word.split_once(':').and_then(|(minutes, seconds)| {
                Some(minutes.parse::<f64>().ok()? + seconds.parse::<f64>().ok()? / 60.0)
            });
            let next = said.get(index + 1).copied().unwrap_or_default();
            index += 2;
            match (number, next.trim_end_matches('s')) {
                (Some(tempo), "bpm") => self.tempo = Some(tempo),
                (Some(minutes), "minute" | "min") => self.minutes = Some(minutes),
                (Some(seconds), "second" | "sec") => self.minutes = Some(seconds / 60.0),
                (Some(bars), "bar") => self.bars = Some(bars as usize),
                (Some(count @ 2.0..=8.0), _) if chair(next).is_some() => {
                    rest.extend(vec![next.to_owned(); count as usize])
                }
                _ => {
                    index -= 1;
                    match (number, clock, Meter::parse(word)) {
                        (Some(tempo @ 50.0..=300.0), ..) => self.tempo = Some(tempo),
                        (_, Some(minutes), _) => self.minutes = Some(minutes),
                        (.., Ok(meter)) => self.meter = Some(meter.to_string()),
                        _ => rest.extend(words(word)),
                    }
                }
            }
        }
        rest
    }

    fn take_style(&mut self, rest: &mut Vec<String>) {
        if let Some(style) = Style::named_in(&rest.join(" ")) {
            let place = style
                .names()
                .filter_map(|name| Some((words(name).concat(), crate::style::mention(rest, name)?)))
                .max_by_key(|(name, _)| name.len());
            let (name, end) = place.unwrap_or_default();
            rest.drain(
                (0..end).rfind(|start| rest[*start..end].concat() == name).unwrap_or(end)..end,
            );
            self.style = Some(style.name.clone());
        }
    }

    fn take_roles(&mut self, rest: Vec<String>) {
        let (mut rest, mut is_denial) = (rest.into_iter(), false);
        while let Some(word) = rest.next() {
            is_denial = ["no", "without"].contains(&word.as_str())
                || (is_denial && ["or", "nor"].contains(&word.as_str()));
            match is_denial {
                true => self.unwanted.extend(
                    rest.find(|word| !["a", "any", "the"].contains(&word.as_str()))
                        .and_then(|word| Some(chair(&word)?.name)),
                ),
                false => self.seat(word),
            }
        }
    }

    fn seat(&mut self, word: String) {
        match chair(&word) {
            Some(chair) => self.roles.push(chair.name),
            None => self
                .unheeded
                .extend(Some(word).filter(|word| !FILLERS.split(' ').any(|filler| filler == word))),
        }
    }
}

/// The words of a sentence, keeping what is inside one, as in `6/8` or `5:00`.
fn spoken(text: &str) -> Vec<&str> {
    text.split(|letter: char| letter.is_whitespace() || ",;".contains(letter))
        .map(|word| word.trim_end_matches(['.', ':']))
        .filter(|word| !word.is_empty())
        .collect()
}

/// With its words in lower case. A bare letter is a key only after `in`, since `A` is also a word.
fn find_key(said: &[&str]) -> Option<(Scale, Vec<String>)> {
    let at = |start: usize| {
        let is_announced =
            start > 0 && ["in", "key", "of"].contains(&said[start - 1].to_lowercase().as_str());
        let is_letter = said[start]
            .starts_with(|letter: char| ('A'..='G').contains(&letter.to_ascii_uppercase()))
            && said[start].chars().count() <= 3;
        (1..=3).rev().filter(|count| is_letter && start + count <= said.len()).find_map(|count| {
            let own = &said[start..start + count];
            let is_sure = count > 1
                || (own[0].starts_with(char::is_uppercase)
                    && (is_announced || own[0].ends_with('m')));
            let text = own.join(" ").replace(" flat", "b").replace(" sharp", "#");
            Some((
                Scale::parse(&text, 0)
                    .ok()
                    .filter(|_| is_sure && own[0] != "a" || is_announced && count > 1)?,
                own.iter().map(|word| word.to_lowercase()).collect(),
            ))
        })
    };
    (0..said.len()).find_map(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_and_its_json_are_one_brief() {
        let sentence = Brief::parse("A five-minute drum & bass track at 172bpm in E flat minor, with drums, reese and 2 pads.").unwrap();
        let json = Brief::parse(r#"{"style": "drum and bass", "tempo": 172, "key": "Ebm", "length": "5:00", "roles": ["drums", "reese", "pad", "pad"]}"#).unwrap();
        assert_eq!(format!("{sentence:?}"), format!("{json:?}"));
        assert_eq!(
            (sentence.tempo, sentence.minutes, sentence.key.as_deref()),
            (Some(172.0), Some(5.0), Some("D# Minor"))
        );
        let names: Vec<String> =
            sentence.chairs(Style::plain()).unwrap().into_iter().map(|(name, _)| name).collect();
        assert_eq!(names, ["Drums", "Reese", "Pad", "Pad 2"]);
    }

    #[test]
    fn one_role_joins_the_band_unless_it_is_to_be_alone() {
        let count = |text| Brief::parse(text).unwrap().chairs(Style::plain()).unwrap().len();
        assert_eq!(
            ["a trap beat", "a jazz tune with strings", "jazz, solo piano"].map(count),
            [4, 5, 1]
        );
    }

    #[test]
    fn a_role_that_is_denied_is_left_out() {
        let names = |text| {
            Brief::parse(text)
                .unwrap()
                .chairs(Style::plain())
                .unwrap()
                .into_iter()
                .map(|it| it.0)
                .collect::<Vec<_>>()
        };
        assert_eq!(names("house, without vocals or drums, kick, bass, pad"), ["Bass", "Pad"]);
        assert!(!names("house, no drums").contains(&"Drums".to_owned()));
        assert!(Brief::parse("house in H minor").is_err());
    }

    #[test]
    fn what_is_not_understood_is_kept_to_be_told() {
        let brief = Brief::parse("a dark blues in 6/8, 64 bars, with vocals").unwrap();
        assert_eq!((brief.key, brief.meter.as_deref(), brief.bars), (None, Some("6/8"), Some(64)));
        assert_eq!(brief.unheeded, ["dark", "vocals"]);
    }
}

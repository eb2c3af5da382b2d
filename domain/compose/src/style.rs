//! The conventions of each style, from `data/styles.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use setwright_music::{quote, words};
use setwright_set::{Code, Refusal};
use setwright_theory::{Groove, Hit, STEPS, Voice};

/// In the order of `Voice`.
const LANES: [&str; 13] = [
    "kick",
    "snare",
    "rim",
    "closed_hat",
    "pedal_hat",
    "open_hat",
    "low_tom",
    "mid_tom",
    "high_tom",
    "crash",
    "ride",
    "clap",
    "shaker",
];

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    pub name: String,
    aliases: Vec<String>,
    /// Its name in the table of grooves, if drummers were recorded playing it.
    pub played: Option<String>,
    pub tempo: f64,
    pub(crate) is_minor: bool,
    forms: Option<String>,
    pub(crate) swing: f64,
    /// Its eighths are swung as triplets.
    pub(crate) is_shuffled: bool,
    pub(crate) has_rolls: bool,
    pub(crate) bass: BassManner,
    pub(crate) chord_size: usize,
    pub(crate) chord_bars: usize,
    pub(crate) comping: Vec<String>,
    pub(crate) roles: String,
    beats: Vec<BTreeMap<String, String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BassManner {
    Kick,
    Busy,
    Long,
    Offbeat,
    Rolling,
    Eighths,
    Octaves,
    Walking,
}

#[derive(Deserialize)]
struct File {
    forms: BTreeMap<String, Vec<String>>,
    style: Vec<Style>,
}

static FILE: LazyLock<File> = LazyLock::new(|| {
    toml::from_str(include_str!("../data/styles.toml")).expect("a test reads this file")
});
static PLAIN: LazyLock<Style> = LazyLock::new(Style::default);

impl Default for Style {
    fn default() -> Style {
        Style {
            name: String::new(),
            aliases: Vec::new(),
            played: None,
            tempo: 120.0,
            is_minor: false,
            forms: None,
            swing: 0.0,
            is_shuffled: false,
            has_rolls: false,
            bass: BassManner::Kick,
            chord_size: 3,
            chord_bars: 1,
            comping: Vec::new(),
            roles: "drums, bass, chords, lead".to_owned(),
            beats: Vec::new(),
        }
    }
}

impl Style {
    pub fn all() -> &'static [Style] {
        &FILE.style
    }

    /// For a part that is asked for in no style.
    pub fn plain() -> &'static Style {
        &PLAIN
    }

    /// The last one named counts, as in `jazz funk`, and of its names the longest.
    pub fn named_in(text: &str) -> Option<&'static Style> {
        let said = words(text);
        let place = |style: &'static Style| {
            style
                .names()
                .filter_map(|name| Some((mention(&said, name)?, name.len())))
                .max()
                .map(|place| (place, style))
        };
        Style::all()
            .iter()
            .filter_map(place)
            .max_by_key(|(place, _)| *place)
            .map(|(_, style)| style)
    }

    pub fn unknown(text: &str) -> Refusal {
        let names = |is_measured: bool| {
            Style::all()
                .iter()
                .filter(|style| style.played.is_some() == is_measured)
                .map(|style| style.name.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        };
        Refusal::new(Code::NoEvidence, format!("there is no evidence and no convention for the style {}", quote(text))).then(format!(
            "With measured drums: {}. By model-written convention: {}. Or scan a folder with that name, of the producer's own clips or MIDI.",
            names(true),
            names(false)
        ))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }

    /// Each as `Intro 16, Drop 32`.
    pub(crate) fn forms(&self) -> Option<&'static [String]> {
        Some(&FILE.forms[self.forms.as_ref()?])
    }

    pub(crate) fn is_for_clubs(&self) -> bool {
        matches!(self.forms.as_deref(), Some("club" | "hypnotic" | "epic"))
    }

    /// Each of its beats, as the two bars that take turns.
    pub(crate) fn beats(&self) -> Vec<[Groove; 2]> {
        let bar = |beat: &BTreeMap<String, String>, bar: usize| {
            let lanes = Voice::all()
                .zip(LANES)
                .filter_map(|(voice, name)| Some((voice, beat.get(name)?.as_bytes())));
            let hits = lanes.flat_map(|(voice, lane)| {
                (0..STEPS).filter_map(move |step| {
                    let (chance, velocity) = match lane[(bar * STEPS + step) % lane.len()] {
                        b'X' => (100, 114),
                        b'x' => (90, 94),
                        b'o' => (55, 54),
                        b'?' => (45, 80),
                        b':' => (28, 72),
                        _ => return None,
                    };
                    Some(Hit(
                        voice,
                        step as u8,
                        chance,
                        velocity,
                        (self.swing * 100.0) as i8 * (step % 2) as i8,
                    ))
                })
            });
            Groove { examples: 1, bars: 1, hits: hits.collect() }
        };
        self.beats.iter().map(|beat| [bar(beat, 0), bar(beat, 1)]).collect()
    }
}

/// Where the last run of words that spells a name ends, however it is spaced.
pub(crate) fn mention(said: &[String], name: &str) -> Option<usize> {
    const LONGEST_NAME: usize = 4;
    let name = words(name).concat();
    (1..=said.len()).rev().find(|end| {
        (1..=LONGEST_NAME.min(*end)).any(|count| said[end - count..*end].concat() == name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_style_has_drums_and_whole_bars() {
        let measured = &setwright_theory::tables::grooves().unwrap().styles;
        for style in Style::all() {
            assert_eq!(
                style.played.as_ref().is_some_and(|name| measured.contains_key(name)),
                style.beats.is_empty(),
                "{}",
                style.name
            );
            assert!(
                style
                    .beats
                    .iter()
                    .flatten()
                    .all(|(name, lane)| LANES.contains(&name.as_str()) && lane.len() % STEPS == 0),
                "{}",
                style.name
            );
            assert!(style.comping.iter().all(|lane| lane.len() == STEPS), "{}", style.name);
            assert!(style.forms().is_none_or(|forms| !forms.is_empty()));
        }
        assert!(measured.keys().all(|name| {
            Style::named_in(name).is_some_and(|style| style.played.as_ref() == Some(name))
        }));
    }

    #[test]
    fn a_style_is_found_however_it_is_spelled() {
        let found = |text| Style::named_in(text).map(|style| style.name.as_str());
        assert_eq!(found("Drum & Bass"), Some("drum and bass"));
        assert_eq!(found("hip-hop"), Some("hiphop"));
        assert_eq!(found("lo-fi hip hop"), Some("lofi"));
        assert_eq!(found("jazz funk"), Some("funk"));
        assert_eq!(found("warehouse polka"), None);
    }
}

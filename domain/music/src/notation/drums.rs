//! Drums by name: what a name says that a sound is, and which pad of a kit it means.

use crate::pitch::midi_number;
use crate::{ParseError, parse_pitch, pitch_name, quote, words};

/// A filled pad of a Drum Rack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pad {
    pub name: String,
    pub note: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DrumRole {
    Kick,
    Snare,
    Clap,
    Rim,
    /// Any hi-hat that is not called open.
    ClosedHat,
    OpenHat,
    Tom,
    Crash,
    Ride,
    Shaker,
    Tambourine,
    Cowbell,
    Conga,
    Bongo,
    Clave,
    /// A cymbal of no stated kind.
    Cymbal,
    /// Percussion of no stated kind.
    Percussion,
}

impl DrumRole {
    pub fn is_hat(self) -> bool {
        matches!(self, DrumRole::ClosedHat | DrumRole::OpenHat)
    }
}

/// Each role, its General MIDI note, and the words for it.
const ROLES: &[(DrumRole, u8, &[&str])] = &[
    (DrumRole::Kick, 36, &["kick", "kik", "bd", "bassdrum", "kickdrum"]),
    (DrumRole::Snare, 38, &["snare", "snr", "sd", "snaredrum"]),
    (DrumRole::Clap, 39, &["clap", "clp", "handclap"]),
    (DrumRole::Rim, 37, &["rim", "rimshot", "sidestick"]),
    (DrumRole::ClosedHat, 42, &["hat", "hihat", "hh", "chh", "ch", "closedhat"]),
    (DrumRole::OpenHat, 46, &["openhat", "ohh", "oh", "ohat"]),
    (DrumRole::Tom, 45, &["tom"]),
    (DrumRole::Crash, 49, &["crash"]),
    (DrumRole::Ride, 51, &["ride"]),
    (DrumRole::Shaker, 70, &["shaker", "maraca", "cabasa"]),
    (DrumRole::Tambourine, 54, &["tambourine", "tamb"]),
    (DrumRole::Cowbell, 56, &["cowbell"]),
    (DrumRole::Conga, 63, &["conga"]),
    (DrumRole::Bongo, 60, &["bongo"]),
    (DrumRole::Clave, 75, &["clave"]),
    (DrumRole::Cymbal, 49, &["cymbal", "cym"]),
    (DrumRole::Percussion, 76, &["perc", "percussion"]),
];

/// General MIDI's drums that one more word tells from the usual one of their role.
const VARIANTS: &[(DrumRole, &str, u8)] = &[
    (DrumRole::Tom, "floor", 43),
    (DrumRole::Tom, "low", 45),
    (DrumRole::Tom, "mid", 47),
    (DrumRole::Tom, "high", 50),
    (DrumRole::Tom, "hi", 50),
    (DrumRole::ClosedHat, "pedal", 44),
    (DrumRole::Ride, "bell", 53),
    (DrumRole::Conga, "high", 63),
    (DrumRole::Conga, "low", 64),
    (DrumRole::Bongo, "high", 60),
    (DrumRole::Bongo, "low", 61),
];

/// The roles for which General MIDI has several notes, and those that such a role covers.
const GENERAL_MIDI: &[(DrumRole, &[u8])] = &[
    (DrumRole::Kick, &[35, 36]),
    (DrumRole::Snare, &[38, 40]),
    (DrumRole::ClosedHat, &[42, 44]),
    (DrumRole::OpenHat, &[46]),
    (DrumRole::Tom, &[41, 43, 45, 47, 48, 50]),
    (DrumRole::Crash, &[49, 57]),
    (DrumRole::Ride, &[51, 53, 59]),
    (DrumRole::Cymbal, &[52, 55]),
    (DrumRole::Conga, &[62, 63, 64]),
    (DrumRole::Bongo, &[60, 61]),
];

/// What a name calls a drum, by whole words only: `Hatchback` is no hat.
pub fn drum_role(name: &str) -> Option<DrumRole> {
    let words = words(name);
    let alone = words.iter().filter(|word| word.starts_with(char::is_alphabetic)).count() == 1;
    // "Oh" and "Ch" are also a lyric and a channel, so among other words they need capitals.
    let doubtful = [("oh", "OH"), ("ohh", "OHH"), ("ch", "CH")]
        .map(|(word, capitals)| (!alone && !name.contains(capitals)).then_some(word));
    let counts = |word: &&String| !doubtful.contains(&Some(word.as_str()));
    let bass_drum = words.windows(2).any(|pair| pair == ["bass", "drum"]).then_some(DrumRole::Kick);
    let role = words
        .iter()
        .filter(counts)
        .filter_map(|word| role_of_word(word))
        .chain(bass_drum)
        .min_by_key(|role| *role >= DrumRole::Cymbal)?;
    let open = words.iter().any(|word| ["open", "opn", "op"].contains(&word.as_str()));
    Some(if role == DrumRole::ClosedHat && open { DrumRole::OpenHat } else { role })
}

/// The pads that names are looked up in; with none, General MIDI.
pub struct Kit<'a> {
    pads: Vec<KnownPad<'a>>,
}

struct KnownPad<'a> {
    pad: &'a Pad,
    words: Vec<String>,
    role: Option<DrumRole>,
}

impl KnownPad<'_> {
    fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| same_word(own, word))
    }
}

impl<'a> Kit<'a> {
    pub fn new(pads: &'a [Pad]) -> Kit<'a> {
        let know =
            |pad: &'a Pad| KnownPad { pad, words: words(&pad.name), role: drum_role(&pad.name) };
        Kit { pads: pads.iter().map(know).collect() }
    }

    /// A pitch, a pad's name, a role, or words that only one pad's name has.
    pub fn note(&self, name: &str) -> Result<u8, ParseError> {
        let pitch = parse_pitch(name);
        if pitch.is_ok() {
            return pitch;
        }
        let (wanted, role) = (words(name), drum_role(name));
        let exact = self.pads_where(|pad| !wanted.is_empty() && pad.words == wanted);
        if exact.is_empty() && (midi_number(name).is_some() || wanted.is_empty()) {
            return pitch;
        }
        let details = details(&wanted);
        if self.pads.is_empty() {
            return role.and_then(|role| general_midi(role, &details)).ok_or_else(|| {
                ParseError::about(
                    name,
                    "is not a pitch or a drum; write C3, Eb1, a MIDI number (C3 is 60), or kick, \
                     snare, clap, rim, hat, open hat, tom, crash, ride or shaker",
                )
            });
        }
        let named = |pad: &KnownPad| wanted.iter().all(|word| pad.has(word));
        let plays = |pad: &KnownPad| {
            let cymbal = matches!(pad.role, Some(DrumRole::Crash | DrumRole::Ride));
            (role.is_some() && pad.role == role || role == Some(DrumRole::Cymbal) && cymbal)
                && details.iter().all(|word| pad.has(word))
        };
        let found = [exact, self.pads_where(plays), self.pads_where(named)]
            .into_iter()
            .find(|pads| !pads.is_empty())
            .unwrap_or_default();
        // Of several kicks, `kick` is the one where General MIDI has it.
        let usual = role.and_then(|role| general_midi(role, &details));
        if let Some(pad) = found.iter().find(|pad| Some(pad.note) == usual) {
            return Ok(pad.note);
        }
        match found.as_slice() {
            [] => Err(ParseError::about(
                name,
                format!(
                    "is not a pitch or a pad of this kit, which has {}",
                    list(&self.pads_where(|_| true))
                ),
            )),
            [first, rest @ ..] if rest.iter().all(|pad| pad.note == first.note) => Ok(first.note),
            _ => Err(ParseError::about(
                name,
                format!("fits several pads: {}; give one's whole name or its pitch", list(&found)),
            )),
        }
    }

    /// The name is a drum's, and no pad plays that role.
    pub fn lacks(&self, name: &str) -> bool {
        let role = drum_role(name);
        !self.pads.is_empty() && role.is_some() && self.pads.iter().all(|pad| pad.role != role)
    }

    /// Every note that a name covers: `hats` is the open ones too, and `toms` is all of them.
    pub fn family(&self, name: &str) -> Result<Vec<u8>, ParseError> {
        let (wanted, role) = (words(name), drum_role(name));
        let is_closed = wanted.iter().any(|word| ["closed", "chh", "ch"].contains(&word.as_str()));
        let covers = |other: DrumRole| match (role, other) {
            (Some(DrumRole::ClosedHat), DrumRole::OpenHat) => !is_closed,
            (Some(DrumRole::Cymbal), DrumRole::Crash | DrumRole::Ride) => true,
            _ => role == Some(other),
        };
        let notes = |pads: Vec<&Pad>| pads.iter().map(|pad| pad.note).collect::<Vec<u8>>();
        let details = details(&wanted);
        let general = GENERAL_MIDI
            .iter()
            .filter(|(role, _)| self.pads.is_empty() && details.is_empty() && covers(*role));
        let found =
            [
                notes(self.pads_where(|pad| !wanted.is_empty() && pad.words == wanted)),
                notes(self.pads_where(|pad| {
                    pad.role.is_some_and(covers) && details.iter().all(|word| pad.has(word))
                })),
                notes(self.pads_where(|pad| {
                    !wanted.is_empty() && wanted.iter().all(|word| pad.has(word))
                })),
                general.flat_map(|(_, notes)| notes.iter().copied()).collect(),
            ];
        match found.into_iter().find(|notes| !notes.is_empty()) {
            Some(notes) if parse_pitch(name).is_err() => Ok(notes),
            _ => self.note(name).map(|note| vec![note]),
        }
    }

    fn pads_where(&self, test: impl Fn(&KnownPad) -> bool) -> Vec<&'a Pad> {
        self.pads.iter().filter(|pad| test(pad)).map(|known| known.pad).collect()
    }
}

fn role_of_word(word: &str) -> Option<DrumRole> {
    let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word);
    ROLES.iter().find(|(.., names)| names.contains(&singular)).map(|(role, ..)| *role)
}

/// The words that say more than the role does: `low` in `low tom`.
fn details(words: &[String]) -> Vec<&str> {
    let hat = words.iter().any(|word| role_of_word(word) == Some(DrumRole::ClosedHat));
    let implied = |word: &str| {
        role_of_word(word).is_some()
            || ["bass", "drum"].contains(&word)
            || hat && ["hi", "high", "open", "closed"].contains(&word)
    };
    words.iter().map(String::as_str).filter(|word| !implied(word)).collect()
}

fn same_word(a: &str, b: &str) -> bool {
    let full = |word| match word {
        "hi" => "high",
        "lo" => "low",
        _ => word,
    };
    full(a).trim_start_matches('0') == full(b).trim_start_matches('0')
}

fn general_midi(role: DrumRole, details: &[&str]) -> Option<u8> {
    match details {
        [] => ROLES.iter().find(|row| row.0 == role).map(|row| row.1),
        [detail] => VARIANTS.iter().find(|row| (row.0, row.1) == (role, *detail)).map(|row| row.2),
        _ => None,
    }
}

fn list(pads: &[&Pad]) -> String {
    const SHOWN: usize = 32;
    let name = |pad: &&Pad| format!("{} ({})", quote(&pad.name), pitch_name(pad.note));
    let mut names: Vec<String> = pads.iter().take(SHOWN).map(name).collect();
    if pads.len() > SHOWN {
        names.push(format!("and {} more", pads.len() - SHOWN));
    }
    names.join(", ")
}

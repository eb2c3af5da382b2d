//! Addresses such as `Bass/scene 2`: their grammar, what they name in a Set, and the address of
//! any object.

mod resolve;
mod show;

use serde::{Deserialize, Serialize};
use setwright_music::{Beats, Span, excerpt};

pub use resolve::same_name;

use crate::{Id, Refusal};

const MAX_BYTES: usize = 2000;

/// Something that exists in a Set.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Object {
    pub kind: ObjectKind,
    pub id: Id,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ObjectKind {
    Song,
    Track,
    Scene,
    Locator,
    Clip,
    Device,
    Chain,
    Groove,
}

/// What an address names: an object, or a place that may or may not hold a clip.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Object(Object),
    Slot {
        track: Id,
        scene: Id,
    },
    Time {
        track: Option<Id>,
        at: Beats,
    },
    /// Of one track, or of all.
    Range {
        track: Option<Id>,
        span: Span,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Address(pub Vec<Segment>);

/// Numbers count from 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Song,
    Main,
    Selected(ObjectKind),
    Track(usize),
    Return(usize),
    Scene(usize),
    Locator(usize),
    Device(usize),
    Chain(usize),
    Take(usize),
    Groove(usize),
    /// As typed: which beat it is depends on the Set's meter.
    Bar(String),
    Bars(String),
    Id(Id),
    Name(String),
}

impl ObjectKind {
    pub fn with(self, id: &Id) -> Object {
        Object { kind: self, id: id.clone() }
    }

    pub fn word(self) -> &'static str {
        match self {
            ObjectKind::Song => "song",
            ObjectKind::Track => "track",
            ObjectKind::Scene => "scene",
            ObjectKind::Locator => "locator",
            ObjectKind::Clip => "clip",
            ObjectKind::Device => "device",
            ObjectKind::Chain => "chain",
            ObjectKind::Groove => "groove",
        }
    }
}

impl Address {
    pub fn parse(text: &str) -> Result<Address, Refusal> {
        if text.len() > MAX_BYTES {
            return Err(Refusal::new(
                crate::Code::TooLarge,
                format!("an address can be at most {MAX_BYTES} bytes long"),
            )
            .then("Use numbers, as in track 2/device 1, or an id."));
        }
        let malformed = |why: &str| {
            Refusal::invalid(format!("the address `{}` {why}", echo(text)))
                .then("Write it like Bass, Bass/scene 2, Bass/bar 33, Bass/EQ Eight or \"AC/DC\"/scene 1.")
        };
        let mut segments = Vec::new();
        let mut rest = text;
        loop {
            rest = rest.trim_start();
            let after = if let Some(quoted) = rest.strip_prefix('"') {
                let (name, after) =
                    unquote(quoted).ok_or_else(|| malformed("has a quote that is not closed"))?;
                segments.push(Segment::Name(name));
                after.trim_start()
            } else {
                let (part, after) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                if part.trim().is_empty() {
                    return Err(malformed("has an empty part"));
                }
                segments.push(Segment::parse(part.trim())?);
                after
            };
            match after.strip_prefix('/') {
                Some(next) => rest = next,
                None if after.is_empty() => return Ok(Address(segments)),
                None => return Err(malformed("has text after a closing quote")),
            }
        }
    }
}

/// What was typed, fit for a message.
fn echo(text: &str) -> String {
    excerpt(text, 200)
}

/// Reads up to the closing quote. Two quotes stand for one.
fn unquote(mut text: &str) -> Option<(String, &str)> {
    let mut name = String::new();
    loop {
        let (part, after) = text.split_once('"')?;
        name.push_str(part);
        match after.strip_prefix('"') {
            Some(rest) => text = rest,
            None => return Some((name, after)),
        }
        name.push('"');
    }
}

impl Segment {
    fn parse(text: &str) -> Result<Segment, Refusal> {
        let lower = text.to_lowercase();
        let is_id =
            |id: &&str| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
        if let Some(id) = lower.strip_prefix('@').filter(is_id) {
            return Ok(Segment::Id(Id::new(id)));
        }
        let words: Vec<&str> = lower.split_whitespace().collect();
        let numbered = |segment: fn(usize) -> Segment, label: &str, number: &str| match number
            .parse::<i64>()
        {
            Ok(number @ 1..) => Ok(segment(number as usize)),
            Ok(_) => Err(Refusal::invalid(format!(
                "there is no {label} {number}: numbers count from 1, as on Live's screen"
            ))
            .then(format!("The first is `{label} 1`; the main track is `main`."))),
            Err(_) => Ok(Segment::Name(text.to_owned())),
        };
        match words[..] {
            ["song"] => Ok(Segment::Song),
            ["main" | "master"] => Ok(Segment::Main),
            ["selected"] | ["selected", "track"] => Ok(Segment::Selected(ObjectKind::Track)),
            ["selected", "scene"] => Ok(Segment::Selected(ObjectKind::Scene)),
            ["selected", "clip"] => Ok(Segment::Selected(ObjectKind::Clip)),
            ["selected", "device"] => Ok(Segment::Selected(ObjectKind::Device)),
            ["take", number] | ["take", "lane", number] => numbered(Segment::Take, "take", number),
            ["groove", number] => numbered(Segment::Groove, "groove", number),
            ["bars", first, ..] if first.starts_with(|c: char| c.is_ascii_digit()) => {
                Ok(Segment::Bars(lower))
            }
            ["track", number] => numbered(Segment::Track, "track", number),
            ["scene", number] => numbered(Segment::Scene, "scene", number),
            ["locator", number] => numbered(Segment::Locator, "locator", number),
            ["device", number] => numbered(Segment::Device, "device", number),
            ["chain", number] => numbered(Segment::Chain, "chain", number),
            ["return", which] => match which.as_bytes() {
                [letter @ b'a'..=b'z'] => Ok(Segment::Return(usize::from(letter - b'a') + 1)),
                _ => numbered(Segment::Return, "return", which),
            },
            ["bar", position] | [position]
                if is_position(position) && (words.len() == 2 || position.contains('|')) =>
            {
                Ok(Segment::Bar(lower))
            }
            _ => Ok(Segment::Name(text.to_owned())),
        }
    }
}

fn is_position(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || "|.,-".contains(c))
}

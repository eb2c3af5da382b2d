//! A way of doing something, in a form that fits any track of any set.

use serde::{Deserialize, Serialize};
use setwright_critic::counted;
use setwright_music::{Beats, Meter, notation};
use setwright_plan::{Amount, Drawing, Request};
use setwright_set::{DeviceKind, Refusal};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Technique {
    pub name: String,
    #[serde(default)]
    pub notes: String,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Where it was taken from.
    #[serde(default)]
    pub origin: String,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Chain(Vec<SavedDevice>),
    /// In notation, counted in 4/4.
    Pattern {
        notes: String,
        beats: f64,
    },
    /// The points count from the first bar of wherever it is replayed.
    Automation {
        parameter: String,
        points: String,
    },
    /// On the track, or on its device of this name.
    Value {
        device: Option<String>,
        name: String,
        value: String,
        is_relative: bool,
    },
    /// A named move, which is searched for afresh.
    Move(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedDevice {
    pub class: String,
    pub name: String,
    pub kind: DeviceKind,
    /// Each parameter with the text that it displays.
    pub settings: Vec<(String, String)>,
}

impl Technique {
    pub fn kind(&self) -> &'static str {
        match &self.parts[..] {
            [Part::Chain(_)] => "chain",
            [Part::Pattern { .. }] => "pattern",
            [Part::Automation { .. }, ..] => "automation",
            _ => "move",
        }
    }

    /// What the journal calls a change that replays it.
    pub fn subject(&self) -> String {
        format!("technique {}", self.name)
    }

    pub fn summary(&self) -> String {
        let part = |part: &Part| match part {
            Part::Chain(devices) => {
                devices.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(" > ")
            }
            Part::Pattern { notes, beats } => {
                let count =
                    notation::parse(notes, Meter::COMMON, &[]).map_or(0, |notes| notes.len());
                format!("{} over {beats} beats", counted(count, "note"))
            }
            Part::Automation { parameter, points } => {
                format!("{parameter} in {}", counted(points.split(';').count(), "point"))
            }
            Part::Value { device, name, value, is_relative } => {
                let owner = device.as_ref().map_or(String::new(), |device| format!("{device} "));
                format!("{owner}{name} {} {value}", if *is_relative { "by" } else { "to" })
            }
            Part::Move(name) => format!("the move {name}"),
        };
        setwright_critic::listed(&self.parts.iter().map(part).collect::<Vec<_>>(), 6)
    }
}

impl Part {
    /// `target` is a track, or a clip or a place on `track`. Nothing for a chain or a move, which
    /// need more than a request.
    pub fn request(
        &self,
        name: &str,
        target: &str,
        track: &str,
    ) -> Result<Option<Request>, Refusal> {
        Ok(Some(match self {
            Part::Chain(_) | Part::Move(_) => return Ok(None),
            Part::Pattern { notes, beats } => {
                if !(0.25..=Beats::LIMIT.0).contains(beats) {
                    return Err(Refusal::invalid(format!(
                        "its pattern cannot be {beats} beats long"
                    ))
                    .then("Save it again."));
                }
                let notes = notation::parse(notes, Meter::COMMON, &[])?;
                Request::Clip {
                    at: target.to_owned(),
                    name: name.to_owned(),
                    notes,
                    cycle: Beats(*beats),
                    length: Beats(*beats),
                }
            }
            Part::Automation { parameter, points } => Request::Draw(Box::new(Drawing {
                target: target.to_owned(),
                parameter: Some(parameter.clone()),
                points: Some(points.clone()),
                ..Drawing::default()
            })),
            Part::Value { device, name, value, is_relative } => Request::Set {
                target: device
                    .as_ref()
                    .map_or(track.to_owned(), |device| format!("{track}/{device:?}")),
                name: name.clone(),
                amount: if *is_relative {
                    Amount::By(value.clone())
                } else {
                    Amount::To(value.clone())
                },
            },
        }))
    }

    /// With its points moved later by so many bars, or earlier.
    pub fn shifted(self, bars: i64) -> Part {
        let Part::Automation { parameter, points } = self else { return self };
        let point = |text: &str| {
            let moved = text.trim().split_once('|').and_then(|(bar, rest)| {
                Some(format!("{}|{rest}", bar.parse::<i64>().ok()?.saturating_add(bars)))
            });
            moved.unwrap_or_else(|| text.trim().to_owned())
        };
        Part::Automation {
            parameter,
            points: points.split([';', '\n']).map(point).collect::<Vec<_>>().join("; "),
        }
    }
}

//! Why something was not done, in a form that a program can act on and a person can read.

use std::fmt;

use serde::{Deserialize, Serialize};
use setwright_music::ParseError;

use crate::{Id, Need, Set, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    NotFound,
    Ambiguous,
    InvalidArgument,
    Unsupported,
    Stale,
    KeyConflict,
    JournalUnavailable,
    Busy,
    TooLarge,
    NoEvidence,
    NeedsConfirmation,
    Cancelled,
    /// Live raised an error.
    LiveError,
    /// Live took the write without complaint, but reads back something else.
    NotVerified,
    /// Live stopped answering after a write was sent.
    NoReply,
    /// A fault of Setwright's own.
    Internal,
    NoState,
    StaleState,
    UpgradeRequired,
    ProtocolMismatch,
    AmbiguousBridge,
    /// An agent may not do it while the producer performs.
    PerformanceMode,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: Code,
    pub message: String,
    pub next_step: Option<String>,
}

impl Refusal {
    pub fn new(code: Code, message: impl Into<String>) -> Refusal {
        Refusal { code, message: message.into(), next_step: None }
    }

    pub fn invalid(message: impl Into<String>) -> Refusal {
        Refusal::new(Code::InvalidArgument, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Refusal {
        Refusal::new(Code::Unsupported, message)
    }

    /// For something that only a later Live can do.
    pub fn needs_live(what: &str, first: Version, this: Version) -> Refusal {
        Refusal::unsupported(format!("{what} needs Live {first} or later, and this is {this}"))
    }

    /// Offers the candidates that are near what was asked for, or else the first few.
    pub fn not_found<'a>(
        message: impl Into<String>,
        wanted: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Refusal {
        const SHOWN: usize = 16;
        let candidates: Vec<&str> =
            candidates.into_iter().filter(|name| !name.is_empty()).collect();
        let near = setwright_music::near_matches(wanted, candidates.iter().copied());
        let refusal = Refusal::new(Code::NotFound, message);
        match candidates.len() {
            0 => refusal,
            _ if !near.is_empty() => refusal.then(format!("Did you mean: {}?", near.join(", "))),
            1..=SHOWN => refusal.then(format!("Choose from: {}.", candidates.join(", "))),
            count => refusal.then(format!(
                "Choose from: {} and {} more.",
                candidates[..SHOWN].join(", "),
                count - SHOWN
            )),
        }
    }

    pub fn then(self, next_step: impl Into<String>) -> Refusal {
        Refusal { next_step: Some(next_step.into()), ..self }
    }

    /// Says where in the request the cause lies.
    pub fn at(self, place: &str) -> Refusal {
        Refusal { message: format!("{place}: {}", self.message), ..self }
    }
}

impl From<ParseError> for Refusal {
    fn from(error: ParseError) -> Refusal {
        let code = if error.is_too_large() { Code::TooLarge } else { Code::InvalidArgument };
        Refusal::new(code, error.to_string())
    }
}

/// Why a pure function gave no answer: it never can, or it can once more of the Set is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Blocked {
    Refused(Refusal),
    Needs(Vec<Need>),
}

impl<T: Into<Refusal>> From<T> for Blocked {
    fn from(refusal: T) -> Blocked {
        Blocked::Refused(refusal.into())
    }
}

impl Need {
    pub fn blocked(self) -> Blocked {
        Blocked::Needs(vec![self])
    }
}

impl Blocked {
    /// Says where in the request a refusal's cause lies.
    pub fn at(self, place: &str) -> Blocked {
        match self {
            Blocked::Refused(refusal) => refusal.at(place).into(),
            needs => needs,
        }
    }

    /// The refusal to give when nothing more can be read.
    pub fn unmet(self, set: &Set) -> Refusal {
        let need = match self {
            Blocked::Refused(refusal) => return refusal,
            Blocked::Needs(needs) => needs.into_iter().next(),
        };
        let (part, id) = match need {
            Some(Need::Parameter(id, name)) if set.is_saved() => {
                let device = set.address(&id);
                return Refusal::unsupported(format!("the file gives no range for `{name}` of {device}, and a value outside it can crash Live"))
                    .then("Open the set in Live, and leave `set_file` out.");
            }
            Some(Need::Member(..)) if set.is_saved() => {
                return Refusal::unsupported(
                    "only a running Live has the menu or list that this needs",
                )
                .then("Open the set in Live, and leave `set_file` out.");
            }
            Some(Need::Object(id)) if set.object(&id).is_none() => {
                return Refusal::new(Code::NotFound, format!("nothing in this set has the id {id}"))
                    .then("An id lasts until its object is deleted or Live opens another set; read_set gives the present ones.");
            }
            Some(Need::Mixer(id)) => ("mixer", id),
            Some(Need::Clips(id)) => ("clips", id),
            Some(Need::Notes(id)) => ("notes", id),
            Some(Need::Parameters(id) | Need::Parameter(id, _)) => ("parameters", id),
            Some(Need::Member(id, path)) => {
                return Refusal::new(
                    Code::LiveError,
                    format!("Live would not give `{path}` of {}", set.address(&id)),
                );
            }
            Some(Need::Lane(_)) => {
                return Refusal::unsupported("Live shows an automation lane only by moving the playhead, so playback must be stopped")
                    .then("Stop with control_playback, then try again.");
            }
            Some(Need::Devices(id) | Need::Object(id) | Need::Contents(id)) => ("contents", id),
            _ => ("tracks", Id::song()),
        };
        match set.object(&id) {
            Some(_) if set.is_saved() => Refusal::unsupported(format!(
                "the saved set does not show the {part} of {}",
                set.address(&id)
            ))
            .then("Open the set in Live, and leave `set_file` out."),
            Some(_) => Refusal::new(
                Code::LiveError,
                format!("the {part} of {} could not be read", set.address(&id)),
            )
            .then("Try again."),
            None => Refusal::invalid(format!(
                "the {part} of something that this same change makes are not known yet"
            ))
            .then("Apply that part first."),
        }
    }
}

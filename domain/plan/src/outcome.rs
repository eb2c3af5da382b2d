//! What a caller is told about a write. The journal stores it, to answer a repeated key.

use std::fmt;

use serde::{Deserialize, Serialize};
use setwright_set::{Code, Id, Refusal, Set};

use crate::{Conflict, Risk};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub outcome: Outcome,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// The saved set that was written, or would be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub edits: Vec<Line>,
    pub conflicts: Vec<Conflict>,
    pub at_risk: Vec<Risk>,
    pub remarks: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<crate::Evidence>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub kind: OutcomeKind,
    pub code: Option<Code>,
    /// Nothing when nobody can tell.
    pub applied: Option<bool>,
    pub verified: bool,
    pub side_effects: Vec<String>,
    pub next_step: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutcomeKind {
    Previewed,
    Applied,
    Refused,
    Failed,
    Indeterminate,
}

/// One before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub target: String,
    pub id: String,
    pub name: String,
    pub before: String,
    pub after: String,
}

impl Line {
    /// As it reads while nothing has been written.
    pub fn foreseen(&self) -> String {
        let Line { target, id, before, after, .. } = self;
        match (before.as_str(), after.as_str()) {
            ("none", _) if self.is_of_a_whole_object() => {
                format!("{target}: would add {after} {id}")
            }
            (_, "none") if self.is_of_a_whole_object() => {
                format!("{target}: would delete {before}")
            }
            _ => self.to_string(),
        }
    }

    fn is_of_a_whole_object(&self) -> bool {
        ["track", "scene", "locator", "clip", "device", "chain"].contains(&self.name.as_str())
    }

    /// About an object, at the address that it has in `set`.
    pub(crate) fn about(
        set: &Set,
        id: &Id,
        name: impl Into<String>,
        before: impl Into<String>,
        after: impl Into<String>,
    ) -> Line {
        Line {
            target: set.address(id),
            id: id.to_string(),
            name: name.into(),
            before: before.into(),
            after: after.into(),
        }
    }
}

impl Receipt {
    pub fn new(kind: OutcomeKind, message: impl Into<String>) -> Receipt {
        let applied = (kind != OutcomeKind::Indeterminate).then_some(kind == OutcomeKind::Applied);
        Receipt {
            outcome: Outcome {
                kind,
                code: None,
                applied,
                verified: applied == Some(true),
                side_effects: Vec::new(),
                next_step: None,
            },
            message: message.into(),
            change: None,
            plan: None,
            file: None,
            edits: Vec::new(),
            conflicts: Vec::new(),
            at_risk: Vec::new(),
            remarks: Vec::new(),
            evidence: Vec::new(),
            data_source: None,
        }
    }

    /// A write that did not come to pass, or may not have, for this reason.
    pub fn because(kind: OutcomeKind, Refusal { code, message, next_step }: Refusal) -> Receipt {
        let mut receipt = Receipt::new(kind, message);
        (receipt.outcome.code, receipt.outcome.next_step) = (Some(code), next_step);
        receipt
    }
}

impl From<Refusal> for Receipt {
    fn from(refusal: Refusal) -> Receipt {
        Receipt::because(OutcomeKind::Refused, refusal)
    }
}

impl From<Refusal> for Box<Receipt> {
    fn from(refusal: Refusal) -> Box<Receipt> {
        Box::new(refusal.into())
    }
}

impl fmt::Display for OutcomeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Line { target, id, name, before, after } = self;
        let is_whole_object = self.is_of_a_whole_object();
        match (before.as_str(), after.as_str()) {
            ("none", _) if is_whole_object => write!(f, "{target}: added {after} {id}"),
            (_, "none") if is_whole_object => write!(f, "{target}: deleted {before}"),
            ("", _) if name == "call" => write!(f, "{target}: {after}"),
            _ => write!(f, "{target}: {name} {before} -> {after}"),
        }
    }
}

//! What a caller asks for, in their own words. Nothing here has met the Set yet.

use serde::Serialize;
use setwright_music::reshape::Options;
use setwright_music::{Beats, Note, Span};
use setwright_set::{Id, Loadable, Sample, Scope, Set, Sound, Value};

use crate::Argument;

/// One item of a writing tool's arguments. Addresses, values and lengths are text as typed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Request {
    Create {
        kind: NewKind,
        name: Option<String>,
        at: Option<String>,
        length: Option<String>,
    },
    Set {
        target: String,
        name: String,
        amount: Amount,
    },
    Copy {
        from: String,
        to: Option<String>,
        is_move: bool,
        length: Option<String>,
    },
    Delete {
        target: String,
    },
    Notes {
        target: String,
        notes: String,
        replace: bool,
        range: Option<String>,
    },
    Reshape {
        target: String,
        pitch: Option<String>,
        range: Option<String>,
        options: Box<Options>,
    },
    Load {
        target: String,
        what: Loadable,
        placing: Option<Placing>,
    },
    Import {
        sample: Sound,
        name: Option<String>,
        at: String,
        length: Option<String>,
    },
    Draw(Box<Drawing>),
    Transport {
        action: Transport,
        target: Option<String>,
    },
    /// A new MIDI clip that loops over `cycle`, and on the timeline lasts for `length`.
    Clip {
        at: String,
        name: String,
        notes: Vec<Note>,
        cycle: Beats,
        length: Beats,
    },
    /// New notes for a clip. Those that it has move to after its end, where they lose nothing.
    Exchange {
        clip: Id,
        notes: Vec<Note>,
    },
    /// A MIDI file, as it was read.
    Score {
        target: String,
        name: String,
        score: Box<Set>,
        warnings: Vec<String>,
    },
    /// Raises or lowers a track by so many dB, with any automation of its fader.
    Trim {
        track: Id,
        db: f64,
    },
    /// Moves an Arrangement clip, unless another is in the way.
    Nudge {
        clip: Id,
        by: Beats,
    },
    /// Raises or lowers a track's Arrangement clips within a span, splitting them at its ends.
    /// Nothing switches them off.
    Ride {
        track: Id,
        span: Span,
        db: Option<f64>,
    },
    /// The devices that this plan has put on a track are on only within a span.
    Confine {
        track: Id,
        span: Span,
    },
    /// The plan's faders wait for the next bar, and glide there.
    OnTheBar,
    Relink {
        lost: Sample,
        found: Sample,
    },
    /// Something to tell the caller along with the plan.
    Remark(String),
    Evidence(crate::Evidence),
    /// So that what the plan puts on the timeline is heard.
    BackToArrangement,
    /// Any member of Live's API, by its path from the target.
    SetMember {
        target: String,
        member: String,
        value: Value,
    },
    CallMember {
        target: String,
        member: String,
        arguments: Vec<Argument>,
    },
}

/// Where a sound goes when the target is a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Placing {
    Before,
    After,
    Replace,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Drawing {
    pub target: String,
    pub parameter: Option<String>,
    pub range: Option<String>,
    pub points: Option<String>,
    pub curve: Option<String>,
    pub recipe: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub rate: Option<String>,
    pub source: Option<String>,
    pub seed: Option<u64>,
}

/// The parts of the transport that can change the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Transport {
    Record,
    CaptureMidi,
    Tap,
    Undo,
    Redo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum NewKind {
    MidiTrack,
    AudioTrack,
    ReturnTrack,
    Scene,
    MidiClip,
    Locator,
    TakeLane,
    Chain,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Amount {
    To(String),
    By(String),
}

impl Request {
    pub fn set_to(target: impl Into<String>, name: &str, value: impl Into<String>) -> Request {
        Request::Set {
            target: target.into(),
            name: name.to_owned(),
            amount: Amount::To(value.into()),
        }
    }

    /// Widens a scope to what this request will probably need.
    pub fn expect(&self, scope: &mut Scope) {
        match self {
            Request::Create { at, .. } => at.iter().for_each(|at| scope.expect(at, false)),
            Request::SetMember { .. }
            | Request::CallMember { .. }
            | Request::Transport {
                action:
                    Transport::Record | Transport::CaptureMidi | Transport::Undo | Transport::Redo,
                ..
            } => scope.add_everything(),
            Request::Set { target, name, .. } => scope.expect_value(target, name),
            Request::Import { at, .. } => scope.expect(at, false),
            Request::Clip { at, .. } | Request::Score { target: at, .. } => scope.expect(at, true),
            Request::Load { target, .. } => scope.expect(&format!("{target}/device 1"), false),
            Request::Draw(drawing) => scope.expect(&drawing.target, true),
            Request::Transport { action: Transport::Tap, .. }
            | Request::Trim { .. }
            | Request::Nudge { .. }
            | Request::Ride { .. }
            | Request::Confine { .. }
            | Request::OnTheBar
            | Request::Exchange { .. }
            | Request::Relink { .. }
            | Request::Evidence(_)
            | Request::BackToArrangement
            | Request::Remark(_) => {}

            Request::Copy { from, to, .. } => {
                [from].into_iter().chain(to).for_each(|address| scope.expect(address, true))
            }
            Request::Delete { target }
            | Request::Notes { target, .. }
            | Request::Reshape { target, .. } => scope.expect(target, true),
        }
    }
}

//! Requests to Plans, their inverses, and the verdict on a read-back.
//!
//! A Plan is a list of [`Edit`]s, each with the state before and after, so each can be checked
//! against a Set and turned round. Nothing here knows how an edit reaches Live.

mod act;
mod align;
mod claims;
mod compare;
mod compile;
mod describe;
mod difference;
mod draft;
mod edit;
mod effects;
mod evidence;
mod gesture;
mod health;
mod links;
mod meanwhile;
mod notes;
mod obstacles;
mod outcome;
mod ownership;
mod performance;
mod plan;
mod rebuild;
mod request;
mod revert;
mod sampling;
pub mod saved;
mod thing;
mod verify;

pub use act::{Act, Argument, Call};
pub use claims::{Claim, Claims};
pub use compare::{compare, shows_alike};
pub use compile::{
    Automatable, AutomationReading, COMPOUNDS, Context, Knob, RECIPE_NAMES, SELECTED_NOTES,
    automatable, compile, compile_unnumbered, knob, pads, read_automation,
};
pub use difference::{Aspect, Difference, differences};
pub use edit::{Edit, Origin, scratch_id};
pub use effects::effects;
pub use evidence::Evidence;
pub use gesture::Gesture;
pub use health::ailments;
pub use links::automates_send;
pub use meanwhile::as_written;
pub use notes::NoteChange;
pub use obstacles::Conflict;
pub use outcome::{Line, Outcome, OutcomeKind, Receipt};
pub use ownership::Risk;
pub use performance::disturbance;
pub use plan::Plan;
pub use rebuild::{Means, Supplies, Wants};
pub use request::{Amount, Drawing, NewKind, Placing, Request, Transport};
pub use revert::{Backlog, Revert, on_track, revert};
pub use sampling::{lane_probe, stair};
pub use thing::{Placement, Seat, Thing};
pub use verify::{Verdict, verify};

//! Requests to Plans, their inverses, and the verdict on a read-back.
//!
//! A Plan is a list of [`Edit`]s, each with the state before and after, so each can be checked
//! against a Set and turned round. Nothing here knows how an edit reaches Live.

mod act;
mod align;
mod claims;
mod compare;
mod compile;
mod difference;
mod draft;
mod edit;
mod effects;
mod evidence;
mod health;
mod lanes;
mod notes;
mod obstacles;
mod outcome;
mod ownership;
mod performance;
mod rebuild;
mod request;
mod revert;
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
pub use edit::{Edit, Origin, Plan, lane_probe, scratch_id, stair};
pub use effects::effects;
pub use evidence::Evidence;
pub use health::ailments;
pub use notes::NoteChange;
pub use obstacles::{Conflict, automates_send};
pub use outcome::{Line, Outcome, OutcomeKind, Receipt};
pub use ownership::Risk;
pub use performance::disturbance;
pub use rebuild::{Means, Supplies, Wants};
pub use request::{Amount, Drawing, NewKind, Placing, Request, Transport};
pub use revert::{Backlog, Revert, revert};
pub use thing::{Placement, Seat, Thing};
pub use verify::{Verdict, verify};

//! Parts, forms and whole projects, fitted to a Set. `docs/composing.md` gives the rules.
//!
//! Everything here is a function of the Set, the order and its seed.

mod brief;
mod chairs;
mod generators;
mod grid;
mod habits;
mod part;
pub mod parts;
mod project;
mod song;
mod style;
mod vary;

use serde::Serialize;
use setwright_plan::{Context, Request};
use setwright_set::Blocked;

pub use brief::Brief;
pub use chairs::Chair;
pub use habits::{Habits, OwnForm};
pub use part::{PartOrder, parse_amount};
pub use project::{ProjectOrder, Rig};
pub use song::{Outline, Row, Shape, SongOrder, Transitions};
pub use style::Style;

#[derive(Clone, Debug, Serialize)]
pub enum Order {
    Part(PartOrder),
    Song(SongOrder),
    Project(ProjectOrder),
}

impl Order {
    /// The set must have every mixer, clip, note and device.
    pub fn steps(&self, context: &Context) -> Result<Vec<Vec<Request>>, Blocked> {
        match self {
            Order::Part(part) => Ok(vec![part.requests(context.set)?]),
            Order::Song(song) => Ok(vec![song.requests(context.set, context.version)?]),
            Order::Project(project) => project.steps(context),
        }
    }
}

/// A seed for one use, so that parts with the same seed do not move in step.
fn dice(seed: u64, purpose: &str) -> setwright_music::Dice {
    let mixed =
        purpose.bytes().fold(seed, |sum, byte| sum.wrapping_mul(257).wrapping_add(byte.into()));
    setwright_music::Dice::new(mixed)
}

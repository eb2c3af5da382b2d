//! What a producer's old sets hold, and what they say together.
//!
//! A project is the unit of evidence: it counts once, however many versions and backups it has.
//! `docs/archive.md` gives the rules.

pub mod chains;
mod figures;
mod filter;
pub mod forms;
mod names;
pub mod palette;
pub mod playing;
mod project;
mod survey;
pub mod uses;

use setwright_set::{Code, Refusal};

pub use figures::{Counted, Spread};
pub use filter::Filter;
pub use names::{name_key, role_named, roles};
pub use project::{Entry, FileKind, Project, loose_name, projects};
pub use survey::{SampleUse, Survey};

/// A habit is what shows in at least this many projects.
pub const FEWEST_PROJECTS: usize = 3;

fn require_evidence(count: usize, of: usize, having: &str) -> Result<(), Refusal> {
    if count >= FEWEST_PROJECTS {
        return Ok(());
    }
    let message = format!(
        "{count} of {of} projects have {having}, and it takes {FEWEST_PROJECTS} to show a habit"
    );
    Err(Refusal::new(Code::NoEvidence, message)
        .then("Scan more projects with manage_engine, or ask about one by `name`."))
}

//! Findings about a Set, with their evidence and fixes.
//!
//! The audit reads and never listens. Whatever was not read is listed as not checked, and is
//! never taken for empty. `docs/audit.md` gives its rules, and `docs/critics.md` those of [`ear`]
//! and [`arrangement`].

pub mod arrangement;
mod coverage;
pub mod ear;
mod fill;
mod finding;
mod gaps;
mod harmony;
mod length;
mod mention;
pub mod moves;
pub mod music;
mod part;
mod role;
mod samples;
mod silence;
mod structure;
mod unused;
mod wiring;

use std::collections::BTreeSet;

use setwright_set::{Id, Sample, Set, Track};

pub use finding::{Finding, Kind, listed};
pub use gaps::track_gaps;
pub use harmony::audit_harmony;
pub use length::looping;
pub use mention::{mentioned, put_first};
use part::Song;
pub use role::{Casting, Role, castings, role_in};
pub use setwright_music::counted;
pub use silence::gates;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The length that the song is meant to have. Without it, locators are the measure.
    pub expected_bars: Option<f64>,
    /// The samples whose files were looked for and not found; `None` if nobody looked.
    pub missing_samples: Option<BTreeSet<Sample>>,
    /// What is wrong with a saved set's structure.
    pub breaches: Vec<setwright_als::Breach>,
    /// The tracks that were asked about, each of which keeps a finding of its own.
    pub named: Vec<Id>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// Most important first.
    pub findings: Vec<Finding>,
    /// What was measured, whether or not it is wrong.
    pub readings: Vec<String>,
    pub not_checked: Vec<String>,
}

pub fn audit(set: &Set, options: &Options) -> Report {
    let mut report = examine(set, options);
    samples::fold(set, options.missing_samples.as_ref(), &mut report.findings);
    silence::fold(set, &options.named, &mut report.findings);
    finding::rank(&mut report.findings);
    report.readings.extend(looping(set, set.arrangement_end()));
    report
}

/// The findings that concern one track, or the tracks of a group.
pub fn audit_track(set: &Set, options: &Options, track: &Id) -> Report {
    let wanted: Vec<&Id> = set.members(track).map(|member| &member.id).chain([track]).collect();
    let mut report = examine(set, options);
    report.findings.retain(|finding| finding.tracks.iter().any(|id| wanted.contains(&id)));
    silence::fold(set, &options.named, &mut report.findings);
    finding::rank(&mut report.findings);
    report
}

fn examine(set: &Set, options: &Options) -> Report {
    let song = Song::new(set);
    let mut report = Report { not_checked: unread(set), ..Report::default() };
    structure::check(set, &options.breaches, &mut report);
    silence::check(&song, &mut report);
    samples::check(set, options.missing_samples.as_ref(), &mut report);
    gaps::check(&song, &mut report);
    length::check(&song, options.expected_bars, &mut report);
    unused::check(&song, &mut report);
    report
}

fn unread(set: &Set) -> Vec<String> {
    let lacking = |what: &str, is_read: fn(&Track) -> bool| {
        let tracks = set.tracks.iter().filter(|track| track.kind.holds_clips() && !is_read(track));
        let names: Vec<String> = tracks.map(|track| set.address(&track.id)).collect();
        (!names.is_empty()).then(|| {
            format!("{what} of {} (not read): {}", counted(names.len(), "track"), listed(&names, 3))
        })
    };
    let lines = [
        lacking("clips", |track| track.clips.is_read()),
        lacking("notes", |track| track.clips.seen().iter().all(|clip| clip.notes.is_read())),
        lacking("devices", |track| track.devices.is_read()),
        lacking("mixer", |track| track.sends.is_read()),
        lacking("routing", |track| track.input.is_read() && track.output.is_read()),
    ];
    lines.into_iter().flatten().collect()
}

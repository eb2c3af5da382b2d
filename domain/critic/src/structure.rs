//! What in a saved set's structure Live is reported to refuse, by rule and track.

use std::collections::BTreeMap;

use setwright_als::Breach;
use setwright_set::Set;

use crate::Report;
use crate::finding::{Finding, Kind, Rank, listed};

const FIX: &str =
    "go back to a version in the project's Backup folder, or undo whatever tool edited this file";

pub fn check(set: &Set, breaches: &[Breach], report: &mut Report) {
    let mut alike: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for Breach { rule, track, detail } in breaches {
        alike.entry((rule, track)).or_default().push(detail.clone());
    }
    for ((rule, name), details) in alike {
        let track = set
            .tracks
            .iter()
            .find(|track| Some(&track.name) == name.as_ref())
            .map(|track| &track.id);
        let target = track.map_or("song".to_owned(), |track| set.address(track));
        let evidence = format!(
            "{rule} ({}); people report that Live refuses such a file",
            listed(&details, 3)
        );
        let finding = Finding::new(Kind::Structure, Rank::Structure, target, evidence, FIX);
        report.findings.push(Finding { tracks: track.into_iter().cloned().collect(), ..finding });
    }
}

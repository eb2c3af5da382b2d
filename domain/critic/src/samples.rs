//! Samples whose files are gone, by the track that needs them.

use std::collections::BTreeSet;

use setwright_music::quote;
use setwright_set::{Id, Sample, SampleBase, Set, Track};

use crate::Report;
use crate::counted;
use crate::finding::{Finding, Kind, Rank, listed};

const MOST_ALIKE: usize = 4;
const FIX: &str = "locate them in Live with File > Manage Files";

pub fn check(set: &Set, missing: Option<&BTreeSet<Sample>>, report: &mut Report) {
    let Some(missing) = missing else {
        return report
            .not_checked
            .push("missing samples: the files were not looked for".to_owned());
    };
    report.findings.extend(set.tracks.iter().filter_map(|track| on_track(set, track, missing)));
    let in_library = |sample: &Sample| matches!(sample.relative, Some((SampleBase::Library, _)));
    let count = set.samples().into_iter().filter(in_library).count();
    report.not_checked.extend((count > 0).then(|| {
        format!(
            "{} from Live's packs and libraries, which Live finds by itself",
            counted(count, "sample")
        )
    }));
}

/// A project that was moved loses samples on every track, which is one problem.
pub fn fold(set: &Set, missing: Option<&BTreeSet<Sample>>, findings: &mut Vec<Finding>) {
    let is_alike = |finding: &Finding| finding.kind == Kind::MissingSample;
    if findings.iter().filter(|finding| is_alike(finding)).count() <= MOST_ALIKE {
        return;
    }
    let tracks: Vec<Id> = findings
        .extract_if(.., |finding| is_alike(finding))
        .flat_map(|finding| finding.tracks)
        .collect();
    let addresses: Vec<String> = tracks.iter().map(|track| set.address(track)).collect();
    let names: Vec<String> =
        missing.into_iter().flatten().map(|sample| quote(&sample.name)).collect();
    let evidence = format!(
        "{} not found ({}), on {}: {}",
        counted(names.len(), "sample"),
        listed(&names, 2),
        counted(tracks.len(), "track"),
        listed(&addresses, 3)
    );
    let fix = format!("{FIX}; a track as focus lists its own");
    findings.push(Finding {
        tracks,
        ..Finding::new(Kind::MissingSample, Rank::MissingSample, "song".to_owned(), evidence, fix)
    });
}

fn on_track(set: &Set, track: &Track, missing: &BTreeSet<Sample>) -> Option<Finding> {
    let of_clips = track.clips.seen().iter().map(|clip| clip.sample.as_slice());
    let of_devices = track.all_devices().map(|device| device.samples.as_slice());
    let mut lost = BTreeSet::new();
    let mut users = Vec::new();
    for (noun, holders) in
        [("clip", of_clips.collect::<Vec<_>>()), ("device", of_devices.collect())]
    {
        let is_lost = |sample: &&Sample| missing.contains(sample);
        lost.extend(holders.iter().copied().flatten().filter(is_lost));
        let count =
            holders.iter().filter(|samples| samples.iter().any(|sample| is_lost(&sample))).count();
        if count > 0 {
            users.push(counted(count, noun));
        }
    }
    if lost.is_empty() {
        return None;
    }
    let names: Vec<String> = lost.iter().map(|sample| quote(&sample.name)).collect();
    let evidence = format!(
        "{} not found, used by {}: {}",
        counted(names.len(), "sample"),
        users.join(" and "),
        listed(&names, 2)
    );
    let finding = Finding::new(
        Kind::MissingSample,
        Rank::MissingSample,
        set.address(&track.id),
        evidence,
        FIX,
    );
    Some(Finding { tracks: vec![track.id.clone()], ..finding })
}

//! Notes outside the key, parts that rub, and faults of voice leading. Any of them may be meant.

use std::collections::BTreeMap;

use setwright_music::{Beats, Note};
use setwright_set::{Set, Track};
use setwright_theory::spelled;
use setwright_theory::voices::{Fault, clashes, faults};

use crate::Report;
use crate::counted;
use crate::finding::{Finding, Kind, Rank, listed};
use crate::music::{Passage, players, tonality};

const BARS_SHOWN: usize = 8;

pub fn audit_harmony(set: &Set) -> Report {
    let mut all = players(set);
    let (tonality, mut report) = (tonality(set, &all), Report::default());
    all.retain(|player| player.is_pitched());
    report.not_checked.extend(tonality.is_none().then(|| {
        "notes outside the key: too few notes show one, and the scale is not set".to_owned()
    }));
    report.not_checked.push("audio clips, which have no notes".to_owned());
    for passage in Passage::all(set) {
        let parts: Vec<(&Track, Vec<Note>)> = all
            .iter()
            .map(|player| (player.track, passage.notes(player.track)))
            .filter(|(_, notes)| !notes.is_empty())
            .collect();
        let mut add = |kind, tracks: &[&Track], lead: String, found: Vec<Fault>, fix: &str| {
            report.findings.extend(finding(set, &passage, kind, tracks, lead, &found, fix))
        };
        for (index, (track, notes)) in parts.iter().enumerate() {
            if let Some(scale) = tonality.as_ref().map(|tonality| tonality.scale) {
                let outside = notes.iter().filter(|note| !scale.contains(note.pitch));
                let outside: Vec<Fault> = outside
                    .map(|note| Fault {
                        at: note.start,
                        kind: "",
                        detail: spelled(note.pitch, Some(scale)).to_owned(),
                    })
                    .collect();
                let lead = format!(
                    "{} of {} outside {} {}",
                    outside.len(),
                    counted(notes.len(), "note"),
                    spelled(scale.root, Some(scale)),
                    scale.name
                );
                add(
                    Kind::OutOfKey,
                    &[track],
                    lead,
                    outside,
                    "if not meant, fit them to the scale with reshape_notes",
                );
            }
            let mut by_kind: BTreeMap<&str, Vec<Fault>> = BTreeMap::new();
            faults(notes)
                .into_iter()
                .for_each(|fault| by_kind.entry(fault.kind).or_default().push(fault));
            for (kind, found) in by_kind {
                add(
                    Kind::VoiceLeading,
                    &[track],
                    format!("{kind}, {}", counted(found.len(), "time")),
                    found,
                    "if not meant, compose_part with these chords voices them smoothly",
                );
            }
            for (other, against) in &parts[index + 1..] {
                let found = clashes(notes, against);
                let lead = format!(
                    "{} a semitone or a minor ninth from {}",
                    counted(found.len(), "held note"),
                    set.address(&other.id)
                );
                add(
                    Kind::Clash,
                    &[track, other],
                    lead,
                    found,
                    "if not meant, move or shorten one of each pair with write_notes",
                );
            }
        }
    }
    report
        .findings
        .sort_by_key(|finding| Kind::OF_HARMONY.iter().position(|kind| *kind == finding.kind));
    report
}

fn finding(
    set: &Set,
    passage: &Passage,
    kind: Kind,
    tracks: &[&Track],
    lead: String,
    found: &[Fault],
    fix: &str,
) -> Option<Finding> {
    let meters = set.meter_map();
    let (place, bar): (String, &dyn Fn(Beats) -> i64) = match passage {
        Passage::Timeline(span) => {
            (String::new(), &|time| meters.bar_at(span.start + time + Beats(1e-3)))
        }
        Passage::Scene(scene, _) => (format!(" of {}", set.address(scene)), &|time| {
            ((time.0 + 1e-3) / set.meter().bar().0) as i64 + 1
        }),
    };
    let mut by_bar: BTreeMap<i64, &str> = BTreeMap::new();
    found.iter().for_each(|fault| _ = by_bar.entry(bar(fault.at)).or_insert(&fault.detail));
    let bars: Vec<String> =
        by_bar.iter().map(|(bar, detail)| format!("{bar} ({detail})")).collect();
    let range = format!("bars {}-{}", by_bar.first_key_value()?.0, by_bar.last_key_value()?.0);
    let evidence = format!(
        "{lead}, in {} {}{place}",
        if bars.len() == 1 { "bar" } else { "bars" },
        listed(&bars, BARS_SHOWN)
    );
    let finding = Finding::new(kind, Rank::Remark, set.address(&tracks[0].id), evidence, fix);
    Some(Finding {
        range: Some(range),
        tracks: tracks.iter().map(|track| track.id.clone()).collect(),
        ..finding
    })
}

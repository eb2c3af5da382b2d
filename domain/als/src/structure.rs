//! The rules of a set's structure that people report Live refusing a file over.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use setwright_music::excerpt;

use crate::error::tag;
use crate::limits::MAX_GROUP_DEPTH;
use crate::parameters::saved_number;
use crate::reader::locate;
use crate::xml::Node;
use crate::{NEWEST_SCHEMA, clips, racks, schema, tracks};

/// The rest are not looked for: a crafted file could have millions.
const MOST_BREACHES: usize = 2000;
const COLOURS: std::ops::Range<i64> = -1..70;
const RANGES: [(&str, f64, f64); 3] =
    [("Volume", 0.0, 1.9953), ("Pan", -1.0, 1.0), ("Tempo", 10.0, 999.0)];
/// Edges that Live itself writes can miss each other by this many beats.
const SLACK: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breach {
    /// The same for every breach of one rule.
    pub rule: String,
    /// The name of the track, or nothing for the set as a whole.
    pub track: Option<String>,
    pub detail: String,
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.rule, self.detail)
    }
}

#[derive(Default)]
struct Survey {
    found: Vec<Breach>,
    track: Option<String>,
    /// The position of the track that each target is on.
    targets: HashMap<i64, usize>,
}

pub(crate) fn breaches(root: Node, song: Node) -> Vec<Breach> {
    let mut survey = Survey::default();
    if let Some(schema) = schema(root).filter(|schema| *schema > NEWEST_SCHEMA) {
        survey.note("saved by a newer Live", format_args!("the format of Live {schema}"));
    }
    let others = ["MainTrack", "MasterTrack", "PreHearTrack"].map(|name| song.child(name));
    let tracks: Vec<Node> = song.list("Tracks").chain(others.into_iter().flatten()).collect();
    let name = |track: &Node| Some(excerpt(&racks::stored_name(*track), 60));
    survey.list_ids(song);
    for part in song.children().filter(|part| !part.name().ends_with("Track")) {
        let inside = part.descendants(|_| !part.is("Tracks")).filter(|_| !part.is("Tracks"));
        [part].into_iter().chain(inside).for_each(|node| survey.element(node, usize::MAX));
    }
    for (position, track) in tracks.iter().enumerate() {
        survey.track = name(track);
        track.descendants(|_| true).for_each(|node| survey.element(node, position));
    }
    let numbers = tracks.iter().filter_map(|track| number(*track)).collect();
    let mut open_groups = Vec::new();
    // Live 12.3 writes freeze slots on a group itself.
    let is_strict =
        root.attribute("MinorVersion").is_some_and(|version| version.starts_with("12.0_124"));
    let (listed, sizes) = (song.list("Tracks").count(), sizes(song));
    for (position, track) in tracks.iter().enumerate() {
        survey.track = name(track);
        survey.references(*track, position, &numbers);
        survey.mixer(*track);
        survey.clips(*track);
        if position < listed {
            survey.grouping(*track, &mut open_groups);
            survey.counts(is_strict, sizes, *track);
        }
    }
    survey.track = None;
    survey.song(song);
    survey.found
}

/// How many returns and scenes there are.
fn sizes(song: Node) -> (usize, usize) {
    let returns = song.list("Tracks").filter(|track| track.is("ReturnTrack")).count();
    (returns, song.list("Scenes").chain(song.list("SceneNames")).count())
}

fn number(node: Node) -> Option<i64> {
    node.attribute("Id")?.parse().ok()
}

/// These share one space of numbers across the whole set.
pub(crate) fn is_target(name: &str) -> bool {
    ["Pointee", "AutomationTarget"].contains(&name)
        || name.ends_with("ModulationTarget")
        || name.starts_with("ControllerTargets.")
}

impl Survey {
    fn note(&mut self, rule: &str, detail: fmt::Arguments) {
        if self.found.len() < MOST_BREACHES {
            let (rule, detail) = (rule.to_owned(), detail.to_string());
            self.found.push(Breach { rule, track: self.track.clone(), detail });
        }
    }

    fn element(&mut self, node: Node, track: usize) {
        let name = node.name();
        if is_target(name) {
            if let Some(id) = number(node).filter(|id| self.targets.insert(*id, track).is_some()) {
                self.note("a repeated pointee id", format_args!("{id}"));
            }
        } else if name == "Color" {
            let text = node.value().unwrap_or_default();
            if !text.is_empty() && !text.parse().is_ok_and(|index| COLOURS.contains(&index)) {
                self.note("a value out of range", format_args!("colour {}", excerpt(&text, 30)));
            }
        } else if name == "ScaleInformation" && node.child("Root").is_some() {
            if let Some(text) = node.text_at("Name").filter(|text| text.parse::<i64>().is_err()) {
                self.note("text in a number's place", format_args!("scale {}", excerpt(&text, 30)));
            }
        } else {
            self.list_ids(node);
        }
    }

    /// In a list every child has an id, so the first tells a list from anything else.
    fn list_ids(&mut self, list: Node) {
        let is_item = |node: Node| !is_target(node.name()) && number(node).is_some();
        if list.children().nth(1).is_none() || !list.children().next().is_some_and(is_item) {
            return;
        }
        let mut seen = HashSet::new();
        if let Some(id) = list.children().filter_map(number).find(|id| !seen.insert(*id)) {
            self.note("a repeated id in one list", format_args!("{id} in {}", tag(list.name())));
        }
    }

    fn references(&mut self, track: Node, position: usize, numbers: &HashSet<i64>) {
        for node in track.descendants(|_| true) {
            if node.is("PointeeId") {
                let id = node.value().and_then(|id| id.parse().ok()).unwrap_or(-1);
                match self.targets.get(&id) {
                    None => self.note("an envelope without a target", format_args!("pointee {id}")),
                    Some(own) if *own != position && *own != usize::MAX => {
                        self.note(
                            "an envelope aimed at another track",
                            format_args!("pointee {id}"),
                        );
                    }
                    Some(_) => {}
                }
            } else if node.is("Target")
                && let Some(target) = node.value()
                && let Some(to) =
                    target.split_once('/').and_then(|(_, to)| tracks::track_number(to))
                && !numbers.contains(&to)
            {
                self.note("a route to a missing track", format_args!("{}", excerpt(&target, 60)));
            }
        }
    }

    fn grouping(&mut self, track: Node, open_groups: &mut Vec<i64>) {
        let group = track.integer_at("TrackGroupId").unwrap_or(-1);
        match open_groups.iter().position(|open| *open == group) {
            Some(depth) => open_groups.truncate(depth + 1),
            None if group < 0 => open_groups.clear(),
            None => self.note("a group that is not open above it", format_args!("group {group}")),
        }
        let opens = track.is("GroupTrack") && open_groups.len() < MAX_GROUP_DEPTH;
        open_groups.extend(number(track).filter(|_| opens));
    }

    fn counts(&mut self, is_strict: bool, (returns, scenes): (usize, usize), track: Node) {
        let lists = [
            ("DeviceChain/Mixer/Sends", returns, "sends", "returns"),
            ("DeviceChain/MainSequencer/ClipSlotList", scenes, "slots", "scenes"),
            ("Slots", scenes, "slots", "scenes"),
        ];
        for (path, wanted, items, owners) in lists {
            let count = track.at(path).map_or(wanted, |list| list.children().count());
            if count != wanted {
                self.note(
                    "a list of the wrong length",
                    format_args!("{count} {items} for {wanted} {owners}"),
                );
            }
        }
        let has_slots = track.list("DeviceChain/FreezeSequencer/ClipSlotList").next().is_some();
        if is_strict && has_slots && track.is("GroupTrack") {
            self.note("freeze slots on a group", format_args!("in Live 12.4"));
        }
    }

    fn mixer(&mut self, track: Node) {
        for (name, least, most) in RANGES {
            let path = format!("DeviceChain/Mixer/{name}/Manual");
            let Some(text) = locate(track, &path).and_then(Node::value) else { continue };
            if !saved_number(&text).is_some_and(|number| (least..=most).contains(&number)) {
                self.note("a value out of range", format_args!("{name} {}", excerpt(&text, 30)));
            }
        }
    }

    fn clips(&mut self, track: Node) {
        let mut spans = Vec::new();
        for clip in track.at(clips::MAIN_SEQUENCER).into_iter().flat_map(clips::arrangement) {
            let times =
                [clip.attribute("Time"), clip.text_at("CurrentStart"), clip.text_at("CurrentEnd")];
            let [Some(time), Some(start), Some(end)] = times.map(|text| saved_number(&text?))
            else {
                self.note("a clip without a time", format_args!("{}", tag(clip.name())));
                continue;
            };
            if end <= start {
                self.note("a clip without length", format_args!("at beat {start}"));
            }
            if (time - start).abs() > SLACK {
                self.note("a clip with two start times", format_args!("beats {time} and {start}"));
            }
            spans.push((start, end));
        }
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        for pair in spans.windows(2).filter(|pair| pair[0].1 > pair[1].0 + SLACK) {
            self.note("clips on top of each other", format_args!("at beat {}", pair[1].0));
        }
    }

    fn song(&mut self, song: Node) {
        let highest = self.targets.keys().max().copied();
        if let Some((next, highest)) = song.integer_at("NextPointeeId").zip(highest)
            && next <= highest
        {
            self.note("NextPointeeId too low", format_args!("{next}, with {highest} in use"));
        }
        let (returns, _) = sizes(song);
        let switches = song.child("SendsPre").map_or(returns, |list| list.children().count());
        if switches != returns {
            self.note(
                "a list of the wrong length",
                format_args!("{switches} SendsPre for {returns} returns"),
            );
        }
    }
}

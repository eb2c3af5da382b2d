//! Every address that is served, for the snapshot of the interface.

use super::order::{Arguments, Fault};
use super::table::KINDS;
use super::{paths, questions};

/// Many addresses are arms of a `match`, so each word in quotes there is tried in each place.
const SOURCES: [&str; 4] = [
    include_str!("ableton.rs"),
    include_str!("actions.rs"),
    include_str!("paths.rs"),
    include_str!("questions.rs"),
];
const INDEXED: &str = "/song/ /main/ /master/ /track/0/ /return/0/ /scene/0/ /track/0/slot/0/ /track/0/clip/0/ /track/0/device/0/";

pub fn addresses() -> impl Iterator<Item = String> {
    let quoted = SOURCES.iter().flat_map(|source| source.split('"').skip(1).step_by(2));
    let is_a_word =
        |word: &&str| word.chars().all(|it| it.is_ascii_lowercase() || "/_".contains(it));
    let mut words: Vec<String> =
        quoted.flat_map(str::split_whitespace).filter(is_a_word).map(str::to_owned).collect();
    words.extend(KINDS.iter().flat_map(|(_, kind)| questions::names(*kind)));
    words.extend(setwright_set::property::ALL.iter().map(|row| row.name.to_owned()));
    words.extend(["send/0", "parameter/0"].map(str::to_owned));
    words.sort();
    words.dedup();

    let objects = KINDS.iter().map(|(name, _)| *name).chain(["view"]);
    let verbs = ["", "get/", "set/", "start_listen/", "stop_listen/"];
    let mut places: Vec<String> =
        objects.flat_map(|object| verbs.map(|verb| format!("/live/{object}/{verb}"))).collect();
    places.extend(INDEXED.split(' ').chain(["", "/live/"]).map(str::to_owned));
    let tried = places.into_iter().flat_map(move |place| {
        words.iter().map(|word| format!("{place}{word}")).collect::<Vec<_>>()
    });
    tried.filter(|address| {
        address.starts_with('/') && paths::orders(address, Arguments(&[]), 1) != Err(Fault::Unknown)
    })
}

//! Which projects use a plug-in, device or sample.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use setwright_set::{Device, PluginFormat, Set, Track, property};

use crate::figures::tally;
use crate::{Counted, Entry, Project, name_key};

const SAMPLE: &str = "sample";
const OTHERS_SHOWN: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    pub key: String,
    pub name: String,
    /// `VST2`, `VST3`, `AU`, `Max`, `device` or `sample`.
    pub format: String,
    /// Each with whether it is frozen.
    pub tracks: Vec<(String, bool)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uses {
    pub projects: Vec<User>,
    /// Presets and Live Clips, which belong to no project's count.
    pub presets: Vec<String>,
    /// Names that hold the one asked for, and are not it.
    pub others: Vec<Counted>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct User {
    pub name: String,
    pub folder: String,
    /// Those that use it, newest first. The fields below are of the first.
    pub sets: Vec<String>,
    pub in_newest_set: bool,
    pub date: String,
    pub tempo: Option<f64>,
    pub key: Option<String>,
    pub formats: BTreeSet<String>,
    pub tracks: Vec<UsingTrack>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsingTrack {
    pub name: String,
    pub frozen: bool,
}

impl Use {
    pub(crate) fn all_in(set: &Set) -> Vec<Use> {
        let mut found: BTreeMap<(&str, &str), Vec<&Track>> = BTreeMap::new();
        for track in &set.tracks {
            let in_clips = track.clips.seen().iter().filter_map(|clip| clip.sample.as_ref());
            let samples = in_clips.chain(track.all_devices().flat_map(|device| &device.samples));
            for name in track
                .all_devices()
                .map(identity)
                .chain(samples.map(|sample| (sample.name.as_str(), SAMPLE)))
            {
                let tracks = found.entry(name).or_default();
                tracks
                    .extend(tracks.last().is_none_or(|last| last.id != track.id).then_some(track));
            }
        }
        let is_frozen = |track: &Track| {
            [track]
                .into_iter()
                .chain(set.groups_above(track))
                .any(|each| each.props.is(property::FROZEN))
        };
        let described = |((name, format), tracks): ((&str, &str), Vec<&Track>)| Use {
            key: name_key(name),
            name: name.to_owned(),
            format: format.to_owned(),
            tracks: tracks
                .into_iter()
                .map(|track| (track.name.clone(), is_frozen(track)))
                .collect(),
        };
        found.into_iter().map(described).collect()
    }

    /// A sample answers to its name without the extension too.
    pub fn is(&self, key: &str) -> bool {
        self.key == key
            || self.format == SAMPLE
                && self.name.rsplit_once('.').is_some_and(|(stem, _)| name_key(stem) == key)
    }
}

/// What a device is, whatever the producer has called it.
pub(crate) fn identity(device: &Device) -> (&str, &'static str) {
    match device.plugin.as_ref().map(|plugin| plugin.format) {
        Some(PluginFormat::Vst2) => (&device.class_label, "VST2"),
        Some(PluginFormat::Vst3) => (&device.class_label, "VST3"),
        Some(PluginFormat::Au) => (&device.class_label, "AU"),
        None if device.class.starts_with("Mx") => {
            (device.source.as_ref().map_or(device.name(), |patch| &patch.name), "Max")
        }
        None => (&device.class_label, "device"),
    }
}

/// `found` has each file's uses whose keys hold `key`. Without a key, every project is listed.
pub fn answer(
    projects: &[Project],
    entries: &[Entry],
    key: Option<&str>,
    found: &BTreeMap<String, Vec<Use>>,
) -> Uses {
    let within = |entry: &Entry| found.get(&entry.path).map_or(&[][..], Vec::as_slice);
    let exact =
        |entry: &Entry| within(entry).iter().filter(|each| key.is_some_and(|key| each.is(key)));
    let user = |project: &Project| {
        let sets: Vec<&Entry> = project
            .sets
            .iter()
            .copied()
            .filter(|set| key.is_none() || exact(set).next().is_some())
            .collect();
        let first = *sets.first()?;
        let tracks: BTreeSet<&(String, bool)> =
            exact(first).flat_map(|each| &each.tracks).collect();
        Some(User {
            name: project.name.to_owned(),
            folder: project.folder.to_owned(),
            sets: sets.iter().map(|set| set.path.clone()).collect(),
            in_newest_set: first.path == project.newest().path,
            date: first.date.clone(),
            tempo: first.tempo,
            key: first.key.clone(),
            formats: exact(first).map(|each| each.format.clone()).collect(),
            tracks: tracks
                .into_iter()
                .map(|(name, frozen)| UsingTrack { name: name.clone(), frozen: *frozen })
                .collect(),
        })
    };
    let is_other = |each: &&Use| !key.is_some_and(|key| each.is(key));
    let others = projects.iter().map(|project| {
        (
            project.name,
            project
                .sets
                .iter()
                .flat_map(|set| within(set))
                .filter(is_other)
                .map(|each| each.name.as_str()),
        )
    });
    let presets = entries
        .iter()
        .filter(|entry| entry.kind == crate::FileKind::Preset && exact(entry).next().is_some());
    Uses {
        projects: projects.iter().filter_map(user).collect(),
        presets: presets.map(|entry| entry.path.clone()).collect(),
        others: tally(others).into_iter().take(OTHERS_SHOWN).collect(),
    }
}

//! The effects that a producer puts on a role, in order, with their settings.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use setwright_als::parameters;
use setwright_set::units::Quantity;
use setwright_set::{Device, DeviceKind, Refusal, Set, Track};

use crate::figures::{EXAMPLES, tally};
use crate::{Counted, Project, require_evidence};

const DEVICES_SHOWN: usize = 12;
/// Enough to find the most typical chain, at a cost that does not grow with the archive.
const MOST_COMPARED: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackChain {
    pub address: String,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub name: String,
    pub class: String,
    /// Those that are not as on a new device, as `Threshold=-18 dB; Ratio=3 : 1`.
    pub settings: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chains {
    /// How many projects have a track in the role.
    pub projects: usize,
    /// In their usual order.
    pub devices: Vec<Habit>,
    /// The real chain that is most like the others first.
    pub chains: Vec<Example>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Habit {
    #[serde(flatten)]
    pub device: Counted,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub typical: String,
    /// The lowest and the highest, where it is a number.
    pub spread: Option<[String; 2]>,
    /// How many projects have moved it.
    pub projects: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub project: String,
    pub set: String,
    #[serde(flatten)]
    pub chain: TrackChain,
}

impl TrackChain {
    pub(crate) fn of(set: &Set, track: &Track) -> Option<TrackChain> {
        let effects: Vec<Effect> = effects(track)
            .flat_map(unpacked)
            .filter(|device| !device.is_off())
            .map(Effect::of)
            .collect();
        (!effects.is_empty()).then(|| TrackChain { address: set.address(&track.id), effects })
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.effects.iter().map(|effect| effect.name.as_str())
    }
}

/// A track's own audio effects. A plug-in of unknown kind is one, unless it comes first on a MIDI track.
pub fn effects(track: &Track) -> impl Iterator<Item = &Device> {
    let devices = track.devices.seen();
    let is_player =
        |device: &Device| [DeviceKind::Instrument, DeviceKind::Unknown].contains(&device.kind);
    let player =
        devices.iter().position(is_player).filter(|_| track.kind == setwright_set::TrackKind::Midi);
    let after_player = devices.iter().skip(player.map_or(0, |position| position + 1));
    after_player
        .filter(|device| [DeviceKind::AudioEffect, DeviceKind::Unknown].contains(&device.kind))
}

/// A rack with one chain is only a box round its devices.
pub fn unpacked(device: &Device) -> &[Device] {
    match &device.chains[..] {
        [only] if !device.is_off() => &only.devices,
        _ => std::slice::from_ref(device),
    }
}

impl Effect {
    pub fn of(device: &Device) -> Effect {
        let all: BTreeMap<&str, String> = parameters::settings(device).collect();
        let is_heard = |name: &str| {
            let band_switch = name
                .split_once(' ')
                .filter(|_| device.class == "Eq8")
                .map(|(band, _)| format!("{band} Filter On A"));
            let is_off = band_switch
                .is_some_and(|switch| all.get(switch.as_str()).is_some_and(|label| label == "Off"));
            let is_unkeyed = name.starts_with("S/C")
                && ["S/C On", "S/C EQ On"]
                    .iter()
                    .all(|switch| all.get(switch).is_none_or(|label| label == "Off"));
            !is_off && !is_unkeyed && !name.ends_with(" B")
        };
        let changed = parameters::defaults(&device.class).filter_map(|(name, default)| {
            let label = all.get(name).filter(|label| *label != default && is_heard(name))?;
            Some(format!("{name}={label}"))
        });
        let mut changed: Vec<String> = changed.collect();
        let mut seen = BTreeSet::new();
        changed.retain(|setting| seen.insert(setting.clone()));
        Effect {
            name: crate::uses::identity(device).0.to_owned(),
            class: device.class.clone(),
            settings: changed.join("; "),
        }
    }
}

/// Each project comes with the chains of its newest set's tracks in the role.
pub fn answer(
    role: &str,
    of: usize,
    found: &[(&Project, Vec<TrackChain>)],
) -> Result<Chains, Refusal> {
    let longest = |(project, chains): &'_ (&'_ Project, Vec<TrackChain>)| -> Option<Example> {
        Some(example(project, chains.iter().rev().max_by_key(|chain| chain.effects.len())?))
    };
    let with_effects = found.iter().filter(|(_, chains)| !chains.is_empty()).count();
    require_evidence(with_effects, of, &format!("effects on a {role} track"))?;
    let mut counted = tally(
        found
            .iter()
            .map(|(project, chains)| (project.name, chains.iter().flat_map(TrackChain::names))),
    );
    counted.retain(|device| device.projects > 1);
    counted.truncate(DEVICES_SHOWN);
    let mut devices: Vec<(f64, Habit)> =
        counted.into_iter().map(|device| habit(device, found)).collect();
    devices.sort_by(|a, b| a.0.total_cmp(&b.0));
    let chains = most_typical(found.iter().filter_map(longest).take(MOST_COMPARED).collect());
    Ok(Chains {
        projects: found.len(),
        devices: devices.into_iter().map(|(_, habit)| habit).collect(),
        chains,
    })
}

pub fn example(project: &Project, chain: &TrackChain) -> Example {
    Example {
        project: project.name.to_owned(),
        set: project.newest().path.clone(),
        chain: chain.clone(),
    }
}

/// With its mean place in a chain, from 0 to 1. A project's first use of it is the one that counts.
fn habit(device: Counted, found: &[(&Project, Vec<TrackChain>)]) -> (f64, Habit) {
    let first_uses = found.iter().filter_map(|(_, chains)| {
        chains.iter().find_map(|chain| {
            let position = chain.names().position(|name| name == device.name)?;
            Some(((position as f64 + 0.5) / chain.effects.len() as f64, &chain.effects[position]))
        })
    });
    let (places, effects): (Vec<f64>, Vec<&Effect>) = first_uses.unzip();
    let mut moved: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (name, label) in effects
        .iter()
        .flat_map(|effect| effect.settings.split("; "))
        .filter_map(|setting| setting.split_once('='))
    {
        moved.entry(name).or_default().push(label);
    }
    let usual = parameters::defaults(&effects[0].class)
        .filter_map(|(name, _)| Some((name, moved.remove(name)?)));
    let settings = usual
        .filter(|(_, labels)| labels.len() > 1 && labels.len() * 2 >= effects.len())
        .map(|(name, labels)| setting(name, labels))
        .collect();
    (places.iter().sum::<f64>() / places.len() as f64, Habit { device, settings })
}

fn setting(name: &str, mut labels: Vec<&str>) -> Setting {
    let numbers: Option<Vec<(f64, &str)>> =
        labels.iter().map(|label| Some((Quantity::parse(label)?.number, *label))).collect();
    let (typical, spread) = match numbers {
        Some(mut numbers) => {
            numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
            (
                numbers[(numbers.len() - 1) / 2].1,
                Some([numbers[0].1, numbers[numbers.len() - 1].1].map(str::to_owned)),
            )
        }
        None => {
            labels.sort_unstable();
            labels = labels
                .chunk_by(PartialEq::eq)
                .max_by_key(|alike| alike.len())
                .unwrap_or_default()
                .to_vec();
            (labels[0], None)
        }
    };
    Setting { name: name.to_owned(), typical: typical.to_owned(), spread, projects: labels.len() }
}

/// By the share of devices that a chain has in common with each of the others.
fn most_typical(chains: Vec<Example>) -> Vec<Example> {
    let mut numbers: BTreeMap<&str, u32> = BTreeMap::new();
    let mut sets: Vec<Vec<u32>> = Vec::new();
    for example in &chains {
        let number = |name| {
            let next = numbers.len() as u32;
            *numbers.entry(name).or_insert(next)
        };
        sets.push(example.chain.names().map(number).collect::<BTreeSet<_>>().into_iter().collect());
    }
    let likeness = |a: &[u32], b: &[u32]| {
        let shared = a.iter().filter(|device| b.contains(device)).count();
        shared as f64 / (a.len() + b.len() - shared) as f64
    };
    let scores = sets.iter().map(|own| sets.iter().map(|other| likeness(own, other)).sum::<f64>());
    let mut ranked: Vec<(f64, &Example)> = scores.zip(&chains).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(EXAMPLES).map(|(_, example)| example.clone()).collect()
}

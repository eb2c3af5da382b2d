//! How much of a Set to read. The outline (the song, and the names of tracks, scenes and
//! locators) always comes; the rest is picked, since Live's main thread pays for every member.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::address::{Address, Segment};
use crate::{Id, LaneProbe};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// Tracks whose properties, sends and routing are read.
    pub mixer: Pick,
    /// Tracks whose clips are read.
    pub clips: Pick,
    /// Tracks whose devices are read.
    pub devices: Pick,
    /// Clips whose notes are read.
    pub notes: Pick,
    /// Clips whose envelopes are read, which means asking about every parameter on the track.
    pub envelopes: Pick,
    /// Devices whose parameters are read with their ranges and labels.
    pub parameters: Pick,
    /// Devices whose parameters are read as bare values.
    pub values: Pick,
    /// Among those, the parameters that get their ranges and labels too: exact or in lower case.
    #[serde(default)]
    pub parameter_names: BTreeSet<String>,
    /// Any other members, by object and path.
    pub members: BTreeSet<(Id, String)>,
    pub lanes: Vec<LaneProbe>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    pub all: bool,
    /// These objects, and whatever holds them.
    pub ids: BTreeSet<Id>,
    /// The same, and also whatever they hold.
    pub within: BTreeSet<Id>,
    /// Guesses that save a second read: parts of names in lower case, and positions from 1.
    pub names: BTreeSet<String>,
    pub positions: BTreeSet<usize>,
    /// A track's position, and one on that track.
    #[serde(default)]
    pub seats: BTreeSet<(usize, usize)>,
}

/// A part that must be read before a question can be answered.
#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    Mixer(Id),
    Clips(Id),
    Devices(Id),
    /// Of a clip, or of every clip on a track; envelopes too.
    Notes(Id),
    Parameters(Id),
    /// A device's values, and the details of the parameters of this name.
    Parameter(Id, String),
    /// All that a track, device or chain holds.
    Contents(Id),
    EveryMixer,
    EveryClip,
    EveryDevice,
    /// An object by id, wherever it is.
    Object(Id),
    Member(Id, String),
    Lane(LaneProbe),
    Search(Search),
}

/// Asks Live where a parameter displays this text, or failing that this number in base units.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub device: Id,
    pub index: usize,
    pub text: String,
    pub number: Option<f64>,
    /// If there are any, only the labels of these raw values are wanted, as the `scan`.
    pub at: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Found {
    /// The nearest raw value and its label; nothing when no label compares.
    pub value: Option<f64>,
    pub label: Option<String>,
    /// The labels at the two ends of the range.
    pub ends: [String; 2],
    /// Raw values evenly across the range, each with its label.
    pub scan: Vec<(f64, String)>,
}

impl Scope {
    /// Every track's mixer, clips and devices, without notes or parameters.
    pub fn overview() -> Scope {
        Scope { mixer: Pick::all(), clips: Pick::all(), devices: Pick::all(), ..Scope::default() }
    }

    pub fn with_notes(self) -> Scope {
        Scope { notes: Pick::all(), ..self }
    }

    pub fn with_values(self) -> Scope {
        Scope { values: Pick::all(), ..self }
    }

    pub fn add(&mut self, need: &Need) {
        let add = |picks: &mut [&mut Pick], id: &Id| {
            picks.iter_mut().for_each(|pick| pick.ids.extend([id.clone()]))
        };
        match need {
            Need::Mixer(id) => add(&mut [&mut self.mixer], id),
            Need::Clips(id) => add(&mut [&mut self.clips], id),
            Need::Devices(id) => add(&mut [&mut self.devices], id),
            Need::Parameters(id) => add(&mut [&mut self.devices, &mut self.parameters], id),
            Need::Parameter(id, name) => {
                add(&mut [&mut self.devices, &mut self.values], id);
                self.parameter_names.insert(name.clone());
            }
            Need::Object(id) => add(&mut [&mut self.mixer, &mut self.clips, &mut self.devices], id),
            Need::Notes(id) => {
                add(&mut [&mut self.clips], id);
                self.notes.within.insert(id.clone());
                self.envelopes.within.insert(id.clone());
            }
            Need::Contents(id) => {
                self.add(&Need::Object(id.clone()));
                self.notes.within.insert(id.clone());
                self.envelopes.within.insert(id.clone());
                self.values.within.insert(id.clone());
                self.clips.within.insert(id.clone());
            }
            Need::EveryMixer => self.mixer.all = true,
            Need::EveryClip => self.clips.all = true,
            Need::EveryDevice => self.devices.all = true,
            Need::Member(on, path) => self.members.extend([(on.clone(), path.clone())]),
            Need::Lane(probe) if !self.lanes.contains(probe) => self.lanes.push(probe.clone()),
            Need::Lane(_) | Need::Search(_) => {}
        }
    }

    /// Adds all that the producer can see and edit, short of envelopes and labels.
    pub fn add_everything(&mut self) {
        for pick in
            [&mut self.mixer, &mut self.clips, &mut self.devices, &mut self.notes, &mut self.values]
        {
            pick.all = true;
        }
    }

    /// Like [`Scope::expect`], for setting one value. Labels are slow, so only that name's are asked for.
    pub fn expect_value(&mut self, address: &str, name: &str) {
        std::mem::swap(&mut self.parameters, &mut self.values);
        self.expect(address, false);
        std::mem::swap(&mut self.parameters, &mut self.values);
        self.parameter_names.insert(name.trim().to_lowercase());
    }

    /// Widens the scope to what an address probably reaches. A wrong guess costs one more read.
    pub fn expect(&mut self, address: &str, with_notes: bool) {
        let Ok(Address(segments)) = Address::parse(address) else { return };
        let Some((first, rest)) = segments.split_first() else { return };
        self.mixer.guess(first);
        if let (Segment::Id(id), []) = (first, rest) {
            self.add(&Need::Object(id.clone()));
            self.add(&Need::Parameters(id.clone()));
            if with_notes {
                self.notes.guess(first);
                self.envelopes.guess(first);
            }
        }
        let Some(last) = rest.last() else { return };
        if matches!(rest, [_] | [Segment::Take(_), _]) && !matches!(last, Segment::Device(_)) {
            self.clips.guess(first);
            if with_notes {
                self.notes.guess_on(first, rest);
                self.envelopes.guess_on(first, rest);
            }
        }
        // The names of a Drum Rack's pads are part of the notation.
        if with_notes || !matches!(last, Segment::Scene(_) | Segment::Bar(_) | Segment::Bars(_)) {
            self.devices.guess(first);
        }
        if matches!(last, Segment::Device(_) | Segment::Name(_)) {
            self.parameters.guess_on(first, rest);
        }
    }
}

impl Pick {
    pub fn all() -> Pick {
        Pick { all: true, ..Pick::default() }
    }

    fn guess_on(&mut self, track: &Segment, rest: &[Segment]) {
        match (track, rest) {
            (Segment::Track(track), [Segment::Device(number) | Segment::Scene(number)]) => {
                self.seats.insert((*track, *number));
            }
            (_, [.., last]) => self.guess(last),
            (_, []) => {}
        }
    }

    fn guess(&mut self, segment: &Segment) {
        match segment {
            Segment::Id(id) => self.ids.extend([id.clone()]),
            Segment::Name(name) => self.names.extend([name.to_lowercase()]),
            Segment::Main => self.positions.extend([0]),
            Segment::Track(number)
            | Segment::Return(number)
            | Segment::Scene(number)
            | Segment::Device(number) => {
                self.positions.insert(*number);
            }
            _ => {}
        }
    }
}

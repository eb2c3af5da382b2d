//! Whole objects as they are added and removed, and the places that they stand in.

use serde::{Deserialize, Serialize};
use setwright_music::Beats;
use setwright_set::{
    Chain, Clip, Device, DeviceKind, Id, Locator, Object, ObjectKind, Place, Region, Scene, Set,
    Track, TrackKind,
};

use crate::links::linked;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub track: Id,
    pub place: Place,
    pub region: Region,
}

/// An object with all that was read of it, and where it goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thing {
    Clip {
        track: Id,
        clip: Clip,
    },
    Track {
        track: Box<Track>,
        /// The track above it; nothing for the first.
        after: Option<Id>,
        /// Tracks and compressors that are routed to or from it, and the clips in its take lanes.
        linked: Vec<Id>,
    },
    Scene {
        scene: Scene,
        after: Option<Id>,
    },
    Locator(Locator),
    /// With all that it holds.
    Device {
        seat: Seat,
        device: Box<Device>,
    },
    Chain {
        track: Id,
        rack: Id,
        index: usize,
        chain: Box<Chain>,
    },
}

/// Where a device stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub track: Id,
    /// That track, or a chain on it.
    pub holder: Id,
    /// The device before it, and its position in case that one goes.
    pub after: Option<Id>,
    pub index: usize,
}

impl Thing {
    pub fn object(&self) -> Object {
        match self {
            Thing::Clip { clip, .. } => ObjectKind::Clip.with(&clip.id),
            Thing::Track { track, .. } => ObjectKind::Track.with(&track.id),
            Thing::Scene { scene, .. } => ObjectKind::Scene.with(&scene.id),
            Thing::Locator(locator) => ObjectKind::Locator.with(&locator.id),
            Thing::Device { device, .. } => ObjectKind::Device.with(&device.id),
            Thing::Chain { chain, .. } => ObjectKind::Chain.with(&chain.id),
        }
    }

    /// The outermost devices that it is or holds.
    pub fn devices(&self) -> &[Device] {
        match self {
            Thing::Track { track, .. } => track.devices.seen(),
            Thing::Device { device, .. } => std::slice::from_ref(device),
            Thing::Chain { chain, .. } => &chain.devices,
            _ => &[],
        }
    }

    /// The object, and every device and chain in it.
    pub(crate) fn parts(&self) -> Vec<Object> {
        let mut parts = vec![self.object()];
        for device in self.devices().iter().flat_map(Device::with_contents) {
            parts.push(ObjectKind::Device.with(&device.id));
            parts.extend(device.chains.iter().map(|chain| ObjectKind::Chain.with(&chain.id)));
        }
        parts.dedup();
        parts
    }

    /// Leaves out the devices in it that are not wanted, with what they hold.
    pub(crate) fn retain_devices(&mut self, is_wanted: &dyn Fn(&Device) -> bool) {
        fn retain(devices: &mut Vec<Device>, is_wanted: &dyn Fn(&Device) -> bool) {
            devices.retain(is_wanted);
            devices
                .iter_mut()
                .flat_map(|rack| &mut rack.chains)
                .for_each(|chain| retain(&mut chain.devices, is_wanted));
        }
        match self {
            Thing::Track { track, .. } => {
                track.devices.get_mut().into_iter().for_each(|devices| retain(devices, is_wanted))
            }
            Thing::Device { device, .. } => {
                device.chains.iter_mut().for_each(|chain| retain(&mut chain.devices, is_wanted))
            }
            Thing::Chain { chain, .. } => retain(&mut chain.devices, is_wanted),
            _ => {}
        }
    }

    /// The object as it stands in a Set.
    pub(crate) fn from_set(set: &Set, Object { kind, id }: &Object) -> Option<Thing> {
        match kind {
            ObjectKind::Clip => set
                .clip(id)
                .map(|(track, clip)| Thing::Clip { track: track.id.clone(), clip: clip.clone() }),
            ObjectKind::Track => {
                let mut track = Box::new(set.track(id)?.clone());
                track.clips = setwright_set::Known::Read(Vec::new());
                let above = set.tracks.iter().take_while(|other| &other.id != id).last();
                let after =
                    above.filter(|_| track.kind != TrackKind::Take).map(|above| above.id.clone());
                Some(Thing::Track { track, after, linked: linked(set, id) })
            }
            ObjectKind::Scene => {
                let index = set.scene_index(id)?;
                let after = index.checked_sub(1).map(|above| set.scenes[above].id.clone());
                Some(Thing::Scene { scene: set.scenes[index].clone(), after })
            }
            ObjectKind::Locator => set.locator(id).cloned().map(Thing::Locator),
            ObjectKind::Device => Some(Thing::Device {
                seat: Seat::of(set, id)?,
                device: Box::new(set.device(id)?.clone()),
            }),
            ObjectKind::Chain => {
                let rack = set.rack_of(id)?;
                let index = rack.chains.iter().position(|chain| &chain.id == id)?;
                Some(Thing::Chain {
                    track: set.track_of(id)?.id.clone(),
                    rack: rack.id.clone(),
                    index,
                    chain: Box::new(rack.chains[index].clone()),
                })
            }
            ObjectKind::Song | ObjectKind::Groove => None,
        }
    }
}

impl Placement {
    pub fn of(track: &Id, clip: &Clip) -> Placement {
        Placement { track: track.clone(), place: clip.place.clone(), region: clip.region }
    }

    /// On the timeline; a Session clip counts as having none.
    pub(crate) fn length(&self) -> Beats {
        if let Place::Timeline(span) = self.place { span.length() } else { Beats::ZERO }
    }

    pub fn same(&self, other: &Placement) -> bool {
        self.track == other.track
            && self.place.same(&other.place)
            && self.region.plays_like(&other.region)
    }

    /// A free place on the same track, where the clip can wait while others move.
    pub fn aside(&self, set: &Set) -> Option<Placement> {
        let track = set.track(&self.track)?;
        let place = match &self.place {
            Place::Slot(_) => Place::Slot(
                set.scenes.iter().rev().find(|scene| track.slot(&scene.id).is_none())?.id.clone(),
            ),
            Place::Timeline(span) => {
                let start = Beats(set.arrangement_end().0.ceil()) + span.length();
                Place::Timeline(setwright_music::Span::new(start, start + span.length()))
            }
        };
        Some(Placement { place, ..self.clone() })
    }
}

impl Seat {
    pub fn of(set: &Set, device: &Id) -> Option<Seat> {
        let (holder, index) = set.seat_of(device)?;
        Seat::at(set, holder, index, device)
    }

    /// At a position among the holder's other devices, or else last.
    pub fn at(set: &Set, holder: &Id, index: usize, device: &Id) -> Option<Seat> {
        let others: Vec<&Device> =
            set.devices_in(holder)?.iter().filter(|other| &other.id != device).collect();
        let index = index.min(others.len());
        let after = index.checked_sub(1).map(|before| others[before].id.clone());
        Some(Seat { track: set.track_of(holder)?.id.clone(), holder: holder.clone(), after, index })
    }

    /// The nearest position that Live allows a device of this kind, counted without itself.
    pub fn position(&self, set: &Set, device: &Id, kind: DeviceKind) -> usize {
        let others: Vec<&Device> = set
            .devices_in(&self.holder)
            .into_iter()
            .flatten()
            .filter(|other| &other.id != device)
            .collect();
        let anchored = others.iter().position(|other| Some(&other.id) == self.after.as_ref());
        let wanted = anchored.map_or(self.index.min(others.len()), |index| index + 1);
        let order = |other: &&Device| other.kind.rank().zip(kind.rank()).map(|(a, b)| a.cmp(&b));
        let first =
            others.iter().rposition(|other| order(other).is_some_and(|order| order.is_lt()));
        let last = others.iter().position(|other| order(other).is_some_and(|order| order.is_gt()));
        wanted.min(last.unwrap_or(others.len())).max(first.map_or(0, |index| index + 1))
    }
}

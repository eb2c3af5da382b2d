//! The address of an object: by name where that leads to it alone, and otherwise by number.

use setwright_music::Beats;

use super::{Address, MAX_BYTES, Object, ObjectKind, Segment, Target, same_name};
use crate::{Device, Id, Place, Set, Track, TrackKind, return_letter};

impl Set {
    /// Valid input for as long as nothing is renamed or reordered; else the id, if it is not here
    /// or lies too deep for an address.
    pub fn address(&self, id: &Id) -> String {
        if let Some(track) = self.track(id) {
            return self.track_address(track);
        }
        if let Some(index) = self.scene_index(id) {
            return format!("scene {}", index + 1);
        }
        if let Some(index) = self.locators.iter().position(|locator| &locator.id == id) {
            return format!("locator {}", index + 1);
        }
        if let Some(index) = self.grooves.iter().position(|groove| &groove.id == id) {
            return format!("groove {}", index + 1);
        }
        if let Some((track, clip)) = self.clip(id) {
            return self.place_address(&track.id, &clip.place);
        }
        let in_track = |track: &Track| {
            let is_its_take = |take: &&Track| take.group.as_ref() == Some(&track.id);
            let rivals = track
                .clips
                .seen()
                .iter()
                .map(|clip| clip.props.name())
                .chain(self.scenes.iter().map(|scene| scene.props.name()))
                .chain(self.takes.iter().filter(is_its_take).map(|take| take.name.as_str()));
            let path = device_path(track.devices.seen(), id, &|name| {
                rivals.clone().any(|rival| same_name(rival, name))
            })?;
            Some(format!("{}/{path}", self.track_address(track)))
        };
        self.tracks
            .iter()
            .find_map(in_track)
            .filter(|address| address.len() <= MAX_BYTES)
            .unwrap_or_else(|| if *id == Id::song() { "song".to_owned() } else { id.to_string() })
    }

    pub fn address_at(&self, track: &Id, time: Beats) -> String {
        format!("{}/{}", self.address(track), self.meter_map().format_position(time))
    }

    pub fn place_address(&self, track: &Id, place: &Place) -> String {
        match place {
            Place::Slot(scene) => format!("{}/{}", self.address(track), self.address(scene)),
            Place::Timeline(span) => self.address_at(track, span.start),
        }
    }

    pub(super) fn show(&self, target: &Target) -> String {
        match target {
            Target::Object(Object { id, .. }) => format!("{} ({id})", self.address(id)),
            Target::Slot { track, scene } => self.place_address(track, &Place::Slot(scene.clone())),
            Target::Time { track: Some(track), at } => self.address_at(track, *at),
            Target::Time { track: None, at } => self.meter_map().format_position(*at),
            Target::Range { span, .. } => self.meter_map().format_range(*span),
        }
    }

    /// `track 3`, `return A` or `main`.
    pub fn track_position(&self, track: &Track) -> String {
        let position = |mut family: Box<dyn Iterator<Item = &Track> + '_>| {
            family.position(|other| other.id == track.id).unwrap_or_default()
        };
        match track.kind {
            TrackKind::Main => "main".to_owned(),
            TrackKind::Take => {
                let owner = track.group.as_ref().unwrap_or(&track.id);
                format!(
                    "{}/take {}",
                    self.address(owner),
                    position(Box::new(self.takes_of(owner))) + 1
                )
            }
            TrackKind::Return => {
                format!("return {}", return_letter(position(Box::new(self.returns()))))
            }
            _ => format!("track {}", position(Box::new(self.numbered_tracks())) + 1),
        }
    }

    fn track_address(&self, track: &Track) -> String {
        let others = self
            .scenes
            .iter()
            .map(|scene| &scene.props)
            .chain(self.locators.iter().map(|locator| &locator.props));
        let is_unique = self.tracks_named(&track.name).count() == 1
            && !others.into_iter().any(|props| same_name(props.name(), &track.name));
        match segment(&track.name) {
            Some(name) if is_unique && !matches!(track.kind, TrackKind::Main | TrackKind::Take) => {
                name
            }
            _ => self.track_position(track),
        }
    }

    /// What kind of object has this id, among what was read.
    pub fn object(&self, id: &Id) -> Option<Object> {
        use ObjectKind::{Chain, Clip, Device, Groove, Locator, Scene, Song, Track};
        [Song, Track, Scene, Locator, Clip, Device, Chain, Groove]
            .into_iter()
            .map(|kind| kind.with(id))
            .find(|object| self.props_of(object).is_some())
    }
}

fn device_path(devices: &[Device], id: &Id, is_taken: &dyn Fn(&str) -> bool) -> Option<String> {
    devices.iter().enumerate().find_map(|(index, device)| {
        let below = if &device.id == id { String::new() } else { chain_path(device, id)? };
        let name = device.name();
        let is_unique =
            devices.iter().filter(|other| other.is_called(name)).count() == 1 && !is_taken(name);
        Some(
            segment(name).filter(|_| is_unique).unwrap_or_else(|| format!("device {}", index + 1))
                + &below,
        )
    })
}

fn chain_path(rack: &Device, id: &Id) -> Option<String> {
    rack.chains.iter().enumerate().find_map(|(index, chain)| {
        let below = if &chain.id == id {
            String::new()
        } else {
            format!("/{}", device_path(&chain.devices, id, &|_| false)?)
        };
        let name = chain.props.name();
        let is_unique =
            rack.chains.iter().filter(|other| same_name(other.props.name(), name)).count() == 1
                && setwright_music::parse_pitch(name).is_err();
        Some(format!(
            "/{}{below}",
            segment(name).filter(|_| is_unique).unwrap_or_else(|| format!("chain {}", index + 1))
        ))
    })
}

/// A name as part of an address, quoted if it would be read as anything else.
fn segment(name: &str) -> Option<String> {
    const LONGEST: usize = 120;
    let name = name.trim();
    if name.is_empty() || name.len() > LONGEST || name.contains(char::is_control) {
        return None;
    }
    let is_plain =
        Address::parse(name).is_ok_and(|Address(parts)| parts == [Segment::Name(name.to_owned())]);
    Some(if is_plain { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) })
}

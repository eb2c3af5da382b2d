//! A device's parameters, and new devices, which are copies of XML that Live wrote.

use std::collections::HashMap;

use setwright_set::{Id, Set};

use super::sheet::At;
use super::values::Scale;
use super::{Edited, Editor, lacking};
use crate::automation::INLINE_EVENTS;
use crate::xml::Tree;
use crate::{parameters, racks, structure};

const PLACES: [&str; 4] = [
    "DeviceChain/DeviceChain/Devices",
    "DeviceChain/AudioToAudioDeviceChain/Devices",
    "DeviceChain/MidiToAudioDeviceChain/Devices",
    "DeviceChain/MidiToMidiDeviceChain/Devices",
];
const MACRO_CHANNEL: f64 = 16.0;

impl Editor<'_> {
    /// Copies a device of this set to where `set`, the Set after the edit, has the copy.
    pub fn copy_device(&mut self, set: &Set, id: &Id, original: &Id) -> Edited {
        let original = self.element(original)?;
        let xml = self.sheet().text(original);
        self.add_device(set, id, &xml, false)
    }

    /// One from elsewhere loses its side chain, whose source is a track of that other set.
    pub fn add_device(&mut self, set: &Set, id: &Id, xml: &str, is_foreign: bool) -> Edited {
        let (holder, position) = set.seat_of(id).ok_or_else(|| lacking("such device"))?;
        let holder = self.element(holder)?;
        let list = PLACES.iter().find_map(|path| self.sheet().find(holder, path));
        let list = list.ok_or_else(|| lacking("list of devices"))?;
        let device = self.new_child(list, xml)?;
        let free = self.sheet().free_id(list);
        self.renumber(device, free)?;
        self.renumber_targets(device)?;
        self.cut_ties(device, is_foreign)?;
        self.added.insert(id.clone(), device);
        self.recorder.insert(list, position, device);
        Ok(())
    }

    pub(super) fn parameter(&mut self, id: &Id, index: usize) -> Edited<(At, Scale)> {
        let device = self.element(id)?;
        let (xml, class) = (self.sheet().text(device), self.sheet().name(device).to_owned());
        let tree = Tree::parse(&xml, &class).map_err(|_| lacking("readable device"))?;
        let found = parameters::list(tree.root());
        let parameter = found.get(index).ok_or_else(|| lacking("such parameter"))?;
        let mut route = tree.root().route_to(parameter.node).into_iter();
        let at =
            route.try_fold(device, |at, position| self.sheet().children(at).get(position).copied());
        let is_switch =
            matches!(parameter.node.text_at("Manual").as_deref(), Some("true" | "false"));
        let scale = if is_switch { Scale::Switch } else { Scale::Device(parameter.law) };
        Ok((at.ok_or_else(|| lacking("such parameter"))?, scale))
    }

    fn renumber_targets(&mut self, device: At) -> Edited {
        let song = self.element(&Id::song())?;
        let counter = self.sheet().find(song, "NextPointeeId");
        let mut next = match counter {
            Some(counter) => {
                self.sheet().number(counter, "Value").ok_or_else(|| lacking("NextPointeeId"))?
            }
            None => self.highest_target(song)? + 1.0,
        };
        let mut renumbered = HashMap::new();
        let elements = self.sheet().with_contents(device);
        for &at in &elements {
            if let Some(old) = self
                .sheet()
                .number(at, "Id")
                .filter(|_| structure::is_target(self.recorder.sheet.name(at)))
            {
                renumbered.insert(old as u64, next);
                self.set_number(at, "Id", next)?;
                next += 1.0;
            }
        }
        for at in elements {
            let old = self
                .sheet()
                .number(at, "Value")
                .filter(|_| self.recorder.sheet.name(at) == "PointeeId");
            if let Some(new) = old.and_then(|old| renumbered.get(&(old as u64))) {
                self.set_number(at, "Value", *new)?;
            }
        }
        counter.and_then(|counter| self.recorder.count(counter, &format!("\"{next}\"")));
        self.close_as(None);
        Ok(())
    }

    /// Live 9 keeps no counter.
    fn highest_target(&mut self, song: At) -> Edited<f64> {
        let xml = self.sheet().text(song);
        let tree = Tree::parse(&xml, "LiveSet").map_err(|_| lacking("readable set"))?;
        let targets =
            tree.root().descendants(|_| true).filter(|node| structure::is_target(node.name()));
        Ok(targets.filter_map(|node| node.attribute("Id")?.parse().ok()).fold(0.0, f64::max))
    }

    /// Takes out what belongs to the original's surroundings: its mappings and its automation.
    fn cut_ties(&mut self, device: At, is_foreign: bool) -> Edited {
        for at in self.sheet().with_contents(device) {
            match self.sheet().name(at).to_owned().as_str() {
                "LomId" | "LomIdView" => self.set_text(at, "Value", "0")?,
                "KeyMidi"
                    if self.sheet().number_at(at, "Channel") != Some(MACRO_CHANNEL)
                        || !self.is_in_a_chain(at) =>
                {
                    self.recorder.remove(at);
                }
                "Routable" if is_foreign => self.unplug(at)?,
                _ if self.sheet().attribute(at, "LomId").is_some() => {
                    self.set_text(at, "LomId", "0")?
                }
                _ => {
                    let events = self.sheet().list(at, INLINE_EVENTS);
                    events.into_iter().skip(1).for_each(|event| self.recorder.remove(event));
                }
            }
        }
        Ok(())
    }

    /// Of the device being added, whose macros come along.
    fn is_in_a_chain(&self, at: At) -> bool {
        let sheet = &self.recorder.sheet;
        std::iter::successors(Some(at), |at| sheet.parent(*at))
            .any(|at| racks::CHAIN_LISTS.contains(&sheet.name(at)))
    }

    fn unplug(&mut self, routable: At) -> Edited {
        let target = self.sheet().find(routable, "Target");
        let route =
            target.and_then(|target| self.sheet().attribute(target, "Value").map(str::to_owned));
        let Some((direction, _)) = route.as_deref().and_then(|route| route.split_once("/Track."))
        else {
            return Ok(());
        };
        self.put(routable, "Target", &format!("{direction}/None"))?;
        self.put_if_there(routable, "UpperDisplayString", "No Output")?;
        self.put_if_there(routable, "LowerDisplayString", "")?;
        let side_chain = self.sheet().parent(routable).and_then(|input| self.sheet().parent(input));
        side_chain
            .map_or(Ok(()), |side_chain| self.put_if_there(side_chain, "OnOff/Manual", "false"))
    }
}

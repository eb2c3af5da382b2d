//! Moving, copying and deleting devices, and making chains.

use setwright_music::{parse_pitch, pitch_name};
use setwright_set::{
    Address, Chain, Code, Device, DeviceKind, Id, Need, Object, ObjectKind, Props, Refusal,
    Segment, Set, TrackKind, Version, property,
};

use super::{Planned, Planner, require};
use crate::{Amount, Edit, Origin, Seat, Thing};

/// C1, where a Drum Rack's view begins.
const FIRST_PAD: u8 = 36;

impl Planner<'_> {
    /// A device or chain with all that a revert would need of it, and of the clips that automate it.
    fn whole_gear(&self, object: &Object) -> Planned<Thing> {
        let thing = Thing::from_set(&self.draft, object)
            .ok_or_else(|| Need::Object(object.id.clone()).blocked())?;
        let track = self
            .draft
            .track_of(&object.id)
            .ok_or_else(|| Need::Object(object.id.clone()).blocked())?;
        let is_read = |device: &Device| device.parameters.is_read() || self.is_new(&device.id);
        require([
            (
                thing.devices().iter().flat_map(Device::with_contents).all(is_read),
                Need::Contents(object.id.clone()),
            ),
            (
                track.clips.get().is_some_and(|clips| clips.iter().all(|clip| self.is_known(clip))),
                Need::Notes(track.id.clone()),
            ),
            (track.sends.is_read(), Need::Mixer(track.id.clone())),
        ])?;
        Ok(thing)
    }

    pub(super) fn remove_gear(&mut self, object: &Object) -> Planned {
        if let Some(chain) = self.draft.chain(&object.id) {
            self.check_is_whole_pad(chain, "delete")?;
        }
        let thing = self.whole_gear(object)?;
        self.erase_envelopes_of(&thing)?;
        self.push(Edit::Remove { thing })
    }

    fn check_is_whole_pad(&self, chain: &Chain, verb: &str) -> Planned {
        let chains = self.draft.rack_of(&chain.id).into_iter().flat_map(|rack| &rack.chains);
        if chain.pad.is_some() && chains.filter(|other| other.pad == chain.pad).count() == 1 {
            return Ok(());
        }
        let message =
            format!("Live's API can {verb} a chain only if it is all of a Drum Rack's pad");
        Err(Refusal::unsupported(message)
            .then(format!("Do that to its devices, or {verb} it in Live."))
            .into())
    }

    /// Onto an empty pad of the same Drum Rack.
    pub(super) fn copy_pad(&mut self, id: &Id, to: &str, is_move: bool) -> Planned {
        let object = ObjectKind::Chain.with(id);
        let Thing::Chain { track, rack, mut chain, .. } = self.whole_gear(&object)? else {
            return Ok(());
        };
        self.check_is_whole_pad(&chain, if is_move { "move" } else { "copy" })?;
        let (_, note) = self.empty_pad(to)?.filter(|(own, _)| *own == rack).ok_or_else(|| {
            let free = self.draft.device(&rack).and_then(|rack| free_pad(rack, FIRST_PAD));
            let at = self.draft.address(&rack);
            Refusal::invalid(format!("`{to}` is not an empty pad of {at}")).then(match free {
                Some(note) => format!("Give `to` like {at}/{}, which is empty.", pitch_name(note)),
                None => "Clear a pad with delete_objects first.".to_owned(),
            })
        })?;
        if is_move {
            return self.set_property(&object, property::PAD, &Amount::To(pitch_name(note)));
        }
        (chain.id, chain.pad) = (self.new_id(), Some(note));
        chain.props.remove(property::PAD);
        self.renumber(&mut chain.devices);
        let chains = self.draft.device(&rack).into_iter().flat_map(|rack| &rack.chains);
        let index = chains.filter(|chain| !chain.is_return).count();
        self.push(Edit::Add {
            thing: Thing::Chain { track, rack, index, chain },
            origin: Origin::Copy(id.clone()),
        })
    }

    /// They end when their parameters leave the track, and come back by edits of their own.
    fn erase_envelopes_of(&mut self, thing: &Thing) -> Planned {
        let parts = thing.parts();
        let mut edits = Vec::new();
        for (_, clip) in self.draft.clips() {
            for envelope in clip
                .envelopes
                .seen()
                .iter()
                .filter(|envelope| parts.iter().any(|part| part.id == envelope.owner))
            {
                edits.push(Edit::erasing(clip, envelope));
            }
        }
        edits.into_iter().try_for_each(|edit| self.push(edit))
    }

    /// `to` is a track or chain, for its end; or a device, whose position it takes.
    pub(super) fn copy_device(&mut self, id: &Id, to: Option<&str>, is_move: bool) -> Planned {
        let object = ObjectKind::Device.with(id);
        let thing = self.whole_gear(&object)?;
        let Thing::Device { seat: from, device } = &thing else { return Ok(()) };
        let (holder, index) = match to.map(|to| self.draft.resolve_object(to)).transpose()? {
            None if !is_move => (from.holder.clone(), from.index + 1),
            Some(Object { kind: ObjectKind::Track | ObjectKind::Chain, id }) => (id, usize::MAX),
            Some(Object { kind: ObjectKind::Device, id }) => self
                .draft
                .seat_of(&id)
                .map(|(holder, index)| (holder.clone(), index))
                .unwrap_or((id, 0)),
            _ => {
                return Err(Refusal::invalid(
                    "a device needs a track, a chain or another device's place to go to",
                )
                .then("Give `to` like Keys or Bass/device 1.")
                .into());
            }
        };
        let mut placed = (**device).clone();
        if !is_move {
            self.renumber(std::slice::from_mut(&mut placed));
        }
        let to = self.seat_for(&holder, index, &placed)?;
        if !is_move {
            let is_duplicable = self.context.version >= Version::INSERTS_DEVICES
                && device.kind != DeviceKind::Instrument;
            if !is_duplicable && !self.track(&from.track)?.kind.holds_clips() {
                self.needs_live(
                    "copying a device from a group, a return or the main track",
                    Version::INSERTS_DEVICES,
                    "Load a new one with load_sound.",
                )?;
            }
            return self.push(Edit::Add {
                thing: Thing::Device { seat: to, device: Box::new(placed) },
                origin: Origin::Copy(id.clone()),
            });
        }
        if thing.parts().contains(&ObjectKind::Chain.with(&holder)) {
            return Err(Refusal::invalid("a rack cannot go inside itself").into());
        }
        if to.track != from.track {
            self.erase_envelopes_of(&thing)?;
            if device.with_contents().any(|device| device.is_automated) {
                self.hazard(
                    id,
                    "its automation on the track that it leaves".to_owned(),
                    "that automation",
                );
            }
        }
        if to.holder != from.holder
            && self
                .draft
                .rack_of(&from.holder)
                .is_some_and(|rack| rack.props.is(property::MACROS_MAPPED))
        {
            self.hazard(
                id,
                "any mapping of the rack's macros to it".to_owned(),
                "those mappings: Live's API cannot map a macro",
            );
        }
        if to == *from {
            Ok(())
        } else {
            self.push(Edit::MoveDevice { device: id.clone(), from: from.clone(), to })
        }
    }

    /// The place nearest to `index` that Live allows, if the holder takes that kind at all.
    pub(super) fn seat_for(&self, holder: &Id, index: usize, device: &Device) -> Planned<Seat> {
        let unread = || Need::Object(holder.clone()).blocked();
        let wanted = Seat::at(&self.draft, holder, index, &device.id).ok_or_else(unread)?;
        require([(self.track(&wanted.track)?.sends.is_read(), Need::Mixer(wanted.track.clone()))])?;
        if let Some(only) = only_kind(&self.draft, holder)
            .filter(|only| ![*only, DeviceKind::Unknown].contains(&device.kind))
        {
            let message = format!(
                "{} takes only {}s, and {} is {} {}",
                self.draft.address(holder),
                only.word(),
                device.name(),
                if device.kind == DeviceKind::MidiEffect { "a" } else { "an" },
                device.kind.word()
            );
            return Err(Refusal::invalid(message).then("Choose or create a MIDI track.").into());
        }
        if self.draft.track(holder).is_some_and(|track| track.kind == TrackKind::Take) {
            return Err(Refusal::invalid("a take lane has no devices").into());
        }
        Seat::at(
            &self.draft,
            holder,
            wanted.position(&self.draft, &device.id, device.kind),
            &device.id,
        )
        .ok_or_else(unread)
    }

    /// `at` is a rack, or an empty pad of a Drum Rack.
    pub(super) fn create_chain(&mut self, props: Props, at: &str) -> Planned {
        self.needs_live(
            "making an empty chain",
            Version::INSERTS_DEVICES,
            "Make it in Live; load_sound fills a Drum Rack's pads on any version.",
        )?;
        let (rack, pad) = match self.empty_pad(at)? {
            Some((rack, note)) => (rack, Some(note)),
            None => (self.draft.resolve_object(at)?.id, None),
        };
        let chain = Chain { props, ..Chain::new(self.new_id(), pad) };
        self.add_chain(&rack, chain).map(drop)
    }

    /// In a Drum Rack it goes on the first free pad, unless it names one.
    pub(super) fn add_chain(&mut self, rack: &Id, mut chain: Chain) -> Planned<Id> {
        let not_a_rack = || {
            Refusal::invalid(format!(
                "{} is not a rack, so it has no chains",
                self.draft.address(rack)
            ))
        };
        let found =
            self.draft.device(rack).filter(|device| device.is_rack()).ok_or_else(not_a_rack)?;
        let index = found.chains.iter().filter(|chain| !chain.is_return).count();
        if found.is_drum_rack() && chain.pad.is_none() {
            chain.pad = Some(
                free_pad(found, FIRST_PAD)
                    .ok_or_else(|| Refusal::invalid("every pad is filled"))?,
            );
        } else if !found.is_drum_rack() {
            self.needs_live(
                "adding a chain to a rack",
                Version::INSERTS_DEVICES,
                "Add the chain in Live, then give it as the target.",
            )?;
            if !self.is_new(rack) {
                self.hazard(
                    rack,
                    "nothing, but a chain is added".to_owned(),
                    "the rack without that chain: Live's API cannot delete one",
                );
            }
        }
        let track = self
            .draft
            .track_of(rack)
            .map(|track| track.id.clone())
            .ok_or_else(|| Need::Object(rack.clone()).blocked())?;
        let id = chain.id.clone();
        self.push(Edit::Add {
            thing: Thing::Chain { track, rack: rack.clone(), index, chain: Box::new(chain) },
            origin: Origin::New,
        })?;
        Ok(id)
    }

    /// An address such as `Drums/Kit/D1` names nothing while that pad is empty.
    pub(super) fn empty_pad(&self, address: &str) -> Planned<Option<(Id, u8)>> {
        let is_missing = matches!(self.draft.resolve(address), Err(setwright_set::Blocked::Refused(refusal)) if refusal.code != Code::Ambiguous);
        let (Some(Segment::Name(last)), Some((above, _)), true) =
            (Address::parse(address)?.0.pop(), address.rsplit_once('/'), is_missing)
        else {
            return Ok(None);
        };
        let Ok(note) = parse_pitch(last.trim_start_matches("pad ")) else { return Ok(None) };
        let id = self.draft.resolve_object(above)?.id;
        let on_track = self
            .draft
            .track(&id)
            .and_then(|track| track.all_devices().find(|device| device.is_drum_rack()));
        match self.draft.device(&id).filter(|device| device.is_drum_rack()).or(on_track) {
            Some(rack) if rack.chains.iter().any(|chain| chain.pad == Some(note)) => {
                Err(Refusal::invalid(format!("pad {} is filled", pitch_name(note)))
                    .then(format!(
                        "To replace it, give {}/{}.",
                        self.draft.address(&rack.id),
                        pitch_name(note)
                    ))
                    .into())
            }
            rack => Ok(rack.map(|rack| (rack.id.clone(), note))),
        }
    }
}

/// The first from this note upwards, and then downwards.
pub(super) fn free_pad(rack: &Device, from: u8) -> Option<u8> {
    (from..128)
        .chain((0..from).rev())
        .find(|note| rack.chains.iter().all(|chain| chain.pad != Some(*note)))
}

/// What a track or chain is limited to, if it is.
fn only_kind(set: &Set, holder: &Id) -> Option<DeviceKind> {
    match (set.track(holder), set.rack_of(holder)) {
        (Some(track), _) => (track.kind != TrackKind::Midi).then_some(DeviceKind::AudioEffect),
        _ if set.chain(holder)?.is_return => Some(DeviceKind::AudioEffect),
        (_, rack) => Some(rack?.kind)
            .filter(|kind| matches!(kind, DeviceKind::AudioEffect | DeviceKind::MidiEffect)),
    }
}

//! `load_sound`: a device, preset, sample or kit onto a track, into a rack or onto a pad.

use setwright_music::pitch_name;
use setwright_set::natives::Native;
use setwright_set::{
    Chain, Device, DeviceKind, Id, Kit, KitPad, Loadable, Need, Object, ObjectKind, Refusal, Sound,
    SoundKind, Target, TrackKind, Value, Version, property,
};

use super::devices::free_pad;
use super::{Planned, Planner};
use crate::{Edit, Origin, Placing, Thing};

const ONE_SHOT: Value = Value::Int(1);

impl Planner<'_> {
    pub(super) fn load(
        &mut self,
        address: &str,
        what: &Loadable,
        placing: Option<Placing>,
    ) -> Planned {
        let sound = match what {
            Loadable::One(sound) => sound,
            Loadable::Kit(kit) => return self.load_kit(address, kit),
            Loadable::Chain(gear) => return self.load_chain(address, gear, placing),
        };
        if let Some((rack, note)) = self.empty_pad(address)? {
            return self.fill_pad(&rack, Some(note), sound);
        }
        if let (Target::Slot { .. } | Target::Time { .. }, SoundKind::Sample) =
            (self.draft.resolve(address)?, sound.kind)
        {
            return self.import(sound, None, address, None);
        }
        let Object { kind, id } = self.as_first_seen(address)?;
        match kind {
            ObjectKind::Device => self.load_at_device(&id, sound, placing),
            ObjectKind::Track | ObjectKind::Chain if placing.is_none() => {
                self.load_into(&id, sound)
            }
            ObjectKind::Track | ObjectKind::Chain => {
                Err(Refusal::invalid("`place` is for a target that is a device")
                    .then("Leave it out, or give a device.")
                    .into())
            }
            _ => Err(Refusal::invalid(format!("{} cannot go at `{address}`", sound.name))
                .then("Give a track, a chain, a pad as Drums/Drum Rack/C1, or a device.")
                .into()),
        }
    }

    fn load_into(&mut self, holder: &Id, sound: &Sound) -> Planned {
        if sound.kind == SoundKind::Sample
            && self.draft.track(holder).is_some_and(|track| track.kind == TrackKind::Audio)
        {
            let track = self.draft.address(holder);
            return Err(Refusal::invalid(
                "on an audio track a sample becomes a clip, which needs a place",
            )
            .then(format!("Give a target like {track}/scene 1 or {track}/bar 1."))
            .into());
        }
        match self.instrument_of(holder)?.filter(|_| sound.device == DeviceKind::Instrument) {
            Some(old) if old.is_drum_rack() && sound.kind == SoundKind::Sample => {
                self.fill_pad(&old.id, None, sound)
            }
            Some(old) => {
                let device = self.device_for(sound)?;
                self.replace(&old.id, device)
            }
            None => {
                let device = self.device_for(sound)?;
                self.insert(holder, usize::MAX, device)
            }
        }
    }

    fn load_at_device(&mut self, id: &Id, sound: &Sound, placing: Option<Placing>) -> Planned {
        let unread = || Need::Object(id.clone()).blocked();
        let old = self.draft.device(id).cloned().ok_or_else(unread)?;
        let (holder, index) = self.place_of(id)?;
        let swaps_sample = old.is_simpler()
            && old.props.get(property::SAMPLE).is_some()
            && self.context.version >= Version::NEWEST_API;
        if let (Some(file), SoundKind::Sample, true, None | Some(Placing::Replace)) =
            (&sound.file, sound.kind, swaps_sample, placing)
        {
            return self.write(
                &ObjectKind::Device.with(id),
                property::SAMPLE.into(),
                Value::Text(file.clone()),
                None,
            );
        }
        let is_instrument = sound.device == DeviceKind::Instrument;
        if placing.is_none() && old.is_drum_rack() && is_instrument {
            return self.fill_pad(id, None, sound);
        }
        let device = self.device_for(sound)?;
        match placing {
            None if old.is_rack()
                && (old.kind == device.kind || device.kind == DeviceKind::Unknown)
                && !old.is_drum_rack() =>
            {
                let chain = Chain::new(self.new_id(), None);
                let chain = self.add_chain(id, chain)?;
                self.insert(&chain, 0, device)
            }
            Some(Placing::Replace) => self.replace(id, device),
            None if is_instrument && old.kind == DeviceKind::Instrument => self.replace(id, device),
            Some(Placing::Before) => self.insert(&holder, index, device),
            None | Some(Placing::After) => self.insert(&holder, index + 1, device),
        }
    }

    /// Into a Drum Rack that is the target, the kit goes around the pads that are filled.
    fn load_kit(&mut self, address: &str, kit: &Kit) -> Planned {
        let Object { kind, id } = self.as_first_seen(address)?;
        kit.remarks.iter().for_each(|remark| self.remark(remark.clone()));
        let mut chains: Vec<Chain> =
            kit.pads.iter().map(|pad| self.pad_for(pad)).collect::<Planned<_>>()?;
        if let Some(mut rack) =
            self.draft.device(&id).filter(|device| device.is_drum_rack()).cloned()
        {
            // Those whose own pad is free go first, so that the displaced do not displace them.
            chains.sort_by_key(|chain| rack.chains.iter().any(|other| other.pad == chain.pad));
            for chain in &mut chains {
                chain.pad = Some(
                    chain
                        .pad
                        .and_then(|note| free_pad(&rack, note))
                        .ok_or_else(|| Refusal::invalid("the rack has too few free pads"))?,
                );
                rack.chains.push(chain.clone());
                self.add_chain(&id, chain.clone())?;
            }
            chains.sort_by_key(|chain| chain.pad);
        } else if matches!(kind, ObjectKind::Track | ObjectKind::Chain) {
            let mut rack = self.device_for(&native("Drum Rack"))?;
            rack.props.set(property::NAME, Value::Text(kit.name.clone()));
            rack.chains = chains.clone();
            match self.instrument_of(&id)? {
                Some(old) => self.replace(&old.id, rack)?,
                None => self.insert(&id, usize::MAX, rack)?,
            }
        } else {
            return Err(Refusal::invalid("a kit goes on a MIDI track, or into a Drum Rack").into());
        }
        let pad = |chain: &Chain| {
            let choke = chain
                .props
                .number(property::CHOKE)
                .filter(|group| *group > 0.0)
                .map_or(String::new(), |group| format!(" (choke {group})"));
            format!(
                "{} {}{choke}",
                chain.pad.map(pitch_name).unwrap_or_default(),
                chain.props.name()
            )
        };
        self.remark(format!("pads: {}", chains.iter().map(pad).collect::<Vec<_>>().join(", ")));
        Ok(())
    }

    fn fill_pad(&mut self, rack: &Id, note: Option<u8>, sound: &Sound) -> Planned {
        if ![DeviceKind::Instrument, DeviceKind::Unknown].contains(&sound.device) {
            return Err(Refusal::invalid(format!(
                "an empty pad takes a sample or an instrument, and {} is neither",
                sound.name
            ))
            .into());
        }
        let choke =
            setwright_music::notation::drum_role(&sound.name).is_some_and(|role| role.is_hat());
        let pad = KitPad {
            note: 0,
            name: sound.name.clone(),
            sample: sound.clone(),
            choke: u8::from(choke),
        };
        let chain = Chain { pad: note, ..self.pad_for(&pad)? };
        self.add_chain(rack, chain).map(drop)
    }

    fn pad_for(&mut self, pad: &KitPad) -> Planned<Chain> {
        let mut player = Device { kind: DeviceKind::Instrument, ..self.device_for(&pad.sample)? };
        if player.is_simpler() {
            player.props.set(property::PLAYBACK_MODE, ONE_SHOT);
        }
        let mut chain =
            Chain { devices: vec![player], ..Chain::new(self.new_id(), Some(pad.note)) };
        chain.props.set(property::NAME, Value::Text(pad.name.clone()));
        chain.props.set(property::CHOKE, Value::Int(pad.choke.into()));
        Ok(chain)
    }

    /// As much as is known of a device before it is loaded.
    pub(super) fn device_for(&mut self, sound: &Sound) -> Planned<Device> {
        let version = self.context.version;
        let by_path = sound.kind == SoundKind::Sample
            && sound.file.is_some()
            && version >= Version::NEWEST_API;
        let built_in = match sound.kind {
            SoundKind::Native => Native::named(&sound.name),
            SoundKind::Sample => Native::named("Simpler"),
            _ => None,
        };
        let present = built_in
            .map(|any| {
                any.in_version(version).ok_or_else(|| {
                    Refusal::needs_live(any.name, any.since, version)
                        .then("find_sounds lists what this Live has.")
                })
            })
            .transpose()?;
        if sound.browser.is_empty()
            && !by_path
            && !(sound.kind == SoundKind::Native && present.is_some())
        {
            let newer = if sound.kind == SoundKind::Sample {
                " (from Live 12.4 a sample loads from anywhere)"
            } else {
                ""
            };
            let message = format!(
                "Live {version} loads {} only from its browser, which does not show it{newer}",
                sound.file.as_ref().unwrap_or(&sound.name)
            );
            return Err(Refusal::unsupported(message).then("In Live's browser, under Places, choose Add Folder for its folder; then repeat the call.").into());
        }
        let (class, label) =
            present.map_or(("", sound.name.as_str()), |native| (native.class, native.name));
        Ok(Device {
            source: Some(Box::new(sound.clone())),
            ..Device::new(self.new_id(), class, label, sound.device)
        })
    }

    /// A device's holder, and its position there.
    fn place_of(&self, device: &Id) -> Planned<(Id, usize)> {
        let seat = self.draft.seat_of(device);
        let (holder, index) = seat.ok_or_else(|| Need::Object(device.clone()).blocked())?;
        Ok((holder.clone(), index))
    }

    fn instrument_of(&self, holder: &Id) -> Planned<Option<Device>> {
        let devices =
            self.draft.devices_in(holder).ok_or_else(|| Need::Object(holder.clone()).blocked())?;
        Ok(devices.iter().find(|device| device.kind == DeviceKind::Instrument).cloned())
    }

    fn replace(&mut self, old: &Id, device: Device) -> Planned {
        let (holder, index) = self.place_of(old)?;
        self.remove_gear(&ObjectKind::Device.with(old))?;
        self.insert(&holder, index, device)
    }

    pub(super) fn insert(&mut self, holder: &Id, index: usize, device: Device) -> Planned {
        let seat = self.seat_for(holder, index, &device)?;
        self.push(Edit::Add {
            thing: Thing::Device { seat, device: Box::new(device) },
            origin: Origin::New,
        })
    }
}

fn native(name: &str) -> Sound {
    Native::named(name).map(Sound::from).expect("the table of natives has it")
}

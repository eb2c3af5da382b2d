//! The steps that load, copy and move devices.
//!
//! The Browser loads onto the selected track, never into a chain, and an instrument replaces the
//! one that is there. So whatever could hit something else is loaded on a scratch track, and moved.

use serde_json::{Value as Json, json};
use setwright_plan::{Edit, Origin, Seat, Thing};
use setwright_set::natives::{Native, parameter_names};
use setwright_set::units::Quantity;
use setwright_set::{
    Chain, Device, DeviceKind, Id, ObjectKind, Owner, SoundKind, TrackKind, Version, property,
};

use super::batch::{Member, Step, index_of, object};
use super::lower::Lowering;

/// Where a device is being built. The track may be a scratch one, or not be in the Set yet.
pub struct Site<'a> {
    pub track: &'a Id,
    pub is_midi: bool,
    pub holder: &'a Id,
    pub index: usize,
}

impl Lowering<'_> {
    pub fn add_device(&mut self, seat: &Seat, device: &Device, origin: &Origin) {
        let is_midi =
            self.live.track(&seat.track).is_some_and(|track| track.kind == TrackKind::Midi);
        let is_rival = |thing: &Thing| matches!(thing, Thing::Device { seat: old, device: other } if old.holder == seat.holder && other.kind == DeviceKind::Instrument);
        let may_play = matches!(device.kind, DeviceKind::Instrument | DeviceKind::Unknown);
        let rival = self.doomed.iter().position(is_rival).filter(|_| may_play);
        let stage = match (origin, rival) {
            (Origin::Copy(source), _) => {
                self.duplicate_device(source, device);
                None
            }
            // The new instrument is complete before the old one goes.
            (_, Some(_)) => {
                let stage = self.stage();
                self.build_device(
                    &Site { track: &stage, is_midi: true, holder: &stage, index: 0 },
                    device,
                );
                Some(stage)
            }
            _ => {
                return self.build_device(
                    &Site {
                        track: &seat.track,
                        is_midi,
                        holder: &seat.holder,
                        index: seat.position(&self.live, &device.id, device.kind),
                    },
                    device,
                );
            }
        };
        if let Some(rival) = rival {
            let old = self.doomed.remove(rival);
            self.delete(&old);
        }
        self.push(placing(
            device,
            &seat.holder,
            seat.position(&self.live, &device.id, device.kind),
        ));
        self.stages.extend(stage);
    }

    pub fn move_device(&mut self, id: &Id, to: &Seat) {
        let Some(device) = self.live.device(id).cloned() else { return };
        let is_rival = |thing: &Thing| matches!(thing, Thing::Device { seat, device: other } if seat.holder == to.holder && [other.kind, device.kind] == [DeviceKind::Instrument; 2]);
        if let Some(rival) = self.doomed.iter().position(is_rival) {
            let old = self.doomed.remove(rival);
            self.delete(&old);
        }
        self.push(placing(&device, &to.holder, to.position(&self.live, id, device.kind)));
    }

    pub fn build_device(&mut self, site: &Site, device: &Device) {
        let insert_name = self.insert_name(device);
        let is_safe = insert_name.is_some()
            || match device.kind {
                DeviceKind::AudioEffect => true,
                DeviceKind::MidiEffect => site.is_midi,
                DeviceKind::Instrument => site.is_midi && site.holder == site.track,
                DeviceKind::Unknown => false,
            };
        let stage = (!is_safe).then(|| self.stage());
        match insert_name {
            Some(name) => self.push(
                Member::of(site.holder, "insert_device")
                    .call(json!([name, -1]))
                    .with("bind", &device.id)
                    .with("what", format!("inserting {name}")),
            ),
            None => {
                let track = stage.as_ref().unwrap_or(site.track);
                self.push(Member::song(property::SELECTED_TRACK.member).set(object(track)));
                let load = self.load(device);
                self.push(
                    load.with("new_in", Member::of(track, "devices").reference())
                        .with("bind", &device.id),
                );
            }
        }
        self.push(placing(device, site.holder, site.index));
        self.stages.extend(stage);
        self.furnish_device(site.track, device);
    }

    pub fn build_chain(&mut self, track: &Id, rack: &Id, index: usize, chain: &Chain) {
        let player = chain.devices.iter().find(|device| device.kind == DeviceKind::Instrument);
        let swapped = player.zip(chain.pad).filter(|(player, _)| {
            self.version < Version::INSERTS_DEVICES
                || (self.insert_name(player).is_none()
                    && chain.devices.len() == 1
                    && chain.props.get(property::PAD).is_none())
        });
        if let Some((player, note)) = swapped {
            // Loading onto a pad is the only way to a chain before `insert_chain`.
            let (pad, target) = (
                Member::of(rack, &format!("drum_pads.{note}")),
                Member::song("app.browser.hotswap_target"),
            );
            self.push(pad.clone().then("chains").check(json!([])));
            self.push(target.set(pad.reference()));
            let load = self.load(player);
            self.push(
                load.with("new_in", pad.clone().then("chains").reference()).with("bind", &chain.id),
            );
            self.push(target.set(Json::Null));
            if !self.batch.tidy.contains(&target.set(Json::Null)) {
                self.batch.tidy.insert(0, target.set(Json::Null));
            }
            self.push(Member::of(&chain.id, "devices.0").bind(&player.id));
            self.furnish_device(track, player);
        } else {
            self.push(
                Member::of(rack, "insert_chain").call(json!([index])).with("bind", &chain.id),
            );
            chain
                .pad
                .into_iter()
                .for_each(|note| self.push(Member::of(&chain.id, property::PAD.member).set(note)));
        }
        for (index, device) in chain.devices.iter().enumerate() {
            if swapped.is_none_or(|(player, _)| player.id != device.id) {
                // A chain that takes MIDI is on a MIDI track.
                self.build_device(&Site { track, is_midi: true, holder: &chain.id, index }, device);
            }
        }
        self.write_props(&ObjectKind::Chain.with(&chain.id), Owner::Chain, &chain.props);
    }

    /// Gives a duplicate's chains and devices the ids that the plan knows them by.
    pub fn name_contents(&mut self, device: &Device) {
        for (list, is_return) in [("chains", false), ("return_chains", true)] {
            for (index, chain) in
                device.chains.iter().filter(|chain| chain.is_return == is_return).enumerate()
            {
                self.push(Member::of(&device.id, &format!("{list}.{index}")).bind(&chain.id));
                self.name_devices(chain);
            }
        }
        self.dial(device);
    }

    fn name_devices(&mut self, chain: &Chain) {
        for (index, inner) in chain.devices.iter().enumerate() {
            self.push(Member::of(&chain.id, &format!("devices.{index}")).bind(&inner.id));
            self.name_contents(inner);
        }
    }

    /// Live would overwrite a filled pad without a word.
    pub fn copy_pad(&mut self, source: &Id, rack: &Id, copy: &Chain) {
        let Some((from, to)) = self.live.chain(source).and_then(|it| it.pad).zip(copy.pad) else {
            return;
        };
        let chains = Member::of(rack, &format!("drum_pads.{to}.chains"));
        self.push(chains.check(json!([])));
        let copying = Member::of(rack, "copy_pad").call(json!([from, to]));
        self.push(copying.with("new_in", chains.reference()).with("bind", &copy.id));
        self.name_devices(copy);
    }

    fn furnish_device(&mut self, track: &Id, device: &Device) {
        let sample = device.source.as_ref().filter(|source| source.kind == SoundKind::Sample);
        if let (Some(file), Some(_)) =
            (sample.and_then(|sample| sample.file.as_ref()), self.insert_name(device))
        {
            self.push(
                Member::property(&device.id, property::SAMPLE)
                    .set(file)
                    .with("what", format!("loading {file}")),
            );
        }
        self.write_props(&ObjectKind::Device.with(&device.id), Owner::Device, &device.props);
        if let Some(parameters) = device.parameters.get() {
            let rows: Json = parameters
                .iter()
                .map(|parameter| json!([parameter.name, parameter.value]))
                .collect();
            self.push(Member::of(&device.id, "").step("values").with("rows", rows));
        }
        device
            .chains
            .iter()
            .enumerate()
            .for_each(|(index, chain)| self.build_chain(track, &device.id, index, chain));
        self.dial(device);
    }

    fn dial(&mut self, device: &Device) {
        for edit in &self.plan.edits {
            let Edit::Dial { device: id, name, text, is_optional } = edit else { continue };
            if *id != device.id {
                continue;
            }
            let wanted = Quantity::parse(text);
            let is_bare =
                wanted.is_some_and(|wanted| wanted.unit.is_empty()) && !text.ends_with(['k', 'K']);
            let step = Member::of(id, "")
                .step("dial")
                .with("names", parameter_names(&device.class, name))
                .with("text", text)
                .with("is_bare", is_bare)
                .with("optional", is_optional);
            // JSON has no infinity.
            self.push(
                step.with("number", wanted.map(|wanted| wanted.number.clamp(-1e12, 1e12)))
                    .with("what", format!("setting {} {name} to {text}", device.name())),
            );
        }
    }

    /// Live duplicates only effects, and only from 12.3. Anything else is taken from a duplicate
    /// of its track, which keeps all that the API cannot read too.
    fn duplicate_device(&mut self, source: &Id, copy: &Device) {
        let Some(seat) = Seat::of(&self.live, source) else { return };
        if self.version >= Version::INSERTS_DEVICES && copy.kind != DeviceKind::Instrument {
            let duplicate = Member::of(&seat.holder, "duplicate_device").call(json!([seat.index]));
            self.push(
                duplicate
                    .with("new_in", Member::of(&seat.holder, "devices").reference())
                    .with("bind", &copy.id),
            );
        } else {
            let (mut way, mut at) = (format!("devices.{}", seat.index), seat.holder.clone());
            while let Some((rack, seat)) = self
                .live
                .rack_of(&at)
                .and_then(|rack| Some((rack, Seat::of(&self.live, &rack.id)?)))
            {
                let is_return = self.live.chain(&at).is_some_and(|chain| chain.is_return);
                let index = rack
                    .chains
                    .iter()
                    .filter(|chain| chain.is_return == is_return)
                    .take_while(|chain| chain.id != at)
                    .count();
                way = format!(
                    "devices.{}.{}.{index}.{way}",
                    seat.index,
                    if is_return { "return_chains" } else { "chains" }
                );
                at = seat.holder;
            }
            let twin = self.scratch_track(
                Member::song("duplicate_track").call(json!([index_of(&seat.track, "tracks")])),
            );
            self.push(Member::of(&twin, &way).bind(&copy.id));
        }
        self.name_contents(copy);
    }

    /// What `insert_device` calls it, if this Live can make it that way.
    fn insert_name(&self, device: &Device) -> Option<&'static str> {
        let source = device.source.as_ref().filter(|_| self.version >= Version::INSERTS_DEVICES)?;
        let by_path = source.kind == SoundKind::Sample
            && source.file.is_some()
            && self.version >= Version::NEWEST_API;
        Some(
            Native::of_class(&device.class)
                .filter(|_| source.kind == SoundKind::Native || by_path)?
                .insert_name,
        )
    }

    fn load(&mut self, device: &Device) -> Json {
        let (name, browser) =
            device.source.as_ref().map_or(("", &[][..]), |source| (&source.name, &source.browser));
        let item = if browser.is_empty() {
            json!([device.kind.browser_root(), device.class_label])
        } else {
            json!(browser)
        };
        let find = Member::song("").step("find").with("item", &item).with("what", name);
        if !self.finds.contains(&find) {
            self.finds.push(find);
        }
        Member::song("app.browser.load_item")
            .call(json!([{"item": item}]))
            .with("what", format!("loading {name}"))
    }

    fn stage(&mut self) -> Id {
        self.stages.pop().unwrap_or_else(|| {
            self.scratch_track(Member::song("create_midi_track").call(json!([-1])))
        })
    }

    /// It is deleted however the batch ends, with anything left on it.
    fn scratch_track(&mut self, making: Json) -> Id {
        let id = self.scratch();
        self.push(
            making
                .with("new_in", Member::song("tracks").reference())
                .with("bind", &id)
                .with("what", "making a scratch track"),
        );
        self.batch.tidy.push(Member::song("delete_track").call(json!([index_of(&id, "tracks")])));
        id
    }
}

fn placing(device: &Device, holder: &Id, index: usize) -> Json {
    let hint = if device.kind == DeviceKind::Unknown {
        " (an instrument needs a MIDI track that has none; to replace one, give it as the target, with `place` replace)"
    } else {
        ""
    };
    Member::song("move_device")
        .call(json!([object(&device.id), object(holder), index]))
        .with("what", format!("placing {}{hint}", device.name()))
}

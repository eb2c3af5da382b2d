//! A chain of devices with their settings, onto a track of the open set or of a saved one.

use setwright_set::{Carried, Device, Gear, Id, Need, Object, ObjectKind, Refusal};

use super::{Planned, Planner};
use crate::{Amount, Edit, Placing};

impl Planner<'_> {
    pub(super) fn load_chain(
        &mut self,
        address: &str,
        gear: &Gear,
        placing: Option<Placing>,
    ) -> Planned {
        let Object { kind, id } = self.as_first_seen(address)?;
        let unread = || Need::Object(id.clone()).blocked();
        let (holder, mut index) =
            match (kind, placing) {
                (ObjectKind::Track | ObjectKind::Chain, None) => {
                    (id.clone(), self.draft.devices_in(&id).ok_or_else(unread)?.len())
                }
                (ObjectKind::Device, None | Some(Placing::Before | Placing::After)) => {
                    let (holder, index) = self.draft.seat_of(&id).ok_or_else(unread)?;
                    (holder.clone(), index + usize::from(placing != Some(Placing::Before)))
                }
                _ => return Err(Refusal::invalid(
                    "these devices go at the end of a track or chain, or before or after a device",
                )
                .then("Give such a `target`; delete_objects takes a device out.")
                .into()),
            };
        gear.remarks.iter().for_each(|remark| self.remark(remark.clone()));
        for carried in &gear.devices {
            let device = self.carried_device(carried)?;
            let id = device.id.clone();
            self.insert(&holder, index, device)?;
            index += 1;
            carried.settings.iter().try_for_each(|(name, text)| self.carry(&id, name, text))?;
        }
        Ok(())
    }

    fn carried_device(&mut self, carried: &Carried) -> Planned<Device> {
        let Some((device, xml)) = &carried.written else { return self.device_for(&carried.sound) };
        let mut device = Device { is_automated: false, sidechain: None, ..(**device).clone() };
        self.renumber(std::slice::from_mut(&mut device));
        // The mappings that held its own parameters stay behind.
        let details = device
            .parameters
            .seen_mut()
            .iter_mut()
            .filter_map(|parameter| parameter.details.as_mut());
        details.for_each(|details| details.enabled = true);
        self.plan.written.push((device.id.clone(), xml.clone()));
        Ok(device)
    }

    /// A setting that this version of the device lacks is told, and the rest go on.
    fn carry(&mut self, id: &Id, name: &str, text: &str) -> Planned {
        if !self.draft.is_saved() {
            return self.push(Edit::Dial {
                device: id.clone(),
                name: name.to_owned(),
                text: text.to_owned(),
                is_optional: true,
            });
        }
        let device = ObjectKind::Device.with(id);
        let remarks = self.plan.remarks.len();
        let set = self.parameter_named(&device, name).and_then(|index| {
            let index =
                index.ok_or_else(|| Refusal::invalid("this version has no such parameter"))?;
            self.set_parameter(&device, index, &Amount::To(text.to_owned()))
        });
        self.plan.remarks.truncate(remarks);
        let is_default = |device: &Device| {
            setwright_als::parameters::defaults(&device.class)
                .any(|default| default == (name, text))
        };
        if let Err(blocked) = set
            && !self.draft.device(id).is_some_and(is_default)
        {
            self.remark(format!(
                "not carried over: {} {name} {text}: {}",
                self.draft.address(id),
                blocked.unmet(&self.draft)
            ));
        }
        Ok(())
    }
}

//! Finds XML that Live wrote for each device that a saved set is to get.

use std::path::Path;

use setwright_als::edit::{IN_LIVE, Source};
use setwright_als::parameters;
use setwright_plan::Request;
use setwright_set::natives::Native;
use setwright_set::{Carried, Device, Gear, Loadable, Refusal, Sound, SoundKind};

use crate::archive::Donor;
use crate::saved;

/// Every generation of each of Live's own devices that a request loads.
pub fn classes(request: &Request) -> Vec<String> {
    let sounds: Vec<&Sound> = match request {
        Request::Load { what: Loadable::One(sound), .. } => vec![sound],
        Request::Load { what: Loadable::Chain(gear), .. } => gear
            .devices
            .iter()
            .filter(|each| each.written.is_none())
            .map(|each| &each.sound)
            .collect(),
        _ => Vec::new(),
    };
    sounds.into_iter().flat_map(generations).map(str::to_owned).collect()
}

pub fn provide(request: &mut Request, set: &Source, donors: &[Donor]) -> Result<(), Refusal> {
    let Request::Load { what, .. } = request else { return Ok(()) };
    let Gear { devices, mut remarks } = match what.clone() {
        Loadable::Chain(gear) => gear,
        Loadable::One(sound) => Gear {
            devices: vec![Carried { sound, settings: Vec::new(), written: None }],
            remarks: Vec::new(),
        },
        Loadable::Kit(_) => {
            return Err(Refusal::unsupported("a kit cannot be built in a saved set").then(IN_LIVE));
        }
    };
    let (mut provided, mut first_lack) = (Vec::new(), None);
    for carried in devices {
        let name = carried.sound.name.clone();
        match complete(carried, set, donors, &mut remarks) {
            Some(carried) => provided.push(carried),
            None => {
                let lack = format!(
                    "a device goes into a saved set only as a copy of one that the same Live wrote, and neither this set nor the archive has {name} in schema {}",
                    set.schema()
                );
                remarks.push(format!(
                    "not carried over: {name}, since nothing that this Live wrote has one to copy"
                ));
                first_lack.get_or_insert(lack);
            }
        }
    }
    if let Some(lack) = first_lack.filter(|_| provided.is_empty()) {
        return Err(Refusal::unsupported(lack)
            .then(format!("Scan more projects with manage_engine. Or: {IN_LIVE}")));
    }
    *what = Loadable::Chain(Gear { devices: provided, remarks });
    Ok(())
}

fn generations(sound: &Sound) -> Vec<&'static str> {
    let native = Native::named(&sound.name).filter(|_| sound.kind == SoundKind::Native);
    native.into_iter().flat_map(Native::generations).map(|native| native.class).collect()
}

fn complete(
    carried: Carried,
    set: &Source,
    donors: &[Donor],
    remarks: &mut Vec<String>,
) -> Option<Carried> {
    if carried.written.is_some() {
        return Some(carried);
    }
    let classes = generations(&carried.sound);
    let from_archive = || {
        let mut fitting = donors.iter().filter(|donor| {
            donor.schema == set.schema() && classes.contains(&donor.class.as_str())
        });
        fitting.find_map(|donor| {
            let other = Source::read(&saved::bytes(Path::new(&donor.set)).ok()?).ok()?;
            Some((
                copy_from(&other, &classes).filter(|_| other.schema() == set.schema())?,
                donor.set.clone(),
            ))
        })
    };
    let ((device, xml, address), file) = copy_from(set, &classes)
        .map(|found| (found, "this set".to_owned()))
        .or_else(from_archive)?;
    let defaults = parameters::defaults(&device.class)
        .filter(|(name, _)| !device.parameters_called(name).is_empty());
    let mut settings: Vec<(String, String)> =
        defaults.map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
    let state =
        if settings.is_empty() { "with its settings" } else { "with its main settings reset" };
    remarks.push(format!("{} is a copy of {address} in {file}, {state}", carried.sound.name));
    settings.retain(|(name, _)| carried.settings.iter().all(|(given, _)| given != name));
    settings.extend(carried.settings);
    Some(Carried { sound: carried.sound, settings, written: Some((Box::new(device), xml)) })
}

/// The plainest one: switched on, unnamed, and holding as little as can be.
fn copy_from(set: &Source, classes: &[&str]) -> Option<(Device, String, String)> {
    let fitting = set
        .document
        .set
        .devices()
        .map(|(_, device)| device)
        .filter(|device| classes.contains(&device.class.as_str()));
    let device = fitting.min_by_key(|device| {
        (device.is_off(), device.name() != device.class_label, device.with_contents().count())
    })?;
    Some((device.clone(), set.xml_of(&[&device.id]).pop()??, set.document.set.address(&device.id)))
}

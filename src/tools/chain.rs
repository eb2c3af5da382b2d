//! A chain from an old set or from memory, as what can be loaded of it, and a list of what cannot.

use setwright_actors::Edge;
use setwright_actors::archive::{FetchChain, Fetched};
use setwright_actors::atlas::{HasNative, LookUp};
use setwright_actors::live_bridge::Live;
use setwright_als::parameters;
use setwright_archive::chains::{Effect, unpacked};
use setwright_memory::SavedDevice;
use setwright_set::natives::Native;
use setwright_set::{
    Carried, Code, Device, DeviceKind, Gear, Id, Refusal, Sound, SoundKind, Version,
};

pub const PREFIX: &str = "chain:";

pub async fn fetch(edge: &Edge, name: &str, set_file: Option<String>) -> Result<Gear, Refusal> {
    let live = match set_file {
        Some(_) => None,
        None => Some(Live(edge).identify().await?.live),
    };
    let Fetched { basis, devices } =
        edge.archive(FetchChain { name: name.to_owned(), set_file }).await?;
    let mut gear = Gear { devices: Vec::new(), remarks: vec![basis] };
    for (device, xml) in devices {
        let all = || device.with_contents();
        let parts = unpacked(&device).iter().filter(|part| part.is_off());
        gear.remarks.extend(parts.map(|part| {
            format!("{} is switched off there, so ask_archive does not list it", part.name())
        }));
        let ties = [
            (all().any(|each| each.sidechain.is_some()), "side chain"),
            (all().any(|each| each.is_automated), "automation"),
        ];
        gear.remarks.extend(
            ties.iter()
                .filter(|(is_tied, _)| *is_tied)
                .map(|(_, tie)| lost(&format!("the {tie} of {}", device.name()))),
        );
        match xml {
            Some(xml) => copy(device, xml, &mut gear),
            None => {
                let parts = unpacked(&device);
                gear.remarks.extend((parts.first() != Some(&device)).then(|| {
                    lost(&format!("the rack {} and its macros; its devices are", device.name()))
                }));
                for part in parts {
                    rebuild(edge, part, live, &mut gear).await?;
                }
            }
        }
    }
    loadable(gear, "Drag the track from that set in Live's browser.")
}

/// A chain that `remember` saved.
pub async fn remembered(
    edge: &Edge,
    devices: &[SavedDevice],
    is_saved: bool,
) -> Result<Gear, Refusal> {
    let live = if is_saved { None } else { Some(Live(edge).identify().await?.live) };
    let mut gear = Gear::default();
    for SavedDevice { class, name, kind, settings } in devices {
        match sound_for(edge, &Device::new(Id::new(""), class, name, *kind), live).await? {
            Ok(sound) => gear.devices.push(Carried {
                sound: Sound { device: *kind, ..sound },
                settings: settings.clone(),
                written: None,
            }),
            Err(why) => gear.remarks.push(lost(&format!("{name}: {why}"))),
        }
    }
    loadable(gear, "Load another in its place with load_sound.")
}

fn loadable(gear: Gear, instead: &str) -> Result<Gear, Refusal> {
    match gear.devices.is_empty() {
        true => Err(Refusal::unsupported(format!(
            "nothing of this chain can be loaded: {}",
            gear.remarks.join("; ")
        ))
        .then(instead)),
        false => Ok(gear),
    }
}

fn lost(what: &str) -> String {
    format!("not carried over: {what}")
}

fn copy(device: Device, xml: String, gear: &mut Gear) {
    let plugins = device.with_contents().filter_map(|each| each.plugin.as_ref());
    gear.remarks.extend(plugins.map(|plugin| {
        format!("{} comes with its state; whether it is still installed is not known", plugin.name)
    }));
    let sound = Sound {
        name: device.name().to_owned(),
        kind: SoundKind::Preset,
        device: device.kind,
        browser: Vec::new(),
        file: None,
        seconds: None,
    };
    gear.devices.push(Carried {
        sound,
        settings: Vec::new(),
        written: Some((Box::new(device), xml)),
    });
}

/// A new device, with those of its settings whose meaning is known.
async fn rebuild(
    edge: &Edge,
    device: &Device,
    live: Option<Version>,
    gear: &mut Gear,
) -> Result<(), Refusal> {
    let name = match device.name() {
        name if name == device.class_label || device.is_plugin() => name.to_owned(),
        name => format!("{name} ({})", device.class_label),
    };
    let sound = match sound_for(edge, device, live).await? {
        Ok(sound) => sound,
        Err(why) => {
            gear.remarks.push(lost(&format!("{name}: {why}")));
            return Ok(());
        }
    };
    // A side chain without its source would silence the detector, and EQ Eight's B side is idle in stereo.
    let is_wanted = |name: &str| name != "S/C On" && !name.ends_with(" B");
    let mut settings: Vec<(String, String)> = parameters::settings(device)
        .filter(|(name, _)| is_wanted(name))
        .map(|(name, text)| (name.to_owned(), text))
        .collect();
    let effect = Effect::of(device);
    let moved = effect.settings.split("; ").filter_map(|setting| setting.split_once('='));
    let moved =
        moved.filter(|(name, _)| is_wanted(name)).map(|(name, text)| format!("{name} {text}"));
    gear.remarks.push(match (settings.len(), moved.collect::<Vec<_>>().join(", ")) {
        (0, _) if device.is_plugin() => {
            lost(&format!("the settings of {name}, which are inside the plug-in"))
        }
        (0, _) => lost(&format!("the settings of {name}, whose units in a file are not known")),
        (count, moved) if moved.is_empty() => {
            format!("{name}: its {count} main settings, all as on a new one")
        }
        (count, moved) => format!("{name}: its {count} main settings, among them {moved}"),
    });
    settings.extend(device.is_off().then(|| ("Device On".to_owned(), "Off".to_owned())));
    gear.devices.push(Carried { sound, settings, written: None });
    Ok(())
}

/// Or why there is none.
async fn sound_for(
    edge: &Edge,
    device: &Device,
    live: Option<Version>,
) -> Result<Result<Sound, String>, Refusal> {
    let native = Native::of_class(&device.class).filter(|_| device.source.is_none());
    Ok(match (native, live) {
        _ if !device.chains.is_empty() => {
            Err("a rack's parallel chains cannot be built again from outside".to_owned())
        }
        (Some(native), None) => Ok(native.into()),
        (None, None) => Err("the two sets are from different versions of Live".to_owned()),
        (Some(native), Some(version)) => match native.in_version(version) {
            Some(present) if edge.atlas(HasNative(present.kind, present.name)).await? => {
                Ok(present.into())
            }
            _ => Err("this Live does not have it".to_owned()),
        },
        (None, Some(_)) => {
            let name = device.source.as_ref().map_or(&device.class_label, |patch| &patch.name);
            match edge.atlas(LookUp(name.clone())).await {
                Ok(sound) if [SoundKind::Plugin, SoundKind::MaxDevice].contains(&sound.kind) => {
                    Ok(Sound { device: DeviceKind::AudioEffect, ..sound })
                }
                Err(refusal) if refusal.code == Code::Ambiguous => {
                    Err(format!("{refusal}. {}", refusal.next_step.as_deref().unwrap_or_default()))
                }
                Err(refusal) if refusal.code != Code::NotFound => return Err(refusal),
                _ => Err("it is missing from this Live's browser".to_owned()),
            }
        }
    })
}

//! Devices and the chains of racks, with their plug-ins, samples, side chains and parameters.

use std::collections::BTreeSet;

use setwright_set::units::fader;
use setwright_set::{
    Chain, Device, DeviceKind, Id, Known, Owner, Plugin, PluginFormat, Sample, Sound, SoundKind,
    Value, property,
};

use crate::automation::Lanes;
use crate::file_ref::{self, without_extension};
use crate::racks::{self, ChainNode, DeviceNode};
use crate::reader::{Detail, Reader, locate, position};
use crate::xml::Node;
use crate::{catalogue, parameters, tracks};

/// `kPlugCategSynth` in the VST 2 interface.
const VST2_SYNTH: i64 = 2;
/// Devices that take the name of their sample until they are given one.
const SAMPLERS: [&str; 3] = ["OriginalSimpler", "MultiSampler", "DrumCell"];

pub fn read_list<'a>(
    reader: &mut Reader,
    lanes: &Lanes<'a>,
    holder: &Id,
    devices: impl Iterator<Item = DeviceNode<'a>>,
) -> Vec<Device> {
    let prefix = format!("{}.d", holder.as_str());
    let read = |(index, source): (usize, DeviceNode<'a>)| {
        let id = reader.id(&prefix, source.outer, index);
        read_device(reader, lanes, id, source)
    };
    devices.enumerate().map(read).collect()
}

fn read_device<'a>(
    reader: &mut Reader,
    lanes: &Lanes<'a>,
    id: Id,
    source: DeviceNode<'a>,
) -> Device {
    let node = source.node;
    let (class, class_label, kind, plugin) = match plugin(node) {
        Some((plugin, kind)) => {
            let is_au = plugin.format == PluginFormat::Au;
            let class = if is_au { "AuPluginDevice" } else { "PluginDevice" };
            let label = if plugin.name.is_empty() { "Plug-in" } else { &plugin.name };
            (class, label.to_owned(), kind, Some(plugin))
        }
        None => {
            let class = source.class();
            let (label, kind) =
                catalogue::find(class).unwrap_or((class, catalogue::guess_kind(class)));
            (class, label.to_owned(), kind, None)
        }
    };
    let samples = match reader.detail {
        Detail::Everything | Detail::ForArchive => samples(reader, source),
        Detail::ForSummary => Vec::new(),
    };
    let mut props = reader.table_props(Owner::Device, node);
    if let Some(on) = reader.flag(node, "IsOn") {
        props.set(property::DEVICE_ON, Value::Float(f64::from(on)));
    }
    let name = own_name(node, &samples).unwrap_or_else(|| class_label.clone());
    props.set(property::NAME, Value::Text(name));

    let read = |(index, chain): (usize, ChainNode<'a>)| {
        let prefix = format!("{}.{}", id.as_str(), if chain.is_return { 'r' } else { 'b' });
        let id = reader.id(&prefix, chain.node, index);
        read_chain(reader, lanes, id, chain)
    };
    let chains = source.chains().enumerate().map(read).collect();
    let is_wanted = match reader.detail {
        Detail::Everything => true,
        // Ids have a part for each level, so this is a device of the track or of a rack on it.
        Detail::ForArchive => parameters::is_tabled(class) && id.as_str().matches('.').count() <= 3,
        Detail::ForSummary => false,
    };
    let parameters = Known::from(is_wanted.then(|| parameters::read(reader, lanes, &id, node)));
    let mut details = parameters.seen().iter().filter_map(|parameter| parameter.details.as_ref());
    Device {
        props,
        is_automated: details.any(|details| details.automated),
        parameters,
        chains,
        samples,
        plugin,
        source: patch(node).map(Box::new),
        sidechain: (reader.detail != Detail::ForArchive)
            .then(|| sidechain(reader, source))
            .flatten(),
        ..Device::new(id, class, &class_label, kind)
    }
}

fn samples(reader: &mut Reader, device: DeviceNode) -> Vec<Sample> {
    let references = device.own_elements().filter(|element| element.is("SampleRef"));
    let mut seen = BTreeSet::new();
    let samples = references.filter_map(|node| reader.sample(node));
    samples.filter(|sample| seen.insert(sample.clone())).collect()
}

/// What a Max device is, which its class does not say and its name may not.
fn patch(node: Node) -> Option<Sound> {
    let name = without_extension(&file_ref::patch_name(node.child("PatchSlot")?)?).to_owned();
    let device = catalogue::find(node.name())?.1;
    Some(Sound {
        name,
        kind: SoundKind::MaxDevice,
        device,
        browser: Vec::new(),
        file: None,
        seconds: None,
    })
}

fn own_name(node: Node, samples: &[Sample]) -> Option<String> {
    if let Some(typed) = node.text_at("UserName").filter(|name| !name.is_empty()) {
        return Some(typed.into_owned());
    }
    let file = match samples.first() {
        Some(sample) if SAMPLERS.contains(&node.name()) => sample.name.clone(),
        _ => file_ref::patch_name(node.child("PatchSlot")?)?,
    };
    Some(without_extension(&file).to_owned())
}

fn read_chain<'a>(reader: &mut Reader, lanes: &Lanes<'a>, id: Id, source: ChainNode<'a>) -> Chain {
    let devices = read_list(reader, lanes, &id, source.devices());
    let mut props = reader.table_props(Owner::Chain, source.node);
    let mut name = racks::stored_name(source.node);
    if name.is_empty() {
        // Live names such a chain after what it holds.
        let instrument = devices.iter().find(|device| device.kind == DeviceKind::Instrument);
        name = instrument.or(devices.first()).map_or("Chain", |device| device.props.name()).into();
    }
    props.set(property::NAME, Value::Text(name));
    if let Some(solo) = reader.flag(source.node, "IsSoloed") {
        props.set(property::SOLO, Value::Bool(solo));
    }
    if let Some(mixer) = source.mixer() {
        if let Some(sounding) = reader.flag(mixer, "Speaker/Manual") {
            props.set(property::MUTE, Value::Bool(!sounding));
        }
        // The table has the path in a set; a preset keeps the mixer elsewhere.
        if let Some(gain) = reader.number(mixer, "Volume/Manual") {
            props.set(property::CHAIN_VOLUME, Value::Float(position(&fader::VOLUME, gain)));
        }
    }
    if let Some(group) = source.choke_group() {
        props.set(property::CHOKE, Value::Int(group));
    }
    let pad = source.note().filter(|note| (0..128).contains(note)).map(|note| note as u8);
    Chain { id, props, pad, is_return: source.is_return, devices }
}

/// A set describes a plug-in in `PluginDesc`; a rack preset has only its state, with no name.
fn plugin(device: Node) -> Option<(Plugin, DeviceKind)> {
    let info = device.at("PluginDesc/*").unwrap_or(device);
    let (format, name) = match info.name() {
        "VstPluginInfo" | "VstPreset" => (PluginFormat::Vst2, "PlugName"),
        "Vst3PluginInfo" | "Vst3Preset" => (PluginFormat::Vst3, "Name"),
        "AuPluginInfo" | "AuPreset" => (PluginFormat::Au, "Name"),
        _ => return None,
    };
    let kind = match format {
        PluginFormat::Vst2 => match (info.integer_at("Category"), info.integer_at("Inputs")) {
            (Some(VST2_SYNTH), _) => DeviceKind::Instrument,
            (Some(1..), _) | (_, Some(1..)) => DeviceKind::AudioEffect,
            _ => DeviceKind::Unknown,
        },
        PluginFormat::Vst3 => match info.integer_at("DeviceType") {
            Some(1) => DeviceKind::Instrument,
            Some(2) => DeviceKind::AudioEffect,
            _ => DeviceKind::Unknown,
        },
        PluginFormat::Au => {
            let code = info.integer_at("ComponentType").or_else(|| info.integer_at("Type"));
            match &(code.unwrap_or_default() as u32).to_be_bytes() {
                b"aumu" | b"augn" => DeviceKind::Instrument,
                b"aufx" | b"aumf" => DeviceKind::AudioEffect,
                b"aumi" => DeviceKind::MidiEffect,
                _ => DeviceKind::Unknown,
            }
        }
    };
    Some((Plugin { name: info.text_at(name).unwrap_or_default().into_owned(), format }, kind))
}

/// Any audio that the device takes from a track: a side chain that is switched on, a vocoder's
/// carrier, or an input of a Max device.
fn sidechain(reader: &mut Reader, device: DeviceNode) -> Option<Id> {
    let is_off = |node: Node| {
        node.is("SideChain")
            && locate(node, "OnOff/Manual").and_then(Node::value).as_deref() == Some("false")
    };
    let number = device
        .node
        .descendants(|node| !racks::holds_chains(node) && !is_off(node))
        .filter(|node| node.is("Routable"))
        .find_map(|node| tracks::track_number(node.text_at("Target")?.strip_prefix("AudioIn/")?))?;
    reader.track_ids.get(&number).cloned()
}

//! Silence in the device chain: no instrument, one that is off, a dead rack, a closed filter.

use setwright_music::squeeze;
use setwright_plan::Request;
use setwright_set::units::Quantity;
use setwright_set::{
    Chain, Device, DeviceKind, ParameterDetails, Routing, Set, TrackKind, property,
};

use super::Cause;
use super::mixer::is_down;
use crate::part::{Part, Song, instrument, is_soundless};
use crate::role::Role;

/// A low-pass filter this low leaves nothing of a bass or a kick.
const CLOSED_FOR_ALL_HZ: f64 = 30.0;
/// And this low, nothing of chords or a melody.
const CLOSED_FOR_UPPER_PARTS_HZ: f64 = 100.0;
const UTILITY: &str = "StereoGain";

pub fn causes(song: &Song, part: &Part) -> Vec<Cause> {
    let track = part.track;
    let source = match instrument(track) {
        Some(device) => dead(song.set, device),
        None => no_instrument(song, part),
    };
    let effects = track.devices.seen().iter().filter(|device| !device.is_off());
    let blocking = effects.filter_map(|device| match device.class.as_str() {
        "AudioEffectGroupDevice" => dead_rack(song.set, device),
        UTILITY => silenced_utility(song.set, device),
        _ => closed_filter(song.set, device, part.casting.role),
    });
    source.into_iter().chain(blocking).collect()
}

/// The devices whose parameters must be read to see whether they let sound through.
pub fn gates(set: &Set) -> impl Iterator<Item = &Device> {
    set.tracks
        .iter()
        .flat_map(|track| track.devices.seen())
        .filter(|device| is_filter(device) || device.class == UTILITY)
}

pub fn not_checked(song: &Song) -> Option<String> {
    let mut devices = song.parts.iter().flat_map(|part| part.track.devices.seen());
    devices
        .any(|device| {
            is_filter(device) && !device.is_off() && details(device, "Frequency").is_none()
        })
        .then(|| "closed filters: Auto Filter's settings were not read from Live".to_owned())
}

fn no_instrument(song: &Song, part: &Part) -> Option<Cause> {
    let track = part.track;
    let is_routed_on = song.wiring.midi_receivers(track).next().is_some()
        || matches!(track.output.get(), Some(Routing::External(_)));
    // Max devices can turn notes into something other than sound, such as control of a parameter.
    let has_other_use = track.all_devices().any(|device| device.class.starts_with("Mx"))
        || track
            .clips
            .seen()
            .iter()
            .all(|clip| is_soundless(clip) && clip.props.is(property::HAS_ENVELOPES));
    let evidence = match track.output.is_read() {
        true => "no instrument, and its MIDI is not routed on",
        false => "no instrument; its routing was not read",
    };
    (track.kind == TrackKind::Midi && track.devices.is_read() && !is_routed_on && !has_other_use)
        .then(|| Cause::new(evidence, "load one with load_sound"))
}

/// Why an instrument makes no sound. An effect that is off lets sound through.
fn dead(set: &Set, device: &Device) -> Option<Cause> {
    if !device.is_off() {
        return dead_rack(set, device);
    }
    let switch = device.parameters.seen().first().and_then(|switch| switch.details.as_ref());
    let address = set.address(&device.id);
    (!switch.is_some_and(|switch| switch.automated)).then(|| {
        Cause::new(format!("device {address} is off"), "turn it on with set_values")
            .fixed_by([Request::set_to(address, "on", "on")])
    })
}

/// A rack in which no chain sounds.
fn dead_rack(set: &Set, rack: &Device) -> Option<Cause> {
    let chains = || rack.chains.iter().filter(|chain| !chain.is_return);
    let has_solo = chains().any(|chain| chain.props.is(property::SOLO));
    let heard = chains().filter(|chain| !has_solo || chain.props.is(property::SOLO));
    let mut causes: Vec<Cause> =
        heard.map(|chain| dead_chain(set, chain)).collect::<Option<_>>()?;
    if causes.len() <= 1 {
        return causes.pop();
    }
    let evidence = format!(
        "all {} chains of {} are muted, off or turned down",
        causes.len(),
        set.address(&rack.id)
    );
    Some(
        Cause::new(evidence, "bring them back with set_values")
            .fixed_by(causes.into_iter().flat_map(|cause| cause.requests)),
    )
}

fn dead_chain(set: &Set, chain: &Chain) -> Option<Cause> {
    let cause = |state: &str, name: &str, value: &str| {
        let address = set.address(&chain.id);
        Cause::new(
            format!("chain {address} is {state}"),
            format!("set its {name} to {value} with set_values"),
        )
        .fixed_by([Request::set_to(address, name, value)])
    };
    if chain.props.is(property::MUTE) && !chain.props.is(property::SOLO) {
        Some(cause("muted", "mute", "off"))
    } else if chain.props.number(property::CHAIN_VOLUME).is_some_and(is_down) {
        Some(cause("turned all the way down", "volume", "0 dB"))
    } else {
        dead(set, chain.devices.iter().find(|device| device.kind == DeviceKind::Instrument)?)
    }
}

fn closed_filter(set: &Set, device: &Device, role: Role) -> Option<Cause> {
    let cutoff =
        details(device, "Frequency").filter(|cutoff| is_filter(device) && !cutoff.automated)?;
    let label = cutoff.label.as_deref()?.trim();
    let hertz = Quantity::parse(label).filter(|quantity| quantity.unit == "Hz")?.number;
    let limit = match role {
        Role::Harmony | Role::Melody => CLOSED_FOR_UPPER_PARTS_HZ,
        _ => CLOSED_FOR_ALL_HZ,
    };
    let is_low_pass = squeeze(details(device, "Filter Type")?.label.as_deref()?).starts_with("low");
    let address = set.address(&device.id);
    (is_low_pass && hertz <= limit).then(|| {
        Cause::new(
            format!("the low-pass filter {address} is closed, at {label}"),
            "raise its Frequency with set_values",
        )
        .fixed_by(cutoff.enabled.then(|| Request::set_to(address, "Frequency", "18 kHz")))
    })
}

fn silenced_utility(set: &Set, device: &Device) -> Option<Cause> {
    let closing = [("Mute", "on", "Off"), ("Gain", "-inf", "0 dB"), ("Output", "-inf", "0 dB")];
    closing.into_iter().find_map(|(name, closed, open)| {
        let label = details(device, name).filter(|knob| !knob.automated)?.label.as_deref()?.trim();
        let address = set.address(&device.id);
        squeeze(label).starts_with(closed).then(|| {
            Cause::new(
                format!("{address} has its {name} at {label}"),
                format!("set it to {open} with set_values"),
            )
            .fixed_by([Request::set_to(address, name, open)])
        })
    })
}

fn is_filter(device: &Device) -> bool {
    device.class.starts_with("AutoFilter")
}

fn details<'a>(device: &'a Device, name: &str) -> Option<&'a ParameterDetails> {
    device.parameters.seen().iter().find(|parameter| parameter.name == name)?.details.as_ref()
}

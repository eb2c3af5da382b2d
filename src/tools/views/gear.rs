//! Devices and chains, as rows and with what they hold.

use serde_json::json;
use setwright_music::pitch_name;
use setwright_set::{Chain, Device, ObjectKind, Set, property};

use super::{View, header, row, settings_line};

pub fn device_row(set: &Set, device: &Device) -> View {
    let mut view = row(set, &ObjectKind::Device.with(&device.id), "device");
    let class = if device.class_label == device.props.name() { "" } else { &device.class_label };
    view.say("class", class, device.class_label.as_str());
    view.say("on", if device.is_off() { "off" } else { "" }, !device.is_off());
    view.say(
        "chains",
        if device.chains.is_empty() {
            String::new()
        } else {
            format!("chains: {}", device.chains.len())
        },
        device.chains.len(),
    );
    view
}

pub fn device(set: &Set, device: &Device) -> View {
    let mut view = device_row(set, device);
    let samples: Vec<&str> = device.samples.iter().map(|sample| sample.name.as_str()).collect();
    view.say(
        "samples",
        if samples.is_empty() { String::new() } else { format!("samples: {}", samples.join(", ")) },
        samples,
    );
    let settings =
        settings_line(set, &ObjectKind::Device.with(&device.id), &device.props, &["name", "on"]);
    view.lines.extend((!settings.is_empty()).then_some(settings));
    if let Some(count) = device.props.number(property::VARIATIONS) {
        view.say(
            "variations",
            if count > 0.0 { format!("variations: {count}") } else { String::new() },
            count,
        );
    }
    if !device.chains.is_empty() {
        view.list("chains", device.chains.iter().map(|chain| chain_row(set, chain)));
    }
    let parameters = device.parameters.seen();
    let rows = parameters.iter().enumerate().map(|(index, parameter)| {
        let details = parameter.details.clone().unwrap_or_default();
        let is_repeated = parameters.iter().filter(|other| other.name == parameter.name).count() > 1;
        let mut line = format!("{}{}: {}", parameter.name, if is_repeated { format!(" (parameter {})", index + 1) } else { String::new() }, parameter.shown());
        if details.items.len() > 2 || details.items.first().is_some_and(|first| first != "Off") {
            line += &format!(" [{}]", details.items.join(" | "));
        }
        let is_locked = parameter.details.is_some() && !details.enabled;
        line += if is_locked { " (locked, as by a macro)" } else if details.automated { " (automated)" } else { "" };
        View { lines: vec![line], json: json!({"name": parameter.name, "value": parameter.shown(), "choices": details.items, "locked": is_locked}) }
    });
    view.list("parameters", rows);
    view
}

fn chain_row(set: &Set, chain: &Chain) -> View {
    let mut view = row(set, &ObjectKind::Chain.with(&chain.id), "chain");
    let pad = chain.pad.map(pitch_name);
    view.say("pad", pad.as_ref().map_or(String::new(), |pad| format!("pad {pad}")), pad);
    let names: Vec<&str> = chain.devices.iter().map(|device| device.props.name()).collect();
    view.say("devices", names.join(" > "), names);
    view
}

pub fn chain(set: &Set, chain: &Chain) -> View {
    let mut view = header(set, &ObjectKind::Chain.with(&chain.id), "chain");
    view.list("devices", chain.devices.iter().map(|device| device_row(set, device)));
    view
}

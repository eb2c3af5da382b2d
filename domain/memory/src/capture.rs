//! Techniques from what is in a set, and from what a change did.

use setwright_als::parameters;
use setwright_archive::chains::unpacked;
use setwright_critic::moves::heard::Named;
use setwright_music::{Meter, notation};
use setwright_plan::{Context, Edit, Line, Thing, read_automation, shows_alike};
use setwright_set::units::Quantity;
use setwright_set::{
    Blocked, Clip, ClipKind, Code, Device, DeviceKind, Field, Need, ObjectKind, Refusal,
};

use crate::{Part, SavedDevice};

/// The parts, and what could not be saved.
pub type Captured = (Vec<Part>, Vec<String>);

/// A track's effects or one device; a MIDI clip's notes; or with `parameter`, automation.
pub fn of_set(
    context: &Context,
    target: &str,
    parameter: Option<&str>,
) -> Result<Captured, Blocked> {
    let set = context.set;
    if let Some(parameter) = parameter {
        let read = read_automation(context, target, parameter, None)?;
        if !read.is_automated {
            return Err(nothing(format!("{} is not automated there", read.parameter)).into());
        }
        let first = read
            .points
            .split('|')
            .next()
            .and_then(|bar| bar.trim().parse::<i64>().ok())
            .unwrap_or(1);
        return Ok((
            vec![
                Part::Automation { parameter: read.parameter, points: read.points }
                    .shifted(1 - first),
            ],
            Vec::new(),
        ));
    }
    let object = set.resolve_object(target)?;
    let devices: Vec<&Device> = match (set.clip(&object.id), set.device(&object.id)) {
        (Some((_, clip)), _) if !clip.notes.is_read() => {
            return Err(Need::Notes(clip.id.clone()).blocked());
        }
        (Some((_, clip)), _) => {
            return Ok((
                vec![pattern(clip).ok_or_else(|| nothing(format!("{target} has no MIDI notes")))?],
                Vec::new(),
            ));
        }
        (_, Some(device)) => vec![device],
        _ if ![ObjectKind::Track, ObjectKind::Chain].contains(&object.kind) => {
            return Err(
                Refusal::invalid("`target` must be a track, a device or a MIDI clip").into()
            );
        }
        _ => {
            let all = set
                .devices_in(&object.id)
                .ok_or_else(|| Need::Devices(object.id.clone()).blocked())?;
            all.iter()
                .filter(|it| it.kind == DeviceKind::AudioEffect && it.name() != "Setwright Tap")
                .collect()
        }
    };
    let is_unread = |it: &&Device| {
        !set.is_saved()
            && it.parameters.get().is_none_or(|all| all.iter().any(|it| it.details.is_none()))
    };
    let unread: Vec<Need> = devices
        .iter()
        .flat_map(|it| unpacked(it))
        .filter(is_unread)
        .map(|it| Need::Parameters(it.id.clone()))
        .collect();
    match (devices.is_empty(), unread.is_empty()) {
        (true, _) => Err(nothing(format!("{target} has no audio effects")).into()),
        (_, false) => Err(Blocked::Needs(unread)),
        _ => Ok(chain(&devices, set.is_saved())),
    }
}

/// `lines` are the change's, as its receipt shows them.
pub fn of_change(tool: &str, effects: &[Edit], lines: &[Line]) -> Result<Captured, Refusal> {
    if Named::find(tool).is_some() {
        return Ok((
            vec![Part::Move(tool.to_owned())],
            vec!["its settings: a move is searched for afresh in each mix".to_owned()],
        ));
    }
    let (mut devices, mut parts, mut others) = (Vec::new(), Vec::new(), 0);
    for effect in effects {
        match effect {
            Edit::Add { thing: Thing::Device { device, .. }, .. } => devices.push(&**device),
            Edit::Add { thing: Thing::Clip { clip, .. }, .. } if pattern(clip).is_some() => {
                parts.extend(pattern(clip))
            }
            Edit::Set { object, field, .. }
                if [ObjectKind::Track, ObjectKind::Device].contains(&object.kind) =>
            {
                let is_it = |line: &&Line| {
                    line.id == object.id.to_string()
                        && match field {
                            Field::Property(name) | Field::Parameter { name, .. } => {
                                line.name == *name
                            }
                            Field::Send(_) => line.name.starts_with("send "),
                            Field::Member(_) => false,
                        }
                };
                parts.extend(
                    lines
                        .iter()
                        .filter(is_it)
                        .filter(|it| it.name != "name")
                        .map(|line| value(line, object.kind)),
                );
            }
            _ => others += 1,
        }
    }
    let mut seen = Vec::new();
    parts.retain(|part| {
        !seen.contains(part) && {
            seen.push(part.clone());
            true
        }
    });
    let (chained, mut lost) =
        if devices.is_empty() { Captured::default() } else { chain(&devices, false) };
    parts.splice(0..0, chained);
    lost.extend(
        (others > 0)
            .then(|| format!("{} of other kinds", setwright_music::counted(others, "edit"))),
    );
    match parts.is_empty() {
        true => Err(nothing(
            "that change set no mixer or device value, and added no device or MIDI clip".to_owned(),
        )),
        false => Ok((parts, lost)),
    }
}

fn nothing(why: String) -> Refusal {
    Refusal::new(Code::NoEvidence, format!("there is nothing to save: {why}")).then(
        "Give a track with effects, a MIDI clip, or a clip or track with an automated `parameter`.",
    )
}

/// A fader moves by as much again; anything else goes to where it went.
fn value(line: &Line, kind: ObjectKind) -> Part {
    let decibels = |text: &str| {
        Quantity::parse(text)
            .filter(|it| it.unit == "dB" && it.number.is_finite())
            .map(|it| it.number)
    };
    let by = decibels(&line.before)
        .zip(decibels(&line.after))
        .filter(|_| line.name == "volume")
        .map(|(was, is)| format!("{:+.1} dB", is - was));
    let device = line
        .target
        .rsplit('/')
        .next()
        .filter(|_| kind == ObjectKind::Device)
        .map(|name| name.trim_matches('"').to_owned());
    Part::Value {
        device,
        name: line.name.clone(),
        is_relative: by.is_some(),
        value: by.unwrap_or_else(|| line.after.clone()),
    }
}

fn pattern(clip: &Clip) -> Option<Part> {
    let length = clip.region.body.length();
    let notes = Some(clip.performed(length))
        .filter(|notes| clip.kind == ClipKind::Midi && !notes.is_empty())?;
    Some(Part::Pattern { notes: notation::format(&notes, Meter::COMMON), beats: length.0 })
}

fn chain(devices: &[&Device], is_saved: bool) -> Captured {
    let (mut saved, mut lost) = (Vec::new(), Vec::new());
    for device in devices.iter().flat_map(|device| unpacked(device)) {
        let name = device.name();
        if !device.chains.is_empty() {
            lost.push(format!("the rack {name}, whose parallel chains cannot be built again"));
            continue;
        }
        let ties = [
            (device.is_plugin(), "inner state"),
            (device.sidechain.is_some(), "side chain"),
            (device.is_automated, "automation"),
            (!device.samples.is_empty(), "samples"),
        ];
        lost.extend(
            ties.iter()
                .filter(|(is_tied, _)| *is_tied)
                .map(|(_, tie)| format!("the {tie} of {name}")),
        );
        let shown: Vec<(&str, String)> = match is_saved {
            true => parameters::settings(device).collect(),
            false => device
                .parameters
                .seen()
                .iter()
                .skip(1)
                .filter(|it| it.details.is_some())
                .map(|it| (it.name.as_str(), it.shown()))
                .collect(),
        };
        // A side chain without its source would silence the detector.
        let is_wanted = |(name, text): &(&str, String)| {
            *name != "S/C On"
                && !parameters::defaults(&device.class)
                    .any(|usual| usual.0 == *name && shows_alike(usual.1, text))
        };
        let mut settings: Vec<_> = shown
            .into_iter()
            .filter(is_wanted)
            .map(|(name, text)| (name.to_owned(), text))
            .collect();
        settings.extend(device.is_off().then(|| ("Device On".to_owned(), "Off".to_owned())));
        let name = if device.class.starts_with("Mx") || device.is_plugin() {
            name
        } else {
            &device.class_label
        };
        saved.push(SavedDevice {
            class: device.class.clone(),
            name: name.to_owned(),
            kind: device.kind,
            settings,
        });
    }
    (Vec::from_iter((!saved.is_empty()).then_some(Part::Chain(saved))), lost)
}

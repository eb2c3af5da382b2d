//! How two versions of a set differ: two files, or a file and the open set.

use setwright_set::units::Quantity;
use setwright_set::{Device, Field, Id, ObjectKind, Set, property};

use crate::align::aligned;
use crate::{Aspect, Difference, Line, differences};

/// Each line has the id that its object has in `after`, or in `before` if it is gone.
pub fn compare(before: &Set, after: &Set) -> Vec<Line> {
    let (mut before, (mut after, own_ids)) = (before.clone(), aligned(after, before));
    let is_mixed = before.is_saved() != after.is_saved();
    for set in [&mut before, &mut after] {
        set.takes.clear();
    }
    let is_told = |difference: &Difference| match &difference.aspect {
        Aspect::Field(Field::Parameter { .. }) => false,
        // A file holds only the names that were typed, and Live shows a preset's too.
        Aspect::Field(field) if is_mixed && *field == property::NAME.into() => {
            !matches!(difference.object.kind, ObjectKind::Device | ObjectKind::Chain)
                && before.main().is_none_or(|main| main.id != difference.object.id)
        }
        // In the open set an automated value is wherever the playhead has left it.
        Aspect::Field(field)
            if is_mixed && after.automation_state(&difference.object, field).is_some() =>
        {
            false
        }
        Aspect::Field(_) => {
            difference.line.before != difference.line.after
                && !(is_mixed
                    && difference.line.before == "none"
                    && difference.line.name == "color")
        }
        _ => {
            !(is_mixed
                && ["end marker", "input", "output"].contains(&difference.line.name.as_str()))
        }
    };
    let mut lines: Vec<Line> = differences(&before, &after)
        .into_iter()
        .filter(is_told)
        .map(|difference| difference.line)
        .collect();
    let line = |id: &Id, name: &str, before: String, now: String| Line {
        target: after.address(id),
        id: id.to_string(),
        name: name.to_owned(),
        before,
        after: now,
    };
    for (_, device) in after.devices() {
        let Some(old) = before.device(&device.id) else { continue };
        let changed = changed_parameters(old, device, is_mixed);
        lines.extend(changed.map(|(name, was, is)| line(&device.id, name, was, is)));
        let names = |device: &Device| {
            device.samples.iter().map(|sample| sample.name.clone()).collect::<Vec<_>>().join(", ")
        };
        lines.extend(
            (!is_mixed && names(old) != names(device))
                .then(|| line(&device.id, "samples", names(old), names(device))),
        );
    }
    for (_, clip) in after.clips() {
        let samples = before
            .clip(&clip.id)
            .and_then(|(_, old)| old.sample.as_ref())
            .zip(clip.sample.as_ref());
        let swapped = samples.filter(|(old, new)| old.name != new.name);
        lines.extend(
            swapped.map(|(old, new)| line(&clip.id, "sample", old.name.clone(), new.name.clone())),
        );
    }
    for line in &mut lines {
        let own = own_ids.get(&Id::new(line.id.trim_start_matches('@')));
        own.into_iter().for_each(|own| line.id = own.to_string());
    }
    lines
}

/// By name and by label, since a file and Live keep other numbers in another order.
fn changed_parameters<'a>(
    old: &'a Device,
    new: &'a Device,
    is_mixed: bool,
) -> impl Iterator<Item = (&'a str, String, String)> {
    let parameters = new.parameters.seen().iter().enumerate().skip(1);
    parameters.filter_map(move |(index, parameter)| {
        let in_place =
            old.parameters.seen().get(index).filter(|other| other.name == parameter.name);
        let earlier = in_place.or_else(|| {
            Some(&old.parameters.seen()[*old.parameters_called(&parameter.name).first()?])
        })?;
        let (was, is) = (earlier.shown(), parameter.shown());
        let is_changed = match is_mixed {
            true => {
                let mut known = setwright_als::parameters::defaults(&new.class);
                let is_automated =
                    parameter.details.as_ref().is_some_and(|details| details.automated);
                !is_automated
                    && known.any(|(name, _)| {
                        [&earlier.name, &parameter.name].contains(&&name.to_owned())
                    })
                    && !shows_alike(&was, &is)
            }
            false => was != is,
        };
        is_changed.then_some((parameter.name.as_str(), was, is))
    })
}

/// Allowing for Live showing three digits where a file has more.
pub fn shows_alike(a: &str, b: &str) -> bool {
    let is_near = |(a, b): (Quantity, Quantity)| {
        let slack = match a.unit {
            "dB" => 0.051,
            "%" | "pan" => 0.51,
            "" | "ratio" => 0.0051,
            "Hz" => 0.0051,
            "s" => 5.1e-6,
            _ => 0.0,
        };
        (a.unit == b.unit || a.number == 0.0)
            && (a.number == b.number
                || (a.number - b.number).abs() <= (0.006 * a.number.abs()).max(slack))
    };
    setwright_music::squeeze(a) == setwright_music::squeeze(b)
        || Quantity::parse(a).zip(Quantity::parse(b)).is_some_and(is_near)
}

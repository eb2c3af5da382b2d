//! How two versions of a set differ: two files, or a file and the open set.

use setwright_set::units::Quantity;
use setwright_set::{Device, Field, Id, ObjectKind, Set, Track, property};

use crate::align::{aligned, restore_ids};
use crate::{Aspect, Difference, Line, differences};

/// Each line has the id that its object has in `after`, or in `before` if it is gone.
pub fn compare(before: &Set, after: &Set) -> Vec<Line> {
    let (mut before, (mut after, own_ids)) = (before.clone(), aligned(after, before));
    let is_mixed = before.is_saved() != after.is_saved();
    for set in [&mut before, &mut after] {
        set.takes.clear();
    }
    let mut lines: Vec<Line> = differences(&before, &after)
        .into_iter()
        .filter(|difference| is_told(difference, &before, &after))
        .map(|difference| difference.line)
        .collect();
    let line =
        |id: &Id, name: &str, was: String, is: String| Line::about(&after, id, name, was, is);
    let [was, is] = [&before, &after].map(meter_changes);
    if !is_mixed && was != is {
        lines.push(line(&Id::song(), "meter changes", was, is));
    }
    for track in &after.tracks {
        let is_frozen = |track: &Track| track.props.flag(property::FROZEN);
        let states = before.track(&track.id).and_then(is_frozen).zip(is_frozen(track));
        if let Some((was, is)) = states.filter(|(was, is)| was != is) {
            let [was, is] = [was, is].map(|is_on| if is_on { "on" } else { "off" }.to_owned());
            lines.push(line(&track.id, "frozen", was, is));
        }
    }
    for (_, device) in after.devices() {
        let Some(old) = before.device(&device.id) else { continue };
        if !is_mixed && old.sidechain != device.sidechain {
            let [was, is] = [(&before, old), (&after, device)].map(|(set, device)| {
                device.sidechain.as_ref().map_or("none".to_owned(), |id| set.address(id))
            });
            lines.push(line(&device.id, "side chain", was, is));
        }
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
    restore_ids(&mut lines, &own_ids);
    lines
}

fn is_told(Difference { object, aspect, line }: &Difference, before: &Set, after: &Set) -> bool {
    let is_mixed = before.is_saved() != after.is_saved();
    match aspect {
        Aspect::Field(Field::Parameter { .. }) => false,
        // A file holds only the names that were typed, and Live shows a preset's too.
        Aspect::Field(field) if is_mixed && *field == property::NAME.into() => {
            !matches!(object.kind, ObjectKind::Device | ObjectKind::Chain)
                && before.main().is_none_or(|main| main.id != object.id)
        }
        // In the open set an automated value is wherever the playhead has left it.
        Aspect::Field(field) if is_mixed && after.automation_state(object, field).is_some() => {
            false
        }
        Aspect::Field(_) => {
            line.before != line.after
                && !(is_mixed && line.before == "none" && line.name == "color")
        }
        _ => !(is_mixed && ["end marker", "input", "output"].contains(&line.name.as_str())),
    }
}

fn meter_changes(set: &Set) -> String {
    let meters = set.meter_map();
    let changes = set.meter_changes.iter();
    let changes =
        changes.map(|(time, meter)| format!("{meter} at {}", meters.format_position(*time)));
    Some(changes.collect::<Vec<_>>().join(", "))
        .filter(|text| !text.is_empty())
        .unwrap_or("none".to_owned())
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
                    && !rounds_to(&was, &is)
            }
            false => was != is,
        };
        is_changed.then_some((parameter.name.as_str(), was, is))
    })
}

/// Whether a file's value can be the one behind Live's label, which may have few digits, and may
/// give a percentage as a fraction.
fn rounds_to(saved: &str, shown: &str) -> bool {
    let unit =
        shown.trim_start_matches(|letter: char| letter.is_ascii_digit() || "+-.".contains(letter));
    let decimals =
        shown[..shown.len() - unit.len()].split_once('.').map_or(0, |(_, part)| part.len());
    let [Some(saved), Some(shown), Some(one)] =
        [saved, shown, &format!("1{unit}")].map(Quantity::parse)
    else {
        return false;
    };
    let number = match (saved.unit, shown.unit) {
        ("%", "") => saved.number / 100.0,
        (a, b) if a == b => saved.number,
        _ => return false,
    };
    (number - shown.number).abs() <= 0.5 * one.number.abs() / 10_f64.powi(decimals as i32)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_with_fewer_digits_or_as_a_fraction_is_no_difference() {
        for (saved, shown) in [("13.79 %", "0.14"), ("0.246 ms", "0 ms"), ("1.353 kHz", "1.4 kHz")]
        {
            assert!(rounds_to(saved, shown), "{saved}");
        }
        for (saved, shown) in [("13.79 %", "0.15"), ("0.6 ms", "0 ms"), (".3", "1"), ("Off", "On")]
        {
            assert!(!rounds_to(saved, shown), "{saved}");
        }
    }
}

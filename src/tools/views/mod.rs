//! How `read_set` shows each kind of object, as lines and as JSON with the same content.

mod clip;
mod gear;
mod song;
mod track;

use serde_json::{Value as Json, json};
use setwright_music::Beats;
use setwright_set::units::Unit;
use setwright_set::{
    Blocked, Id, Need, Object, ObjectKind, Property, Props, Set, Track, Value, property,
};

use clip::{clip, clip_row};
use gear::{chain, device};
use song::{locator_row, outline};
use track::track;

pub struct View {
    pub lines: Vec<String>,
    pub json: Json,
}

/// Whatever Live would not give is shown as not read; only the object's own content is insisted on.
pub fn view(set: &Set, object: &Object) -> Result<View, Blocked> {
    let id = &object.id;
    let unread = |need: fn(Id) -> Need| need(id.clone()).blocked();
    let mut view = match object.kind {
        ObjectKind::Song => outline(set),
        ObjectKind::Track => {
            let is_read = |track: &&Track| track.clips.is_read() && track.devices.is_read();
            track(set, set.track(id).filter(is_read).ok_or_else(|| unread(Need::Object))?)
        }
        ObjectKind::Clip => {
            let (track, found) = set
                .clip(id)
                .filter(|(_, clip)| {
                    clip.notes.is_read()
                        && (clip.is_whole() || set.props.get(property::PLAYING).is_none())
                })
                .ok_or_else(|| unread(Need::Notes))?;
            let owners = found
                .envelopes
                .seen()
                .iter()
                .filter(|envelope| set.track(&envelope.owner).is_none());
            let unnamed: Vec<Need> = owners
                .filter(|envelope| {
                    set.automated_field(&envelope.owner, &envelope.parameter).is_none()
                        && set
                            .device(&envelope.owner)
                            .is_some_and(|device| !device.parameters.is_read())
                })
                .map(|envelope| Need::Parameters(envelope.owner.clone()))
                .collect();
            if !unnamed.is_empty() {
                return Err(Blocked::Needs(unnamed));
            }
            clip(set, track, found)
        }
        ObjectKind::Device => device(
            set,
            set.device(id)
                .filter(|device| device.parameters.is_read())
                .ok_or_else(|| unread(Need::Parameters))?,
        ),
        ObjectKind::Chain => chain(set, set.chain(id).ok_or_else(|| unread(Need::Object))?),
        ObjectKind::Scene if set.tracks.iter().any(|track| !track.clips.is_read()) => {
            return Err(Need::EveryClip.blocked());
        }
        ObjectKind::Scene => {
            let mut view = header(set, object, "scene");
            view.list(
                "clips",
                set.tracks
                    .iter()
                    .filter_map(|track| track.slot(id))
                    .map(|clip| clip_row(set, clip)),
            );
            view
        }
        ObjectKind::Groove => header(set, object, "groove"),
        ObjectKind::Locator => {
            locator_row(set, id, set.locator(id).map_or(Beats::ZERO, |locator| locator.time))
        }
    };
    view.json["address"] = json!(set.address(id));
    Ok(view)
}

impl View {
    fn list(&mut self, name: &str, rows: impl Iterator<Item = View>) {
        let (lines, json): (Vec<_>, Vec<_>) = rows.map(|row| (row.lines, row.json)).unzip();
        self.lines.push(format!(
            "{name} ({}){}",
            json.len(),
            if json.is_empty() { "" } else { ":" }
        ));
        self.lines.extend(lines.into_iter().flatten());
        self.json[name] = json.into();
    }

    /// Adds to the first line, and to the JSON.
    fn say(&mut self, key: &str, text: impl Into<String>, json: impl Into<Json>) {
        let text = text.into();
        if !text.is_empty() {
            self.lines[0] += &format!("; {text}");
        }
        self.json[key] = json.into();
    }
}

/// Address, id, kind and name, with every setting in the JSON.
fn row(set: &Set, object: &Object, kind: &str) -> View {
    let (address, id) = (set.address(&object.id), &object.id);
    let props = set.props_of(object).cloned().unwrap_or_default();
    let mut json = json!({"address": address, "id": id.to_string(), "kind": kind});
    for (property, value) in settings(set, object, &props) {
        json[property.name] = match (property.unit, value) {
            (
                Unit::Flag
                | Unit::Text
                | Unit::Number { .. }
                | Unit::Integer { .. }
                | Unit::Denominator,
                _,
            ) => json!(value),
            (Unit::Switch, _) => json!(value.number() != Some(0.0)),
            _ => json!(set.show_value(object, &property.into(), value)),
        };
    }
    let name = set.track(id).map_or(props.name(), |track| &track.name);
    json["name"] = json!(name);
    let label = if name.trim().is_empty() || address.ends_with(name) {
        String::new()
    } else {
        format!(" \"{name}\"")
    };
    let kind = if address.starts_with(kind) && object.kind != ObjectKind::Track {
        String::new()
    } else {
        format!(" {kind}")
    };
    View { lines: vec![format!("{address} {id}{kind}{label}")], json }
}

/// A row, and a line of all its settings.
fn header(set: &Set, object: &Object, kind: &str) -> View {
    let mut view = row(set, object, kind);
    let props = set.props_of(object).cloned().unwrap_or_default();
    view.lines.push(settings_line(set, object, &props, &["name"]));
    view
}

fn settings_line(set: &Set, object: &Object, props: &Props, left_out: &[&str]) -> String {
    let is_split = props.number(property::PAN_MODE) == Some(1.0);
    let is_idle = |property: &Property, value: &Value| {
        value.text() == Some("")
            || (property == property::WARP_MARKERS && *value == Value::None)
            || (!is_split
                && [property::PAN_MODE, property::PAN_LEFT, property::PAN_RIGHT]
                    .contains(&property))
    };
    let shown = settings(set, object, props).filter(|(property, value)| {
        !left_out.contains(&property.name) && !is_idle(property, value)
    });
    shown
        .map(|(property, value)| {
            format!("{} {}", property.name, set.show_value(object, &property.into(), value))
        })
        .collect::<Vec<_>>()
        .join(", ")
}

fn settings<'a>(
    set: &Set,
    object: &Object,
    props: &'a Props,
) -> impl Iterator<Item = (&'static Property, &'a Value)> + use<'a> {
    Property::writable(set.owner(object))
        .filter_map(|property| Some((property, props.get(property)?)))
}

//! A device's parameters in a file. Those in the table get Live's names and units; any other is
//! named by its path, and shows the number as saved.

mod law;
mod table;

use setwright_set::{Automated, Device, Found, Id, Parameter, ParameterDetails, Search};

use crate::automation::Lanes;
use crate::racks;
use crate::reader::{Reader, locate};
use crate::xml::Node;
pub(crate) use law::Law;
use table::Row;

/// Real names stay under half of this. It keeps a crafted file from multiplying a long path.
const MAX_NAME_BYTES: usize = 200;
/// The most whole numbers that are listed as choices.
const MOST_STEPS: f64 = 128.0;
/// A mapping on this MIDI channel, which no controller has, is to a macro.
const MACRO_CHANNEL: i64 = 16;
const SCAN_STEPS: usize = 200;

/// A parameter and its element.
pub(crate) struct Saved<'a> {
    pub node: Node<'a>,
    pub name: String,
    pub law: Law,
    /// As saved, like `range`.
    number: f64,
    range: Option<[f64; 2]>,
    is_stepped: bool,
}

pub fn is_tabled(class: &str) -> bool {
    table::rows(class).next().is_some()
}

/// The parameters in the table, each with what it displays on a new device.
pub fn defaults(class: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    table::rows(class).map(|row| (&*row.name, &*row.default))
}

/// Those of a device's parameters that can be set by name in Live, as displayed.
pub fn settings(device: &Device) -> impl Iterator<Item = (&str, String)> {
    let is_known = |parameter: &&Parameter| row_named(device, &parameter.name).is_some();
    device.parameters.seen().iter().filter(is_known).map(|each| (each.name.as_str(), each.shown()))
}

/// Where a parameter of a saved set displays a number, as Live would answer for the open one.
pub fn search(device: &Device, search: &Search) -> Option<Found> {
    let parameter = device.parameters.seen().get(search.index)?;
    let ParameterDetails { min, max, ref items, .. } = *parameter.details.as_ref()?;
    let law = row_named(device, &parameter.name).map_or(Law::AS_SAVED, |row| row.law);
    let label = |value: f64| match items.get((value - min).round() as usize) {
        Some(item) => item.clone(),
        None => law.label(law.saved(value)),
    };
    let evenly = (0..=SCAN_STEPS).map(|step| min + (max - min) * step as f64 / SCAN_STEPS as f64);
    let scanned = if search.at.is_empty() { evenly.collect() } else { search.at.clone() };
    let value = search.number.map(|number| law.showing(number).max(min).min(max));
    Some(Found {
        value,
        label: value.map(label),
        ends: [min, max].map(label),
        scan: scanned.into_iter().map(|value| (value, label(value))).collect(),
    })
}

fn row_named(device: &Device, name: &str) -> Option<&'static Row> {
    table::rows(&device.class).find(|row| row.name == name)
}

pub(crate) fn read<'a>(
    reader: &mut Reader,
    lanes: &Lanes<'a>,
    id: &Id,
    device: Node<'a>,
) -> Vec<Parameter> {
    let read = |(index, saved): (usize, Saved<'a>)| {
        let parameter = || Automated::Member(format!("parameters.{index}"));
        lanes.read(reader, saved.node, id, parameter, |number| saved.law.value(number));
        let details = saved.details(lanes.events(saved.node).is_some());
        Parameter { value: saved.law.value(saved.number), name: saved.name, details }
    };
    list(device).into_iter().enumerate().map(read).collect()
}

pub(crate) fn list(device: Node) -> Vec<Saved> {
    let mut found = Vec::new();
    collect(device, device, "", &mut found);
    found
}

pub(crate) fn saved_number(text: &str) -> Option<f64> {
    match text.trim() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        number => number.parse().ok().filter(|number: &f64| number.is_finite()),
    }
}

/// Those of plug-ins and Max devices carry names of their own.
fn collect<'a>(device: Node<'a>, parent: Node<'a>, prefix: &str, found: &mut Vec<Saved<'a>>) {
    for node in parent.children() {
        let is_too_deep = prefix.len() + node.name().len() > MAX_NAME_BYTES;
        if node.children().next().is_none() || racks::holds_chains(node) || is_too_deep {
            continue;
        }
        let (name, holder) = match (node.child("ParameterValue"), node.child("Timeable")) {
            (Some(holder), _) => (node.text_at("ParameterName"), holder),
            (_, Some(holder)) => (node.text_at("Name"), holder),
            _ => (None, node),
        };
        let path = format!("{prefix}{}", node.name());
        let Some(text) = locate(holder, "Manual").and_then(Node::value) else {
            collect(device, node, &(path + "/"), found);
            continue;
        };
        let name = name.map_or(path, String::from);
        // A plug-in's list is padded with nameless slots.
        if let Some(number) = saved_number(&text).filter(|_| !name.is_empty()) {
            let is_switch = matches!(text.trim(), "true" | "false");
            found.push(Saved::new(device, holder, name, number, is_switch));
        }
    }
}

impl<'a> Saved<'a> {
    fn new(
        device: Node<'a>,
        node: Node<'a>,
        path: String,
        number: f64,
        is_switch: bool,
    ) -> Saved<'a> {
        // A mapping narrows this range to the controller's.
        let stated = node.child("MidiControllerRange").filter(|_| node.child("KeyMidi").is_none());
        let end = |end| saved_number(&stated?.text_at(end)?);
        let stated =
            end("Min").zip(end("Max")).map(<[f64; 2]>::from).filter(|[min, max]| min < max);
        let is_stepped = is_switch || node.child("ModulationTarget").is_none();
        let saved =
            Saved { node, name: path, law: Law::AS_SAVED, number, range: stated, is_stepped };
        let fits = |row: &&Row| row.path == saved.name && row.fits(device, stated);
        match table::rows(device.name()).find(fits) {
            Some(row) => {
                Saved { name: row.name.to_string(), law: row.law, range: Some(row.range), ..saved }
            }
            // Its path is the name of a row that it does not fit.
            None if table::rows(device.name()).any(|row| row.name == saved.name) => {
                Saved { name: format!("{} (raw)", saved.name), ..saved }
            }
            None if is_switch => {
                let name = if saved.name == "On" { "Device On".to_owned() } else { saved.name };
                Saved { name, law: Law::SWITCH, range: Some([0.0, 1.0]), ..saved }
            }
            None => match saved.name.strip_prefix("MacroControls.") {
                Some(index) => {
                    let name = device.text_at(&format!("MacroDisplayNames.{index}"));
                    let name = name.filter(|name| !name.is_empty());
                    let name = name.map_or(saved.name, String::from);
                    Saved { name, range: Some([0.0, 127.0]), is_stepped: false, ..saved }
                }
                None => saved,
            },
        }
    }

    fn details(&self, automated: bool) -> Option<ParameterDetails> {
        let [min, max] = self.range?.map(|end| self.law.value(end));
        let items = match self.law {
            Law::Menu(items) => items.iter().map(|item| (*item).to_owned()).collect(),
            Law::AS_SAVED
                if self.is_stepped && max - min <= MOST_STEPS && self.number.fract() == 0.0 =>
            {
                (min as i64..=max as i64).map(|step| step.to_string()).collect()
            }
            _ => Vec::new(),
        };
        Some(ParameterDetails {
            min,
            max,
            label: Some(self.law.label(self.number)),
            items,
            enabled: self.node.integer_at("KeyMidi/Channel") != Some(MACRO_CHANNEL),
            automated,
        })
    }
}

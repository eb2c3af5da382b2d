//! A device's parameters in a file. Those in the table get Live's names and units; any other is
//! named by its path, and shows the number as saved.

mod law;
mod table;

use std::collections::HashSet;

use setwright_set::{Automated, Device, Found, Id, Parameter, ParameterDetails, Search};

use crate::automation::Lanes;
use crate::limits::MAX_CHOICES;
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
const MACROS: u8 = 16;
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
    is_switch: bool,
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
        let details = saved.details(reader, lanes.events(saved.node).is_some());
        Parameter { value: saved.law.value(saved.number), name: saved.name, details }
    };
    list(device).into_iter().enumerate().map(read).collect()
}

pub(crate) fn list(device: Node) -> Vec<Saved> {
    let mut found = Vec::new();
    collect(device, "", &mut found);
    // Naming one searches the device, so a crafted file must not get that done for every copy.
    let mut named = HashSet::new();
    found.into_iter().map(|saved| saved.named(device, &mut named)).collect()
}

pub(crate) fn saved_number(text: &str) -> Option<f64> {
    match text.trim() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        number => number.parse().ok().filter(|number: &f64| number.is_finite()),
    }
}

/// Those of plug-ins and Max devices carry names of their own.
fn collect<'a>(parent: Node<'a>, prefix: &str, found: &mut Vec<Saved<'a>>) {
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
            collect(node, &(path + "/"), found);
            continue;
        };
        let name = name.map_or(path, String::from);
        // A plug-in's list is padded with nameless slots.
        if let Some(number) = saved_number(&text).filter(|_| !name.is_empty()) {
            let is_switch = matches!(text.trim(), "true" | "false");
            found.push(Saved::new(holder, name, number, is_switch));
        }
    }
}

impl<'a> Saved<'a> {
    fn new(node: Node<'a>, path: String, number: f64, is_switch: bool) -> Saved<'a> {
        // A mapping narrows this range to the controller's.
        let stated = node.child("MidiControllerRange").filter(|_| node.child("KeyMidi").is_none());
        let end = |end| saved_number(&stated?.text_at(end)?);
        let stated =
            end("Min").zip(end("Max")).map(<[f64; 2]>::from).filter(|[min, max]| min < max);
        let is_stepped = is_switch || node.child("ModulationTarget").is_none();
        Saved { node, name: path, law: Law::AS_SAVED, number, range: stated, is_stepped, is_switch }
    }

    /// With Live's name and units, where they are known and its path is not among those `named`.
    fn named(self, device: Node, named: &mut HashSet<String>) -> Saved<'a> {
        let rows = || table::rows(device.name());
        let knob = self.name.strip_prefix("MacroControls.").and_then(|index| index.parse().ok());
        let knob = knob.filter(|index: &u8| *index < MACROS);
        let path = || knob.map_or_else(|| self.name.clone(), |index| index.to_string());
        let is_first =
            (knob.is_some() || rows().any(|row| row.path == self.name)) && named.insert(path());
        let fits = |row: &&Row| row.path == self.name && row.fits(device, self.range);
        match (rows().filter(|_| is_first).find(fits), knob.filter(|_| is_first)) {
            (Some(row), _) => {
                Saved { name: row.name.to_string(), law: row.law, range: Some(row.range), ..self }
            }
            // Its path is the name of a row that it does not fit.
            _ if rows().any(|row| row.name == self.name) => {
                Saved { name: format!("{} (raw)", self.name), ..self }
            }
            _ if self.is_switch => {
                let name = if self.name == "On" { "Device On".to_owned() } else { self.name };
                Saved { name, law: Law::SWITCH, range: Some([0.0, 1.0]), ..self }
            }
            (_, Some(index)) => {
                let name = device.text_at(&format!("MacroDisplayNames.{index}"));
                let name = name.filter(|name| !name.is_empty()).map_or(self.name, String::from);
                Saved { name, range: Some([0.0, 127.0]), is_stepped: false, ..self }
            }
            _ => self,
        }
    }

    fn details(&self, reader: &mut Reader, automated: bool) -> Option<ParameterDetails> {
        let [min, max] = self.range?.map(|end| self.law.value(end));
        let items: Vec<String> = match self.law {
            _ if reader.choices > MAX_CHOICES => {
                reader.warn(format_args!(
                    "the parameters pass the limit of {MAX_CHOICES} choices; the rest list none"
                ));
                Vec::new()
            }
            Law::Menu(items) => items.iter().map(|item| (*item).to_owned()).collect(),
            Law::AS_SAVED
                if self.is_stepped && max - min <= MOST_STEPS && self.number.fract() == 0.0 =>
            {
                (min as i64..=max as i64).map(|step| step.to_string()).collect()
            }
            _ => Vec::new(),
        };
        reader.choices += items.len();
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

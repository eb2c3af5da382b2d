//! What one reading of a file carries along: its warnings and the ids given out, and with them
//! the checked conversion of saved text to numbers and properties.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use setwright_music::{Beats, Meter, excerpt};
use setwright_set::units::{Unit, fader};
use setwright_set::{Envelope, Id, Owner, Property, Props, Sample, Set, Value, property};

use crate::error::tag;
use crate::file_ref::{self, Fingerprint};
use crate::summary::Contents;
use crate::xml::Node;
use crate::{Breach, Document, automation};

const MAX_WARNINGS: usize = 40;
/// Far beyond anything that Live accepts, yet small enough that sums of times stay finite.
const MAX_MAGNITUDE: f64 = 1e12;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Everything,
    /// Leaves out the parameters and samples of devices, which are most of the work.
    ForSummary,
    /// Leaves out automation, structure, and the parameters of all but a track's own effects.
    ForArchive,
}

pub struct Reader {
    pub detail: Detail,
    /// Our id of each track, by the number that the file refers to it with.
    pub track_ids: HashMap<i64, Id>,
    /// Where each object's element starts in the text.
    pub offsets: HashMap<Id, usize>,
    pub fingerprints: BTreeMap<Sample, Fingerprint>,
    pub members: BTreeMap<Id, BTreeMap<String, Value>>,
    pub lanes: Vec<Envelope>,
    /// Where the points of each start in the text.
    pub lane_offsets: HashSet<usize>,
    /// How many choices the parameters so far list.
    pub choices: usize,
    pub breaches: Vec<Breach>,
    place: Option<String>,
    warnings: Vec<String>,
    left_out: usize,
}

impl Reader {
    pub fn new(detail: Detail) -> Reader {
        Reader {
            detail,
            track_ids: HashMap::new(),
            offsets: HashMap::new(),
            fingerprints: BTreeMap::new(),
            members: BTreeMap::new(),
            lanes: Vec::new(),
            lane_offsets: HashSet::new(),
            choices: 0,
            breaches: Vec::new(),
            place: None,
            warnings: Vec::new(),
            left_out: 0,
        }
    }

    /// Runs `read` with each of its warnings naming this track.
    pub fn in_track<T>(&mut self, name: &str, read: impl FnOnce(&mut Reader) -> T) -> T {
        self.place = Some(format!("track \"{}\": ", excerpt(name, 60)));
        let result = read(self);
        self.place = None;
        result
    }

    pub fn warn(&mut self, message: impl fmt::Display) {
        let warning = format!("{}{message}", self.place.as_deref().unwrap_or_default());
        if self.warnings.contains(&warning) {
            return;
        }
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning);
        } else {
            self.left_out += 1;
        }
    }

    pub fn into_document(mut self, set: Set, contents: Contents) -> Document {
        if self.left_out > 0 {
            self.warnings.push(format!("and {} more warnings", self.left_out));
        }
        let Reader { warnings, fingerprints, breaches, offsets, .. } = self;
        Document { set, warnings, fingerprints, breaches, contents, offsets }
    }

    /// An id from the element's `Id`, which Live keeps from save to save. Before Live 10 most
    /// elements have none, and the position in their list stands in.
    pub fn id(&mut self, prefix: &str, node: Node, position: usize) -> Id {
        let number = node.attribute("Id").and_then(|id| id.parse().ok()).unwrap_or(position);
        let mut id = Id::new(format!("{prefix}{number}"));
        if self.offsets.contains_key(&id) {
            id = Id::new(format!("{prefix}{number}x{position}"));
        }
        self.offsets.insert(id.clone(), node.offset());
        id
    }

    pub fn member(&mut self, on: &Id, name: &str, is_on: bool) {
        self.members.entry(on.clone()).or_default().insert(name.to_owned(), Value::Bool(is_on));
    }

    /// The sample of a `SampleRef`.
    pub fn sample(&mut self, sample_ref: Node) -> Option<Sample> {
        let sample = file_ref::sample(sample_ref)?;
        if self.detail != Detail::ForSummary && !self.fingerprints.contains_key(&sample) {
            self.fingerprints.extend(Fingerprint::of(sample_ref).map(|of| (sample.clone(), of)));
        }
        Some(sample)
    }

    /// The element at a path, with a warning if it is missing.
    pub fn require<'a>(&mut self, node: Node<'a>, path: &str) -> Option<Node<'a>> {
        let found = locate(node, path);
        if found.is_none() {
            self.warn(format_args!("{} has no {path}", tag(node.name())));
        }
        found
    }

    /// `what` names the number in the warning that anything else gets.
    pub fn parse(&mut self, what: &str, text: &str) -> Option<f64> {
        let number = text.trim().parse().ok().filter(|number: &f64| number.abs() < MAX_MAGNITUDE);
        if number.is_none() {
            self.ignore(what, text, "a usable number");
        }
        number
    }

    pub fn number(&mut self, node: Node, path: &str) -> Option<f64> {
        self.parse(path, &locate(node, path)?.value()?)
    }

    pub fn beats(&mut self, node: Node, path: &str) -> Option<Beats> {
        self.number(node, path).map(Beats)
    }

    pub fn flag(&mut self, node: Node, path: &str) -> Option<bool> {
        match locate(node, path)?.value()?.trim() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            other => {
                self.ignore(path, other, "true or false");
                None
            }
        }
    }

    /// Live packs a time signature as `(numerator - 1) + 99 * log2(denominator)`.
    pub fn meter(&mut self, code: f64) -> Option<Meter> {
        let whole = code as i64;
        let meter =
            (0..5 * 99).contains(&whole).then(|| Meter::new(whole % 99 + 1, 1 << (whole / 99)));
        if meter.is_none() {
            self.ignore("a time signature", &code.to_string(), "one that Live has");
        }
        meter.flatten()
    }

    /// Every property whose place in the XML the table gives.
    pub fn table_props(&mut self, owner: Owner, node: Node) -> Props {
        let mut props = Props::default();
        for property in Property::of(owner) {
            let value = property.xml.and_then(|path| self.value(property.unit, node, path, owner));
            if let Some(value) = value {
                props.set(property, value);
            }
        }
        props
    }

    fn value(&mut self, unit: Unit, node: Node, path: &str, owner: Owner) -> Option<Value> {
        Some(match unit {
            Unit::Text | Unit::Scale => Value::Text(locate(node, path)?.value()?.into_owned()),
            Unit::Flag => Value::Bool(self.flag(node, path)?),
            Unit::Switch => Value::Float(f64::from(self.flag(node, path)?)),
            Unit::Fader => Value::Float(position(&fader::VOLUME, self.number(node, path)?)),
            Unit::Send => Value::Float(position(&fader::SEND, self.number(node, path)?)),
            Unit::ClipGain => Value::Float(position(&fader::CLIP_GAIN, self.number(node, path)?)),
            Unit::Pan | Unit::Percent | Unit::Number { .. } | Unit::Time => {
                Value::Float(self.number(node, path)?)
            }
            Unit::Integer { .. }
            | Unit::Denominator
            | Unit::Choice(_)
            | Unit::PitchClass
            | Unit::Semitones => Value::Int(self.number(node, path)? as i64),
            Unit::Color => color(node, path, owner)?,
            _ => return None,
        })
    }

    fn ignore(&mut self, what: &str, text: &str, wanted: &str) {
        self.warn(format_args!("{what} is \"{}\", not {wanted}; ignored", excerpt(text, 30)));
    }
}

/// Follows a path as Live 9 and later lay it out, and as Live 8 does.
pub fn locate<'a>(node: Node<'a>, path: &str) -> Option<Node<'a>> {
    path.split('/').try_fold(node, |node, step| {
        node.at(step).or_else(|| match step {
            "DeviceChain" => node.child("MasterChain"),
            "Manual" => automation::first_inline_event(node),
            _ => None,
        })
    })
}

/// A fader's position, from the linear gain that a file holds.
pub fn position(law: &fader::Law, gain: f64) -> f64 {
    law.gain_to_position(gain.max(0.0))
}

pub fn set_meter(props: &mut Props, meter: Meter) {
    props.set(property::NUMERATOR, Value::Int(meter.numerator.into()));
    props.set(property::DENOMINATOR, Value::Int(meter.denominator.into()));
}

/// Up to Live 10, `ColorIndex` counted through several palettes laid end to end. The offsets are
/// inferred from the values that real sets hold.
fn color(node: Node, path: &str, owner: Owner) -> Option<Value> {
    let index = match node.integer_at(path) {
        Some(index) => index,
        None => match node.integer_at("ColorIndex")? {
            0 if owner != Owner::Clip => -1,
            index @ 140..200 => index - 140,
            index @ 278..288 => index - 218,
            index => index,
        },
    };
    Some(if (0..70).contains(&index) { Value::Int(index) } else { Value::None })
}

//! Mapping files: any address, tied to a value in the set or to something that a button does.

use std::net::SocketAddr;
use std::path::Path;

use rosc::{OscMessage, OscType};
use serde::Deserialize;
use serde_json::json;
use setwright_actors::live_bridge::surface::Way;
use setwright_set::Refusal;
use toml::Spanned;

use super::order::{Arguments, Button, Feed, Form, Order, Orders, UNIT, number, rescaled, wrong};
use super::packet::MAX_ADDRESS_BYTES;
use super::paths;
use super::table::Member;
use crate::settings::{Format, fault, read_toml};

/// In a start-up message, it stands for the port that we listen on.
const OUR_PORT: &str = "$port";
const MAX_CONTROLS: usize = 1024;
/// Of `start`, and of `keep_alive`, which may go out every second.
const MAX_MESSAGES: usize = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "format")]
    _format: Format,
    device: Option<SocketAddr>,
    #[serde(default)]
    serialosc: bool,
    #[serde(default)]
    start: Vec<Spanned<Vec<Atom>>>,
    #[serde(default)]
    keep_alive: Vec<Spanned<Vec<Atom>>>,
    every: Option<std::num::NonZeroU16>,
    #[serde(default)]
    control: Vec<Spanned<Entry>>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
enum Atom {
    Whole(i32),
    Number(f32),
    Text(String),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    address: String,
    #[serde(default)]
    arguments: Vec<Atom>,
    target: Option<String>,
    parameter: Option<String>,
    range: Option<[Atom; 2]>,
    input: Option<[f64; 2]>,
    #[serde(default)]
    toggle: bool,
    step: Option<f64>,
    feedback: Option<String>,
    #[serde(default)]
    integers: bool,
    technique: Option<String>,
    r#move: Option<String>,
    bars: Option<String>,
    amount: Option<String>,
    branch: Option<String>,
    experiment: Option<String>,
    #[serde(default)]
    revert: bool,
    send: Option<Vec<Atom>>,
}

#[derive(Clone)]
pub struct Mapping {
    /// Where a device that must be spoken to first listens. Without one, any sender may use it.
    pub device: Option<SocketAddr>,
    /// `device` is serialosc, which tells the grid's own port.
    pub is_serialosc: bool,
    pub start: Vec<OscMessage>,
    pub keep_alive: Vec<OscMessage>,
    pub every_seconds: u64,
    pub controls: Vec<Control>,
}

#[derive(Clone)]
pub struct Control {
    /// Its file and line.
    pub place: String,
    address: String,
    /// Those that come before the value.
    ids: Vec<OscType>,
    pub effect: Effect,
}

#[derive(Clone)]
pub enum Effect {
    Value(Box<Tie>),
    Button(Button),
    Send(OscMessage),
}

#[derive(Clone)]
pub struct Tie {
    pub target: String,
    pub parameter: String,
    pub range: Option<[String; 2]>,
    entry: Entry,
    /// Where it is in the open set and its range in Live's numbers, or why it is not there.
    pub found: Result<(Way, Option<[f64; 2]>), String>,
}

impl Mapping {
    pub fn read(file: &Path, port: u16) -> Result<Mapping, Refusal> {
        let (read, text): (File, _) = read_toml(file)?;
        let at = |span: std::ops::Range<usize>, why: String| fault(file, &text, span.start, &why);
        let messages = |all: &[Spanned<Vec<Atom>>]| -> Result<Vec<OscMessage>, Refusal> {
            if let Some(extra) = all.get(MAX_MESSAGES) {
                return Err(at(extra.span(), format!("the limit is {MAX_MESSAGES} messages")));
            }
            let has_device =
                read.device.map(drop).ok_or("these messages need a `device`".to_owned());
            all.iter()
                .map(|it| {
                    has_device
                        .clone()
                        .and(message(it.get_ref(), port))
                        .map_err(|why| at(it.span(), why))
                })
                .collect()
        };
        if let Some(entry) = read.control.get(MAX_CONTROLS) {
            return Err(at(entry.span(), format!("a mapping has at most {MAX_CONTROLS} controls")));
        }
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(end, _)| end).collect();
        let control = |entry: &Spanned<Entry>| {
            let line = 1 + line_ends.partition_point(|end| *end < entry.span().start);
            let Entry { address, arguments, .. } = entry.get_ref();
            Ok(Control {
                place: format!("{}, line {line}", file.display()),
                address: address.clone(),
                ids: arguments.iter().map(|it| it.typed(port)).collect(),
                effect: entry.get_ref().effect(port).map_err(|why| at(entry.span(), why))?,
            })
        };
        Ok(Mapping {
            device: read.device,
            is_serialosc: read.serialosc,
            start: messages(&read.start)?,
            keep_alive: messages(&read.keep_alive)?,
            every_seconds: read.every.map_or(5, |it| it.get().into()),
            controls: read.control.iter().map(control).collect::<Result<_, Refusal>>()?,
        })
    }
}

/// Only what a packet can carry.
impl TryFrom<toml::Value> for Atom {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Atom, Self::Error> {
        match value {
            toml::Value::Integer(whole) => whole.try_into().ok().map(Atom::Whole),
            toml::Value::Float(number) => {
                Some(number as f32).filter(|it| it.is_finite()).map(Atom::Number)
            }
            toml::Value::String(text) => (!text.contains('\0')).then_some(Atom::Text(text)),
            _ => None,
        }
        .ok_or("expected a finite number of 32 bits, or text without a null character")
    }
}

impl Atom {
    fn typed(&self, port: u16) -> OscType {
        match self {
            Atom::Whole(number) => (*number).into(),
            Atom::Number(number) => (*number).into(),
            Atom::Text(text) if text == OUR_PORT => i32::from(port).into(),
            Atom::Text(text) => text.clone().into(),
        }
    }

    fn text(&self) -> String {
        match self {
            Atom::Whole(number) => number.to_string(),
            Atom::Number(number) => number.to_string(),
            Atom::Text(text) => text.clone(),
        }
    }
}

fn message(atoms: &[Atom], port: u16) -> Result<OscMessage, String> {
    match atoms {
        [Atom::Text(address), rest @ ..] if address.starts_with('/') => Ok(OscMessage {
            addr: checked(address)?.to_owned(),
            args: rest.iter().map(|it| it.typed(port)).collect(),
        }),
        _ => Err("a message is written like [\"/address\", 1, \"text\"]".to_owned()),
    }
}

fn checked(address: &str) -> Result<&str, String> {
    if !address.starts_with('/') || address.contains(char::is_control) {
        return Err("an address starts with /, and has no control characters".to_owned());
    }
    if address.len() > MAX_ADDRESS_BYTES {
        return Err(format!("an address has at most {MAX_ADDRESS_BYTES} bytes"));
    }
    Ok(address)
}

impl Entry {
    fn effect(&self, port: u16) -> Result<Effect, String> {
        checked(&self.address)?;
        self.feedback.as_deref().map(checked).transpose()?;
        if !self.input.into_iter().flatten().chain(self.step).all(|it| (it as f32).is_finite()) {
            return Err("`input` and `step` must be finite numbers of 32 bits".to_owned());
        }
        if self.input.is_some_and(|[low, high]| low == high) {
            return Err("the two ends of `input` must differ".to_owned());
        }
        let call = |tool, arguments| Effect::Button(Button::Call { tool, arguments });
        let Entry { target, bars, amount, experiment, .. } = self;
        let applied = |what: &str, name: &String| {
            call(
                "apply_plan",
                json!({what: name, "target": target, "range": bars, "amount": amount, "apply": true}),
            )
        };
        let tie = |parameter: &String| Tie {
            target: target.clone().unwrap_or("song".to_owned()),
            parameter: parameter.clone(),
            range: self.range.as_ref().map(|ends| ends.each_ref().map(Atom::text)),
            entry: self.clone(),
            found: Err("Live has not answered yet".to_owned()),
        };
        let sent = self.send.as_deref().map(|atoms| message(atoms, port)).transpose()?;
        if let Some(OscMessage { addr, args }) = &sent {
            paths::orders(addr, Arguments(args), 0).map_err(|fault| fault.text(addr))?;
        }
        let switch =
            |branch| json!({"action": "switch", "branch": branch, "experiment": experiment});
        let effects = [
            self.parameter.as_ref().map(|it| Effect::Value(Box::new(tie(it)))),
            self.technique.as_ref().map(|it| applied("technique", it)),
            self.r#move.as_ref().map(|it| applied("move", it)),
            self.branch.as_ref().map(|it| call("run_experiment", switch(it))),
            self.revert.then_some(Effect::Button(Button::RevertLast)),
            sent.map(Effect::Send),
        ];
        let mut given = effects.into_iter().flatten();
        let only = given.next().filter(|_| given.next().is_none());
        only.ok_or(
            "a control has one of parameter, technique, move, branch, revert and send".to_owned(),
        )
    }
}

impl Control {
    /// Nothing if the message is not for it.
    pub fn orders(&self, message: &OscMessage, tracks: usize) -> Option<Orders> {
        let (ids, rest) = message
            .args
            .split_at_checked(self.ids.len())
            .filter(|_| message.addr == self.address)?;
        let is_same = |(a, b): (&OscType, &OscType)| {
            a == b || number(a).is_some_and(|a| Some(a) == number(b))
        };
        let arguments = Arguments(rest);
        ids.iter().zip(&self.ids).all(is_same).then(|| match &self.effect {
            Effect::Value(tie) => self.moved(tie, arguments),
            _ if arguments.is_release() => Ok(Vec::new()),
            Effect::Button(button) => Ok(vec![Order::Tool(button.clone())]),
            Effect::Send(sent) => paths::orders(&sent.addr, Arguments(&sent.args), tracks),
        })
    }

    fn moved(&self, tie: &Tie, mut arguments: Arguments) -> Orders {
        let (way, ends) =
            tie.found.as_ref().map_err(|why| wrong(format!("{}: {why}", self.place)))?;
        let step = |value: f64, how| {
            Member::kept(way.clone()).step(json!(value)).with("how", how).with("ends", ends)
        };
        Ok(Vec::from_iter(match (tie.entry.toggle, tie.entry.step) {
            (true, _) => (!arguments.is_release()).then(|| Order::Press(step(0.0, "toggle"))),
            _ if arguments.is_empty() => {
                self.feed().map(|feed| Order::Listen { feed, afresh: true })
            }
            (_, Some(size)) => {
                // No turn goes further than from end to end.
                let turn = (size * arguments.number("the turn")?).clamp(-1.0, 1.0);
                Some(Order::Press(step(turn, "step")))
            }
            _ => {
                let sent = arguments.number("the value")?;
                let step = step(rescaled(sent, tie.entry.input.unwrap_or(UNIT), UNIT), "unit");
                Some(if ends.is_some() || way.is_parameter() {
                    Order::Fader(step, sent)
                } else {
                    Order::Press(step)
                })
            }
        }))
    }

    pub fn feed(&self) -> Option<Feed> {
        let Effect::Value(tie) = &self.effect else { return None };
        let (way, ends) = tie.found.as_ref().ok()?;
        let Entry { feedback, input, integers, .. } = &tie.entry;
        Some(Feed {
            address: feedback.clone().unwrap_or(self.address.clone()),
            ids: self.ids.clone(),
            query: if ends.is_none() && way.is_parameter() {
                way.query().shown_as("unit")
            } else {
                way.query()
            },
            form: Form::Scaled {
                from: ends.unwrap_or(UNIT),
                to: input.unwrap_or(UNIT),
                is_whole: *integers,
            },
        })
    }
}

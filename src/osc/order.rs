//! What a message asks for, and reading its arguments as leniently as surfaces send them.

use rosc::OscType;
use serde_json::{Value as Json, json};
use setwright_actors::live_bridge::surface::{Query, Step};

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    /// The reply has the ids, then the values.
    Ask {
        address: String,
        ids: Vec<OscType>,
        queries: Vec<Query>,
    },
    /// With `afresh`, the value is sent even if the client has it.
    Listen {
        feed: Feed,
        afresh: bool,
    },
    Unlisten(Feed),
    Press(Step),
    /// With the number that the surface sent.
    Fader(Step, f64),
    Delete(Step),
    Tool(Button),
    Export,
    Reload,
    LogLevel(Option<String>),
    ReplyPort(u16),
    /// For the mixer and every mapped control.
    Subscribe {
        afresh: bool,
    },
    Unsubscribe,
}

/// Something of Setwright's own that a button does.
#[derive(Clone, Debug, PartialEq)]
pub enum Button {
    Call { tool: &'static str, arguments: Json },
    RevertLast,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Feed {
    pub address: String,
    pub ids: Vec<OscType>,
    pub query: Query,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// AbletonOSC's: Live's own types, and a surface hears where its own fader came to rest.
    AsIs,
    Beat,
    /// Numbers and switches as floats, which every surface takes.
    Plain,
    /// A number from one range to another; text as it is.
    Scaled {
        from: [f64; 2],
        to: [f64; 2],
        is_whole: bool,
    },
}

pub const UNIT: [f64; 2] = [0.0, 1.0];

#[derive(Debug, PartialEq)]
pub enum Fault {
    Unknown,
    Wrong(String),
}

pub type Orders = Result<Vec<Order>, Fault>;

impl Fault {
    /// In AbletonOSC's words.
    pub fn text(self, address: &str) -> String {
        match self {
            Fault::Unknown => format!("Unknown OSC address: {address}"),
            Fault::Wrong(why) => format!("Error handling OSC message: {why}"),
        }
    }
}

impl Button {
    pub fn perform(is_on: bool) -> Button {
        let arguments = json!({"action": "perform", "name": if is_on { "on" } else { "off" }});
        Button::Call { tool: "manage_engine", arguments }
    }
}

pub fn wrong(why: impl Into<String>) -> Fault {
    Fault::Wrong(why.into())
}

pub fn number(argument: &OscType) -> Option<f64> {
    let number = match argument {
        OscType::Int(number) => f64::from(*number),
        OscType::Long(number) => *number as f64,
        OscType::Float(number) => f64::from(*number),
        OscType::Double(number) => *number,
        OscType::Bool(flag) => f64::from(*flag),
        _ => return None,
    };
    number.is_finite().then_some(number)
}

pub fn rescaled(value: f64, [low, high]: [f64; 2], to: [f64; 2]) -> f64 {
    to[0]
        + (to[1] - to[0])
            * if low == high { 0.0 } else { ((value - low) / (high - low)).clamp(0.0, 1.0) }
}

/// Lists are laid out flat, as AbletonOSC has them.
pub fn flattened(value: &Json) -> Vec<OscType> {
    match value {
        Json::Array(items) => items.iter().flat_map(flattened).collect(),
        Json::Bool(flag) => vec![(*flag).into()],
        Json::String(text) => vec![text.replace('\0', "").into()],
        Json::Number(number) => vec![match number.as_i64() {
            Some(whole) => i32::try_from(whole).map_or(OscType::Long(whole), OscType::Int),
            None => OscType::Float(number.as_f64().unwrap_or_default() as f32),
        }],
        Json::Null | Json::Object(_) => vec![OscType::Nil],
    }
}

/// Those that have yet to be read.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a [OscType]);

impl Arguments<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the next is a button's zero.
    pub fn is_release(&self) -> bool {
        self.0.first().and_then(number) == Some(0.0)
    }

    pub fn number(&mut self, what: &str) -> Result<f64, Fault> {
        let found = self.0.split_off_first().and_then(number);
        found.ok_or_else(|| wrong(format!("{what} must be a number")))
    }

    pub fn whole(&mut self, what: &str) -> Result<i32, Fault> {
        let found = Some(self.number(what)?)
            .filter(|it| it.fract() == 0.0 && it.abs() <= f64::from(i32::MAX));
        found.map(|it| it as i32).ok_or_else(|| wrong(format!("{what} must be a whole number")))
    }

    pub fn text(&mut self, what: &str) -> Result<String, Fault> {
        let found = self.0.split_off_first().cloned().and_then(OscType::string);
        found.ok_or_else(|| wrong(format!("{what} must be text")))
    }

    pub fn value(&mut self) -> Result<Json, Fault> {
        match self.0.first() {
            Some(OscType::String(_)) => Ok(json!(self.text("the value")?)),
            _ => Ok(json!(self.number("the value")?)),
        }
    }

    pub fn rest<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut all = Vec::new();
        while !self.is_empty() {
            all.push(read(self)?);
        }
        Ok(all)
    }
}

//! What can be loaded into a set: a device, a preset, a sample, or a kit of samples.

use serde::{Deserialize, Serialize};

use crate::natives::Native;
use crate::{Device, DeviceKind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Loadable {
    One(Sound),
    Kit(Kit),
    Chain(Gear),
}

/// Devices in order, with their settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gear {
    pub devices: Vec<Carried>,
    /// What it rests on, and what was not carried over.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Carried {
    pub sound: Sound,
    /// Parameters, each with the text that it should display.
    pub settings: Vec<(String, String)>,
    /// For a saved set: the device as Live wrote it, read and as XML.
    pub written: Option<(Box<Device>, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sound {
    pub name: String,
    pub kind: SoundKind,
    /// What it is once loaded; `Unknown` if only loading it can tell.
    pub device: DeviceKind,
    /// A member of Live's Browser, then the names down to the item. Empty if it is not there; a
    /// native device needs none.
    pub browser: Vec<String>,
    pub file: Option<String>,
    /// A sample's length.
    pub seconds: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SoundKind {
    Native,
    Preset,
    MaxDevice,
    Plugin,
    Sample,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kit {
    pub name: String,
    pub pads: Vec<KitPad>,
    /// What was skipped or not carried over, each with its reason.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KitPad {
    pub note: u8,
    pub name: String,
    pub sample: Sound,
    /// 0 for none.
    pub choke: u8,
}

impl From<&Native> for Sound {
    fn from(native: &Native) -> Sound {
        Sound {
            name: native.name.to_owned(),
            kind: SoundKind::Native,
            device: native.kind,
            browser: Vec::new(),
            file: None,
            seconds: None,
        }
    }
}

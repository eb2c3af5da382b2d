//! Devices, the chains of racks, and parameters.

use serde::{Deserialize, Serialize};

use crate::natives::parameter_names;
use crate::{Id, Known, Props, Sample, Sound, property, same_name};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub id: Id,
    /// Live's class, such as `Eq8`.
    pub class: String,
    /// What the browser calls the class, such as `EQ Eight`.
    pub class_label: String,
    pub kind: DeviceKind,
    pub props: Props,
    pub parameters: Known<Vec<Parameter>>,
    pub chains: Vec<Chain>,
    pub samples: Vec<Sample>,
    /// Only a file tells a plug-in's format.
    pub plugin: Option<Plugin>,
    /// The track that feeds its side chain, where that can be seen.
    pub sidechain: Option<Id>,
    /// Some parameter of its own is known to be automated.
    pub is_automated: bool,
    /// What to load it from. A device in a plan has this, and a saved Max device.
    pub source: Option<Box<Sound>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceKind {
    Instrument,
    AudioEffect,
    MidiEffect,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub id: Id,
    pub props: Props,
    /// The note of the Drum Rack pad that holds it.
    pub pad: Option<u8>,
    pub is_return: bool,
    pub devices: Vec<Device>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// Live's raw value; from a file, the number as saved.
    pub value: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<ParameterDetails>,
}

/// What only a running Live tells about a parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ParameterDetails {
    pub min: f64,
    pub max: f64,
    /// The value as Live displays it, unless Live failed to say.
    pub label: Option<String>,
    /// The labels of a switch or menu, from `min` upwards.
    pub items: Vec<String>,
    /// False while a macro controls it.
    pub enabled: bool,
    pub automated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Plugin {
    pub name: String,
    pub format: PluginFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PluginFormat {
    Au,
    Vst2,
    Vst3,
}

impl Device {
    /// One of which nothing else is known.
    pub fn new(id: Id, class: &str, class_label: &str, kind: DeviceKind) -> Device {
        Device {
            id,
            class: class.to_owned(),
            class_label: class_label.to_owned(),
            kind,
            props: Props::default(),
            parameters: Known::NotRead,
            chains: Vec::new(),
            samples: Vec::new(),
            plugin: None,
            sidechain: None,
            is_automated: false,
            source: None,
        }
    }

    /// This device, then every device inside it.
    pub fn with_contents(&self) -> impl Iterator<Item = &Device> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let device = waiting.pop()?;
            waiting.extend(device.chains.iter().flat_map(|chain| &chain.devices).rev());
            Some(device)
        })
    }

    /// Its switch was read, and is off.
    pub fn is_off(&self) -> bool {
        self.props.number(property::DEVICE_ON) == Some(0.0)
    }

    /// A device that is not loaded yet has no name of its own.
    pub fn name(&self) -> &str {
        self.props.text(property::NAME).unwrap_or(&self.class_label)
    }

    pub fn is_rack(&self) -> bool {
        self.class.ends_with("GroupDevice")
    }

    pub fn is_plugin(&self) -> bool {
        self.class.ends_with("PluginDevice")
    }

    pub fn is_simpler(&self) -> bool {
        self.class == "OriginalSimpler"
    }

    /// The positions of the parameters of this name, or else of its name in another Live.
    pub fn parameters_called(&self, name: &str) -> Vec<usize> {
        let called = |name: &str| -> Vec<usize> {
            let parameters = self.parameters.seen().iter().enumerate();
            parameters
                .filter(|(_, parameter)| same_name(&parameter.name, name))
                .map(|(index, _)| index)
                .collect()
        };
        parameter_names(&self.class, name)
            .into_iter()
            .map(called)
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    pub fn is_drum_rack(&self) -> bool {
        self.class == "DrumGroupDevice"
    }
}

impl Parameter {
    /// Live's own label where it was read, and otherwise the bare number.
    pub fn shown(&self) -> String {
        match self.details.as_ref().and_then(|details| details.label.as_deref()) {
            Some(label) => label.trim().to_owned(),
            None => format!("{} (raw)", self.value as f32),
        }
    }
}

impl DeviceKind {
    /// Where in a chain it belongs: MIDI effects, then the instrument, then audio effects.
    pub fn rank(self) -> Option<u8> {
        match self {
            DeviceKind::MidiEffect => Some(0),
            DeviceKind::Instrument => Some(1),
            DeviceKind::AudioEffect => Some(2),
            DeviceKind::Unknown => None,
        }
    }

    /// The member of Live's Browser that lists its own devices of this kind.
    pub fn browser_root(self) -> &'static str {
        match self {
            DeviceKind::MidiEffect => "midi_effects",
            DeviceKind::Instrument => "instruments",
            _ => "audio_effects",
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            DeviceKind::MidiEffect => "MIDI effect",
            DeviceKind::Instrument => "instrument",
            DeviceKind::AudioEffect => "audio effect",
            DeviceKind::Unknown => "device",
        }
    }
}

impl Chain {
    pub fn new(id: Id, pad: Option<u8>) -> Chain {
        Chain { id, props: Props::default(), pad, is_return: false, devices: Vec::new() }
    }
}

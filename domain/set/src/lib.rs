//! The model of a Live set: objects, properties, units and addresses.
//!
//! One [`Set`] is filled from Live or from a file. It is lossy, and whatever was not read says
//! so: [`Known::NotRead`], or a property missing from [`Props`].

mod address;
mod clip;
mod device;
mod envelope;
mod field;
mod id;
mod known;
mod manual;
mod naming;
pub mod natives;
pub mod property;
mod refusal;
pub mod saved;
mod scope;
mod set;
mod shortcuts;
mod sound;
mod track;
pub mod units;
mod value;
mod version;

pub use address::{Address, Object, ObjectKind, Segment, Target, same_name};
pub use clip::{Clip, ClipKind, Place, Region, Sample, SampleBase};
pub use device::{Chain, Device, DeviceKind, Parameter, ParameterDetails, Plugin, PluginFormat};
pub use envelope::{Automated, Envelope, Lane, LaneProbe, Point};
pub use field::Field;
pub use id::Id;
pub use known::Known;
pub use manual::beyond_the_api;
pub use naming::return_letter;
pub use property::{Owner, Property};
pub use refusal::{Blocked, Code, Refusal};
pub use scope::{Found, Need, Pick, Scope, Search};
pub use set::{Groove, Locator, Scene, Set};
pub use sound::{Carried, Gear, Kit, KitPad, Loadable, Sound, SoundKind};
pub use track::{Routing, Send, Track, TrackKind};
pub use value::{Props, Value};
pub use version::Version;

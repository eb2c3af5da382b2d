//! What Live's API can make again of a deleted object, and what it cannot.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use setwright_set::natives::Native;
use setwright_set::property::{self, Access};
use setwright_set::{
    Chain, Clip, ClipKind, Device, DeviceKind, Envelope, Owner, Property, Props, Sound, Track,
    TrackKind, Value, Version,
};

use crate::describe::describe_chain;
use crate::{Edit, Thing};

/// Samplers whose samples Live's API does not show.
const HIDES_SAMPLES: [&str; 3] = ["MultiSampler", "InstrumentImpulse", "DrumCell"];

/// What rebuilding some objects would take from outside the Set.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Wants {
    pub files: BTreeSet<String>,
    /// Those of them that this Live can load only from its browser.
    pub browsed_files: BTreeSet<String>,
    /// Plug-ins and Max devices, by name.
    pub names: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Supplies {
    pub missing_files: BTreeSet<String>,
    /// What the browser has, by the wanted file or name.
    pub sounds: BTreeMap<String, Vec<Sound>>,
}

/// All that decides what can be rebuilt.
pub struct Means {
    pub version: Version,
    pub supplies: Supplies,
}

impl Wants {
    /// For bringing back what these edits remove.
    pub fn of(edits: &[Edit], version: Version) -> Wants {
        let mut wants = Wants::default();
        for edit in edits {
            let Edit::Remove { thing } = edit else { continue };
            if let Thing::Clip { clip, .. } = thing {
                wants.files.extend(clip.sample.iter().map(|sample| sample.path.clone()));
            }
            for device in thing.devices().iter().flat_map(Device::with_contents) {
                let files = || device.samples.iter().map(|sample| sample.path.clone());
                wants.files.extend(files());
                wants.browsed_files.extend(files().filter(|_| version < Version::NEWEST_API));
                wants.names.extend(
                    Native::of_class(&device.class)
                        .is_none()
                        .then(|| browser_name(device).to_owned()),
                );
            }
        }
        wants
    }
}

/// A Max device's class says only what kind it is.
fn browser_name(device: &Device) -> &str {
    if device.is_plugin() { &device.class_label } else { device.name() }
}

impl Means {
    /// As much of an object as can be made again, and what is known to be there and cannot.
    pub(crate) fn cut_down(&self, mut thing: Thing) -> (Option<Thing>, Vec<String>) {
        let mut lost = Vec::new();
        let comes_back = match &mut thing {
            Thing::Clip { clip, .. } => self.clip(clip, &mut lost),
            Thing::Track { track, .. } => self.track(track, &mut lost),
            Thing::Device { device, .. } => self.device(device, &mut lost),
            Thing::Chain { chain, .. } => self.chain(chain, &mut lost),
            Thing::Scene { scene, .. } => {
                self.keep_writable(&mut scene.props, Owner::Scene);
                true
            }
            Thing::Locator(locator) => {
                let is_named = locator.props.name().parse::<u32>().is_err();
                if is_named && self.version < property::LOCATOR_NAME.writable_since {
                    lost.push("its name, which only Live 12.1 and later can set".to_owned());
                }
                self.keep_writable(&mut locator.props, Owner::Locator);
                true
            }
        };
        let mut seen = BTreeSet::new();
        lost.retain(|loss| seen.insert(loss.clone()));
        (comes_back.then_some(thing), lost)
    }

    pub(crate) fn lost_smoothness(&self, envelopes: &[Envelope]) -> Option<String> {
        (self.version < Version::NEWEST_API && envelopes.iter().any(Envelope::has_ramps)).then(
            || {
                "the smoothness of its envelopes: before Live 12.4, ramps come back as fine steps"
                    .to_owned()
            },
        )
    }

    fn keep_writable(&self, props: &mut Props, owner: Owner) {
        for property in Property::of(owner) {
            let can_write =
                property.access == Access::Write && property.writable_since <= self.version;
            // Nothing can be set to no colour or no groove, except a scene.
            if !can_write || (props.get(property) == Some(&Value::None) && owner != Owner::Scene) {
                props.remove(property);
            }
        }
    }

    fn clip(&self, clip: &mut Clip, lost: &mut Vec<String>) -> bool {
        if clip.kind != ClipKind::Midi {
            let why = match &clip.sample {
                _ if !self.version.imports_audio() => {
                    Some("this Live's API cannot import audio".to_owned())
                }
                Some(sample) if self.supplies.missing_files.contains(&sample.path) => {
                    Some(format!("{} is not on disk", sample.name))
                }
                Some(_) => None,
                None => Some("it names no file".to_owned()),
            };
            if let Some(why) = why {
                lost.push(format!("the audio clip itself: {why}"));
                return false;
            }
        }
        if clip.props.is(property::HAS_ENVELOPES) && clip.envelopes.seen().is_empty() {
            lost.push("its envelopes, which Live's API does not show".to_owned());
        }
        lost.extend(self.lost_smoothness(clip.envelopes.seen()));
        self.keep_writable(&mut clip.props, Owner::Clip);
        // Old sets hold notes of no length, which are never heard and cannot be added.
        clip.notes
            .get_mut()
            .into_iter()
            .for_each(|notes| notes.retain(|note| note.duration.0 > 0.0));
        true
    }

    fn track(&self, track: &mut Track, lost: &mut Vec<String>) -> bool {
        if track.kind == TrackKind::Group {
            lost.push("the group itself with its devices, which Live's API cannot make".to_owned());
            return false;
        }
        let is_automated = |state| track.props.number(state).is_some_and(|state| state > 0.0);
        let has_sends = track
            .props
            .get(property::AUTOMATED_SENDS)
            .is_some_and(|sends| !sends.items().is_empty());
        if has_sends
            || [property::VOLUME_AUTOMATION, property::PAN_AUTOMATION, property::MUTE_AUTOMATION]
                .into_iter()
                .any(is_automated)
        {
            lost.push("its automation".to_owned());
        }
        self.keep_writable(&mut track.props, track.kind.owner());
        (track.input, track.output) = Default::default();
        track
            .devices
            .get_mut()
            .into_iter()
            .for_each(|devices| devices.retain_mut(|device| self.device(device, lost)));
        true
    }

    fn device(&self, device: &mut Device, lost: &mut Vec<String>) -> bool {
        let name = device.name().to_owned();
        let mut lose =
            |is_lost: bool, what: &str| lost.extend(is_lost.then(|| what.replace("{}", &name)));
        let source = match Native::of_class(&device.class) {
            Some(native) => Some(native)
                .filter(|native| native.in_version(self.version) == Some(native))
                .map(Sound::from),
            None => self.in_browser(device),
        };
        let Some(mut source) = source else {
            lose(true, "{} itself, which this Live's browser does not have");
            return false;
        };
        lose(
            Native::of_class(&device.class).is_none(),
            "the inner state of {}, beyond the parameters that Live shows",
        );
        lose(
            HIDES_SAMPLES.contains(&device.class.as_str()),
            "the samples of {}, which Live's API does not show",
        );
        lose(std::mem::take(&mut device.is_automated), "the Arrangement automation of {}");
        lose(device.props.is(property::MACROS_MAPPED), "the macro mappings of {}");
        lose(device.props.number(property::VARIATIONS) > Some(0.0), "the macro variations of {}");
        lose(device.chains.iter().any(|chain| chain.is_return), "the return chains of {}");
        if let Some(sample) = device.samples.first() {
            let browsed = self.supplies.sounds.get(&sample.path).and_then(|sounds| sounds.first());
            let is_missing = self.supplies.missing_files.contains(&sample.path);
            let is_out_of_reach = self.version < Version::NEWEST_API && browsed.is_none();
            lose(is_missing, "the sample of {}, which is not on disk");
            lose(
                is_out_of_reach && !is_missing,
                "the sample of {}: before Live 12.4 it must be in a folder under the browser's Places",
            );
            if is_missing || is_out_of_reach {
                Property::of(Owner::Device)
                    .filter(|each| each.member.starts_with("sample."))
                    .for_each(|each| device.props.remove(each));
            } else if let Some(browsed) = browsed {
                source = browsed.clone();
            }
        }
        device.source = Some(Box::new(Sound { device: device.kind, ..source }));
        self.keep_writable(&mut device.props, Owner::Device);
        let mut pads = BTreeSet::new();
        device.chains.retain_mut(|chain| {
            let is_layer = chain.pad.is_some() && !pads.insert(chain.pad);
            if is_layer && self.version < Version::INSERTS_DEVICES {
                lost.push(format!("the further layers on the pads of {name}"));
                return false;
            }
            !chain.is_return && self.chain(chain, lost)
        });
        true
    }

    /// Before `insert_chain`, the only way to a chain is to load an instrument onto a pad.
    fn chain(&self, chain: &mut Chain, lost: &mut Vec<String>) -> bool {
        let is_old = self.version < Version::INSERTS_DEVICES;
        if !is_old || chain.pad.is_some() {
            chain.devices.retain_mut(|device| self.device(device, lost));
        }
        let plays = chain.pad.is_some()
            && chain.devices.iter().any(|device| device.kind == DeviceKind::Instrument);
        if is_old && !plays {
            lost.push(format!(
                "{} with its devices: making a chain needs Live 12.3",
                describe_chain(chain)
            ));
            return false;
        }
        self.keep_writable(&mut chain.props, Owner::Chain);
        true
    }

    /// Live's API tells an Audio Unit from a VST, but not VST 2 from VST 3, of which the later is taken.
    fn in_browser(&self, device: &Device) -> Option<Sound> {
        let is_audio_unit = |sound: &Sound| {
            sound
                .browser
                .get(1)
                .is_some_and(|format| format.starts_with("AU") || format.starts_with("Audio U"))
        };
        let fits = |sound: &&Sound| {
            (sound.browser.first().is_some_and(|root| root == "plugins") == device.is_plugin())
                && is_audio_unit(sound) == (device.class == "AuPluginDevice")
        };
        self.supplies.sounds.get(browser_name(device))?.iter().rfind(fits).cloned()
    }
}

impl Thing {
    /// What may be there, unseen by Live's API.
    pub(crate) fn possible_losses(&self) -> Option<String> {
        let has_chains = self.devices().iter().any(|device| !device.chains.is_empty());
        let text = match self {
            Thing::Clip { clip, .. } if clip.kind == ClipKind::Midi => {
                "any per-note expression, MIDI CC and modulation envelopes, and follow actions"
            }
            Thing::Clip { .. } => {
                "any fades, modulation envelopes, follow actions and settings of its warp mode"
            }
            Thing::Track { track, .. } if track.kind == TrackKind::Return => {
                "its letter (it comes back as the last return), and device settings that Live's API does not show"
            }
            Thing::Track { .. } => {
                "its grouping, and device settings that Live's API does not show"
            }
            Thing::Scene { .. } => "any follow actions and removed stop buttons",
            Thing::Locator(_) => "its exact time, if that is off Live's grid",
            Thing::Device { .. } if !has_chains => "any setting that Live's API does not show",
            Thing::Device { .. } | Thing::Chain { .. } => {
                "any zones and sends of chains, and other settings that Live's API does not show"
            }
        };
        Some(text.to_owned())
    }
}

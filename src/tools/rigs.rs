//! A sound for each track of a brief: from the producer's palette, their browser, or a recipe.

use setwright_actors::Edge;
use setwright_actors::archive::AskPalette;
use setwright_actors::atlas::{Find, HasNative, Hit, LookUp};
use setwright_actors::live_bridge::Live;
use setwright_archive::palette::Palette;
use setwright_atlas::kit::{FIRST_NOTE, choke_for};
use setwright_atlas::recipes;
use setwright_compose::parts::Role;
use setwright_compose::{Chair, Rig, Style};
use setwright_music::notation::drum_role;
use setwright_music::words;
use setwright_set::natives::Native;
use setwright_set::{
    Carried, Code, DeviceKind, Gear, Kit, KitPad, Loadable, Refusal, Sound, SoundKind, Version,
};
use setwright_theory::Voice;

use super::chain;

const HITS_READ: usize = 20;
/// Each with the name of its pad, and Live's own synthesizer for it.
const PADS: [(Voice, &str, &str); 8] = [
    (Voice::Kick, "Kick", "DS Kick"),
    (Voice::Rim, "Rim", "DS Clang"),
    (Voice::Snare, "Snare", "DS Snare"),
    (Voice::Clap, "Clap", "DS Clap"),
    (Voice::ClosedHat, "Closed Hat", "DS HH"),
    (Voice::LowTom, "Tom", "DS Tom"),
    (Voice::OpenHat, "Open Hat", "DS HH"),
    (Voice::Crash, "Crash", "DS Cymbal"),
];
/// For an edition that lacks a recipe's instrument.
const SYNTHESIZERS: [&str; 4] = ["Drift", "Wavetable", "Analog", "Operator"];
/// These are silent until they are given a sample.
const SAMPLERS: [&str; 6] =
    ["Simpler", "Sampler", "Drum Sampler", "Drum Rack", "Impulse", "External Instrument"];

struct Shop<'a> {
    edge: &'a Edge,
    version: Version,
    style: &'a Style,
}

pub async fn for_chairs(
    edge: &Edge,
    chairs: &[(String, &Chair)],
    style: &Style,
) -> Result<Vec<Rig>, Refusal> {
    let shop = Shop { edge, version: Live(edge).identify().await?.live, style };
    let mut rigs = Vec::new();
    for (_, chair) in chairs {
        edge.progress("choosing sounds");
        let role = match chair.role {
            Role::Drums => "drums",
            Role::Bass => "bass",
            Role::Chords => "harmony",
            Role::Melody | Role::Arp => "melody",
        };
        let palette = or_nothing(
            edge.archive(AskPalette { role: Some(role), filter: Default::default() }).await,
        )?
        .map(|told| told.answer);
        let mut rig = if chair.role == Role::Drums {
            shop.kit(chair, palette).await?
        } else {
            shop.instrument(chair, palette).await?
        };
        rig.loads.extend(or_nothing(chain::fetch(edge, role, None).await)?.map(Loadable::Chain));
        rigs.push(rig);
    }
    Ok(rigs)
}

impl Shop<'_> {
    async fn instrument(&self, chair: &Chair, palette: Option<Palette>) -> Result<Rig, Refusal> {
        let recipe = recipes::all()
            .iter()
            .find(|recipe| recipe.name == chair.recipe)
            .expect("a test builds every chair");
        let rig = |load, remark: String| Rig { loads: vec![load], remarks: vec![remark] };
        for (habit, of) in palette
            .iter()
            .flat_map(|palette| palette.instruments.iter().map(|habit| (habit, palette.projects)))
        {
            let Some(sound) = self
                .device(&habit.name)
                .await?
                .filter(|_| !SAMPLERS.contains(&habit.name.as_str()))
            else {
                continue;
            };
            let basis = format!(
                "{}, as in {} of {of} of the producer's projects (data_source=archive)",
                habit.name, habit.projects
            );
            let stage = recipe.devices.first().filter(|stage| stage.sound == sound.name);
            let settings = stage.map_or(Vec::new(), |stage| stage.set.clone());
            let state = stage.map_or(
                format!(
                    "it has its initial sound, so the producer must load a {} preset",
                    chair.name.to_lowercase()
                ),
                |_| format!("set by the model-written recipe {}", recipe.name),
            );
            return Ok(rig(
                Loadable::Chain(Gear {
                    devices: vec![Carried { sound, settings, written: None }],
                    remarks: Vec::new(),
                }),
                format!("{basis}; {state}"),
            ));
        }
        let word = chair.name.to_lowercase();
        let is_named = |hit: &Hit| {
            words(&hit.sound)
                .iter()
                .any(|own| own.trim_end_matches('s') == word.trim_end_matches('s'))
        };
        if let Some(sound) = self.best(&word, SoundKind::Preset, &is_named).await? {
            let remark = format!(
                "the preset {}, from the browser by its name; it was not heard",
                sound.name
            );
            return Ok(rig(Loadable::One(sound), remark));
        }
        let mut devices = Vec::new();
        for stage in &recipe.devices {
            devices.extend(self.device(&stage.sound).await?.map(|sound| Carried {
                sound,
                settings: stage.set.clone(),
                written: None,
            }));
        }
        let mut how = format!("set by the model-written recipe {}", recipe.name);
        for name in SYNTHESIZERS {
            if devices.iter().all(|carried| carried.sound.device != DeviceKind::Instrument) {
                devices.splice(
                    0..0,
                    self.device(name).await?.map(|sound| Carried {
                        sound,
                        settings: Vec::new(),
                        written: None,
                    }),
                );
                how = "with its initial sound".to_owned();
            }
        }
        Ok(match devices.first().filter(|first| first.sound.device == DeviceKind::Instrument) {
            Some(first) => {
                let remark = format!(
                    "{}, {how}, stands in for a {word} preset, of which the browser has none",
                    first.sound.name
                );
                rig(Loadable::Chain(Gear { devices, remarks: Vec::new() }), remark)
            }
            None => Rig {
                loads: Vec::new(),
                remarks: vec![format!(
                    "it is silent until the producer loads a {word} preset: this Live has none, and no synthesizer"
                )],
            },
        })
    }

    async fn kit(&self, chair: &Chair, palette: Option<Palette>) -> Result<Rig, Refusal> {
        let (mut pads, mut sources) = (Vec::new(), [const { Vec::new() }; 4]);
        for (voice, name, synthesizer) in PADS
            .into_iter()
            .filter(|(voice, ..)| chair.voices.is_empty() || chair.voices.contains(voice))
        {
            let mut found = None;
            for habit in palette
                .iter()
                .flat_map(|palette| &palette.samples)
                .filter(|habit| drum_role(&habit.name) == Some(voice.role()))
            {
                let stem =
                    habit.name.rsplit_once('.').map_or(habit.name.as_str(), |(stem, _)| stem);
                if found.is_none() {
                    found = self
                        .best(stem, SoundKind::Sample, &|hit| {
                            [stem, &habit.name].contains(&hit.name.as_str())
                        })
                        .await?
                        .map(|sound| (0, sound));
                }
            }
            if found.is_none() {
                let is_it = |hit: &Hit| {
                    drum_role(&hit.name) == Some(voice.role())
                        && hit.seconds.is_none_or(|seconds| seconds < 4.0)
                        && !words(&hit.name).contains(&"loop".to_owned())
                };
                found = self
                    .best(&name.to_lowercase(), SoundKind::Sample, &is_it)
                    .await?
                    .map(|sound| (1, sound));
            }
            if found.is_none() {
                found = self.device(synthesizer).await?.map(|sound| (2, sound));
            }
            sources[found.as_ref().map_or(3, |(source, _)| *source)].push(
                found
                    .as_ref()
                    .map_or(name.to_owned(), |(_, sound)| format!("{name} ({})", sound.name)),
            );
            pads.extend(found.map(|(_, sample)| KitPad {
                note: voice.general_midi().max(FIRST_NOTE),
                name: name.to_owned(),
                sample,
                choke: choke_for(Some(voice.role())),
            }));
        }
        let leads = [
            "samples that the producer returns to (data_source=archive)",
            "samples found by their names, and not heard",
            "Live's drum synthesizers, with their initial sounds, stand in for samples",
            "the producer must load samples for",
        ];
        let remarks = leads
            .iter()
            .zip(sources)
            .filter(|(_, names)| !names.is_empty())
            .map(|(lead, names)| format!("{lead}: {}", names.join(", ")))
            .collect();
        let kit = Kit {
            name: format!("{} kit", self.style.name).trim().to_owned(),
            pads,
            remarks: Vec::new(),
        };
        Ok(Rig {
            loads: if kit.pads.is_empty() { Vec::new() } else { vec![Loadable::Kit(kit)] },
            remarks,
        })
    }

    /// One with the style in its name or folder, or else any.
    async fn best(
        &self,
        query: &str,
        kind: SoundKind,
        fits: &dyn Fn(&Hit) -> bool,
    ) -> Result<Option<Sound>, Refusal> {
        for query in [format!("{} {query}", self.style.name), query.to_owned()] {
            let find = Find {
                query,
                kind: Some(kind),
                device: (kind == SoundKind::Preset).then_some(DeviceKind::Instrument),
                folder: None,
                limit: HITS_READ,
            };
            for hit in or_nothing(self.edge.atlas(find).await)?
                .into_iter()
                .flat_map(|found| found.hits)
                .filter(fits)
            {
                let loadable =
                    or_nothing(super::loading::resolve(self.edge, &hit.sound, None).await)?;
                if let Some(Loadable::One(sound)) = loadable
                    && (!sound.browser.is_empty()
                        || (kind == SoundKind::Sample && self.version >= Version::NEWEST_API))
                {
                    return Ok(Some(sound));
                }
            }
        }
        Ok(None)
    }

    /// If this Live has it.
    async fn device(&self, name: &str) -> Result<Option<Sound>, Refusal> {
        let Some(native) = Native::named(name) else {
            let found = or_nothing(self.edge.atlas(LookUp(name.to_owned())).await)?;
            return Ok(found
                .filter(|sound| [SoundKind::Plugin, SoundKind::MaxDevice].contains(&sound.kind))
                .map(|sound| Sound { device: DeviceKind::Instrument, ..sound }));
        };
        let Some(present) = native.in_version(self.version) else { return Ok(None) };
        Ok(self.edge.atlas(HasNative(present.kind, present.name)).await?.then(|| present.into()))
    }
}

/// That there is none, or none that can be used, is no reason to stop.
fn or_nothing<T>(result: Result<T, Refusal>) -> Result<Option<T>, Refusal> {
    match result {
        Err(refusal)
            if [
                Code::NoEvidence,
                Code::NotFound,
                Code::Ambiguous,
                Code::Unsupported,
                Code::InvalidArgument,
            ]
            .contains(&refusal.code) =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}

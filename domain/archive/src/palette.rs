//! The instruments and samples that a producer returns to.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use setwright_set::{DeviceKind, Refusal, Sample, Track};

use crate::figures::tally;
use crate::{Counted, Project, require_evidence};

const SHOWN: usize = 20;
/// Where Live puts what it records and renders.
const BOUNCE_FOLDERS: [&str; 2] = ["Samples/Recorded/", "Samples/Processed/"];
const BOUNCE_WORDS: [&str; 8] =
    ["bounce", "bounced", "freeze", "resample", "resampled", "mixdown", "render", "stem"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Voice {
    pub role: String,
    pub name: String,
    pub is_sample: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Palette {
    /// How many projects have a sound, in the role if one was asked for.
    pub projects: usize,
    pub instruments: Vec<Counted>,
    pub samples: Vec<Counted>,
}

impl Voice {
    pub(crate) fn all_on(track: &Track, role: &str) -> BTreeSet<Voice> {
        let voice = |name: &str, is_sample| Voice {
            role: role.to_owned(),
            name: name.to_owned(),
            is_sample,
        };
        let instruments =
            || track.all_devices().filter(|device| device.kind == DeviceKind::Instrument);
        let in_clips = track.clips.seen().iter().filter_map(|clip| clip.sample.as_ref());
        let samples = in_clips
            .chain(instruments().flat_map(|device| &device.samples))
            .filter(|sample| !is_bounce(sample));
        let players = instruments().filter(|device| device.class != "InstrumentGroupDevice");
        players
            .map(|device| voice(crate::uses::identity(device).0, false))
            .chain(samples.map(|sample| voice(&sample.name, true)))
            .collect()
    }
}

fn is_bounce(sample: &Sample) -> bool {
    let paths = [Some(&sample.path), sample.relative.as_ref().map(|(_, path)| path)];
    // Live ends a recording's name with its time, as [2024-03-09 201530].
    let is_dated =
        sample.name.rsplit_once('[').and_then(|(_, rest)| rest.split_once(']')).is_some_and(
            |(time, _)| time.len() == 17 && time.chars().filter(char::is_ascii_digit).count() == 14,
        );
    is_dated
        || paths
            .into_iter()
            .flatten()
            .any(|path| BOUNCE_FOLDERS.iter().any(|folder| path.contains(folder)))
        || setwright_music::words(&sample.name)
            .iter()
            .any(|word| BOUNCE_WORDS.contains(&word.as_str()))
}

/// Each project comes with the voices of its newest set. What only one has is no habit.
pub fn answer(role: Option<&str>, found: &[(&Project, Vec<Voice>)]) -> Result<Palette, Refusal> {
    let in_role = |voice: &&Voice| role.is_none_or(|role| voice.role == role);
    let projects =
        found.iter().filter(|(_, voices)| voices.iter().any(|voice| in_role(&voice))).count();
    require_evidence(
        projects,
        found.len(),
        &role.map_or("instruments or samples".to_owned(), |role| format!("a {role} sound")),
    )?;
    let recurring = |is_sample: bool| {
        let names = found.iter().map(|(project, voices)| {
            (
                project.name,
                voices
                    .iter()
                    .filter(in_role)
                    .filter(move |voice| voice.is_sample == is_sample)
                    .map(|voice| voice.name.as_str()),
            )
        });
        tally(names).into_iter().take_while(|counted| counted.projects > 1).take(SHOWN).collect()
    };
    Ok(Palette { projects, instruments: recurring(false), samples: recurring(true) })
}

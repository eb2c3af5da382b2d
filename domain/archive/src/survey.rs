//! All that the archive keeps of one file.

use serde::{Deserialize, Serialize};
use setwright_als::{Document, Fingerprint};
use setwright_critic::castings;
use setwright_critic::music::{players, tonality};
use setwright_music::pitch_class_name;
use setwright_set::{Sample, Set, Track, TrackKind, property};

use crate::chains::TrackChain;
use crate::forms::Form;
use crate::names::{MAIN, RETURN};
use crate::palette::Voice;
use crate::playing::Playing;
use crate::uses::Use;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Survey {
    pub tempo: Option<f64>,
    pub key: Option<String>,
    pub uses: Vec<Use>,
    /// For each role that has a track, the chains on those that have effects.
    pub chains: Vec<(&'static str, Vec<TrackChain>)>,
    pub palette: Vec<Voice>,
    pub form: Option<Form>,
    pub samples: Vec<SampleUse>,
    pub playing: Playing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleUse {
    pub sample: Sample,
    pub fingerprint: Option<Fingerprint>,
}

impl Survey {
    pub fn of(document: &Document) -> Survey {
        let set = &document.set;
        let roles = roles(set);
        let players = players(set);
        let tonality = tonality(set, &players);
        let mut chains: Vec<(&str, Vec<TrackChain>)> = Vec::new();
        for (track, role) in &roles {
            let chain = TrackChain::of(set, track);
            match chains.iter_mut().find(|(known, _)| known == role) {
                Some((_, known)) => known.extend(chain),
                None => chains.push((role, chain.into_iter().collect())),
            }
        }
        let sample = |sample: Sample| SampleUse {
            fingerprint: document.fingerprints.get(&sample).copied(),
            sample,
        };
        Survey {
            tempo: set.props.number(property::TEMPO),
            key: tonality.as_ref().map(|found| {
                format!(
                    "{} {}",
                    pitch_class_name(found.scale.root),
                    found.scale.name.to_lowercase()
                )
            }),
            playing: Playing::of(set, &players, tonality.map(|found| found.scale)),
            uses: Use::all_in(set),
            chains,
            palette: roles.iter().flat_map(|(track, role)| Voice::all_on(track, role)).collect(),
            form: Form::of(set, &roles),
            samples: set.samples().into_iter().map(sample).collect(),
        }
    }

    /// The tracks that have this role.
    pub fn tracks_in_role<'a>(set: &'a Set, role: &str) -> Vec<&'a Track> {
        roles(set).into_iter().filter(|(_, own)| *own == role).map(|(track, _)| track).collect()
    }
}

fn roles(set: &Set) -> Vec<(&Track, &'static str)> {
    let buses = set.tracks.iter().filter_map(|track| match track.kind {
        TrackKind::Main => Some((track, MAIN)),
        TrackKind::Return => Some((track, RETURN)),
        _ => None,
    });
    castings(set)
        .into_iter()
        .map(|(track, casting)| (track, casting.role.word()))
        .chain(buses)
        .collect()
}

//! What Live's mixer does to a track on its way to the mix.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_4, SQRT_2};

use setwright_set::units::fader::VOLUME;
use setwright_set::{Id, Need, Routing, Set, Track, TrackKind, Value, property};

use crate::live_bridge::staging::IS_MUTED_BY_SOLO;
use crate::takes::{Part, Strip};

/// `automation_state` while a lane or an envelope moves the parameter.
pub const AUTOMATED: f64 = 1.0;
const SPLIT_PAN: f64 = 1.0;
const NO_CROSSFADE: f64 = 1.0;
const CROSSFADER_AUTOMATION: &str = "mixer_device.crossfader.automation_state";

/// A track to be heard.
#[derive(Clone, Debug)]
pub struct Source {
    pub track: Id,
    pub address: String,
    pub part: Part,
    /// It was named in the request.
    pub is_asked: bool,
    /// Its own fader, pan and mute, as factors for left and right. A tap hears none of them.
    pub own_gains: [f32; 2],
    /// Those of the groups and tracks that it passes through.
    pub onward_db: Result<f64, LeftOut>,
    pub onward_pan: f64,
    pub is_frozen: bool,
    /// Fixed factors cannot stand for its mixer.
    pub has_moving_mixer: bool,
}

/// Why a track cannot be counted in the mix.
#[derive(Clone, Debug)]
pub struct LeftOut {
    pub why: String,
    /// It may well be in the mix, at a level that is not known.
    pub may_sound: bool,
}

impl Source {
    pub fn new<'a>(
        track: &Track,
        is_asked: bool,
        mut heard: impl Iterator<Item = &'a Track>,
        enveloped: &[(Id, String)],
        set: &Set,
    ) -> Source {
        let part = if track.kind == TrackKind::Main {
            Part::Mix
        } else if heard.any(|other| onward(other, set).0.iter().any(|it| it.id == track.id))
            // A bus whose level moves stands for its tracks, which are left out.
            && (!has_moving_level(track, enveloped) || is_premaster(track, set))
        {
            Part::Sum
        } else {
            Part::Track
        };
        let is_cut = set.member(&track.id, IS_MUTED_BY_SOLO) == Some(&Value::Bool(true));
        let gain = level_db(track).filter(|_| !is_cut).map_or(0.0, |db| 10f64.powf(db / 20.0));
        // Live pans at constant power, with unity in the centre.
        let (right, left) = ((pan(track) + 1.0) * FRAC_PI_4).sin_cos();
        let (through, _) = onward(track, set);
        let is_automated =
            [property::VOLUME_AUTOMATION, property::PAN_AUTOMATION, property::MUTE_AUTOMATION]
                .into_iter()
                .any(|state| track.props.number(state) == Some(AUTOMATED));
        let is_enveloped =
            enveloped.iter().any(|(owner, path)| *owner == track.id && !path.contains("sends"));
        Source {
            track: track.id.clone(),
            address: set.address(&track.id),
            part,
            is_asked,
            own_gains: [left, right].map(|side| (gain * SQRT_2 * side) as f32),
            onward_db: onward_db(track, enveloped, set),
            onward_pan: through.iter().fold(0.0, |sum, bus| sum + pan(bus)).clamp(-1.0, 1.0),
            is_frozen: track.props.is(property::FROZEN),
            has_moving_mixer: is_automated
                || is_enveloped
                || track.props.number(property::PAN_MODE) == Some(SPLIT_PAN),
        }
    }
}

pub fn strips(set: &Set) -> Vec<Strip> {
    let strip = |track: &Track| Strip {
        track: set.address(&track.id),
        volume_db: volume_db(track),
        pan: pan(track),
        is_muted: track.props.is(property::MUTE),
        is_soloed: track.props.is(property::SOLO),
        devices: track.all_devices().map(|device| device.name().to_owned()).collect(),
    };
    set.tracks.iter().map(strip).collect()
}

/// What in the mixer's state could mislead whoever reads the figures.
pub fn remarks(set: &Set, sources: &[Source]) -> Vec<String> {
    let soloed = set.tracks.iter().filter(|track| track.props.is(property::SOLO));
    let soloed: Vec<String> = soloed.map(|track| set.address(&track.id)).collect();
    let mut remarks =
        Vec::from_iter((!soloed.is_empty()).then(|| {
            format!("solo is on for {}, so this is not the whole mix", soloed.join(", "))
        }));
    let mut unknown: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for source in sources {
        if let Err(LeftOut { why, may_sound: true }) = &source.onward_db {
            unknown.entry(why).or_default().push(&source.address);
        }
    }
    remarks.extend(unknown.into_iter().map(|(why, names)| {
        format!("shares, masking and build-ups leave out {}, as {why}", names.join(", "))
    }));
    remarks
}

/// Which tracks are empty matters only once a bus is automated, and whether the crossfader is
/// automated only once a track is on it.
pub fn needs(set: &Set) -> Option<Need> {
    let mut buses = set.tracks.iter().flat_map(|track| onward(track, set).0);
    let are_clips_read = set.tracks.iter().all(|track| track.clips.is_read());
    if !are_clips_read && buses.any(|bus| has_moving_level(bus, &[])) {
        return Some(Need::EveryClip);
    }
    let main = set.main().filter(|main| set.member(&main.id, CROSSFADER_AUTOMATION).is_none())?;
    let is_used = set.tracks.iter().any(|track| crossfade_side(track) != 0.0);
    is_used.then(|| Need::Member(main.id.clone(), CROSSFADER_AUTOMATION.to_owned()))
}

fn onward_db(track: &Track, enveloped: &[(Id, String)], set: &Set) -> Result<f64, LeftOut> {
    let absent = |why: String| Err(LeftOut { why, may_sound: false });
    let (through, reaches_mix) = onward(track, set);
    if !reaches_mix {
        return absent("its output does not lead to main".to_owned());
    }
    let (mut db, mut doubt) = (0.0, None);
    for bus in &through {
        let name = set.address(&bus.id);
        match level_db(bus) {
            level if has_moving_level(bus, enveloped) && is_premaster(bus, set) => {
                db += level.unwrap_or_default();
            }
            _ if has_moving_level(bus, enveloped) => {
                doubt = Some(format!("the level of {name} is automated"));
            }
            Some(level) => db += level,
            None if bus.props.is(property::MUTE) => return absent(format!("{name} is muted")),
            None => return absent(format!("the fader of {name} is down")),
        }
    }
    let main = set.main();
    let position = main.and_then(|main| main.props.number(property::CROSSFADER)).unwrap_or(0.0);
    let state = main.and_then(|main| set.member(&main.id, CROSSFADER_AUTOMATION)?.number());
    for side in through.into_iter().chain([track]).map(crossfade_side).filter(|side| *side != 0.0) {
        if state == Some(AUTOMATED) {
            doubt = Some("the crossfader is automated".to_owned());
        } else if side * position <= -1.0 {
            return absent("it is crossfaded out".to_owned());
        } else if side * position < 0.0 {
            // Live's API does not show which of its curves the crossfader has.
            doubt = Some("the crossfader is part of the way over".to_owned());
        }
    }
    doubt.map_or(Ok(db), |why| Err(LeftOut { why, may_sound: true }))
}

/// -1 for A, 1 for B, and 0 for neither.
fn crossfade_side(track: &Track) -> f64 {
    track.props.number(property::CROSSFADE).map_or(0.0, |side| side - NO_CROSSFADE)
}

fn has_moving_level(track: &Track, enveloped: &[(Id, String)]) -> bool {
    let is_level = |path: &str| path.ends_with("volume") || path.ends_with("track_activator");
    [property::VOLUME_AUTOMATION, property::MUTE_AUTOMATION]
        .into_iter()
        .any(|state| track.props.number(state) == Some(AUTOMATED))
        || enveloped.iter().any(|(owner, path)| *owner == track.id && is_level(path))
}

/// Every track that can sound passes it. So, as with main, a fade on it leaves their balance alone.
fn is_premaster(bus: &Track, set: &Set) -> bool {
    let (after, _) = onward(bus, set);
    let is_bus = |track: &Track| track.id == bus.id;
    let goes_round = |track: &Track| {
        let (through, reaches_mix) = onward(track, set);
        reaches_mix && !through.into_iter().any(is_bus)
    };
    let may_sound = |track: &&Track| {
        track.kind.holds_clips()
            && !track.props.is(property::MUTE)
            && track.clips.get().is_none_or(|clips| !clips.is_empty())
    };
    let is_before = |track: &&Track| !is_bus(track) && after.iter().all(|it| it.id != track.id);
    !set.tracks.iter().filter(may_sound).filter(is_before).any(goes_round)
}

/// The tracks between this one and the main track, and whether the way ends there.
fn onward<'a>(track: &'a Track, set: &'a Set) -> (Vec<&'a Track>, bool) {
    let (mut through, mut at) = (Vec::new(), track);
    // Routing can go round in a circle.
    while through.len() <= set.tracks.len() {
        let next = match at.output.get() {
            None | Some(Routing::Main) => return (through, true),
            Some(Routing::Group) => at.group.as_ref(),
            Some(Routing::Track(id)) => Some(id),
            Some(Routing::External(_) | Routing::Nowhere) => None,
        };
        match next.and_then(|id| set.track(id)) {
            Some(next) if next.kind == TrackKind::Main => return (through, true),
            Some(next) => at = next,
            None => break,
        }
        through.push(at);
    }
    (through, false)
}

fn level_db(track: &Track) -> Option<f64> {
    volume_db(track).filter(|_| !track.props.is(property::MUTE))
}

fn volume_db(track: &Track) -> Option<f64> {
    let db = VOLUME.position_to_db(track.props.number(property::VOLUME)?);
    // Positions are 32-bit, which leaves 0 dB a millionth off.
    db.is_finite().then(|| (db * 1e4).round() / 1e4 + 0.0)
}

fn pan(track: &Track) -> f64 {
    track.props.number(property::PAN).unwrap_or_default()
}

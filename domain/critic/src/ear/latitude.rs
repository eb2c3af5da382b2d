//! What the Set adds to a hearing: what its tracks are called, and what may be done to each.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use setwright_dsp::sketch::{Effect, Treatment};
use setwright_music::{Beats, Span};
use setwright_set::{
    Automated, ClipKind, Id, ObjectKind, Refusal, Set, Track, TrackKind, property,
};

use super::{Stretch, way_of};
use crate::role::{Role, castings};
use crate::wiring::Wiring;

/// Tracks are given by their ids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Latitude {
    pub names: BTreeMap<String, String>,
    /// Those that the caller named; none for all.
    pub targets: Vec<String>,
    /// Nothing is done to these.
    pub fixed: Vec<String>,
    /// Ways, as [`way_of`] names them, that the producer does not want.
    pub barred: Vec<String>,
    pub main: String,
    pub returns: Vec<String>,
    /// Drums, as far as notes, devices and names show.
    pub drums: Vec<String>,
    /// Groups and buses that carry several roles, and so play none.
    pub medleys: Vec<String>,
    /// The bars at which a locator stands.
    pub marks: Vec<i64>,
    unpannable: Vec<String>,
    unridable: Vec<String>,
    is_on_timeline: bool,
}

impl Latitude {
    /// `set` must have every mixer, clip and device.
    pub fn of(set: &Set, stretch: &Stretch) -> Latitude {
        let ids = |is_chosen: &dyn Fn(&Track) -> bool| {
            set.tracks
                .iter()
                .filter(|it| is_chosen(it))
                .map(|it| it.id.as_str().to_owned())
                .collect()
        };
        let is_automated = |track: &Track, state| track.props.number(state) > Some(0.0);
        let (castings, wiring) = (castings(set), Wiring::new(set));
        let drums: Vec<&Track> =
            castings.iter().filter(|(_, it)| it.role == Role::Drums).map(|it| it.0).collect();
        let mut carried: BTreeMap<&Id, BTreeSet<Role>> = BTreeMap::new();
        for (track, casting) in castings.iter().filter(|(_, it)| it.role != Role::Unknown) {
            for bus in wiring.downstream(track) {
                carried.entry(&bus.id).or_default().insert(casting.role);
            }
        }
        let meters = set.meter_map();
        Latitude {
            names: set
                .tracks
                .iter()
                .map(|it| (it.id.as_str().to_owned(), set.address(&it.id)))
                .collect(),
            fixed: ids(&|track| track.props.is(property::FROZEN)),
            main: set.main().map(|main| main.id.as_str().to_owned()).unwrap_or_default(),
            returns: ids(&|track| track.kind == TrackKind::Return),
            drums: ids(&|track| drums.iter().any(|drum| drum.id == track.id)),
            medleys: ids(&|track| carried.get(&track.id).is_some_and(|roles| roles.len() > 1)),
            marks: set.locators.iter().map(|locator| meters.bar_at(locator.time)).collect(),
            unpannable: ids(&|it| {
                is_automated(it, property::PAN_AUTOMATION) || is_automated(it, property::PAN_MODE)
            }),
            unridable: ids(&|track| !can_ride(set, track, stretch)),
            is_on_timeline: matches!(stretch, Stretch::Bars(_)),
            ..Latitude::default()
        }
    }

    /// `target` is a track or a group, or several with commas between.
    pub fn aim_at(&mut self, set: &Set, target: Option<&str>) -> Result<(), Refusal> {
        let Some(target) = target else { return Ok(()) };
        let is_one = set.resolve_object(target).is_ok();
        for name in if is_one { vec![target] } else { target.split(',').map(str::trim).collect() } {
            let object = set.resolve_object(name).map_err(|blocked| blocked.unmet(set))?;
            match (object.kind, set.track(&object.id).map(|track| track.kind)) {
                (ObjectKind::Song, _) | (_, Some(TrackKind::Main)) => {}
                (_, Some(_)) => self.targets.extend(Latitude::family(set, &object.id)),
                _ => {
                    return Err(Refusal::invalid("a move works on tracks").then(
                        "Give tracks or groups as `target`, and bars or a scene as `range`.",
                    ));
                }
            }
        }
        Ok(())
    }

    /// The ids of a track and of all that it holds.
    pub fn family(set: &Set, id: &Id) -> Vec<String> {
        set.members(id)
            .map(|track| &track.id)
            .chain([id])
            .map(|id| id.as_str().to_owned())
            .collect()
    }

    pub fn name(&self, id: &str) -> String {
        self.names.get(id).cloned().unwrap_or_else(|| format!("@{id}"))
    }

    pub fn is_target(&self, id: &str) -> bool {
        self.targets.is_empty() || self.targets.iter().any(|target| target == id)
    }

    pub fn allows(&self, Treatment { track, effect }: &Treatment) -> bool {
        let is_possible = match effect {
            Effect::Pan(_) => !self.unpannable.contains(track),
            Effect::Ride(..) => !self.unridable.contains(track),
            Effect::Carry { .. } => self.is_on_timeline && !self.unridable.contains(track),
            _ => true,
        };
        is_possible
            && !self.fixed.contains(track)
            && !self.barred.iter().any(|way| way == way_of(effect))
    }
}

/// In a scene a ride is an envelope, so it needs a clip as long as the scene that has none yet.
fn can_ride(set: &Set, track: &Track, stretch: &Stretch) -> bool {
    let Stretch::Scene(scene) = stretch else {
        return *stretch != Stretch::Moment && track.timeline().next().is_some();
    };
    let clips = set.tracks.iter().filter_map(|track| track.slot(scene));
    let longest = clips.map(|clip| clip.region.body.length()).fold(Beats::ZERO, Beats::max);
    let volume = Automated::Member("mixer_device.volume".to_owned());
    track.slot(scene).is_some_and(|clip| {
        clip.kind != ClipKind::UnwarpedAudio
            && clip.played().same(Span::new(Beats::ZERO, longest))
            && clip.envelope(&track.id, &volume).points.is_empty()
    })
}

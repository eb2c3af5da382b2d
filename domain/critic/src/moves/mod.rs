//! Named mix chores. Each turns a Set into requests, and into remarks on what it left alone.
//! The moves that need a hearing are in [`heard`].

mod align;
mod buss;
mod gain;
pub mod heard;
mod tidy;

use serde::{Deserialize, Serialize};
use setwright_plan::Request;
use setwright_set::units::Quantity;
use setwright_set::{Blocked, Id, ObjectKind, Refusal, Set, Track};

pub const CHORES: &[Chore] = &[gain::CHORE, align::CHORE, buss::CHORE, tidy::CHORE];

/// All that is known of a chore, stated in its own file.
pub struct Chore {
    pub name: &'static str,
    /// For the guide.
    pub does: &'static str,
    takes_range: bool,
    uses_levels: bool,
    /// The classes of device that it may add.
    loads: &'static [&'static str],
    requests: fn(&Move, &Set, Option<&Levels>) -> Requested,
}

type Requested = Result<Vec<Request>, Blocked>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub name: String,
    pub target: Option<String>,
    pub range: Option<String>,
    pub amount: Option<String>,
}

/// Peaks from a listen to the set as it is now, each after the track's own fader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    /// As `bars 1-8`.
    pub heard: String,
    pub data_source: String,
    /// Addresses, each with its true peak in dB.
    pub peaks: Vec<(String, f64)>,
}

impl Chore {
    pub fn find(name: &str) -> Option<&'static Chore> {
        CHORES.iter().find(|chore| chore.name == name)
    }

    fn names() -> impl Iterator<Item = &'static str> {
        CHORES.iter().map(|chore| chore.name)
    }
}

impl Move {
    pub fn uses_levels(&self) -> bool {
        Chore::find(&self.name).is_some_and(|chore| chore.uses_levels)
    }

    /// The classes of device that it may add.
    pub fn loads(&self) -> &'static [&'static str] {
        Chore::find(&self.name).map_or(&[], |chore| chore.loads)
    }

    /// `set` must have every mixer, clip, note and device.
    pub fn requests(&self, set: &Set, levels: Option<&Levels>) -> Result<Vec<Request>, Blocked> {
        let (name, chore) = (&self.name, Chore::find(&self.name));
        if self.range.is_some() && !chore.is_some_and(|chore| chore.takes_range) {
            return Err(Refusal::invalid(format!("{name} takes no `range`"))
                .then("Leave it out.")
                .into());
        }
        let missing =
            || Refusal::not_found(format!("there is no move `{name}`"), name, Chore::names());
        (chore.ok_or_else(missing)?.requests)(self, set, levels)
    }

    /// Nothing for the whole song.
    fn track<'a>(&self, set: &'a Set) -> Result<Option<&'a Track>, Blocked> {
        let Some(target) = &self.target else { return Ok(None) };
        let object = set.resolve_object(target)?;
        match (object.kind, set.track(&object.id)) {
            (ObjectKind::Song, _) => Ok(None),
            (_, Some(track)) => {
                Ok(Some(track).filter(|track| track.kind != setwright_set::TrackKind::Main))
            }
            _ => Err(Refusal::invalid(format!("{} works on tracks", self.name))
                .then("Give a track or a group, or leave `target` out.")
                .into()),
        }
    }

    /// Whether a track is the target or lies inside it.
    fn covering<'a>(&self, set: &'a Set) -> Result<impl Fn(&Track) -> bool + use<'a>, Blocked> {
        let target: Option<Id> = self.track(set)?.map(|track| track.id.clone());
        Ok(move |track: &Track| target.as_ref().is_none_or(|id| set.is_within(track, id)))
    }

    fn decibels(&self) -> Result<Option<f64>, Refusal> {
        let read = |text: &String| {
            let amount = Quantity::parse(text)
                .filter(|amount| ["dB", ""].contains(&amount.unit) && amount.number.abs() <= 35.0);
            amount.map(|amount| amount.number).ok_or_else(|| {
                Refusal::invalid(format!("`amount` cannot be {}", setwright_music::quote(text)))
                    .then("Give up to 35 dB, like -6 dB.")
            })
        };
        self.amount.as_ref().map(read).transpose()
    }
}

impl Levels {
    fn peak_of(&self, set: &Set, track: &Track) -> Option<f64> {
        let address = set.address(&track.id);
        self.peaks.iter().find(|(own, _)| *own == address).map(|(_, peak)| *peak)
    }

    fn basis(&self) -> String {
        format!("measured over {}, data_source={}", self.heard, self.data_source)
    }
}

/// `lead: a, b and 3 more`, unless there are none.
fn naming<'a>(set: &Set, lead: &str, tracks: impl Iterator<Item = &'a Track>) -> Option<Request> {
    let names: Vec<String> = tracks.map(|track| set.address(&track.id)).collect();
    (!names.is_empty()).then(|| Request::Remark(format!("{lead}: {}", crate::listed(&names, 12))))
}

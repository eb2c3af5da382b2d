//! Reverting one track's part of a change. The change stays in force, less those effects.

use setwright_journal::questions::GetChange;
use setwright_journal::{Change, Reverting, TrackPart};
use setwright_plan::{Edit, on_track};
use setwright_set::{Code, Id, Refusal, Scope, Set, same_name};

use super::{change_id, change_ids};
use crate::Edge;
use crate::live_bridge::Live;

const WHOLE: &str = "Leave `target` out, to take it back whole.";

/// Leaves each change the effects that still stand, and with a `track` only those on it.
pub async fn narrow(
    edge: &Edge,
    changes: &mut [Change],
    track: Option<&str>,
) -> Result<Option<TrackPart>, Refusal> {
    let mut part = None;
    let located = match track {
        Some(track) => locate(edge, changes, track).await?,
        None => None,
    };
    for change in changes {
        let mut places = standing(edge, change).await?;
        if let Some((set, track, name)) = &located {
            let (id, count) = (change_id(change.number), places.len());
            let is_sole = matches!(&change.tracks[..], [(only, _)] if only == track);
            let own = on_track(&change.effects, track, is_sole, set).ok_or_else(|| {
                Refusal::unsupported(format!("{id} moved things between {name} and other tracks"))
                    .then(WHOLE)
            })?;
            places.retain(|place| own.contains(place));
            if places.is_empty() {
                let message = format!("nothing that {id} did on {name} is left to take back");
                return Err(Refusal::new(Code::NotFound, message).then("Leave that change out."));
            }
            if places.len() < count && !change.reverts.is_empty() {
                let message = format!("{id} is a revert that reaches beyond {name}");
                return Err(Refusal::unsupported(message).then(WHOLE));
            }
            if places.len() < count {
                let new =
                    || TrackPart { track: track.clone(), name: name.clone(), effects: Vec::new() };
                part.get_or_insert_with(new).effects.push((change.number, places.clone()));
            }
        }
        change.effects = places.iter().map(|place| change.effects[*place].clone()).collect();
    }
    Ok(part)
}

/// The changes and the track that plan this revert again.
pub fn asked(reverting: &Reverting) -> (Vec<u64>, Option<String>) {
    let in_part = reverting.part.iter().flat_map(|part| &part.effects).map(|(number, _)| *number);
    let track = reverting.part.as_ref().map(|part| part.track.to_string());
    (reverting.changes.iter().copied().chain(in_part).collect(), track)
}

/// `c1 and Bass's part of c2`.
pub fn named(reverting: &Reverting) -> String {
    let whole = (!reverting.changes.is_empty()).then(|| change_ids(&reverting.changes));
    let part = reverting.part.as_ref().map(|part| {
        let numbers: Vec<u64> = part.effects.iter().map(|(number, _)| *number).collect();
        format!("{}'s part of {}", part.name, change_ids(&numbers))
    });
    whole.into_iter().chain(part).collect::<Vec<_>>().join(" and ")
}

/// The places of the effects that no revert of a part has taken.
async fn standing(edge: &Edge, change: &Change) -> Result<Vec<usize>, Refusal> {
    let mut places: Vec<usize> = (0..change.effects.len()).collect();
    for (revert, taken) in &change.parts_reverted {
        if edge.journal(GetChange(*revert)).await?.is_some_and(|it| it.reverted_by.is_none()) {
            places.retain(|place| !taken.contains(place));
        }
    }
    Ok(places)
}

/// The track and its name, in a Set that has what the changes touched. Nothing for changes from
/// another run of Live, which no revert takes.
async fn locate(
    edge: &Edge,
    changes: &[Change],
    address: &str,
) -> Result<Option<(Set, Id, String)>, Refusal> {
    if changes.iter().any(|change| change.file.is_some()) {
        return Err(Refusal::unsupported("a change to a saved set has no parts").then(WHOLE));
    }
    let mut scope = Scope::default();
    // Reading a lane moves the playhead, and its edit names its track anyway.
    let effects = changes.iter().flat_map(|change| &change.effects);
    effects
        .filter(|it| !matches!(it, Edit::Lane { .. }))
        .for_each(|it| it.inverse().widen(&mut scope));
    let now = Live(edge).read(&scope).await?;
    if changes.iter().any(|change| change.run != now.identity.run) {
        return Ok(None);
    }
    let found = now.set.resolve_object(address).map_err(|blocked| blocked.unmet(&now.set));
    let (id, name) = match found {
        Ok(object) if now.set.track(&object.id).is_some() => {
            (object.id.clone(), now.set.address(&object.id))
        }
        Ok(_) => return Err(Refusal::invalid("`target` is a track").then("Give it like Bass.")),
        // One that is gone answers to the name that it had.
        Err(refusal) => (changes.iter().flat_map(|change| &change.tracks))
            .find(|(id, name)| id.to_string() == address || same_name(name, address))
            .filter(|(id, _)| now.set.track(id).is_none())
            .ok_or(refusal)?
            .clone(),
    };
    Ok(Some((now.set, id, name)))
}

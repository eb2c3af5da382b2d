//! What is connected to a track by routing, sends, side chains and take lanes.

use setwright_set::{Id, Routing, Set, Track, Value, property};

/// What would lose a connection, or go too, if this track went.
pub(crate) fn linked(set: &Set, id: &Id) -> Vec<Id> {
    let routed = Routing::Track(id.clone());
    let is_linked = |track: &&Track| {
        [&track.input, &track.output].iter().any(|routing| routing.get() == Some(&routed))
            || track.send_level(id).is_some_and(|level| level > 0.0)
            || automates_send(track, id)
    };
    let tracks =
        set.tracks.iter().filter(|track| &track.id != id).filter(is_linked).map(|track| &track.id);
    let keyed = set
        .devices()
        .filter(|(track, device)| &track.id != id && device.sidechain.as_ref() == Some(id));
    let takes = set.takes_of(id).flat_map(|take| take.timeline()).map(|clip| &clip.id);
    tracks.chain(keyed.map(|(_, device)| &device.id)).chain(takes).cloned().collect()
}

pub fn automates_send(track: &Track, to: &Id) -> bool {
    track
        .props
        .get(property::AUTOMATED_SENDS)
        .is_some_and(|sends| sends.items().contains(&Value::Object { id: to.clone() }))
}

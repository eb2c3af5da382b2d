//! What Setwright wrote, as digests, so that the producer's later work on it is noticed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use setwright_music::Note;
use setwright_set::{Envelope, Id, Object, ObjectKind, Place, Property, Set, Value, property};

use crate::{Edit, Origin};

const MAX_NOTES_CLAIMED: usize = 100_000;
const MAX_ENVELOPES_CLAIMED: usize = 256;

/// What Setwright wrote of one object. It outlives a deletion, since a revert keeps the id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// Digests of its settings and of all its notes as we left them, if we made it.
    pub settings: Option<u64>,
    pub content: Option<u64>,
    /// A digest of each note that we wrote into it, whoever made it.
    pub notes: Vec<u64>,
    /// The same for each shape that we gave an envelope of our own.
    pub envelopes: Vec<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Claims(pub BTreeMap<Id, Claim>);

impl Claims {
    /// Brings the claims up to date with a write. The notes that a revert puts back are not its own.
    pub fn record(&mut self, effects: &[Edit], before: &Set, after: &Set, is_revert: bool) {
        for edit in effects.iter().filter(|_| !is_revert) {
            self.record_content(edit, before);
        }
        for (id, claim) in &mut self.0 {
            let Some(object) = after.object(id) else { continue };
            for (claimed, digest) in [
                (&mut claim.settings, settings_digest as fn(&Set, &Object) -> _),
                (&mut claim.content, content_digest),
            ] {
                if claimed.is_some() && *claimed == digest(before, &object) {
                    *claimed = digest(after, &object).or(*claimed);
                }
            }
        }
        for edit in effects {
            let Edit::Add { thing, origin: Origin::New } = edit else { continue };
            for part in thing.parts() {
                let clip = after.clip(&part.id).map(|(_, clip)| clip);
                let claim = Claim {
                    settings: settings_digest(after, &part),
                    content: content_digest(after, &part),
                    notes: clip
                        .iter()
                        .flat_map(|clip| clip.notes.seen())
                        .map(note_digest)
                        .collect(),
                    envelopes: clip
                        .iter()
                        .flat_map(|clip| clip.envelopes.seen())
                        .map(envelope_digest)
                        .collect(),
                };
                self.0.insert(part.id, claim);
            }
        }
    }

    fn record_content(&mut self, edit: &Edit, before: &Set) {
        match edit {
            Edit::Notes { clip, change } => {
                let notes = &mut self.0.entry(clip.clone()).or_default().notes;
                let ours: BTreeSet<u64> = if change.moved.is_empty() {
                    BTreeSet::new()
                } else {
                    notes.iter().copied().collect()
                };
                let moved =
                    change.moved.iter().filter(|[from, _]| ours.contains(&note_digest(from)));
                notes.extend(change.added.iter().chain(moved.map(|[_, to]| to)).map(note_digest));
                notes.drain(..notes.len().saturating_sub(MAX_NOTES_CLAIMED));
            }
            Edit::Envelope { clip, span, before: old, after } => {
                let is_all_new = before.clip(clip).is_some_and(|(_, clip)| {
                    !clip.played().start.before(span.start) && !span.end.before(clip.played().end)
                });
                if is_all_new || self.owns_envelope(clip, old) {
                    self.claim_envelope(clip, after);
                }
            }
            Edit::Lane { before: old, after, .. } if before.is_saved() => {
                let (lane, owner) = (before.whole_lane(&old.owner, &old.parameter), &old.owner);
                if lane.is_none_or(|lane| self.owns_envelope(owner, lane)) {
                    self.claim_envelope(owner, after);
                }
            }
            _ => {}
        }
    }

    fn claim_envelope(&mut self, holder: &Id, envelope: &Envelope) {
        let envelopes = &mut self.0.entry(holder.clone()).or_default().envelopes;
        envelopes.push(envelope_digest(envelope));
        envelopes.drain(..envelopes.len().saturating_sub(MAX_ENVELOPES_CLAIMED));
    }

    pub(crate) fn owns(&self, set: &Set, object: &Object) -> bool {
        self.0.get(&object.id).is_some_and(|claim| {
            claim.settings.is_some()
                && claim.settings == settings_digest(set, object)
                && claim.content == content_digest(set, object)
        })
    }

    /// Having none counts.
    pub(crate) fn owns_envelope(&self, clip: &Id, envelope: &Envelope) -> bool {
        envelope.points.is_empty()
            || self
                .0
                .get(clip)
                .is_some_and(|claim| claim.envelopes.contains(&envelope_digest(envelope)))
    }
}

/// FNV-1a, because digests are stored and the standard library's hash may change.
struct Digest(u64);

impl Digest {
    fn new() -> Digest {
        Digest(0xcbf2_9ce4_8422_2325)
    }

    fn bytes(&mut self, bytes: &[u8]) {
        bytes
            .iter()
            .chain(&[0xff])
            .for_each(|byte| self.0 = (self.0 ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) {
        numbers
            .into_iter()
            .for_each(|number| self.bytes(&((number * 1e5).round() as i64).to_le_bytes()));
    }
}

pub(crate) fn note_digest(note: &Note) -> u64 {
    let mut digest = Digest::new();
    digest.numbers([note.start.0, note.duration.0, f64::from(note.pitch), f64::from(note.muted)]);
    digest.numbers(
        [note.velocity, note.probability, note.deviation, note.release_velocity].map(f64::from),
    );
    digest.0
}

pub(crate) fn notes_digest(notes: &[Note]) -> u64 {
    notes.iter().map(note_digest).fold(0, u64::wrapping_add)
}

fn content_digest(set: &Set, object: &Object) -> Option<u64> {
    let (_, clip) = set.clip(&object.id).filter(|(_, clip)| clip.is_whole() || set.is_saved())?;
    let mut digest = Digest(notes_digest(clip.notes.seen()));
    clip.envelopes
        .seen()
        .iter()
        .for_each(|envelope| digest.bytes(&envelope_digest(envelope).to_le_bytes()));
    let markers = clip.props.get(property::WARP_MARKERS).map_or(&[][..], Value::items);
    digest.numbers(markers.iter().flat_map(Value::items).filter_map(Value::number));
    Some(digest.0)
}

fn settings_digest(set: &Set, object: &Object) -> Option<u64> {
    let mut digest = Digest::new();
    let props = set.props_of(object)?;
    // Live routes a track anew when its devices change, and warp markers count as content.
    let counts = |property: &&Property| {
        !property.is_incidental
            && *property != property::WARP_MARKERS
            && (property.menu.is_none() || object.kind != ObjectKind::Track)
    };
    for property in Property::compared(set.owner(object)).filter(counts) {
        match props.get(property) {
            Some(Value::Text(text)) => digest.bytes(text.as_bytes()),
            Some(Value::Object { id }) => digest.bytes(id.as_str().as_bytes()),
            Some(list @ Value::List(_)) => digest.bytes(property.unit.format(list).as_bytes()),
            Some(Value::Bool(flag)) => digest.numbers([f64::from(*flag)]),
            other => digest.numbers([other.and_then(Value::number).unwrap_or(-1.0)]),
        }
    }
    let id = &object.id;
    match object.kind {
        ObjectKind::Clip => {
            let (track, clip) = set.clip(id)?;
            let region = clip.region;
            digest.bytes(track.id.as_str().as_bytes());
            digest.numbers([
                f64::from(region.looping),
                region.body.start.0,
                region.body.end.0,
                region.markers.start.0,
            ]);
            match &clip.place {
                Place::Slot(scene) => digest.bytes(scene.as_str().as_bytes()),
                Place::Timeline(span) => digest.numbers([span.start.0, span.end.0]),
            }
        }
        ObjectKind::Track => digest.numbers(
            set.track(id)?.sends.get()?.iter().map(|send| send.level).filter(|level| *level > 0.0),
        ),
        ObjectKind::Device => digest
            .numbers(set.device(id)?.parameters.get()?.iter().map(|parameter| parameter.value)),
        ObjectKind::Locator => digest.numbers([set.locator(id)?.time.0]),
        _ => {}
    }
    Some(digest.0)
}

fn envelope_digest(envelope: &Envelope) -> u64 {
    let mut digest = Digest::new();
    digest.bytes(envelope.owner.as_str().as_bytes());
    digest.numbers(envelope.points.iter().flat_map(|point| [point.0.0, point.1]));
    digest.0
}

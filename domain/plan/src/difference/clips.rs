//! How the clips of two Sets differ: in place, notes and envelopes.

use std::collections::BTreeMap;

use setwright_music::counted;
use setwright_set::{Clip, Envelope, Id, Object, ObjectKind, Set, Track};

use super::{Aspect, Comparison};
use crate::describe::{describe_clip, describe_notes, describe_placement};
use crate::{NoteChange, Placement};

impl Comparison<'_> {
    pub(super) fn clips(&mut self) {
        let (before, after) = (self.before, self.after);
        let is_known = |set: &Set, track: &Track| {
            set.track(&track.id).is_none_or(|track| track.clips.is_read())
        };
        let mut earlier: BTreeMap<&Id, (&Track, &Clip)> =
            before.clips_and_takes().map(|(track, clip)| (&clip.id, (track, clip))).collect();
        let pairs: Vec<_> = after
            .clips_and_takes()
            .map(|(track, clip)| (earlier.remove(&clip.id), track, clip))
            .collect();
        for (_, clip) in before
            .clips_and_takes()
            .filter(|(track, clip)| earlier.contains_key(&clip.id) && is_known(after, track))
        {
            self.existence(
                ObjectKind::Clip.with(&clip.id),
                Some(describe_clip(before, clip)),
                None,
            );
        }
        for (was, track, clip) in pairs {
            match was {
                Some((old_track, old)) => self.clip((&old_track.id, old), (&track.id, clip)),
                None if is_known(before, track) => self.existence(
                    ObjectKind::Clip.with(&clip.id),
                    None,
                    Some(describe_clip(after, clip)),
                ),
                None => {}
            }
        }
    }

    pub(super) fn clip(&mut self, (old_track, was): (&Id, &Clip), (new_track, is): (&Id, &Clip)) {
        let object = ObjectKind::Clip.with(&is.id);
        self.props(&object, &was.props, &is.props);
        let (old, new) = (Placement::of(old_track, was), Placement::of(new_track, is));
        if !old.same(&new) {
            self.note(
                &object,
                Aspect::Placement,
                "place",
                describe_placement(self.before, &old),
                describe_placement(self.after, &new),
            );
        } else if !was.region.markers.end.same(is.region.markers.end) {
            let [before, after] = [was, is]
                .map(|clip| clip.meters(self.after).format_position(clip.region.markers.end));
            self.note(&object, Aspect::Surroundings, "end marker", before, after);
        }
        self.envelopes(&object, was, is);
        if let (Some(old), Some(new)) = (was.notes.get(), is.notes.get())
            && old != new
        {
            let change = NoteChange::between(old, new);
            if !change.is_empty() {
                self.note(
                    &object,
                    Aspect::Notes,
                    "notes",
                    counted(old.len(), "note"),
                    format!(
                        "{} ({})",
                        counted(new.len(), "note"),
                        describe_notes(old, new, &change)
                    ),
                );
            }
        }
    }

    fn envelopes(&mut self, object: &Object, was: &Clip, is: &Clip) {
        let (Some(old), Some(new)) = (was.envelopes.get(), is.envelopes.get()) else { return };
        let added = new
            .iter()
            .filter(|one| !old.iter().any(|other| other.moves(&one.owner, &one.parameter)));
        for Envelope { owner, parameter, .. } in old.iter().chain(added) {
            let is_listed_twice =
                [old, new].iter().all(|list| list.iter().any(|each| each.moves(owner, parameter)));
            let (old, new) = (was.envelope(owner, parameter), is.envelope(owner, parameter));
            let is_in_both = !old.points.is_empty() && !new.points.is_empty();
            let is_still_blank = is_listed_twice && old.points.is_empty() && new.points.is_empty();
            if is_still_blank || (is_in_both && new.plays_like(&old, is.played())) {
                continue;
            }
            // An older Live takes a ramp only as a staircase.
            let aspect = if is_in_both { Aspect::Surroundings } else { Aspect::Envelopes };
            let holder = if self.after.object(owner).is_some() { self.after } else { self.before };
            let [before, after] = [old, new].map(|envelope| match envelope.points.len() {
                0 => "none".to_owned(),
                points => counted(points, "point"),
            });
            self.note(
                object,
                aspect,
                &format!("envelope of {}", holder.automated_name(owner, parameter)),
                before,
                after,
            );
        }
    }
}

//! A MIDI file into the set: as one clip, or as a track for each of its own.

use setwright_music::{Beats, Note, trimmed_decimal};
use setwright_set::{Object, ObjectKind, Place, Refusal, Set, Target};

use super::{Planned, Planner};
use crate::{Amount, NewKind};

impl Planner<'_> {
    pub(super) fn load_score(&mut self, address: &str, name: &str, score: &Set) -> Planned {
        let (length, tempo) = (score.arrangement_end(), trimmed_decimal(score.tempo(), 2));
        let parts: Vec<(&str, &[Note])> =
            score.clips().map(|(track, clip)| (track.name.as_str(), clip.notes.seen())).collect();
        if !score.meter_changes.iter().all(|(_, meter)| *meter == score.meter()) {
            self.remark(
                "the file's later changes of meter are left out: Live's API cannot write them"
                    .to_owned(),
            );
        }
        let at = match self.draft.resolve(address)? {
            Target::Object(Object { kind: ObjectKind::Song, .. }) => {
                self.set_value("song", "tempo", &Amount::To(tempo))?;
                self.set_value("song", "meter", &Amount::To(score.meter().to_string()))?;
                return self.as_tracks(&parts, Beats::ZERO, length);
            }
            Target::Time { track: None, at } => {
                self.tell_timing(&tempo, score);
                return self.as_tracks(&parts, at, length);
            }
            Target::Object(Object { kind: ObjectKind::Track, id }) => {
                let track = self.track(&id)?;
                super::require([(track.clips.is_read(), setwright_set::Need::Clips(id.clone()))])?;
                let free = self.draft.scenes.iter().find(|scene| track.slot(&scene.id).is_none());
                let free = free.ok_or_else(|| {
                    Refusal::invalid(format!("{address} has no free slot"))
                        .then("Give a scene or a bar, as in Keys/bar 1.")
                })?;
                self.draft.place_address(&id, &Place::Slot(free.id.clone()))
            }
            _ => address.to_owned(),
        };
        self.tell_timing(&tempo, score);
        if parts.len() > 1 {
            self.remark(format!("the file's {} tracks are merged in one clip; with the target song, each gets a track", parts.len()));
        }
        let notes: Vec<Note> = parts.iter().flat_map(|(_, notes)| *notes).copied().collect();
        self.whole_new_clip(&at, name, &notes, length, length, Some(score.meter()))
    }

    fn as_tracks(&mut self, parts: &[(&str, &[Note])], start: Beats, length: Beats) -> Planned {
        for (name, notes) in parts {
            self.create(NewKind::MidiTrack, Some(name), None, None)?;
            let at = self
                .draft
                .numbered_tracks()
                .last()
                .map(|track| self.draft.address_at(&track.id, start))
                .unwrap_or_default();
            self.whole_new_clip(&at, name, notes, length, length, None)?;
        }
        Ok(())
    }

    fn tell_timing(&mut self, tempo: &str, score: &Set) {
        let own = trimmed_decimal(self.draft.tempo(), 2);
        if (own.as_str(), self.draft.meter()) != (tempo, score.meter()) {
            self.remark(format!("the file is at {tempo} BPM in {}, and the set stays at {own} BPM in {}; the target song takes the file's", score.meter(), self.draft.meter()));
        }
    }
}

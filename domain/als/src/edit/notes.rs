//! A MIDI clip's notes. Each is a splice of its own, so a revert leaves the producer's beside it.

use setwright_music::{Beats, Note};
use setwright_set::{Id, Refusal};

use super::sheet::At;
use super::{Edited, Editor, IN_LIVE, float, lacking};

const KEYS: &str = "Notes/KeyTracks";
/// The schema of Live 12.2, which began to leave a note's defaults out.
const TERSE_SINCE: u32 = 12_200;

impl Editor<'_> {
    /// A changed note keeps its id, and so its expression.
    pub fn edit_notes(
        &mut self,
        clip: &Id,
        removed: &[Note],
        changed: &[[Note; 2]],
        added: &[Note],
    ) -> Edited {
        let clip = self.element(clip)?;
        if !removed.is_empty() && !self.sheet().list(clip, "Notes/NoteProbabilityGroups").is_empty()
        {
            return Err(Refusal::unsupported(
                "in a saved set, notes cannot be taken from a clip that has probability groups",
            )
            .then(IN_LIVE));
        }
        let mut emptied = Vec::new();
        let mut ids = Vec::new();
        for (index, note) in removed.iter().chain(changed.iter().map(|[from, _]| from)).enumerate()
        {
            let Some((key, event)) = self.find_note(clip, note) else {
                return Err(lacking("such note"));
            };
            let id = self.sheet().number(event, "NoteId");
            self.recorder.remove(event);
            emptied.push(key);
            if index < removed.len() {
                self.remove_expression(clip, id);
                self.close();
            } else {
                ids.push(id);
            }
        }
        for ([_, note], id) in changed.iter().zip(ids) {
            self.add_note(clip, note, id)?;
        }
        self.close();
        let first_id = self.take_note_ids(clip, added.len());
        for (index, note) in added.iter().enumerate() {
            self.key_track(clip, note.pitch)?;
            self.close_as(None);
            self.add_note(clip, note, first_id.map(|first| first + index as f64))?;
            self.close();
        }
        for key in emptied {
            if self.sheet().list(key, "Notes").is_empty() {
                self.recorder.remove(key);
                self.close_as(None);
            }
        }
        Ok(())
    }

    fn take_note_ids(&mut self, clip: At, count: usize) -> Option<f64> {
        let counter =
            self.sheet().find(clip, "Notes/NoteIdGenerator/NextId").filter(|_| count > 0)?;
        let first = self.sheet().number(counter, "Value")?;
        self.recorder.count(counter, &format!("\"{}\"", first + count as f64))?;
        self.close_as(None);
        Some(first)
    }

    fn find_key(&mut self, clip: At, pitch: u8) -> Option<At> {
        let keys = self.sheet().list(clip, KEYS);
        keys.into_iter().find(|key| self.sheet().number_at(*key, "MidiKey") == Some(pitch.into()))
    }

    fn find_note(&mut self, clip: At, note: &Note) -> Option<(At, At)> {
        let key = self.find_key(clip, note.pitch)?;
        let events = self.sheet().list(key, "Notes");
        let is_it = |event: &At| {
            self.sheet().number(*event, "Time").is_some_and(|time| note.start.same(Beats(time)))
        };
        Some((key, events.into_iter().find(is_it)?))
    }

    fn remove_expression(&mut self, clip: At, note_id: Option<f64>) {
        for list in self.sheet().list(clip, "Notes/PerNoteEventStore/EventLists") {
            if self.sheet().number(list, "NoteId") == note_id {
                self.recorder.remove(list);
            }
        }
    }

    fn key_track(&mut self, clip: At, pitch: u8) -> Edited<At> {
        if let Some(key) = self.find_key(clip, pitch) {
            return Ok(key);
        }
        let list = self.require(clip, KEYS)?;
        let free = self.sheet().free_id(list);
        let id = self.id_attribute(free);
        let key = self.new_child(
            list,
            &format!("<KeyTrack{id}>\n\t<Notes />\n\t<MidiKey Value=\"{pitch}\" />\n</KeyTrack>"),
        )?;
        self.recorder.insert_in_order(list, key);
        Ok(key)
    }

    fn add_note(&mut self, clip: At, note: &Note, id: Option<f64>) -> Edited {
        let has_chance = !self.is_before(11);
        if !has_chance && (note.probability != 1.0 || note.deviation != 0.0) {
            return Err(Refusal::unsupported(
                "a note has a chance and a velocity range only from Live 11, and this set is older",
            )
            .then("Leave them out, or save the set in a newer Live."));
        }
        let revision =
            self.source.schema().split_once('_').and_then(|(_, revision)| revision.parse().ok());
        let is_terse = !self.is_before(12) && revision >= Some(TERSE_SINCE);
        let shown = |number: f32, default: f32| {
            (has_chance && !(is_terse && number == default)).then(|| float(number.into()))
        };
        let attributes = [
            ("Time", Some((note.start.0 + 0.0).to_string())),
            ("Duration", Some(note.duration.0.to_string())),
            ("Velocity", Some(float(note.velocity.into()))),
            ("VelocityDeviation", shown(note.deviation, 0.0)),
            ("OffVelocity", Some(float(note.release_velocity.into()))),
            ("Probability", shown(note.probability, 1.0)),
            ("IsEnabled", (note.muted || !is_terse).then(|| (!note.muted).to_string())),
            ("NoteId", id.map(|id| id.to_string())),
        ];
        let written = attributes
            .into_iter()
            .filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", value?)));
        let key = self.key_track(clip, note.pitch)?;
        let list = self.require(key, "Notes")?;
        let event =
            self.new_child(list, &format!("<MidiNoteEvent{} />", written.collect::<String>()))?;
        self.recorder.insert_in_order(list, event);
        Ok(())
    }
}

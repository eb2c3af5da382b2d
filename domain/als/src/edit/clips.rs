//! Clips and locators: where they stand, and new ones.

use setwright_music::Span;
use setwright_set::{
    Clip, ClipKind, Id, Locator, ObjectKind, Owner, Place, Property, Refusal, Region, Set, property,
};

use super::sheet::At;
use super::{Edited, Editor, IN_LIVE, lacking};
use crate::clips::MAIN_SEQUENCER;

/// What makes a copy of any MIDI clip a blank one.
const EMPTIED: [&str; 4] = [
    "Notes/KeyTracks",
    "Notes/PerNoteEventStore/EventLists",
    "Notes/NoteProbabilityGroups",
    ENVELOPES,
];
const RESET: [(&str, &str); 14] = [
    ("Name", ""),
    ("Annotation", ""),
    ("Disabled", "false"),
    ("GrooveSettings/GrooveId", "-1"),
    ("LaunchMode", "0"),
    ("LaunchQuantisation", "0"),
    ("Legato", "false"),
    ("VelocityAmount", "0"),
    ("FollowActionA", "0"),
    ("FollowActionB", "0"),
    ("FollowAction/FollowActionEnabled", "false"),
    ("BankSelectCoarse", "-1"),
    ("BankSelectFine", "-1"),
    ("ProgramChange", "-1"),
];
const ENVELOPES: &str = "Envelopes/Envelopes";

impl Editor<'_> {
    /// `set` is the Set after the edit, here and below.
    pub fn move_clip(&mut self, set: &Set, id: &Id, from_track: &Id, from: &Region) -> Edited {
        let (track, clip) = set.clip(id).ok_or_else(|| lacking("such clip"))?;
        let (at, list) = (self.element(id)?, self.list_for(set, &track.id, clip)?);
        if &track.id != from_track {
            self.empty(at, ENVELOPES);
        }
        self.lay_out(at, clip, clip.region != *from)?;
        if let Some(old) =
            self.sheet().parent(at).filter(|old| *old != list && clip.span().is_some())
        {
            let free = self.sheet().free_id(list).max(self.sheet().free_id(old));
            self.renumber(at, free)?;
        }
        self.recorder.move_to(at, list);
        Ok(())
    }

    /// A copy of `original`, or else a blank MIDI clip that is filled in.
    pub fn add_clip(&mut self, set: &Set, id: &Id, original: Option<&Id>) -> Edited {
        let (track, clip) = set.clip(id).ok_or_else(|| lacking("such clip"))?;
        let list = self.list_for(set, &track.id, clip)?;
        let at = match original {
            Some(original) => self.element(original)?,
            None if clip.kind == ClipKind::Midi => self.any_midi_clip()?,
            None => {
                return Err(Refusal::unsupported(
                    "in a saved set an audio clip can only be copied",
                )
                .then(IN_LIVE));
            }
        };
        let xml = self.sheet().text(at);
        let at = self.new_child(list, &xml)?;
        self.added.insert(id.clone(), at);
        let free = self.sheet().free_id(list);
        self.renumber(at, free)?;
        ["LomId", "LomIdView"].iter().try_for_each(|tag| self.put_if_there(at, tag, "0"))?;
        self.lay_out(at, clip, true)?;
        if original.and_then(|original| set.track_of(original)).is_none_or(|own| own.id != track.id)
        {
            self.empty(at, ENVELOPES);
        }
        if original.is_none() {
            EMPTIED.iter().for_each(|path| self.empty(at, path));
            RESET.iter().try_for_each(|(path, text)| self.put_if_there(at, path, text))?;
            let colour =
                track.props.get(property::COLOR).filter(|colour| colour.number().is_some());
            let colour = colour.map(|colour| (property::COLOR, colour));
            let own = Property::writable(Owner::Clip)
                .filter_map(|each| Some((each, clip.props.get(each)?)));
            for (property, value) in colour.into_iter().chain(own) {
                self.set_property(set, &ObjectKind::Clip.with(id), property, value)?;
            }
            self.edit_notes(id, &[], &[], clip.notes.seen())?;
        }
        self.recorder.insert_in_order(list, at);
        Ok(())
    }

    pub fn add_locator(&mut self, locator: &Locator) -> Edited {
        let list = self.below(&Id::song(), "Locators/Locators")?;
        let free = self.sheet().free_id(list);
        let fields = [
            ("LomId", "0"),
            ("Time", "0"),
            ("Name", ""),
            ("Annotation", ""),
            ("IsSongStart", "false"),
        ];
        let fields: String =
            fields.map(|(tag, value)| format!("\n\t<{tag} Value=\"{value}\" />")).concat();
        let at = self.new_child(
            list,
            &format!("<Locator{}>{fields}\n</Locator>", self.id_attribute(free)),
        )?;
        self.put_number(at, "Time", locator.time.0)?;
        self.put(at, "Name", locator.props.name())?;
        self.added.insert(locator.id.clone(), at);
        self.recorder.insert_in_order(list, at);
        Ok(())
    }

    pub(super) fn renumber(&mut self, at: At, id: u64) -> Edited {
        if self.sheet().attribute(at, "Id").is_some() {
            self.set_number(at, "Id", id as f64)
        } else {
            Ok(())
        }
    }

    /// A new clip takes its form from one that this same Live wrote. A groove holds one too.
    fn any_midi_clip(&mut self) -> Edited<At> {
        let source = self.source;
        let start = source.text().trim_start_matches('\u{feff}').find("<MidiClip ");
        start.and_then(|start| self.sheet().at_offset(start)).ok_or_else(|| {
            Refusal::unsupported(
                "a new clip is modelled on one that Live wrote, and this set has no MIDI clip",
            )
            .then(IN_LIVE)
        })
    }

    fn list_for(&mut self, set: &Set, track: &Id, clip: &Clip) -> Edited<At> {
        let sequencer = self.below(track, MAIN_SEQUENCER)?;
        match &clip.place {
            Place::Timeline(_) if clip.kind == ClipKind::Midi => {
                self.require(sequencer, "ClipTimeable/ArrangerAutomation/Events")
            }
            Place::Timeline(_) => self.require(sequencer, "Sample/ArrangerAutomation/Events"),
            Place::Slot(scene) => {
                let slots = self.sheet().list(sequencer, "ClipSlotList");
                let slot = set.scene_index(scene).and_then(|index| slots.get(index));
                self.require(*slot.ok_or_else(|| lacking("such slot"))?, "ClipSlot/Value")
            }
        }
    }

    fn lay_out(&mut self, at: At, clip: &Clip, with_region: bool) -> Edited {
        let Region { looping, body, markers } = clip.region;
        // An unwarped clip's region is in seconds, and its extent in the Session is only for show.
        let own = Some(body).filter(|_| with_region && clip.kind != ClipKind::UnwarpedAudio);
        if let Some(Span { start, end }) = clip.span().or(own) {
            self.put_number(at, "CurrentStart", start.0)?;
            self.put_number(at, "CurrentEnd", end.0)?;
        }
        self.set_number(at, "Time", clip.span().unwrap_or_default().start.0)?;
        if !with_region {
            return Ok(());
        }
        let was_looping = self.sheet().number_at(at, "Loop/LoopOn") == Some(1.0);
        self.put(at, "Loop/LoopOn", &looping.to_string())?;
        let mut times = vec![
            ("LoopStart", body.start),
            ("LoopEnd", body.end),
            ("StartRelative", markers.start - body.start),
            ("OutMarker", markers.end),
        ];
        if looping || was_looping {
            times.extend([("HiddenLoopStart", body.start), ("HiddenLoopEnd", body.end)]);
        }
        times
            .into_iter()
            .try_for_each(|(tag, time)| self.put_number(at, &format!("Loop/{tag}"), time.0))
    }
}

//! `write_notes`: notation into a clip, which is made if there is none.

use setwright_music::notation::{self, Pad};
use setwright_music::{Beats, MeterMap, Note, Span, counted};
use setwright_set::units::Unit;
use setwright_set::{
    Address, Clip, ClipKind, DeviceKind, Id, Known, Need, ObjectKind, Place, Refusal, Region,
    Segment, Target, Track, TrackKind, property,
};

use super::{Planned, Planner, require};
use crate::claims::notes_digest;
use crate::notes::Roll;
use crate::{Edit, NoteChange, Origin};

/// The filled pads of the first Drum Rack on a track.
pub fn pads(track: &Track) -> Vec<Pad> {
    let chains = track
        .all_devices()
        .find(|device| device.is_drum_rack())
        .map_or(&[][..], |rack| &rack.chains);
    chains
        .iter()
        .filter_map(|chain| Some(Pad { name: chain.props.name().to_owned(), note: chain.pad? }))
        .collect()
}

impl Planner<'_> {
    pub(super) fn write_notes(
        &mut self,
        address: &str,
        text: &str,
        replace: bool,
        range: Option<&str>,
    ) -> Planned {
        if range.is_some() && !replace {
            return Err(Refusal::invalid(
                "`range` says which notes to replace, so it needs mode `replace`",
            )
            .then("Set the mode, or leave `range` out.")
            .into());
        }
        let target = self.note_target(address)?;
        match self.draft.clip_at(&target)?.map(|clip| clip.id.clone()) {
            Some(clip) => {
                self.note_origin(&target, &clip);
                self.edit_notes(&clip, text, replace, range)
            }
            None => self.clip_from_notes(&target, text),
        }
    }

    /// For notes, `selected` is the selected clip.
    pub(super) fn note_target(&self, address: &str) -> Planned<Target> {
        let means_selected_clip =
            Address::parse(address)?.0 == [Segment::Selected(ObjectKind::Track)];
        self.draft.resolve(if means_selected_clip { "selected clip" } else { address })
    }

    /// A bar inside a clip names that clip, whose own bars the notes then count in.
    fn note_origin(&mut self, target: &Target, id: &Id) {
        let (Target::Time { at, .. }, Some((_, clip))) = (target, self.draft.clip(id)) else {
            return;
        };
        let Some(span) = clip.span() else { return };
        let origin = span.start - clip.region.markers.start;
        if !origin.same(*at) {
            let repeats = if clip.region.looping && clip.region.body.length().before(span.length())
            {
                format!(
                    ", and it repeats every {}",
                    clip.meter(&self.draft).format_length(clip.region.body.length())
                )
            } else {
                String::new()
            };
            let first = clip.region.markers.start.max(Beats::ZERO);
            let text = format!(
                "this edits the clip in {}: its {} is the song's {}{repeats}",
                clip.extent(&self.draft),
                as_written(&clip.meters(&self.draft), first),
                self.draft.meter_map().format_position(origin + first)
            );
            self.remark(text);
        }
    }

    /// Makes the change, and notes what was read so that the plan goes stale if any of that does.
    pub(super) fn change_notes(&mut self, id: &Id, change: NoteChange) -> Planned {
        if change.is_empty() {
            return Ok(());
        }
        if let Some((_, original)) = self.context.set.clip(id) {
            self.plan.notes_seen.push((id.clone(), notes_digest(original.notes.seen())));
        }
        self.push(Edit::Notes { clip: id.clone(), change })
    }

    /// The track whose instrument plays a track's or a take lane's notes.
    pub(super) fn player(&self, id: &Id) -> Planned<&Track> {
        let holder = self.track(id)?;
        let track = self.track(
            holder.group.as_ref().filter(|_| holder.kind == TrackKind::Take).unwrap_or(id),
        )?;
        require([(track.devices.is_read(), Need::Devices(track.id.clone()))])?;
        Ok(track)
    }

    fn edit_notes(&mut self, id: &Id, text: &str, replace: bool, range: Option<&str>) -> Planned {
        let (track, clip) = self.whole_clip(id)?;
        if clip.kind != ClipKind::Midi {
            return Err(Refusal::invalid(format!(
                "{} is an audio clip, which has no notes",
                self.draft.address(id)
            ))
            .into());
        }
        let new = self.parse_notes(&track, text, clip.meter(&self.draft))?;
        if new.is_empty() && !replace {
            return Err(no_notes());
        }
        let range = range.map(|range| clip.meters(&self.draft).parse_range(range)).transpose()?;
        let old = clip.notes.seen();
        let is_replaced =
            |note: &Note| replace && range.is_none_or(|range| range.contains(note.start));
        let kept: Vec<Note> = old.iter().filter(|note| !is_replaced(note)).copied().collect();
        let change = NoteChange::between(old, &self.merge(&kept, &new));
        self.warn_of_silence(&track, &clip, &new);
        self.note_override(&track, &clip.place);
        self.change_notes(id, change)
    }

    fn clip_from_notes(&mut self, target: &Target, text: &str) -> Planned {
        let meter = self.draft.meter();
        let (track, _) = self.destination(target, ClipKind::Midi, meter.bar())?;
        let new = self.parse_notes(&track, text, meter)?;
        if new.is_empty() {
            return Err(no_notes());
        }
        let notes = self.merge(&[], &new);
        let bars = |time: Beats| time.0 / meter.bar().0;
        let last = notes.iter().map(|note| note.span().end).fold(Beats::ZERO, Beats::max)
            - Beats(Beats::TOLERANCE);
        let mut region = Region::looped(Beats(bars(last).ceil().max(1.0) * meter.bar().0));
        // A pickup plays once, from its own bar, before the loop.
        let first = notes[0].start + Beats(Beats::TOLERANCE);
        region.markers.start = Beats(bars(first).floor().min(0.0) * meter.bar().0) + Beats::ZERO;
        let (track, place) = self.destination(
            target,
            ClipKind::Midi,
            Span::new(region.markers.start, region.body.end).length(),
        )?;
        if let (Place::Timeline(span), true) = (&place, region.markers.start.before(Beats::ZERO)) {
            let downbeat =
                self.draft.meter_map().format_position(span.start - region.markers.start);
            self.remark(format!(
                "the clip starts with its pickup, so its 1|1 is the song's {downbeat}"
            ));
        }
        let clip = Clip { notes: Known::Read(notes), ..self.new_midi_clip(place, region) };
        self.warn_of_silence(&track, &clip, &new);
        self.add_clip(&track, clip, Origin::New)
    }

    pub(super) fn whole_new_clip(
        &mut self,
        at: &str,
        name: &str,
        notes: &[Note],
        cycle: Beats,
        length: Beats,
        meter: Option<setwright_music::Meter>,
    ) -> Planned {
        if notes.len() > notation::MAX_NOTES {
            return Err(Refusal::new(
                setwright_set::Code::TooLarge,
                format!("a clip can take {} notes, not {}", notation::MAX_NOTES, notes.len()),
            )
            .into());
        }
        let (track, place) = self.destination(&self.draft.resolve(at)?, ClipKind::Midi, length)?;
        self.player(&track)?;
        let mut clip = Clip {
            notes: Known::Read(self.merge(&[], notes)),
            ..self.new_midi_clip(place, Region::looped(cycle))
        };
        let name = Unit::Text
            .parse(name)
            .map_err(|error| Refusal::invalid(error.to_string()).at("the clip's name"))?;
        clip.props.set(property::NAME, name);
        for (property, number) in meter.into_iter().flat_map(|meter| {
            [(property::NUMERATOR, meter.numerator), (property::DENOMINATOR, meter.denominator)]
        }) {
            clip.props.set(property, setwright_set::Value::Int(number.into()));
        }
        self.warn_of_silence(&track, &clip, notes);
        self.add_clip(&track, clip, Origin::New)
    }

    fn parse_notes(
        &mut self,
        id: &Id,
        text: &str,
        meter: setwright_music::Meter,
    ) -> Planned<Vec<Note>> {
        let (notes, padless) = notation::parse_for_kit(text, meter, &pads(self.player(id)?))
            .map_err(|error| Refusal::from(error).at("notes"))?;
        if let Some(error) = padless.values().next() {
            if notes.is_empty() {
                return Err(Refusal::from(error.clone()).at("notes").into());
            }
            self.remark(format!(
                "left out, since the kit has no pad for them: {}",
                padless.keys().cloned().collect::<Vec<_>>().join(", ")
            ));
        }
        Ok(notes)
    }

    fn merge(&mut self, kept: &[Note], new: &[Note]) -> Vec<Note> {
        // In order of time, so that a long note is cut by the next instead of swallowing it.
        let mut ordered = new.to_vec();
        ordered.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        let mut roll = Roll::of(kept);
        ordered.into_iter().for_each(|note| roll.overwrite(note));
        let altered = new.iter().filter(|note| !roll.has(note)).count();
        if altered > 0 {
            self.remark(format!(
                "{} shortened or dropped: in Live, notes of one pitch cannot overlap",
                counted(altered, "written note")
            ));
        }
        roll.into_notes()
    }

    pub(super) fn warn_of_silence(&mut self, id: &Id, clip: &Clip, new: &[Note]) {
        let Ok(track) = self.player(id) else { return };
        let (address, played) = (self.draft.address(&track.id), clip.played());
        let mut warnings = Vec::new();
        let unplayed = new.iter().filter(|note| !played.overlaps(note.span())).count();
        if unplayed > 0 {
            let range = clip.meters(&self.draft).format_range(played);
            let names = if clip.span().is_some() && clip.region.looping {
                "names `loop_range` and `length`"
            } else {
                "name `length`"
            };
            let remedy = match new.iter().any(|note| !played.start.before(note.span().end)) {
                true => format!(
                    "its first beat is written {}",
                    as_written(&clip.meters(&self.draft), played.start)
                ),
                false => format!("set_values with {names} changes that"),
            };
            warnings.push(format!(
                "{} will not sound: the clip plays its {range}; {remedy}",
                counted(unplayed, "note")
            ));
        }
        warnings.extend(crate::health::unplayed(&self.draft, track, new));
        let may_sound =
            |kind: DeviceKind| matches!(kind, DeviceKind::Instrument | DeviceKind::Unknown);
        if track
            .devices
            .get()
            .is_some_and(|devices| !devices.iter().any(|device| may_sound(device.kind)))
            && !new.is_empty()
        {
            warnings.push(format!("{address} has no instrument"));
        }
        warnings.into_iter().for_each(|warning| self.remark(warning));
    }
}

/// `3|1`.
fn as_written(meters: &MeterMap, time: Beats) -> String {
    let position = meters.format_position(time).replace("bar ", "");
    if position.contains('|') { position } else { position + "|1" }
}

fn no_notes() -> setwright_set::Blocked {
    Refusal::invalid("`notes` holds no notes")
        .then("Write them like `1|1 C3 1/4`. To clear a clip, use mode `replace`.")
        .into()
}

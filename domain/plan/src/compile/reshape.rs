//! `reshape_notes`: the notes that a clip has, changed in place.

use std::collections::BTreeSet;

use setwright_music::reshape::{Frame, Options, Reshaped, Surroundings};
use setwright_music::{Beats, Meter, Note, Scale, Span, counted, notation, pitch_name};
use setwright_set::{Clip, ClipKind, Code, Field, ObjectKind, Place, Refusal, Region, property};

use super::{Planned, Planner, pads};
use crate::{NoteChange, Placement};

/// What the script reads for this name: the pitch and start of each note selected in Live.
pub const SELECTED_NOTES: &str = "selected_notes";

impl Planner<'_> {
    pub(super) fn reshape(
        &mut self,
        address: &str,
        pitch: Option<&str>,
        range: Option<&str>,
        options: &Options,
    ) -> Planned {
        let is_selection = address.trim().eq_ignore_ascii_case("selected");
        let object =
            self.draft.resolve_object(if is_selection { "selected clip" } else { address })?;
        if !self.draft.clip(&object.id).is_some_and(|(_, clip)| clip.kind == ClipKind::Midi) {
            return Err(Refusal::invalid(format!(
                "{} is not a MIDI clip",
                self.draft.address(&object.id)
            ))
            .then("Give one like Bass/scene 2, Bass/bar 33 or selected.")
            .into());
        }
        let (track, clip) = self.whole_clip(&object.id)?;
        let meter = clip.meter(&self.draft);
        let song_scale = self.song_scale();
        let reshaping =
            options.parse(Surroundings { meter, tempo: self.draft.tempo(), song_scale })?;
        let kit = pads(self.player(&track)?);
        let pitches = pitch
            .map(|pitch| {
                notation::parse_pitches(pitch, &kit)
                    .map_err(|error| Refusal::from(error).at("pitch"))
            })
            .transpose()?;
        let range = range.map(|range| clip.meters(&self.draft).parse_range(range)).transpose()?;
        let selected = if is_selection && pitch.is_none() && range.is_none() {
            self.selected_notes(&clip)?
        } else {
            Vec::new()
        };
        let is_chosen = |note: &Note| {
            pitches.as_ref().is_none_or(|pitches| pitches.contains(&note.pitch))
                && range.is_none_or(|range| range.contains(note.start))
                && (selected.is_empty() || selected.iter().any(|other| other.same_place(note)))
        };
        let notes = clip.notes.seen();
        let chosen = notes.iter().filter(|note| is_chosen(note)).count();
        if chosen == 0 {
            return Err(no_note_fits(notes).into());
        }
        let Region { looping, body, .. } = clip.region;
        let frame = Frame {
            meter,
            window: range.unwrap_or(body),
            played: clip.played(),
            loop_start: looping.then_some(body.start),
        };
        let reshaped = reshaping.apply(notes, is_chosen, frame)?;

        let mut change = NoteChange::default();
        for (old, new) in notes.iter().zip(&reshaped.notes) {
            match new {
                None => change.removed.push(*old),
                Some(new) if !new.same(old) => change.moved.push([*old, *new]),
                Some(_) => {}
            }
        }
        self.remark(format!(
            "{chosen} of {} chosen{}, {} changed",
            counted(notes.len(), "note"),
            if selected.is_empty() { "" } else { " (those selected in Live)" },
            change.moved.len()
        ));
        self.tell_side_effects(&reshaped, change.removed.len(), meter);
        let arrived: Vec<Note> = change
            .moved
            .iter()
            .filter(|[from, _]| clip.played().overlaps(from.span()))
            .map(|[_, to]| *to)
            .collect();
        self.change_notes(&clip.id, change)?;
        if let Some(factor) = reshaping.stretch.filter(|_| chosen == notes.len() && range.is_none())
        {
            self.move_clip(&clip.id, stretched(&track, &clip, factor))?;
        }
        let (_, clip) = self.whole_clip(&clip.id)?;
        self.warn_of_silence(&track, &clip, &arrived);
        Ok(())
    }

    fn song_scale(&self) -> Option<Scale> {
        let root = self.draft.props.number(property::ROOT).unwrap_or_default() as u8;
        Scale::parse(self.draft.props.text(property::SCALE_NAME)?, root).ok()
    }

    fn tell_side_effects(&mut self, reshaped: &Reshaped, removed: usize, meter: Meter) {
        if let Some((grid, in_rolls)) = reshaped.swung {
            let left = if in_rolls > 0 {
                format!("; {} left as parts of rolls", counted(in_rolls, "note"))
            } else {
                String::new()
            };
            self.remark(format!("swung on a grid of {}, measured from straight, so another swing replaces this one{left}", meter.format_length(grid)));
        }
        for (number, what) in [(reshaped.shortened, "shortened"), (removed, "removed")] {
            if number > 0 {
                self.remark(format!(
                    "{} {what}: in Live, notes of one pitch cannot overlap",
                    counted(number, "note")
                ));
            }
        }
    }

    fn selected_notes(&self, clip: &Clip) -> Planned<Vec<Note>> {
        if self.is_new(&clip.id) {
            return Ok(Vec::new());
        }
        let rows = self
            .present(&ObjectKind::Clip.with(&clip.id), &Field::Member(SELECTED_NOTES.to_owned()))?;
        let note = |row: &setwright_set::Value| {
            Some(Note::new(
                row.items().first()?.number()? as u8,
                Beats(row.items().get(1)?.number()?),
                Beats::ZERO,
            ))
        };
        Ok(rows.items().iter().filter_map(note).collect())
    }
}

fn no_note_fits(notes: &[Note]) -> Refusal {
    let present: BTreeSet<u8> = notes.iter().map(|note| note.pitch).collect();
    let present: Vec<String> = present.into_iter().map(pitch_name).collect();
    let has = if present.is_empty() {
        "no notes".to_owned()
    } else {
        format!("notes on {}", present.join(", "))
    };
    Refusal::new(Code::NotFound, format!("no note fits: the clip has {has}"))
        .then("Widen `pitch` or `range`.")
}

/// The loop follows its notes. An Arrangement clip keeps its bars, so one that plays once is left.
fn stretched(track: &setwright_set::Id, clip: &Clip, factor: f64) -> Placement {
    let Region { looping, body, markers } = clip.region;
    let scaled = |span: Span| {
        let [start, end] =
            [span.start, span.end].map(|time| body.start + Beats((time - body.start).0 * factor));
        Span::new(start, end)
    };
    let follows = looping || matches!(clip.place, Place::Slot(_));
    Placement {
        region: if follows {
            Region { looping, body: scaled(body), markers: scaled(markers) }
        } else {
            clip.region
        },
        ..Placement::of(track, clip)
    }
}

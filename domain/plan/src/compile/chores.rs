//! The steps of moves that no tool has: trimming a track with its automation, nudging a clip,
//! and changing some bars only.

use setwright_music::{Beats, Note, Span, trimmed_decimal};
use setwright_set::natives::Native;
use setwright_set::units::fader::{CLIP_GAIN, FLOOR_DB, VOLUME};
use setwright_set::{
    Automated, ClipKind, Envelope, Id, Need, ObjectKind, Place, Point, Refusal, Value, Version,
    property,
};

use super::{Planned, Planner, require};
use crate::obstacles::occupants;
use crate::{Amount, Edit, NoteChange, Placement};

impl Planner<'_> {
    pub(super) fn trim(&mut self, id: &Id, db: f64) -> Planned {
        let (track, address) = (self.track(id)?, self.draft.address(id));
        require([(track.sends.is_read() || self.draft.is_saved(), Need::Mixer(id.clone()))])?;
        let (position, is_frozen) = (
            track.props.number(property::VOLUME).unwrap_or_default(),
            track.props.is(property::FROZEN),
        );
        let lane = self
            .draft
            .whole_lane(id, &Automated::Member("mixer_device.volume".to_owned()))
            .cloned();
        let is_automated = track.props.number(property::VOLUME_AUTOMATION) > Some(0.0);
        if is_automated && is_frozen {
            self.remark(format!("{address} was left out, which changes the balance: it is frozen and its fader is automated. Unfreeze it, then use it as `target`"));
            return Ok(());
        }
        if is_automated && lane.is_none() {
            self.remark(format!("{address} has an automated fader, so a Utility at the end of its devices does the trimming"));
            let utility = self.device_for(
                &Native::of_class("StereoGain").expect("the table of natives has it").into(),
            )?;
            let object = ObjectKind::Device.with(&utility.id);
            self.insert(id, usize::MAX, utility)?;
            return self.dial(
                &object,
                "Gain",
                &Amount::To(format!("{} dB", trimmed_decimal(db, 2))),
            );
        }
        let points = lane.iter().flat_map(|lane| &lane.points).map(|point| point.1);
        if VOLUME.position_to_db(points.fold(position, f64::max)) + db > VOLUME.top_db + 1e-3 {
            return Err(Refusal::invalid(format!("{address} would pass the top of its fader"))
                .then("Give a smaller `amount`.")
                .into());
        }
        if position > 0.0 && VOLUME.position_to_db(position) + db <= FLOOR_DB {
            self.remark(format!("{address} reaches the bottom of its fader, and so goes silent"));
        }
        let shifted = |position: f64| VOLUME.db_to_position(VOLUME.position_to_db(position) + db);
        if let Some(before) = lane {
            let after = before.with_points(
                before
                    .points
                    .iter()
                    .map(|point| Point(point.0, shifted(point.1), point.2))
                    .collect(),
            );
            let span =
                Span::new(Beats::ZERO, before.points.last().map_or(Beats::ZERO, |point| point.0));
            self.remark(format!(
                "{address} has an automated fader, so every point of its lane moves too"
            ));
            self.push(Edit::Lane { track: id.clone(), span, before, after })?;
        }
        let (object, field) = (ObjectKind::Track.with(id), property::VOLUME.into());
        let (before, after) =
            (Value::Float(position), Value::Float(f64::from(shifted(position) as f32)));
        if before.same(&after) {
            Ok(())
        } else {
            self.push(Edit::Set { object, field, before, after, labels: None })
        }
    }

    pub(super) fn ride(&mut self, track: &Id, span: Span, db: Option<f64>) -> Planned {
        self.tracks_over(Some(track.clone()), span)?;
        self.split_at_ends(track, span)?;
        for clip in self.clips_over(track, span) {
            let object = ObjectKind::Clip.with(&clip.id);
            match db {
                None => {
                    self.set_property(&object, property::CLIP_MUTE, &Amount::To("on".to_owned()))?
                }
                Some(0.0) => {}
                Some(db) if clip.kind == ClipKind::Midi => {
                    let scaled = |note: &Note| {
                        let velocity = (note.velocity * 10f32.powf(db as f32 / 20.0))
                            .round()
                            .clamp(1.0, 127.0);
                        (velocity != note.velocity).then_some([*note, Note { velocity, ..*note }])
                    };
                    let moved = clip.notes.seen().iter().filter_map(scaled).collect();
                    self.change_notes(&clip.id, NoteChange { moved, ..NoteChange::default() })?;
                }
                Some(db) => {
                    let gain = clip
                        .props
                        .number(property::GAIN)
                        .map_or(0.0, |it| CLIP_GAIN.position_to_db(it));
                    let level = (gain + db).clamp(FLOOR_DB, CLIP_GAIN.top_db);
                    self.set_property(
                        &object,
                        property::GAIN,
                        &Amount::To(format!("{level:.2} dB")),
                    )?;
                }
            }
        }
        Ok(())
    }

    /// The lane goes with its device, so unlike any other it can be taken back.
    pub(super) fn confine(&mut self, track: &Id, span: Span) -> Planned {
        let bars = self.draft.meter_map().format_range(span);
        self.needs_live(
            &format!("switching a device on for {bars} only"),
            Version::NEWEST_API,
            "Leave `range` out, and it applies throughout.",
        )?;
        let held = self.track(track)?;
        if !held.kind.holds_clips() || held.follows_session(&self.draft) {
            return Err(Refusal::unsupported(format!(
                "no lane can be written on {}, which is a group or follows the Session",
                self.draft.address(track)
            ))
            .then("Leave `range` out, and it applies throughout.")
            .into());
        }
        let new: Vec<Id> = held
            .devices
            .seen()
            .iter()
            .map(|it| it.id.clone())
            .filter(|id| self.is_new(id))
            .collect();
        self.tracks_over(Some(track.clone()), span)?;
        for owner in new {
            self.dial(
                &ObjectKind::Device.with(&owner),
                "Device On",
                &Amount::To("Off".to_owned()),
            )?;
            let before = Envelope {
                owner,
                parameter: Automated::Member("parameters.0".to_owned()),
                points: Vec::new(),
            };
            let steps = [(span.start, 0.0), (span.start, 1.0), (span.end, 1.0), (span.end, 0.0)];
            let after =
                before.with_points(steps.map(|(time, value)| Point(time, value, None)).into());
            self.push(Edit::Lane { track: track.clone(), span, before, after })?;
        }
        self.remark(format!(
            "the new devices on {} are on in {bars} only",
            self.draft.address(track)
        ));
        Ok(())
    }

    pub(super) fn exchange(&mut self, id: &Id, notes: &[Note]) -> Planned {
        let (_, clip) = self.whole_clip(id)?;
        let (own, bar) = (clip.notes.seen(), clip.meter(&self.draft).bar().0);
        let end = own.iter().map(|note| note.span().end).fold(clip.region.body.end, Beats::max);
        let first = own.iter().map(|note| note.start).fold(Beats::ZERO, Beats::min);
        let by = Beats(((end - first).0 / bar).ceil() * bar);
        let moved =
            own.iter().map(|note| [*note, Note { start: note.start + by, ..*note }]).collect();
        self.change_notes(id, NoteChange { moved, ..NoteChange::default() })?;
        if !own.is_empty() {
            self.remark(format!(
                "the earlier notes of {} wait after the end of its loop, from its {}",
                self.draft.address(id),
                clip.meters(&self.draft).format_position(first + by)
            ));
        }
        self.change_notes(id, NoteChange { added: notes.to_vec(), ..NoteChange::default() })
    }

    pub(super) fn nudge(&mut self, id: &Id, by: Beats) -> Planned {
        let (track, clip) = self.whole_clip(id)?;
        let Some(span) = clip.span() else { return Ok(()) };
        let place = Place::Timeline(Span::new(span.start + by, span.end + by));
        if occupants(self.track(&track)?, &place).any(|other| &other.id != id) {
            self.remark(format!(
                "{} is off the grid, and was left there: on it, it would cover its neighbour",
                self.draft.address(id)
            ));
            return Ok(());
        }
        self.move_clip(id, Placement { track, place, region: clip.region })
    }
}

//! The steps of moves that no tool has: trimming a track with its automation, and nudging a clip.

use setwright_music::{Beats, Span, trimmed_decimal};
use setwright_set::natives::Native;
use setwright_set::units::fader::{FLOOR_DB, VOLUME};
use setwright_set::{Automated, Id, ObjectKind, Place, Point, Refusal, Value, property};

use super::{Planned, Planner};
use crate::obstacles::occupants;
use crate::{Amount, Edit, Placement};

impl Planner<'_> {
    pub(super) fn trim(&mut self, id: &Id, db: f64) -> Planned {
        let (track, address) = (self.track(id)?, self.draft.address(id));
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

//! Puts drawn points on a canvas, and tells the caller what they do.

use setwright_music::{Beats, Span, counted};
use setwright_set::{Envelope, Id, LaneProbe, Point, Version};

use super::canvas::Canvas;
use super::knob::Knob;
use crate::compile::{Planned, Planner};
use crate::{Edit, lane_probe};

/// A drawing in words, with the values that it ends on and is followed by as Live displays them.
struct Account {
    summary: String,
    last: String,
    afterwards: String,
}

impl Planner<'_> {
    /// `points` run from the start of the canvas to its end.
    pub(super) fn paint(&mut self, canvas: &Canvas, knob: &Knob, points: Vec<Point>) -> Planned {
        let earlier = self.earlier(canvas, knob)?;
        let drawn = earlier.with_points(points);
        let account = self.account(canvas, knob, &earlier, &drawn)?;
        match &canvas.clip {
            Some(clip) if !self.draft.is_saved() => {
                self.paint_envelope(clip, canvas.span, knob, &earlier, &drawn, account)
            }
            _ => self.paint_lane(canvas, knob, earlier, &drawn, account),
        }
    }

    fn account(
        &self,
        canvas: &Canvas,
        knob: &Knob,
        earlier: &Envelope,
        drawn: &Envelope,
    ) -> Planned<Account> {
        let span = canvas.span;
        let (low, high) = drawn
            .points
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.1), high.max(point.1)));
        let raws = vec![
            drawn.value_at(span.start.0),
            drawn.value_before(span.end.0),
            low,
            high,
            earlier.value_at(span.end.0 + LaneProbe::EDGE.0),
        ];
        let labels = self.labels(knob, raws)?;
        let [first, last, lowest, highest, afterwards] =
            std::array::from_fn(|index| &labels[index]);
        let course = if low == high {
            format!("goes to {first}")
        } else if [first, last] == [lowest, highest] || [last, first] == [lowest, highest] {
            format!("goes from {first} to {last}")
        } else {
            format!("goes between {lowest} and {highest}")
        };
        let summary = format!(
            "{} {course} over {} in {}",
            knob.name,
            canvas.meters.format_range(span),
            counted(drawn.points.len(), "point")
        );
        Ok(Account { summary, last: last.clone(), afterwards: afterwards.clone() })
    }

    fn paint_lane(
        &mut self,
        canvas: &Canvas,
        knob: &Knob,
        before: Envelope,
        drawn: &Envelope,
        Account { summary, afterwards, .. }: Account,
    ) -> Planned {
        let span = canvas.span;
        let mut remark = format!("track lane: {summary}; afterwards it is at {afterwards}");
        if !self.draft.is_saved() {
            let is_automated =
                self.draft.lane(&lane_probe(&before, span)).is_some_and(|lane| lane.is_automated);
            let (what, lost) = match is_automated {
                true => (
                    "the automation",
                    "its detail: Live's API cannot clear a lane, so a revert draws through the values sampled now",
                ),
                false => (
                    "the fixed value",
                    "the parameter without a lane: Live's API cannot clear one, so a revert draws it flat at the earlier value",
                ),
            };
            self.hazard(
                &canvas.track,
                format!("{what} of {} in {}", knob.name, canvas.meters.format_range(span)),
                lost,
            );
            remark += &format!(
                "; writing it includes a check at {} positions in and beside those bars",
                before.points.len()
            );
        }
        self.remark(remark);
        let after = before.spliced(drawn, span);
        self.push(Edit::Lane { track: canvas.track.clone(), span, before, after })
    }

    fn paint_envelope(
        &mut self,
        id: &Id,
        span: Span,
        knob: &Knob,
        earlier: &Envelope,
        drawn: &Envelope,
        Account { summary, last, afterwards }: Account,
    ) -> Planned {
        let (_, clip) = self.whole_clip(id)?;
        let (before, played) = (clip.envelope(&knob.owner, &knob.parameter), clip.played());
        let mut after = earlier.spliced(drawn, span);
        // Nothing of the earlier value is left at an end of the clip.
        let is_needless = |point: Option<&Point>, edge: Beats, kept: f64| {
            point.is_some_and(|point| point.0 == edge && point.1 != kept)
        };
        if span.start.same(played.start)
            && is_needless(after.points.first(), span.start, drawn.value_at(span.start.0))
        {
            after.points.remove(0);
        }
        let reaches_the_end = span.end.same(played.end);
        if reaches_the_end
            && is_needless(after.points.last(), span.end, drawn.value_before(span.end.0))
        {
            after.points.pop();
        }
        let afterwards = if reaches_the_end {
            format!("when the clip stops it stays where it was last, {last} at the end")
        } else {
            format!("afterwards it is at {afterwards}")
        };
        let steps = if self.context.version < Version::NEWEST_API && drawn.has_ramps() {
            " (drawn as fine steps on this Live)"
        } else {
            ""
        };
        self.remark(format!(
            "clip envelope: {summary}{steps}; {afterwards}; checked by reading the envelope back"
        ));
        self.push(Edit::Envelope { clip: id.clone(), span, before, after })
    }
}

//! Where automation goes: a Session clip's envelope, or a track's lane over some bars.

use setwright_music::{Beats, MeterMap, Span};
use setwright_set::{
    ClipKind, Envelope, Id, LaneProbe, Need, ObjectKind, Refusal, Target, Version, saved,
};

use super::knob::Knob;
use crate::compile::{Planned, Planner, require};
use crate::lane_probe;

#[derive(Clone)]
pub(super) struct Canvas {
    pub track: Id,
    /// The Session clip; without one it is the track's lane.
    pub clip: Option<Id>,
    /// The device or chain that the target named, in which parameters are looked for first.
    pub within: Option<Id>,
    pub span: Span,
    pub meters: MeterMap,
}

impl Planner<'_> {
    /// Its span is empty unless the target has one.
    pub(super) fn canvas(&self, address: &str) -> Planned<Canvas> {
        let target = self.note_target(address)?;
        let (id, mut span) = match target {
            Target::Range { track: Some(track), span } => (track, span),
            _ if address.trim().eq_ignore_ascii_case("selected") => {
                (self.draft.resolve_object("selected clip")?.id, Span::default())
            }
            _ => (self.draft.resolve_object(address)?.id, Span::default()),
        };
        let wrong = || {
            Refusal::invalid("automation belongs to a track").then("Give a track, a device or a clip as `target`; a lane of the tempo cannot be written.")
        };
        let track = self.draft.track_of(&id).ok_or_else(wrong)?;
        require([(
            track.sends.is_read() && track.devices.is_read() && track.clips.is_read(),
            Need::Object(track.id.clone()),
        )])?;
        let (mut clip, mut meters) = (None, self.draft.meter_map());
        if self.draft.clip(&id).is_some() {
            let (_, found) = self.whole_clip(&id)?;
            span = found.span().unwrap_or(found.played());
            if found.span().is_none() {
                (clip, meters) = (Some(id.clone()), found.meters(&self.draft));
            }
        }
        let within = self
            .draft
            .object(&id)
            .filter(|object| matches!(object.kind, ObjectKind::Device | ObjectKind::Chain))
            .map(|object| object.id);
        Ok(Canvas { track: track.id.clone(), clip, within, span, meters })
    }

    /// Narrows it to `range`, or gives a lane the span of its points.
    pub(super) fn frame(
        &self,
        canvas: &mut Canvas,
        range: Option<&str>,
        of_points: Option<Span>,
    ) -> Planned {
        let own = Some(canvas.span).filter(|span| span.start.before(span.end));
        let span = range
            .map(|range| canvas.meters.parse_range(range))
            .transpose()?
            .or(own)
            .or(of_points.filter(|span| span.start.before(span.end)));
        let span = span.ok_or_else(|| {
            Refusal::invalid("a track's lane needs `range`").then("Give it like bars 25-32.")
        })?;
        if canvas.clip.is_some()
            && (span.start.before(canvas.span.start) || canvas.span.end.before(span.end))
        {
            let message = format!(
                "a Session clip counts its own bars, and this one plays {}",
                canvas.meters.format_range(canvas.span)
            );
            return Err(Refusal::invalid(message)
                .then("Give a range within those, or the track as `target` for the song's bars.")
                .into());
        }
        let reach = self.furthest_playhead();
        if canvas.clip.is_none() && (span.start.before(Beats::ZERO) || reach.before(span.end)) {
            return Err(Refusal::invalid(format!(
                "a lane must lie between bar 1 and {}",
                canvas.meters.format_position(reach)
            ))
            .into());
        }
        canvas.span = span;
        Ok(())
    }

    pub(super) fn check_drawable(&self, canvas: &Canvas) -> Planned {
        let track = self.track(&canvas.track)?;
        if self.draft.is_saved() {
            return self.check_is_lane(canvas);
        }
        if let Some(id) = &canvas.clip {
            if self.draft.clip(id).is_some_and(|(_, clip)| clip.kind == ClipKind::UnwarpedAudio) {
                return Err(Refusal::unsupported(
                    "Live does not play the envelopes of an unwarped clip",
                )
                .then("Set its `warp` to on with set_values first.")
                .into());
            }
            return Ok(());
        }
        self.needs_live(
            "writing a lane in the Arrangement",
            Version::NEWEST_API,
            "Give a Session clip as `target` for a clip envelope, or draw the lane in Live.",
        )?;
        if !track.kind.holds_clips() {
            let message = format!(
                "Live's API writes a lane only through a clip, which a {} track cannot hold",
                track.kind.word()
            );
            return Err(Refusal::unsupported(message)
                .then("Automate the tracks that feed it, or draw the lane in Live.")
                .into());
        }
        let under = track
            .timeline()
            .filter(|clip| clip.span().is_some_and(|own| own.overlaps(canvas.span)));
        require(under.map(|clip| (self.is_known(clip), Need::Notes(clip.id.clone()))))
    }

    pub(super) fn check_is_lane(&self, canvas: &Canvas) -> Planned {
        match canvas.clip.is_some() && self.draft.is_saved() {
            true => Err(Refusal::unsupported("in a saved set only a track's lanes are read and written, not a Session clip's envelopes").then("Give the track and a `range`, or open the set in Live.").into()),
            false => Ok(()),
        }
    }

    /// What the parameter does there now. It has a point even where nothing is automated.
    pub(super) fn earlier(&self, canvas: &Canvas, knob: &Knob) -> Planned<Envelope> {
        match &canvas.clip {
            Some(id) => {
                let drawn = self.whole_clip(id)?.1.envelope(&knob.owner, &knob.parameter);
                Ok(if drawn.points.is_empty() { knob.constant(canvas.span.start) } else { drawn })
            }
            None if self.draft.is_saved() => {
                let lane = self.draft.whole_lane(&knob.owner, &knob.parameter);
                Ok(lane.cloned().unwrap_or_else(|| knob.constant(saved::BEFORE_TIME)))
            }
            None => {
                self.sampled(canvas, knob, lane_probe(&knob.constant(Beats::ZERO), canvas.span))
            }
        }
    }

    pub(super) fn sampled(
        &self,
        canvas: &Canvas,
        knob: &Knob,
        probe: LaneProbe,
    ) -> Planned<Envelope> {
        if self.is_new(&knob.owner) {
            return Err(Refusal::invalid("a lane cannot be written on what the same change makes")
                .then("Apply that part first.")
                .into());
        }
        if self.track(&canvas.track)?.follows_session(&self.draft) {
            return Err(Refusal::unsupported(
                "while a track follows the Session, Live does not show its lanes",
            )
            .then("Use control_playback with action back_to_arrangement first.")
            .into());
        }
        match self.draft.lane(&probe) {
            Some(lane) if lane.is_overridden => Err(Refusal::unsupported(format!(
                "the automation of {} is overridden, so Live does not show its lane",
                knob.name
            ))
            .then("Use control_playback with action re_enable_automation first.")
            .into()),
            Some(lane) => Ok(lane.samples.clone()),
            None => Err(Need::Lane(probe).blocked()),
        }
    }
}

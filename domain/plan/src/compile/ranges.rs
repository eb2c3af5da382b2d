//! Ranges of bars on the timeline: splitting, clearing, copying and moving them.

use setwright_music::Span;
use setwright_set::{Clip, Id, Need, Place, Refusal, Target, TrackKind};

use super::clips::{window, within_limits};
use super::{Planned, Planner, require};
use crate::{Origin, Placement};

impl Planner<'_> {
    pub(super) fn split(&mut self, id: &Id, position: &str) -> Planned {
        let (track, clip) = self.whole_clip(id)?;
        let at = self.draft.meter_map().parse_position(position)?;
        if !clip.span().is_some_and(|span| span.start.before(at) && at.before(span.end)) {
            return Err(Refusal::invalid(format!(
                "only an Arrangement clip can be split, at a time inside it; this one is {}",
                clip.extent(&self.draft)
            ))
            .into());
        }
        self.cut(&track, &clip, Span::new(at, at))
    }

    pub(super) fn clear_range(&mut self, track: Option<Id>, span: Span) -> Planned {
        self.tracks_over(track, span)?
            .iter()
            .try_for_each(|track| self.clear(track, &Place::Timeline(span), &Id::song()))
    }

    /// Like Live's paste, it replaces all that the range covers, so its gaps are copied too.
    pub(super) fn copy_range(
        &mut self,
        track: Option<Id>,
        from: Span,
        to: &Target,
        is_move: bool,
    ) -> Planned {
        let (other, at) =
            match to {
                Target::Time { track: other, at }
                | Target::Range { track: other, span: Span { start: at, .. } }
                    if other.is_none() || track.is_some() =>
                {
                    (other.clone(), *at)
                }
                _ => return Err(Refusal::invalid("a range of bars goes to a bar")
                    .then("Give `to` like bar 33; a range of one track can also go to Keys/bar 33.")
                    .into()),
            };
        let to = within_limits(Span::new(at, at + from.length()))?;
        let tracks = self.tracks_over(track, from)?;
        self.tracks_over(
            other.clone().or(tracks.first().cloned().filter(|_| tracks.len() == 1)),
            to,
        )?;
        if !tracks.iter().any(|track| !self.clips_over(track, from).is_empty()) {
            return Err(Refusal::new(
                setwright_set::Code::NotFound,
                format!("there are no clips in {}", self.draft.meter_map().format_range(from)),
            )
            .into());
        }
        self.remark("track automation and locators stay where they are".to_owned());
        for source in &tracks {
            let target = other.as_ref().unwrap_or(source);
            if source == target && from.overlaps(to) && !is_move {
                return Err(Refusal::invalid("the copy would lie on the bars that it copies")
                    .then("Put it after them.")
                    .into());
            }
            if is_move {
                self.move_range(source, from, target, to)?
            } else {
                self.paste_range(source, from, target, to)?
            }
        }
        Ok(())
    }

    fn paste_range(&mut self, source: &Id, from: Span, target: &Id, to: Span) -> Planned {
        self.clear(target, &Place::Timeline(to), &Id::song())?;
        for clip in self.clips_over(source, from) {
            let own = clip.span().unwrap_or(from);
            let piece = Span::new(own.start.max(from.start), own.end.min(from.end));
            let (track, place) = self.destination(
                &Target::Time {
                    track: Some(target.clone()),
                    at: piece.start - from.start + to.start,
                },
                clip.kind,
                piece.length(),
            )?;
            let region = if piece.same(own) {
                clip.region
            } else {
                window(&clip, piece.start - own.start, piece.length())?
            };
            let mut copy = Clip { id: self.new_id(), place, region, ..clip.clone() };
            copy.forget_envelopes();
            self.add_clip(&track, copy, Origin::Copy(clip.id))?;
        }
        Ok(())
    }

    fn move_range(&mut self, source: &Id, from: Span, target: &Id, to: Span) -> Planned {
        self.split_at_ends(source, from)?;
        let is_later = from.start < to.start;
        let gained = match source == target && from.overlaps(to) {
            true if is_later => Span::new(from.end, to.end),
            true => Span::new(to.start, from.start),
            false => to,
        };
        self.clear(target, &Place::Timeline(gained), &Id::song())?;
        let mut movers = self.clips_over(source, from);
        // The one in front goes first, so that none lands on another.
        if is_later {
            movers.reverse();
        }
        for clip in movers {
            let own = clip.span().unwrap_or(from);
            let (track, place) = self.destination(
                &Target::Time {
                    track: Some(target.clone()),
                    at: own.start - from.start + to.start,
                },
                clip.kind,
                own.length(),
            )?;
            self.move_clip(&clip.id, Placement { track, place, region: clip.region })?;
        }
        Ok(())
    }

    /// So that every clip of the track lies wholly inside the span or outside it.
    pub(super) fn split_at_ends(&mut self, track: &Id, span: Span) -> Planned {
        for edge in [span.start, span.end] {
            let is_across = |own: Span| own.start.before(edge) && edge.before(own.end);
            let clips = self.clips_over(track, span);
            if let Some(clip) = clips.iter().find(|clip| clip.span().is_some_and(is_across)) {
                self.cut(track, clip, Span::new(edge, edge))?;
            }
        }
        Ok(())
    }

    /// One track or all that hold clips, with the clips in a span read whole.
    pub(super) fn tracks_over(&self, track: Option<Id>, span: Span) -> Planned<Vec<Id>> {
        let tracks = match &track {
            Some(id) if self.track(id)?.kind == TrackKind::Group => {
                self.draft.members(id).collect()
            }
            Some(id) => vec![self.track(id)?],
            None => self.draft.tracks.iter().collect::<Vec<_>>(),
        };
        let tracks: Vec<_> = tracks
            .into_iter()
            .filter(|track| track.kind.holds_clips() || track.kind == TrackKind::Take)
            .collect();
        require(tracks.iter().map(|track| (track.clips.is_read(), Need::Clips(track.id.clone()))))?;
        let clips = tracks.iter().flat_map(|track| self.clips_over(&track.id, span));
        require(clips.map(|clip| (self.is_known(&clip), Need::Notes(clip.id))))?;
        Ok(tracks.into_iter().map(|track| track.id.clone()).collect())
    }

    pub(super) fn clips_over(&self, track: &Id, span: Span) -> Vec<Clip> {
        let clips = self.draft.track(track).into_iter().flat_map(|track| track.timeline());
        clips.filter(|clip| clip.span().is_some_and(|own| own.overlaps(span))).cloned().collect()
    }
}

//! Putting clips in their places, and making room for them without Live's own overwriting, which
//! differs between versions and can crash.

use setwright_music::{Beats, Span};
use setwright_set::{
    Clip, ClipKind, Id, Known, Need, ObjectKind, Place, Props, Refusal, Region, Target, TrackKind,
    Value, property,
};

use super::{Planned, Planner, require};
use crate::obstacles::occupants;
use crate::{Edit, Origin, Placement, Thing};

pub(super) const BACK_TO_ARRANGEMENT: &str = "use control_playback with action back_to_arrangement";

impl Planner<'_> {
    /// It was read whole, or this plan makes it.
    pub(super) fn is_known(&self, clip: &Clip) -> bool {
        clip.is_whole() || self.draft.is_saved() || self.context.set.clip(&clip.id).is_none()
    }

    /// The clip with its notes and envelopes read.
    pub(super) fn whole_clip(&self, id: &Id) -> Planned<(Id, Clip)> {
        // Only Live knows how long a file comes out, or a clip whose warping it switches.
        let unsettles = |edit: &Edit| match edit {
            Edit::Add { origin: Origin::Import { .. }, thing } => thing.object().id == *id,
            Edit::Set { object, field, .. } => object.id == *id && *field == property::WARP.into(),
            _ => false,
        };
        match self.draft.clip(id) {
            Some(_) if self.plan.edits.iter().any(unsettles) => {
                let address = self.draft.address(id);
                let message =
                    format!("the length of {address} is not known until this change is applied");
                Err(Refusal::invalid(message).then("Apply that part first.").into())
            }
            Some((track, clip)) if self.is_known(clip) => Ok((track.id.clone(), clip.clone())),
            _ => Err(Need::Notes(id.clone()).blocked()),
        }
    }

    /// The track and place at a slot or bar, for a clip of this kind and length.
    pub(super) fn destination(
        &self,
        target: &Target,
        kind: ClipKind,
        length: Beats,
    ) -> Planned<(Id, Place)> {
        let (id, place) = match target {
            Target::Slot { track, scene } => (track, Place::Slot(scene.clone())),
            Target::Time { track: Some(track), at } => {
                (track, Place::Timeline(within_limits(Span::new(*at, *at + length))?))
            }
            _ => {
                return Err(Refusal::invalid("a clip needs a track and a scene or bar")
                    .then("Write it like Bass/scene 2 or Bass/bar 33.")
                    .into());
            }
        };
        let holder = self.track(id)?;
        let is_take = holder.kind == TrackKind::Take;
        if is_take && matches!(place, Place::Slot(_)) {
            return Err(Refusal::invalid("a take lane has bars, not scenes").into());
        }
        let track = self.track(holder.group.as_ref().filter(|_| is_take).unwrap_or(id))?;
        let (wanted, noun) = if kind == ClipKind::Midi {
            (TrackKind::Midi, "MIDI")
        } else {
            (TrackKind::Audio, "audio")
        };
        if track.kind != wanted {
            let message = format!(
                "{} is a track of kind {}, which cannot hold {noun} clips",
                self.draft.address(id),
                track.kind.word()
            );
            return Err(Refusal::invalid(message)
                .then(format!("Choose or create a track of kind {}.", wanted.word()))
                .into());
        }
        require([(holder.clips.is_read(), Need::Clips(id.clone()))])?;
        Ok((id.clone(), place))
    }

    pub(super) fn new_midi_clip(&mut self, place: Place, region: Region) -> Clip {
        let meter = self.draft.meter();
        let props = Props::default()
            .with(property::NUMERATOR, Value::Int(meter.numerator.into()))
            .with(property::DENOMINATOR, Value::Int(meter.denominator.into()));
        Clip {
            id: self.new_id(),
            kind: ClipKind::Midi,
            place,
            region,
            props,
            notes: Known::Read(Vec::new()),
            envelopes: Known::Read(Vec::new()),
            sample: None,
        }
    }

    pub(super) fn add_clip(&mut self, track: &Id, clip: Clip, origin: Origin) -> Planned {
        self.clear(track, &clip.place, &clip.id)?;
        self.note_override(track, &clip.place);
        if self.track(track)?.kind == TrackKind::Take {
            let is_made_there = matches!(origin, Origin::Import { .. })
                || (clip.kind == ClipKind::Midi
                    && origin == Origin::New
                    && clip.region.markers.start.same(Beats::ZERO));
            if !is_made_there {
                return Err(Refusal::unsupported(
                    "in a take lane Live's API can only make a new clip, without a pickup",
                )
                .then("Use write_notes, or create_objects with a file.")
                .into());
            }
            self.hazard(
                track,
                "nothing, but a clip is added".to_owned(),
                "the lane without that clip: Live's API cannot delete one there",
            );
        }
        self.push(Edit::Add { thing: Thing::Clip { track: track.clone(), clip }, origin })
    }

    pub(super) fn move_clip(&mut self, id: &Id, to: Placement) -> Planned {
        let (track, clip) = self.whole_clip(id)?;
        let from = Placement::of(&track, &clip);
        if from.same(&to) {
            return Ok(());
        }
        if self.track(&to.track)?.kind == TrackKind::Take && to.track != track {
            return Err(Refusal::unsupported("Live's API cannot move a clip into a take lane")
                .then("Drag it in Live.")
                .into());
        }
        self.clear(&to.track, &to.place, id)?;
        if to.track != track {
            self.leave_envelopes(&clip)?;
        }
        self.push(Edit::Move { clip: id.clone(), from, to })
    }

    /// They belong to the track that a clip leaves, and come back by edits of their own.
    fn leave_envelopes(&mut self, clip: &Clip) -> Planned {
        if clip.props.is(property::HAS_ENVELOPES) && clip.envelopes.seen().is_empty() {
            self.hazard(
                &clip.id,
                "its envelopes for the devices of the track that it leaves".to_owned(),
                "those envelopes, which Live's API does not show",
            );
        }
        let on_devices: Vec<_> = clip
            .envelopes
            .seen()
            .iter()
            .filter(|envelope| self.draft.track(&envelope.owner).is_none())
            .collect();
        on_devices.into_iter().try_for_each(|envelope| self.push(Edit::erasing(clip, envelope)))
    }

    pub(super) fn remove_clip(&mut self, id: &Id) -> Planned {
        let (track, clip) = self.whole_clip(id)?;
        self.push(Edit::Remove { thing: Thing::Clip { track, clip } })
    }

    /// Removes or cuts whatever stands at a place, apart from `keep`.
    pub(super) fn clear(&mut self, track: &Id, place: &Place, keep: &Id) -> Planned {
        let others: Vec<Clip> =
            occupants(self.track(track)?, place).filter(|clip| &clip.id != keep).cloned().collect();
        require(others.iter().map(|clip| (self.is_known(clip), Need::Notes(clip.id.clone()))))?;
        for clip in others {
            match place {
                Place::Timeline(gap) => self.cut(track, &clip, *gap)?,
                Place::Slot(_) => self.remove_clip(&clip.id)?,
            }
        }
        Ok(())
    }

    /// Leaves what lies on either side of a gap, which may have no length.
    pub(super) fn cut(&mut self, track: &Id, clip: &Clip, gap: Span) -> Planned {
        self.whole_clip(&clip.id)?;
        let span = clip.span().unwrap_or(gap);
        let pieces = [Span::new(span.start, gap.start), Span::new(gap.end, span.end)];
        let mut pieces = pieces.into_iter().filter(|piece| piece.start.before(piece.end));
        let Some(kept) = pieces.next() else { return self.remove_clip(&clip.id) };
        let placement = |piece: Span| -> Planned<Placement> {
            Ok(Placement {
                track: track.clone(),
                place: Place::Timeline(piece),
                region: window(clip, piece.start - span.start, piece.length())?,
            })
        };
        self.plan.trimmed.extend(gap.start.before(gap.end).then(|| clip.id.clone()));
        self.push(Edit::Move {
            clip: clip.id.clone(),
            from: Placement::of(track, clip),
            to: placement(kept)?,
        })?;
        let Some(tail) = pieces.next() else { return Ok(()) };
        let Placement { place, region, .. } = placement(tail)?;
        let copy = Clip { id: self.new_id(), place, region, ..clip.clone() };
        self.plan.pieces.push(copy.id.clone());
        self.push(Edit::Add {
            thing: Thing::Clip { track: track.clone(), clip: copy },
            origin: Origin::Copy(clip.id.clone()),
        })
    }

    /// The bars of its own timeline that it loops, or plays if it does not loop.
    pub(super) fn set_loop_range(&mut self, id: &Id, range: &str) -> Planned {
        let (_, clip) = self.whole_clip(id)?;
        let body = clip.meters(&self.draft).parse_range(range)?;
        self.set_region(id, Region { looping: clip.region.looping, ..Region::once(body) })
    }

    /// Where on its own timeline it begins to play.
    pub(super) fn set_start_marker(&mut self, id: &Id, position: &str) -> Planned {
        let (_, clip) = self.whole_clip(id)?;
        let (meters, Region { looping, body, markers }) = (clip.meters(&self.draft), clip.region);
        let start = meters.parse_position(position)?;
        if !start.before(body.end) {
            let end = meters.format_position(body.end);
            return Err(Refusal::invalid(format!("it must lie before the clip's end at {end}"))
                .then("Count in the clip's own bars, or set `loop_range` first.")
                .into());
        }
        let region = match looping {
            true if start.before(markers.end) => {
                Region { looping, body, markers: Span::new(start, markers.end) }
            }
            true => Region { looping, body, markers: Span::new(start, body.end) },
            false => Region::once(Span::new(start, body.end)),
        };
        self.set_region(id, region)
    }

    /// An Arrangement clip that plays once takes the length of what it plays.
    fn set_region(&mut self, id: &Id, region: Region) -> Planned {
        let (track, clip) = self.whole_clip(id)?;
        in_beats(&clip)?;
        let place = match clip.span().filter(|_| !region.looping) {
            Some(Span { start, .. }) => {
                Place::Timeline(within_limits(Span::new(start, start + region.body.length()))?)
            }
            None => clip.place,
        };
        self.move_clip(id, Placement { track, place, region })
    }

    pub(super) fn set_length(&mut self, id: &Id, length: Beats) -> Planned {
        let (track, clip) = self.whole_clip(id)?;
        let place = match clip.span() {
            Some(span) => {
                Place::Timeline(within_limits(Span::new(span.start, span.start + length))?)
            }
            None => clip.place.clone(),
        };
        let region = with_length(&clip, &place, length, false, self.draft.tempo())?;
        self.move_clip(id, Placement { track, place, region })
    }

    pub(super) fn set_looping(&mut self, id: &Id, looping: bool) -> Planned {
        let (track, clip) = self.whole_clip(id)?;
        if clip.region.looping == looping {
            return Ok(());
        }
        in_beats(&clip)?;
        let start = clip.region.markers.start;
        let once = Region::once(Span::new(
            start,
            clip.span().map_or(clip.region.body.end, |span| start + span.length()),
        ));
        self.move_clip(
            id,
            Placement { track, place: clip.place, region: Region { looping, ..once } },
        )
    }

    pub(super) fn note_override(&mut self, track: &Id, place: &Place) {
        let follows_session =
            self.draft.track(track).is_some_and(|track| track.follows_session(&self.draft));
        if follows_session && !self.draft.is_saved() && matches!(place, Place::Timeline(_)) {
            let track = self.draft.address(track);
            self.remark(format!("{track} follows the Session, so its Arrangement is not heard: {BACK_TO_ARRANGEMENT}"));
        }
    }

    pub(super) fn clip_id(&self, address: &str) -> Planned<Option<Id>> {
        let object = self.draft.resolve_object(address)?;
        Ok((object.kind == ObjectKind::Clip).then_some(object.id))
    }
}

/// The region that makes a clip last this long at a place. With `repeat`, a clip that would run
/// out loops instead.
pub(super) fn with_length(
    clip: &Clip,
    place: &Place,
    length: Beats,
    repeat: bool,
    tempo: f64,
) -> Planned<Region> {
    let region = clip.region;
    if clip.kind == ClipKind::UnwarpedAudio {
        let seconds = Beats(length.0 * seconds_per_beat(clip).unwrap_or(60.0 / tempo));
        if repeat && region.body.length().before(seconds) {
            in_beats(clip)?;
        }
        return Ok(Region::once(Span::new(region.body.start, region.body.start + seconds)));
    }
    let from_start = Span::new(region.body.start, region.body.start + length);
    Ok(match (region.looping, place) {
        (true, Place::Timeline(_)) => region,
        (true, Place::Slot(_)) => {
            let start = if region.markers.start.before(from_start.end) {
                region.markers.start
            } else {
                from_start.start
            };
            Region { looping: true, body: from_start, markers: Span::new(start, from_start.end) }
        }
        (false, Place::Timeline(_)) if repeat && region.body.length().before(length) => {
            Region { looping: true, ..Region::once(region.body) }
        }
        (false, _) => Region::once(from_start),
    })
}

/// The region of the piece of an Arrangement clip that begins `offset` after its start.
pub(super) fn window(clip: &Clip, offset: Beats, length: Beats) -> Planned<Region> {
    let [offset, length] =
        [offset, length].map(|beats| Beats(beats.0 * seconds_per_beat(clip).unwrap_or(1.0)));
    let Region { looping, body, markers } = clip.region;
    let mut start = markers.start + offset;
    if !looping {
        return Ok(Region::once(Span::new(start, start + length)));
    }
    if !start.before(body.end) {
        let into_loop = Beats((start - body.start).0.rem_euclid(body.length().0));
        start = body.start + if into_loop.same(body.length()) { Beats::ZERO } else { into_loop };
    }
    let end = if start.before(markers.end) { markers.end } else { body.end };
    Ok(Region { looping, body, markers: Span::new(start, end) })
}

/// For an unwarped clip on the timeline, whose region is in seconds. It assumes a steady tempo.
fn seconds_per_beat(clip: &Clip) -> Option<f64> {
    let span = clip.span().filter(|_| clip.kind == ClipKind::UnwarpedAudio)?;
    Some(clip.region.body.length().0 / span.length().0)
}

fn in_beats(clip: &Clip) -> Planned {
    if clip.kind == ClipKind::UnwarpedAudio {
        let message =
            format!("the audio clip \"{}\" is not warped, so it cannot loop", clip.props.name());
        return Err(Refusal::unsupported(message)
            .then("Set its `warp` to on with set_values first.")
            .into());
    }
    Ok(())
}

pub(super) fn within_limits(span: Span) -> Planned<Span> {
    // Half of Live's range, since clips are reshaped in the free space after the song.
    let limit = Beats(Beats::LIMIT.0 / 2.0);
    if span.start.before(Beats::ZERO) || limit.before(span.end) {
        return Err(Refusal::invalid(format!(
            "an Arrangement clip must lie between bar 1 and beat {}",
            limit.0
        ))
        .into());
    }
    Ok(span)
}

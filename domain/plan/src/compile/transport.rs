//! Recording, capturing, tapping the tempo, and Live's own history.

use setwright_music::{Beats, Span, counted};
use setwright_set::{Clip, Field, Id, ObjectKind, Refusal, Target, Track, Value, property};

use super::members::UNSEEN;
use super::{Planned, Planner};
use crate::{Act, Argument, Call, Edit, Transport};

const RECORDED: &str = "what is recorded, or recorded over; Live's own undo can";
/// `Song.CaptureDestination.session`, which overwrites nothing.
const INTO_THE_SESSION: i64 = 1;

struct Recording {
    what: String,
    calls: Vec<Call>,
    /// What each track, or the song, may lose to it.
    at_risk: Vec<(Id, String)>,
}

impl Planner<'_> {
    pub(super) fn transport(&mut self, action: Transport, target: Option<&str>) -> Planned {
        let song = ObjectKind::Song.with(&Id::song());
        let invoke =
            |method: &str, arguments| vec![Call::Invoke(Id::song(), method.to_owned(), arguments)];
        let (what, calls, able) = match action {
            Transport::Record => return self.record(target),
            Transport::Tap => ("tap the tempo", invoke("tap_tempo", Vec::new()), None),
            Transport::CaptureMidi => (
                "capture MIDI",
                invoke("capture_midi", vec![Argument::Value(Value::Int(INTO_THE_SESSION))]),
                Some("can_capture_midi"),
            ),
            Transport::Undo => ("undo in Live", invoke("undo", Vec::new()), Some("can_undo")),
            Transport::Redo => ("redo in Live", invoke("redo", Vec::new()), Some("can_redo")),
        };
        if let Some(able) = able
            && self.present(&song, &Field::Member(able.to_owned()))? != Value::Bool(true)
        {
            return Err(Refusal::invalid(format!(
                "Live has nothing to {}",
                what.trim_end_matches(" in Live").trim_end_matches(" MIDI")
            ))
            .into());
        }
        let walks_history = matches!(action, Transport::Undo | Transport::Redo);
        if walks_history {
            self.hazard(&song.id, "the next step of Live's own history, which may be the producer's: Live does not tell what it is (revert_change takes back a change of Setwright's)".to_owned(), UNSEEN);
        }
        self.push(Edit::Act(Act {
            on: song,
            what: what.to_owned(),
            calls,
            is_wide: action != Transport::Tap,
            lost: walks_history.then(|| UNSEEN.to_owned()),
        }))
    }

    /// Into the Arrangement from a bar or the playhead, or into an empty slot.
    fn record(&mut self, target: Option<&str>) -> Planned {
        let Recording { what, calls, at_risk } =
            match target.map(|target| self.draft.resolve(target)).transpose()? {
                Some(Target::Slot { track, scene }) => self.slot_recording(track, &scene)?,
                Some(Target::Time { track: None, at }) => self.arrangement_recording(Some(at))?,
                None => self.arrangement_recording(None)?,
                _ => {
                    return Err(Refusal::invalid("record takes a bar, or an empty slot")
                        .then("Give `target` like bar 33 or Vocals/scene 2.")
                        .into());
                }
            };
        // A track that is armed after the preview must not be recorded over unannounced.
        let guards = self.recordable_tracks().map(|track| {
            let is_armed = Value::Bool(track.props.is(property::ARM));
            Call::Require(track.id.clone(), property::ARM.member.to_owned(), is_armed)
        });
        let calls = guards.chain(calls).collect();
        at_risk.into_iter().for_each(|(id, what)| self.hazard(&id, what, RECORDED));
        self.remark("control_playback with action stop or stop_recording ends it".to_owned());
        self.push(Edit::Act(Act {
            on: ObjectKind::Song.with(&Id::song()),
            what,
            calls,
            is_wide: false,
            lost: Some(RECORDED.to_owned()),
        }))
    }

    fn recordable_tracks(&self) -> impl Iterator<Item = &Track> {
        self.draft.tracks.iter().filter(|track| track.kind.holds_clips())
    }

    fn slot_recording(&self, track: Id, scene: &Id) -> Planned<Recording> {
        let (found, index) =
            (self.track(&track)?, self.draft.scene_index(scene).unwrap_or_default());
        if !found.props.is(property::ARM) || found.slot(scene).is_some() {
            return Err(Refusal::invalid(
                "recording into a slot needs an armed track and an empty slot",
            )
            .then("Set `arm` with set_values, and choose an empty slot.")
            .into());
        }
        let slot = format!("clip_slots.{index}");
        Ok(Recording {
            what: format!("record into {}/scene {}", self.draft.address(&track), index + 1),
            calls: vec![
                Call::Require(track.clone(), format!("{slot}.has_clip"), Value::Bool(false)),
                Call::Invoke(track.clone(), format!("{slot}.fire"), Vec::new()),
            ],
            at_risk: vec![(
                track,
                "nothing, but a new clip is recorded from the next launch point".to_owned(),
            )],
        })
    }

    fn arrangement_recording(&self, from: Option<Beats>) -> Planned<Recording> {
        let props = &self.draft.props;
        if from.is_some() && props.is(property::PLAYING) {
            return Err(Refusal::invalid("while the song plays, recording starts where it is")
                .then("Stop first, or leave `target` out.")
                .into());
        }
        let start = from.unwrap_or(Beats(props.number(property::PLAYHEAD).unwrap_or_default()));
        let mut calls = Vec::new();
        // Stopped, Live starts from its start marker, which is set so that the place is known.
        if !props.is(property::PLAYING) {
            calls.push(Call::Set(Id::song(), "start_time".to_owned(), Value::Float(start.0)));
        }
        calls.extend([
            Call::Set(Id::song(), property::RECORDING.member.to_owned(), Value::Bool(true)),
            Call::Await(Id::song(), property::RECORDING.member.to_owned(), Value::Bool(true)),
        ]);
        let loop_start = props
            .number(property::LOOP_START)
            .filter(|_| props.is(property::LOOP))
            .map_or(start, Beats);
        let reach = Span::new(start.min(loop_start), Beats::LIMIT);
        let mut at_risk: Vec<_> = self
            .recordable_tracks()
            .filter_map(|track| Some((track.id.clone(), self.recorded_over(track, reach)?)))
            .collect();
        at_risk.push((Id::song(), "automation of any control that is moved, and the clips of a track that a controller such as Push arms".to_owned()));
        let position = self.draft.meter_map().format_position(start);
        Ok(Recording {
            what: format!("record into the Arrangement from {position}"),
            calls,
            at_risk,
        })
    }

    /// What a track may lose within a span, if it records at all.
    fn recorded_over(&self, track: &Track, reach: Span) -> Option<String> {
        let why = match (track.props.is(property::ARM), track.follows_session(&self.draft)) {
            (true, _) => "it is armed",
            (_, true) => "its playing Session clip is recorded",
            _ => return None,
        };
        let under: Vec<Span> =
            track.timeline().filter_map(Clip::span).filter(|span| span.overlaps(reach)).collect();
        let clips =
            under.first().zip(under.last()).map_or("nothing".to_owned(), |(first, last)| {
                let range = self.draft.meter_map().format_range(Span::new(first.start, last.end));
                format!("up to {} in {range}", counted(under.len(), "clip"))
            });
        Some(format!("{clips}, since {why}"))
    }
}

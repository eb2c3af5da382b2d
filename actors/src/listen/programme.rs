//! What a listen is to play and whom it is to hear, worked out from the request and the Set.

use setwright_music::{Beats, MeterMap, Span};
use setwright_set::{
    Automated, Blocked, Clip, ClipKind, Code, Id, Need, ObjectKind, Place, Refusal, Set, Track,
    TrackKind, Value, property, same_name,
};

use super::mixer::{self, AUTOMATED, Source};
use crate::live_bridge::staging::{HAS_AUDIO, IS_MUTED_BY_SOLO, SELECTED_DEVICE, SLOT_RECORDING};

pub const START_MARKER: &str = "start_time";
const MOMENT_BARS: f64 = 2.0;
const MOST_SCENE_BARS: f64 = 32.0;
const RANGE_FORMS: &str =
    "Give bars, as `bars 25-32`, or a scene, or leave `range` out to hear what is playing.";

#[derive(Clone, Debug)]
pub struct Programme {
    /// In the order asked for. The main track is always among them.
    pub sources: Vec<Source>,
    pub passage: Passage,
    /// The meter and the tempo at which it will play.
    pub meters: MeterMap,
    pub tempo: f64,
    /// `tempo` is then only the one at the playhead.
    pub has_moving_tempo: bool,
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Passage {
    /// So many beats of whatever is playing.
    Now(Beats),
    Played(Played),
}

#[derive(Clone, Debug)]
pub struct Played {
    pub span: Span,
    /// A bar line. Starting early lets tails ring into the span and samplers load.
    pub from: Beats,
    pub scene: Option<Scene>,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub id: Id,
    pub address: String,
    /// The tracks that have a clip in it, and those that have none.
    pub playing: Vec<Id>,
    pub resting: Vec<Id>,
    /// The members of the song that it sets.
    pub settings: Vec<(&'static str, Value)>,
    /// The parameters that its clips' envelopes move, by owner and path.
    pub enveloped: Vec<(Id, String)>,
}

impl Programme {
    pub fn new(targets: &[String], range: Option<&str>, set: &Set) -> Result<Programme, Blocked> {
        let slot_recording = set.member(&Id::song(), SLOT_RECORDING).and_then(Value::number);
        if set.props.is(property::RECORDING) || slot_recording.is_some_and(|status| status != 0.0) {
            return Err(Refusal::new(
                Code::Busy,
                "Live is recording, and a listen would disturb it",
            )
            .then("Listen once the recording has ended.")
            .into());
        }
        let mut programme = Programme {
            sources: Vec::new(),
            passage: Passage::Now(Beats(MOMENT_BARS * set.meter().bar().0)),
            meters: set.meter_map(),
            tempo: set.tempo(),
            has_moving_tempo: set.props.number(property::TEMPO_AUTOMATION) == Some(AUTOMATED),
            remarks: Vec::new(),
        };
        if let Some(need) = mixer::needs(set) {
            return Err(need.blocked());
        }
        let tracks = programme.choose_tracks(targets, set)?;
        match range {
            Some(range) => programme.passage = Passage::Played(programme.choose_range(range, set)?),
            None if set.props.is(property::PLAYING) => {}
            None => {
                return Err(Refusal::new(Code::NoEvidence, "Live is stopped, so nothing is heard")
                    .then("Give a `range`, as `bars 1-8` or `scene 2`, and listen will play it.")
                    .into());
            }
        }
        let enveloped = programme.scene().map_or(&[][..], |scene| &scene.enveloped);
        let source = |(track, is_asked): &(&Track, bool)| {
            Source::new(track, *is_asked, tracks.iter().map(|(other, _)| *other), enveloped, set)
        };
        programme.sources = tracks.iter().map(source).collect();
        programme.remarks.extend(mixer::remarks(set, &programme.sources));
        Ok(programme)
    }

    pub fn scene(&self) -> Option<&Scene> {
        match &self.passage {
            Passage::Played(played) => played.scene.as_ref(),
            Passage::Now(_) => None,
        }
    }

    /// From the start of playing to the end of what is wanted.
    pub fn seconds(&self) -> f64 {
        let beats = match &self.passage {
            Passage::Now(beats) => *beats,
            Passage::Played(played) => played.span.end - played.from,
        };
        beats.0 * 60.0 / self.tempo
    }

    pub fn describe(&self, span: Span) -> String {
        let bars = self.meters.format_range(span);
        self.scene().map_or_else(|| bars.clone(), |scene| format!("{}, {bars}", scene.address))
    }

    pub fn next_bar_line(&self, time: Beats) -> Beats {
        let bar = self.meters.bar_at(time);
        let is_on_it = self.meters.bar_start(bar).same(time);
        self.meters.bar_start(bar + i64::from(!is_on_it))
    }

    /// Each with whether it was asked for.
    fn choose_tracks<'a>(
        &mut self,
        targets: &[String],
        set: &'a Set,
    ) -> Result<Vec<(&'a Track, bool)>, Blocked> {
        let mut tracks: Vec<(&Track, bool)> = Vec::new();
        for target in targets {
            let is_word = |word: &str| {
                same_name(target, word) && !set.tracks.iter().any(|it| same_name(&it.name, word))
            };
            if is_word("all") {
                tracks.extend(set.tracks.iter().map(|track| (track, false)));
            } else if is_word("mix") {
                tracks.extend(set.main().map(|main| (main, true)));
            } else {
                let object = set.resolve_object(target)?;
                let main = set.main().filter(|_| object.kind == ObjectKind::Song);
                let track = set.tracks.iter().find(|track| track.id == object.id).or(main);
                let not_a_track = || {
                    Refusal::invalid(format!("{} is not a track", set.address(&object.id)))
                        .then("`targets` takes tracks, `main` or `all`; a scene goes in `range`.")
                };
                tracks.push((track.ok_or_else(not_a_track)?, true));
            }
        }
        tracks.extend(set.main().map(|main| (main, false)));
        let mut chosen: Vec<(&Track, bool)> = Vec::new();
        for (track, is_asked) in tracks {
            match chosen.iter_mut().find(|(other, _)| other.id == track.id) {
                Some((_, was_asked)) => *was_asked |= is_asked,
                None => chosen.push((track, is_asked)),
            }
        }
        if chosen.iter().any(|(track, _)| set.member(&track.id, HAS_AUDIO).is_none()) {
            let members = [HAS_AUDIO, IS_MUTED_BY_SOLO, SELECTED_DEVICE];
            let needs = chosen.iter().flat_map(|(track, _)| {
                members.map(|member| Need::Member(track.id.clone(), member.to_owned()))
            });
            return Err(Blocked::Needs(needs.collect()));
        }
        if (2..set.tracks.len()).contains(&chosen.len()) {
            let remark = "shares, masking and build-ups are among these tracks only, not the mix";
            self.remarks.push(remark.to_owned());
        }
        let (sounding, mute): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|(track, _)| {
            track.kind == TrackKind::Main
                || set.member(&track.id, HAS_AUDIO) == Some(&Value::Bool(true))
        });
        let asked = mute.iter().filter(|(_, is_asked)| *is_asked);
        let names: Vec<String> = asked.map(|(track, _)| set.address(&track.id)).collect();
        if !names.is_empty() {
            let message = format!("there is no instrument on {}, so no audio", names.join(", "));
            if !sounding.iter().any(|(_, is_asked)| *is_asked) {
                let refusal = Refusal::new(Code::NoEvidence, message);
                return Err(refusal.then("Give it one with load_sound.").into());
            }
            self.remarks.push(message);
        }
        Ok(sounding)
    }

    fn choose_range(&mut self, range: &str, set: &Set) -> Result<Played, Blocked> {
        let span = match self.meters.parse_range(range) {
            Ok(span) => span,
            Err(error) => {
                return match set.resolve_object(range) {
                    Ok(object) if object.kind == ObjectKind::Scene => {
                        self.choose_scene(&object.id, set)
                    }
                    Err(Blocked::Refused(refusal))
                        if refusal.code == Code::Ambiguous
                            || range.trim().to_lowercase().starts_with("scene") =>
                    {
                        Err(refusal.into())
                    }
                    _ => Err(Refusal::from(error).then(RANGE_FORMS).into()),
                };
            }
        };
        let end = Beats(set.props.number(property::SONG_LENGTH).unwrap_or_default());
        if span.start.before(Beats::ZERO) {
            return Err(Refusal::invalid("the song starts at bar 1").then(RANGE_FORMS).into());
        }
        if !span.start.before(end) {
            let message = format!("the song ends before {}", self.meters.format_range(span));
            let last = self.meters.bar_at(end);
            return Err(Refusal::new(Code::NoEvidence, message)
                .then(format!("Give bars before bar {last}; read_set shows where the clips are."))
                .into());
        }
        let from = self.meters.bar_start((self.meters.bar_at(span.start) - 1).max(1));
        Ok(Played { span, from, scene: None })
    }

    fn choose_scene(&mut self, id: &Id, set: &Set) -> Result<Played, Blocked> {
        let holders = || set.tracks.iter().filter(|track| track.kind.holds_clips());
        if holders().any(|track| !track.clips.is_read()) {
            return Err(Need::EveryClip.blocked());
        }
        let address = set.address(id);
        let is_in_it = |clip: &&Clip| clip.place == Place::Slot(id.clone());
        let clips: Vec<&Clip> = set.clips().map(|(_, clip)| clip).filter(is_in_it).collect();
        if clips.is_empty() {
            return Err(Refusal::new(Code::NoEvidence, format!("{address} has no clips"))
                .then("read_set shows which scenes have some.")
                .into());
        }
        let unread = clips.iter().filter(|clip| !clip.envelopes.is_read());
        let unread: Vec<Need> = unread.map(|clip| Need::Notes(clip.id.clone())).collect();
        if !unread.is_empty() {
            return Err(Blocked::Needs(unread));
        }
        let enveloped = enveloped(&clips, set)?;
        let mut settings = Vec::new();
        if let Some(own) = set.scene_index(id).map(|index| &set.scenes[index].props) {
            if let Some(tempo) = own.number(property::SCENE_TEMPO).filter(|tempo| *tempo > 0.0) {
                self.tempo = tempo;
                settings.push((property::TEMPO.member, Value::Float(tempo)));
            }
            if let Some(meter) = own.meter() {
                self.meters = MeterMap::new(meter, &[]);
                for part in [property::NUMERATOR, property::DENOMINATOR] {
                    settings.extend(own.get(part).map(|value| (part.member, value.clone())));
                }
            }
        }
        let beats = |clip: &&Clip| {
            let length =
                clip.region.body.end - clip.region.markers.start.min(clip.region.body.start);
            let is_in_seconds = clip.kind == ClipKind::UnwarpedAudio;
            Beats(if is_in_seconds { length.0 * self.tempo / 60.0 } else { length.0 })
        };
        let longest = self.next_bar_line(clips.iter().map(beats).fold(Beats(1.0), Beats::max));
        let end = longest.min(self.meters.after_bars(MOST_SCENE_BARS));
        if end.before(longest) {
            self.remarks
                .push(format!("only the first {MOST_SCENE_BARS} bars of a scene are heard"));
        }
        let (playing, resting): (Vec<_>, Vec<_>) = holders().partition(|it| it.slot(id).is_some());
        let scene = Scene {
            id: id.clone(),
            address,
            playing: playing.iter().map(|track| track.id.clone()).collect(),
            resting: resting.iter().map(|track| track.id.clone()).collect(),
            settings,
            enveloped,
        };
        Ok(Played { span: Span::new(Beats::ZERO, end), from: Beats::ZERO, scene: Some(scene) })
    }
}

/// Their values are read too, since each stays wherever its envelope leaves it.
fn enveloped(clips: &[&Clip], set: &Set) -> Result<Vec<(Id, String)>, Blocked> {
    let envelopes = clips.iter().flat_map(|clip| clip.envelopes.seen());
    let parameters: Vec<(Id, String)> = envelopes
        .filter_map(|envelope| {
            let path = match &envelope.parameter {
                Automated::Member(path) => path.clone(),
                Automated::Send(to) => {
                    format!("mixer_device.sends.{}", set.returns().position(|it| &it.id == to)?)
                }
            };
            Some((envelope.owner.clone(), path))
        })
        .collect();
    let members = parameters.iter().flat_map(|(owner, path)| {
        ["value", "automation_state"].map(|member| (owner, format!("{path}.{member}")))
    });
    let unread = members.filter(|(owner, path)| set.member(owner, path).is_none());
    let needs: Vec<Need> = unread.map(|(owner, path)| Need::Member(owner.clone(), path)).collect();
    if needs.is_empty() { Ok(parameters) } else { Err(Blocked::Needs(needs)) }
}

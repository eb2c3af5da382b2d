//! The set during a listen: each batch is noted before it is sent, and sent once.

use std::time::Duration;

use setwright_music::Beats;
use setwright_set::{Code, Id, Need, Refusal, Scope, Value, property};

use super::note::{Note, Transport};
use super::programme::{Played, Programme, START_MARKER};
use crate::Edge;
use crate::live_bridge::staging::{Pulse, SLOT_RECORDING, Staging};
use crate::live_bridge::{BatchEnd, Live, Snapshot};

const SHORTEST_POLL_S: f64 = 0.02;
const LONGEST_POLL_S: f64 = 0.25;
/// How long the playhead may stand still, besides a count-in.
const PATIENCE_S: f64 = 3.0;
const LONGEST_COUNT_IN_BARS: f64 = 4.0;
/// Each waits for some seconds.
const READINGS: usize = 6;

pub struct Stage<'a> {
    pub edge: &'a Edge,
    pub note: Note,
    /// As last read.
    pub now: Snapshot,
}

/// All that setting the stage and clearing it need to know.
pub fn scope() -> Scope {
    let mut scope = Scope::default();
    let members = [START_MARKER, SLOT_RECORDING].map(|it| Need::Member(Id::song(), it.to_owned()));
    members.iter().chain(&[Need::EveryMixer, Need::EveryDevice]).for_each(|need| scope.add(need));
    scope
}

impl Stage<'_> {
    pub async fn save(&self) -> Result<(), Refusal> {
        let note = self.note.clone();
        self.edge.takes("note what to put back", move |keeper| keeper.save_note(&note)).await
    }

    pub async fn look(&mut self) -> Result<(), Refusal> {
        let now = patiently(async || Live(self.edge).read(&self.now.scope).await).await?;
        if now.identity.run != self.now.identity.run {
            return Err(Refusal::new(Code::Stale, "Live opened another set during the listen"));
        }
        self.now = now;
        Ok(())
    }

    /// `LIVE_ERROR` means that Live did a part of it, and that `now` shows which.
    pub async fn run(&mut self, staging: Staging) -> Result<(), Refusal> {
        if staging.is_empty() {
            return Ok(());
        }
        self.note.batches += 1;
        self.save().await?;
        match Live(self.edge).stage(&self.note.last_batch(), staging, &self.now).await {
            BatchEnd::Untouched(refusal) => Err(refusal),
            BatchEnd::Ran { stop, read_back, .. } => {
                match read_back {
                    Some(set) => self.now.set = *set,
                    None => self.look().await?,
                }
                stop.map_or(Ok(()), |stop| {
                    Err(Refusal::new(Code::LiveError, format!("Live failed at {}", stop.error))
                        .then("Check the set with get_status; if Live is playing, stop it and listen again."))
                })
            }
            BatchEnd::Unknown | BatchEnd::Closed(_) => {
                Err(Refusal::new(Code::NoReply, "Live stopped answering during the listen")
                    .then("get_status shows when it answers again."))
            }
        }
    }

    /// Takes over the transport, and leaves it stopped and ready to play the passage.
    pub async fn cue(
        &mut self,
        played: &Played,
        programme: &Programme,
        first: &Snapshot,
    ) -> Result<(), Refusal> {
        let set = &self.now.set;
        let noted =
            self.note.transport.get_or_insert_with(|| Transport::of(set, programme, &first.set));
        let playhead = noted.playhead;
        let mut staging = Staging::default();
        staging.require_no_recording();
        if set.props.is(property::PLAYING) {
            staging.stop_at(self.within_song(playhead));
        }
        for switch in [property::LOOP, property::SESSION_OVERRIDE] {
            staging.write(&Id::song(), switch.member, &Value::Bool(false));
        }
        for (member, value) in played.scene.iter().flat_map(|scene| &scene.settings) {
            staging.write(&Id::song(), member, value);
        }
        staging.mark_start(played.from);
        self.run(staging).await
    }

    /// Starts the passage that was cued, with these recorders taking `length` of it.
    pub async fn play(
        &mut self,
        played: &Played,
        recorders: &[Id],
        length: Beats,
    ) -> Result<(), Refusal> {
        let mut staging = Staging::keeping_selection(&self.now.set);
        staging.require_no_recording();
        staging.require_playing(false);
        match &played.scene {
            // Launched one by one: a scene's own launch can start the producer's armed tracks
            // recording, and would stop ours.
            Some(scene) => {
                scene.resting.iter().for_each(|track| staging.silence(track));
                scene.playing.iter().for_each(|track| staging.launch(track, &scene.id));
            }
            None if recorders.is_empty() => staging.start_playing(),
            None => {}
        }
        recorders.iter().for_each(|recorder| staging.record(recorder, length));
        staging.await_playing();
        self.run(staging).await
    }

    /// Watches the playhead, not the clock, until `beats_left` gives none. That gets each pulse
    /// with the beats that have played since the first.
    pub async fn follow(
        &mut self,
        programme: &Programme,
        recorder: Option<&Id>,
        mut beats_left: impl FnMut(&Pulse, Beats) -> Result<Beats, Refusal>,
    ) -> Result<(), Refusal> {
        let (edge, beat_s) = (self.edge, 60.0 / programme.tempo);
        let count_in_s = LONGEST_COUNT_IN_BARS * self.now.set.meter().bar().0 * beat_s;
        let patience_s = PATIENCE_S + if recorder.is_some() { count_in_s } else { 0.0 };
        let (mut last, mut played) = (None::<Beats>, Beats::ZERO);
        let (mut pause_s, mut still_s, mut told) = (SHORTEST_POLL_S, 0.0, None);
        loop {
            edge.stop_if_cancelled().await?;
            let pulse =
                patiently(async || Live(edge).pulse(&self.note.run, recorder).await).await?;
            if pulse.is_recording {
                return Err(interrupted("Live began to record"));
            }
            if !pulse.is_playing {
                // Whoever stopped it does not want it started again.
                self.note.transport.iter_mut().for_each(|noted| noted.is_playing = false);
                return Err(interrupted("Live was stopped"));
            }
            let step =
                last.replace(pulse.playhead).map_or(Beats::ZERO, |last| pulse.playhead - last);
            if step.before(Beats::ZERO) && self.note.transport.is_some() {
                return Err(interrupted("the playhead was moved"));
            }
            // At a loop's end the step is unknown.
            played = played + if step.before(Beats::ZERO) { Beats(pause_s / beat_s) } else { step };
            let left = beats_left(&pulse, played)?;
            if !Beats::ZERO.before(left) {
                return Ok(());
            }
            still_s = if step.same(Beats::ZERO) { still_s + pause_s } else { 0.0 };
            if still_s > patience_s {
                return Err(Refusal::new(Code::NoEvidence, "the song does not move")
                    .then("Check that Live's audio engine is on, and that it is not waiting for external sync."));
            }
            let bar = programme.meters.bar_at(pulse.playhead);
            if told.replace(bar) != Some(bar) {
                edge.progress(&format!("listening at bar {bar}"));
            }
            if recorder.is_none() {
                edge.takes("answer the taps", |keeper| keeper.link().map(|link| link.attend()))
                    .await?;
            }
            let left_s = if step.0 > 0.0 { pause_s * left.0 / step.0 } else { 4.0 * pause_s };
            pause_s = (left_s / 2.0).clamp(SHORTEST_POLL_S, LONGEST_POLL_S);
            edge.pause(Duration::from_secs_f64(pause_s)).await;
        }
    }

    /// Stops the song if the listen started it, unless the producer has begun to record.
    pub async fn halt(&mut self) -> Result<(), Refusal> {
        self.look().await?;
        if self.now.set.props.is(property::RECORDING) {
            self.note.armed.clear();
            self.note.transport = None;
        }
        // A performance that began meanwhile has the transport now.
        if self.note.transport.is_some() && self.edge.unless_performing("stop").await.is_err() {
            self.note.transport = None;
        }
        let mut staging = Staging::default();
        if let Some(noted) = &self.note.transport
            && self.now.set.props.is(property::PLAYING)
        {
            staging.stop_at(self.within_song(noted.playhead));
        }
        self.run(staging).await
    }

    /// Where the playhead will be left, if that is not where it was.
    pub fn displacement(&self) -> Option<String> {
        let was = self.note.transport.as_ref()?.playhead;
        let (now, meters) = (self.within_song(was), self.now.set.meter_map());
        now.before(was).then(|| {
            format!(
                "the playhead is put back at {}, the song's end: Live cannot put it at {}, which it had played on to",
                meters.format_position(now),
                meters.format_position(meters.bar_start(meters.bar_at(was)))
            )
        })
    }

    /// The song can play on past its end, but the playhead cannot be put there.
    pub fn within_song(&self, time: Beats) -> Beats {
        let end = self.now.set.props.number(property::SONG_LENGTH).map_or(time, Beats);
        time.min(end).max(Beats::ZERO)
    }
}

/// Live can stall while it finishes many recordings at once. Only for reads, which change nothing.
async fn patiently<T>(read: impl AsyncFn() -> Result<T, Refusal>) -> Result<T, Refusal> {
    for _ in 1..READINGS {
        match read().await {
            Err(refusal) if refusal.code == Code::StaleState => {}
            answer => return answer,
        }
    }
    read().await
}

pub fn interrupted(how: &str) -> Refusal {
    Refusal::new(Code::NoEvidence, format!("{how} during the listen"))
        .then("Listen again, and leave Live's transport alone meanwhile.")
}

//! Putting the set back after a listen. The same code clears up after a failure, a cancel and an
//! engine that died: each step is worked out from a fresh read, so none is ever a retry.

use std::fs;
use std::time::Duration;

use setwright_plan::Seat;
use setwright_set::{Code, Id, Need, Refusal, Track, Value, property};

use super::keeper::TakeKeeper;
use super::note::Transport;
use super::stage::{Stage, scope};
use crate::Edge;
use crate::live_bridge::staging::{IS_TAKING, Staging};
use crate::live_bridge::{BatchEnd, Live};
use crate::writer::Job;

const FILE_POLL: Duration = Duration::from_millis(60);
const FILE_POLLS: usize = 200;
/// So many looks in a row must find the same sizes.
const STILL_LOOKS: usize = 3;
const MOST_FAILURES: u32 = 3;

/// Clears up after a listen that could not do so itself.
pub struct Recover;

impl Job for Recover {
    type Done = Result<(), Refusal>;

    async fn run(self, edge: &Edge) -> Self::Done {
        let Some(mut note) = edge.takes("an unfinished listen", |keeper| Ok(keeper.note())).await?
        else {
            return Ok(());
        };
        let now = Live(edge).read(&scope()).await?;
        if now.identity.run != note.run {
            let is_ours = |track: &&Track| track.name == note.recorder_name();
            note.recorders =
                now.set.tracks.iter().filter(is_ours).map(|it| it.id.clone()).collect();
            (note.run, note.transport) = (now.identity.run.clone(), None);
        }
        let is_over = edge.unix_seconds().await > note.expires;
        if let Some(noted) = &mut note.transport {
            noted.is_playing &= now.set.props.is(property::PLAYING);
        }
        let mut stage = Stage { edge, note, now };
        if is_over {
            stage.note.armed.clear();
            stage.note.transport = None;
        }
        stage.watch_recorders();
        stage.clear().await
    }
}

impl Stage<'_> {
    /// After an error the note stays, and the engine tries again.
    pub async fn clear(&mut self) -> Result<(), Refusal> {
        self.edge.takes("dismiss the taps", TakeKeeper::close_link).await?;
        if self.note.batches == 0 {
            return self.forget().await;
        }
        self.edge.progress("putting the set back");
        // The last batch may still be on its way, or at work.
        let end = Live(self.edge).ask_after(&self.note.last_batch(), &self.note.run).await;
        if matches!(end, BatchEnd::Unknown | BatchEnd::Closed(_)) {
            self.save().await?;
            return Err(Refusal::new(Code::NoReply, "Live no longer answers for that set"));
        }
        let results = [
            self.halt().await,
            self.remove_taps().await,
            self.finish_and_remove_recorders().await,
            self.restore_transport().await,
        ];
        let Some(refusal) = results.into_iter().find_map(Result::err) else {
            return self.forget().await;
        };
        self.note.failures += u32::from(refusal.code == Code::LiveError);
        if self.note.failures < MOST_FAILURES { self.save().await } else { self.forget().await }?;
        Err(refusal)
    }

    /// Has every later read bring the recorders' clips.
    pub fn watch_recorders(&mut self) {
        for recorder in &self.note.recorders {
            self.now.scope.add(&Need::Clips(recorder.clone()));
            self.now.scope.notes.within.insert(recorder.clone());
            self.now.scope.add(&Need::Member(recorder.clone(), IS_TAKING.to_owned()));
        }
    }

    /// Deleting a track whose file Live is still writing has crashed Live.
    pub async fn finish_recorders(&mut self) -> Result<(), Refusal> {
        let mut staging = Staging::default();
        let armed = self.recorders().filter(|track| track.props.is(property::ARM));
        armed.for_each(|track| staging.arm(&track.id, false));
        self.run(staging).await?;
        let (mut last, mut still_looks) = (Vec::new(), 0);
        for _ in 0..FILE_POLLS {
            let clips = || self.recorders().flat_map(|track| track.clips.seen());
            if clips().next().is_none() {
                return Ok(());
            }
            let files = clips().map(|clip| clip.sample.as_ref().map(|it| it.path.clone()));
            let files: Vec<String> = files.map(Option::unwrap_or_default).collect();
            let is_taking = |track: &Track| {
                self.now.set.member(&track.id, IS_TAKING) == Some(&Value::Bool(true))
            };
            let has_ended = !self.recorders().any(is_taking) && !files.contains(&String::new());
            let size = |file: &String| fs::metadata(file).ok().map(|found| found.len());
            let sizes: Vec<Option<u64>> = self
                .edge
                .input("the recordings' sizes".into(), move || files.iter().map(size).collect())
                .await;
            still_looks = if has_ended && sizes == last { still_looks + 1 } else { 1 };
            if still_looks == STILL_LOOKS {
                return Ok(());
            }
            last = sizes;
            self.edge.pause(FILE_POLL).await;
            self.look().await?;
        }
        Err(Refusal::new(Code::LiveError, "Live has not finished writing its recording")
            .then("Check that its disk has room, and listen again."))
    }

    pub async fn remove_recorders(&mut self) -> Result<(), Refusal> {
        let mut staging = Staging::keeping_selection(&self.now.set);
        self.recorders().for_each(|track| staging.delete_track(&track.id));
        let armed = self.note.armed.iter().filter_map(|track| self.now.set.track(track));
        armed.filter(|it| !it.props.is(property::ARM)).for_each(|it| staging.arm(&it.id, true));
        self.run(staging).await?;
        self.note.recorders.clear();
        self.note.armed.clear();
        Ok(())
    }

    pub async fn remove_taps(&mut self) -> Result<(), Refusal> {
        let mut staging = Staging::keeping_selection(&self.now.set);
        for tap in &self.note.taps {
            if let Some(seat) = Seat::of(&self.now.set, tap) {
                staging.delete_device(tap, &seat.holder, seat.index);
            }
        }
        self.run(staging).await?;
        self.note.taps.clear();
        Ok(())
    }

    async fn finish_and_remove_recorders(&mut self) -> Result<(), Refusal> {
        self.finish_recorders().await?;
        self.remove_recorders().await
    }

    /// One that the producer has put clips of their own on is theirs.
    fn recorders(&self) -> impl Iterator<Item = &Track> {
        let set = &self.now.set;
        let first_scene = set.scenes.first().map(|scene| &scene.id);
        let holds_only_a_take = move |track: &&Track| {
            let take = first_scene.and_then(|scene| track.slot(scene));
            track.clips.get().is_some_and(|clips| clips.len() == usize::from(take.is_some()))
        };
        self.note.recorders.iter().filter_map(|id| set.track(id)).filter(holds_only_a_take)
    }

    async fn restore_transport(&mut self) -> Result<(), Refusal> {
        let Some(noted) = self.note.transport.clone() else { return Ok(()) };
        let playing = noted.session.iter().filter(|(_, scene)| scene.is_some());
        playing.for_each(|(track, _)| self.now.scope.add(&Need::Clips(track.clone())));
        self.look().await?;
        self.run(self.transport_as_it_was(&noted)).await?;
        self.note.transport = None;
        Ok(())
    }

    fn transport_as_it_was(&self, noted: &Transport) -> Staging {
        let (set, song) = (&self.now.set, Id::song());
        let playhead = self.within_song(noted.playhead);
        let mut staging = Staging::keeping_selection(set);
        staging.write(&song, property::SESSION_OVERRIDE.member, &Value::Bool(false));
        // A listen only ever switches the loop off, so one that is on now is the producer's.
        let is_looping = noted.is_looping || set.props.is(property::LOOP);
        staging.write(&song, property::LOOP.member, &Value::Bool(is_looping));
        for (owner, path, value) in noted.values.iter().filter(|it| set.object(&it.0).is_some()) {
            staging.write(owner, path, value);
        }
        staging.mark_start(playhead);
        let mut has_launched = false;
        for (track, scene) in &noted.session {
            let Some(track) = set.track(track) else { continue };
            let scene = scene.as_ref().filter(|scene| track.slot(scene).is_some());
            has_launched |= scene.is_some();
            match scene {
                Some(scene) => staging.launch(&track.id, scene),
                None => staging.silence(&track.id),
            }
        }
        if noted.is_playing && !has_launched {
            staging.start_playing();
        }
        if noted.is_playing || has_launched {
            staging.await_playing();
        }
        if !noted.is_playing {
            if has_launched {
                staging.stop_at(playhead);
            }
            staging.write(&song, property::PLAYHEAD.member, &Value::Float(playhead.0));
        }
        staging.mark_start(self.within_song(noted.start_marker));
        staging
    }

    async fn forget(&self) -> Result<(), Refusal> {
        self.edge.takes("forget the listen", |keeper| keeper.remove_note()).await
    }
}

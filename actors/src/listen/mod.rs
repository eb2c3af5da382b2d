//! `listen`: plays a passage, captures it as takes, and puts the set back.
//!
//! It is a job of the Writer's, so no write comes between its steps.

mod by_recording;
mod by_tap;
mod clearing;
mod cutting;
mod floor;
mod keeper;
mod mixer;
mod note;
mod programme;
mod stage;
mod tap_link;

use serde::Serialize;
use setwright_critic::ear::Stretch;
use setwright_music::Span;
use setwright_plan::{OutcomeKind, Receipt};
use setwright_set::{Code, Id, Known, Refusal, Scope, Set, Value, Version};

pub use by_tap::TAP_SHELF;
pub use clearing::Recover;
pub use floor::Floor;
pub use keeper::{Errand, TakeKeeper, note_file, tap_folder};

use crate::live_bridge::staging::HAS_AUDIO;
use crate::live_bridge::{Live, Snapshot};
use crate::takes::{self, Listen, Part, SetState, Take};
use crate::writer::{Job, SettleUp};
use crate::{Edge, looks};
use keeper::Filed;
use note::{Note, RECORDER_NAME};
use programme::{Passage, Programme, START_MARKER};
use stage::Stage;

const LONGEST_S: f64 = 600.0;
/// Sizes are judged before the sample rate is known.
const USUAL_RATE: f64 = 48_000.0;
const TAKE_BYTES_PER_S: f64 = 8.0 * USUAL_RATE;
const TAP_BYTES_PER_S: f64 = 16.0 * USUAL_RATE;
/// Of Live's memory, for all taps together.
const MOST_TAP_BYTES: f64 = 2e9;
/// How long after a listen should have ended another engine still puts the transport back.
const GRACE_S: u64 = 600;

pub struct Hear {
    pub targets: Vec<String>,
    pub range: Option<String>,
    /// By default the tap, where it can be had and hears enough.
    pub route: Option<Route>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Tap,
    Recording,
}

pub struct Heard {
    pub listen: Listen,
    pub route: Route,
    /// The ids of the takes that hold no sound.
    pub silent: Vec<String>,
    pub remarks: Vec<String>,
    /// What could not be put back.
    pub side_effects: Vec<String>,
}

/// Leaves out what listening adds to a set, which is none of the producer's doing.
pub fn without_listeners(mut set: Set) -> Set {
    set.tracks.retain(|track| !track.name.starts_with(RECORDER_NAME));
    for track in &mut set.tracks {
        if let Known::Read(devices) = &mut track.devices {
            devices.retain(|device| !by_tap::is_tap(device));
        }
    }
    set
}

impl Job for Hear {
    type Done = Result<Heard, Box<Receipt>>;
    const IS_LENGTHY: bool = true;

    async fn run(self, edge: &Edge) -> Self::Done {
        let refused = |refusal: Refusal| Box::new(Receipt::from(refusal));
        let (mut programme, first, state) = self.prepare(edge).await.map_err(refused)?;
        let whole = Live(edge).read(&looks::scope()).await?.set;
        let _running = edge.cancellable("listening");
        let number = edge
            .takes("begin a listen", move |keeper| {
                let begun = keeper.takes.begin();
                let kept = begun.and_then(|it| keeper.takes.keep_set(it, &whole).map(|()| it));
                kept.map_err(|it| keeper.unwritten(it))
            })
            .await
            .map_err(refused)?;
        let began = edge.unix_seconds().await;
        let tag = edge.input("a listen's tag".into(), tag).await;
        let expires = began + programme.seconds() as u64 * programme.sources.len() as u64 + GRACE_S;
        let mut now = first.clone();
        now.scope = Scope { members: now.scope.members, ..stage::scope() };
        let mut stage =
            Stage { edge, note: Note::new(tag, first.identity.run.clone(), expires), now };

        let captured = self.capture(&mut stage, &mut programme, &first, number).await;
        programme.remarks.extend(stage.displacement());
        let side_effects: Vec<String> = (stage.clear().await.err().iter())
            .map(|refusal| format!("the set is not all put back ({refusal}); Setwright tries again once Live answers"))
            .collect();
        let published = match captured {
            Ok((route, span, filed)) => {
                let listen = record_of(&programme, span, &filed, number, &first, state);
                let silent =
                    filed.into_iter().filter(|take| take.is_silent).map(|take| take.id).collect();
                publish(edge, &programme, listen, silent).await.map(|it| (route, it))
            }
            Err(refusal) => Err(refusal),
        };
        match published {
            Ok((route, (listen, silent))) => {
                Ok(Heard { listen, route, silent, remarks: programme.remarks, side_effects })
            }
            Err(refusal) => {
                let _ = edge
                    .takes("drop the takes", move |keeper| {
                        keeper.takes.abandon(number);
                        Ok(())
                    })
                    .await;
                let has_failed = refusal.code == Code::LiveError || !side_effects.is_empty();
                let kind = if has_failed { OutcomeKind::Failed } else { OutcomeKind::Refused };
                let mut receipt = Receipt::because(kind, refusal);
                receipt.data_source = Some(first.identity.data_source().to_owned());
                (receipt.outcome.side_effects, receipt.remarks) = (side_effects, programme.remarks);
                Err(Box::new(receipt))
            }
        }
    }
}

impl Hear {
    /// Changes nothing, beyond ending what earlier calls left unfinished.
    async fn prepare(&self, edge: &Edge) -> Result<(Programme, Snapshot, SetState), Refusal> {
        edge.checkpoint().await?;
        if self.range.is_some() {
            edge.unless_performing("move the transport, to play that range").await?;
        }
        Recover.run(edge).await?;
        let head = SettleUp.run(edge).await?;
        let (programme, first) = Live(edge)
            .read_for(stage::scope(), |snapshot, _| {
                Programme::new(&self.targets, self.range.as_deref(), &snapshot.set)
            })
            .await?;
        if self.range.is_some() && first.set.member(&Id::song(), START_MARKER).is_none() {
            let (first, this) = (Version(11, 1, 5), first.identity.live);
            return Err(Refusal::needs_live("playing a range", first, this)
                .then("Start the song in Live, and listen without a `range`."));
        }
        let cap_bytes = edge.takes("the room for takes", |keeper| Ok(keeper.cap_bytes)).await?;
        let (seconds, count) = (programme.seconds(), programme.sources.len());
        if seconds > LONGEST_S || seconds * count as f64 * TAKE_BYTES_PER_S > cap_bytes as f64 {
            let message = format!(
                "{count} takes of {seconds:.0} s are too much: a listen lasts at most {LONGEST_S} s, and takes have {} MB",
                cap_bytes / 1_000_000
            );
            return Err(Refusal::new(Code::TooLarge, message).then("Give fewer bars or targets."));
        }
        let state = SetState {
            run: first.identity.run.clone(),
            after_change: head.next_change.checked_sub(1).filter(|number| *number > 0),
            tempo: Some(programme.tempo).filter(|_| !programme.has_moving_tempo),
            mixer: mixer_state(&first.set),
        };
        Ok((programme, first, state))
    }

    /// What was heard after a performance began is not the range that was asked for.
    async fn capture(
        &self,
        stage: &mut Stage<'_>,
        programme: &mut Programme,
        first: &Snapshot,
        number: u64,
    ) -> Result<(Route, Span, Vec<Filed>), Refusal> {
        let captured = self.capture_by_a_route(stage, programme, first, number).await;
        if self.range.is_some() {
            stage.edge.unless_performing("go on with a listen that moves the transport").await?;
        }
        captured
    }

    async fn capture_by_a_route(
        &self,
        stage: &mut Stage<'_>,
        programme: &mut Programme,
        first: &Snapshot,
        number: u64,
    ) -> Result<(Route, Span, Vec<Filed>), Refusal> {
        if self.route != Some(Route::Recording) {
            match self.set_up_taps(stage, programme, &first.set).await {
                Ok(()) => {
                    let (span, filed) = by_tap::hear(stage, programme, first, number).await?;
                    return Ok((Route::Tap, span, filed));
                }
                Err(refusal) if refusal.code != Code::Unsupported => return Err(refusal),
                Err(refusal) if self.route.is_some() => {
                    return Err(refusal.then("Leave `route` out, and it is recorded instead."));
                }
                Err(refusal) => programme.remarks.push(format!("recorded, because {refusal}")),
            }
            stage.remove_taps().await?;
        }
        let (span, filed, passes) = by_recording::hear(stage, programme, first, number).await?;
        if programme.has_moving_tempo {
            programme.remarks.push(
                "the tempo is automated and a recording is cut by its warp markers, so its ends and bar lines may be off; the tap's are exact".to_owned(),
            );
        }
        if passes > 1 {
            programme.remarks.push(format!(
                "it took {passes} passes, as Live could not record all at once; what is random differs between takes"
            ));
        }
        Ok((Route::Recording, span, filed))
    }

    async fn set_up_taps(
        &self,
        stage: &mut Stage<'_>,
        programme: &mut Programme,
        set: &Set,
    ) -> Result<(), Refusal> {
        let moving = programme.sources.iter().filter(|source| source.has_moving_mixer);
        let moving: Vec<&str> = moving.map(|source| source.address.as_str()).collect();
        if !moving.is_empty() {
            let message =
                format!("a tap misses the automated mixer or split pan of {}", moving.join(", "));
            match self.route {
                Some(_) => programme.remarks.push(message),
                None => return Err(Refusal::unsupported(message)),
            }
        }
        let seconds = by_tap::buffer_seconds(programme, set) * programme.sources.len() as f64;
        if seconds * TAP_BYTES_PER_S > MOST_TAP_BYTES {
            return Err(Refusal::unsupported("taps would need over 2 GB of Live's memory"));
        }
        by_tap::set_up(stage, programme).await?;
        if !set.main().is_some_and(|main| main.all_devices().any(by_tap::is_tap)) {
            programme.remarks.push(
                "a Setwright Tap now stays last on main; it does not change the sound".to_owned(),
            );
        }
        Ok(())
    }
}

fn record_of(
    programme: &Programme,
    span: Span,
    filed: &[Filed],
    number: u64,
    first: &Snapshot,
    state: SetState,
) -> Listen {
    let takes = programme.sources.iter().zip(filed).map(|(source, filed)| Take {
        id: filed.id.clone(),
        target: source.address.clone(),
        track: Some(source.track.as_str().to_owned()),
        file: filed.file.clone(),
        part: source.part,
        gain_db: source.onward_db.as_ref().ok().copied(),
        left_out: source.onward_db.as_ref().err().map(|left_out| left_out.why.clone()),
        pan: source.onward_pan,
    });
    Listen {
        format: takes::FORMAT,
        number,
        simulated: first.identity.simulated,
        heard: programme.describe(span),
        bars: filed.first().map(|take| take.bars.clone()).unwrap_or_default(),
        takes: takes.collect(),
        stretch: Some(match (&programme.passage, programme.scene()) {
            (_, Some(scene)) => Stretch::Scene(scene.id.clone()),
            (Passage::Played(played), _) => Stretch::Bars(played.span),
            (Passage::Now(_), _) => Stretch::Moment,
        }),
        has_every_track: first.set.tracks.iter().all(|track| {
            programme.sources.iter().any(|source| source.track == track.id)
                || first.set.member(&track.id, HAS_AUDIO) == Some(&Value::Bool(false))
        }),
        state,
    }
}

/// Keeps the takes, unless all that was asked for is silent.
async fn publish(
    edge: &Edge,
    programme: &Programme,
    listen: Listen,
    silent: Vec<String>,
) -> Result<(Listen, Vec<String>), Refusal> {
    let has_asked = programme.sources.iter().any(|source| source.is_asked);
    let takes = programme.sources.iter().zip(&listen.takes);
    let wanted: Vec<&Take> = takes
        .filter(|(source, _)| if has_asked { source.is_asked } else { source.part == Part::Mix })
        .map(|(_, take)| take)
        .collect();
    if wanted.iter().all(|take| silent.contains(&take.id)) {
        let targets: Vec<&str> = wanted.iter().map(|take| take.target.as_str()).collect();
        let message = format!("nothing sounded on {} in {}", targets.join(", "), listen.heard);
        let is_arrangement =
            programme.scene().is_none() && matches!(programme.passage, Passage::Played(_));
        let hint = if is_arrangement {
            " Bars are the Arrangement's; for Session clips give a scene."
        } else {
            ""
        };
        return Err(Refusal::new(Code::NoEvidence, message)
            .then(format!("critique_set finds what silences a track.{hint}")));
    }
    let record = listen.clone();
    edge.takes("keep the takes", move |keeper| {
        keeper.takes.finish(&record, keeper.cap_bytes).map_err(|error| keeper.unwritten(error))
    })
    .await?;
    Ok((listen, silent))
}

fn tag() -> String {
    format!("l{:x}", setwright_journal::unix_time().as_millis())
}

/// The mix as a listen records it, which leaves out what listening itself has added.
pub(crate) fn mixer_state(set: &setwright_set::Set) -> Vec<crate::takes::Strip> {
    mixer::strips(&without_listeners(set.clone()))
}

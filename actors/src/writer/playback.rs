//! `control_playback`. It changes nothing in the document, so it is not planned or journaled, but
//! it takes its turn among the writes and is checked against Live like them.

use std::time::Duration;

use setwright_journal::questions::GetChanges;
use setwright_music::Beats;
use setwright_plan::{Edit, OutcomeKind, Receipt};
use setwright_set::{
    Blocked, Clip, Code, Field, Id, Need, Object, ObjectKind, Place, Refusal, Scope, Set, property,
    same_name,
};

use super::{Job, change_id};
use crate::Edge;
use crate::live_bridge::{BatchEnd, Live, Playback, Snapshot, Stop};

const CONFIRM_PAUSES_MS: [u64; 5] = [0, 10, 40, 100, 200];

/// What a view is asked for by, and Live's name for it.
const VIEWS: [(&str, &str); 5] = [
    ("session", "Session"),
    ("arrangement", "Arranger"),
    ("clip", "Detail/Clip"),
    ("devices", "Detail/DeviceChain"),
    ("browser", "Browser"),
];
/// How far back the journal is searched for mixer values that a launch will move.
const CHANGES_SEARCHED: usize = 200;

pub struct Control {
    pub action: Action,
    pub target: Option<String>,
    pub range: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Play,
    Continue,
    Stop,
    Locate,
    Loop,
    LoopOff,
    Launch,
    StopClips,
    BackToArrangement,
    Select,
    StopRecording,
    ReEnableAutomation,
    Show,
}

impl Job for Control {
    type Done = Receipt;

    async fn run(self, edge: &Edge) -> Receipt {
        self.attempt(edge).await.unwrap_or_else(Receipt::from)
    }
}

impl Control {
    async fn attempt(self, edge: &Edge) -> Result<Receipt, Refusal> {
        let mut scope = Scope::default();
        self.target.iter().for_each(|target| scope.expect(target, false));
        let (playback, before) =
            Live(edge).read_for(scope, |snapshot, _| self.resolve(&snapshot.set)).await?;
        if let Some(what) = disturbance(&playback, &before.set) {
            edge.unless_performing(what).await?;
        }
        edge.checkpoint().await?;
        let id = edge
            .input("a batch id".into(), || format!("play-{:?}", std::time::SystemTime::now()))
            .await;
        let failed = |code, message: String| {
            Ok(Receipt::because(
                OutcomeKind::Failed,
                Refusal::new(code, message).then("get_status shows the transport."),
            ))
        };
        let mut after = match Live(edge).control(&id, &playback, &before).await {
            BatchEnd::Untouched(refusal) => return Err(refusal),
            BatchEnd::Ran { stop: Some(Stop { error, .. }), .. } => {
                return failed(Code::LiveError, format!("Live did not do it: {error}"));
            }
            BatchEnd::Ran { returned, .. } if returned == [false] => {
                return failed(
                    Code::NotVerified,
                    "Live took the call, but does not show that view".to_owned(),
                );
            }
            BatchEnd::Ran { read_back, .. } => read_back.map(|set| *set),
            BatchEnd::Unknown | BatchEnd::Closed(_) => None,
        };
        for pause in CONFIRM_PAUSES_MS {
            if after.as_ref().is_some_and(|set| has_happened(&playback, set)) {
                break;
            }
            edge.pause(Duration::from_millis(pause)).await;
            after = Live(edge).read(&before.scope).await.ok().map(|snapshot| snapshot.set);
            if after.is_none() {
                break;
            }
        }
        let Some(after) = after else {
            let refusal = Refusal::new(Code::NoReply, "Live has not said whether it did it")
                .then("get_status shows the transport.");
            return Ok(Receipt::because(OutcomeKind::Indeterminate, refusal));
        };
        if !has_happened(&playback, &after) {
            return failed(
                Code::NotVerified,
                format!("Live took the call, but does not show it: it is {}", after.transport()),
            );
        }
        let data_source = Some(before.identity.data_source().to_owned());
        let remarks = moved_by_launch(edge, &playback, &before).await;
        Ok(Receipt {
            data_source,
            remarks,
            ..Receipt::new(
                OutcomeKind::Applied,
                format!("{}{}", headline(&playback, &after), after.transport()),
            )
        })
    }

    fn resolve(&self, set: &Set) -> Result<Playback, Blocked> {
        let target = |example: &str| {
            self.target.as_deref().ok_or_else(|| {
                Refusal::invalid("`target` is needed").then(format!("Give it like {example}."))
            })
        };
        let in_song = |time: Beats| match set.props.number(property::SONG_LENGTH).map(Beats) {
            Some(end) if end.before(time) || time.before(Beats::ZERO) => {
                Err(Refusal::invalid(format!(
                    "Live's playhead and loop must stay between bar 1 and the song's end, {}",
                    set.meter_map().format_position(end)
                )))
            }
            _ => Ok(time),
        };
        let time = |address: &str| -> Result<Beats, Blocked> {
            let at = match set.resolve(address)? {
                setwright_set::Target::Time { at, .. } => Some(at),
                setwright_set::Target::Object(object) => {
                    set.locator(&object.id).map(|locator| locator.time)
                }
                setwright_set::Target::Range { span, .. } => Some(span.start),
                setwright_set::Target::Slot { .. } => None,
            };
            Ok(in_song(at.ok_or_else(|| {
                Refusal::invalid(format!("`{address}` is no position"))
                    .then("Give a bar, as `bar 33`, or a locator.")
            })?)?)
        };
        let of_kind = |kinds: &[ObjectKind], example: &str| -> Result<_, Blocked> {
            let object = set.resolve_object(target(example)?)?;
            let is_on_timeline =
                set.clip(&object.id).is_some_and(|(_, clip)| clip.span().is_some());
            if !kinds.contains(&object.kind) || (is_on_timeline && self.action == Action::Launch) {
                return Err(Refusal::invalid(format!(
                    "this action does not take {}",
                    set.address(&object.id)
                ))
                .then(format!("Give a target like {example}."))
                .into());
            }
            Ok(object)
        };
        Ok(match self.action {
            Action::Play => Playback::Play(self.target.as_deref().map(time).transpose()?),
            Action::Continue => Playback::Continue,
            Action::Stop => Playback::Stop,
            Action::Locate => Playback::Locate(time(target("bar 33")?)?),
            Action::Loop => {
                let range = self.range.as_deref().ok_or_else(|| {
                    Refusal::invalid("`range` is needed").then("Give it like bars 25-32.")
                })?;
                let span = set.meter_map().parse_range(range)?;
                in_song(span.start).and(in_song(span.end))?;
                Playback::Loop(Some(span))
            }
            Action::LoopOff => Playback::Loop(None),
            Action::Launch => {
                let object =
                    of_kind(&[ObjectKind::Clip, ObjectKind::Scene], "scene 2 or Bass/scene 2")?;
                require_launch_state(set)?;
                let unread: Vec<Need> = launched(&object, set)
                    .filter(|clip| !clip.envelopes.is_read())
                    .map(|clip| Need::Notes(clip.id.clone()))
                    .collect();
                if !unread.is_empty() {
                    return Err(Blocked::Needs(unread));
                }
                Playback::Launch(object)
            }
            Action::StopClips => {
                let track = self
                    .target
                    .as_ref()
                    .map(|_| of_kind(&[ObjectKind::Track], "Bass"))
                    .transpose()?;
                require_launch_state(set)?;
                Playback::StopClips(track.map(|track| track.id))
            }
            Action::BackToArrangement => Playback::BackToArrangement,
            Action::StopRecording => Playback::StopRecording,
            Action::ReEnableAutomation => Playback::ReEnableAutomation,
            Action::Show => {
                let wanted = target("arrangement")?;
                let view = VIEWS
                    .iter()
                    .find(|(name, own)| same_name(name, wanted) || same_name(own, wanted));
                Playback::Show(
                    view.ok_or_else(|| {
                        Refusal::not_found(
                            format!("there is no view `{wanted}`"),
                            wanted,
                            VIEWS.map(|(name, _)| name),
                        )
                    })?
                    .1,
                )
            }
            Action::Select => Playback::Select(of_kind(
                &[ObjectKind::Track, ObjectKind::Scene, ObjectKind::Clip, ObjectKind::Device],
                "Bass, scene 2, Bass/scene 2 or Bass/EQ Eight",
            )?),
        })
    }
}

/// What it would do that an agent may not during a performance.
fn disturbance(playback: &Playback, set: &Set) -> Option<&'static str> {
    let sets_tempo = |scene: &Object| {
        set.props_of(scene)
            .is_some_and(|it| it.number(property::SCENE_TEMPO) > Some(0.0) || it.meter().is_some())
    };
    match playback {
        Playback::Stop | Playback::StopRecording => Some("stop the transport or the recording"),
        Playback::StopClips(_) | Playback::BackToArrangement => {
            Some("stop the clips that are playing")
        }
        Playback::Play(Some(_)) | Playback::Locate(_) | Playback::Loop(_) => {
            Some("move the transport or its loop")
        }
        Playback::Play(None) | Playback::Continue | Playback::Launch(_)
            if !set.props.is(property::PLAYING) =>
        {
            Some("start the transport")
        }
        Playback::Launch(scene) if scene.kind == ObjectKind::Scene && sets_tempo(scene) => {
            Some("change the tempo or the meter, as that scene sets it")
        }
        Playback::Launch(object) if launched(object, set).next().is_none() => {
            Some("stop the clips that are playing, as nothing is there to launch")
        }
        _ => None,
    }
}

fn launched<'a>(object: &'a Object, set: &'a Set) -> impl Iterator<Item = &'a Clip> {
    set.clips()
        .map(|(_, clip)| clip)
        .filter(|clip| clip.id == object.id || clip.place == Place::Slot(object.id.clone()))
}

/// Names the values that we set and that the launched clips' envelopes, or the scene, take over.
async fn moved_by_launch(
    edge: &Edge,
    playback: &Playback,
    Snapshot { set, identity, .. }: &Snapshot,
) -> Vec<String> {
    let Playback::Launch(object) = playback else { return Vec::new() };
    let envelopes = launched(object, set)
        .flat_map(|clip| clip.envelopes.seen().iter().map(|envelope| (&clip.id, envelope)));
    let mut moved: Vec<_> = envelopes
        .filter_map(|(clip, envelope)| {
            Some((
                set.automated_field(&envelope.owner, &envelope.parameter)?,
                format!("an envelope of {}", set.address(clip)),
            ))
        })
        .collect();
    if object.kind == ObjectKind::Scene
        && set.value(object, &property::SCENE_TEMPO.into()).and_then(|tempo| tempo.number())
            > Some(0.0)
    {
        moved.push((
            (ObjectKind::Song.with(&Id::song()), property::TEMPO.into()),
            "the scene's own tempo".to_owned(),
        ));
    }
    if moved.is_empty() {
        return Vec::new();
    }
    let changes = edge
        .journal(GetChanges { before: u64::MAX, limit: CHANGES_SEARCHED, with_effects: true })
        .await
        .unwrap_or_default();
    let in_force = || {
        changes.iter().filter(|change| {
            change.run == identity.run && change.reverted_by.is_none() && change.reverts.is_empty()
        })
    };
    let remark = |((object, field), cause): &((Object, Field), String)| {
        let (number, value) = in_force().find_map(|change| {
            change.effects.iter().find_map(|edit| match edit {
                Edit::Set { object: own, field: name, after, .. }
                    if (own, name) == (object, field) =>
                {
                    Some((change.number, after))
                }
                _ => None,
            })
        })?;
        Some(format!(
            "{cause} moves {} {}, which {} set to {}",
            set.address(&object.id),
            set.field_name(field),
            change_id(number),
            set.show_value(object, field, value)
        ))
    };
    moved.iter().filter_map(remark).collect()
}

fn require_launch_state(set: &Set) -> Result<(), Blocked> {
    let is_read = set.tracks.iter().all(|track| track.sends.is_read() && track.clips.is_read());
    if is_read { Ok(()) } else { Err(Blocked::Needs(vec![Need::EveryMixer, Need::EveryClip])) }
}

/// A launch or a stop waits for the next bar, so being queued counts. The batch itself has
/// waited for the other actions.
fn has_happened(playback: &Playback, set: &Set) -> bool {
    let slots = |track: &setwright_set::Track| {
        [property::PLAYING_SLOT, property::FIRED_SLOT]
            .map(|property| track.props.number(property).unwrap_or(-1.0))
    };
    match playback {
        Playback::Launch(object) => set.clips().all(|(track, clip)| match &clip.place {
            Place::Slot(scene) if clip.id == object.id || *scene == object.id => {
                set.scene_index(scene).is_some_and(|index| slots(track).contains(&(index as f64)))
            }
            _ => true,
        }),
        Playback::StopClips(only) => {
            let mut tracks =
                set.tracks.iter().filter(|track| only.as_ref().is_none_or(|id| *id == track.id));
            tracks.all(
                |track| matches!(slots(track), [playing, fired] if playing < 0.0 || fired == -2.0),
            )
        }
        // While it plays, the playhead has run on by the time it is read.
        Playback::Play(Some(time)) | Playback::Locate(time) => set
            .props
            .number(property::PLAYHEAD)
            .is_some_and(|now| (-1e-3..8.0).contains(&(now - time.0))),
        _ => true,
    }
}

fn headline(playback: &Playback, set: &Set) -> String {
    match playback {
        Playback::Launch(object) => format!("launched {}; ", set.address(&object.id)),
        Playback::Select(object) => format!("selected {}; ", set.address(&object.id)),
        Playback::Show(view) => format!("showing {view}; "),
        Playback::ReEnableAutomation => "automation plays again; ".to_owned(),
        Playback::StopClips(_) => "clips stop at the next launch point; ".to_owned(),
        _ => String::new(),
    }
}

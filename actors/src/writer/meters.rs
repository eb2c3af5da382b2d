//! Whether a write made during playback has silenced a track that was sounding.

use std::collections::BTreeSet;
use std::time::Duration;

use setwright_plan::{Edit, OutcomeKind, Plan, Receipt, Thing};
use setwright_set::units::Unit;
use setwright_set::{Id, Need, Scope, Set, Value, property};

use crate::Edge;
use crate::live_bridge::Live;

/// The momentary meters. `output_meter_level` holds its peak for a second.
const CHANNELS: [&str; 2] = ["output_meter_left", "output_meter_right"];
/// About -62 dBFS.
const SILENT: f64 = 0.1;
const POLL: Duration = Duration::from_millis(80);
/// Longer than the level is held, so that a part that showed before would show again.
const POLLS: u32 = 15;

#[derive(Default)]
pub struct Watch {
    /// The tracks that a plan bears on and that were sounding, each with its level.
    sounding: Vec<(Id, f64)>,
    /// Those that it takes a Session clip from.
    bereft: Vec<Id>,
}

impl Watch {
    pub async fn begin(edge: &Edge, plan: &Plan, set: &Set) -> Watch {
        if !set.props.is(property::PLAYING) {
            return Watch::default();
        }
        let is_solo = |edit: &Edit| matches!(edit, Edit::Set { field, .. } if *field == property::SOLO.into());
        let touched = plan
            .edits
            .iter()
            .flat_map(|edit| edit.holders().into_iter().cloned().chain([edit.object().id]));
        let tracks: BTreeSet<&Id> = match plan.edits.iter().any(is_solo) {
            true => set.main().map(|main| &main.id).into_iter().collect(),
            false => touched.filter_map(|id| Some(&set.track_of(&id)?.id)).collect(),
        };
        let mut scope = Scope::default();
        tracks.iter().for_each(|id| {
            scope.add(&Need::Member((*id).clone(), property::METER.member.to_owned()))
        });
        let read = if tracks.is_empty() { None } else { Live(edge).read(&scope).await.ok() };
        let level = |id: &Id| {
            Some((
                id.clone(),
                read.as_ref()?
                    .set
                    .member(id, property::METER.member)?
                    .number()
                    .filter(|level| *level > SILENT)?,
            ))
        };
        let bereft = plan.edits.iter().filter_map(|edit| match edit {
            Edit::Remove { thing: Thing::Clip { track, clip } } if clip.span().is_none() => {
                Some(track.clone())
            }
            _ => None,
        });
        Watch { sounding: tracks.into_iter().filter_map(level).collect(), bereft: bereft.collect() }
    }

    pub async fn report(mut self, edge: &Edge, receipt: &mut Receipt) {
        let (OutcomeKind::Applied, Some(change)) = (receipt.outcome.kind, receipt.change.clone())
        else {
            return;
        };
        let mut scope = Scope::default();
        scope.members.extend(
            self.sounding
                .iter()
                .flat_map(|(id, _)| CHANNELS.map(|channel| (id.clone(), channel.to_owned()))),
        );
        let mut set = Set::default();
        for _ in 0..POLLS {
            if self.sounding.is_empty() {
                return;
            }
            edge.pause(POLL).await;
            let Some(now) = Live(edge)
                .read(&scope)
                .await
                .ok()
                .filter(|now| now.set.props.is(property::PLAYING))
            else {
                return;
            };
            set = now.set;
            // A track that has lost its audio output has no meters to read.
            let is_silent = |id: &Id| {
                CHANNELS.iter().all(|channel| {
                    set.member(id, channel).and_then(Value::number).unwrap_or_default() <= SILENT
                })
            };
            self.sounding.retain(|(id, _)| set.track(id).is_some() && is_silent(id));
        }
        for (id, level) in &self.sounding {
            let (track, level, seconds) = (
                set.address(id),
                Unit::Meter.format(&Value::Float(*level)),
                (POLL * POLLS).as_secs_f64(),
            );
            receipt.outcome.side_effects.push(format!("{track} has gone silent: its meter showed {level} before, and nothing in the {seconds} s since"));
        }
        let bereft = self.sounding.iter().map(|(id, _)| id).filter(|id| self.bereft.contains(id));
        let clips = clips_to_launch(edge, bereft.collect()).await;
        receipt.outcome.next_step = match &clips[..] {
            _ if self.sounding.is_empty() => return,
            [] => Some(format!(
                "If that was not meant, revert_change with change {change} takes it back."
            )),
            _ => Some(format!(
                "The clip that played is gone. To go on, control_playback with action launch and target {}.",
                clips.join(", then ")
            )),
        };
    }
}

/// For each track, its clip in the scene that most other tracks are playing.
async fn clips_to_launch(edge: &Edge, tracks: Vec<&Id>) -> Vec<String> {
    if tracks.is_empty() {
        return Vec::new();
    }
    let Ok(now) = Live(edge).read(&Scope::overview()).await else { return Vec::new() };
    let set = &now.set;
    let players = |index: usize| {
        let slots = set.tracks.iter().filter_map(|it| it.props.number(property::PLAYING_SLOT));
        slots.filter(|slot| *slot == index as f64).count()
    };
    let clip = |id: &Id| {
        let (track, scenes) = (set.track(id)?, set.scenes.iter().enumerate());
        let clips = scenes.filter_map(|(index, it)| Some((players(index), track.slot(&it.id)?)));
        let (_, clip) = clips.filter(|(count, _)| *count > 0).max_by_key(|(count, _)| *count)?;
        Some(set.address(&clip.id))
    };
    tracks.into_iter().filter_map(clip).collect()
}

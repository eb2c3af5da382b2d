//! What is played to hear a set.

use serde::{Deserialize, Serialize};
use setwright_music::{Beats, Span};
use setwright_plan::{Edit, Origin, Plan, Thing};
use setwright_set::{Code, Id, ObjectKind, Refusal, Set, property};

use crate::moves::heard::Place;

const USUAL_BARS: i64 = 8;
/// A song this short is heard whole.
const SHORT_BARS: i64 = 16;
const MOST_BARS: i64 = 2048;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stretch {
    Bars(Span),
    Scene(Id),
    /// Whatever is playing.
    Moment,
}

impl Stretch {
    /// `last` is the one that was last listened to. `set` must have every clip.
    pub fn choose(
        set: &Set,
        range: Option<&str>,
        place: Place,
        last: Option<Stretch>,
    ) -> Result<Stretch, Refusal> {
        let empty = || {
            Refusal::new(Code::NoEvidence, "the set has no clips, so there is nothing to hear")
                .then("Write or load some music first.")
        };
        match range {
            Some(range) => set.meter_map().parse_range(range).map(Stretch::Bars).or_else(|error| {
                match set.resolve_object(range) {
                    Ok(object) if object.kind == ObjectKind::Scene => Ok(Stretch::Scene(object.id)),
                    _ => Err(Refusal::from(error)
                        .at("range")
                        .then("Give bars, as `bars 25-32`, or a scene.")),
                }
            }),
            None if set.clips().next().is_none() => Err(empty()),
            None if place == Place::Anywhere && set.props.is(property::PLAYING) => {
                Ok(Stretch::Moment)
            }
            None => last
                .or_else(|| fullest_bars(set, place))
                .or_else(|| fullest_scene(set))
                .ok_or_else(empty),
        }
    }

    /// Where a plan first writes notes or puts a clip, for as long as that takes to come round.
    pub fn of_plan(plan: &Plan, set: &Set) -> Option<Stretch> {
        let clip = plan.edits.iter().find_map(|edit| match edit {
            Edit::Add { thing: Thing::Clip { clip, .. }, origin: Origin::New } => Some(clip),
            Edit::Notes { clip, .. } => set.clip(clip).map(|(_, clip)| clip),
            _ => None,
        })?;
        let meters = set.meter_map();
        Some(match &clip.place {
            setwright_set::Place::Slot(scene) => Stretch::Scene(scene.clone()),
            setwright_set::Place::Timeline(span) => {
                let first = meters.bar_at(span.start);
                let end = meters.bars(span.end.min(span.start + clip.region.body.length())).ceil()
                    as i64
                    + 1;
                Stretch::Bars(Span::new(
                    meters.bar_start(first),
                    meters.bar_start(end.min(first + USUAL_BARS)),
                ))
            }
        })
    }

    /// As `listen` takes it.
    pub fn range(&self, set: &Set) -> Option<String> {
        match self {
            Stretch::Bars(span) => Some(set.meter_map().format_range(*span)),
            Stretch::Scene(id) => Some(id.to_string()),
            Stretch::Moment => None,
        }
    }
}

fn fullest_bars(set: &Set, place: Place) -> Option<Stretch> {
    let meters = set.meter_map();
    let heard = set.clips().filter(|(track, clip)| {
        !track.props.is(property::MUTE) && !clip.props.is(property::CLIP_MUTE)
    });
    let spans: Vec<Span> = heard.filter_map(|(_, clip)| clip.span()).collect();
    let first = meters.bar_at(spans.iter().map(|span| span.start).reduce(Beats::min)?);
    let end = (meters.bars(spans.iter().map(|span| span.end).reduce(Beats::max)?).ceil() as i64
        + 1)
    .min(first + MOST_BARS);
    let bars = |from: i64, to: i64| {
        Span::new(meters.bar_start(from.max(first)), meters.bar_start(to.min(end)))
    };
    if end - first <= SHORT_BARS {
        return Some(Stretch::Bars(bars(first, end)));
    }
    let filled = |bar: &i64| {
        let window = bars(*bar, bar + USUAL_BARS);
        spans
            .iter()
            .map(|it| (it.end.min(window.end) - it.start.max(window.start)).0.max(0.0))
            .sum::<f64>()
    };
    let starts = (first..end).step_by(USUAL_BARS as usize / 2).collect::<Vec<_>>();
    let start = starts.into_iter().rev().max_by(|a, b| filled(a).total_cmp(&filled(b)))?;
    let from = match place {
        Place::Anywhere | Place::Passage => start,
        Place::Approach => start - USUAL_BARS,
        Place::Boundary => start - USUAL_BARS / 2,
    };
    Some(Stretch::Bars(bars(from, from.max(first) + USUAL_BARS)))
}

fn fullest_scene(set: &Set) -> Option<Stretch> {
    let counted =
        set.scenes.iter().rev().map(|it| {
            (set.tracks.iter().filter(|track| track.slot(&it.id).is_some()).count(), &it.id)
        });
    counted
        .max_by_key(|(count, _)| *count)
        .filter(|(count, _)| *count > 0)
        .map(|(_, id)| Stretch::Scene(id.clone()))
}

//! Automation: a Session clip's envelopes, and samples of a track's lanes.

use serde::{Deserialize, Serialize};
use setwright_music::{Beats, Span};

use crate::{Clip, Field, Id, Object, Property, Set};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    /// The track, device or chain that has the parameter.
    pub owner: Id,
    pub parameter: Automated,
    /// In order of time. Two at one time make a step.
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Automated {
    /// The track's send to this return.
    Send(Id),
    /// The path to the parameter from its owner, in Live's API.
    Member(String),
}

/// Time, raw value, and the handles of the curve that leaves it, if that is not straight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point(pub Beats, pub f64, pub Option<[f64; 4]>);

/// Asks for a parameter's value at some times of the Arrangement. Live shows a lane in no other
/// way than by moving the playhead, so this needs playback stopped and takes 0.1 s for each time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaneProbe {
    pub owner: Id,
    pub parameter: Automated,
    pub times: Vec<Beats>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub samples: Envelope,
    pub is_automated: bool,
    pub is_overridden: bool,
}

impl LaneProbe {
    /// Just inside and outside both ends of a span, and off the beat between them.
    pub fn over(owner: &Id, parameter: &Automated, span: Span, inner: usize) -> LaneProbe {
        let share = |index: usize| (index as f64 + 0.382) / inner as f64;
        let between = (0..inner).map(|index| span.start + Beats(span.length().0 * share(index)));
        let [start, end] =
            [span.start, span.end].map(|edge| [edge - LaneProbe::EDGE, edge + LaneProbe::EDGE]);
        let times =
            start.into_iter().chain(between).chain(end).filter(|time| time.0 >= 0.0).collect();
        LaneProbe { owner: owner.clone(), parameter: parameter.clone(), times }
    }

    pub const EDGE: Beats = Beats(1.0 / 1024.0);
}

impl Clip {
    /// Without points if it has none for this parameter.
    pub fn envelope(&self, owner: &Id, parameter: &Automated) -> Envelope {
        let own = self.envelopes.seen().iter().find(|envelope| envelope.moves(owner, parameter));
        own.cloned().unwrap_or_else(|| Envelope {
            owner: owner.clone(),
            parameter: parameter.clone(),
            points: Vec::new(),
        })
    }
}

impl Set {
    pub fn lane(&self, probe: &LaneProbe) -> Option<&Lane> {
        self.lanes.iter().find(|(asked, _)| asked == probe).map(|(_, lane)| lane)
    }

    /// The value that automation moves, where that was read.
    pub fn automated_field(&self, owner: &Id, parameter: &Automated) -> Option<(Object, Field)> {
        let object = self.object(owner)?;
        let member = match parameter {
            Automated::Send(to) => return Some((object, Field::Send(to.clone()))),
            Automated::Member(member) => member,
        };
        let is_it = |property: &&Property| property.member.strip_suffix(".value") == Some(member);
        let field = match Property::of(self.owner(&object)).find(is_it) {
            Some(property) => property.into(),
            None => {
                let index: usize = member.strip_prefix("parameters.")?.parse().ok()?;
                let name = self.device(owner)?.parameters.seen().get(index)?.name.clone();
                Field::Parameter { index, name }
            }
        };
        Some((object, field))
    }

    /// Such as `volume` or `Auto Filter/Frequency`.
    pub fn automated_name(&self, owner: &Id, parameter: &Automated) -> String {
        let name = match (self.automated_field(owner, parameter), parameter) {
            (Some((_, field)), _) => self.field_name(&field),
            (None, Automated::Send(to)) => format!("send to {to}"),
            (None, Automated::Member(member)) => {
                match member
                    .strip_prefix("parameters.")
                    .and_then(|index| index.parse::<usize>().ok())
                {
                    Some(index) => format!("parameter {}", index + 1),
                    None => member.trim_start_matches("mixer_device.").replace('_', " "),
                }
            }
        };
        match self.track_of(owner).filter(|track| &track.id != owner) {
            Some(track) => {
                let below = self.address(owner).split_off(self.address(&track.id).len() + 1);
                format!("{below}/{name}")
            }
            None => name,
        }
    }
}

impl Envelope {
    pub fn moves(&self, owner: &Id, parameter: &Automated) -> bool {
        (&self.owner, &self.parameter) == (owner, parameter)
    }

    pub fn with_points(&self, points: Vec<Point>) -> Envelope {
        Envelope { owner: self.owner.clone(), parameter: self.parameter.clone(), points }
    }

    /// The same, allowing for `self` being a staircase with steps up to `stair` long.
    pub fn follows(&self, wanted: &Envelope, span: Span, stair: Beats) -> bool {
        wanted.midpoints(span).into_iter().all(|time| {
            let edges = [-stair.0, 0.0, stair.0].map(|offset| wanted.value_at(time.0 + offset));
            let first = wanted.points.partition_point(|point| point.0 < time - stair);
            let corners = wanted.points[first..].iter().take_while(|point| point.0 <= time + stair);
            let near = edges.into_iter().chain(corners.map(|point| point.1));
            let (low, high) = near
                .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
            let slack = 1e-4 * high.abs().max(1.0);
            (low - slack..=high + slack).contains(&self.value_at(time.0))
        })
    }

    /// The middle of each straight stretch within a span: where its value is beyond doubt.
    pub fn midpoints(&self, span: Span) -> Vec<Beats> {
        let inside = self.points.iter().filter(|point| span.contains(point.0));
        let mut corners = vec![(
            span.start,
            self.points.iter().rfind(|point| point.0 < span.start).and_then(|point| point.2),
        )];
        corners.extend(inside.map(|point| (point.0, point.2)).chain([(span.end, None)]));
        let straight = corners
            .windows(2)
            .filter(|pair| pair[0].1.is_none() && (pair[1].0 - pair[0].0).0 > 1e-3);
        straight.map(|pair| Beats((pair[0].0.0 + pair[1].0.0) / 2.0)).collect()
    }

    /// Whether the two move one parameter in one way, over a stretch of the clip.
    pub fn plays_like(&self, other: &Envelope, span: Span) -> bool {
        let curves = |envelope: &Envelope| {
            envelope.points.iter().filter_map(|point| point.2).collect::<Vec<_>>()
        };
        let inside = self
            .points
            .iter()
            .chain(&other.points)
            .map(|point| point.0)
            .filter(|time| span.contains(*time));
        let mut times: Vec<f64> = inside.chain([span.start, span.end]).map(|time| time.0).collect();
        times.sort_by(f64::total_cmp);
        // Sampling finds a step's time only to within a sliver of a beat.
        let stretches = times.windows(2).filter(|pair| pair[1] - pair[0] > 1e-3);
        let mut probes = stretches
            .flat_map(|pair| [0.25, 0.75].map(|share| pair[0] + (pair[1] - pair[0]) * share));
        (&self.owner, &self.parameter) == (&other.owner, &other.parameter)
            && curves(self) == curves(other)
            && probes.all(|time| {
                (self.value_at(time) - other.value_at(time)).abs()
                    <= 1e-4 * self.value_at(time).abs().max(1.0)
            })
    }

    /// The same from end to end; having no points is like nothing else.
    pub fn is_like(&self, other: &Envelope) -> bool {
        let times = || self.points.iter().chain(&other.points).map(|point| point.0);
        let span = Span::new(
            times().fold(Beats::ZERO, Beats::min) - Beats(1.0),
            times().fold(Beats::ZERO, Beats::max) + Beats(1.0),
        );
        self.points.is_empty() == other.points.is_empty() && self.plays_like(other, span)
    }

    /// The points of a span, from its first value to its last.
    pub fn within(&self, span: Span) -> Vec<Point> {
        let inner = self.points.iter().filter(|point| span.start < point.0 && point.0 < span.end);
        let curve =
            self.points.iter().rfind(|point| point.0 == span.start).and_then(|point| point.2);
        let first = Point(span.start, self.value_at(span.start.0), curve);
        [first]
            .into_iter()
            .chain(inner.cloned())
            .chain([Point(span.end, self.value_before(span.end.0), None)])
            .collect()
    }

    /// With another's values over a span, and its own on both sides.
    pub fn spliced(&self, other: &Envelope, span: Span) -> Envelope {
        let mut points: Vec<Point> =
            self.points.iter().filter(|point| point.0 < span.start).cloned().collect();
        points.push(Point(span.start, self.value_before(span.start.0), None));
        points.extend(other.within(span));
        points.push(Point(span.end, self.value_at(span.end.0), None));
        points.extend(self.points.iter().filter(|point| point.0 > span.end).cloned());
        points.dedup_by(|later, earlier| later == earlier);
        self.with_points(points)
    }

    /// The value that arrives at a time, before any step there.
    pub fn value_before(&self, time: f64) -> f64 {
        self.points
            .iter()
            .find(|point| point.0.0 == time)
            .map_or_else(|| self.value_at(time), |point| point.1)
    }

    pub fn has_ramps(&self) -> bool {
        self.points.windows(2).any(|pair| pair[0].0.before(pair[1].0) && pair[0].1 != pair[1].1)
    }

    /// Curves count as straight lines. At a step it is the later value.
    pub fn value_at(&self, time: f64) -> f64 {
        let next = self.points.partition_point(|point| point.0.0 <= time);
        match (next.checked_sub(1).map(|index| &self.points[index]), self.points.get(next)) {
            (Some(left), Some(right)) => {
                left.1 + (right.1 - left.1) * (time - left.0.0) / (right.0.0 - left.0.0)
            }
            (Some(only), None) | (None, Some(only)) => only.1,
            (None, None) => 0.0,
        }
    }
}

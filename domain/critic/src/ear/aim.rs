//! What a change should improve and must not harm, and whether it did.

use std::fmt;

use serde::{Deserialize, Serialize};
use setwright_dsp::sketch::{Gauge, Hearing, Measure};

use super::Latitude;

/// Two hearings of one thing are never taken to agree more closely than this.
const LEAST_NOISE: f64 = 0.1;
/// What a mix without headroom may still gain in peak.
const PEAK_SLACK_DB: f64 = 0.7;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub goals: Vec<Goal>,
    pub guards: Vec<Guard>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub gauge: Gauge,
    /// Negative for less.
    pub by: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    pub gauge: Gauge,
    /// Nothing where there is no limit.
    pub may_fall: Option<f64>,
    pub may_rise: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub measure: String,
    pub is_goal: bool,
    pub wants_less: bool,
    pub unit: String,
    pub before: f64,
    /// These three are changes from `before`.
    pub predicted: Option<f64>,
    pub measured: Option<f64>,
    pub noise: Option<f64>,
    /// The goal moved its way by more than the noise, or the guard held.
    pub is_met: Option<bool>,
    /// `before`, as it is shown.
    pub shown: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub readings: Vec<Reading>,
    /// What should happen to the level of each of the mix's eight bands.
    #[serde(default)]
    pub predicted_bands_db: Vec<f64>,
}

impl Aim {
    pub fn of(gauge: Gauge, by: f64) -> Aim {
        Aim::default().and(gauge, by)
    }

    pub fn and(mut self, gauge: Gauge, by: f64) -> Aim {
        self.goals.push(Goal { gauge, by });
        self
    }

    pub fn keeping(self, gauge: Gauge, within: f64) -> Aim {
        self.guard(gauge, Some(within), Some(within))
    }

    pub fn not_lowering(self, gauge: Gauge, beyond: f64) -> Aim {
        self.guard(gauge, Some(beyond), None)
    }

    pub fn not_raising(self, gauge: Gauge, beyond: f64) -> Aim {
        self.guard(gauge, None, Some(beyond))
    }

    /// Every change has this guard.
    pub fn without_clipping(self, hearing: &Hearing) -> Aim {
        let peak = Measure::Peak.of_mix();
        let headroom = -peak.read(hearing).unwrap_or_default();
        self.not_raising(peak, headroom.max(PEAK_SLACK_DB))
    }

    fn guard(mut self, gauge: Gauge, may_fall: Option<f64>, may_rise: Option<f64>) -> Aim {
        self.guards.push(Guard { gauge, may_fall, may_rise });
        self
    }

    /// The goals' and then the guards'.
    pub fn gauges(&self) -> impl Iterator<Item = &Gauge> {
        self.goals.iter().map(|goal| &goal.gauge).chain(self.guards.iter().map(|it| &it.gauge))
    }

    pub fn read(&self, hearing: &Hearing) -> Vec<Option<f64>> {
        self.gauges().map(|gauge| gauge.read(hearing)).collect()
    }

    /// Nothing is measured yet.
    pub fn forecast(
        &self,
        hearing: &Hearing,
        predicted: &[Option<f64>],
        latitude: &Latitude,
    ) -> Verdict {
        let reading = |(index, gauge): (usize, &Gauge)| {
            let before = gauge.read(hearing);
            Reading {
                measure: gauge.describe(&|id| latitude.name(id), &hearing.bars()),
                is_goal: index < self.goals.len(),
                wants_less: self.goals.get(index).is_some_and(|goal| goal.by < 0.0),
                unit: gauge.unit().to_owned(),
                before: hundredths(before.unwrap_or_default()),
                predicted: predicted.get(index).copied().flatten().map(hundredths),
                measured: None,
                noise: None,
                is_met: None,
                shown: before.map_or("unknown".to_owned(), |value| gauge.show(value)),
            }
        };
        Verdict {
            readings: self.gauges().enumerate().map(reading).collect(),
            predicted_bands_db: Vec::new(),
        }
    }

    /// `noise` says how far a gauge moves when nothing is changed.
    pub fn judge(
        &self,
        mut verdict: Verdict,
        [before, after]: [&Hearing; 2],
        noise: impl Fn(&Gauge) -> f64,
    ) -> Verdict {
        for (index, (reading, gauge)) in verdict.readings.iter_mut().zip(self.gauges()).enumerate()
        {
            let noise = noise(gauge).max(LEAST_NOISE);
            let change = gauge.read(after).zip(gauge.read(before)).map(|(is, was)| is - was);
            let is_met = |change: f64| match self.goals.get(index) {
                Some(goal) => change * goal.by.signum() > noise,
                None => self.guards[index - self.goals.len()].holds(change, 1.0, noise),
            };
            (reading.measured, reading.noise) = (change.map(hundredths), Some(hundredths(noise)));
            reading.is_met = Some(change.map_or(!reading.is_goal, is_met));
        }
        verdict
    }
}

impl Guard {
    /// Within this share of its limits, and a little more.
    pub(super) fn holds(&self, change: f64, share: f64, slack: f64) -> bool {
        let is_within =
            |limit: Option<f64>, by: f64| limit.is_none_or(|it| by <= it * share + slack);
        is_within(self.may_fall, -change) && is_within(self.may_rise, change)
    }
}

impl Verdict {
    pub fn has_moved(&self) -> bool {
        self.missed(true).next().is_none()
    }

    pub fn is_harmless(&self) -> bool {
        self.missed(false).next().is_none()
    }

    /// Why the change is not worth keeping, if it is not.
    pub fn objection(&self) -> Option<String> {
        let goals = self
            .missed(true)
            .map(|it| format!("{} did not move its way by more than the noise", it.measure));
        let guards = self.missed(false).map(|it| format!("{} was not kept", it.measure));
        Some(goals.chain(guards).collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty())
    }

    fn missed(&self, is_goal: bool) -> impl Iterator<Item = &Reading> {
        self.readings.iter().filter(move |it| it.is_goal == is_goal && it.is_met == Some(false))
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = if self.is_goal { "goal" } else { "protected" };
        write!(f, "{role}: {}, from {}", self.measure, self.shown)?;
        let figures = [("predicted", self.predicted), ("measured", self.measured)];
        for (label, change) in figures.into_iter().filter_map(|(label, it)| Some((label, it?))) {
            write!(f, ", {label} {:+.1} {}", (change * 10.0).round() / 10.0 + 0.0, self.unit)?;
        }
        self.noise.filter(|_| self.is_goal).map_or(Ok(()), |noise| write!(f, " (noise {noise:.1})"))
    }
}

pub(super) fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

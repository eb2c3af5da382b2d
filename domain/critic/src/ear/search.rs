//! The smallest change that is predicted to meet an aim.

use serde::{Deserialize, Serialize};
use setwright_dsp::bands::BANDS;
use setwright_dsp::sketch::{
    Compression, Effect, Filter, Gauge, Hearing, Measure, Shape, Treatment,
};

use super::aim::hundredths;
use super::options::{size, way_of};
use super::{Aim, Latitude, Verdict};
use crate::{counted, listed};

/// A prediction may use this much of a guard's limit. The rest is for its own error.
const GUARD_SHARE: f64 = 0.75;
/// A change that gets less of the way is not worth making.
const LEAST_PROGRESS: f64 = 0.3;
/// What a further step must add.
const LEAST_GAIN: f64 = 0.08;

/// Each option is one step, which may take several treatments.
pub struct Attempt {
    pub aim: Aim,
    pub options: Vec<Vec<Treatment>>,
    pub most_steps: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub aim: Aim,
    pub treatments: Vec<Treatment>,
    /// The change of each of the aim's gauges.
    pub predicted: Vec<Option<f64>>,
    pub candidates: usize,
}

struct Candidate {
    treatments: Vec<Treatment>,
    changes: Vec<Option<f64>>,
    /// From 0 to 1, and the least that any one goal has.
    progress: f64,
    least: f64,
}

impl Attempt {
    pub fn new(aim: Aim, options: impl IntoIterator<Item = Vec<Treatment>>) -> Attempt {
        Attempt { aim, options: options.into_iter().collect(), most_steps: 3 }
    }

    pub fn in_one_step(self) -> Attempt {
        Attempt { most_steps: 1, ..self }
    }

    /// Takes the smallest step that gets there; failing that, the one that gets furthest, and goes
    /// on from it. An error says why nothing helps.
    pub fn search(mut self, hearing: &Hearing, latitude: &Latitude) -> Result<Proposal, String> {
        self.options.iter_mut().for_each(|option| option.retain(|each| latitude.allows(each)));
        self.options.retain(|option| !option.is_empty());
        self.aim = self.aim.without_clipping(hearing);
        let before = self.aim.read(hearing);
        if before[..self.aim.goals.len()].contains(&None) {
            return Err("what it would improve cannot be measured in these bars".to_owned());
        }
        let is_blind = |option: &&Vec<Treatment>| {
            option.iter().any(|it| matches!(it.effect, Effect::Saturate(..)))
        };
        if let Some(treatments) = self.options.iter().find(is_blind).cloned() {
            return Ok(Proposal {
                aim: self.aim,
                treatments,
                predicted: Vec::new(),
                candidates: 1,
            });
        }
        let (mut best, mut candidates): (Option<Candidate>, usize) = (None, 0);
        for _ in 0..self.most_steps {
            let taken = best.as_ref().map_or(&[][..], |best| &best.treatments);
            let fresh = self
                .options
                .iter()
                .filter(|it| !it.iter().any(|new| taken.iter().any(|old| clashes(old, new))));
            let tried: Vec<_> = fresh
                .map(|option| self.evaluate([taken, option].concat(), hearing, &before))
                .collect();
            candidates += tried.len();
            let worth = |it: &Candidate| match it.least >= 1.0 {
                true => 2.0 + 1.0 / (1.0 + size(&it.treatments)),
                false => it.progress - size(&it.treatments) / 200.0,
            };
            let so_far = best.as_ref().map_or(0.0, |best| best.progress);
            let better = tried.into_iter().flatten().filter(|it| it.progress > so_far + LEAST_GAIN);
            let Some(next) = better.max_by(|a, b| worth(a).total_cmp(&worth(b))) else { break };
            if best.insert(next).least >= 1.0 - LEAST_GAIN {
                break;
            }
        }
        match best.filter(|best| best.least >= LEAST_PROGRESS) {
            Some(Candidate { treatments, changes, .. }) => {
                Ok(Proposal { aim: self.aim, treatments, predicted: changes, candidates })
            }
            None if candidates == 0 => {
                Err("no track that may be changed lends itself to it".to_owned())
            }
            None => Err(format!(
                "none of {candidates} candidates is predicted to help without harming what is protected"
            )),
        }
    }

    /// Nothing if a guard would give way.
    fn evaluate(
        &self,
        treatments: Vec<Treatment>,
        hearing: &Hearing,
        before: &[Option<f64>],
    ) -> Option<Candidate> {
        let after = self.aim.read(&hearing.after(&treatments));
        let changes: Vec<Option<f64>> =
            after.iter().zip(before).map(|(is, was)| Some((*is)? - (*was)?)).collect();
        let (of_goals, of_guards) = changes.split_at(self.aim.goals.len());
        let holds = self
            .aim
            .guards
            .iter()
            .zip(of_guards)
            .all(|(guard, by)| by.is_none_or(|by| guard.holds(by, GUARD_SHARE, 0.0)));
        let shares = self
            .aim
            .goals
            .iter()
            .zip(of_goals)
            .map(|(goal, by)| (by.unwrap_or(0.0) / goal.by).min(1.0));
        let (progress, least) =
            (shares.clone().sum::<f64>() / of_goals.len() as f64, shares.fold(1.0, f64::min));
        holds.then_some(Candidate { treatments, changes, progress, least })
    }
}

/// A track gets one thing of each kind, but may get several bands of EQ.
fn clashes(old: &Treatment, new: &Treatment) -> bool {
    old.track == new.track
        && match (&old.effect, &new.effect) {
            (Effect::Eq(a), Effect::Eq(b)) => {
                a.shape == b.shape && (a.hz / b.hz).log2().abs() < 0.9
            }
            (Effect::Ride(a, _), Effect::Ride(b, _)) => a.start < b.end && b.start < a.end,
            (a, b) => way_of(a) == way_of(b),
        }
}

impl Proposal {
    pub fn forecast(&self, hearing: &Hearing, latitude: &Latitude) -> Verdict {
        let mut verdict = self.aim.forecast(hearing, &self.predicted, latitude);
        let after = hearing.after(&self.treatments);
        let change = |gauge: Gauge| Some(hundredths(gauge.read(&after)? - gauge.read(hearing)?));
        let bands = BANDS.map(|(_, thirds)| Measure::Level(thirds).of_mix()).into_iter();
        verdict.predicted_bands_db =
            bands.filter(|_| !self.predicted.is_empty()).filter_map(change).collect();
        verdict
    }

    /// In a line, with what it should do to the first goal.
    pub fn describe(&self, latitude: &Latitude) -> String {
        let step = |each: &Treatment| {
            let what = match &each.effect {
                Effect::Gain(db) => format!("{db:+} dB"),
                Effect::Pan(to) => {
                    format!("pan to {:.0}{}", (to * 50.0).abs(), if *to < 0.0 { 'L' } else { 'R' })
                }
                Effect::Eq(Filter { shape: Shape::Bell, hz, db, .. }) => {
                    format!("EQ {db:+} dB at {hz} Hz")
                }
                Effect::Eq(Filter { shape: Shape::HighShelf, hz, db, .. }) => {
                    format!("EQ {db:+} dB over {hz} Hz")
                }
                Effect::Eq(Filter { shape: Shape::LowShelf, hz, db, .. }) => {
                    format!("EQ {db:+} dB under {hz} Hz")
                }
                Effect::Eq(Filter { hz, .. }) => format!("a cut-off at {hz} Hz"),
                Effect::Width(by) => format!("width {:.0}%", by * 100.0),
                Effect::MonoBass => "mono bass".to_owned(),
                Effect::InvertRight => "invert the right side".to_owned(),
                Effect::InvertBoth => "invert the polarity".to_owned(),
                Effect::Compress(Compression { key: Some((key, _)), .. }) => {
                    format!("duck under {}", latitude.name(key))
                }
                Effect::Compress(it) if it.expands() => "expand the hits".to_owned(),
                Effect::Compress(it) => {
                    format!("compress {}:1 with an attack of {} ms", it.ratio, it.attack_ms)
                }
                Effect::Saturate(drive, _) => format!("saturate by {drive} dB"),
                Effect::Reverb(db) => format!("reverb at {db} dB"),
                Effect::Ride(bars, None) => format!("rest for {}", counted(bars.len(), "bar")),
                Effect::Ride(bars, Some(db)) => {
                    format!("{db:+} dB for {}", counted(bars.len(), "bar"))
                }
                Effect::Carry { from, .. } => {
                    format!("carry {} across", counted(from.len(), "bar"))
                }
            };
            format!("{} {what}", latitude.name(&each.track))
        };
        let mut steps: Vec<String> = self.treatments.iter().map(step).collect();
        steps.dedup();
        let forecast = self.predicted.first().copied().flatten().zip(self.aim.goals.first());
        let forecast =
            forecast.map(|(by, goal)| format!(" (predicted {by:+.1} {})", goal.gauge.unit()));
        format!("{}{}", listed(&steps, 6), forecast.unwrap_or_default())
    }
}

//! What the critics that listen have in common.

use serde::{Deserialize, Serialize};
use setwright_dsp::FrequencyRange;
use setwright_dsp::reference::Comparison;
use setwright_dsp::sketch::{Gauge, Hearing, Source, Thirds, Treatment};
use setwright_set::{Id, Set};

use super::{Aim, Attempt, Cast, Latitude, Proposal, Stretch, mix, reference, requests, sound};
use crate::finding::{Finding, Kind, Rank, severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Focus {
    Mix,
    Sound,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The most severe first.
    pub faults: Vec<Fault>,
    /// What was measured, whether or not it is wrong.
    pub readings: Vec<String>,
    pub not_checked: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub kind: Kind,
    /// The ids of those concerned, the culprit first; none for the mix.
    pub tracks: Vec<String>,
    pub evidence: String,
    pub severity: f64,
    pub hz: Option<FrequencyRange>,
    /// Or why there is none.
    pub remedy: Result<Proposal, String>,
}

pub(super) struct Exam<'a> {
    pub hearing: &'a Hearing,
    pub latitude: &'a Latitude,
    pub cast: Cast<'a>,
    pub found: Diagnosis,
}

/// A fault before its remedy has been looked for.
pub(super) struct Suspicion<'a> {
    pub kind: Kind,
    pub tracks: Vec<&'a Source>,
    pub thirds: Option<Thirds>,
    pub evidence: String,
    /// How far past its limit the measurement lies.
    pub excess_db: f64,
}

/// `reference` is what the mix was compared with, by name.
pub fn diagnose(
    hearing: &Hearing,
    latitude: &Latitude,
    focus: Focus,
    reference: Option<(&str, &Comparison)>,
) -> Diagnosis {
    let mut exam =
        Exam { hearing, latitude, cast: Cast::of(hearing, latitude), found: Diagnosis::default() };
    match (focus, reference) {
        (Focus::Sound, _) => sound::examine(&mut exam),
        (Focus::Mix, None) => mix::examine(&mut exam, true),
        (Focus::Mix, Some((name, comparison))) => {
            reference::examine(&mut exam, name, comparison);
            mix::examine(&mut exam, false);
        }
    }
    exam.found.faults.sort_by(|a, b| b.severity.total_cmp(&a.severity));
    exam.found
}

impl Exam<'_> {
    pub fn read(&self, gauge: Gauge) -> f64 {
        gauge.read(self.hearing).unwrap_or_default()
    }

    pub fn name(&self, source: &Source) -> String {
        self.latitude.name(&source.id)
    }

    pub fn report(&mut self, suspicion: Suspicion, attempt: Attempt) {
        let Suspicion { kind, tracks, thirds, evidence, excess_db } = suspicion;
        self.found.faults.push(Fault {
            kind,
            tracks: tracks.iter().map(|source| source.id.clone()).collect(),
            evidence,
            severity: severity(excess_db, 4.0),
            hz: thirds.as_ref().map(FrequencyRange::of_thirds),
            remedy: attempt.search(self.hearing, self.latitude),
        });
    }

    /// For a remedy that works through something which is not modelled.
    pub fn report_blind(&mut self, suspicion: Suspicion, aim: Aim, treatments: Vec<Treatment>) {
        self.report(suspicion, Attempt::new(aim.clone(), []));
        if let Some(fault) = self
            .found
            .faults
            .last_mut()
            .filter(|_| treatments.iter().all(|it| self.latitude.allows(it)))
        {
            fault.remedy = Ok(Proposal { aim, treatments, predicted: Vec::new(), candidates: 1 });
        }
    }

    /// Whether a fault that was found already has this track as its cause.
    pub fn blames(&self, source: &Source) -> bool {
        self.found.faults.iter().any(|fault| fault.tracks.first() == Some(&source.id))
    }
}

impl Fault {
    /// `heard` says which bars.
    pub fn finding(
        &self,
        set: &Set,
        latitude: &Latitude,
        stretch: &Stretch,
        heard: &str,
    ) -> Finding {
        let target = self.tracks.first().map_or("main".to_owned(), |id| latitude.name(id));
        let planned = self.remedy.as_ref().map_err(String::clone).and_then(|remedy| {
            let planned = requests(set, &remedy.treatments, stretch, false);
            Ok((remedy, planned.map_err(|blocked| blocked.unmet(set).message)?))
        });
        let fix = planned.as_ref().map_or_else(
            |why| format!("none is offered: {why}"),
            |(remedy, _)| remedy.describe(latitude),
        );
        Finding {
            range: Some(heard.to_owned()),
            severity: Some(self.severity),
            hz: self.hz,
            tracks: self.tracks.iter().map(Id::new).collect(),
            remedy: planned.as_ref().ok().map(|(remedy, _)| (*remedy).clone()),
            requests: planned.map(|(_, requests)| requests).unwrap_or_default(),
            ..Finding::new(self.kind, Rank::Measured, target, self.evidence.clone(), fix)
        }
    }
}

//! What an analysis has to work with: the home, results of earlier work, and a line to its caller.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use setwright_dsp::Measurement;
use setwright_dsp::musical::Fingerprint;
use setwright_dsp::sketch::Hearing;
use setwright_set::{Code, Refusal};

use crate::Edge;

const BETWEEN_REPORTS: Duration = Duration::from_millis(500);

pub struct Bench {
    pub home: PathBuf,
    pub(super) caches: Arc<Caches>,
    edge: Option<Edge>,
    last_report: Mutex<Option<Instant>>,
}

/// They also let a job that was cut short carry on when it is asked for again.
#[derive(Default)]
pub(super) struct Caches {
    pub measurements: Cache<Arc<Measurement>, 256>,
    pub hearings: Cache<Arc<Hearing>, 4>,
    pub fingerprints: Cache<Option<Fingerprint>, 4096>,
}

/// What was found in the last `KEPT` files, for as long as each stays unchanged.
pub(super) struct Cache<T, const KEPT: usize>(Mutex<VecDeque<(Stamp, T)>>);

type Stamp = (u64, SystemTime, PathBuf);

impl Bench {
    pub(super) fn new(home: &Path, caches: Arc<Caches>, edge: Option<Edge>) -> Bench {
        Bench { home: home.to_owned(), caches, edge, last_report: Mutex::default() }
    }

    /// For a long job of another actor's.
    pub(crate) fn for_call(home: &Path, edge: Edge) -> Bench {
        Bench::new(home, Arc::default(), Some(edge))
    }

    /// For a command that runs without an engine.
    pub fn alone(home: &Path) -> Bench {
        Bench::new(home, Arc::default(), None)
    }

    /// An error once the job is cancelled.
    pub fn check(&self) -> Result<(), Refusal> {
        match self.edge.as_ref().is_some_and(Edge::is_cancelled) {
            true => Err(Refusal::new(Code::Cancelled, "the analysis was cancelled")),
            false => Ok(()),
        }
    }

    /// Reports progress, at most twice a second, and checks.
    pub fn tell(&self, stage: impl std::fmt::Display) -> Result<(), Refusal> {
        let Some(edge) = &self.edge else { return Ok(()) };
        let mut last = self.last_report.lock().unwrap_or_else(PoisonError::into_inner);
        if last.is_none_or(|last| last.elapsed() > BETWEEN_REPORTS) {
            *last = Some(Instant::now());
            edge.progress(&stage.to_string());
        }
        self.check()
    }
}

impl<T, const KEPT: usize> Default for Cache<T, KEPT> {
    fn default() -> Self {
        Cache(Mutex::default())
    }
}

impl<T: Clone, const KEPT: usize> Cache<T, KEPT> {
    pub fn get_or(
        &self,
        path: &Path,
        find: impl FnOnce() -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let stamp = path.metadata().and_then(|of| Ok((of.len(), of.modified()?, path.to_owned())));
        let Ok(stamp) = stamp else { return find() };
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = entries().iter().find(|(known, _)| *known == stamp) {
            return Ok(known.clone());
        }
        let found = find()?;
        let mut entries = entries();
        entries.push_front((stamp, found.clone()));
        entries.truncate(KEPT);
        Ok(found)
    }
}

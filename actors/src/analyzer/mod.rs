//! The Analyzer actor: reads audio files and takes, on worker threads behind a bounded queue.

mod bench;
mod download;
mod files;
mod hearing;
mod levels;
mod likeness;
mod measure;
pub mod pack;
mod profiles;
mod stems;
mod tracks;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Sender;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use setwright_set::{Code, Refusal};
use tokio::sync::oneshot;

pub use bench::Bench;
pub use download::is_url;
pub use files::hear_start;
pub use hearing::{Diagnose, HearBars, Judge, JudgeBranch, RecentListens, SearchMove, SetHeard};
pub use levels::LatestLevels;
pub use likeness::RankByLikeness;
pub use measure::{CheckReference, Heard, Length, Measure, Measured, Referenced};
pub use profiles::{BuildProfile, ListProfiles, ReadProfile, SavedProfile};
pub use stems::{CheckStems, CheckedStems, PlannedStem};
pub use tracks::{Between, MaskingMap, TrackLevel};

use crate::Edge;
use crate::bus::{BusError, Serve, Service};
use bench::Caches;

/// Two, so that one long job holds up no other; few, since Live needs the processor more.
const WORKERS: usize = 2;
/// A client that hears nothing for a minute takes the engine for dead.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// Work for the Analyzer. The request and its answer are all that is recorded.
pub trait Analysis: Serialize + Send + 'static {
    const NAME: &'static str;
    type Answer: Serialize + DeserializeOwned + Send + 'static;

    fn run(self, bench: &Bench) -> Result<Self::Answer, Refusal>;
}

pub struct Analyze<A> {
    pub edge: Edge,
    pub analysis: A,
}

pub struct Analyzer {
    home: PathBuf,
    /// The workers end when this is dropped and the queue is empty.
    queue: Sender<Box<dyn FnOnce() + Send>>,
    caches: Arc<Caches>,
}

impl Analyzer {
    pub fn new(home: &Path) -> Analyzer {
        let (queue, jobs) = crossbeam_channel::bounded::<Box<dyn FnOnce() + Send>>(Self::CAPACITY);
        for jobs in [(); WORKERS].map(|()| jobs.clone()) {
            std::thread::spawn(move || jobs.into_iter().for_each(|job| job()));
        }
        Analyzer { home: home.to_owned(), queue, caches: Arc::default() }
    }
}

impl Service for Analyzer {
    const NAME: &'static str = "Analyzer";
    const CAPACITY: usize = 16;
    const IS_SERIAL: bool = false;
}

impl<A: Analysis> Serve<Analyze<A>> for Analyzer {
    type Reply = Result<A::Answer, Refusal>;

    fn serve(
        &mut self,
        Analyze { edge, analysis }: Analyze<A>,
    ) -> LocalBoxFuture<'static, Self::Reply> {
        let bench = Bench::new(&self.home, Arc::clone(&self.caches), Some(edge.clone()));
        let (reply, mut answer) = oneshot::channel();
        let span = tracing::Span::current();
        let job = move || {
            // A panic costs this job its answer, and leaves the worker and the other jobs alone.
            let run = || span.in_scope(|| bench.check().and_then(|()| analysis.run(&bench)));
            if let Ok(answer) = catch_unwind(AssertUnwindSafe(run)) {
                let _ = reply.send(answer);
            }
        };
        let queued = self.queue.try_send(Box::new(job)).map_err(|_| BusError::Busy(Self::NAME));
        async move {
            queued?;
            loop {
                match tokio::time::timeout(HEARTBEAT, &mut answer).await {
                    Ok(answer) => return answer.unwrap_or_else(|_| Err(crashed())),
                    Err(_) => edge.progress("still analysing"),
                }
            }
        }
        .boxed_local()
    }
}

fn crashed() -> Refusal {
    Refusal::new(Code::Internal, "the analysis crashed")
        .then("This is a fault in Setwright; engine.log in its home has the cause.")
}

#[cfg(test)]
mod tests {
    use futures_util::future::{join, join_all};

    use super::*;
    use crate::Actors;

    #[derive(Serialize)]
    enum Chore {
        Finish,
        Panic,
        RunUntilCancelled,
    }

    impl Analysis for Chore {
        const NAME: &'static str = "chore";
        type Answer = ();

        fn run(self, bench: &Bench) -> Result<(), Refusal> {
            match self {
                Chore::Finish => Ok(()),
                Chore::Panic => panic!("on purpose"),
                Chore::RunUntilCancelled => loop {
                    bench.check()?;
                    std::thread::sleep(Duration::from_millis(1));
                },
            }
        }
    }

    fn with_actors(test: impl AsyncFnOnce(&dyn Fn() -> Edge)) {
        let home = tempfile::tempdir().unwrap();
        actix::System::new().block_on(async {
            let actors = Actors::start(home.path(), 1 << 20);
            test(&|| Edge::engine("test".to_owned(), actors.clone(), None)).await;
        });
    }

    #[test]
    fn workers_outlive_the_jobs_that_panic() {
        with_actors(async |edge| {
            for _ in 0..=WORKERS {
                assert_eq!(edge().analyze(Chore::Panic).await, Err(crashed()));
            }
            assert_eq!(edge().analyze(Chore::Finish).await, Ok(()));
        });
    }

    #[test]
    fn a_full_queue_is_busy_and_cancel_empties_it() {
        with_actors(async |edge| {
            let endless = async |_| edge().analyze(Chore::RunUntilCancelled).await;
            let (ended, ()) = join(join_all((0..Analyzer::CAPACITY).map(endless)), async {
                assert_eq!(edge().analyze(Chore::Finish).await.unwrap_err().code, Code::Busy);
                assert_eq!(edge().cancel_jobs().await.len(), Analyzer::CAPACITY);
            })
            .await;
            assert!(ended.into_iter().all(|each| each.unwrap_err().code == Code::Cancelled));
            assert_eq!(edge().analyze(Chore::Finish).await, Ok(()));
            assert!(edge().cancel_jobs().await.is_empty());
        });
    }
}

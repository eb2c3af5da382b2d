//! The bus, supervision and the actors.
//!
//! Requests go one way only: front, then ExperimentRunner, then Writer, Critic or Memory, then
//! AtlasIndex or Analyzer, then LiveBridge or Journal. A cycle would let the bounded queues deadlock.

pub mod analyzer;
pub mod archive;
pub mod atlas;
pub mod bus;
pub mod critic;
pub mod disk;
pub mod edge;
pub mod experiments;
pub mod jobs;
pub mod journal;
pub mod listen;
pub mod live_bridge;
pub mod looks;
pub mod memory;
pub mod performance;
mod sabotage;
pub mod saved;
pub mod takes;
pub mod tape;
pub mod trial;
pub mod writer;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use actix::Arbiter;

pub use edge::Edge;

use analyzer::Analyzer;
use atlas::AtlasIndex;
use bus::{Gauge, Mailbox};
use critic::Critic;
use experiments::ExperimentRunner;
use jobs::Jobs;
use journal::JournalKeeper;
use listen::{Floor, TakeKeeper};
use live_bridge::LiveBridge;
use memory::MemoryKeeper;
use performance::Performance;
use writer::Writer;

/// The engine's actors, as their callers see them.
#[derive(Clone)]
pub struct Actors {
    pub bridge: Mailbox<LiveBridge>,
    pub journal: Mailbox<JournalKeeper>,
    pub writer: Mailbox<Writer>,
    pub critic: Mailbox<Critic>,
    pub atlas: Mailbox<AtlasIndex>,
    pub analyzer: Mailbox<Analyzer>,
    pub jobs: Jobs,
    pub takes: Mailbox<TakeKeeper>,
    pub memory: Mailbox<MemoryKeeper>,
    pub experiments: Mailbox<ExperimentRunner>,
    pub floor: Floor,
    pub performance: Performance,
    /// An experiment has run since the journal was last asked whether one left a branch on trial.
    pub may_be_on_trial: Arc<AtomicBool>,
}

impl Actors {
    /// Must be called inside an actix system. Those that block get a thread of their own.
    pub fn start(home: &Path, log_cap_bytes: u64) -> Actors {
        let [bridge_home, journal_home, atlas_home, analyzer_home] =
            [(); 4].map(|()| home.to_owned());
        let bridge = Mailbox::start(&Arbiter::current(), move || LiveBridge::new(&bridge_home));
        let [takes_home, memory_home] = [(); 2].map(|()| home.to_owned());
        let pondering = Arbiter::new().handle();
        Actors {
            bridge: bridge.clone(),
            atlas: Mailbox::start(&Arbiter::new().handle(), move || {
                AtlasIndex::new(&atlas_home, bridge.clone())
            }),
            journal: Mailbox::start(&Arbiter::new().handle(), move || {
                JournalKeeper::new(&journal_home, log_cap_bytes)
            }),
            takes: Mailbox::start(&Arbiter::new().handle(), move || TakeKeeper::new(&takes_home)),
            floor: Floor::default(),
            writer: Mailbox::start(&Arbiter::current(), || Writer),
            critic: Mailbox::start(&pondering, || Critic),
            memory: Mailbox::start(&pondering, move || MemoryKeeper::new(&memory_home)),
            experiments: Mailbox::start(&Arbiter::current(), || ExperimentRunner),
            performance: Performance::of(home),
            analyzer: Mailbox::start(&Arbiter::current(), move || Analyzer::new(&analyzer_home)),
            jobs: Jobs::default(),
            may_be_on_trial: Arc::new(AtomicBool::new(true)),
        }
    }

    pub fn gauges(&self) -> Vec<Gauge> {
        vec![
            self.bridge.gauge(),
            self.journal.gauge(),
            self.writer.gauge(),
            self.critic.gauge(),
            self.atlas.gauge(),
            self.analyzer.gauge(),
            self.takes.gauge(),
            self.memory.gauge(),
            self.experiments.gauge(),
        ]
    }
}

//! Every actor is held to the same two promises: it survives a panic, and it says when it is full.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use actix::Arbiter;
use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, join, join_all};
use serde_json::json;
use setwright_actors::analyzer::Analyzer;
use setwright_actors::atlas::AtlasIndex;
use setwright_actors::bus::{BusError, Mailbox, Serve};
use setwright_actors::critic::Critic;
use setwright_actors::experiments::ExperimentRunner;
use setwright_actors::journal::JournalKeeper;
use setwright_actors::listen::TakeKeeper;
use setwright_actors::live_bridge::LiveBridge;
use setwright_actors::memory::MemoryKeeper;
use setwright_actors::writer::Writer;
use setwright_actors::{Actors, Edge};
use setwright_journal::Prepared;
use setwright_journal::events::DEFAULT_CAP_BYTES;
use setwright_journal::questions::{GetHead, SavePlans};
use setwright_set::{Code, Refusal};
use tokio::sync::watch;

use super::front::{Call, Front};
use crate::tools::{self, Answer, Context, Status};

#[derive(Clone)]
enum Probe {
    Ping,
    PanicAtOnce,
    PanicLater,
    HoldUntil(watch::Receiver<bool>),
}

macro_rules! probed {
    ($($module:ident: $service:ty = $make:expr;)*) => {$(
        impl Serve<Probe> for $service {
            type Reply = ();

            fn serve(&mut self, probe: Probe) -> LocalBoxFuture<'static, ()> {
                assert!(!matches!(probe, Probe::PanicAtOnce), "on purpose");
                async move {
                    tokio::task::yield_now().await;
                    assert!(!matches!(probe, Probe::PanicLater), "on purpose");
                    if let Probe::HoldUntil(mut released) = probe {
                        released.wait_for(|released| *released).await.unwrap();
                    }
                }
                .boxed_local()
            }
        }

        mod $module {
            use super::*;

            #[test]
            fn restarts_with_fresh_state_and_answers_its_caller() {
                restarts($make);
            }

            #[test]
            fn answers_busy_when_full() {
                is_bounded($make);
            }
        }
    )*};
}

probed! {
    front: Front = |_| Front::default();
    live_bridge: LiveBridge = LiveBridge::new;
    journal: JournalKeeper = |home| JournalKeeper::new(home, DEFAULT_CAP_BYTES);
    take_keeper: TakeKeeper = TakeKeeper::new;
    writer: Writer = |_| Writer;
    memory: MemoryKeeper = MemoryKeeper::new;
    experiment_runner: ExperimentRunner = |_| ExperimentRunner;
    critic: Critic = |_| Critic;
    analyzer: Analyzer = Analyzer::new;
    atlas: AtlasIndex = |home| AtlasIndex::new(home, Actors::start(home, DEFAULT_CAP_BYTES).bridge);
}

fn in_a_home(test: impl AsyncFnOnce(&std::path::Path)) {
    let home = tempfile::tempdir().unwrap();
    actix::System::new().block_on(test(home.path()));
}

fn restarts<S: Serve<Probe, Reply = ()>>(make: fn(&std::path::Path) -> S) {
    in_a_home(async |home| {
        let (home, made) = (home.to_owned(), Arc::new(AtomicUsize::new(0)));
        let counter = Arc::clone(&made);
        let mailbox = Mailbox::start(&Arbiter::current(), move || {
            counter.fetch_add(1, Ordering::Relaxed);
            make(&home)
        });
        for panic in [Probe::PanicAtOnce, Probe::PanicLater] {
            assert_eq!(mailbox.ask(panic).await, Err(BusError::Crashed(S::NAME)));
            assert_eq!(mailbox.ask(Probe::Ping).await, Ok(()));
        }
        let (crashed, queued_behind) =
            join(mailbox.ask(Probe::PanicAtOnce), mailbox.ask(Probe::Ping)).await;
        assert_eq!((crashed.is_err(), queued_behind), (true, Ok(())));
        let gauge = mailbox.gauge();
        assert_eq!((gauge.restarts, gauge.queue_depth, made.load(Ordering::Relaxed)), (3, 0, 4));
    });
}

fn is_bounded<S: Serve<Probe, Reply = ()>>(make: fn(&std::path::Path) -> S) {
    in_a_home(async |home| {
        let home = home.to_owned();
        let mailbox = Mailbox::start(&Arbiter::current(), move || make(&home));
        let (release, released) = watch::channel(false);
        // Callers that give up must not make room for more.
        for _ in 0..S::CAPACITY {
            assert!(mailbox.ask(Probe::HoldUntil(released.clone())).now_or_never().is_none());
        }
        assert_eq!(mailbox.gauge().queue_depth, S::CAPACITY);
        let turned_away = mailbox.ask(Probe::Ping).await.unwrap_err();
        assert_eq!(Refusal::from(turned_away).code, Code::Busy);
        release.send(true).unwrap();
        assert!(
            join_all([(); 3].map(|()| mailbox.ask_patiently(Probe::Ping)))
                .await
                .iter()
                .all(Result::is_ok)
        );
    });
}

async fn call(actors: &Actors, tool: &str) -> Answer {
    let context = Context {
        edge: Edge::engine("test".to_owned(), actors.clone(), None),
        gauges: actors.gauges(),
    };
    let front = Mailbox::start(&Arbiter::current(), Front::default);
    front.ask(Call { context, tool: tool.to_owned(), arguments: json!({}) }).await.unwrap()
}

#[test]
fn the_journal_is_whole_after_its_actor_panics_and_status_counts_the_restart() {
    in_a_home(async |home| {
        let actors = Actors::start(home, DEFAULT_CAP_BYTES);
        let edge = Edge::engine("test".to_owned(), actors.clone(), None);
        let plan = Prepared::default();
        edge.journal(SavePlans(vec![plan])).await.unwrap();
        assert!(actors.journal.ask(Probe::PanicLater).await.is_err());
        assert_eq!(edge.journal(GetHead).await.map(|head| head.next_plan), Ok(2));
        let status = call(&actors, "get_status").await;
        assert!(status.text.contains("Journal 0/128 (1)"), "{}", status.text);
    });
}

#[test]
fn a_crash_during_a_write_is_indeterminate_and_during_a_preview_is_not() {
    let status = |may_have_written| {
        Answer::from(tools::interrupted(BusError::Crashed("Writer"), may_have_written)).status
    };
    assert_eq!([status(true), status(false)], [Status::Indeterminate, Status::NotDone]);
}

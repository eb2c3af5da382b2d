//! What the engine finishes unasked: interrupted listens and experiments, and unsettled writes.

use std::rc::Rc;
use std::sync::atomic::Ordering;

use setwright_actors::experiments::RollBack;
use setwright_actors::journal::Ask;
use setwright_actors::listen::{self, Recover};
use setwright_actors::live_bridge::Exchange;
use setwright_journal::experiments::GetOnTrial;
use setwright_journal::questions::GetHead;
use tracing::Instrument;

use super::{Call, Engine, UPKEEP};
use crate::tools;

impl Engine {
    /// For a listen or an experiment whose engine died, or whose Live stopped answering.
    pub(super) async fn clear_up(&self) {
        let is_idle =
            || !self.actors.floor.is_held() && self.actors.writer.gauge().queue_depth == 0;
        if is_idle() && listen::note_file(&self.home).exists() {
            let (edge, span) = self.begin("listen", None);
            if let Ok(Err(refusal)) = edge.write(Recover).instrument(span).await {
                tracing::debug!(%refusal, "an unfinished listen is not cleared up yet");
            }
        }
        if is_idle()
            && self.actors.may_be_on_trial.swap(false, Ordering::Relaxed)
            && matches!(self.actors.journal.ask(Ask(GetOnTrial)).await, Ok(Ok(Some(_))))
        {
            let (edge, span) = self.begin("run_experiment", None);
            let rolled_back = edge.write(RollBack).instrument(span).await;
            self.actors
                .may_be_on_trial
                .fetch_or(!matches!(rolled_back, Ok(Ok(()))), Ordering::Relaxed);
        }
    }

    /// Asks Live about an unsettled write as soon as it answers again, before it can open another
    /// set and forget.
    pub(super) async fn settle_in_the_background(self: Rc<Engine>) {
        loop {
            tokio::time::sleep(UPKEEP).await;
            self.clear_up().await;
            let is_unsettled = matches!(self.actors.journal.ask(Ask(GetHead)).await, Ok(Ok(head)) if !head.unsettled.is_empty());
            if is_unsettled
                && self.actors.writer.gauge().queue_depth == 0
                && matches!(self.actors.bridge.ask(Exchange::hello()).await, Ok(Ok(_)))
            {
                let (edge, span) = self.begin("list_changes", None);
                let call = Call {
                    context: tools::Context { edge, gauges: Vec::new() },
                    tool: "list_changes".to_owned(),
                    arguments: serde_json::json!({"limit": 1}),
                };
                let _ = self.front.ask(call).instrument(span).await;
            }
        }
    }
}

//! `get_status`: whether Live can be written to, what the producer changed, and the engine's load.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::bus::Gauge;
use setwright_actors::live_bridge::Live;
use setwright_actors::writer::change_id;
use setwright_journal::questions::GetHead;
use setwright_plan::Line;
use setwright_set::{Code, Refusal, Value, property};

use super::history::settled_head;
use super::look::{Since, look};
use super::{Access, Answer, Arguments, Context};
use crate::embedded;

#[derive(Deserialize, JsonSchema)]
pub struct GetStatus {
    /// The handle that a long call gave: waits for that call's answer.
    pub(super) job: Option<String>,
}

#[derive(Default, Serialize)]
struct Report {
    verdict: String,
    /// Why the verdict is not OK, and what to do.
    problem: Option<Refusal>,
    live_version: Option<String>,
    data_source: Option<&'static str>,
    script_is_current: Option<bool>,
    transport: Option<String>,
    selection: Vec<String>,
    /// Nothing when there is no earlier look to compare with.
    producer_changes: Option<Vec<Line>>,
    journal_problem: Option<Refusal>,
    unsettled: Vec<String>,
    performance_mode: bool,
    engine_pid: u32,
    actors: Vec<Gauge>,
}

impl Arguments for GetStatus {
    const NAME: &'static str = "get_status";
    const DESCRIPTION: &'static str = "Whether Live can be written to (verdict OK) or why not; transport and selection; what the producer changed since the last look.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let (edge, gauges) = (&context.edge, context.gauges.clone());
        let (engine_pid, actors, script) = edge
            .input(json!("the engine's figures"), move || {
                (std::process::id(), gauges, embedded::script_digest())
            })
            .await;
        let mut report =
            Report { verdict: "OK".to_owned(), engine_pid, actors, ..Report::default() };
        report.performance_mode = edge.perform(None).await?;
        let mut notes =
            Vec::from_iter(report.performance_mode.then(|| "performance mode is on".to_owned()));
        let identity = match Live(edge).identify().await {
            Ok(identity) => Some(identity),
            Err(error) => {
                let is_verdict = [
                    Code::NoState,
                    Code::UpgradeRequired,
                    Code::ProtocolMismatch,
                    Code::AmbiguousBridge,
                ]
                .contains(&error.refusal.code);
                report.verdict =
                    if is_verdict { error.refusal.code } else { Code::StaleState }.to_string();
                report.problem = Some(error.refusal);
                error.identity.map(|identity| *identity)
            }
        };
        if let Some(identity) = identity {
            (report.live_version, report.data_source) =
                (Some(identity.live.to_string()), Some(identity.data_source()));
            report.script_is_current = Some(identity.script == script);
        }
        match if report.problem.is_none() {
            settled_head(edge).await
        } else {
            edge.journal(GetHead).await
        } {
            Ok(head) => report.unsettled = head.unsettled.into_iter().map(change_id).collect(),
            Err(refusal) => report.journal_problem = Some(refusal),
        }
        if report.problem.is_none() && report.journal_problem.is_none() {
            notes.push(
                report
                    .look(edge)
                    .await
                    .unwrap_or_else(|refusal| format!("the set could not be read: {refusal}")),
            );
        }
        Ok(Answer::done(report.lines(notes), &report))
    }
}

impl Report {
    async fn look(&mut self, edge: &Edge) -> Result<String, Refusal> {
        let (now, since) = look(edge).await?;
        self.transport = Some(now.set.transport());
        for selected in
            [property::SELECTED_TRACK, property::SELECTED_SCENE, property::SELECTED_CLIP]
        {
            if let Some(Value::Object { id }) = now.set.props.get(selected) {
                self.selection.push(now.set.address(id));
            }
        }
        Ok(match since {
            Since::FirstLook => "first look at this set: the next get_status tells what the producer changes from now".to_owned(),
            Since::WriteUnderWay => "a write is under way, so the producer's changes are left for the next get_status".to_owned(),
            Since::Changed(lines) => {
                let summary = if lines.is_empty() { "nothing" } else { "" };
                self.producer_changes = Some(lines);
                format!("changed by the producer since the last look: {summary}")
            }
        })
    }

    fn lines(&self, notes: Vec<String>) -> Vec<String> {
        let mut headline = format!("verdict={}", self.verdict);
        if let (Some(version), Some(source)) = (&self.live_version, self.data_source) {
            headline += &format!(" live_version={version} data_source={source}");
        }
        let mut lines = vec![format!("{headline} engine_pid={}", self.engine_pid)];
        for refusal in self.problem.iter().chain(&self.journal_problem) {
            lines.push(format!(
                "{}: {refusal}. {}",
                refusal.code,
                refusal.next_step.as_deref().unwrap_or_default()
            ));
        }
        if self.script_is_current == Some(false) {
            lines.push("Live is running another version of the script: run `setwright install`, and restart Live if it says so".to_owned());
        }
        if !self.unsettled.is_empty() {
            lines.push(format!("outcome not known yet: {}", self.unsettled.join(", ")));
        }
        let load = |gauge: &Gauge| {
            format!("{} {}/{} ({})", gauge.name, gauge.queue_depth, gauge.capacity, gauge.restarts)
        };
        lines.push(format!(
            "queue depth/capacity (restarts): {}",
            self.actors.iter().map(load).collect::<Vec<_>>().join(", ")
        ));
        lines.extend(
            self.transport
                .iter()
                .map(|transport| format!("{transport}; selected: {}", self.selection.join(", "))),
        );
        lines.extend(notes);
        lines.extend(self.producer_changes.iter().flatten().map(ToString::to_string));
        lines
    }
}

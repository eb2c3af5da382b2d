//! A tool's result, as text for a model or a person and as JSON for a program.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use setwright_picture::Picture;
use setwright_plan::{OutcomeKind, Receipt};
use setwright_set::Refusal;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub status: Status,
    pub text: String,
    pub json: Value,
    /// Drawn by whoever shows it, so that no pixels cross the socket or fill the log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Done, or previewed.
    Done,
    /// Refused, or failed.
    NotDone,
    Indeterminate,
}

impl Answer {
    pub fn done(lines: Vec<String>, json: impl Serialize) -> Answer {
        Answer {
            status: Status::Done,
            text: lines.join("\n"),
            json: serde_json::to_value(json).unwrap_or_default(),
            picture: None,
        }
    }
}

impl From<Refusal> for Answer {
    fn from(refusal: Refusal) -> Answer {
        Receipt::from(refusal).into()
    }
}

impl From<Receipt> for Answer {
    fn from(receipt: Receipt) -> Answer {
        let status = match receipt.outcome.kind {
            OutcomeKind::Previewed | OutcomeKind::Applied => Status::Done,
            OutcomeKind::Refused | OutcomeKind::Failed => Status::NotDone,
            OutcomeKind::Indeterminate => Status::Indeterminate,
        };
        Answer { status, ..Answer::done(receipt_lines(&receipt), &receipt) }
    }
}

/// What needs a decision comes before the list of edits, which may run to another page.
pub fn receipt_lines(receipt: &Receipt) -> Vec<String> {
    let outcome = &receipt.outcome;
    let labelled = [
        ("code", outcome.code.map(|code| code.to_string())),
        ("change", receipt.change.clone()),
        ("plan", receipt.plan.clone()),
    ];
    let headline = labelled
        .into_iter()
        .filter_map(|(label, value)| Some(format!(" {label}={}", value?)))
        .collect::<String>();
    let source = receipt
        .data_source
        .as_ref()
        .map_or(String::new(), |source| format!(" (data_source={source})"));
    let mut lines =
        vec![format!("outcome={}{headline}", outcome.kind), format!("{}{source}", receipt.message)];
    lines.extend(receipt.file.iter().map(|file| format!("file: {file}")));
    lines.extend(outcome.next_step.iter().map(|step| format!("next: {step}")));
    lines.extend(receipt.conflicts.iter().map(|conflict| {
        format!(
            "conflict, left as it is: {}: ours {}; now {}",
            conflict.target, conflict.ours, conflict.theirs
        )
    }));
    lines.extend(outcome.side_effects.iter().map(|effect| format!("side effect: {effect}")));
    if outcome.kind != OutcomeKind::Applied {
        let (grave, slight): (Vec<_>, Vec<_>) =
            receipt.at_risk.iter().partition(|risk| risk.needs_confirmation);
        for risk in grave.into_iter().chain(slight) {
            let losses = if risk.cannot_restore.is_empty() {
                String::new()
            } else {
                format!("; a revert cannot bring back {}", risk.cannot_restore.join("; "))
            };
            lines.push(format!("would go: {}: {}{losses}", risk.target, risk.what));
        }
    }
    lines.extend(receipt.evidence.iter().map(|evidence| format!("evidence for {evidence}")));
    lines.extend(receipt.remarks.iter().map(|remark| format!("note: {remark}")));
    lines.extend(receipt.edits.iter().map(|edit| match outcome.kind {
        OutcomeKind::Previewed | OutcomeKind::Refused => edit.foreseen(),
        _ => edit.to_string(),
    }));
    lines
}

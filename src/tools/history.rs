//! `list_changes`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::live_bridge::Live;
use setwright_actors::writer::{SettleUp, change_id, change_ids};
use setwright_journal::questions::{GetChange, GetChanges, GetChangesTo, GetHead};
use setwright_journal::{Change, Head};
use setwright_plan::{Conflict, Line, Outcome};
use setwright_set::{Code, Refusal, Scope};

use super::answer::receipt_lines;
use super::writes::{given, number};
use super::{Access, Answer, Arguments, Context};

const DEFAULT_LIMIT: usize = 100;
const EDITS_SHOWN: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub struct ListChanges {
    /// One change to show in full, as "c12".
    change: Option<String>,
    /// Only the changes to this track.
    target: Option<String>,
    /// Only those within this long, as "15 min" or "2 h".
    since: Option<String>,
    /// How many; default 100.
    limit: Option<usize>,
    #[expect(dead_code, reason = "the front serves pages before a tool runs")]
    cursor: Option<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: String,
    outcome: &'a Outcome,
    tool: &'a str,
    unix_time: u64,
    message: &'a str,
    file: Option<&'a str>,
    edits: &'a [Line],
    conflicts: &'a [Conflict],
    reverts: Option<String>,
    reverted_by: Option<String>,
}

impl Arguments for ListChanges {
    const NAME: &'static str = "list_changes";
    const DESCRIPTION: &'static str = "The journal, newest first: each change's id for revert_change, how it ended, and its before and after. Settles indeterminate writes.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let edge = &context.edge;
        let head = settled_head(edge).await?;
        if let Some(id) = given(&self.change) {
            let change = edge.journal(GetChange(number(&id, 'c', "change")?)).await?;
            let change = change.ok_or_else(|| {
                Refusal::new(Code::NotFound, format!("there is no change {id}"))
                    .then("Leave `change` out to list them.")
            })?;
            return Ok(Answer::done(
                receipt_lines(&change.receipt),
                json!({"changes": [entry(&change)], "total": head.next_change - 1}),
            ));
        }
        let limit = self.limit.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LIMIT);
        let (track, window) =
            (given(&self.target), given(&self.since).map(|since| seconds(&since)).transpose()?);
        let mut changes = match track.clone() {
            Some(name) => {
                let live = Live(edge).read(&Scope::default()).await.ok();
                let id = live.and_then(|live| live.set.resolve_object(&name).ok()).map(|it| it.id);
                edge.journal(GetChangesTo { id, name, limit }).await?
            }
            None => {
                edge.journal(GetChanges { before: head.next_change, limit, with_effects: false })
                    .await?
            }
        };
        let now = edge.unix_seconds().await;
        changes.retain(|change| {
            window.is_none_or(|window| now.saturating_sub(change.unix_time) <= window)
        });
        let total = head.next_change - 1;
        let mut lines = vec![format!("{} of {total} changes, newest first", changes.len())];
        let shared = changes.iter().filter(|it| it.tracks.len() > 1 && it.reverted_by.is_none());
        let shared: Vec<u64> = shared.filter(|it| it.file.is_none()).map(|it| it.number).collect();
        lines.extend(track.filter(|_| !shared.is_empty()).map(|track| {
            let ids = change_ids(&shared);
            format!("note: other tracks are in {ids} too; revert_change with `target` {track} leaves those")
        }));
        lines.extend(changes.iter().map(|change| line(change, now)));
        Ok(Answer::done(
            lines,
            json!({"changes": changes.iter().map(entry).collect::<Vec<_>>(), "total": total}),
        ))
    }
}

/// The journal's head, after asking Live about any write whose end is not known.
pub async fn settled_head(edge: &Edge) -> Result<Head, Refusal> {
    let head = edge.journal(GetHead).await?;
    if head.unsettled.is_empty() {
        Ok(head)
    } else {
        edge.write(SettleUp).await.unwrap_or(Ok(head))
    }
}

fn entry(change: &Change) -> Entry<'_> {
    Entry {
        id: change_id(change.number),
        outcome: &change.receipt.outcome,
        tool: &change.tool,
        unix_time: change.unix_time,
        message: &change.receipt.message,
        file: change.receipt.file.as_deref(),
        edits: &change.receipt.edits,
        conflicts: &change.receipt.conflicts,
        reverts: (!change.reverts.is_empty()).then(|| change_ids(&change.reverts)),
        reverted_by: change.reverted_by.map(change_id),
    }
}

fn line(change: &Change, now: u64) -> String {
    let receipt = &change.receipt;
    let age = match now.saturating_sub(change.unix_time) {
        0..60 => "just now".to_owned(),
        seconds @ 60..7200 => format!("{} min ago", seconds / 60),
        seconds @ 7200..172_800 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} days ago", seconds / 86_400),
    };
    let mut facts = vec![
        receipt.outcome.kind.to_string(),
        age,
        if change.reverts.is_empty() {
            change.tool.clone()
        } else {
            format!("reverts {}", change_ids(&change.reverts))
        },
    ];
    facts.extend(receipt.file.iter().map(|file| format!("in {file}")));
    facts.extend(change.reverted_by.map(|number| format!("reverted by {}", change_id(number))));
    let mut edits: Vec<String> =
        receipt.edits.iter().take(EDITS_SHOWN).map(ToString::to_string).collect();
    edits.extend(
        receipt
            .edits
            .len()
            .checked_sub(EDITS_SHOWN)
            .filter(|more| *more > 0)
            .map(|more| format!("{more} more")),
    );
    let summary = if edits.is_empty() { receipt.message.clone() } else { edits.join("; ") };
    format!("{} {}: {summary}", change_id(change.number), facts.join(", "))
}

fn seconds(text: &str) -> Result<u64, Refusal> {
    let typed = setwright_music::squeeze(text);
    let (number, unit) = typed.split_at(typed.find(char::is_alphabetic).unwrap_or(typed.len()));
    let size = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("d", 86_400.0)]
        .into_iter()
        .find(|(letter, _)| unit.starts_with(letter));
    match (number.replace(',', ".").parse::<f64>(), size) {
        (Ok(number @ 0.0..), Some((_, size))) => Ok((number * size) as u64),
        _ => Err(Refusal::invalid(format!("`since` cannot be {}", setwright_music::quote(text)))
            .then("Write it like 90 s, 15 min, 2 h or 3 days.")),
    }
}

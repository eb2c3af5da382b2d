//! What the producer changed since the agent last looked: the Set as it was then, with our own
//! changes played onto it, against the Set as it is.

use setwright_actors::live_bridge::{Live, Snapshot};
use setwright_actors::writer::SURFACE;
use setwright_actors::{Edge, looks};
use setwright_journal::Look;
use setwright_journal::questions::{GetChanges, GetHead, GetLook, GetLookedRun, SaveLook};
use setwright_plan::Line;
use setwright_set::Refusal;

pub enum Since {
    FirstLook,
    /// Our own changes could not be told from the producer's.
    WriteUnderWay,
    Changed(Vec<Line>),
}

/// Makes the first read of an open set count as a look. Reading must work without the journal.
pub async fn note_first_look(edge: &Edge, run: &str) {
    if edge.journal(GetLookedRun).await.is_ok_and(|looked| looked.as_deref() != Some(run)) {
        let _ = look(edge).await;
    }
}

pub async fn look(edge: &Edge) -> Result<(Snapshot, Since), Refusal> {
    let head = edge.journal(GetHead).await?;
    let now = Live(edge).read(&looks::scope()).await?;
    if !head.unsettled.is_empty() || edge.journal(GetHead).await?.next_change != head.next_change {
        return Ok((now, Since::WriteUnderWay));
    }
    let run = &now.identity.run;
    let since = match edge.journal(GetLook).await?.filter(|last| &last.run == run) {
        None => Since::FirstLook,
        Some(Look { mut set, next_change, .. }) => {
            let limit = head.next_change.saturating_sub(next_change) as usize;
            let ours = edge
                .journal(GetChanges { before: head.next_change, limit, with_effects: true })
                .await?;
            let ours = || ours.iter().filter(|change| change.tool != SURFACE);
            ours().rev().flat_map(|change| &change.effects).for_each(|edit| edit.apply(&mut set));
            // What Live does by itself in a write, such as routing a new instrument, is in no effect.
            let is_ours = |line: &Line| {
                let mut told = ours().flat_map(|change| &change.receipt.edits);
                told.find(|it| (&it.id, &it.name) == (&line.id, &line.name))
                    .is_some_and(|it| (&it.before, &it.after) == (&line.before, &line.after))
            };
            Since::Changed(
                looks::edits_since(edge, &set, &now.set)
                    .await?
                    .into_iter()
                    .map(|it| it.line)
                    .filter(|line| !is_ours(line))
                    .collect(),
            )
        }
    };
    edge.journal(SaveLook(Look {
        run: run.clone(),
        next_change: head.next_change,
        set: now.set.clone(),
    }))
    .await?;
    Ok((now, since))
}

//! What the front needs of the rest of the engine: the journal, the tools, and names in the set.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use setwright_actors::bus::Mailbox;
use setwright_actors::live_bridge::Live;
use setwright_actors::live_bridge::surface::Way;
use setwright_actors::writer::{Collect, change_id};
use setwright_actors::{Actors, Edge};
use setwright_journal::questions::GetChanges;
use setwright_plan::{Context, Knob, OutcomeKind, knob};
use setwright_set::{Blocked, Code, Refusal, Scope, Value};

use super::Tally;
use super::mapping::{Effect, Mapping, Tie};
use super::order::Button;
use crate::engine::{Call, Front};
use crate::tools::{self, Answer, Status};

const CHANGES_SEARCHED: usize = 200;
const LOSSES_TOLD: usize = 8;
/// How many of the ledger's pages are recorded in one go.
const PAGES_AT_ONCE: usize = 16;

#[derive(Clone)]
pub struct Errands {
    pub actors: Actors,
    pub tools: Mailbox<Front>,
    pub tally: Arc<Tally>,
    /// Makes call ids unique across engines.
    pub prefix: String,
}

impl Errands {
    fn edge(&self) -> Edge {
        self.tally.calls.add();
        Edge::engine(
            format!("{}-s{}", self.prefix, self.tally.calls.get()),
            self.actors.clone(),
            None,
        )
    }

    /// Brings the journal up to date with what surfaces did, unless a listen has the Writer.
    pub async fn record(&self) {
        for _ in 0..PAGES_AT_ONCE {
            let seen = self.tally.edits_seen.get();
            if seen == self.tally.edits_recorded.get() || self.actors.floor.is_held() {
                return;
            }
            match self.edge().write(Collect).await {
                Ok(Ok(true)) => {}
                Ok(Ok(false)) => return self.tally.edits_recorded.reach(seen),
                _ => return,
            }
        }
    }

    /// The gist of the answer.
    pub async fn press(&self, button: Button, may_delete: bool) -> Result<String, String> {
        self.record().await;
        let (tool, arguments) = match button {
            Button::Call { tool, arguments } => (tool, arguments),
            Button::RevertLast => {
                ("revert_change", json!({"change": self.last_change().await?, "apply": true}))
            }
        };
        let mut answer = self.call(tool, arguments).await;
        if answer.json["outcome"]["code"] == json!(Code::NeedsConfirmation) {
            if !may_delete {
                return Err("it would delete, and this sender lacks `may_delete = true` in Setwright's settings".to_owned());
            }
            answer = self.call("apply_plan", json!({"plan": answer.json["plan"]})).await;
        }
        let gist = answer.json["message"]
            .as_str()
            .or(answer.text.lines().next())
            .unwrap_or_default()
            .to_owned();
        let losses = answer.json["outcome"]["side_effects"].as_array().into_iter().flatten();
        let gist =
            losses.filter_map(Json::as_str).take(LOSSES_TOLD).fold(gist, |all, it| all + "; " + it);
        if answer.status == Status::Done { Ok(gist) } else { Err(gist) }
    }

    async fn call(&self, tool: &str, arguments: Json) -> Answer {
        let context = tools::Context { edge: self.edge().for_a_surface(), gauges: Vec::new() };
        let served = self.tools.ask(Call { context, tool: tool.to_owned(), arguments }).await;
        served.unwrap_or_else(|error| tools::interrupted(error, true).into())
    }

    /// Reverts are passed over, so that pressing again goes further back.
    async fn last_change(&self) -> Result<String, String> {
        let newest = GetChanges { before: u64::MAX, limit: CHANGES_SEARCHED, with_effects: true };
        let changes = self.edge().journal(newest).await.map_err(|refusal| refusal.message)?;
        let last = changes.iter().find(|it| {
            let stands =
                it.reverted_by.is_none() && it.receipt.outcome.kind == OutcomeKind::Applied;
            stands && it.reverts.is_empty() && !it.effects.is_empty()
        });
        last.map(|it| change_id(it.number)).ok_or("there is no change to revert".to_owned())
    }

    /// Finds what the controls are tied to: all of them, or those that are still missing.
    pub async fn look_up(&self, mappings: &mut [Mapping], is_all: bool) {
        let effects = mappings.iter_mut().flat_map(|it| &mut it.controls).map(|it| &mut it.effect);
        let ties = effects
            .filter_map(|it| if let Effect::Value(tie) = it { Some(&mut **tie) } else { None });
        let mut ties: Vec<&mut Tie> = ties.filter(|tie| is_all || tie.found.is_err()).collect();
        let mut scope = Scope::default();
        ties.iter().for_each(|tie| scope.expect_value(&tie.target, &tie.parameter));
        if ties.is_empty() {
            return;
        }
        let edge = self.edge();
        let live = Live(&edge);
        let found = live.read_for(scope, |snapshot, found| {
            let context = Context {
                set: &snapshot.set,
                version: snapshot.identity.live,
                id_prefix: "",
                found,
            };
            let (mut all, mut needs) = (Vec::new(), Vec::new());
            for tie in &ties {
                match find(tie, &context) {
                    Ok(found) => all.push(Ok(found)),
                    Err(Blocked::Refused(refusal)) => all.push(Err(refusal.message)),
                    Err(Blocked::Needs(more)) => needs.extend(more),
                }
            }
            if needs.is_empty() { Ok(all) } else { Err(Blocked::Needs(needs)) }
        });
        match found.await {
            Ok((all, _)) => ties.iter_mut().zip(all).for_each(|(tie, found)| tie.found = found),
            Err(refusal) => {
                ties.iter_mut().for_each(|tie| tie.found = Err(refusal.message.clone()))
            }
        }
    }
}

fn find(tie: &Tie, context: &Context) -> Result<(Way, Option<[f64; 2]>), Blocked> {
    let Knob { object, field, ends } =
        knob(&tie.target, &tie.parameter, tie.range.as_ref(), context)?;
    let is_switch = matches!(context.set.value(&object, &field), Some(Value::Bool(_)));
    let way = Way::field(context.set, &object, &field)
        .filter(|way| ends.is_some() || is_switch || way.is_parameter());
    Ok((way.ok_or_else(|| Refusal::invalid(format!("`{}` needs a `range`", tie.parameter)))?, ends))
}

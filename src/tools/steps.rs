//! `apply_plan`: a stored plan, a named move, or several calls as one change.

use std::collections::BTreeSet;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use setwright_actors::Edge;
use setwright_actors::writer::Source;
use setwright_critic::moves::{self, Move};
use setwright_plan::Request;
use setwright_set::{Code, Refusal};

use super::arguments::{MAX_ITEMS, parse};
use super::automation::WriteAutomation;
use super::reshape::ReshapeNotes;
use super::sounds::LoadSound;
use super::writes::{
    Commit, CopyObjects, CreateObjects, DeleteObjects, Requests, SetValues, WriteNotes, given,
    number, write,
};
use super::{Access, Answer, Arguments, Context};

#[derive(Deserialize, JsonSchema)]
pub struct ApplyPlan {
    /// A plan id, as "p7", from a preview, a refusal or critique_set. It is applied without `apply`.
    plan: Option<String>,
    /// Instead of plan: calls to make as one change, each seeing the ones before.
    steps: Option<Vec<Step>>,
    /// Instead of plan: gain_stage (all sources down, balance kept), align_clips (onto the beat; stray gains; fades in a file), drum_buss (EQ, glue, utility) or tidy (names and colours by role).
    r#move: Option<String>,
    /// A move's track or group; default all.
    target: Option<String>,
    /// For align_clips, as "bars 9-16".
    range: Option<String>,
    /// gain_stage: "-6 dB"; default from the last listen. drum_buss: the threshold. align_clips: the reach, "1/32".
    amount: Option<String>,
    #[serde(flatten)]
    commit: Commit,
}

#[derive(Deserialize, JsonSchema)]
struct Step {
    /// An editing tool, as set_values, write_notes or load_sound.
    tool: String,
    /// That tool's arguments, as JSON text.
    arguments: String,
}

impl Arguments for ApplyPlan {
    const NAME: &'static str = "apply_plan";
    const DESCRIPTION: &'static str = "Apply a previewed plan, which also confirms what it destroys; it is refused as STALE if what it touches has changed. Or run a mix chore as a `move`, or several writing calls as one all-or-nothing change.";
    const ACCESS: Access = Access::MayDestroy;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let [target, range, amount] = [&self.target, &self.range, &self.amount].map(given);
        if given(&self.r#move).is_none()
            && [&target, &range, &amount].iter().any(|each| each.is_some())
        {
            return Err(Refusal::invalid("`target`, `range` and `amount` go with a `move`")
                .then("Leave them out."));
        }
        match (given(&self.plan), &self.steps, given(&self.r#move)) {
            (Some(plan), None, None) => {
                let commit = Commit { apply: self.commit.apply.or(Some(true)), ..self.commit };
                write::<Self>(context, Source::Plan(number(&plan, 'p', "plan")?), &commit).await
            }
            (None, Some(steps), None) => as_one_change(context, steps, self.commit).await,
            (None, None, Some(typed)) => {
                let name = typed.trim().to_lowercase().replace([' ', '-'], "_");
                if !moves::NAMES.contains(&name.as_str()) {
                    return Err(Refusal::not_found(
                        format!("there is no move {}", setwright_music::quote(&typed)),
                        &name,
                        moves::NAMES,
                    ));
                }
                write::<Self>(
                    context,
                    Source::Move(Move { name, target, range, amount }),
                    &self.commit,
                )
                .await
            }
            _ => Err(Refusal::invalid("give one of `plan`, `steps` or `move`")),
        }
    }
}

async fn as_one_change(
    context: &Context,
    steps: &[Step],
    mut commit: Commit,
) -> Result<Answer, Refusal> {
    let arguments: Vec<Value> = steps
        .iter()
        .map(|step| {
            serde_json::from_str(&step.arguments)
                .unwrap_or_else(|_| Value::String(step.arguments.clone()))
        })
        .collect();
    let own = arguments
        .iter()
        .filter_map(|each| given(&each.get("set_file")?.as_str().map(str::to_owned)));
    let files: BTreeSet<String> = own.chain(given(&commit.set_file)).collect();
    if files.len() > 1 {
        return Err(Refusal::invalid(
            "one change is made to one set, and these steps name several",
        )
        .then("Give `set_file` once, beside `steps`."));
    }
    commit.set_file = files.into_iter().next();
    let mut all = Vec::new();
    for (index, (step, mut arguments)) in steps.iter().zip(arguments).enumerate() {
        arguments.as_object_mut().into_iter().for_each(|fields| {
            drop(fields.insert("set_file".to_owned(), commit.set_file.clone().into()))
        });
        let requests = step.requests(arguments, &context.edge).await;
        all.push(requests.map_err(|refusal| refusal.at(&format!("step {}", index + 1)))?);
    }
    if all.iter().map(Vec::len).sum::<usize>() > MAX_ITEMS {
        return Err(Refusal::new(
            Code::TooLarge,
            format!("the steps have more than {MAX_ITEMS} items in all"),
        )
        .then("Split the call."));
    }
    write::<ApplyPlan>(context, Source::Steps(all), &commit).await
}

type Reader = for<'a> fn(Value, &'a Edge) -> LocalBoxFuture<'a, Result<Vec<Request>, Refusal>>;

const fn reader<T: Requests>() -> (&'static str, Reader) {
    (T::NAME, |arguments, edge| {
        async move { parse::<T>(arguments)?.requests(edge).await }.boxed_local()
    })
}

const READERS: &[(&str, Reader)] = &[
    reader::<CreateObjects>(),
    reader::<SetValues>(),
    reader::<CopyObjects>(),
    reader::<DeleteObjects>(),
    reader::<WriteNotes>(),
    reader::<ReshapeNotes>(),
    reader::<LoadSound>(),
    reader::<WriteAutomation>(),
];

impl Step {
    async fn requests(&self, arguments: Value, edge: &Edge) -> Result<Vec<Request>, Refusal> {
        let (_, read) = READERS.iter().find(|(name, _)| *name == self.tool).ok_or_else(|| {
            let names: Vec<&str> = READERS.iter().map(|(name, _)| *name).collect();
            Refusal::invalid(format!("`{}` cannot be a step", self.tool))
                .then(format!("Choose from: {}.", names.join(", ")))
        })?;
        read(arguments, edge).await
    }
}

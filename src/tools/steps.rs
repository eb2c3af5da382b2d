//! `apply_plan`: a stored plan, a named move, a technique, or several calls as one change.

use std::collections::BTreeSet;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use setwright_actors::Edge;
use setwright_actors::writer::Source;
use setwright_critic::moves::Move;
use setwright_plan::Request;
use setwright_set::{Code, Refusal};

use super::arguments::{MAX_ITEMS, parse};
use super::automation::WriteAutomation;
use super::reshape::ReshapeNotes;
use super::sounds::LoadSound;
use super::writes::{
    Commit, CopyObjects, CreateObjects, DeleteObjects, Requests, SetValues, WriteNotes, given,
    number, write_as,
};
use super::{Access, Answer, Arguments, Context, moves};

#[derive(Deserialize, JsonSchema)]
pub struct ApplyPlan {
    /// A plan id, as "p7". It is applied without `apply`.
    plan: Option<String>,
    /// Or calls to make as one change, each seeing the ones before.
    steps: Option<Vec<Step>>,
    /// Or a move, as make_punchier, tighten_low_end, make_kick_bass_lock (a sidechain), tidy or gain_stage; a family (mix, arrangement, transition, sound_design) previews its moves. See read_guide "moves".
    r#move: Option<String>,
    /// Or a name saved with remember.
    technique: Option<String>,
    /// Tracks or a group; default all.
    target: Option<String>,
    /// As "bars 9-16".
    range: Option<String>,
    /// As "4 dB" or "150%".
    amount: Option<String>,
    #[serde(flatten)]
    commit: Commit,
}

#[derive(Deserialize, JsonSchema)]
struct Step {
    /// An editing tool.
    tool: String,
    /// As JSON text.
    arguments: String,
}

impl Arguments for ApplyPlan {
    const NAME: &'static str = "apply_plan";
    const DESCRIPTION: &'static str = "Apply a previewed plan, which confirms what it destroys, or several calls as one change. A move listens aloud, finds the smallest change that meets its goal, listens again, and is reverted unless it helped.";
    const ACCESS: Access = Access::MayDestroy;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let edge = &context.edge;
        match self.intent(edge).await? {
            ((_, Intent::Plan(number)), commit) => {
                moves::stored_plan(
                    edge,
                    number,
                    &Commit { apply: commit.apply.or(Some(true)), ..commit },
                )
                .await
            }
            ((subject, Intent::Move(order)), commit) => {
                let own = (subject != order.name).then_some(subject);
                moves::run(edge, order, own, &commit).await
            }
            ((subject, Intent::Steps(steps)), commit) => {
                write_as(edge, &subject, Source::Steps(steps), &commit).await
            }
        }
    }
}

pub enum Intent {
    Plan(u64),
    Move(Move),
    Steps(Vec<Vec<Request>>),
}

impl ApplyPlan {
    /// With what the journal will call it.
    pub async fn intent(mut self, edge: &Edge) -> Result<((String, Intent), Commit), Refusal> {
        let [plan, name, technique, target, range, amount] =
            [&self.plan, &self.r#move, &self.technique, &self.target, &self.range, &self.amount]
                .map(given);
        let order = Move {
            name: name.as_deref().map(moves::spelled).unwrap_or_default(),
            target,
            range,
            amount,
        };
        if name.is_none() && technique.is_none() && order != Move::default() {
            return Err(Refusal::invalid(
                "`target`, `range` and `amount` go with a `move` or a `technique`",
            )
            .then("Leave them out."));
        }
        let intent = match (plan, &self.steps, name, technique) {
            (Some(plan), None, None, None) => {
                (Self::NAME.to_owned(), Intent::Plan(number(&plan, 'p', "plan")?))
            }
            (None, Some(steps), None, None) => (
                Self::NAME.to_owned(),
                Intent::Steps(as_one_change(edge, steps, &mut self.commit).await?),
            ),
            (None, None, Some(_), None) => (order.name.clone(), Intent::Move(order)),
            (None, None, None, Some(name)) => {
                moves::replay(edge, name, order, given(&self.commit.set_file).is_some()).await?
            }
            _ => {
                return Err(Refusal::invalid("give one of `plan`, `steps`, `move` or `technique`"));
            }
        };
        Ok((intent, self.commit))
    }
}

async fn as_one_change(
    edge: &Edge,
    steps: &[Step],
    commit: &mut Commit,
) -> Result<Vec<Vec<Request>>, Refusal> {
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
        let requests = requests(&step.tool, arguments, edge).await;
        all.push(requests.map_err(|refusal| refusal.at(&format!("step {}", index + 1)))?);
    }
    if all.iter().map(Vec::len).sum::<usize>() > MAX_ITEMS {
        return Err(Refusal::new(
            Code::TooLarge,
            format!("the steps have more than {MAX_ITEMS} items in all"),
        )
        .then("Split the call."));
    }
    Ok(all)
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

pub async fn requests(tool: &str, arguments: Value, edge: &Edge) -> Result<Vec<Request>, Refusal> {
    let (_, read) = READERS.iter().find(|(name, _)| *name == tool).ok_or_else(|| {
        let names: Vec<&str> = READERS.iter().map(|(name, _)| *name).collect();
        Refusal::invalid(format!("`{tool}` cannot be a step"))
            .then(format!("Choose from: {}.", names.join(", ")))
    })?;
    read(arguments, edge).await
}

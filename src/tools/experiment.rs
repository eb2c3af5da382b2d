//! `run_experiment`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use setwright_actors::Edge;
use setwright_actors::experiments::{Conducted, Design, Idea, Order, Seed, Wonder, id};
use setwright_actors::writer::{Source, change_id, plan_id};
use setwright_critic::ear::contest::{self, Ranking};
use setwright_critic::moves::heard::Named;
use setwright_critic::moves::{Chore, Move};
use setwright_journal::experiments::{Branch, BranchStatus, Experiment};
use setwright_memory::taste::Taste;
use setwright_memory::way::{self, Profile};
use setwright_plan::{Edit, Plan};
use setwright_set::{Code, Refusal};

use super::answer::receipt_lines;
use super::compose::ComposePart;
use super::writes::{given, interrupted, number};
use super::{Access, Answer, Arguments, Context, arguments, memory, steps, taste};

const MOST_BRANCHES: usize = 8;

#[derive(Deserialize, JsonSchema)]
pub struct RunExperiment {
    action: Action,
    /// As "e2"; default the newest.
    experiment: Option<String>,
    /// For create, or run.
    branches: Option<Vec<Proposed>>,
    /// Instead: finds up to three unlike moves.
    wonder: Option<Temper>,
    /// Wonder prefers the least tried.
    fresh: Option<bool>,
    /// The move that judges all branches, or a word like "punchier".
    goal: Option<String>,
    /// The bars or scene to hear.
    range: Option<String>,
    /// Tracks or clips to leave alone.
    protect: Option<Vec<String>>,
    /// As "A". switch without it restores the set.
    branch: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposed {
    hypothesis: Option<String>,
    r#move: Option<String>,
    /// Or an editing tool, apply_plan, or compose_part, whose variants each become a branch.
    tool: Option<String>,
    /// As JSON text; for a move its target and amount.
    arguments: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Run,
    Compare,
    Switch,
    Commit,
    Discard,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Temper {
    Surgeon,
    Sculptor,
    Alchemist,
}

impl Arguments for RunExperiment {
    const NAME: &'static str = "run_experiment";
    const DESCRIPTION: &'static str = "Try alternatives. run plays the set twice, then each branch, aloud, restoring between, and ranks them at matched loudness. switch auditions one; commit keeps one; discard leaves the set as it was.";
    const ACCESS: Access = Access::Adds;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let edge = &context.edge;
        let which = given(&self.experiment).map(|id| number(&id, 'e', "experiment")).transpose()?;
        let (branch, is_new) =
            (given(&self.branch), self.branches.is_some() || self.wonder.is_some());
        let shapes_one =
            is_new || given(&self.goal).or(given(&self.range)).is_some() || self.protect.is_some();
        let order = match self.action {
            Action::Create | Action::Run if is_new && which.is_none() => {
                Order::Create(Box::new(self.design(edge).await?), self.action == Action::Run)
            }
            _ if shapes_one || self.action == Action::Create => {
                return Err(Refusal::invalid("a new experiment takes `branches` or `wonder`, and only a new one takes `goal`, `range` or `protect`")
                    .then("Give those with create or run, and without `experiment`."));
            }
            Action::Create | Action::Run => Order::Run(which, memory::rules(edge).await.barred),
            Action::Compare => Order::Compare(which),
            Action::Switch => Order::Switch(which, branch),
            Action::Commit => Order::Commit(which, branch),
            Action::Discard => Order::Discard(which, branch),
        };
        Ok(match edge.experiment(order).await {
            Ok(Ok(conducted)) => answer(conducted),
            Ok(Err(receipt)) => (*receipt).into(),
            Err(error) => interrupted(error, self.action != Action::Compare).into(),
        })
    }
}

impl RunExperiment {
    async fn design(&self, edge: &Edge) -> Result<Design, Refusal> {
        let (taste, rules, mut seeds) =
            (taste::learn(edge).await, memory::rules(edge).await, Vec::new());
        for (index, proposed) in self.branches.iter().flatten().enumerate() {
            let ideas =
                proposed.ideas(edge).await.map_err(|it| it.at(&format!("`branches[{index}]`")))?;
            seeds.extend(
                ideas.into_iter().map(|(subject, idea)| {
                    seed(subject, idea, given(&proposed.hypothesis), &taste)
                }),
            );
            if seeds.len() > MOST_BRANCHES {
                return Err(Refusal::new(
                    Code::TooLarge,
                    format!("an experiment has at most {MOST_BRANCHES} branches"),
                )
                .then("Split it."));
            }
        }
        let wonder = self.wonder.map(|temper| {
            let profile = match temper {
                Temper::Surgeon => Profile::Surgeon,
                Temper::Sculptor => Profile::Sculptor,
                Temper::Alchemist => Profile::Alchemist,
            };
            let allowed = profile
                .repertoire(&taste, self.fresh == Some(true))
                .into_iter()
                .filter(|it| !rules.barred.iter().any(|name| name == it.name));
            let order = |it: &Named| Move {
                name: it.name.to_owned(),
                amount: Some(profile.amount().to_string()),
                ..Move::default()
            };
            Wonder(
                allowed
                    .map(|it| seed(it.name.to_owned(), Idea::Move(order(it)), None, &taste))
                    .collect(),
            )
        });
        let goal = given(&self.goal).map(|goal| match way::cued(&goal).first() {
            Some((named, _)) => Ok(named.name.to_owned()),
            None => Err(Refusal::invalid(format!("no measure is known for the goal {}", setwright_music::quote(&goal)))
                .then("Name a move (read_guide \"moves\"), or leave `goal` out and choose by ear. Louder is never a goal.")),
        });
        Ok(Design {
            seeds,
            wonder,
            range: given(&self.range),
            goal: goal.transpose()?,
            protect: self.protect.clone().unwrap_or_default(),
            barred: rules.barred,
        })
    }
}

impl Proposed {
    /// Each with what taste counts it under.
    async fn ideas(&self, edge: &Edge) -> Result<Vec<(String, Idea)>, Refusal> {
        let mut arguments = given(&self.arguments)
            .map_or(json!({}), |text| serde_json::from_str(&text).unwrap_or(Value::String(text)));
        let tool = match (given(&self.r#move), given(&self.tool)) {
            (Some(name), None) if arguments.is_object() => {
                arguments["move"] = json!(name);
                "apply_plan".to_owned()
            }
            (None, Some(tool)) => tool.trim().to_owned(),
            (None, None) if given(&self.hypothesis).is_some() => {
                return Ok(vec![("an idea".to_owned(), Idea::Analytical)]);
            }
            _ => {
                return Err(Refusal::invalid("give a `move`, a `tool`, or only a `hypothesis`")
                    .then("`arguments` is a JSON object."));
            }
        };
        if arguments.get("set_file").is_some_and(|file| !file.is_null()) {
            return Err(Refusal::unsupported(
                "a saved set cannot be played, so it cannot be in an experiment",
            )
            .then("Open it in Live."));
        }
        Ok(match tool.as_str() {
            "compose_part" => {
                let (order, _) = arguments::parse::<ComposePart>(arguments)?.order(edge).await?;
                let variant = |pick| {
                    setwright_compose::Order::Part(setwright_compose::PartOrder {
                        pick: Some(pick),
                        ..order.clone()
                    })
                };
                let picks = 0..order.variants.unwrap_or(1).clamp(1, MOST_BRANCHES + 1);
                picks
                    .map(|pick| {
                        (tool.clone(), Idea::Plan(Source::Compose(Box::new(variant(pick)))))
                    })
                    .collect()
            }
            "apply_plan" => {
                match arguments::parse::<steps::ApplyPlan>(arguments)?.intent(edge).await?.0 {
                    (subject, steps::Intent::Move(order)) if Chore::find(&order.name).is_some() => {
                        vec![(subject, Idea::Plan(Source::Move(order)))]
                    }
                    (_, steps::Intent::Move(Move { range: Some(_), .. })) => {
                        return Err(Refusal::invalid("every branch is heard over the same bars")
                            .then("Give `range` beside `branches`."));
                    }
                    (subject, steps::Intent::Move(order)) => {
                        vec![(subject, Named::called(&order.name).map(|_| Idea::Move(order))?)]
                    }
                    (subject, steps::Intent::Plan(number)) => {
                        vec![(subject, Idea::Plan(Source::Plan(number)))]
                    }
                    (subject, steps::Intent::Steps(steps)) => {
                        vec![(subject, Idea::Plan(Source::Steps(steps)))]
                    }
                }
            }
            _ => vec![(
                tool.clone(),
                Idea::Plan(Source::Steps(vec![steps::requests(&tool, arguments, edge).await?])),
            )],
        })
    }
}

fn seed(subject: String, idea: Idea, hypothesis: Option<String>, taste: &Taste) -> Seed {
    let usual = Named::find(&subject).map_or("no hypothesis was given".to_owned(), |it| {
        format!("{}, keeping {}", it.improves, it.keeps)
    });
    let novelty = match taste.uses(&subject) {
        0 => "new",
        1 | 2 => "tried",
        _ => "familiar",
    };
    Seed {
        idea,
        hypothesis: hypothesis.map_or(usual, |it| it.chars().take(500).collect()),
        subject,
        novelty: novelty.to_owned(),
    }
}

/// By how far into the producer's material it reaches. Every branch can be reverted.
fn risk(plan: &Plan) -> (&'static str, &'static str) {
    let reach = |edit: &Edit| match edit {
        Edit::Set { .. } | Edit::Dial { .. } => 0,
        Edit::Notes { .. } | Edit::Move { .. } | Edit::Remove { .. } => 2,
        _ => 1,
    };
    let risks = [
        ("low", "sets values"),
        ("medium", "adds to the set"),
        ("high", "edits or removes what is there"),
    ];
    risks[plan.edits.iter().map(reach).max().unwrap_or(0)]
}

fn ranking(experiment: &Experiment) -> Option<Ranking> {
    experiment.baseline.as_ref()?;
    let judged: Vec<_> =
        experiment.branches.iter().map(|it| (it.name.as_str(), it.verdict.as_ref())).collect();
    Some(match &experiment.staleness {
        Some(why) => Ranking {
            reason: format!(
                "the comparison is stale, as the set has changed ({why}); that edit is kept, and run measures it afresh"
            ),
            ..Ranking::default()
        },
        None => contest::rank(&judged),
    })
}

fn answer(Conducted { experiment, receipt }: Conducted) -> Answer {
    let (ranking, name) =
        (ranking(&experiment), |place: &usize| experiment.branches[*place].name.as_str());
    let playing = experiment.in_set.as_ref().map(|it| name(&it.branch));
    let mut headline =
        format!("experiment={} branches={}", id(&experiment), experiment.branches.len());
    headline.extend(playing.map(|name| format!(" playing={name}")));
    headline.extend(
        ranking
            .as_ref()
            .and_then(|it| it.winner.as_ref())
            .map(|place| format!(" winner={}", name(place))),
    );
    headline.extend(experiment.data_source.as_ref().map(|source| format!(" data_source={source}")));
    let mut lines = receipt.as_ref().map(receipt_lines).unwrap_or_default();
    lines.insert(lines.len().min(2), headline);
    if receipt.is_none() {
        let heard = experiment.baseline.as_ref().zip(ranking.as_ref());
        lines.push(
            heard
                .map_or("not measured yet: run plays each branch".to_owned(), |((_, bars), it)| {
                    format!("heard {bars}: {}", it.reason)
                }),
        );
        lines.extend(experiment.branches.iter().flat_map(described));
    }
    let branch = |it: &Branch| {
        json!({
            "name": it.name, "status": it.status, "hypothesis": it.hypothesis, "source": it.subject, "novelty": it.novelty,
            "risk": it.plan.as_ref().map(|(_, it)| risk(&it.plan).0), "plan": it.plan.as_ref().map(|(number, _)| plan_id(*number)),
            "previewable": it.plan.is_some(), "readings": it.verdict.as_ref().map(|it| &it.readings),
            "differences": it.differences, "notes": it.notes, "change": it.change.map(change_id),
        })
    };
    let mut answer = receipt.map_or_else(|| Answer::done(Vec::new(), json!({})), Answer::from);
    let Ranking { order, winner, tied, reason } = ranking.unwrap_or_default();
    let own = json!({
        "experiment": id(&experiment), "branches": experiment.branches.iter().map(branch).collect::<Vec<_>>(), "playing": playing,
        "ranking": order.iter().map(name).collect::<Vec<_>>(), "winner": winner.as_ref().map(name),
        "tied": tied.iter().map(name).collect::<Vec<_>>(), "reason": reason, "stale": experiment.staleness,
        "data_source": experiment.data_source,
    });
    for (key, value) in own.as_object().into_iter().flatten() {
        if answer.json.get(key).is_none() {
            answer.json[key] = value.clone();
        }
    }
    Answer { text: lines.join("\n"), ..answer }
}

fn described(branch: &Branch) -> Vec<String> {
    let Branch { name, status, subject, hypothesis, novelty, .. } = branch;
    let labels = match (&branch.plan, &branch.order) {
        (Some((number, prepared)), _) => {
            let (risk, why) = risk(&prepared.plan);
            format!("risk {risk} as it {why}, plan={}", plan_id(*number))
        }
        (_, Some(_)) if *status == BranchStatus::Pending => "planned when it is run".to_owned(),
        _ => "analytical only, with no plan".to_owned(),
    };
    let mut lines = vec![format!("{name} {status}: {subject} ({novelty}, {labels}): {hypothesis}")];
    lines.extend(branch.notes.iter().map(|note| format!("  {note}")));
    let telling = branch
        .verdict
        .iter()
        .flat_map(|it| &it.readings)
        .filter(|it| it.is_goal || it.is_met == Some(false));
    lines.extend(telling.map(|reading| format!("  {reading}")));
    lines.extend(
        (!branch.differences.is_empty())
            .then(|| format!("  against the unchanged set: {}", branch.differences.join(", "))),
    );
    lines
}

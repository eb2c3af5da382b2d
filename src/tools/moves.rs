//! The named moves and the saved techniques of `apply_plan`.

use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::trial::{Report, Tried, TryMove, TryPlan};
use setwright_actors::writer::Source;
use setwright_critic::moves::heard::{FAMILIES, Named};
use setwright_critic::moves::{CHORES, Chore, Move};
use setwright_journal::Prepared;
use setwright_journal::questions::GetPlan;
use setwright_memory::{Part, Technique};
use setwright_plan::{OutcomeKind, Receipt, Request};
use setwright_set::{Code, Loadable, Refusal};

use super::answer::receipt_lines;
use super::critique::CritiqueSet;
use super::memory::rules;
use super::steps::Intent;
use super::writes::{Commit, given, interrupted, write_as};
use super::{Answer, Arguments, chain};

const MOST_EDITS_REPEATED: usize = 12;

pub const GUIDE: &str = "moves";
pub const GUIDE_SUMMARY: &str =
    "The named moves of apply_plan by family, with what each improves and keeps.";

/// As it is spelled in the tables.
pub fn spelled(typed: &str) -> String {
    typed.trim().to_lowercase().replace([' ', '-'], "_")
}

/// A chore, a move, or a family of moves to preview.
pub async fn run(
    edge: &Edge,
    order: Move,
    tool: Option<String>,
    commit: &Commit,
) -> Result<Answer, Refusal> {
    if Chore::find(&order.name).is_some() {
        return write_as(edge, "apply_plan", Source::Move(order), commit).await;
    }
    let family = FAMILIES.into_iter().find(|(family, _)| *family == order.name);
    let rules = rules(edge).await;
    if family.is_none() && rules.barred.contains(&Named::called(&order.name)?.name.to_owned()) {
        return Err(Refusal::invalid(format!(
            "the producer has asked never to have {}",
            order.name
        ))
        .then("recall_memory shows that preference, and remember can forget it."));
    }
    if given(&commit.set_file).is_some() {
        return Err(Refusal::unsupported("this move listens, and a saved set cannot be played")
            .then("Open it in Live, and leave `set_file` out."));
    }
    let attempt = async |order: Move, apply: bool| {
        let (key, tool) =
            (commit.key("apply_plan", &order)?, tool.clone().unwrap_or(order.name.clone()));
        let tried = edge
            .afresh()
            .write(TryMove { order, tool, barred: rules.barred.clone(), apply, key })
            .await;
        Ok::<_, Refusal>(tried.unwrap_or_else(|error| Box::new(interrupted(error, apply)).into()))
    };
    let Some((family, members)) = family else {
        let mut tried = attempt(order, commit.apply == Some(true)).await?;
        tried.receipt.remarks.extend(rules.reminder());
        return Ok(answer(tried));
    };
    if commit.apply == Some(true) {
        return Err(Refusal::invalid(format!("{family} is a family, which can only be previewed"))
            .then("Leave `apply` out, then apply one of its plans."));
    }
    let (mut lines, mut previews) =
        (vec![format!("outcome=previewed family={family}")], Vec::new());
    for each in members.iter().filter(|it| !rules.barred.iter().any(|barred| barred == it.name)) {
        let tried = attempt(Move { name: each.name.to_owned(), ..order.clone() }, false).await?;
        // Without a hearing, none of the others would fare better.
        if tried.receipt.outcome.kind != OutcomeKind::Previewed
            && tried.receipt.outcome.code != Some(Code::Unsupported)
            && !tried.receipt.message.contains("nothing to do")
        {
            return Ok(answer(tried));
        }
        lines.push(
            match (
                &tried.receipt.plan,
                tried.report.as_ref().and_then(|it| it.verdict.readings.first()),
            ) {
                (Some(plan), goal) => format!(
                    "{} [plan={plan}]: {}",
                    each.name,
                    goal.map_or(each.improves.to_owned(), ToString::to_string)
                ),
                (None, _) => tried.receipt.message.clone(),
            },
        );
        previews.push(json!({"move": each.name, "plan": tried.receipt.plan, "message": tried.receipt.message, "trial": tried.report}));
    }
    lines.push("data_source=predicted. apply_plan with a plan applies it, listens again, and reverts it unless it helped.".to_owned());
    let mut answer = Answer::from(Receipt::new(OutcomeKind::Previewed, "nothing was written"));
    (answer.text, answer.json["moves"], answer.json["data_source"]) =
        (lines.join("\n"), json!(previews), json!("predicted"));
    Ok(answer)
}

/// One that promises something to the ear is listened to.
pub async fn stored_plan(edge: &Edge, number: u64, commit: &Commit) -> Result<Answer, Refusal> {
    let saved = edge.journal(GetPlan(number)).await.ok().flatten();
    let trial = (saved.as_ref())
        .and_then(|saved| saved.prepared.trial.clone())
        .filter(|_| commit.apply == Some(true) && given(&commit.set_file).is_none());
    let Some((proposal, stretch)) = trial else {
        let mut answer = write_as(edge, "apply_plan", Source::Plan(number), commit).await?;
        if let Some(text) = saved.and_then(|saved| in_brief(&answer, &saved.prepared)) {
            answer.text = text;
        }
        return Ok(answer);
    };
    let tried = edge
        .write(TryPlan { number, proposal, stretch, key: commit.key("apply_plan", &number)? })
        .await;
    Ok(answer(tried.unwrap_or_else(|error| Box::new(interrupted(error, true)).into())))
}

/// The text of a long plan that was applied, without what its preview has said.
fn in_brief(answer: &Answer, prepared: &Prepared) -> Option<String> {
    let mut receipt: Receipt = serde_json::from_value(answer.json.clone()).ok()?;
    let count = std::mem::take(&mut receipt.edits).len();
    if receipt.outcome.kind != OutcomeKind::Applied || count <= MOST_EDITS_REPEATED {
        return None;
    }
    receipt.evidence.clear();
    // The plans of a critique come without a preview.
    let was_previewed = prepared.tool != CritiqueSet::NAME && !prepared.tool.starts_with("fix ");
    receipt.remarks.retain(|remark| !(was_previewed && prepared.plan.remarks.contains(remark)));
    let change = receipt.change.as_ref()?;
    let mut lines = receipt_lines(&receipt);
    lines.push(format!("{count} edits; list_changes with change {change} lists them"));
    Some(lines.join("\n"))
}

/// With what the journal will call it.
pub async fn replay(
    edge: &Edge,
    name: String,
    order: Move,
    is_saved: bool,
) -> Result<(String, Intent), Refusal> {
    let technique: Technique =
        edge.memory("a technique", move |memory| memory.technique(&name).cloned()).await?;
    if let [Part::Move(name)] = &technique.parts[..] {
        return Ok((technique.subject(), Intent::Move(Move { name: name.clone(), ..order })));
    }
    let target = order.target.ok_or_else(|| {
        let example = if ["pattern", "automation"].contains(&technique.kind()) {
            "Bass/scene 2"
        } else {
            "Bass"
        };
        Refusal::invalid("a technique needs a `target`").then(format!("Give it like {example}."))
    })?;
    if order.amount.is_some() || (order.range.is_some() && technique.kind() != "automation") {
        return Err(Refusal::invalid(format!("a saved {} is replayed as it is", technique.kind()))
            .then("Leave `amount` and `range` out."));
    }
    let track = track_of(&target).to_owned();
    let first_bar =
        order.range.as_ref().unwrap_or(&target).to_lowercase().rsplit_once("bar").and_then(
            |(_, rest)| {
                rest.trim_start_matches(['s', ' '])
                    .split(|letter: char| !letter.is_ascii_digit())
                    .next()?
                    .parse::<i64>()
                    .ok()
            },
        );
    let mut steps = Vec::new();
    for part in technique.parts.iter().cloned().map(|part| part.shifted(first_bar.unwrap_or(1) - 1))
    {
        steps.push(Vec::from_iter(match &part {
            Part::Chain(devices) => {
                let on = if technique.kind() == "chain" { &target } else { &track };
                Some(Request::Load {
                    target: on.clone(),
                    what: Loadable::Chain(chain::remembered(edge, devices, is_saved).await?),
                    placing: None,
                })
            }
            Part::Automation { .. } if first_bar.is_some() => {
                part.request(&technique.name, &track, &track)?
            }
            part => part.request(&technique.name, &target, &track)?,
        }));
    }
    Ok((technique.subject(), Intent::Steps(steps)))
}

/// Up to the first slash that is not in quotes.
fn track_of(address: &str) -> &str {
    let is_outside = |at: &usize| address[..*at].matches('"').count().is_multiple_of(2);
    address
        .match_indices('/')
        .map(|(at, _)| at)
        .find(is_outside)
        .map_or(address, |at| &address[..at])
}

fn answer(Tried { receipt, report }: Tried) -> Answer {
    let mut answer = Answer::from(receipt);
    let Some(report) = report else { return answer };
    let Report { heard, candidates, verdict, .. } = &report;
    let searched = format!(
        "heard {heard}; the smallest of {} predicted to help",
        setwright_critic::counted(*candidates, "candidate")
    );
    let figures = [if *candidates > 1 { searched } else { format!("heard {heard}") }]
        .into_iter()
        .chain(verdict.readings.iter().map(ToString::to_string));
    let mut lines: Vec<String> = answer.text.lines().map(str::to_owned).collect();
    lines.splice(2..2, figures);
    (answer.text, answer.json["trial"]) = (lines.join("\n"), json!(report));
    answer
}

pub fn guide() -> String {
    let mut lines = vec![
        "# moves".to_owned(),
        "apply_plan with `move` listens to every track once (aloud; a listen to the set as it is will do), searches offline, and with `apply` writes, listens again and reverts unless the goal moved by more than the noise and what is protected held. A family's name previews all its moves.".to_owned(),
        "`target`: tracks or a group. `range`: the bars to hear and to change, or a scene; default what is playing, the last listen's, or the fullest bars. `amount`: \"150%\" of the usual, or how far the measure should move, as \"4 dB\".".to_owned(),
    ];
    for (family, members) in FAMILIES {
        lines.push(format!("## {family}"));
        lines.extend(members.iter().map(|it| {
            format!("{}: {}. Keeps {}. By {}.", it.name, it.improves, it.keeps, it.means)
        }));
    }
    lines.push("While Live plays, performance moves land on the next bar, glide, and are not listened to again.".to_owned());
    let chores: Vec<String> =
        CHORES.iter().map(|it| format!("{}: {}.", it.name, it.does)).collect();
    lines.push(format!("## chores, which need no listen\n{}", chores.join(" ")));
    lines.join("\n")
}

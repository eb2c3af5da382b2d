//! Making an experiment's branches, each with a plan that can be taken back whole.

use setwright_critic::ear::{Latitude, Proposal, Stretch, way_of};
use setwright_critic::moves::Move;
use setwright_critic::moves::heard::{Amount, Named, Place};
use setwright_journal::experiments::{Branch, BranchStatus, Experiment};
use setwright_journal::questions::GetPlan;
use setwright_plan::OutcomeKind;
use setwright_set::{Code, Id, Refusal, Set};

use super::{TOOL, save};
use crate::Edge;
use crate::analyzer::SearchMove;
use crate::trial::{Ears, Heard};
use crate::writer::{Job, Source, Treating, Write};

const MOST_WONDERS: usize = 3;

pub struct Design {
    pub seeds: Vec<Seed>,
    pub wonder: Option<Wonder>,
    pub range: Option<String>,
    pub goal: Option<String>,
    pub protect: Vec<String>,
    pub barred: Vec<String>,
}

pub struct Seed {
    pub idea: Idea,
    pub hypothesis: String,
    pub subject: String,
    pub novelty: String,
}

pub enum Idea {
    /// Only a thought.
    Analytical,
    Move(Move),
    Plan(Source),
}

/// Moves to choose among, in order of preference.
pub struct Wonder(pub Vec<Seed>);

pub struct Plant(pub Design);

impl Job for Plant {
    type Done = Heard<Experiment>;
    const IS_LENGTHY: bool = true;

    async fn run(self, edge: &Edge) -> Heard<Experiment> {
        let Design { seeds, wonder, range, goal, protect, barred } = self.0;
        edge.checkpoint().await?;
        let ears = Ears::open(edge).await?;
        let set = &ears.now.set;
        let protected = protect.iter().map(|it| {
            set.resolve_object(it).map(|it| it.id).map_err(|it| it.unmet(set).at("protect"))
        });
        let mut experiment = Experiment {
            run: ears.now.identity.run.clone(),
            range,
            goal,
            protected: protected.collect::<Result<_, _>>()?,
            ..Experiment::default()
        };
        if experiment.range.is_some() {
            ears.stretch(experiment.range.as_deref(), Place::Passage)?;
        }
        for seed in seeds {
            let (mut branch, idea) = sprout(seed, experiment.branches.len());
            match idea {
                Idea::Analytical => {}
                Idea::Move(order) => {
                    Amount::parse(order.amount.as_deref())?;
                    Latitude::default().aim_at(set, order.target.as_deref())?;
                    branch.order = Some(order);
                }
                Idea::Plan(source) => plan(edge, set, &experiment.protected, &mut branch, source)
                    .await
                    .map_err(|it| it.at(&format!("branch {}", branch.name)))?,
            }
            experiment.branches.push(branch);
        }
        if let Some(wonder) = wonder {
            wonder.grow(edge, &ears, &mut experiment, &barred).await?;
        }
        save(edge, &mut experiment).await?;
        Ok(experiment)
    }
}

impl Wonder {
    /// Takes those that have something to do, and that share neither a measure nor their means.
    async fn grow(
        self,
        edge: &Edge,
        ears: &Ears,
        experiment: &mut Experiment,
        barred: &[String],
    ) -> Heard<()> {
        let stretch = stretch(ears, experiment)?;
        edge.unless_performing("move the transport, to listen").await?;
        let listen = ears.hear(edge, &stretch).await?;
        let (mut taken, count): (Vec<Proposal>, _) = (Vec::new(), self.0.len());
        let means = |it: &Proposal| {
            it.treatments
                .iter()
                .map(|it| (it.track.clone(), way_of(&it.effect)))
                .collect::<Vec<_>>()
        };
        for seed in self.0 {
            let (mut branch, Idea::Move(order)) = sprout(seed, experiment.branches.len()) else {
                continue;
            };
            branch.order = Some(order);
            plan_move(edge, ears, listen.number, &stretch, experiment, barred, &mut branch).await?;
            let Some(proposal) = branch.proposal.clone().filter(|_| branch.plan.is_some()) else {
                continue;
            };
            let is_like = |other: &Proposal| {
                other.aim.goals[0].gauge.measure == proposal.aim.goals[0].gauge.measure
                    || means(other).iter().any(|it| means(&proposal).contains(it))
            };
            if !taken.iter().any(is_like) {
                taken.push(proposal);
                experiment.branches.push(branch);
            }
            if taken.len() == MOST_WONDERS {
                break;
            }
        }
        match experiment.branches.is_empty() {
            true => Err(Refusal::new(
                Code::NoEvidence,
                format!(
                    "none of the {count} moves of this profile has anything to do in {}",
                    listen.heard
                ),
            )
            .then("Try another profile, or other bars.")
            .into()),
            false => Ok(()),
        }
    }
}

fn sprout(Seed { idea, hypothesis, subject, novelty }: Seed, place: usize) -> (Branch, Idea) {
    let name = char::from(b'A' + place as u8).to_string();
    (Branch { name, hypothesis, subject, novelty, ..Branch::default() }, idea)
}

/// Without a range: where the branches put their clips, or else as for a move.
pub fn stretch(ears: &Ears, experiment: &Experiment) -> Result<Stretch, Refusal> {
    let mut plans = experiment.branches.iter().filter_map(|branch| branch.plan.as_ref());
    let own = plans.find_map(|(_, prepared)| Stretch::of_plan(&prepared.plan, &ears.now.set));
    let place = experiment
        .branches
        .iter()
        .find_map(|it| Named::find(&it.order.as_ref()?.name))
        .map(|it| it.place);
    match own.filter(|_| experiment.range.is_none()) {
        Some(stretch) => Ok(stretch),
        None => ears.stretch(
            experiment.range.as_deref(),
            place.filter(|it| *it != Place::Anywhere).unwrap_or(Place::Passage),
        ),
    }
}

/// A move with nothing to do is left without a plan.
pub async fn plan_move(
    edge: &Edge,
    ears: &Ears,
    listen: u64,
    stretch: &Stretch,
    experiment: &Experiment,
    barred: &[String],
    branch: &mut Branch,
) -> Result<(), Refusal> {
    let Some(order) = branch.order.clone() else { return Ok(()) };
    let (set, mut latitude) = (&ears.now.set, ears.latitude(stretch, barred));
    latitude.aim_at(set, order.target.as_deref())?;
    let tracks = experiment.protected.iter().filter_map(|id| set.track_of(id));
    latitude.fixed.extend(tracks.flat_map(|track| Latitude::family(set, &track.id)));
    let amount = Amount::parse(order.amount.as_deref())?;
    let search = SearchMove {
        listen,
        name: order.name,
        latitude: latitude.clone(),
        amount,
        is_ranged: false,
    };
    (branch.plan, branch.proposal, branch.notes) = (None, None, Vec::new());
    let planned = match edge.analyze(search).await? {
        Ok(proposal) => {
            branch.notes.push(proposal.describe(&latitude));
            let treating = Treating {
                treatments: proposal.treatments.clone(),
                stretch: stretch.clone(),
                is_limited: false,
                glides: false,
                proposal: Some(proposal.clone()),
                remark: None,
            };
            branch.proposal = Some(proposal);
            plan(edge, set, &experiment.protected, branch, Source::Treat(Box::new(treating)))
                .await
                .map_err(|refusal| refusal.message)
        }
        Err(why) => Err(format!("it has nothing to do: {why}")),
    };
    planned.err().into_iter().for_each(|why| fail(branch, why));
    Ok(())
}

/// A plan that a branch may not have makes it fail; one that cannot be made is an error.
async fn plan(
    edge: &Edge,
    set: &Set,
    protected: &[Id],
    branch: &mut Branch,
    source: Source,
) -> Result<(), Refusal> {
    let write =
        Write { tool: branch.subject.clone(), source, apply: false, key: None, destination: None };
    let preview = Box::pin(write.run(&edge.afresh())).await;
    let number = preview
        .plan
        .as_ref()
        .and_then(|id| id[1..].parse().ok())
        .filter(|_| preview.outcome.kind == OutcomeKind::Previewed);
    let refusal = || Refusal {
        code: preview.outcome.code.unwrap_or(Code::Internal),
        message: preview.message.clone(),
        next_step: preview.outcome.next_step.clone(),
    };
    let number = number.ok_or_else(refusal)?;
    let mut prepared = edge.journal(GetPlan(number)).await?.ok_or_else(refusal)?.prepared;
    let risk = preview.at_risk.iter().find(|risk| risk.needs_confirmation);
    let objection = match (risk, prepared.plan.first_touched(set, protected)) {
        _ if prepared.file.is_some() || prepared.reverting.is_some() => {
            Some("a branch cannot be a revert, or a change to a saved set".to_owned())
        }
        _ if prepared.plan.acts().next().is_some() => {
            Some("it calls Live's raw API, which cannot surely be reverted".to_owned())
        }
        (Some(risk), _) => Some(format!(
            "it could not be reverted whole, as it takes away {} at {}",
            risk.what, risk.target
        )),
        (_, Some(id)) => Some(format!("it touches {}, which is protected", set.address(id))),
        _ => prepared.plan.edits.is_empty().then(|| "it changes nothing".to_owned()),
    };
    if let Some(why) = objection {
        fail(branch, why);
        return Ok(());
    }
    if branch.notes.is_empty() {
        let facts = preview.remarks.iter().filter(|remark| remark.starts_with("variant")).cloned();
        branch.notes = facts
            .chain([setwright_critic::listed(
                &preview.edits.iter().map(ToString::to_string).collect::<Vec<_>>(),
                3,
            )])
            .collect();
    }
    prepared.tool = TOOL.to_owned();
    (branch.plan, branch.status) = (Some((number, prepared)), BranchStatus::Pending);
    Ok(())
}

pub fn fail(branch: &mut Branch, why: String) {
    branch.status = BranchStatus::Failed;
    branch.notes.push(why);
}

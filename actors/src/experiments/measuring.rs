//! Running an experiment: the unchanged set twice, then each branch over the same bars.

use setwright_critic::ear::contest::Standing;
use setwright_critic::ear::{Stretch, tenths};
use setwright_journal::experiments::{Branch, BranchStatus, Experiment};
use setwright_journal::questions::GetChange;
use setwright_plan::{Edit, OutcomeKind, Plan};
use setwright_set::{Id, Refusal, Set};

use super::audition::{put_in, same_set, take_out};
use super::branches::{fail, plan_move, stretch};
use super::save;
use crate::analyzer::{JudgeBranch, SetHeard};
use crate::live_bridge::Live;
use crate::trial::{Ears, Heard, listen};
use crate::writer::Job;
use crate::{Edge, looks};

/// The Writer does nothing else meanwhile, which is the experiment's lease.
pub struct Measure {
    pub experiment: Experiment,
    pub barred: Vec<String>,
}

impl Job for Measure {
    type Done = Heard<Experiment>;
    const IS_LENGTHY: bool = true;

    async fn run(self, edge: &Edge) -> Heard<Experiment> {
        let Measure { mut experiment, barred } = self;
        edge.checkpoint().await?;
        edge.unless_performing("move the transport, to listen to each branch").await?;
        same_set(edge, &experiment).await?;
        take_out(edge, &mut experiment).await?;
        let ears = Ears::open(edge).await?;
        let (set, stretch) = (&ears.now.set, stretch(&ears, &experiment)?);
        edge.progress("listening to the unchanged set, twice");
        let first = ears.hear(edge, &stretch).await?;
        let baselines = [first.number, listen(edge, set, &stretch).await?.number];
        experiment.data_source = Some(first.data_source().to_owned());
        (experiment.baseline, experiment.staleness) = (Some((first.number, first.heard)), None);
        let is_due = |branch: &Branch| {
            branch.status != BranchStatus::Discarded
                && (branch.plan.is_some() || branch.order.is_some())
        };
        let due: Vec<usize> = (0..experiment.branches.len())
            .filter(|place| is_due(&experiment.branches[*place]))
            .collect();
        for &place in &due {
            let mut branch = Branch {
                status: BranchStatus::Pending,
                verdict: None,
                differences: Vec::new(),
                matching: None,
                ..experiment.branches[place].clone()
            };
            plan_move(edge, &ears, baselines[0], &stretch, &experiment, &barred, &mut branch)
                .await?;
            experiment.branches[place] = branch;
        }
        let mut standings = Vec::new();
        for place in due {
            experiment.staleness = staleness(edge, &experiment).await?;
            if experiment.staleness.is_none() && experiment.branches[place].plan.is_some() {
                standings.extend(
                    Box::pin(measure(edge, &ears, &mut experiment, place, baselines, &stretch))
                        .await?
                        .map(|it| (place, it)),
                );
            }
        }
        experiment.staleness = staleness(edge, &experiment).await?.or(experiment.staleness);
        match_levels(&mut experiment, &standings, set);
        save(edge, &mut experiment).await?;
        Ok(experiment)
    }
}

/// Nothing if the branch could not be put in.
async fn measure(
    edge: &Edge,
    ears: &Ears,
    experiment: &mut Experiment,
    place: usize,
    baselines: [u64; 2],
    stretch: &Stretch,
) -> Heard<Option<Standing>> {
    edge.progress(&format!("listening to branch {}", experiment.branches[place].name));
    experiment.branches[place].status = BranchStatus::Running;
    let receipt = put_in(edge, experiment, place, true).await?;
    let heard = match receipt.outcome.kind {
        OutcomeKind::Applied => Some(listen(edge, &ears.now.set, stretch).await),
        _ => None,
    };
    experiment.branches[place].status = BranchStatus::Pending;
    take_out(edge, experiment).await?;
    let (goal, branch) = (experiment.goal.clone(), &mut experiment.branches[place]);
    let heard = match heard {
        Some(Ok(heard)) => heard,
        Some(Err(failure)) if failure.message.starts_with("nothing sounded") => {
            fail(branch, failure.message);
            return Ok(None);
        }
        Some(Err(failure)) => return Err(failure),
        None => {
            edge.stop_if_cancelled().await?;
            fail(branch, receipt.message);
            return Ok(None);
        }
    };
    let judge = JudgeBranch {
        baselines,
        branch: heard.number,
        goal,
        proposal: branch.proposal.clone(),
        latitude: ears.latitude(stretch, &[]),
    };
    let standing = edge.analyze(judge).await?;
    let is_flawed = standing.verdict.as_ref().is_some_and(|it| it.has_moved() && !it.is_harmless());
    branch.status =
        if is_flawed { BranchStatus::InterestingButFailed } else { BranchStatus::Evaluated };
    (branch.verdict, branch.differences) = (standing.verdict.clone(), standing.differences.clone());
    Ok(Some(standing))
}

/// Parts for one track are matched to the quietest of them. Anything else is matched to the
/// unchanged set, on main.
fn match_levels(experiment: &mut Experiment, standings: &[(usize, Standing)], set: &Set) {
    let parts: Vec<Option<Id>> = (standings.iter())
        .map(|(place, _)| {
            experiment.branches[*place].plan.as_ref().and_then(|(_, it)| part_track(&it.plan, set))
        })
        .collect();
    let lufs = |standing: &Standing, track: &Id| {
        standing.lufs.get(track.as_str()).copied().filter(|lufs| *lufs > -70.0)
    };
    for ((place, standing), part) in standings.iter().zip(&parts) {
        let among_peers = part.as_ref().and_then(|track| {
            let peers = standings.iter().zip(&parts).filter(|(_, other)| *other == part);
            let quietest = peers.filter_map(|((_, peer), _)| lufs(peer, track)).reduce(f64::min)?;
            Some((track.clone(), tenths(quietest - lufs(standing, track)?)))
        });
        let matching = among_peers.or_else(|| Some((set.main()?.id.clone(), -standing.louder_db)));
        experiment.branches[*place].matching = matching.filter(|(_, db)| db.abs() >= 0.1);
    }
}

/// The one track on which a plan only writes notes.
fn part_track(plan: &Plan, set: &Set) -> Option<Id> {
    let track = |edit: &Edit| match edit {
        Edit::Notes { clip, change } if !change.added.is_empty() => {
            Some(set.clip(clip)?.0.id.clone())
        }
        Edit::Add {
            thing: setwright_plan::Thing::Clip { track, clip },
            origin: setwright_plan::Origin::New,
        } if clip.sample.is_none() => Some(track.clone()),
        _ => None,
    };
    let mut tracks = plan.edits.iter().filter_map(track);
    tracks.next().filter(|first| tracks.all(|other| other == *first))
}

/// What has changed since the unchanged set was heard, a branch that is switched in aside.
pub async fn staleness(edge: &Edge, experiment: &Experiment) -> Result<Option<String>, Refusal> {
    let Some((baseline, _)) = &experiment.baseline else { return Ok(None) };
    let now = Live(edge).read(&looks::scope()).await?;
    let then =
        edge.analyze(SetHeard(*baseline)).await?.filter(|_| now.identity.run == experiment.run);
    let Some(mut then) = then else {
        return Ok(Some("its takes are gone, or Live has opened another set".to_owned()));
    };
    for number in experiment.in_set.iter().flat_map(|it| &it.changes) {
        edge.journal(GetChange(*number))
            .await?
            .iter()
            .flat_map(|it| &it.effects)
            .for_each(|edit| edit.apply(&mut then));
    }
    Ok(looks::audible_edit(edge, &then, &now.set).await?.map(|line| line.to_string()))
}

//! Listens as hearings: diagnosing them, searching them for a move, and judging one by another.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use setwright_critic::arrangement::HeardBars;
use setwright_critic::ear::{
    Aim, Diagnosis, Focus, Latitude, Proposal, Verdict, contest, diagnose,
};
use setwright_critic::moves::heard::{Amount, Named};
use setwright_dsp::mix::side_gains;
use setwright_dsp::reference::Comparison;
use setwright_dsp::sketch::{Hearing, Sketch, Source};
use setwright_set::{Code, Refusal, Set};

use super::{Analysis, Bench, files};
use crate::takes::{Listen, Part, Take, Takes};

/// How many of the newest listens are looked through.
const RECENT: usize = 12;

/// Of this run of Live, the newest first.
#[derive(Serialize)]
pub struct RecentListens(pub String);

/// The Set as it was when a listen began.
#[derive(Serialize)]
pub struct SetHeard(pub u64);

#[derive(Serialize)]
pub struct Diagnose {
    pub listen: u64,
    pub latitude: Latitude,
    pub focus: Focus,
    pub reference: Option<(String, Comparison)>,
}

#[derive(Serialize)]
pub struct HearBars(pub u64);

/// Answers with why the move has nothing to do, or what it would.
#[derive(Serialize)]
pub struct SearchMove {
    pub listen: u64,
    pub name: String,
    pub latitude: Latitude,
    pub amount: Amount,
    pub is_ranged: bool,
}

/// What a stored plan should do to the sound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judge {
    pub before: u64,
    /// Without it, the verdict is only the forecast.
    pub after: Option<u64>,
    pub proposal: Proposal,
    pub latitude: Latitude,
}

/// A branch against two listens to the unchanged set.
#[derive(Serialize)]
pub struct JudgeBranch {
    pub baselines: [u64; 2],
    pub branch: u64,
    /// A move, whose aim counts instead of the branch's own.
    pub goal: Option<String>,
    pub proposal: Option<Proposal>,
    pub latitude: Latitude,
}

impl Analysis for RecentListens {
    const NAME: &'static str = "recent_listens";
    type Answer = Vec<Listen>;

    fn run(self, bench: &Bench) -> Result<Vec<Listen>, Refusal> {
        let takes = Takes::new(&bench.home);
        Ok(takes
            .newest_first()
            .take(RECENT)
            .filter(|it| it.state.run == self.0 && it.stretch.is_some())
            .collect())
    }
}

impl Analysis for SetHeard {
    const NAME: &'static str = "set_heard";
    type Answer = Option<Set>;

    fn run(self, bench: &Bench) -> Result<Option<Set>, Refusal> {
        Ok(Takes::new(&bench.home).set_of(self.0))
    }
}

impl Analysis for Diagnose {
    const NAME: &'static str = "diagnose";
    type Answer = Diagnosis;

    fn run(self, bench: &Bench) -> Result<Diagnosis, Refusal> {
        let reference =
            self.reference.as_ref().map(|(name, comparison)| (name.as_str(), comparison));
        Ok(diagnose(&*hearing(bench, self.listen)?, &self.latitude, self.focus, reference))
    }
}

impl Analysis for HearBars {
    const NAME: &'static str = "hear_bars";
    type Answer = HeardBars;

    fn run(self, bench: &Bench) -> Result<HeardBars, Refusal> {
        Ok(HeardBars::of(&*hearing(bench, self.0)?))
    }
}

impl Analysis for SearchMove {
    const NAME: &'static str = "search";
    type Answer = Result<Proposal, String>;

    fn run(self, bench: &Bench) -> Result<Self::Answer, Refusal> {
        let hearing = hearing(bench, self.listen)?;
        Ok(Named::called(&self.name)?.search(&hearing, &self.latitude, self.amount, self.is_ranged))
    }
}

impl Analysis for Judge {
    const NAME: &'static str = "judge";
    type Answer = Verdict;

    fn run(self, bench: &Bench) -> Result<Verdict, Refusal> {
        let (before, Proposal { aim, treatments, .. }) =
            (hearing(bench, self.before)?, &self.proposal);
        let forecast = self.proposal.forecast(&before, &self.latitude);
        let Some(after) = self.after.map(|number| hearing(bench, number)).transpose()? else {
            return Ok(forecast);
        };
        let drift = before.drift(&after, treatments, &self.latitude.returns);
        Ok(aim.judge(forecast, [&before, &after], |_| drift))
    }
}

impl Analysis for JudgeBranch {
    const NAME: &'static str = "judge_branch";
    type Answer = contest::Standing;

    fn run(self, bench: &Bench) -> Result<contest::Standing, Refusal> {
        let [first, second, branch] =
            [self.baselines[0], self.baselines[1], self.branch].map(|it| hearing(bench, it));
        let (first, second, branch) = (first?, second?, branch?);
        let common: Option<Aim> = match &self.goal {
            Some(name) => Some(Named::called(name)?.aim(&first, &self.latitude)?),
            None => None,
        };
        let own = self.proposal.as_ref().filter(|it| {
            common.as_ref().is_none_or(|aim| aim.goals[0].gauge == it.aim.goals[0].gauge)
        });
        let (aim, predicted) =
            own.map_or((common.as_ref(), &[][..]), |it| (Some(&it.aim), &it.predicted));
        Ok(contest::stand([&first, &second], &branch, aim, predicted, &self.latitude))
    }
}

fn hearing(bench: &Bench, number: u64) -> Result<Arc<Hearing>, Refusal> {
    let (listen, _) = Takes::new(&bench.home).find(&format!("t{number}.1"))?;
    let unheard = || {
        Refusal::new(Code::NoEvidence, format!("takes t{number} hold no mix")).then("Listen again.")
    };
    let mix = listen.takes.iter().find(|take| take.part == Part::Mix).ok_or_else(unheard)?;
    bench.caches.hearings.get_or(&mix.file, || {
        let strip =
            |take: &Take| listen.state.mixer.iter().find(|strip| strip.track == take.target);
        let fader_db = |take: &Take| strip(take).and_then(|strip| strip.volume_db).unwrap_or(-70.0);
        let sketch = |take: &Take, gains: [f32; 2]| {
            bench.tell(format_args!("reading the take of {}", take.target))?;
            let audio = files::read(&take.file)?.audio;
            let bars = listen.bars_at(audio.sample_rate);
            Sketch::new(&audio, &bars, gains)
                .map_err(|error| files::undecodable(&take.file, &error))
        };
        let mut sources = Vec::new();
        for (take, id, onward_db) in listen
            .tracks()
            .filter_map(|it| Some((it, it.track.clone()?, it.gain_db? + fader_db(mix))))
        {
            let gains = side_gains(onward_db, take.pan).map(|power| power.sqrt() as f32);
            let pan = strip(take).map_or(0.0, |strip| strip.pan);
            sources.push(Source {
                id,
                sketch: Arc::new(sketch(take, gains)?),
                fader_db: fader_db(take) + onward_db,
                pan,
            });
        }
        Ok(Arc::new(Hearing::new(sketch(mix, [1.0; 2])?, sources)))
    })
}

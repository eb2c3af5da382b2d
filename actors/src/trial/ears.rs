//! A listen to the set as it is: one that is at hand, or a new one.

use setwright_critic::ear::{Latitude, Stretch};
use setwright_critic::moves::heard::Place;
use setwright_plan::Receipt;
use setwright_set::{Code, Refusal, Set};

use crate::analyzer::{RecentListens, SetHeard};
use crate::listen::Hear;
use crate::live_bridge::{Live, Snapshot};
use crate::takes::Listen;
use crate::writer::Job;
use crate::{Edge, looks};

/// A refusal, or a listen that could not put everything back.
pub type Heard<T> = Result<T, Box<Receipt>>;

pub struct Ears {
    pub now: Snapshot,
    /// Of this run of Live, the newest first.
    pub recent: Vec<Listen>,
}

impl Ears {
    pub async fn open(edge: &Edge) -> Result<Ears, Refusal> {
        let now = Live(edge).read(&looks::scope()).await?;
        let recent = edge.analyze(RecentListens(now.identity.run.clone())).await?;
        Ok(Ears { now, recent })
    }

    /// The newest that suits and that nothing has changed since. An error says why there is none.
    pub async fn current(
        &self,
        edge: &Edge,
        suits: impl Fn(&Listen) -> bool,
    ) -> Result<&Listen, Refusal> {
        let mut why = None;
        for listen in self.recent.iter().filter(|listen| suits(listen)) {
            match outdated(edge, listen.number, &self.now.set).await? {
                Some(edit) => drop(why.get_or_insert(format!(
                    "the set has changed since the listen to {}: {edit}",
                    listen.heard
                ))),
                None => return Ok(listen),
            }
        }
        Err(Refusal::new(
            Code::NoEvidence,
            why.unwrap_or("this needs audio, and the set has not been listened to".to_owned()),
        )
        .then("Call listen with targets [\"all\"] and a range, such as the fullest eight bars."))
    }

    /// Of every track. It plays the stretch if it must.
    pub async fn hear(&self, edge: &Edge, stretch: &Stretch) -> Heard<Listen> {
        match self
            .current(edge, |it| it.has_every_track && it.stretch.as_ref() == Some(stretch))
            .await
        {
            Ok(listen) => Ok(listen.clone()),
            Err(refusal) if refusal.code == Code::NoEvidence => {
                listen(edge, &self.now.set, stretch).await
            }
            Err(refusal) => Err(Box::new(refusal.into())),
        }
    }

    /// The bars that were asked for; or what is playing, those last heard, or the fullest.
    pub fn stretch(&self, range: Option<&str>, place: Place) -> Result<Stretch, Refusal> {
        let last = self
            .recent
            .iter()
            .filter_map(|it| it.stretch.clone())
            .find(|it| *it != Stretch::Moment);
        Stretch::choose(&self.now.set, range, place, last)
    }

    pub fn latitude(&self, stretch: &Stretch, barred: &[String]) -> Latitude {
        let mut latitude = Latitude::of(&self.now.set, stretch);
        latitude.barred = barred.to_vec();
        latitude
    }
}

/// What has changed since a listen, if anything has.
pub async fn outdated(edge: &Edge, listen: u64, now: &Set) -> Result<Option<String>, Refusal> {
    let Some(then) = edge.analyze(SetHeard(listen)).await? else {
        return Ok(Some("its takes are gone".to_owned()));
    };
    Ok(looks::audible_edit(edge, &then, now).await?.map(|line| line.to_string()))
}

/// Only from within a job of the Writer's.
pub async fn listen(edge: &Edge, set: &Set, stretch: &Stretch) -> Heard<Listen> {
    let hear = Hear { targets: vec!["all".to_owned()], range: stretch.range(set), route: None };
    let heard = Box::pin(hear.run(&edge.afresh())).await?;
    match heard.side_effects.first() {
        Some(left) => Err(Box::new(Refusal::new(Code::LiveError, left.clone()).into())),
        None => Ok(heard.listen),
    }
}

//! The named moves that are searched for in a hearing, and judged by another.
//!
//! A move is one row in its family's table, and the function beside it.

mod arrangement;
mod mix;
mod performance;
mod sound;
mod transition;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use setwright_dsp::sketch::{Hearing, Measure, Source};
use setwright_music::quote;
use setwright_set::units::Quantity;
use setwright_set::{Code, Refusal};

use crate::ear::{Aim, Attempt, Cast, Latitude, Proposal};
pub use performance::unheard;

pub const FAMILIES: [(&str, &[Named]); 5] = [
    ("mix", mix::MOVES),
    ("arrangement", arrangement::MOVES),
    ("transition", transition::MOVES),
    ("sound_design", sound::MOVES),
    ("performance", performance::MOVES),
];

pub struct Named {
    pub name: &'static str,
    /// What it should improve, what it must not harm, and with what.
    pub improves: &'static str,
    pub keeps: &'static str,
    pub means: &'static str,
    /// Words by which a request asks for it.
    pub cues: &'static str,
    pub place: Place,
    /// A negative amount makes it do the opposite.
    is_two_way: bool,
    plan: fn(&Occasion) -> Result<Attempt, String>,
}

/// What a move listens to when it is given no range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The fullest passage, or whatever is playing.
    Anywhere,
    /// The fullest passage, bar by bar.
    Passage,
    /// The bars that lead to it.
    Approach,
    /// Those on both sides of its start.
    Boundary,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Amount {
    /// Of the move's usual size. A negative one is only for a move that goes both ways.
    Times(f64),
    Decibels(f64),
}

struct Occasion<'a> {
    hearing: &'a Hearing,
    latitude: &'a Latitude,
    cast: Cast<'a>,
    amount: Amount,
    /// The caller chose the bars.
    is_ranged: bool,
}

impl Named {
    pub fn all() -> impl Iterator<Item = &'static Named> {
        FAMILIES.into_iter().flat_map(|(_, moves)| moves)
    }

    pub fn find(name: &str) -> Option<&'static Named> {
        Named::all().find(|each| each.name == name)
    }

    pub fn called(name: &str) -> Result<&'static Named, Refusal> {
        let names = Named::all()
            .map(|it| it.name)
            .chain(super::Chore::names())
            .chain(FAMILIES.map(|(family, _)| family));
        Named::find(name).ok_or_else(|| {
            Refusal::not_found(format!("there is no move {}", quote(name)), name, names)
        })
    }

    /// What it would be judged by here.
    pub fn aim(&self, hearing: &Hearing, latitude: &Latitude) -> Result<Aim, Refusal> {
        let occasion = Occasion {
            hearing,
            latitude,
            cast: Cast::of(hearing, latitude),
            amount: Amount::Times(1.0),
            is_ranged: false,
        };
        let unfit = |why| {
            Refusal::new(
                Code::NoEvidence,
                format!("the goal {} cannot be judged here: {why}", self.name),
            )
            .then("Create the experiment with another `goal`, or none.")
        };
        Ok((self.plan)(&occasion).map_err(unfit)?.aim)
    }

    pub fn family(&self) -> &'static str {
        let own =
            FAMILIES.into_iter().find(|(_, moves)| moves.iter().any(|it| it.name == self.name));
        own.map_or("", |(family, _)| family)
    }

    pub fn is_for_performance(&self) -> bool {
        self.family() == "performance"
    }

    /// An error says why it has nothing to do.
    pub fn search(
        &self,
        hearing: &Hearing,
        latitude: &Latitude,
        amount: Amount,
        is_ranged: bool,
    ) -> Result<Proposal, String> {
        let occasion =
            Occasion { hearing, latitude, cast: Cast::of(hearing, latitude), amount, is_ranged };
        if occasion.chosen().is_empty() {
            return Err("no track that it may change sounds there".to_owned());
        }
        (self.plan)(&occasion)?.search(hearing, latitude)
    }
}

impl Amount {
    pub fn parse(text: Option<&str>) -> Result<Amount, Refusal> {
        let Some(text) = text else { return Ok(Amount::Times(1.0)) };
        let amount = match (setwright_music::squeeze(text).as_str(), Quantity::parse(text)) {
            ("subtle" | "slight" | "alittle" | "gentle", _) => Some(Amount::Times(0.5)),
            ("medium" | "normal", _) => Some(Amount::Times(1.0)),
            ("strong" | "alot" | "heavy", _) => Some(Amount::Times(2.0)),
            (_, Some(Quantity { number, unit: "dB" })) => Some(Amount::Decibels(number)),
            (_, Some(Quantity { number, unit: "%" })) => Some(Amount::Times(number / 100.0)),
            (_, Some(Quantity { number, unit: "" })) => Some(Amount::Times(number)),
            _ => None,
        };
        let is_usable = |amount: &Amount| match amount {
            Amount::Times(times) => (0.1..=4.0).contains(&times.abs()),
            Amount::Decibels(db) => (0.3..=24.0).contains(&db.abs()),
        };
        amount.filter(is_usable).ok_or_else(|| {
            Refusal::invalid(format!("`amount` cannot be {}", quote(text)))
                .then("Give 10% to 400% of the usual, subtle or strong, or how far its measure should move, from 0.3 to 24 dB.")
        })
    }

    /// In the direction of `usual`.
    fn of(self, usual: f64) -> f64 {
        match self {
            Amount::Times(times) => usual * times.abs(),
            Amount::Decibels(db) => db.abs() * usual.signum(),
        }
    }

    /// A minus may repeat a move's own direction.
    pub fn check_sign(self, name: &str, aim: &Aim) -> Result<(), Refusal> {
        let lowers =
            matches!(self, Amount::Decibels(_)) && aim.goals.iter().all(|goal| goal.by < 0.0);
        if self.is_negative() && !lowers && !Named::find(name).is_some_and(|it| it.is_two_way) {
            return Err(Refusal::invalid(format!(
                "{name} cannot go the other way, so `amount` cannot be negative"
            ))
            .then("Leave the minus out, or choose the opposite move."));
        }
        Ok(())
    }

    fn is_negative(self) -> bool {
        matches!(self, Amount::Times(number) | Amount::Decibels(number) if number < 0.0)
    }
}

impl<'a> Occasion<'a> {
    fn by(&self, usual: f64) -> f64 {
        self.amount.of(usual)
    }

    fn read(&self, measure: Measure, source: &Source) -> f64 {
        measure.of(&source.id).read(self.hearing).unwrap_or(f64::MIN)
    }

    /// The targets, or everyone.
    fn chosen(&self) -> Vec<&'a Source> {
        self.cast.those(|it| self.latitude.is_target(&it.id))
    }

    /// The targets if there are any, and otherwise those that suit.
    fn chosen_or(&self, suits: impl Fn(&Source) -> bool) -> Vec<&'a Source> {
        let is_open = self.latitude.targets.is_empty();
        self.chosen()
            .into_iter()
            .filter(|it| !is_open || (suits(it) && !self.latitude.fixed.contains(&it.id)))
            .collect()
    }

    /// The one track that a move is about: the loudest target, or else the usual one.
    fn subject(&self, usual: Option<&'a Source>, lack: &str) -> Result<&'a Source, String> {
        let loudness = |it: &Source| self.read(Measure::Loudness, it);
        let named = self.chosen().into_iter().max_by(|a, b| loudness(a).total_cmp(&loudness(b)));
        let subject = if self.latitude.targets.is_empty() { usual } else { named };
        subject.ok_or_else(|| format!("{lack}; give the track as `target`"))
    }

    fn bars(&self, fewest: usize) -> Result<usize, String> {
        let count = self.hearing.bars().len();
        (count >= fewest)
            .then_some(count)
            .ok_or_else(|| format!("it takes at least {fewest} bars, and {count} were heard"))
    }

    /// The bar at which a section starts: a locator's, or where the sound changes most, or else
    /// the middle. With it, up to two bars on either side.
    fn boundary(&self) -> Result<(Range<usize>, Range<usize>), String> {
        let count = self.bars(2)?;
        let sides = |bar: usize| (bar.saturating_sub(2)..bar, bar..(bar + 2).min(count));
        let numbers = self.hearing.bars();
        let change = |bar: &usize| {
            let (before, after) = sides(*bar);
            let contrast =
                Measure::Contrast(before).of_mix().within(after).read(self.hearing).unwrap_or(0.0);
            let is_marked = self.latitude.marks.contains(&numbers[*bar]);
            contrast
                + if is_marked {
                    100.0
                } else if *bar == count / 2 {
                    2.0
                } else {
                    0.0
                }
        };
        Ok(sides((1..count).max_by(|a, b| change(a).total_cmp(&change(b))).unwrap_or(1)))
    }

    /// A track's loudness in some bars.
    fn during(&self, source: &Source, bars: &Range<usize>) -> f64 {
        Measure::Loudness.of(&source.id).within(bars.clone()).read(self.hearing).unwrap_or(f64::MIN)
    }
}

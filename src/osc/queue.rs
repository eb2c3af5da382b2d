//! The steps that wait for Live's next tick. Faders are merged, presses never, and under a flood
//! questions are the first to go.

use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;

use rosc::OscType;
use setwright_actors::live_bridge::surface::{Step, Way};

use super::order::Button;

const CROWDED: usize = 4096;
const FULL: usize = 16_384;
const STEPS_AT_ONCE: usize = 512;

pub struct Waiting {
    pub client: SocketAddr,
    pub step: Step,
    pub then: Then,
}

/// What follows once Live has done the step.
pub enum Then {
    Nothing,
    Reply { address: String, ids: Vec<OscType> },
    FirstValue { listener: u64 },
    Tool { button: Button, may_delete: bool },
    Export,
}

#[derive(Debug, PartialEq)]
pub enum Fate {
    Queued,
    Merged,
    Shed,
}

#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<Waiting>,
    /// Steps are numbered from the first that was ever queued.
    taken: usize,
    faders: HashMap<Way, usize>,
    /// A fader is not merged across another step, which may be a question about it.
    last_other: Option<usize>,
}

impl Queue {
    pub fn push(&mut self, waiting: Waiting, is_fader: bool) -> Fate {
        let (length, way) = (self.waiting.len(), waiting.step.way.clone());
        let is_open =
            |number: &&usize| is_fader && (Some(**number) > self.last_other || length >= CROWDED);
        let earlier = self.faders.get(&way).filter(is_open).map(|number| number - self.taken);
        // From one end straight to the other is a switch.
        let is_end = |it: &Waiting| matches!(it.step.number(), Some(0.0 | 1.0));
        let is_switch = |it: &Waiting| is_end(it) && is_end(&waiting) && it.step != waiting.step;
        if let Some(earlier) =
            earlier.map(|at| &mut self.waiting[at]).filter(|it| length >= FULL || !is_switch(it))
        {
            *earlier = waiting;
            return Fate::Merged;
        }
        let is_question = matches!(waiting.then, Then::Reply { .. } | Then::Export);
        if length >= if is_question { CROWDED } else { FULL } {
            return Fate::Shed;
        }
        match is_fader {
            true => drop(self.faders.insert(way, self.taken + length)),
            false => self.last_other = Some(self.taken + length),
        }
        self.waiting.push_back(waiting);
        Fate::Queued
    }

    pub fn take(&mut self) -> Vec<Waiting> {
        let count = self.waiting.len().min(STEPS_AT_ONCE);
        self.taken += count;
        self.faders.retain(|_, number| *number >= self.taken);
        self.waiting.drain(..count).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn push(queue: &mut Queue, member: &str, value: f64) -> Fate {
        let then = match member {
            "question" => Then::Reply { address: String::new(), ids: Vec::new() },
            _ => Then::Nothing,
        };
        let step = Way::of(member).step("set").with("value", value);
        queue.push(Waiting { client: ([127, 0, 0, 1], 1).into(), step, then }, member == "fader")
    }

    fn values(queue: &mut Queue) -> Vec<f64> {
        queue.take().iter().filter_map(|it| it.step.number()).collect()
    }

    #[test]
    fn a_fader_merges_up_to_the_next_other_step_and_a_switch_never() {
        let mut queue = Queue::default();
        for (member, value) in [
            ("fader", 0.1),
            ("fader", 0.2),
            ("press", 5.0),
            ("press", 5.0),
            ("fader", 1.0),
            ("fader", 0.0),
            ("fader", 0.3),
        ] {
            push(&mut queue, member, value);
        }
        assert_eq!(values(&mut queue), [0.2, 5.0, 5.0, 1.0, 0.3]);
        assert_eq!(push(&mut queue, "fader", 0.4), Fate::Queued);
    }

    #[test]
    fn a_flood_of_questions_costs_no_press_and_no_last_value() {
        let mut queue = Queue::default();
        while push(&mut queue, "question", 9.0) == Fate::Queued {}
        assert_eq!(
            [push(&mut queue, "fader", 0.1), push(&mut queue, "press", 5.0)],
            [Fate::Queued, Fate::Queued]
        );
        while push(&mut queue, "press", 5.0) == Fate::Queued {}
        assert_eq!(push(&mut queue, "fader", 0.7), Fate::Merged);
    }
}

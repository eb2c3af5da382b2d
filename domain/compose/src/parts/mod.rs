//! The notes of one part, for a setting that is already known.

mod arp;
mod bass;
pub(crate) mod chords;
pub mod drums;
pub(crate) mod kit;
mod melody;
pub(crate) mod progression;

use serde::Serialize;
use setwright_music::{Beats, Dice, Meter, Note, Scale};
use setwright_theory::Harmony;

use crate::Style;
use crate::grid::{self, STEP, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Role {
    Drums,
    Bass,
    Chords,
    Melody,
    Arp,
}

#[derive(Clone)]
pub struct Setting {
    pub meter: Meter,
    pub bars: usize,
    pub scale: Scale,
    /// It covers every bar.
    pub harmony: Harmony,
    pub kicks: Vec<Beats>,
    /// How late the drums play each sixteenth of a beat, in sixteenths.
    pub lateness: [f64; 4],
    pub style: &'static Style,
    /// From 0 to 1.
    pub density: f64,
    /// The lowest and the highest pitch, which span every pitch class.
    pub register: (u8, u8),
}

impl Role {
    pub fn word(self) -> &'static str {
        match self {
            Role::Drums => "drums",
            Role::Bass => "bass",
            Role::Chords => "chords",
            Role::Melody => "melody",
            Role::Arp => "arp",
        }
    }

    pub fn register(self) -> (u8, u8) {
        match self {
            Role::Drums => (0, 127),
            Role::Bass => (28, 47),
            Role::Chords => (52, 74),
            Role::Melody => (64, 84),
            Role::Arp => (60, 84),
        }
    }
}

impl Setting {
    pub fn length(&self) -> Beats {
        Beats(self.meter.bar().0 * self.bars as f64)
    }

    /// Any role but drums, which need a kit.
    pub fn pitched(&self, role: Role, dice: &mut Dice) -> Vec<Note> {
        let notes = match role {
            Role::Bass => bass::line(self, dice),
            Role::Melody => melody::line(self, dice),
            Role::Arp => arp::line(self, dice),
            Role::Chords | Role::Drums => chords::comping(self, dice),
        };
        grid::tidied(notes, self.length())
    }

    /// The steps that a pitched part may use: a shuffle has no sixteenths.
    fn steps(&self) -> Vec<Step> {
        let mut steps = grid::steps(self.meter, self.bars);
        steps.retain(|step| step.is_eighth() || !self.style.is_shuffled);
        steps
    }

    fn steps_in_bars(&self, bars: usize) -> usize {
        self.meter.groups().iter().sum::<usize>() * bars
    }

    /// When a step is played, with the swing of the drums or else of the style.
    fn felt(&self, step: Step) -> Beats {
        let late = match step.offset {
            _ if !step.can_swing || step.is_beat() => 0.0,
            2 if self.style.is_shuffled => 2.0 / 3.0,
            offset => self.lateness[offset],
        };
        step.time() + Beats(late * STEP)
    }

    fn starts_chord(&self, step: Step) -> bool {
        grid::step_of(self.harmony.at(step.time()).0.start) == step.index as i64
    }

    fn range(&self) -> std::ops::RangeInclusive<u8> {
        self.register.0..=self.register.1
    }

    /// The pitch in the register that passes a test and lies nearest to another.
    pub(crate) fn nearest(&self, to: f64, fits: impl Fn(u8) -> bool) -> u8 {
        let distance = |pitch: &u8| (f64::from(*pitch) - to).abs();
        self.range()
            .filter(|pitch| fits(*pitch))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(self.register.0)
    }

    pub(crate) fn centre(&self) -> f64 {
        f64::midpoint(self.register.0.into(), self.register.1.into())
    }
}

/// A velocity with its accent, and a little unevenness.
fn touch(level: f64, step: Step, dice: &mut Dice) -> f64 {
    let accent = [(step.is_downbeat(), 4.0), (step.is_beat(), 6.0), (!step.is_eighth(), -8.0)];
    level
        + accent.iter().filter(|(applies, _)| *applies).map(|(_, more)| more).sum::<f64>()
        + 10.0 * (dice.share() - 0.5)
}

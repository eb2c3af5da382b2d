//! Transformations of a clip's notes, which `docs/reshaping.md` describes.
//!
//! Each note keeps its place in the list, so the caller knows which became which.

mod collisions;
mod options;
mod pitch;
mod swing;
mod timing;
mod velocity;

pub use options::{Options, Surroundings};

use crate::{Beats, Meter, Note, ParseError, Scale, Span};

/// What to do. The steps run in the order of the fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reshaping {
    /// A factor on times and lengths, from the window's start.
    pub stretch: Option<f64>,
    pub reverse: bool,
    pub invert: Option<Axis>,
    pub transpose: Option<Interval>,
    pub fit: Option<Scale>,
    pub quantize: Option<Quantize>,
    pub swing: Option<Swing>,
    pub velocity: Option<Velocity>,
    pub chance: Option<f64>,
    pub humanize: Option<Humanize>,
    pub legato: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    /// The highest and lowest notes change places.
    Middle,
    Pitch(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interval {
    Semitones(i32),
    Steps(i32, Scale),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantize {
    pub grid: Beats,
    /// The share of the way to the grid, 0 to 1.
    pub strength: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swing {
    /// 0 is straight, two thirds a triplet feel, and 1 half a step late.
    pub amount: f64,
    /// Sixteenths if the notes have any, and otherwise eighths, unless given.
    pub grid: Option<Beats>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Velocity {
    Set(f64),
    Scale(f64),
    Shift(f64),
    /// From the first note to the last.
    Ramp(f64, f64),
    /// Notes on the grid stand out by this much.
    Accent(Beats, f64),
    /// How far Live lets each velocity stray as it plays.
    Deviation(f64),
}

/// The most that a note may stray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Humanize {
    pub timing: Beats,
    pub velocity: f64,
    pub seed: u64,
}

/// Where in its clip the work is done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub meter: Meter,
    /// The range asked for, or else the clip's loop.
    pub window: Span,
    /// What the clip plays; no note is nudged out of it.
    pub played: Span,
    /// Where play continues after the end, in a clip that loops.
    pub loop_start: Option<Beats>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reshaped {
    /// What became of each note given; nothing for one that landed on another.
    pub notes: Vec<Option<Note>>,
    /// How many were cut short by the next note of their pitch.
    pub shortened: usize,
    /// The grid that was swung, and how many notes were left as parts of rolls.
    pub swung: Option<(Beats, usize)>,
}

impl Reshaping {
    /// Fails if a note would leave MIDI's pitches or Live's timeline.
    pub fn apply(
        &self,
        notes: &[Note],
        is_chosen: impl Fn(&Note) -> bool,
        mut frame: Frame,
    ) -> Result<Reshaped, ParseError> {
        let (mut chosen, others): (Vec<Note>, Vec<Note>) =
            notes.iter().partition(|note| is_chosen(note));
        if let Some(factor) = self.stretch {
            timing::stretch(&mut chosen, factor, &mut frame)?;
        }
        if self.reverse {
            timing::reverse(&mut chosen, frame.window);
        }
        if let Some(axis) = self.invert {
            pitch::invert(&mut chosen, axis, self.fit)?;
        }
        if let Some(interval) = self.transpose {
            pitch::transpose(&mut chosen, interval)?;
        }
        if let Some(scale) = self.fit {
            pitch::fit(&mut chosen, &others, scale);
        }
        if let Some(quantize) = self.quantize {
            timing::quantize(&mut chosen, quantize, frame);
        }
        let swung = self.swing.map(|swing| swing::swing(&mut chosen, swing, frame));
        if let Some(velocity) = self.velocity {
            velocity::shape(&mut chosen, velocity, frame.meter);
        }
        if let Some(chance) = self.chance {
            chosen.iter_mut().for_each(|note| note.probability = chance as f32);
        }
        if let Some(humanize) = self.humanize {
            timing::humanize(&mut chosen, humanize, frame.played);
        }
        if self.legato {
            timing::legato(&mut chosen, frame.window);
        }
        let mut chosen = chosen.into_iter();
        let wanted = notes
            .iter()
            .map(|note| if is_chosen(note) { chosen.next().unwrap_or(*note) } else { *note });
        let (notes, shortened) = collisions::settle(notes, wanted.collect());
        Ok(Reshaped { notes, shortened, swung })
    }
}

/// Equal for times that are the same, bar the rare pair on either side of a rounding edge.
fn time_key(time: Beats) -> i64 {
    (time.0 / Beats::TOLERANCE).round() as i64
}

/// Grids start afresh in every bar, which matters in 7/8.
fn bar_start(time: Beats, meter: Meter) -> Beats {
    Beats(((time.0 + Beats::TOLERANCE) / meter.bar().0).floor() * meter.bar().0)
}

fn nearest_line(time: Beats, grid: Beats, meter: Meter) -> Beats {
    // A grid of several bars counts from the clip's start.
    if meter.bar().before(grid) {
        return Beats((time.0 / grid.0).round() * grid.0);
    }
    let bar = bar_start(time, meter);
    let into = (time - bar).0;
    let line = (into / grid.0).round() * grid.0;
    bar + Beats(if meter.bar().0 - into <= (line - into).abs() { meter.bar().0 } else { line })
}

//! Shapes for velocity.

use super::{Velocity, nearest_line};
use crate::{Beats, Meter, Note};

/// How far off the grid a played note still takes its accent: a little over a 64th note.
const ACCENT_REACH: f64 = 0.07;

pub fn shape(notes: &mut [Note], shape: Velocity, meter: Meter) {
    let starts = || notes.iter().map(|note| note.start.0);
    let (first, last) = (starts().fold(f64::MAX, f64::min), starts().fold(f64::MIN, f64::max));
    let is_on = |note: &Note, grid: Beats| {
        let off = (nearest_line(note.start, grid, meter) - note.start).0.abs();
        off <= ACCENT_REACH.min(grid.0 / 4.0)
    };
    // What the accents cannot gain below the ceiling, the other notes give up.
    let shortfall = match shape {
        Velocity::Accent(grid, by) => notes
            .iter()
            .filter(|note| is_on(note, grid))
            .map(|note| f64::from(note.velocity) + by - 127.0)
            .fold(0.0, f64::max),
        _ => 0.0,
    };
    for note in notes {
        let now = f64::from(note.velocity);
        note.velocity = playable(match shape {
            Velocity::Set(velocity) => velocity,
            Velocity::Scale(factor) => now * factor,
            Velocity::Shift(by) => now + by,
            Velocity::Ramp(from, to) if last > first => {
                from + (to - from) * (note.start.0 - first) / (last - first)
            }
            Velocity::Ramp(from, _) => from,
            Velocity::Accent(grid, by) if is_on(note, grid) => now + by,
            Velocity::Accent(..) if shortfall > 0.0 => now - shortfall,
            Velocity::Accent(..) => continue,
            Velocity::Deviation(by) => {
                note.deviation = by as f32;
                continue;
            }
        });
    }
}

pub fn playable(velocity: f64) -> f32 {
    velocity.round().clamp(1.0, 127.0) as f32
}

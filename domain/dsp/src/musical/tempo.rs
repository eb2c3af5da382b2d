//! The tempo, in two steps: the grid that fits best, then which of its halves and doubles a
//! musician would count.

use serde::{Deserialize, Serialize};

use super::flux::{Channel, Flux};
use super::grid::Grid;
use super::onsets::Onsets;
use super::stats::{argmax, bell, ramp, vertex};

const SLOWEST_BPM: f32 = 55.0;
const FASTEST_BPM: f32 = 210.0;
const STEPS_PER_OCTAVE: f32 = 400.0;
const MIN_ONSETS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tempo {
    pub bpm: f64,
    /// How strongly the pulse recurs and how far it leads any unrelated one. It says nothing of
    /// half or double time.
    pub confidence: f32,
    /// Half or double, whichever is the better second reading.
    pub alternative_bpm: f64,
    /// The length in beats, if the file is cut to whole bars at this tempo.
    pub loop_beats: Option<u32>,
}

pub fn estimate(
    flux: &Flux,
    onsets: &Onsets,
    pitched_share: f32,
    duration_s: f64,
    has_true_length: bool,
) -> Option<Tempo> {
    if onsets.events.len() < MIN_ONSETS {
        return None;
    }
    let grid = Grid::new(flux, &onsets.events, duration_s, has_true_length);
    let (pulse, lead) = match best_pulse(&grid) {
        (pulse, lead) if grid.is_beyond_chance(pulse) => (pulse, lead),
        // A freely played phrase has no pulse, but may still have been cut to its song's bars.
        _ => (grid.sequenced_tempos().find(|bpm| (SLOWEST_BPM..FASTEST_BPM).contains(bpm))?, 0.0),
    };
    let strength = ramp(grid.salience(pulse), 0.0, grid.chance() + 0.35);
    let confidence = strength * ramp(lead, -0.1, 0.4).sqrt();

    // Listeners favour moderate tempos, on a bell curve over log tempo (Parncutt, 1994).
    let usual = usual_bpm(onsets, pitched_share);
    let fitness = |bpm: f32| grid.salience(bpm) * bell(bpm, usual, 0.5);
    let levels = [0.5, 1.0, 2.0].map(|factor| pulse * factor);
    let counted = levels[argmax(levels.map(fitness))];
    let other = if fitness(counted * 2.0) > fitness(counted / 2.0) { 2.0 } else { 0.5 };

    let loop_beats = grid.loop_beats(counted);
    let bpm = match loop_beats {
        Some(beats) => 60.0 * f64::from(beats) / duration_s,
        None => refine(flux, f64::from(counted)),
    };
    let bpm = (bpm * 100.0).round() / 100.0;
    Some(Tempo { bpm, confidence, alternative_bpm: bpm * other, loop_beats })
}

/// The tempo, and by what share it leads the best that is not its half or double.
fn best_pulse(grid: &Grid) -> (f32, f32) {
    let steps = ((FASTEST_BPM / SLOWEST_BPM).log2() * STEPS_PER_OCTAVE) as usize;
    let tempos = (0..steps).map(|step| SLOWEST_BPM * (step as f32 / STEPS_PER_OCTAVE).exp2());
    let scored: Vec<(f32, f32)> =
        tempos.map(|bpm| (bpm, grid.support(bpm) * bell(bpm, 110.0, 1.5))).collect();
    let (pulse, score) = scored[argmax(scored.iter().map(|(_, score)| *score))];
    let is_unrelated = |(bpm, _): &&(f32, f32)| {
        let octaves = (bpm / pulse).log2();
        (octaves - octaves.round()).abs() > 0.06
    };
    let rival = scored.iter().filter(is_unrelated).map(|(_, score)| *score).fold(0.0, f32::max);
    (pulse, 1.0 - rival / score.max(f32::MIN_POSITIVE))
}

/// Music with many sharp, percussive attacks is heard as faster (Elowsson and Friberg, 2013).
fn usual_bpm(onsets: &Onsets, pitched_share: f32) -> f32 {
    let attack: f32 = onsets.events.iter().map(|onset| ramp(onset.rise_db, 1.0, 5.0)).sum();
    let attacks_per_second = onsets.per_second * attack / onsets.events.len() as f32;
    100.0 + 25.0 * ramp(attacks_per_second, 1.0, 5.0) * ramp(pitched_share, 0.35, 0.05)
}

/// Sharpens the tempo on ever longer lags, so that a grid still fits minutes later.
fn refine(flux: &Flux, bpm: f64) -> f64 {
    const REACH: usize = 3;
    let mut beat = 60.0 * flux.frame_rate / bpm;
    for beats in [4.0, 12.0, 48.0, 192.0] {
        let lag = (beats * beat).round() as usize;
        if lag + REACH > flux.frames() * 2 / 3 {
            break;
        }
        let novelty = |frame| flux.at(Channel::Novelty, frame);
        let overlap = 0..flux.frames() - lag - REACH;
        let matches: Vec<f32> = (lag - REACH..=lag + REACH)
            .map(|lag| overlap.clone().map(|frame| novelty(frame) * novelty(frame + lag)).sum())
            .collect();
        let best = argmax(matches.iter().copied());
        if best == 0 || best == 2 * REACH {
            break;
        }
        let offset = vertex(matches[best - 1], matches[best], matches[best + 1]);
        beat = ((lag - REACH + best) as f64 + f64::from(offset)) / beats;
    }
    60.0 * flux.frame_rate / beat
}

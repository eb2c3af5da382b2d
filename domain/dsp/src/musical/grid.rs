//! The evidence that a recording lies on the metrical grid of a given tempo: its subdivisions,
//! beats and bars recur (a comb over the autocorrelation, as in Davies and Plumbley, 2007), its
//! onsets are whole steps apart, and its length is whole bars.

use std::f32::consts::TAU;

use super::flux::Flux;
use super::onsets::Onset;
use super::periodicity::Periodicity;
use super::stats::{bell, largest};

struct Meter {
    /// How far it is trusted against plain four-four.
    usualness: f32,
    /// In beats, finest first.
    levels: &'static [f32],
}

const METERS: [Meter; 3] = [
    Meter { usualness: 1.0, levels: &[0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0] },
    // Shuffled or compound: the beat divides in three.
    Meter { usualness: 0.7, levels: &[1.0 / 6.0, 1.0 / 3.0, 2.0 / 3.0, 1.0, 2.0, 4.0, 8.0, 16.0] },
    // Three beats to the bar. This is also a shuffle counted half as fast again, and is rarer.
    Meter { usualness: 0.62, levels: &[0.125, 0.25, 0.5, 1.0, 3.0, 6.0, 12.0] },
];

/// A file cut by a sequencer is whole bars long, but for a codec's padding (Font and Serra, "Tempo
/// estimation for music loops and a simple confidence measure", 2016).
const LOOP_BEATS: [u32; 5] = [4, 8, 16, 32, 64];
const LOOP_SLACK_S: f32 = 0.02;
const MAX_GAPS: usize = 100;

pub struct Grid {
    accents: Periodicity,
    /// Between one onset and the next: at least one, spread over the recording.
    gaps_s: Vec<f32>,
    frames_per_minute: f32,
    duration_s: f32,
    has_true_length: bool,
}

impl Grid {
    /// Needs two onsets or more.
    pub fn new(flux: &Flux, onsets: &[Onset], duration_s: f64, has_true_length: bool) -> Grid {
        Grid {
            accents: Periodicity::of(flux, onsets),
            gaps_s: onsets
                .windows(2)
                .step_by(onsets.len().div_ceil(MAX_GAPS))
                .map(|pair| (pair[1].time_s - pair[0].time_s) as f32)
                .collect(),
            frames_per_minute: 60.0 * flux.frame_rate as f32,
            duration_s: duration_s as f32,
            has_true_length,
        }
    }

    /// How well the best meter fits, for comparing tempos.
    pub fn support(&self, bpm: f32) -> f32 {
        let support = |meter: &Meter| {
            // Syncopation makes dotted notes recur, but leaves the onsets between their steps.
            let fit = self.regularity(bpm, &meter.levels[1..3]) / self.gaps_s.len() as f32;
            self.comb(meter, bpm) * (1.0 + 0.5 * fit.min(1.0))
        };
        largest(&METERS.each_ref().map(support)) * self.length_bonus(bpm)
    }

    /// The mean match over the levels of the meter that fits best.
    pub fn salience(&self, bpm: f32) -> f32 {
        largest(&METERS.each_ref().map(|meter| self.comb(meter, bpm)))
    }

    /// The salience that unrelated onsets reach by chance, which is less the longer they go on.
    pub fn chance(&self) -> f32 {
        0.04 + 0.25 / self.duration_s.sqrt()
    }

    /// Sparse or short music fails the first test, so any one of them will do.
    pub fn is_beyond_chance(&self, bpm: f32) -> bool {
        self.salience(bpm) > self.chance()
            || self.recurrence(bpm) > 2.0 * self.chance()
            || self.regularity(bpm, &[0.25, 1.0 / 3.0, 0.5, 1.0, 2.0, 4.0]) > 5.0
            || self.is_sequenced(bpm)
    }

    /// The whole-number tempos at which the recording is whole bars long.
    pub fn sequenced_tempos(&self) -> impl Iterator<Item = f32> {
        let tempos = LOOP_BEATS.map(|beats| beats as f32 * 60.0 / self.duration_s);
        tempos.into_iter().filter(|&bpm| self.is_sequenced(bpm))
    }

    pub fn loop_beats(&self, bpm: f32) -> Option<u32> {
        LOOP_BEATS.into_iter().find(|&beats| self.lasts(beats as f32, bpm))
    }

    /// Levels are weighted by their length in seconds, so that slow and fast grids are judged on
    /// like evidence.
    fn comb(&self, meter: &Meter, bpm: f32) -> f32 {
        // Starting from some weight keeps a grid that is mostly out of reach from winning.
        let (mut sum, mut weights) = (0.0, 0.3);
        for beats in meter.levels {
            if let Some((value, overlap)) = self.accents.at(beats * self.frames_per_minute / bpm) {
                let weight = overlap * bell(beats * 60.0 / bpm, 1.0, 1.8);
                (sum, weights) = (sum + value.max(0.0) * weight, weights + weight);
            }
        }
        meter.usualness * sum / weights
    }

    /// The best match at any one level, which is high even if only bars are marked.
    fn recurrence(&self, bpm: f32) -> f32 {
        let lags = [0.5, 1.0, 2.0, 3.0, 4.0, 8.0].map(|beats| beats * self.frames_per_minute / bpm);
        let matches = lags.into_iter().filter_map(|lag| self.accents.at(lag));
        matches.map(|(value, overlap)| value * overlap.sqrt()).fold(0.0, f32::max)
    }

    /// How much likelier the gaps between onsets are on this grid than at random, as a natural
    /// logarithm. A few exact gaps are good evidence where there is too little to correlate.
    fn regularity(&self, bpm: f32, steps_in_beats: &[f32]) -> f32 {
        const JITTER_S: f32 = 0.012;
        const STRAY_SHARE: f32 = 0.25;
        let on_grid = |beats: &f32| {
            let step = beats * 60.0 / bpm;
            let odds = |gap: &f32| {
                let miss = (gap - step * (gap / step).round().max(1.0)) / JITTER_S;
                let density = (-0.5 * miss * miss).exp() / (JITTER_S * TAU.sqrt());
                (STRAY_SHARE + (1.0 - STRAY_SHARE) * density * step).ln()
            };
            self.gaps_s.iter().map(odds).sum()
        };
        steps_in_beats.iter().map(on_grid).fold(0.0, f32::max)
    }

    /// The rarer it is for a length to fit by chance, the more it counts.
    fn length_bonus(&self, bpm: f32) -> f32 {
        let even_beats = 2.0 * (self.duration_s * bpm / 120.0).round();
        if self.is_sequenced(bpm) {
            2.0
        } else if self.loop_beats(bpm).is_some() {
            1.5
        } else if even_beats <= 48.0 && self.lasts(even_beats, bpm) {
            1.25
        } else {
            1.0
        }
    }

    /// Whole bars at a whole-number tempo, which one length in twenty is by chance. Whole seconds
    /// do not count, as anything may be cut to those.
    fn is_sequenced(&self, bpm: f32) -> bool {
        let is_whole = |value: f32, slack: f32| (value - value.round()).abs() < slack;
        let has_whole_tempo = |beats: u32| is_whole(beats as f32 * 60.0 / self.duration_s, 0.025);
        self.loop_beats(bpm).is_some_and(has_whole_tempo) && !is_whole(self.duration_s, 0.002)
    }

    fn lasts(&self, beats: f32, bpm: f32) -> bool {
        self.has_true_length && (beats * 60.0 / bpm - self.duration_s).abs() < LOOP_SLACK_S
    }
}

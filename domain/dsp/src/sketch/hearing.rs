//! A mix with its tracks, as heard or as predicted.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Effect, Sketch, power};
use crate::decibels::{db_to_power, power_to_db};

/// The third octaves that a sketch's waveform of the lows stands for.
const LOW_THIRDS: Range<usize> = 0..11;

#[derive(Clone, Debug)]
pub struct Hearing {
    pub mix: Arc<Sketch>,
    pub sources: Vec<Source>,
    /// The tracks' powers, added.
    pub(super) sum: Arc<Sketch>,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// Only ever used as a label.
    pub id: String,
    /// As it reaches the mix.
    pub sketch: Arc<Sketch>,
    /// What lies between its last device and the mix.
    pub fader_db: f64,
    pub pan: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Treatment {
    pub track: String,
    pub effect: Effect,
}

impl Hearing {
    pub fn new(mix: Sketch, sources: Vec<Source>) -> Hearing {
        let mut sum = mix.clone();
        sum.frames.fill(Default::default());
        sum.blocks.fill(Default::default());
        sum.lows.fill(0.0);
        sources.iter().for_each(|source| sum.add(&source.sketch, 1.0));
        Hearing { mix: Arc::new(mix), sources, sum: Arc::new(sum) }
    }

    pub fn source(&self, id: &str) -> Option<&Source> {
        self.sources.iter().find(|source| source.id == id)
    }

    /// Their numbers in the song.
    pub fn bars(&self) -> Vec<i64> {
        self.mix.clock.bars.iter().map(|bar| bar.number).collect()
    }

    /// The real mix moves as the sum of its tracks does, which carries over what groups, returns
    /// and the main track do to them, as far as that is linear.
    pub fn after(&self, treatments: &[Treatment]) -> Hearing {
        let (mut sources, mut sum) = (self.sources.clone(), (*self.sum).clone());
        for source in &mut sources {
            let mut own = treatments.iter().filter(|each| each.track == source.id).peekable();
            if own.peek().is_some() {
                let mut sketch = (*source.sketch).clone();
                own.for_each(|each| each.effect.apply(&mut sketch, source, &self.sources));
                sum.add(&source.sketch, -1.0);
                sum.add(&sketch, 1.0);
                source.sketch = Arc::new(sketch);
            }
        }
        let mut mix = (*self.mix).clone();
        mix.follow(&self.sum, &sum);
        Hearing { mix: Arc::new(mix), sources, sum: Arc::new(sum) }
    }

    /// With everything turned up, or down.
    pub fn louder(&self, db: f64) -> Hearing {
        let turned = |sketch: &Sketch| {
            let mut sketch = sketch.clone();
            sketch.scale(|_| db_to_power(db) as f32);
            Arc::new(sketch)
        };
        let sources =
            self.sources.iter().map(|it| Source { sketch: turned(&it.sketch), ..it.clone() });
        Hearing { mix: turned(&self.mix), sources: sources.collect(), sum: turned(&self.sum) }
    }

    /// The peak that the tracks would reach together, which a clipped mix no longer shows. It lies
    /// between that of their powers added and that of their amplitudes.
    pub fn likely_peak_db(&self) -> f64 {
        let peak = |block: usize| {
            let own = self.sources.iter().filter_map(|it| it.sketch.blocks.get(block));
            own.map(|it| it.peak.sqrt()).sum::<f32>() * self.sum.blocks[block].peak.sqrt()
        };
        power_to_db((0..self.sum.blocks.len()).map(peak).fold(0.0, f32::max).into())
    }

    /// How much less the mix peaks over its loudness than its tracks' powers do.
    pub fn lost_crest_db(&self) -> f64 {
        let crest = |sketch: &Sketch| {
            let peak = sketch.blocks.iter().map(|block| block.peak).fold(0.0, f32::max);
            power_to_db(
                (peak / (sketch.blocks.iter().map(|it| it.loudness).sum::<f32>() + 1e-20)).into(),
            )
        };
        crest(&self.sum) - crest(&self.mix)
    }

    /// How alike the lows of two tracks are, from -1 to 1.
    pub fn low_correlation(&self, a: &Source, b: &Source) -> f64 {
        let (a, b) = (&a.sketch.lows, &b.sketch.lows);
        product(a, b) / (product(a, a) * product(b, b)).sqrt().max(f64::MIN_POSITIVE)
    }

    /// How far the tracks that no treatment names differ in another hearing of the same bars: the
    /// root mean square over their bands, in dB. Returns follow the tracks that feed them.
    pub fn drift(&self, other: &Hearing, treatments: &[Treatment], returns: &[String]) -> f64 {
        // A treatment of the main track moves all the others.
        let is_touched = |it: &Source| {
            treatments.iter().any(|each| each.track == it.id || self.source(&each.track).is_none())
        };
        let untouched =
            self.sources.iter().filter(|it| !is_touched(it) && !returns.contains(&it.id));
        let (mut squares, mut weights) = (0.0, f64::MIN_POSITIVE);
        for (own, theirs) in untouched.filter_map(|own| Some((own, other.source(&own.id)?))) {
            let all = 0..usize::MAX;
            for (a, b) in own.sketch.thirds(&all).into_iter().zip(theirs.sketch.thirds(&all)) {
                squares += a * (10.0 * ((b + 1e-20) / (a + 1e-20)).log10()).powi(2);
                weights += a;
            }
        }
        (squares / weights).sqrt()
    }
}

fn product(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum()
}

impl Sketch {
    fn add(&mut self, other: &Sketch, sign: f32) {
        let cells = self.frames.as_flattened_mut().iter_mut().zip(other.frames.as_flattened());
        for (own, theirs) in cells {
            let [mid, side, lean] = std::array::from_fn(|part| own[part] + sign * theirs[part]);
            *own = [mid.max(0.0), side.max(0.0), lean];
        }
        for (own, theirs) in self.blocks.iter_mut().zip(&other.blocks) {
            *own = own.with(*theirs, |own, theirs| (own + sign * theirs).max(0.0));
        }
        self.lows.iter_mut().zip(&other.lows).for_each(|(own, theirs)| *own += sign * theirs);
    }

    fn follow(&mut self, before: &Sketch, after: &Sketch) {
        let total = |sketch: &Sketch| sketch.blocks.iter().map(|block| block.power).sum::<f32>();
        let usual = total(self) / total(before).max(f32::MIN_POSITIVE);
        // What was not there cannot be scaled, so a rise is added.
        let moved = |own: f32, before: f32, after: f32, gain: f32| match after < before {
            true => own * after / before,
            false => own + gain * (after - before),
        };
        let gain = |own: f32, before: f32| {
            if before > 1e-10 { (own / before).min(4.0 * usual) } else { usual }
        };
        let phase = (product(&after.lows, &after.lows) + 1e-20)
            / (product(&before.lows, &before.lows) + 1e-20);
        for (own, (before, after)) in
            self.frames.iter_mut().zip(before.frames.iter().zip(&after.frames))
        {
            for (third, (own, (before, after))) in
                own.iter_mut().zip(before.iter().zip(after)).enumerate()
            {
                let gain = gain(power(own), power(before));
                let phase = if LOW_THIRDS.contains(&third) { phase as f32 } else { 1.0 };
                own[0] = phase * moved(own[0], before[0], after[0], gain);
                own[1] = moved(own[1], before[1], after[1], gain);
                own[2] += gain * (after[2] - before[2]);
            }
        }
        for (own, (before, after)) in
            self.blocks.iter_mut().zip(before.blocks.iter().zip(&after.blocks))
        {
            let each = |part: fn(&super::Block) -> f32| {
                moved(part(own), part(before), part(after), gain(part(own), part(before)))
            };
            let [power, loudness, peak] =
                [each(|it| it.power), each(|it| it.loudness), each(|it| it.peak)];
            (own.power, own.loudness, own.peak) = (power, loudness, peak);
        }
    }
}

//! Single figures of a hearing. Each is in dB, apart from the centroid's semitones, and only
//! loudness, peak and level change when the whole mix is turned up.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::{Block, Hearing, Sketch, power};
use crate::bands::{BANDS, FrequencyRange, THIRD_CENTRES_HZ, THIRDS};
use crate::decibels::{db_to_power, power_to_db};
use crate::meter::third_weights;
use crate::statistics::{mean, quantile};

pub type Thirds = RangeInclusive<usize>;
type Bars = Range<usize>;

const EVERY_BAR: Bars = 0..usize::MAX;
/// Anything this far under what it is set against counts as absent.
const FLOOR_DB: f64 = -40.0;
/// A band this far under the loudest says nothing of how two passages differ.
const QUIET_BAND_DB: f64 = 30.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    pub measure: Measure,
    /// Nothing for the mix.
    pub track: Option<String>,
    /// By their places in the hearing.
    pub bars: Option<Bars>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// Ungated.
    Loudness,
    Peak,
    /// Peak over loudness.
    Crest,
    Level(Thirds),
    /// Against its own loudness.
    Band(Thirds),
    /// Against all its other frequencies, K-weighted.
    Bulge(Thirds),
    /// Of the power, over the logarithm of frequency.
    Centroid,
    /// Side over mid.
    Width(Thirds),
    /// Right over left.
    Lean,
    /// The loudest twentieth of its 10 ms stretches, over their mean.
    Punch,
    /// The share of its loudness that arrives as a rise within 20 ms.
    Attack,
    /// How much its level moves from one 50 ms to the next.
    Motion,
    /// How far its spectrum strays from moment to moment, level aside.
    Movement,
    /// A track's loudness against that of all the others.
    Prominence,
    /// Its loudness over this track's.
    Over(String),
    /// A track over the others, where and when it has its own power.
    Clarity,
    /// Its level while the lows of this track hit, over that between the hits.
    Under(String),
    /// Its loudness over that of these other bars.
    Lift(Bars),
    /// How far its bands lie from those of these other bars.
    Contrast(Bars),
    /// How far each bar's bands lie from the mean of those at its place in a loop this long.
    Variety(usize),
}

impl Measure {
    pub fn of_mix(self) -> Gauge {
        Gauge { measure: self, track: None, bars: None }
    }

    pub fn of(self, track: &str) -> Gauge {
        Gauge { track: Some(track.to_owned()), ..self.of_mix() }
    }
}

impl Gauge {
    pub fn within(self, bars: Bars) -> Gauge {
        Gauge { bars: Some(bars), ..self }
    }

    /// A track that is not in the hearing reads as nothing.
    pub fn read(&self, hearing: &Hearing) -> Option<f64> {
        let sketch = match &self.track {
            Some(id) => &hearing.source(id)?.sketch,
            None => &hearing.mix,
        };
        let bars = self.bars.as_ref().unwrap_or(&EVERY_BAR);
        let (blocks, frames) = (&sketch.blocks[sketch.blocks_in(bars)], sketch.frames_in(bars));
        let part = |thirds: &Thirds, part: usize| {
            let cells = sketch.frames[frames.clone()].iter().flat_map(|it| &it[thirds.clone()]);
            cells.map(|cell| f64::from(cell[part])).sum::<f64>() / frames.len().max(1) as f64
        };
        let level = |thirds: &Thirds| power_to_db(2.0 * (part(thirds, 0) + part(thirds, 1)));
        let peak = || power_to_db(blocks.iter().map(|block| block.peak).fold(0.0, f32::max).into());
        Some(match &self.measure {
            Measure::Loudness => sketch.lufs(bars),
            Measure::Peak => peak(),
            Measure::Crest => peak() - sketch.lufs(bars),
            Measure::Level(thirds) => level(thirds),
            Measure::Band(thirds) => (level(thirds) - sketch.lufs(bars)).max(2.0 * FLOOR_DB),
            Measure::Bulge(thirds) => {
                let weighted = sketch.weighted(bars);
                let inside: f64 = weighted[thirds.clone()].iter().sum();
                ratio(inside, weighted.iter().sum::<f64>() - inside)
            }
            Measure::Centroid => {
                let powers = sketch.thirds(bars);
                let pitches = THIRD_CENTRES_HZ.map(|hz| 12.0 * hz.log2());
                let moment: f64 = powers.iter().zip(pitches).map(|(power, at)| power * at).sum();
                moment / powers.iter().sum::<f64>().max(f64::MIN_POSITIVE)
            }
            Measure::Width(thirds) => ratio(part(thirds, 1), part(thirds, 0)),
            Measure::Lean => {
                let [mid, side, lean] = [0, 1, 2].map(|index| part(&(0..=THIRDS - 1), index));
                ratio(mid + side - 2.0 * lean, mid + side + 2.0 * lean)
            }
            Measure::Punch => {
                let mut powers = joined(blocks, 2, |block| block.power);
                let (all, rest) = (mean(powers.iter().copied())?, powers.len() * 19 / 20);
                powers.select_nth_unstable_by(rest, f64::total_cmp);
                ratio(mean(powers[rest..].iter().copied())?, all)
            }
            Measure::Attack => {
                let powers = joined(blocks, 4, |block| block.loudness);
                let rises = powers.windows(3).map(|it| (it[2] - it[0].max(it[1])).max(0.0));
                ratio(rises.sum(), powers.iter().sum())
            }
            Measure::Motion => {
                let powers = joined(blocks, 10, |block| block.loudness);
                let floor = mean(powers.iter().copied())? / 100.0;
                mean(powers.windows(2).map(|it| ratio(it[1] + floor, it[0] + floor).abs()))?
            }
            Measure::Movement => sketch.movement(frames)?,
            Measure::Prominence => {
                let own = sketch.loudness(bars);
                ratio(own, hearing.sum.loudness(bars) - own)
            }
            Measure::Over(other) => sketch.lufs(bars) - hearing.source(other)?.sketch.lufs(bars),
            Measure::Clarity => sketch.against(&hearing.sum, true, frames),
            Measure::Under(key) => {
                let keys = &hearing.source(key)?.sketch;
                let keys = joined(&keys.blocks[keys.blocks_in(bars)], 2, |block| block.low_key);
                let (hit, own) =
                    (quantile(&mut keys.clone(), 0.98)?, joined(blocks, 2, |it| it.power));
                let when = |is_chosen: &dyn Fn(f64) -> bool| {
                    mean(own.iter().zip(&keys).filter(|it| is_chosen(*it.1)).map(|it| *it.0))
                };
                ratio(when(&|key| key > hit / 4.0)?, when(&|key| key < hit / 30.0)?)
            }
            Measure::Lift(other) => ratio(sketch.loudness(bars), sketch.loudness(other)),
            Measure::Contrast(other) => distance(&sketch.bands(bars), &sketch.bands(other)),
            Measure::Variety(period) => {
                let chosen = bars.start..bars.end.min(sketch.clock.bars.len());
                let all: Vec<[f64; 8]> = chosen.map(|bar| sketch.bands(&(bar..bar + 1))).collect();
                let usual = |bar: usize| -> [f64; 8] {
                    let peers = all.iter().skip(bar % period).step_by(*period);
                    std::array::from_fn(|band| {
                        mean(peers.clone().map(|it| it[band])).unwrap_or(0.0)
                    })
                };
                mean(all.iter().enumerate().map(|(bar, bands)| distance(bands, &usual(bar))))?
            }
        })
    }

    /// `name` gives a track's, and `numbers` are those of the hearing's bars.
    pub fn describe(&self, name: &dyn Fn(&str) -> String, numbers: &[i64]) -> String {
        let bars = |bars: &Bars| match numbers.get(bars.start..bars.end.min(numbers.len())) {
            Some([only]) => format!("bar {only}"),
            Some([first, .., last]) => format!("bars {first}-{last}"),
            _ => "no bars".to_owned(),
        };
        let hz = FrequencyRange::of_thirds;
        let what = match &self.measure {
            Measure::Loudness => "loudness".to_owned(),
            Measure::Peak => "peak".to_owned(),
            Measure::Crest => "peak over loudness".to_owned(),
            Measure::Level(thirds) => format!("level at {}", hz(thirds)),
            Measure::Band(thirds) => format!("{} at matched loudness", hz(thirds)),
            Measure::Bulge(thirds) => format!("{} over the other frequencies", hz(thirds)),
            Measure::Centroid => "centroid".to_owned(),
            Measure::Width(thirds) if thirds.clone().count() == THIRDS => "width".to_owned(),
            Measure::Width(thirds) => format!("width at {}", hz(thirds)),
            Measure::Lean => "right over left".to_owned(),
            Measure::Punch => "punch".to_owned(),
            Measure::Attack => "attack".to_owned(),
            Measure::Motion => "motion".to_owned(),
            Measure::Movement => "movement of timbre".to_owned(),
            Measure::Prominence => "loudness over the other tracks".to_owned(),
            Measure::Over(other) => format!("loudness over {}", name(other)),
            Measure::Clarity => "clarity".to_owned(),
            Measure::Under(key) => format!("level under the hits of {}", name(key)),
            Measure::Lift(other) => format!("loudness over {}", bars(other)),
            Measure::Contrast(other) => format!("contrast with {}", bars(other)),
            Measure::Variety(_) => "variety between repeats".to_owned(),
        };
        let whose = self.track.as_ref().map_or(String::new(), |id| format!("{}: ", name(id)));
        let when = self.bars.as_ref().map_or(String::new(), |own| format!(" in {}", bars(own)));
        format!("{whose}{what}{when}")
    }

    pub fn show(&self, value: f64) -> String {
        let tenths = crate::decibels::rounded(value, 1);
        match self.measure {
            Measure::Centroid => format!("{:.0} Hz", (value / 12.0).exp2()),
            Measure::Loudness => format!("{tenths:.1} LUFS"),
            _ => format!("{tenths:.1} dB"),
        }
    }

    /// Of a difference between two readings.
    pub fn unit(&self) -> &'static str {
        if self.measure == Measure::Centroid { "semitones" } else { "dB" }
    }
}

fn ratio(power: f64, other: f64) -> f64 {
    (power_to_db(power) - power_to_db(other)).clamp(FLOOR_DB, -FLOOR_DB)
}

fn joined(blocks: &[Block], count: usize, part: impl Fn(&Block) -> f32) -> Vec<f64> {
    blocks.chunks_exact(count).map(|each| each.iter().map(&part).sum::<f32>().into()).collect()
}

/// The root mean square of the bands' differences.
fn distance(a: &[f64; 8], b: &[f64; 8]) -> f64 {
    let floor = a.iter().chain(b).copied().fold(0.0, f64::max) / db_to_power(QUIET_BAND_DB);
    let squares = a.iter().zip(b).map(|(a, b)| ratio(a + floor, b + floor).powi(2));
    (squares.sum::<f64>() / 8.0).sqrt()
}

impl Sketch {
    /// The mean power of each third octave.
    pub fn thirds(&self, bars: &Bars) -> [f64; THIRDS] {
        let frames = &self.frames[self.frames_in(bars)];
        let mut sums = [0.0; THIRDS];
        for frame in frames {
            sums.iter_mut().zip(frame).for_each(|(sum, cell)| *sum += f64::from(power(cell)));
        }
        sums.map(|sum| sum / frames.len().max(1) as f64)
    }

    /// The same, K-weighted.
    pub fn weighted(&self, bars: &Bars) -> [f64; THIRDS] {
        let (powers, weights) = (self.thirds(bars), third_weights());
        std::array::from_fn(|third| powers[third] * weights[third])
    }

    /// This over another, where and when this has its power. The other may include this.
    pub fn over(&self, other: &Sketch) -> f64 {
        self.against(other, false, 0..self.frames.len())
    }

    fn against(&self, other: &Sketch, is_included: bool, frames: Range<usize>) -> f64 {
        let (weights, mut sum, mut all) = (third_weights(), 0.0, f64::MIN_POSITIVE);
        for (own, theirs) in
            self.frames.iter().zip(&other.frames).take(frames.end).skip(frames.start)
        {
            for third in 0..THIRDS {
                let (own, theirs) =
                    (f64::from(power(&own[third])), f64::from(power(&theirs[third])));
                let both = if is_included { theirs.max(own) } else { own + theirs };
                sum += weights[third] * own * own / (both + 1e-20);
                all += weights[third] * own;
            }
        }
        ratio(sum, all - sum)
    }

    /// The power that a compressor's detector is over for this share of the time, in dB.
    pub fn key_db(&self, is_low: bool, share: f64) -> f64 {
        let mut keys = joined(&self.blocks, 2, |it| if is_low { it.low_key } else { it.key } / 2.0);
        power_to_db(quantile(&mut keys, 1.0 - share).unwrap_or(0.0))
    }

    /// How far the lows come in hits: their loudest twentieth over their median.
    pub fn low_hits_db(&self) -> f64 {
        (self.key_db(true, 0.05) - self.key_db(true, 0.5)).min(-FLOOR_DB)
    }

    fn bands(&self, bars: &Bars) -> [f64; 8] {
        let thirds = self.thirds(bars);
        BANDS.map(|(_, own)| thirds[own].iter().sum())
    }

    fn loudness(&self, bars: &Bars) -> f64 {
        mean(self.blocks[self.blocks_in(bars)].iter().map(|it| it.loudness.into())).unwrap_or(0.0)
    }

    fn lufs(&self, bars: &Bars) -> f64 {
        // ITU-R BS.1770-4, equation 2.
        power_to_db(self.loudness(bars)) - 0.691
    }

    /// Over stretches of about half a second in which it sounds.
    fn movement(&self, frames: Range<usize>) -> Option<f64> {
        let bands = |frames: &[super::Frame]| {
            BANDS.map(|(_, own)| {
                frames.iter().flat_map(|it| &it[own.clone()]).map(power).sum::<f32>().into()
            })
        };
        let total = |bands: &[f64; 8]| bands.iter().sum::<f64>();
        let shape = |bands: &[f64; 8]| bands.map(|band| band / total(bands));
        let stretches: Vec<[f64; 8]> =
            self.frames[frames.clone()].chunks_exact(10).map(bands).collect();
        let (whole, least) =
            (bands(&self.frames[frames]), mean(stretches.iter().map(total))? / 10.0);
        let sounding = stretches.iter().filter(|it| total(it) > least);
        mean(sounding.map(|it| distance(&shape(it), &shape(&whole))))
    }
}

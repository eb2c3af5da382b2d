//! A narrow range in which the mix piles up, and the track that piles it.
//!
//! There are two kinds of evidence: the range swells in some bars while its surroundings do not,
//! or it stands over its surroundings all along.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{BarSpan, Bars, LEAST_POWER, Mix, Share};
use crate::bands::{FrequencyRange, THIRD_CENTRES_HZ, THIRDS};
use crate::decibels::{db_to_power, power_to_db, rounded};
use crate::meter::third_weights;
use crate::statistics::{mean, runs};

/// 160 Hz to 8 kHz. Below that, every kick and bass note is a peak by design.
const CENTRES: RangeInclusive<usize> = 9..=26;
/// The surroundings, in thirds from the centre: past the skirts of an octave-wide boost.
const SURROUNDINGS: RangeInclusive<usize> = 3..=5;
const LEAST_SWELL_DB: f64 = 2.5;
const LEAST_STANDING_DB: f64 = 6.0;
/// Beyond this the surroundings are merely empty, and more is no worse.
const MOST_EXCESS_DB: f64 = 12.0;
/// Of the mix's K-weighted power. A range with less than this cannot be what is wrong.
const LEAST_SHARE: f64 = 0.03;
/// A bar this far under the loudest is a pause, and says nothing of what is usual.
const PAUSE_DB: f64 = 20.0;
/// Fewer whole bars than this do not show what is usual.
const FEWEST_BARS: usize = 4;
/// What a swell must add to the mix's K-weighted power.
const LEAST_ADDED: f64 = 0.05;
/// What comes round within this many bars is a loop. Sections come round later.
const LONGEST_LOOP_BARS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuildUp {
    /// The nominal centre of the third octave with the most excess.
    pub hz: f64,
    #[serde(flatten)]
    pub range: FrequencyRange,
    pub bars: Vec<BarSpan>,
    /// Over the other bars if it `swells`, otherwise over the neighbouring frequencies.
    pub excess_db: f64,
    pub swells: bool,
    /// Whose the excess is, the largest share first. Never empty.
    pub tracks: Vec<Share>,
}

impl fmt::Display for BuildUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let over = if self.swells { "the other bars" } else { "its surroundings" };
        write!(
            f,
            "{} builds up in {}, {:.0} dB over {over}",
            self.range,
            Bars(&self.bars),
            self.excess_db
        )?;
        self.tracks.first().map_or(Ok(()), |Share { track, share, .. }| {
            write!(f, ", {:.0}% of it from {track}", share * 100.0)
        })
    }
}

struct Candidate {
    centre: usize,
    bars: Vec<usize>,
    /// The bars that it swells against; none if it stands all along.
    others: Vec<usize>,
    excess_db: f64,
    weight: f64,
}

impl Mix<'_> {
    /// The clearest first.
    pub fn build_ups(&self) -> Vec<BuildUp> {
        let sounding = self.sounding();
        let mut candidates: Vec<Candidate> = CENTRES
            .flat_map(|centre| [self.swelling(centre, &sounding), self.standing(centre, &sounding)])
            .flatten()
            .collect();
        candidates.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut kept: Vec<Candidate> = Vec::new();
        for candidate in candidates {
            // A swell on top of a standing peak is a second finding, and may be another track's.
            let is_same = |other: &Candidate| {
                other.centre.abs_diff(candidate.centre) < *SURROUNDINGS.start()
                    && other.others.is_empty() == candidate.others.is_empty()
            };
            if !kept.iter().any(is_same) {
                kept.push(candidate);
            }
        }
        kept.iter().filter_map(|candidate| self.describe(candidate)).collect()
    }

    /// Whether enough whole bars sound for one to swell against the others.
    pub fn can_show_swells(&self) -> bool {
        self.sounding().len() >= FEWEST_BARS
    }

    fn sounding(&self) -> Vec<usize> {
        let power = |bar: usize| self.total[bar].iter().sum::<f64>();
        let whole = (0..self.total.len()).filter(|bar| self.tracks[0].bands.is_whole(*bar));
        let loudest = whole.clone().map(power).fold(0.0, f64::max);
        let floor = (loudest / db_to_power(PAUSE_DB)).max(LEAST_POWER);
        whole.filter(|bar| power(*bar) > floor).collect()
    }

    fn swelling(&self, centre: usize, sounding: &[usize]) -> Option<Candidate> {
        if sounding.len() < FEWEST_BARS {
            return None;
        }
        let over_usual = |measure: fn(&[f64; THIRDS], usize) -> f64| {
            let values: Vec<f64> =
                sounding.iter().map(|bar| measure(&self.total[*bar], centre)).collect();
            let usual = usual(values.clone()).unwrap_or(0.0);
            values.into_iter().map(move |value| value - usual)
        };
        // Level alone rises with any crescendo, and prominence alone when the bass drops out.
        let swells: Vec<f64> =
            over_usual(level_db).zip(over_usual(prominence_db)).map(|(a, b)| a.min(b)).collect();
        // The bars that belong are those that reach half of the most, within limits.
        let most = swells.iter().copied().fold(0.0, f64::max);
        let least = most.clamp(1.5 * LEAST_SWELL_DB, MOST_EXCESS_DB) / 2.0;
        let swell = |bar: &usize| swells[sounding.partition_point(|other| other < bar)];
        let (mut swollen, others): (Vec<usize>, Vec<usize>) =
            sounding.iter().partition(|bar| swell(bar) >= least);
        if others.len() < 2 || is_loop(&swollen, self.total.len()) {
            return None;
        }
        // Odd bars here and there are chords and fills.
        if runs(&swollen).count() > 1 {
            swollen = runs(&swollen).filter(|run| run.start() < run.end()).flatten().collect();
        }
        let excess_db = mean(swollen.iter().map(swell))?;
        let standing_db = mean(swollen.iter().map(|bar| prominence_db(&self.total[*bar], centre)))?;
        // One bar may be a note, and most bars a part that has come in, unless they stick out too.
        let is_episode = swollen.len() > 1 && 2 * swollen.len() <= sounding.len();
        if !is_episode && standing_db < LEAST_STANDING_DB {
            return None;
        }
        self.candidate(centre, swollen, others, excess_db, LEAST_SWELL_DB)
    }

    fn standing(&self, centre: usize, sounding: &[usize]) -> Option<Candidate> {
        let prominence = |bar: &usize| prominence_db(&self.total[*bar], centre);
        let excess_db = usual(sounding.iter().map(prominence).collect())?;
        let bars = sounding
            .iter()
            .filter(|bar| prominence(bar) >= LEAST_STANDING_DB / 2.0)
            .copied()
            .collect();
        self.candidate(centre, bars, Vec::new(), excess_db, LEAST_STANDING_DB)
    }

    fn candidate(
        &self,
        centre: usize,
        bars: Vec<usize>,
        others: Vec<usize>,
        excess_db: f64,
        least_db: f64,
    ) -> Option<Candidate> {
        let weights = third_weights();
        let loudness = |bars: &[usize], thirds: RangeInclusive<usize>| -> f64 {
            let power = |third: usize| mean(bars.iter().map(|bar| self.total[*bar][third]));
            thirds.map(|third| weights[third] * power(third).unwrap_or(0.0)).sum()
        };
        let part =
            |of: &[usize]| loudness(of, centre - 1..=centre + 1) / loudness(&bars, 0..=THIRDS - 1);
        let share = part(&bars);
        let matters =
            share >= LEAST_SHARE && (others.is_empty() || share - part(&others) >= LEAST_ADDED);
        // One odd bar is most likely a chord or a fill. By four it is a state of the mix.
        let lasting = bars.len().min(4) as f64 / 4.0;
        let weight = excess_db.min(MOST_EXCESS_DB) / least_db * (share * lasting).sqrt();
        (excess_db >= least_db && matters).then_some(Candidate {
            centre,
            bars,
            others,
            excess_db,
            weight,
        })
    }

    fn describe(&self, candidate: &Candidate) -> Option<BuildUp> {
        let Candidate { centre, bars, others, .. } = candidate;
        let excess = |powers: &[[f64; THIRDS]], third: usize| {
            let over =
                |bars: &[usize]| mean(bars.iter().map(|bar| powers[*bar][third])).unwrap_or(0.0);
            over(bars) - over(others)
        };
        let in_mix = |third: usize| excess(&self.total, third);
        let peak = (centre - 1..=centre + 1).max_by(|a, b| in_mix(*a).total_cmp(&in_mix(*b)))?;
        let is_part = |third: &usize| in_mix(*third) >= in_mix(peak) / 4.0;
        let low = (peak - 2..peak).rev().take_while(is_part).last().unwrap_or(peak);
        let high = (peak + 1..=peak + 2).take_while(is_part).last().unwrap_or(peak);
        let of_track = |powers: &Vec<[f64; THIRDS]>| {
            (low..=high).map(|third| excess(powers, third)).sum::<f64>().max(0.0)
        };
        let tracks = self.ranked(self.powers.iter().map(of_track).collect());
        (!tracks.is_empty()).then(|| BuildUp {
            hz: THIRD_CENTRES_HZ[peak],
            range: FrequencyRange::of_thirds(&(low..=high)),
            bars: self.bar_spans(bars),
            excess_db: rounded(candidate.excess_db, 1),
            swells: !others.is_empty(),
            tracks,
        })
    }
}

/// Whether these bars, in rising order, come round again and again among `count`.
fn is_loop(bars: &[usize], count: usize) -> bool {
    let longest = runs(bars).map(Iterator::count).max().unwrap_or(0);
    let comes_round = |period: usize| {
        let differs = |bar: &usize| bars.contains(bar) != bars.contains(&(bar + period));
        4 * (0..count - period).filter(differs).count() <= bars.len()
    };
    runs(bars).count() > 1 && (longest + 1..=LONGEST_LOOP_BARS.min(count / 2)).any(comes_round)
}

/// The bar at the lower quartile, which is still a usual one when most have swollen.
fn usual(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len().checked_sub(1)? / 4).copied()
}

/// Smoothed over the neighbours, so that a note which moves a few semitones changes little.
fn level_db(bar: &[f64; THIRDS], centre: usize) -> f64 {
    power_to_db((bar[centre - 1] + 2.0 * bar[centre] + bar[centre + 1]) / 4.0)
}

/// Over the line between the two sides. An empty side would make a peak of every edge, so the line
/// is never more than 3 dB under the louder one.
fn prominence_db(bar: &[f64; THIRDS], centre: usize) -> f64 {
    let side = |thirds: Vec<usize>| {
        power_to_db(mean(thirds.iter().filter_map(|third| bar.get(*third).copied())).unwrap_or(0.0))
    };
    let below = side(SURROUNDINGS.map(|distance| centre - distance).collect());
    let above = side(SURROUNDINGS.map(|distance| centre + distance).collect());
    level_db(bar, centre) - ((below + above) / 2.0).max(below.max(above) - 3.0)
}

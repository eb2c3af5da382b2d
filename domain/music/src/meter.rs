//! Time signatures, and the bars that they make of a timeline.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Beats, ParseError, squeeze};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meter {
    pub numerator: u8,
    pub denominator: u8,
}

impl Meter {
    pub const COMMON: Meter = Meter { numerator: 4, denominator: 4 };

    /// `None` for a signature that Live does not have.
    pub fn new(numerator: i64, denominator: i64) -> Option<Meter> {
        ((1..=99).contains(&numerator) && [1, 2, 4, 8, 16].contains(&denominator))
            .then_some(Meter { numerator: numerator as u8, denominator: denominator as u8 })
    }

    pub fn bar(self) -> Beats {
        Beats(f64::from(self.numerator) * 4.0 / f64::from(self.denominator))
    }

    /// The meter's own beat: an eighth note in 6/8.
    pub fn beat(self) -> Beats {
        Beats(4.0 / f64::from(self.denominator))
    }

    /// The beat that is felt: a dotted quarter in 6/8.
    pub fn pulse(self) -> Beats {
        let is_compound = self.denominator >= 8 && self.numerator.is_multiple_of(3);
        Beats(self.beat().0 * if is_compound { 3.0 } else { 1.0 })
    }

    /// The sixteenths in each felt beat of a bar: 7/8 is 2 + 2 + 3 eighths.
    pub fn groups(self) -> Vec<usize> {
        let sixteenths = |beats: Beats| (beats.0 * 4.0).round() as usize;
        let (bar, pulse) = (sixteenths(self.bar()), sixteenths(self.pulse()).max(4));
        let mut groups = vec![pulse; bar / pulse];
        match groups.last_mut() {
            Some(last) => *last += bar % pulse,
            None => groups.push(bar),
        }
        groups
    }

    pub fn parse(text: &str) -> Result<Meter, ParseError> {
        squeeze(text)
            .split_once('/')
            .and_then(|(top, bottom)| Meter::new(top.parse().ok()?, bottom.parse().ok()?))
            .ok_or_else(|| {
                let form = "write 1 to 99 over 1, 2, 4, 8 or 16, as in 6/8";
                ParseError::about(text, format!("is not a time signature of Live's; {form}"))
            })
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.numerator, self.denominator)
    }
}

/// The signatures of a timeline: the first from time zero, then each change in order. A change
/// always starts a bar, so one placed off a bar line cuts the bar before it short, as in Live.
#[derive(Clone, Debug, PartialEq)]
pub struct MeterMap {
    /// Never empty. The first also covers the time before zero.
    stretches: Vec<Stretch>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Stretch {
    start: Beats,
    first_bar: i64,
    meter: Meter,
}

/// A time this little before a bar line is on it. Just under the tolerance, to allow for rounding.
const SLACK: f64 = Beats::TOLERANCE * 0.99;

impl MeterMap {
    pub fn new(first: Meter, changes: &[(Beats, Meter)]) -> MeterMap {
        let mut changes: Vec<_> =
            changes.iter().filter(|(time, _)| *time <= Beats::LIMIT).collect();
        changes.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        let mut stretches = Vec::new();
        let mut current = Stretch { start: Beats::ZERO, first_bar: 1, meter: first };
        for &(start, meter) in changes {
            let bars = (((start - current.start).0 - SLACK) / current.meter.bar().0).ceil();
            if bars >= 1.0 {
                stretches.push(current);
                current = Stretch { start, first_bar: current.first_bar + bars as i64, meter };
            } else {
                current.meter = meter;
            }
        }
        stretches.push(current);
        MeterMap { stretches }
    }

    pub fn meter_at(&self, time: Beats) -> Meter {
        self.stretch_at(time).meter
    }

    /// Bars count from 1; bar 0 is the pickup.
    pub fn bar_start(&self, bar: i64) -> Beats {
        let stretch = self.last_stretch(|stretch| stretch.first_bar <= bar);
        stretch.start + Beats((bar as f64 - stretch.first_bar as f64) * stretch.meter.bar().0)
    }

    /// The bar that holds this time.
    pub fn bar_at(&self, time: Beats) -> i64 {
        let stretch = self.stretch_at(time);
        let bars = (((time - stretch.start).0 + SLACK) / stretch.meter.bar().0).floor();
        stretch.first_bar.saturating_add(bars as i64)
    }

    /// Bars elapsed since time zero.
    pub fn bars(&self, time: Beats) -> f64 {
        let bar = self.bar_at(time);
        let (start, end) = (self.bar_start(bar), self.bar_start(bar.saturating_add(1)));
        bar as f64 - 1.0 + ((time - start).0 / (end - start).0).max(0.0)
    }

    /// The time at which this many bars have elapsed: the inverse of [`MeterMap::bars`].
    pub fn after_bars(&self, bars: f64) -> Beats {
        let bar = (bars.floor() as i64).saturating_add(1);
        let (start, end) = (self.bar_start(bar), self.bar_start(bar.saturating_add(1)));
        start + Beats((bars - bars.floor()) * (end - start).0)
    }

    fn stretch_at(&self, time: Beats) -> Stretch {
        self.last_stretch(|stretch| stretch.start.0 <= time.0 + SLACK)
    }

    fn last_stretch(&self, has_begun: impl Fn(&Stretch) -> bool) -> Stretch {
        self.stretches[self.stretches.partition_point(has_begun).saturating_sub(1)]
    }
}

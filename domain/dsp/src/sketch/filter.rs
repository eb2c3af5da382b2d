//! An EQ band, as the second-order sections of Robert Bristow-Johnson's Audio EQ Cookbook.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use serde::{Deserialize, Serialize};

use crate::biquad::Biquad;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    HighPass,
    LowShelf,
    Bell,
    HighShelf,
    LowPass,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub shape: Shape,
    pub hz: f64,
    pub db: f64,
    pub q: f64,
}

impl Filter {
    pub fn pass(shape: Shape, hz: f64) -> Filter {
        Filter::shelf(shape, hz, 0.0)
    }

    pub fn shelf(shape: Shape, hz: f64, db: f64) -> Filter {
        Filter { shape, hz, db, q: FRAC_1_SQRT_2 }
    }

    pub fn bell(hz: f64, db: f64, q: f64) -> Filter {
        Filter { shape: Shape::Bell, hz, db, q }
    }

    pub(super) fn section(&self, rate: f64) -> Biquad {
        let (sin, cos) = (TAU * (self.hz / rate).min(0.49)).sin_cos();
        let (alpha, gain) = (sin / (2.0 * self.q), 10f64.powf(self.db / 40.0));
        let poles = |alpha: f64| [1.0 + alpha, -2.0 * cos, 1.0 - alpha];
        let shelf = |side: f64, tilt: f64| {
            let (sum, slope) = (gain + 1.0, tilt * (gain - 1.0));
            let (level, edge) = (sum + slope * side * cos, 2.0 * gain.sqrt() * alpha);
            [level + edge, -2.0 * side * (slope + sum * side * cos), level - edge]
        };
        let shelving = |side: f64| (shelf(side, -1.0).map(|b| gain * b), shelf(side, 1.0));
        let (b, a) = match self.shape {
            Shape::HighPass => ([0.5, -1.0, 0.5].map(|b| b * (1.0 + cos)), poles(alpha)),
            Shape::LowPass => ([0.5, 1.0, 0.5].map(|b| b * (1.0 - cos)), poles(alpha)),
            Shape::Bell => (poles(alpha * gain), poles(alpha / gain)),
            Shape::LowShelf => shelving(1.0),
            Shape::HighShelf => shelving(-1.0),
        };
        Biquad { b: b.map(|b| b / a[0]), a: [a[1] / a[0], a[2] / a[0]] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decibels::power_to_db;

    #[test]
    fn each_shape_has_its_gain_where_it_should() {
        let shelf = |shape| Filter::shelf(shape, 1000.0, -6.0);
        let cases = [
            (Filter::bell(1000.0, 5.0, 2.0), [0.0, 5.0, 0.0]),
            (shelf(Shape::LowShelf), [-6.0, -3.0, 0.0]),
            (shelf(Shape::HighShelf), [0.0, -3.0, -6.0]),
            (Filter::pass(Shape::HighPass, 1000.0), [-68.0, -3.0, 0.0]),
        ];
        for (filter, expected) in cases {
            for (hz, db) in [20.0, 1000.0, 20_000.0].into_iter().zip(expected) {
                let found = power_to_db(filter.section(48_000.0).power_at(hz / 48_000.0));
                assert!((found - db).abs() < 0.1, "{filter:?} gives {found} dB at {hz} Hz");
            }
        }
    }
}

//! Charts as plain data, and their drawing as PNG. It knows nothing of audio.

mod arrangement;
mod axis;
mod canvas;
mod draw;

use serde::{Deserialize, Serialize};

pub use arrangement::{Arrangement, Block, Row};
pub use axis::{Axis, Tick};

/// Charts, one under the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub title: String,
    pub charts: Vec<Chart>,
    /// Drawn instead of charts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrangement: Option<Arrangement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    /// Later ones are drawn over earlier ones.
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// For the legend; an empty one is left out of it.
    pub label: String,
    pub ink: Ink,
    pub shape: Shape,
}

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ink {
    Blue,
    Sky,
    Orange,
    Red,
    Green,
    Purple,
    Grey,
    Black,
}

/// In the units of the axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// It breaks where a value is missing.
    Line {
        points: Vec<(f64, Option<f64>)>,
        width: f32,
    },
    /// Each point is x, then the low and the high edge.
    Ribbon(Vec<[f64; 3]>),
    /// Each with its strength, from 0 to 1.
    Cells(Vec<(Area, f64)>),
    Frames(Vec<Area>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub x: [f64; 2],
    pub y: [f64; 2],
}

impl Series {
    pub fn new(label: impl Into<String>, ink: Ink, shape: Shape) -> Series {
        Series { label: label.into(), ink, shape }
    }
}

#[cfg(test)]
mod tests {
    use tiny_skia::Pixmap;

    use super::*;

    fn drawn(y: Axis, shape: Shape) -> Pixmap {
        let series = vec![Series::new("", Ink::Red, shape)];
        let chart = Chart { title: "a".repeat(500), x: Axis::frequency(), y, series };
        let png = Picture { title: "音\n".to_owned(), charts: vec![chart], arrangement: None }
            .png()
            .unwrap();
        Pixmap::decode_png(&png).unwrap()
    }

    /// The middle of the red pixels.
    fn centre(picture: &Pixmap) -> Option<(usize, usize)> {
        let width = picture.width() as usize;
        let red: Vec<usize> = (0..picture.pixels().len())
            .filter(|at| picture.pixels()[*at].red() > 200 && picture.pixels()[*at].blue() < 90)
            .collect();
        let mean =
            |of: &dyn Fn(&usize) -> usize| red.iter().map(of).sum::<usize>().checked_div(red.len());
        mean(&|at| at % width).zip(mean(&|at| at / width))
    }

    #[test]
    fn decades_are_equally_wide_and_more_is_higher() {
        let at = |hz: f64, db: f64| {
            let area = Area { x: [hz / 1.1, hz * 1.1], y: [db - 2.0, db + 2.0] };
            centre(&drawn(Axis::linear("dB", -60.0, 0.0), Shape::Cells(vec![(area, 1.0)]))).unwrap()
        };
        let [low, middle, high] = [at(100.0, -50.0), at(1e3, -30.0), at(1e4, -10.0)];
        assert!((middle.0 - low.0).abs_diff(high.0 - middle.0) <= 2);
        assert!(low.1 > middle.1 && middle.1 > high.1);
    }

    #[test]
    fn absurd_values_and_axes_still_give_a_picture_and_stay_inside_the_plot() {
        for odd in [f64::NAN, f64::INFINITY, 1e300, -1e300] {
            let points = vec![(100.0, Some(odd)), (1e3, Some(odd)), (odd, Some(odd))];
            let line = Shape::Line { points, width: 2.0 };
            assert_eq!(centre(&drawn(Axis::linear("dB", -60.0, 0.0), line.clone())), None);
            drawn(Axis::linear("dB", odd, 0.0), line);
        }
    }
}

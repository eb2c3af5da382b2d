//! The layout of a picture: titles, legends, axes and series.

use tiny_skia::{Color, Rect};

use crate::canvas::{Anchor, Canvas};
use crate::{Area, Chart, Ink, Picture, Series, Shape};

const WIDTH: f32 = 1000.0;
const LEFT: f32 = 72.0;
const RIGHT: f32 = WIDTH - 28.0;
const HEADER: f32 = 44.0;
/// Of one chart: its title and legend, its plot, and the axis under it.
const ABOVE: f32 = 54.0;
const PLOT: f32 = 220.0;
const BELOW: f32 = 52.0;
const SMALL_TEXT: f32 = 13.0;
const SWATCH: f32 = 22.0;
const RIBBON_OPACITY: f32 = 0.25;

impl Picture {
    /// None only if the charts are too many for one image.
    pub fn png(&self) -> Option<Vec<u8>> {
        if let Some(arrangement) = &self.arrangement {
            return arrangement.png(&self.title);
        }
        let top = |index: usize| HEADER + index as f32 * (ABOVE + PLOT + BELOW);
        let mut canvas = Canvas::new(WIDTH as u32, top(self.charts.len()) as u32 + 4)?;
        let title = canvas.fitted(&self.title, 19.0, RIGHT - LEFT);
        canvas.text(&title, (LEFT, 32.0), 19.0, Anchor::Start, Ink::Black.colour(1.0));
        for (index, chart) in self.charts.iter().enumerate() {
            Plot { chart, top: top(index) + ABOVE }.draw(&mut canvas);
        }
        canvas.png()
    }
}

struct Plot<'a> {
    chart: &'a Chart,
    top: f32,
}

impl Plot<'_> {
    fn draw(&self, canvas: &mut Canvas) {
        let title = canvas.fitted(&self.chart.title, 15.0, RIGHT - LEFT);
        canvas.text(&title, (LEFT, self.top - 33.0), 15.0, Anchor::Start, Ink::Black.colour(1.0));
        self.legend(canvas);
        self.axes(canvas);
        canvas.clip(Rect::from_ltrb(LEFT, self.top, RIGHT, self.top + PLOT));
        self.chart.series.iter().for_each(|series| self.series(canvas, series));
        canvas.clip(None);
    }

    fn x(&self, value: f64) -> f32 {
        LEFT + self.chart.x.share(value) * (RIGHT - LEFT)
    }

    fn y(&self, value: f64) -> f32 {
        self.top + (1.0 - self.chart.y.share(value)) * PLOT
    }

    fn axes(&self, canvas: &mut Canvas) {
        let (grid, text) = (Ink::Grey.colour(0.25), Ink::Black.colour(0.8));
        let (top, bottom) = (self.top, self.top + PLOT);
        // A line of one pixel is sharp only through the middle of its pixels.
        let sharp = |place: f32| place.floor() + 0.5;
        for tick in &self.chart.x.ticks {
            let x = sharp(self.x(tick.at));
            canvas.line(&[(x, top), (x, bottom)], 1.0, grid);
            canvas.text(&tick.label, (x, bottom + 18.0), SMALL_TEXT, Anchor::Middle, text);
        }
        for tick in &self.chart.y.ticks {
            let y = sharp(self.y(tick.at));
            canvas.line(&[(LEFT, y), (RIGHT, y)], 1.0, grid);
            canvas.text(&tick.label, (LEFT - 8.0, y + 4.0), SMALL_TEXT, Anchor::End, text);
        }
        let border = corners([LEFT, RIGHT].map(sharp), [top, bottom].map(sharp));
        canvas.line(&border, 1.0, Ink::Grey.colour(1.0));
        let middle = ((LEFT + RIGHT) / 2.0, bottom + 38.0);
        canvas.text(&self.chart.x.label, middle, SMALL_TEXT, Anchor::Middle, text);
        let side = (24.0, top + PLOT / 2.0);
        canvas.text(&self.chart.y.label, side, SMALL_TEXT, Anchor::Upright, text);
    }

    fn legend(&self, canvas: &mut Canvas) {
        let named: Vec<&Series> =
            self.chart.series.iter().filter(|series| !series.label.is_empty()).collect();
        let (mut x, y) = (LEFT, self.top - 15.0);
        let padding = SWATCH + 26.0;
        for (index, Series { label, ink, shape }) in named.iter().enumerate() {
            let swatch = corners([x, x + SWATCH], [y - 6.0, y + 6.0]);
            match shape {
                Shape::Line { width, .. } => {
                    canvas.line(&[(x, y), (x + SWATCH, y)], *width, ink.colour(1.0));
                }
                Shape::Ribbon(_) => canvas.polygon(&swatch, ink.colour(RIBBON_OPACITY)),
                Shape::Cells(cells) => {
                    let strongest = cells.iter().map(|cell| cell.1).fold(0.0, f64::max);
                    canvas.polygon(&swatch, ink.colour(strongest as f32));
                }
                Shape::Frames(_) => canvas.line(&swatch, 2.0, ink.colour(1.0)),
            }
            // Those that follow keep the room that they need, up to an equal share each.
            let share = (RIGHT - x) / (named.len() - index) as f32;
            let need =
                |next: &&Series| share.min(canvas.width_of(&next.label, SMALL_TEXT) + padding);
            let room = RIGHT - x - padding - named[index + 1..].iter().map(need).sum::<f32>();
            let label = canvas.fitted(label, SMALL_TEXT, room + 1.0);
            let start = (x + SWATCH + 6.0, y + 4.0);
            canvas.text(&label, start, SMALL_TEXT, Anchor::Start, Ink::Black.colour(0.8));
            x += canvas.width_of(&label, SMALL_TEXT) + padding;
        }
    }

    fn series(&self, canvas: &mut Canvas, Series { ink, shape, .. }: &Series) {
        let around = |area: &Area| {
            corners(area.x.map(|x| self.x(x).round()), area.y.map(|y| self.y(y).round()))
        };
        match shape {
            Shape::Line { points, width } => {
                for run in points.split(|(_, y)| y.is_none()) {
                    let place = |(x, y): &(f64, Option<f64>)| Some((self.x(*x), self.y((*y)?)));
                    let places: Vec<_> = run.iter().filter_map(place).collect();
                    canvas.line(&places, *width, ink.colour(1.0));
                }
            }
            Shape::Ribbon(points) => {
                let low = points.iter().map(|[x, low, _]| (self.x(*x), self.y(*low)));
                let high = points.iter().rev().map(|[x, _, high]| (self.x(*x), self.y(*high)));
                canvas.polygon(&low.chain(high).collect::<Vec<_>>(), ink.colour(RIBBON_OPACITY));
            }
            Shape::Cells(cells) => {
                for (area, strength) in cells {
                    canvas.polygon(&around(area), ink.colour(*strength as f32));
                }
            }
            Shape::Frames(areas) => {
                areas.iter().for_each(|area| canvas.line(&around(area), 2.0, ink.colour(1.0)));
            }
        }
    }
}

pub(crate) fn corners([left, right]: [f32; 2], [top, bottom]: [f32; 2]) -> [(f32, f32); 5] {
    [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
}

impl Ink {
    pub(crate) fn colour(self, opacity: f32) -> Color {
        let (red, green, blue) = match self {
            Ink::Blue => (0, 114, 178),
            Ink::Sky => (86, 180, 233),
            Ink::Orange => (230, 159, 0),
            Ink::Red => (213, 94, 0),
            Ink::Green => (0, 158, 115),
            Ink::Purple => (204, 121, 167),
            Ink::Grey => (130, 130, 130),
            Ink::Black => (20, 20, 20),
        };
        Color::from_rgba8(red, green, blue, (opacity * 255.0) as u8)
    }
}

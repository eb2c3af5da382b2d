//! Tracks by bars, with their clips, their gaps and the locators.

use serde::{Deserialize, Serialize};
use tiny_skia::Color;

use crate::canvas::{Anchor, Canvas};
use crate::draw::corners;
use crate::{Axis, Ink, Tick};

const WIDTH: f32 = 1200.0;
const LEFT: f32 = 220.0;
const RIGHT: f32 = WIDTH - 24.0;
const TOP: f32 = 92.0;
const ROW: f32 = 20.0;
const BELOW: f32 = 52.0;
const TEXT: f32 = 12.0;
const INDENT: f32 = 10.0;
const MOST_ROWS: usize = 200;

/// Positions are in bars, where 1 is the start of the song.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrangement {
    pub bars: Axis,
    pub rows: Vec<Row>,
    pub locators: Vec<Tick>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    /// How many groups hold it.
    pub depth: usize,
    /// As 0xRRGGBB.
    pub colour: u32,
    pub is_group: bool,
    pub blocks: Vec<Block>,
    pub gaps: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub bars: [f64; 2],
    pub colour: u32,
    pub is_muted: bool,
}

impl Arrangement {
    pub(crate) fn png(&self, title: &str) -> Option<Vec<u8>> {
        let rows = &self.rows[..self.rows.len().min(MOST_ROWS)];
        let bottom = TOP + ROW * rows.len().max(1) as f32;
        let mut canvas = Canvas::new(WIDTH as u32, (bottom + BELOW) as u32)?;
        let black = Ink::Black.colour(1.0);
        canvas.text(
            &canvas.fitted(title, 19.0, RIGHT - 16.0),
            (16.0, 32.0),
            19.0,
            Anchor::Start,
            black,
        );
        for index in (0..rows.len()).step_by(2) {
            let top = TOP + ROW * index as f32;
            canvas.polygon(&corners([12.0, RIGHT], [top, top + ROW]), Ink::Grey.colour(0.08));
        }
        for tick in &self.bars.ticks {
            let x = self.x(tick.at);
            canvas.line(&[(x, TOP), (x, bottom)], 1.0, Ink::Grey.colour(0.25));
            canvas.text(&tick.label, (x, bottom + 16.0), TEXT, Anchor::Middle, black);
        }
        for (index, row) in rows.iter().enumerate() {
            self.row(&mut canvas, row, TOP + ROW * index as f32);
        }
        self.draw_locators(&mut canvas, bottom);
        canvas.text(&self.bars.label, (LEFT - 14.0, bottom + 16.0), TEXT, Anchor::End, black);
        let y = bottom + 38.0;
        gap(&mut canvas, [LEFT, LEFT + 30.0], y - 4.0);
        let more = self
            .rows
            .len()
            .checked_sub(MOST_ROWS + 1)
            .map_or(String::new(), |more| format!("; {} more tracks are not drawn", more + 1));
        let legend = format!("a gap of 2 bars or more between clips; pale clips are muted{more}");
        canvas.text(&legend, (LEFT + 38.0, y), TEXT, Anchor::Start, black);
        canvas.png()
    }

    fn x(&self, bar: f64) -> f32 {
        (LEFT + self.bars.share(bar).clamp(0.0, 1.0) * (RIGHT - LEFT)).floor() + 0.5
    }

    fn row(&self, canvas: &mut Canvas, row: &Row, top: f32) {
        let left = 16.0 + INDENT * row.depth.min(6) as f32;
        canvas.polygon(
            &corners([left, left + 6.0], [top + 3.0, top + ROW - 3.0]),
            colour(row.colour, 1.0),
        );
        let name = canvas.fitted(&row.name, TEXT, LEFT - left - 18.0);
        canvas.text(&name, (left + 11.0, top + 14.0), TEXT, Anchor::Start, Ink::Black.colour(1.0));
        let margin = if row.is_group { 7.0 } else { 2.5 };
        for block in &row.blocks {
            let outline =
                corners(block.bars.map(|bar| self.x(bar)), [top + margin, top + ROW - margin]);
            let strength = if block.is_muted { 0.25 } else { 1.0 };
            canvas.polygon(&outline, colour(block.colour, strength));
            if !row.is_group {
                canvas.line(&outline, 1.0, Ink::Black.colour(0.45 * strength));
            }
        }
        row.gaps.iter().for_each(|bars| gap(canvas, bars.map(|bar| self.x(bar)), top + ROW / 2.0));
    }

    /// Their names take turns on two lines, so each has the room up to the next but one.
    fn draw_locators(&self, canvas: &mut Canvas, bottom: f32) {
        for (index, locator) in self.locators.iter().enumerate() {
            let (x, y) = (self.x(locator.at), TOP - if index % 2 == 0 { 24.0 } else { 8.0 });
            canvas.line(&[(x, y - 11.0), (x, bottom)], 1.0, Ink::Black.colour(0.6));
            let room = self.locators.get(index + 2).map_or(WIDTH, |next| self.x(next.at)) - x - 6.0;
            if room > TEXT {
                canvas.text(
                    &canvas.fitted(&locator.label, TEXT, room),
                    (x + 4.0, y),
                    TEXT,
                    Anchor::Start,
                    Ink::Black.colour(1.0),
                );
            }
        }
    }
}

fn gap(canvas: &mut Canvas, [left, right]: [f32; 2], y: f32) {
    let dashes = (0..).map(|dash| left + 2.0 + 7.0 * dash as f32).take_while(|x| *x < right - 2.0);
    dashes.for_each(|x| {
        canvas.line(&[(x, y), ((x + 4.0).min(right - 1.0), y)], 2.0, Ink::Red.colour(1.0))
    });
}

fn colour(rgb: u32, opacity: f32) -> Color {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Color::from_rgba8(red, green, blue, (opacity * 255.0) as u8)
}

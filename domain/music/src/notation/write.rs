//! Notes to notation: one line a bar, with notes that differ only in pitch folded into chords.

use std::collections::HashMap;

use crate::text::shortest;
use crate::{Beats, Meter, MeterMap, Note, pitch_name, sort_notes};

/// Replies are paged by line, so a dense bar takes several.
const LINE_BYTES: usize = 500;
/// Keeps one item within a line.
const CHORD_PITCHES: usize = 64;
/// Finer than the tolerance, because a note's end carries the errors of its start and its length.
const PRECISION: f64 = Beats::TOLERANCE / 4.0;

pub fn format(notes: &[Note], meter: Meter) -> String {
    let bars = MeterMap::new(meter, &[]);
    let mut text = String::new();
    let (mut line_bar, mut line_start) = (None, 0);
    for item in fold_chords(notes, meter, &bars) {
        let written = item.text();
        if line_bar == Some(item.bar) && text.len() - line_start + 2 + written.len() <= LINE_BYTES {
            text.push_str("; ");
        } else if line_bar.is_some() {
            text.push('\n');
            line_start = text.len();
        }
        line_bar = Some(item.bar);
        text.push_str(&written);
    }
    text
}

struct Item {
    bar: i64,
    position: String,
    pitches: Vec<u8>,
    /// The length and options.
    tail: String,
}

impl Item {
    fn text(&self) -> String {
        let names: Vec<String> = self.pitches.iter().copied().map(pitch_name).collect();
        match names.as_slice() {
            [name] => format!("{} {name} {}", self.position, self.tail),
            _ => format!("{} [{}] {}", self.position, names.join(" "), self.tail),
        }
    }
}

fn fold_chords(notes: &[Note], meter: Meter, bars: &MeterMap) -> Vec<Item> {
    let mut notes = notes.to_vec();
    sort_notes(&mut notes);
    let mut items: Vec<Item> = Vec::new();
    let mut chords: HashMap<(String, String), usize> = HashMap::new();
    for note in &notes {
        let (position, tail) = (bars.bar_and_beat(note.start, PRECISION), tail(note, meter));
        let index = chords.entry((position.clone(), tail.clone())).or_insert(items.len());
        match items.get_mut(*index) {
            Some(item) if item.pitches.len() < CHORD_PITCHES => item.pitches.push(note.pitch),
            _ => {
                *index = items.len();
                items.push(Item {
                    bar: bars.bar_at(note.start),
                    position,
                    pitches: vec![note.pitch],
                    tail,
                });
            }
        }
    }
    items
}

/// The length, then whatever differs from Live's defaults.
fn tail(note: &Note, meter: Meter) -> String {
    let usual = Note::new(note.pitch, note.start, note.duration);
    let mut text = meter.length_word(note.duration, PRECISION);
    for (letter, value, default, scale) in [
        ('v', note.velocity, usual.velocity, 1.0),
        ('p', note.probability, usual.probability, 100.0),
        ('d', note.deviation, usual.deviation, 1.0),
        ('r', note.release_velocity, usual.release_velocity, 1.0),
    ] {
        // Half of what `Note::same` allows. A tiny velocity must not round to the forbidden 0.
        let close = |read: f32| (read - value).abs() <= 5e-5 && (letter != 'v' || read > 0.0);
        if !close(default) {
            let number = shortest(f64::from(value) * scale, |read| close((read / scale) as f32));
            text.push_str(&format!(" {letter}{number}"));
        }
    }
    if note.muted {
        text.push_str(" muted");
    }
    text
}

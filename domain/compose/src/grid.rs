//! A bar of any meter as sixteenths, each with the step of a 4/4 pattern that it stands for.

use setwright_music::{Beats, Meter, Note, sort_notes};

pub const STEP: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// From the start of the clip.
    pub index: usize,
    pub bar: usize,
    /// From the start of its felt beat.
    pub offset: usize,
    /// From 0 to 15.
    pub common: usize,
    /// A beat of more than four sixteenths plays the middle of the pattern's beat twice; this is
    /// the first time.
    pub is_extra: bool,
    /// Only a beat of four sixteenths can swing.
    pub can_swing: bool,
}

impl Step {
    pub fn time(self) -> Beats {
        Beats(self.index as f64 * STEP)
    }

    pub fn is_beat(self) -> bool {
        self.offset == 0
    }

    pub fn is_eighth(self) -> bool {
        self.offset.is_multiple_of(2)
    }

    pub fn is_downbeat(self) -> bool {
        self.common == 0
    }
}

pub fn steps(meter: Meter, bars: usize) -> Vec<Step> {
    let groups = meter.groups();
    let mut steps = Vec::new();
    for bar in 0..bars {
        for (beat, size) in groups.iter().enumerate() {
            // A bar of any length ends as 4/4 does, on the backbeat.
            let like = match groups.len() - beat {
                _ if beat == 0 => 0,
                1 if groups.len() > 2 => 3,
                2 if groups.len() > 3 => 2,
                _ => [2, 1, 2, 3][beat % 4],
            };
            for offset in 0..*size {
                let within = if offset < 2 { offset } else { 2 + offset % 2 };
                steps.push(Step {
                    index: steps.len(),
                    bar,
                    offset,
                    common: like * 4 + within,
                    is_extra: offset >= 2 && offset + 2 < *size,
                    can_swing: *size == 4,
                });
            }
        }
    }
    steps
}

pub fn step_of(time: Beats) -> i64 {
    (time.0 / STEP).round() as i64
}

pub fn note(pitch: u8, start: Beats, end: Beats, velocity: f64) -> Note {
    // So that notation shows short numbers, while triplets stay exact.
    let tidy = |time: Beats| {
        let [exact, short] = [48.0, 200.0].map(|ticks| Beats((time.0 * ticks).round() / ticks));
        if exact.same(time) { exact } else { short }
    };
    Note {
        velocity: velocity.round().clamp(1.0, 127.0) as f32,
        ..Note::new(pitch, tidy(start), tidy(end) - tidy(start))
    }
}

/// In order, inside the clip, and with no two of one pitch at once.
pub fn tidied(mut notes: Vec<Note>, length: Beats) -> Vec<Note> {
    notes.retain(|note| !note.start.before(Beats::ZERO) && note.start.before(length));
    sort_notes(&mut notes);
    let mut next = [length; 128];
    for note in notes.iter_mut().rev() {
        let end = std::mem::replace(&mut next[usize::from(note.pitch)], note.start);
        note.duration = note.duration.min(end - note.start);
    }
    notes.retain(|note| note.duration.0 > 0.01);
    notes
}

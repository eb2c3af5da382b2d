//! Figures that come back in a line, at any pitch.

use std::collections::BTreeMap;

use setwright_music::{Beats, Note};

const LENGTHS: std::ops::RangeInclusive<usize> = 3..=8;
const MOST_MOTIFS: usize = 3;
const MOST_NOTES: usize = 4000;

#[derive(Clone, Debug, PartialEq)]
pub struct Motif {
    /// As it is first played.
    pub pitches: Vec<u8>,
    /// When it comes, and how many semitones from the first time.
    pub recurrences: Vec<(Beats, i32)>,
}

/// In the top line of notes that are in order of time. Those that cover the most come first.
pub fn motifs(notes: &[Note]) -> Vec<Motif> {
    let tops = notes
        .chunk_by(|a, b| (b.start - a.start).0 < 0.06)
        .filter_map(|chord| chord.iter().max_by_key(|note| note.pitch));
    let line: Vec<&Note> = tops.take(MOST_NOTES).collect();
    let step = |pair: &[&Note]| {
        (
            i32::from(pair[1].pitch) - i32::from(pair[0].pitch),
            ((pair[1].start - pair[0].start).0 * 4.0).round() as i64,
        )
    };
    let steps: Vec<(i32, i64)> = line.windows(2).map(step).collect();
    let (mut is_taken, mut found) = (vec![false; line.len()], Vec::new());
    while found.len() < MOST_MOTIFS {
        let mut starts: BTreeMap<&[(i32, i64)], Vec<usize>> = BTreeMap::new();
        for length in LENGTHS {
            for (start, figure) in steps.windows(length - 1).enumerate() {
                if figure.iter().any(|(interval, _)| *interval != 0)
                    && !is_taken[start..start + length].contains(&true)
                {
                    let known = starts.entry(figure).or_default();
                    known.extend(
                        known.last().is_none_or(|last| last + length <= start).then_some(start),
                    );
                }
            }
        }
        let recurring = starts.into_iter().filter(|(_, starts)| starts.len() > 1);
        let Some((figure, starts)) = recurring.max_by_key(|(figure, starts)| {
            (figure.len() * (starts.len() - 1), std::cmp::Reverse(starts[0]))
        }) else {
            break;
        };
        starts.iter().for_each(|start| is_taken[*start..=start + figure.len()].fill(true));
        let first = &line[starts[0]..=starts[0] + figure.len()];
        let recurrence = |start: &usize| {
            (line[*start].start, i32::from(line[*start].pitch) - i32::from(first[0].pitch))
        };
        found.push(Motif {
            pitches: first.iter().map(|note| note.pitch).collect(),
            recurrences: starts.iter().map(recurrence).collect(),
        });
    }
    found
}

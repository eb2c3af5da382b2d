//! Faults in how chords move, and notes of two parts that rub.

use setwright_music::{Beats, Note, pitch_name};

/// Notes this close together are struck as one chord.
const STRUM: f64 = 0.1;
const OCTAVE: u8 = 12;
/// A rub shorter than this is passing.
const SHORTEST_CLASH: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub at: Beats,
    /// What kind it is, as `parallel fifths`.
    pub kind: &'static str,
    pub detail: String,
}

/// Between chords of three notes or more. `notes` are in order of time.
pub fn faults(notes: &[Note]) -> Vec<Fault> {
    let struck =
        notes.chunk_by(|a, b| (b.start - a.start).0 < STRUM).filter(|chord| chord.len() > 2);
    let chords: Vec<(Beats, Vec<u8>)> =
        struck.map(|chord| (chord[0].start, sorted(chord))).collect();
    let mut found = Vec::new();
    for pair in chords.windows(2) {
        let ((_, from), (at, to)) = (&pair[0], &pair[1]);
        let mut note = |kind, a: u8, b: u8| {
            found.push(Fault {
                at: *at,
                kind,
                detail: format!("{} to {}", pitch_name(a), pitch_name(b)),
            })
        };
        let (tops, basses) = ([from[from.len() - 1], to[to.len() - 1]], [from[0], to[0]]);
        parallel(from, to).into_iter().for_each(|kind| note(kind, basses[0], basses[1]));
        if tops[0].abs_diff(tops[1]) > OCTAVE {
            note("a leap of over an octave on top", tops[0], tops[1]);
        }
        if from.len() == to.len()
            && (1..to.len())
                .any(|voice| to[voice - 1] > from[voice] + 2 || to[voice] + 2 < from[voice - 1])
        {
            note("voices that overlap", basses[0], basses[1]);
        }
    }
    found
}

/// The bass and another voice moving alike, a fifth or an octave apart. Both are sorted.
pub fn parallel(from: &[u8], to: &[u8]) -> Option<&'static str> {
    let moves_alike =
        |(a, b): &(&u8, &u8)| from[0] % 12 != to[0] % 12 && **a - from[0] == **b - to[0];
    let mut voices =
        from.iter().zip(to).skip(1).filter(|_| from.len() == to.len()).filter(moves_alike);
    voices.find_map(|(pitch, _)| match (pitch - from[0]) % OCTAVE {
        7 => Some("parallel fifths"),
        0 => Some("parallel octaves"),
        _ => None,
    })
}

/// Where two parts hold notes a semitone or a minor ninth apart. Both are in order of time.
pub fn clashes(one: &[Note], other: &[Note]) -> Vec<Fault> {
    let longest = other.iter().map(|note| note.duration).fold(Beats::ZERO, Beats::max);
    let mut found = Vec::new();
    for note in one {
        let near = &other[other.partition_point(|each| each.start + longest < note.start)..];
        for rival in near.iter().take_while(|each| each.start < note.span().end) {
            let at = note.start.max(rival.start);
            if [1, 13].contains(&note.pitch.abs_diff(rival.pitch))
                && (note.span().end.min(rival.span().end) - at).0 >= SHORTEST_CLASH
            {
                found.push(Fault {
                    at,
                    kind: "a clash",
                    detail: format!(
                        "{} against {}",
                        pitch_name(note.pitch),
                        pitch_name(rival.pitch)
                    ),
                });
            }
        }
    }
    found
}

fn sorted(chord: &[Note]) -> Vec<u8> {
    let mut pitches: Vec<u8> = chord.iter().map(|note| note.pitch).collect();
    pitches.sort_unstable();
    pitches
}

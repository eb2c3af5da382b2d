//! Chords where none are given: drawn from evidence, or fitted to the notes that are there.

use setwright_critic::counted;
use setwright_music::{Beats, Dice, Meter, Note, Scale, Span};
use setwright_plan::Evidence;
use setwright_set::{Code, Refusal};
use setwright_theory::tables::{self, Changes};
use setwright_theory::{Chord, Harmony};

use crate::{Habits, Style};

const LOOP: usize = 4;
const DEGREES: usize = 7;

/// The chords of each bar. `section` is one of the charts' kinds, or `any`.
pub fn drawn(
    scale: Scale,
    bars: usize,
    section: &str,
    style: &Style,
    habits: &Habits,
    dice: &mut Dice,
) -> Result<(Vec<Vec<Chord>>, Evidence), Refusal> {
    let (scale, charts) =
        (heptatonic(scale), tables::charts().map_err(|why| Refusal::new(Code::NoEvidence, why))?);
    let is_minor = !scale.intervals.contains(&4);
    let mode = if is_minor { "minor" } else { "major" };
    let (changes, evidence) = match &habits.changes[usize::from(is_minor)] {
        Some(own) => (
            &own.found,
            Evidence::archive(
                "chords",
                own.examples,
                format!(
                    "{} of the producer's own progressions in {mode}, in {}",
                    own.examples,
                    counted(own.files, "file")
                ),
            ),
        ),
        None => {
            let changes = charts.changes[mode].get(section).unwrap_or(&charts.changes[mode]["any"]);
            let part = if section == "any" { String::new() } else { format!("the {section} of ") };
            (
                changes,
                Evidence::dataset(
                    "chords",
                    changes.examples,
                    format!(
                        "which chord follows which in {part}{} {mode} songs of the McGill Billboard charts",
                        changes.examples
                    ),
                ),
            )
        }
    };
    let hold = style.chord_bars.min(bars / 2).max(1);
    let count = bars.div_ceil(hold);
    let mut degrees = walk(changes, scale, Vec::new(), count.min(LOOP), dice);
    if count >= 2 * LOOP {
        // The answering phrase starts alike and ends otherwise.
        degrees.extend(walk(changes, scale, degrees[..2].to_vec(), LOOP, dice));
    }
    let bar = |degree: &usize| vec![vec![Chord::on_degree(scale, *degree, style.chord_size)]; hold];
    Ok((degrees.iter().flat_map(bar).collect(), evidence))
}

/// For each bar, the chord of the scale that holds most of what sounds, the bass above all.
pub fn fitted(scale: Scale, notes: &[Note], meter: Meter, bars: usize, size: usize) -> Harmony {
    let scale = heptatonic(scale);
    let bar = |index: usize| {
        let span = Span::new(
            Beats(index as f64 * meter.bar().0),
            Beats((index + 1) as f64 * meter.bar().0),
        );
        let inside: Vec<&Note> = notes
            .iter()
            .filter(|note| {
                note.span().overlaps(Span::new(span.start + Beats(0.05), span.end - Beats(0.1)))
            })
            .collect();
        let lowest = inside.iter().map(|note| note.pitch).min()?;
        let bass = inside.iter().find(|note| note.pitch < lowest + 12)?.pitch % 12;
        let fit = |degree: &usize| {
            let chord = Chord::on_degree(scale, *degree, 3);
            let held: f64 = inside
                .iter()
                .map(|note| {
                    note.duration.min(meter.bar()).0
                        * if chord.has(note.pitch) { 1.0 } else { -0.5 }
                })
                .sum();
            held + meter.bar().0
                * (0.3 * f64::from(chord.root == bass) - 0.4 * f64::from(!chord.spans(7))
                    + 0.02 * f64::from(*degree == 0))
        };
        let best = (0..DEGREES).max_by(|a, b| fit(a).total_cmp(&fit(b)))?;
        Some((span, Chord::on_degree(scale, best, size)))
    };
    Harmony((0..bars).filter_map(bar).collect())
}

/// Chords are stacked on the major or minor scale where the key has not seven notes.
fn heptatonic(scale: Scale) -> Scale {
    let parent = if scale.intervals.contains(&3) { "minor" } else { "major" };
    Scale::named(scale.root, parent).filter(|_| scale.intervals.len() != DEGREES).unwrap_or(scale)
}

/// The last chord must also lead back to the first.
fn walk(
    changes: &Changes,
    scale: Scale,
    mut degrees: Vec<usize>,
    count: usize,
    dice: &mut Dice,
) -> Vec<usize> {
    while degrees.len() < count {
        let weight = |next: usize| {
            let counted =
                degrees.last().map_or(changes.first[next], |last| changes.next[*last][next]);
            let back = degrees
                .first()
                .filter(|_| degrees.len() + 1 == count)
                .map_or(1, |first| changes.next[next][*first]);
            let freshness = if degrees.contains(&next) { 0.15 } else { 1.0 };
            // The counts are of major and minor; in another mode a degree may be diminished.
            f64::from(counted)
                * f64::from(back).sqrt()
                * freshness
                * f64::from(Chord::on_degree(scale, next, 3).spans(7))
        };
        let next = dice.weighted(&(0..DEGREES).map(weight).collect::<Vec<_>>());
        degrees.push(next.unwrap_or(0));
    }
    degrees
}

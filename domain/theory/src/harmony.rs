//! Which chord holds when.

use setwright_music::{Beats, Meter, Note, Scale, Span};

use crate::{Chord, PitchClasses};

/// A chord that is pushed this far ahead of its beat belongs to that beat.
const PUSH: Beats = Beats(0.25);
const MOST_BARS: usize = 2000;

/// In order. A stretch without a chord is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Harmony(pub Vec<(Span, Chord)>);

impl Harmony {
    /// Chords that share a bar each start on one of its felt beats.
    pub fn written(bars: &[Vec<Chord>], meter: Meter, count: usize) -> Harmony {
        let beats = beat_starts(meter);
        let mut starts = Vec::new();
        for (bar, chords) in bars.iter().cycle().take(count).enumerate() {
            let within = |index: usize| match chords.len() <= beats.len() {
                true => beats[(index * beats.len()).div_ceil(chords.len())],
                false => meter.bar().0 * index as f64 / chords.len() as f64,
            };
            starts.extend(
                chords.iter().enumerate().map(|(index, chord)| {
                    (Beats(bar as f64 * meter.bar().0 + within(index)), chord)
                }),
            );
        }
        let ends = starts
            .iter()
            .skip(1)
            .map(|(start, _)| *start)
            .chain([Beats(count as f64 * meter.bar().0)]);
        Harmony(
            starts
                .iter()
                .zip(ends)
                .map(|((start, chord), end)| (Span::new(*start, end), (*chord).clone()))
                .collect(),
        )
    }

    /// A bar is split wherever a new chord is struck on a beat; a broken chord is heard whole.
    pub fn heard(notes: &[Note], meter: Meter, length: Beats) -> Harmony {
        let mut found: Vec<(Span, Chord)> = Vec::new();
        for bar in 0..((length.0 / meter.bar().0).ceil() as usize).min(MOST_BARS) {
            let whole = Span::new(
                Beats(bar as f64 * meter.bar().0),
                Beats((bar + 1) as f64 * meter.bar().0),
            );
            let inside: Vec<&Note> =
                notes.iter().filter(|note| !note.muted && note.span().overlaps(whole)).collect();
            let is_struck = |time: &Beats| {
                inside
                    .iter()
                    .filter(|note| (-PUSH.0 - 0.01..0.55).contains(&(note.start - *time).0))
                    .filter(|note| {
                        inside
                            .iter()
                            .filter(|other| (other.start - note.start).0.abs() < 0.1)
                            .count()
                            > 2
                    })
                    .count()
                    > 2
            };
            let mut edges: Vec<Beats> = beat_starts(meter)
                .into_iter()
                .skip(1)
                .map(|beat| whole.start + Beats(beat))
                .filter(is_struck)
                .collect();
            edges.insert(0, whole.start);
            edges.push(whole.end);
            for span in edges.windows(2).map(|pair| Span::new(pair[0], pair[1])) {
                match (chord_in(&inside, span), found.last_mut()) {
                    (Some(chord), Some((last, same)))
                        if *same == chord && last.start >= whole.start =>
                    {
                        last.end = span.end
                    }
                    // A bar that opens with a rest belongs to its first chord.
                    (Some(chord), last)
                        if last.as_ref().is_none_or(|(last, _)| last.start < whole.start) =>
                    {
                        found.push((Span::new(whole.start, span.end), chord))
                    }
                    (Some(chord), _) => found.push((span, chord)),
                    (None, _) => {}
                }
            }
        }
        Harmony(found)
    }

    /// Each chord holds until the next, and the first from the start.
    pub fn filled(mut self, length: Beats) -> Harmony {
        let mut end = length;
        for (span, _) in self.0.iter_mut().rev() {
            (span.end, end) = (end, span.start);
        }
        self.0.iter_mut().take(1).for_each(|(span, _)| span.start = Beats::ZERO);
        self
    }

    /// The last chord to have begun, or else the first. There must be one.
    pub fn at(&self, time: Beats) -> &(Span, Chord) {
        &self.0[self.0.partition_point(|(span, _)| !time.before(span.start)).saturating_sub(1)]
    }

    /// Each bar's chords, as `Cm7 (i7)`, with `-` for none.
    pub fn by_bar(&self, meter: Meter, key: Option<Scale>, with_numerals: bool) -> Vec<String> {
        let mut bars: Vec<Vec<String>> = Vec::new();
        for (span, chord) in &self.0 {
            let bar = ((span.start.0 + Beats::TOLERANCE) / meter.bar().0) as usize;
            bars.resize(bars.len().max(bar + 1), Vec::new());
            let numeral = key
                .filter(|_| with_numerals)
                .map_or(String::new(), |key| format!(" ({})", chord.numeral(key)));
            bars[bar].push(chord.name(key) + &numeral);
        }
        bars.into_iter()
            .map(|chords| if chords.is_empty() { "-".to_owned() } else { chords.join(" ") })
            .collect()
    }
}

fn beat_starts(meter: Meter) -> Vec<f64> {
    let groups = meter.groups();
    (0..groups.len()).map(|beat| groups[..beat].iter().sum::<usize>() as f64 / 4.0).collect()
}

fn chord_in(notes: &[&Note], span: Span) -> Option<Chord> {
    let (mut classes, mut bass) = (PitchClasses::default(), None::<u8>);
    for note in notes {
        let (start, end) = (note.start.max(span.start), note.span().end.min(span.end));
        // What only leans in from the next chord, or hangs over from the last, is not this one.
        let is_guest = (end - start).0 <= PUSH.0 + 0.01 && (end - start).before(note.duration);
        if start.before(end) && !is_guest {
            classes.0[usize::from(note.pitch % 12)] += (end - start).0;
            bass = Some(bass.map_or(note.pitch, |lowest| lowest.min(note.pitch)));
        }
    }
    // Square roots keep a held bass from drowning short chords.
    Chord::heard(&PitchClasses(classes.0.map(f64::sqrt)), bass?)
}

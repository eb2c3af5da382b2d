//! The arrangement critic. It reads clips and notes, and uses a listen for the bars that one covers.

mod conflicts;
mod energy;
mod hooks;
mod repetition;
mod sections;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use setwright_dsp::sketch::{Hearing, Measure};
use setwright_music::{Beats, Note, Span};
use setwright_set::{Clip, ClipKind, Set, property};

use crate::Report;
use crate::music::Passage;
use crate::part::{Part, Song};

const MOST_BARS: usize = 2048;
/// The lengths of loop that are looked for.
const PERIODS: [usize; 4] = [1, 2, 4, 8];

/// What a listen says of each of its bars.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeardBars {
    first: i64,
    lufs: Vec<f64>,
    /// How far it lies from the bar so many before it, for each of [`PERIODS`].
    novelty_db: Vec<[Option<f64>; 4]>,
}

/// The song, bar by bar from its first.
struct Score<'a> {
    song: Song<'a>,
    lines: Vec<Line>,
    bars: usize,
    heard: Option<&'a HeardBars>,
}

/// One of the song's parts.
struct Line {
    /// What it plays in each bar, as a digest.
    contents: Vec<Option<u64>>,
    notes: Vec<Note>,
}

impl HeardBars {
    pub fn of(hearing: &Hearing) -> HeardBars {
        let numbers = hearing.bars();
        let read =
            |measure: Measure, bar: usize| measure.of_mix().within(bar..bar + 1).read(hearing);
        let novelty = |bar: usize| {
            PERIODS.map(|by| {
                bar.checked_sub(by).and_then(|it| read(Measure::Contrast(it..it + 1), bar))
            })
        };
        HeardBars {
            first: numbers.first().copied().unwrap_or(1),
            lufs: (0..numbers.len())
                .map(|bar| read(Measure::Loudness, bar).unwrap_or(f64::MIN))
                .collect(),
            novelty_db: (0..numbers.len()).map(novelty).collect(),
        }
    }

    fn place(&self, bar: usize) -> Option<usize> {
        usize::try_from(bar as i64 + 1 - self.first).ok().filter(|place| *place < self.lufs.len())
    }
}

/// Nothing for an Arrangement that is empty. `set` must have every clip and note.
pub fn critique(set: &Set, heard: Option<&HeardBars>) -> Option<Report> {
    let mut song = Song::new(set);
    song.parts.retain(|part| part.is_on() && !part.clips.is_empty());
    let end = song
        .parts
        .iter()
        .flat_map(|part| &part.clips)
        .map(|(span, _)| span.end)
        .reduce(Beats::max)?;
    let bars = (song.meters.bars(end).ceil() as usize).clamp(1, MOST_BARS);
    let lines = song.parts.iter().map(|part| Line::of(&song, part, bars)).collect();
    let (score, mut report) = (Score { song, lines, bars, heard }, Report::default());
    let sections = sections::find(&score);
    energy::check(&score, &sections, &mut report);
    repetition::check(&score, &mut report);
    conflicts::check(&score, &mut report);
    hooks::check(&score, &sections, &mut report);
    if score.lufs(0..bars).is_none() {
        report.not_checked.push("loudness, and repeats within audio, outside the bars of a listen to the set as it is; there, energy is the count of parts and notes".to_owned());
    }
    report.findings.sort_by(|a, b| b.severity.unwrap_or(0.0).total_cmp(&a.severity.unwrap_or(0.0)));
    Some(report)
}

impl Line {
    fn of(song: &Song, part: &Part, bars: usize) -> Line {
        let whole = Span::new(Beats::ZERO, song.meters.bar_start(bars as i64 + 1));
        let notes = Passage::Timeline(whole).notes(part.track);
        let content = |bar: i64| {
            let span = Span::new(song.meters.bar_start(bar), song.meters.bar_start(bar + 1));
            let clips = part.clips.iter().filter(|(own, _)| own.overlaps(span));
            let (mut digest, mut sounds) = (DefaultHasher::new(), false);
            for (own, clip) in clips {
                sounds = true;
                (clip.kind != ClipKind::Midi)
                    .then(|| audio_at(clip, span.start - own.start))
                    .hash(&mut digest);
            }
            let from = notes.partition_point(|note| note.start.before(span.start));
            for note in notes[from..].iter().take_while(|note| span.contains(note.start)) {
                (
                    note.pitch,
                    ticks(note.start - span.start),
                    ticks(note.duration),
                    note.velocity as u8 / 16,
                )
                    .hash(&mut digest);
            }
            sounds.then(|| digest.finish())
        };
        Line { contents: (1..=bars as i64).map(content).collect(), notes }
    }
}

/// Which sample plays so long after the clip's start, from where in it, and how.
fn audio_at(clip: &Clip, elapsed: Beats) -> impl Hash {
    let (region, mut at) = (clip.region, clip.region.markers.start + elapsed);
    if region.looping && !at.before(region.body.end) {
        at = region.body.start + Beats((at - region.body.start).0 % region.body.length().0);
    }
    let setting =
        |property| (clip.props.number(property).unwrap_or_default() * 40.0).round() as i64;
    (
        clip.sample.as_ref().map(|it| it.name.clone()),
        ticks(at),
        setting(property::GAIN),
        setting(property::TRANSPOSE),
    )
}

/// In thirty-seconds, so that humanizing is no change.
fn ticks(time: Beats) -> i64 {
    (time.0 * 8.0).round() as i64
}

impl Score<'_> {
    fn span(&self, bars: &Range<usize>) -> Span {
        let [start, end] =
            [bars.start, bars.end].map(|bar| self.song.meters.bar_start(bar as i64 + 1));
        Span::new(start, end)
    }

    fn name(&self, bars: &Range<usize>) -> String {
        self.song.meters.format_range(self.span(bars))
    }

    /// The places of the parts that play in at least half of these bars.
    fn playing(&self, bars: &Range<usize>) -> Vec<usize> {
        let plays = |line: &Line| {
            2 * line.contents[bars.clone()].iter().flatten().count() >= bars.len().max(1)
        };
        (0..self.lines.len()).filter(|place| plays(&self.lines[*place])).collect()
    }

    fn notes_in(&self, line: usize, bars: &Range<usize>) -> &[Note] {
        let (span, notes) = (self.span(bars), &self.lines[line].notes);
        let [from, to] =
            [span.start, span.end].map(|edge| notes.partition_point(|it| it.start.before(edge)));
        &notes[from..to]
    }

    /// Nothing unless all of them were heard.
    fn lufs(&self, bars: Range<usize>) -> Option<f64> {
        let (heard, count) = (self.heard?, bars.len().max(1) as f64);
        let power: Option<f64> =
            bars.map(|bar| Some(10f64.powf(heard.lufs[heard.place(bar)?] / 10.0))).sum();
        Some((10.0 * (power? / count).log10()).max(-70.0))
    }

    fn is_same(&self, bar: usize, other: usize) -> bool {
        self.lines.iter().all(|line| line.contents[bar] == line.contents[other])
    }
}

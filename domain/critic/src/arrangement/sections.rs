//! The song's sections, and what each is there for.

use std::ops::Range;

use setwright_music::words;

use super::Score;

const PHRASE_BARS: usize = 4;
/// Sections within this of each other are on one level.
pub const LEVEL_DB: f64 = 1.0;
const PAYOFF_NAMES: [&str; 5] = ["drop", "chorus", "hook", "refrain", "climax"];

pub struct Section {
    pub bars: Range<usize>,
    /// Its locator's.
    pub name: String,
    /// In dB: its loudness where all sections were heard, and otherwise from its parts and notes.
    pub energy: f64,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Setup,
    Tension,
    Payoff,
    Contrast,
    Release,
}

impl Section {
    /// Its locator says that it is meant to be one.
    pub fn is_called_a_payoff(&self) -> bool {
        let words = words(&self.name);
        !words.iter().any(|word| ["pre", "post"].contains(&word.as_str()))
            && words.iter().any(|word| PAYOFF_NAMES.contains(&word.as_str()))
    }
}

/// Between locators, or else wherever the parts or the loudness change from one phrase to the next.
pub fn find(score: &Score) -> Vec<Section> {
    let bar_of = |time| (score.song.meters.bar_at(time) - 1).max(0) as usize;
    let locators =
        score.song.set.locators.iter().map(|it| (bar_of(it.time), it.props.name().to_owned()));
    let mut starts: Vec<(usize, String)> = locators.filter(|(bar, _)| *bar < score.bars).collect();
    if starts.iter().all(|(bar, _)| *bar == 0) {
        let changes = |bar: &usize| {
            let [before, after] =
                [bar - PHRASE_BARS..*bar, *bar..(bar + PHRASE_BARS).min(score.bars)];
            let step = score
                .lufs(before.clone())
                .zip(score.lufs(after.clone()))
                .map(|(a, b)| (a - b).abs());
            score.playing(&before) != score.playing(&after) || step > Some(2.0 * LEVEL_DB)
        };
        starts.extend(
            (PHRASE_BARS..score.bars)
                .step_by(PHRASE_BARS)
                .filter(changes)
                .map(|bar| (bar, String::new())),
        );
    }
    starts.splice(0..0, starts.first().is_none_or(|(bar, _)| *bar > 0).then(|| (0, String::new())));
    starts.dedup_by_key(|(bar, _)| *bar);
    let ends = starts.iter().skip(1).map(|(bar, _)| *bar).chain([score.bars]);
    let section = |((start, name), end): (&(usize, String), usize)| Section {
        energy: energy(score, &(*start..end)),
        bars: *start..end,
        name: name.clone(),
        purpose: Purpose::Setup,
    };
    let mut sections: Vec<Section> = starts.iter().zip(ends).map(section).collect();
    let energies: Vec<f64> = sections.iter().map(|section| section.energy).collect();
    sections.iter_mut().enumerate().for_each(|(place, it)| it.purpose = purpose(&energies, place));
    sections
}

pub fn energy(score: &Score, bars: &Range<usize>) -> f64 {
    let heard = score.lufs(0..score.bars).and(score.lufs(bars.clone()));
    heard.unwrap_or_else(|| {
        let (parts, notes) = counts(score, bars);
        10.0 * (parts as f64 + 0.1).log10() + 2.5 * (notes + 1.0).log10()
    })
}

/// Of its parts, and of their notes in a bar.
pub fn counts(score: &Score, bars: &Range<usize>) -> (usize, f64) {
    let notes: usize = (0..score.lines.len()).map(|line| score.notes_in(line, bars).len()).sum();
    (score.playing(bars).len(), notes as f64 / bars.len().max(1) as f64)
}

fn purpose(energies: &[f64], place: usize) -> Purpose {
    let top = energies.iter().copied().fold(f64::MIN, f64::max);
    let is_peak = |energy: &f64| *energy >= top - LEVEL_DB;
    let (before, own, after) = (&energies[..place], energies[place], &energies[place + 1..]);
    let leads_to_one =
        after.first().is_some_and(is_peak) && before.last().is_some_and(|last| own >= *last);
    match () {
        () if is_peak(&own) && !energies.iter().all(is_peak) => Purpose::Payoff,
        () if leads_to_one && !is_peak(&own) => Purpose::Tension,
        () if is_peak(&own) || !before.iter().any(is_peak) => Purpose::Setup,
        () if after.iter().any(is_peak) => Purpose::Contrast,
        () => Purpose::Release,
    }
}

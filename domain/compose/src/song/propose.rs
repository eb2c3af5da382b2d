//! Where a form comes from: a reference, the producer's projects, the charts, or a convention.

use serde::Serialize;
use setwright_music::{Dice, capitalized, counted};
use setwright_plan::Evidence;
use setwright_set::{Code, Refusal};
use setwright_theory::tables;

use super::fit::{PHRASE, fitted};
use super::{Kind, Section};
use crate::{Habits, OwnForm, Style};

const FEWEST_SECTIONS: usize = 3;
/// Of the range from the quietest section to the loudest.
const PEAK_FROM: f64 = 0.8;
const BREAK_BELOW: f64 = 0.35;

/// The measured sections of a record, or those typical of a profile.
#[derive(Clone, Debug, Serialize)]
pub struct Outline {
    pub evidence: Evidence,
    /// Each one's seconds and level in dB.
    pub sections: Vec<(f64, f64)>,
}

pub struct Wanted {
    pub bars: Option<f64>,
    pub bar_seconds: f64,
    pub tempo: f64,
    pub loop_bars: usize,
}

impl Outline {
    /// A profile keeps no order of sections, so they rise in two waves to where its records are loudest.
    pub fn typical(
        evidence: Evidence,
        seconds: f64,
        count: usize,
        first_seconds: f64,
        loudest_at: f64,
    ) -> Outline {
        let count = count.max(FEWEST_SECTIONS);
        let each = (seconds - first_seconds).max(1.0) / (count - 1) as f64;
        let loudest = (1.0 + (loudest_at * seconds - first_seconds) / each)
            .round()
            .clamp(1.0, count as f64 - 2.0) as usize;
        let section = |index: usize| match index {
            0 => (first_seconds, -9.0),
            _ if index + 1 == count => (each, -9.0),
            _ => (each, [0.0, -4.0, -8.0][(index + 3 * count - loudest) % 3]),
        };
        Outline { evidence, sections: (0..count).map(section).collect() }
    }
}

pub fn form(
    wanted: &Wanted,
    style: &Style,
    reference: Option<&Outline>,
    habits: &Habits,
    dice: &mut Dice,
) -> Result<(Vec<Section>, Evidence), Refusal> {
    let own: Vec<(&OwnForm, Vec<Section>)> =
        habits.forms.iter().filter_map(|own| Some((own, of_project(own)?))).collect();
    let (sections, evidence) = match (reference, style.forms()) {
        (Some(outline), _) => (
            by_level(
                outline
                    .sections
                    .iter()
                    .map(|(seconds, level)| (seconds / wanted.bar_seconds, *level)),
            ),
            outline.evidence.clone(),
        ),
        _ if own.len() >= setwright_archive::FEWEST_PROJECTS => {
            let likeness = |(own, _): &(&OwnForm, _)| {
                nearness(own.tempo.unwrap_or(wanted.tempo), Some(wanted.tempo))
                    * nearness(own.form.bars, wanted.bars).sqrt()
            };
            let (project, sections) = &own
                [dice.weighted(&own.iter().map(likeness).collect::<Vec<_>>()).unwrap_or_default()];
            let basis = format!(
                "the sections and entries of {}, drawn by tempo and length from {} of the producer's",
                project.project,
                counted(own.len(), "project")
            );
            (sections.clone(), Evidence::archive("form", own.len(), basis))
        }
        (None, Some(forms)) => {
            let parse = |text: &String| {
                text.split(", ")
                    .filter_map(|part| {
                        part.split_once(' ')
                            .and_then(|(name, bars)| Some(Section::new(name, bars.parse().ok()?)))
                    })
                    .collect()
            };
            (
                drawn(forms.iter().map(|text| (parse(text), 1)).collect(), wanted, dice).0,
                Evidence::convention("form", &style.name),
            )
        }
        (None, None) => from_the_charts(wanted, dice)?,
    };
    let mut sections = fitted(sections, wanted.bars, wanted.loop_bars);
    let names: Vec<String> = sections.iter().map(|section| section.name.clone()).collect();
    for (index, section) in sections.iter_mut().enumerate() {
        let alike = |names: &[String]| names.iter().filter(|name| **name == section.name).count();
        if alike(&names) > 1 {
            section.name = format!("{} {}", section.name, alike(&names[..=index]));
        }
    }
    Ok((sections, evidence))
}

fn from_the_charts(wanted: &Wanted, dice: &mut Dice) -> Result<(Vec<Section>, Evidence), Refusal> {
    let charts = tables::charts().map_err(|why| Refusal::new(Code::NoEvidence, why))?;
    let sections = |form: &tables::Form| {
        form.sections
            .iter()
            .map(|name| {
                Section::new(&capitalized(name), charts.bars.get(name).copied().unwrap_or(8))
            })
            .collect()
    };
    let (sections, songs) =
        drawn(charts.forms.iter().map(|form| (sections(form), form.songs)).collect(), wanted, dice);
    let basis = format!(
        "the order of {songs} of the {} songs in the McGill Billboard charts, from their median lengths",
        charts.songs
    );
    Ok((sections, Evidence::dataset("form", charts.songs, basis)))
}

/// By how common each is, and how little it must be stretched.
fn drawn(
    mut forms: Vec<(Vec<Section>, usize)>,
    wanted: &Wanted,
    dice: &mut Dice,
) -> (Vec<Section>, usize) {
    let weight = |(sections, count): &(Vec<Section>, usize)| {
        *count as f64
            * nearness(sections.iter().map(|section| section.bars as f64).sum(), wanted.bars)
    };
    forms.swap_remove(
        dice.weighted(&forms.iter().map(weight).collect::<Vec<_>>()).unwrap_or_default(),
    )
}

fn nearness(own: f64, wanted: Option<f64>) -> f64 {
    wanted.map_or(1.0, |wanted| (own / wanted).min(wanted / own).powi(8))
}

/// By its locators; without enough of them, by where its roles come and go.
fn of_project(own: &OwnForm) -> Option<Vec<Section>> {
    let roles_in = |from: f64, to: f64| -> Vec<String> {
        let share = |spans: &[[f64; 2]]| {
            spans.iter().map(|span| (span[1].min(to) - span[0].max(from)).max(0.0)).sum::<f64>()
                / (to - from)
        };
        own.form
            .roles
            .iter()
            .filter(|(_, spans)| share(spans) >= 0.5)
            .map(|(role, _)| role.clone())
            .collect()
    };
    let is_named = own.form.sections.iter().filter(|(name, _)| Kind::named(name).is_some()).count()
        >= FEWEST_SECTIONS;
    if is_named {
        let mut from =
            (own.form.bars - own.form.sections.iter().map(|(_, bars)| bars).sum::<f64>()).max(0.0);
        let section = |(name, bars): &(String, f64)| {
            from += bars;
            Section {
                roles: Some(roles_in(from - bars, from)),
                ..Section::new(&capitalized(name), bars.round() as usize)
            }
        };
        return Some(own.form.sections.iter().map(section).collect());
    }
    let phrases: Vec<Vec<String>> = (0..(own.form.bars as usize).div_ceil(PHRASE).min(500))
        .map(|phrase| roles_in((phrase * PHRASE) as f64, ((phrase + 1) * PHRASE) as f64))
        .collect();
    let runs: Vec<&[Vec<String>]> =
        phrases.chunk_by(|a, b| a == b).filter(|run| !run[0].is_empty()).collect();
    let sections =
        by_level(runs.iter().map(|run| ((run.len() * PHRASE) as f64, run[0].len() as f64)));
    (runs.len() >= FEWEST_SECTIONS).then(|| {
        sections
            .into_iter()
            .zip(runs)
            .map(|(section, run)| Section { roles: Some(run[0].clone()), ..section })
            .collect()
    })
}

/// Names sections, each its bars and its level, by where that lies among the others.
fn by_level(sections: impl Iterator<Item = (f64, f64)>) -> Vec<Section> {
    let sections: Vec<(f64, f64)> = sections.collect();
    let (low, high) = sections
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), (_, level)| (low.min(*level), high.max(*level)));
    let height = |index: usize| {
        sections
            .get(index)
            .map_or(0.0, |(_, level)| if high > low { (level - low) / (high - low) } else { 1.0 })
    };
    let section = |(index, (bars, _)): (usize, &(f64, f64))| {
        let name = match height(index) {
            PEAK_FROM.. => "Peak",
            _ if index == 0 => "Intro",
            _ if index + 1 == sections.len() => "Outro",
            ..BREAK_BELOW => "Break",
            _ if height(index + 1) >= PEAK_FROM && *bars <= 10.0 => "Build",
            _ => "Groove",
        };
        Section::new(name, (bars.round() as usize).max(1))
    };
    sections.iter().enumerate().map(section).collect()
}

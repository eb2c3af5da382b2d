//! How a producer's songs are laid out: lengths, sections, and when each role comes and goes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use setwright_critic::Role;
use setwright_music::Beats;
use setwright_set::{Refusal, Set, Track, property};

use crate::figures::{EXAMPLES, tally};
use crate::{Counted, Project, Spread, require_evidence};

/// Anything shorter is a loop.
const SHORTEST_BARS: f64 = 16.0;
const KEYS_SHOWN: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Form {
    pub bars: f64,
    /// From locator to locator, each with its length in bars.
    pub sections: Vec<(String, f64)>,
    /// The stretches in which each role plays, in bars from 0.
    pub roles: Vec<(String, Vec<[f64; 2]>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forms {
    /// How many projects have an Arrangement long enough to count.
    pub projects: usize,
    pub examples: Vec<String>,
    pub bars: Option<Spread>,
    pub tempo: Option<Spread>,
    pub keys: Vec<Counted>,
    /// In their usual order.
    pub sections: Vec<Section>,
    /// Of a single project: every section in turn, with its length in bars.
    pub order: Vec<(String, f64)>,
    pub roles: Vec<Presence>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub name: String,
    /// The median of the projects' medians, and the shortest and longest of all.
    pub bars: Spread,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Presence {
    pub role: String,
    pub enters_at_bar: Spread,
    pub leaves_bars_before_end: Spread,
    /// How often it drops out for two bars or more in between.
    pub breaks: Spread,
}

impl Form {
    pub(crate) fn of(set: &Set, roles: &[(&Track, &str)]) -> Option<Form> {
        let (meters, mut stretches) = (set.meter_map(), BTreeMap::<&str, Vec<[f64; 2]>>::new());
        let bar = |time: Beats| (meters.bars(time) * 4.0).round() / 4.0;
        for (track, role) in roles.iter().filter(|(track, _)| !track.props.is(property::MUTE)) {
            let spans = track
                .timeline()
                .filter(|clip| !clip.props.is(property::CLIP_MUTE))
                .filter_map(|clip| clip.span());
            spans.for_each(|span| {
                stretches.entry(role).or_default().push([bar(span.start), bar(span.end)])
            });
        }
        let all = || stretches.values().flatten();
        let (start, end) = (
            all().map(|span| span[0]).reduce(f64::min)?.floor(),
            all().map(|span| span[1]).reduce(f64::max)?.ceil(),
        );
        let marks: Vec<(&str, f64)> = set
            .locators
            .iter()
            .map(|locator| (locator.props.name(), bar(locator.time)))
            .filter(|(_, at)| *at < end)
            .collect();
        let ends = marks.iter().skip(1).map(|(_, at)| *at).chain([end]);
        let sections = marks
            .iter()
            .zip(ends)
            .filter(|((_, from), to)| to - from >= 1.0)
            .map(|((name, from), to)| (section_name(name), to - from));
        let joined = |(role, mut spans): (&str, Vec<[f64; 2]>)| {
            spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
            spans.dedup_by(|next, last| {
                let is_joined = next[0] - last[1] < 2.0;
                last[1] = if is_joined { last[1].max(next[1]) } else { last[1] };
                is_joined
            });
            (role.to_owned(), spans.into_iter().map(|span| span.map(|bar| bar - start)).collect())
        };
        Some(Form {
            bars: end - start,
            sections: sections.collect(),
            roles: stretches.into_iter().map(joined).collect(),
        })
        .filter(|form| form.bars >= SHORTEST_BARS)
    }
}

/// `Verse 2` and `verse` are one kind of section.
fn section_name(name: &str) -> String {
    let words = setwright_music::words(name)
        .into_iter()
        .filter(|word| word.chars().count() > 1 && word.parse::<u32>().is_err());
    Some(words.collect::<Vec<_>>().join(" "))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "unnamed".to_owned())
}

/// With `is_one`, a single project was asked about, and no habit is claimed.
pub fn answer(of: usize, is_one: bool, found: &[(&Project, Form)]) -> Result<Forms, Refusal> {
    if !is_one || found.is_empty() {
        require_evidence(
            found.len(),
            of,
            &format!("an Arrangement of {SHORTEST_BARS} bars or more"),
        )?;
    }
    let mut sections: BTreeMap<&str, Vec<(f64, Spread)>> = BTreeMap::new();
    let mut roles: BTreeMap<&str, Vec<[f64; 3]>> = BTreeMap::new();
    for (_, form) in found {
        for (index, (name, _)) in form.sections.iter().enumerate() {
            if form.sections[..index].iter().all(|(earlier, _)| earlier != name) {
                let every = form.sections.iter().filter(|(other, _)| other == name);
                let place = index as f64 / form.sections.len() as f64;
                let bars = Spread::of(every.map(|(_, bars)| *bars));
                sections.entry(name).or_default().extend(bars.map(|bars| (place, bars)));
            }
        }
        for (role, spans) in form.roles.iter().filter(|(role, _)| role != Role::Unknown.word()) {
            let presence = spans.first().zip(spans.last()).map(|(first, last)| {
                [first[0] + 1.0, form.bars - last[1], spans.len() as f64 - 1.0]
            });
            roles.entry(role).or_default().extend(presence);
        }
    }
    let section = |(name, seen): (&str, Vec<(f64, Spread)>)| {
        let place = Spread::of(seen.iter().map(|each| each.0))
            .filter(|place| is_one || place.projects > 1)?;
        let all = Spread::of(seen.iter().flat_map(|(_, bars)| [bars.lowest, bars.highest]))?;
        let usual = Spread::of(seen.iter().map(|(_, bars)| bars.median))?;
        let bars = Spread { lowest: all.lowest, highest: all.highest, ..usual };
        Some((place.median, Section { name: name.to_owned(), bars }))
    };
    let mut sections: Vec<(f64, Section)> = sections.into_iter().filter_map(section).collect();
    sections.sort_by(|a, b| a.0.total_cmp(&b.0));
    let presence = |(role, seen): (&str, Vec<[f64; 3]>)| {
        let [enters, leaves, breaks] =
            [0, 1, 2].map(|column| Spread::of(seen.iter().map(|each| each[column])));
        Some(Presence {
            role: role.to_owned(),
            enters_at_bar: enters?,
            leaves_bars_before_end: leaves?,
            breaks: breaks?,
        })
    };
    let keys =
        tally(found.iter().map(|(project, _)| (project.name, project.newest().key.as_deref())));
    Ok(Forms {
        projects: found.len(),
        examples: found.iter().take(EXAMPLES).map(|(project, _)| project.name.to_owned()).collect(),
        bars: Spread::of(found.iter().map(|(_, form)| form.bars)),
        tempo: Spread::of(found.iter().filter_map(|(project, _)| project.newest().tempo)),
        keys: keys.into_iter().take(KEYS_SHOWN).collect(),
        sections: sections.into_iter().map(|(_, section)| section).collect(),
        order: if let [(_, only)] = found { only.sections.clone() } else { Vec::new() },
        roles: roles.into_iter().filter_map(presence).collect(),
    })
}

//! Beats and fills, drawn from what drummers played or from a style's conventions.

use std::collections::BTreeMap;

use setwright_critic::counted;
use setwright_critic::music::voices;
use setwright_music::{Beats, Dice, Meter, Note};
use setwright_plan::Evidence;
use setwright_set::{Code, Refusal, Track};
use setwright_theory::Voice::{
    self, Clap, ClosedHat, Crash, HighTom, Kick, LowTom, MidTom, OpenHat, PedalHat, Ride, Snare,
};
use setwright_theory::{Groove, Hit, STEPS, tables};

pub use super::kit::Kit;
use crate::grid::{self, STEP, Step};
use crate::{Habits, Style};

/// The best attested of the measured styles.
const USUAL_STYLE: &str = "rock";
const GHOST: u8 = 64;
const HANDS: usize = 2;
const PHRASE_BARS: usize = 8;
const SHORTEST_PHRASE: usize = 4;
const HIT_LENGTH: Beats = Beats(0.2);

pub struct Drummer {
    /// Each is two bars that take turns.
    grooves: Vec<[Groove; 2]>,
    /// Without one, a fill is a roll on the snare.
    fill: Option<&'static Groove>,
    has_rolls: bool,
    /// A machine plays on the grid that it is given; a person's mean lateness is taken off.
    is_played: bool,
    pub evidence: Evidence,
}

#[derive(Clone, Copy)]
pub struct Stroke {
    pub voice: Voice,
    step: Step,
    /// In sixteenths.
    lateness: f64,
    velocity: f64,
}

/// A bar that ends in a fill, timed from its start.
pub(crate) struct Fill {
    /// Where the beat gives way.
    pub from: Beats,
    /// What stays of the beat.
    pub kept: Vec<Note>,
    pub played: Vec<Note>,
}

impl Drummer {
    pub fn of(style: &Style, habits: &Habits) -> Result<Drummer, Refusal> {
        let table = tables::grooves().map_err(|why| Refusal::new(Code::NoEvidence, why))?;
        let twice = |grooves: &[Groove]| {
            grooves.iter().map(|groove| [groove.clone(), groove.clone()]).collect()
        };
        let name = style.played.as_deref().or(style.name.is_empty().then_some(USUAL_STYLE));
        let played = name.and_then(|name| Some((name, table.styles.get(name)?)));
        let fill = played.map(|(_, drumming)| drumming.fill.as_ref().unwrap_or(&table.fill));
        let fills = fill.map_or("fills by model-written convention".to_owned(), |fill| {
            format!("fills from {} of the dataset's", fill.examples)
        });
        let (grooves, evidence) = match (&habits.grooves, played) {
            (Some(own), _) => (
                twice(&own.found),
                Evidence::archive(
                    "drums",
                    own.examples,
                    format!(
                        "{} of the producer's own grooves, in {}; {fills}",
                        own.examples,
                        counted(own.files, "file")
                    ),
                ),
            ),
            (None, Some((name, drumming))) => {
                let (examples, bars) = drumming
                    .grooves
                    .iter()
                    .fold((0, 0), |sum, groove| (sum.0 + groove.examples, sum.1 + groove.bars));
                let unasked = if style.name.is_empty() { ", as no `style` was given" } else { "" };
                (
                    twice(&drumming.grooves),
                    Evidence::dataset(
                        "drums",
                        examples,
                        format!(
                            "{examples} {name} performances of {bars} bars in the Groove MIDI Dataset{unasked}; {fills}"
                        ),
                    ),
                )
            }
            (None, None) => (style.beats(), Evidence::convention("drums", &style.name)),
        };
        Ok(Drummer {
            grooves,
            fill,
            has_rolls: style.has_rolls && habits.grooves.is_none(),
            is_played: played.is_some() && habits.grooves.is_none(),
            evidence,
        })
    }

    /// With `has_fills`, each phrase of four bars or more ends in a fill.
    pub fn play(
        &self,
        meter: Meter,
        bars: usize,
        density: f64,
        has_fills: bool,
        dice: &mut Dice,
    ) -> Vec<Stroke> {
        // Some performances are studies for the hands alone, which nobody means by a beat.
        let weight = |pair: &[Groove; 2]| {
            pair[0].examples as f64
                * if self.is_played && !is_whole_beat(&pair[0]) { 1e-3 } else { 1.0 }
        };
        let weights: Vec<f64> = self.grooves.iter().map(weight).collect();
        let pair = &self.grooves[dice.weighted(&weights).unwrap_or_default()];
        let mut pair = pair.clone().map(|groove| groove.hits);
        if self.is_played {
            let lead = if dice.chance(share_on_ride(&pair[0])) { Ride } else { ClosedHat };
            pair = pair.map(|hits| as_one_drummer(hits, lead));
        }
        // One bar is decided once and then only wavers, or it would be no pattern.
        let leanings: Vec<f64> =
            (0..Voice::all().count() * STEPS).map(|_| dice.share() - 0.5).collect();
        let mut wavering = dice.fork();
        let (steps, mut strokes) = (grid::steps(meter, bars), Vec::new());
        for &step in &steps {
            let mut hits: Vec<&Hit> = pair[step.bar % 2]
                .iter()
                .filter(|hit| {
                    usize::from(hit.1) == step.common && (!step.is_extra || keeps_time(hit.0))
                })
                .collect();
            hits.retain(|hit| {
                let waver = (wavering.share() - 0.5) * [0.0, 0.15, 0.0, 0.3][step.bar % 4];
                let needed = 0.42 - 0.75 * (density - 0.5)
                    + 0.36 * leanings[hit.0 as usize * STEPS + step.common]
                    + waver;
                let chance = f64::from(hit.2) / 100.0;
                // Ghost notes are no part of the pattern: they come and go as often as they did.
                let is_ghost = self.is_played && hit.3 < GHOST && hit.0 != Kick;
                chance > needed.min(0.95) || is_ghost && wavering.chance(chance * 2.0 * density)
            });
            if self.is_played {
                hits = playable(hits);
            }
            strokes.extend(hits.into_iter().map(|&Hit(voice, _, _, velocity, late)| Stroke {
                voice,
                step,
                lateness: if step.can_swing { f64::from(late) / 100.0 } else { 0.0 },
                velocity: f64::from(velocity) + 12.0 * (wavering.share() - 0.5),
            }));
        }
        if strokes.is_empty() {
            let surest = pair[0].iter().max_by_key(|hit| hit.2).map_or(Kick, |hit| hit.0);
            strokes.extend(steps.iter().filter(|step| step.is_downbeat()).map(|&step| Stroke {
                voice: surest,
                step,
                lateness: 0.0,
                velocity: 100.0,
            }));
        }
        if self.has_rolls {
            roll_hats(&mut strokes, density, dice);
        }
        if has_fills && bars >= SHORTEST_PHRASE {
            for bar in (1..=bars).filter(|bar| bar.is_multiple_of(PHRASE_BARS) || *bar == bars) {
                self.end_phrase(&mut strokes, &steps, bar, density, dice);
            }
        }
        strokes
    }

    /// A fill in this bar, counted from 1, and a crash after it.
    fn end_phrase(
        &self,
        strokes: &mut Vec<Stroke>,
        steps: &[Step],
        bar: usize,
        density: f64,
        dice: &mut Dice,
    ) {
        let in_bar: Vec<Step> = steps.iter().copied().filter(|step| step.bar == bar - 1).collect();
        let (from, fill) = self.fill(&in_bar, dice.chance(density), dice);
        strokes.retain(|stroke| {
            stroke.step.bar != bar - 1
                || stroke.step.index < from
                || (stroke.voice == Kick && stroke.step.is_beat())
        });
        strokes.extend(fill);
        let landing = steps.iter().find(|step| step.bar == bar);
        strokes.extend(landing.map(|&step| Stroke {
            voice: Crash,
            step,
            lateness: 0.0,
            velocity: 108.0,
        }));
    }

    pub(crate) fn fill_evidence(&self, style: &Style) -> Evidence {
        let measured = |fill: &Groove| {
            Evidence::dataset(
                "fills",
                fill.examples,
                format!("{} fills in the Groove MIDI Dataset", fill.examples),
            )
        };
        self.fill.map_or_else(|| Evidence::convention("fills", &style.name), measured)
    }

    /// Under a fill, only the kicks on the beats go on.
    pub(crate) fn fill_in(
        &self,
        mut bar: Vec<Note>,
        track: &Track,
        kit: &Kit,
        meter: Meter,
        is_long: bool,
        dice: &mut Dice,
    ) -> Fill {
        let (steps, voice_of) = (grid::steps(meter, 1), voices(track));
        let (from, strokes) = self.fill(&steps, is_long, dice);
        bar.retain(|note| {
            let step = grid::step_of(note.start).max(0) as usize;
            let is_on_a_beat = steps.get(step).is_none_or(|step| step.is_beat());
            step < from || (voice_of(note.pitch) == Some(Kick) && is_on_a_beat)
        });
        Fill { from: steps[from].time(), kept: bar, played: kit.notes(&strokes, meter.bar()) }
    }

    /// The step of a bar from which the beat gives way, and what is played from there.
    fn fill(&self, bar: &[Step], is_long: bool, dice: &mut Dice) -> (usize, Vec<Stroke>) {
        let beats: Vec<usize> =
            bar.iter().filter(|step| step.is_beat()).map(|step| step.index).collect();
        let from = beats[beats.len() - 1 - usize::from(is_long && beats.len() > 2)];
        let steps: Vec<Step> = bar.iter().copied().filter(|step| step.index >= from).collect();
        let mut strokes = Vec::new();
        for (count, &step) in steps.iter().enumerate() {
            let rise = count as f64 / steps.len() as f64;
            let Some(fill) = self.fill else {
                strokes.extend((step.is_eighth() || dice.chance(0.5 + rise)).then_some(Stroke {
                    voice: Snare,
                    step,
                    lateness: 0.0,
                    velocity: 68.0 + 56.0 * rise,
                }));
                continue;
            };
            let drums: Vec<&Hit> = fill
                .hits
                .iter()
                .filter(|hit| {
                    usize::from(hit.1) == step.common
                        && [Snare, LowTom, MidTom, HighTom].contains(&hit.0)
                })
                .collect();
            let chances: Vec<f64> = drums.iter().map(|hit| f64::from(hit.2) / 100.0).collect();
            let is_struck = step.is_eighth() || dice.chance(1.5 * chances.iter().sum::<f64>());
            let drum = dice.weighted(&chances).filter(|_| is_struck).map(|index| drums[index]);
            strokes.extend(drum.map(|hit| Stroke {
                voice: hit.0,
                step,
                lateness: 0.0,
                velocity: f64::from(hit.3) + 12.0 * (dice.share() - 0.5),
            }));
        }
        (from, strokes)
    }
}

impl Kit {
    pub fn notes(&self, strokes: &[Stroke], length: Beats) -> Vec<Note> {
        let mut loudest: BTreeMap<(i64, u8), Note> = BTreeMap::new();
        for stroke in strokes {
            let Some((_, pitch)) = self.play(stroke.voice) else { continue };
            // A note before its bar line would be lost wherever the clip is cut.
            let lateness =
                if stroke.step.is_downbeat() { stroke.lateness.max(0.0) } else { stroke.lateness };
            let start = stroke.step.time() + Beats(lateness * STEP);
            let note = grid::note(pitch, start, start + HIT_LENGTH, stroke.velocity);
            let is_rolled = stroke.lateness >= 0.5;
            let kept = loudest
                .entry((2 * stroke.step.index as i64 + i64::from(is_rolled), pitch))
                .or_insert(note);
            *kept = if note.velocity > kept.velocity { note } else { *kept };
        }
        grid::tidied(loudest.into_values().collect(), length)
    }

    /// For a track whose drums a beat does not use: two offbeats a bar.
    pub(crate) fn pulse(&self, meter: Meter, bars: usize) -> Vec<Note> {
        let voice = Voice::all().find(|voice| self.play(*voice).is_some()).unwrap_or(Kick);
        let steps = grid::steps(meter, bars)
            .into_iter()
            .filter(|step| [3, 10].contains(&step.common) && !step.is_extra || step.index == 0);
        self.notes(
            &steps
                .map(|step| Stroke { voice, step, lateness: 0.0, velocity: 72.0 })
                .collect::<Vec<_>>(),
            Beats(meter.bar().0 * bars as f64),
        )
    }

    /// Which voices of a beat went to another pad, or to none.
    pub fn substitutes(&self, strokes: &[Stroke]) -> Option<String> {
        let name = |voice: Voice| setwright_music::words(&format!("{voice:?}")).join(" ");
        let used = Voice::all().filter(|voice| {
            *voice != PedalHat && strokes.iter().any(|stroke| stroke.voice == *voice)
        });
        let told: Vec<String> = used
            .filter_map(|voice| match self.play(voice) {
                Some((heard, _)) => {
                    (heard != voice).then(|| format!("{} is on the {}", name(voice), name(heard)))
                }
                None => Some(format!("{} is left out", name(voice))),
            })
            .collect();
        (!told.is_empty()).then(|| format!("for want of a pad, {}", told.join(", ")))
    }
}

fn keeps_time(voice: Voice) -> bool {
    [ClosedHat, Ride, Voice::Shaker].contains(&voice)
}

fn is_whole_beat(groove: &Groove) -> bool {
    let has =
        |voices: &[Voice]| groove.hits.iter().any(|hit| voices.contains(&hit.0) && hit.2 >= 35);
    has(&[Kick]) && has(&[Snare, Voice::Rim])
}

fn share_on_ride(hits: &[Hit]) -> f64 {
    let on = |voice: Voice| {
        hits.iter().filter(|hit| hit.0 == voice).map(|hit| f64::from(hit.2)).sum::<f64>()
    };
    on(Ride) / (on(Ride) + on(ClosedHat)).max(1.0)
}

/// A mean of performances has some on the hat and some on the ride, and kick and snare in many
/// places. One drummer keeps time on one cymbal, and is sure of the main hits.
fn as_one_drummer(hits: Vec<Hit>, lead: Voice) -> Vec<Hit> {
    let on_beats = || hits.iter().filter(|hit| hit.1 % 4 == 0);
    let rush = on_beats().map(|hit| f64::from(hit.2) * f64::from(hit.4)).sum::<f64>()
        / on_beats().map(|hit| f64::from(hit.2)).sum::<f64>().max(1.0);
    let mut merged: Vec<Hit> = Vec::new();
    for Hit(voice, step, chance, velocity, late) in hits.iter().copied() {
        let voice = if [ClosedHat, Ride].contains(&voice) { lead } else { voice };
        match merged.iter_mut().find(|hit| (hit.0, hit.1) == (voice, step)) {
            Some(hit) => {
                (hit.2, hit.3) = (
                    hit.2.saturating_add(chance).min(100),
                    if chance > hit.2 { velocity } else { hit.3 },
                )
            }
            None => merged.push(Hit(
                voice,
                step,
                chance,
                velocity,
                (f64::from(late) - rush).clamp(-49.0, 49.0) as i8,
            )),
        }
    }
    for voice in [Kick, Snare, lead] {
        let surest =
            merged.iter().filter(|hit| hit.0 == voice).map(|hit| hit.2).max().unwrap_or_default();
        if (35..70).contains(&surest) {
            merged
                .iter_mut()
                .filter(|hit| hit.0 == voice)
                .for_each(|hit| hit.2 = (u32::from(hit.2) * 70 / u32::from(surest)) as u8);
        }
    }
    merged
}

/// Two hands, and a hat that is either open or closed.
fn playable(mut hits: Vec<&Hit>) -> Vec<&Hit> {
    hits.sort_by_key(|hit| std::cmp::Reverse(hit.2));
    let (mut hands, mut has_hat) = (0, false);
    hits.retain(|hit| match hit.0 {
        Kick | PedalHat | Clap => true,
        ClosedHat | OpenHat if std::mem::replace(&mut has_hat, true) => false,
        _ => {
            hands += 1;
            hands <= HANDS
        }
    });
    hits
}

/// Now and then the last eighth of a beat becomes thirty-seconds.
fn roll_hats(strokes: &mut Vec<Stroke>, density: f64, dice: &mut Dice) {
    let starts: Vec<Stroke> = strokes
        .iter()
        .copied()
        .filter(|stroke| {
            stroke.voice == ClosedHat && stroke.step.offset == 2 && stroke.step.can_swing
        })
        .collect();
    for start in starts
        .into_iter()
        .filter(|start| dice.chance(density * if start.step.bar % 2 == 1 { 0.5 } else { 0.15 }))
    {
        let next = Step {
            index: start.step.index + 1,
            offset: 3,
            common: start.step.common + 1,
            ..start.step
        };
        let roll = [(start.step, 0.5, 58.0), (next, 0.0, 68.0), (next, 0.5, 80.0)];
        strokes.extend(roll.map(|(step, lateness, velocity)| Stroke {
            step,
            lateness,
            velocity,
            ..start
        }));
    }
}

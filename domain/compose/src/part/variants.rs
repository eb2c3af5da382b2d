//! Draws a part many times, keeps the draws that differ most, and describes them.

use setwright_music::{Beats, Dice, Note, counted};
use setwright_plan::{Evidence, Request};
use setwright_set::Refusal;
use setwright_theory::spelled;

use super::PartOrder;
use crate::grid::step_of;
use crate::parts::drums::{Drummer, Kit};
use crate::parts::{Role, Setting};
use crate::vary;

const DRAWS_FOR_EACH_VARIANT: usize = 8;
const USUAL_VARIATION: f64 = 0.3;

impl PartOrder {
    pub(super) fn variations(
        &self,
        notes: &[Note],
        role: Role,
        setting: &Setting,
        length: Beats,
        told: &mut Vec<Request>,
        dice: &mut Dice,
    ) -> Vec<Vec<Note>> {
        let (amount, count) = (self.vary.unwrap_or(USUAL_VARIATION), self.variants.unwrap_or(1));
        let (candidates, changed): (Vec<_>, Vec<_>) = (0..draws(count))
            .map(|_| vary::varied(notes, role, amount, setting, length, dice))
            .unzip();
        told.push(Request::Remark(format!(
            "{} of {} moved, doubled, dropped or given another pitch",
            changed[0][0],
            counted(changed[0][1], "event")
        )));
        vary::farthest(candidates, count, role)
    }

    pub(super) fn inventions(
        &self,
        role: Role,
        setting: &Setting,
        kit: Option<&Kit>,
        told: &mut Vec<Request>,
        dice: &mut Dice,
    ) -> Result<Vec<Vec<Note>>, Refusal> {
        let count = self.variants.unwrap_or(1);
        let drummer = kit
            .map(|kit| Ok::<_, Refusal>((Drummer::of(setting.style, &self.habits)?, kit)))
            .transpose()?;
        let evidence = drummer.as_ref().map_or_else(
            || {
                Evidence::convention(
                    &format!("the rhythm and line of the {}", role.word()),
                    &setting.style.name,
                )
            },
            |(drummer, _)| drummer.evidence.clone(),
        );
        told.push(Request::Evidence(evidence));
        let mut candidates = Vec::new();
        for draw in 0..draws(count) {
            let stray = if draw == 0 {
                0.0
            } else {
                (dice.share() - 0.5) * if self.density.is_some() { 0.2 } else { 0.55 }
            };
            let density = (setting.density + stray).clamp(0.0, 1.0);
            candidates.push(match &drummer {
                Some((drummer, kit)) => {
                    let strokes = drummer.play(setting.meter, setting.bars, density, true, dice);
                    told.extend(
                        kit.substitutes(&strokes).filter(|_| draw == 0).map(Request::Remark),
                    );
                    kit.notes(&strokes, setting.length())
                }
                None => Setting { density, ..setting.clone() }.pitched(role, dice),
            });
        }
        let mut chosen = vary::farthest(candidates, count, role);
        match_levels(&mut chosen);
        Ok(chosen)
    }

    pub(super) fn describe(
        &self,
        parts: &[Vec<Note>],
        role: Role,
        setting: &Setting,
    ) -> Vec<Request> {
        let pitch_name = |pitch: u8| {
            format!("{}{}", spelled(pitch % 12, Some(setting.scale)), i32::from(pitch / 12) - 2)
        };
        let facts = |notes: &Vec<Note>| {
            let pitches = notes.iter().map(|note| note.pitch);
            let range = pitches
                .clone()
                .min()
                .zip(pitches.max())
                .filter(|_| role != Role::Drums)
                .map(|(low, high)| format!(", {} to {}", pitch_name(low), pitch_name(high)));
            let on_kick = notes
                .iter()
                .filter(|note| {
                    setting.kicks.iter().any(|kick| step_of(*kick) == step_of(note.start))
                })
                .count();
            let kick = (role == Role::Bass && !setting.kicks.is_empty()).then(|| {
                format!(", {on_kick} with the kick and {} between its hits", notes.len() - on_kick)
            });
            format!(
                "{}{}{}",
                counted(notes.len(), "note"),
                range.unwrap_or_default(),
                kick.unwrap_or_default()
            )
        };
        let mut lines = match parts {
            [only] => vec![format!("seed {}: {}", self.seed, facts(only))],
            _ => parts
                .iter()
                .zip('A'..)
                .map(|(notes, letter)| format!("variant {letter}: {}", facts(notes)))
                .collect(),
        };
        let pairs = (0..parts.len()).flat_map(|a| (a + 1..parts.len()).map(move |b| (a, b)));
        let nearest =
            pairs.map(|(a, b)| vary::distance(&parts[a], &parts[b], role)).reduce(f64::min);
        lines.extend(nearest.map(|share| format!("the two nearest in rhythm differ in {:.0}% of their onsets; launch each with control_playback. Only their mean velocity is matched: run_experiment with this call as a branch switches between them in place, at matched loudness", share * 100.0)));
        let asked = self.variants.unwrap_or(1);
        lines.extend((parts.len() < asked).then(|| {
            format!(
                "{} of {asked} variants: no other draw differed from these in {:.0}% of its onsets",
                parts.len(),
                vary::LEAST_DISTANCE * 100.0
            )
        }));
        lines.into_iter().map(Request::Remark).collect()
    }
}

fn draws(variants: usize) -> usize {
    if variants > 1 { variants * DRAWS_FOR_EACH_VARIANT } else { 1 }
}

/// So that none is chosen for being played harder.
fn match_levels(parts: &mut [Vec<Note>]) {
    let mean = |notes: &[Note]| {
        notes.iter().map(|note| note.velocity).sum::<f32>() / notes.len().max(1) as f32
    };
    let level = mean(&parts[0]);
    for notes in &mut parts[1..] {
        let by = level - mean(notes);
        notes
            .iter_mut()
            .for_each(|note| note.velocity = (note.velocity + by).round().clamp(1.0, 127.0));
    }
}

//! Euclidean rhythms: so many hits spread as evenly as can be over so many slots.

use setwright_music::notation::parse_pitches;
use setwright_music::{Beats, Dice, Note};
use setwright_set::Refusal;
use setwright_theory::Voice;

use super::{MOST_SLOTS, Material};
use crate::grid::{self, STEP};

#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    sound: Option<String>,
    hits: usize,
    slots: usize,
    rotation: usize,
    step: f64,
}

pub fn lanes(text: &str) -> Option<Vec<Lane>> {
    let text = match text
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .map(str::parse)
        .collect::<Result<Vec<usize>, _>>()
        .as_deref()
    {
        Ok([hits, slots]) => format!("{hits}/{slots}"),
        Ok([hits, slots, rotation]) => format!("{hits}/{slots} rotate {rotation}"),
        _ => text.to_owned(),
    };
    let lane = |text: &str| {
        let words: Vec<&str> = text.split_whitespace().collect();
        let at = words.iter().position(|word| word.contains('/'))?;
        let (hits, slots) = words[at].split_once('/')?;
        let mut lane = Lane {
            sound: (at > 0).then(|| words[..at].join(" ")),
            hits: hits.parse().ok()?,
            slots: slots.parse().ok()?,
            rotation: 0,
            step: STEP,
        };
        for option in words[at + 1..].chunks(2) {
            match option {
                ["rotate", steps] => {
                    lane.rotation = steps.parse::<usize>().ok()? % lane.slots.max(1)
                }
                ["step", length] => {
                    lane.step = setwright_music::Meter::COMMON
                        .parse_length(length)
                        .ok()
                        .filter(|step| (0.06..=16.0).contains(&step.0))?
                        .0
                }
                _ => return None,
            }
        }
        Some(lane).filter(|lane| (1..=lane.slots).contains(&lane.hits) && lane.slots <= MOST_SLOTS)
    };
    text.split(['+', ',', ';'])
        .map(lane)
        .collect::<Option<Vec<Lane>>>()
        .filter(|lanes| lanes.len() <= 16)
}

pub fn euclid(
    lanes: &[Lane],
    material: &Material,
    dice: &mut Dice,
) -> Result<(Vec<Note>, Beats), Refusal> {
    let (setting, mut notes) = (material.setting, Vec::new());
    for (number, lane) in lanes.iter().enumerate() {
        let named = lane
            .sound
            .as_ref()
            .map(|name| parse_pitches(name, material.pads))
            .transpose()
            .map_err(|error| Refusal::from(error).at("generator"))?;
        let usual = [Voice::Kick, Voice::ClosedHat, Voice::Snare, Voice::Rim]
            .into_iter()
            .chain(Voice::all())
            .filter_map(|voice| material.kit?.play(voice))
            .nth(number);
        let is_hit =
            |slot: &usize| (slot + lane.slots - lane.rotation) * lane.hits % lane.slots < lane.hits;
        for (count, slot) in
            (0..(setting.length().0 / lane.step).ceil() as usize).filter(is_hit).enumerate()
        {
            let start = Beats(slot as f64 * lane.step);
            let pitch = match (
                named.as_ref().and_then(|pitches| pitches.first()),
                &material.motif,
                usual,
            ) {
                (Some(pitch), ..) => *pitch,
                (None, Some((motif, _)), _) => motif[count % motif.len()].pitch,
                (None, None, Some((_, pad))) => pad,
                (None, None, None) => {
                    let tones = &setting.harmony.at(start).1.tones;
                    setting.nearest(setting.centre() - 3.0, |pitch| {
                        pitch % 12 == tones[number % tones.len()]
                    })
                }
            };
            notes.push(grid::note(
                pitch,
                start,
                start + Beats(lane.step * 0.9),
                if count % lane.hits == 0 { 108.0 } else { 88.0 } + 8.0 * dice.share(),
            ));
        }
    }
    Ok((notes, setting.length()))
}

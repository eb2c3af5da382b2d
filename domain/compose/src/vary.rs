//! Changing a part by an amount, and telling how far apart two parts are.

use std::collections::BTreeSet;

use setwright_music::{Beats, Dice, Note};

use crate::grid::{self, STEP};
use crate::parts::{Role, Setting};

/// Variants nearer than this are one idea.
pub const LEAST_DISTANCE: f64 = 0.25;

/// Changes `amount` of the events, an event being the notes that are struck together. The first stays.
pub fn varied(
    notes: &[Note],
    role: Role,
    amount: f64,
    setting: &Setting,
    length: Beats,
    dice: &mut Dice,
) -> (Vec<Note>, [usize; 2]) {
    let together = |a: &Note, b: &Note| role != Role::Drums && (b.start - a.start).0.abs() < 0.06;
    let mut events: Vec<Vec<Note>> = notes.chunk_by(together).map(<[Note]>::to_vec).collect();
    let total = events.len();
    let mut weights: Vec<f64> = events
        .iter()
        .map(|event| {
            if event[0].start.0 < 0.1 {
                1e-6
            } else if grid::step_of(event[0].start) % 4 == 0 {
                0.3
            } else {
                1.0
            }
        })
        .collect();
    let count = ((amount * total as f64).round() as usize).max(usize::from(amount > 0.0));
    let mut taken: BTreeSet<(i64, u8)> = notes.iter().map(|note| place(note, role)).collect();
    for _ in 0..count {
        let Some(index) = dice.weighted(&weights) else { break };
        weights[index] = 0.0;
        let event = &mut events[index];
        let shift = Beats(
            STEP * if role == Role::Drums {
                *dice.pick(&[-1.0, 1.0, 2.0])
            } else {
                *dice.pick(&[-2.0, 1.0, 2.0])
            },
        );
        let moved: Vec<Note> = event
            .iter()
            .map(|note| Note {
                start: note.start + shift,
                duration: (note.duration - shift.max(Beats::ZERO)).max(Beats(0.2)),
                ..*note
            })
            .collect();
        let stays_in_chord = role == Role::Drums
            || setting.harmony.at(moved[0].start).1
                == setting.harmony.at(event[0].start + Beats(0.1)).1;
        let has_room = stays_in_chord
            && !moved[0].start.before(Beats::ZERO)
            && moved[0].start.before(length)
            && !taken.contains(&place(&moved[0], role));
        match dice.share() {
            ..0.5 if has_room => {
                taken.insert(place(&moved[0], role));
                if dice.chance(0.4) {
                    event.extend(moved.iter().map(|note| Note {
                        velocity: (note.velocity * 0.75).round().max(1.0),
                        ..*note
                    }));
                } else {
                    *event = moved;
                }
            }
            _ if role == Role::Drums => event.clear(),
            _ => repitch(event, role, setting, dice),
        }
    }
    let mut varied = grid::tidied(events.concat(), length);
    if role == Role::Bass || role == Role::Melody {
        end_before_the_next(&mut varied);
    }
    (if varied.is_empty() { notes[..1].to_vec() } else { varied }, [count.min(total), total])
}

/// The share of onsets that only one of two parts has: 0 for the same rhythm, 1 for none in common.
pub fn distance(one: &[Note], other: &[Note], role: Role) -> f64 {
    let [one, other]: [BTreeSet<(i64, u8)>; 2] =
        [one, other].map(|notes| notes.iter().map(|note| place(note, role)).collect());
    one.symmetric_difference(&other).count() as f64 / one.union(&other).count().max(1) as f64
}

/// The first candidate, then each time the one farthest from all that were taken. It never pads.
pub fn farthest(mut candidates: Vec<Vec<Note>>, count: usize, role: Role) -> Vec<Vec<Note>> {
    let mut chosen = vec![candidates.remove(0)];
    while chosen.len() < count {
        let gaps = candidates.iter().map(|notes| {
            chosen.iter().map(|other| distance(notes, other, role)).fold(1.0, f64::min)
        });
        let Some((index, _)) = gaps
            .enumerate()
            .filter(|(_, gap)| *gap >= LEAST_DISTANCE)
            .max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            break;
        };
        chosen.push(candidates.swap_remove(index));
    }
    chosen
}

fn place(note: &Note, role: Role) -> (i64, u8) {
    (grid::step_of(note.start), if role == Role::Drums { note.pitch } else { 0 })
}

/// A chord turns over; a single note goes to a near tone of its chord, or off the beat of its scale.
fn repitch(event: &mut [Note], role: Role, setting: &Setting, dice: &mut Dice) {
    let pitches: Vec<u8> = event.iter().map(|note| note.pitch).collect();
    let (low, high) = setting.register;
    if let [_, _, ..] = event {
        let turns = [(pitches.iter().min(), 12), (pitches.iter().max(), -12)].map(|(pitch, by)| {
            pitch.and_then(|pitch| Some((*pitch, pitch.checked_add_signed(by)?)))
        });
        let turn = turns
            .into_iter()
            .flatten()
            .find(|(_, to)| (low..=high).contains(to) && !pitches.contains(to));
        for note in event.iter_mut() {
            match turn {
                Some((from, to)) if note.pitch == from => note.pitch = to,
                Some(_) => {}
                None => note.duration = Beats(note.duration.0 / 2.0),
            }
        }
        return;
    }
    let note = &mut event[0];
    let chord = &setting.harmony.at(note.start + Beats(0.1)).1;
    let may_pass =
        role == Role::Melody && note.duration.0 < 0.5 && grid::step_of(note.start) % 4 != 0;
    let mut near: Vec<u8> = (low..=high)
        .filter(|pitch| {
            *pitch != note.pitch
                && (chord.has(*pitch) || (may_pass && setting.scale.contains(*pitch)))
        })
        .collect();
    near.sort_by_key(|pitch| pitch.abs_diff(note.pitch));
    note.pitch = near.get(dice.below(2)).copied().unwrap_or(note.pitch);
}

fn end_before_the_next(notes: &mut [Note]) {
    for index in 1..notes.len() {
        let room = notes[index].start - notes[index - 1].start;
        if room.0 > 0.06 {
            notes[index - 1].duration = notes[index - 1].duration.min(room);
        }
    }
}

//! Which parts each kind of section has, by convention.

use setwright_critic::Role;

use super::Kind;
use super::part::{Manner, Part};
use crate::Style;

/// `turn` counts the earlier sections of its kind: each return brings another track forward.
pub fn by_kind<'a>(
    all: &[Part<'a>],
    kind: Kind,
    turn: usize,
    roles: Option<&[String]>,
    style: &Style,
) -> Vec<Part<'a>> {
    use Kind::{Break, Bridge, Build, Intro, Outro, Peak, Verse};
    let has_chords = all.iter().any(|part| part.role == Role::Harmony);
    let choose = |(index, part): (usize, &Part<'a>)| -> Option<Part<'a>> {
        let (rank, peers) = (
            all[..index].iter().filter(|other| other.role == part.role).count(),
            all.iter().filter(|other| other.role == part.role).count(),
        );
        let its_turn = |shift: usize| rank == (turn + shift) % peers;
        let is_known =
            |roles: &&[String]| part.role != Role::Unknown && !roles.is_empty() && kind != Peak;
        if let Some(roles) = roles.filter(is_known) {
            return Some(*part).filter(|_| {
                roles.iter().any(|role| role == part.role.word())
                    && (part.role == Role::Drums || its_turn(0) || its_turn(2))
            });
        }
        let top_only =
            || if part.is_low_drum() { part.played(Manner::WithoutKick) } else { Some(*part) };
        let plays = match (part.role, kind) {
            (_, Peak) | (Role::Drums | Role::Bass | Role::Voice, Verse) => true,
            (Role::Drums, Intro | Outro) if style.is_for_clubs() || kind == Outro => {
                return Some(part.played(Manner::WithoutSnare).unwrap_or(*part))
                    .filter(|_| !part.is_backbeat());
            }
            (Role::Drums, Intro) => {
                return top_only()
                    .filter(|_| !part.is_backbeat())
                    .filter(|_| !has_chords || peers > 1 || all.len() <= 3);
            }
            (Role::Drums, Build | Bridge) => return top_only(),
            (Role::Bass, Bridge) => {
                return Some(part.played(Manner::OnTheBeats).unwrap_or(*part))
                    .filter(|_| rank == 0);
            }
            (Role::Bass, Outro) => !style.is_for_clubs() && rank == 0,
            (Role::Harmony, Intro | Outro) => rank + 1 == peers,
            (Role::Harmony, Verse) => its_turn(0) || (turn > 0 && rank == 0),
            (Role::Harmony, Break) => its_turn(1) || its_turn(3),
            (Role::Harmony, Bridge) => its_turn(1),
            (Role::Harmony | Role::Effects, Build) | (Role::Effects, Break) => true,
            (Role::Melody | Role::Unknown, Verse) => (turn > 0 || !has_chords) && its_turn(0),
            (Role::Melody | Role::Unknown, Build) => its_turn(0),
            (Role::Melody | Role::Unknown, Break | Bridge) => its_turn(peers - 1),
            (Role::Melody | Role::Unknown, Intro) => !has_chords && rank == 0,
            (Role::Voice, Break | Bridge) => rank == 0,
            _ => false,
        };
        plays.then_some(*part)
    };
    let cast: Vec<Part> = all.iter().enumerate().filter_map(choose).collect();
    if cast.is_empty() {
        vec![all[all.len() - 1].played(Manner::WithoutKick).unwrap_or(all[all.len() - 1])]
    } else {
        cast
    }
}

/// Where many tracks make the beat, verses go without up to two of them and a peak that `returns`
/// without one, so that only the last peak has all.
pub fn hold_back_layers(cast: &mut Vec<Part>, kind: Kind, turn: usize, returns: bool) {
    const CORE: usize = 3;
    let drums = || cast.iter().filter(|part| part.role == Role::Drums);
    let spare = drums().count().saturating_sub(CORE);
    let layers = drums().rev().filter(|part| !part.is_bottom() && !part.is_backbeat());
    let layers: Vec<Part> = layers.take(spare).copied().collect();
    let count = match kind {
        Kind::Verse => layers.len().min(2),
        Kind::Peak if returns && layers.len() > 1 => 1,
        _ => 0,
    };
    for layer in layers.iter().cycle().skip(turn).take(count) {
        cast.retain(|part| part.track.id != layer.track.id);
    }
}

/// Takes away the least that can be heard as a change.
pub fn thin(cast: &mut Vec<Part>) {
    let extra = cast.iter().rposition(|part| !part.role.is_backing()).filter(|_| cast.len() > 1);
    let lighter = cast.iter().enumerate().find_map(|(index, part)| {
        Some((
            index,
            part.played(if part.role == Role::Drums {
                Manner::WithoutSnare
            } else {
                Manner::OnTheBeats
            })?,
        ))
    });
    match (extra, lighter) {
        (Some(index), _) => _ = cast.remove(index),
        (None, Some((index, part))) => cast[index] = part,
        // The only drums or the only chords would leave a hole.
        (None, None) => {
            let is_doubled =
                |part: &Part| cast.iter().filter(|it| it.role == part.role).count() > 1;
            let is_bass = |part: &Part| part.role == Role::Bass && cast.len() > 1;
            if let Some(index) = cast.iter().rposition(is_doubled).or(cast.iter().position(is_bass))
            {
                cast.remove(index);
            }
        }
    }
}

//! The performance family: faders only, so that nothing is loaded while the music plays.

use setwright_dsp::sketch::{Effect, Measure, Source, Treatment};
use setwright_set::{Id, Set, Track};

use super::{Amount, Named, Occasion, Place};
use crate::ear::options::{fullest, together};
use crate::ear::{Aim, Attempt, Latitude, WHOLE};
use crate::role::{Role, castings};

#[rustfmt::skip]
pub const MOVES: &[Named] = &[
    Named { name: "recover_energy", improves: "drums and bass further forward", keeps: "the other parts", means: "faders", cues: "energy recover revive flagging", place: Place::Anywhere, is_two_way: false, plan: |now| RECOVER.plan(now) },
    Named { name: "decompress_tension", improves: "the parts over drums and bass further back", keeps: "drums and bass", means: "faders", cues: "relax calm decompress cool unwind", place: Place::Anywhere, is_two_way: false, plan: |now| DECOMPRESS.plan(now) },
    Named { name: "safe_spotlight", improves: "`target`, or the lead, over the others", keeps: "that track", means: "faders", cues: "spotlight feature solo highlight", place: Place::Anywhere, is_two_way: false, plan: |now| SPOTLIGHT.plan(now) },
    Named { name: "emergency_simplify", improves: "all but drums and bass nearly out", keeps: "drums and bass", means: "faders", cues: "emergency simplify panic mess", place: Place::Anywhere, is_two_way: false, plan: |now| SIMPLIFY.plan(now) },
];

struct Fade(Who, f64);

#[derive(Clone, Copy, PartialEq)]
enum Who {
    Rhythm,
    AllButRhythm,
    AllButOne,
}

const RECOVER: Fade = Fade(Who::Rhythm, 3.0);
const DECOMPRESS: Fade = Fade(Who::AllButRhythm, -5.0);
const SPOTLIGHT: Fade = Fade(Who::AllButOne, -6.0);
const SIMPLIFY: Fade = Fade(Who::AllButRhythm, -24.0);

impl Fade {
    fn plan(&self, now: &Occasion) -> Result<Attempt, String> {
        let moved = match self.0 {
            Who::AllButOne if now.latitude.targets.is_empty() => {
                let lead = now.subject(now.cast.lead, "no track sounds like a lead")?;
                now.cast.those(|it| it.id != lead.id)
            }
            Who::AllButOne => now.cast.those(|it| !now.latitude.is_target(&it.id)),
            who => now.chosen_or(|it| now.cast.is_rhythm(it) == (who == Who::Rhythm)),
        };
        let still = now.cast.those(|it| moved.iter().all(|own| own.id != it.id));
        let loudest =
            |among: &[&Source]| fullest(now.hearing, among, &WHOLE).first().map(|it| it.id.clone());
        let (Some(mover), Some(stayer)) = (loudest(&moved), loudest(&still)) else {
            return Err(
                "it needs parts that move and parts that stay, and one kind is not playing"
                    .to_owned(),
            );
        };
        let db = now.by(self.1);
        // Against the parts that stay, it is the same at any loudness.
        let aim = Aim::of(Measure::Over(stayer.clone()).of(&mover), 0.95 * db)
            .keeping(Measure::Loudness.of(&stayer), 0.5);
        Ok(Attempt::new(
            aim,
            together(&moved, [1.0, 0.7, 0.4].map(|share| Effect::Gain(db * share))),
        )
        .in_one_step())
    }
}

/// The move from the tracks' notes, devices and names, for when there is no time to listen.
/// Nothing where those do not tell who should move.
pub fn unheard(
    name: &str,
    set: &Set,
    latitude: &Latitude,
    amount: Amount,
) -> Option<Vec<Treatment>> {
    let fades = [RECOVER, DECOMPRESS, SPOTLIGHT, SIMPLIFY];
    let (_, Fade(who, db)) = MOVES.iter().zip(fades).find(|(each, _)| each.name == name)?;
    let players: Vec<(&Track, Role)> = (castings(set).into_iter())
        .filter(|(track, _)| track.kind.holds_clips() && !track.clips.seen().is_empty())
        .map(|(track, casting)| (track, casting.role))
        .collect();
    let is_rhythm = |role: Role| matches!(role, Role::Drums | Role::Bass);
    let is_open = latitude.targets.is_empty();
    if is_open && (who == Who::AllButOne || !players.iter().any(|(_, role)| is_rhythm(*role))) {
        return None;
    }
    let moves = |id: &Id, role: Role| match is_open {
        true => is_rhythm(role) == (who == Who::Rhythm),
        false => latitude.is_target(id.as_str()) != (who == Who::AllButOne),
    };
    let moved = players.iter().filter(|(track, role)| moves(&track.id, *role));
    let faded = moved.map(|(track, _)| Treatment {
        track: track.id.as_str().to_owned(),
        effect: Effect::Gain(amount.of(db)),
    });
    Some(faded.filter(|each| latitude.allows(each)).collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
}

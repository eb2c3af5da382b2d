//! How the producer plays: the grooves of their drum clips, and the changes of their chords.

use serde::{Deserialize, Serialize};
use setwright_critic::Role;
use setwright_critic::music::{Player, voices};
use setwright_music::{Beats, Meter, Scale};
use setwright_set::{Clip, Set};
use setwright_theory::tables::Changes;
use setwright_theory::{Groove, Harmony, Voice};

/// Of each kind in one file, so that no file outweighs the rest.
const MOST_KEPT: usize = 6;
const MOST_CLIPS: usize = 24;
const LONGEST: Beats = Beats(128.0);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Playing {
    /// Each with the name of its clip.
    pub grooves: Vec<(String, Groove)>,
    /// Each with whether its key is minor.
    pub progressions: Vec<(bool, Changes)>,
}

impl Playing {
    pub(crate) fn of(set: &Set, players: &[Player], key: Option<Scale>) -> Playing {
        let mut playing = Playing::default();
        let length = |clip: &Clip| clip.region.body.length().min(LONGEST);
        for player in players {
            let clips = player
                .track
                .clips
                .seen()
                .iter()
                .filter(|clip| !clip.notes.seen().is_empty())
                .take(MOST_CLIPS);
            if player.role == Role::Drums {
                let voice_of = voices(player.track);
                for clip in clips.filter(|clip| clip.meter(set) == Meter::COMMON) {
                    let groove = Groove::of(clip.notes.seen(), &voice_of).filter(is_a_beat);
                    let is_new = |groove: &Groove| {
                        playing.grooves.len() < MOST_KEPT
                            && playing.grooves.iter().all(|(_, known)| known.hits != groove.hits)
                    };
                    playing.grooves.extend(
                        groove.filter(is_new).map(|groove| (clip.props.name().to_owned(), groove)),
                    );
                }
            } else if let (Role::Harmony, Some(key)) = (player.role, key) {
                for clip in clips {
                    let harmony = Harmony::heard(
                        &clip.performed(length(clip)),
                        clip.meter(set),
                        length(clip),
                    );
                    let found = (
                        !key.intervals.contains(&4),
                        Changes::of(
                            &harmony
                                .0
                                .iter()
                                .map(|(_, chord)| chord.degree(key))
                                .collect::<Vec<_>>(),
                        ),
                    );
                    let is_new = playing.progressions.len() < MOST_KEPT
                        && !playing.progressions.contains(&found);
                    playing.progressions.extend(
                        (is_new && found.1.next != Changes::default().next).then_some(found),
                    );
                }
            }
        }
        playing
    }
}

/// A track of hats alone is a layer, and could not stand for a whole beat.
fn is_a_beat(groove: &Groove) -> bool {
    let has =
        |wanted: &[Voice]| groove.hits.iter().any(|hit| wanted.contains(&hit.0) && hit.2 >= 50);
    has(&[Voice::Kick]) && has(&[Voice::Snare, Voice::Clap, Voice::Rim])
}

//! The places in a band that a brief can name, and how each is set up.

use serde::Serialize;
use setwright_theory::Voice;

use crate::parts::Role;

/// A place in the band. All but the name are model-written conventions.
#[derive(Debug, Serialize)]
pub struct Chair {
    /// The track's name, and the word that its presets are looked for by.
    pub name: &'static str,
    words: &'static [&'static str],
    pub role: Role,
    /// Of the beat; none for all.
    pub voices: &'static [Voice],
    /// Of the atlas, for a Live that has no fitting preset.
    pub recipe: &'static str,
    pub(crate) density: f64,
    pub(crate) transposition: i8,
    pub(crate) db: i8,
    pub(crate) color: &'static str,
}

#[rustfmt::skip]
static CHAIRS: [Chair; 15] = {
    use Role::{Arp, Bass, Chords, Drums, Melody};
    use Voice::{Clap, ClosedHat, Crash, HighTom, Kick, LowTom, MidTom, OpenHat, Ride, Rim, Snare};
    const fn chair(words: &'static [&'static str], role: Role, recipe: &'static str, density: f64, transposition: i8, db: i8, color: &'static str) -> Chair {
        Chair { name: words[0], words, role, voices: &[], recipe, density, transposition, db, color }
    }
    [
        chair(&["Drums", "drum", "kit"], Drums, "", 0.5, 0, -6, "red"),
        Chair { voices: &[Kick], ..chair(&["Kick"], Drums, "", 0.5, 0, -6, "red") },
        Chair { voices: &[Snare, Clap], ..chair(&["Snare", "clap"], Drums, "", 0.5, 0, -9, "red") },
        Chair { voices: &[ClosedHat, OpenHat, Ride, Crash], ..chair(&["Hats", "hat", "hihat"], Drums, "", 0.5, 0, -13, "red") },
        Chair { voices: &[Rim, LowTom, MidTom, HighTom], ..chair(&["Percussion", "perc", "tom"], Drums, "", 0.8, 0, -14, "orange") },
        chair(&["Bass", "bassline"], Bass, "round bass", 0.5, 0, -9, "blue"),
        chair(&["Sub"], Bass, "sub bass", 0.15, -4, -10, "blue"),
        chair(&["808"], Bass, "trap 808", 0.5, -4, -8, "blue"),
        chair(&["Reese"], Bass, "reese bass", 0.5, 0, -10, "blue"),
        chair(&["Chords", "chord", "stab", "synth", "guitar"], Chords, "pluck", 0.5, 0, -14, "green"),
        chair(&["Keys", "piano", "rhodes", "organ"], Chords, "soft electric piano", 0.5, 0, -13, "mint"),
        chair(&["Pad"], Chords, "warm pad", 0.1, 0, -17, "teal"),
        chair(&["Strings"], Chords, "glass pad", 0.1, 7, -18, "turquoise"),
        chair(&["Lead", "melody"], Melody, "plain lead", 0.45, 0, -13, "yellow"),
        chair(&["Arp", "arpeggio", "pluck"], Arp, "pluck", 0.55, 0, -17, "amber"),
    ]
};

pub(crate) fn chair(word: &str) -> Option<&'static Chair> {
    CHAIRS.iter().find(|chair| {
        chair.words.iter().any(|known| {
            [word, word.trim_end_matches('s')].iter().any(|said| known.eq_ignore_ascii_case(said))
        })
    })
}

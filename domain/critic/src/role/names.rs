//! What the whole words of a name suggest about a role.

use setwright_music::notation::drum_role;
use setwright_music::words;

use super::Role;

/// In order of precedence: "Tom Vocal" is a voice, "Bass Guitar" a bass, "Lead Guitar" a melody.
const WORDS: &[(Role, &[&str])] = &[
    (Role::Voice, &["vocal", "vox", "voice", "acapella", "adlib", "tag"]),
    (Role::Effects, &["fx", "sfx", "riser", "uplifter", "downlifter", "sweep", "impact"]),
    (Role::Drums, &["drum", "drumloop", "drumkit", "breakbeat", "amen", "tops", "overhead"]),
    (Role::Bass, &["bass", "bassline", "sub", "subbass", "reese"]),
    (Role::Melody, &["lead", "melody", "solo", "arp", "flute", "sax", "trumpet", "violin"]),
    (
        Role::Harmony,
        &[
            "chord",
            "harmony",
            "pad",
            "keys",
            "piano",
            "epiano",
            "rhodes",
            "wurli",
            "wurlitzer",
            "organ",
            "strings",
            "guitar",
            "gtr",
            "stab",
            "choir",
        ],
    ),
    // Last, because these also name whole instrumentals, lengths and packs of loops.
    (Role::Drums, &["beat", "kit"]),
    // These also describe other sounds, as in "Noise Snare".
    (Role::Effects, &["crackle", "noise", "ambience", "foley"]),
];

pub fn role_in(name: &str) -> Option<Role> {
    let words = words(name);
    let has = |known: &&str| {
        words.iter().any(|word| word == known || word.strip_suffix('s') == Some(known))
    };
    let is_drum = |role: Role| role == Role::Drums && drum_role(name).is_some();
    WORDS
        .iter()
        .find(|(role, known)| is_drum(*role) || known.iter().any(has))
        .map(|(role, _)| *role)
}

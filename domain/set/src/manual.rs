//! What people ask for and Live's API cannot do, each with the way to do it by hand.

use crate::Refusal;

/// The words that ask for it, what it is, and the manual step.
const BY_HAND: &[(&[&str], &str, &str)] = &[
    (&["save", "save_as", "save_set", "save_song"], "save a set", "Press Cmd-S or Ctrl-S in Live."),
    (
        &["export", "export_audio", "render", "bounce"],
        "export audio",
        "In Live choose File, Export Audio/Video.",
    ),
    (
        &["freeze", "frozen", "is_frozen", "freeze_track", "unfreeze", "flatten"],
        "freeze, unfreeze or flatten a track",
        "Right-click the track's title in Live.",
    ),
    (
        &["group", "group_track", "group_tracks", "ungroup"],
        "group or ungroup tracks",
        "Select them in Live and press Cmd-G or Ctrl-G.",
    ),
    (
        &["map", "map_macro", "macro_map", "macro_mapping", "macros_mapped"],
        "map a macro",
        "Right-click the parameter in Live and choose Map to Macro.",
    ),
    (
        &["follow_action", "follow_actions"],
        "set follow actions",
        "Set them in the clip's Launch panel in Live.",
    ),
    (&["consolidate"], "consolidate clips", "Select them in Live and press Cmd-J or Ctrl-J."),
    (
        &["fade_in", "fade_out", "fades"],
        "set a clip's fades",
        "Drag its fade handles in Live, fade the track with write_automation, or turn `fades` on in the saved set.",
    ),
    (&["reverse", "reversed"], "reverse audio", "Press Rev in the clip's view in Live."),
    (
        &["count_in", "count_in_duration"],
        "set the count-in",
        "Choose it in the menu of Live's metronome.",
    ),
    (&["track_delay"], "set a track's delay", "Show the track delays in Live's mixer."),
    (
        &["tuning", "tuning_system"],
        "load a tuning system",
        "Drag one from Tunings in Live's browser; call_api then edits tuning_system.note_tunings.",
    ),
    (
        &["sidechain", "side_chain", "sidechain_source"],
        "choose the side chain of anything but Compressor",
        "Choose the source in the device in Live, or load Compressor.",
    ),
];

pub fn beyond_the_api(word: &str) -> Option<Refusal> {
    let word = word.trim().to_lowercase().replace([' ', '-'], "_");
    let (_, what, by_hand) = BY_HAND.iter().find(|(words, ..)| words.contains(&word.as_str()))?;
    Some(Refusal::unsupported(format!("Live's API cannot {what}")).then(*by_hand))
}

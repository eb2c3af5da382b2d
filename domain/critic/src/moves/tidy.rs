//! `tidy`: a colour for each role, and a name for each track that still has Live's own.

use setwright_plan::Request;
use setwright_set::{Blocked, Refusal, Set, Track, TrackKind, property, same_name};

use super::{Chore, Move};
use crate::part::instrument;
use crate::role::{Casting, Role, castings, role_in};

pub const CHORE: Chore = Chore {
    name: "tidy",
    does: "names and colours by role",
    takes_range: false,
    uses_levels: false,
    loads: &[],
    requests: |chore, set, _| requests(chore, set),
};

/// Names, and colours that every Live has.
const LOOKS: [(Role, &str, &str); 6] = [
    (Role::Drums, "Drums", "red"),
    (Role::Bass, "Bass", "blue"),
    (Role::Harmony, "Chords", "green"),
    (Role::Melody, "Melody", "yellow"),
    (Role::Voice, "Vocal", "pink"),
    (Role::Effects, "FX", "violet"),
];
const BLANK_NAMES: [&str; 3] = ["MIDI", "Audio", "Group"];

fn requests(chore: &Move, set: &Set) -> Result<Vec<Request>, Blocked> {
    if chore.amount.is_some() {
        return Err(Refusal::invalid("tidy takes no `amount`").then("Leave it out.").into());
    }
    let is_covered = chore.covering(set)?;
    let mut taken: Vec<String> = set.tracks.iter().map(|track| track.name.clone()).collect();
    let legend = LOOKS.map(|(role, _, colour)| format!("{} {colour}", role.word())).join(", ");
    let mut requests =
        vec![Request::Remark(format!("{legend}; names that the producer typed stay"))];
    for (track, casting) in castings(set).into_iter().filter(|(track, _)| is_covered(track)) {
        if let Some(doubt) = doubt(set, track, &casting) {
            requests.push(Request::Remark(format!(
                "ask the producer what {} is, and use set_values: {doubt}",
                set.address(&track.id)
            )));
            continue;
        }
        let Some((_, word, colour)) = LOOKS.iter().find(|(role, ..)| *role == casting.role) else {
            continue;
        };
        if track.props.get(property::COLOR).is_some() {
            requests.push(Request::set_to(track.id.to_string(), "color", *colour));
        }
        let Some(name) =
            better_name(track, casting.role, word).filter(|_| casting.basis != "group name only")
        else {
            continue;
        };
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let free = [name.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| !taken.iter().any(|other| same_name(other, name)));
        requests
            .extend(free.iter().map(|name| Request::set_to(track.id.to_string(), "name", name)));
        taken.extend(free);
    }
    Ok(requests)
}

fn doubt(set: &Set, track: &Track, casting: &Casting) -> Option<String> {
    let has_content = !track.clips.seen().is_empty()
        || (track.kind == TrackKind::Group && set.members(&track.id).next().is_none());
    match (casting.role, role_in(&track.name)) {
        (Role::Unknown, _) => (has_content || instrument(track).is_some())
            .then(|| "nothing in its clips, devices or name shows a role".to_owned()),
        (role, Some(named)) if named != role => Some(format!(
            "it plays like {} ({}) and is named like {}",
            role.word(),
            casting.basis,
            named.word()
        )),
        (role, _) => (has_content
            && ["clip names only", "group name only"].contains(&casting.basis.as_str()))
        .then(|| format!("it may be {}, by {}", role.word(), casting.basis)),
    }
}

/// Live names a track after its first device or clip, and that part is worth keeping.
fn better_name(track: &Track, role: Role, word: &str) -> Option<String> {
    let typed = track.props.name();
    let bare = typed
        .trim_start_matches(|letter: char| letter == '#' || letter.is_ascii_digit())
        .trim_start_matches(['-', ' ']);
    match typed.strip_prefix("#-") {
        _ if BLANK_NAMES.contains(&bare) => Some(word.to_owned()),
        Some(rest) if role_in(rest) == Some(role) => Some(rest.to_owned()),
        Some(rest) => Some(format!("{word} {rest}")),
        None => None,
    }
}

//! `tidy`: a colour for each role, and a name for each track that still has Live's own or a file's.

use setwright_music::{capitalized, words};
use setwright_plan::Request;
use setwright_set::{Blocked, Refusal, Set, Track, TrackKind, property, same_name};

use super::{Chore, Move, naming};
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
    let mut left: Vec<&Track> = set.numbered_tracks().filter(|track| is_covered(track)).collect();
    for (track, casting) in castings(set).into_iter().filter(|(track, _)| is_covered(track)) {
        if let Some(doubt) = doubt(set, track, &casting) {
            requests.push(Request::Remark(format!(
                "ask the producer what {} is, and use set_values: {doubt}",
                set.address(&track.id)
            )));
            left.retain(|other| other.id != track.id);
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
        left.retain(|other| other.id != track.id);
    }
    let is_numbered = |track: &&Track| track.name.starts_with(|it: char| it.is_ascii_digit());
    let is_shared =
        |track: &&Track| left.iter().filter(|it| same_name(&it.name, &track.name)).count() > 1;
    let lead =
        "still numbered, as the name was typed or nothing plays there; set_values renames them";
    requests.extend(naming(set, lead, left.iter().copied().filter(is_numbered)));
    let lead = "ask the producer to tell these apart, as their stems would share a name";
    requests.extend(naming(set, lead, left.iter().copied().filter(is_shared)));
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

/// Live names a track after its first device or clip. A preset's name is worth keeping; of a file's,
/// only the word that says what plays.
fn better_name(track: &Track, role: Role, word: &str) -> Option<String> {
    let typed = track.props.name();
    let bare = typed
        .trim_start_matches(|letter: char| letter == '#' || letter.is_ascii_digit())
        .trim_start_matches(['-', ' ']);
    let given = typed.strip_prefix("#-");
    let is_a_samples = |name: &str| {
        let mut samples = track.clips.seen().iter().filter_map(|clip| clip.sample.as_ref());
        samples.any(|it| it.name.rsplit_once('.').is_some_and(|(stem, _)| stem == name))
    };
    let is_a_files =
        given.unwrap_or(typed).contains('_') && (given.is_some() || is_a_samples(typed));
    match given {
        _ if BLANK_NAMES.contains(&bare) => Some(word.to_owned()),
        _ if is_a_files => {
            let is_telling = |own: &String| {
                role_in(own) == Some(role) && !word.to_lowercase().starts_with(own.as_str())
            };
            let what = words(typed).into_iter().find(is_telling);
            Some(what.map_or(word.to_owned(), |what| format!("{word} {}", capitalized(&what))))
        }
        Some(rest) if role_in(rest) == Some(role) => Some(rest.to_owned()),
        Some(rest) => Some(format!("{word} {rest}")),
        None => None,
    }
}

//! The tracks that a request in words is about.

use setwright_music::words;
use setwright_set::{Id, Set, Track};

use crate::{Finding, Kind, role_in};

/// Those whose whole name it has; failing that, those that share a word like `pad` with it.
pub fn mentioned(set: &Set, request: &str) -> Vec<Id> {
    let stems = |text: &str| -> Vec<String> {
        words(text).iter().map(|word| word.trim_end_matches('s').to_owned()).collect()
    };
    let said = stems(request);
    let name = |track: &Track| track.props.name().trim_start_matches("#-").to_owned();
    let those = |fits: &dyn Fn(&str) -> bool| -> Vec<Id> {
        set.numbered_tracks().filter(|it| fits(&name(it))).map(|it| it.id.clone()).collect()
    };
    let whole = those(&|name| {
        let name = stems(name);
        !name.is_empty() && said.windows(name.len()).any(|run| run == name)
    });
    if !whole.is_empty() {
        return whole;
    }
    let is_shared = |word: &String| role_in(word).is_some() && said.contains(&stems(word).concat());
    those(&|name| words(name).iter().any(is_shared))
}

/// Moves the faults of these tracks, or of the tracks in these groups, to the front.
pub fn put_first(set: &Set, tracks: &[Id], findings: &mut [Finding]) {
    let is_meant = |id: &Id| {
        tracks.iter().any(|own| own == id || set.members(own).any(|member| member.id == *id))
    };
    findings.sort_by_key(|finding| {
        let is_theirs = !finding.tracks.is_empty() && finding.tracks.iter().all(is_meant);
        match finding.kind {
            Kind::SilentTrack if is_theirs => 0,
            _ if is_theirs && !finding.is_minor() => 1,
            _ => 2,
        }
    });
}

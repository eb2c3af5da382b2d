//! Files, and the projects that their versions and backups fold into.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

const VERSION_WORDS: [&str; 12] =
    ["v", "ver", "version", "rev", "final", "copy", "backup", "old", "new", "mix", "master", "wip"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    Set,
    /// A Live Clip too.
    Preset,
    Midi,
}

/// A scanned file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub kind: FileKind,
    /// Its size, and when it was changed in nanoseconds. Nothing if it should be tried again.
    pub stamp: Option<(u64, u64)>,
    /// As `2024-03-09`, in UTC.
    pub date: String,
    /// The folder and the name of its project.
    pub project: (String, String),
    pub is_backup: bool,
    pub schema: String,
    pub tempo: Option<f64>,
    pub key: Option<String>,
    /// Why it was not read.
    pub problem: Option<String>,
    /// Its last eight bytes, where gzip keeps the checksum and the length of the text.
    #[serde(default)]
    pub trailer: u64,
}

/// One song. A project folder that holds several gives one of these for each.
pub struct Project<'a> {
    pub name: &'a str,
    pub folder: &'a str,
    /// Newest first; then Setwright's copies, backups, and the sets of any mirror. Never empty.
    pub sets: Vec<&'a Entry>,
}

impl Entry {
    pub fn stem(&self) -> &str {
        let name = self.path.rsplit(['/', '\\']).next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    fn changed(&self) -> Option<u64> {
        self.stamp.map(|(_, changed)| changed)
    }

    /// Copying a file can change its time.
    fn is_same_as(&self, other: &Entry) -> bool {
        let content =
            |entry: &Entry| (entry.stamp.map(|(size, _)| size), entry.trailer, entry.tempo);
        content(self) == content(other)
    }

    fn is_named_by_setwright(&self) -> bool {
        let label =
            self.stem().rsplit_once(" (Setwright").and_then(|(_, end)| end.strip_suffix(')'));
        label.is_some_and(|number| number.trim().bytes().all(|byte| byte.is_ascii_digit()))
    }
}

impl<'a> Project<'a> {
    /// The one that speaks for the project.
    pub fn newest(&self) -> &'a Entry {
        self.sets[0]
    }

    /// The newest set, or the copy in which Setwright has edited it since.
    pub fn with_edits(&self) -> &'a Entry {
        let newest = self.newest();
        let is_its_copy = |set: &&Entry| {
            set.changed() > newest.changed()
                && set.project == newest.project
                && set.is_named_by_setwright()
                && set.stem().starts_with(newest.stem())
        };
        self.sets.iter().copied().find(is_its_copy).unwrap_or(newest)
    }

    /// The newest set, and the same file on other drives.
    pub fn copies_of_newest(&self) -> impl Iterator<Item = &'a Entry> {
        self.sets.iter().copied().filter(|set| set.is_same_as(self.newest()))
    }

    fn new(name: &'a str, mut sets: Vec<&'a Entry>) -> Project<'a> {
        // Once the producer saves a copy in Live it has a backup, and is theirs.
        let backups: Vec<&Entry> = sets.iter().copied().filter(|set| set.is_backup).collect();
        let is_ours = |set: &Entry| {
            set.is_named_by_setwright()
                && !backups.iter().any(|it| it.stem().starts_with(set.stem()))
        };
        sets.sort_by_cached_key(|set| (set.is_backup, is_ours(set), Reverse(set.changed())));
        Project { name, folder: &sets[0].project.0, sets }
    }

    fn is_mirror_of(&self, other: &Project) -> bool {
        other.sets.iter().any(|set| set.is_same_as(self.newest()))
    }
}

/// Newest first.
pub fn projects(entries: &[Entry]) -> Vec<Project<'_>> {
    let mut folded: BTreeMap<(&str, String), Vec<&Entry>> = BTreeMap::new();
    for entry in
        entries.iter().filter(|entry| entry.kind == FileKind::Set && entry.problem.is_none())
    {
        folded.entry((&entry.project.0, entry.project.1.to_lowercase())).or_default().push(entry);
    }
    let mut all: Vec<Project> = folded.into_values().flat_map(songs).collect();
    // Oldest first, since a mirror is made after its original.
    all.sort_by_key(|project| project.newest().changed());
    let mut namesakes: BTreeMap<String, Vec<Project>> = BTreeMap::new();
    for mut project in all {
        let known = namesakes.entry(project.name.to_lowercase()).or_default();
        if let Some(original) = known.iter_mut().find(|other| project.is_mirror_of(other)) {
            original.sets.extend(project.sets);
            continue;
        }
        while let Some(place) = known.iter().position(|other| other.is_mirror_of(&project)) {
            project.sets.extend(known.remove(place).sets);
        }
        known.push(project);
    }
    let mut projects: Vec<Project> = namesakes.into_values().flatten().collect();
    projects.sort_by_key(|project| (Reverse(project.newest().changed()), project.folder));
    projects
}

/// The sets of one folder, by song. A set is a version of the folder's song, or of another set,
/// when its name starts with theirs.
fn songs(sets: Vec<&Entry>) -> Vec<Project<'_>> {
    let folder_name = sets[0].project.1.as_str();
    if sets.len() == 1 {
        return vec![Project::new(folder_name, sets)];
    }
    // A name such as `final 2`, or that of a backup alone, makes no song.
    let is_title = |name: &&str| {
        words(name)
            .iter()
            .any(|word| word.parse::<u64>().is_err() && !VERSION_WORDS.contains(&&**word))
    };
    let current = sets.iter().filter(|set| !set.is_backup);
    let names = current.map(|set| loose_name(set.stem())).filter(is_title).chain([folder_name]);
    let titles: BTreeMap<String, &str> = names.map(|name| (words(name).concat(), name)).collect();
    let title_of = |set: &Entry| {
        let words = words(set.stem());
        (1..=words.len()).find_map(|count| titles.get(&words[..count].concat()).copied())
    };
    let songs: BTreeSet<&str> =
        sets.iter().filter(|set| !set.is_backup).filter_map(|set| title_of(set)).collect();
    if songs.len() < 2 {
        return vec![Project::new(folder_name, sets)];
    }
    let mut by_song: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for set in sets {
        let song = title_of(set).filter(|title| songs.contains(title));
        let fallback = songs.get(folder_name).or(songs.first().filter(|_| set.is_backup));
        by_song.entry(song.or(fallback.copied()).unwrap_or(folder_name)).or_default().push(set);
    }
    by_song.into_iter().map(|(name, sets)| Project::new(name, sets)).collect()
}

/// In lower case. A number is a word of its own, even without a space before it.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.nfc().flat_map(char::to_lowercase).collect();
    let kind = |letter: &char| (letter.is_alphanumeric(), letter.is_ascii_digit());
    let runs = letters.chunk_by(|a, b| kind(a) == kind(b));
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

/// The song that a set outside any project folder is a version of. A bare number stays, since
/// `Beat 1` and `Beat 2` are two songs.
pub fn loose_name(stem: &str) -> &str {
    let mut name = stem.trim();
    loop {
        let bracketed = name.ends_with([')', ']']).then(|| name.rfind(['(', '['])).flatten();
        let unnumbered = name
            .trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.')
            .trim_end();
        let last_word = unnumbered
            .rfind([' ', '_', '-'])
            .filter(|at| VERSION_WORDS.contains(&unnumbered[at + 1..].to_lowercase().as_str()));
        match bracketed.or(last_word).map(|end| name[..end].trim_end_matches([' ', '_', '-'])) {
            Some(shorter) if !shorter.is_empty() => name = shorter,
            _ => return name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file is a path and its content, and is newer than the one before.
    #[track_caller]
    fn check(files: &[(&str, u64)], expected: &[(&str, &str, usize)]) {
        let entry = |(time, (path, content)): (u64, &(&str, u64))| {
            let (folder, _) = path.split_once(" Project/").unwrap();
            Entry {
                path: format!("{path}.als"),
                kind: FileKind::Set,
                stamp: Some((100, time)),
                date: String::new(),
                project: (folder.to_owned(), folder.rsplit('/').next().unwrap().to_owned()),
                is_backup: path.contains("/Backup/"),
                schema: String::new(),
                tempo: None,
                key: None,
                problem: None,
                trailer: *content,
            }
        };
        let entries: Vec<Entry> = (0..).zip(files).map(entry).collect();
        let found: Vec<_> = projects(&entries)
            .iter()
            .map(|it| (it.name, it.newest().stem(), it.sets.len()))
            .collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn unrelated_sets_in_one_folder_are_songs_of_their_own() {
        check(
            &[
                ("Album Project/Backup/Untitled [2020-01-01 101010]", 0),
                ("Album Project/Song A", 1),
                ("Album Project/Song B", 2),
                ("Album Project/Song B vocal up", 3),
                ("Album Project/Backup/Song B [2024-01-01 101010]", 4),
            ],
            &[("Song B", "Song B vocal up", 3), ("Song A", "Song A", 2)],
        );
        check(
            &[
                ("Night Bus Project/Backup/Idea [2020-01-01 101010]", 0),
                ("Night Bus Project/Night Bus mixdown", 1),
                ("Night Bus Project/nightbus2", 2),
                ("Night Bus Project/final 3", 3),
            ],
            &[("Night Bus", "final 3", 4)],
        );
    }

    #[test]
    fn a_mirror_counts_once_even_if_it_is_behind_and_a_namesake_counts_apart() {
        check(
            &[
                ("a/Rain Project/Backup/Rain [1]", 1),
                ("a/Rain Project/Rain", 2),
                ("b/Rain Project/Rain", 2),
                ("c/Rain Project/Rain", 1),
                ("d/Rain Project/Rain", 3),
            ],
            &[("Rain", "Rain", 1), ("Rain", "Rain", 4)],
        );
    }

    #[test]
    fn setwrights_copy_speaks_for_a_project_only_once_live_has_saved_it() {
        let files = [
            ("Old Project/Old", 1),
            ("Old Project/Old (Setwright)", 2),
            ("Old Project/Backup/Old (Setwright) [2024-01-01 101010]", 3),
        ];
        check(&files[..2], &[("Old", "Old", 2)]);
        check(&files, &[("Old", "Old (Setwright)", 3)]);
    }

    #[test]
    fn versions_and_backups_lose_their_suffixes_and_numbered_songs_do_not() {
        for stem in [
            "Night Bus",
            "Night Bus v2",
            "Night Bus_V1.3",
            "Night Bus final 2",
            "Night Bus (Setwright)",
            "Night Bus v3 [2024-01-02 030405]",
            "Night Bus - copy",
        ] {
            assert_eq!(loose_name(stem), "Night Bus");
        }
        for stem in ["Beat 2", "Final", "(untitled)", "Maeve", "é"] {
            assert_eq!(loose_name(stem), stem);
        }
    }
}

//! Files, and the projects that their versions and backups fold into.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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
}

pub struct Project<'a> {
    pub name: &'a str,
    pub folder: &'a str,
    /// Newest first, with backups last. Never empty.
    pub sets: Vec<&'a Entry>,
}

impl<'a> Project<'a> {
    /// The one that speaks for the project.
    pub fn newest(&self) -> &'a Entry {
        self.sets[0]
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
    let age = |entry: &Entry| std::cmp::Reverse(entry.stamp.map(|(_, changed)| changed));
    let mut projects = Vec::new();
    for ((folder, _), mut sets) in folded {
        sets.sort_by_key(|entry| (entry.is_backup, age(entry)));
        projects.push(Project { name: &sets[0].project.1, folder, sets });
    }
    projects.sort_by_key(|project| age(project.newest()));
    projects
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

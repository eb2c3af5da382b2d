//! Finds the files under some folders, following links without going round in circles.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use setwright_archive::FileKind;
use setwright_set::SoundKind;

use crate::atlas::disk::real_path;

pub struct Found {
    pub path: String,
    /// Nothing for audio.
    pub kind: Option<FileKind>,
    pub metadata: Metadata,
}

#[derive(Default)]
pub struct Walk {
    /// Digests of the real paths that were met, which take a tenth of the paths' memory.
    met: HashSet<u64>,
    /// The folders that were asked for or linked to, and that held something.
    pub covered: Vec<PathBuf>,
    /// Each with the reason.
    pub unreadable: Vec<(String, String)>,
}

impl Walk {
    /// Stops when `visit` says false.
    pub fn run(roots: &[String], mut visit: impl FnMut(Vec<Found>) -> bool) -> Walk {
        let mut walk = Walk::default();
        let mut waiting: Vec<(PathBuf, bool)> =
            roots.iter().rev().map(|root| (root.into(), true)).collect();
        while let Some((folder, is_root)) = waiting.pop() {
            if !walk.met.insert(digest(&folder)) {
                continue;
            }
            let listing = fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            let Some(entries) = walk.or_note(&folder, listing) else { continue };
            // The place where a drive was mounted stays behind as an empty folder.
            walk.covered.extend((is_root && !entries.is_empty()).then(|| folder.clone()));
            let found = entries.iter().filter_map(|entry| walk.meet(entry, &mut waiting)).collect();
            if !visit(found) {
                walk.covered.clear();
                break;
            }
        }
        walk
    }

    pub fn has_met(&self, path: &str) -> bool {
        self.met.contains(&digest(Path::new(path)))
    }

    fn meet(&mut self, entry: &fs::DirEntry, waiting: &mut Vec<(PathBuf, bool)>) -> Option<Found> {
        let (name, mut path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let listed_as = entry.file_type().ok().filter(|_| !name.starts_with('.'))?;
        if listed_as.is_symlink() {
            path = self.or_note(&path, real_path(&path))?;
        }
        if listed_as.is_dir() || listed_as.is_symlink() && path.is_dir() {
            waiting.push((path, listed_as.is_symlink()));
            return None;
        }
        let kind = match name.rsplit_once('.')?.1.to_lowercase().as_str() {
            "als" => Some(FileKind::Set),
            "adg" | "adv" | "alc" => Some(FileKind::Preset),
            "mid" | "midi" => Some(FileKind::Midi),
            _ if setwright_atlas::file_kind(&name) == Some(SoundKind::Sample) => None,
            _ => return None,
        };
        self.met.insert(digest(&path)).then_some(())?;
        let metadata = self.or_note(&path, path.metadata())?;
        let text = self.or_note(&path, path.to_str().ok_or("its name is not Unicode"))?;
        Some(Found { path: text.to_owned(), kind, metadata })
    }

    fn or_note<T>(&mut self, path: &Path, result: Result<T, impl ToString>) -> Option<T> {
        result
            .map_err(|error| self.unreadable.push((path.display().to_string(), error.to_string())))
            .ok()
    }
}

fn digest(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    path.as_os_str().hash(&mut hasher);
    hasher.finish()
}

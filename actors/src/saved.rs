//! Saved files on disk: reading one, and looking for the samples that a set refers to.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use setwright_als::{Breach, MAX_FILE_BYTES, ReadError, Summary};
use setwright_set::{Code, Refusal, Sample, SampleBase, Set};

use crate::Edge;

#[derive(Debug, Serialize, Deserialize)]
pub struct Saved {
    pub set: Set,
    pub warnings: Vec<String>,
    /// A set or a clip, as opposed to a preset or a MIDI file.
    pub is_set: bool,
    pub breaches: Vec<Breach>,
}

pub async fn read(edge: &Edge, path: &str) -> Result<Saved, Refusal> {
    edge.progress("reading the file");
    let file = PathBuf::from(path);
    edge.input(json!({"file": path}), move || load(&file)).await
}

pub fn load(path: &Path) -> Result<Saved, Refusal> {
    let document = setwright_als::read(&bytes(path)?).map_err(|error| unreadable(path, &error))?;
    Ok(Saved {
        is_set: document.is_set(),
        set: document.set,
        warnings: document.warnings,
        breaches: document.breaches,
    })
}

pub fn summary(path: &Path) -> Result<Summary, Refusal> {
    setwright_als::summarize(&bytes(path)?).map_err(|error| unreadable(path, &error))
}

pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>, Refusal> {
    let failed = |error: io::Error| {
        let code = if error.kind() == io::ErrorKind::NotFound {
            Code::NotFound
        } else {
            Code::InvalidArgument
        };
        Refusal::new(code, format!("{} cannot be read: {error}", path.display()))
            .then("Check the path.")
    };
    let metadata = path.metadata().map_err(failed)?;
    // Opening a pipe or a device could block for ever.
    if !metadata.is_file() {
        return Err(Refusal::invalid(format!("{} is not a file", path.display()))
            .then("Give the .als file itself, not its project folder."));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(unreadable(path, &ReadError::FileTooLarge { limit: MAX_FILE_BYTES }));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
        .map_err(failed)?;
    Ok(bytes)
}

pub(crate) fn unreadable(path: &Path, error: &ReadError) -> Refusal {
    let code = if error.is_too_large() { Code::TooLarge } else { Code::InvalidArgument };
    Refusal::new(code, error.to_string()).at(&path.display().to_string())
}

/// The folder that paths relative to the project start from.
pub fn project_folder(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join("Ableton Project Info").is_dir())
}

/// Those that are neither at their full path nor at their path from the saved set `file`.
pub fn missing(mut samples: BTreeSet<Sample>, file: Option<&Path>) -> BTreeSet<Sample> {
    let (mut disk, home) = (Disk::default(), Home::of(file));
    samples.retain(|sample| disk.lacks(sample, &home));
    samples
}

/// The folders that a saved set's relative paths start from.
pub(crate) struct Home<'a> {
    folder: Option<&'a Path>,
    project: OnceCell<Option<&'a Path>>,
}

impl<'a> Home<'a> {
    pub fn of(file: Option<&'a Path>) -> Home<'a> {
        Home { folder: file.and_then(Path::parent), project: OnceCell::new() }
    }

    fn project(&self) -> Option<&'a Path> {
        *self.project.get_or_init(|| self.folder.and_then(project_folder).or(self.folder))
    }
}

/// Remembers which folders exist, since samples are mostly lost by the folder.
#[derive(Default)]
pub(crate) struct Disk(HashMap<OsString, bool>);

impl Disk {
    /// Live finds a library's samples by itself, so a stale path to one proves nothing.
    pub fn lacks(&mut self, sample: &Sample, home: &Home) -> bool {
        let full = Path::new(&sample.path);
        let (base, relative) = match &sample.relative {
            Some((SampleBase::Library, _)) => return false,
            _ if full.is_absolute() && self.has(full) => return false,
            Some((SampleBase::Document, relative)) => (home.folder, relative),
            Some((SampleBase::Project, relative)) => (home.project(), relative),
            None => return true,
        };
        !base.is_some_and(|base| self.has(&base.join(relative)))
    }

    fn has(&mut self, file: &Path) -> bool {
        let folder =
            file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let is_there = match self.0.get(folder.as_os_str()) {
            Some(known) => *known,
            None => *self.0.entry(folder.into()).or_insert(folder.is_dir()),
        };
        is_there && file.is_file()
    }
}

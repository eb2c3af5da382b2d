//! Where Live keeps its preferences and its User Library.
//!
//! The layouts of macOS and of Windows are both looked for everywhere, from the environment alone.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{env, fs};

use setwright_set::{Code, Refusal, Version};

use super::library_cfg;
use crate::embedded::SCRIPT;

const SCRIPTS: &str = "Remote Scripts";
const OVERRIDE: &str = "give the folder shown in Live's Settings, under Library, as --user-library";

pub struct Folders {
    /// Newest first.
    pub lives: Vec<Preferences>,
    default_libraries: Vec<PathBuf>,
}

/// Each release of Live makes a preferences folder of its own, and leaves the older ones.
pub struct Preferences {
    /// As `Live 12.4.6`.
    pub name: String,
    pub folder: PathBuf,
    release: Release,
}

pub struct Library {
    pub folder: PathBuf,
    /// How it was found.
    pub source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Release {
    version: Version,
    /// A beta comes before the release of the same number.
    is_final: bool,
    beta: u32,
}

impl Folders {
    pub fn from_environment() -> Folders {
        let roots = [
            under("HOME", "Library/Preferences/Ableton"),
            under("APPDATA", "Ableton").or_else(|| under("USERPROFILE", "AppData/Roaming/Ableton")),
        ];
        let mut lives: Vec<Preferences> = roots
            .iter()
            .flatten()
            .flat_map(|root| subfolders(root))
            .filter_map(Preferences::at)
            .collect();
        lives.sort_by_key(|live| Reverse(live.release));
        // OneDrive leaves the old Documents behind when it takes the folder over, so it goes first.
        let documents = "Documents/Ableton/User Library";
        let default_libraries = [
            under("HOME", "Music/Ableton/User Library"),
            under("OneDrive", documents),
            under("USERPROFILE", &format!("OneDrive/{documents}")),
            under("USERPROFILE", documents),
        ];
        Folders { lives, default_libraries: default_libraries.into_iter().flatten().collect() }
    }

    /// Never a guess against what Live has recorded: from the wrong folder it loads nothing, and
    /// says nothing.
    pub fn user_library(&self, chosen: Option<&Path>) -> Result<Library, Refusal> {
        if let Some(chosen) = chosen {
            return Library::chosen(chosen);
        }
        if let Some(live) = self.lives.iter().find(|live| live.library_cfg().exists())
            && let Some(folder) = live.user_library()?
        {
            let source = format!("named by {}", live.library_cfg().display());
            if !folder.is_dir() {
                let message =
                    format!("the User Library {}, {source}, is not there", folder.display());
                return Err(Refusal::new(Code::NotFound, message)
                    .then(format!("Connect its drive, or {OVERRIDE}.")));
            }
            return Ok(Library { folder, source });
        }
        match self.default_libraries.iter().find(|folder| folder.is_dir()) {
            Some(folder) => Ok(Library {
                folder: folder.clone(),
                source: "in its default place, as no Library.cfg names one".to_owned(),
            }),
            None => Err(Refusal::new(
                Code::NotFound,
                "no User Library was found: no Library.cfg names one, and none is in a default place",
            )
            .then(format!("Start Live once, so that it makes one, or {OVERRIDE}."))),
        }
    }

    /// What else on this machine could keep Live from running the script in `library`.
    pub fn remarks(&self, library: &Library) -> Vec<String> {
        let oldest = Version::OLDEST_SUPPORTED;
        let mut remarks = Vec::new();
        if let Some(newest) = self.lives.first().filter(|live| live.release.version < oldest) {
            let name = &newest.name;
            remarks.push(format!("{name} is the newest here, and Setwright needs Live {oldest}"));
        }
        // Updates replace each other, so only the last of each line can still be installed.
        let mut lines = Vec::new();
        for live in self.lives.iter().filter(|live| live.release.version >= oldest) {
            let line = (live.release.version.0, live.release.is_final);
            if lines.contains(&line) {
                continue;
            }
            lines.push(line);
            if let Ok(Some(other)) = live.user_library()
                && other.is_dir()
                && !is_same(&other, &library.folder)
                && !other.join(SCRIPTS).join(SCRIPT).is_dir()
            {
                remarks.push(format!(
                    "{} has another User Library; for it, run `setwright install --user-library \"{}\"`",
                    live.name,
                    other.display()
                ));
            }
        }
        remarks
    }

    /// Copies of the script in the places where people put it by mistake.
    pub fn misplaced_scripts(&self, library: Option<&Library>) -> Vec<PathBuf> {
        let mut places: Vec<PathBuf> =
            self.lives.iter().map(|live| live.folder.join("User Remote Scripts")).collect();
        places.extend(self.default_libraries.iter().map(|folder| folder.join(SCRIPTS)));
        if let Some(Library { folder, .. }) = library {
            places.extend(folder.parent().map(|parent| parent.join(SCRIPTS)));
            places.extend([folder.clone(), folder.join(SCRIPTS).join(SCRIPT)]);
            places.extend(["User", "MIDI"].map(|word| folder.join(format!("{word} {SCRIPTS}"))));
        }
        let right = library.map(Library::script_folder);
        let mut found: Vec<PathBuf> = places
            .into_iter()
            .map(|place| place.join(SCRIPT))
            .filter(|copy| copy.join("__init__.py").is_file())
            .filter(|copy| !right.as_ref().is_some_and(|right| is_same(copy, right)))
            .collect();
        found.dedup();
        found
    }
}

impl Preferences {
    fn at(folder: PathBuf) -> Option<Preferences> {
        let name = folder.file_name()?.to_str()?.to_owned();
        let release = Release::parse(name.strip_prefix("Live ")?)?;
        // Windows has one more level.
        let nested = folder.join("Preferences");
        let is_nested = nested.is_dir() && !folder.join(library_cfg::NAME).exists();
        Some(Preferences { name, folder: if is_nested { nested } else { folder }, release })
    }

    fn library_cfg(&self) -> PathBuf {
        self.folder.join(library_cfg::NAME)
    }

    fn user_library(&self) -> Result<Option<PathBuf>, Refusal> {
        let file = self.library_cfg();
        library_cfg::user_library(&file).map_err(|cause| {
            Refusal::invalid(format!("{} cannot be read: {cause}", file.display()))
                .then(format!("Start and quit Live, so that it writes the file, or {OVERRIDE}."))
        })
    }
}

impl Library {
    pub fn script_folder(&self) -> PathBuf {
        self.folder.join(SCRIPTS).join(SCRIPT)
    }

    fn chosen(folder: &Path) -> Result<Library, Refusal> {
        let mut folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        if folder.ends_with(SCRIPTS) {
            folder.pop();
        }
        if !folder.is_dir() {
            return Err(Refusal::new(
                Code::NotFound,
                format!("{} is not a folder", folder.display()),
            )
            .then("Live's Settings show the User Library's place, under Library."));
        }
        Ok(Library { folder, source: "given as --user-library".to_owned() })
    }
}

impl Release {
    /// From `12.4.6`, `12.4` or `12.5b3`.
    fn parse(text: &str) -> Option<Release> {
        let (numbers, beta) = match text.split_once('b') {
            Some((numbers, beta)) => (numbers, Some(beta.parse().ok()?)),
            None => (text, None),
        };
        let numbers: Vec<u16> =
            numbers.split('.').map(|number| number.parse::<u16>().ok()).collect::<Option<_>>()?;
        let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
        Some(Release {
            version: Version(number(0), number(1), number(2)),
            is_final: beta.is_none(),
            beta: beta.unwrap_or(0),
        })
    }
}

/// Whether two paths lead to one place, whatever their spelling.
pub fn is_same(one: &Path, other: &Path) -> bool {
    one == other
        || one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// Below the folder that an environment variable names.
pub fn under(variable: &str, rest: &str) -> Option<PathBuf> {
    let base = PathBuf::from(env::var_os(variable).filter(|base| !base.is_empty())?);
    Some(rest.split_terminator('/').fold(base, |path, part| path.join(part)))
}

pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect()
}

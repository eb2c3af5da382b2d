//! Named profiles of released records, one JSON file each under `SETWRIGHT_HOME/profiles`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use setwright_dsp::reference::Profile;
use setwright_set::{Code, Refusal};

use super::measure::is_take_id;
use super::{Analysis, Bench, files};

const FORMAT: u32 = 1;
const MAX_RECORDS: usize = 250;
const MAX_DEPTH: usize = 4;
const MAX_NAME_CHARS: usize = 40;

#[derive(Serialize)]
pub struct BuildProfile {
    pub name: String,
    pub folder: PathBuf,
    /// The name was given, and is not just the folder's.
    pub is_named: bool,
}

#[derive(Serialize)]
pub struct ReadProfile(pub String);

/// Each name, with its profile or why that cannot be read.
#[derive(Serialize)]
pub struct ListProfiles;

#[derive(Serialize, Deserialize)]
pub struct SavedProfile {
    pub format: u32,
    pub name: String,
    pub folder: String,
    pub records: Vec<String>,
    /// Files that are in no figure, each with the reason.
    pub skipped: Vec<String>,
    pub profile: Profile,
}

impl Analysis for BuildProfile {
    const NAME: &'static str = "build_profile";
    /// And the older one whose place it took, in a few words.
    type Answer = (SavedProfile, Option<String>);

    fn run(self, bench: &Bench) -> Result<Self::Answer, Refusal> {
        let path = file_of(&bench.home, &self.name).ok_or_else(|| {
            Refusal::invalid(format!(
                "{} cannot name a profile",
                setwright_music::quote(&self.name)
            ))
            .then(format!("Give a `name` of up to {MAX_NAME_CHARS} characters, like deep house."))
        })?;
        let real = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let replaced = match read(&bench.home, &self.name) {
            Err(newer @ Refusal { code: Code::Unsupported, .. }) => {
                return Err(newer.then("Choose another `name`; that profile is left as it is."));
            }
            Err(_) => path.exists().then(|| "a damaged profile of this name".to_owned()),
            Ok(older) if !self.is_named && real(older.folder.as_ref()) != real(&self.folder) => {
                let message = format!("the profile {} is of {}", older.name, older.folder);
                return Err(Refusal::invalid(message)
                    .then("Give another `name`, or that one to replace it."));
            }
            Ok(older) => Some(format!(
                "the profile of {} records from {}",
                older.profile.count, older.folder
            )),
        };
        let found = files::audio_in(&self.folder, MAX_DEPTH, MAX_RECORDS)?;
        let (mut measurements, mut records, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for (index, file) in found.iter().enumerate() {
            let measured =
                files::measure(bench, file, &format!("{} of {},", index + 1, found.len()));
            bench.check()?;
            let name = files::name(file);
            match measured {
                Err(refusal) => {
                    skipped.push(refusal.message.replace(&file.display().to_string(), &name));
                }
                Ok(record) if record.silence.is_silent => {
                    skipped.push(format!("{name}: it is silent"))
                }
                Ok(record) => match record.damage.first() {
                    Some(damage) => skipped.push(format!("{name}: {damage}")),
                    None => {
                        records.push(name);
                        measurements.push(record);
                    }
                },
            }
        }
        if records.is_empty() {
            let message = format!("none of the {} files can be used; {}", found.len(), skipped[0]);
            return Err(
                Refusal::new(Code::NoEvidence, message).then("Give a folder of whole records.")
            );
        }
        let saved = SavedProfile {
            format: FORMAT,
            name: self.name,
            folder: self.folder.display().to_string(),
            profile: Profile {
                skipped: skipped.len(),
                ..Profile::of(measurements.iter().map(|each| &**each))
            },
            records,
            skipped,
        };
        save(&path, &saved).map_err(|error| files::unwritable(&path, &error))?;
        Ok((saved, replaced))
    }
}

impl Analysis for ReadProfile {
    const NAME: &'static str = "read_profile";
    type Answer = SavedProfile;

    fn run(self, bench: &Bench) -> Result<SavedProfile, Refusal> {
        read(&bench.home, &self.0)
    }
}

impl Analysis for ListProfiles {
    const NAME: &'static str = "list_profiles";
    type Answer = Vec<(String, Result<SavedProfile, Refusal>)>;

    fn run(self, bench: &Bench) -> Result<Self::Answer, Refusal> {
        let with_profile = |name: String| (name.clone(), read(&bench.home, &name));
        Ok(names(&bench.home).into_iter().map(with_profile).collect())
    }
}

pub(super) fn read(home: &Path, name: &str) -> Result<SavedProfile, Refusal> {
    let Some(path) = file_of(home, name).filter(|path| path.exists()) else {
        let (message, known) = (format!("there is no file, take or profile `{name}`"), names(home));
        return Err(match known.is_empty() {
            true => Refusal::new(Code::NotFound, message)
                .then("Give a file's full path, or build a profile with manage_engine."),
            false => Refusal::not_found(message, name, known.iter().map(String::as_str)),
        });
    };
    let read = files::read_record(&path, FORMAT).and_then(|saved: SavedProfile| {
        match saved.profile.count {
            0 => Err(Refusal::invalid(format!(
                "{} is damaged: it counts no records",
                path.display()
            ))),
            _ => Ok(saved),
        }
    });
    read.map_err(|refusal| match refusal.code {
        Code::Unsupported => refusal.then("Update Setwright, or build it under another name."),
        _ => refusal.then("Build it again with manage_engine."),
    })
}

/// Whatever is not a letter or a digit is escaped, so a name is never a path. Case is ignored.
fn file_of(home: &Path, name: &str) -> Option<PathBuf> {
    let is_name = (1..=MAX_NAME_CHARS).contains(&name.chars().count())
        && !name.contains(char::is_control)
        && !(is_take_id(name) || super::is_url(name) || Path::new(name).is_absolute());
    let escaped = |letter: char| match letter.is_alphanumeric() || " -_".contains(letter) {
        true => letter.to_string(),
        false => format!("%{:x}%", u32::from(letter)),
    };
    let stem: String =
        setwright_atlas::composed(name).to_lowercase().chars().map(escaped).collect();
    // The prefix keeps clear of the names that Windows reserves.
    is_name.then(|| home.join("profiles").join(format!("profile-{stem}.json")))
}

fn names(home: &Path) -> Vec<String> {
    let name = |entry: fs::DirEntry| {
        let file = entry.file_name().into_string().ok()?;
        let stem = file.strip_prefix("profile-")?.strip_suffix(".json")?;
        let unescaped = |(index, part): (usize, &str)| match index % 2 {
            0 => Some(part.to_owned()),
            _ => char::from_u32(u32::from_str_radix(part, 16).ok()?).map(String::from),
        };
        stem.split('%').enumerate().map(unescaped).collect()
    };
    let entries = fs::read_dir(home.join("profiles")).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(name).collect();
    names.sort();
    names
}

fn save(path: &Path, saved: &SavedProfile) -> io::Result<()> {
    crate::disk::replace(path, &serde_json::to_vec_pretty(saved)?)
}

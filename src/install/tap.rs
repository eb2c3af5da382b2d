//! The tap's file in the User Library.

use std::io;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::Serialize;
use setwright_actors::listen::{TAP_SHELF, tap_folder};
use setwright_tap::{DEVICE_FILE, device};

use super::folders::Library;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TapState {
    Current,
    Missing,
    /// Of another version, or made for another home.
    Outdated,
}

pub fn file(library: &Library) -> PathBuf {
    TAP_SHELF.iter().chain([&DEVICE_FILE]).fold(library.folder.clone(), |path, it| path.join(it))
}

pub fn state(file: &Path, home: &Path) -> TapState {
    match fs::read(file) {
        Err(_) => TapState::Missing,
        Ok(bytes) if made_for(home).is_ok_and(|ours| ours == bytes) => TapState::Current,
        Ok(_) => TapState::Outdated,
    }
}

/// Whole or not at all, since Live's browser watches the folder.
pub fn replace(file: &Path, home: &Path) -> io::Result<()> {
    setwright_actors::disk::replace(file, &made_for(home)?)
}

fn made_for(home: &Path) -> io::Result<Vec<u8>> {
    // The same home must give the same bytes, however its path was written.
    let folder = tap_folder(&fs::canonicalize(home).unwrap_or_else(|_| home.to_owned()));
    let folder =
        folder.to_str().ok_or_else(|| io::Error::other("the home's path is not Unicode"))?;
    device(folder).map_err(io::Error::other)
}

impl fmt::Display for TapState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            TapState::Current => "up to date",
            TapState::Missing => "not installed, so listen records through temporary tracks; `setwright install` adds it",
            TapState::Outdated => "of another version or home; `setwright install` replaces it",
        })
    }
}

//! `setwright uninstall`: takes out what `install` put in.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;
use setwright_set::{Code, Refusal};

use super::folders::Folders;
use super::{clients, status, tap};
use crate::tools::Answer;

#[derive(Serialize)]
struct Report {
    /// When true, `removed` is what would go.
    check: bool,
    removed: Vec<PathBuf>,
    clients: Vec<clients::Outcome>,
    /// The journal, the memory, the takes and the settings are in it.
    kept: PathBuf,
}

pub fn uninstall(home: &Path, user_library: Option<&Path>, check: bool) -> Result<Answer, Refusal> {
    let folders = Folders::from_environment();
    let library = folders.user_library(user_library);
    let clients = clients::uninstall(check);
    // With Live gone, its clients' entries can still go.
    let library = if clients.is_empty() { Ok(library?) } else { library };
    let mut removed: Vec<PathBuf> =
        library.iter().flat_map(|it| [it.script_folder(), tap::file(it)]).collect();
    removed.retain(|path| path.symlink_metadata().is_ok());
    for path in removed.iter().filter(|_| !check) {
        remove(path).map_err(|error| {
            Refusal::new(Code::Internal, format!("{} was not removed: {error}", path.display()))
                .then("Check that its folder can be written to, quit Live, and run this again.")
        })?;
    }
    let verb = if check { "would remove" } else { "removed" };
    let mut lines: Vec<String> =
        removed.iter().map(|path| format!("{verb} {}", path.display())).collect();
    lines.extend(clients.iter().map(|client| client.line(check)));
    if removed.is_empty() {
        lines.push(library.map_or_else(
            |refusal| refusal.message,
            |it| format!("nothing of Setwright's is in {}", it.folder.display()),
        ));
    } else if !check {
        lines.push("next: Restart Live. Delete Setwright Tap from the main track of each set that has one, or Live will report it missing.".to_owned());
    }
    lines.push(format!("kept: {}, with the journal, the memory and the takes", home.display()));
    let status = status(&clients);
    Ok(Answer {
        status,
        ..Answer::done(lines, Report { check, removed, clients, kept: home.to_owned() })
    })
}

/// A link goes, and what it points at stays.
fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

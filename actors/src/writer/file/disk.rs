//! Putting an edited set on disk, so that every file is whole at every moment.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use setwright_als::edit::Source;
use setwright_set::{Code, Refusal};
use tempfile::NamedTempFile;

use crate::atlas::disk::real_path;
use crate::saved;

const UNFINISHED: &str = ".setwright-unfinished-";

pub struct Draft {
    pub source: PathBuf,
    pub target: PathBuf,
    /// Of the source's bytes when it was read.
    pub source_digest: String,
    pub needs_backup: bool,
    pub result: Source,
}

pub fn digest(bytes: &[u8]) -> String {
    format!("{}-{:08x}", bytes.len(), crc32fast::hash(bytes))
}

pub fn locate(path: &str) -> Result<String, Refusal> {
    let real = real_path(Path::new(path)).map_err(|error| {
        let code = if error.kind() == io::ErrorKind::NotFound {
            Code::NotFound
        } else {
            Code::InvalidArgument
        };
        Refusal::new(code, format!("{path} cannot be read: {error}")).then("Check the path.")
    })?;
    real.into_os_string().into_string().map_err(|_| {
        Refusal::invalid(format!("{path} leads to a name that is not Unicode"))
            .then("Rename the file or its folder.")
    })
}

/// `Song (Setwright).als`, or with a number if that is taken.
pub fn free_copy(original: &Path) -> String {
    let label = |number| {
        if number == 1 { " (Setwright)".to_owned() } else { format!(" (Setwright {number})") }
    };
    free_name(original, original.parent().unwrap_or(original), label).to_string_lossy().into_owned()
}

/// Also clears away what the write left unfinished.
pub fn digest_after_crash(target: &Path) -> Option<String> {
    let folder = target.parent()?;
    for entry in
        [folder, &folder.join("Backup")].into_iter().flat_map(fs::read_dir).flatten().flatten()
    {
        if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes()) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Some(digest(Source::read(&saved::bytes(target).ok()?).ok()?.text().as_bytes()))
}

impl Draft {
    /// Gives the backup's path, if one was made. After an error every set is as it was.
    pub fn commit(&self) -> Result<Option<String>, Refusal> {
        let unwritten = |error: io::Error| {
            Refusal::invalid(format!("{} cannot be written, and nothing was changed: {error}", self.target.display()))
                .then("Check that the drive has room and that the folder and the file can be written to, or copy the project elsewhere.")
        };
        let is_replacing = self.source == self.target;
        let permissions = self.source.metadata().map_err(unwritten)?.permissions();
        if is_replacing && permissions.readonly() {
            return Err(unwritten(io::Error::other("it is read-only")));
        }
        let bytes = self.result.packing.pack(self.result.text()).map_err(unwritten)?;
        let file = staged(&self.target, &bytes).map_err(unwritten)?;
        if !permissions.readonly() {
            // Some drives have no permissions to set.
            let _ = file.as_file().set_permissions(permissions);
        }
        let earlier = saved::bytes(&self.source)?;
        if digest(&earlier) != self.source_digest {
            return Err(Refusal::new(
                Code::Stale,
                format!("{} changed during the edit", self.source.display()),
            )
            .then("Try again."));
        }
        let backup = self
            .needs_backup
            .then(|| back_up(&self.source, &earlier))
            .transpose()
            .map_err(unwritten)?;
        let placed = if is_replacing {
            file.persist(&self.target)
        } else {
            file.persist_noclobber(&self.target)
        };
        placed.map_err(|failed| unwritten(failed.error))?;
        // Windows cannot open a folder, and needs no more than the rename.
        let _ = self
            .target
            .parent()
            .map(|folder| fs::File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(backup)
    }
}

/// Beside its place, under a hidden name, on the disk and read back from it.
fn staged(place: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file =
        tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(place.parent().unwrap_or(place))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    if fs::read(file.path())? == bytes {
        Ok(file)
    } else {
        Err(io::Error::other("it reads back differently"))
    }
}

/// Where Live keeps its own backups, and named like them.
fn back_up(set: &Path, bytes: &[u8]) -> io::Result<String> {
    let folder = set.with_file_name("Backup");
    fs::create_dir_all(&folder)?;
    let time = jiff::Timestamp::now().strftime("%Y-%m-%d %H%M%S");
    let label = |number| {
        if number == 1 {
            format!(" [{time} Setwright]")
        } else {
            format!(" [{time} Setwright {number}]")
        }
    };
    let backup = free_name(set, &folder, label);
    staged(&backup, bytes)?.persist_noclobber(&backup)?;
    Ok(backup.to_string_lossy().into_owned())
}

fn free_name(like: &Path, folder: &Path, label: impl Fn(u32) -> String) -> PathBuf {
    let (stem, extension) = (
        like.file_stem().unwrap_or_default().to_string_lossy(),
        like.extension().map_or("als".into(), |own| own.to_string_lossy()),
    );
    let mut names = (1..).map(|number| folder.join(format!("{stem}{}.{extension}", label(number))));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

//! The atlas's file. All of it can be read again from Live and the disk, so a damaged one is
//! replaced, and a failure to save costs only time.

use std::fs;
use std::path::{Path, PathBuf};

use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition};
use setwright_atlas::Library;
use setwright_set::Version;

use super::Atlas;
use super::refresh::Shelf;
use crate::disk::{Fallible, guarded, newer_format};

const FORMAT: u64 = 1;
const FILE: &str = "atlas.redb";
const CACHE_BYTES: usize = 1 << 20;

/// Values are MessagePack. A listing's key is its path, as a JSON array.
type Table = TableDefinition<'static, &'static str, &'static [u8]>;
const META: Table = TableDefinition::new("meta");
const BROWSER: Table = TableDefinition::new("browser");
const DISK: Table = TableDefinition::new("disk");

/// The file is open only while it is read or written.
pub struct Store {
    path: PathBuf,
    state: State,
    saved_version: Option<Version>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Sound,
    /// Missing or damaged: the next save writes it anew.
    Useless,
    /// From a newer Setwright, which will want it back as it is.
    Newer,
}

impl Store {
    pub(super) fn load(home: &Path) -> Atlas {
        let path = home.join(FILE);
        let (state, (browser, disk, version)) = match guarded(|| read(&path)) {
            Ok(Some(contents)) => (State::Sound, contents),
            Ok(None) => (State::Newer, Default::default()),
            Err(error) => {
                if path.exists() {
                    tracing::warn!(%error, "the atlas is damaged, and will be rebuilt");
                }
                (State::Useless, Default::default())
            }
        };
        let store = Store { path, state, saved_version: version };
        Atlas { store, browser: Shelf::new(browser), disk: Shelf::new(disk), version }
    }

    pub(super) fn save(atlas: &mut Atlas) {
        let is_saved = atlas.browser.unsaved.is_empty()
            && atlas.disk.unsaved.is_empty()
            && atlas.version == atlas.store.saved_version;
        if is_saved {
            return;
        }
        if atlas.store.state == State::Sound && guarded(|| update(atlas)).is_err() {
            atlas.store.state = State::Useless;
        }
        if atlas.store.state == State::Useless {
            match guarded(|| replace(atlas)) {
                Ok(()) => atlas.store.state = State::Sound,
                Err(error) => tracing::warn!(%error, "the atlas was not saved"),
            }
        }
        atlas.browser.unsaved.clear();
        atlas.disk.unsaved.clear();
        atlas.store.saved_version = atlas.version;
    }

    pub fn is_newer(&self) -> bool {
        self.state == State::Newer
    }
}

fn builder() -> redb::Builder {
    let mut builder = Database::builder();
    builder.set_cache_size(CACHE_BYTES).set_check_integrity_on_open(true);
    builder
}

/// Nothing if its format is newer.
fn read(path: &Path) -> Fallible<Option<(Library, Library, Option<Version>)>> {
    if newer_format(path, FORMAT).is_some() {
        return Ok(None);
    }
    let database = builder().open(path)?;
    let transaction = database.begin_read()?;
    let meta = transaction.open_table(META)?;
    let format = meta.get("format")?.ok_or("it has no format version")?;
    if rmp_serde::from_slice::<u64>(format.value())? != FORMAT {
        return Err("its format is older".into());
    }
    let library = |table: Table| -> Fallible<Library> {
        let table = transaction.open_table(table)?;
        let rows = table.iter()?.map(|row| {
            let (path, listing) = row?;
            Ok((serde_json::from_str(path.value())?, rmp_serde::from_slice(listing.value())?))
        });
        rows.collect()
    };
    let version = rmp_serde::from_slice(meta.get("live")?.ok_or("it names no Live")?.value())?;
    Ok(Some((library(BROWSER)?, library(DISK)?, version)))
}

fn update(atlas: &Atlas) -> Fallible<()> {
    write(&builder().open(&atlas.store.path)?, atlas, |shelf| shelf.unsaved.iter().collect())
}

/// Under another name first, so that a crash never leaves half a file.
fn replace(atlas: &Atlas) -> Fallible<()> {
    let unfinished = atlas.store.path.with_extension("new");
    fs::write(&unfinished, [])?;
    write(&builder().create(&unfinished)?, atlas, |shelf| shelf.library.paths().collect())?;
    Ok(fs::rename(unfinished, &atlas.store.path)?)
}

fn write(
    database: &Database,
    atlas: &Atlas,
    paths: fn(&Shelf) -> Vec<&Vec<String>>,
) -> Fallible<()> {
    let transaction = database.begin_write()?;
    for (table, shelf) in [(BROWSER, &atlas.browser), (DISK, &atlas.disk)] {
        let mut table = transaction.open_table(table)?;
        for path in paths(shelf) {
            let key = serde_json::to_string(path)?;
            match shelf.library.listing(path) {
                Some(listing) => table.insert(&*key, &*rmp_serde::to_vec_named(listing)?)?,
                None => table.remove(&*key)?,
            };
        }
    }
    let mut meta = transaction.open_table(META)?;
    meta.insert("format", &*rmp_serde::to_vec(&FORMAT)?)?;
    meta.insert("live", &*rmp_serde::to_vec(&atlas.version)?)?;
    drop(meta);
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use setwright_atlas::{Item, Listing, Shape};

    use super::*;

    fn add(atlas: &mut Atlas, root: &str) {
        let items = vec![Item { name: "Kick é.wav".to_owned(), shape: Shape::Loadable }];
        atlas.browser.put(&[root.to_owned()], Listing { stamp: Some(1), items });
        Store::save(atlas);
    }

    #[test]
    fn what_is_saved_comes_back_even_if_the_file_was_spoilt_in_between() {
        let home = tempfile::tempdir().unwrap();
        let mut atlas = Store::load(home.path());
        add(&mut atlas, "drums");
        add(&mut atlas, "packs");
        atlas.browser.remove(&["drums".to_owned()]);
        Store::save(&mut atlas);
        assert_eq!(Store::load(home.path()).browser.library.roots(), ["packs"]);
        fs::write(home.path().join(FILE), "rubbish").unwrap();
        assert_eq!(Store::load(home.path()).store.state, State::Useless);
        add(&mut atlas, "samples");
        assert_eq!(Store::load(home.path()).browser.library, atlas.browser.library);
    }

    #[test]
    fn a_newer_file_is_neither_read_nor_changed() {
        let home = tempfile::tempdir().unwrap();
        add(&mut Store::load(home.path()), "drums");
        let set_format = |format: u64| {
            let database = Database::open(home.path().join(FILE)).unwrap();
            let transaction = database.begin_write().unwrap();
            let bytes = rmp_serde::to_vec(&format).unwrap();
            transaction.open_table(META).unwrap().insert("format", &*bytes).unwrap();
            transaction.commit().unwrap();
        };
        set_format(FORMAT + 1);
        let written = fs::read(home.path().join(FILE)).unwrap();
        let mut atlas = Store::load(home.path());
        assert!(atlas.store.is_newer() && atlas.browser.library.size() == 0);
        add(&mut atlas, "packs");
        assert!(Store::load(home.path()).store.is_newer());
        assert!(fs::read(home.path().join(FILE)).unwrap() == written);
        set_format(FORMAT);
        assert_eq!(Store::load(home.path()).browser.library.roots(), ["drums"]);
    }
}

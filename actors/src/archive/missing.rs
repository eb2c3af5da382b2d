//! Samples that projects have lost, and the scanned files that are the same by size and checksum.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use setwright_als::Fingerprint;
use setwright_archive::{Filter, SampleUse, name_key};
use setwright_set::{Refusal, Sample, SampleBase};

use super::questions::{Told, ask};
use super::store::{AUDIO, SAMPLES};
use super::{Archive, Enquiry};
use crate::analyzer::Bench;
use crate::saved;

const MOST_CANDIDATES: usize = 3;

#[derive(Serialize)]
pub struct FindMissing {
    pub project: Option<String>,
    pub filter: Filter,
}

/// What one project's newest set has lost.
#[derive(Serialize, Deserialize)]
pub struct Missing {
    pub project: String,
    pub set: String,
    pub samples: Vec<Lost>,
}

#[derive(Serialize, Deserialize)]
pub struct Lost {
    pub sample: Sample,
    /// The same by size and checksum; those of the same name first.
    pub matches: Vec<Sample>,
    /// Of the same name only, and so perhaps another sound.
    pub namesakes: Vec<String>,
}

impl Enquiry for FindMissing {
    const NAME: &'static str = "missing";
    type Answer = Told<Vec<Missing>>;

    fn answer(self, archive: &Archive, bench: &Bench) -> Result<Self::Answer, Refusal> {
        ask(archive, &self.filter, self.project.as_deref(), |store, _, projects| {
            // What has been relinked in a copy is not lost any more.
            let paths: Vec<&String> = projects.iter().map(|it| &it.with_edits().path).collect();
            let rows = store.get::<Vec<SampleUse>>(SAMPLES, paths.iter())?;
            let (mut sets, mut disk) = (Vec::new(), saved::Disk::default());
            for ((project, set), uses) in projects.iter().zip(paths).zip(rows) {
                let Some(mut uses) = uses.filter(|uses| !uses.is_empty()) else { continue };
                bench.tell(format_args!("looking for the samples of {}", project.name))?;
                let home = saved::Home::of(Some(Path::new(set)));
                uses.retain(|each| disk.lacks(&each.sample, &home));
                // A set on a drive that is away has lost nothing.
                if !uses.is_empty() && Path::new(set).is_file() {
                    sets.push(((project.name, set), uses));
                }
            }
            let lost = || sets.iter().flat_map(|(_, uses)| uses);
            let sizes: BTreeSet<u64> =
                lost().filter_map(|each| Some(each.fingerprint?.size)).collect();
            let mut keys: HashMap<String, String> = HashMap::new();
            for name in lost().map(|each| &each.sample.name) {
                if !keys.contains_key(name) {
                    keys.insert(name.clone(), name_key(name));
                }
            }
            let names: BTreeSet<&String> = keys.values().collect();
            let is_wanted = |path: &str, size: &[u8]| {
                rmp_serde::from_slice(size).is_ok_and(|size| sizes.contains(&size))
                    || names.contains(&name_key(&file_name(path)))
            };
            let mut shelf = Shelf::default();
            for (path, size) in store.rows::<u64>(AUDIO, is_wanted)? {
                bench.check()?;
                shelf.add(path, sizes.contains(&size));
            }
            let missing = sets.into_iter().map(|((project, set), uses)| Missing {
                project: project.to_owned(),
                set: set.clone(),
                samples: uses.into_iter().map(|each| shelf.candidates(each, set, &keys)).collect(),
            });
            Ok(missing.collect())
        })
    }
}

#[derive(Default)]
struct Shelf {
    by_fingerprint: BTreeMap<(u64, u16), Vec<String>>,
    by_name: BTreeMap<String, Vec<String>>,
}

impl Shelf {
    fn add(&mut self, path: String, is_of_a_wanted_size: bool) {
        let Ok(file) = File::open(&path) else { return };
        let (size, mut start) = (file.metadata().map_or(0, |now| now.len()), Vec::new());
        if is_of_a_wanted_size
            && file.take(Fingerprint::CHECKED_BYTES as u64).read_to_end(&mut start).is_ok()
        {
            self.by_fingerprint
                .entry((size, Fingerprint::checksum(&start)))
                .or_default()
                .push(path.clone());
        }
        self.by_name.entry(name_key(&file_name(&path))).or_default().push(path);
    }

    /// `keys` has the key of each lost name, since many projects lose the same samples.
    fn candidates(&self, lost: SampleUse, set: &str, keys: &HashMap<String, String>) -> Lost {
        let key = &keys[&lost.sample.name];
        let alike =
            lost.fingerprint.and_then(|of| self.by_fingerprint.get(&(of.size, of.checksum)));
        let mut matches: Vec<Sample> =
            alike.into_iter().flatten().map(|path| seen_from(set, path)).collect();
        matches.sort_by_key(|found| {
            (
                name_key(&found.name) != *key,
                found.relative.as_ref().map_or(usize::MAX, |(_, way)| way.matches('/').count()),
            )
        });
        matches.truncate(MOST_CANDIDATES);
        let namesakes = self.by_name.get(key).into_iter().flatten().filter(|_| matches.is_empty());
        Lost {
            sample: lost.sample,
            namesakes: namesakes.take(MOST_CANDIDATES).cloned().collect(),
            matches,
        }
    }
}

fn file_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// There is no relative path to another of Windows' drives.
fn seen_from(set: &str, path: &str) -> Sample {
    let slashed = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let (file, folder) = (Path::new(path), Path::new(set).parent());
    let way = folder
        .filter(|folder| folder.components().next() == file.components().next())
        .and_then(|folder| pathdiff::diff_paths(file, folder));
    Sample {
        name: file_name(path),
        path: slashed(file),
        relative: way.map(|way| (SampleBase::Document, slashed(&way))),
    }
}

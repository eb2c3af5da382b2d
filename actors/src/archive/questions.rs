//! Questions about the archive: each reads its rows and hands them to the pure rule.

use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem::Finder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use setwright_archive::chains::{self, Chains, TrackChain};
use setwright_archive::forms::{self, Forms};
use setwright_archive::palette::{self, Palette};
use setwright_archive::uses::{self, Use, Uses};
use setwright_archive::{Entry, FileKind, Filter, Project, name_key, projects};
use setwright_set::natives::Native;
use setwright_set::{Code, Refusal};

use super::scan::{Unreadable, unreadable};
use super::store::{CHAINS, FORMS, PALETTE, Store, Table, USES, chain_key};
use super::{Archive, Enquiry};
use crate::analyzer::Bench;

const DONORS_EACH: usize = 3;

/// An answer, and what it was drawn from.
#[derive(Serialize, Deserialize)]
pub struct Told<T> {
    pub answer: T,
    pub basis: Basis,
}

#[derive(Serialize, Deserialize)]
pub struct Basis {
    /// Those that passed the filter.
    pub projects: usize,
    pub sets: usize,
    pub unreadable: Vec<Unreadable>,
}

/// Runs a question on the projects that pass a filter, and that have this name if one is given.
pub(super) fn ask<T>(
    archive: &Archive,
    filter: &Filter,
    name: Option<&str>,
    question: impl FnOnce(&Store, &[Entry], &[Project]) -> Result<T, Refusal>,
) -> Result<Told<T>, Refusal> {
    let store = archive.store()?;
    let entries = store.entries()?;
    let mut projects = projects(&entries);
    let unreadable: Vec<Unreadable> = unreadable(&entries).collect();
    if entries.len() == unreadable.len() {
        return Err(Refusal::new(
            Code::NoEvidence,
            format!(
                "the archive has 0 projects, and {} files that could not be read",
                unreadable.len()
            ),
        )
        .then("Scan the producer's folders: manage_engine with action scan and a `folder`."));
    }
    if let Some(name) = name {
        projects = named(projects, name)?;
    }
    projects.retain(|project| filter.admits(project.newest()));
    let basis = Basis {
        projects: projects.len(),
        sets: projects.iter().map(|project| project.sets.len()).sum(),
        unreadable,
    };
    Ok(Told { answer: question(&store, &entries, &projects)?, basis })
}

/// By the project's name or folder, or by the name of one of its sets.
fn named<'a>(mut projects: Vec<Project<'a>>, name: &str) -> Result<Vec<Project<'a>>, Refusal> {
    let key = name_key(name.trim().trim_end_matches(" Project"));
    let missing = Refusal::not_found(
        format!("the archive has no project {}", setwright_music::quote(name)),
        name,
        projects.iter().map(|project| project.name),
    );
    let is_its_set =
        |set: &&Entry| set.path == name || set.project.0 == name || name_key(set.stem()) == key;
    let is_in_its_folder = |project: &Project| name_key(&project.newest().project.1) == key;
    if projects.iter().any(|project| name_key(project.name) == key) {
        projects.retain(|project| name_key(project.name) == key);
    } else if projects.iter().any(is_in_its_folder) {
        projects.retain(is_in_its_folder);
    } else {
        projects.iter_mut().for_each(|project| project.sets.retain(is_its_set));
        projects.retain(|project| !project.sets.is_empty());
    }
    if projects.is_empty() { Err(missing) } else { Ok(projects) }
}

/// Each project's row for its newest set, where there is one.
pub(super) fn newest_rows<'a, T: DeserializeOwned>(
    store: &Store,
    table: Table,
    projects: &'a [Project<'a>],
    role: Option<&str>,
) -> Result<Vec<(&'a Project<'a>, T)>, Refusal> {
    let key = |project: &Project| {
        role.map_or_else(
            || project.newest().path.clone(),
            |role| chain_key(&project.newest().path, role),
        )
    };
    let rows = store.get(table, projects.iter().map(key))?;
    Ok(projects.iter().zip(rows).filter_map(|(project, row)| Some((project, row?))).collect())
}

#[derive(Serialize)]
pub struct AskUses {
    pub name: Option<String>,
    pub filter: Filter,
}

impl Enquiry for AskUses {
    const NAME: &'static str = "uses";
    /// With the names that may have been meant, if nothing holds this one.
    type Answer = Told<(Uses, Vec<String>)>;

    fn answer(self, archive: &Archive, _: &Bench) -> Result<Self::Answer, Refusal> {
        ask(archive, &self.filter, None, |store, entries, projects| {
            let Some(name) = &self.name else {
                return Ok((uses::answer(projects, entries, None, &BTreeMap::new()), Vec::new()));
            };
            let key = name_key(
                Native::named(name).or(Native::of_class(name)).map_or(name, |native| native.name),
            );
            if key.is_empty() {
                return Err(Refusal::invalid("`name` has no letter or digit")
                    .then("Give a plug-in, a device or a sample."));
            }
            let finder = Finder::new(&key);
            let mut found: BTreeMap<String, Vec<Use>> =
                store.rows(USES, |_, bytes| finder.find(bytes).is_some())?.into_iter().collect();
            found.values_mut().for_each(|uses| uses.retain(|each| each.key.contains(&key)));
            let mut near = Vec::new();
            if found.values().all(Vec::is_empty) {
                let all: Vec<(_, Vec<Use>)> = newest_rows(store, USES, projects, None)?;
                let names: BTreeSet<&str> =
                    all.iter().flat_map(|(_, uses)| uses).map(|each| each.name.as_str()).collect();
                near = setwright_music::near_matches(name, names);
            }
            Ok((uses::answer(projects, entries, Some(&key), &found), near))
        })
    }
}

#[derive(Serialize)]
pub struct AskChains {
    /// With a project, the default is every role.
    pub roles: Vec<&'static str>,
    pub project: Option<String>,
    pub filter: Filter,
}

impl Enquiry for AskChains {
    const NAME: &'static str = "chains";
    /// The habit in the first role, and the chains of the project that was named.
    type Answer = Told<(Result<Chains, Refusal>, Vec<chains::Example>)>;

    fn answer(self, archive: &Archive, _: &Bench) -> Result<Self::Answer, Refusal> {
        let own = |store: &Store, _: &[Entry], projects: &[Project]| {
            let mut examples = Vec::new();
            for role in &self.roles {
                for (project, found) in
                    newest_rows::<Vec<TrackChain>>(store, CHAINS, projects, Some(role))?
                {
                    examples.extend(found.iter().map(|chain| chains::example(project, chain)));
                }
            }
            Ok(examples)
        };
        let named = self
            .project
            .as_deref()
            .map(|name| ask(archive, &Filter::default(), Some(name), own))
            .transpose()?;
        ask(archive, &self.filter, None, |store, _, projects| {
            let role = self.roles.first().copied().unwrap_or_default();
            let habit = chains::answer(
                role,
                projects.len(),
                &newest_rows(store, CHAINS, projects, Some(role))?,
            );
            Ok((habit, named.map(|named| named.answer).unwrap_or_default()))
        })
    }
}

#[derive(Serialize)]
pub struct AskPalette {
    pub role: Option<&'static str>,
    pub filter: Filter,
}

impl Enquiry for AskPalette {
    const NAME: &'static str = "palette";
    type Answer = Told<Palette>;

    fn answer(self, archive: &Archive, _: &Bench) -> Result<Self::Answer, Refusal> {
        ask(archive, &self.filter, None, |store, _, projects| {
            palette::answer(self.role, &newest_rows(store, PALETTE, projects, None)?)
        })
    }
}

#[derive(Serialize)]
pub struct AskForms {
    pub project: Option<String>,
    pub filter: Filter,
}

impl Enquiry for AskForms {
    const NAME: &'static str = "forms";
    type Answer = Told<Forms>;

    fn answer(self, archive: &Archive, _: &Bench) -> Result<Self::Answer, Refusal> {
        ask(archive, &self.filter, self.project.as_deref(), |store, _, projects| {
            forms::answer(
                projects.len(),
                self.project.is_some(),
                &newest_rows(store, FORMS, projects, None)?,
            )
        })
    }
}

/// Sets that hold devices of these classes: a few for each class in each schema.
#[derive(Serialize)]
pub struct FindDonors(pub Vec<String>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Donor {
    pub class: String,
    pub schema: String,
    pub set: String,
}

impl Enquiry for FindDonors {
    const NAME: &'static str = "donors";
    type Answer = Vec<Donor>;

    fn answer(self, archive: &Archive, _: &Bench) -> Result<Vec<Donor>, Refusal> {
        let store = archive.store()?;
        let mut sets = store.entries()?;
        sets.retain(|entry| entry.kind == FileKind::Set && entry.problem.is_none());
        // The smallest are the quickest to read.
        sets.sort_by_key(|entry| entry.stamp);
        let (rows, mut donors) = (
            store.get::<Vec<Use>>(USES, sets.iter().map(|entry| &entry.path))?,
            Vec::<Donor>::new(),
        );
        for (entry, uses) in sets.iter().zip(rows) {
            for class in &self.0 {
                let key = Native::of_class(class).map(|native| name_key(native.name));
                let has_it = uses
                    .iter()
                    .flatten()
                    .any(|each| Some(&each.key) == key.as_ref() && each.format == "device");
                if has_it
                    && donors
                        .iter()
                        .filter(|donor| donor.class == *class && donor.schema == entry.schema)
                        .count()
                        < DONORS_EACH
                {
                    donors.push(Donor {
                        class: class.clone(),
                        schema: entry.schema.clone(),
                        set: entry.path.clone(),
                    });
                }
            }
        }
        Ok(donors)
    }
}

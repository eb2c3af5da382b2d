//! Reads a chain of effects out of an old set, to put it on another track.

use std::path::Path;

use serde::{Deserialize, Serialize};
use setwright_als::edit::Source;
use setwright_archive::chains::{self, TrackChain};
use setwright_archive::{Filter, Survey, role_named};
use setwright_set::{Code, Device, Refusal, Set, Track};

use super::questions::{ask, newest_rows};
use super::store::CHAINS;
use super::{Archive, Enquiry};
use crate::analyzer::Bench;
use crate::saved;

#[derive(Serialize)]
pub struct FetchChain {
    /// A role, or a project or set, then `#`, then a track or a role.
    pub name: String,
    /// The saved set that it is for. XML comes along only if the two have one schema.
    pub set_file: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Fetched {
    /// Where it is from, and why that one.
    pub basis: String,
    pub devices: Vec<(Device, Option<String>)>,
}

impl Enquiry for FetchChain {
    const NAME: &'static str = "chain";
    type Answer = Fetched;

    fn answer(self, archive: &Archive, _: &Bench) -> Result<Fetched, Refusal> {
        let (file, track, why) = self.locate(archive)?;
        let source = Source::read(&saved::bytes(Path::new(&file))?)
            .map_err(|error| saved::unreadable(Path::new(&file), &error))?;
        let set = &source.document.set;
        let track = find_track(set, &track).map_err(|refusal| refusal.at(&file))?;
        let devices: Vec<&Device> = chains::effects(track).collect();
        if devices.is_empty() {
            return Err(Refusal::new(
                Code::NoEvidence,
                format!("{} in {file} has no audio effects", set.address(&track.id)),
            )
            .then("ask_archive with topic chains lists those that have."));
        }
        let schema = |path: &String| {
            setwright_als::survey(&saved::bytes(Path::new(path)).ok()?)
                .ok()?
                .origin()?
                .minor_version
                .clone()
        };
        let xml = match self.set_file.as_ref().and_then(schema) {
            Some(schema) if schema == source.schema() => {
                source.xml_of(&devices.iter().map(|device| &device.id).collect::<Vec<_>>())
            }
            _ => vec![None; devices.len()],
        };
        let basis = format!("the chain of {} in {file}{why}", set.address(&track.id));
        Ok(Fetched { basis, devices: devices.into_iter().cloned().zip(xml).collect() })
    }
}

impl FetchChain {
    /// The set, the track in it, and the reason for that choice.
    fn locate(&self, archive: &Archive) -> Result<(String, String, String), Refusal> {
        let (name, everything) = (self.name.trim(), Filter::default());
        // Either part may hold a `#` of its own, as keys do.
        let splits =
            || name.match_indices('#').map(|(at, _)| (name[..at].trim(), name[at + 1..].trim()));
        if let Some((file, track)) =
            splits().find(|(file, _)| Path::new(file).is_absolute() && Path::new(file).is_file())
        {
            return Ok((file.to_owned(), track.to_owned(), String::new()));
        }
        let in_project = |(project, track): (&str, &str)| {
            let newest =
                ask(archive, &everything, Some(project), |_, _, projects| match projects {
                    [only] => {
                        let at_hand =
                            only.copies_of_newest().find(|set| Path::new(&set.path).is_file());
                        Ok(at_hand.unwrap_or(only.newest()).path.clone())
                    }
                    _ => {
                        let sets: Vec<&str> = projects
                            .iter()
                            .take(8)
                            .map(|project| project.newest().path.as_str())
                            .collect();
                        Err(Refusal::new(
                            Code::Ambiguous,
                            format!("{} projects are called {project}", projects.len()),
                        )
                        .then(format!("Give one of these before the #: {}", sets.join(" | "))))
                    }
                });
            Ok((newest?.answer, track.to_owned(), String::new()))
        };
        if let Some(found) = splits().map(in_project).reduce(|first: Result<_, Refusal>, next| {
            first.or_else(|refusal| next.map_err(|_| refusal))
        }) {
            return found;
        }
        let role = role_named(name).map_err(|refusal| Refusal {
            next_step: refusal
                .next_step
                .map(|roles| format!("{roles} Or write chain:PROJECT#TRACK.")),
            ..refusal
        })?;
        let habit = ask(archive, &everything, None, |store, _, projects| {
            chains::answer(
                role,
                projects.len(),
                &newest_rows::<Vec<TrackChain>>(store, CHAINS, projects, Some(role))?,
            )
        })?
        .answer;
        let counts = habit
            .devices
            .iter()
            .map(|habit| format!("{} in {}", habit.device.name, habit.device.projects));
        let why = format!(
            ", the most typical of {} projects with a {role} track ({}); data_source=archive",
            habit.projects,
            counts.collect::<Vec<_>>().join(", ")
        );
        let example = habit.chains.into_iter().find(|example| Path::new(&example.set).is_file());
        let example = example.ok_or_else(|| {
            Refusal::new(
                Code::NotFound,
                "the sets with the most typical chains are not where they were",
            )
            .then("Connect their drive, or scan again.")
        })?;
        Ok((example.set, example.chain.address, why))
    }
}

/// By its address, or else the one with the longest chain in a role.
fn find_track<'a>(set: &'a Set, name: &str) -> Result<&'a Track, Refusal> {
    let by_address = set.resolve_object(name).map_err(|blocked| blocked.unmet(set));
    let by_address = by_address.and_then(|object| {
        set.track(&object.id).ok_or_else(|| Refusal::invalid(format!("{name} is not a track")))
    });
    let in_role = || {
        Survey::tracks_in_role(set, role_named(name).ok()?)
            .into_iter()
            .rev()
            .max_by_key(|track| chains::effects(track).count())
    };
    by_address
        .or_else(|refusal| in_role().filter(|_| refusal.code == Code::NotFound).ok_or(refusal))
}

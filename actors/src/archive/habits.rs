//! The producer's own grooves, progressions and forms, for composing.

use serde::Serialize;
use setwright_archive::playing::Playing;
use setwright_archive::{FileKind, projects};
use setwright_compose::{Habits, OwnForm};
use setwright_set::Refusal;

use super::questions::newest_rows;
use super::store::{FORMS, PLAYING};
use super::{Archive, Enquiry};
use crate::analyzer::Bench;

#[derive(Serialize)]
pub struct AskHabits {
    /// With a style, only what its name is on: a folder, a file or a clip.
    pub style: Option<String>,
}

impl Enquiry for AskHabits {
    const NAME: &'static str = "habits";
    type Answer = Habits;

    fn answer(self, archive: &Archive, _: &Bench) -> Result<Habits, Refusal> {
        let store = archive.store()?;
        let entries = store.entries()?;
        let projects = projects(&entries);
        let loose =
            entries.iter().filter(|entry| entry.kind != FileKind::Set && entry.problem.is_none());
        let paths: Vec<&String> = projects
            .iter()
            .map(|project| &project.newest().path)
            .chain(loose.map(|entry| &entry.path))
            .collect();
        let played = paths
            .iter()
            .map(|path| path.as_str())
            .zip(store.get::<Playing>(PLAYING, paths.iter())?);
        let forms =
            newest_rows(&store, FORMS, &projects, None)?.into_iter().map(|(project, form)| {
                (
                    project.newest().path.as_str(),
                    OwnForm {
                        project: project.name.to_owned(),
                        tempo: project.newest().tempo,
                        form,
                    },
                )
            });
        Ok(Habits::gather(
            self.style.as_deref(),
            played.filter_map(|(path, playing)| Some((path, playing?))),
            forms,
        ))
    }
}

//! The producer's own evidence, kept only where there is enough of it to win.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use setwright_archive::FEWEST_PROJECTS;
use setwright_archive::forms::Form;
use setwright_archive::playing::Playing;
use setwright_music::words;
use setwright_theory::Groove;
use setwright_theory::tables::Changes;

use crate::Style;
use crate::style::mention;

const FEWEST_GROOVES: usize = 8;
const FEWEST_PROGRESSIONS: usize = 12;
/// Of grooves and of forms, so that a large archive does not make every plan large.
const MOST_KEPT: usize = 200;
/// A style is looked for in a file's name and in this many folders above it.
const FOLDERS: usize = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Habits {
    pub(crate) grooves: Option<Own<Vec<Groove>>>,
    /// For major and minor.
    pub(crate) changes: [Option<Own<Changes>>; 2],
    pub(crate) forms: Vec<OwnForm>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Own<T> {
    pub found: T,
    pub examples: usize,
    pub files: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnForm {
    pub project: String,
    pub tempo: Option<f64>,
    pub form: Form,
}

impl Habits {
    /// Each comes with the path of its file. Grooves must bear the style's name, since a beat is
    /// what makes a style; chords and forms that bear it are preferred.
    pub fn gather<'a>(
        style: Option<&str>,
        played: impl Iterator<Item = (&'a str, Playing)>,
        forms: impl Iterator<Item = (&'a str, OwnForm)>,
    ) -> Habits {
        let names: Vec<&str> = style
            .into_iter()
            .chain(style.and_then(Style::named_in).into_iter().flat_map(Style::names))
            .collect();
        let bears = |text: &str| {
            names.is_empty() || names.iter().any(|name| mention(&words(text), name).is_some())
        };
        let is_in_style = |path: &str| path.rsplit(['/', '\\']).take(FOLDERS + 1).any(bears);
        let played: Vec<(&str, bool, Playing)> =
            played.map(|(path, playing)| (path, is_in_style(path), playing)).collect();

        let grooves = played.iter().flat_map(|(path, is_in_style, playing)| {
            playing
                .grooves
                .iter()
                .filter(|(clip, _)| *is_in_style || bears(clip))
                .map(|(_, groove)| (*path, groove))
        });
        let grooves = enough(grooves.collect(), FEWEST_GROOVES, |all| {
            all.iter()
                .step_by(all.len().div_ceil(MOST_KEPT))
                .map(|groove| (*groove).clone())
                .collect()
        });
        let changes = |is_minor: bool, must_fit: bool| {
            let files = played.iter().filter(|(_, is_in_style, _)| *is_in_style || !must_fit);
            let found = files.flat_map(|(path, _, playing)| {
                playing
                    .progressions
                    .iter()
                    .filter(|own| own.0 == is_minor)
                    .map(|own| (*path, &own.1))
            });
            enough(found.collect(), FEWEST_PROGRESSIONS, |all| {
                let mut sum = Changes::default();
                all.iter().for_each(|each| sum.add(each));
                sum
            })
        };
        let (mut fitting, others): (Vec<_>, Vec<_>) =
            forms.partition(|(path, _)| is_in_style(path));
        if fitting.len() < FEWEST_PROJECTS {
            fitting.extend(others);
        }
        let forms: Vec<OwnForm> =
            fitting.into_iter().map(|(_, form)| form).take(MOST_KEPT).collect();
        Habits {
            grooves,
            changes: [false, true]
                .map(|is_minor| changes(is_minor, true).or_else(|| changes(is_minor, false))),
            forms: if forms.len() < FEWEST_PROJECTS { Vec::new() } else { forms },
        }
    }

    /// A style that only the producer's own grooves bear has no conventions.
    pub fn style(&self, asked: Option<&str>) -> Result<&'static Style, setwright_set::Refusal> {
        let Some(asked) = asked else { return Ok(Style::plain()) };
        Style::named_in(asked)
            .or(self.grooves.as_ref().map(|_| Style::plain()))
            .ok_or_else(|| Style::unknown(asked))
    }
}

fn enough<T, U>(
    found: Vec<(&str, T)>,
    fewest: usize,
    sum: impl FnOnce(&[T]) -> U,
) -> Option<Own<U>> {
    let files = found.iter().map(|(path, _)| *path).collect::<BTreeSet<_>>().len();
    let all: Vec<T> = found.into_iter().map(|(_, each)| each).collect();
    (all.len() >= fewest && files >= FEWEST_PROJECTS).then(|| Own {
        found: sum(&all),
        examples: all.len(),
        files,
    })
}

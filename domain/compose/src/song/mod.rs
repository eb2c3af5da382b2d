//! `arrange_song`: a form, who plays in each section, and the clips that lay it out.

mod cast;
mod fit;
mod lay;
mod lineup;
mod part;
mod propose;
mod section;
mod synopsis;

use serde::Serialize;
use setwright_music::{Beats, Span, quote};
use setwright_plan::{NewKind, Request};
use setwright_set::{Blocked, Code, ObjectKind, Refusal, Set, Version, property};

use crate::Habits;
use cast::Band;
pub use propose::Outline;
pub(crate) use section::{Kind, Section};
use synopsis::{cautions, synopsis};

const MOST_SECTIONS: usize = 64;
const MOST_BARS: usize = 2000;
const MOST_MINUTES: f64 = 30.0;

#[derive(Clone, Debug, Serialize)]
pub struct SongOrder {
    pub shape: Shape,
    pub style: Option<String>,
    /// Where the form starts.
    pub at: Option<String>,
    pub transitions: Transitions,
    pub seed: u64,
    #[serde(skip)]
    pub habits: Habits,
}

#[derive(Clone, Debug, Serialize)]
pub enum Shape {
    Table(Vec<Row>),
    /// Without a length, the form keeps its own.
    Proposed {
        minutes: Option<f64>,
        bars: Option<usize>,
        reference: Option<Outline>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub name: String,
    pub bars: usize,
    pub scene: Option<String>,
    pub tracks: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Transitions {
    None,
    Fills,
    Sweeps,
}

impl SongOrder {
    pub(crate) fn requests(&self, set: &Set, version: Version) -> Result<Vec<Request>, Blocked> {
        let style = self.habits.style(self.style.as_deref())?;
        let band = Band::of(set)?;
        let meters = set.meter_map();
        let start = self
            .at
            .as_deref()
            .map(|text| meters.parse_position(text))
            .transpose()
            .map_err(|error| Refusal::from(error).at("at"))?;
        let first_bar = start.map_or(band.first_free_bar, |start| meters.bar_at(start));
        let mut requests = Vec::new();
        let mut sections = match &self.shape {
            Shape::Table(rows) => table(set, rows)?,
            Shape::Proposed { minutes, bars, reference } => {
                if minutes.is_some_and(|minutes| !(minutes > 0.0 && minutes <= MOST_MINUTES)) {
                    return Err(Refusal::invalid(format!(
                        "`minutes` must be above 0 and at most {MOST_MINUTES}"
                    ))
                    .into());
                }
                let bars = bars
                    .map(|bars| bars as f64)
                    .or(minutes.map(|minutes| minutes * 60.0 / bar_seconds(set)));
                let wanted = propose::Wanted {
                    bars,
                    bar_seconds: bar_seconds(set),
                    tempo: set.tempo(),
                    loop_bars: band.loop_bars(set),
                };
                let (sections, evidence) = propose::form(
                    &wanted,
                    style,
                    reference.as_ref(),
                    &self.habits,
                    &mut crate::dice(self.seed, "form"),
                )?;
                requests.push(Request::Evidence(evidence));
                sections
            }
        };
        let total: usize = sections.iter().map(|section| section.bars).sum();
        if total > MOST_BARS {
            return Err(Refusal::new(
                Code::TooLarge,
                format!("a form can have at most {MOST_BARS} bars, not {total}"),
            )
            .into());
        }
        let mut bar = first_bar;
        for section in &mut sections {
            section.span =
                Span::new(meters.bar_start(bar), meters.bar_start(bar + section.bars as i64));
            bar += section.bars as i64;
        }
        let casts = band.cast(set, &sections, style, matches!(self.shape, Shape::Table(_)))?;
        let laid = lay::lay(set, &sections, &casts, self, style)?;

        let mut lines = synopsis(set, &sections, &casts, &laid.endings);
        let form = Span::new(meters.bar_start(first_bar), meters.bar_start(bar));
        lines.extend(cautions(set, &band, &casts, form));
        lines.extend(band.remarks.iter().cloned().chain(laid.remarks));
        requests.splice(0..0, lines.into_iter().map(Request::Remark));
        requests.extend(laid.requests);
        requests.extend(locators(set, &sections, version));
        requests.push(Request::BackToArrangement);
        Ok(requests)
    }
}

fn bar_seconds(set: &Set) -> f64 {
    set.meter().bar().0 * 60.0 / set.tempo()
}

fn table(set: &Set, rows: &[Row]) -> Result<Vec<Section>, Blocked> {
    if !(1..=MOST_SECTIONS).contains(&rows.len()) {
        return Err(Refusal::invalid(format!("`sections` takes 1 to {MOST_SECTIONS} sections"))
            .then("Leave it out, and give `style` and `minutes`, to have them proposed.")
            .into());
    }
    let section = |row: &Row| -> Result<Section, Blocked> {
        if !(1..=MOST_BARS).contains(&row.bars) {
            return Err(Refusal::invalid(format!("`bars` must be from 1 to {MOST_BARS}")).into());
        }
        let find = |text: &String, kind: ObjectKind| {
            // A bare number is a position, and a scene may share its name with a track.
            let named = set.scenes.iter().find(|scene| {
                kind == ObjectKind::Scene
                    && setwright_set::same_name(scene.props.name(), text.trim())
            });
            let address = text
                .trim()
                .parse::<u32>()
                .map_or(text.clone(), |number| format!("{} {number}", kind.word()));
            let object = named
                .map_or_else(|| set.resolve_object(&address), |scene| Ok(kind.with(&scene.id)))?;
            (object.kind == kind).then_some(object.id).ok_or_else(|| {
                Blocked::from(Refusal::invalid(format!("{} is not a {}", quote(text), kind.word())))
            })
        };
        Ok(Section {
            scene: row.scene.as_ref().map(|text| find(text, ObjectKind::Scene)).transpose()?,
            tracks: row
                .tracks
                .as_ref()
                .map(|all| all.iter().map(|text| find(text, ObjectKind::Track)).collect())
                .transpose()?,
            ..Section::new(row.name.trim(), row.bars)
        })
    };
    rows.iter()
        .enumerate()
        .map(|(index, row)| {
            section(row).map_err(|blocked| blocked.at(&format!("section {}", index + 1)))
        })
        .collect()
}

fn locators(set: &Set, sections: &[Section], version: Version) -> Vec<Request> {
    let can_name = version >= property::LOCATOR_NAME.writable_since;
    let mut requests = Vec::new();
    for section in sections {
        let (time, at): (Beats, String) =
            (section.span.start, set.meter_map().format_position(section.span.start));
        requests.extend(match set.locators.iter().find(|locator| locator.time.same(time)) {
            Some(there) => (can_name && there.props.name() != section.name).then(|| {
                Request::Remark(format!(
                    "the locator {} at {at} stays, for {}",
                    quote(there.props.name()),
                    section.name
                ))
            }),
            None => Some(Request::Create {
                kind: NewKind::Locator,
                name: can_name.then(|| section.name.clone()),
                at: Some(at),
                length: None,
            }),
        });
    }
    requests.extend((!can_name).then(|| {
        Request::Remark(format!(
            "the locators have no names: Live's API can name one from {}",
            property::LOCATOR_NAME.writable_since
        ))
    }));
    requests
}

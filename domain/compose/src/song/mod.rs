//! `arrange_song`: a form, who plays in each section, and the clips that lay it out.

mod cast;
mod fit;
mod lay;
mod propose;
mod section;

use serde::Serialize;
use setwright_critic::{counted, listed};
use setwright_music::{Beats, quote};
use setwright_plan::{NewKind, Request};
use setwright_set::{Blocked, Code, ObjectKind, Refusal, Set, Version, property};

use crate::Habits;
use cast::Band;
pub use propose::Outline;
pub(crate) use section::{Kind, Section};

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
                    tempo: tempo(set),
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
            section.span = setwright_music::Span::new(
                meters.bar_start(bar),
                meters.bar_start(bar + section.bars as i64),
            );
            bar += section.bars as i64;
        }
        let casts = band.cast(set, &sections, style, matches!(self.shape, Shape::Table(_)))?;
        let laid = lay::lay(set, &sections, &casts, self, style)?;

        let seconds = (total as f64 * bar_seconds(set)).round() as u64;
        let mut lines = vec![format!(
            "form: {}, {total} bars, {}:{:02} at {} BPM",
            counted(sections.len(), "section"),
            seconds / 60,
            seconds % 60,
            setwright_music::trimmed_decimal(tempo(set), 2)
        )];
        for ((section, cast), ending) in sections.iter().zip(&casts).zip(&laid.endings) {
            let who: Vec<String> = cast
                .iter()
                .map(|part| format!("{}{}", set.address(&part.track.id), part.manner.words()))
                .collect();
            let who = if who.is_empty() { "silence".to_owned() } else { who.join(", ") };
            let ending = if ending.is_empty() {
                String::new()
            } else {
                format!("; ends with {}", ending.join(", "))
            };
            lines.push(format!(
                "{} {} ({}): {who}{ending}",
                meters.format_range(section.span),
                section.name,
                section.bars
            ));
        }
        let plays = |id| casts.iter().flatten().any(|part| part.track.id == id);
        let idle: Vec<String> = band
            .members()
            .filter(|track| !plays(track.id.clone()))
            .map(|track| set.address(&track.id))
            .collect();
        lines.extend((!idle.is_empty()).then(|| format!("in no section: {}", listed(&idle, 8))));
        let placed: Vec<String> = set
            .tracks
            .iter()
            .filter(|track| track.timeline().next().is_some())
            .map(|track| set.address(&track.id))
            .collect();
        lines.extend((!placed.is_empty()).then(|| {
            format!(
                "what is on the timeline stays, and no clip is laid over it: {}",
                listed(&placed, 8)
            )
        }));
        let form = setwright_music::Span::new(meters.bar_start(first_bar), meters.bar_start(bar));
        let is_under = |track: &&setwright_set::Track| {
            track.timeline().filter_map(|clip| clip.span()).any(|span| span.overlaps(form))
        };
        let under: Vec<String> =
            band.members().filter(is_under).map(|track| set.address(&track.id)).collect();
        lines.extend((!under.is_empty()).then(|| {
            format!("so it will not sound as listed: {} also play where they do now. For this form alone, revert the earlier one, or give `at` a later bar", listed(&under, 8))
        }));
        lines.extend(band.remarks.iter().cloned().chain(laid.remarks));
        requests.splice(0..0, lines.into_iter().map(Request::Remark));
        requests.extend(laid.requests);
        requests.extend(locators(set, &sections, version));
        requests.push(Request::BackToArrangement);
        Ok(requests)
    }
}

fn tempo(set: &Set) -> f64 {
    set.props.number(property::TEMPO).unwrap_or(120.0)
}

fn bar_seconds(set: &Set) -> f64 {
    set.meter().bar().0 * 60.0 / tempo(set)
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

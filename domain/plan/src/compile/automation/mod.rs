//! `write_automation`, and reading automation back, in display units.

mod canvas;
mod kicks;
mod knob;
mod law;
mod paint;
mod read;
mod recipes;

use setwright_music::curve::{Curve, Ramp, Stroke, Timing, stairs, trace};
use setwright_music::{Beats, Span};
use setwright_set::{Code, Point, Refusal, same_name};

pub use read::{Automatable, AutomationReading, automatable, read_automation};
pub use recipes::RECIPE_NAMES;

use super::{Planned, Planner, gather};
use crate::{Drawing, Edit};
use canvas::Canvas;
use knob::Knob;
use law::{Law, Level};

const MAX_POINTS: usize = 16_384;
/// How many different values are looked up in Live; any more are worked out from the law.
const MAX_SEARCHES: usize = 96;
/// Shares of a curve's height that its lines may stray by, each with the most points allowed for it.
const TOLERANCES: [(f64, usize); 3] = [(0.002, 512), (0.01, MAX_POINTS), (0.04, MAX_POINTS)];

/// A position, a value as typed, and the way there; nothing for a step.
type TypedPoint<'a> = (Beats, &'a str, Option<Ramp>);

impl Planner<'_> {
    pub(super) fn draw(&mut self, drawing: &Drawing) -> Planned {
        let ways = [&drawing.points, &drawing.curve, &drawing.recipe]
            .iter()
            .filter(|way| way.is_some())
            .count();
        if ways > 1 || (ways == 0 && drawing.from.is_none() && drawing.to.is_none()) {
            return Err(Refusal::invalid(
                "give one of `points`, `recipe`, or `curve` with `from` and `to`",
            )
            .then("read_guide with query automation has the forms.")
            .into());
        }
        let mut canvas = self.canvas(&drawing.target)?;
        if drawing.points.as_deref().is_some_and(|text| same_name(text, "none")) {
            return self.erase(&canvas, drawing);
        }
        let typed =
            drawing.points.as_deref().map(|text| parse_points(text, &canvas)).transpose()?;
        let of_points =
            typed.as_ref().and_then(|points| Some(Span::new(points.first()?.0, points.last()?.0)));
        self.frame(&mut canvas, drawing.range.as_deref(), of_points)?;
        self.check_drawable(&canvas)?;
        if let Some(recipe) = &drawing.recipe {
            return self.follow_recipe(&canvas, recipe, drawing);
        }
        let knob = self.knob(&canvas, parameter_of(drawing)?)?;
        let mut law = self.law(&knob)?;
        let points = match typed {
            Some(typed) => self.through_points(&canvas, &knob, &mut law, &typed)?,
            None => {
                let earlier = self.earlier(&canvas, &knob)?;
                let now = [
                    earlier.value_before(canvas.span.start.0),
                    earlier.value_at(canvas.span.end.0),
                ];
                let end = |(text, now): (&Option<String>, f64)| {
                    text.as_deref()
                        .map_or(Ok(law.at_raw(now)), |text| self.level(&knob, &law, text))
                };
                let ends = gather([&drawing.from, &drawing.to].into_iter().zip(now).map(end))?;
                let curve = Curve::parse(drawing.curve.as_deref().unwrap_or("linear"))?;
                let strokes =
                    curve.strokes(canvas.timing(drawing.rate.as_deref(), drawing.seed)?)?;
                between(strokes, &mut law, ends[0], ends[1])?
            }
        };
        self.paint(&canvas, &knob, points)
    }

    fn erase(&mut self, canvas: &Canvas, drawing: &Drawing) -> Planned {
        let id = canvas.clip.as_ref().filter(|_| drawing.range.is_none()).ok_or_else(|| {
            Refusal::unsupported("Live's API can clear only a Session clip's whole envelope")
                .then("Draw a flat line over those bars, or delete the automation in Live.")
        })?;
        self.check_is_lane(canvas)?;
        let knob = self.knob(canvas, parameter_of(drawing)?)?;
        let (_, clip) = self.whole_clip(id)?;
        let envelope = clip.envelope(&knob.owner, &knob.parameter);
        if envelope.points.is_empty() { Ok(()) } else { self.push(Edit::erasing(&clip, &envelope)) }
    }

    fn through_points(
        &mut self,
        canvas: &Canvas,
        knob: &Knob,
        law: &mut Law,
        typed: &[TypedPoint],
    ) -> Planned<Vec<Point>> {
        if let Some((time, ..)) = typed
            .iter()
            .find(|(time, ..)| time.before(canvas.span.start) || canvas.span.end.before(*time))
        {
            let message = format!(
                "the point at {} lies outside {}",
                canvas.meters.format_position(*time),
                canvas.meters.format_range(canvas.span)
            );
            return Err(Refusal::invalid(message).then("Widen `range`, or move the point.").into());
        }
        let mut searched: Vec<&str> = Vec::new();
        let levels = gather(typed.iter().map(|(_, text, _)| {
            if !searched.contains(text) && searched.len() < MAX_SEARCHES {
                searched.push(text);
            }
            match law.estimate(text).filter(|_| !searched.contains(text)) {
                Some(level) => Ok(level),
                None => self.level(knob, law, text),
            }
        }))?;
        levels.iter().for_each(|level| law.anchor(*level));
        let (first, last) = (levels[0].ear, levels[levels.len() - 1].ear);
        let mut strokes =
            vec![Stroke::line(Span::new(canvas.span.start, typed[0].0), first, first)];
        for (pair, levels) in typed.windows(2).zip(levels.windows(2)) {
            let (from, to, ramp) =
                (levels[0].ear, levels[1].ear, pair[1].2.filter(|_| !law.is_stepped));
            strokes.push(Stroke::new(Span::new(pair[0].0, pair[1].0), move |share| {
                from + (to - from) * ramp.map_or(0.0, |ramp| ramp.level(share))
            }));
        }
        strokes.push(Stroke::line(
            Span::new(typed[typed.len() - 1].0, canvas.span.end),
            last,
            last,
        ));
        strokes.retain(|stroke| stroke.span.start.before(stroke.span.end));
        let (low, high) = levels.iter().fold((f64::MAX, f64::MIN), |(low, high), level| {
            (low.min(level.raw), high.max(level.raw))
        });
        traced(strokes, law, high - low)
    }
}

fn parameter_of(drawing: &Drawing) -> Result<&str, Refusal> {
    drawing.parameter.as_deref().ok_or_else(|| {
        Refusal::invalid("`parameter` is needed")
            .then("Give it like volume, send A or Auto Filter/Frequency.")
    })
}

/// Strokes that run from 0 to 1, as points from one level to another.
fn between(strokes: Vec<Stroke>, law: &mut Law, from: Level, to: Level) -> Planned<Vec<Point>> {
    [from, to].into_iter().for_each(|level| law.anchor(level));
    let heard = strokes
        .into_iter()
        .map(|stroke| stroke.map(move |share| from.ear + (to.ear - from.ear) * share));
    traced(heard.collect(), law, (to.raw - from.raw).abs())
}

/// Strokes in what the ear goes by, as few raw points.
fn traced(strokes: Vec<Stroke>, law: &Law, height: f64) -> Planned<Vec<Point>> {
    let shared = std::rc::Rc::new(law.clone());
    let raw = |stroke: Stroke| {
        let law = shared.clone();
        stroke.map(move |ear| law.at_ear(ear).raw)
    };
    let strokes: Vec<Stroke> = strokes.into_iter().map(raw).collect();
    let fitting = TOLERANCES.iter().find_map(|(share, most)| {
        let points = trace(&strokes, (height * share).max(1e-7));
        Some(if law.is_stepped { stairs(&points) } else { points })
            .filter(|points| points.len() <= *most)
    });
    let too_many = || {
        Refusal::new(Code::TooLarge, format!("it would take over {MAX_POINTS} points"))
            .then("Give a slower `rate` or a shorter `range`.")
    };
    Ok(fitting
        .ok_or_else(too_many)?
        .into_iter()
        .map(|(time, value)| Point(time, f64::from(value as f32), None))
        .collect())
}

fn parse_points<'a>(text: &'a str, canvas: &Canvas) -> Planned<Vec<TypedPoint<'a>>> {
    const FORM: &str =
        "Write each as a position and a value, like `1|1 200 Hz; 3|1 8 kHz via s_curve`.";
    let mut points: Vec<TypedPoint> = Vec::new();
    let items = text
        .trim_start_matches('\u{feff}')
        .split([';', '\n', '\r'])
        .map(str::trim)
        .filter(|item| !item.is_empty());
    for (index, item) in items.enumerate() {
        let wrong = |why: String| {
            Refusal::invalid(why)
                .at(&format!("point {} ({})", index + 1, setwright_music::quote(item)))
                .then(FORM)
        };
        if index == MAX_POINTS {
            return Err(Refusal::new(Code::TooLarge, format!("the limit is {MAX_POINTS} points"))
                .then("Use a curve, or write it in parts.")
                .into());
        }
        let label =
            if item.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("bar ")) { 4 } else { 0 };
        let gap = item[label..]
            .find(char::is_whitespace)
            .ok_or_else(|| wrong("it has no value".to_owned()))?;
        let (position, rest) = item.split_at(label + gap);
        let time =
            canvas.meters.parse_position(position).map_err(|error| wrong(error.to_string()))?;
        let (value, way) = rest.split_once(" via ").unwrap_or((rest, "linear"));
        let ramp = match (way.trim(), Curve::parse(way)) {
            ("step", _) => None,
            (_, Ok(Curve::Ramp(ramp))) => Some(ramp),
            _ => return Err(wrong("`via` takes step, linear, exponential, logarithmic, s_curve, spring, bezier or easing".to_owned()).into()),
        };
        if points.last().is_some_and(|(last, ..)| time.before(*last)) {
            return Err(wrong("it comes before the one before it".to_owned()).into());
        }
        points.push((time, value.trim(), ramp));
    }
    if points.is_empty() {
        Err(Refusal::invalid("`points` holds no points").then(FORM).into())
    } else {
        Ok(points)
    }
}

impl Canvas {
    fn timing(&self, rate: Option<&str>, seed: Option<u64>) -> Planned<Timing> {
        let meter = self.meters.meter_at(self.span.start);
        let rate = rate.map(|rate| meter.parse_length(rate)).transpose()?;
        Ok(Timing {
            span: self.span,
            meter,
            origin: self.meters.bar_start(self.meters.bar_at(self.span.start)),
            rate,
            seed: seed.unwrap_or(1),
        })
    }
}

//! How the Arrangement automation of two saved sets differs.

use std::collections::BTreeMap;

use setwright_music::{Beats, Span, counted};
use setwright_set::{Envelope, Id, Point, Set, Value};

use crate::{Aspect, Difference, Line};

pub(super) fn differences(before: &Set, after: &Set) -> Vec<Difference> {
    if !before.is_saved() || !after.is_saved() || before.automation == after.automation {
        return Vec::new();
    }
    // By name, since a parameter's position can differ between versions of Live.
    let mut lanes: BTreeMap<(&Id, String), [Option<&Envelope>; 2]> = BTreeMap::new();
    for (side, set) in [before, after].into_iter().enumerate() {
        for lane in set.automation.seen() {
            let field = set.automated_field(&lane.owner, &lane.parameter);
            let name = field.map_or_else(
                || set.automated_name(&lane.owner, &lane.parameter),
                |(_, field)| set.field_name(&field),
            );
            lanes.entry((&lane.owner, name)).or_default()[side] = Some(lane);
        }
    }
    let differing = lanes.into_iter().filter_map(|((owner, name), [old, new])| {
        let span = changed_span(old, new)?;
        let object = after.object(owner)?;
        let mut texts = [described(before, old, span), described(after, new, span)];
        let mut bars = after.meter_map().format_range(span);
        if let Some((old, new)) = old.zip(new) {
            if texts[0] == texts[1] {
                let same = old.points.iter().zip(&new.points).take_while(is_same).count();
                texts = [described_point(before, old, same), described_point(after, new, same)];
            }
            let ends = old.points.last().zip(new.points.last());
            bars.extend(ends.is_some_and(|(a, b)| !is_level(a, b)).then_some(" and after"));
        }
        let [was, mut is] = texts;
        is.extend((was == is).then_some(", moved by less than this shows"));
        let line = Line::about(after, owner, format!("automation of {name} in {bars}"), was, is);
        Some(Difference { object, aspect: Aspect::Envelopes, line })
    });
    differing.collect()
}

/// From the first point that differs to the last.
fn changed_span(old: Option<&Envelope>, new: Option<&Envelope>) -> Option<Span> {
    let [old, new] = [old, new].map(|lane| lane.map_or(&[][..], |lane| &lane.points));
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let times = [old, new]
        .into_iter()
        .flat_map(|points| &points[head..points.len() - tail])
        .map(|point| point.0);
    let end = times.clone().reduce(Beats::max)?.max(Beats::ZERO);
    // A lane's first value holds from the start of the song.
    let has_new_start = old.first().zip(new.first()).is_some_and(|(a, b)| !is_level(a, b));
    let first = times.filter(|time| time.0 >= 0.0).fold(end, Beats::min);
    let start = if has_new_start { Beats::ZERO } else { first };
    Some(Span::new(start, if start.before(end) { end } else { start + Beats(1.0) }))
}

fn is_same((a, b): &(&Point, &Point)) -> bool {
    a.0.same(b.0) && is_level(a, b) && a.2 == b.2
}

fn is_level(a: &Point, b: &Point) -> bool {
    (a.1 - b.1).abs() <= 1e-5 * a.1.abs().max(1.0)
}

fn described_point(set: &Set, lane: &Envelope, index: usize) -> String {
    let Some(Point(time, value, handles)) = lane.points.get(index) else {
        return "no more points".to_owned();
    };
    let shape = handles.map_or("straight".to_owned(), |handles| {
        let handles = handles.map(|handle| setwright_music::trimmed_decimal(handle, 2));
        format!("curved (handles {})", handles.join(", "))
    });
    let position = set.meter_map().format_position(time.max(Beats::ZERO));
    format!("{} at {position}, then {shape}", label(set, lane, *value))
}

fn described(set: &Set, lane: Option<&Envelope>, span: Span) -> String {
    let Some(lane) = lane else { return "none".to_owned() };
    let points = lane.within(span);
    let values = || points.iter().map(|point| point.1);
    let [low, high] = [values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max)]
        .map(|value| label(set, lane, value));
    if low == high {
        format!("steady at {low}")
    } else {
        format!("{} between {low} and {high}", counted(points.len(), "point"))
    }
}

fn label(set: &Set, lane: &Envelope, value: f64) -> String {
    let shown =
        set.automated_field(&lane.owner, &lane.parameter).and_then(|(object, field)| match field {
            setwright_set::Field::Parameter { index, .. } => {
                let search = setwright_set::Search {
                    device: object.id,
                    index,
                    text: String::new(),
                    number: None,
                    at: vec![value],
                };
                Some(
                    setwright_als::parameters::search(set.device(&lane.owner)?, &search)?
                        .scan
                        .pop()?
                        .1,
                )
            }
            _ => Some(set.show_value(&object, &field, &Value::Float(value))),
        });
    shown.unwrap_or_else(|| setwright_music::trimmed_decimal(value, 2))
}

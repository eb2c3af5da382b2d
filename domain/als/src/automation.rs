//! A parameter's Arrangement automation, which Live 9 keeps inside the parameter and later
//! versions keep in a list on the track.

use std::borrow::Cow;
use std::collections::HashMap;

use setwright_music::Beats;
use setwright_set::{Automated, Envelope, Id, Point};

use crate::parameters::saved_number;
use crate::reader::{Detail, Reader, locate};
use crate::xml::Node;

pub const INLINE_EVENTS: &str = "ArrangerAutomation/Events";
pub const ENVELOPES: &str = "AutomationEnvelopes/Envelopes";
pub const HANDLES: [&str; 4] =
    ["CurveControl1X", "CurveControl1Y", "CurveControl2X", "CurveControl2Y"];

/// The lanes that one track lists, by the number of their target.
#[derive(Default)]
pub struct Lanes<'a>(HashMap<Cow<'a, str>, Node<'a>>);

/// The event that holds a parameter's initial value, and in Live 8 its only value.
pub fn first_inline_event(parameter: Node) -> Option<Node> {
    parameter.list(INLINE_EVENTS).next()
}

impl<'a> Lanes<'a> {
    pub fn of(track: Node<'a>) -> Lanes<'a> {
        let lane = |envelope: Node<'a>| {
            Some((envelope.text_at("EnvelopeTarget/PointeeId")?, envelope.at("Automation/Events")?))
        };
        Lanes(track.list(ENVELOPES).filter_map(lane).collect())
    }

    pub fn events(&self, parameter: Node<'a>) -> Option<Node<'a>> {
        let listed = || self.0.get(&parameter.child("AutomationTarget")?.attribute("Id")?).copied();
        let listed = if self.0.is_empty() { None } else { listed() };
        // The initial event is there even when nothing is automated.
        listed.or(parameter.at(INLINE_EVENTS)).filter(|events| events.children().nth(1).is_some())
    }

    /// Notes the parameter's lane, if it has one, with each saved number as `value` reads it.
    pub fn read(
        &self,
        reader: &mut Reader,
        node: Node<'a>,
        owner: &Id,
        parameter: impl FnOnce() -> Automated,
        value: impl Fn(f64) -> f64,
    ) {
        let Some(events) = self.events(node).filter(|_| reader.detail == Detail::Everything) else {
            return;
        };
        // Any number of parameters could claim one long lane, and each would get a copy.
        if !reader.lane_offsets.insert(events.offset()) {
            return reader.warn("several parameters share one lane; it was read for the first");
        }
        let point = |event| point(reader, event).map(|at| Point(at.0, value(at.1), at.2));
        let mut points: Vec<Point> = events.children().filter_map(point).collect();
        points.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        reader.lanes.push(Envelope { owner: owner.clone(), parameter: parameter(), points });
    }
}

/// Beats and values, with the initial value at beat 0. Empty without automation.
pub fn points(reader: &mut Reader, track: Node, path: &str) -> Vec<(f64, f64)> {
    let events = locate(track, path).and_then(|parameter| Lanes::of(track).events(parameter));
    let points = events.into_iter().flat_map(Node::children).filter_map(|at| point(reader, at));
    let mut points: Vec<_> = points.map(|Point(time, value, _)| (time.0.max(0.0), value)).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points
}

fn point(reader: &mut Reader, event: Node) -> Option<Point> {
    let time = reader.parse("an automation point's time", &event.attribute("Time")?)?;
    let text = event.value()?;
    let value = saved_number(&text).or_else(|| reader.parse("an automation point", &text))?;
    let handle = |name| saved_number(&event.attribute(name)?);
    let handles = || {
        Some([handle(HANDLES[0])?, handle(HANDLES[1])?, handle(HANDLES[2])?, handle(HANDLES[3])?])
    };
    Some(Point(Beats(time), value, handles()))
}

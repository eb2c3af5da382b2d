//! Automation as the text that `write_automation` takes.

use setwright_music::curve::thinned;
use setwright_music::{Beats, MeterMap, Span};
use setwright_set::{Automated, Blocked, Device, Id, LaneProbe, Need, Point, Set};

use super::knob::has_details;
use crate::compile::{Context, Planner, require};
use crate::stair;

const MOST_LANE_SAMPLES: usize = 61;
const FINEST_LANE_SAMPLE: Beats = Beats(0.25);
/// The share of its height that the points may stray from the automation by.
const TOLERANCE: f64 = 0.005;

#[derive(Debug, serde::Serialize)]
pub struct AutomationReading {
    pub parameter: String,
    /// `clip envelope` or `track lane`.
    pub kind: &'static str,
    pub range: String,
    pub is_automated: bool,
    pub points: String,
    /// How it was read.
    pub method: String,
}

pub fn read_automation(
    context: &Context,
    target: &str,
    parameter: &str,
    range: Option<&str>,
) -> Result<AutomationReading, Blocked> {
    let planner = Planner::new(context);
    let mut canvas = planner.canvas(target)?;
    planner.check_is_lane(&canvas)?;
    let song = extent(context.set, &canvas.track);
    planner.frame(&mut canvas, range, Some(song))?;
    let (span, knob) = (canvas.span, planner.knob(&canvas, parameter)?);
    let law = planner.law(&knob)?;
    let (points, is_automated, method) = match &canvas.clip {
        Some(id) => {
            let is_drawn =
                !planner.whole_clip(id)?.1.envelope(&knob.owner, &knob.parameter).points.is_empty();
            let points = planner.earlier(&canvas, &knob)?.within(span);
            (
                if law.is_stepped { points } else { unstaired(points, stair(span)) },
                is_drawn,
                "read from the envelope".to_owned(),
            )
        }
        None if context.set.is_saved() => {
            let is_automated = context.set.whole_lane(&knob.owner, &knob.parameter).is_some();
            let method = "read from the file, with any curves taken as straight".to_owned();
            (planner.earlier(&canvas, &knob)?.within(span), is_automated, method)
        }
        None => {
            let count =
                ((span.length().0 / FINEST_LANE_SAMPLE.0) as usize).clamp(1, MOST_LANE_SAMPLES);
            let mut probe = LaneProbe::over(&knob.owner, &knob.parameter, span, count);
            probe.times.retain(|time| span.contains(*time));
            let mut points = planner.sampled(&canvas, &knob, probe.clone())?.points;
            points.first_mut().into_iter().for_each(|first| first.0 = span.start);
            points.last_mut().into_iter().for_each(|last| last.0 = span.end);
            let is_automated = context.set.lane(&probe).is_some_and(|lane| lane.is_automated);
            let method = if is_automated {
                format!(
                    "sampled at {} times by moving the playhead; anything faster is missed",
                    points.len()
                )
            } else {
                "Live shows no automation for it".to_owned()
            };
            (points, is_automated, method)
        }
    };
    let heard: Vec<(Beats, f64)> =
        points.iter().map(|point| (point.0, law.at_raw(point.1).ear)).collect();
    let (low, high) = heard
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), (_, ear)| (low.min(*ear), high.max(*ear)));
    let kept = thinned(&heard, ((high - low) * TOLERANCE).max(1e-9));
    let labels =
        planner.labels(&knob, kept.iter().map(|(_, ear)| law.at_ear(*ear).raw).collect())?;
    Ok(AutomationReading {
        parameter: knob.name,
        kind: if canvas.clip.is_some() { "clip envelope" } else { "track lane" },
        range: canvas.meters.format_range(span),
        is_automated,
        points: written(&kept, labels, &canvas.meters),
        method,
    })
}

/// Up to the track's last clip. In a saved set, a track without clips gets the whole song.
fn extent(set: &Set, track: &Id) -> Span {
    let clips = set.track(track).into_iter().flat_map(|track| track.timeline());
    let end = clips.filter_map(|clip| clip.span()).fold(Beats::ZERO, |end, span| end.max(span.end));
    let is_bare = end == Beats::ZERO && set.is_saved();
    Span::new(Beats::ZERO, if is_bare { set.arrangement_end() } else { end })
}

/// A line for each bar.
fn written(points: &[(Beats, f64)], labels: Vec<String>, meters: &MeterMap) -> String {
    let mut text = String::new();
    for (index, ((time, _), label)) in points.iter().zip(labels).enumerate() {
        let time = Beats((time.0 * 1000.0).round() / 1000.0);
        let position = meters.format_position(time).replace("bar ", "");
        let is_same_bar =
            index > 0 && meters.bar_at(points[index - 1].0 + Beats(5e-4)) == meters.bar_at(time);
        text += if index == 0 {
            ""
        } else if is_same_bar {
            "; "
        } else {
            "\n"
        };
        text += &format!("{position}{} {label}", if position.contains('|') { "" } else { "|1" });
    }
    text
}

#[derive(Debug, serde::Serialize)]
pub struct Automatable {
    /// As `write_automation` takes it.
    pub parameter: String,
    pub value: String,
    pub is_automated: bool,
}

/// What can be automated on a track, or in one device.
pub fn automatable(context: &Context, target: &str) -> Result<Vec<Automatable>, Blocked> {
    let (set, planner) = (context.set, Planner::new(context));
    let canvas = planner.canvas(target)?;
    let track = planner.track(&canvas.track)?;
    let only = canvas.within.as_ref().and_then(|id| set.device(id));
    let devices: Vec<&Device> = only
        .map_or_else(|| track.all_devices().collect(), |device| device.with_contents().collect());
    require(devices.iter().map(|device| {
        (set.is_saved() || has_details(device), Need::Parameters(device.id.clone()))
    }))?;
    let mixer = ["mixer_device.volume", "mixer_device.panning"]
        .map(|member| Automated::Member(member.to_owned()));
    let sends = track.sends.seen().iter().map(|send| Automated::Send(send.to.clone()));
    let of_mixer =
        mixer.into_iter().chain(sends).filter(|_| only.is_none()).filter_map(|parameter| {
            let (object, field) = set.automated_field(&track.id, &parameter)?;
            let is_automated = set.whole_lane(&track.id, &parameter).is_some()
                || set.automation_state(&object, &field).is_some();
            let value = set.show_value(&object, &field, &set.value(&object, &field)?);
            Some(Automatable { parameter: set.field_name(&field), value, is_automated })
        });
    let of_devices = devices.into_iter().flat_map(|device| {
        let path = set.address(&device.id).split_off(set.address(&track.id).len() + 1);
        device.parameters.seen().iter().filter_map(move |parameter| {
            let details = parameter.details.as_ref().filter(|details| details.enabled)?;
            Some(Automatable {
                parameter: format!("{path}/{}", parameter.name),
                value: parameter.shown(),
                is_automated: details.automated,
            })
        })
    });
    Ok(of_mixer.chain(of_devices).collect())
}

/// Turns the fine steps that stand for a ramp in an older Live back into that ramp.
fn unstaired(points: Vec<Point>, stair: Beats) -> Vec<Point> {
    let last = points.len().saturating_sub(1);
    let is_tread = |index: usize| {
        index < last
            && points[index].1 == points[index + 1].1
            && (points[index + 1].0 - points[index].0).0 <= stair.0 * 1.01
    };
    let (mut smooth, mut index) = (Vec::new(), 0);
    while index <= last && !points.is_empty() {
        let Point(time, value, _) = points[index];
        let middle = match index {
            _ if !is_tread(index) => None,
            0 => Some(time),
            _ if index + 1 == last => Some(points[last].0),
            _ => Some(Beats((time.0 + points[index + 1].0.0) / 2.0)),
        };
        smooth.push(Point(middle.unwrap_or(time), value, None));
        index += if middle.is_some() { 2 } else { 1 };
    }
    smooth
}

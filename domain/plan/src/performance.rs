//! What an agent may not do while the producer performs.

use setwright_set::{Field, ObjectKind, Place, property};

use crate::{Edit, Plan, Thing};

/// The first thing in a plan that could disturb a performance.
pub fn disturbance(plan: &Plan) -> Option<&'static str> {
    plan.edits
        .iter()
        .find_map(of_edit)
        .or(plan.resumes_arrangement.then_some("stop the Session's clips"))
}

fn of_edit(edit: &Edit) -> Option<&'static str> {
    const TIMELINE: &str = "place clips on the timeline, which moves the playhead";
    Some(match edit {
        Edit::Act(_) | Edit::Set { field: Field::Member(_), .. } => {
            "record, undo, or write through Live's raw API"
        }
        Edit::Remove { .. } => "delete",
        Edit::Notes { change, .. } if !change.removed.is_empty() => "delete notes",
        Edit::Add { thing: Thing::Locator(_), .. } => "add a locator, which moves the playhead",
        Edit::Add { thing: Thing::Device { .. } | Thing::Chain { .. }, .. }
        | Edit::MoveDevice { .. } => "load or move a device",
        Edit::Add { thing: Thing::Track { track, .. }, .. } if !track.devices.seen().is_empty() => {
            "load devices"
        }
        Edit::Add { thing: Thing::Clip { clip, .. }, .. } if clip.span().is_some() => TIMELINE,
        Edit::Add { thing: Thing::Clip { clip, .. }, .. } if clip.sample.is_some() => "load audio",
        Edit::Move { from, to, .. }
            if [from, to].iter().any(|it| matches!(it.place, Place::Timeline(_))) =>
        {
            TIMELINE
        }
        Edit::Move { from, to, .. } if (&from.track, &from.place) != (&to.track, &to.place) => {
            "move a clip, which deletes it where it plays"
        }
        Edit::Lane { .. } => "write a lane, which moves the playhead",
        Edit::Set { object, field, .. } => {
            let is = |properties: &[&setwright_set::Property]| {
                properties.iter().any(|it| *field == (*it).into())
            };
            match object.kind {
                ObjectKind::Song
                    if !is(&[property::ROOT, property::SCALE_NAME, property::SCALE_MODE]) =>
                {
                    "change the tempo, the meter or the transport's settings"
                }
                ObjectKind::Scene if !is(&[property::NAME, property::COLOR]) => {
                    "change a scene's tempo or meter"
                }
                ObjectKind::Device if is(&[property::SAMPLE, property::IR_FILE]) => "load a sample",
                _ => return None,
            }
        }
        _ => return None,
    })
}

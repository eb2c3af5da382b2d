//! The verdict on a read-back.

use std::collections::BTreeMap;

use setwright_music::{Beats, Span};
use setwright_set::property::Access;
use setwright_set::units::Quantity;
use setwright_set::{Device, Field, Id, Object, ObjectKind, Set, property, same_name};

use crate::sampling::strays;
use crate::{
    Aspect, Difference, Edit, Line, Origin, Plan, Thing, differences, lane_probe, shows_alike,
    stair,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// What the write changed.
    pub changed: Vec<Line>,
    /// Where Live does not show what was written: each from what was wanted to what is there.
    pub missed: Vec<Line>,
    /// Where Live took the write but settled on something near it.
    pub adjusted: Vec<Line>,
    /// What else changed meanwhile, through Live or the producer.
    pub collateral: Vec<Line>,
}

pub fn verify(plan: &Plan, before: &Set, after: &Set) -> Verdict {
    let expected = plan.applied_to(before);
    let concerns = Concerns::of(plan);
    let mut verdict = Verdict::default();
    let happened = differences(before, after);
    for difference in differences(&expected, after)
        .into_iter()
        .filter(|difference| concerns.is_planned(difference))
    {
        let Difference { object, aspect, line } = &difference;
        let is_new = before.props_of(object).is_none();
        let is_adjustment = match aspect {
            Aspect::Surroundings => true,
            Aspect::Field(field) => {
                let property = field.property(after.owner(object));
                // Live rounds times to frames, and a menu's entry is found in any case.
                let is_found =
                    property.is_some_and(|property| property.via.or(property.menu).is_some());
                if is_found && same_name(&line.before, &line.after) {
                    continue;
                }
                // A new clip may come with a groove, and a groove cannot be cleared.
                let is_unwritten = property.is_some_and(|property| {
                    property.access != Access::Write || property == property::GROOVE
                });
                let is_gear = matches!(object.kind, ObjectKind::Device | ObjectKind::Chain);
                match is_new {
                    _ if field.automation_of(after.owner(object)).is_some() => true,
                    true => is_unwritten || ((is_found || is_gear) && concerns.is_restored(object)),
                    false => happened
                        .iter()
                        .any(|other| other.object == *object && other.aspect == *aspect),
                }
            }
            _ => false,
        };
        if is_adjustment { &mut verdict.adjusted } else { &mut verdict.missed }
            .push(difference.line);
    }
    for edit in &plan.edits {
        verdict
            .missed
            .extend(unread(edit, &expected, after).or_else(|| unlike(edit, &expected, after)));
        match edit {
            Edit::Dial { device, name, text, is_optional: false } => {
                judge_dial(device, name, text, after, &mut verdict)
            }
            Edit::Dial { device, name, text, .. } => {
                verdict.adjusted.extend(not_carried(device, name, text, after))
            }
            _ => {}
        }
    }
    for difference in happened {
        let arrived_with_track = || {
            after
                .track_of(&difference.object.id)
                .is_some_and(|track| before.track(&track.id).is_none())
        };
        let is_ours = concerns.is_planned(&difference)
            || arrived_with_track()
            || plan.edits.iter().any(|edit| implies(edit, &difference, before));
        if is_ours { &mut verdict.changed } else { &mut verdict.collateral }.push(difference.line);
    }
    let announced = plan.announcements(after).into_iter();
    verdict.changed.extend(announced.filter(|line| line.before != "as loaded"));
    verdict
}

/// The plan's edits, by the objects that they are about.
struct Concerns<'a>(BTreeMap<Object, Vec<&'a Edit>>);

impl Concerns<'_> {
    fn of(plan: &Plan) -> Concerns<'_> {
        let mut concerns: BTreeMap<Object, Vec<&Edit>> = BTreeMap::new();
        for edit in &plan.edits {
            for object in edit.parts() {
                concerns.entry(object).or_default().push(edit);
            }
        }
        Concerns(concerns)
    }

    fn edits(&self, object: &Object) -> impl Iterator<Item = &Edit> {
        self.0.get(object).into_iter().flatten().copied()
    }

    fn is_restored(&self, object: &Object) -> bool {
        self.edits(object).any(|edit| {
            matches!(
                edit,
                Edit::Add { origin: Origin::Restored | Origin::Copy(_) | Origin::WithOwner, .. }
            )
        })
    }

    fn is_planned(&self, Difference { object, aspect, line }: &Difference) -> bool {
        // Drawn envelopes have a check of their own, which allows for stairs.
        let is_drawn = line.name.starts_with("envelope of")
            && self.edits(object).any(|edit| matches!(edit, Edit::Envelope { .. }));
        !is_drawn && self.edits(object).any(|edit| decides(edit, aspect))
    }
}

/// Whether an edit settles this aspect of its object, so that Live is held to it.
fn decides(edit: &Edit, aspect: &Aspect) -> bool {
    match edit {
        Edit::Set { field, .. } => {
            matches!(aspect, Aspect::Field(other) if other == field) || *aspect == Aspect::Existence
        }
        Edit::Notes { .. } => matches!(aspect, Aspect::Notes | Aspect::Existence),
        Edit::Move { .. } => {
            !matches!(aspect, Aspect::Field(_) | Aspect::Notes | Aspect::Envelopes)
        }
        Edit::MoveDevice { .. } => matches!(aspect, Aspect::Placement | Aspect::Existence),
        Edit::Add { origin: Origin::Import { .. }, .. } => {
            matches!(aspect, Aspect::Existence | Aspect::Field(_))
        }
        // Live's template decides how a new track is routed, and its devices do after that.
        Edit::Add { thing: Thing::Track { .. }, origin: Origin::New } => {
            !matches!(aspect, Aspect::Field(field) if is_routing(field))
        }
        Edit::Add { .. } | Edit::Remove { .. } => true,
        Edit::Dial { .. }
        | Edit::Envelope { .. }
        | Edit::Lane { .. }
        | Edit::Act(_)
        | Edit::Relink { .. } => false,
    }
}

fn is_routing(field: &Field) -> bool {
    [
        property::INPUT,
        property::INPUT_CHANNEL,
        property::OUTPUT,
        property::OUTPUT_CHANNEL,
        property::SIDECHAIN,
        property::SIDECHAIN_CHANNEL,
    ]
    .iter()
    .any(|each| *field == (*each).into())
}

/// Whether Live makes this difference by itself when it takes that edit.
fn implies(edit: &Edit, Difference { object, aspect, .. }: &Difference, before: &Set) -> bool {
    let field = if let Aspect::Field(field) = aspect { Some(field) } else { None };
    let is_own = edit.object() == *object;
    let is_named_or_routed =
        field.is_some_and(|field| *field == property::NAME.into() || is_routing(field));
    match edit {
        Edit::Act(_) => true,
        Edit::Envelope { .. } => is_own && !matches!(aspect, Aspect::Notes | Aspect::Placement),
        Edit::Lane { after, .. } => after.owner == object.id && field.is_some(),
        Edit::Set { field: Field::Member(_), .. } => is_own,
        Edit::Set { field: set, .. } if *set == property::WARP.into() => is_own,
        Edit::Set { object: subject, field: set, .. } => {
            let resets =
                set.property(before.owner(subject)).map_or(&[][..], |property| property.resets);
            // A macro moves what is mapped to it, and a device's name may be its holder's.
            let is_inside = || {
                before.device(&subject.id).is_some_and(|rack| {
                    rack.with_contents().skip(1).any(|device| device.id == object.id)
                })
            };
            let holds = || {
                [
                    before.seat_of(&subject.id).map(|(holder, _)| holder),
                    before.track_of(&subject.id).map(|track| &track.id),
                ]
                .contains(&Some(&object.id))
            };
            match field {
                Some(Field::Property(name)) if is_own => resets.contains(&name.as_str()),
                Some(Field::Parameter { .. }) => is_inside(),
                _ => is_named_or_routed && subject.kind == ObjectKind::Device && holds(),
            }
        }
        Edit::Remove { thing: Thing::Track { linked, .. } } => {
            is_named_or_routed && linked.contains(&object.id)
                || before.takes_of(&edit.object().id).any(|take| take.id == object.id)
                || linked.contains(&object.id) && object.kind == ObjectKind::Clip
        }
        _ => {
            let holders = edit.holders();
            let is_sibling =
                || before.seat_of(&object.id).is_some_and(|(holder, _)| holders.contains(&holder));
            (holders.contains(&&object.id) && is_named_or_routed)
                || (*aspect == Aspect::Surroundings && is_sibling())
        }
    }
}

/// Checks what comparing two Sets cannot: a device's position, and automation.
fn unlike(edit: &Edit, expected: &Set, after: &Set) -> Option<Line> {
    let id = edit.object().id;
    let (name, wanted, found) = match edit {
        Edit::MoveDevice { device, .. } => {
            let [wanted, found] = [expected, after]
                .map(|set| set.seat_of(device).map(|(_, index)| (index + 1).to_string()));
            ("position".to_owned(), wanted.filter(|wanted| Some(wanted) != found.as_ref())?, found?)
        }
        Edit::Envelope { span, after: drawn, .. } => {
            let wanted = expected.clip(&id)?.1.envelope(&drawn.owner, &drawn.parameter);
            let clip = after.clip(&id)?.1;
            let found = clip.envelope(&drawn.owner, &drawn.parameter);
            if clip.envelopes.is_read()
                && found.points.is_empty() == wanted.points.is_empty()
                && found.follows(&wanted, clip.played(), stair(*span).max(stair(clip.played())))
            {
                return None;
            }
            (
                format!("envelope of {}", expected.automated_name(&drawn.owner, &drawn.parameter)),
                "as drawn".to_owned(),
                "otherwise".to_owned(),
            )
        }
        Edit::Lane { span, after: drawn, .. } => {
            let probe = lane_probe(drawn, *span);
            let found = match (expected.lane(&probe), after.lane(&probe)) {
                (Some(wanted), Some(found)) if found.is_automated => match strays(
                    &found.samples,
                    &wanted.samples,
                    Span::new(Beats::ZERO, Beats::LIMIT),
                ) {
                    0 => return None,
                    count => {
                        format!("otherwise at {count} of the {} times checked", probe.times.len())
                    }
                },
                (None, Some(found))
                    if found.is_automated
                        && strays(&found.samples, drawn, Span::new(Beats::ZERO, Beats::LIMIT))
                            == 0 =>
                {
                    return None;
                }
                (_, Some(_)) => "not automated".to_owned(),
                _ => "not readable".to_owned(),
            };
            (
                format!("lane of {}", expected.automated_name(&drawn.owner, &drawn.parameter)),
                "as drawn".to_owned(),
                found,
            )
        }
        _ => return None,
    };
    Some(Line::about(expected, &id, name, wanted, found))
}

/// The script has found the nearest value; this holds its label to what was asked for.
fn judge_dial(id: &Id, name: &str, text: &str, after: &Set, verdict: &mut Verdict) {
    let Some(device) = after.device(id) else { return };
    let label = label_of(device, name).unwrap_or("not readable".to_owned());
    let line = |before: &str| Line::about(after, id, name, before, &label);
    match (Quantity::parse(text), Quantity::parse(&label)) {
        _ if setwright_music::squeeze(text) == setwright_music::squeeze(&label) => {}
        (Some(wanted), Some(shown)) if wanted.unit.is_empty() || wanted.unit == shown.unit => {
            let is_near = |wanted: f64| {
                wanted == shown.number || (wanted - shown.number).abs() <= 1e-9 * wanted.abs()
            };
            // A bare number beside a label in milliseconds means milliseconds.
            if !(is_near(wanted.number)
                || wanted.unit.is_empty() && is_near(wanted.number / 1000.0))
            {
                verdict.adjusted.push(line(text));
            }
        }
        _ => verdict.missed.push(line(text)),
    }
    verdict.changed.push(line("as loaded"));
}

fn not_carried(id: &Id, name: &str, text: &str, after: &Set) -> Option<Line> {
    let label = label_of(after.device(id)?, name).unwrap_or("absent".to_owned());
    (!shows_alike(text, &label)).then(|| Line::about(after, id, name, text, label))
}

fn label_of(device: &Device, parameter: &str) -> Option<String> {
    let index = *device.parameters_called(parameter).first()?;
    Some(device.parameters.seen()[index].shown())
}

/// Comparing skips whatever was not read, so a write that Live would not read back needs its
/// own check.
fn unread(edit: &Edit, expected: &Set, after: &Set) -> Option<Line> {
    let object @ Object { kind, id } = &edit.object();
    let has_notes = |set: &Set| set.clip(id).is_some_and(|(_, clip)| clip.notes.is_read());
    let is_unread = match edit {
        Edit::Set { field, .. } => {
            expected.value(object, field).is_some() && after.value(object, field).is_none()
        }
        Edit::Add { thing: Thing::Device { seat, .. }, .. }
        | Edit::Remove { thing: Thing::Device { seat, .. } } => {
            after.track(&seat.track).is_some_and(|track| !track.devices.is_read())
        }
        Edit::Remove { thing: Thing::Clip { track, .. } } => {
            after.track(track).is_some_and(|track| !track.clips.is_read())
        }
        _ => *kind == ObjectKind::Clip && has_notes(expected) && !has_notes(after),
    };
    is_unread.then(|| Line::about(expected, id, kind.word(), "as written", "not readable"))
}

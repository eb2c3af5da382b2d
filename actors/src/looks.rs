//! How a Set that was read earlier differs from the Set as it is, automation aside.

use setwright_plan::{Aspect, Difference, Line, differences};
use setwright_set::{Field, Need, ObjectKind, Refusal, Scope, Set, property};

use crate::Edge;
use crate::listen::without_listeners;
use crate::live_bridge::Live;

/// All that a comparison needs.
pub fn scope() -> Scope {
    Scope::overview().with_notes().with_values()
}

pub async fn edits_since(edge: &Edge, then: &Set, now: &Set) -> Result<Vec<Difference>, Refusal> {
    let mut found = differences(&without_listeners(then.clone()), &without_listeners(now.clone()));
    // Labels are too slow to read for every parameter, so only changed devices get them.
    let mut scope = Scope::default();
    for difference in
        found.iter().filter(|it| matches!(it.aspect, Aspect::Field(Field::Parameter { .. })))
    {
        scope.add(&Need::Parameters(difference.object.id.clone()));
    }
    let labelled =
        if scope == Scope::default() { Set::default() } else { Live(edge).read(&scope).await?.set };
    found.retain_mut(|Difference { object, aspect, line }| match aspect {
        Aspect::Field(Field::Parameter { index, name }) => {
            labelled.parameter(&object.id, *index, name).is_none_or(|parameter| {
                line.after = parameter.shown();
                // What is automated, or follows a macro, moves without being edited.
                parameter
                    .details
                    .as_ref()
                    .is_none_or(|details| details.enabled && !details.automated)
            })
        }
        Aspect::Field(Field::Send(to)) => {
            !now.track(&object.id).is_some_and(|it| setwright_plan::automates_send(it, to))
        }
        Aspect::Field(field) => {
            let follows =
                |state| now.props_of(object).and_then(|props| props.number(state)) == Some(1.0);
            let followers = [
                (property::VOLUME, follows(property::VOLUME_AUTOMATION)),
                (property::PAN, follows(property::PAN_AUTOMATION)),
                (property::MUTE, follows(property::MUTE_AUTOMATION)),
                (property::TEMPO, follows(property::TEMPO_AUTOMATION)),
                (property::DEVICE_ON, now.device(&object.id).is_some_and(|it| it.is_automated)),
            ];
            !followers.into_iter().any(|(property, follows)| follows && *field == property.into())
        }
        _ => true,
    });
    Ok(found)
}

/// The first of those that could be heard.
pub async fn audible_edit(edge: &Edge, then: &Set, now: &Set) -> Result<Option<Line>, Refusal> {
    let is_audible = |Difference { object, aspect, .. }: &Difference| match (object.kind, aspect) {
        (ObjectKind::Locator, _) | (ObjectKind::Scene, Aspect::Existence) => false,
        (ObjectKind::Song, Aspect::Field(field)) => {
            [property::TEMPO, property::GROOVE_AMOUNT].iter().any(|it| *field == (*it).into())
        }
        (_, Aspect::Field(field)) => {
            ![property::NAME, property::COLOR, property::ARM, property::FOLDED]
                .iter()
                .any(|it| *field == (*it).into())
        }
        _ => true,
    };
    Ok(edits_since(edge, then, now).await?.into_iter().find(is_audible).map(|it| it.line))
}

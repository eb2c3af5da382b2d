//! A Plan: edits in order, and what the caller should know about them.

use serde::{Deserialize, Serialize};
use setwright_set::{Id, Object, ObjectKind, Scope, Set, TrackKind, property};

use crate::{Act, Edit, Evidence, Line, Risk, Thing};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub edits: Vec<Edit>,
    /// Clips that are cut short to make room for others.
    pub trimmed: Vec<Id>,
    /// New clips that carry on a cut or moved one, and so are not Setwright's work.
    pub pieces: Vec<Id>,
    /// A digest of all the notes of each clip whose notes are edited, as they were read.
    pub notes_seen: Vec<(Id, u64)>,
    /// What the caller should know: a value rounded, notes that will not sound.
    pub remarks: Vec<String>,
    /// Steps that cannot be taken back, whoever made what they touch.
    pub hazards: Vec<Risk>,
    /// For a saved set, the XML of each device that comes from elsewhere.
    #[serde(default)]
    pub written: Vec<(Id, String)>,
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    /// Once it is applied, tracks that follow the Session go back to the Arrangement.
    #[serde(default)]
    pub resumes_arrangement: bool,
    /// While the song plays, its faders wait for the next bar and glide.
    #[serde(default)]
    pub glides: bool,
}

impl Plan {
    pub fn of(edits: Vec<Edit>) -> Plan {
        Plan { edits, ..Plan::default() }
    }

    /// What must be read to check the plan, and to read it back.
    pub fn scope(&self) -> Scope {
        let mut scope = Scope::default();
        self.edits.iter().for_each(|edit| edit.widen(&mut scope));
        scope
    }

    /// Lines for the edits that no comparison of two Sets shows.
    pub fn announcements(&self, set: &Set) -> Vec<Line> {
        let line = |edit: &Edit| {
            let (name, before, after) = match edit {
                Edit::Dial { name, text, is_optional: false, .. } => {
                    (name.clone(), "as loaded".to_owned(), text.clone())
                }
                Edit::Relink { lost, found } => {
                    (format!("sample {}", lost.name), "missing".to_owned(), found.path.clone())
                }
                Edit::Lane { span, after, .. } if !set.is_saved() => (
                    format!("lane of {}", set.automated_name(&after.owner, &after.parameter)),
                    "as it was".to_owned(),
                    format!("written over {}", set.meter_map().format_range(*span)),
                ),
                Edit::Act(act) => ("call".to_owned(), String::new(), act.what.clone()),
                _ => return None,
            };
            Some(Line::about(set, &edit.object().id, name, before, after))
        };
        self.edits.iter().filter_map(line).collect()
    }

    /// The first of these objects that it changes, itself, within, by way of a group above it, or
    /// by a solo or a mute.
    pub fn first_touched<'a>(&self, set: &Set, objects: &'a [Id]) -> Option<&'a Id> {
        let touched: Vec<Id> = self.edits.iter().flat_map(Edit::touched).collect();
        let reaches = |id: &Id, object: &Id| {
            let holds = |outer: &Id, inner: &Id| {
                set.track_of(inner).is_some_and(|it| set.is_within(it, outer))
            };
            let is_above =
                set.track(id).is_some_and(|it| it.kind == TrackKind::Group) && holds(id, object);
            id == object
                || holds(object, id)
                || is_above
                || set.device(object).is_some_and(|it| it.with_contents().any(|it| it.id == *id))
        };
        let silences = |object: &Id| {
            let is_its = |track: &Id| set.track_of(object).is_some_and(|it| it.id == *track);
            self.edits.iter().any(|edit| match edit {
                Edit::Set { object: Object { kind: ObjectKind::Track, id }, field, .. } => {
                    *field == property::SOLO.into()
                        || (*field == property::MUTE.into() && is_its(id))
                }
                _ => false,
            })
        };
        objects
            .iter()
            .find(|object| silences(object) || touched.iter().any(|id| reaches(id, object)))
    }

    pub fn acts(&self) -> impl Iterator<Item = &Act> {
        self.edits
            .iter()
            .filter_map(|edit| if let Edit::Act(act) = edit { Some(act) } else { None })
    }

    /// Live places a locator at its playhead, and shows a lane only there.
    pub fn needs_playback_stopped(&self) -> bool {
        self.edits.iter().any(|edit| {
            matches!(
                edit,
                Edit::Add { thing: Thing::Locator(_), .. }
                    | Edit::Remove { thing: Thing::Locator(_) }
                    | Edit::Lane { .. }
            )
        })
    }

    /// The Set as it should be afterwards.
    pub fn applied_to(&self, set: &Set) -> Set {
        let mut draft = set.clone();
        self.edits.iter().for_each(|edit| edit.apply(&mut draft));
        draft
    }
}

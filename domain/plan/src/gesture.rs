//! What a press on a surface did, worked out from the Sets read before and after it.

use serde::{Deserialize, Serialize};
use setwright_set::{Field, Id, ObjectKind, Set, TrackKind, property};

use crate::{Act, Edit, Plan, effects};

/// What a press can change, besides adding and removing objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Create,
    /// Live routes anew whatever led to the deleted object.
    Delete,
    Route,
    TapTempo,
    /// Switches clips on and off.
    FilterClips,
    /// A clip's notes or loop.
    EditClip,
    CaptureMidi,
    /// Live's own undo or redo.
    WalkHistory,
}

impl Gesture {
    /// The two reads can lie ticks apart, so automation and the producer's hand show in them too.
    pub fn effects(self, before: &Set, after: &Set) -> Vec<Edit> {
        let on = ObjectKind::Song.with(&Id::song());
        let act = Act { on, what: String::new(), calls: Vec::new(), is_wide: true, lost: None };
        let mut edits = effects(&Plan::of(vec![Edit::Act(act)]), before, after);
        edits.retain(|edit| self.can_cause(edit, before, after));
        edits
    }

    fn can_cause(self, edit: &Edit, before: &Set, after: &Set) -> bool {
        use Gesture::{CaptureMidi, Delete, EditClip, FilterClips, Route, TapTempo, WalkHistory};
        match edit {
            Edit::Set { object, field, .. } => match field.property(before.owner(object)) {
                _ if self == WalkHistory => after.automation_state(object, field).is_none(),
                Some(row) if row.menu.is_some() => matches!(self, Route | Delete),
                Some(row) if row == property::TEMPO => matches!(self, TapTempo | CaptureMidi),
                Some(row) if row == property::CLIP_MUTE => self == FilterClips,
                _ => matches!(field, Field::Send(to) if after.track(to).is_none()),
            },
            // Take lanes come and go with their track, and Live's API cannot bring them back.
            Edit::Add { thing, .. } | Edit::Remove { thing } => {
                let id = thing.object().id;
                [before, after]
                    .iter()
                    .filter_map(|set| set.track_of(&id))
                    .all(|it| it.kind != TrackKind::Take)
            }
            _ => matches!(self, WalkHistory | EditClip | CaptureMidi),
        }
    }
}

//! A Plan made against a saved set, spliced into its text, and held to the result.

use std::collections::{BTreeMap, HashMap};

use setwright_als::Breach;
use setwright_als::edit::{Editor, IN_LIVE, Source, Splice, Subject};
use setwright_set::{Blocked, Code, Id, Refusal, Set, Version};

use crate::align::{aligned, restore_ids};
use crate::{
    Aspect, Claims, Conflict, Context, Edit, Line, Origin, Plan, Thing, compare, differences,
};

pub struct Spliced {
    pub result: Source,
    /// What takes it back.
    pub splices: Vec<Splice>,
    pub lines: Vec<Line>,
    pub conflicts: Vec<Conflict>,
    /// The tracks that it touched, with their names.
    pub tracks: Vec<(Id, String)>,
    pub claims: Claims,
}

/// Runs a function of the planner's on a saved set, of which nothing more can be read.
pub fn answering<T>(
    set: &Set,
    answer: impl FnOnce(&Context) -> Result<T, Blocked>,
) -> Result<T, Refusal> {
    answer(&Context { set, version: Version::NEWEST_API, id_prefix: "made", found: &[] })
        .map_err(|blocked| blocked.unmet(set))
}

pub fn splice(source: &Source, plan: &Plan, mut claims: Claims) -> Result<Spliced, Refusal> {
    let (before, mut editor) = (&source.document.set, source.edit()?);
    let mut draft = before.clone();
    for edit in &plan.edits {
        let subject = subject(edit, &draft);
        let address = subject.address.clone();
        edit.apply(&mut draft);
        editor.begin(subject);
        make(&mut editor, plan, edit, &draft).map_err(|refusal| refusal.at(&address))?;
    }
    let (result, splices) = finish(source, editor)?;
    let (after, own_ids) = aligned(&result.document.set, &draft);
    check(plan, &draft, &after, &result.document.set)?;
    let mut lines: Vec<Line> =
        differences(before, &after).into_iter().map(|difference| difference.line).collect();
    lines.extend(plan.announcements(&after));
    restore_ids(&mut lines, &own_ids);
    let mut effects = crate::effects(plan, before, &after);
    effects.retain(|edit| !matches!(edit, Edit::Lane { .. }));
    let as_read = |edit: &Edit| match edit.clone() {
        Edit::Lane { track, span, before, after: drawn } => Some(Edit::Lane {
            track,
            span,
            before,
            after: after.whole_lane(&drawn.owner, &drawn.parameter)?.clone(),
        }),
        _ => None,
    };
    effects.extend(plan.edits.iter().filter_map(as_read));
    claims.record(&effects, before, &after, false);
    let tracks = touched_tracks(&splices, before, &after);
    Ok(Spliced {
        result,
        splices,
        lines,
        conflicts: Vec::new(),
        tracks,
        claims: renamed(claims, &own_ids),
    })
}

/// `changes` are newest first.
pub fn take_back(
    source: &Source,
    changes: &[Vec<Splice>],
    claims: Claims,
) -> Result<Spliced, Refusal> {
    let (before, mut editor) = (&source.document.set, source.edit()?);
    let kept: Vec<Subject> = changes.iter().flat_map(|splices| editor.take_back(splices)).collect();
    let (result, splices) = finish(source, editor)?;
    let after = &result.document.set;
    let conflict = |Subject { object, field, address, states: [_, ours] }| {
        let now = field.and_then(|field| {
            Some(format!(
                "{} {}",
                before.field_name(&field),
                before.show_value(&object, &field, &before.value(&object, &field)?)
            ))
        });
        Conflict {
            target: address,
            ours,
            theirs: now.unwrap_or_else(|| "changed or deleted".to_owned()),
        }
    };
    let mut lines = compare(before, after);
    let relinked = splices
        .iter()
        .filter_map(|splice| splice.subject.clone())
        .filter(|subject| subject.states[0].starts_with("sample "));
    lines.extend(relinked.map(|Subject { object, address, states: [before, after], .. }| Line {
        target: address,
        id: object.id.to_string(),
        name: "link of".to_owned(),
        before,
        after,
    }));
    let (tracks, conflicts) =
        (touched_tracks(&splices, before, after), kept.into_iter().map(conflict).collect());
    Ok(Spliced { result, splices, lines, conflicts, tracks, claims })
}

fn make(editor: &mut Editor, plan: &Plan, edit: &Edit, set: &Set) -> Result<(), Refusal> {
    let cannot = |what: String| {
        Err(Refusal::unsupported(format!("a saved set cannot {what}")).then(IN_LIVE))
    };
    match edit {
        Edit::Set { object, field, .. } => editor.set(set, object, field),
        Edit::Notes { clip, change } => {
            let (removed, changed, added) = change.split();
            editor.edit_notes(clip, &removed, &changed, &added)
        }
        Edit::Move { clip, from, .. } => editor.move_clip(set, clip, &from.track, &from.region),
        Edit::Lane { before, after, .. } => editor.draw(set, before, after),
        Edit::Relink { lost, found } => editor.relink(lost, found),
        Edit::Add { thing: Thing::Locator(locator), .. } => editor.add_locator(locator),
        Edit::Add { thing: Thing::Clip { clip, .. }, origin } => editor.add_clip(
            set,
            &clip.id,
            if let Origin::Copy(original) = origin { Some(original) } else { None },
        ),
        Edit::Add { thing: Thing::Device { device, .. }, origin } => {
            match (origin, plan.written.iter().find(|(id, _)| *id == device.id)) {
                (Origin::Copy(original), _) => editor.copy_device(set, &device.id, original),
                (_, Some((_, xml))) => editor.add_device(set, &device.id, xml, true),
                _ => cannot("take a device that Live has not written into a set".to_owned()),
            }
        }
        Edit::Remove { thing: Thing::Clip { .. } | Thing::Locator(_) } => {
            editor.remove(&edit.object().id)
        }
        Edit::Add { .. } => cannot(format!("get a new {}", edit.object().kind.word())),
        Edit::Remove { .. } => {
            cannot(format!("have a {} deleted or replaced", edit.object().kind.word()))
        }
        Edit::MoveDevice { .. } => cannot("have a device moved".to_owned()),
        Edit::Envelope { .. } => cannot("take a clip's envelope, only a track's lane".to_owned()),
        Edit::Dial { .. } | Edit::Act(_) => cannot("do what only a running Live does".to_owned()),
    }
}

/// `set` is the Set before the edit.
fn subject(edit: &Edit, set: &Set) -> Subject {
    let (object, word) = (edit.object(), edit.object().kind.word());
    let (mut address, mut field) = (set.address(&object.id), None);
    let states = match edit {
        Edit::Set { field: own, before, after, labels, .. } => {
            field = Some(own.clone());
            let shown = labels.clone().unwrap_or_else(|| {
                [before, after].map(|value| set.show_value(&object, own, value))
            });
            shown.map(|value| format!("{} {value}", set.field_name(own)))
        }
        Edit::Relink { lost, found } => {
            [lost, found].map(|sample| format!("sample {}", sample.path))
        }
        Edit::Add { thing, .. } => {
            address = match thing {
                Thing::Clip { track, clip } => set.place_address(track, &clip.place),
                Thing::Device { seat, device } => {
                    format!("{}/{}", set.address(&seat.holder), device.name())
                }
                _ => format!("the new {word}"),
            };
            [format!("no {word}"), format!("the {word} as it was added")]
        }
        Edit::Remove { .. } => [format!("the {word} as it was put back"), format!("no {word}")],
        Edit::Notes { .. } => {
            ["notes as they were put back", "notes as they were written"].map(str::to_owned)
        }
        Edit::Lane { after, .. } => [(); 2].map(|()| {
            format!("the lane of {}", set.automated_name(&after.owner, &after.parameter))
        }),
        _ => [(); 2].map(|()| format!("the {word}'s place")),
    };
    Subject { object, field, address, states }
}

/// What was wrong with the file already is not held against the edit.
fn finish(source: &Source, editor: Editor) -> Result<(Source, Vec<Splice>), Refusal> {
    let (result, splices) = editor.finish().map_err(|error| {
        Refusal::new(Code::NotVerified, format!("the edited set could not be read again: {error}"))
    })?;
    let (old, new) = (&source.document.breaches, &result.document.breaches);
    let count =
        |list: &[Breach], rule: &str| list.iter().filter(|breach| breach.rule == rule).count();
    let is_new = |breach: &&Breach| {
        count(new, &breach.rule) > count(old, &breach.rule) && !old.contains(breach)
    };
    match new.iter().find(is_new) {
        Some(breach) => {
            let place = breach.track.as_ref().map_or(String::new(), |track| format!(" on {track}"));
            Err(Refusal::new(
                Code::NotVerified,
                format!("the result would have {breach}{place}, which Live is reported to refuse"),
            )
            .then("If this is a revert, take back the later changes that build on it first."))
        }
        None => Ok((result, splices)),
    }
}

/// `after` has the plan's ids, and `read` the file's own.
fn check(plan: &Plan, expected: &Set, after: &Set, read: &Set) -> Result<(), Refusal> {
    let is_miss = |difference: &crate::Difference| match &difference.aspect {
        Aspect::Field(field) => {
            let is_new_gear = plan.written.iter().any(|(id, _)| *id == difference.object.id);
            let is_watched = field
                .property(after.owner(&difference.object))
                .is_some_and(|property| property.access != setwright_set::property::Access::Write);
            difference.line.before != difference.line.after
                && !is_watched
                && !(is_new_gear && difference.line.name == "S/C On")
        }
        Aspect::Surroundings => {
            !["end marker", "input", "output"].contains(&difference.line.name.as_str())
        }
        _ => true,
    };
    let samples = read.samples();
    let unlinked = plan.edits.iter().find_map(|edit| match edit {
        Edit::Relink { lost, .. } if samples.contains(lost) => {
            Some(format!("{} is still lost", lost.name))
        }
        _ => None,
    });
    let missed = differences(expected, after).into_iter().find(is_miss).map(|difference| {
        let Line { target, name, before, after, .. } = difference.line;
        format!("{target} {name} should be {before}, and reads {after}")
    });
    missed.or(unlinked).map_or(Ok(()), |why| {
        Err(Refusal::new(
            Code::NotVerified,
            format!("the edited set does not read back as planned: {why}"),
        )
        .then(IN_LIVE))
    })
}

fn touched_tracks(splices: &[Splice], before: &Set, after: &Set) -> Vec<(Id, String)> {
    let ids: std::collections::BTreeSet<&Id> =
        splices.iter().filter_map(|splice| Some(&splice.subject.as_ref()?.object.id)).collect();
    let tracks = ids.into_iter().filter_map(|id| after.track_of(id).or(before.track_of(id)));
    tracks
        .map(|track| (track.id.clone(), track.name.clone()))
        .collect::<BTreeMap<_, _>>()
        .into_iter()
        .collect()
}

/// The claims under the ids that the file now gives their objects.
fn renamed(claims: Claims, own_ids: &HashMap<Id, Id>) -> Claims {
    Claims(
        claims
            .0
            .into_iter()
            .filter_map(|(id, claim)| Some((own_ids.get(&id)?.clone(), claim)))
            .collect(),
    )
}

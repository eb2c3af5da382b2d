//! Which of the producer's clips play in each section, and how.

use setwright_critic::{Role, castings, listed};
use setwright_music::Beats;
use setwright_set::{Blocked, Clip, ClipKind, Code, Id, Refusal, Set, Track, property};

use super::lineup::{by_kind, hold_back_layers, thin};
use super::part::{Manner, Part};
use super::{Kind, Section};
use crate::Style;

/// Timeline clips that span no more than this are a loop, not an arrangement.
const LONGEST_LOOP_BARS: f64 = 32.0;

/// The tracks that have something to lay out.
pub struct Band<'a> {
    members: Vec<Member<'a>>,
    /// Those with clips, from the sparsest to the fullest. None for a loop on the timeline.
    scenes: Vec<(&'a Id, Option<Kind>)>,
    pub first_free_bar: i64,
    pub remarks: Vec<String>,
}

struct Member<'a> {
    track: &'a Track,
    role: Role,
}

impl<'a> Band<'a> {
    pub fn of(set: &'a Set) -> Result<Band<'a>, Refusal> {
        let has_scenes = set.clips().any(|(_, clip)| clip.span().is_none() && sounds(clip));
        let has_source = |track: &Track| {
            track
                .clips
                .seen()
                .iter()
                .any(|clip| clip.span().is_none() == has_scenes && sounds(clip))
        };
        let (mut members, mut frozen) = (Vec::new(), Vec::new());
        for (track, casting) in castings(set).into_iter().filter(|(track, _)| has_source(track)) {
            match track.props.is(property::FROZEN) {
                true => frozen.push(set.address(&track.id)),
                false => members.push(Member { track, role: casting.role }),
            }
        }
        let mut remarks: Vec<String> = (!frozen.is_empty())
            .then(|| format!("left out, as they are frozen: {}", listed(&frozen, 8)))
            .into_iter()
            .collect();
        if members.is_empty() {
            return Err(Refusal::new(
                Code::NoEvidence,
                "no track has a clip that could be laid out",
            )
            .then(
                "Write a loop into a scene with compose_part or write_notes, or give a `brief`.",
            ));
        }
        let fullness = |scene: &Id| {
            members
                .iter()
                .filter_map(|member| member.track.slot(scene))
                .filter(|clip| sounds(clip))
                .fold((0, 0), |sum, clip| (sum.0 + 1, sum.1 + clip.performed(Beats(32.0)).len()))
        };
        let mut scenes: Vec<(&Id, Option<Kind>)> = set
            .scenes
            .iter()
            .filter(|scene| fullness(&scene.id).0 > 0)
            .map(|scene| (&scene.id, Kind::named(scene.props.name())))
            .collect();
        scenes.sort_by_cached_key(|(scene, _)| fullness(scene));
        let meters = set.meter_map();
        let end = meters.bars(set.arrangement_end());
        let start = set
            .clips()
            .filter_map(|(_, clip)| Some(meters.bars(clip.span()?.start)))
            .fold(end, f64::min);
        if !has_scenes && end - start > LONGEST_LOOP_BARS {
            return Err(Refusal::unsupported(format!("the Session is empty, and the timeline holds more than a loop of {LONGEST_LOOP_BARS} bars")).then("Copy the clips to lay out into a scene, with copy_objects."));
        }
        remarks.extend((!has_scenes).then(|| {
            "the Session is empty, so each track's longest clip on the timeline is its loop"
                .to_owned()
        }));
        Ok(Band {
            members,
            scenes,
            first_free_bar: if has_scenes { 1 } else { (end / 8.0).ceil() as i64 * 8 + 1 },
            remarks,
        })
    }

    pub fn members(&self) -> impl Iterator<Item = &'a Track> {
        self.members.iter().map(|member| member.track)
    }

    pub fn loop_bars(&self, set: &Set) -> usize {
        let fullest = self.scenes.last().map(|(scene, _)| *scene);
        self.members
            .iter()
            .filter_map(|member| member.part(fullest))
            .map(|part| (part.clip.region.body.length().0 / set.meter().bar().0).round() as usize)
            .max()
            .unwrap_or_default()
    }

    /// In a table, what a row names plays whole; a row with only a name is cast as a proposed one is.
    pub fn cast(
        &self,
        set: &'a Set,
        sections: &[Section],
        style: &Style,
        is_table: bool,
    ) -> Result<Vec<Vec<Part<'a>>>, Blocked> {
        let mut casts: Vec<Vec<Part>> = Vec::new();
        for (index, section) in sections.iter().enumerate() {
            let kind = section.kind.unwrap_or(if is_table { Kind::Peak } else { Kind::Verse });
            let (scene, is_made_for_it) = section
                .scene
                .as_ref()
                .map_or_else(|| self.scene_for(set, section, kind), |scene| (Some(scene), true));
            let all: Vec<Part> =
                self.members.iter().filter_map(|member| member.part(scene)).collect();
            let turn =
                sections[..index].iter().filter(|earlier| earlier.kind == section.kind).count();
            let mut cast = match &section.tracks {
                Some(tracks) => self
                    .named(set, tracks, scene, section.scene.is_some())
                    .map_err(|refusal| refusal.at(&format!("section {}", index + 1)))?,
                None if all.is_empty() => {
                    return Err(Refusal::new(
                        Code::NoEvidence,
                        format!("section {}: its scene has no clip that plays", index + 1),
                    )
                    .then("Name another scene, or for silence give `tracks` as [].")
                    .into());
                }
                None if is_made_for_it => all.clone(),
                None => {
                    let returns = section.kind.is_some()
                        && sections[index + 1..].iter().any(|later| later.kind == section.kind);
                    let mut cast = by_kind(&all, kind, turn, section.roles.as_deref(), style);
                    hold_back_layers(&mut cast, kind, turn, returns);
                    cast
                }
            };
            let is_repeat = |before: &Vec<Part>| {
                before.iter().map(Part::sound).eq(cast.iter().map(Part::sound))
            };
            if section.tracks.is_none()
                && section.scene.is_none()
                && section.kind.is_some()
                && casts.last().is_some_and(is_repeat)
            {
                // The plainer of the two gives way, so that the other is an arrival.
                let is_rise = sections[index - 1].kind < section.kind
                    && sections[index - 1].tracks.is_none()
                    && sections[index - 1].scene.is_none();
                thin(if is_rise { &mut casts[index - 1] } else { &mut cast });
            }
            casts.push(cast);
        }
        Ok(casts)
    }

    /// With whether the producer's scene is this very section, and so plays as it is.
    fn scene_for(&self, set: &Set, section: &Section, kind: Kind) -> (Option<&'a Id>, bool) {
        let name_of = |id: &Id| {
            set.scenes.iter().find(|scene| scene.id == *id).map_or("", |scene| scene.props.name())
        };
        let by_name = self.scenes.iter().find(|(id, _)| {
            !section.name.is_empty() && setwright_set::same_name(name_of(id), &section.name)
        });
        let of_kind = |kind| self.scenes.iter().rfind(|(_, own)| *own == Some(kind));
        if let Some((scene, _)) = by_name.or(of_kind(kind)) {
            return (Some(*scene), self.scenes.len() > 1 && kind != Kind::Verse);
        }
        let related = match kind {
            Kind::Bridge => of_kind(Kind::Break)
                .filter(|_| of_kind(Kind::Verse).is_none())
                .or(of_kind(Kind::Verse)),
            Kind::Break => of_kind(Kind::Peak),
            Kind::Peak => None,
            _ => of_kind(Kind::Verse),
        };
        // A stray clip in a scene of its own is no section.
        let count = |scene: &Id| {
            self.members.iter().filter(|member| member.part(Some(scene)).is_some()).count()
        };
        let most = self.scenes.last().map_or(0, |(scene, _)| count(scene));
        let full: Vec<_> =
            self.scenes.iter().filter(|(scene, _)| count(scene) * 2 > most).collect();
        let by_fullness = match kind {
            Kind::Peak | Kind::Break => full.last(),
            Kind::Bridge | Kind::Build => full.get(full.len().saturating_sub(1) / 2),
            _ => full.first(),
        };
        (related.or(by_fullness.copied()).map(|(scene, _)| *scene), false)
    }

    /// A group stands for those of its tracks that have a clip.
    fn named(
        &self,
        set: &'a Set,
        tracks: &[Id],
        scene: Option<&Id>,
        is_scene_fixed: bool,
    ) -> Result<Vec<Part<'a>>, Refusal> {
        let anywhere = |member: &Member<'a>| {
            self.scenes
                .iter()
                .rev()
                .filter(|_| !is_scene_fixed)
                .find_map(|(scene, _)| member.part(Some(scene)))
        };
        let is_meant = |member: &Member, id: &Id| set.is_within(member.track, id);
        let parts: Vec<(&Member, Part)> = self
            .members
            .iter()
            .filter_map(|member| Some((member, member.part(scene).or_else(|| anywhere(member))?)))
            .collect();
        let is_already_there =
            |id: &Id| set.track(id).is_some_and(|track| track.timeline().next().is_some());
        match tracks.iter().find(|id| {
            !is_already_there(id) && !parts.iter().any(|(member, _)| is_meant(member, id))
        }) {
            Some(id) => Err(Refusal::new(
                Code::NotFound,
                format!(
                    "{} has no clip that plays in {}",
                    set.address(id),
                    scene
                        .filter(|_| is_scene_fixed)
                        .map_or("the Session".to_owned(), |scene| set.address(scene))
                ),
            )
            .then("Write one there, or leave the track out.")),
            None => Ok(parts
                .into_iter()
                .filter(|(member, _)| tracks.iter().any(|id| is_meant(member, id)))
                .map(|(_, part)| part)
                .collect()),
        }
    }
}

impl<'a> Member<'a> {
    fn part(&self, scene: Option<&Id>) -> Option<Part<'a>> {
        let longest = || {
            self.track
                .timeline()
                .filter(|clip| sounds(clip))
                .min_by(|a, b| b.region.body.length().0.total_cmp(&a.region.body.length().0))
        };
        let clip = scene
            .map_or_else(longest, |scene| self.track.slot(scene).filter(|clip| sounds(clip)))?;
        Some(Part { track: self.track, role: self.role, clip, manner: Manner::Whole })
    }
}

fn sounds(clip: &Clip) -> bool {
    !clip.props.is(property::CLIP_MUTE)
        && (clip.kind != ClipKind::Midi || clip.notes.seen().iter().any(|note| !note.muted))
}

//! Where a part goes, and the requests that put it there.

use setwright_critic::music::Passage;
use setwright_music::{Beats, Meter, Note, Span, notation};
use setwright_plan::{NewKind, Request};
use setwright_set::{
    Blocked, Clip, Id, Object, ObjectKind, Place, Refusal, Region, Set, Target, Track, TrackKind,
};

const USUAL_BARS: usize = 4;
const MOST_GUESSED_BARS: usize = 16;

pub struct Seat<'a> {
    pub track: &'a Track,
    /// What is there now.
    pub clip: Option<&'a Clip>,
    at: At,
}

enum At {
    Scene(Id),
    /// With the end, if a range was given.
    Time(Beats, Option<Beats>),
}

/// `Bass/Drop 1` as a range of bars, if a locator has that name, with or without its number.
fn section(set: &Set, address: &str) -> Option<String> {
    let (track, name) = address.rsplit_once('/')?;
    let is_it = |own: &str| {
        [own, own.trim_end_matches(|it: char| it.is_ascii_digit())]
            .iter()
            .any(|it| setwright_set::same_name(it.trim(), name))
    };
    let start = set.locators.iter().find(|locator| is_it(locator.props.name()))?.time;
    let end = set
        .locators
        .iter()
        .map(|it| it.time)
        .find(|time| start.before(*time))
        .unwrap_or(set.arrangement_end());
    start
        .before(end)
        .then(|| format!("{track}/{}", set.meter_map().format_range(Span::new(start, end))))
}

impl<'a> Seat<'a> {
    /// With `means_clip`, a bar inside a clip stands for that clip.
    pub fn find(set: &'a Set, address: &str, means_clip: bool) -> Result<Seat<'a>, Blocked> {
        let target = match (set.resolve(address), section(set, address)) {
            (Err(Blocked::Refused(_)), Some(bars)) => set.resolve(&bars)?,
            (found, _) => found?,
        };
        let clip = set.clip_at(&target)?;
        let (track, at) = match (&target, clip.map(|clip| &clip.place)) {
            (Target::Slot { track, scene }, _) => {
                (set.track(track), Some(At::Scene(scene.clone())))
            }
            (Target::Time { track: Some(track), .. }, Some(Place::Timeline(span)))
                if means_clip =>
            {
                (set.track(track), Some(At::Time(span.start, Some(span.end))))
            }
            (Target::Time { track: Some(track), at }, _) => {
                (set.track(track), Some(At::Time(*at, None)))
            }
            (Target::Range { track: Some(track), span }, _) => {
                (set.track(track), Some(At::Time(span.start, Some(span.end))))
            }
            (Target::Object(object), Some(Place::Slot(scene))) => {
                (set.track_of(&object.id), Some(At::Scene(scene.clone())))
            }
            (Target::Object(object), Some(Place::Timeline(span))) => {
                (set.track_of(&object.id), Some(At::Time(span.start, Some(span.end))))
            }
            (Target::Object(Object { kind: ObjectKind::Track, id }), _) => (
                set.track(id),
                set.track(id).and_then(|track| free_scenes(set, track, 0).next()).map(At::Scene),
            ),
            _ => (None, None),
        };
        let (Some(track), Some(at)) = (track, at) else {
            return Err(Refusal::invalid("a part needs a track, and a scene or bar")
                .then("Write `target` like Bass/scene 2, Bass/bar 33 or Bass/bars 33-48.")
                .into());
        };
        if track.kind != TrackKind::Midi {
            let message = format!(
                "{} is a track of kind {}, which cannot hold MIDI clips",
                set.address(&track.id),
                track.kind.word()
            );
            return Err(Refusal::invalid(message).then("Choose or create a MIDI track.").into());
        }
        let starts_here = |clip: &&Clip| {
            clip.span()
                .is_none_or(|span| matches!(at, At::Time(start, _) if start.same(span.start)))
        };
        Ok(Seat { track, clip: clip.filter(starts_here), at })
    }

    pub fn meter(&self, set: &Set) -> Meter {
        match &self.at {
            At::Time(start, _) => set.meter_map().meter_at(*start),
            At::Scene(id) => set
                .scenes
                .iter()
                .find(|scene| scene.id == *id)
                .and_then(|scene| scene.props.meter())
                .unwrap_or(set.meter()),
        }
    }

    pub fn passage(&self, length: Beats) -> Passage {
        match &self.at {
            At::Scene(scene) => Passage::Scene(scene.clone(), length),
            At::Time(start, _) => Passage::Timeline(Span::new(*start, *start + length)),
        }
    }

    /// The range, or the clip that is there, or the longest loop that plays with it.
    pub fn usual_bars(&self, set: &Set) -> usize {
        let bars = |length: Beats| {
            ((length.0 - Beats::TOLERANCE) / self.meter(set).bar().0).ceil() as usize
        };
        let plays_here = |clip: &&Clip| match (&self.at, &clip.place) {
            (At::Scene(scene), Place::Slot(own)) => scene == own,
            (At::Time(start, _), Place::Timeline(span)) => span.contains(*start),
            _ => false,
        };
        let others = set
            .clips()
            .map(|(_, clip)| clip)
            .filter(plays_here)
            .filter(|clip| !clip.notes.seen().is_empty());
        match (&self.at, self.clip) {
            (At::Time(start, Some(end)), None) => bars(*end - *start),
            (_, Some(clip)) => bars(clip.region.body.length()),
            _ => others
                .map(|clip| bars(clip.region.body.length()))
                .max()
                .unwrap_or_default()
                .clamp(USUAL_BARS, MOST_GUESSED_BARS),
        }
    }

    /// Like [`Seat::fill`], but a clip that is there loses nothing.
    pub fn exchange(&self, set: &Set, name: &str, notes: Vec<Note>, cycle: Beats) -> Vec<Request> {
        match self.clip.filter(|clip| {
            Region { looping: true, ..clip.region }.plays_like(&Region::looped(cycle))
        }) {
            Some(clip) => vec![Request::Exchange { clip: clip.id.clone(), notes }],
            None => self.fill(set, name, vec![notes], cycle, false),
        }
    }

    /// Variants go to free Session slots, where each can be launched while the rest plays.
    pub fn fill(
        &self,
        set: &Set,
        name: &str,
        mut parts: Vec<Vec<Note>>,
        cycle: Beats,
        are_variants: bool,
    ) -> Vec<Request> {
        let track = &self.track.id;
        if are_variants {
            let from = if let At::Scene(scene) = &self.at {
                set.scene_index(scene).unwrap_or_default()
            } else {
                0
            };
            let mut free: Vec<usize> = free_scenes(set, self.track, from)
                .filter_map(|scene| set.scene_index(&scene))
                .take(parts.len())
                .collect();
            let missing = parts.len() - free.len();
            free.extend((set.scenes.len()..).take(missing));
            let scenes = (0..missing).map(|_| Request::Create {
                kind: NewKind::Scene,
                name: None,
                at: None,
                length: None,
            });
            let clip = |((notes, letter), scene): ((Vec<Note>, char), usize)| Request::Clip {
                at: format!("{track}/scene {}", scene + 1),
                name: format!("{name} {letter}"),
                notes,
                cycle,
                length: cycle,
            };
            return scenes.chain(parts.into_iter().zip('A'..).zip(free).map(clip)).collect();
        }
        let notes = parts.swap_remove(0);
        // A clip of the right length stays, with its name and envelopes.
        if let Some(clip) = self.clip.filter(|clip| {
            Region { looping: true, ..clip.region }.plays_like(&Region::looped(cycle))
        }) {
            return vec![Request::Notes {
                target: clip.id.to_string(),
                notes: notation::format(&notes, clip.meter(set)),
                replace: true,
                range: None,
            }];
        }
        let (at, length) = match &self.at {
            At::Scene(scene) => (set.place_address(track, &Place::Slot(scene.clone())), cycle),
            At::Time(start, end) => {
                (set.address_at(track, *start), end.map_or(cycle, |end| end - *start))
            }
        };
        vec![Request::Clip { at, name: name.to_owned(), notes, cycle, length }]
    }
}

fn free_scenes<'a>(set: &'a Set, track: &'a Track, from: usize) -> impl Iterator<Item = Id> + 'a {
    set.scenes[from..]
        .iter()
        .filter(|scene| track.slot(&scene.id).is_none())
        .map(|scene| scene.id.clone())
}

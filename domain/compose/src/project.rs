//! A whole project from a brief: tracks, sounds, parts and form. What is already there is adopted.

use serde::Serialize;
use setwright_critic::music::{Passage, players};
use setwright_critic::{Role as Cast, listed};
use setwright_music::{Beats, Note, Scale};
use setwright_plan::{Context, Evidence, NewKind, Request, compile_unnumbered};
use setwright_set::{
    Blocked, DeviceKind, Id, Loadable, Place, Refusal, Set, Track, TrackKind, same_name,
};
use setwright_theory::PitchClasses;

use crate::part::surroundings::Surroundings;
use crate::parts::drums::{Drummer, Kit};
use crate::parts::{Role, Setting};
use crate::song::Kind;
use crate::{Brief, Chair, Shape, SongOrder, Style, dice};

const LOOP_BARS: usize = 8;
/// How much busier than usual each kind of scene is.
const SCENES: [(Kind, f64); 2] = [(Kind::Verse, -0.1), (Kind::Peak, 0.1)];

#[derive(Clone, Debug, Serialize)]
pub struct ProjectOrder {
    pub brief: Brief,
    /// Its shape's length is the brief's.
    pub song: SongOrder,
    /// For each of the brief's chairs.
    #[serde(skip)]
    pub rigs: Vec<Rig>,
}

/// What a new track is given.
#[derive(Clone, Debug, Default)]
pub struct Rig {
    pub loads: Vec<Loadable>,
    /// Where its sound comes from, and what that stands in for.
    pub remarks: Vec<String>,
}

struct Seated {
    name: String,
    chair: &'static Chair,
    adopted: Option<Id>,
}

impl ProjectOrder {
    /// Each stage is planned on the set as the earlier ones leave it, so later parts fit earlier ones.
    pub(crate) fn steps(&self, context: &Context) -> Result<Vec<Vec<Request>>, Blocked> {
        let (set, style) = (context.set, self.song.habits.style(self.brief.style.as_deref())?);
        let drafted = |steps: &[Vec<Request>]| {
            compile_unnumbered(steps, context).map(|plan| plan.applied_to(set))
        };
        self.check_key(set)?;
        let seats = seated(set, self.brief.chairs(style)?);
        let mut steps = vec![self.song_and_tracks(set, &seats, style)];
        let draft = drafted(&steps)?;
        let is_new = |track: &&Track| set.track(&track.id).is_none();
        let mut made = draft.tracks.iter().filter(is_new).map(|track| track.id.clone());
        let tracks: Vec<Id> =
            seats.iter().filter_map(|seat| seat.adopted.clone().or_else(|| made.next())).collect();
        let (scenes, naming) = scenes(set, &tracks, style);
        steps.push([naming, self.sounds(&draft, &seats, &tracks)].concat());

        let is_unwritten = |index: &usize| {
            draft
                .track(&tracks[*index])
                .is_some_and(|track| track.clips.seen().iter().all(|clip| clip.span().is_some()))
        };
        let (drums, pitched): (Vec<usize>, Vec<usize>) = (0..seats.len())
            .filter(is_unwritten)
            .partition(|index| seats[*index].chair.role == Role::Drums);
        // The drums come first, for the bass to sit with.
        for stage in [&drums, &pitched].into_iter().filter(|stage| !stage.is_empty()) {
            let (draft, mut requests) = (drafted(&steps)?, Vec::new());
            for (index, scene) in
                stage.iter().flat_map(|index| scenes.iter().map(move |scene| (*index, scene)))
            {
                requests.extend(self.part(
                    [set, &draft],
                    &seats[index],
                    &tracks[index],
                    *scene,
                    style,
                    index == stage[0],
                )?);
            }
            steps.push(requests);
        }
        let draft = drafted(&steps)?;
        let mut song = self.song.clone();
        if let Shape::Proposed { minutes, bars, .. } = &mut song.shape {
            (*minutes, *bars) = (self.brief.minutes, self.brief.bars);
        }
        let (form, laying): (Vec<Request>, Vec<Request>) = song
            .requests(&draft, context.version)?
            .into_iter()
            .partition(|request| matches!(request, Request::Remark(_)));
        steps[0].splice(0..0, form);
        steps.push(laying);
        Ok(steps)
    }

    /// The parts that are there stay as they are, so another key would only mislabel them.
    fn check_key(&self, set: &Set) -> Result<(), Refusal> {
        const LEAST_IN_KEY: f64 = 0.75;
        let Some(key) = &self.brief.key else { return Ok(()) };
        let players = players(set);
        let clips =
            players.iter().filter(|it| it.is_pitched()).flat_map(|it| it.track.clips.seen());
        let classes = PitchClasses::of(clips.flat_map(|clip| clip.notes.seen()));
        let share = classes.share_in(Scale::parse(key, 0)?);
        if classes == PitchClasses::default() || share >= LEAST_IN_KEY {
            return Ok(());
        }
        Err(Refusal::invalid(format!(
            "the set has parts already, and only {:.0}% of their notes' time is in {key}",
            share * 100.0
        ))
        .then("Leave the key out to follow them, or start from a new set."))
    }

    /// A set that has music keeps its tempo unless the brief gives one.
    fn song_and_tracks(&self, set: &Set, seats: &[Seated], style: &Style) -> Vec<Request> {
        let is_empty = set.clips().next().is_none();
        let usual_key = || {
            format!(
                "{} {}",
                ["A", "F", "D", "G", "C", "E"][dice(self.song.seed, &style.name).below(6)],
                if style.is_minor { "minor" } else { "major" }
            )
        };
        let values = [
            (
                "tempo",
                self.brief.tempo.or(is_empty.then_some(style.tempo)).map(|tempo| tempo.to_string()),
            ),
            ("meter", self.brief.meter.clone()),
            ("scale", self.brief.key.clone().or(is_empty.then(usual_key))),
        ];
        let mut requests: Vec<Request> = values
            .into_iter()
            .filter_map(|(name, value)| Some(Request::set_to("song", name, value?)))
            .collect();
        let new = seats.iter().filter(|seat| seat.adopted.is_none());
        requests.extend(new.map(|seat| Request::Create {
            kind: NewKind::MidiTrack,
            name: Some(seat.name.clone()),
            at: None,
            length: None,
        }));
        let adopted: Vec<String> =
            seats.iter().filter_map(|seat| Some(set.address(seat.adopted.as_ref()?))).collect();
        requests.extend((!adopted.is_empty()).then(|| {
            Request::Remark(format!(
                "adopted, with their sounds and clips: {}",
                listed(&adopted, 24)
            ))
        }));
        let unheeded = &self.brief.unheeded;
        requests.extend((!unheeded.is_empty()).then(|| {
            Request::Remark(format!(
                "simplified: nothing was done about these words of the brief: {}",
                listed(unheeded, 12)
            ))
        }));
        requests
    }

    fn sounds(&self, draft: &Set, seats: &[Seated], tracks: &[Id]) -> Vec<Request> {
        let mut requests = Vec::new();
        for ((seat, id), rig) in seats.iter().zip(tracks).zip(&self.rigs) {
            let target = id.to_string();
            if seat.adopted.is_none() {
                requests.extend([
                    Request::set_to(&target, "volume", format!("{} dB", seat.chair.db)),
                    Request::set_to(&target, "color", seat.chair.color.to_owned()),
                ]);
            }
            if draft.track(id).is_some_and(|track| {
                track.devices.seen().iter().all(|device| {
                    device.kind != DeviceKind::Instrument && device.kind != DeviceKind::Unknown
                })
            }) {
                requests.extend(
                    rig.remarks
                        .iter()
                        .map(|remark| Request::Remark(format!("{}: {remark}", seat.name))),
                );
                requests.extend(rig.loads.iter().map(|what| Request::Load {
                    target: target.clone(),
                    what: what.clone(),
                    placing: None,
                }));
            }
        }
        requests.extend(seats.iter().any(|seat| seat.adopted.is_none()).then(|| Request::Remark("simplified: the faders are set by convention, not by listening, and there are no sends".to_owned())));
        requests
    }

    fn part(
        &self,
        [set, draft]: [&Set; 2],
        seat: &Seated,
        id: &Id,
        (scene, kind): (usize, Kind),
        style: &'static Style,
        tells_chords: bool,
    ) -> Result<Vec<Request>, Blocked> {
        let (Some(track), Some(scene)) = (draft.track(id), draft.scenes.get(scene)) else {
            return Ok(Vec::new());
        };
        let (chair, meter, seed) = (seat.chair, draft.meter(), self.song.seed);
        let there = Passage::of_scene(draft, &scene.id)
            .map_or(LOOP_BARS, |passage| (passage.length().0 / meter.bar().0).ceil() as usize);
        let bars = there.clamp(4, 4 * LOOP_BARS);
        let passage = Passage::Scene(scene.id.clone(), Beats(meter.bar().0 * bars as f64));
        let mut around = Surroundings::new(draft, track, style, &self.song.habits);
        let scale = around.scale(self.brief.key.as_deref(), None, Role::Drums)?;
        let (low, high) = chair.role.register();
        let mut setting = around.setting(
            &passage,
            meter,
            bars,
            scale,
            (
                low.saturating_add_signed(chair.transposition),
                high.saturating_add_signed(chair.transposition),
            ),
        );
        let busier = SCENES.iter().find(|(own, _)| *own == kind).map_or(0.0, |(_, busier)| *busier);
        let mut requests = Vec::new();
        let notes = if chair.role == Role::Drums {
            let (notes, evidence) = self.beat(draft, track, chair, &setting, busier)?;
            requests.push(Request::Evidence(evidence));
            notes
        } else {
            // Every new part then finds, or draws, the same chords.
            around.as_of(set);
            around.harmonize(
                &mut setting,
                &passage,
                None,
                &[],
                kind.in_the_charts(),
                &mut dice(seed, &format!("{} {kind:?}", style.name)),
            )?;
            let label = |request: Request| match request {
                Request::Remark(text) => tells_chords.then(|| {
                    Request::Remark(format!(
                        "{}: {text}",
                        Some(scene.props.name())
                            .filter(|it| !it.is_empty())
                            .map_or(draft.address(&scene.id), str::to_owned)
                    ))
                }),
                other => Some(other),
            };
            requests.extend(around.told.into_iter().filter_map(label));
            requests.push(Request::Evidence(Evidence::convention(
                "the rhythms and lines of the pitched parts",
                &style.name,
            )));
            Setting { density: (chair.density + busier).max(0.0), ..setting.clone() }.pitched(
                chair.role,
                &mut dice(seed, &format!("{} {} {kind:?}", style.name, seat.name)),
            )
        };
        let name = format!("{} {}", scene.props.name(), seat.name).trim().to_owned();
        requests.push(Request::Clip {
            at: draft.place_address(id, &Place::Slot(scene.id.clone())),
            name,
            notes,
            cycle: setting.length(),
            length: setting.length(),
        });
        Ok(requests)
    }

    /// Every drum track draws the same beat, and takes its own voices of it.
    fn beat(
        &self,
        draft: &Set,
        track: &Track,
        chair: &Chair,
        setting: &Setting,
        busier: f64,
    ) -> Result<(Vec<Note>, Evidence), Refusal> {
        let Setting { style, meter, bars, .. } = *setting;
        let drummer = Drummer::of(style, &self.song.habits)?;
        let mut dice = dice(self.song.seed, &style.name);
        let strokes = drummer.play(meter, bars, chair.density + busier, false, &mut dice);
        let kit =
            Kit::of(draft, track).unwrap_or_else(|_| Kit::general_midi()).limited_to(chair.voices);
        let notes = kit.notes(&strokes, setting.length());
        Ok((if notes.is_empty() { kit.pulse(meter, bars) } else { notes }, drummer.evidence))
    }
}

/// By name, and then by what a track plays, so that one that was renamed is found again.
fn seated(set: &Set, chairs: Vec<(String, &'static Chair)>) -> Vec<Seated> {
    let by_name = |name: &str| {
        set.tracks
            .iter()
            .find(|track| track.kind == TrackKind::Midi && same_name(&track.name, name))
            .map(|track| track.id.clone())
    };
    let mut seats: Vec<Seated> = chairs
        .into_iter()
        .map(|(name, chair)| Seated { adopted: by_name(&name), name, chair })
        .collect();
    let players = players(set);
    for index in 0..seats.len() {
        let wanted = match seats[index].chair.role {
            Role::Drums => Cast::Drums,
            Role::Bass => Cast::Bass,
            Role::Chords => Cast::Harmony,
            Role::Melody | Role::Arp => Cast::Melody,
        };
        let is_free = |id: &Id| seats.iter().all(|seat| seat.adopted.as_ref() != Some(id));
        let found = players.iter().find(|player| {
            player.role == wanted
                && !player.track.clips.seen().is_empty()
                && is_free(&player.track.id)
        });
        seats[index].adopted =
            seats[index].adopted.clone().or(found.map(|player| player.track.id.clone()));
    }
    seats
}

/// The positions of the scenes that the parts go in: those that the adopted tracks play in, or else
/// empty ones, which get names.
fn scenes(set: &Set, tracks: &[Id], style: &Style) -> (Vec<(usize, Kind)>, Vec<Request>) {
    let playing = |scene: &Id| tracks.iter().filter_map(|id| set.track(id)?.slot(scene)).count();
    // A scene with one part of many holds a sketch or a variant, and is no part of the song.
    let most = set.scenes.iter().map(|scene| playing(&scene.id)).max().unwrap_or_default();
    let plays_in = |scene: &Id| playing(scene) > usize::from(most > 2);
    let used: Vec<(usize, Kind)> = set
        .scenes
        .iter()
        .enumerate()
        .filter(|(_, scene)| plays_in(&scene.id))
        .map(|(index, scene)| (index, Kind::named(scene.props.name()).unwrap_or(Kind::Peak)))
        .take(4)
        .collect();
    if !used.is_empty() {
        return (used, Vec::new());
    }
    let is_unused = |index: &usize| {
        set.scenes.get(*index).is_none_or(|scene| {
            scene.props.name().is_empty()
                && set.tracks.iter().all(|track| track.slot(&scene.id).is_none())
        })
    };
    let chosen: Vec<(usize, Kind)> =
        (0..).filter(is_unused).zip(SCENES.map(|(kind, _)| kind)).collect();
    let name = |kind: Kind| {
        let own = style
            .forms()
            .into_iter()
            .flat_map(|forms| forms[0].split([',', ' ']))
            .find(|word| Kind::named(word) == Some(kind));
        own.unwrap_or(if kind == Kind::Peak { "Chorus" } else { "Verse" }).to_owned()
    };
    let naming = |(index, kind): &(usize, Kind)| match set.scenes.get(*index) {
        Some(scene) => Request::set_to(scene.id.to_string(), "name", name(*kind)),
        None => Request::Create {
            kind: NewKind::Scene,
            name: Some(name(*kind)),
            at: None,
            length: None,
        },
    };
    (chosen.clone(), chosen.iter().map(naming).collect())
}

//! What a new part must fit: the key, the chords and the drums of the other tracks.

use setwright_critic::music::{Passage, Player, players, tonality, voices};
use setwright_critic::{Role as Cast, listed};
use setwright_music::{Beats, Dice, Meter, Note, Scale};
use setwright_plan::Request;
use setwright_set::{Refusal, Set, Track, property};
use setwright_theory::{Chord, Harmony, PitchClasses, Voice, spelled};

use crate::grid::{STEP, step_of};
use crate::parts::{Role, Setting, progression};
use crate::{Habits, Style};

const BARS_SHOWN: usize = 16;

pub struct Surroundings<'a> {
    set: &'a Set,
    /// The other tracks that are heard.
    others: Vec<Player<'a>>,
    style: &'static Style,
    habits: &'a Habits,
    /// What was taken from where.
    pub told: Vec<Request>,
}

impl<'a> Surroundings<'a> {
    pub fn new(
        set: &'a Set,
        track: &Track,
        style: &'static Style,
        habits: &'a Habits,
    ) -> Surroundings<'a> {
        let mut others = players(set);
        others
            .retain(|player| player.track.id != track.id && !player.track.props.is(property::MUTE));
        Surroundings { set, others, style, habits, told: Vec::new() }
    }

    /// As asked; else the set's; else that of the chords; else C.
    pub fn scale(
        &mut self,
        asked: Option<&str>,
        chords: Option<&str>,
        role: Role,
    ) -> Result<Scale, Refusal> {
        let found = tonality(self.set, &players(self.set)).map(|found| (found.scale, found.basis));
        let usual = |name| Scale::named(0, name).expect("Live has it");
        let (scale, basis) = match (asked, found, chords.and_then(key_of_symbols)) {
            (Some(text), found, _) => (
                Scale::parse(text, found.map_or(0, |(scale, _)| scale.root))
                    .map_err(|error| Refusal::from(error).at("scale"))?,
                "`scale`".to_owned(),
            ),
            (None, Some((scale, _)), Some((own, classes)))
                if classes.share_in(scale) < classes.share_in(own) =>
            {
                (own, "the chords given, which leave the set's key".to_owned())
            }
            (None, Some(found), _) => found,
            (None, None, Some((own, _))) => (own, "the chords given".to_owned()),
            (None, None, None) => {
                let is_minor = chords.map_or(self.style.is_minor, |text| {
                    text.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "i")
                });
                (
                    usual(if is_minor { "minor" } else { "major" }),
                    "nothing: the set shows no key, and no `scale` was given".to_owned(),
                )
            }
        };
        if role != Role::Drums {
            self.told.push(Request::Remark(format!(
                "key: {} {}, from {basis}",
                spelled(scale.root, Some(scale)),
                scale.name
            )));
        }
        Ok(scale)
    }

    /// On the tonic chord, until [`Surroundings::harmonize`] finds better.
    pub fn setting(
        &self,
        passage: &Passage,
        meter: Meter,
        bars: usize,
        scale: Scale,
        register: (u8, u8),
    ) -> Setting {
        let (mut kicks, mut offsets) = (Vec::new(), [const { Vec::new() }; 4]);
        for player in self.others.iter().filter(|player| player.role == Cast::Drums) {
            let kit = crate::parts::kit::Kit::of(self.set, player.track).ok();
            let kick = kit.and_then(|kit| kit.play(Voice::Kick)).map(|(_, pad)| pad);
            let (voice_of, is_one_drum) = (
                voices(player.track),
                kick == Some(60) && setwright_critic::music::kit(player.track).is_none(),
            );
            for note in passage.notes(player.track) {
                kicks.extend(
                    (is_one_drum || voice_of(note.pitch) == Some(Voice::Kick))
                        .then_some(note.start),
                );
                offsets[step_of(note.start).rem_euclid(4) as usize]
                    .push(note.start.0 / STEP - step_of(note.start) as f64);
            }
        }
        kicks.sort_by(|a, b| a.0.total_cmp(&b.0));
        let lateness = std::array::from_fn(|offset| {
            offsets[offset].sort_by(f64::total_cmp);
            let conventional = self.style.swing * (offset % 2) as f64;
            offsets[offset]
                .get(offsets[offset].len() / 2)
                .filter(|_| meter.beat().0 == 1.0)
                .map_or(conventional, |median| median.max(0.0))
        });
        let tonic = Chord::on_degree(scale, 0, 3);
        let harmony = Harmony::written(&[vec![tonic]], meter, bars);
        Setting {
            meter,
            bars,
            scale,
            harmony,
            kicks,
            lateness,
            style: self.style,
            density: 0.5,
            register,
        }
    }

    /// If nobody else plays in this scene, the one in which the most do.
    pub fn scene_to_fit(&mut self, own: &Passage) -> Option<Passage> {
        let playing = |passage: &Passage| {
            let notes = self.others.iter().map(|player| passage.notes(player.track).len());
            notes
                .filter(|count| *count > 0)
                .fold((0, 0), |(parts, all), count| (parts + 1, all + count))
        };
        (matches!(own, Passage::Scene(..)) && playing(own).0 == 0).then_some(())?;
        let scenes = self
            .set
            .scenes
            .iter()
            .rev()
            .filter_map(|it| Some((&it.id, Passage::of_scene(self.set, &it.id)?)));
        let (scene, fullest) =
            scenes.filter(|it| playing(&it.1).0 > 0).max_by_key(|it| playing(&it.1))?;
        let remark = format!(
            "nothing else plays there, so it is fitted to {}, the fullest",
            self.set.address(scene)
        );
        self.told.push(Request::Remark(remark));
        Some(fullest)
    }

    /// Leaves out the parts that were not in an earlier state of the set.
    pub fn as_of(&mut self, earlier: &Set) {
        self.others.retain(|player| {
            earlier.track(&player.track.id).is_some_and(|track| !track.clips.seen().is_empty())
        });
    }

    /// As written; else as other tracks play them; else fitted to the lines there; else from evidence.
    pub fn harmonize(
        &mut self,
        setting: &mut Setting,
        passage: &Passage,
        written: Option<&[Vec<Chord>]>,
        own: &[Note],
        section: &str,
        dice: &mut Dice,
    ) -> Result<(), Refusal> {
        let playing = |is_wanted: &dyn Fn(&Player) -> bool| {
            self.others
                .iter()
                .filter(|player| {
                    player.is_pitched()
                        && is_wanted(player)
                        && !passage.notes(player.track).is_empty()
                })
                .collect::<Vec<_>>()
        };
        let names = |players: &[&Player]| {
            listed(
                &players
                    .iter()
                    .map(|player| self.set.address(&player.track.id))
                    .collect::<Vec<_>>(),
                3,
            )
        };
        let (chordal, all) = (playing(&|player| player.role == Cast::Harmony), playing(&|_| true));
        let mut lines: Vec<Note> =
            all.iter().flat_map(|player| passage.notes(player.track)).collect();
        let mut heard = if chordal.is_empty() {
            Harmony::default()
        } else {
            passage.harmony(self.set, &self.others)
        };
        // Which note of a voicing is lowest says nothing of the bass, unless it lies down there.
        if lines.iter().all(|note| note.pitch > Role::Bass.register().1) {
            heard.0.iter_mut().for_each(|(_, chord)| *chord = chord.on_its_root());
        }
        lines.extend(own);
        lines.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        let fitted = progression::fitted(
            setting.scale,
            &lines,
            setting.meter,
            setting.bars,
            self.style.chord_size,
        );
        let (harmony, basis) = match written {
            Some(bars) => {
                (Harmony::written(bars, setting.meter, setting.bars), "as given".to_owned())
            }
            None if !heard.0.is_empty() => (heard, format!("as heard on {}", names(&chordal))),
            None if !fitted.0.is_empty() => (
                fitted,
                format!(
                    "fitted to {}",
                    if all.is_empty() { "its own notes".to_owned() } else { names(&all) }
                ),
            ),
            None => {
                let (bars, evidence) = progression::drawn(
                    setting.scale,
                    setting.bars,
                    section,
                    self.style,
                    self.habits,
                    dice,
                )?;
                self.told.push(Request::Evidence(evidence));
                (
                    Harmony::written(&bars, setting.meter, setting.bars),
                    "drawn from evidence".to_owned(),
                )
            }
        };
        setting.harmony = harmony.filled(setting.length());
        let bars = setting.harmony.by_bar(setting.meter, Some(setting.scale), true);
        let more = if bars.len() > BARS_SHOWN { " ..." } else { "" };
        self.told.push(Request::Remark(format!(
            "chords, {basis}: {}{more}",
            bars[..bars.len().min(BARS_SHOWN)].join(" | ")
        )));
        Ok(())
    }
}

/// Nothing for numerals, which need a key and give none.
fn key_of_symbols(text: &str) -> Option<(Scale, PitchClasses)> {
    let read = |root| setwright_theory::parse_progression(text, Scale::named(root, "major")?).ok();
    let chords: Vec<Chord> = read(0).filter(|bars| read(1).as_ref() == Some(bars))?.concat();
    let notes = chords.iter().enumerate().flat_map(|(index, chord)| {
        chord.tones.iter().chain([&chord.root]).map(move |tone| {
            Note::new(*tone, Beats::ZERO, Beats(if index == 0 { 2.0 } else { 1.0 }))
        })
    });
    let classes = PitchClasses::of(&notes.collect::<Vec<_>>());
    Some((classes.key()?.scale(), classes))
}

//! Processes that make notes by rule, and transformations of a motif.

use setwright_music::notation::{Pad, parse_pitches};
use setwright_music::{Beats, Dice, Note, Span, pitch_name, quote};
use setwright_set::Refusal;
use setwright_theory::{Chord, Harmony, Voice};

use crate::grid::{self, STEP};
use crate::parts::kit::Kit;
use crate::parts::{Setting, chords};

pub const FORMS: &str = "euclid 5/16, euclid kick 4/16 + hat 7/16 rotate 2, phase, additive, tintinnabuli above, plr PLRL, invert, retrograde, augment 2";
const MOST_SLOTS: usize = 256;
const MOST_NOTES: usize = 20_000;
/// How often a figure is heard in each position of a phase.
const PHASE_REPEATS: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Generator {
    Euclid(Vec<Lane>),
    Phase,
    Additive,
    /// Which tone of the tonic triad each note takes in turn: 1 is the first above, -2 the second below.
    Tintinnabuli(Vec<i32>),
    Riemann(String),
    Invert {
        is_chromatic: bool,
    },
    Retrograde,
    Augment(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    sound: Option<String>,
    hits: usize,
    slots: usize,
    rotation: usize,
    step: f64,
}

pub struct Material<'a> {
    pub setting: &'a Setting,
    /// In order, with its length.
    pub motif: Option<(Vec<Note>, Beats)>,
    pub kit: Option<&'a Kit>,
    pub pads: &'a [Pad],
    /// Whether the setting's bars were asked for; otherwise a process takes the bars that it needs.
    pub has_length: bool,
    pub first_chord: Option<Chord>,
}

impl Generator {
    pub fn parse(text: &str) -> Result<Generator, Refusal> {
        let plain = text
            .trim()
            .to_lowercase()
            .replace(['_', '(', ')', ':'], " ")
            .replace("neo-riemannian", "plr")
            .replace("neo riemannian", "plr");
        let (name, rest) = plain
            .split_once(char::is_whitespace)
            .map_or((&plain[..], ""), |(name, rest)| (name, rest.trim()));
        let factor = |usual: f64| {
            Some(rest.trim_matches('x'))
                .filter(|text| !text.is_empty())
                .map_or(Some(usual), |text| text.parse().ok())
                .filter(|factor| (0.125..=8.0).contains(factor))
        };
        let generator = match (name, rest) {
            ("euclid" | "euclidean", _) => {
                lanes(if rest.is_empty() { "5/16" } else { rest }).map(Generator::Euclid)
            }
            ("phase" | "phasing", "") => Some(Generator::Phase),
            ("additive", "" | "process") => Some(Generator::Additive),
            ("tintinnabuli", "" | "below") => Some(Generator::Tintinnabuli(vec![-1])),
            ("tintinnabuli", "above") => Some(Generator::Tintinnabuli(vec![1])),
            ("tintinnabuli", "below 2") => Some(Generator::Tintinnabuli(vec![-2])),
            ("tintinnabuli", "above 2") => Some(Generator::Tintinnabuli(vec![2])),
            ("tintinnabuli", "alternate") => Some(Generator::Tintinnabuli(vec![1, -1])),
            ("plr", _) => {
                let steps: String = if rest.is_empty() { "plr" } else { rest }
                    .chars()
                    .filter(|letter| !" ,-".contains(*letter))
                    .collect();
                Some(steps)
                    .filter(|steps| {
                        steps.len() < MOST_SLOTS
                            && steps.chars().all(|letter| "plrnsh".contains(letter))
                    })
                    .map(Generator::Riemann)
            }
            ("invert" | "inversion", "" | "chromatic") => {
                Some(Generator::Invert { is_chromatic: !rest.is_empty() })
            }
            ("retrograde" | "reverse", "") => Some(Generator::Retrograde),
            ("augment" | "augmentation", _) => factor(2.0).map(Generator::Augment),
            ("diminish" | "diminution", _) => {
                factor(2.0).map(|factor| Generator::Augment(1.0 / factor))
            }
            _ => None,
        };
        generator.ok_or_else(|| {
            Refusal::invalid(format!("`generator` cannot be {}", quote(text)))
                .then(format!("Write it like one of: {FORMS}. read_guide \"composing\" has more."))
        })
    }

    pub fn needs_motif(&self) -> bool {
        matches!(self, Generator::Invert { .. } | Generator::Retrograde | Generator::Augment(_))
    }

    /// The notes, and how long they take.
    pub fn run(&self, material: &Material, dice: &mut Dice) -> Result<(Vec<Note>, Beats), Refusal> {
        let setting = material.setting;
        let (motif, period) =
            material.motif.clone().unwrap_or_else(|| self.own_motif(material, dice));
        let (notes, length) = match self {
            Generator::Euclid(lanes) => euclid(lanes, material, dice)?,
            Generator::Phase => phase(&motif, period, material),
            Generator::Additive => additive(&motif, period),
            Generator::Tintinnabuli(positions) => {
                (tintinnabuli(&motif, positions, setting)?, period)
            }
            Generator::Riemann(steps) => riemann(steps, material, dice)?,
            Generator::Invert { is_chromatic } => (invert(&motif, *is_chromatic, setting)?, period),
            Generator::Retrograde => (
                motif
                    .iter()
                    .map(|note| Note { start: period - note.span().end.min(period), ..*note })
                    .collect(),
                period,
            ),
            Generator::Augment(factor) => {
                let stretched = |time: Beats| Beats(time.0 * factor);
                (
                    motif
                        .iter()
                        .map(|note| Note {
                            start: stretched(note.start),
                            duration: stretched(note.duration),
                            ..*note
                        })
                        .collect(),
                    stretched(period),
                )
            }
        };
        let whole_bars = Beats(
            ((length.0 - Beats::TOLERANCE) / setting.meter.bar().0).ceil().max(1.0)
                * setting.meter.bar().0,
        );
        let total = if material.has_length { setting.length() } else { whole_bars };
        let passes = if material.has_length { (total.0 / length.0).ceil() as usize } else { 1 };
        if notes.len() >= MOST_NOTES || notes.len() * passes > MOST_NOTES {
            return Err(Refusal::new(
                setwright_set::Code::TooLarge,
                format!("that would make over {MOST_NOTES} notes"),
            )
            .then("Use a shorter motif, or fewer bars."));
        }
        let pass = |pass: usize| {
            notes.iter().map(move |note| Note {
                start: note.start + Beats(length.0 * pass as f64),
                ..*note
            })
        };
        Ok((grid::tidied((0..passes).flat_map(pass).collect(), total), total))
    }

    /// Steps of the scale around the tonic: slow for a chant, and a bar of eighths otherwise.
    fn own_motif(&self, material: &Material, dice: &mut Dice) -> (Vec<Note>, Beats) {
        let setting = material.setting;
        let is_chant = matches!(self, Generator::Tintinnabuli(_));
        let (step, period) = if is_chant {
            (setting.meter.pulse(), setting.length())
        } else {
            (Beats(0.5), setting.meter.bar())
        };
        let tonic = setting
            .scale
            .locate(
                setting
                    .nearest(setting.centre() - 5.0, |pitch| pitch % 12 == setting.scale.root)
                    .into(),
            )
            .0;
        let (mut height, mut notes) = (0, Vec::new());
        for index in 0..((period.0 / step.0) as usize).max(1) {
            let pitch = setting.nearest(setting.scale.pitch(tonic + height).into(), |pitch| {
                setting.scale.contains(pitch)
            });
            let pitch = material
                .kit
                .and_then(|kit| {
                    kit.play(Voice::Clap).or(Voice::all().find_map(|voice| kit.play(voice)))
                })
                .map_or(pitch, |(_, pad)| pad);
            let start = Beats(index as f64 * step.0);
            notes.extend((material.kit.is_none() || index == 0 || dice.chance(0.6)).then(|| {
                grid::note(pitch, start, start + Beats(step.0 * 0.9), 80.0 + 16.0 * dice.share())
            }));
            let size = if is_chant { 1 } else { 1 + dice.below(3) as i32 };
            height += if dice.chance(0.75 - 0.14 * f64::from(height)) { size } else { -size };
        }
        (notes, period)
    }
}

fn lanes(text: &str) -> Option<Vec<Lane>> {
    let text = match text
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .map(str::parse)
        .collect::<Result<Vec<usize>, _>>()
        .as_deref()
    {
        Ok([hits, slots]) => format!("{hits}/{slots}"),
        Ok([hits, slots, rotation]) => format!("{hits}/{slots} rotate {rotation}"),
        _ => text.to_owned(),
    };
    let lane = |text: &str| {
        let words: Vec<&str> = text.split_whitespace().collect();
        let at = words.iter().position(|word| word.contains('/'))?;
        let (hits, slots) = words[at].split_once('/')?;
        let mut lane = Lane {
            sound: (at > 0).then(|| words[..at].join(" ")),
            hits: hits.parse().ok()?,
            slots: slots.parse().ok()?,
            rotation: 0,
            step: STEP,
        };
        for option in words[at + 1..].chunks(2) {
            match option {
                ["rotate", steps] => {
                    lane.rotation = steps.parse::<usize>().ok()? % lane.slots.max(1)
                }
                ["step", length] => {
                    lane.step = setwright_music::Meter::COMMON
                        .parse_length(length)
                        .ok()
                        .filter(|step| (0.06..=16.0).contains(&step.0))?
                        .0
                }
                _ => return None,
            }
        }
        Some(lane).filter(|lane| (1..=lane.slots).contains(&lane.hits) && lane.slots <= MOST_SLOTS)
    };
    text.split(['+', ',', ';'])
        .map(lane)
        .collect::<Option<Vec<Lane>>>()
        .filter(|lanes| lanes.len() <= 16)
}

fn euclid(
    lanes: &[Lane],
    material: &Material,
    dice: &mut Dice,
) -> Result<(Vec<Note>, Beats), Refusal> {
    let (setting, mut notes) = (material.setting, Vec::new());
    for (number, lane) in lanes.iter().enumerate() {
        let named = lane
            .sound
            .as_ref()
            .map(|name| parse_pitches(name, material.pads))
            .transpose()
            .map_err(|error| Refusal::from(error).at("generator"))?;
        let usual = [Voice::Kick, Voice::ClosedHat, Voice::Snare, Voice::Rim]
            .into_iter()
            .chain(Voice::all())
            .filter_map(|voice| material.kit?.play(voice))
            .nth(number);
        let is_hit =
            |slot: &usize| (slot + lane.slots - lane.rotation) * lane.hits % lane.slots < lane.hits;
        for (count, slot) in
            (0..(setting.length().0 / lane.step).ceil() as usize).filter(is_hit).enumerate()
        {
            let start = Beats(slot as f64 * lane.step);
            let pitch = match (
                named.as_ref().and_then(|pitches| pitches.first()),
                &material.motif,
                usual,
            ) {
                (Some(pitch), ..) => *pitch,
                (None, Some((motif, _)), _) => motif[count % motif.len()].pitch,
                (None, None, Some((_, pad))) => pad,
                (None, None, None) => {
                    let tones = &setting.harmony.at(start).1.tones;
                    setting.nearest(setting.centre() - 3.0, |pitch| {
                        pitch % 12 == tones[number % tones.len()]
                    })
                }
            };
            notes.push(grid::note(
                pitch,
                start,
                start + Beats(lane.step * 0.9),
                if count % lane.hits == 0 { 108.0 } else { 88.0 } + 8.0 * dice.share(),
            ));
        }
    }
    Ok((notes, setting.length()))
}

/// The second voice slips ahead a step at a time until the two meet again.
fn phase(motif: &[Note], period: Beats, material: &Material) -> (Vec<Note>, Beats) {
    let step = motif
        .windows(2)
        .map(|pair| (pair[1].start - pair[0].start).0)
        .filter(|gap| *gap > 0.1)
        .fold(period.0 / 2.0, f64::min);
    let positions = (period.0 / step).round() as usize;
    let cycles = if material.has_length {
        (material.setting.length().0 / period.0).ceil() as usize
    } else {
        positions * PHASE_REPEATS
    };
    let repeats = (cycles / positions).max(1);
    let partner = |pitch: u8| match material.kit {
        Some(kit) => [Voice::ClosedHat]
            .into_iter()
            .chain(Voice::all())
            .filter_map(|voice| kit.play(voice))
            .map(|(_, pad)| pad)
            .find(|pad| *pad != pitch)
            .unwrap_or(pitch),
        None if pitch < 116 => pitch + 12,
        None => pitch - 12,
    };
    let cycle = |cycle: usize| {
        let (from, ahead) = (period.0 * cycle as f64, step * (cycle / repeats) as f64);
        motif.iter().flat_map(move |note| {
            let slipped =
                (note.start.0 - ahead + Beats::TOLERANCE).rem_euclid(period.0) - Beats::TOLERANCE;
            [
                Note { start: note.start + Beats(from), ..*note },
                Note { pitch: partner(note.pitch), start: Beats(from + slipped.max(0.0)), ..*note },
            ]
        })
    };
    ((0..cycles).flat_map(cycle).take(MOST_NOTES).collect(), Beats(period.0 * cycles as f64))
}

/// The first note, then the first two, and so on to the whole.
fn additive(motif: &[Note], period: Beats) -> (Vec<Note>, Beats) {
    let ends = motif
        .windows(2)
        .filter(|pair| (pair[1].start - pair[0].start).0 > 0.06)
        .map(|pair| pair[1].start)
        .chain([period]);
    let (mut notes, mut elapsed) = (Vec::new(), Beats::ZERO);
    for end in ends {
        let stage =
            motif.iter().take_while(|note| note.start.before(end)).take(MOST_NOTES - notes.len());
        notes.extend(
            stage
                .map(|note| Note {
                    start: note.start + elapsed,
                    duration: note.duration.min(end - note.start),
                    ..*note
                })
                .collect::<Vec<_>>(),
        );
        elapsed = elapsed + end;
    }
    (notes, elapsed)
}

fn tintinnabuli(
    motif: &[Note],
    positions: &[i32],
    setting: &Setting,
) -> Result<Vec<Note>, Refusal> {
    let triad = tonic_triad(setting);
    let bell = |(note, position): (&Note, &i32)| {
        let away = (1..).map(|distance| i32::from(note.pitch) + distance * position.signum());
        let pitch = away
            .filter(|pitch| triad.has(pitch.rem_euclid(12) as u8))
            .nth(position.unsigned_abs() as usize - 1)
            .unwrap_or_default();
        Ok(Note {
            pitch: in_midi(pitch, note)?,
            velocity: (note.velocity * 0.8).round().max(1.0),
            ..*note
        })
    };
    motif
        .iter()
        .copied()
        .map(Ok)
        .chain(motif.iter().zip(positions.iter().cycle()).map(bell))
        .collect()
}

/// Each step turns a major triad into a minor one or back, and keeps as many tones as it can.
fn riemann(
    steps: &str,
    material: &Material,
    dice: &mut Dice,
) -> Result<(Vec<Note>, Beats), Refusal> {
    let setting = material.setting;
    let first = material.first_chord.clone().unwrap_or_else(|| tonic_triad(setting));
    if first.tones.len() != 3 || !first.spans(7) || !(first.spans(3) || first.spans(4)) {
        return Err(Refusal::invalid(format!(
            "neo-Riemannian steps start from a major or minor triad, not {}",
            first.name(None)
        ))
        .then("Give one as `chords`, like C or F#m."));
    }
    let mut path = vec![first];
    for letter in steps.chars() {
        let (root, is_major) =
            path.last().map(|last| (last.root, last.spans(4))).unwrap_or_default();
        let up = match letter {
            'p' => 0,
            'l' => 4,
            'r' => 9,
            'n' => 5,
            's' => 1,
            _ => 8,
        };
        path.push(triad((root + if is_major { up } else { 12 - up }) % 12, is_major));
    }
    let harmony = Harmony::written(
        &path.iter().map(|chord| vec![chord.clone()]).collect::<Vec<_>>(),
        setting.meter,
        path.len(),
    );
    let voicings = chords::voiced(&path.iter().collect::<Vec<_>>(), setting.register, dice);
    let held = |((span, _), voicing): (&(Span, Chord), Vec<u8>)| {
        voicing
            .into_iter()
            .map(|pitch| grid::note(pitch, span.start, span.end, 84.0))
            .collect::<Vec<_>>()
    };
    Ok((
        harmony.0.iter().zip(voicings).flat_map(held).collect(),
        Beats(setting.meter.bar().0 * path.len() as f64),
    ))
}

/// About the first note, by degrees of the scale unless it is chromatic.
fn invert(motif: &[Note], is_chromatic: bool, setting: &Setting) -> Result<Vec<Note>, Refusal> {
    let (axis, scale) = (i32::from(motif[0].pitch), setting.scale);
    let mirror = |note: &Note| {
        let ((degree, excess), (centre, own)) =
            (scale.locate(note.pitch.into()), scale.locate(axis));
        let pitch = if is_chromatic {
            2 * axis - i32::from(note.pitch)
        } else {
            scale.pitch(2 * centre - degree) + 2 * own - excess
        };
        Ok(Note { pitch: in_midi(pitch, note)?, ..*note })
    };
    motif.iter().map(mirror).collect()
}

fn tonic_triad(setting: &Setting) -> Chord {
    triad(setting.scale.root, !setting.scale.intervals.contains(&4))
}

fn triad(root: u8, is_minor: bool) -> Chord {
    Chord {
        root,
        bass: root,
        tones: [0, if is_minor { 3 } else { 4 }, 7].map(|step| (root + step) % 12).into(),
    }
}

fn in_midi(pitch: i32, from: &Note) -> Result<u8, Refusal> {
    u8::try_from(pitch).ok().filter(|pitch| *pitch < 128).ok_or_else(|| {
        Refusal::invalid(format!(
            "the {} at beat {} would lead outside C-2 to G8",
            pitch_name(from.pitch),
            from.start.0 + 1.0
        ))
        .then("Transpose the motif first, with reshape_notes.")
    })
}

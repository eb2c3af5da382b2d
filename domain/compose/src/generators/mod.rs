//! Processes that make notes by rule, and transformations of a motif.

mod euclid;
mod pitches;
mod processes;

use setwright_music::notation::Pad;
use setwright_music::{Beats, Dice, Note, quote};
use setwright_set::Refusal;
use setwright_theory::{Chord, Voice};

use crate::grid;
use crate::parts::Setting;
use crate::parts::kit::Kit;
use euclid::{Lane, euclid, lanes};
use pitches::{invert, riemann, tintinnabuli};
use processes::{additive, phase};

pub const FORMS: &str = "fill bar 8, euclid 5/16, euclid kick 4/16 + hat 7/16 rotate 2, phase, additive, tintinnabuli above, plr PLRL, invert, retrograde, augment 2";
const MOST_SLOTS: usize = 256;
const MOST_NOTES: usize = 20_000;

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

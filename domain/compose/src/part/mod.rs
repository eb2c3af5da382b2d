//! `compose_part`: an order for a part, resolved against the Set.

mod seat;
pub(crate) mod surroundings;

use serde::Serialize;
use setwright_critic::music::{Passage, players};
use setwright_critic::{counted, role_in};
use setwright_music::{Beats, Dice, Note, notation, parse_pitch, pitch_name, quote, words};
use setwright_plan::{Evidence, Request, pads};
use setwright_set::{Blocked, Clip, ClipKind, Code, Refusal, Set, Track};

use crate::generators::{Generator, Material};
use crate::parts::drums::{Drummer, Kit};
use crate::parts::{Role, Setting};
use crate::{Habits, dice, vary};
use seat::Seat;
use surroundings::Surroundings;

pub(crate) const MOST_BARS: usize = 256;
const MOST_VARIANTS: usize = 8;
const DRAWS_FOR_EACH_VARIANT: usize = 8;
const USUAL_VARIATION: f64 = 0.3;

#[derive(Clone, Debug, Default, Serialize)]
pub struct PartOrder {
    pub target: String,
    pub role: Option<Role>,
    pub style: Option<String>,
    pub generator: Option<String>,
    pub bars: Option<usize>,
    pub seed: u64,
    pub chords: Option<String>,
    pub scale: Option<String>,
    pub density: Option<f64>,
    pub register: Option<String>,
    /// A clip, or a motif as pitches or in notation.
    pub source: Option<String>,
    pub vary: Option<f64>,
    pub variants: Option<usize>,
    /// Only this one of the variants, at the target, as a branch of an experiment.
    pub pick: Option<usize>,
    #[serde(skip)]
    pub no_octave_jumps: bool,
    /// A scan between two calls with one key does not make them different calls.
    #[serde(skip)]
    pub habits: Habits,
}

/// A share from 0 to 1, written as `40%`, `0.4` or a word.
pub fn parse_amount(name: &str, text: &str) -> Result<f64, Refusal> {
    let plain = setwright_music::squeeze(text).replace(',', ".");
    let amount = match plain.as_str() {
        "sparse" | "low" | "slight" => Some(0.2),
        "medium" | "normal" => Some(0.5),
        "dense" | "busy" | "high" => Some(0.8),
        _ => plain.trim_end_matches('%').parse().ok().map(|number: f64| {
            if plain.ends_with('%') || number > 1.0 { number / 100.0 } else { number }
        }),
    };
    amount.filter(|amount| (0.0..=1.0).contains(amount)).ok_or_else(|| {
        Refusal::invalid(format!("`{name}` cannot be {}", quote(text))).then("Give 0% to 100%.")
    })
}

impl PartOrder {
    pub(crate) fn requests(&self, set: &Set) -> Result<Vec<Request>, Blocked> {
        self.check()?;
        let generator = self.generator.as_deref().map(Generator::parse).transpose()?;
        let style = self.habits.style(self.style.as_deref())?;
        let seat = Seat::find(
            set,
            &self.target,
            self.vary.is_some() || generator.as_ref().is_some_and(Generator::needs_motif),
        )?;
        let motif = self.motif(set, &seat, generator.as_ref())?;
        let role = self.role(set, seat.track, generator.as_ref())?;
        let mut around = Surroundings::new(set, seat.track, style, &self.habits);
        let scale = around.scale(self.scale.as_deref(), self.chords.as_deref(), role)?;
        let written = self
            .chords
            .as_deref()
            .map(|text| setwright_theory::parse_progression(text, scale))
            .transpose()
            .map_err(|error| Refusal::from(error).at("chords"))?;
        let meter = seat.meter(set);
        let varied = motif.as_ref().filter(|_| generator.is_none());
        let own_bars = varied
            .map(|(_, length)| (length.0 / meter.bar().0).ceil() as usize)
            .or(written.as_ref().filter(|_| generator.is_none()).map(Vec::len));
        let own_bars = own_bars.filter(|_| self.pick.is_none() || seat.clip.is_none());
        let usual_bars = seat.usual_bars(set);
        let own = seat.passage(Beats(meter.bar().0 * usual_bars as f64));
        // New chords in an empty scene start a new section; any other part there is one to try out.
        let borrowed = (role != Role::Chords && written.is_none() && motif.is_none())
            .then(|| around.scene_to_fit(&own))
            .flatten();
        let usual_bars = borrowed
            .as_ref()
            .map_or(usual_bars, |it| (it.length().0 / meter.bar().0).ceil() as usize);
        let bars = self.bars.or(own_bars).unwrap_or(usual_bars).clamp(1, MOST_BARS);
        let length = Beats(meter.bar().0 * bars as f64);
        let passage = match borrowed {
            Some(Passage::Scene(scene, _)) => Passage::Scene(scene, length),
            _ => seat.passage(length),
        };
        let register = match (&self.register, varied) {
            (Some(text), _) => parse_register(text, role)?,
            (None, Some((notes, _))) => around_notes(notes),
            (None, None) => role.register(),
        };
        let mut setting = around.setting(&passage, meter, bars, scale, register);
        setting.density = self.density.unwrap_or(setting.density);
        let needs_chords =
            role != Role::Drums && matches!(generator, None | Some(Generator::Euclid(_)));
        if needs_chords {
            let own_notes = varied.map_or(&[][..], |(notes, _)| notes);
            around.harmonize(
                &mut setting,
                &passage,
                written.as_deref(),
                own_notes,
                section_of(set, &passage),
                &mut dice(self.seed, "chords"),
            )?;
        }
        let kit = (role == Role::Drums && varied.is_none())
            .then(|| Kit::of(set, seat.track))
            .transpose()?;
        let mut told = around.told;
        told.extend(kit.iter().filter_map(|kit| kit.remark.clone()).map(Request::Remark));
        let mut dice = dice(self.seed, role.word());
        let (mut parts, cycle) = match (&generator, &motif) {
            (Some(generator), _) => {
                let first_chord = written.map(|bars| bars[0][0].clone());
                let material = Material {
                    setting: &setting,
                    motif,
                    kit: kit.as_ref(),
                    pads: &pads(seat.track),
                    has_length: self.bars.is_some(),
                    first_chord,
                };
                let (notes, length) = generator.run(&material, &mut dice)?;
                (vec![notes], length)
            }
            (None, Some((notes, length))) => {
                (self.variations(notes, role, &setting, *length, &mut told, &mut dice), *length)
            }
            (None, None) => (
                self.inventions(role, &setting, kit.as_ref(), &mut told, &mut dice)?,
                setting.length(),
            ),
        };
        if parts[0].is_empty() {
            return Err(Refusal::new(
                Code::NoEvidence,
                format!("no note of this part has a pad on {}", set.address(&seat.track.id)),
            )
            .then("Try another `style`, or add a kick, a snare and a hat with load_sound.")
            .into());
        }
        let name = match (&self.generator, &self.style) {
            (Some(generator), _) => generator.trim().chars().take(40).collect(),
            (None, Some(style)) => {
                format!("{} {}", style.trim().chars().take(40).collect::<String>(), role.word())
            }
            (None, None) => role.word().to_owned(),
        };
        if self.no_octave_jumps && matches!(role, Role::Bass | Role::Melody) && generator.is_none()
        {
            parts.iter_mut().for_each(without_octave_jumps);
        }
        let mut described = self.describe(&parts, role, &setting);
        if let Some(pick) = self.pick {
            let alike = || {
                Refusal::new(
                    Code::NoEvidence,
                    format!("only {} differ enough in rhythm", counted(parts.len(), "variant")),
                )
                .then("Ask for fewer, or for more bars.")
            };
            let notes = parts.get(pick).ok_or_else(alike)?.clone();
            told.push(described.swap_remove(pick));
            told.extend(seat.exchange(set, &name, notes, cycle));
            return Ok(told);
        }
        told.extend(described);
        told.extend(seat.fill(
            set,
            &name,
            parts,
            cycle,
            self.variants.is_some_and(|count| count > 1),
        ));
        Ok(told)
    }

    fn check(&self) -> Result<(), Refusal> {
        if self.bars.is_some_and(|bars| !(1..=MOST_BARS).contains(&bars)) {
            return Err(Refusal::invalid(format!("`bars` must be from 1 to {MOST_BARS}"))
                .then("For longer, give a range as the target, and the part loops through it."));
        }
        if self.variants.is_some_and(|count| !(1..=MOST_VARIANTS).contains(&count)) {
            return Err(Refusal::invalid(format!("`variants` must be from 1 to {MOST_VARIANTS}")));
        }
        if self.generator.is_some()
            && (self.vary.is_some() || self.variants.is_some_and(|count| count > 1))
        {
            return Err(Refusal::invalid(
                "a `generator` follows a rule, so it takes no `vary` or `variants`",
            )
            .then("Make the clip first, then vary that."));
        }
        Ok(())
    }

    fn role(
        &self,
        set: &Set,
        track: &Track,
        generator: Option<&Generator>,
    ) -> Result<Role, Refusal> {
        use setwright_critic::Role as Cast;
        let cast = players(set)
            .iter()
            .find(|player| player.track.id == track.id)
            .map(|player| player.role)
            .or(role_in(&track.name));
        let guess = match (cast, generator) {
            (_, Some(Generator::Riemann(_))) => Some(Role::Chords),
            (Some(Cast::Drums), _) => Some(Role::Drums),
            (Some(Cast::Bass), _) => Some(Role::Bass),
            (Some(Cast::Harmony), _) => Some(Role::Chords),
            (Some(Cast::Melody), _) if words(&track.name).contains(&"arp".to_owned()) => {
                Some(Role::Arp)
            }
            (Some(Cast::Melody), _) | (_, Some(_)) => Some(Role::Melody),
            _ => None,
        };
        self.role.or(guess).ok_or_else(|| {
            Refusal::invalid(format!("nothing shows what {} plays", set.address(&track.id)))
                .then("Give `role`: drums, bass, chords, melody or arp.")
        })
    }

    /// What is to be varied or transformed: `source`, or else the clip at the target.
    fn motif(
        &self,
        set: &Set,
        seat: &Seat,
        generator: Option<&Generator>,
    ) -> Result<Option<(Vec<Note>, Beats)>, Blocked> {
        let of_clip = |clip: &Clip| {
            (
                crate::grid::tidied(
                    clip.performed(clip.region.body.length()),
                    clip.region.body.length(),
                ),
                clip.region.body.length(),
            )
        };
        let motif = match &self.source {
            None if self.vary.is_none() && !generator.is_some_and(Generator::needs_motif) => {
                return Ok(None);
            }
            None => seat.clip.map(of_clip),
            Some(text) => match set.resolve(text).and_then(|target| set.clip_at(&target)) {
                Ok(Some(clip)) => {
                    Some(clip).filter(|clip| clip.kind == ClipKind::Midi).map(of_clip)
                }
                Err(blocked) if text.contains('/') && !text.contains(['|', ':']) => {
                    return Err(blocked.at("source"));
                }
                Ok(None) => None,
                Err(_) => Some(typed_motif(text, set, seat)?),
            },
        };
        let missing = || {
            Refusal::invalid("there are no notes to start from")
                .then("Give as `source` a MIDI clip, or pitches like C3 Eb3 G3.")
                .into()
        };
        motif.filter(|(notes, _)| !notes.is_empty()).map(Some).ok_or_else(missing)
    }

    fn variations(
        &self,
        notes: &[Note],
        role: Role,
        setting: &Setting,
        length: Beats,
        told: &mut Vec<Request>,
        dice: &mut Dice,
    ) -> Vec<Vec<Note>> {
        let (amount, count) = (self.vary.unwrap_or(USUAL_VARIATION), self.variants.unwrap_or(1));
        let draws = if count > 1 { count * DRAWS_FOR_EACH_VARIANT } else { 1 };
        let (candidates, changed): (Vec<_>, Vec<_>) =
            (0..draws).map(|_| vary::varied(notes, role, amount, setting, length, dice)).unzip();
        told.push(Request::Remark(format!(
            "{} of {} moved, doubled, dropped or given another pitch",
            changed[0][0],
            counted(changed[0][1], "event")
        )));
        vary::farthest(candidates, count, role)
    }

    fn inventions(
        &self,
        role: Role,
        setting: &Setting,
        kit: Option<&Kit>,
        told: &mut Vec<Request>,
        dice: &mut Dice,
    ) -> Result<Vec<Vec<Note>>, Refusal> {
        let count = self.variants.unwrap_or(1);
        let drummer = kit
            .map(|kit| Ok::<_, Refusal>((Drummer::of(setting.style, &self.habits)?, kit)))
            .transpose()?;
        let evidence = drummer.as_ref().map_or_else(
            || {
                Evidence::convention(
                    &format!("the rhythm and line of the {}", role.word()),
                    &setting.style.name,
                )
            },
            |(drummer, _)| drummer.evidence.clone(),
        );
        told.push(Request::Evidence(evidence));
        let mut candidates = Vec::new();
        for draw in 0..if count > 1 { count * DRAWS_FOR_EACH_VARIANT } else { 1 } {
            let stray = if draw == 0 {
                0.0
            } else {
                (dice.share() - 0.5) * if self.density.is_some() { 0.2 } else { 0.55 }
            };
            let density = (setting.density + stray).clamp(0.0, 1.0);
            candidates.push(match &drummer {
                Some((drummer, kit)) => {
                    let strokes = drummer.play(setting.meter, setting.bars, density, true, dice);
                    told.extend(
                        kit.substitutes(&strokes).filter(|_| draw == 0).map(Request::Remark),
                    );
                    kit.notes(&strokes, setting.length())
                }
                None => Setting { density, ..setting.clone() }.pitched(role, dice),
            });
        }
        let mut chosen = vary::farthest(candidates, count, role);
        match_levels(&mut chosen);
        Ok(chosen)
    }

    fn describe(&self, parts: &[Vec<Note>], role: Role, setting: &Setting) -> Vec<Request> {
        let facts = |notes: &Vec<Note>| {
            let pitches = notes.iter().map(|note| note.pitch);
            let range = pitches
                .clone()
                .min()
                .zip(pitches.max())
                .filter(|_| role != Role::Drums)
                .map(|(low, high)| format!(", {} to {}", pitch_name(low), pitch_name(high)));
            let on_kick = notes
                .iter()
                .filter(|note| {
                    setting
                        .kicks
                        .iter()
                        .any(|kick| crate::grid::step_of(*kick) == crate::grid::step_of(note.start))
                })
                .count();
            let kick = (role == Role::Bass && !setting.kicks.is_empty()).then(|| {
                format!(", {on_kick} with the kick and {} between its hits", notes.len() - on_kick)
            });
            format!(
                "{}{}{}",
                counted(notes.len(), "note"),
                range.unwrap_or_default(),
                kick.unwrap_or_default()
            )
        };
        let mut lines = match parts {
            [only] => vec![format!("seed {}: {}", self.seed, facts(only))],
            _ => parts
                .iter()
                .zip('A'..)
                .map(|(notes, letter)| format!("variant {letter}: {}", facts(notes)))
                .collect(),
        };
        let pairs = (0..parts.len()).flat_map(|a| (a + 1..parts.len()).map(move |b| (a, b)));
        let nearest =
            pairs.map(|(a, b)| vary::distance(&parts[a], &parts[b], role)).reduce(f64::min);
        lines.extend(nearest.map(|share| format!("the two nearest in rhythm differ in {:.0}% of their onsets; launch each with control_playback", share * 100.0)));
        let asked = self.variants.unwrap_or(1);
        lines.extend((parts.len() < asked).then(|| {
            format!(
                "{} of {asked} variants: no other draw differed from these in {:.0}% of its onsets",
                parts.len(),
                vary::LEAST_DISTANCE * 100.0
            )
        }));
        lines.into_iter().map(Request::Remark).collect()
    }
}

/// Folds a line that leaps an octave, its loop's end included, into the octave around its middle.
fn without_octave_jumps(notes: &mut Vec<Note>) {
    let mut pitches: Vec<u8> = notes.iter().map(|note| note.pitch).collect();
    if pitches.iter().zip(pitches.iter().cycle().skip(1)).all(|(a, b)| a.abs_diff(*b) < 12) {
        return;
    }
    pitches.sort_unstable();
    let (lowest, highest) = (pitches[0], pitches[pitches.len() - 1]);
    let low = pitches[pitches.len() / 2].saturating_sub(6).clamp(lowest, highest - 11);
    notes.iter_mut().for_each(|note| note.pitch = low + (note.pitch + 12 - low % 12) % 12);
    let end = notes.iter().map(|note| note.span().end).fold(Beats::ZERO, Beats::max);
    *notes = crate::grid::tidied(std::mem::take(notes), end);
}

/// So that none is chosen for being played harder.
fn match_levels(parts: &mut [Vec<Note>]) {
    let mean = |notes: &[Note]| {
        notes.iter().map(|note| note.velocity).sum::<f32>() / notes.len().max(1) as f32
    };
    let level = mean(&parts[0]);
    for notes in &mut parts[1..] {
        let by = level - mean(notes);
        notes
            .iter_mut()
            .for_each(|note| note.velocity = (note.velocity + by).round().clamp(1.0, 127.0));
    }
}

/// Bare pitches are eighths.
fn typed_motif(text: &str, set: &Set, seat: &Seat) -> Result<(Vec<Note>, Beats), Refusal> {
    let wrong = |error| Refusal::from(error).at("source");
    if !text.contains(['|', ':']) {
        let pitches = text
            .split([' ', ',', '\n', '\r', '\t'])
            .filter(|word| !word.is_empty())
            .map(parse_pitch)
            .collect::<Result<Vec<u8>, _>>()
            .map_err(wrong)?;
        let notes: Vec<Note> = pitches
            .iter()
            .zip(0..)
            .map(|(pitch, index)| Note::new(*pitch, Beats(f64::from(index) * 0.5), Beats(0.5)))
            .collect();
        return Ok((notes, Beats(pitches.len() as f64 * 0.5)));
    }
    let notes = notation::parse(text, seat.meter(set), &pads(seat.track)).map_err(wrong)?;
    let end = notes.iter().map(|note| note.span().end).fold(Beats::ZERO, Beats::max);
    Ok((crate::grid::tidied(notes, end), end))
}

fn parse_register(text: &str, role: Role) -> Result<(u8, u8), Refusal> {
    let (low, high) = role.register();
    let plain =
        text.trim().to_lowercase().replace(" to ", " ").replace(['–', ','], " ").replace("..", " ");
    let ends = match plain.as_str() {
        _ if role == Role::Drums => {
            return Err(Refusal::invalid("drums play their pads, and have no `register`")
                .then("Leave it out."));
        }
        "low" => Some((low - 7, high - 7)),
        "mid" | "middle" => Some((low, high)),
        "high" => Some((low + 12, high + 12)),
        // A hyphen may also be the minus of an octave, as in C-1-C1.
        _ => plain.match_indices([' ', '-']).find_map(|(at, _)| {
            Some((parse_pitch(plain[..at].trim()).ok()?, parse_pitch(plain[at + 1..].trim()).ok()?))
        }),
    };
    let why = match ends {
        Some((low, high)) if high >= low + 11 => return Ok((low, high)),
        Some((low, high)) if high < low => "runs downwards",
        Some(_) => "spans less than an octave, so some chords have no root in it",
        None => "is not two pitches from C-2 to G8",
    };
    Err(Refusal::invalid(format!("`register` {} {why}", quote(text))).then(format!(
        "Give it like {}-{}, or low, mid or high.",
        pitch_name(low),
        pitch_name(high)
    )))
}

/// A variation stays about where its source is.
fn around_notes(notes: &[Note]) -> (u8, u8) {
    let (low, high) = notes
        .iter()
        .fold((127, 0), |(low, high), note| (note.pitch.min(low), note.pitch.max(high)));
    let low = low.saturating_sub(2).min(116);
    (low, (high + 3).clamp(low + 11, 127))
}

/// The charts' name for the section that a scene or a locator names.
fn section_of(set: &Set, passage: &Passage) -> &'static str {
    let name = match passage {
        Passage::Scene(id, _) => {
            set.scenes.iter().find(|scene| scene.id == *id).map(|scene| scene.props.name())
        }
        Passage::Timeline(span) => set
            .locators
            .iter()
            .rfind(|locator| !span.start.before(locator.time))
            .map(|locator| locator.props.name()),
    };
    name.and_then(crate::song::Kind::named).map_or("any", crate::song::Kind::in_the_charts)
}

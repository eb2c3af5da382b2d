//! `compose_part`: an order for a part, resolved against the Set.

mod fill;
mod motif;
mod register;
mod seat;
pub(crate) mod surroundings;
mod variants;

use serde::Serialize;
use setwright_critic::music::{Passage, players};
use setwright_critic::role_in;
use setwright_music::{Beats, Note, counted, quote, words};
use setwright_plan::{Request, pads};
use setwright_set::{Blocked, Code, Refusal, Set, Track};

use crate::generators::{Generator, Material};
use crate::parts::drums::Kit;
use crate::parts::{Role, Setting};
use crate::{Habits, dice};
use register::{around_notes, parse_register, without_octave_jumps};
use seat::Seat;
use surroundings::Surroundings;

pub(crate) const MOST_BARS: usize = 256;
const MOST_VARIANTS: usize = 8;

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
        if let Some(bars) = self.fill_bars() {
            return self.fill(set, bars);
        }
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
        // New chords in an empty scene start a new section; any other part there is one to try out.
        let may_borrow = role != Role::Chords && written.is_none() && motif.is_none();
        let (bars, passage) = self.extent(set, &seat, own_bars, may_borrow.then_some(&mut around));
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
        if self.no_octave_jumps && matches!(role, Role::Bass | Role::Melody) && generator.is_none()
        {
            parts.iter_mut().for_each(without_octave_jumps);
        }
        told.extend(self.placed(set, &seat, parts, cycle, role, &setting)?);
        Ok(told)
    }

    /// How many bars, and the passage that they are fitted to. With `lender`, a part in a silent
    /// scene is fitted to the fullest one.
    fn extent(
        &self,
        set: &Set,
        seat: &Seat,
        own_bars: Option<usize>,
        lender: Option<&mut Surroundings>,
    ) -> (usize, Passage) {
        let bar = seat.meter(set).bar().0;
        let own_bars = own_bars.filter(|_| self.pick.is_none() || seat.clip.is_none());
        let usual_bars = seat.usual_bars(set);
        let own = seat.passage(Beats(bar * usual_bars as f64));
        let borrowed = lender.and_then(|around| around.scene_to_fit(&own));
        let usual_bars =
            borrowed.as_ref().map_or(usual_bars, |it| (it.length().0 / bar).ceil() as usize);
        let bars = self.bars.or(own_bars).unwrap_or(usual_bars).clamp(1, MOST_BARS);
        let length = Beats(bar * bars as f64);
        match borrowed {
            Some(Passage::Scene(scene, _)) => (bars, Passage::Scene(scene, length)),
            _ => (bars, seat.passage(length)),
        }
    }

    /// The requests that describe the parts and put them, or the one that is picked, in their seat.
    fn placed(
        &self,
        set: &Set,
        seat: &Seat,
        parts: Vec<Vec<Note>>,
        cycle: Beats,
        role: Role,
        setting: &Setting,
    ) -> Result<Vec<Request>, Refusal> {
        if parts[0].is_empty() {
            return Err(Refusal::new(
                Code::NoEvidence,
                format!("no note of this part has a pad on {}", set.address(&seat.track.id)),
            )
            .then("Try another `style`, or add a kick, a snare and a hat with load_sound."));
        }
        let (name, mut requests) = (self.clip_name(role), self.describe(&parts, role, setting));
        let Some(pick) = self.pick else {
            let has_variants = self.variants.is_some_and(|count| count > 1);
            requests.extend(seat.fill(set, &name, parts, cycle, has_variants));
            return Ok(requests);
        };
        let alike = || {
            Refusal::new(
                Code::NoEvidence,
                format!("only {} differ enough in rhythm", counted(parts.len(), "variant")),
            )
            .then("Ask for fewer, or for more bars.")
        };
        let notes = parts.get(pick).ok_or_else(alike)?.clone();
        let mut requests = vec![requests.swap_remove(pick)];
        requests.extend(seat.exchange(set, &name, notes, cycle));
        Ok(requests)
    }

    fn clip_name(&self, role: Role) -> String {
        let short = |text: &str| text.trim().chars().take(40).collect::<String>();
        match (&self.generator, &self.style) {
            (Some(generator), _) => short(generator),
            (None, Some(style)) => format!("{} {}", short(style), role.word()),
            (None, None) => role.word().to_owned(),
        }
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

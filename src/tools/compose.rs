//! `compose_part` and `arrange_song`.

use schemars::JsonSchema;
use serde::Deserialize;
use setwright_actors::Edge;
use setwright_actors::analyzer::{Measure, ReadProfile};
use setwright_actors::archive::AskHabits;
use setwright_actors::writer::Source;
use setwright_compose::{
    Brief, Habits, Order, Outline, PartOrder, ProjectOrder, Row, Shape, SongOrder, Style,
    parse_amount, parts,
};
use setwright_memory::Rules;
use setwright_music::words;
use setwright_plan::Evidence;
use setwright_set::{Code, Refusal};

use super::writes::{Commit, given, write};
use super::{Access, Answer, Arguments, Context, Status, memory, rigs};

const USUAL_SEED: u64 = 1;

#[derive(Deserialize, JsonSchema)]
pub struct ComposePart {
    /// "Bass/scene 2", "Bass/bar 33" or "Bass/bars 33-48".
    target: String,
    /// Default: the track's.
    role: Option<Role>,
    /// As funk, jazz, hiphop, house or trap.
    style: Option<String>,
    /// Instead: "fill bar 8" in a drum clip, "euclid 5/16", phase, "plr PLRL", invert and more: read_guide "composing".
    generator: Option<String>,
    bars: Option<usize>,
    /// The same seed gives the same notes.
    seed: Option<u64>,
    /// "Cm7 Ab | Eb Bb" or "i VI III VII"; default the set's.
    chords: Option<String>,
    /// As "F dorian"; default the set's key.
    scale: Option<String>,
    /// Default "50%".
    density: Option<String>,
    /// "C1-G2", low or high.
    register: Option<String>,
    /// The clip, or pitches, to vary or transform; default the target.
    source: Option<String>,
    /// How much of it changes, as "30%".
    vary: Option<String>,
    /// This many unlike parts, in free Session slots.
    variants: Option<usize>,
    #[serde(flatten)]
    commit: Commit,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Role {
    Drums,
    Bass,
    Chords,
    Melody,
    Arp,
}

impl Arguments for ComposePart {
    const NAME: &'static str = "compose_part";
    const DESCRIPTION: &'static str = "Write a part that fits the set's key, meter, chords and kick, or vary a clip. It names its evidence.";
    const ACCESS: Access = Access::MayDestroy;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let commit = self.commit.clone();
        let (order, rules) = self.order(&context.edge).await?;
        let mut answer = compose::<Self>(context, Order::Part(order), &commit).await?;
        answer.text.extend(
            rules
                .reminder()
                .filter(|_| answer.status == Status::Done)
                .map(|it| format!("\nnote: {it}")),
        );
        Ok(answer)
    }
}

impl ComposePart {
    /// With the preferences that it follows.
    pub async fn order(self, edge: &Edge) -> Result<(PartOrder, Rules), Refusal> {
        let rules = memory::rules(edge).await;
        let amount = |name, text: &Option<String>| {
            given(text).map(|text| parse_amount(name, &text)).transpose()
        };
        let (mut style, mut generator) = (given(&self.style), given(&self.generator));
        if generator.is_none() && style.as_ref().is_some_and(|it| words(it) == ["fill"]) {
            generator = style.take();
        }
        let order = PartOrder {
            target: self.target,
            role: self.role.map(|role| match role {
                Role::Drums => parts::Role::Drums,
                Role::Bass => parts::Role::Bass,
                Role::Chords => parts::Role::Chords,
                Role::Melody => parts::Role::Melody,
                Role::Arp => parts::Role::Arp,
            }),
            style: style.clone(),
            generator,
            bars: self.bars,
            seed: self.seed.unwrap_or(USUAL_SEED),
            chords: given(&self.chords),
            scale: given(&self.scale),
            density: amount("density", &self.density)?,
            register: given(&self.register),
            source: given(&self.source),
            vary: amount("vary", &self.vary)?,
            variants: self.variants,
            pick: None,
            no_octave_jumps: rules.no_octave_jumps,
            habits: habits(edge, style).await?,
        };
        Ok((order, rules))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ArrangeSong {
    /// The form; default proposed from `style` and `minutes`.
    sections: Option<Vec<Section>>,
    style: Option<String>,
    minutes: Option<f64>,
    /// A recording or a profile whose sections to follow.
    reference: Option<String>,
    /// Builds tracks, sounds and parts too: "house, 124 bpm, F minor, 5 minutes, drums, bass, pad".
    brief: Option<String>,
    /// Default fills, with gaps. Sweeps cannot be reverted.
    transitions: Option<Transitions>,
    /// Default "bar 1".
    at: Option<String>,
    seed: Option<u64>,
    #[serde(flatten)]
    commit: Commit,
}

#[derive(Deserialize, JsonSchema)]
struct Section {
    name: String,
    bars: usize,
    /// Whose clips play.
    scene: Option<String>,
    /// Default: the whole scene, or who suits the name.
    tracks: Option<Vec<String>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Transitions {
    None,
    Fills,
    Sweeps,
}

impl Arguments for ArrangeSong {
    const NAME: &'static str = "arrange_song";
    const DESCRIPTION: &'static str = "Lay the producer's clips out as a song with locators, as one change, or build a whole project. The preview shows the form. What is on the timeline stays.";
    const ACCESS: Access = Access::Adds;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let edge = &context.edge;
        let mut brief = given(&self.brief).map(|text| Brief::parse(&text)).transpose()?;
        if let Some(brief) = &mut brief {
            brief.style = given(&self.style).or(brief.style.take());
            (brief.minutes, brief.bars) =
                self.minutes.map_or((brief.minutes, brief.bars), |minutes| (Some(minutes), None));
        }
        let shape = match (&self.sections, given(&self.reference)) {
            (Some(rows), None) if self.minutes.is_none() => {
                Shape::Table(rows.iter().map(Section::row).collect())
            }
            (Some(_), _) => {
                return Err(Refusal::invalid(
                    "`sections` is the whole form, so it takes no `minutes` or `reference`",
                )
                .then("Leave those out, or `sections`."));
            }
            (None, Some(name)) => Shape::Proposed {
                minutes: self.minutes,
                bars: None,
                reference: Some(outline(edge, &name).await?),
            },
            (None, None) => Shape::Proposed { minutes: self.minutes, bars: None, reference: None },
        };
        let style = brief.as_ref().map_or(given(&self.style), |brief| brief.style.clone());
        let song = SongOrder {
            shape,
            habits: habits(edge, style.clone()).await?,
            style,
            at: given(&self.at),
            transitions: match self.transitions {
                Some(Transitions::None) => setwright_compose::Transitions::None,
                Some(Transitions::Fills) | None => setwright_compose::Transitions::Fills,
                Some(Transitions::Sweeps) => setwright_compose::Transitions::Sweeps,
            },
            seed: self.seed.unwrap_or(USUAL_SEED),
        };
        let Some(brief) = brief else {
            return compose::<Self>(context, Order::Song(song), &self.commit).await;
        };
        if brief.style.is_none() {
            return Err(Style::unknown(&brief.unheeded.join(" ")).at("brief"));
        }
        if given(&self.commit.set_file).is_some() {
            return Err(Refusal::unsupported("tracks cannot be added to a saved set")
                .then("Open it in Live, and leave `set_file` out."));
        }
        if song.transitions == setwright_compose::Transitions::Sweeps {
            return Err(Refusal::unsupported("a sweep needs a device that Live has already loaded").then("Build the project, then draw sweeps with write_automation and the recipe build_rise."));
        }
        let style = song.habits.style(brief.style.as_deref())?;
        let rigs = rigs::for_chairs(edge, &brief.chairs(style)?, style).await?;
        compose::<Self>(context, Order::Project(ProjectOrder { brief, song, rigs }), &self.commit)
            .await
    }
}

impl Section {
    fn row(&self) -> Row {
        Row {
            name: self.name.clone(),
            bars: self.bars,
            scene: given(&self.scene),
            tracks: self.tracks.clone(),
        }
    }
}

/// In JSON, `data_source` is that of the evidence; the text tells the set's as well.
async fn compose<A: Arguments>(
    context: &Context,
    order: Order,
    commit: &Commit,
) -> Result<Answer, Refusal> {
    let is_musical =
        |key: &String| key.trim().contains(' ') && setwright_music::Scale::parse(key, 0).is_ok();
    if given(&commit.key).is_some_and(|key| is_musical(&key)) {
        return Err(Refusal::invalid("`key` only keeps a repeated call from writing twice")
            .then("Give the musical key as `scale` to compose_part, or in the `brief`."));
    }
    let mut answer = write::<A>(context, Source::Compose(Box::new(order)), commit).await?;
    let source = answer.json["evidence"][0]["data_source"].clone();
    if !source.is_null() {
        answer.json["set_source"] = std::mem::replace(&mut answer.json["data_source"], source);
    }
    Ok(answer)
}

async fn habits(edge: &Edge, style: Option<String>) -> Result<Habits, Refusal> {
    edge.archive(AskHabits { style }).await
}

async fn outline(edge: &Edge, name: &str) -> Result<Outline, Refusal> {
    let formless = || {
        Refusal::new(Code::NoEvidence, format!("no sections were found in {name}"))
            .then("Give a whole record whose parts differ, or leave `reference` out.")
    };
    let saved = match edge.analyze(ReadProfile(name.to_owned())).await {
        Ok(saved) => saved,
        Err(refusal) if !name.contains(['/', '\\']) => return Err(refusal),
        Err(_) => {
            let measured = edge
                .analyze(Measure { source: name.to_owned(), reference: None, passages: None })
                .await?;
            let sections = measured
                .measurement
                .musical
                .sections
                .filter(|sections| sections.len() > 1)
                .ok_or_else(formless)?;
            let basis = format!(
                "the {} sections measured in {}, named by their levels",
                sections.len(),
                measured.name
            );
            let sections = sections
                .iter()
                .map(|section| (section.end_s - section.start_s, section.level_db.into()))
                .collect();
            return Ok(Outline {
                evidence: Evidence::measured("form", &measured.data_source, 1, basis),
                sections,
            });
        }
    };
    let form = &saved.profile.form;
    let [Some(seconds), Some(count), Some(first), Some(loudest)] =
        [&form.duration_s, &form.sections, &form.first_section_s, &form.loudest_at]
    else {
        return Err(formless());
    };
    let basis = format!(
        "the median length, number of sections, opening and loudest point of {} records in the profile {}; the order between is a convention",
        count.count, saved.name
    );
    Ok(Outline::typical(
        Evidence::measured("form", "file", count.count, basis),
        seconds.median,
        count.median.round() as usize,
        first.median,
        loudest.median,
    ))
}

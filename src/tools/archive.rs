//! `ask_archive`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use setwright_actors::Edge;
use setwright_actors::archive::{
    AskChains, AskForms, AskPalette, AskUses, Basis, FindMissing, Lost, Missing, Told,
};
use setwright_actors::writer::{Destination, Source, Write};
use setwright_archive::chains::{Example, Habit};
use setwright_archive::uses::User;
use setwright_archive::{Counted, Filter, role_named, roles};
use setwright_critic::Role;
use setwright_music::trimmed_decimal;
use setwright_plan::Request;
use setwright_set::{Code, Refusal};

use super::chain::PREFIX;
use super::measure::text::{first, listed};
use super::writes::given;
use super::{Access, Answer, Arguments, Context};

const UNREADABLE_SHOWN: usize = 5;
const TRACKS_SHOWN: usize = 6;
const LOST_SHOWN: usize = 8;
/// Each plan means reading its set.
const MOST_PLANS: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub struct AskArchive {
    topic: Topic,
    /// uses: a plug-in, device or sample. chains, forms, missing: one project.
    name: Option<String>,
    /// For chains and palette: drums, bass, harmony, melody, vocal, effects, return or main.
    role: Option<String>,
    /// Only projects at "124" or "120-128".
    tempo: Option<String>,
    /// Only projects in this key.
    key: Option<String>,
    /// Only projects last saved in "2024" or "2022 to 2024-06".
    date: Option<String>,
    #[expect(dead_code, reason = "the front serves pages before a tool runs")]
    cursor: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Topic {
    Uses,
    Chains,
    Palette,
    Forms,
    Missing,
}

impl Arguments for AskArchive {
    const NAME: &'static str = "ask_archive";
    const DESCRIPTION: &'static str = "Ask the projects that manage_engine scanned. uses: of a plug-in, device or sample. chains: usual effects on a role. palette: recurring sounds. forms: song layouts. missing: lost samples, with plans to relink.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let [name, role, tempo, key, date] =
            [&self.name, &self.role, &self.tempo, &self.key, &self.date].map(given);
        let filter = Filter::parse(tempo.as_deref(), key.as_deref(), date.as_deref())?;
        let (edge, role) = (&context.edge, role.as_deref().map(role_named).transpose()?);
        match (self.topic, name, role) {
            (Topic::Uses, name, None) => uses(edge, name, filter).await,
            (Topic::Chains, None, None) => {
                Err(Refusal::invalid("chains needs a `role`, or a project as `name`")
                    .then(format!("Choose from: {}.", listed(roles().map(str::to_owned)))))
            }
            (Topic::Chains, project, role) => chains(edge, role, project, filter).await,
            (Topic::Palette, None, role) => palette(edge, role, filter).await,
            (Topic::Palette, Some(_), _) => {
                Err(Refusal::invalid("a palette is of several projects, and takes no `name`")
                    .then("Leave it out."))
            }
            (Topic::Forms, project, role) => forms(edge, project, role, filter).await,
            (Topic::Missing, project, None) => missing(edge, project, filter).await,
            (Topic::Uses | Topic::Missing, _, Some(_)) => {
                Err(Refusal::invalid("this topic takes no `role`").then("Leave it out."))
            }
        }
    }
}

fn told(headline: String, basis: Basis, body: Vec<String>, mut json: Value) -> Answer {
    let mut lines = vec![format!(
        "{headline}; {} projects and {} sets looked at; data_source=archive",
        basis.projects, basis.sets
    )];
    let unreadable = basis
        .unreadable
        .iter()
        .map(|each| format!("unreadable, and so not counted: {}: {}", each.file, each.reason));
    lines.extend(first(unreadable, UNREADABLE_SHOWN).into_iter().chain(body));
    (json["data_source"], json["projects_searched"], json["sets_searched"]) =
        (json!("archive"), json!(basis.projects), json!(basis.sets));
    json["unreadable"] = json!(basis.unreadable);
    Answer::done(lines, json)
}

fn counted(Counted { name, projects, examples }: &Counted, of: usize) -> String {
    format!("{name}: {projects} of {of} projects ({})", examples.join(", "))
}

async fn uses(edge: &Edge, name: Option<String>, filter: Filter) -> Result<Answer, Refusal> {
    let Told { answer: (uses, near), basis } =
        edge.archive(AskUses { name: name.clone(), filter }).await?;
    let line = |user: &User| {
        let tracks = user
            .tracks
            .iter()
            .map(|track| format!("{}{}", track.name, if track.frozen { " (frozen)" } else { "" }));
        let facts = [
            Some(user.date.clone()),
            user.tempo.map(|tempo| format!("{} BPM", trimmed_decimal(tempo, 2))),
            user.key.clone(),
            (!user.tracks.is_empty()).then(|| {
                format!(
                    "{} on {}",
                    listed(user.formats.iter().cloned()),
                    first(tracks, TRACKS_SHOWN).join(", ")
                )
            }),
            (!user.in_newest_set).then(|| "not in its newest set".to_owned()),
            Some(format!("{} of its sets, as {}", user.sets.len(), user.sets[0])),
        ];
        format!("{}: {}", user.name, facts.into_iter().flatten().collect::<Vec<_>>().join("; "))
    };
    let mut lines = Vec::new();
    let others = uses.others.iter().map(|other| format!("{} ({})", other.name, other.projects));
    lines.extend(
        (!uses.others.is_empty())
            .then(|| format!("other names, not counted, with their projects: {}", listed(others))),
    );
    lines.extend((!near.is_empty()).then(|| format!("did you mean: {}?", near.join(", "))));
    let exposed = uses
        .projects
        .iter()
        .filter(|user| user.in_newest_set && user.tracks.iter().any(|track| !track.frozen))
        .count();
    lines.extend((name.is_some() && !uses.projects.is_empty()).then(|| format!("without it, {exposed} would sound different: their newest set has it on a track that is not frozen")));
    lines.extend(uses.projects.iter().map(line));
    lines.extend((!uses.presets.is_empty()).then(|| {
        format!(
            "presets and clips: {}",
            listed(first(uses.presets.iter().cloned(), TRACKS_SHOWN).into_iter())
        )
    }));
    let nearest = uses.others.first().filter(|_| uses.projects.is_empty()).map(|other| {
        format!(" by just that name, but {} is in {}: ask with that", other.name, other.projects)
    });
    let headline = format!(
        "projects={}{}{}",
        uses.projects.len(),
        name.map_or(String::new(), |name| format!(" use {name}")),
        nearest.unwrap_or_default()
    );
    let mut json = json!(uses);
    json["near"] = json!(near);
    Ok(told(headline, basis, lines, json))
}

async fn chains(
    edge: &Edge,
    role: Option<&'static str>,
    project: Option<String>,
    filter: Filter,
) -> Result<Answer, Refusal> {
    let asked = AskChains {
        roles: role
            .map_or_else(|| roles().chain([Role::Unknown.word()]).collect(), |role| vec![role]),
        project: project.clone(),
        filter,
    };
    let Told { answer: (habit, own), basis } = edge.archive(asked).await?;
    let (habit, mut lines) = match (habit, &project) {
        (Err(refusal), None) => return Err(refusal),
        (_, Some(project)) if own.is_empty() => {
            return Err(Refusal::new(Code::NoEvidence, format!("{project} has 0 {}tracks with effects", role.map_or(String::new(), |role| format!("{role} ")))).then("read_set with its set as `set_file` shows its tracks; load_sound takes any as chain:PROJECT#TRACK."));
        }
        _ if role.is_none() => (None, Vec::new()),
        (Err(refusal), Some(_)) => (None, vec![format!("no usual chain: {refusal}")]),
        (Ok(habit), _) => (Some(habit), Vec::new()),
    };
    let device = |Habit { device, settings }: &Habit, of: usize| {
        let settings = settings.iter().map(|each| {
            let spread = each
                .spread
                .as_ref()
                .filter(|[low, high]| low != high)
                .map_or(String::new(), |[low, high]| format!("{low} to {high}, "));
            format!("; {} {} ({spread}set in {})", each.name, each.typical, each.projects)
        });
        format!("  {}{}", counted(device, of), settings.collect::<String>())
    };
    let sound = |example: &Example| format!("{PREFIX}{}#{}", example.set, example.chain.address);
    let examples = if project.is_some() {
        own
    } else {
        habit.iter().flat_map(|habit| habit.chains.clone()).collect()
    };
    if let Some(habit) = &habit {
        lines.push(format!(
            "in two or more of the {} projects with such a track, in their usual order:",
            habit.projects
        ));
        lines.extend(habit.devices.iter().map(|each| device(each, habit.projects)));
    }
    lines.push(
        if project.is_some() {
            "its chains, for load_sound:"
        } else {
            "real chains, the most typical first, for load_sound:"
        }
        .to_owned(),
    );
    lines.extend(examples.iter().map(|example| {
        let names: Vec<&str> =
            example.chain.effects.iter().map(|effect| effect.name.as_str()).collect();
        format!(
            "  {}, {}: {}; sound={}",
            example.project,
            example.chain.address,
            names.join(" > "),
            sound(example)
        )
    }));
    let described = |example: &Example| json!({"project": example.project, "track": example.chain.address, "effects": example.chain.effects, "sound": sound(example)});
    let json = json!({"role": role, "projects": habit.as_ref().map(|habit| habit.projects), "devices": habit.map(|habit| habit.devices).unwrap_or_default(), "chains": examples.iter().map(described).collect::<Vec<_>>()});
    Ok(told(
        format!("chains of {}", role.or(project.as_deref()).unwrap_or_default()),
        basis,
        lines,
        json,
    ))
}

async fn palette(
    edge: &Edge,
    role: Option<&'static str>,
    filter: Filter,
) -> Result<Answer, Refusal> {
    let Told { answer, basis } = edge.archive(AskPalette { role, filter }).await?;
    let mut lines = Vec::new();
    for (title, found) in [
        ("instruments", &answer.instruments),
        ("samples, without bounces and recordings,", &answer.samples),
    ] {
        lines.push(format!(
            "{title} in two projects or more:{}",
            if found.is_empty() { " none" } else { "" }
        ));
        lines.extend(found.iter().map(|each| format!("  {}", counted(each, answer.projects))));
    }
    Ok(told(format!("palette of {}", role.unwrap_or("every role")), basis, lines, json!(answer)))
}

async fn forms(
    edge: &Edge,
    project: Option<String>,
    role: Option<&str>,
    filter: Filter,
) -> Result<Answer, Refusal> {
    let Told { mut answer, basis } = edge.archive(AskForms { project, filter }).await?;
    answer.roles.retain(|presence| role.is_none_or(|role| presence.role == role));
    let mut lines = vec!["each figure is the median (lowest to highest, count)".to_owned()];
    lines.extend(
        [("length in bars", answer.bars), ("BPM", answer.tempo)]
            .into_iter()
            .filter_map(|(name, spread)| Some(format!("{name}: {}", spread?))),
    );
    lines.extend(answer.keys.iter().map(|key| format!("key {}", counted(key, answer.projects))));
    let order =
        answer.order.iter().map(|(name, bars)| format!("{name} {}", trimmed_decimal(*bars, 1)));
    let order = order.collect::<Vec<_>>().join(" > ");
    lines.extend((!order.is_empty()).then(|| format!("sections in order, in bars: {order}")));
    lines.extend(
        answer.sections.is_empty().then(|| "sections: no locator's name recurs".to_owned()),
    );
    lines.extend(
        answer
            .sections
            .iter()
            .map(|section| format!("section {}, in bars: {}", section.name, section.bars)),
    );
    lines.extend(answer.roles.iter().map(|each| {
        format!(
            "{}: enters at bar {}; leaves with bars to go {}; breaks {}",
            each.role, each.enters_at_bar, each.leaves_bars_before_end, each.breaks
        )
    }));
    Ok(told(
        format!("forms of {} Arrangements ({})", answer.projects, answer.examples.join(", ")),
        basis,
        lines,
        json!(answer),
    ))
}

async fn missing(edge: &Edge, project: Option<String>, filter: Filter) -> Result<Answer, Refusal> {
    let is_one = project.is_some();
    let Told { answer: mut found, basis } = edge.archive(FindMissing { project, filter }).await?;
    let matched =
        |missing: &Missing| missing.samples.iter().filter(|lost| !lost.matches.is_empty()).count();
    found.sort_by_key(|missing| std::cmp::Reverse(matched(missing)));
    let (mut lines, mut projects) = (Vec::new(), Vec::new());
    for (index, missing) in found.iter().enumerate() {
        let plan = match matched(missing) {
            0 => Err("scan the folders that may hold them".to_owned()),
            _ if index >= MOST_PLANS => Err("ask with its `name` for a plan".to_owned()),
            _ => relinking(edge, missing).await,
        };
        let next = plan
            .as_ref()
            .map_or_else(String::clone, |plan| format!("plan={plan} relinks those, in a copy"));
        lines.push(format!(
            "{}: {} lost, {} found by size and checksum; {next}; {}",
            missing.project,
            missing.samples.len(),
            matched(missing),
            missing.set
        ));
        let line = |lost: &Lost| match (lost.matches.first(), lost.namesakes.first()) {
            (Some(found), _) => format!("  {}: is {}", lost.sample.name, found.path),
            (_, Some(namesake)) => format!(
                "  {}: only its name fits {namesake}, which is not relinked",
                lost.sample.name
            ),
            _ => format!("  {}: no candidate", lost.sample.name),
        };
        lines.extend(first(
            missing.samples.iter().map(line),
            if is_one { usize::MAX } else { LOST_SHOWN },
        ));
        let sample = |lost: &Lost| json!({"name": lost.sample.name, "path": lost.sample.path, "candidates": lost.matches.iter().map(|found| &found.path).collect::<Vec<_>>(), "namesakes": lost.namesakes});
        // `json!` would copy what is put inside it, and this can be thousands of samples.
        let mut project = json!({"name": missing.project, "set": missing.set, "plan": plan.ok()});
        project["samples"] = missing.samples.iter().map(sample).collect();
        projects.push(project);
    }
    let lost: usize = found.iter().map(|missing| missing.samples.len()).sum();
    Ok(told(
        format!("missing={lost} in the newest sets of {} projects", found.len()),
        basis,
        lines,
        Value::from_iter([("projects", projects)]),
    ))
}

/// A plan's id, or why there is none.
async fn relinking(edge: &Edge, missing: &Missing) -> Result<String, String> {
    let relink = |lost: &Lost| {
        Some(Request::Relink { lost: lost.sample.clone(), found: lost.matches.first()?.clone() })
    };
    let source = Source::Steps(vec![missing.samples.iter().filter_map(relink).collect()]);
    let destination = Some(Destination { path: missing.set.clone(), overwrite: false });
    let receipt = edge
        .write(Write { tool: "relink".to_owned(), source, apply: false, key: None, destination })
        .await
        .map_err(|error| format!("no plan: {error}"))?;
    receipt.plan.ok_or_else(|| format!("no plan: {}", receipt.message))
}

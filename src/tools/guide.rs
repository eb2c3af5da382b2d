//! `read_guide`, and the same pages as MCP resources.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use setwright_atlas::PROVENANCE;
use setwright_atlas::guides::{self, GUIDES, Page};
use setwright_critic::moves::heard::Named;
use setwright_set::natives::Native;
use setwright_set::property::{ALL, Access as Written};
use setwright_set::{Refusal, Version};

use super::writes::given;
use super::{Access, Answer, Arguments, Context, moves};

const PROPERTIES: &str = "properties";
const PROPERTIES_SUMMARY: &str = "All that set_values can set besides device parameters.";
const RELATED: usize = 6;

#[derive(Deserialize, JsonSchema)]
pub struct ReadGuide {
    /// A topic ("notation", "automation", "mixing", "properties"), a device, a feeling or a genre.
    query: Option<String>,
}

impl Arguments for ReadGuide {
    const NAME: &'static str = "read_guide";
    const DESCRIPTION: &'static str = "Short guides to notation, workflow, Live's devices, automation and mixing, and recipes to apply. Needs no Live.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, _: &Context) -> Result<Answer, Refusal> {
        let Some(query) = given(&self.query) else {
            let lines = topics().map(|(name, summary)| format!("{name}: {summary}")).collect();
            return Ok(Answer::done(
                lines,
                json!({"guides": topics().map(|(name, _)| name).collect::<Vec<_>>()}),
            ));
        };
        let query: String = query.trim().to_lowercase().chars().take(200).collect();
        // Beat Repeat's entry has the word too, but a fill is asked for as notes.
        let is_fill = ["fill", "drum fill"].contains(&query.trim_end_matches('s'));
        let found = guides::find(if is_fill { "composing" } else { &query }, RELATED + 1);
        let (name, text) = match found.first() {
            _ if query == PROPERTIES => (PROPERTIES, properties()),
            _ if query == moves::GUIDE || Named::find(&moves::spelled(&query)).is_some() => {
                (moves::GUIDE, moves::guide())
            }
            Some(page) => (page.name(), page_text(*page)),
            None => {
                return Err(Refusal::not_found(
                    format!("no guide covers `{query}`"),
                    &query,
                    topics().map(|(name, _)| name),
                ));
            }
        };
        let related: Vec<&str> =
            found.iter().map(|page| page.name()).filter(|other| *other != name).collect();
        let mut lines = vec![text.clone()];
        lines.extend((!related.is_empty()).then(|| format!("Also: {}", related.join(", "))));
        let steps = if let Some(Page::Recipe(recipe)) = found.first() {
            Some(recipe.steps("TRACK"))
        } else {
            None
        };
        Ok(Answer::done(
            lines,
            json!({"name": name, "text": text, "steps": steps, "related": related}),
        ))
    }
}

/// Each guide's name and what it covers.
pub fn topics() -> impl Iterator<Item = (&'static str, &'static str)> {
    GUIDES
        .iter()
        .map(|guide| (guide.name, guide.summary()))
        .chain([(moves::GUIDE, moves::GUIDE_SUMMARY), (PROPERTIES, PROPERTIES_SUMMARY)])
}

pub fn topic(name: &str) -> Option<String> {
    if name == PROPERTIES {
        Some(properties())
    } else if name == moves::GUIDE {
        Some(moves::guide())
    } else {
        guides::pages().find(|page| page.name() == name).map(page_text)
    }
}

fn page_text(page: Page) -> String {
    let mut lines = vec![format!("# {} ({PROVENANCE})", page.name())];
    match page {
        Page::Guide(guide) => {
            lines.push(guide.text.trim_end().to_owned());
            let lists = [
                ("Devices", guide.devices().map(|entry| entry.name.as_str()).collect::<Vec<_>>()),
                ("Recipes", guide.recipes().map(|recipe| recipe.name.as_str()).collect()),
            ];
            lines.extend(lists.iter().filter(|(_, names)| !names.is_empty()).map(
                |(title, names)| format!("{title}, each a query of its own: {}", names.join(", ")),
            ));
        }
        Page::Device(entry) => {
            lines.extend([entry.purpose.clone(), format!("Character and roles: {}", entry.words)]);
            lines.extend(entry.keys.iter().map(|(name, advice)| format!("- {name}: {advice}")));
            lines.push(format!("Pitfalls: {}", entry.pitfalls));
            lines.push(match Native::named(&entry.name) {
                Some(native) => {
                    let since = native
                        .generations()
                        .map(|each| each.since)
                        .min()
                        .unwrap_or(native.since)
                        .max(Version::OLDEST_SUPPORTED);
                    let editions = if native.editions.is_empty() {
                        "Suite; for the others, load_sound asks the running Live"
                    } else {
                        native.editions
                    };
                    format!("From Live {}.{}. Editions: {editions}.", since.0, since.1)
                }
                None => "A Max for Live device that comes with Live.".to_owned(),
            });
        }
        Page::Recipe(recipe) => {
            lines.push(recipe.about.clone());
            lines.push(format!(
                "apply_plan takes these `steps`, with a track's name for TRACK:\n{}",
                json!(recipe.steps("TRACK"))
            ));
        }
    }
    lines.join("\n")
}

fn properties() -> String {
    let mut lines = vec![format!(
        "# properties\n{PROPERTIES_SUMMARY} A wrong value is answered with the right form."
    )];
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    let rows =
        ALL.iter().filter(|property| property.access == Written::Write).flat_map(|property| {
            let devices = property
                .classes
                .iter()
                .filter_map(|class| Some(Native::of_class(class)?.name.to_owned()));
            let owners = property
                .owners
                .iter()
                .filter(|_| property.classes.is_empty())
                .map(|owner| format!("{owner:?}").to_lowercase());
            owners.chain(devices).map(|owner| (owner, property.name))
        });
    for (owner, name) in rows.chain(
        setwright_plan::COMPOUNDS
            .iter()
            .map(|(owner, name)| (format!("{owner:?}").to_lowercase(), *name)),
    ) {
        match groups.iter_mut().find(|(other, _)| *other == owner) {
            Some((_, names)) => names.push(name),
            None => groups.push((owner, vec![name])),
        }
    }
    lines.extend(groups.iter().map(|(owner, names)| format!("{owner}: {}", names.join(", "))));
    lines.push("Forms: input, output and sidechain take a track or an entry of Live's menu; split a song position (bar 35); loop_range and start_marker the clip's own bars; variation store, randomize, 2 or delete 2; warp_markers `beat 1 = 0 s; beat 9 = 3.9 s`; slices `0 s; 0.25 s`; modulation `LFO 1 > Osc 1 Pos = 40%`.".to_owned());
    lines.join("\n")
}

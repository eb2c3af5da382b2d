//! `remember` and `recall_memory`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use setwright_actors::live_bridge::Live;
use setwright_actors::{Edge, memory, saved};
use setwright_journal::questions::GetChange;
use setwright_memory::taste::Taste;
use setwright_memory::{Gap, Memory, Preference, Rules, Technique, matching, of_change, of_set};
use setwright_plan::saved::answering;
use setwright_set::{Code, Refusal, Scope, same_name};

use super::writes::{given, number};
use super::{Access, Answer, Arguments, Context, taste};

const MOST_SHOWN: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub struct Remember {
    /// Default save.
    action: Option<Action>,
    name: Option<String>,
    /// A track (its effects), device or MIDI clip.
    target: Option<String>,
    /// Saves its automation instead.
    parameter: Option<String>,
    /// Or a change, as "c12".
    change: Option<String>,
    /// Notes. Alone, a preference: "never octave jumps".
    text: Option<String>,
    tags: Option<Vec<String>>,
    /// To export to, or import.
    file: Option<String>,
    set_file: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Save,
    Forget,
    Gap,
    Export,
    Import,
}

impl Arguments for Remember {
    const NAME: &'static str = "remember";
    const DESCRIPTION: &'static str = "Save a technique by name, or a preference; the same name with new text edits it. gap notes what you could not do. Acts at once.";
    const ACCESS: Access = Access::MayDestroy;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let edge = &context.edge;
        let [name, text, file] =
            [&self.name, &self.text, &self.file].map(|it| given(it).map(|it| it.trim().to_owned()));
        let needs = |what: &str| Refusal::invalid(format!("this action needs `{what}`"));
        let done = |line: String| Answer::done(vec![line.clone()], json!({"message": line}));
        match self.action.unwrap_or(Action::Save) {
            Action::Save if given(&self.target).or(given(&self.change)).is_some() => {
                self.save(edge, name.ok_or_else(|| needs("name"))?, text).await
            }
            Action::Save => edit(edge, name, text, self.tags).await,
            Action::Forget => {
                let name = name.or(text).ok_or_else(|| needs("name"))?;
                Ok(done(format!(
                    "forgot {}",
                    edge.memory("forget", move |memory| memory.forget(&name)).await?
                )))
            }
            Action::Gap => {
                let text = text.ok_or_else(|| needs("text"))?;
                note_gap(edge, None, text)
                    .await
                    .map(|()| done("noted in the log of gaps".to_owned()))
            }
            Action::Export => {
                let path = path(file.ok_or_else(|| needs("file"))?)?;
                let export = move |all: &mut Memory| {
                    memory::export(all, &path)?;
                    Ok(format!(
                        "exported {} techniques and {} preferences to {}",
                        all.techniques.len(),
                        all.preferences.len(),
                        path.display()
                    ))
                };
                edge.memory("export", export).await.map(done)
            }
            Action::Import => {
                let path = path(file.ok_or_else(|| needs("file"))?)?;
                let [techniques, preferences] =
                    edge.memory("import", move |all| all.import(memory::import(&path)?)).await?;
                Ok(done(format!(
                    "imported {techniques} techniques and {preferences} preferences that were not here; nothing was replaced"
                )))
            }
        }
    }
}

impl Remember {
    async fn save(
        &self,
        edge: &Edge,
        name: String,
        notes: Option<String>,
    ) -> Result<Answer, Refusal> {
        let parameter = given(&self.parameter);
        let (origin, (parts, lost)) =
            match (given(&self.target), given(&self.change), given(&self.set_file)) {
                (None, Some(id), None) => {
                    let missing = || {
                        Refusal::new(Code::NotFound, format!("there is no change {id}"))
                            .then("list_changes shows the ids.")
                    };
                    let change = edge
                        .journal(GetChange(number(&id, 'c', "change")?))
                        .await?
                        .ok_or_else(missing)?;
                    (
                        format!("change {id}"),
                        of_change(&change.tool, &change.effects, &change.receipt.edits)?,
                    )
                }
                (Some(target), None, Some(file)) => {
                    let captured = answering(&saved::read(edge, &file).await?.set, |it| {
                        of_set(it, &target, parameter.as_deref())
                    })?;
                    (format!("{target} in {file}"), captured)
                }
                (Some(target), None, None) => {
                    let mut scope = Scope::default();
                    scope.expect(&target, true);
                    let (captured, _) = Live(edge)
                        .read_for(scope, |now, found| {
                            let context = setwright_plan::Context {
                                set: &now.set,
                                version: now.identity.live,
                                id_prefix: "",
                                found,
                            };
                            of_set(&context, &target, parameter.as_deref())
                        })
                        .await?;
                    (target, captured)
                }
                _ => return Err(Refusal::invalid("give either `target` or `change`")),
            };
        if parts.is_empty() {
            return Err(Refusal::unsupported(format!(
                "nothing of it can be saved: {}",
                lost.join("; ")
            ))
            .then("Save it as a preset in Live."));
        }
        let technique = Technique {
            name,
            notes: notes.unwrap_or_default(),
            tags: self.tags.clone().unwrap_or_default(),
            origin,
            parts,
        };
        let mut lines = vec![format!("saved {}", line(&technique))];
        lines.extend(lost.iter().map(|what| format!("not saved: {what}")));
        lines.push("apply_plan with `technique` and a `target` replays it.".to_owned());
        let answer =
            Answer::done(lines, json!({"technique": entry(&technique), "not_saved": lost}));
        edge.memory("save a technique", move |memory| memory.save(technique)).await.map(|()| answer)
    }
}

/// A technique's notes and tags, or else a preference.
async fn edit(
    edge: &Edge,
    name: Option<String>,
    text: Option<String>,
    tags: Option<Vec<String>>,
) -> Result<Answer, Refusal> {
    let edit = move |memory: &mut Memory| match (name, text) {
        (Some(name), text)
            if memory.technique(&name).is_ok() && (text.is_some() || tags.is_some()) =>
        {
            let edited = memory.annotate(&name, text, tags)?;
            Ok(Answer::done(
                vec![format!("edited {}", line(&edited))],
                json!({"technique": entry(&edited)}),
            ))
        }
        (name, Some(text)) => {
            let saved = memory.prefer(name, text)?;
            Ok(Answer::done(
                vec![format!("saved {}", preference(&saved))],
                json!({"preference": saved, "force": saved.force()}),
            ))
        }
        _ => Err(Refusal::invalid("there is nothing to remember")
            .then("Give a preference as `text`, or a `name` with a `target` or a `change`.")),
    };
    edge.memory("edit", edit).await
}

fn path(file: String) -> Result<PathBuf, Refusal> {
    Some(PathBuf::from(file)).filter(|path| path.is_absolute()).ok_or_else(|| {
        Refusal::invalid("`file` must be a full path").then("Give it like ~/memory.json.")
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct RecallMemory {
    /// Loose words; or preferences, taste or gaps. Default all.
    query: Option<String>,
    /// The least used first, and taste left out.
    fresh: Option<bool>,
    #[expect(dead_code, reason = "the front serves pages before a tool runs")]
    cursor: Option<String>,
}

impl Arguments for RecallMemory {
    const NAME: &'static str = "recall_memory";
    const DESCRIPTION: &'static str = "Saved techniques, the producer's preferences, what they tend to keep, and what could not be done.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let (edge, query, is_fresh) = (&context.edge, given(&self.query), self.fresh == Some(true));
        let taste = taste::learn(edge).await;
        let shelves = ["techniques", "preferences", "taste", "gaps"];
        let shelf =
            shelves.into_iter().find(|it| query.as_ref().is_some_and(|query| same_name(query, it)));
        let (words, most) = (
            query.filter(|_| shelf.is_none()),
            if shelf.is_some() { usize::MAX } else { MOST_SHOWN },
        );
        let recall = move |memory: &mut Memory| {
            let weigh = |own: &str, text: String| match &words {
                _ if shelf.is_some_and(|it| it != own) => None,
                Some(words) => matching(words, &text).map(|it| it.weight),
                None => Some(0.0),
            };
            let mut techniques: Vec<&Technique> = memory.techniques.iter().rev().collect();
            taste.order(&mut techniques, is_fresh, |it| it.subject());
            let techniques = best(techniques, most, |it| {
                weigh("techniques", format!("{} {}", line(it), it.origin))
            });
            // They bind whatever is asked for, so a search never hides them.
            let preferences: Vec<&Preference> = memory
                .preferences
                .iter()
                .filter(|_| shelf.is_none_or(|it| it == "preferences"))
                .collect();
            let tastes = best(taste.0.iter().filter(|_| !is_fresh).collect(), most, |it| {
                weigh("taste", it.0.clone())
            });
            let gaps = best(
                memory.gaps.iter().rev().collect(),
                most.min(if shelf.is_some() { most } else { 5 }),
                |it| weigh("gaps", it.text.clone()),
            );
            Ok(recalled(
                &techniques,
                &preferences,
                &tastes.iter().map(|it| it.0.as_str()).collect::<Vec<_>>(),
                &gaps,
                (!is_fresh).then_some(&taste),
                &memory.set_aside,
            ))
        };
        edge.memory("recall", recall).await
    }
}

fn best<T>(items: Vec<T>, most: usize, weigh: impl Fn(&T) -> Option<f64>) -> Vec<T> {
    let mut weighed: Vec<(f64, T)> =
        items.into_iter().filter_map(|item| Some((weigh(&item)?, item))).collect();
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    weighed.into_iter().take(most).map(|(_, item)| item).collect()
}

fn recalled(
    techniques: &[&Technique],
    preferences: &[&Preference],
    subjects: &[&str],
    gaps: &[&Gap],
    taste: Option<&Taste>,
    set_aside: &[String],
) -> Answer {
    let explained = |subject: &str| taste.and_then(|taste| taste.explain(subject));
    let mut lines = vec![format!(
        "techniques={} preferences={} tastes={} gaps={} data_source=archive",
        techniques.len(),
        preferences.len(),
        subjects.len(),
        gaps.len()
    )];
    lines.extend(set_aside.iter().map(|it| format!("warning: a damaged memory file was set aside as {it}; mend it, and import it with remember")));
    lines.extend(techniques.iter().map(|it| {
        line(it) + &explained(&it.subject()).map_or(String::new(), |counts| format!(" ({counts})"))
    }));
    lines.extend(preferences.iter().map(|it| preference(it)));
    lines.extend(
        subjects
            .iter()
            .filter_map(|subject| Some(format!("taste: {subject}: {}", explained(subject)?))),
    );
    lines.extend(
        taste
            .filter(|taste| taste.0.is_empty())
            .map(|_| "taste is neutral: no move, fix or technique has an outcome yet".to_owned()),
    );
    lines.extend(gaps.iter().map(|it| {
        format!(
            "gap, {} times, from {}: {}",
            it.count,
            it.tool.as_deref().unwrap_or("the agent"),
            it.text
        )
    }));
    let tallies = subjects.iter().filter_map(|it| Some((it, taste?.0.get(*it)?)));
    let json = json!({
        "techniques": techniques.iter().map(|it| entry(it)).collect::<Vec<_>>(),
        "preferences": preferences,
        "taste": tallies.map(|(subject, tally)| json!({"subject": subject, "counts": tally, "leaning": tally.leaning()})).collect::<Vec<_>>(),
        "gaps": gaps, "set_aside": set_aside, "data_source": "archive",
    });
    Answer::done(lines, json)
}

fn line(technique: &Technique) -> String {
    let Technique { name, notes, tags, .. } = technique;
    let tags = if tags.is_empty() { String::new() } else { format!(" [{}]", tags.join(", ")) };
    let notes = if notes.is_empty() { String::new() } else { format!(". {notes:?}") };
    format!("{} {name:?}{tags}: {}{notes}", technique.kind(), technique.summary())
}

fn entry(it: &Technique) -> serde_json::Value {
    json!({"name": it.name, "kind": it.kind(), "summary": it.summary(), "notes": it.notes, "tags": it.tags, "origin": it.origin})
}

fn preference(it: &Preference) -> String {
    let label = if it.name.starts_with("preference") {
        it.name.clone()
    } else {
        format!("preference {:?}", it.name)
    };
    format!("{label}: {:?} ({})", it.text, it.force())
}

/// Work goes on without them if the memory cannot be read.
pub async fn rules(edge: &Edge) -> Rules {
    let rules = edge.memory("the preferences", |memory| Ok(Rules::of(&memory.preferences))).await;
    rules.unwrap_or_else(|refusal| Rules {
        texts: vec![format!("not known, as {refusal}")],
        ..Rules::default()
    })
}

pub async fn note_gap(edge: &Edge, tool: Option<String>, text: String) -> Result<(), Refusal> {
    let note = move |memory: &mut Memory| {
        memory.note_gap(tool, &text);
        Ok(())
    };
    edge.memory("note a gap", note).await
}

//! The table of tools. Every listing, and every way in, goes through it.

mod answer;
mod api;
mod archive;
mod arguments;
mod arrangement;
mod automation;
mod chain;
pub mod compare;
mod compose;
pub mod critique;
mod experiment;
mod export;
pub mod guide;
mod history;
mod listen;
mod loading;
mod look;
mod manage;
pub mod measure;
mod memory;
mod midi;
mod moves;
mod playback;
mod read;
#[cfg(test)]
mod reference;
mod reshape;
mod rigs;
mod sounds;
mod status;
mod steps;
mod taste;
mod theory;
mod views;
mod writes;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use setwright_actors::Edge;
use setwright_actors::bus::Gauge;
use setwright_set::{Code, Refusal};

pub use answer::{Answer, Status};
pub use arguments::{checked, with_absolute_paths};
pub use arrangement::inspect_file;
pub use writes::interrupted;

/// What a tool may use: its edge, and the engine's own figures when there is an engine.
pub struct Context {
    pub edge: Edge,
    pub gauges: Vec<Gauge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Reads,
    /// Changes the set or the transport, and destroys nothing.
    Adds,
    MayDestroy,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub access: Access,
    pub schema: fn() -> Value,
    run: fn(&Context, Value) -> LocalBoxFuture<'_, Result<Answer, Refusal>>,
}

/// A tool is its arguments: the type's fields give the schema.
trait Arguments: DeserializeOwned + JsonSchema + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const ACCESS: Access;

    async fn run(self, context: &Context) -> Result<Answer, Refusal>;
}

pub const TOOLS: &[Tool] = &[
    tool::<status::GetStatus>(),
    tool::<read::ReadSet>(),
    tool::<history::ListChanges>(),
    tool::<critique::CritiqueSet>(),
    tool::<sounds::FindSounds>(),
    tool::<archive::AskArchive>(),
    tool::<measure::MeasureAudio>(),
    tool::<memory::RecallMemory>(),
    tool::<guide::ReadGuide>(),
    tool::<writes::CreateObjects>(),
    tool::<writes::SetValues>(),
    tool::<writes::CopyObjects>(),
    tool::<writes::DeleteObjects>(),
    tool::<writes::WriteNotes>(),
    tool::<reshape::ReshapeNotes>(),
    tool::<compose::ComposePart>(),
    tool::<sounds::LoadSound>(),
    tool::<automation::WriteAutomation>(),
    tool::<compose::ArrangeSong>(),
    tool::<steps::ApplyPlan>(),
    tool::<writes::RevertChange>(),
    tool::<experiment::RunExperiment>(),
    tool::<export::ExportFiles>(),
    tool::<api::CallApi>(),
    tool::<playback::ControlPlayback>(),
    tool::<listen::Listen>(),
    tool::<memory::Remember>(),
    tool::<manage::ManageEngine>(),
];

const fn tool<A: Arguments>() -> Tool {
    Tool {
        name: A::NAME,
        description: A::DESCRIPTION,
        access: A::ACCESS,
        schema: arguments::schema::<A>,
        run: |context, arguments| {
            async move { arguments::parse::<A>(arguments)?.run(context).await }.boxed_local()
        },
    }
}

pub fn find(name: &str) -> Result<&'static Tool, Refusal> {
    let unknown = || {
        Refusal::not_found(
            format!("there is no tool `{name}`"),
            name,
            TOOLS.iter().map(|tool| tool.name),
        )
    };
    TOOLS
        .iter()
        .find(|tool| tool.name == name)
        .ok_or_else(|| setwright_set::beyond_the_api(name).unwrap_or_else(unknown))
}

pub async fn call(context: &Context, name: &str, arguments: Value) -> Answer {
    let answer = match find(name) {
        Ok(tool) => (tool.run)(context, arguments).await,
        Err(refusal) => Err(refusal),
    };
    let answer = answer.unwrap_or_else(Answer::from);
    if answer.json["outcome"]["code"] == Code::Unsupported.to_string() {
        let message = answer.json["message"].as_str().unwrap_or_default().to_owned();
        // The refusal is worth more than its entry in the log.
        let _ =
            memory::note_gap(&context.edge, Some(name.chars().take(80).collect()), message).await;
    }
    answer
}

/// Whether the call could change Live, so that losing track of it leaves the outcome unknown.
pub fn may_write(name: &str, arguments: &Value) -> bool {
    let Ok(tool) = find(name) else { return false };
    let Ok(arguments) = checked(tool, arguments.clone()) else { return false };
    let applies_unasked = [
        playback::ControlPlayback::NAME,
        listen::Listen::NAME,
        experiment::RunExperiment::NAME,
        memory::Remember::NAME,
    ]
    .contains(&name)
        || arguments.get("plan").is_some();
    tool.access != Access::Reads
        // A pack appears whole or not at all, and asking for it again is harmless.
        && name != export::ExportFiles::NAME
        && arguments.get("apply").map_or(applies_unasked, |apply| *apply == true)
}

/// Whether it takes a URL, and so may reach beyond this computer.
pub fn may_download(name: &str) -> bool {
    [measure::MeasureAudio::NAME, export::ExportFiles::NAME].contains(&name)
}

pub fn takes_cursor(name: &str) -> bool {
    find(name).is_ok_and(|tool| (tool.schema)()["properties"].get("cursor").is_some())
}

/// The handle that this call asks after. The engine answers that itself.
pub fn followed_job(name: &str, arguments: &Value) -> Option<String> {
    let asked = (name == status::GetStatus::NAME).then(|| arguments::parse(arguments.clone()));
    asked?.ok().and_then(|status: status::GetStatus| writes::given(&status.job))
}

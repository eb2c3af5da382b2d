//! MCP on standard input and output. The tool list comes from here at once; calls go to the engine.

mod prompts;
mod stdio;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, ServerCapabilities,
    ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, serve_directly};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use setwright_set::{Code, Refusal};
use tokio::sync::{mpsc, watch};

use crate::engine::Client;
use crate::standin::StandIn;
use crate::tools::{self, Access, Answer, Status, TOOLS, Tool, guide};

const GUIDE_URI: &str = "setwright://guide/";

const INSTRUCTIONS: &str = "Works in the producer's Ableton Live set. Start with read_set or critique_set. \
A write is a preview unless apply is true, is read back from Live, and can be taken back with revert_change. \
`set_file` works on a saved set instead. A unique `key` makes repeating a write harmless, and `cursor` continues a long reply. \
On NEEDS_CONFIRMATION ask the producer before apply_plan. Never repeat a write whose outcome is indeterminate: see list_changes. \
Numbers count from 1 and carry their label (track 3, scene 2, bar 33); values carry units (-6 dB, 250 Hz).";

/// What `--small` lists: enough to read, edit and take back. The others can still be called.
const FOR_SMALL_MODELS: &[&str] = &[
    "get_status",
    "read_set",
    "list_changes",
    "critique_set",
    "find_sounds",
    "create_objects",
    "set_values",
    "copy_objects",
    "delete_objects",
    "write_notes",
    "load_sound",
    "apply_plan",
    "revert_change",
    "control_playback",
];

/// The stand-in, or why it did not start; nothing while it is starting.
type Started = Option<Arc<io::Result<StandIn>>>;

struct Server {
    engine: Client,
    standin: Option<watch::Receiver<Started>>,
    is_small: bool,
}

/// With `standin`, a stand-in Live is started too, on that set or the default one.
pub async fn serve(home: &Path, standin: Option<Option<PathBuf>>, is_small: bool) {
    let standin = standin.map(|set| {
        let (started, waiting) = watch::channel(None);
        let home = home.to_owned();
        std::thread::spawn(move || {
            started.send(Some(Arc::new(StandIn::start(&home, set.as_deref()))))
        });
        waiting
    });
    let (transport, written) = stdio::transport();
    let server = Server { engine: Client::for_an_agent(home), standin, is_small };
    // Without rmcp's handshake, which ends the server on a first message that it does not expect.
    let _ = serve_directly(server, transport, None).waiting().await;
    let _ = written.await;
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_resources()
                .enable_prompts()
                .build(),
        )
        .with_server_info(Implementation::new("setwright", env!("CARGO_PKG_VERSION")))
        .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let is_listed = |tool: &&Tool| !self.is_small || FOR_SMALL_MODELS.contains(&tool.name);
        Ok(ListToolsResult::with_all_items(TOOLS.iter().filter(is_listed).map(listing).collect()))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let given = |name: &str| Some(request.arguments.as_ref()?.get(name)?.as_str()?.to_owned());
        let unknown = || {
            ErrorData::invalid_params("there is no such prompt; prompts/list has them all", None)
        };
        Ok(GetPromptResult::new(vec![prompts::get(&request.name, given).ok_or_else(unknown)?])
            .into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resource = |(name, summary): (&str, &str)| {
            Resource::new(format!("{GUIDE_URI}{}", name.replace(' ', "-")), name)
                .with_description(summary)
                .with_mime_type("text/markdown")
        };
        Ok(ListResourcesResult::with_all_items(guide::topics().map(resource).collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let text = request
            .uri
            .strip_prefix(GUIDE_URI)
            .and_then(|name| guide::topic(&name.replace('-', " ")));
        let text = text.ok_or_else(|| {
            ErrorData::resource_not_found(
                "there is no such guide; resources/list has them all",
                None,
            )
        })?;
        Ok(ReadResourceResult::new(vec![ResourceContents::text(text, request.uri)]).into())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (progress, mut stages) = mpsc::channel(16);
        let call = async move {
            self.await_standin().await?;
            let arguments = Value::Object(request.arguments.unwrap_or_default());
            // The engine logs what Live cannot do.
            if let Err(refusal) = tools::find(&request.name)
                && refusal.code != Code::Unsupported
            {
                return Err(refusal);
            }
            Ok(self
                .engine
                .call(&request.name, arguments, |stage| drop(progress.try_send(stage)))
                .await)
        };
        let report = async {
            let mut count = 0.0;
            while let Some(stage) = stages.recv().await {
                count += 1.0;
                if let Some(token) = context.meta.get_progress_token() {
                    let _ = context
                        .peer
                        .notify_progress(
                            ProgressNotificationParam::new(token, count).with_message(stage),
                        )
                        .await;
                }
            }
        };
        let answer: Result<Answer, Refusal> = tokio::select! {
            (answer, ()) = async { tokio::join!(call, report) } => answer,
            () = context.ct.cancelled() => Err(Refusal::new(Code::Cancelled, "the call was cancelled")),
        };
        let Answer { status, text, picture, .. } = answer.unwrap_or_else(Answer::from);
        let png = picture.and_then(|picture| picture.png());
        let mut content = vec![ContentBlock::text(text)];
        content
            .extend(png.map(|png| ContentBlock::image(BASE64_STANDARD.encode(png), "image/png")));
        Ok(if status == Status::Done {
            CallToolResult::success(content)
        } else {
            CallToolResult::error(content)
        }
        .into())
    }
}

impl Server {
    async fn await_standin(&self) -> Result<(), Refusal> {
        let Some(mut standin) = self.standin.clone() else { return Ok(()) };
        let started =
            standin.wait_for(Option::is_some).await.ok().and_then(|started| started.clone());
        match started.as_deref() {
            Some(Err(error)) => Err(Refusal::new(Code::NoState, error.to_string())
                .then("Run `setwright standin` with the same set to see the cause.")),
            _ => Ok(()),
        }
    }
}

fn listing(tool: &Tool) -> rmcp::model::Tool {
    let reads = tool.access == Access::Reads;
    let annotations = ToolAnnotations::new()
        .read_only(reads)
        .destructive(tool.access == Access::MayDestroy)
        .idempotent(reads)
        .open_world(tools::may_download(tool.name));
    let schema = (tool.schema)().as_object().cloned().unwrap_or_default();
    rmcp::model::Tool::new(tool.name, tool.description, schema).with_annotations(annotations)
}

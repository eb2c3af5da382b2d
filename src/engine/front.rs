//! The front actor: runs the tool calls of every MCP client and of the command line.

use std::cell::RefCell;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde_json::{Value, json};
use setwright_actors::bus::{Serve, Service};
use setwright_journal::events::EventKind;

use super::pages::Pages;
use crate::tools::{self, Answer, Context};

#[derive(Default)]
pub struct Front {
    pages: Rc<RefCell<Pages>>,
}

pub struct Call {
    pub context: Context,
    pub tool: String,
    pub arguments: Value,
}

impl Service for Front {
    const NAME: &'static str = "McpFront";
    const CAPACITY: usize = 48;
    const IS_SERIAL: bool = false;
}

impl Serve<Call> for Front {
    type Reply = Answer;

    fn serve(
        &mut self,
        Call { context, tool, arguments }: Call,
    ) -> LocalBoxFuture<'static, Answer> {
        let pages = Rc::clone(&self.pages);
        async move {
            let cursor = arguments
                .get("cursor")
                .and_then(Value::as_str)
                .filter(|cursor| !cursor.trim().is_empty() && tools::takes_cursor(&tool));
            if let Some(cursor) = cursor {
                return pages.borrow().continued(cursor).unwrap_or_else(Answer::from);
            }
            let request = json!({"tool": tool, "arguments": arguments});
            context.edge.record(EventKind::Call, &request, &()).await;
            let answer = run_call(&context, &request).await;
            context.edge.record(EventKind::Result, &Value::Null, &json!(answer)).await;
            pages.borrow_mut().first(answer)
        }
        .boxed_local()
    }
}

/// Runs a call in the form in which it is recorded.
pub async fn run_call(context: &Context, request: &Value) -> Answer {
    tools::call(context, request["tool"].as_str().unwrap_or_default(), request["arguments"].clone())
        .await
}

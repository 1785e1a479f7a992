//! The one way that every tool call goes: order, record, resolve to an action, authorise, run, add news.

mod action;
mod authorise;
mod context;
mod record;

use std::{any::Any, sync::Arc};

use futures_util::future::BoxFuture;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

pub use self::{
    action::Action,
    context::CallContext,
    record::{Findings, Recording},
};
use super::{Result, Tool, arguments};
use crate::{actors::Hub, caller::Caller, command::CommandResult, error::Error};

/// Takes the call's place in the order before it returns. The rest happens as the future is polled.
pub(super) fn start<T: Tool>(
    hub: Hub,
    caller: Caller,
    name: &'static str,
    given: JsonObject,
    findings: Arc<Findings>,
) -> BoxFuture<'static, Result<Value>> {
    let queued =
        arguments::parse::<T>(given).map(|tool| (CallContext::queue(hub, caller, name, tool.slot(), findings), tool));
    Box::pin(async move {
        let (mut call, mut tool) = queued?;
        match call.wait_for_turn(tool.time_limit()).await {
            Err(Error::Busy(_)) if tool.has_fallback() => {}
            turn => turn?,
        }
        let action = tool.resolve(&call).await?;
        call.findings.note_action(&action);
        authorise::authorise(&action, &call).await?;
        let before = call.findings.look_before(&action, &call.hub).await;
        let mut output = tool.run(&call).await?;
        call.findings.look_after(before).await;
        add_news(&mut output, &call).await?;
        Ok(json!(output))
    })
}

/// A command's result also tells what has happened unasked since the last one.
async fn add_news(output: &mut (dyn Any + Send), call: &CallContext) -> Result<()> {
    if let Some(result) = output.downcast_mut::<CommandResult>() {
        *result = call.hub.add_news(std::mem::take(result)).await?;
    }
    Ok(())
}

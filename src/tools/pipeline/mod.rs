//! The one way that every tool call goes: order, record, resolve to an action, authorise, get approval, run, add news,
//! mask.

mod action;
mod any_tool;
mod approval;
mod authorise;
mod context;
mod mask;
mod owner_token;
mod record;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use self::any_tool::{AnyTool, Output};
pub(super) use self::any_tool::{Parse, parse};
pub use self::{
    action::{Action, FileChange, RunDetails},
    approval::InnerShell,
    context::CallContext,
    mask::mask_arguments,
    record::{Findings, Recording},
};
use super::{Entry, Refusal, Result};
use crate::{actors::Hub, caller::Caller, error::Error};

/// Takes the call's place in the order before it returns. The rest happens as the future is polled.
pub(super) fn start(
    hub: Hub,
    caller: Caller,
    &Entry { name, parse, .. }: &Entry,
    given: JsonObject,
    findings: Arc<Findings>,
) -> BoxFuture<'static, Result<Value>> {
    let hub_of_ai = caller.is_ai().then(|| hub.clone());
    let parsed = mask::refuse_placeholders(&given, &hub.config.secrets).and_then(|()| parse(given));
    let queued = parsed.map(|tool| (CallContext::queue(hub, caller, name, tool.slot(), findings), tool));
    let answer = async move {
        let (call, mut tool) = queued?;
        if let Some(result) = approval::withdraw_if_asked(&call).await? {
            return Ok(result);
        }
        match call.wait_for_turn(tool.time_limit()).await {
            Err(Error::Busy(_)) if tool.has_fallback() => {}
            turn => turn?,
        }
        let action = tool.resolve(&call).await?;
        mask::check_action(&action, &call.hub.config.secrets)?;
        call.findings.note_action(&action);
        authorise::authorise(&action, &call).await?;
        approval::run_if_allowed(name, tool, action, call).await
    };
    Box::pin(async move {
        let mut answer = answer.await;
        if let Some(hub) = hub_of_ai {
            let (Ok(result) | Err(Refusal(result))) = &mut answer;
            owner_token::remove(result, &hub).await;
            mask::mask_result(result, &hub.config.secrets);
        }
        answer
    })
}

/// A command's result also tells what has happened unasked since the last one.
async fn run(tool: Box<dyn AnyTool>, action: &Action, call: &CallContext) -> Result<Value> {
    Ok(match run_and_record(tool, action, call).await? {
        Output::Command(result) => json!(call.hub.add_news(*result).await?),
        Output::Other(result) => result,
    })
}

async fn run_and_record(tool: Box<dyn AnyTool>, action: &Action, call: &CallContext) -> Result<Output> {
    let before = call.findings.look_before(action, &call.hub).await;
    let output = tool.run(call).await?;
    call.findings.look_after(before).await;
    Ok(output)
}

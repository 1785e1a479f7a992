//! The owner's tools for approvals, which the page and the `mcp` process call. The AI is refused them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CallContext, Result, Tool};
use crate::{
    approvals::{Answer, Approvals, Mode, Overview},
    error::Error,
};

fn approvals(call: &CallContext) -> Result<&Approvals> {
    match call.caller.is_ai() {
        true => Err(Error::Refused("only the owner can use this tool".into()).into()),
        false => Ok(&call.hub.approvals),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetApprovals {}

impl Tool for GetApprovals {
    type Output = Overview;

    async fn run(self, call: &CallContext) -> Result<Overview> {
        Ok(approvals(call)?.overview().await?)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetApprovalMode {
    mode: Mode,
}

impl Tool for SetApprovalMode {
    type Output = Overview;

    async fn run(self, call: &CallContext) -> Result<Overview> {
        Ok(approvals(call)?.set_mode(self.mode).await?)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForgetApprovalRule {
    rule: String,
}

impl Tool for ForgetApprovalRule {
    type Output = Overview;

    async fn run(self, call: &CallContext) -> Result<Overview> {
        Ok(approvals(call)?.forget(self.rule).await?)
    }
}

/// Waits until a client's requests are not those that are `known`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WatchApprovals {
    client_id: String,
    known: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Requests {
    requests: Vec<Value>,
}

impl Tool for WatchApprovals {
    type Output = Requests;

    async fn run(self, call: &CallContext) -> Result<Requests> {
        let requests = approvals(call)?.requests_after(&self.client_id, &self.known).await?;
        Ok(Requests { requests: requests.iter().map(|request| json!(**request)).collect() })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Answered {
    was_waiting: bool,
}

impl Tool for Answer {
    type Output = Answered;

    async fn run(self, call: &CallContext) -> Result<Answered> {
        Ok(Answered { was_waiting: approvals(call)?.answer(self).await?.is_none() })
    }
}

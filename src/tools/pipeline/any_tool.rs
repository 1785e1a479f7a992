//! A [`Tool`] of any type, so that the pipeline is compiled once, and not once for each tool.

use std::{any::Any, time::Duration};

use futures_util::future::BoxFuture;
use rmcp::model::JsonObject;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Action, CallContext};
use crate::{
    command::CommandResult,
    order::Slot,
    tools::{Result, Tool, arguments},
};

pub type Parse = fn(JsonObject) -> anyhow::Result<Box<dyn AnyTool>>;

pub fn parse<T: Tool>(given: JsonObject) -> anyhow::Result<Box<dyn AnyTool>> {
    Ok(Box::new(arguments::parse::<T>(given)?))
}

/// The methods are those of [`Tool`].
pub trait AnyTool: Send + Sync {
    fn slot(&self) -> Slot;
    fn time_limit(&self) -> Option<Duration>;
    fn has_fallback(&self) -> bool;
    fn resolve<'a>(&'a mut self, call: &'a CallContext) -> BoxFuture<'a, Result<Action>>;
    fn run(self: Box<Self>, call: &CallContext) -> BoxFuture<'_, Result<Output>>;
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Output {
    /// Kept apart, since it is given the news.
    Command(Box<CommandResult>),
    Other(Value),
}

impl<T: Tool> AnyTool for T {
    fn slot(&self) -> Slot {
        Tool::slot(self)
    }

    fn time_limit(&self) -> Option<Duration> {
        Tool::time_limit(self)
    }

    fn has_fallback(&self) -> bool {
        Tool::has_fallback(self)
    }

    fn resolve<'a>(&'a mut self, call: &'a CallContext) -> BoxFuture<'a, Result<Action>> {
        Box::pin(Tool::resolve(self, call))
    }

    fn run(self: Box<Self>, call: &CallContext) -> BoxFuture<'_, Result<Output>> {
        Box::pin(async move {
            let mut output = Tool::run(*self, call).await?;
            Ok(match (&mut output as &mut dyn Any).downcast_mut::<CommandResult>() {
                Some(result) => Output::Command(Box::new(std::mem::take(result))),
                None => Output::Other(json!(output)),
            })
        })
    }
}

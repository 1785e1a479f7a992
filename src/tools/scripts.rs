//! The script library.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, CallContext, InnerTarget, Kind, Result, RunDetails, Slot, Tool, arguments::Seconds};
use crate::{
    command::{CommandResult, Request, Wait},
    id::SessionName,
    shell::plain_script,
    store::Script,
};

const SCRIPT_TIMEOUT: Duration = Duration::from_secs(120);

/// Save a script, in the shell's own language, for run_script. It lasts across restarts, and replaces one of the same name.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveScript {
    name: String,
    content: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    saved: String,
}

impl Tool for SaveScript {
    type Output = Saved;

    fn slot(&self) -> Slot {
        Slot::anywhere(Kind::Store)
    }

    async fn resolve(&mut self, call: &CallContext) -> Result<Action> {
        call.hub.config.secrets.refuse_secret(&self.content)?;
        Ok(Action::Manage)
    }

    async fn run(self, call: &CallContext) -> Result<Saved> {
        Ok(call
            .hub
            .store(move |store| store.save_script(&self.name, &self.content).map(|()| Saved { saved: self.name }))
            .await?)
    }
}

/// List the saved scripts, 200 at a time, or get one with its content.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListScripts {
    name: Option<String>,
    /// Text within the name
    query: Option<String>,
    offset: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Scripts {
    scripts: Vec<Script>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u32>,
}

impl Tool for ListScripts {
    type Output = Scripts;

    async fn run(self, call: &CallContext) -> Result<Scripts> {
        let Self { name, query, offset } = self;
        let page = call.hub.store(move |store| match name {
            Some(name) => Ok((vec![store.script(&name)?], None)),
            None => store.scripts(&query.unwrap_or_default(), offset.unwrap_or(0)),
        });
        let (scripts, next_offset) = page.await?;
        Ok(Scripts { scripts, next_offset })
    }
}

/// Run a saved script in the terminal. The result is like execute_command's.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunScript {
    name: String,
    /// Seconds to wait (120)
    timeout: Option<Seconds>,
    /// Positional, passed as plain text
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    session: SessionName,
    /// In the shell that the running command opened
    #[serde(default)]
    inside: bool,
    #[serde(skip)]
    target: Option<InnerTarget>,
    /// The script's text as `resolve` found it.
    #[serde(skip)]
    content: Arc<str>,
}

impl Tool for RunScript {
    type Output = CommandResult;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Command, &self.session)
    }

    fn time_limit(&self) -> Option<Duration> {
        self.timeout.map(|seconds| seconds.0)
    }

    async fn resolve(&mut self, call: &CallContext) -> Result<Action> {
        let name = self.name.clone();
        self.content = call.hub.store(move |store| store.script(&name)).await?.content.unwrap_or_default().into();
        self.target = InnerTarget::find(self.inside, &self.session, call).await?;
        let shell = call.hub.shell_of(&self.session).await?;
        let details =
            RunDetails { in_new_shell: shell.is_posix(), script_arguments: self.args.clone(), ..RunDetails::default() };
        Ok(Action::Run { session: Some(self.session.clone()), shell, text: self.content.clone(), details })
    }

    async fn run(self, call: &CallContext) -> Result<CommandResult> {
        let session = call.hub.session_or_new(self.session).await?;
        let request = match self.target {
            Some(target) => {
                let inner = target.enter().await?;
                let text = inner.shell.dialect.script(&plain_script(&self.content), &self.args);
                let label = format!("# the script {} {}", self.name, self.args.join(" "));
                inner.direct(Request::new(label.trim_end()), &Request::checked(&text)?.command)
            }
            None => {
                let script = Arc::new(session.shell.script(&self.name, &self.content, &self.args)?);
                Request { script: Some(script.clone()), ..Request::checked(&script.command)? }
            }
        };
        call.hub.show_once(&session.name);
        let default_limit = call.hub.client.limits().wait.map_or(SCRIPT_TIMEOUT, |limit| limit.min(SCRIPT_TIMEOUT));
        let wait = Wait::up_to(self.timeout.map_or(default_limit, |seconds| seconds.0));
        let result = call.execute(&session, request, wait).await?;
        let counted = call.hub.store(move |store| store.count_script_use(&self.name));
        // The script has run either way.
        counted.await.unwrap_or_else(|error| tracing::warn!("a script's use was not counted: {error}"));
        Ok(result)
    }
}

/// Delete a saved script.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteScript {
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: String,
}

impl Tool for DeleteScript {
    type Output = Deleted;

    fn slot(&self) -> Slot {
        Slot::anywhere(Kind::Store)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        Ok(Action::Manage)
    }

    async fn run(self, call: &CallContext) -> Result<Deleted> {
        Ok(call
            .hub
            .store(move |store| store.delete_script(&self.name).map(|()| Deleted { deleted: self.name }))
            .await?)
    }
}

//! The script library.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, Tool, arguments::Seconds};
use crate::{
    actors::Hub,
    command::{Call, CommandResult, Request, Wait},
    id::SessionName,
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

    async fn run(self, hub: &Hub) -> Result<Saved> {
        Ok(hub
            .store(move |store| store.save_script(&self.name, &self.content).map(|()| Saved { saved: self.name }))
            .await?)
    }
}

/// List the saved scripts, or get one with its content.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListScripts {
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Scripts {
    scripts: Vec<Script>,
}

impl Tool for ListScripts {
    type Output = Scripts;

    async fn run(self, hub: &Hub) -> Result<Scripts> {
        Ok(Scripts { scripts: hub.store(move |store| store.scripts(self.name.as_deref())).await? })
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
}

impl Tool for RunScript {
    type Output = CommandResult;

    async fn run(self, hub: &Hub) -> Result<CommandResult> {
        let name = self.name.clone();
        let doorway = hub.doorway().await;
        let content = hub.store(move |store| store.use_script(&name)).await?;
        drop(doorway);
        let session = hub.session_or_new(self.session).await?;
        let script = Arc::new(session.shell.script(&self.name, &content, &self.args)?);
        let request = Request { script: Some(script.clone()), ..Request::checked(&script.command)? };
        hub.show_once(&session.name);
        let wait = Wait::up_to(self.timeout.map_or(SCRIPT_TIMEOUT, |seconds| seconds.0));
        Ok(hub.deliver(session.call(Call::Execute(request, wait)).await?).await?)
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

    async fn run(self, hub: &Hub) -> Result<Deleted> {
        Ok(hub.store(move |store| store.delete_script(&self.name).map(|()| Deleted { deleted: self.name })).await?)
    }
}

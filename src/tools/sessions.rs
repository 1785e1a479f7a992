//! Opening, listing and closing sessions.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{anyhow, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, Tool, blocking};
use crate::{
    actors::{Caller, Hub, SessionOptions, SessionRow, Variables},
    command::{Call, Holder},
    error::Error,
    id::SessionName,
    platform::{self, Env},
    shell::Shell,
};

const LINES_IN_ERROR: usize = 10;

/// Start another terminal, which runs beside the others. Only needed to choose its shell, directory or environment:
/// execute_command starts an unknown session by itself.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenSession {
    #[serde(default)]
    session: SessionName,
    /// pwsh, powershell, cmd, bash, zsh, sh, or a path to one
    shell: Option<String>,
    cwd: Option<PathBuf>,
    /// Variables to add, as strings
    #[serde(default)]
    env: BTreeMap<String, String>,
}

impl Tool for OpenSession {
    type Output = SessionRow;

    async fn run(self, hub: &Hub) -> Result<SessionRow> {
        let options = SessionOptions {
            name: Some(self.session),
            shell: self.shell.map(|name| Shell::choose(Some(&name))).transpose()?,
            cwd: Some(hub.config.directory("cwd", self.cwd.as_deref())?),
            variables: Some(Variables::Added(checked_variables(self.env)?)),
        };
        let session = hub.open(options).await?;
        hub.show_once(&session.name);
        if let Err(refusal) = session.call(Call::Start).await {
            // The name is free again for a corrected call, so the error must say what the screen did.
            let printed = session.read_screen(|screen| screen.scrollback(LINES_IN_ERROR)).await?;
            hub.close(Some(session.name)).await?;
            return Err(anyhow!("{refusal}:\n{}", printed.trim()).into());
        }
        Ok(session.describe().await?)
    }
}

fn checked_variables(env: BTreeMap<String, String>) -> anyhow::Result<Env> {
    let check = |(name, value): (String, String)| {
        ensure!(
            !name.is_empty() && !name.contains(['=', '\0']),
            "`env` has the name {name:?}, which no variable can have"
        );
        ensure!(!value.contains('\0'), "`env.{name}` holds a NUL character");
        Ok((name.into(), value.into()))
    };
    env.into_iter().map(check).collect()
}

/// List the open terminals and what each is doing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListSessions {
    /// Add each process's CPU and memory
    #[serde(default)]
    stats: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Sessions {
    sessions: Vec<SessionRow>,
}

impl Tool for ListSessions {
    type Output = Sessions;

    async fn run(self, hub: &Hub) -> Result<Sessions> {
        let (mut sessions, mut trees) = (Vec::new(), Vec::new());
        for session in hub.sessions().await? {
            // One that has just closed is left out.
            let Ok(row) = session.describe().await else { continue };
            sessions.push(row);
            if self.stats {
                trees.push(session.processes().await.unwrap_or_default());
            }
        }
        if self.stats {
            let pids = trees.concat();
            let stats = blocking(move || Ok(platform::process_stats(&pids))).await?;
            for (row, tree) in sessions.iter_mut().zip(trees) {
                row.processes = Some(stats.iter().filter(|process| tree.contains(&process.pid)).cloned().collect());
            }
        }
        Ok(Sessions { sessions })
    }
}

/// Close a terminal, or all of them, and end every process started there.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CloseSession {
    session: Option<SessionName>,
    #[serde(default)]
    all: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Closed {
    closed: Vec<SessionName>,
}

impl Tool for CloseSession {
    type Output = Closed;

    async fn run(self, hub: &Hub) -> Result<Closed> {
        if self.all && self.session.is_some() {
            return Err(anyhow!("give `session` or `all`, not both").into());
        }
        let name = (!self.all).then(|| self.session.unwrap_or_default());
        for session in
            hub.sessions().await?.iter().filter(|session| name.as_ref().is_none_or(|name| session.name == *name))
        {
            if hub.caller == Caller::Ai && session.describe().await.is_ok_and(|row| row.holder == Holder::Person) {
                return Err(Error::Busy(format!(
                    "the person has taken control of `{}`, so nothing was closed",
                    session.name
                ))
                .into());
            }
        }
        Ok(Closed { closed: hub.close(name).await? })
    }
}

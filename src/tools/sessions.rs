//! Opening, listing and closing sessions.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{anyhow, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, CallContext, Kind, Result, Slot, Tool, blocking};
use crate::{
    actors::{SessionOptions, SessionRow},
    command::Call,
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

    fn slot(&self) -> Slot {
        Slot::of(Kind::Command, &self.session)
    }

    async fn resolve(&mut self, call: &CallContext) -> Result<Action> {
        Ok(Action::OpenSession {
            shell: self.shell.as_ref().map(|name| Shell::choose(Some(name))).transpose()?,
            cwd: call.hub.config.directory("cwd", self.cwd.as_deref())?,
            variables: self.env.clone(),
        })
    }

    async fn run(self, call: &CallContext) -> Result<SessionRow> {
        let options = SessionOptions {
            name: Some(self.session),
            shell: self.shell.map(|name| Shell::choose(Some(&name))).transpose()?,
            cwd: Some(call.hub.config.directory("cwd", self.cwd.as_deref())?),
            variables: Some(call.hub.variables().with(checked_variables(self.env)?)),
        };
        let session = call.hub.open(options).await?;
        call.hub.show_once(&session.name);
        if let Err(refusal) = session.call(Call::Start).await {
            // The name is free again for a corrected call, so the error must say what the screen did.
            let printed = session.read_screen(|screen| screen.scrollback(LINES_IN_ERROR)).await?;
            call.hub.close(Some(session.name)).await?;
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

    async fn run(self, call: &CallContext) -> Result<Sessions> {
        let (mut sessions, mut trees) = (Vec::new(), Vec::new());
        for session in call.hub.sessions().await? {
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
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Tool for CloseSession {
    type Output = Closed;

    fn slot(&self) -> Slot {
        Slot { kind: Kind::Reset, session: self.target() }
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        if self.all && self.session.is_some() {
            return Err(anyhow!("give `session` or `all`, not both").into());
        }
        Ok(Action::Control { session: self.target() })
    }

    async fn run(self, call: &CallContext) -> Result<Closed> {
        let notice = call.cut_short_earlier_calls().await?;
        Ok(Closed { closed: call.hub.close(self.target()).await?, notice })
    }
}

impl CloseSession {
    /// `None` for all.
    fn target(&self) -> Option<SessionName> {
        (!self.all).then(|| self.session.clone().unwrap_or_default())
    }
}

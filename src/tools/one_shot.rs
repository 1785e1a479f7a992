//! Work that needs no terminal.

use std::path::PathBuf;

use anyhow::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Result, Tool,
    arguments::{Seconds, check_size},
    blocking,
};
use crate::{
    actors::{Hub, OneShot},
    atomic_file,
    command::Request,
    config::expand_tilde,
    id::{CommandId, SessionName},
    platform,
    shell::{Shell, WorkingState},
};

/// Run a command in a fresh process with no terminal and empty input, unseen by the user. Nothing carries over, and
/// nothing that it starts outlives it. stdout and stderr come apart and verbatim; past 500 lines, the first and last 250.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunCommand {
    command: String,
    /// Seconds, after which it is ended (55)
    timeout: Option<Seconds>,
    working_directory: Option<PathBuf>,
    shell: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Streams {
    exit_code: Option<i32>,
    stdout: String,
    stderr: String,
    timed_out: bool,
    duration_ms: u64,
    command_id: CommandId,
}

impl Tool for RunCommand {
    type Output = Streams;

    async fn run(self, hub: &Hub) -> Result<Streams> {
        let cwd = hub.config.directory("working_directory", self.working_directory.as_deref())?;
        let run = OneShot {
            request: Request::checked(&self.command)?,
            shell: self.shell.map_or_else(|| hub.shell(), |name| Ok(Shell::choose(Some(&name))?))?,
            place: WorkingState { cwd, env: platform::fresh_environment() },
            limit: self.timeout.map_or(hub.config.settings.shell.timeout, |seconds| seconds.0),
        };
        drop(hub.doorway().await);
        let ran = run.run(hub).await?;
        Ok(Streams {
            exit_code: ran.result.exit_code,
            stdout: ran.stdout,
            stderr: ran.stderr,
            timed_out: ran.result.exit_code.is_none(),
            duration_ms: ran.result.duration_ms.unwrap_or_default(),
            command_id: ran.id,
        })
    }
}

/// Write text to a file exactly, as UTF-8, with no quoting to get wrong. Makes missing folders.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WriteFile {
    /// Absolute, or from the session's directory
    path: PathBuf,
    content: String,
    #[serde(default)]
    append: bool,
    #[serde(default)]
    session: SessionName,
}

#[derive(Serialize, JsonSchema)]
pub struct Written {
    path: String,
    bytes: usize,
}

impl Tool for WriteFile {
    type Output = Written;

    async fn run(self, hub: &Hub) -> Result<Written> {
        let Self { path, content, append, session } = self;
        check_size("content", &content)?;
        // Held to the end, so that writes land in order, and before a command that was sent with them.
        let _doorway = hub.doorway().await;
        let cwd = match hub.session_if_open(&session).await? {
            Some(session) => session.place().await?.cwd,
            None => hub.config.start_directory()?,
        };
        blocking(move || {
            let path = std::path::absolute(cwd.join(expand_tilde(&path)))?;
            atomic_file::write(&path, content.as_bytes(), append)
                .with_context(|| format!("could not write {}", path.display()))?;
            Ok(Written { path: path.to_string_lossy().into_owned(), bytes: content.len() })
        })
        .await
    }
}

//! Work that needs no terminal.

use std::{path::PathBuf, time::Duration};

use anyhow::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Action, CallContext, Kind, Result, Slot, Tool,
    arguments::{Seconds, check_size},
    blocking,
};
use crate::{
    actors::OneShot,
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

impl RunCommand {
    fn shell(&self, call: &CallContext) -> Result<Shell> {
        Ok(self.shell.as_ref().map_or_else(|| call.hub.shell(), |name| Ok(Shell::choose(Some(name))?))?)
    }
}

impl Tool for RunCommand {
    type Output = Streams;

    fn slot(&self) -> Slot {
        Slot::anywhere(Kind::OneShot)
    }

    fn time_limit(&self) -> Option<Duration> {
        self.timeout.map(|seconds| seconds.0)
    }

    async fn resolve(&mut self, call: &CallContext) -> Result<Action> {
        Ok(Action::Run { session: None, shell: self.shell(call)?, text: Request::checked(&self.command)?.command })
    }

    async fn run(self, call: &CallContext) -> Result<Streams> {
        let cwd = call.hub.config.directory("working_directory", self.working_directory.as_deref())?;
        let run = OneShot {
            request: Request::checked(&self.command)?,
            shell: self.shell(call)?,
            place: WorkingState { cwd, env: platform::fresh_environment() },
            limit: self.timeout.map_or(call.hub.config.settings.shell.timeout, |seconds| seconds.0),
        };
        call.note_start();
        let ran = run.run(&call.hub).await?;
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

    fn slot(&self) -> Slot {
        Slot::of(Kind::File, &self.session)
    }

    async fn resolve(&mut self, call: &CallContext) -> Result<Action> {
        check_size("content", &self.content)?;
        let cwd = match call.hub.session_if_open(&self.session).await? {
            Some(session) => session.place().await?.cwd,
            None => call.hub.config.start_directory()?,
        };
        self.path = std::path::absolute(cwd.join(expand_tilde(&self.path))).map_err(anyhow::Error::from)?;
        Ok(Action::WriteFile { path: self.path.clone() })
    }

    async fn run(self, _: &CallContext) -> Result<Written> {
        let Self { path, content, append, .. } = self;
        blocking(move || {
            atomic_file::write(&path, content.as_bytes(), append)
                .with_context(|| format!("could not write {}", path.display()))?;
            Ok(Written { path: path.to_string_lossy().into_owned(), bytes: content.len() })
        })
        .await
    }
}

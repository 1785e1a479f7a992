//! `run_command`.

use std::{path::PathBuf, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, CallContext, Kind, Result, RunDetails, Slot, Tool, arguments::Seconds};
use crate::{
    actors::OneShot,
    command::Request,
    id::CommandId,
    shell::{Shell, WorkingState},
};

/// Run a command in a fresh process with no terminal and empty input. Nothing carries over, and
/// nothing that it starts outlives it. stdout and stderr come apart and verbatim; past 500 lines, the first and last 250
/// (of a file, diff or listing, the first 500 and next_offset).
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
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u64>,
    timed_out: bool,
    duration_ms: u64,
    command_id: CommandId,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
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
        let cwd = Some(call.hub.config.directory("working_directory", self.working_directory.as_deref())?);
        let details = RunDetails { cwd, names_shell: self.shell.is_some(), ..RunDetails::default() };
        Ok(Action::Run {
            session: None,
            shell: self.shell(call)?,
            text: Request::checked(&self.command)?.command,
            details,
        })
    }

    async fn run(self, call: &CallContext) -> Result<Streams> {
        let cwd = call.hub.config.directory("working_directory", self.working_directory.as_deref())?;
        let run = OneShot {
            request: Request::checked(&self.command)?,
            shell: self.shell(call)?,
            place: WorkingState { cwd, env: call.hub.variables().resolve(), definitions: None },
            limit: self.timeout.map_or(call.hub.config.settings.shell.timeout, |seconds| seconds.0),
        };
        call.note_start();
        let ran = run.run(&call.hub).await?;
        Ok(Streams {
            exit_code: ran.result.exit_code,
            stdout: ran.stdout,
            stderr: ran.stderr,
            next_offset: ran.next_offset,
            timed_out: ran.result.exit_code.is_none(),
            duration_ms: ran.result.duration_ms.unwrap_or_default(),
            command_id: ran.id,
            warning: ran.result.warning,
        })
    }
}

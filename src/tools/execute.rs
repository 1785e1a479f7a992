//! `execute_command`.

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use anyhow::ensure;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Action, CallContext, InnerTarget, Kind, Result, RunDetails, Slot, Tool,
    arguments::{Millis, Seconds, waiting_arguments},
};
use crate::{
    actors::{Hub, OneShot, Session, SessionOptions, Variables},
    command::{CommandResult, Request, Wait, calls_for_retry},
    error::{self, Error},
    id::SessionName,
};

/// Less leaves no room to say what is missing; more is no longer a reduction.
const OUTPUT_BYTES: RangeInclusive<usize> = 100..=1 << 20;
const MAX_RETRIES: u32 = 100;
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// As the `timeout` program reports it.
const TIMED_OUT: i32 = 124;

waiting_arguments! {
    /// Run a command in the persistent terminal that the user watches. Directory, variables and functions carry over.
    /// Multi-line text runs as one unit. Returns when the command exits, when it waits for input (state AWAITING_INPUT:
    /// answer with send_input), or at timeout (status running: it goes on; use poll). A failing command is a normal
    /// result with its exit_code. Long output is reduced with its errors kept, so do not pipe it through head or tail;
    /// get_command_output has the rest (of a file, diff or listing, from next_offset).
    ExecuteCommand {
        command: String,
        /// Seconds to wait (55)
        timeout: Option<Seconds>,
        /// For REPLs and the like: also return once it falls silent
        #[serde(default)]
        interactive: bool,
        /// Output budget (8000)
        max_output_bytes: Option<usize>,
        /// For servers and watchers: run in a new session, named in the result, and return at once
        #[serde(default)]
        background: bool,
        /// If a command is still running: fail (default), or run in a fresh process
        if_busy: Option<IfBusy>,
        /// Run again this many times while it fails
        #[serde(default)]
        retries: u32,
        retry_delay_ms: Option<Millis>,
        /// Run in the shell that the running command opened (ssh, docker exec -it, sudo -i), as exactly as here
        #[serde(default)]
        inside: bool,
        #[serde(skip)]
        target: Option<InnerTarget>,
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum IfBusy {
    Error,
    OneShot,
}

impl Tool for ExecuteCommand {
    type Output = CommandResult;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Command, &self.session)
    }

    fn time_limit(&self) -> Option<Duration> {
        self.timeout.map(|seconds| seconds.0)
    }

    fn has_fallback(&self) -> bool {
        self.if_busy == Some(IfBusy::OneShot) && !self.background
    }

    async fn resolve(&mut self, call: &CallContext) -> Result<Action> {
        let (text, shell) = (self.request()?.command, call.hub.shell_of(&self.session).await?);
        self.target = InnerTarget::find(self.inside, &self.session, call).await?;
        let details = RunDetails { in_new_shell: self.background || self.has_fallback(), ..RunDetails::default() };
        Ok(Action::Run { session: Some(self.session.clone()), shell, text, details })
    }

    async fn run(mut self, call: &CallContext) -> Result<CommandResult> {
        let (request, wait) = (self.request()?, self.first_wait(call));
        if let Some(target) = self.target.take() {
            let (inner, text) = (target.enter().await?, request.command.clone());
            return Ok(self.attempts(call, &inner.session, inner.direct(request, &text), wait).await?);
        }
        let session = match self.background {
            true => open_background_session(&call.hub, &self.session).await?,
            false => call.hub.session_or_new(self.session.clone()).await?,
        };
        call.hub.show_once(&session.name);
        Ok(self.attempts(call, &session, request, wait).await?)
    }
}

impl ExecuteCommand {
    fn request(&self) -> anyhow::Result<Request> {
        ensure!(self.retries <= MAX_RETRIES, "`retries` is over the limit of {MAX_RETRIES}");
        ensure!(
            !(self.background && self.retries > 0),
            "`retries` needs the command's end, which `background` does not wait for"
        );
        ensure!(
            self.max_output_bytes.is_none_or(|bytes| bytes >= *OUTPUT_BYTES.start()),
            "`max_output_bytes` must be at least {}",
            OUTPUT_BYTES.start()
        );
        ensure!(
            !(self.inside && self.background),
            "`background` starts a shell on this machine, so it cannot go with `inside`"
        );
        ensure!(
            !(self.inside && self.if_busy == Some(IfBusy::OneShot)),
            "`if_busy: one_shot` starts a process on this machine, so it cannot go with `inside`"
        );
        let max_output_bytes = self.max_output_bytes.map(|bytes| bytes.min(*OUTPUT_BYTES.end()));
        Ok(Request { max_output_bytes, is_background: self.background, ..Request::checked(&self.command)? })
    }

    fn first_wait(&self, call: &CallContext) -> Wait {
        let (settings, timeout) = (&call.hub.config.settings, self.time_limit());
        let default = match (self.background && self.expect.is_none(), self.interactive) {
            (true, _) => Duration::ZERO,
            (false, true) => timeout.unwrap_or(settings.interactive.max_s),
            (false, false) => timeout.unwrap_or(settings.shell.timeout),
        };
        let Wait { limit, idle, expect } = self.wait(call, default);
        let idle = idle.or(self.interactive.then(|| settings.interactive.idle()));
        Wait { limit: limit.min(timeout.unwrap_or(limit)), idle, expect }
    }

    /// All of them within the one wait, which is set to end before the client gives up.
    async fn attempts(
        &self,
        call: &CallContext,
        session: &Session,
        mut request: Request,
        mut wait: Wait,
    ) -> error::Result<CommandResult> {
        let (delay, deadline) = (self.retry_delay_ms.map_or(RETRY_DELAY, |delay| delay.0), Instant::now() + wait.limit);
        request.retry_after = (self.retries > 0).then_some(delay);
        let (mut result, mut attempts) = (self.attempt(call, session, &request, &wait).await?, 1);
        while attempts <= self.retries && calls_for_retry(result.exit_code) {
            let Some(left) = deadline.checked_duration_since(Instant::now() + delay) else {
                result.add_notice("It was not tried again, since the timeout would pass first.");
                break;
            };
            tokio::time::sleep(delay).await;
            (wait.limit, request.is_retry, request.retry_after) =
                (left, true, (attempts < self.retries).then_some(delay));
            match self.attempt(call, session, &request, &wait).await {
                Ok(next) => (result, attempts) = (next.after(result), attempts + 1),
                Err(refusal) => {
                    result.add_notice(&format!("It was not tried again: {refusal}."));
                    break;
                }
            }
        }
        Ok(CommandResult { attempts: (self.retries > 0).then_some(attempts), ..result })
    }

    async fn attempt(
        &self,
        call: &CallContext,
        session: &Session,
        request: &Request,
        wait: &Wait,
    ) -> error::Result<CommandResult> {
        match call.execute(session, request.clone(), wait.clone()).await {
            Err(Error::Busy(_)) if self.has_fallback() => fall_back(&call.hub, session, request, wait.limit).await,
            answer => answer,
        }
    }
}

/// A new session with the directory and environment of the named one.
async fn open_background_session(hub: &Hub, name: &SessionName) -> error::Result<Session> {
    let Some(session) = hub.find(name).await? else { return hub.open(SessionOptions::default()).await };
    let place = session.place().await?;
    let (cwd, variables) = (Some(place.cwd), Some(Variables::Exactly(place.env)));
    hub.open(SessionOptions { name: None, shell: Some(session.shell), cwd, variables }).await
}

async fn fall_back(hub: &Hub, session: &Session, request: &Request, limit: Duration) -> error::Result<CommandResult> {
    // "Do not wait" cannot be had here, and must not mean "end it at once".
    let limit = if limit.is_zero() { hub.config.settings.shell.timeout } else { limit };
    let run = OneShot { shell: session.shell.clone(), place: session.place().await?, request: request.clone(), limit };
    let mut result = run.run(hub).await?.result;
    result.session = session.name.unless_main();
    result.add_notice(
        "The session was busy, so this ran as a one-shot in a fresh process, without the session's variables.",
    );
    if result.exit_code.is_none() {
        (result.exit_code, result.success) = (Some(TIMED_OUT), Some(false));
        result.add_notice("It was ended at the timeout.");
    }
    Ok(result)
}

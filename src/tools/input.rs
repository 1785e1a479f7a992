//! Talking to a command that is running.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Action, CallContext, Kind, Result, Slot, Tool,
    arguments::{check_size, waiting_arguments},
};
use crate::{
    command::{Call, CommandResult, Input, Status},
    id::SessionName,
    terminal::Key,
};

/// Each key is a write of its own; longer text belongs in `send_input`.
const MAX_KEYS: usize = 10_000;

async fn send(call: &CallContext, session: SessionName, message: Call) -> Result<CommandResult> {
    Ok(call.send(&call.hub.session(session).await?, message).await?)
}

waiting_arguments! {
    /// Type into the running program and wait for its response: returns when it asks again or exits. If the last result
    /// had hidden_input, prefer to let the user type the password in the browser tab, then poll.
    SendInput {
        text: String,
        /// Press Enter after it (true)
        enter: Option<bool>,
    }
}

impl Tool for SendInput {
    type Output = CommandResult;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Input, &self.session)
    }

    fn time_limit(&self) -> Option<Duration> {
        self.max_s.map(|seconds| seconds.0)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        check_size("text", &self.text)?;
        Ok(Action::Type { session: self.session.clone(), text: self.text.clone(), spelled: None })
    }

    async fn run(self, call: &CallContext) -> Result<CommandResult> {
        let wait = self.wait(call, call.hub.config.settings.interactive.max_s);
        send(call, self.session, Call::Type(Input::Text { text: self.text, enter: self.enter.unwrap_or(true) }, wait))
            .await
    }
}

waiting_arguments! {
    /// Press keys in the running program, such as vim or a menu. The result's screen shows a full-screen program,
    /// and highlighted its choice.
    SendKeys {
        /// Single characters, or names: enter, tab, escape, backspace, up, pagedown, home, f5, ctrl+d, alt+x.
        /// text:abc types abc
        keys: Vec<String>,
    }
}

impl Tool for SendKeys {
    type Output = CommandResult;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Input, &self.session)
    }

    fn time_limit(&self) -> Option<Duration> {
        self.max_s.map(|seconds| seconds.0)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        if !(1..=MAX_KEYS).contains(&self.keys.len()) {
            return Err(anyhow::anyhow!("`keys` must hold 1 to {MAX_KEYS} keys").into());
        }
        let text = self.keys.join(" ");
        check_size("keys", &text)?;
        let keys = self.keys.iter().map(|name| Key::parse(name)).collect::<anyhow::Result<Vec<_>>>()?;
        let spelled = keys.iter().filter_map(Key::text).collect();
        Ok(Action::Type { session: self.session.clone(), text, spelled: Some(spelled) })
    }

    async fn run(self, call: &CallContext) -> Result<CommandResult> {
        let keys = self.keys.iter().map(|name| Key::parse(name)).collect::<anyhow::Result<_>>()?;
        let wait = self.wait(call, call.hub.config.settings.interactive.max_s);
        send(call, self.session, Call::Type(Input::Keys(keys), wait)).await
    }
}

waiting_arguments! {
    /// Wait for the running command to exit or ask for input, and get its new output. One call sees a quiet build
    /// through, so never call it in a tight loop.
    Poll {}
}

impl Tool for Poll {
    type Output = CommandResult;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Wait, &self.session)
    }

    fn time_limit(&self) -> Option<Duration> {
        self.max_s.map(|seconds| seconds.0)
    }

    async fn run(self, call: &CallContext) -> Result<CommandResult> {
        let wait = self.wait(call, call.hub.config.settings.interactive.max_s);
        send(call, self.session, Call::Poll(wait)).await
    }
}

/// Press Ctrl+C in the running command, and get its new output. state EXITED means that it has ended.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendInterrupt {
    #[serde(default)]
    session: SessionName,
}

impl Tool for SendInterrupt {
    type Output = CommandResult;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Interrupt, &self.session)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        Ok(Action::Control { session: Some(self.session.clone()) })
    }

    async fn run(self, call: &CallContext) -> Result<CommandResult> {
        Ok(CommandResult { status: Status::InterruptSent, ..send(call, self.session, Call::Interrupt).await? })
    }
}

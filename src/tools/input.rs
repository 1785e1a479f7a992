//! Talking to a command that is running.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Result, Tool,
    arguments::{check_size, waiting_arguments},
};
use crate::{
    actors::Hub,
    command::{Call, CommandResult, Input, State},
    id::SessionName,
    terminal::Key,
};

/// Each key is a write of its own; longer text belongs in `send_input`.
const MAX_KEYS: usize = 10_000;

async fn converse(hub: &Hub, session: SessionName, call: Call) -> Result<CommandResult> {
    let result = hub.session(session).await?.call(call).await?;
    Ok(hub.deliver(result).await?)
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

    async fn run(self, hub: &Hub) -> Result<CommandResult> {
        check_size("text", &self.text)?;
        let wait = self.wait(hub.config.settings.interactive.max_s);
        converse(
            hub,
            self.session,
            Call::Type(Input::Text { text: self.text, enter: self.enter.unwrap_or(true) }, wait),
        )
        .await
    }
}

waiting_arguments! {
    /// Press keys in the running program, such as vim or a menu. The result's screen shows a full-screen program.
    SendKeys {
        /// Single characters, or names: enter, tab, escape, backspace, up, pagedown, home, f5, ctrl+d, alt+x
        keys: Vec<String>,
    }
}

impl Tool for SendKeys {
    type Output = CommandResult;

    async fn run(self, hub: &Hub) -> Result<CommandResult> {
        if !(1..=MAX_KEYS).contains(&self.keys.len()) {
            return Err(anyhow::anyhow!("`keys` must hold 1 to {MAX_KEYS} keys").into());
        }
        let keys = self.keys.iter().map(|name| Key::parse(name)).collect::<anyhow::Result<_>>()?;
        let wait = self.wait(hub.config.settings.interactive.max_s);
        converse(hub, self.session, Call::Type(Input::Keys(keys), wait)).await
    }
}

waiting_arguments! {
    /// Wait for the running command to exit or ask for input, and get its new output. One call sees a quiet build
    /// through, so never call it in a tight loop.
    Poll {}
}

impl Tool for Poll {
    type Output = CommandResult;

    async fn run(self, hub: &Hub) -> Result<CommandResult> {
        let wait = self.wait(hub.config.settings.interactive.max_s);
        converse(hub, self.session, Call::Poll(wait)).await
    }
}

/// Press Ctrl+C in the running command. state EXITED means that it has ended.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendInterrupt {
    #[serde(default)]
    session: SessionName,
}

#[derive(Serialize, JsonSchema)]
pub struct Interrupted {
    status: &'static str,
    state: State,
    exit_code: Option<i32>,
}

impl Tool for SendInterrupt {
    type Output = Interrupted;

    async fn run(self, hub: &Hub) -> Result<Interrupted> {
        let CommandResult { state, exit_code, .. } = hub.session(self.session).await?.call(Call::Interrupt).await?;
        Ok(Interrupted { status: "interrupt_sent", state, exit_code })
    }
}

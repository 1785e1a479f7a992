//! What every shell must do under docs/shell-protocol.md, as cases that run against a live session.
//!
//! The tests run them on each dialect, transport and console, and `doctor --report` on the user's own machine.
//! They write no file, and each leaves the session at its prompt.

mod cases;
mod phrases;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::ensure;
use futures_util::future::LocalBoxFuture;

pub use self::cases::CASES;
use self::phrases::Phrases;
use crate::{
    actors::Session,
    command::{Call, CommandResult, Inside, Request, State, Wait},
    id::Serial,
};

/// Only a failing case waits this long, so it can allow for a crowded machine.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Case {
    pub name: &'static str,
    run: fn(&Target) -> LocalBoxFuture<'_, anyhow::Result<()>>,
}

impl Case {
    /// The error says what was expected and what came.
    pub async fn run(&self, target: &Target) -> anyhow::Result<()> {
        (self.run)(target).await
    }
}

/// The shell under test.
pub struct Target {
    session: Session,
    says: &'static Phrases,
    /// The cases run in the shell that the session's running command has opened.
    inner: Option<Serial>,
}

impl Target {
    pub fn new(session: Session) -> Self {
        Self { says: Phrases::of(session.shell.name()), session, inner: None }
    }

    /// For the shell that the session's running command has opened.
    #[cfg(test)]
    pub async fn inside(session: Session) -> anyhow::Result<Self> {
        let shell = session.call(Call::Enter { consent: None }).await?.inside.expect("the AI opened it");
        Ok(Self { says: Phrases::of(&shell.shell), session, inner: Some(shell.level) })
    }

    async fn start(&self, command: &str, wait: Wait) -> anyhow::Result<CommandResult> {
        let inside = self.inner.map(|level| Inside { level, text: command.into(), is_transfer: false });
        Ok(self.session.call(Call::Execute(Request { inside, ..Request::new(command) }, wait)).await?)
    }

    async fn run(&self, command: &str) -> anyhow::Result<CommandResult> {
        self.start(command, Wait::up_to(PATIENCE)).await
    }

    async fn gives(&self, command: &str, output: &str, exit_code: i32) -> anyhow::Result<()> {
        ended_with(&self.run(command).await?, output, exit_code)
            .map_err(|fault| fault.context(format!("`{command:.80}`")))
    }
}

fn ended_with(result: &CommandResult, output: &str, exit_code: i32) -> anyhow::Result<()> {
    ensure!(
        (result.state, result.output.as_str(), result.exit_code) == (State::Exited, output, Some(exit_code)),
        "expected {output:.300?} with code {exit_code}, and got {:.300?} with code {:?} in the state {:?}",
        result.output,
        result.exit_code,
        result.state
    );
    Ok(())
}

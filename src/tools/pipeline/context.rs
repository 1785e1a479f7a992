//! What a tool knows of its call: the server, who is calling, and the call's turn.

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use super::{Findings, approval::InnerShell};
use crate::{
    actors::{Hub, Session, Turn},
    caller::Caller,
    command::{Call, CommandResult, Request, Wait},
    error::Result,
    order::{Kind, Slot},
};

/// How long a restart or close waits for the commands sent before it, which may be why it was sent.
const RESET_PATIENCE: Duration = Duration::from_secs(5);
/// A look at the terminal is most needed when earlier calls are stuck, so it does not wait for long.
const STATUS_PATIENCE: Duration = Duration::from_secs(1);
/// Even with `shell.timeout: 0`, a call waits this long for a quick one before it.
const MIN_PATIENCE: Duration = Duration::from_secs(5);

pub struct CallContext {
    pub hub: Hub,
    pub caller: Caller,
    /// For the activity record.
    pub(super) findings: Arc<Findings>,
    pub(super) slot: Slot,
    turn: Turn,
    arrived_at: Instant,
    inner_shell: OnceLock<InnerShell>,
    /// It was answered with `awaiting_approval`, so it only starts its work, and `poll` does the waiting.
    is_resumed: bool,
}

impl CallContext {
    pub(super) fn queue(hub: Hub, caller: Caller, tool: &'static str, slot: Slot, findings: Arc<Findings>) -> Self {
        findings.note_session(slot.session.as_ref());
        let (turn, inner_shell) = (hub.request_turn(caller.clone(), tool, slot.clone()), OnceLock::new());
        Self { hub, caller, findings, slot, turn, arrived_at: Instant::now(), inner_shell, is_resumed: false }
    }

    /// Gives the means to put this call in the order again, after it has given up its turn.
    pub(super) fn resume_later(&self, tool: &'static str) -> impl FnOnce(Arc<Findings>) -> Self + use<> {
        let (hub, caller, slot, inner_shell) =
            (self.hub.clone(), self.caller.clone(), self.slot.clone(), self.inner_shell.clone());
        move |findings| Self { inner_shell, is_resumed: true, ..Self::queue(hub, caller, tool, slot, findings) }
    }

    /// For `resolve`: the call acts in this shell, and not in the session's own.
    pub fn set_inner_shell(&self, shell: InnerShell) {
        self.inner_shell.get_or_init(|| shell);
    }

    pub(super) fn inner_shell(&self) -> Option<&InnerShell> {
        self.inner_shell.get()
    }

    /// `own_limit` is the call's own `timeout`, which can only lengthen the wait.
    pub(super) async fn wait_for_turn(&self, own_limit: Option<Duration>) -> Result<()> {
        let patience = match self.slot.kind {
            Kind::Reset => RESET_PATIENCE,
            Kind::Status => STATUS_PATIENCE,
            _ => self.patience(own_limit.unwrap_or_default()),
        };
        match (tokio::time::timeout(patience, self.turn.granted()).await, self.slot.kind) {
            (Ok(granted), _) => granted,
            (Err(_), Kind::Status | Kind::Reset) => Ok(()),
            (Err(_), _) => self.turn.check(),
        }
    }

    fn patience(&self, own_limit: Duration) -> Duration {
        own_limit.max(self.hub.config.settings.shell.timeout).max(MIN_PATIENCE)
    }

    /// `limit`, less what is needed to answer before a client gives up on a call that has waited for its turn.
    pub fn time_left(&self, limit: Duration) -> Duration {
        if self.is_resumed {
            return Duration::ZERO;
        }
        limit.min(self.patience(limit).saturating_sub(self.arrived_at.elapsed()))
    }

    /// Runs a command in `session`. Calls that wait for its start go on once the shell has begun it.
    pub async fn execute(&self, session: &Session, request: Request, wait: Wait) -> Result<CommandResult> {
        self.turn.check()?;
        let request = Request { on_start: Some(self.turn.start_signal()), ..request };
        session
            .call_as(
                self.hub.client.clone(),
                Call::Execute(request, Wait { limit: self.time_left(wait.limit), ..wait }),
            )
            .await
    }

    /// Hands any other call to `session`, ahead of the calls sent after it.
    pub async fn send(&self, session: &Session, call: Call) -> Result<CommandResult> {
        let answer = session.call_as(self.hub.client.clone(), call);
        self.note_start();
        answer.await.inspect(|result| self.findings.note_command(result.command_id.as_ref()))
    }

    pub fn note_start(&self) {
        self.turn.start_signal().send();
    }

    /// A restart or close refuses the earlier calls that it has waited for in vain. Gives the notice that says so.
    pub async fn cut_short_earlier_calls(&self) -> Result<Option<String>> {
        let (tools, seconds) = (self.turn.cut_short_earlier_calls().await?.join(", "), RESET_PATIENCE.as_secs());
        let notice = format!("Earlier calls were still open after {seconds} s, and were cut short: {tools:.500}.");
        Ok((!tools.is_empty()).then_some(notice))
    }
}

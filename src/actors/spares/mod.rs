//! Keeps a PowerShell started ahead for the next one-shot, and another for the next session.
//!
//! Asking for one is what starts the next, so a server that never asks has none.

mod session_shell;

use std::{path::PathBuf, sync::Arc, time::Duration};

use actix::prelude::*;

pub use self::session_shell::SpareSessionShell;
use super::{Console, mcp::Stop, one_shot::PipedShell};
use crate::{
    config::Config,
    platform,
    shell::{Shell, SpareFiles, WorkingState},
};

/// A spare starts this long after a shell was asked for, so that the two do not compete for the processor.
const START_DELAY: Duration = Duration::from_millis(500);

pub struct Spares {
    config: Arc<Config>,
    console: Arc<dyn Console>,
    one_shot: Slot<PipedShell>,
    session: Slot<SpareSessionShell>,
}

/// Holds at most one spare.
struct Slot<T> {
    spare: Option<Spare<T>>,
    is_start_due: bool,
    expiry: Option<SpawnHandle>,
}

struct Spare<T> {
    /// First, so that it ends before anything else of the spare's goes.
    process: T,
    program: PathBuf,
    files: SpareFiles,
}

impl<T> Slot<T> {
    const EMPTY: Self = Self { spare: None, is_start_due: false, expiry: None };

    fn take(&mut self, shell: &Shell, state: &WorkingState, command: Option<&str>) -> Option<T> {
        let spare =
            self.spare.take_if(|spare| spare.program == shell.program && spare.files.release(state, command))?;
        tracing::debug!("a spare shell was used");
        Some(spare.process)
    }
}

impl Spares {
    pub fn new(config: Arc<Config>, console: Arc<dyn Console>) -> Self {
        Self { config, console, one_shot: Slot::EMPTY, session: Slot::EMPTY }
    }

    /// Fills a slot soon, unless it has a spare of this shell, and empties it once it has stood unused.
    fn refill<T: 'static>(
        &mut self,
        context: &mut Context<Self>,
        slot: fn(&mut Self) -> &mut Slot<T>,
        shell: Shell,
        start: impl FnOnce(&Self, &Shell, Addr<Self>) -> anyhow::Result<(T, SpareFiles)> + 'static,
    ) {
        let lifetime = Duration::from_secs(self.config.settings.shell.spare_seconds);
        let Slot { spare, is_start_due, .. } = slot(self);
        if lifetime.is_zero() || *is_start_due || spare.as_ref().is_some_and(|spare| spare.program == shell.program) {
            return;
        }
        *is_start_due = true;
        context.run_later(START_DELAY, move |spares, context| {
            let started = start(spares, &shell, context.address());
            let started = started.inspect_err(|fault| tracing::warn!("could not start a spare shell: {fault:#}"));
            let spare = started.ok().map(|(process, files)| Spare { process, program: shell.program, files });
            let expiry = Some(context.run_later(lifetime, move |spares, _| slot(spares).spare = None));
            let earlier = std::mem::replace(slot(spares), Slot { spare, is_start_due: false, expiry });
            earlier.expiry.map(|expiry| context.cancel_future(expiry));
        });
    }
}

/// Not in a folder of the user's, since Windows cannot remove or rename a running program's directory.
fn waiting_state(env: platform::Env) -> WorkingState {
    WorkingState { cwd: std::env::temp_dir(), env, definitions: None }
}

impl Actor for Spares {
    type Context = Context<Self>;
}

/// Gives a PowerShell that is running `command` in `state`, if a spare could.
#[derive(Message)]
#[rtype(result = "Option<PipedShell>")]
pub struct TakeOneShot {
    pub shell: Shell,
    pub state: WorkingState,
    pub command: Arc<str>,
}

impl Handler<TakeOneShot> for Spares {
    type Result = Option<PipedShell>;

    fn handle(
        &mut self,
        TakeOneShot { shell, state, command }: TakeOneShot,
        context: &mut Context<Self>,
    ) -> Self::Result {
        self.one_shot.spare.take_if(|spare| !spare.process.is_waiting());
        let taken = self.one_shot.take(&shell, &state, Some(&command));
        self.refill(
            context,
            |spares| &mut spares.one_shot,
            shell,
            |_, shell, _| {
                let (state, folder) = (waiting_state(platform::fresh_environment()), platform::private_dir()?);
                let files = SpareFiles::new(folder.path().into(), &state)?;
                Ok((PipedShell::start(shell, state, "", folder)?, files))
            },
        );
        taken
    }
}

/// Gives a PowerShell in a terminal that is on its way to its first prompt in `state`, if a spare could.
#[derive(Message)]
#[rtype(result = "Option<SpareSessionShell>")]
pub struct TakeSessionShell {
    pub shell: Shell,
    pub state: WorkingState,
}

impl Handler<TakeSessionShell> for Spares {
    type Result = Option<SpareSessionShell>;

    fn handle(
        &mut self,
        TakeSessionShell { shell, state }: TakeSessionShell,
        context: &mut Context<Self>,
    ) -> Self::Result {
        let taken = self.session.take(&shell, &state, None);
        self.refill(
            context,
            |spares| &mut spares.session,
            shell,
            |spares, shell, address| {
                let size = spares.config.settings.shell.size();
                SpareSessionShell::start(shell, &*spares.console, size, move || address.do_send(SessionShellPrinted))
            },
        );
        taken
    }
}

#[derive(Message)]
#[rtype(result = "()")]
struct SessionShellPrinted;

impl Handler<SessionShellPrinted> for Spares {
    type Result = ();

    fn handle(&mut self, _: SessionShellPrinted, _: &mut Context<Self>) {
        self.session.spare.take_if(|spare| !spare.process.read());
    }
}

impl Handler<Stop> for Spares {
    type Result = ();

    fn handle(&mut self, _: Stop, context: &mut Context<Self>) {
        (self.one_shot, self.session) = (Slot::EMPTY, Slot::EMPTY);
        context.stop();
    }
}

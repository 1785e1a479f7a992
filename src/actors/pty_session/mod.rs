//! Owns the shell, and turns its bytes into one stream of text, shell events, resizes and the exit.

mod shell_process;

use std::{path::PathBuf, time::Duration};

use actix::prelude::*;

pub use self::shell_process::{PtyControl, ShellProcess};
use super::{
    chain::{Batch, Event, Generation, PanicGuard, Permit, Permits},
    replay_buffer::ReplayBuffer,
    session_config::{SessionConfig, Variables},
    spares::{SpareSessionShell, Spares, TakeSessionShell},
};
use crate::{
    platform::{self, Env, PtyEvent, Sink},
    shell::{ShellEvent, Startup, Tracker, WorkingState},
    terminal::Size,
};

/// pwsh takes Ctrl+C on another thread. If its program died first, it would go on to the next statement.
const INTERRUPT_HEAD_START: Duration = Duration::from_millis(40);

pub struct PtySession {
    session_config: SessionConfig,
    size: Size,
    generation: Generation,
    process: Option<ShellProcess>,
    next: Addr<ReplayBuffer>,
    spares: Addr<Spares>,
    _panic_guard: PanicGuard,
}

impl PtySession {
    pub fn new(session_config: SessionConfig, next: Addr<ReplayBuffer>, spares: Addr<Spares>) -> Self {
        let size = session_config.config.settings.shell.size();
        Self {
            session_config,
            size,
            generation: Generation::default(),
            process: None,
            next,
            spares,
            _panic_guard: PanicGuard::of_this_thread(),
        }
    }

    fn start_shell(&mut self, state: WorkingState, spare: Option<SpareSessionShell>, address: Addr<Self>) {
        let sink = self.sink(address);
        let started = match spare {
            Some(spare) => {
                let (mut process, printed) = spare.hand_over(sink);
                if self.size != self.session_config.config.settings.shell.size() {
                    process.pty.resize(self.size.cols, self.size.rows);
                }
                Ok((process, printed))
            }
            None => self.spawn(state, sink).map(|process| (process, Vec::new())),
        };
        let events = match started {
            Ok((process, printed)) => {
                let pty = &self.process.insert(process).pty;
                let notice = pty.notice().map(|text| Event::Shell(ShellEvent::Notice(text)));
                [Event::Spawned { pid: pty.pid() }].into_iter().chain(notice).chain(printed).collect()
            }
            Err(fault) => vec![Event::SpawnFailed(format!("{fault:#}"))],
        };
        self.pass(events, None);
    }

    fn spawn(&self, state: WorkingState, sink: Sink) -> anyhow::Result<ShellProcess> {
        let SessionConfig { shell, variables, console, config, .. } = &self.session_config;
        let fenced = console.paints_frames();
        let keep_env = matches!(variables, Variables::Exactly(_));
        let startup = Startup { fenced, load_profile: config.settings.shell.load_profile, keep_env };
        let (tracker, launch) = Tracker::open(shell, state, startup)?;
        Ok(ShellProcess::new(console.open(launch, self.size, sink)?, tracker, fenced))
    }

    fn sink(&self, address: Addr<Self>) -> Sink {
        let (generation, mut permits) = (self.generation, Permits::new());
        Box::new(move |event| match event {
            PtyEvent::Output(mut bytes) => {
                while !bytes.is_empty() {
                    let (piece, permit) = permits.admit(&mut bytes);
                    address.do_send(Read { generation, event: PtyEvent::Output(piece), permit: Some(permit) });
                }
            }
            PtyEvent::Exited(_) => address.do_send(Read { generation, event, permit: None }),
        })
    }

    fn pass(&self, events: Vec<Event>, permit: Option<Permit>) {
        if !events.is_empty() {
            self.next.do_send(Batch { generation: self.generation, events, permit });
        }
    }
}

impl Actor for PtySession {
    type Context = Context<Self>;
}

/// Starts a shell, ending the one there is.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Spawn {
    pub generation: Generation,
    pub cwd: PathBuf,
}

impl Handler<Spawn> for PtySession {
    type Result = ();

    fn handle(&mut self, Spawn { generation, cwd }: Spawn, context: &mut Context<Self>) {
        (self.generation, self.process) = (generation, None);
        let SessionConfig { name, shell, variables, config, .. } = &self.session_config;
        let state = WorkingState { cwd, env: terminal_environment(variables, name.as_str()), definitions: None };
        // Most servers only ever have `main`. And a profile must run when and where its session starts.
        if name.is_main() || config.settings.shell.load_profile || !shell.starts_slowly() {
            return self.start_shell(state, None, context.address());
        }
        let spare = self.spares.send(TakeSessionShell { shell: shell.clone(), state: state.clone() }).into_actor(self);
        context
            .wait(spare.map(|spare, actor, context| actor.start_shell(state, spare.ok().flatten(), context.address())));
    }
}

pub fn terminal_environment(variables: &Variables, session: &str) -> Env {
    let mut env = variables.resolve();
    for (name, value) in [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("PWSH_TERMINAL_SESSION", session)] {
        platform::set_variable(&mut env, name, value);
    }
    env
}

#[derive(Message)]
#[rtype(result = "()")]
struct Read {
    generation: Generation,
    event: PtyEvent,
    permit: Option<Permit>,
}

impl Handler<Read> for PtySession {
    type Result = ();

    fn handle(&mut self, Read { generation, event, permit }: Read, _: &mut Context<Self>) {
        let Some(process) = self.process.as_mut().filter(|_| generation == self.generation) else { return };
        let events = match event {
            PtyEvent::Output(bytes) => process.read(bytes),
            PtyEvent::Exited(code) => {
                self.process.take().into_iter().flat_map(ShellProcess::close).chain([Event::Exited(code)]).collect()
            }
        };
        self.pass(events, permit);
    }
}

impl Handler<PtyControl> for PtySession {
    type Result = ();

    fn handle(&mut self, control: PtyControl, context: &mut Context<Self>) {
        let Some(process) = &mut self.process else { return };
        if process.forewarn(&control) {
            context.run_later(INTERRUPT_HEAD_START, |actor, _| {
                actor.process.iter_mut().for_each(ShellProcess::finish_interrupt)
            });
            return;
        }
        let events = process.control(control, self.session_config.config.settings.interactive.portable_detection);
        self.pass(events, None);
    }
}

#[derive(Message)]
#[rtype(result = "()")]
pub struct Resize(pub Size);

impl Handler<Resize> for PtySession {
    type Result = ();

    fn handle(&mut self, Resize(size): Resize, _: &mut Context<Self>) {
        if std::mem::replace(&mut self.size, size) != size {
            self.pass(vec![Event::Resized(size)], None);
            if let Some(process) = &mut self.process {
                process.pty.resize(size.cols, size.rows);
            }
        }
    }
}

#[derive(Message)]
#[rtype(result = "Vec<u32>")]
pub struct ListProcesses;

impl Handler<ListProcesses> for PtySession {
    type Result = Vec<u32>;

    fn handle(&mut self, _: ListProcesses, _: &mut Context<Self>) -> Vec<u32> {
        self.process.as_ref().map(|process| process.pty.processes()).unwrap_or_default()
    }
}

//! Owns the shell, and turns its bytes into one stream of text, signals, resizes and the exit.

use std::{path::PathBuf, time::Duration};

use actix::prelude::*;
use bytes::Bytes;

use super::{
    blueprint::Blueprint,
    chain::{Batch, Event, Generation, Lifeline, Permit, Permits},
    replay_buffer::ReplayBuffer,
};
use crate::{
    command::Request,
    id::CommandId,
    platform::{self, Pty, PtyEvent},
    shell::{Conduit, Place, Signal},
    store::Source,
    terminal::{Frame, Framer, Size},
};

const CTRL_C: &[u8] = b"\x03";
/// pwsh takes Ctrl+C on another thread. If its program died first, it would go on to the next statement.
const HEAD_START: Duration = Duration::from_millis(40);

/// The fields drop in order: the processes end before their side files go.
struct Live {
    pty: Box<dyn Pty>,
    framer: Framer,
    conduit: Conduit,
}

pub struct PtySession {
    blueprint: Blueprint,
    size: Size,
    generation: Generation,
    live: Option<Live>,
    next: Addr<ReplayBuffer>,
    _lifeline: Lifeline,
}

impl PtySession {
    pub fn new(blueprint: Blueprint, next: Addr<ReplayBuffer>) -> Self {
        let size = blueprint.config.settings.shell.size();
        Self {
            blueprint,
            size,
            generation: Generation::default(),
            live: None,
            next,
            _lifeline: Lifeline::of_this_thread(),
        }
    }

    fn spawn(&self, cwd: PathBuf, address: Addr<Self>) -> anyhow::Result<Live> {
        let Blueprint { name, shell, variables, console, config } = &self.blueprint;
        let mut env = variables.resolve();
        for (variable, value) in
            [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("PWSH_TERMINAL_SESSION", name.as_str())]
        {
            platform::set_variable(&mut env, variable, value);
        }
        let fenced = console.paints_frames();
        let (conduit, launch) = Conduit::open(shell, Place { cwd, env }, fenced, config.settings.shell.load_profile)?;
        let mut framer = Framer::new(conduit.nonce());
        if fenced {
            framer.watch_fences();
        }
        let (generation, mut permits) = (self.generation, Permits::new());
        let sink = Box::new(move |event| match event {
            PtyEvent::Output(mut bytes) => {
                while !bytes.is_empty() {
                    let (piece, permit) = permits.admit(&mut bytes);
                    address.do_send(Read { generation, event: PtyEvent::Output(piece), permit: Some(permit) });
                }
            }
            PtyEvent::Exited(_) => address.do_send(Read { generation, event, permit: None }),
        });
        Ok(Live { pty: console.open(launch, self.size, sink)?, framer, conduit })
    }

    fn pass(&self, events: Vec<Event>, permit: Option<Permit>) {
        if !events.is_empty() {
            self.next.do_send(Batch { generation: self.generation, events, permit });
        }
    }
}

impl Live {
    fn read(&mut self, bytes: Bytes) -> Vec<Event> {
        let mut events = Vec::new();
        for frame in self.framer.feed(bytes) {
            match frame {
                Frame::Text(text) => events.push(Event::Text(text)),
                Frame::Query(query) => events.push(Event::Query(query)),
                Frame::Mark(mark) => events.extend(self.conduit.read(mark).into_iter().map(Event::Signal)),
            }
        }
        self.press_conduits_keys();
        events
    }

    fn steer(&mut self, order: Steer, portable: bool) -> Option<Event> {
        match order {
            Steer::Submit(id, request) => {
                let fault = self.conduit.submit(id, &request.command, request.script.as_deref()).err();
                return fault.map(|fault| {
                    Event::SubmitFailed(format!(
                        "could not hand the command to the shell: {fault}; free some space, or use restart_session"
                    ))
                });
            }
            Steer::Nudge => {
                self.pty.resume_output();
                self.conduit.nudge();
            }
            Steer::Paused(line) => self.conduit.note_pause(&line, || self.pty.processes().len() > 1),
            Steer::Withdraw => self.conduit.withdraw(),
            Steer::Offer(text) => self.conduit.offer(&text),
            Steer::Type(source, keys) => return self.type_keys(source, keys).map(Event::Signal),
            Steer::Reply(bytes) => self.pty.reply(bytes),
            Steer::DoubtfulReply(bytes) if self.conduit.is_running() => {
                self.conduit.discard_unread_input();
                self.pty.reply(bytes);
            }
            Steer::DoubtfulReply(_) => {}
            Steer::Interrupt => {
                self.conduit.note_interrupt();
                self.pty.interrupt();
            }
            Steer::Probe => return Some(Event::Probed(self.pty.probe(portable))),
        }
        None
    }

    fn type_keys(&mut self, source: Source, keys: Bytes) -> Option<Signal> {
        if !self.conduit.admit_input(source) {
            return Some(Signal::Notice("Input was not sent: the command had just ended.".into()));
        }
        if let Err(fault) = self.pty.write(keys.clone()) {
            return Some(Signal::Notice(format!("Input was not sent: {fault}.")));
        }
        (source == Source::Person).then(|| self.conduit.note_person_keys(&keys))?
    }

    fn press_conduits_keys(&mut self) {
        let keys = self.conduit.take_keys();
        if !keys.is_empty()
            && let Err(fault) = self.pty.write(keys.into())
        {
            tracing::warn!("could not wake the shell: {fault}");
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
        (self.generation, self.live) = (generation, None);
        let event = match self.spawn(cwd, context.address()) {
            Ok(live) => Event::Spawned { pid: self.live.insert(live).pty.pid() },
            Err(fault) => Event::SpawnFailed(format!("{fault:#}")),
        };
        self.pass(vec![event], None);
    }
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
        let Some(live) = self.live.as_mut().filter(|_| generation == self.generation) else { return };
        let events = match event {
            PtyEvent::Output(bytes) => live.read(bytes),
            PtyEvent::Exited(code) => {
                self.live = None;
                vec![Event::Exited(code)]
            }
        };
        self.pass(events, permit);
    }
}

/// Something to do to the shell, if there is one.
#[derive(Message)]
#[rtype(result = "()")]
pub enum Steer {
    Submit(CommandId, Request),
    Nudge,
    /// The command is silent, with the cursor after this text.
    Paused(String),
    Withdraw,
    Offer(String),
    Type(Source, Bytes),
    /// The answer to a terminal query.
    Reply(Bytes),
    /// One that the command may never read, and that must not end up on the command line.
    DoubtfulReply(Bytes),
    Interrupt,
    Probe,
}

impl Handler<Steer> for PtySession {
    type Result = ();

    fn handle(&mut self, order: Steer, context: &mut Context<Self>) {
        let Some(live) = &mut self.live else { return };
        let order = if matches!(&order, Steer::Type(_, keys) if *keys == CTRL_C) { Steer::Interrupt } else { order };
        if matches!(order, Steer::Interrupt) && live.conduit.is_running() && live.pty.forewarn() {
            live.conduit.note_interrupt();
            context.run_later(HEAD_START, |actor, _| {
                actor
                    .live
                    .iter_mut()
                    .filter(|live| live.conduit.is_being_interrupted())
                    .for_each(|live| live.pty.interrupt());
            });
            return;
        }
        let event = live.steer(order, self.blueprint.config.settings.interactive.portable_detection);
        live.press_conduits_keys();
        self.pass(event.into_iter().collect(), None);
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
            if let Some(live) = &mut self.live {
                live.pty.resize(size.cols, size.rows);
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
        self.live.as_ref().map(|live| live.pty.processes()).unwrap_or_default()
    }
}

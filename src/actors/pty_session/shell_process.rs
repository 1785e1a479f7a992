//! A running shell: its terminal, and the side channel to its hooks.

use actix::Message;
use bytes::Bytes;

use crate::{
    actors::chain::Event,
    command::Request,
    id::CommandId,
    platform::{CTRL_C, Pty},
    shell::{Conduit, ShellEvent},
    store::Author,
    terminal::{Frame, Framer},
};

/// Something to do to the shell, if there is one.
#[derive(Message)]
#[rtype(result = "()")]
pub enum PtyControl {
    Submit(CommandId, Request),
    Nudge,
    Resume,
    /// The command is silent, with the cursor after this text.
    Paused(String),
    Withdraw,
    Offer(String),
    Type(Author, Bytes),
    /// The answer to a terminal query.
    Reply(Bytes),
    /// One that the command may never read, and that must not end up on the command line.
    DoubtfulReply(Bytes),
    Interrupt,
    Probe,
}

impl PtyControl {
    fn interrupts(&self) -> bool {
        matches!(self, Self::Interrupt) || matches!(self, Self::Type(_, keys) if *keys == CTRL_C)
    }
}

/// The fields drop in order: the processes end before their side files go.
pub struct ShellProcess {
    pub pty: Box<dyn Pty>,
    pub framer: Framer,
    pub conduit: Conduit,
}

impl ShellProcess {
    pub fn read(&mut self, bytes: Bytes) -> Vec<Event> {
        let mut events = Vec::new();
        for frame in self.framer.feed(bytes) {
            match frame {
                Frame::Text(text) => events.push(Event::Text(text)),
                Frame::Query(query) => events.push(Event::Query(query)),
                Frame::Mark(mark) => events.extend(self.conduit.read(mark).into_iter().map(Event::Shell)),
            }
        }
        self.press_conduits_keys();
        events
    }

    /// Lets the shell know of a Ctrl+C ahead of its program. If it does, `finish_interrupt` must follow.
    pub fn forewarn(&mut self, control: &PtyControl) -> bool {
        let warned = control.interrupts() && self.conduit.is_running() && self.pty.forewarn();
        if warned {
            self.conduit.note_interrupt();
        }
        warned
    }

    pub fn finish_interrupt(&mut self) {
        if self.conduit.is_being_interrupted() {
            self.pty.interrupt();
        }
    }

    pub fn control(&mut self, control: PtyControl, portable: bool) -> Option<Event> {
        let event = self.obey(if control.interrupts() { PtyControl::Interrupt } else { control }, portable);
        self.press_conduits_keys();
        event
    }

    fn obey(&mut self, control: PtyControl, portable: bool) -> Option<Event> {
        match control {
            PtyControl::Submit(id, request) => {
                let fault = self.conduit.submit(id, &request.command, request.script.as_deref()).err();
                return fault.map(|fault| {
                    Event::SubmitFailed(format!(
                        "could not hand the command to the shell: {fault}; free some space, or use restart_session"
                    ))
                });
            }
            PtyControl::Nudge => {
                self.pty.resume_output();
                self.conduit.nudge();
            }
            PtyControl::Resume => self.pty.resume_output(),
            PtyControl::Paused(line) => self.conduit.note_pause(&line, || self.pty.processes().len() > 1),
            PtyControl::Withdraw => self.conduit.withdraw(),
            PtyControl::Offer(text) => self.conduit.offer(&text),
            PtyControl::Type(source, keys) => return self.type_keys(source, keys).map(Event::Shell),
            PtyControl::Reply(bytes) => self.pty.reply(bytes),
            PtyControl::DoubtfulReply(bytes) if self.conduit.is_running() => {
                self.conduit.discard_unread_input();
                self.pty.reply(bytes);
            }
            PtyControl::DoubtfulReply(_) => {}
            PtyControl::Interrupt => {
                self.conduit.note_interrupt();
                self.pty.interrupt();
            }
            PtyControl::Probe => return Some(Event::Probed(self.pty.probe(portable))),
        }
        None
    }

    fn type_keys(&mut self, source: Author, keys: Bytes) -> Option<ShellEvent> {
        if !self.conduit.admit_input(source) {
            return Some(ShellEvent::Notice("Input was not sent: the command had just ended.".into()));
        }
        if let Err(fault) = self.pty.write(keys.clone()) {
            return Some(ShellEvent::Notice(format!("Input was not sent: {fault}.")));
        }
        (source == Author::Person).then(|| self.conduit.note_person_keys(&keys))?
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

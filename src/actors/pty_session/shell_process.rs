//! A running shell: its terminal, and the tracker that talks to its hooks.

use std::time::Duration;

use actix::Message;
use bytes::Bytes;

use crate::{
    actors::chain::Event,
    command::Request,
    id::CommandId,
    platform::{CTRL_C, Echo, Probe, Pty, Reading},
    shell::{InnerRequest, MAX_LINE_BYTES, Reader, ScriptCall, ShellEvent, Tracker},
    store::Author,
    terminal::{Frame, Framer},
};

/// Processor time between two looks, a second apart, that an idle shell's own timers do not reach.
const COMPUTING_TIME: Duration = Duration::from_millis(30);

/// Something to do to the shell, if there is one.
#[derive(Message)]
#[rtype(result = "()")]
pub enum PtyControl {
    Submit(CommandId, Request),
    WakeAgain,
    Withdraw,
    /// Undo a Ctrl+S.
    Resume,
    /// The command is silent, with the cursor after this text.
    Paused(String),
    /// Something may ask a question before the prompt, which the AI may answer.
    AllowAnswer,
    /// Load the hooks into the shell whose prompt is showing.
    Enter {
        only_if_own: bool,
    },
    StopEntering,
    /// Text for the command line: inserted at the cursor, or in place of the line.
    Offer {
        text: String,
        replace: bool,
    },
    LoadScript(ScriptCall),
    Type(Author, Bytes),
    /// The person's keys for the running command alone. They never reach the prompt.
    Answer(Bytes),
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
    framer: Framer,
    tracker: Tracker,
    cpu_at_last_look: Duration,
    events: Vec<Event>,
}

impl ShellProcess {
    pub fn new(pty: Box<dyn Pty>, tracker: Tracker, fenced: bool) -> Self {
        let mut framer = Framer::new(tracker.nonce());
        if fenced {
            framer.watch_fences();
        }
        Self { pty, framer, tracker, cpu_at_last_look: Duration::ZERO, events: Vec::new() }
    }

    pub fn read(&mut self, bytes: Bytes) -> Vec<Event> {
        for frame in self.framer.feed(bytes) {
            match frame {
                Frame::Text(text) => self.events.extend(self.tracker.read_text(text).map(Event::Text)),
                Frame::Query(query) => self.events.push(Event::Query(query)),
                Frame::Mark(mark) => self.tracker.read(mark),
            }
            self.empty_outbox();
        }
        std::mem::take(&mut self.events)
    }

    /// Says whether a submitted command was taken, before the shell goes.
    pub fn close(mut self) -> Vec<Event> {
        self.tracker.withdraw();
        self.tracker.take_outbox().events.into_iter().map(Event::Shell).collect()
    }

    /// Lets the shell know of a Ctrl+C ahead of its program. If it does, `finish_interrupt` must follow.
    pub fn forewarn(&mut self, control: &PtyControl) -> bool {
        let warned = control.interrupts() && self.tracker.is_running() && self.pty.forewarn();
        if warned {
            self.tracker.note_interrupt();
        }
        warned
    }

    pub fn finish_interrupt(&mut self) {
        if self.tracker.is_being_interrupted() {
            self.pty.interrupt();
        }
    }

    pub fn control(&mut self, control: PtyControl, portable: bool) -> Vec<Event> {
        self.obey(if control.interrupts() { PtyControl::Interrupt } else { control }, portable);
        self.empty_outbox();
        std::mem::take(&mut self.events)
    }

    fn obey(&mut self, control: PtyControl, portable: bool) {
        match control {
            PtyControl::Submit(id, Request { command, inside: Some(inside), .. }) => {
                let request = InnerRequest { id, text: inside.text.to_string(), shown: command.to_string() };
                self.tracker.submit_inside(inside.level, request);
            }
            PtyControl::Submit(id, request) => {
                if let Err(fault) = self.tracker.submit(id, &request.command, request.script.as_deref()) {
                    self.events.push(Event::SubmitFailed(format!(
                        "could not hand the command to the shell: {fault}; free some space, or use restart_session"
                    )));
                }
            }
            PtyControl::WakeAgain => {
                self.resume();
                self.tracker.wake_again();
            }
            PtyControl::Withdraw => self.tracker.withdraw(),
            PtyControl::Resume => self.resume(),
            PtyControl::Paused(line) => self.tracker.note_pause(&line, || self.pty.processes().len() > 1),
            PtyControl::Enter { only_if_own } => self.enter(only_if_own),
            PtyControl::StopEntering => self.tracker.stop_entering(),
            PtyControl::AllowAnswer => self.tracker.allow_answer(),
            PtyControl::Offer { text, replace } => self.tracker.offer(&text, replace),
            PtyControl::LoadScript(script) => {
                if let Err(fault) = self.tracker.load_script(&script) {
                    let reason = format!("could not hand the script to the shell: {fault}");
                    self.events.push(Event::Shell(ShellEvent::DraftRefused(reason)));
                }
            }
            PtyControl::Type(author, keys) => {
                if let Err(reason) = self.type_keys(author, keys) {
                    self.events.push(Event::Shell(ShellEvent::Notice(format!("Input was not sent: {reason}."))));
                }
            }
            PtyControl::Answer(keys) if self.tracker.admit_answer() => {
                self.obey(PtyControl::Type(Author::Person, keys), portable)
            }
            PtyControl::Answer(_) => {}
            PtyControl::Reply(bytes) => self.pty.reply(bytes),
            PtyControl::DoubtfulReply(bytes) if self.tracker.is_running() => {
                self.tracker.discard_unread_input();
                self.pty.reply(bytes);
            }
            PtyControl::DoubtfulReply(_) => {}
            PtyControl::Interrupt => {
                self.tracker.note_interrupt();
                self.pty.interrupt();
            }
            PtyControl::Probe => {
                let probe = self.probe(portable);
                self.events.push(Event::Probed(probe));
            }
        }
    }

    fn enter(&mut self, only_if_own: bool) {
        // Behind a relay, the prompt is not the session's own, whatever process id it gives.
        let may_be_own = self.pty.processes().len() <= 1 || self.pty.probe(false).reading == Reading::Yes;
        match only_if_own && !may_be_own {
            true => self.events.push(Event::Shell(ShellEvent::NotEntered("the shell was not replaced".into()))),
            false => self.tracker.enter(only_if_own, may_be_own.then(|| self.pty.pid())),
        }
    }

    /// Where the system sees only a program that relays the keys, such as ssh, the shell behind it knows better.
    fn probe(&mut self, portable: bool) -> Probe {
        let seen = self.pty.probe(portable);
        let (reading, echo) = match self.tracker.inner_reader() {
            _ if seen.reading != Reading::Unknown => return seen,
            Reader::Unknown => return seen,
            Reader::Nothing => (Reading::No, seen.echo),
            Reader::Line { hidden } => (Reading::Yes, if hidden { Echo::Hidden } else { Echo::On }),
            Reader::MaybeHidden => (Reading::Unknown, Echo::Hidden),
        };
        Probe { reading, echo, ..seen }
    }

    /// For a shell that does not respond: its output may be stopped, or it may only be slow.
    fn resume(&mut self) {
        self.pty.resume_output();
        let cpu = self.pty.probe(true).cpu.unwrap_or_default();
        if cpu > std::mem::replace(&mut self.cpu_at_last_look, cpu) + COMPUTING_TIME {
            self.events.push(Event::Computing);
        }
    }

    fn type_keys(&mut self, author: Author, keys: Bytes) -> anyhow::Result<()> {
        anyhow::ensure!(self.tracker.admit_input(author), "the command had just ended");
        anyhow::ensure!(
            author == Author::Person || !self.would_be_cut(&keys),
            "the program reads by lines, and the terminal would cut one of over {MAX_LINE_BYTES} bytes; use a file"
        );
        self.pty.write(keys.clone())?;
        self.tracker.note_keys(author, &keys);
        Ok(())
    }

    fn would_be_cut(&mut self, keys: &[u8]) -> bool {
        keys.split(|key| b"\r\n".contains(key)).any(|line| line.len() > MAX_LINE_BYTES)
            && matches!(self.probe(true).echo, Echo::On | Echo::Hidden)
    }

    fn empty_outbox(&mut self) {
        let outbox = self.tracker.take_outbox();
        self.framer.set_inner_nonces(self.tracker.inner_nonces());
        self.events.extend(outbox.events.into_iter().map(|event| match event {
            ShellEvent::Show(text) => Event::Text(text),
            event => Event::Shell(event),
        }));
        if !outbox.keys.is_empty()
            && let Err(fault) = self.pty.write(outbox.keys.into())
        {
            tracing::warn!("could not type for the shell's hooks: {fault}");
        }
    }
}

//! Knows what the screen shows and what each tab has seen. Answers the shell's terminal queries.

mod from_tab;
mod protocol;
mod subscribers;
mod tabs;

use std::{collections::VecDeque, sync::Arc, time::Instant};

use actix::prelude::*;
use bytes::Bytes;

pub use self::{
    from_tab::FromTab,
    protocol::{CloseCause, Delivery, Role},
    tabs::{TabLink, Tabs},
};
use self::{
    protocol::ToTab,
    subscribers::Subscribers,
    tabs::{commands_for, status_for},
};
use super::{
    chain::{Batch, Event, Origin, PanicGuard},
    interactive::Interactive,
    pty_session::{PtyControl, PtySession},
    status::{CommandNote, ListedSession, Status},
};
use crate::{
    command::{Input, Observation},
    config::Config,
    id::CommandId,
    shell::ShellEvent,
    store::Author,
    terminal::{Query, Screen, Size, Text},
};

/// The commands that a new tab can mark in its margin.
const MAX_COMMAND_NOTES: usize = 500;
/// A program that reads the answers asks a few things at a time. Of a flood of queries only the last is answered.
const MAX_QUERIES_PER_BATCH: usize = 32;

pub struct ReplayBuffer {
    config: Arc<Config>,
    screen: Screen,
    size: Size,
    /// Outermost first: each but the last has opened the shell in which the next runs.
    running: Vec<CommandId>,
    subscribers: Subscribers,
    status: Option<Status>,
    commands: VecDeque<CommandNote>,
    roster: Arc<[ListedSession]>,
    snapshot_at: Instant,
    snapshot_planned: bool,
    pty: Addr<PtySession>,
    next: Addr<Interactive>,
    _panic_guard: PanicGuard,
}

impl ReplayBuffer {
    pub fn new(config: Arc<Config>, pty: Addr<PtySession>, next: Addr<Interactive>) -> Self {
        let size = config.settings.shell.size();
        Self {
            screen: Screen::new(size, config.settings.buffer.max_lines).masking(&config.secrets),
            config,
            size,
            running: Vec::new(),
            subscribers: Subscribers::default(),
            status: None,
            commands: VecDeque::new(),
            roster: Arc::default(),
            snapshot_at: Instant::now(),
            snapshot_planned: false,
            pty,
            next,
            _panic_guard: PanicGuard::of_this_thread(),
        }
    }

    fn show(&mut self, text: &Text) {
        self.screen.feed(text);
        self.broadcast(&text.bytes);
    }

    fn broadcast(&mut self, bytes: &Bytes) {
        // A secret is known only once enough of it has come, so a masked tab gets snapshots instead of the bytes.
        let secrets = &self.config.secrets;
        self.subscribers.require_snapshots(|role| role.is_masked(secrets));
        self.subscribers.broadcast(|_| true, || Delivery::Terminal(bytes.clone()));
    }

    fn anchor(&mut self, label: &str) {
        let sequence = self.screen.anchor(label);
        self.broadcast(&sequence);
    }

    /// Printing a binary file can send queries whose replies nobody reads, so replies during a command are doubtful.
    /// The cursor position is the exception: pwsh asks for it, and waits for the reply.
    fn answer(&mut self, query: &Query, flooded: bool) {
        let bytes = Bytes::from(self.screen.answer(query));
        let doubtful = !self.running.is_empty() && (flooded || !bytes.ends_with(b"R"));
        self.pty.do_send(if doubtful { PtyControl::DoubtfulReply(bytes) } else { PtyControl::Reply(bytes) });
    }

    /// This actor is the first to see each event, so those after it mask with what the event revealed.
    fn learn_secrets(&self, event: &Event) {
        match event {
            Event::Shell(ShellEvent::StateChanged(change)) => {
                change.env.iter().for_each(|env| self.config.secrets.learn_environment(env));
            }
            Event::Shell(ShellEvent::PersonStarted(_, command) | ShellEvent::PersonContinued(command)) => {
                self.config.secrets.learn_command(command)
            }
            _ => {}
        }
    }

    fn close_command(&mut self) {
        if let Some(undo) = self.screen.mode_reset() {
            self.show(&undo);
        }
        if let Some(id) = self.running.pop() {
            self.anchor(&format!("D;{id}"));
        }
    }

    /// Prints a dim line from the server, for the person.
    fn print_notice(&mut self, words: &str) {
        for _ in 0..self.running.len().max(1) {
            self.close_command();
        }
        let words = words.replace(char::is_control, " ");
        self.show(&Text::own(&format!("\r\n\x1b[0;2m[{words}]\x1b[0m\r\n")));
    }
}

impl Actor for ReplayBuffer {
    type Context = Context<Self>;
}

impl Handler<Batch> for ReplayBuffer {
    type Result = ();

    fn handle(&mut self, batch: Batch, context: &mut Context<Self>) {
        let mut queries = batch.events.iter().filter(|event| matches!(event, Event::Query(_))).count();
        let flooded = queries > MAX_QUERIES_PER_BATCH;
        let mut events = Vec::with_capacity(batch.events.len());
        for event in batch.events {
            self.learn_secrets(&event);
            match &event {
                Event::Text(text) => self.show(text),
                Event::Query(query) => {
                    queries -= 1;
                    if flooded && queries > 0 {
                        continue;
                    }
                    self.answer(query, flooded);
                }
                Event::Shell(ShellEvent::Ready) => self.anchor("P"),
                Event::Shell(ShellEvent::AiStarted(id) | ShellEvent::PersonStarted(id, _)) => {
                    self.anchor(&format!("C;{id}"));
                    self.running.push(id.clone());
                    events.push(Event::Located(Origin { size: self.size, row: self.screen.cursor_row() }));
                }
                Event::Shell(ShellEvent::Ended(_) | ShellEvent::InnerCommandLost) => self.close_command(),
                Event::Shell(ShellEvent::DraftRefused(message)) => {
                    self.subscribers.broadcast(|role| role != Role::View, || ToTab::Error { message }.into());
                }
                Event::Resized(size) => {
                    self.size = *size;
                    self.screen.resize(*size);
                    events.push(Event::Located(Origin { size: *size, row: self.screen.cursor_row() }));
                    self.subscribers.require_snapshots(|_| true);
                }
                Event::Probed(probe) => {
                    events.push(Event::Seen(Observation { probe: *probe, view: self.screen.view() }))
                }
                Event::Spawned { .. } if !self.screen.text().is_empty() => self.print_notice("a new shell"),
                Event::SpawnFailed(reason) => self.print_notice(reason),
                Event::Exited(code) => {
                    self.print_notice(&format!("the shell exited with code {code}; any key starts a new one"))
                }
                _ => {}
            }
            events.push(event);
        }
        self.plan_snapshots(context);
        self.next.do_send(Batch { events, ..batch });
    }
}

/// What the tabs should know besides the terminal's bytes.
#[derive(Message)]
#[rtype(result = "()")]
#[allow(clippy::large_enum_variant, reason = "actix boxes each message, and the large variant is the usual one")]
pub enum Announce {
    Status(Status),
    Command(CommandNote),
    Roster(Arc<[ListedSession]>),
}

impl Handler<Announce> for ReplayBuffer {
    type Result = ();

    fn handle(&mut self, news: Announce, _: &mut Context<Self>) {
        match news {
            Announce::Status(status) => {
                for reader in [Role::Owner, Role::Control, Role::View] {
                    let delivery = || status_for(reader, &status, &self.config.secrets);
                    self.subscribers.broadcast(|role| role == reader, delivery);
                }
                self.status = Some(status);
            }
            Announce::Command(note) => {
                for reader in [Role::Owner, Role::Control, Role::View] {
                    self.subscribers.broadcast(|role| role == reader, || commands_for(reader, [&note]));
                }
                self.commands.pop_back_if(|last| last.command_id == note.command_id);
                if self.commands.len() == MAX_COMMAND_NOTES {
                    self.commands.pop_front();
                }
                self.commands.push_back(note);
            }
            Announce::Roster(roster) => {
                self.subscribers.broadcast(|role| role == Role::Owner, || ToTab::Sessions { sessions: &roster }.into());
                self.roster = roster;
            }
        }
    }
}

/// The AI's input, which takes the form that the running program has asked the terminal for.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Encode(pub Input);

impl Handler<Encode> for ReplayBuffer {
    type Result = ();

    fn handle(&mut self, Encode(input): Encode, _: &mut Context<Self>) {
        for keys in input.writes(&self.screen.view()) {
            self.pty.do_send(PtyControl::Type(Author::Ai, keys.into()));
        }
    }
}

pub struct ReadScreen<T>(pub Box<dyn FnOnce(&mut Screen) -> T + Send>);

impl<T: 'static> Message for ReadScreen<T> {
    type Result = T;
}

impl<T: 'static> Handler<ReadScreen<T>> for ReplayBuffer {
    type Result = MessageResult<ReadScreen<T>>;

    fn handle(&mut self, ReadScreen(read): ReadScreen<T>, _: &mut Context<Self>) -> Self::Result {
        MessageResult(read(&mut self.screen))
    }
}

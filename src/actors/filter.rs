//! Keeps the text of a session's commands, and puts a bounded part of it into each answer.

use std::{sync::Arc, time::Duration};

use actix::prelude::*;
use tokio::sync::oneshot;

use super::{
    chain::{Origin, PanicGuard, Permit},
    db_writer::{DbWriter, Record},
    interactive::{Calls, Interactive},
};
use crate::{
    caller::{Client, ClientId},
    command::{CallId, Capture, CommandResult, Started, Take, Watch},
    error::Result,
    filter::Rules,
    id::CommandId,
    output::{OutputStore, StoredOutput},
    store::Author,
    terminal::Text,
    transcript::Transcript,
};

pub type Reply = oneshot::Sender<Result<CommandResult>>;

/// Each holds up to about a megabyte of unread text. The output of one that is dropped is still on disk.
const MAX_EARLIER_COMMANDS: usize = 16;

pub struct Filter {
    rules: Arc<Rules>,
    outputs: OutputStore,
    painted: bool,
    /// The command that started last, running or not.
    current: Option<Capture>,
    /// Each client's last command, once another has started after it. The oldest comes first.
    earlier: Vec<Capture>,
    /// Patterns for a command that has yet to start.
    early_watches: Vec<(Watch, ClientId)>,
    interactive: Addr<Interactive>,
    next: Addr<DbWriter>,
    _panic_guard: PanicGuard,
}

impl Filter {
    pub fn new(
        rules: Arc<Rules>,
        outputs: OutputStore,
        painted: bool,
        interactive: Addr<Interactive>,
        next: Addr<DbWriter>,
    ) -> Self {
        let (current, earlier, early_watches) = Default::default();
        Self {
            rules,
            outputs,
            painted,
            current,
            earlier,
            early_watches,
            interactive,
            next,
            _panic_guard: PanicGuard::of_this_thread(),
        }
    }

    fn capture(&mut self, id: &CommandId) -> Option<&mut Capture> {
        self.current.iter_mut().chain(&mut self.earlier).find(|capture| capture.started.id == *id)
    }

    fn start(&mut self, started: Started, origin: Origin) {
        self.earlier.extend(self.current.take().filter(|capture| capture.started.source == Author::Ai));
        if started.source == Author::Ai {
            self.earlier.retain(|capture| capture.started.request.client != started.request.client);
        }
        self.earlier.drain(..self.earlier.len().saturating_sub(MAX_EARLIER_COMMANDS));
        let transcript = Transcript::new(origin.size, origin.row);
        let transcript = if self.painted { transcript.on_old_conpty() } else { transcript };
        let capture = self.current.insert(Capture::new(started, transcript, self.rules.clone(), self.outputs.clone()));
        self.early_watches.drain(..).for_each(|(watch, client)| capture.watch(watch, &client));
    }

    fn end(&mut self, exit_code: Option<i32>, duration: Duration) {
        if let Some(capture) = &mut self.current
            && let Some(written) = capture.end(exit_code)
        {
            self.next.do_send(Record::ended(&capture.started.id, exit_code, duration, &written));
        }
    }

    fn search(&mut self) {
        for call in self.current.iter_mut().chain(&mut self.earlier).flat_map(Capture::search) {
            self.interactive.do_send(Calls::Matched(call));
        }
    }

    /// `None` if the call had no pattern; else the text that matched, if any did.
    fn unwatch(&mut self, call: CallId) -> Option<Option<String>> {
        let early = self.early_watches.extract_if(.., |(watch, _)| watch.call == call).next().map(|_| None);
        early.or_else(|| self.current.iter_mut().chain(&mut self.earlier).find_map(|capture| capture.unwatch(call)))
    }

    fn complete(&mut self, call: CallId, client: &Client, take: Take, result: &mut CommandResult) {
        self.search();
        let found = self.unwatch(call);
        result.matched = result.matched.or(found.as_ref().map(Option::is_some));
        match (take, result.command_id.as_ref().and_then(|id| self.capture(id))) {
            (Take::Output, Some(capture)) => capture.give(client, result),
            (Take::Match(_), _) => result.output = found.flatten().unwrap_or_default(),
            _ => {}
        }
    }
}

impl Actor for Filter {
    type Context = Context<Self>;
}

impl Drop for Filter {
    fn drop(&mut self) {
        self.end(None, Duration::ZERO);
    }
}

/// A step in a command's life. They come in the order in which they happened.
#[derive(Message)]
#[rtype(result = "()")]
pub enum Captured {
    Started(Started, Origin),
    Text(Text, Option<Permit>),
    Resized(Origin),
    /// The AI is typing this.
    Input(String),
    /// No code means that it was cut off.
    Ended {
        exit_code: Option<i32>,
        duration: Duration,
    },
    Watch(Watch, ClientId),
    Unwatch(CallId),
    Answer {
        call: CallId,
        client: Client,
        take: Take,
        result: Box<CommandResult>,
        reply: Reply,
    },
}

impl Handler<Captured> for Filter {
    type Result = ();

    fn handle(&mut self, step: Captured, _: &mut Context<Self>) {
        match step {
            Captured::Started(started, origin) => self.start(started, origin),
            Captured::Text(text, _permit) => {
                self.current.iter_mut().for_each(|capture| capture.feed(&text));
                self.search();
            }
            Captured::Resized(Origin { size, row }) => {
                self.current.iter_mut().for_each(|capture| capture.resize(size, row))
            }
            Captured::Input(text) => self.current.iter_mut().for_each(|capture| capture.note_input(&text)),
            Captured::Ended { exit_code, duration } => self.end(exit_code, duration),
            Captured::Watch(watch, client) => {
                match watch.command.as_ref().and_then(|id| self.capture(id)) {
                    Some(capture) => capture.watch(watch, &client),
                    None => self.early_watches.push((watch, client)),
                }
                self.search();
            }
            Captured::Unwatch(call) => drop(self.unwatch(call)),
            // Output that nobody would receive stays for the next call.
            Captured::Answer { call, reply, .. } if reply.is_closed() => drop(self.unwatch(call)),
            Captured::Answer { call, client, take, mut result, reply } => {
                self.complete(call, &client, take, &mut result);
                drop(reply.send(Ok(*result)));
            }
        }
    }
}

/// All output so far of a command that this session holds, with the lines that are not on disk yet.
#[derive(Message)]
#[rtype(result = "Option<StoredOutput>")]
pub struct Peek(pub CommandId);

impl Handler<Peek> for Filter {
    type Result = Option<StoredOutput>;

    fn handle(&mut self, Peek(id): Peek, _: &mut Context<Self>) -> Option<StoredOutput> {
        self.capture(&id).map(Capture::kept)
    }
}

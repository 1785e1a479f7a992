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
    command::{CallId, Capture, CommandResult, Search, Started, Take, Watch},
    error::Result,
    filter::Rules,
    id::CommandId,
    output::{OutputStore, Progress, StoredOutput},
    secrets::Secrets,
    store::Author,
    terminal::Text,
    transcript::Transcript,
};

/// How long a command's end waits for the next prompt while secrets are masked. The user's prompt hooks run first.
const PROMPT_PATIENCE: Duration = Duration::from_secs(1);

pub type Reply = oneshot::Sender<Result<CommandResult>>;

/// Each holds up to about a megabyte of unread text. The output of one that is dropped is still on disk.
const MAX_EARLIER_COMMANDS: usize = 16;

pub struct Filter {
    rules: Arc<Rules>,
    secrets: Secrets,
    outputs: OutputStore,
    painted: bool,
    /// The command that started last, running or not.
    current: Option<Capture>,
    /// Each client's last command, once another has started after it. The oldest comes first.
    earlier: Vec<Capture>,
    /// The running commands that have opened the shell in which `current` runs, outermost first.
    outer: Vec<Capture>,
    /// Patterns for a command that has yet to start.
    early_watches: Vec<(Watch, ClientId)>,
    /// A command's end and the steps after it, with the timer that ends their wait. A POSIX shell reports the variables
    /// that the command set only before its next prompt, and their values must be masked in the command's own output.
    deferred: Option<(Vec<Captured>, SpawnHandle)>,
    interactive: Addr<Interactive>,
    next: Addr<DbWriter>,
    _panic_guard: PanicGuard,
}

impl Filter {
    pub fn new(
        rules: Arc<Rules>,
        secrets: Secrets,
        outputs: OutputStore,
        painted: bool,
        interactive: Addr<Interactive>,
        next: Addr<DbWriter>,
    ) -> Self {
        let (current, earlier, outer, early_watches) = Default::default();
        Self {
            rules,
            secrets,
            outputs,
            painted,
            current,
            earlier,
            outer,
            early_watches,
            deferred: None,
            interactive,
            next,
            _panic_guard: PanicGuard::of_this_thread(),
        }
    }

    fn capture(&mut self, id: &CommandId) -> Option<&mut Capture> {
        self.captures().find(|capture| capture.started.id == *id)
    }

    fn start(&mut self, started: Started, origin: Origin) {
        self.outer.extend(self.current.take_if(|_| started.host.is_some()));
        self.earlier.extend(self.current.take().filter(|capture| capture.started.source == Author::Ai));
        if started.source == Author::Ai {
            self.earlier.retain(|capture| capture.started.request.client != started.request.client);
        }
        self.earlier.drain(..self.earlier.len().saturating_sub(MAX_EARLIER_COMMANDS));
        let transcript = Transcript::new(origin.size, origin.row).masking(&self.secrets);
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
        if let Some(outer) = self.outer.pop() {
            let ended = self.current.replace(outer).filter(|capture| capture.started.source == Author::Ai);
            self.earlier.extend(ended);
        }
    }

    fn cut_off(&mut self) {
        self.end(None, self.current.as_ref().map_or(Duration::ZERO, |capture| capture.began.elapsed()));
    }

    fn captures(&mut self) -> impl Iterator<Item = &mut Capture> {
        self.current.iter_mut().chain(&mut self.earlier).chain(&mut self.outer)
    }

    fn search(&mut self, context: &mut Context<Self>) {
        for (call, job) in self.captures().flat_map(Capture::search_jobs).collect::<Vec<_>>() {
            context.spawn(job.run().into_actor(self).map(move |outcome, filter, context| match outcome {
                Ok(progress) => filter.advance_search(call, progress, context),
                // The call's answer tries again, and tells of the fault.
                Err(fault) => tracing::warn!("could not search a command's output: {fault:#}"),
            }));
        }
    }

    fn advance_search(&mut self, call: CallId, progress: Progress, context: &mut Context<Self>) {
        if self.captures().any(|capture| capture.advance_search(call, progress.clone())) {
            self.interactive.do_send(Calls::Matched(call));
        }
        self.search(context);
    }

    /// The call's search, if it has one, with its command and the output that it may still have to read.
    fn unwatch(&mut self, call: CallId) -> Option<(Search, CommandId, StoredOutput)> {
        self.early_watches.retain(|(watch, _)| watch.call != call);
        self.captures()
            .find_map(|capture| Some((capture.unwatch(call)?, capture.started.id.clone(), capture.searchable())))
    }

    fn answer(
        &mut self,
        call: CallId,
        client: &Client,
        take: Take,
        mut result: CommandResult,
        reply: Reply,
        context: &mut Context<Self>,
    ) {
        if self.early_watches.iter().any(|(watch, _)| watch.call == call) {
            result.matched.get_or_insert(false);
        }
        let search = self.unwatch(call);
        if let (Take::Output, Some(capture)) = (take, result.command_id.as_ref().and_then(|id| self.capture(id))) {
            capture.give(client, &mut result);
        }
        let Some((mut search, id, output)) = search else { return drop(reply.send(Ok(result))) };
        let finishing = async move { (search.finish(output).await, search) };
        context.spawn(finishing.into_actor(self).map(move |(finished, search), filter, _| {
            filter.capture(&id).into_iter().for_each(|capture| capture.note_match(&search));
            finished.err().iter().for_each(|why| result.add_notice(why));
            result.matched.get_or_insert(search.found.is_some());
            if let Take::Match(_) = take {
                result.output = search.found.map(|found| found.output).unwrap_or_default();
            }
            drop(reply.send(Ok(result)));
        }));
    }
}

impl Actor for Filter {
    type Context = Context<Self>;
}

impl Drop for Filter {
    fn drop(&mut self) {
        let outer = self.outer.len();
        match self.deferred.as_ref().and_then(|(steps, _)| steps.first()) {
            Some(&Captured::Ended { exit_code, duration }) => self.end(exit_code, duration),
            _ => self.cut_off(),
        }
        for _ in 0..outer {
            self.cut_off();
        }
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
    /// The next prompt shows, so the shell has reported its environment.
    Prompted,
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

    fn handle(&mut self, step: Captured, context: &mut Context<Self>) {
        match (&mut self.deferred, &step) {
            (Some((_, timer)), Captured::Prompted | Captured::Started(..)) => {
                context.cancel_future(*timer);
                self.take_deferred_steps(context);
                self.take_step(step, context);
            }
            (Some((steps, _)), _) => steps.push(step),
            (None, Captured::Ended { exit_code: Some(_), .. }) if self.secrets.is_on() => {
                let timer = context.run_later(PROMPT_PATIENCE, Self::take_deferred_steps);
                self.deferred = Some((vec![step], timer));
            }
            (None, _) => self.take_step(step, context),
        }
    }
}

impl Filter {
    fn take_deferred_steps(&mut self, context: &mut Context<Self>) {
        self.deferred.take().into_iter().flat_map(|(steps, _)| steps).for_each(|step| self.take_step(step, context));
    }

    fn take_step(&mut self, step: Captured, context: &mut Context<Self>) {
        match step {
            Captured::Prompted => {}
            Captured::Started(started, origin) => self.start(started, origin),
            Captured::Text(text, _permit) => {
                self.current.iter_mut().for_each(|capture| capture.feed(&text));
                self.search(context);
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
                self.search(context);
            }
            Captured::Unwatch(call) => drop(self.unwatch(call)),
            // Output that nobody would receive stays for the next call.
            Captured::Answer { call, reply, .. } if reply.is_closed() => drop(self.unwatch(call)),
            Captured::Answer { call, client, take, result, reply } => {
                self.answer(call, &client, take, *result, reply, context)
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

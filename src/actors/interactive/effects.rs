//! Turns the machine's effects into messages.

use std::time::Instant;

use actix::prelude::*;

use super::Interactive;
use crate::{
    actors::{
        db_writer::Record,
        filter::Captured,
        mcp::SessionNews,
        pty_session::{PtyControl, Spawn},
        replay_buffer::{Announce, Encode},
        status::{CommandNote, RunningCommand},
    },
    command::{
        Call, CallId, CommandResult, Effect, Finished, Outcome, PersonCommand, Request, StartSignal, Started, Take,
        Watch, brief,
    },
    id::CommandId,
    store::{Author, InConversation, NewCommand},
};

impl Interactive {
    pub(super) fn carry_out(&mut self, effect: Effect, context: &mut Context<Self>) {
        let (pty, filter) = (&self.session.pty, &self.session.filter);
        match effect {
            Effect::Spawn => self.spawn(),
            Effect::Record(id, request) => {
                let recorded = self.db.send(self.beginning(&id, &request, Author::Ai)).into_actor(self);
                // Even if the writer has gone, the terminal works without its history.
                context.spawn(recorded.map(move |_, actor, context| {
                    actor.machine.recorded(&id);
                    actor.advance(context);
                }));
            }
            Effect::Submit(id, request) => pty.do_send(PtyControl::Submit(id, request)),
            Effect::WakeAgain => pty.do_send(PtyControl::WakeAgain),
            Effect::Withdraw => pty.do_send(PtyControl::Withdraw),
            Effect::Enter { only_if_own } => pty.do_send(PtyControl::Enter { only_if_own }),
            Effect::StopEntering => pty.do_send(PtyControl::StopEntering),
            Effect::AllowAnswer => pty.do_send(PtyControl::AllowAnswer),
            Effect::Resume => pty.do_send(PtyControl::Resume),
            Effect::Abandon(id) => self.db.do_send(Record::cut_off(&id)),
            Effect::Type(input) => {
                self.keyboard.note_ai_input();
                filter.do_send(Captured::Input(input.echo()));
                self.session.replay.do_send(Encode(input));
            }
            Effect::Interrupt => {
                self.keyboard.note_ai_input();
                pty.do_send(PtyControl::Interrupt);
            }
            Effect::Look => pty.do_send(PtyControl::Probe),
            Effect::Started(started) => self.start(started),
            Effect::Ended { outcome, cut_off, unwatched } => self.end(outcome, cut_off, unwatched),
            Effect::Watch(watch) => self.watch(watch),
            Effect::Unwatch(call) => filter.do_send(Captured::Unwatch(call)),
            Effect::Answer { call, take, outcome } => self.answer(call, take, outcome),
            Effect::Refuse(call, refusal) => {
                filter.do_send(Captured::Unwatch(call));
                // The caller may have stopped waiting.
                if let Some((_, reply)) = self.replies.remove(&call) {
                    let _ = reply.send(Err(refusal));
                }
            }
            Effect::Notice(text) => self.news.add_notice(text),
        }
    }

    fn spawn(&mut self) {
        self.keyboard.note_shell_gone(Instant::now());
        self.hook_output.begin(self.origin.size);
        let cwd = self.place.cwd.ancestors().find(|folder| folder.is_dir()).unwrap_or(&self.place.cwd).to_owned();
        if cwd != self.place.cwd {
            self.news.add_notice(format!("{} is gone, so the shell starts in {}.", self.cwd(), cwd.display()));
        }
        (self.generation, self.pid) = (self.generation.next(), None);
        self.place.cwd.clone_from(&cwd);
        self.place.definitions = None;
        self.session.pty.do_send(Spawn { generation: self.generation, cwd });
    }

    fn beginning(&self, id: &CommandId, request: &Request, source: Author) -> Record {
        let session = self.session.name.to_string();
        let inner = self.machine.inner().filter(|_| !self.running.is_empty()).map(|inner| &inner.identity);
        Record::Begin(NewCommand {
            id: id.to_string(),
            text: request.command.to_string(),
            source,
            session,
            cwd: inner.map_or_else(|| self.cwd(), |inner| inner.cwd.clone()),
            host: inner.map(|inner| inner.host.clone()),
            conversation: match source {
                Author::Ai => InConversation::Own(request.client.clone()),
                Author::Person => InConversation::Latest,
            },
        })
    }

    fn start(&mut self, started: Started) {
        let Started { id, source, request, host } = &started;
        request.on_start.iter().for_each(StartSignal::send);
        self.hook_output.discard();
        if *source == Author::Person {
            self.db.do_send(self.beginning(id, request, Author::Person));
        } else {
            self.own_commands.note_start(id, &request.client);
        }
        let activity = RunningCommand {
            command_id: id.clone(),
            source: *source,
            command: brief(&request.command),
            host: host.clone(),
            started_at: Instant::now(),
        };
        self.note(activity.clone().into());
        self.running.push(activity);
        self.session.filter.do_send(Captured::Started(started, self.origin));
    }

    /// Adds the next statement of a block that the person entered at once.
    pub(super) fn extend_command(&mut self, statement: &str) {
        let Some(running) = self.running.last_mut() else { return };
        self.db.do_send(Record::Extend { id: running.command_id.clone(), statement: statement.to_owned() });
        running.command = brief(&format!("{}\n{statement}", running.command));
    }

    fn end(&mut self, outcome: Outcome, cut_off: bool, unwatched: bool) {
        let Outcome { exit_code, duration, .. } = outcome;
        let Some(activity) = self.running.pop() else { return };
        let duration = duration.unwrap_or_default();
        if self.running.is_empty() {
            self.hook_output.begin(self.origin.size);
        }
        self.session.filter.do_send(Captured::Ended { exit_code: exit_code.filter(|_| !cut_off), duration });
        // An inner shell reports no variables at its prompt, so there is nothing to wait for.
        if !self.running.is_empty() {
            self.session.filter.do_send(Captured::Prompted);
        }
        if activity.source == Author::Person {
            self.news.add_person_command(PersonCommand { command: activity.command.clone(), exit_code });
        } else if let Some(owner) = self.own_commands.note_end(&outcome)
            // Another client's poll tells the owner nothing.
            && (unwatched || (!cut_off && self.replies.values().all(|(client, _)| client.id != owner)))
        {
            let (command_id, session) = (activity.command_id.clone(), self.session.name.clone());
            self.mcp.do_send(SessionNews::Finished(owner, Finished { command_id, session, exit_code }));
        }
        self.note(CommandNote {
            running: false,
            exit_code,
            duration_ms: Some(duration.as_millis() as u64),
            ..activity.into()
        });
    }

    fn note(&mut self, note: CommandNote) {
        self.active_at = Instant::now();
        self.session.replay.do_send(Announce::Command(note.clone()));
        self.last = Some(note);
    }

    fn watch(&self, watch: Watch) {
        if let Some((client, _)) = self.replies.get(&watch.call) {
            self.session.filter.do_send(Captured::Watch(watch, client.id.clone()));
        }
    }

    /// Answers a call that waits for a command with how the client's own ended. False for any other call.
    pub(super) fn answer_from_own_command(&mut self, id: CallId, call: &Call, outcome: Outcome) -> bool {
        let (take, pattern) = match call {
            Call::Poll(wait) => (Take::Output, wait.expect.clone().zip(Some(wait.limit))),
            Call::Seek { pattern, context, limit } => (Take::Match(*context), Some((pattern.clone(), *limit))),
            Call::Interrupt => (Take::Output, None),
            _ => return false,
        };
        if let Some((pattern, limit)) = pattern {
            self.watch(Watch {
                call: id,
                pattern,
                take,
                command: outcome.id.clone(),
                deadline: Instant::now() + limit,
            });
        }
        self.answer(id, take, outcome);
        true
    }

    fn answer(&mut self, call: CallId, take: Take, outcome: Outcome) {
        let Some((client, reply)) = self.replies.remove(&call) else { return };
        let mut result = CommandResult::from(&outcome);
        self.follow_directory();
        result.cwd = Some(outcome.inside.as_ref().map_or_else(|| self.cwd(), |inside| inside.cwd.clone()));
        result.session = self.session.name.unless_main();
        if take == Take::Output && outcome.file.is_none() && !reply.is_closed() {
            self.own_commands.note_heard(&client.id, &outcome);
            if self.own_commands.is_anothers(&client.id, &outcome) {
                result.add_notice("This result is of a command that another client started.");
            }
            self.news.move_into(&client.id, &mut result);
        }
        self.session.filter.do_send(Captured::Answer { call, client, take, result: Box::new(result), reply });
    }
}

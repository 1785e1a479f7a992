//! What the AI's calls, the person and the tools ask of the `Interactive` actor.

use std::time::Instant;

use actix::prelude::*;
use bytes::Bytes;

use super::Interactive;
use crate::{
    actors::{filter::Reply, status::SessionRow},
    caller::Client,
    command::{Call, CallId, Holder, State},
    shell::WorkingState,
};

#[derive(Message)]
#[rtype(result = "()")]
#[allow(clippy::large_enum_variant, reason = "actix boxes each message, and the large variant is the usual one")]
pub enum Calls {
    Make(CallId, Client, Call, Reply),
    Cancel(CallId),
    /// From the filter: the output matches this call's pattern.
    Matched(CallId),
    /// Starts a shell if there is none, with nobody waiting for it.
    Wake,
}

impl Handler<Calls> for Interactive {
    type Result = ();

    fn handle(&mut self, message: Calls, context: &mut Context<Self>) {
        let now = Instant::now();
        match message {
            Calls::Make(id, client, mut call, reply) => {
                if let Call::Execute(request, _) = &mut call {
                    request.client = client.id.clone();
                }
                self.news.subscribe(&client.id);
                let own_end = self.own_commands.overtaken(&client.id, !self.running.is_empty());
                self.replies.insert(id, (client, reply));
                if !own_end.is_some_and(|outcome| self.answer_from_own_command(id, &call, outcome)) {
                    self.machine.call(id, call, now);
                }
            }
            Calls::Cancel(id) => {
                self.replies.remove(&id);
                self.machine.cancel(id, now);
            }
            Calls::Matched(id) => self.machine.matched(id, now),
            Calls::Wake => self.machine.wake_shell(now),
        }
        self.advance(context);
    }
}

#[derive(Message)]
#[rtype(result = "()")]
pub enum PersonActed {
    Typed(Bytes),
    /// Text for the command line, not to be run.
    Offered {
        text: String,
        replace: bool,
    },
    Interrupted,
    Handed(Holder),
    /// The AI is paused everywhere, or no longer.
    Paused(bool),
}

impl Handler<PersonActed> for Interactive {
    type Result = ();

    fn handle(&mut self, act: PersonActed, context: &mut Context<Self>) {
        self.active_at = Instant::now();
        match act {
            PersonActed::Typed(keys) => self.keyboard.press(keys, self.active_at),
            PersonActed::Offered { text, replace } => self.keyboard.offer(text, replace, self.active_at),
            PersonActed::Interrupted => {
                self.keyboard.note_interrupt();
                self.machine.interrupt(self.active_at);
            }
            PersonActed::Handed(holder) => self.holder = holder,
            PersonActed::Paused(is_paused) => self.is_paused = is_paused,
        }
        self.machine.set_holder(if self.is_paused { Holder::Person } else { self.holder });
        self.advance(context);
    }
}

#[derive(Message)]
#[rtype(result = "SessionRow")]
pub struct Describe;

impl Handler<Describe> for Interactive {
    type Result = MessageResult<Describe>;

    fn handle(&mut self, _: Describe, _: &mut Context<Self>) -> Self::Result {
        self.follow_directory();
        let (state, alive) = (self.machine.state(Instant::now()), self.machine.is_alive());
        MessageResult(SessionRow {
            session: self.session.name.clone(),
            shell: self.session.shell.name(),
            pid: self.pid.filter(|_| alive),
            cwd: self.cwd(),
            state,
            busy: state != State::Exited,
            created_at: self.created_at.clone(),
            idle_s: if state == State::Exited { self.active_at.elapsed().as_secs() } else { 0 },
            last_command: self.last.as_ref().map(|note| note.command.clone()),
            last_exit_code: self.last.as_ref().and_then(|note| note.exit_code),
            processes: None,
            alive,
            holder: self.machine.holder(),
        })
    }
}

/// Where the shell stands.
#[derive(Message)]
#[rtype(result = "WorkingState")]
pub struct Locate;

impl Handler<Locate> for Interactive {
    type Result = MessageResult<Locate>;

    fn handle(&mut self, _: Locate, _: &mut Context<Self>) -> Self::Result {
        self.follow_directory();
        MessageResult(self.place.clone())
    }
}

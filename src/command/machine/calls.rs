//! What the AI and the person ask for.

use std::time::{Duration, Instant};

use regex::Regex;

use super::{
    Effect, Holder, Machine, Outcome, ShellState, Take, Watch,
    waiters::{INTERRUPT_WAIT, Waiter},
};
use crate::{
    command::{Call, CallId, Input, Wait, brief},
    error::Error,
    shell::INTERRUPTED,
    store::Author,
};

/// Calls that may wait on one session at once.
const MAX_CALLS: usize = 256;
/// How long the person's Enter has to show as a command. If it does not, it only opened a new line.
pub const YIELD: Duration = Duration::from_millis(400);

impl Machine {
    pub fn call(&mut self, id: CallId, call: Call, now: Instant) {
        if let Err(refusal) = self.admit(id, call, now) {
            self.effects.push(Effect::Refuse(id, refusal));
        }
    }

    fn admit(&mut self, id: CallId, call: Call, now: Instant) -> Result<(), Error> {
        if self.queue.len() + self.waiters.len() + self.entrants.len() >= MAX_CALLS {
            return Err(Error::Busy(format!("{MAX_CALLS} calls already wait on this session; let some finish")));
        }
        if self.holder == Holder::Person
            && !matches!(call, Call::Poll(_) | Call::Seek { .. } | Call::Start | Call::Settle | Call::Restart)
        {
            return Err(person_in_control());
        }
        match call {
            Call::Execute(request, wait) => self.enqueue(id, request, wait, now),
            Call::Type(input, wait) => {
                self.type_input(input, now)?;
                match self.running {
                    Some(_) => self.wait(id, wait, now),
                    None => self.waiters.push(Waiter::for_hooks(id, now + wait.limit)),
                }
            }
            Call::Enter { consent } => self.enter(id, consent, now),
            Call::Poll(_) | Call::Seek { .. } | Call::Interrupt if let Some(outcome) = self.last_inner_outcome() => {
                if matches!(call, Call::Interrupt) && self.is_inner_prompt_late(now) && self.ai_may_type() {
                    self.interrupt(now);
                }
                self.answer_at_once(id, call, outcome, now);
            }
            Call::Poll(wait) => self.wait(id, wait, now),
            Call::Seek { pattern, context, limit } => {
                self.watch(id, pattern, Take::Match(context), now + limit, now);
                self.waiters.push(Waiter::for_match(id, context, now + limit));
            }
            Call::Interrupt if self.hook_asks() => {
                self.interrupt(now);
                self.waiters.push(Waiter::for_hooks(id, now + INTERRUPT_WAIT));
            }
            Call::Interrupt => {
                self.refuse_persons_program()?;
                self.waiters.push(Waiter::for_interrupt(id, now));
            }
            Call::Start => {
                self.wake_shell(now);
                self.waiters.push(Waiter::for_prompt(id, now));
            }
            Call::Settle => self.waiters.push(Waiter::for_settling(id, now)),
            Call::Restart => {
                self.end_all_commands(INTERRUPTED, true, now);
                self.lose_submission("the shell was restarted");
                self.refuse_queued(&Error::Refused(
                    "the session was restarted first, so this command was not run".into(),
                ));
                self.shell = ShellState::Down(None);
                self.spawn(now);
                self.waiters.push(Waiter::for_prompt(id, now));
            }
        }
        Ok(())
    }

    fn answer_at_once(&mut self, id: CallId, call: Call, outcome: Outcome, now: Instant) {
        let (pattern, take, limit) = match call {
            Call::Seek { pattern, context, limit } => (Some(pattern), Take::Match(context), limit),
            Call::Poll(wait) => (wait.expect, Take::Output, wait.limit),
            _ => (None, Take::Output, Duration::ZERO),
        };
        let (command, deadline) = (outcome.id.clone(), now + limit);
        let watch = pattern.map(|pattern| Effect::Watch(Watch { call: id, pattern, take, command, deadline }));
        self.effects.extend(watch.into_iter().chain([Effect::Answer { call: id, take, outcome }]));
    }

    /// Clients also cancel on their own timeouts, so the command goes on unless the owner says otherwise.
    pub fn cancel(&mut self, id: CallId, now: Instant) {
        self.effects.push(Effect::Unwatch(id));
        self.cancel_queued(id, now);
        self.cancel_entrant(id);
        let Some(index) = self.waiters.iter().position(|waiter| waiter.call == id) else { return };
        let waiter = self.waiters.remove(index);
        if self.timing.interrupt_on_cancel && waiter.take() == Take::Output && self.ai_may_type() {
            self.interrupt(now);
        }
    }

    pub fn set_holder(&mut self, holder: Holder) {
        self.holder = holder;
    }

    pub fn wake_shell(&mut self, now: Instant) {
        if !self.is_alive() {
            self.spawn(now);
        }
    }

    pub fn interrupt(&mut self, now: Instant) {
        if self.running.is_some() || self.prompt_wait.is_some() {
            self.effects.push(Effect::Interrupt);
            self.note_activity(now);
        }
    }

    fn type_input(&mut self, input: Input, now: Instant) -> Result<(), Error> {
        self.refuse_persons_program()?;
        if self.running.is_none() && !self.hook_asks() {
            return Err(Error::Refused(
                "nothing is running, so the input was not sent; use execute_command to run a command".into(),
            ));
        }
        if std::mem::take(&mut self.inner_end_is_news) {
            return Err(Error::Refused(
                "the command in the inner shell has ended, so the input was not sent; poll gives its result".into(),
            ));
        }
        self.last_inner = None;
        self.effects.extend(self.is_inner_prompt_late(now).then_some(Effect::AllowAnswer));
        self.note_input(input.ends_a_line(), now);
        self.effects.push(Effect::Type(input));
        Ok(())
    }

    pub(super) fn note_input(&mut self, ends_a_line: bool, now: Instant) {
        if let Some(detector) = self.detector().filter(|_| ends_a_line) {
            detector.note_answer();
        }
        self.note_activity(now);
    }

    pub(super) fn ai_may_type(&self) -> bool {
        self.holder == Holder::Shared && self.running.as_ref().is_some_and(|running| running.source == Author::Ai)
    }

    pub(super) fn wait(&mut self, id: CallId, wait: Wait, now: Instant) {
        if let Some(pattern) = wait.expect.clone() {
            self.watch(id, pattern, Take::Output, now + wait.limit, now);
        }
        let stale = self.running.as_mut().is_some_and(|running| {
            running.detector.doubt();
            running.reported_waiting
        });
        self.waiters.push(Waiter::for_output(id, &wait, stale, now));
    }

    fn watch(&mut self, call: CallId, pattern: Regex, take: Take, deadline: Instant, now: Instant) {
        let command = self.outcome(now).id.filter(|_| self.running.is_some() || self.queue.is_empty());
        self.effects.push(Effect::Watch(Watch { call, pattern, take, command, deadline }));
    }

    fn refuse_persons_program(&self) -> Result<(), Error> {
        match &self.running {
            Some(running) if running.source == Author::Person => Err(self.busy()),
            _ => Ok(()),
        }
    }

    pub(super) fn busy(&self) -> Error {
        Error::Busy(match &self.running {
            Some(running) if running.at_shell_prompt || self.inner.as_ref().is_some_and(|inner| inner.is_free) => {
                format!(
                    "`{}` (command_id {}) is still running, so this command was not run. It has opened another shell: \
                 pass `inside: true` to run the command there, or use another session to run it here",
                    brief(&running.command),
                    running.id
                )
            }
            Some(running) if running.source == Author::Person => format!(
                "the person is running `{}`, and nothing was typed into it; wait with poll, use another session, or if it has opened a shell, pass `inside: true`",
                brief(&running.command)
            ),
            Some(running) => format!(
                "`{}` (command_id {}) is still running, so this command was not run; use poll, send_input or send_interrupt, another session, or if it has opened a shell, `inside: true`",
                brief(&running.command),
                running.id
            ),
            None if self.prompt_wait.is_some() => return self.no_prompt(),
            None => "the shell has not been free, so this command was not run; use poll, or another session".into(),
        })
    }
}

pub fn person_in_control() -> Error {
    Error::Busy(
        "the person has taken control of this terminal; you can read it, but not type until they hand it back".into(),
    )
}

//! Calls that wait, and when each is answered.

use std::time::{Duration, Instant};

use regex::Regex;

use super::{Effect, Machine, Outcome, Running, ShellState, Take};
use crate::{
    command::{CallId, State, Wait, detect::Waiting},
    error::Error,
};

/// After `expect` matches: time to learn whether that was a prompt, or the command's last words.
const SETTLE: Duration = Duration::from_millis(100);
/// A command's moment to end after Ctrl+C.
pub const INTERRUPT_WAIT: Duration = Duration::from_secs(2);
/// Ctrl+C just after the start mark would hit the hooks, not the command.
const INTERRUPT_DELAY: Duration = Duration::from_millis(50);
/// A first start of pwsh behind a virus scanner takes many seconds.
const START_WAIT: Duration = Duration::from_secs(45);
/// The hooks report within milliseconds, and what takes longer is the user's own prompt.
const PROMPT_WAIT: Duration = Duration::from_secs(2);

enum Purpose {
    Output {
        idle: Option<Duration>,
        expects: bool,
    },
    Match {
        context: usize,
    },
    Interrupt {
        sent: bool,
    },
    Prompt,
    /// For what follows an answer to the profile or a prompt hook: the prompt, or another question.
    Hooks,
    Settling,
}

pub struct Waiter {
    pub call: CallId,
    pub matched: bool,
    /// It was a full-screen program's screen that matched, which is not part of the output.
    matched_screen: bool,
    expect: Option<Regex>,
    /// The AI already knows of the prompt that is showing.
    pub stale_prompt: bool,
    purpose: Purpose,
    since: Instant,
    deadline: Instant,
}

impl Waiter {
    fn new(call: CallId, purpose: Purpose, since: Instant, deadline: Instant) -> Self {
        Self {
            call,
            matched: false,
            matched_screen: false,
            expect: None,
            stale_prompt: false,
            purpose,
            since,
            deadline,
        }
    }

    pub fn for_output(call: CallId, wait: &Wait, stale_prompt: bool, now: Instant) -> Self {
        let purpose = Purpose::Output { idle: wait.idle, expects: wait.expect.is_some() };
        Self { stale_prompt, expect: wait.expect.clone(), ..Self::new(call, purpose, now, now + wait.limit) }
    }

    pub fn for_match(call: CallId, context: usize, deadline: Instant) -> Self {
        Self::new(call, Purpose::Match { context }, deadline, deadline)
    }

    pub fn for_interrupt(call: CallId, now: Instant) -> Self {
        Self::new(call, Purpose::Interrupt { sent: false }, now, now + INTERRUPT_WAIT)
    }

    pub fn for_prompt(call: CallId, now: Instant) -> Self {
        Self::new(call, Purpose::Prompt, now, now + START_WAIT)
    }

    pub fn for_hooks(call: CallId, deadline: Instant) -> Self {
        Self::new(call, Purpose::Hooks, deadline, deadline)
    }

    pub fn for_settling(call: CallId, now: Instant) -> Self {
        Self::new(call, Purpose::Settling, now, now + PROMPT_WAIT)
    }

    pub fn take(&self) -> Take {
        match self.purpose {
            Purpose::Output { .. } | Purpose::Interrupt { .. } | Purpose::Hooks => Take::Output,
            Purpose::Match { context } => Take::Match(context),
            Purpose::Prompt | Purpose::Settling => Take::Nothing,
        }
    }

    pub fn tells_exit_code(&self) -> bool {
        matches!(self.purpose, Purpose::Output { .. } | Purpose::Interrupt { .. })
    }

    fn answer(&self, outcome: Outcome) -> Effect {
        Effect::Answer {
            call: self.call,
            take: self.take(),
            outcome: Outcome { matched: self.matched_screen, ..outcome },
        }
    }

    /// When time alone gives it something to do.
    pub fn due_at(&self, running: Option<&Running>) -> Instant {
        let sooner = running.and_then(|running| match self.purpose {
            Purpose::Output { idle, expects: false } => {
                let silent_since = running.detector.active_at;
                let idle = idle.or(running.idle).map(|idle| silent_since.max(self.since) + idle);
                idle.or(running
                    .settles_after
                    .filter(|_| running.has_unread_output)
                    .map(|silence| silent_since + silence))
            }
            Purpose::Interrupt { sent: false } => Some(running.started_at + INTERRUPT_DELAY),
            _ => None,
        });
        sooner.map_or(self.deadline, |sooner| sooner.min(self.deadline))
    }

    fn note_match(&mut self, now: Instant) {
        self.matched = true;
        self.deadline = self.deadline.min(if self.take() == Take::Output { now + SETTLE } else { now });
    }

    fn ends_on(&self, waiting: Waiting) -> bool {
        match (&self.purpose, waiting) {
            (_, Waiting::No) => false,
            (Purpose::Output { expects, .. }, Waiting::Known) => self.matched || !(*expects && self.stale_prompt),
            // A guess may be a pause, so it ends no wait for a pattern, and is not made twice.
            (Purpose::Output { expects, .. }, Waiting::Guessed) => self.matched || !(*expects || self.stale_prompt),
            (Purpose::Interrupt { sent }, _) => *sent,
            (Purpose::Match { .. } | Purpose::Prompt | Purpose::Hooks | Purpose::Settling, _) => false,
        }
    }
}

impl Machine {
    /// The output has matched the call's pattern.
    pub fn matched(&mut self, call: CallId, now: Instant) {
        self.waiters.iter_mut().filter(|waiter| waiter.call == call).for_each(|waiter| waiter.note_match(now));
    }

    pub(super) fn search_screen(&mut self, screen: &str, now: Instant) {
        for waiter in &mut self.waiters {
            if waiter.expect.as_ref().is_some_and(|pattern| pattern.is_match(screen)) {
                waiter.matched_screen = true;
                waiter.note_match(now);
            }
        }
    }

    pub(super) fn settle_waiters(&mut self, now: Instant) {
        for mut waiter in std::mem::take(&mut self.waiters) {
            self.send_due_interrupt(&mut waiter, now);
            if !self.is_settled(&waiter, now) {
                self.waiters.push(waiter);
            } else if self.hook_asks() && !matches!(waiter.purpose, Purpose::Settling) {
                self.effects.extend([Effect::Notice(self.hooks_question()), waiter.answer(self.outcome(now))]);
            } else if matches!(waiter.purpose, Purpose::Prompt) && self.shell == ShellState::Starting {
                let reason = "the shell's hooks have not reported a first prompt; read_terminal shows what it printed, \
                    and `pwsh-terminal doctor` checks the shell and the console";
                self.effects.push(Effect::Refuse(waiter.call, Error::Refused(reason.into())));
            } else if matches!(waiter.purpose, Purpose::Hooks) {
                let state = if self.prompt_wait.is_some() { State::Running } else { State::Exited };
                self.effects.push(waiter.answer(Outcome { state, ..Outcome::default() }));
            } else {
                self.effects.push(waiter.answer(self.outcome(now)));
                if let Some(running) = self.running.as_mut().filter(|_| waiter.take() == Take::Output) {
                    running.has_unread_output = false;
                    running.reported_waiting = running.detector.waiting != Waiting::No;
                }
            }
        }
    }

    pub(super) fn answer_all(&mut self, outcome: &Outcome) {
        self.effects.extend(self.waiters.drain(..).map(|waiter| waiter.answer(outcome.clone())));
    }

    fn is_settled(&self, waiter: &Waiter, now: Instant) -> bool {
        waiter.due_at(self.running.as_ref()) <= now
            || match (&waiter.purpose, &self.running) {
                (Purpose::Prompt, _) => self.shell != ShellState::Starting || self.hook_asks(),
                (Purpose::Hooks, _) => self.prompt_wait.is_none() || self.hook_asks(),
                (Purpose::Settling, running) => running.is_some() || self.shell != ShellState::Working,
                (_, Some(_)) if self.is_submitting_inside() => false,
                (_, Some(running)) => waiter.ends_on(running.detector.waiting),
                (_, None) => self.is_queue_idle(),
            }
    }

    fn send_due_interrupt(&mut self, waiter: &mut Waiter, now: Instant) {
        let Some(running) = &self.running else { return };
        if matches!(waiter.purpose, Purpose::Interrupt { sent: false }) && waiter.due_at(Some(running)) <= now {
            waiter.purpose = Purpose::Interrupt { sent: true };
            if self.ai_may_type() {
                self.interrupt(now);
            }
        }
    }
}

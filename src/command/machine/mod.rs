//! The state machine: what runs, whose it is, who waits for it, and who is next.
//!
//! Calls, keys, shell events and the time go in; effects come out, in the order in which they must happen.

mod calls;
mod effect;
mod inside;
mod person;
mod prompt_wait;
mod queue;
mod shell_events;
mod submission;
#[cfg(test)]
mod tests;
mod waiters;

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;

pub use self::effect::{Effect, Outcome, Started, Take, Watch};
use self::{inside::Entrant, prompt_wait::PromptWait, queue::Queued, submission::Submission, waiters::Waiter};
use super::{
    Holder, State,
    detect::{Detector, Waiting},
};
use crate::{
    id::CommandId,
    shell::{InnerIdentity, InnerState},
    store::Author,
};

/// The owner's settings.
#[derive(Clone, Copy)]
pub struct Timing {
    /// The silence after which a command is `IDLE`.
    pub idle: Duration,
    /// How long a call may stand in the queue, if its own limit is shorter.
    pub patience: Duration,
    pub interrupt_on_cancel: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ShellState {
    /// With its exit code, if it ever ran.
    Down(Option<i32>),
    Starting,
    /// A command runs, or the prompt after it is being drawn.
    Working,
    AtPrompt,
}

struct Running {
    id: CommandId,
    command: Arc<str>,
    source: Author,
    started_at: Instant,
    idle: Option<Duration>,
    retry_after: Option<Duration>,
    detector: Detector,
    /// A result has already said that it waits for input, and nothing has happened since.
    reported_waiting: bool,
    warning: Option<String>,
    /// For a background command, the silence that ends a `poll` once there is unread output.
    settles_after: Option<Duration>,
    has_unread_output: bool,
    /// The inner shell that it runs in.
    inside: Option<InnerIdentity>,
    /// As in `Outcome`.
    file: Option<Option<Bytes>>,
    /// The last look showed what seems to be a shell's prompt.
    at_shell_prompt: bool,
    /// As `exec bash` does. The first such prompt is then probed unasked.
    may_replace_shell: bool,
    /// It is the person's, and they allow the AI to work in the shell that it has opened.
    is_consented: bool,
}

pub struct Machine {
    timing: Timing,
    shell: ShellState,
    holder: Holder,
    queue: VecDeque<Queued>,
    submission: Option<Submission>,
    running: Option<Running>,
    /// The commands that have opened the shells in which `running` runs, outermost first.
    outer: Vec<Running>,
    inner: Option<InnerState>,
    entrants: Vec<Entrant>,
    /// Present while hooks are being loaded into an inner shell.
    entering_until: Option<Instant>,
    /// How the AI's last command in an inner shell ended, until something else happens in that shell.
    last_inner: Option<Outcome>,
    /// No call has told of that end.
    inner_end_is_news: bool,
    /// An `exit` that has just left an inner shell.
    exit_command: Option<CommandId>,
    /// Present from the shell's start, or a command's end, until the prompt.
    prompt_wait: Option<PromptWait>,
    /// When a shell that does not respond last used the processor.
    computed_at: Option<Instant>,
    waiters: Vec<Waiter>,
    /// How the AI's last command ended.
    last: Outcome,
    /// When the last command ended, whoever's it was.
    ended_at: Option<Instant>,
    /// Whose command started last.
    last_author: Author,
    /// Until then, the person's Enter may yet start a command.
    yield_until: Option<Instant>,
    typed_ahead: bool,
    /// Until then, the next turn is kept for the retry of a failed command.
    reserved_until: Option<Instant>,
    effects: Vec<Effect>,
}

impl Machine {
    pub fn new(timing: Timing) -> Self {
        Self {
            timing,
            shell: ShellState::Down(None),
            holder: Holder::Shared,
            queue: VecDeque::new(),
            submission: None,
            running: None,
            outer: Vec::new(),
            inner: None,
            entrants: Vec::new(),
            entering_until: None,
            last_inner: None,
            inner_end_is_news: false,
            exit_command: None,
            prompt_wait: None,
            computed_at: None,
            waiters: Vec::new(),
            last: Outcome::default(),
            ended_at: None,
            last_author: Author::Person,
            yield_until: None,
            typed_ahead: false,
            reserved_until: None,
            effects: Vec::new(),
        }
    }

    /// Does what is due, and gives all effects so far. Call it after each input, and at `wake_at`.
    pub fn advance(&mut self, now: Instant) -> Vec<Effect> {
        self.settle_waiters(now);
        self.work_entrants(now);
        self.work_queue(now);
        // The queue may have emptied under a `poll` that waited on it.
        self.settle_waiters(now);
        if self.next_look().is_some_and(|due| due <= now)
            && let Some(detector) = self.detector()
        {
            detector.begin_look();
            self.effects.push(Effect::Look);
        }
        self.take_effects()
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// When `advance` next has something to do. An idle shell needs no timer.
    pub fn wake_at(&self, now: Instant) -> Option<Instant> {
        let turns_idle = self.running.as_ref().map(|running| running.detector.active_at + self.timing.idle);
        let waiters = self.waiters.iter().map(|waiter| waiter.due_at(self.running.as_ref()));
        waiters
            .chain(self.entrants_due_at())
            .chain(self.queue_due_at(now))
            .chain(self.next_look())
            .chain(turns_idle.filter(|due| *due > now))
            .min()
    }

    pub fn state(&self, now: Instant) -> State {
        match &self.running {
            None if self.submission.is_some() => State::Running,
            Some(_) if self.is_submitting_inside() => State::Running,
            None if self.hook_asks() => State::AwaitingInput,
            None => State::Exited,
            Some(running) if running.detector.waiting != Waiting::No => State::AwaitingInput,
            Some(running) if now - running.detector.active_at >= self.timing.idle => State::Idle,
            Some(_) => State::Running,
        }
    }

    pub fn is_alive(&self) -> bool {
        !matches!(self.shell, ShellState::Down(_))
    }

    pub fn holder(&self) -> Holder {
        self.holder
    }

    pub fn hidden_input(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.detector.hidden)
            || self.prompt_wait.as_ref().is_some_and(|wait| wait.detector.hidden)
    }

    fn next_look(&self) -> Option<Instant> {
        match &self.running {
            Some(running) => {
                running.detector.next_look(!self.waiters.is_empty() || !self.entrants.is_empty(), self.has_match())
            }
            None => self.prompt_wait.as_ref()?.next_look(!self.waiters.is_empty() || !self.queue.is_empty()),
        }
    }

    /// Of whatever may ask for input: the running command, or the hooks before a prompt.
    fn detector(&mut self) -> Option<&mut Detector> {
        let of_hooks = self.prompt_wait.as_mut().map(|wait| &mut wait.detector);
        self.running.as_mut().map(|running| &mut running.detector).or(of_hooks)
    }

    fn has_match(&self) -> bool {
        self.waiters.iter().any(|waiter| waiter.matched)
    }

    fn spawn(&mut self, now: Instant) {
        if let ShellState::Down(Some(code)) = self.shell {
            self.effects.push(Effect::Notice(format!(
                "The shell had exited with code {code}. This is a new one, in the last directory; variables and functions are gone."
            )));
        }
        self.shell = ShellState::Starting;
        self.prompt_wait = Some(PromptWait::new(now));
        self.effects.push(Effect::Spawn);
    }

    fn outcome(&self, now: Instant) -> Outcome {
        match (&self.running, &self.submission) {
            (Some(running), _) if !self.is_submitting_inside() => Outcome {
                id: Some(running.id.clone()),
                state: self.state(now),
                exit_code: None,
                duration: Some(now - running.started_at),
                hidden_input: running.detector.hidden,
                inside: running.inside.clone(),
                ..Outcome::default()
            },
            (_, Some(_)) => Outcome { state: State::Running, ..Outcome::default() },
            (None, None) if self.hook_asks() => {
                Outcome { state: State::AwaitingInput, hidden_input: self.hidden_input(), ..Outcome::default() }
            }
            (_, None) => self.last.clone(),
        }
    }
}

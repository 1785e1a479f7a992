//! What the shell does.

use std::time::{Duration, Instant};

use super::{
    Effect, Machine, Outcome, Running, ShellState, Started, calls::YIELD, prompt_wait::PromptWait, queue::GRACE,
};
use crate::{
    command::{Observation, Request, State, Wait, calls_for_retry, detect::Detector},
    error::Error,
    id::CommandId,
    shell::{Question, may_replace_shell},
    store::Author,
};

/// A quick command's start and end can arrive in one read, and no command takes no time.
const MIN_DURATION: Duration = Duration::from_millis(1);

impl Machine {
    pub fn prompt_shown(&mut self, now: Instant) {
        if self.running.is_some() || matches!(self.shell, ShellState::Down(_) | ShellState::AtPrompt) {
            return;
        }
        (self.shell, self.prompt_wait) = (ShellState::AtPrompt, None);
        self.yield_until = std::mem::take(&mut self.typed_ahead).then_some(now + YIELD);
    }

    pub fn ai_started(&mut self, id: &CommandId, now: Instant) {
        let Some(submission) = self.submission.take_if(|submission| submission.id == *id) else { return };
        let queued = submission.queued;
        self.start_command(submission.id, Author::Ai, queued.request, now);
        if let Some(running) = &mut self.running {
            running.idle = queued.wait.idle;
        }
        if !submission.unwatched {
            let limit = queued.wait.limit.min(queued.expires_at.saturating_duration_since(now));
            self.wait(queued.call, Wait { limit, ..queued.wait }, now);
            // The output goes to the first call that is answered, and that should be the command's own.
            self.waiters.rotate_right(1);
        }
    }

    pub fn person_started(&mut self, id: CommandId, command: &str, now: Instant) {
        self.withdraw_submission(None, now);
        self.start_command(id, Author::Person, Request::new(command), now);
    }

    pub fn command_ended(&mut self, exit_code: Option<i32>, now: Instant) {
        self.end_command(exit_code, false, now);
    }

    pub fn warned(&mut self, text: String) {
        if let Some(running) = &mut self.running {
            running.warning = Some(text).filter(|text| !text.is_empty());
        }
    }

    pub fn note_output(&mut self, is_visible: bool, now: Instant) {
        self.running.iter_mut().for_each(|running| running.has_unread_output |= is_visible);
        self.note_activity(now);
    }

    /// Output, input or a terminal query.
    pub fn note_activity(&mut self, now: Instant) {
        self.detector().into_iter().for_each(|detector| detector.note_activity(now));
        if let Some(running) = &mut self.running {
            (running.reported_waiting, running.at_shell_prompt) = (false, false);
            self.waiters.iter_mut().for_each(|waiter| waiter.stale_prompt = false);
        }
    }

    pub fn asking(&mut self, question: Option<Question>, now: Instant) {
        if let Some(detector) = self.detector() {
            detector.note_asking(question, now);
        }
    }

    pub fn looked(&mut self, observation: Observation, now: Instant) {
        if !self.running.as_mut().is_some_and(|running| running.detector.end_look()) {
            return;
        }
        if self.probe_if_at_prompt(&observation, now) {
            // A look that is not judged would be due again at once.
            return self.note_activity(now);
        }
        if let Some(screen) = &observation.view.screen {
            self.search_screen(screen, now);
        }
        let expected = self.has_match();
        if let Some(running) = &mut self.running {
            running.detector.judge(observation, expected, now);
        }
    }

    pub fn shell_exited(&mut self, code: i32, now: Instant) {
        if self.shell == ShellState::Starting {
            return self.spawn_failed(format!(
                "the shell exited with code {code} before its first prompt; read_terminal shows what it printed"
            ));
        }
        self.end_all_commands(code, false, now);
        self.lose_submission("the shell exited");
        (self.shell, self.prompt_wait) = (ShellState::Down(Some(code)), None);
    }

    pub fn spawn_failed(&mut self, reason: String) {
        let refusal = Error::Refused(reason);
        (self.shell, self.prompt_wait) = (ShellState::Down(None), None);
        self.refuse_queued(&refusal);
        self.effects.extend(self.waiters.drain(..).map(|waiter| Effect::Refuse(waiter.call, refusal.clone())));
    }

    fn start_command(&mut self, id: CommandId, source: Author, request: Request, now: Instant) {
        let inside = self.inner.as_ref().filter(|_| self.running.is_some()).map(|inner| inner.identity.clone());
        let started = Started { id, source, request, host: inside.as_ref().map(|inside| inside.host.clone()) };
        self.outer.extend(self.running.take());
        (self.last_inner, self.inner_end_is_news) = (None, false);
        self.last_author = started.source;
        (self.shell, self.prompt_wait) = (ShellState::Working, None);
        self.running = Some(Running {
            id: started.id.clone(),
            command: started.request.command.clone(),
            source: started.source,
            started_at: now,
            idle: None,
            retry_after: started.request.retry_after,
            detector: Detector::new(now),
            reported_waiting: false,
            warning: None,
            settles_after: started.request.is_background.then_some(self.timing.idle),
            has_unread_output: false,
            may_replace_shell: inside.is_none() && may_replace_shell(&started.request.command),
            inside,
            file: started.request.inside.as_ref().filter(|inside| inside.is_transfer).map(|_| None),
            at_shell_prompt: false,
            is_consented: false,
        });
        self.effects.push(Effect::Started(started));
    }

    /// The session's own shell is gone, and with it any inside it.
    pub(super) fn end_all_commands(&mut self, code: i32, cut_off: bool, now: Instant) {
        while !self.outer.is_empty() {
            self.inner_command_lost(now);
        }
        (self.inner, self.entering_until) = (None, None);
        self.end_command(Some(code), cut_off, now);
    }

    pub(super) fn end_command(&mut self, exit_code: Option<i32>, cut_off: bool, now: Instant) {
        let Some(running) = self.running.take() else { return };
        self.running = self.outer.pop();
        self.prompt_wait = self.running.is_none().then(|| PromptWait::new(now));
        (self.entering_until, self.ended_at) = (None, Some(now));
        self.note_activity(now);
        let outcome = Outcome {
            inside: running.inside,
            file: running.file,
            id: Some(running.id),
            state: State::Exited,
            exit_code,
            duration: Some((now - running.started_at).max(MIN_DURATION)),
            warning: running.warning.filter(|_| exit_code == Some(0)),
            ..Outcome::default()
        };
        let is_ais = running.source == Author::Ai;
        let watched = self.waiters.iter().any(|waiter| waiter.tells_exit_code());
        self.effects.push(Effect::Ended {
            outcome: outcome.clone(),
            cut_off,
            unwatched: is_ais && !watched && !cut_off,
        });
        if cut_off && watched {
            self.effects.push(Effect::Notice("The session was restarted while this command ran.".into()));
        }
        let will_be_retried = watched && calls_for_retry(exit_code);
        self.reserved_until = running.retry_after.filter(|_| will_be_retried).map(|delay| now + delay + GRACE);
        let id = self.exit_command.take().or_else(|| outcome.id.clone());
        self.answer_all(&Outcome { id, ..outcome.clone() });
        let outcome = Outcome { file: None, ..outcome };
        self.last_inner = Some(outcome.clone()).filter(|_| is_ais && !cut_off && self.running.is_some());
        self.inner_end_is_news = self.last_inner.is_some() && !watched;
        if is_ais {
            self.last = outcome;
        }
    }
}

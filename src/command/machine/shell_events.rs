//! What the shell does.

use std::time::{Duration, Instant};

use super::{
    Effect, Machine, Outcome, Running, ShellState, Started, calls::YIELD, prompt_wait::PromptWait, queue::GRACE,
};
use crate::{
    command::{Observation, Request, State, Wait, calls_for_retry, detect::Detector},
    error::Error,
    id::CommandId,
    shell::Question,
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
        self.start_command(Started { id: submission.id, source: Author::Ai, request: queued.request }, now);
        if let Some(running) = &mut self.running {
            running.idle = queued.wait.idle;
        }
        if !submission.unwatched {
            let limit = queued.wait.limit.min(queued.expires_at.saturating_duration_since(now));
            self.wait(queued.call, Wait { limit, ..queued.wait }, now);
        }
    }

    pub fn person_started(&mut self, id: CommandId, command: &str, now: Instant) {
        self.withdraw_submission(None, now);
        self.start_command(Started { id, source: Author::Person, request: Request::new(command) }, now);
    }

    pub fn command_ended(&mut self, exit_code: Option<i32>, now: Instant) {
        self.end_command(exit_code, false, now);
    }

    pub fn warned(&mut self, text: String) {
        if let Some(running) = &mut self.running {
            running.warning = Some(text).filter(|text| !text.is_empty());
        }
    }

    /// Output, input or a terminal query.
    pub fn note_activity(&mut self, now: Instant) {
        self.detector().into_iter().for_each(|detector| detector.note_activity(now));
        if let Some(running) = &mut self.running {
            running.reported_waiting = false;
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
        self.end_command(Some(code), false, now);
        self.lose_submission("the shell exited");
        (self.shell, self.prompt_wait) = (ShellState::Down(Some(code)), None);
    }

    pub fn spawn_failed(&mut self, reason: String) {
        let refusal = Error::Refused(reason);
        (self.shell, self.prompt_wait) = (ShellState::Down(None), None);
        self.refuse_queued(&refusal);
        self.effects.extend(self.waiters.drain(..).map(|waiter| Effect::Refuse(waiter.call, refusal.clone())));
    }

    fn start_command(&mut self, started: Started, now: Instant) {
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
        });
        self.effects.push(Effect::Started(started));
    }

    pub(super) fn end_command(&mut self, exit_code: Option<i32>, cut_off: bool, now: Instant) {
        let Some(running) = self.running.take() else { return };
        self.prompt_wait = Some(PromptWait::new(now));
        let outcome = Outcome {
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
        self.answer_all(&outcome);
        if is_ais {
            self.last = outcome;
        }
    }
}

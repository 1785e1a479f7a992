//! The time before a prompt, when the user's profile or prompt hooks run. They can ask a question, or never finish.

use std::time::{Duration, Instant};

use super::{Effect, Machine, ShellState};
use crate::{
    command::{
        Observation,
        detect::{Detector, Waiting},
    },
    error::Error,
};

/// A starting shell reads the terminal for reasons of its own, so only a longer silence can be a question.
pub const QUESTION_SILENCE: Duration = Duration::from_secs(1);

pub struct PromptWait {
    pub since: Instant,
    pub detector: Detector,
    /// What has been printed meanwhile, as of the last look.
    printed: String,
}

impl PromptWait {
    pub fn new(now: Instant) -> Self {
        Self { since: now, detector: Detector::new(now), printed: String::new() }
    }

    pub fn asks(&self) -> bool {
        self.detector.waiting != Waiting::No
    }

    pub fn next_look(&self, watched: bool) -> Option<Instant> {
        Some(self.detector.next_look(watched, false)?.max(self.detector.active_at + QUESTION_SILENCE))
    }
}

impl Machine {
    /// A look has come back while no command runs. `printed` is what has shown since the last one.
    pub fn looked_before_prompt(&mut self, observation: Observation, printed: String, now: Instant) {
        let Some(wait) = &mut self.prompt_wait else { return };
        if wait.detector.end_look() {
            wait.printed = printed;
            wait.detector.judge(observation, false, now);
            self.effects.extend(wait.asks().then_some(Effect::AllowAnswer));
        }
    }

    pub(super) fn hook_asks(&self) -> bool {
        self.prompt_wait.as_ref().is_some_and(PromptWait::asks)
    }

    pub(super) fn hooks_question(&self) -> String {
        let (asker, setting) = match self.shell {
            ShellState::Starting => ("The shell's profile", " To start without it, turn off shell.load_profile."),
            _ => ("A prompt hook", ""),
        };
        format!(
            "{asker} waits for input before the prompt. Answer it with send_input.{setting}{}",
            self.printed_so_far()
        )
    }

    /// Why a command cannot go in while no other runs.
    pub(super) fn no_prompt(&self) -> Error {
        if self.hook_asks() {
            return Error::Busy(format!("this command was not run. {}", self.hooks_question()));
        }
        let cause = match self.shell {
            ShellState::Starting => {
                "the shell's hooks have not reported a first prompt, so this command was not run. Its profile may be \
                 slow or have replaced the shell (turn off shell.load_profile), or the console may not pass the hooks' \
                 marks on"
            }
            _ => {
                "the shell has not come back to its prompt, so this command was not run. A prompt hook may be slow, or \
                 have removed the shell's hooks (use restart_session)"
            }
        };
        Error::Busy(format!("{cause}. See read_terminal, or run `pwsh-terminal doctor`.{}", self.printed_so_far()))
    }

    fn printed_so_far(&self) -> String {
        let printed = self.prompt_wait.as_ref().map(|wait| &wait.printed).filter(|printed| !printed.is_empty());
        printed.map(|printed| format!(" It printed:\n{printed}")).unwrap_or_default()
    }
}

//! The person's keys, and what the keyboard needs to know to send them to the right place.

use std::time::Instant;

use super::{Machine, ShellState, calls::YIELD};
use crate::{
    keyboard::{Focus, has_enter},
    shell::{InnerState, Question},
    store::Author,
};

impl Machine {
    pub fn focus(&self) -> Focus {
        match (&self.running, self.shell) {
            (Some(_), _) if self.entering_until.is_some() => Focus::BeforeAi,
            // Once its call is answered the link may have stalled, and the person must be able to close it.
            (Some(_), _) if self.is_submitting_inside() && self.submission.iter().any(|sent| !sent.unwatched) => {
                Focus::BeforeAi
            }
            (Some(_), _) if self.last_author == Author::Ai && self.inner.iter().any(InnerState::is_before_prompt) => {
                Focus::AfterAi
            }
            (Some(_), _) if self.inner.as_ref().is_some_and(|inner| inner.is_free && !inner.may_be_gone) => {
                Focus::Prompt
            }
            (Some(running), _) if running.source == Author::Person => Focus::PersonsCommand(running.id.clone()),
            (Some(running), _) => Focus::AisCommand(running.id.clone()),
            (None, ShellState::Down(_)) => Focus::NoShell,
            (None, ShellState::Starting) => Focus::Starting,
            _ if self.submission.is_some() => Focus::BeforeAi,
            (None, ShellState::Working) if self.last_author == Author::Ai => Focus::AfterAi,
            _ => Focus::Prompt,
        }
    }

    pub fn question(&mut self) -> Option<Question> {
        self.detector()?.question()
    }

    /// Keys that only the running program gets.
    pub fn person_answered(&mut self, keys: &[u8], now: Instant) {
        self.note_input(has_enter(keys), now);
    }

    /// Whether the keys should go on to the shell: with none there, a key only starts one.
    pub fn person_typed(&mut self, keys: &[u8], now: Instant) -> bool {
        let entered = has_enter(keys);
        match (self.shell, &self.running) {
            (ShellState::Down(_), _) => {
                self.spawn(now);
                return false;
            }
            (ShellState::AtPrompt, _) if entered => self.yield_until = Some(now + YIELD),
            (ShellState::AtPrompt, _) => {}
            // Lines that no program reads will run at the next prompt.
            _ => self.typed_ahead |= entered,
        }
        // A paste of several lines runs one command after another.
        self.typed_ahead |= keys.iter().filter(|key| **key == b'\r').count() > 1;
        self.note_input(entered, now);
        true
    }
}

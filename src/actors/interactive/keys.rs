//! Passes the person's keys through the [`Keyboard`](crate::keyboard::Keyboard), and carries out what it decides.

use std::time::Instant;

use bytes::Bytes;

use super::Interactive;
use crate::{
    actors::pty_session::PtyControl,
    command::{Observation, State, hides_input},
    keyboard::{Focus, HiddenPrompt, KeyEffect, Reader, Situation},
    platform::Echo,
    store::Author,
};

impl Interactive {
    /// Comes before the machine's own step, so that a line which the person has entered goes ahead of the AI's next.
    pub(super) fn advance_keyboard(&mut self, now: Instant) {
        let focus = match self.machine.focus() {
            Focus::Starting if !self.holds_keys_at_start => Focus::Prompt,
            focus => focus,
        };
        let situation = Situation {
            focus,
            asks: self.machine.state(now) == State::AwaitingInput,
            hidden: self.machine.hidden_input(),
            cwd: self.machine.inner().map_or_else(|| self.place.cwd.clone(), |inner| inner.identity.cwd.clone().into()),
        };
        for effect in self.keyboard.advance(situation, now) {
            match effect {
                KeyEffect::Type(keys) => self.type_keys(keys, now),
                KeyEffect::TypeIntoCommand(keys) => {
                    self.machine.person_answered(&keys, now);
                    self.session.pty.do_send(PtyControl::Answer(keys));
                }
                KeyEffect::Offer { text, replace } => self.session.pty.do_send(PtyControl::Offer { text, replace }),
                KeyEffect::Look => self.session.pty.do_send(PtyControl::Probe),
            }
        }
    }

    fn type_keys(&mut self, keys: Bytes, now: Instant) {
        if self.machine.person_typed(&keys, now) {
            self.session.pty.do_send(PtyControl::Type(Author::Person, keys));
        }
    }

    pub(super) fn show_keyboard(&mut self, observation: &Observation, now: Instant) {
        let (Observation { probe, view }, question) = (observation, self.machine.question());
        let prompt = if question.is_some() { HiddenPrompt::Masked } else { HiddenPrompt::Silent };
        let reader = Reader {
            reading: probe.reading,
            hidden: hides_input(question, probe.echo, view).then_some(prompt),
            raw: matches!(probe.echo, Echo::Raw | Echo::Keys),
            by_lines: matches!(probe.echo, Echo::On | Echo::Hidden),
            full_screen: view.screen.is_some(),
        };
        // A hidden prompt can give up without printing anything.
        if self.machine.hidden_input() && reader.hidden.is_none() {
            self.machine.note_activity(now);
        }
        self.keyboard.looked(reader, now);
    }
}

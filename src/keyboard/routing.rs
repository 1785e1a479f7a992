//! Chooses a place for each line as it begins, and takes its keys there.

use std::time::{Duration, Instant};

use super::{
    Focus, HiddenPrompt, KeyEffect, Keyboard, LINE_PAUSE, Reader, STEADY_READ,
    input::{self, Typing},
    paste::UnreadPaste,
};
use crate::platform::Reading;

/// Someone who is busy with a line of their own needs this long to notice a question.
const NOTICE_TIME: Duration = Duration::from_secs(1);
/// A REPL that has just been given a line gets this long to read again, before the next is taken for the shell's.
const NEXT_READ_TIME: Duration = Duration::from_millis(300);
const NEXT_READ_LOOK: Duration = Duration::from_millis(10);

pub struct Line {
    pub to: Destination,
    pub last_key_at: Instant,
}

pub enum Destination {
    /// The shell, or the person's own command. While the AI has the shell, the draft.
    CommandLine,
    /// The AI's command. `ends_by_key`: it acts on single keys, so one of them may end it.
    Command {
        ends_by_key: bool,
    },
    /// The keys are `held` until Enter, so that a prompt that gives up leaves no half of a password in the terminal.
    HiddenPrompt {
        held: Vec<u8>,
    },
    Nowhere,
}

impl Line {
    pub fn is_open(&self, now: Instant) -> bool {
        now.saturating_duration_since(self.last_key_at) < LINE_PAUSE
    }

    pub fn held_bytes(&self) -> usize {
        if let Destination::HiddenPrompt { held } = &self.to { held.len() } else { 0 }
    }
}

impl Keyboard {
    /// Sends on the keys that have come, until some need a look at the program. One look serves for one line.
    pub(super) fn route(&mut self, mut reader: Option<Reader>, now: Instant) {
        while let Some(arrived_at) = self.undecided.front().map(|(_, arrived_at)| *arrived_at) {
            if self.paste_waits_for_prompt(now) {
                return;
            }
            // However slowly a password is typed, it is one line.
            self.line.take_if(|line| !line.is_open(arrived_at) && !matches!(line.to, Destination::HiddenPrompt { .. }));
            let needs_look = match &self.line {
                Some(line) => matches!(line.to, Destination::HiddenPrompt { .. }),
                None => self.runs_a_program(),
            };
            if needs_look && reader.is_none() {
                if self.look_again_at().is_none_or(|due| due <= now) {
                    self.look();
                }
                return;
            }
            let Some(to) = self.line.take().map(|line| line.to).or_else(|| self.choose(reader, arrived_at, now)) else {
                self.put_off_at = Some(now);
                return;
            };
            self.put_off_at = None;
            let Some((typing, _)) = self.undecided.pop_front() else { return };
            let to = self.deliver(&typing, to, reader, now);
            self.line = to.filter(|_| !typing.ends_line()).map(|to| Line { to, last_key_at: arrived_at });
            reader = reader.filter(|_| self.line.is_some());
        }
    }

    pub(super) fn look_again_at(&self) -> Option<Instant> {
        self.put_off_at.map(|looked_at| looked_at + NEXT_READ_LOOK)
    }

    /// In the draft, a paste just after the AI's command would lose its Enter, only because the prompt was a moment late.
    fn paste_waits_for_prompt(&self, now: Instant) -> bool {
        let is_new_paste = |(typing, arrived_at): &(Typing, Instant)| typing.is_paste && *arrived_at > self.focus_since;
        self.undecided.front().is_some_and(is_new_paste)
            && self.situation.focus == Focus::AfterAi
            && !self.situation.asks
            && !self.is_persons_turn(now)
    }

    fn runs_a_program(&self) -> bool {
        let hook_asks = self.situation.asks && matches!(self.situation.focus, Focus::Prompt | Focus::AfterAi);
        hook_asks || matches!(self.situation.focus, Focus::PersonsCommand(_) | Focus::AisCommand(_))
    }

    /// `None` if it is too early to say.
    fn choose(&self, reader: Option<Reader>, began_at: Instant, now: Instant) -> Option<Destination> {
        if reader.is_some_and(|reader| reader.hidden.is_some()) {
            return Some(Destination::HiddenPrompt { held: Vec::new() });
        }
        if self.hidden_prompt_lost_at.is_some_and(|lost_at| began_at < lost_at + LINE_PAUSE) {
            return Some(Destination::Nowhere);
        }
        let Some(reader) = reader.filter(|_| matches!(self.situation.focus, Focus::AisCommand(_) | Focus::AfterAi))
        else {
            return Some(Destination::CommandLine);
        };
        if reader.reading == Reading::No && !reader.full_screen {
            let may_read_again = self.answered_at.is_some_and(|answered_at| now < answered_at + NEXT_READ_TIME);
            return (!may_read_again).then_some(Destination::CommandLine);
        }
        // A full-screen program may repaint too often ever to count as asking.
        let shown_since = if reader.full_screen { Some(self.focus_since) } else { self.asks_since };
        let is_noticed = self.answered_at.is_some() || shown_since.is_some_and(|since| began_at >= since + NOTICE_TIME);
        if (self.has_text || !self.draft.is_empty()) && !is_noticed {
            return Some(Destination::CommandLine);
        }
        let is_known_to_read = self.situation.asks || reader.full_screen || self.answered_at.is_some();
        let has_lasted = self.put_off_at.is_some() && now >= began_at.max(self.focus_since) + STEADY_READ;
        if !is_known_to_read && !has_lasted {
            return None;
        }
        let is_asked = reader.reading == Reading::Yes || reader.full_screen || self.situation.asks;
        Some(Destination::Command { ends_by_key: is_asked && !reader.by_lines })
    }

    /// Gives the place for the rest of the line, or `None` if these keys were all of it.
    fn deliver(
        &mut self,
        typing: &Typing,
        to: Destination,
        reader: Option<Reader>,
        now: Instant,
    ) -> Option<Destination> {
        match to {
            // The key only starts a new shell.
            Destination::CommandLine if self.situation.focus == Focus::NoShell => {
                self.effects.push(KeyEffect::Type(typing.keys.clone()));
                return None;
            }
            Destination::CommandLine => self.type_at_command_line(typing, now),
            Destination::Command { .. } => {
                self.answered_at = Some(now);
                self.effects.push(KeyEffect::TypeIntoCommand(typing.keys.clone()));
            }
            Destination::HiddenPrompt { held } => {
                return Some(self.type_password(typing, held, reader.and_then(|reader| reader.hidden), now));
            }
            Destination::Nowhere => {}
        }
        Some(to)
    }

    fn type_at_command_line(&mut self, typing: &Typing, now: Instant) {
        let is_persons_command = matches!(self.situation.focus, Focus::PersonsCommand(_));
        if let Some(paste) = &mut self.unread_paste {
            paste.push(&typing.keys, now);
        } else if typing.is_paste && is_persons_command {
            self.unread_paste = Some(UnreadPaste::new(&typing.keys, now));
        } else if self.is_persons_turn(now) {
            self.has_text = !typing.ends_line();
            self.effects.push(KeyEffect::Type(typing.keys.clone()));
        } else if typing.is_paste {
            self.draft.push_text(input::as_text(&typing.keys).trim_end_matches('\n').to_owned(), false);
        } else {
            self.draft.push_keys(&typing.keys);
        }
    }

    fn type_password(
        &mut self,
        typing: &Typing,
        mut held: Vec<u8>,
        prompt: Option<HiddenPrompt>,
        now: Instant,
    ) -> Destination {
        let Some(prompt) = prompt else { return Destination::Nowhere };
        held.extend_from_slice(&typing.keys);
        if prompt == HiddenPrompt::Masked || typing.ends_line() || typing.is_paste {
            self.effects.push(KeyEffect::TypeIntoCommand(std::mem::take(&mut held).into()));
        }
        if typing.ends_line() {
            self.answered_at = Some(now);
            self.note_hidden_prompt_answered();
        }
        Destination::HiddenPrompt { held }
    }
}

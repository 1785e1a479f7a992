//! Where the person's keys go in a terminal that the AI uses too. A line is never split: all of it goes to one place.
//!
//! Keys, the session's state and the time go in; effects come out. `docs/keyboard.md` has the rules.

mod draft;
mod input;
mod paste;
mod routing;
#[cfg(test)]
mod tests;

use std::{
    collections::VecDeque,
    path::PathBuf,
    time::{Duration, Instant},
};

use bytes::Bytes;
use serde::Serialize;

pub use self::input::has_enter;
use self::{
    draft::Draft,
    input::{KeyGroup, Typing},
    paste::UnreadPaste,
    routing::{Destination, Line},
};
use crate::{id::CommandId, platform::Reading};

/// A pause this long ends a line. For as long, a hidden prompt that has gone may still get its password.
const LINE_PAUSE: Duration = Duration::from_secs(2);
/// The hooks and the prompt read the terminal too, just before the command's end is known. A read must outlast that.
const STEADY_READ: Duration = Duration::from_millis(100);
/// A program that ends this soon after a key, such as `q` in a pager, was ended by that key.
const KEY_EFFECT_TIME: Duration = Duration::from_millis(500);
/// If no prompt has shown this long after the AI's command, the person gets the keyboard back, to mend the shell.
const PROMPT_TIMEOUT: Duration = Duration::from_secs(5);
/// The same after the shell's start, since pwsh's very first can be slow.
const START_TIMEOUT: Duration = Duration::from_secs(20);
/// Room for the largest paste, 8 MiB, and what is typed around it.
const MAX_HELD_BYTES: usize = 9 << 20;

/// What has the terminal, and so would read the next key.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Focus {
    #[default]
    NoShell,
    /// The shell has yet to show its first prompt. Until then, Enter would reach pwsh as a line feed.
    Starting,
    /// The command line, or the shell on its way there.
    Prompt,
    PersonsCommand(CommandId),
    /// The AI's command is on its way into the shell.
    BeforeAi,
    AisCommand(CommandId),
    /// The AI's command has ended, and the prompt has not shown yet.
    AfterAi,
}

/// What the session knows without a new look at the program.
#[derive(Clone, Debug, Default)]
pub struct Situation {
    pub focus: Focus,
    /// A program seems to wait for input.
    pub asks: bool,
    pub hidden: bool,
    pub cwd: PathBuf,
}

/// A look, just now, at the program that runs.
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    pub reading: Reading,
    pub hidden: Option<HiddenPrompt>,
    /// The terminal passes on each key as it comes.
    pub raw: bool,
    /// The terminal passes on only whole lines.
    pub by_lines: bool,
    pub full_screen: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HiddenPrompt {
    /// It prints a `*` for each key.
    Masked,
    Silent,
}

#[derive(Debug, PartialEq)]
pub enum KeyEffect {
    Type(Bytes),
    /// Put this on the command line without running it.
    Offer {
        text: String,
        replace: bool,
    },
    /// For the running command alone: what it leaves unread must not reach the prompt.
    TypeIntoCommand(Bytes),
    /// Look at the program, and answer with `looked`.
    Look,
}

/// For the page: where keys are going, when that is not the obvious place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "keys", rename_all = "lowercase")]
pub enum KeysStatus {
    Draft { draft: String },
    Queued { draft: String },
    Nowhere,
}

pub struct Keyboard {
    situation: Situation,
    focus_since: Instant,
    asks_since: Option<Instant>,
    /// Where the shell was when the person last had it.
    persons_cwd: PathBuf,
    line: Option<Line>,
    /// Keys that wait for a look, with the time of their arrival.
    undecided: VecDeque<(Typing, Instant)>,
    is_looking: bool,
    /// When a look last left it open where those keys go.
    put_off_at: Option<Instant>,
    draft: Draft,
    /// The command line holds text of the person's, or held it before the AI's command. The draft goes after it.
    has_text: bool,
    unread_paste: Option<UnreadPaste>,
    /// When the person last typed into the AI's running command.
    answered_at: Option<Instant>,
    hidden_prompt_shows: bool,
    /// When a hidden prompt ended without the person's doing.
    hidden_prompt_lost_at: Option<Instant>,
    effects: Vec<KeyEffect>,
}

impl Keyboard {
    pub fn new(now: Instant) -> Self {
        Self {
            situation: Situation::default(),
            focus_since: now,
            asks_since: None,
            persons_cwd: PathBuf::new(),
            line: None,
            undecided: VecDeque::new(),
            is_looking: false,
            put_off_at: None,
            draft: Draft::default(),
            has_text: false,
            unread_paste: None,
            answered_at: None,
            hidden_prompt_shows: false,
            hidden_prompt_lost_at: None,
            effects: Vec::new(),
        }
    }

    /// One frame from a tab.
    pub fn press(&mut self, keys: Bytes, now: Instant) {
        for group in input::split(keys) {
            match group {
                KeyGroup::Control(keys) => self.effects.push(KeyEffect::Type(keys)),
                KeyGroup::Signal(key) => {
                    self.note_interrupt();
                    // It would end a shell that has yet to set its handlers.
                    if self.situation.focus != Focus::Starting || self.is_persons_turn(now) {
                        self.effects.push(KeyEffect::Type(key));
                    }
                }
                KeyGroup::Typing(typing) if self.held_bytes() + typing.keys.len() > MAX_HELD_BYTES => {
                    self.lose_line(now)
                }
                KeyGroup::Typing(typing) => {
                    // A prompt can ask again without ever seeming to have gone.
                    self.hidden_prompt_shows |= self.situation.hidden;
                    self.undecided.push_back((typing, now));
                    self.route(None, now);
                }
            }
        }
    }

    /// Text for the command line, from the page.
    pub fn offer(&mut self, text: String, replace: bool, now: Instant) {
        if self.held_bytes() + text.len() > MAX_HELD_BYTES {
            return self.lose_line(now);
        }
        self.has_text &= !replace;
        self.draft.push_text(text, replace);
        self.release_draft(now);
    }

    /// The person has stopped what runs, so they no longer mean what they entered after it.
    pub fn note_interrupt(&mut self) {
        self.undecided.clear();
        if self.situation.focus == Focus::Starting {
            self.draft = Draft::default();
        }
        self.draft.keep_from_running();
        self.has_text &= self.situation.focus != Focus::Prompt;
        self.line = None;
        self.note_hidden_prompt_answered();
    }

    /// The AI has typed or interrupted, so if its command ends now, that is not the person's doing.
    pub fn note_ai_input(&mut self) {
        if let Some(Line { to: Destination::Command { ends_by_key }, .. }) = &mut self.line {
            *ends_by_key = false;
        }
    }

    /// The shell has ended or is being replaced, and its command line is gone with it.
    pub fn note_shell_gone(&mut self, now: Instant) {
        self.has_text = false;
        self.draft.keep_from_running();
        self.line.iter_mut().filter(|line| line.is_open(now)).for_each(|line| line.to = Destination::Nowhere);
    }

    pub fn looked(&mut self, reader: Reader, now: Instant) {
        if !std::mem::take(&mut self.is_looking) {
            return;
        }
        self.set_hidden_prompt(reader.hidden.is_some(), now);
        if let Some(paste) = &mut self.unread_paste {
            self.effects.extend(paste.feed(reader, self.situation.asks, now));
            self.unread_paste.take_if(|paste| paste.keys().is_empty());
        }
        self.route(Some(reader), now);
    }

    /// Call it whenever the session may have changed, and at `wake_at`. Gives all effects so far.
    pub fn advance(&mut self, situation: Situation, now: Instant) -> Vec<KeyEffect> {
        let before = std::mem::replace(&mut self.situation, situation);
        if self.situation.focus != before.focus {
            self.change_focus(now);
        }
        if self.situation.hidden != before.hidden {
            self.set_hidden_prompt(self.situation.hidden, now);
        }
        self.asks_since = self.situation.asks.then(|| self.asks_since.unwrap_or(now));
        if before.focus == Focus::Starting && self.situation.focus != Focus::Starting {
            // The draft waits for the next `advance`. If the AI's command is due, pwsh takes it before it can read keys.
            self.persons_cwd.clone_from(&self.situation.cwd);
        } else {
            self.release_draft(now);
        }
        self.route(None, now);
        if self.unread_paste.as_ref().is_some_and(|paste| paste.look_at <= now) {
            self.look();
        }
        std::mem::take(&mut self.effects)
    }

    pub fn wake_at(&self, now: Instant) -> Option<Instant> {
        let status_ends = self.dropping_until();
        let gives_up = self.prompt_due_at().filter(|_| !self.draft.is_empty() || !self.undecided.is_empty());
        let next_look = self.unread_paste.as_ref().map(|paste| paste.look_at).filter(|_| !self.is_looking);
        [status_ends, gives_up, next_look, self.look_again_at()].into_iter().flatten().filter(|due| *due > now).min()
    }

    pub fn status(&self, now: Instant) -> Option<KeysStatus> {
        if self.dropping_until().is_some_and(|until| until > now) {
            Some(KeysStatus::Nowhere)
        } else if self.draft.is_entered() {
            Some(KeysStatus::Queued { draft: self.draft.preview(self.has_text) })
        } else if !self.draft.is_empty() {
            Some(KeysStatus::Draft { draft: self.draft.preview(self.has_text) })
        } else {
            self.unread_paste.as_ref().map(|paste| KeysStatus::Draft { draft: draft::preview(paste.keys(), false) })
        }
    }

    fn dropping_until(&self) -> Option<Instant> {
        let line = self.line.as_ref().filter(|line| matches!(line.to, Destination::Nowhere));
        line.map(|line| line.last_key_at + LINE_PAUSE)
    }

    fn change_focus(&mut self, now: Instant) {
        (self.focus_since, self.answered_at, self.asks_since, self.is_looking) = (now, None, None, false);
        self.set_hidden_prompt(false, now);
        if let Some(paste) = self.unread_paste.take() {
            self.draft.push_text(input::as_text(paste.keys()).trim_end_matches('\n').to_owned(), false);
        }
        let Some(line) = &mut self.line else { return };
        match line.to {
            Destination::Command { ends_by_key: true } if now - line.last_key_at < KEY_EFFECT_TIME => self.line = None,
            Destination::Command { .. } | Destination::HiddenPrompt { .. } => line.to = Destination::Nowhere,
            Destination::CommandLine | Destination::Nowhere => {}
        }
    }

    fn prompt_due_at(&self) -> Option<Instant> {
        match self.situation.focus {
            Focus::Starting => Some(self.focus_since + START_TIMEOUT),
            Focus::AfterAi => Some(self.focus_since + PROMPT_TIMEOUT),
            _ => None,
        }
    }

    /// Whether keys for the command line can go to the terminal now.
    fn is_persons_turn(&self, now: Instant) -> bool {
        match self.situation.focus {
            Focus::Prompt | Focus::PersonsCommand(_) => true,
            Focus::Starting | Focus::AfterAi => self.prompt_due_at().is_some_and(|due| due <= now),
            Focus::NoShell | Focus::BeforeAi | Focus::AisCommand(_) => false,
        }
    }

    fn release_draft(&mut self, now: Instant) {
        if !self.is_persons_turn(now) {
            return;
        }
        if self.situation.cwd != self.persons_cwd || self.situation.focus == Focus::AfterAi {
            self.draft.keep_from_running();
            self.persons_cwd.clone_from(&self.situation.cwd);
        }
        let released = self.draft.release();
        if let Some(last) = released.last() {
            self.has_text = !matches!(last, KeyEffect::Type(keys) if keys.last().is_some_and(input::is_enter));
        }
        self.effects.extend(released);
    }

    fn set_hidden_prompt(&mut self, shows: bool, now: Instant) {
        if std::mem::replace(&mut self.hidden_prompt_shows, shows) && !shows {
            self.hidden_prompt_lost_at = Some(now);
        }
    }

    fn note_hidden_prompt_answered(&mut self) {
        // Keys that still wait were typed at that prompt too.
        if self.undecided.is_empty() && std::mem::take(&mut self.hidden_prompt_shows) {
            self.hidden_prompt_lost_at = None;
        }
    }

    fn look(&mut self) {
        if !std::mem::replace(&mut self.is_looking, true) {
            self.effects.push(KeyEffect::Look);
        }
    }

    fn held_bytes(&self) -> usize {
        let undecided: usize = self.undecided.iter().map(|(typing, _)| typing.keys.len() + size_of::<Typing>()).sum();
        let paste = self.unread_paste.as_ref().map_or(0, |paste| paste.keys().len());
        undecided + paste + self.draft.bytes() + self.line.as_ref().map_or(0, Line::held_bytes)
    }

    /// There is no room for a part of the line, so the other parts must not run without it.
    fn lose_line(&mut self, now: Instant) {
        self.undecided.clear();
        self.draft.keep_from_running();
        self.line = Some(Line { to: Destination::Nowhere, last_key_at: now });
    }
}

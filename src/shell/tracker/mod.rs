//! The one owner of what the shell is doing: at a prompt, about to start a command, or running one.
//!
//! Marks, commands and keys go in. Out come events for the rest of the server, and keys to type. The session's own
//! shell is the first level, and each shell opened inside it, as by ssh, gets another.

mod entering;
mod hidden_text;
mod inner;
mod input;
mod level;
mod reports;
#[cfg(test)]
mod tests;

use std::{io, path::PathBuf};

use anyhow::Context;

pub use self::inner::InnerRequest;
use self::{
    entering::{Entering, Step},
    hidden_text::HiddenText,
    inner::InnerLevel,
    level::Level,
};
use super::{
    InnerState, ScriptCall, Shell, ShellEvent, WorkingState,
    dialects::{Hooks, Startup},
    protocol::{Reader, Report},
    transport::SideFiles,
};
use crate::{
    id::{self, CommandId, Serial},
    platform::Launch,
    store::Author,
    terminal::{Mark, Text},
};

/// 60 bits, which output cannot guess.
const NONCE_LENGTH: usize = 12;

/// What the tracker wants done.
#[derive(Default)]
pub struct Outbox {
    pub events: Vec<ShellEvent>,
    /// To be typed into the terminal.
    pub keys: String,
}

pub struct Tracker {
    /// The session's own shell.
    own: Level,
    /// The shells inside it that have hooks, outermost first.
    inner: Vec<InnerLevel>,
    /// What the last event said of the innermost.
    inner_state: Option<InnerState>,
    entering: Option<Entering>,
    /// Present while the terminal echoes what the server has typed in band.
    hidden: Option<HiddenText>,
    folder: PathBuf,
    startup: Startup,
    outbox: Outbox,
}

impl Tracker {
    /// Writes the hooks, and gives the way to start a shell that loads them.
    pub fn open(shell: &Shell, state: WorkingState, startup: Startup) -> anyhow::Result<(Self, Launch)> {
        let files = SideFiles::new(shell.dialect).context("could not make a temporary folder for the shell's hooks")?;
        let nonce = id::random_word(NONCE_LENGTH);
        let mut launch = shell.launch(state.cwd, state.env, files.folder());
        let hooks = Hooks { dir: files.folder(), nonce: &nonce, startup };
        shell.dialect.interactive(&mut launch, &hooks).context("could not write the shell's hooks")?;
        let folder = files.folder().to_owned();
        let own = Level::new(shell.dialect, Box::new(files), nonce);
        let (inner, inner_state, entering, hidden, outbox) = Default::default();
        Ok((Self { own, inner, inner_state, entering, hidden, folder, startup, outbox }, launch))
    }

    pub fn nonce(&self) -> &str {
        &self.own.nonce
    }

    pub fn inner_nonces(&self) -> impl Iterator<Item = &str> {
        self.inner.iter().map(|inner| inner.level.nonce.as_str())
    }

    /// Call it after each of the methods below.
    pub fn take_outbox(&mut self) -> Outbox {
        let state = self.inner.last().map(InnerLevel::state);
        let state = state.map(|state| InnerState { is_free: state.is_free && self.entering.is_none(), ..state });
        let is_overtaken = self.outbox.events.iter().any(|event| matches!(event, ShellEvent::InnerChanged(_)));
        if state != self.inner_state || is_overtaken {
            self.inner_state.clone_from(&state);
            self.outbox.events.push(ShellEvent::InnerChanged(state));
        }
        std::mem::take(&mut self.outbox)
    }

    /// The shell that gets what is typed.
    fn innermost(&mut self) -> (&mut Level, &mut Outbox) {
        (self.inner.last_mut().map_or(&mut self.own, |inner| &mut inner.level), &mut self.outbox)
    }

    pub fn is_running(&self) -> bool {
        self.own.is_running()
    }

    pub fn is_being_interrupted(&self) -> bool {
        self.inner.last().map_or(&self.own, |inner| &inner.level).is_being_interrupted()
    }

    /// What an inner shell knows of who reads the terminal. The system sees only the program that relays the keys.
    pub fn inner_reader(&self) -> Reader {
        match self.inner.last() {
            _ if self.hidden.is_some() => Reader::Nothing,
            Some(inner) if inner.level.is_running() => inner.reader,
            Some(inner) if inner.level.is_free() && inner.state().is_free && !inner.may_be_gone => {
                Reader::Line { hidden: false }
            }
            _ => Reader::Unknown,
        }
    }

    /// Gives back what of it may be shown.
    pub fn read_text(&mut self, text: Text) -> Option<Text> {
        let Some(hidden) = &mut self.hidden else {
            self.inner.last_mut().into_iter().for_each(|inner| inner.note_text(&text, self.startup.fenced));
            return Some(text);
        };
        if self.entering.is_none() && self.inner.last_mut().is_some_and(InnerLevel::take_prompt_follows) {
            // The request was typed at the mark, and so ahead of the prompt. Its echo starts with the hooks' prefix.
            let text = String::from_utf8_lossy(&text.bytes);
            return text.split("__").next().map(Text::own);
        }
        let modes = hidden.hide(&text);
        self.look_for_answer();
        modes
    }

    /// A mark counts only for the level whose nonce it has.
    pub fn read(&mut self, mark: Mark) {
        let (Mark::Fence { nonce } | Mark::Sequence { nonce, .. }) = &mark;
        let index = self.inner.iter().position(|inner| inner.level.nonce == *nonce);
        if index.is_none() && *nonce != self.own.nonce {
            return;
        }
        let Mark::Sequence { kind, fields, .. } = mark else {
            return index.map_or(&mut self.own, |index| &mut self.inner[index].level).fence_seen(&mut self.outbox);
        };
        let Some(report) = Report::parse(&kind, &fields) else { return };
        let step = self.entering.as_ref().map(|entering| entering.step);
        let is_innermost = index == self.inner.len().checked_sub(1);
        match (&report, step) {
            (Report::Hello { .. }, Some(Step::Loading)) if is_innermost => self.hooks_loaded(),
            (Report::Ended { .. }, Some(Step::Reloading)) => self.hooks_loaded(),
            (Report::Ready { editor }, Some(Step::Resuming)) if is_innermost => self.prompt_resumed(*editor),
            _ => {}
        }
        let mut outbox = Outbox::default();
        let was_running = index.map_or(&self.own, |index| &self.inner[index].level).is_running();
        match index {
            Some(index) => self.inner[index].read(report, self.startup.fenced, &mut outbox),
            None => self.own.read(report, &mut outbox),
        }
        let has_ended = was_running && !index.map_or(&self.own, |index| &self.inner[index].level).is_running();
        if has_ended && !(is_innermost && step == Some(Step::Resuming)) {
            self.leave_levels_from(index.map_or(0, |index| index + 1));
        }
        self.outbox.events.append(&mut outbox.events);
        self.outbox.keys += &outbox.keys;
        self.hide_typed_request();
    }

    /// The command that opened these levels has ended.
    fn leave_levels_from(&mut self, depth: usize) {
        if let Some(words) = self.hidden.take().as_ref().and_then(HiddenText::last_words) {
            self.outbox.events.push(ShellEvent::Show(Text::own(&format!("\r\n{words}\r\n"))));
        }
        if self.entering.take().is_some() {
            self.outbox.events.push(ShellEvent::NotEntered("the command that opened the shell has ended".into()));
        }
        self.inner.drain(depth..).rev().for_each(|inner| inner.lose(&mut self.outbox));
    }

    /// Text is hidden from the typing of a request until its start.
    fn hide_typed_request(&mut self) {
        if self.entering.is_none() {
            let is_typed =
                self.inner.last().is_some_and(|inner| inner.level.request.is_some() && !inner.level.is_running());
            self.hidden = is_typed.then(|| self.hidden.take().unwrap_or_default());
        }
    }

    /// Hands the AI's command to the hooks. Away from the prompt it is withdrawn at once.
    pub fn submit(&mut self, id: CommandId, command: &str, script: Option<&ScriptCall>) -> io::Result<()> {
        self.own.submit(id, command, script, &mut self.outbox)
    }

    /// As `submit`, for that level and no other.
    pub fn submit_inside(&mut self, level: Serial, request: InnerRequest) {
        let is_ready = |inner: &&mut InnerLevel| inner.identity.level == level && inner.state().is_free;
        match self.inner.last_mut().filter(is_ready).filter(|_| self.hidden.is_none()) {
            Some(inner) => {
                inner.deferred = Some(request);
                inner.submit_deferred(&mut self.outbox);
                self.hide_typed_request();
            }
            None => self.outbox.events.push(ShellEvent::Withdrawn(request.id)),
        }
    }

    /// Takes back the submitted command, unless the hooks have claimed it. An event says which.
    pub fn withdraw(&mut self) {
        self.own.withdraw(&mut self.outbox);
        self.inner.iter_mut().for_each(|inner| inner.withdraw(&mut self.outbox));
    }

    /// Presses the waking key again if the request is still open: a half-read key sequence can swallow it.
    pub fn wake_again(&mut self) {
        self.own.wake_again(&mut self.outbox);
    }

    pub fn load_script(&mut self, script: &ScriptCall) -> io::Result<()> {
        self.own.load_script(script)
    }

    /// Puts text on the command line without running it, now or at the next prompt.
    pub fn offer(&mut self, text: &str, replace: bool) {
        let (level, outbox) = self.innermost();
        level.offer(text, replace, outbox);
    }

    /// Has the hooks discard, at the command's end, what it leaves unread.
    pub fn discard_unread_input(&mut self) {
        self.own.discard_unread_input(&mut self.outbox);
    }

    /// Something may ask a question before the innermost shell's prompt, so the AI may type until that shows.
    pub fn allow_answer(&mut self) {
        self.innermost().0.allow_answer();
    }

    /// Whether input may go in: the AI's must not reach the prompt.
    pub fn admit_input(&mut self, author: Author) -> bool {
        let would_reach_prompt =
            self.hidden.is_some() || self.inner.last().is_some_and(InnerLevel::is_between_commands);
        !(author == Author::Ai && would_reach_prompt) && self.own.admit_input(author, &mut self.outbox)
    }

    /// Whether a program is there to take input. What it leaves unread is then discarded, as the AI's input is.
    pub fn admit_answer(&mut self) -> bool {
        self.admit_input(Author::Ai)
    }

    pub fn note_keys(&mut self, author: Author, keys: &[u8]) {
        match self.inner.last_mut() {
            Some(inner) => inner.note_keys(author, keys, &mut self.outbox),
            None if author == Author::Person => self.own.note_person_keys(keys, &mut self.outbox),
            None => {}
        }
    }

    pub fn note_interrupt(&mut self) {
        self.inner
            .last_mut()
            .into_iter()
            .for_each(|inner| (inner.request_interrupted, inner.untyped) = (true, String::new()));
        let (level, outbox) = self.innermost();
        level.note_interrupt(outbox);
    }

    /// The running command is silent, with the cursor after `line`.
    pub fn note_pause(&mut self, line: &str, has_child: impl FnOnce() -> bool) {
        self.own.note_pause(line, has_child, &mut self.outbox);
    }
}

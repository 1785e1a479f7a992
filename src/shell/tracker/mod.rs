//! The one owner of what the shell is doing: at a prompt, about to start a command, or running one.
//!
//! Marks, commands and keys go in. Out come events for the rest of the server, and keys to type.

mod input;
mod level;
mod reports;
#[cfg(test)]
mod tests;

use std::io;

use anyhow::Context;

use self::level::Level;
use super::{
    ScriptCall, Shell, ShellEvent, WorkingState,
    dialects::{Hooks, Startup},
    protocol::Report,
    transport::SideFiles,
};
use crate::{
    id::{self, CommandId},
    platform::Launch,
    store::Author,
    terminal::Mark,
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
    outbox: Outbox,
}

impl Tracker {
    /// Writes the hooks, and gives the way to start a shell that loads them.
    pub fn open(shell: &Shell, state: WorkingState, startup: Startup) -> anyhow::Result<(Self, Launch)> {
        let files = SideFiles::new().context("could not make a temporary folder for the shell's hooks")?;
        let nonce = id::random_word(NONCE_LENGTH);
        let mut launch = shell.launch(state.cwd, state.env, files.folder());
        let hooks = Hooks { dir: files.folder(), nonce: &nonce, startup };
        shell.dialect.interactive(&mut launch, &hooks).context("could not write the shell's hooks")?;
        let own = Level::new(shell.dialect, Box::new(files), nonce);
        Ok((Self { own, outbox: Outbox::default() }, launch))
    }

    pub fn nonce(&self) -> &str {
        &self.own.nonce
    }

    /// Call it after each of the methods below.
    pub fn take_outbox(&mut self) -> Outbox {
        std::mem::take(&mut self.outbox)
    }

    pub fn is_running(&self) -> bool {
        self.own.is_running()
    }

    pub fn is_being_interrupted(&self) -> bool {
        self.own.is_being_interrupted()
    }

    pub fn read(&mut self, mark: Mark) {
        match mark {
            Mark::Fence { .. } => self.own.fence_seen(&mut self.outbox),
            Mark::Sequence { kind, fields, .. } => {
                if let Some(report) = Report::parse(&kind, &fields) {
                    self.own.read(report, &mut self.outbox);
                }
            }
        }
    }

    /// Hands the AI's command to the hooks. Away from the prompt it is withdrawn at once.
    pub fn submit(&mut self, id: CommandId, command: &str, script: Option<&ScriptCall>) -> io::Result<()> {
        self.own.submit(id, command, script, &mut self.outbox)
    }

    /// Takes back the submitted command, unless the hooks have claimed it. An event says which.
    pub fn withdraw(&mut self) {
        self.own.withdraw(&mut self.outbox);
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
        self.own.offer(text, replace, &mut self.outbox);
    }

    /// Has the hooks discard, at the command's end, what it leaves unread.
    pub fn discard_unread_input(&mut self) {
        self.own.discard_unread_input(&mut self.outbox);
    }

    /// The profile or a prompt hook asks a question, so the AI may type until the prompt shows.
    pub fn allow_answer(&mut self) {
        self.own.allow_answer();
    }

    /// Whether input may go in: the AI's must not reach the prompt.
    pub fn admit_input(&mut self, author: Author) -> bool {
        self.own.admit_input(author, &mut self.outbox)
    }

    /// Whether a program is there to take input. What it leaves unread is then discarded, as the AI's input is.
    pub fn admit_answer(&mut self) -> bool {
        self.admit_input(Author::Ai)
    }

    pub fn note_person_keys(&mut self, keys: &[u8]) {
        self.own.note_person_keys(keys, &mut self.outbox);
    }

    pub fn note_interrupt(&mut self) {
        self.own.note_interrupt(&mut self.outbox);
    }

    /// The running command is silent, with the cursor after `line`.
    pub fn note_pause(&mut self, line: &str, has_child: impl FnOnce() -> bool) {
        self.own.note_pause(line, has_child, &mut self.outbox);
    }
}

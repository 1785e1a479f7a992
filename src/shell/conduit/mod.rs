//! One spawn's side channel: files carry text to and from the hooks, and marks say when.

mod draft;
mod marks;

use std::io;

use anyhow::Context;

use super::{
    ScriptCall, Shell, ShellEvent, WorkingState,
    dialects::{EDITOR_KEY, Hooks, Pause, REQUEST_FILE, Startup},
    side_files::SideFiles,
    typed_line::TypedLine,
};
use crate::{
    id::{self, CommandId},
    platform::Launch,
    store::Author,
};

const NONCE_LENGTH: usize = 12;
/// Says that the command was given input after its last Ctrl+C.
const OUTLIVED_FILE: &str = "outlived";

#[derive(PartialEq)]
enum Phase {
    BeforePrompt,
    /// At the first prompt, where the hooks watch for the request and need no key.
    Expecting,
    AtPrompt,
    /// `marked`: an end mark is sure to come, so a prompt seen before it is only output.
    Running {
        marked: bool,
    },
}

/// What has happened since the last command began.
#[derive(Default)]
struct Course {
    interrupted: bool,
    prompted: bool,
    /// Keys were sent to get the shell going again.
    released: bool,
}

pub struct Conduit {
    shell: Shell,
    files: SideFiles,
    nonce: String,
    phase: Phase,
    course: Course,
    editor: bool,
    /// A fence has come, and the mark that follows it has not.
    fenced: bool,
    requested: Option<CommandId>,
    /// The person's line, while it is off the screen.
    draft: String,
    typed: TypedLine,
    noticed: bool,
    /// Keys that the shell should be sent next.
    keys: String,
}

impl Conduit {
    pub fn open(shell: &Shell, place: WorkingState, startup: Startup) -> anyhow::Result<(Self, Launch)> {
        let files = SideFiles::new().context("could not make a temporary folder for the shell's hooks")?;
        let nonce = id::random_word(NONCE_LENGTH);
        let mut launch = shell.launch(place.cwd, place.env, files.folder());
        let hooks = Hooks { dir: files.folder(), nonce: &nonce, startup };
        shell.dialect.interactive(&mut launch, &hooks).context("could not write the shell's hooks")?;
        let conduit = Self {
            shell: shell.clone(),
            files,
            nonce,
            phase: Phase::BeforePrompt,
            course: Course::default(),
            editor: false,
            fenced: false,
            requested: None,
            draft: String::new(),
            typed: TypedLine::default(),
            noticed: false,
            keys: String::new(),
        };
        Ok((conduit, launch))
    }

    pub fn nonce(&self) -> &str {
        &self.nonce
    }

    pub fn is_running(&self) -> bool {
        matches!(self.phase, Phase::Running { .. })
    }

    pub fn is_being_interrupted(&self) -> bool {
        self.is_running() && self.course.interrupted
    }

    pub fn take_keys(&mut self) -> String {
        std::mem::take(&mut self.keys)
    }

    /// Hands the AI's command to the hooks, unless the person has just started one.
    pub fn submit(&mut self, id: CommandId, command: &str, script: Option<&ScriptCall>) -> io::Result<()> {
        if !matches!(self.phase, Phase::Expecting | Phase::AtPrompt) {
            return Ok(());
        }
        if let Some(script) = script {
            self.files.put(script.file, &script.content)?;
        }
        // An empty file is no request.
        self.files.put(REQUEST_FILE, &self.shell.dialect.request(if command.is_empty() { " " } else { command }))?;
        self.requested = Some(id);
        if self.phase == Phase::AtPrompt {
            self.draft += &self.typed.take();
            self.keys += self.shell.dialect.wake(self.editor);
        }
        Ok(())
    }

    /// Sends the waking keys again if the request still lies there: a half-read key sequence can swallow them.
    pub fn nudge(&mut self) {
        if self.phase == Phase::AtPrompt && self.files.holds(REQUEST_FILE) && !self.shell.dialect.queues_keys() {
            // Unlike a character, this key also ends a search of the history.
            self.keys += if self.editor { EDITOR_KEY } else { self.shell.dialect.wake(false) };
        }
    }

    pub fn withdraw(&mut self) {
        self.files.remove(REQUEST_FILE);
    }

    /// Has the hooks discard, at the command's end, what it leaves unread.
    pub fn discard_unread_input(&mut self) {
        self.files.raise("typed");
    }

    /// Whether input may go in: the AI's must not reach the prompt.
    pub fn admit_input(&mut self, source: Author) -> bool {
        if !self.is_running() {
            return source == Author::Person;
        }
        if source == Author::Ai {
            self.discard_unread_input();
        }
        if self.course.interrupted {
            self.files.raise(OUTLIVED_FILE);
        }
        true
    }

    pub fn note_interrupt(&mut self) {
        // It can stop the hooks between a fence and its mark.
        (self.course.interrupted, self.fenced) = (true, false);
        self.files.remove(OUTLIVED_FILE);
        self.typed.take();
    }

    /// The running command is silent, with the cursor after `line`.
    pub fn note_pause(&mut self, line: &str, has_child: impl FnOnce() -> bool) {
        let Course { interrupted, prompted, released } = self.course;
        let pause = Pause { line, interrupted, prompted: prompted && !has_child() };
        if self.phase == (Phase::Running { marked: true })
            && !released
            && let Some(keys) = self.shell.dialect.release(pause)
        {
            self.course.released = true;
            self.keys += keys;
        }
    }

    pub fn note_person_keys(&mut self, keys: &[u8]) -> Option<ShellEvent> {
        if !self.is_persons_turn() || self.shell.dialect.reports_typing(self.editor) {
            return None;
        }
        // Even an empty line may run something, recalled with the arrow keys.
        let line = self.typed.press(keys)?;
        self.start(false);
        Some(ShellEvent::PersonStarted(CommandId::random(), line))
    }

    fn is_persons_turn(&self) -> bool {
        self.phase == Phase::AtPrompt && self.requested.is_none()
    }

    fn start(&mut self, marked: bool) {
        self.phase = Phase::Running { marked };
        if std::mem::take(&mut self.course).interrupted {
            self.files.remove(OUTLIVED_FILE);
        }
    }
}

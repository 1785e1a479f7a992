//! One spawn's side channel: files carry text to and from the hooks, and marks say when.

use std::{ffi::OsStr, io};

use anyhow::Context;

use super::{
    INTERRUPTED, Place, ScriptCall, Shell, Signal,
    dialect::{EDITOR_KEY, Hooks, Pause, REQUEST_FILE},
    side_files::SideFiles,
    typed_line::TypedLine,
};
use crate::{
    id::{self, CommandId},
    platform::Launch,
    store::Source,
    terminal::Mark,
};

const NONCE_LENGTH: usize = 12;
/// Says that the command was given input after its last Ctrl+C.
const OUTLIVED_FILE: &str = "outlived";
const DRAFT_FILE: &str = "draft";
/// Stands where the cursor was in a line that is set aside.
const CURSOR: char = '\x1f';
/// Hooks that cannot do everything say so in this variable.
const NOTICE_VARIABLE: &str = "PWSH_TERMINAL_NOTICE";

#[derive(PartialEq)]
enum Phase {
    BeforePrompt,
    AtPrompt,
    /// `marked`: an end mark is sure to come, so a prompt seen before it is only output.
    Running {
        marked: bool,
    },
}

pub struct Conduit {
    shell: Shell,
    files: SideFiles,
    nonce: String,
    phase: Phase,
    editor: bool,
    interrupted: bool,
    /// Since the command began: a prompt has shown, and keys were sent to release the shell.
    prompted: bool,
    released: bool,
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
    pub fn open(shell: &Shell, place: Place, fenced: bool, load_profile: bool) -> anyhow::Result<(Self, Launch)> {
        let files = SideFiles::new().context("could not make a temporary folder for the shell's hooks")?;
        let nonce = id::random_word(NONCE_LENGTH);
        let mut launch = shell.launch(place.cwd, place.env, files.folder());
        let hooks = Hooks { dir: files.folder(), nonce: &nonce, fenced, load_profile };
        shell.dialect.interactive(&mut launch, &hooks).context("could not write the shell's hooks")?;
        let conduit = Self {
            shell: shell.clone(),
            files,
            nonce,
            phase: Phase::BeforePrompt,
            editor: false,
            interrupted: false,
            prompted: false,
            released: false,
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
        self.is_running() && self.interrupted
    }

    pub fn take_keys(&mut self) -> String {
        std::mem::take(&mut self.keys)
    }

    /// Hands the AI's command to the hooks, unless the person has just started one.
    pub fn submit(&mut self, id: CommandId, command: &str, script: Option<&ScriptCall>) -> io::Result<()> {
        if self.phase != Phase::AtPrompt {
            return Ok(());
        }
        if let Some(script) = script {
            self.files.put(script.file, &script.content)?;
        }
        // An empty file is no request.
        self.files.put(REQUEST_FILE, &self.shell.dialect.request(if command.is_empty() { " " } else { command }))?;
        self.requested = Some(id);
        self.draft += &self.typed.take();
        self.keys += self.shell.dialect.wake(self.editor);
        Ok(())
    }

    /// Sends the waking keys again if the request still lies there: a half-read key sequence can swallow them.
    pub fn nudge(&mut self) {
        if self.files.holds(REQUEST_FILE) && !self.shell.dialect.queues_keys() {
            // Unlike a character, this key also ends a search of the history.
            self.keys += if self.editor { EDITOR_KEY } else { self.shell.dialect.wake(false) };
        }
    }

    pub fn withdraw(&mut self) {
        self.files.remove(REQUEST_FILE);
    }

    /// Puts text on the command line, now or at the next prompt, without running it.
    pub fn offer(&mut self, text: &str) {
        self.draft = text.replace("\r\n", "\n").replace(|key: char| key.is_control() && !"\n\t".contains(key), "");
        if self.phase == Phase::AtPrompt && self.requested.is_none() {
            self.restore_draft();
        }
    }

    /// Has the hooks discard, at the command's end, what it leaves unread.
    pub fn discard_unread_input(&mut self) {
        self.files.raise("typed");
    }

    /// Whether input may go in: the AI's must not reach the prompt.
    pub fn admit_input(&mut self, source: Source) -> bool {
        if !self.is_running() {
            return source == Source::Person;
        }
        if source == Source::Ai {
            self.discard_unread_input();
        }
        if self.interrupted {
            self.files.raise(OUTLIVED_FILE);
        }
        true
    }

    pub fn note_interrupt(&mut self) {
        // It can stop the hooks between a fence and its mark.
        (self.interrupted, self.fenced) = (true, false);
        self.files.remove(OUTLIVED_FILE);
        self.typed.take();
    }

    /// The running command is silent, with the cursor after `line`.
    pub fn note_pause(&mut self, line: &str, has_child: impl FnOnce() -> bool) {
        let pause = Pause { line, interrupted: self.interrupted, prompted: self.prompted && !has_child() };
        if self.phase == (Phase::Running { marked: true })
            && !self.released
            && let Some(keys) = self.shell.dialect.release(pause)
        {
            self.released = true;
            self.keys += keys;
        }
    }

    pub fn note_person_keys(&mut self, keys: &[u8]) -> Option<Signal> {
        if self.phase != Phase::AtPrompt || self.requested.is_some() || self.shell.dialect.reports_typing(self.editor) {
            return None;
        }
        // Even an empty line may run something, recalled with the arrow keys.
        let line = self.typed.press(keys)?;
        self.start(false);
        Some(Signal::PersonStarted(CommandId::random(), line))
    }

    pub fn read(&mut self, mark: Mark) -> Vec<Signal> {
        let running = self.is_running();
        let repainted = std::mem::replace(&mut self.fenced, mark == Mark::Fence);
        match mark {
            Mark::AiStarted { draft } => {
                self.draft += &draft.map(|note| self.files.take(&note)).unwrap_or_default();
                let started = self.requested.take().map(Signal::AiStarted);
                self.start(true);
                started.into_iter().collect()
            }
            Mark::PersonStarted { note } => {
                let command = self.files.take(&note);
                if running {
                    return Vec::new();
                }
                self.requested = None;
                self.withdraw();
                self.start(true);
                vec![Signal::PersonStarted(CommandId::random(), command)]
            }
            Mark::Ended { code, note } => {
                let mut signals = note.map(|note| self.read_place(&note)).unwrap_or_default();
                if running {
                    self.phase = Phase::BeforePrompt;
                    signals.push(Signal::Ended(Some(if self.interrupted && self.released {
                        INTERRUPTED
                    } else {
                        code
                    })));
                }
                signals
            }
            Mark::Ready { editor } => self.prompt_shown(editor),
            Mark::Asking { hidden } => vec![Signal::Asking(Some(hidden))],
            Mark::Answered => vec![Signal::Asking(None)],
            // Read late, a repaint of one fence would be taken for the next.
            Mark::Fence if repainted => Vec::new(),
            Mark::Fence => {
                self.files.remove("fence");
                Vec::new()
            }
        }
    }

    fn start(&mut self, marked: bool) {
        self.phase = Phase::Running { marked };
        if std::mem::take(&mut self.interrupted) {
            self.files.remove(OUTLIVED_FILE);
        }
        (self.prompted, self.released) = (false, false);
    }

    fn prompt_shown(&mut self, editor: bool) -> Vec<Signal> {
        let mut signals = Vec::new();
        if let Phase::Running { marked } = self.phase {
            // Ctrl+C skips the end mark of a shell without hooks.
            if marked && (!self.interrupted || self.shell.dialect.reports_typing(editor)) {
                self.prompted = true;
                return signals;
            }
            signals.push(Signal::Ended(self.interrupted.then_some(INTERRUPTED)));
        }
        self.phase = Phase::AtPrompt;
        self.editor = editor;
        if self.requested.is_none() {
            self.restore_draft();
        }
        signals.push(Signal::Ready);
        signals
    }

    fn restore_draft(&mut self) {
        let draft = std::mem::take(&mut self.draft);
        if draft.is_empty() {
            return;
        }
        if self.editor {
            // One key for each file, or a stray key would reach the next command.
            let waiting = self.files.holds(DRAFT_FILE);
            match self.files.put(DRAFT_FILE, &draft) {
                Ok(()) if waiting => {}
                Ok(()) => self.keys += self.shell.dialect.wake(true),
                Err(_) => self.draft = draft,
            }
        } else {
            let line = draft.replace(CURSOR, "").replace(char::is_control, " ");
            self.note_person_keys(line.as_bytes());
            self.keys += &line;
        }
    }

    fn read_place(&mut self, note: &str) -> Vec<Signal> {
        let Some(mut place) = Place::from_note(&self.files.take(note)) else { return Vec::new() };
        let notice =
            place.env.remove(OsStr::new(NOTICE_VARIABLE)).filter(|_| !std::mem::replace(&mut self.noticed, true));
        let notice = notice.map(|text| Signal::Notice(text.to_string_lossy().into_owned()));
        notice.into_iter().chain([Signal::Moved(place)]).collect()
    }
}

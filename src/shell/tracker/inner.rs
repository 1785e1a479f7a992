//! A level for a shell that the running command has opened. Nothing that it prints is trusted beyond that level.

use super::{
    Outbox,
    hidden_text::has_visible_characters,
    level::{Level, Phase},
};
use crate::{
    id::{CommandId, Serial},
    keyboard::has_enter,
    shell::{
        InnerIdentity, InnerState, ShellEvent,
        dialects::{InBand, heading},
        protocol::{Reader, Report},
        transport::TypedLines,
    },
    store::Author,
    terminal::Text,
};

/// For each name that the shell gives of itself.
const MAX_NAME_CHARACTERS: usize = 64;
const MAX_DIRECTORY_CHARACTERS: usize = 4096;
pub const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// The AI's command for an inner shell.
pub struct InnerRequest {
    pub id: CommandId,
    pub text: String,
    /// What the person sees on the command line.
    pub shown: String,
}

pub struct InnerLevel {
    pub level: Level,
    pub identity: InnerIdentity,
    pub pid: Option<u32>,
    pub reader: Reader,
    /// It waits for the prompt that is about to show.
    pub deferred: Option<InnerRequest>,
    /// What is to be typed once the hooks say that they read it.
    pub untyped: String,
    /// The command that has been typed and has not started.
    shown: String,
    /// Ctrl+C has come since, which flushes what the shell has not read.
    pub request_interrupted: bool,
    /// A line was entered, and no mark has yet said what became of it.
    line_entered: bool,
    /// The last line came from `send_input`, so what it runs is a part of the outer command, and no command of its own.
    ai_typed: bool,
    /// Lines were printed after the prompt, as when a connection drops and the outer command goes on.
    pub may_be_gone: bool,
    /// A shell without a line editor prints its prompt after the mark.
    prompt_follows: bool,
    /// The line ends in the last such prompt.
    prompt_line_ends: usize,
    /// A console that paints frames has shown something since the prompt's mark.
    prompt_painted: bool,
}

impl InnerLevel {
    pub fn new(dialect: &'static dyn InBand, nonce: String, pid: Option<u32>) -> Self {
        let identity = InnerIdentity {
            level: Serial::next(),
            dialect,
            shell: dialect.dialect().name().into(),
            host: String::new(),
            user: String::new(),
            cwd: String::new(),
        };
        Self {
            level: Level::new(dialect.dialect(), Box::new(TypedLines::new(dialect, &nonce)), nonce),
            identity,
            pid,
            reader: Reader::Unknown,
            deferred: None,
            untyped: String::new(),
            shown: String::new(),
            request_interrupted: false,
            line_entered: false,
            ai_typed: false,
            may_be_gone: false,
            prompt_follows: false,
            prompt_line_ends: 0,
            prompt_painted: false,
        }
    }

    pub fn state(&self) -> InnerState {
        let is_free = !self.level.is_running() && !self.line_entered && !self.identity.cwd.is_empty();
        let at_prompt = matches!(self.level.phase, Phase::AtPrompt);
        InnerState { identity: self.identity.clone(), is_free, at_prompt, may_be_gone: self.may_be_gone }
    }

    /// Types the deferred command, once the shell is at its prompt.
    pub fn submit_deferred(&mut self, outbox: &mut Outbox) {
        let Some(InnerRequest { id, text, shown }) =
            self.deferred.take_if(|_| self.level.is_free() && !self.line_entered)
        else {
            return;
        };
        (self.shown, self.request_interrupted) = (shown, false);
        let mut own = Outbox::default();
        match self.level.submit(id.clone(), &text, None, &mut own) {
            Ok(()) => self.type_keys(&own.keys, outbox),
            Err(_) => outbox.events.push(ShellEvent::Withdrawn(id)),
        }
    }

    /// Types up to any NUL. A shell that cannot take keys ahead of time asks for the rest.
    pub fn type_keys(&mut self, keys: &str, outbox: &mut Outbox) {
        let (first, rest) = keys.split_once('\0').unwrap_or((keys, ""));
        outbox.keys += first;
        self.untyped = rest.to_owned();
    }

    pub fn withdraw(&mut self, outbox: &mut Outbox) {
        outbox.events.extend(self.deferred.take().map(|request| ShellEvent::Withdrawn(request.id)));
        self.level.withdraw(outbox);
    }

    /// The shell has gone, and with it any command of its own.
    pub fn lose(mut self, outbox: &mut Outbox) {
        outbox.events.extend(self.deferred.take().map(|request| ShellEvent::Withdrawn(request.id)));
        outbox.events.extend(self.level.request.take().map(ShellEvent::Unconfirmed));
        if self.level.is_running() && !self.ai_typed {
            outbox.events.push(ShellEvent::InnerCommandLost);
        }
    }

    pub fn read(&mut self, report: Report, fenced: bool, outbox: &mut Outbox) {
        match &report {
            Report::Hello { shell, user, host } => {
                let name = |text: &str| text.chars().take(MAX_NAME_CHARACTERS).collect::<String>();
                // The first word counts, so that the shell cannot later pass for another host.
                if self.identity.host.is_empty() {
                    let host = if host.is_empty() { "unknown host" } else { host };
                    let shell = if shell == "powershell" { shell } else { &self.identity.shell };
                    (self.identity.shell, self.identity.user, self.identity.host) =
                        (name(shell), name(user), name(host));
                }
            }
            Report::Receiving => outbox.keys += &std::mem::take(&mut self.untyped),
            Report::Reading(reader) => self.reader = *reader,
            Report::Asking { hidden } => self.reader = Reader::Line { hidden: *hidden },
            Report::AiStarted { .. } if self.level.request.is_some() => {
                (self.ai_typed, self.reader) = (false, Reader::Unknown);
            }
            Report::Ready { editor } => {
                (self.line_entered, self.may_be_gone, self.prompt_follows) = (false, false, !editor);
                self.prompt_painted = false;
                if std::mem::take(&mut self.request_interrupted) {
                    outbox.events.extend(self.level.request.take().map(ShellEvent::Unconfirmed));
                }
            }
            Report::Answered if matches!(self.reader, Reader::Line { .. }) => self.reader = Reader::Nothing,
            _ => {}
        }
        self.with_level(fenced, outbox, |level, outbox| level.read(report, outbox));
        self.submit_deferred(outbox);
    }

    /// Whether the next text is a POSIX shell's prompt.
    pub fn take_prompt_follows(&mut self) -> bool {
        std::mem::take(&mut self.prompt_follows) && self.pid.is_some()
    }

    pub fn note_text(&mut self, text: &Text, fenced: bool) {
        if !self.level.is_free() {
            return;
        }
        let is_prompt = std::mem::take(&mut self.prompt_follows);
        let line_ends = memchr::memchr_iter(b'\n', &text.bytes).count();
        self.may_be_gone |= match fenced {
            // Such a console shows the prompt after its mark, and uses line ends to reach rows that it erases.
            true => has_visible_characters(text) && std::mem::replace(&mut self.prompt_painted, true) && line_ends > 0,
            // What is taller than the last prompt may be another program's text.
            false if is_prompt => line_ends > std::mem::replace(&mut self.prompt_line_ends, line_ends),
            false => line_ends > 0,
        };
    }

    pub fn note_keys(&mut self, author: Author, keys: &[u8], outbox: &mut Outbox) {
        let enters = has_enter(keys);
        if enters && matches!(self.reader, Reader::Line { .. }) {
            self.reader = Reader::Nothing;
        }
        if enters && !self.level.is_running() && self.level.request.is_none() {
            (self.line_entered, self.ai_typed) = (true, author == Author::Ai);
        }
        self.with_level(false, outbox, |level, outbox| level.note_person_keys(keys, outbox));
    }

    /// A command has just ended, and the prompt has not shown. Input meant for that command would run there.
    pub fn is_between_commands(&self) -> bool {
        matches!(self.level.phase, Phase::BeforePrompt { asks: false }) && !self.line_entered
    }

    /// Lets the level act, and passes on only those of its events that an inner shell may cause.
    fn with_level(&mut self, fenced: bool, outbox: &mut Outbox, act: impl FnOnce(&mut Level, &mut Outbox)) {
        let mut own = Outbox::default();
        act(&mut self.level, &mut own);
        outbox.keys += &own.keys;
        for event in own.events {
            match event {
                ShellEvent::StateChanged(change) => {
                    self.identity.cwd = change.cwd.to_string_lossy().chars().take(MAX_DIRECTORY_CHARACTERS).collect();
                    outbox.events.push(ShellEvent::InnerChanged(Some(self.state())));
                }
                ShellEvent::AiStarted(_) => outbox.events.extend([ShellEvent::Show(self.command_line(fenced)), event]),
                ShellEvent::PersonStarted(..) => {
                    (self.line_entered, self.reader) = (false, Reader::Unknown);
                    outbox.events.extend(self.deferred.take().map(|request| ShellEvent::Withdrawn(request.id)));
                    outbox.events.extend(Some(event).filter(|_| !self.ai_typed));
                }
                ShellEvent::PersonContinued(_)
                | ShellEvent::Warning(_)
                | ShellEvent::Ended(_)
                | ShellEvent::File(_) => {
                    outbox.events.extend(Some(event).filter(|_| !self.ai_typed));
                }
                ShellEvent::Withdrawn(_)
                | ShellEvent::Taken(_)
                | ShellEvent::DraftRefused(_)
                | ShellEvent::Asking(_) => {
                    outbox.events.push(event);
                }
                _ => {}
            }
        }
    }

    /// The command as if it had been typed, in place of the person's line.
    fn command_line(&mut self, fenced: bool) -> Text {
        let shown = std::mem::take(&mut self.shown);
        if fenced {
            return Text::own(&format!("{CLEAR_SCREEN}{}\r\n", heading(&shown)));
        }
        let shown = shown.replace(|key: char| key.is_control() && !"\n\t".contains(key), "").replace('\n', "\r\n");
        Text::own(&format!("{}\x1b[J{shown}\r\n", "\x08".repeat(self.level.draft.width_before_cursor())))
    }
}

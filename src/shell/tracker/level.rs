//! One shell with hooks, and how the AI's commands get into it.

use std::io;

use super::Outbox;
use crate::{
    id::CommandId,
    shell::{
        ScriptCall, ShellEvent,
        dialects::{Dialect, EDITOR_KEY},
        protocol::{Draft, Instruction},
        transport::Transport,
        typed_line::TypedLine,
    },
    store::Author,
};

pub enum Phase {
    /// The profile or the prompt hooks run. If they `ask` something, the AI may answer.
    BeforePrompt {
        asks: bool,
    },
    AtPrompt,
    Running(Run),
}

/// What has happened since the running command began.
pub struct Run {
    pub author: Author,
    /// An end mark is sure to come, so a prompt seen before it is only output.
    pub end_is_marked: bool,
    pub interrupted: bool,
    pub prompt_seen: bool,
    /// The dialect's keys for a stuck shell have been sent.
    pub released: bool,
}

pub struct Level {
    pub dialect: &'static dyn Dialect,
    pub transport: Box<dyn Transport>,
    pub nonce: String,
    pub phase: Phase,
    /// The AI's command, from its submission until it starts or is withdrawn.
    pub request: Option<CommandId>,
    /// The last prompt had a line editor with the hooks' key.
    pub has_editor: bool,
    /// A fence has come, and the mark that follows it has not.
    pub after_fence: bool,
    /// The person's line, while it is off the screen.
    pub draft: Draft,
    pub typed: TypedLine,
    /// Since the AI's last command, so the editor may be in a search of the history.
    pub person_has_typed: bool,
    /// The hooks' own notice has been passed on.
    pub notice_given: bool,
}

impl Level {
    pub fn new(dialect: &'static dyn Dialect, transport: Box<dyn Transport>, nonce: String) -> Self {
        Self {
            dialect,
            transport,
            nonce,
            phase: Phase::BeforePrompt { asks: false },
            request: None,
            has_editor: false,
            after_fence: false,
            draft: Draft::default(),
            typed: TypedLine::default(),
            person_has_typed: false,
            notice_given: false,
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.phase, Phase::Running(_))
    }

    pub fn is_being_interrupted(&self) -> bool {
        matches!(self.phase, Phase::Running(Run { interrupted: true, .. }))
    }

    /// At the prompt, with no command on its way in.
    pub fn is_free(&self) -> bool {
        matches!(self.phase, Phase::AtPrompt) && self.request.is_none()
    }

    pub fn submit(
        &mut self,
        id: CommandId,
        command: &str,
        script: Option<&ScriptCall>,
        outbox: &mut Outbox,
    ) -> io::Result<()> {
        if !self.is_free() {
            outbox.events.push(ShellEvent::Withdrawn(id));
            return Ok(());
        }
        if let Some(script) = script {
            self.load_script(script)?;
        }
        // To some hooks, empty text is no request.
        let command = if command.is_empty() { " " } else { command };
        outbox.keys += &self.transport.send(Instruction::Run(command), self.has_editor)?;
        self.request = Some(id);
        self.draft.set_aside(&self.typed.take());
        Ok(())
    }

    pub fn withdraw(&mut self, outbox: &mut Outbox) {
        let Some(id) = self.request.clone() else { return };
        if self.transport.withdraw() {
            self.request = None;
            outbox.events.push(ShellEvent::Withdrawn(id));
            self.restore_draft(outbox);
        } else {
            outbox.events.push(ShellEvent::Taken(id));
        }
    }

    pub fn wake_again(&mut self, outbox: &mut Outbox) {
        if matches!(self.phase, Phase::AtPrompt) && self.transport.is_request_open() && !self.dialect.queues_keys() {
            // Unlike a character, this key also ends a search. But a pwsh that is only slow could take it for the
            // cursor's position.
            let may_search = self.has_editor && self.person_has_typed;
            outbox.keys += if may_search { EDITOR_KEY } else { self.dialect.wake(self.has_editor) };
        }
    }

    pub fn load_script(&mut self, script: &ScriptCall) -> io::Result<()> {
        self.transport.send(Instruction::LoadScript(script), self.has_editor).map(drop)
    }

    /// For an instruction whose loss costs no command.
    pub fn instruct(&mut self, instruction: Instruction, outbox: &mut Outbox) {
        match self.transport.send(instruction, self.has_editor) {
            Ok(keys) => outbox.keys += &keys,
            Err(fault) => tracing::warn!("could not reach the shell's hooks: {fault}"),
        }
    }

    pub fn start(&mut self, author: Author, end_is_marked: bool) {
        self.typed.take();
        self.person_has_typed &= author == Author::Person;
        self.phase =
            Phase::Running(Run { author, end_is_marked, interrupted: false, prompt_seen: false, released: false });
    }
}

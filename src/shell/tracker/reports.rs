//! What each of the hooks' reports does to a level.

use std::ffi::OsStr;

use super::{
    Outbox,
    level::{Level, Phase},
};
use crate::{
    id::CommandId,
    shell::{
        INTERRUPTED, Question, ShellEvent,
        protocol::{Instruction, Note, Report, StateChange},
    },
    store::Author,
};

/// Hooks that cannot do everything say so in this variable.
const NOTICE_VARIABLE: &str = "PWSH_TERMINAL_NOTICE";
/// A warning is a sentence or two.
const MAX_WARNING_CHARACTERS: usize = 1000;

impl Level {
    pub fn read(&mut self, report: Report, outbox: &mut Outbox) {
        self.after_fence = false;
        match report {
            Report::PromptStarts if self.is_running() => {}
            Report::PromptStarts => outbox.events.push(ShellEvent::PromptStarts),
            Report::Ready { editor } => self.prompt_shown(editor, outbox),
            Report::AiStarted { draft } => self.ai_started(draft, outbox),
            Report::PersonStarted { command } => self.person_started(&command, outbox),
            Report::Warning { text } => {
                let text = self.take_text(&text).chars().take(MAX_WARNING_CHARACTERS).collect();
                outbox.events.push(ShellEvent::Warning(text));
            }
            Report::Ended { code, state } => {
                state.iter().for_each(|note| self.state_changed(note, outbox));
                if let Phase::Running(run) = &self.phase {
                    self.end(Some(if run.interrupted && run.released { INTERRUPTED } else { code }), outbox);
                }
            }
            Report::StateChanged { state } => self.state_changed(&state, outbox),
            Report::Asking { hidden } => outbox.events.push(ShellEvent::Asking(Some(Question { hidden }))),
            Report::Answered => outbox.events.push(ShellEvent::Asking(None)),
            Report::Piece(bytes) => self.transport.add_piece(&bytes),
            Report::File { size } => {
                let bytes = self.transport.take_note(&Note::of_pieces());
                outbox
                    .events
                    .extend((bytes.len() == size && self.is_running()).then(|| ShellEvent::File(bytes.into())));
            }
            Report::Hello { .. } | Report::Receiving | Report::Reading(_) => {}
        }
    }

    fn take_text(&mut self, note: &Note) -> String {
        encoding_rs::UTF_8.decode(&self.transport.take_note(note)).0.into_owned()
    }

    pub fn fence_seen(&mut self, outbox: &mut Outbox) {
        // A repaint can show one fence twice. Read late, the second would be taken for the next fence.
        if !std::mem::replace(&mut self.after_fence, true) {
            self.instruct(Instruction::FenceSeen, outbox);
        }
    }

    fn ai_started(&mut self, draft: Option<Note>, outbox: &mut Outbox) {
        let draft = draft.map(|note| self.take_text(&note)).unwrap_or_default();
        let Some(id) = self.request.take() else { return };
        self.end(None, outbox);
        self.draft.set_aside(&draft);
        self.start(Author::Ai, true);
        outbox.events.push(ShellEvent::AiStarted(id));
    }

    fn person_started(&mut self, command: &Note, outbox: &mut Outbox) {
        let command = self.take_text(command);
        match &self.phase {
            // bash reports each statement of a pasted block, with no end between them.
            Phase::Running(run) if run.author == Author::Person => {
                outbox.events.push(ShellEvent::PersonContinued(command));
            }
            Phase::Running(_) => {}
            Phase::BeforePrompt { .. } | Phase::AtPrompt => {
                self.start(Author::Person, true);
                self.withdraw(outbox);
                outbox.events.push(ShellEvent::PersonStarted(CommandId::random(), command));
            }
        }
    }

    pub fn end(&mut self, code: Option<i32>, outbox: &mut Outbox) {
        if self.is_being_interrupted() {
            self.instruct(Instruction::SurvivedInterrupt(false), outbox);
        }
        if self.is_running() {
            self.phase = Phase::BeforePrompt { asks: false };
            outbox.events.push(ShellEvent::Ended(code));
        }
    }

    fn prompt_shown(&mut self, editor: bool, outbox: &mut Outbox) {
        if let Phase::Running(run) = &mut self.phase {
            // Ctrl+C can stop the hooks before they print the end mark, or flush it from the terminal.
            if run.end_is_marked && !run.interrupted {
                run.prompt_seen = true;
                return;
            }
            let code = run.interrupted.then_some(INTERRUPTED);
            self.end(code, outbox);
        }
        (self.phase, self.has_editor) = (Phase::AtPrompt, editor);
        self.restore_draft(outbox);
        outbox.events.push(ShellEvent::Ready);
    }

    fn state_changed(&mut self, note: &Note, outbox: &mut Outbox) {
        let Some(mut change) = StateChange::parse(&self.take_text(note)) else { return };
        if let Some(notice) = change.env.as_mut().and_then(|env| env.remove(OsStr::new(NOTICE_VARIABLE)))
            && !std::mem::replace(&mut self.notice_given, true)
        {
            outbox.events.push(ShellEvent::Notice(notice.to_string_lossy().into_owned()));
        }
        outbox.events.push(ShellEvent::StateChanged(change));
    }
}

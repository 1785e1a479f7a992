//! What is typed into a level: input for its command, Ctrl+C, and text for its command line.

use super::{
    Outbox,
    level::{Level, Phase},
};
use crate::{
    id::CommandId,
    shell::{MAX_LINE_BYTES, ShellEvent, dialects::Pause, protocol::Instruction},
    store::Author,
};

impl Level {
    pub fn discard_unread_input(&mut self, outbox: &mut Outbox) {
        self.instruct(Instruction::DiscardUnreadInput, outbox);
    }

    pub fn allow_answer(&mut self) {
        if let Phase::BeforePrompt { asks } = &mut self.phase {
            *asks = true;
        }
    }

    pub fn admit_input(&mut self, author: Author, outbox: &mut Outbox) -> bool {
        if !matches!(self.phase, Phase::Running(_) | Phase::BeforePrompt { asks: true }) {
            return author == Author::Person;
        }
        if author == Author::Ai {
            self.discard_unread_input(outbox);
        }
        if self.is_being_interrupted() {
            self.instruct(Instruction::SurvivedInterrupt(true), outbox);
        }
        true
    }

    pub fn note_interrupt(&mut self, outbox: &mut Outbox) {
        if let Phase::Running(run) = &mut self.phase {
            run.interrupted = true;
        }
        // It can stop the hooks between a fence and its mark.
        self.after_fence = false;
        self.instruct(Instruction::SurvivedInterrupt(false), outbox);
        self.typed.take();
    }

    pub fn note_pause(&mut self, line: &str, has_child: impl FnOnce() -> bool, outbox: &mut Outbox) {
        let Phase::Running(run) = &mut self.phase else { return };
        let pause = Pause { line, interrupted: run.interrupted, prompted: run.prompt_seen && !has_child() };
        if run.end_is_marked
            && !run.released
            && let Some(keys) = self.dialect.release(pause)
        {
            run.released = true;
            outbox.keys += keys;
        }
    }

    /// Follows the person's line, where the hooks cannot report it.
    pub fn note_person_keys(&mut self, keys: &[u8], outbox: &mut Outbox) {
        self.person_has_typed = true;
        if !self.is_free() || self.dialect.reports_typing(self.has_editor) {
            return;
        }
        // Even an empty line may run something, recalled with the arrow keys.
        if let Some(line) = self.typed.press(keys) {
            self.start(Author::Person, false);
            outbox.events.push(ShellEvent::PersonStarted(CommandId::random(), line));
        }
    }

    pub fn offer(&mut self, text: &str, replace: bool, outbox: &mut Outbox) {
        self.draft.offer(text, replace);
        self.restore_draft(outbox);
    }

    pub fn restore_draft(&mut self, outbox: &mut Outbox) {
        if self.draft.is_empty() || !self.is_free() {
            return;
        }
        let draft = std::mem::take(&mut self.draft);
        if self.has_editor {
            return self.instruct(Instruction::Insert(&draft), outbox);
        }
        let text = draft.plain_text();
        if text.len() > MAX_LINE_BYTES {
            let reason = format!("this shell has no line editor, and takes at most {MAX_LINE_BYTES} bytes on its line");
            return outbox.events.push(ShellEvent::DraftRefused(reason));
        }
        if draft.replaces_line() {
            outbox.keys += &"\x7f".repeat(self.typed.take().chars().count());
        }
        let keys = self.dialect.keys_for_draft(&text);
        self.typed.press(keys.as_bytes());
        outbox.keys += &keys;
    }
}

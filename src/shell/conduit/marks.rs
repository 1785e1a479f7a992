//! Turns the hooks' marks into signals.

use std::ffi::OsStr;

use super::{Conduit, Phase};
use crate::{
    id::CommandId,
    shell::{INTERRUPTED, Question, ShellEvent, WorkingState},
    terminal::Mark,
};

/// Hooks that cannot do everything say so in this variable.
const NOTICE_VARIABLE: &str = "PWSH_TERMINAL_NOTICE";

impl Conduit {
    pub fn read(&mut self, mark: Mark) -> Vec<ShellEvent> {
        let repainted = std::mem::replace(&mut self.fenced, mark == Mark::Fence);
        match mark {
            Mark::AiStarted { draft } => {
                self.draft += &draft.map(|note| self.files.take(&note)).unwrap_or_default();
                self.start(true);
                self.requested.take().map(ShellEvent::AiStarted).into_iter().collect()
            }
            Mark::PersonStarted { note } => self.person_started(&note).into_iter().collect(),
            Mark::Ended { code, note } => {
                let moved = note.map(|note| self.read_place(&note)).unwrap_or_default();
                moved.into_iter().chain(self.ended(code)).collect()
            }
            Mark::Moved { note } => self.read_place(&note),
            Mark::Expecting => {
                self.phase = Phase::Expecting;
                vec![ShellEvent::Ready]
            }
            Mark::Ready { editor } => self.prompt_shown(editor),
            Mark::Asking { hidden } => vec![ShellEvent::Asking(Some(Question { hidden }))],
            Mark::Answered => vec![ShellEvent::Asking(None)],
            // Read late, a repaint of one fence would be taken for the next.
            Mark::Fence if repainted => Vec::new(),
            Mark::Fence => {
                self.files.remove("fence");
                Vec::new()
            }
        }
    }

    fn person_started(&mut self, note: &str) -> Option<ShellEvent> {
        let command = self.files.take(note);
        if self.is_running() {
            return None;
        }
        self.requested = None;
        self.withdraw();
        self.start(true);
        Some(ShellEvent::PersonStarted(CommandId::random(), command))
    }

    fn ended(&mut self, code: i32) -> Option<ShellEvent> {
        if !self.is_running() {
            return None;
        }
        self.phase = Phase::BeforePrompt;
        Some(ShellEvent::Ended(Some(if self.course.interrupted && self.course.released { INTERRUPTED } else { code })))
    }

    fn prompt_shown(&mut self, editor: bool) -> Vec<ShellEvent> {
        let mut signals = Vec::new();
        if let Phase::Running { marked } = self.phase {
            // Ctrl+C skips the end mark of a shell without hooks.
            if marked && (!self.course.interrupted || self.shell.dialect.reports_typing(editor)) {
                self.course.prompted = true;
                return signals;
            }
            signals.push(ShellEvent::Ended(self.course.interrupted.then_some(INTERRUPTED)));
        }
        (self.phase, self.editor) = (Phase::AtPrompt, editor);
        self.restore_draft();
        signals.push(ShellEvent::Ready);
        signals
    }

    fn read_place(&mut self, note: &str) -> Vec<ShellEvent> {
        let Some(mut place) = WorkingState::from_note(&self.files.take(note)) else { return Vec::new() };
        let notice =
            place.env.remove(OsStr::new(NOTICE_VARIABLE)).filter(|_| !std::mem::replace(&mut self.noticed, true));
        let notice = notice.map(|text| ShellEvent::Notice(text.to_string_lossy().into_owned()));
        notice.into_iter().chain([ShellEvent::Moved(place)]).collect()
    }
}

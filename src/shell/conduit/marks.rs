//! Turns the hooks' marks into signals.

use std::ffi::OsStr;

use super::{Conduit, Phase};
use crate::{
    id::CommandId,
    shell::{INTERRUPTED, Place, Question, Signal},
    terminal::Mark,
};

/// Hooks that cannot do everything say so in this variable.
const NOTICE_VARIABLE: &str = "PWSH_TERMINAL_NOTICE";

impl Conduit {
    pub fn read(&mut self, mark: Mark) -> Vec<Signal> {
        let repainted = std::mem::replace(&mut self.fenced, mark == Mark::Fence);
        match mark {
            Mark::AiStarted { draft } => {
                self.draft += &draft.map(|note| self.files.take(&note)).unwrap_or_default();
                self.start(true);
                self.requested.take().map(Signal::AiStarted).into_iter().collect()
            }
            Mark::PersonStarted { note } => self.person_started(&note).into_iter().collect(),
            Mark::Ended { code, note } => {
                let moved = note.map(|note| self.read_place(&note)).unwrap_or_default();
                moved.into_iter().chain(self.ended(code)).collect()
            }
            Mark::Moved { note } => self.read_place(&note),
            Mark::Expecting => {
                self.phase = Phase::Expecting;
                vec![Signal::Ready]
            }
            Mark::Ready { editor } => self.prompt_shown(editor),
            Mark::Asking { hidden } => vec![Signal::Asking(Some(Question { hidden }))],
            Mark::Answered => vec![Signal::Asking(None)],
            // Read late, a repaint of one fence would be taken for the next.
            Mark::Fence if repainted => Vec::new(),
            Mark::Fence => {
                self.files.remove("fence");
                Vec::new()
            }
        }
    }

    fn person_started(&mut self, note: &str) -> Option<Signal> {
        let command = self.files.take(note);
        if self.is_running() {
            return None;
        }
        self.requested = None;
        self.withdraw();
        self.start(true);
        Some(Signal::PersonStarted(CommandId::random(), command))
    }

    fn ended(&mut self, code: i32) -> Option<Signal> {
        if !self.is_running() {
            return None;
        }
        self.phase = Phase::BeforePrompt;
        Some(Signal::Ended(Some(if self.course.interrupted && self.course.released { INTERRUPTED } else { code })))
    }

    fn prompt_shown(&mut self, editor: bool) -> Vec<Signal> {
        let mut signals = Vec::new();
        if let Phase::Running { marked } = self.phase {
            // Ctrl+C skips the end mark of a shell without hooks.
            if marked && (!self.course.interrupted || self.shell.dialect.reports_typing(editor)) {
                self.course.prompted = true;
                return signals;
            }
            signals.push(Signal::Ended(self.course.interrupted.then_some(INTERRUPTED)));
        }
        (self.phase, self.editor) = (Phase::AtPrompt, editor);
        self.restore_draft();
        signals.push(Signal::Ready);
        signals
    }

    fn read_place(&mut self, note: &str) -> Vec<Signal> {
        let Some(mut place) = Place::from_note(&self.files.take(note)) else { return Vec::new() };
        let notice =
            place.env.remove(OsStr::new(NOTICE_VARIABLE)).filter(|_| !std::mem::replace(&mut self.noticed, true));
        let notice = notice.map(|text| Signal::Notice(text.to_string_lossy().into_owned()));
        notice.into_iter().chain([Signal::Moved(place)]).collect()
    }
}

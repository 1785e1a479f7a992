//! Loads the hooks into the shell whose prompt is showing: a probe, and then a loader for the kind that answers.

use super::{
    NONCE_LENGTH, Tracker,
    hidden_text::HiddenText,
    inner::{CLEAR_SCREEN, InnerLevel},
};
use crate::{
    id, platform,
    shell::{
        ShellEvent,
        dialects::{Family, Hooks, InBand, InBandSettings, Posix, in_band_dialect},
        probe::{Answer, Probe},
    },
    store::Author,
    terminal::Text,
};

/// Each level slows every mark a little, and nobody nests this deep.
const MAX_INNER_LEVELS: usize = 8;
const ERASE_LINE: &str = "\r\x1b[K";
const REPLACED: &str = "the inner shell has gone. The prompt is another shell's, with its own directory and variables, \
    where later calls will act";

pub struct Entering {
    probe: Probe,
    pub step: Step,
    /// Load the hooks only if the shell has taken the place of the session's own.
    only_if_own: bool,
    own_pid: Option<u32>,
    /// The innermost level was at its prompt, so the answer is its own, or else it has gone.
    checks_innermost: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Probing,
    /// Until the new level's hello.
    Loading,
    /// The shell has hooks already. Until its next prompt.
    Resuming,
    /// The session's own process is a new shell. Until its hooks' first mark.
    Reloading,
}

impl Tracker {
    /// `only_if_own`: leave alone any shell but one that has replaced the session's own, as after `exec bash`.
    /// `own_pid` is the session's process id, unless the prompt may be another machine's, with that same number.
    pub fn enter(&mut self, only_if_own: bool, own_pid: Option<u32>) {
        if self.entering.is_some() {
            return;
        }
        if !self.own.is_running() || self.hidden.is_some() {
            return self.outbox.events.push(ShellEvent::NotEntered("the shell is not at its prompt".into()));
        }
        let probe = Probe::new();
        // Should the connection drop, the session's own shell must not read what was typed for the inner one.
        self.own.discard_unread_input(&mut self.outbox);
        let checks_innermost = self.inner.last().is_some_and(|inner| !inner.level.is_running());
        if let Some(inner) = self.inner.last_mut() {
            inner.note_keys(Author::Ai, b"\r", &mut self.outbox);
        }
        self.outbox.keys += &probe.keys();
        self.hidden = Some(HiddenText::default());
        self.entering = Some(Entering { probe, step: Step::Probing, only_if_own, own_pid, checks_innermost });
    }

    /// The caller has waited long enough.
    pub fn stop_entering(&mut self) {
        if self.entering.as_ref().is_some_and(|entering| entering.step == Step::Loading) {
            self.inner.pop();
        }
        self.finish_entering("");
    }

    pub(super) fn look_for_answer(&mut self) {
        let (Some(entering), Some(hidden)) = (&self.entering, &self.hidden) else { return };
        let answer = entering.probe.find_answer(hidden.plain()).filter(|_| entering.step == Step::Probing);
        match answer.map(|answer| self.load(&answer)) {
            Some(Ok(step)) => {
                self.entering.iter_mut().for_each(|entering| entering.step = step);
                self.outbox.events.push(ShellEvent::ProbeAnswered);
            }
            Some(Err(fault)) => {
                self.finish_entering("");
                self.outbox.events.push(ShellEvent::NotEntered(format!("{fault:#}")));
            }
            None => {}
        }
    }

    fn load(&mut self, answer: &Answer) -> anyhow::Result<Step> {
        let Some(Entering { probe, only_if_own, own_pid, checks_innermost, .. }) = &self.entering else {
            return Ok(Step::Probing);
        };
        let probe_word = probe.word.clone();
        if answer.pid.is_some() && answer.pid == *own_pid && self.inner.is_empty() {
            return self.reload(answer.family, &probe_word);
        }
        anyhow::ensure!(!only_if_own, "the shell has not replaced the session's own");
        if *checks_innermost && let Some(inner) = self.inner.pop() {
            // PowerShell gives no process id, but its hooks have reported the probe as a command.
            if inner.pid == answer.pid && (answer.pid.is_some() || inner.level.is_running()) {
                self.inner.push(inner);
                return Ok(Step::Resuming);
            }
            inner.lose(&mut self.outbox);
            // The hooks are still loaded, but the calls that wait were meant for the old shell.
            self.outbox.events.push(ShellEvent::NotEntered(REPLACED.into()));
        }
        anyhow::ensure!(
            self.inner.len() < MAX_INNER_LEVELS,
            "it is over the limit of {MAX_INNER_LEVELS} nested shells"
        );
        let dialect = in_band_dialect(answer.family).ok_or_else(|| anyhow::anyhow!("that shell is not supported"))?;
        let nonce = id::random_word(NONCE_LENGTH);
        let settings =
            InBandSettings { nonce: &nonce, fenced: self.startup.fenced, probe_word: &probe_word, pid: answer.pid };
        let (keys, mut inner) = (dialect.loader(&settings), InnerLevel::new(dialect, nonce.clone(), answer.pid));
        inner.type_keys(&keys, &mut self.outbox);
        self.inner.push(inner);
        Ok(Step::Loading)
    }

    fn reload(&mut self, family: Family, probe_word: &str) -> anyhow::Result<Step> {
        let dialect: &'static Posix = match family {
            Family::Bash => &Posix::Bash,
            Family::Zsh => &Posix::Zsh,
            Family::Sh | Family::PowerShell => &Posix::Sh,
        };
        self.own.dialect = dialect.dialect();
        let name = self.own.dialect.name();
        let program = platform::find_program(name).unwrap_or_else(|| name.into());
        let hooks = Hooks { dir: &self.folder, nonce: &self.own.nonce, startup: self.startup };
        self.outbox.keys += &dialect.reloader(&hooks, &program, probe_word)?;
        self.own.transport.set_dialect(self.own.dialect);
        Ok(Step::Reloading)
    }

    /// The hooks have answered, and will draw the prompt again.
    pub(super) fn hooks_loaded(&mut self) {
        self.finish_entering(if self.startup.fenced { CLEAR_SCREEN } else { ERASE_LINE });
    }

    /// Shows text again, beginning with `redraw`.
    pub(super) fn finish_entering(&mut self, redraw: &str) {
        if self.entering.take().is_none() {
            return;
        }
        self.hidden = None;
        self.outbox.events.extend((!redraw.is_empty()).then(|| ShellEvent::Show(Text::own(redraw))));
    }

    pub(super) fn prompt_resumed(&mut self, editor: bool) {
        let prompt_follows = !editor && self.inner.last().is_some_and(|inner| inner.pid.is_some());
        self.finish_entering(if prompt_follows { ERASE_LINE } else { "" });
    }
}

//! Commands in a shell that the running command has opened. While one runs, the command around it is set aside.

use std::time::{Duration, Instant};

use bytes::Bytes;

use super::{Effect, Machine, Outcome, Take, prompt_wait::QUESTION_SILENCE};
use crate::{
    command::{CallId, Observation, Request, State, brief, detect::Waiting},
    error::Error,
    id::CommandId,
    platform::{Echo, Reading},
    shell::{InnerState, is_shell_prompt},
    store::Author,
};

/// For a prompt to show, as when the call comes right after `ssh`.
const PROMPT_WAIT: Duration = Duration::from_secs(3);
/// A shell answers the probe in one round trip.
const PROBE_WAIT: Duration = Duration::from_secs(5);
/// The hooks are about 25 KB as typed, which takes a while on a slow link.
const LOAD_WAIT: Duration = Duration::from_secs(30);
const RAN_NOWHERE: &str = "so this was not run, there or here";

/// A call that waits until the innermost shell can take a command.
pub struct Entrant {
    call: CallId,
    /// The person's command that they have allowed the AI to work inside.
    consent: Option<CommandId>,
    prompt_due: Instant,
}

impl Machine {
    pub(super) fn enter(&mut self, call: CallId, consent: Option<CommandId>, now: Instant) {
        self.entrants.push(Entrant { call, consent, prompt_due: now + PROMPT_WAIT });
        self.running.iter_mut().for_each(|running| running.detector.doubt());
    }

    pub(super) fn cancel_entrant(&mut self, call: CallId) {
        self.entrants.retain(|entrant| entrant.call != call);
    }

    pub fn inner(&self) -> Option<&InnerState> {
        self.inner.as_ref()
    }

    pub fn inner_changed(&mut self, state: Option<InnerState>) {
        if let Some(InnerState { identity, is_free, .. }) = &state {
            let commands = self.running.iter_mut().chain(&mut self.outer);
            let inside = commands.filter_map(|running| running.inside.as_mut());
            inside.filter(|inside| inside.level == identity.level).for_each(|inside| inside.clone_from(identity));
            self.entering_until.take_if(|_| *is_free);
        }
        self.inner = state;
    }

    pub fn probe_answered(&mut self, now: Instant) {
        self.entering_until = Some(now + LOAD_WAIT);
    }

    pub fn not_entered(&mut self, reason: &str) {
        self.entering_until = None;
        self.refuse_entrants(Error::Refused(format!("{reason}, {RAN_NOWHERE}")));
    }

    pub fn file_received(&mut self, bytes: Bytes) {
        if let Some(file) = self.running.as_mut().and_then(|running| running.file.as_mut()) {
            *file = Some(bytes);
        }
    }

    /// The inner shell has gone while its command ran.
    pub fn inner_command_lost(&mut self, now: Instant) {
        let Some(running) = self.running.as_ref().filter(|_| !self.outer.is_empty()) else { return };
        let is_exit =
            matches!(running.command.split_whitespace().collect::<Vec<_>>()[..], ["exit" | "logout"] | ["exit", _]);
        if is_exit {
            // Its call gets its output, with the code of the command that opened the shell, whose end follows.
            let id = running.id.clone();
            let waiters = std::mem::take(&mut self.waiters);
            self.end_command(None, true, now);
            (self.waiters, self.exit_command) = (waiters, Some(id));
            return;
        }
        let news = format!(
            "the shell that ran `{}` (command_id {}) has gone, or its connection was lost, before that command's end. \
             It may have run in part, or still run there. get_command_output has what it printed. Commands without \
             `inside` run in the session's own shell",
            brief(&running.command),
            running.id
        );
        if self.waiters.is_empty() && running.source == Author::Ai {
            self.effects.push(Effect::Notice(format!("Note: {news}.")));
        }
        for waiter in self.waiters.drain(..) {
            self.effects.push(Effect::Refuse(waiter.call, Error::Refused(news.clone())));
        }
        self.end_command(None, true, now);
    }

    /// Whether the shell that `request` is meant for can take it.
    pub(super) fn can_take(&self, request: &Request) -> bool {
        let Some(inside) = &request.inside else { return self.shell == super::ShellState::AtPrompt };
        self.inner.as_ref().is_some_and(|inner| inner.is_free && inner.identity.level == inside.level)
    }

    /// Whether the running command is in the inner shell that `request` is meant for.
    pub(super) fn runs_in_shell_of(&self, request: &Request) -> bool {
        let level = self.running.as_ref().and_then(|running| running.inside.as_ref()).map(|inside| inside.level);
        request.inside.as_ref().is_some_and(|inside| Some(inside.level) == level)
    }

    /// The prompt may never come: a prompt hook asks something, or the connection dropped and another program follows.
    pub(super) fn is_inner_prompt_late(&self, now: Instant) -> bool {
        self.inner.as_ref().is_some_and(InnerState::is_before_prompt)
            && self.ended_at.is_some_and(|ended_at| now - ended_at >= QUESTION_SILENCE)
    }

    pub(super) fn asks_before_inner_prompt(&self, now: Instant) -> bool {
        self.is_inner_prompt_late(now) && self.running.iter().any(|running| running.detector.waiting == Waiting::Known)
    }

    /// Acts on a look at the screen. Says whether a probe has gone out, after which the look no longer holds.
    pub(super) fn probe_if_at_prompt(&mut self, Observation { probe, view }: &Observation, now: Instant) -> bool {
        let Some(running) = self.running.as_mut().filter(|_| self.entering_until.is_none()) else {
            return self.entering_until.is_some();
        };
        running.at_shell_prompt = probe.reading != Reading::No && probe.echo != Echo::Hidden && is_shell_prompt(view);
        if !running.at_shell_prompt || self.submission.is_some() {
            return false;
        }
        self.ask_for_consent();
        let may_be_own = self.running.as_mut().is_some_and(|running| std::mem::take(&mut running.may_replace_shell));
        if self.entrants.is_empty() && !may_be_own {
            return false;
        }
        self.entering_until = Some(now + PROBE_WAIT);
        self.effects.push(Effect::Enter { only_if_own: self.entrants.is_empty() });
        true
    }

    pub(super) fn work_entrants(&mut self, now: Instant) {
        if self.entering_until.take_if(|until| *until <= now).is_some() {
            self.effects.push(Effect::StopEntering);
            return self.not_entered(
                "the prompt gave no shell's answer to a harmless test line in time. Either it is not bash, zsh, sh or \
                 PowerShell (use send_input), or the connection has stalled",
            );
        }
        if self.entrants.is_empty() || self.entering_until.is_some() {
            return;
        }
        let Some(running) = &self.running else {
            return self.not_entered("no command is running that could have opened another shell, such as ssh");
        };
        if let Some(inner) = self.inner.as_ref().filter(|inner| inner.is_free && !inner.may_be_gone) {
            let outcome = Outcome { inside: Some(inner.identity.clone()), ..Outcome::default() };
            self.ask_for_consent();
            for Entrant { call, .. } in self.entrants.drain(..) {
                self.effects.push(Effect::Answer { call, take: Take::Nothing, outcome: outcome.clone() });
            }
            return;
        }
        let (command, asks) =
            (brief(&running.command), running.detector.waiting == Waiting::Known && !running.at_shell_prompt);
        let refusal = Error::Busy(format!(
            "`{command}` is not at a shell's prompt, {RAN_NOWHERE}, and nothing was typed. Use poll or send_input. \
             If it is a shell, give it a prompt that ends in $"
        ));
        for entrant in self.entrants.extract_if(.., |entrant| asks || entrant.prompt_due <= now) {
            self.effects.push(Effect::Refuse(entrant.call, refusal.clone()));
        }
    }

    pub(super) fn entrants_due_at(&self) -> Option<Instant> {
        self.entering_until.or_else(|| self.entrants.iter().map(|entrant| entrant.prompt_due).min())
    }

    /// In a shell that the person opened, answers each call that lacks their consent with the id to ask it for.
    fn ask_for_consent(&mut self) {
        let Some(running) = self.running.as_mut().filter(|running| running.source == Author::Person) else { return };
        running.is_consented |= self.entrants.iter().any(|entrant| entrant.consent.as_ref() == Some(&running.id));
        for Entrant { call, .. } in self.entrants.extract_if(.., |_| !running.is_consented) {
            let outcome = Outcome { id: Some(running.id.clone()), state: State::AwaitingInput, ..Outcome::default() };
            self.effects.push(Effect::Answer { call, take: Take::Nothing, outcome });
        }
    }

    fn refuse_entrants(&mut self, refusal: Error) {
        self.effects.extend(self.entrants.drain(..).map(|entrant| Effect::Refuse(entrant.call, refusal.clone())));
    }

    /// Once a command in an inner shell has ended, `poll` and its kin tell of that one, as they do at the session's own
    /// prompt.
    pub(super) fn last_inner_outcome(&mut self) -> Option<Outcome> {
        self.inner_end_is_news = false;
        self.last_inner.clone().filter(|_| self.is_queue_idle())
    }
}

/// For a command that waited in vain for an inner shell that has hooks.
pub fn not_at_prompt() -> Error {
    Error::Refused(format!(
        "the inner shell has gone or is no longer at its prompt, {RAN_NOWHERE}, and nothing was typed. See \
         read_terminal. If it shows a question, that needs an answer; if a new shell's prompt, that needs an Enter"
    ))
}

//! The AI's commands on their way to the shell, one at a time.

use std::time::{Duration, Instant};

use super::{Effect, Holder, Machine, ShellState, Take, calls::person_in_control};
use crate::{
    command::{CallId, Request, Wait},
    error::Error,
    id::CommandId,
};

/// A command that nobody waits on may be about to end, which is a better answer than `busy`.
pub const GRACE: Duration = Duration::from_millis(500);
const NUDGE_INTERVAL: Duration = Duration::from_secs(1);
/// A shell that ignores this many wakings has lost its hooks.
const MAX_NUDGES: u32 = 20;

pub struct Queued {
    pub call: CallId,
    pub request: Request,
    pub wait: Wait,
    /// The answer is due by then, however long the queue was.
    pub expires_at: Instant,
    arrived_at: Instant,
    /// If no prompt has shown by then, the terminal's output may have been stopped.
    resume_at: Instant,
    /// It has lost one shell already, so it may be what ends them.
    retried: bool,
}

/// The command between the queue and its start mark.
pub struct Submission {
    pub id: CommandId,
    pub queued: Queued,
    /// Too late to stop it, but nobody waits.
    pub cancelled: bool,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Recording,
    Recorded,
    Sent { nudge_at: Instant, nudges: u32 },
}

impl Machine {
    pub(super) fn enqueue(&mut self, call: CallId, request: Request, wait: Wait, now: Instant) {
        let expires_at = now + wait.limit.max(self.timing.patience);
        let has_the_turn = request.is_retry && self.reserved_until.take().is_some();
        let place = if has_the_turn { 0 } else { self.queue.len() };
        let resume_at = now + NUDGE_INTERVAL;
        self.queue
            .insert(place, Queued { call, request, wait, expires_at, arrived_at: now, resume_at, retried: false });
    }

    pub(super) fn cancel_queued(&mut self, call: CallId) {
        self.queue.retain(|queued| queued.call != call);
        let Some(submission) = self.submission.as_mut().filter(|submission| submission.queued.call == call) else {
            return;
        };
        submission.cancelled = true;
        if !matches!(submission.stage, Stage::Sent { .. }) {
            self.take_back_submission();
        }
    }

    /// The command is in the history, so it may run.
    pub fn recorded(&mut self, id: &CommandId) {
        if let Some(submission) = self.submission.as_mut().filter(|submission| submission.id == *id) {
            submission.stage = Stage::Recorded;
        }
    }

    pub fn submit_failed(&mut self, reason: String) {
        self.refuse_submission(Error::Refused(reason));
    }

    /// The command never started, so it can wait for another turn.
    pub(super) fn take_back_submission(&mut self) {
        match self.submission.take_if(|submission| !submission.queued.retried && !submission.cancelled) {
            Some(Submission { id, queued, .. }) => {
                self.effects.push(Effect::Abandon(id));
                self.queue.push_front(Queued { retried: true, ..queued });
            }
            None => self.refuse_submission(Error::Busy(
                "the shell was twice taken before this command could start; it was not run".into(),
            )),
        }
    }

    fn refuse_submission(&mut self, refusal: Error) {
        let Some(submission) = self.submission.take() else { return };
        self.effects.push(Effect::Abandon(submission.id));
        if !submission.cancelled {
            self.effects.push(Effect::Refuse(submission.queued.call, refusal));
        }
    }

    pub(super) fn refuse_queued(&mut self, refusal: &Error, due: impl Fn(&Queued) -> bool) {
        let (refused, kept) = std::mem::take(&mut self.queue).into_iter().partition(due);
        self.queue = kept;
        self.effects.extend(refused.into_iter().map(|queued: Queued| Effect::Refuse(queued.call, refusal.clone())));
    }

    pub(super) fn work_queue(&mut self, now: Instant) {
        self.yield_until.take_if(|until| *until <= now);
        self.reserved_until.take_if(|until| *until <= now);
        self.work_submission(now);
        if self.queue.is_empty() {
            return;
        }
        if self.holder == Holder::Person {
            return self.refuse_queued(&person_in_control(), |_| true);
        }
        let blocked = self.is_blocked();
        if self.queue.iter().any(|queued| queued.refused_at(blocked) <= now) {
            self.refuse_queued(&self.busy(), |queued| queued.refused_at(blocked) <= now);
        }
        self.wake_shell();
        if self.resume_at().is_some_and(|due| due <= now) {
            self.queue[0].resume_at = now + NUDGE_INTERVAL;
            self.effects.push(Effect::Resume);
        }
        if self.shell == ShellState::AtPrompt
            && self.submission.is_none()
            && self.yield_until.or(self.reserved_until).is_none()
            && let Some(queued) = self.queue.pop_front()
        {
            let id = CommandId::random();
            self.effects.push(Effect::Record(id.clone(), queued.request.clone()));
            self.submission = Some(Submission { id, queued, cancelled: false, stage: Stage::Recording });
        }
    }

    pub(super) fn queue_due_at(&self, now: Instant) -> Option<Instant> {
        let blocked = self.is_blocked();
        let refusals = self.queue.iter().map(|queued| queued.refused_at(blocked));
        let turn = self.yield_until.max(self.reserved_until).filter(|until| *until > now && !self.is_queue_idle());
        let submission = self.submission.as_ref().map(|submission| match submission.stage {
            Stage::Sent { nudge_at, .. } => nudge_at,
            Stage::Recording | Stage::Recorded => submission.queued.refused_at(false),
        });
        refusals.chain(turn).chain(submission).chain(self.resume_at()).min()
    }

    fn resume_at(&self) -> Option<Instant> {
        let owes_a_prompt = self.running.is_none() && self.shell != ShellState::AtPrompt;
        self.queue.front().filter(|_| owes_a_prompt).map(|queued| queued.resume_at)
    }

    pub(super) fn is_queue_idle(&self) -> bool {
        self.queue.is_empty() && self.submission.is_none()
    }

    /// A command runs that no call waits to see end.
    fn is_blocked(&self) -> bool {
        self.running.is_some() && self.waiters.iter().all(|waiter| matches!(waiter.take(), Take::Match(_)))
    }

    /// Just after the person's Enter no key is sent, since it would go to the program that they started.
    fn work_submission(&mut self, now: Instant) {
        let Some(submission) = &mut self.submission else { return };
        let (may_press, nudge_at) = (self.yield_until.is_none(), now + NUDGE_INTERVAL);
        match submission.stage {
            Stage::Sent { nudge_at, .. } if nudge_at > now => {}
            Stage::Sent { nudges: MAX_NUDGES, .. } => self.submit_failed(
                "the shell did not take the command, so it was not run; see read_terminal, or use restart_session"
                    .into(),
            ),
            Stage::Sent { nudges, .. } => {
                submission.stage = Stage::Sent { nudge_at, nudges: nudges + 1 };
                self.effects.extend(may_press.then_some(Effect::Nudge));
            }
            _ if self.holder == Holder::Person => self.refuse_submission(person_in_control()),
            Stage::Recorded if may_press => {
                submission.stage = Stage::Sent { nudge_at, nudges: 0 };
                self.effects.push(Effect::Submit(submission.id.clone(), submission.queued.request.clone()));
            }
            _ if submission.queued.refused_at(false) <= now => self.refuse_submission(self.busy()),
            Stage::Recording | Stage::Recorded => {}
        }
    }
}

impl Queued {
    fn refused_at(&self, blocked: bool) -> Instant {
        if blocked { self.arrived_at + GRACE } else { self.expires_at.max(self.arrived_at + GRACE) }
    }
}

//! The AI's commands while they wait for the shell, one turn each.

use std::time::{Duration, Instant};

use super::{Effect, Holder, Machine, Take, calls::person_in_control, inside::not_at_prompt, submission::Submission};
use crate::{
    command::{CallId, Request, Wait},
    error::Error,
    id::CommandId,
};

/// A command that nobody waits on may be about to end, which is a better answer than `busy`.
pub const GRACE: Duration = Duration::from_millis(500);
/// How often a shell that does not respond is woken again, and its processor time looked at.
pub const WAKE_INTERVAL: Duration = Duration::from_secs(1);
/// A shell that has neither responded nor computed for this long is stuck, however short the call's timeout.
const STUCK_AFTER: Duration = Duration::from_secs(2);
/// The longest wait for a shell that is stuck. One that computes gets at least this: pwsh's first start can need it.
const RESPONSE_LIMIT: Duration = Duration::from_secs(20);

pub struct Queued {
    pub call: CallId,
    pub request: Request,
    pub wait: Wait,
    /// The answer is due by then, however long the queue was.
    pub expires_at: Instant,
    pub arrived_at: Instant,
    /// If no prompt has shown by then, the terminal's output may have been stopped.
    pub resume_at: Instant,
    /// It has lost its turn once already.
    pub requeued: bool,
}

impl Machine {
    pub(super) fn enqueue(&mut self, call: CallId, request: Request, wait: Wait, now: Instant) {
        let expires_at = now + wait.limit.max(self.timing.patience).max(GRACE);
        let has_the_turn = request.is_retry && self.reserved_until.take().is_some();
        let place = if has_the_turn { 0 } else { self.queue.len() };
        let resume_at = now + WAKE_INTERVAL;
        self.queue
            .insert(place, Queued { call, request, wait, expires_at, arrived_at: now, resume_at, requeued: false });
    }

    pub(super) fn cancel_queued(&mut self, call: CallId, now: Instant) {
        self.queue.retain(|queued| queued.call != call);
        if let Some(submission) = self.submission.as_mut().filter(|submission| submission.queued.call == call) {
            submission.unwatched = true;
            self.withdraw_submission(None, now);
        }
    }

    pub(super) fn refuse_queued(&mut self, refusal: &Error) {
        self.effects.extend(self.queue.drain(..).map(|queued| Effect::Refuse(queued.call, refusal.clone())));
    }

    /// The shell or its children have used the processor, so it may only be slow.
    pub fn note_computing(&mut self, now: Instant) {
        self.computed_at = Some(now);
    }

    /// When to stop waiting for a response that the shell has owed since `since`.
    pub(super) fn gives_up_at(&self, queued: &Queued, since: Instant) -> Instant {
        // A timeout of zero says not to wait for the command's end, and nothing about its start.
        let limit = if queued.wait.limit.is_zero() { RESPONSE_LIMIT } else { queued.wait.limit };
        let stuck_at = self.computed_at.map_or(since, |at| at.max(since)) + STUCK_AFTER;
        stuck_at.clamp(since + limit.min(RESPONSE_LIMIT), since + limit.max(RESPONSE_LIMIT))
    }

    fn refused_at(&self, queued: &Queued) -> Instant {
        let sooner = match &self.prompt_wait {
            _ if queued.request.inside.is_some() && self.can_take(&queued.request) => queued.expires_at,
            _ if self.runs_in_shell_of(&queued.request) && !self.is_blocked() => queued.expires_at,
            _ if queued.request.inside.is_some() => queued.arrived_at + GRACE,
            _ if self.is_blocked() => queued.arrived_at + GRACE,
            Some(wait) if wait.asks() => queued.arrived_at + GRACE,
            Some(wait) => self.gives_up_at(queued, wait.since.max(queued.arrived_at)),
            None => queued.expires_at,
        };
        sooner.min(queued.expires_at)
    }

    pub(super) fn work_queue(&mut self, now: Instant) {
        self.yield_until.take_if(|until| *until <= now);
        self.reserved_until.take_if(|until| *until <= now);
        self.work_submission(now);
        if self.queue.is_empty() {
            return;
        }
        if self.holder == Holder::Person {
            return self.refuse_queued(&person_in_control());
        }
        for queued in std::mem::take(&mut self.queue) {
            match self.refused_at(&queued) <= now {
                true if queued.request.inside.is_some() => {
                    self.effects.push(Effect::Refuse(queued.call, not_at_prompt()));
                }
                true => self.effects.push(Effect::Refuse(queued.call, self.busy())),
                false => self.queue.push_back(queued),
            }
        }
        self.wake_shell(now);
        if self.resume_at().is_some_and(|due| due <= now) {
            self.queue[0].resume_at = now + WAKE_INTERVAL;
            self.effects.push(Effect::Resume);
        }
        if self.submission.is_none()
            && self.yield_until.or(self.reserved_until).is_none()
            && let Some(place) = self.queue.iter().position(|queued| self.can_take(&queued.request))
            && let Some(queued) = self.queue.remove(place)
        {
            let id = CommandId::random();
            self.effects.push(Effect::Record(id.clone(), queued.request.clone()));
            self.submission = Some(Submission::new(id, queued));
        }
    }

    pub(super) fn queue_due_at(&self, now: Instant) -> Option<Instant> {
        let refusals = self.queue.iter().map(|queued| self.refused_at(queued));
        let turn = self.yield_until.max(self.reserved_until).filter(|until| *until > now && !self.is_queue_idle());
        refusals.chain(turn).chain(self.submission_due_at()).chain(self.resume_at()).min()
    }

    fn resume_at(&self) -> Option<Instant> {
        self.queue.front().filter(|_| self.prompt_wait.is_some()).map(|queued| queued.resume_at)
    }

    pub(super) fn is_queue_idle(&self) -> bool {
        self.queue.is_empty() && self.submission.is_none()
    }

    /// A command runs that no call waits to see end.
    fn is_blocked(&self) -> bool {
        self.running.is_some() && self.waiters.iter().all(|waiter| matches!(waiter.take(), Take::Match(_)))
    }
}

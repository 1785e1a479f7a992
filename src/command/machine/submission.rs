//! The one command between the queue and its start. Once it is sent, only the shell can say whether it will run.

use std::time::{Duration, Instant};

use super::{
    Effect, Holder, Machine, Outcome, Take,
    calls::person_in_control,
    inside::not_at_prompt,
    queue::{Queued, WAKE_INTERVAL},
};
use crate::{command::State, error::Error, id::CommandId};

/// The tracker answers at once, unless the shell has just gone; then its exit settles the matter.
const WITHDRAWAL_WAIT: Duration = Duration::from_secs(5);
const NOT_TAKEN: &str = "the shell's hooks did not take the command, so it was not run. Something may have replaced \
    them or the line editor; see read_terminal, use restart_session, or run `pwsh-terminal doctor`";

pub struct Submission {
    pub id: CommandId,
    pub queued: Queued,
    /// Its call was cancelled, or has been answered.
    pub unwatched: bool,
    stage: Stage,
}

#[derive(Clone, PartialEq)]
enum Stage {
    Recording,
    Recorded,
    Sent {
        at: Instant,
        wake_at: Instant,
    },
    /// `refusal` is the answer if the shell gives it up. With none, it goes back into the queue.
    Withdrawing {
        refusal: Option<Error>,
        until: Instant,
    },
    /// The shell has it, and something slow, such as a history handler, comes before its start.
    Taken {
        answer_at: Instant,
    },
}

impl Submission {
    pub fn new(id: CommandId, queued: Queued) -> Self {
        Self { id, queued, unwatched: false, stage: Stage::Recording }
    }

    fn is_sent(&self) -> bool {
        !matches!(self.stage, Stage::Recording | Stage::Recorded)
    }
}

impl Machine {
    /// The command is in the history, so it may run.
    pub fn recorded(&mut self, id: &CommandId) {
        if let Some(submission) = self.submission.as_mut().filter(|submission| submission.id == *id) {
            submission.stage = Stage::Recorded;
        }
    }

    pub fn submit_failed(&mut self, reason: String) {
        self.refuse_submission(Error::Refused(reason));
    }

    /// The shell will never run it.
    pub fn withdrawn(&mut self, id: &CommandId) {
        match self.submission.as_ref().filter(|submission| submission.id == *id).map(|submission| &submission.stage) {
            Some(Stage::Withdrawing { refusal: Some(refusal), .. }) => self.refuse_submission(refusal.clone()),
            Some(_) => self.requeue_submission(),
            None => {}
        }
    }

    /// It was typed into an inner shell, which went away or was interrupted before it reported the start.
    pub fn unconfirmed(&mut self, id: &CommandId) {
        let Some(submission) = self.submission.as_ref().filter(|submission| submission.id == *id) else { return };
        let news = "the inner shell went away, or was interrupted, before it reported the command's start. The command \
            did not run in the session's own shell, and will not run later, but may have begun in the inner one";
        self.effects.extend(submission.unwatched.then(|| Effect::Notice(format!("Note: {news}."))));
        self.refuse_submission(Error::Refused(news.into()));
    }

    pub(super) fn is_submitting_inside(&self) -> bool {
        self.submission.as_ref().is_some_and(|submission| submission.queued.request.inside.is_some())
    }

    /// The shell will run it, whatever the server does.
    pub fn taken(&mut self, id: &CommandId, now: Instant) {
        if let Some(submission) = self.submission.as_mut().filter(|submission| submission.id == *id) {
            let Queued { arrived_at, wait, .. } = &submission.queued;
            submission.stage = Stage::Taken { answer_at: (*arrived_at + wait.limit).max(now + WAKE_INTERVAL) };
        }
    }

    /// Stops it if it has not been sent, and otherwise asks the shell to give it up.
    pub(super) fn withdraw_submission(&mut self, refusal: Option<Error>, now: Instant) {
        let Some(submission) = &mut self.submission else { return };
        match (&submission.stage, refusal) {
            (Stage::Recording | Stage::Recorded, Some(refusal)) => self.refuse_submission(refusal),
            (Stage::Recording | Stage::Recorded, None) => self.requeue_submission(),
            (Stage::Sent { .. }, refusal) => {
                submission.stage = Stage::Withdrawing { refusal, until: now + WITHDRAWAL_WAIT };
                self.effects.push(Effect::Withdraw);
            }
            (Stage::Withdrawing { .. } | Stage::Taken { .. }, _) => {}
        }
    }

    /// The shell is gone. A command that it had been sent may have begun, so that one is not tried again.
    pub(super) fn lose_submission(&mut self, cause: &str) {
        match self.submission.as_ref().is_some_and(Submission::is_sent) {
            true => self.refuse_submission(Error::Refused(format!(
                "{cause} just as it was given this command, which may have begun; it will not run again"
            ))),
            false => self.requeue_submission(),
        }
    }

    /// It never started, so it can wait for another turn.
    fn requeue_submission(&mut self) {
        match self.submission.take_if(|submission| !submission.queued.requeued && !submission.unwatched) {
            Some(Submission { id, queued, .. }) => {
                self.effects.push(Effect::Abandon(id));
                self.queue.push_front(Queued { requeued: true, ..queued });
            }
            None => self.refuse_submission(Error::Busy(
                "the shell was twice taken before this command could start; it was not run".into(),
            )),
        }
    }

    fn refuse_submission(&mut self, refusal: Error) {
        let Some(submission) = self.submission.take() else { return };
        self.effects.push(Effect::Abandon(submission.id));
        if !submission.unwatched {
            self.effects.push(Effect::Refuse(submission.queued.call, refusal));
        }
    }

    pub(super) fn submission_due_at(&self) -> Option<Instant> {
        let submission = self.submission.as_ref()?;
        match submission.stage {
            Stage::Recording | Stage::Recorded => Some(submission.queued.expires_at),
            Stage::Sent { at, wake_at } => Some(wake_at.min(self.gives_up_at(&submission.queued, at))),
            Stage::Withdrawing { until: due, .. } | Stage::Taken { answer_at: due } => {
                Some(due).filter(|_| !submission.unwatched)
            }
        }
    }

    /// Just after the person's Enter no key is sent, since it would go to the program that they started.
    pub(super) fn work_submission(&mut self, now: Instant) {
        let is_due = self.submission_due_at().is_some_and(|due| due <= now);
        let may_press = self.yield_until.is_none();
        let Some(submission) = &self.submission else { return };
        let next = match submission.stage {
            _ if self.holder == Holder::Person && !submission.is_sent() => {
                return self.refuse_submission(person_in_control());
            }
            Stage::Recorded if may_press => {
                self.effects.push(Effect::Submit(submission.id.clone(), submission.queued.request.clone()));
                Stage::Sent { at: now, wake_at: now + WAKE_INTERVAL }
            }
            _ if !is_due => return,
            Stage::Recording | Stage::Recorded => return self.refuse_submission(self.busy()),
            Stage::Sent { at, .. }
                if self.gives_up_at(&submission.queued, at) <= now || self.asks_before_inner_prompt(now) =>
            {
                let refusal =
                    if self.is_submitting_inside() { not_at_prompt() } else { Error::Refused(NOT_TAKEN.into()) };
                return self.withdraw_submission(Some(refusal), now);
            }
            Stage::Sent { at, .. } => {
                self.effects.extend(may_press.then_some(Effect::WakeAgain));
                Stage::Sent { at, wake_at: now + WAKE_INTERVAL }
            }
            Stage::Withdrawing { .. } | Stage::Taken { .. } => return self.answer_before_start(),
        };
        self.submission.iter_mut().for_each(|submission| submission.stage = next.clone());
    }

    fn answer_before_start(&mut self) {
        let Some(submission) = &mut self.submission else { return };
        submission.unwatched = true;
        let outcome = Outcome { id: Some(submission.id.clone()), state: State::Running, ..Outcome::default() };
        self.effects.extend([
            Effect::Notice(
                "The shell has been given the command, and has not yet reported its start. Use poll.".into(),
            ),
            Effect::Answer { call: submission.queued.call, take: Take::Output, outcome },
        ]);
    }
}

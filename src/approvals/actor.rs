//! The `Approver` actor, which holds the requests that wait and the owner's choices, and the `Judge` actor.

use std::sync::Arc;

use actix::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{oneshot, watch};

use super::{
    judge::Submission,
    parsers::Parsers,
    request::{HeldCall, Outcome, Request},
    rule::Rule,
    saved::Saved,
    settings::{ApprovalSettings, Mode},
    verdict::Verdict,
};
use crate::{
    config::Config,
    error::{Error, Result},
};

/// More than a person would go through, and each may hold megabytes.
const MAX_WAITING: usize = 16;
/// Results that no `poll` has fetched, as from clients that have gone. Past this, the oldest is dropped.
const MAX_HELD: usize = 64;
/// It goes into the model's context.
const MAX_NOTE_CHARACTERS: usize = 2000;

/// The owner's answer to a request.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema, Message)]
#[rtype(result = "Result<bool>")]
pub struct Answer {
    pub id: String,
    pub allow: bool,
    pub note: Option<String>,
    /// Also allow the request's prefixes from now on.
    #[serde(default)]
    pub remember: bool,
}

pub struct Approver {
    pub config: Arc<Config>,
    pub saved: Saved,
    pub settings: watch::Sender<Arc<ApprovalSettings>>,
    /// What tabs follow, oldest first.
    pub shown: watch::Sender<Vec<Arc<Request>>>,
    pub held: watch::Sender<Vec<HeldCall>>,
    pub waiting: Vec<(Arc<Request>, oneshot::Sender<Answer>)>,
}

impl Actor for Approver {
    type Context = Context<Self>;
}

impl Approver {
    fn close(&mut self, id: &str, outcome: Outcome) -> Option<(Arc<Request>, oneshot::Sender<Answer>)> {
        let closed = self.waiting.extract_if(.., |(request, _)| request.id == id).next()?;
        closed.0.outcome.get_or_init(|| outcome);
        self.show();
        Some(closed)
    }

    fn show(&self) {
        self.shown.send_replace(self.waiting.iter().map(|(request, _)| request.clone()).collect());
    }

    fn change(&mut self, edit: impl FnOnce(&mut Saved, &ApprovalSettings)) -> anyhow::Result<()> {
        let configured = &self.config.settings.approvals;
        // Read again, since another server with this home may have changed it.
        let mut saved = Saved::load(&self.config.home)?;
        edit(&mut saved, configured);
        saved.store(&self.config.home)?;
        self.settings.send_replace(Arc::new(saved.over(configured)));
        self.saved = saved;
        Ok(())
    }
}

#[derive(Message)]
#[rtype(result = "Result<()>")]
pub struct Ask(pub Arc<Request>, pub oneshot::Sender<Answer>);

impl Handler<Ask> for Approver {
    type Result = Result<()>;

    fn handle(&mut self, Ask(request, reply): Ask, _: &mut Context<Self>) -> Result<()> {
        if self.waiting.len() >= MAX_WAITING {
            return Err(Error::Busy(format!("{MAX_WAITING} calls already wait for approval, so this one was not run")));
        }
        self.waiting.push((request, reply));
        self.show();
        Ok(())
    }
}

#[derive(Message)]
#[rtype(result = "bool")]
pub struct Withdraw(pub String);

/// Says whether the request was still waiting.
impl Handler<Withdraw> for Approver {
    type Result = bool;

    fn handle(&mut self, Withdraw(id): Withdraw, _: &mut Context<Self>) -> bool {
        self.close(&id, Outcome::Withdrawn).is_some()
    }
}

#[derive(Message)]
#[rtype(result = "()")]
pub enum Hold {
    Add(HeldCall),
    /// By its request's id.
    Remove(String),
}

impl Handler<Hold> for Approver {
    type Result = ();

    fn handle(&mut self, message: Hold, _: &mut Context<Self>) {
        self.held.send_modify(|calls| match message {
            Hold::Add(call) => {
                if let Some(oldest) = calls.iter().position(HeldCall::has_ended).filter(|_| calls.len() >= MAX_HELD) {
                    calls.remove(oldest);
                }
                calls.push(call);
            }
            Hold::Remove(id) => calls.retain(|call| call.request.id != id),
        });
    }
}

/// Says whether the request was still waiting.
impl Handler<Answer> for Approver {
    type Result = Result<bool>;

    fn handle(&mut self, mut answer: Answer, _: &mut Context<Self>) -> Result<bool> {
        let outcome = if answer.allow { Outcome::Allowed } else { Outcome::Denied };
        let Some((request, reply)) = self.close(&answer.id, outcome) else { return Ok(false) };
        let remember = |saved: &mut Saved, _: &ApprovalSettings| {
            saved.remembered.retain(|rule| !request.prefixes.contains(rule));
            saved.remembered.extend(request.prefixes.iter().cloned());
        };
        let kept = if answer.allow && answer.remember { self.change(remember) } else { Ok(()) };
        answer.note =
            answer.note.map(|note| format!("{:.MAX_NOTE_CHARACTERS$}", note.trim())).filter(|note| !note.is_empty());
        // The call may have been cancelled just now.
        let _ = reply.send(answer);
        Ok(kept.map(|()| true)?)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    mode: Mode,
    configured_mode: Mode,
    allow: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
    remembered: Vec<String>,
}

#[derive(Message)]
#[rtype(result = "Result<Overview>")]
pub enum Configure {
    Nothing,
    SetMode(Mode),
    Forget(String),
}

impl Handler<Configure> for Approver {
    type Result = Result<Overview>;

    fn handle(&mut self, message: Configure, _: &mut Context<Self>) -> Result<Overview> {
        match message {
            Configure::Nothing => {}
            Configure::SetMode(mode) => self.change(|saved, configured| saved.choose_mode(mode, configured))?,
            Configure::Forget(text) if self.saved.remembered.iter().all(|rule| rule.to_string() != text) => {
                return Err(Error::Refused(format!("`{text:.80}` is not a remembered rule")));
            }
            Configure::Forget(text) => {
                self.change(|saved, _| saved.remembered.retain(|rule| rule.to_string() != text))?
            }
        }
        let (configured, texts) =
            (&self.config.settings.approvals, |rules: &[Rule]| rules.iter().map(Rule::to_string).collect());
        Ok(Overview {
            mode: self.settings.borrow().mode,
            configured_mode: configured.mode,
            allow: texts(&configured.allow),
            ask: texts(&configured.ask),
            deny: texts(&configured.deny),
            remembered: texts(&self.saved.remembered),
        })
    }
}

/// Runs on a thread of its own, since it waits for PowerShell's parser.
pub struct Judge(pub Parsers);

impl Actor for Judge {
    type Context = SyncContext<Self>;
}

#[derive(Message)]
#[rtype(result = "Verdict")]
pub struct Decide(pub Submission, pub Arc<ApprovalSettings>);

impl Handler<Decide> for Judge {
    type Result = MessageResult<Decide>;

    fn handle(&mut self, Decide(submission, settings): Decide, _: &mut SyncContext<Self>) -> Self::Result {
        // A panic would end the thread, and with it all judging.
        let verdict =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| submission.judge(&settings, &mut self.0)));
        MessageResult(verdict.unwrap_or_else(|_| Verdict::ask("", "judging it met an internal fault")))
    }
}

//! The handle to the two actors.

use std::sync::Arc;

use actix::prelude::*;
use tokio::sync::{oneshot, watch};

use super::{
    actor::{Answer, Approver, Ask, Configure, Decide, Hold, Judge, Overview, Withdraw},
    judge::Submission,
    parsers::Parsers,
    request::{HeldCall, Request, RequestFeed, closed_frame},
    saved::Saved,
    settings::{ApprovalSettings, Mode},
    syntax::Dialect,
    verdict::Verdict,
};
use crate::{
    config::Config,
    error::{Error, Result},
    shell::{Shell, WorkingState},
};

#[derive(Clone)]
pub struct Approvals {
    approver: Addr<Approver>,
    judge: Addr<Judge>,
    settings: watch::Receiver<Arc<ApprovalSettings>>,
    shown: watch::Receiver<Vec<Arc<Request>>>,
    held: watch::Receiver<Vec<HeldCall>>,
}

impl Approvals {
    pub fn start(config: Arc<Config>, default_shell: Option<&Shell>) -> anyhow::Result<Self> {
        let saved = Saved::load(&config.home)?;
        let (set_settings, settings) = watch::channel(Arc::new(saved.over(&config.settings.approvals)));
        let ((show, shown), (hold, held)) = (watch::channel(Vec::new()), watch::channel(Vec::new()));
        let approver = Approver { config, saved, settings: set_settings, shown: show, held: hold, waiting: Vec::new() };
        let approver = Approver::start_in_arbiter(&Arbiter::current(), |context| {
            context.set_mailbox_capacity(0);
            approver
        });
        let program = default_shell.map(|shell| shell.program.clone());
        let judge = SyncArbiter::start(1, move || Judge(Parsers::new(program.clone())));
        // This starts PowerShell's parser while the first shell starts, and not after it.
        if let Some(dialect) =
            default_shell.and_then(|shell| Dialect::named(shell.name())).filter(|_| settings.borrow().can_object())
        {
            judge.do_send(Decide(
                Submission { text: "".into(), dialect, state: WorkingState::default() },
                settings.borrow().clone(),
            ));
        }
        Ok(Self { approver, judge, settings, shown, held })
    }

    /// Those in force: `config.yaml`'s, with the choices made in the page.
    pub fn settings(&self) -> Arc<ApprovalSettings> {
        self.settings.borrow().clone()
    }

    pub async fn judge(&self, submission: Submission) -> Verdict {
        let verdict = self.judge.send(Decide(submission, self.settings())).await;
        verdict.unwrap_or_else(|_| Verdict::ask("", "the judge has stopped"))
    }

    pub async fn ask(&self, request: Request) -> Result<Ticket> {
        let (request, (reply, answer)) = (Arc::new(request), oneshot::channel());
        let ticket = Ticket { request: request.clone(), answer, approver: self.approver.clone() };
        self.approver.send(Ask(request, reply)).await??;
        Ok(ticket)
    }

    pub fn waiting(&self) -> Vec<Arc<Request>> {
        self.shown.borrow().clone()
    }

    /// Says whether it was in time, and so whether the call is refused.
    pub async fn withdraw(&self, request: &Request) -> Result<bool> {
        Ok(self.approver.send(Withdraw(request.id.clone())).await?)
    }

    pub async fn hold(&self, call: HeldCall) -> Result<()> {
        Ok(self.approver.send(Hold::Add(call)).await?)
    }

    pub fn held(&self) -> Vec<HeldCall> {
        self.held.borrow().clone()
    }

    /// Once its result has been given.
    pub async fn release(&self, call: &HeldCall) -> Result<()> {
        Ok(self.approver.send(Hold::Remove(call.request.id.clone())).await?)
    }

    /// Only for an answer that is known to be the owner's. Gives a frame to reply with if the request is gone.
    pub async fn answer(&self, answer: Answer) -> Result<Option<String>> {
        let gone = closed_frame(&format!("{:.80}", answer.id), None);
        Ok((!self.approver.send(answer).await??).then_some(gone))
    }

    pub fn feed(&self) -> RequestFeed {
        RequestFeed::new(self.shown.clone())
    }

    /// Waits until the ids of a client's requests are not `known`, and gives the requests.
    pub async fn requests_after(&self, client_id: &str, known: &[String]) -> Result<Vec<Arc<Request>>> {
        let own = |all: &[Arc<Request>]| {
            Vec::from_iter(all.iter().filter(|request| *request.client_id == *client_id).cloned())
        };
        let mut shown = self.shown.clone();
        let changed = shown.wait_for(|all| !own(all).iter().map(|request| &request.id).eq(known)).await;
        changed.map(|all| own(&all)).map_err(|_| Error::Refused("the server is stopping".into()))
    }

    pub async fn overview(&self) -> Result<Overview> {
        self.approver.send(Configure::Nothing).await?
    }

    pub async fn set_mode(&self, mode: Mode) -> Result<Overview> {
        self.approver.send(Configure::SetMode(mode)).await?
    }

    pub async fn forget(&self, rule: String) -> Result<Overview> {
        self.approver.send(Configure::Forget(rule)).await?
    }
}

/// A call's hold on its request. Dropping it withdraws the request.
pub struct Ticket {
    pub request: Arc<Request>,
    answer: oneshot::Receiver<Answer>,
    approver: Addr<Approver>,
}

impl Ticket {
    /// `None` if the request was withdrawn. The wait can be given up and begun again.
    pub async fn answer(&mut self) -> Option<Answer> {
        (&mut self.answer).await.ok()
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.approver.do_send(Withdraw(self.request.id.clone()));
    }
}

//! A request for approval, as the owner is shown it.

use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{
    rule::Rule,
    verdict::{Part, Verdict},
};
use crate::{
    caller::Client,
    id::{self, SessionName},
};

/// Random, so that an answer from a tab that outlived its server fits no new request.
const ID_LENGTH: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Command,
    File,
    Input,
    Session,
    Share,
    #[default]
    Other,
}

/// What a call would do, and where. If any of it changes before the call runs, the approval is void.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Subject {
    pub kind: Kind,
    pub text: String,
    pub session: Option<SessionName>,
    pub cwd: Option<String>,
    pub shell: Option<String>,
    /// Set within another shell, such as one that ssh opened.
    pub host: Option<String>,
    pub diff: Option<String>,
    /// Tells apart states that look the same, such as the program that would get the input.
    #[serde(skip)]
    pub fingerprint: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "approval")]
pub struct Request {
    pub id: String,
    pub tool: &'static str,
    #[serde(flatten)]
    pub subject: Subject,
    client: Arc<str>,
    #[serde(skip)]
    pub client_id: Arc<str>,
    pub reason: String,
    parts: Vec<Part>,
    pub(super) prefixes: Vec<Rule>,
    #[serde(skip)]
    pub(super) outcome: OnceLock<Outcome>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outcome {
    Allowed,
    Denied,
    Withdrawn,
}

impl Request {
    pub fn new(tool: &'static str, client: &Client, subject: Subject, verdict: Verdict) -> Self {
        Self {
            id: id::random_word(ID_LENGTH),
            tool,
            subject,
            client: client.name.clone(),
            client_id: client.id.clone(),
            reason: verdict.reason(),
            prefixes: verdict.prefixes().into(),
            parts: verdict.parts,
            outcome: OnceLock::new(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.outcome.get().is_none()
    }

    /// The session in which `poll` waits for it.
    pub fn session(&self, callers_main: SessionName) -> SessionName {
        self.subject.session.clone().unwrap_or(callers_main)
    }

    pub fn is_in_session(&self) -> bool {
        self.subject.session.is_some()
    }

    pub fn is_input(&self) -> bool {
        self.subject.kind == Kind::Input
    }
}

/// A call that was answered with `awaiting_approval`, and whose result has not been fetched.
#[derive(Clone)]
pub struct HeldCall {
    pub request: Arc<Request>,
    /// The tool's result or refusal, once there is one.
    pub result: watch::Receiver<Option<Result<Value, Value>>>,
}

impl HeldCall {
    pub fn has_ended(&self) -> bool {
        self.result.borrow().is_some() || self.result.has_changed().is_err()
    }

    pub async fn outcome(&mut self) -> Result<Value, Value> {
        let outcome = self.result.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        outcome.unwrap_or_else(|| {
            Err(json!({ "error": "the call met an internal fault; the server's log has the details" }))
        })
    }
}

/// The frames that keep one tab's list of requests current. A slow tab misses those that came and went.
pub struct RequestFeed {
    waiting: watch::Receiver<Vec<Arc<Request>>>,
    sent: Vec<Arc<Request>>,
}

impl RequestFeed {
    pub(super) fn new(waiting: watch::Receiver<Vec<Arc<Request>>>) -> Self {
        Self { waiting, sent: Vec::new() }
    }

    /// `None` once the server stops.
    pub async fn next(&mut self) -> Option<String> {
        loop {
            let waiting = self.waiting.borrow_and_update().clone();
            if let Some(closed) = self.sent.extract_if(.., |request| !request.is_open()).next() {
                return Some(closed_frame(&closed.id, closed.outcome.get().copied()));
            }
            let is_new =
                |request: &Arc<Request>| request.is_open() && self.sent.iter().all(|sent| sent.id != request.id);
            if let Some(request) = waiting.into_iter().find(is_new) {
                self.sent.push(request.clone());
                return Some(json!(*request).to_string());
            }
            self.waiting.changed().await.ok()?;
        }
    }
}

pub(super) fn closed_frame(id: &str, outcome: Option<Outcome>) -> String {
    json!({ "type": "approval_closed", "id": id, "outcome": outcome.unwrap_or(Outcome::Withdrawn) }).to_string()
}

//! The record stage: writes each call of the AI's to the activity record before it takes effect, and then how it ended.

mod arguments;
mod echo;
mod file_change;
mod size;

use std::{
    sync::{Arc, LazyLock, OnceLock},
    time::Instant,
};

use regex::Regex;
use rmcp::model::JsonObject;
use serde_json::Value;

use self::{echo::EchoCheck, file_change::FileBefore};
use super::Action;
use crate::{
    actors::{Hub, Record},
    caller::Caller,
    id::{CommandId, SessionName},
    secrets::Secrets,
    store::{CallEnd, CallKey, NewCall, Outcome},
    tools::Answer,
};

/// Bounds a tool's or session's name, which in a refused call can be any text.
const MAX_NAME_CHARS: usize = 80;

/// The token in a link, which is never stored, since it would let in whoever reads the record.
static LINK_TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new("#token=[a-z0-9]+").expect("the pattern is valid"));

/// One call's row. If it is dropped unanswered, the call is recorded as interrupted.
pub struct Recording {
    hub: Hub,
    key: CallKey,
    /// The row's start, until `begin` hands it to the writer.
    new: Option<NewCall>,
    began: Instant,
    findings: Arc<Findings>,
    /// The summary and arguments of a call that types, for the case that the program shows the input.
    if_shown: Option<(String, String)>,
    /// The text that was left out of the arguments, which an error may quote.
    withheld: Vec<String>,
    answer: Option<(Outcome, Value)>,
}

/// What the pipeline finds out while a call runs.
#[derive(Default)]
pub struct Findings {
    /// False for the person's calls, which are not recorded, and with `database.keep_results: false`.
    keeps_text: bool,
    /// The call acts in a shell that the running command has opened, so its paths are not ours.
    is_inside: bool,
    has_command_argument: bool,
    /// The arguments, as they are kept, that name the call's command, file or script.
    subject: JsonObject,
    typed: String,
    secrets: Secrets,
    command_id: OnceLock<String>,
    session: OnceLock<String>,
    starts_command: OnceLock<()>,
    input_shown: OnceLock<()>,
    script: OnceLock<String>,
    diff: OnceLock<String>,
}

impl Recording {
    /// `None` for the person's calls. `is_known`: there is a tool of that name.
    pub fn of(hub: &Hub, caller: &Caller, tool: &str, is_known: bool, given: &JsonObject) -> Option<Self> {
        let Caller::Ai(client) = caller else { return None };
        let keeps_text = hub.config.settings.database.keep_results;
        let sends_input = arguments::sends_input(tool);
        let (kept, withheld) = match sends_input || !is_known || (!keeps_text && arguments::writes_text(tool)) {
            true => arguments::without_text(
                given,
                if sends_input && keeps_text { "not shown by the program" } else { "not kept" },
            ),
            false => (size::bounded_object(given), Vec::new()),
        };
        let subject = ["command", "path", "name"].into_iter();
        let subject = subject.filter_map(|name| Some((name.to_owned(), kept.get(name)?.clone()))).collect();
        let stored = |arguments: JsonObject| (arguments::summary(&arguments), Value::Object(arguments).to_string());
        let text_argument = |name: &str| Some(format!("{:.MAX_NAME_CHARS$}", given.get(name)?.as_str()?));
        let (key, (summary, arguments)) = (CallKey::now(), stored(kept));
        let new = Some(NewCall {
            key,
            client: client.name.to_string(),
            tool: format!("{tool:.MAX_NAME_CHARS$}"),
            session: text_argument("session"),
            summary,
            arguments,
        });
        let findings = Findings {
            keeps_text,
            is_inside: given.get("inside").is_some_and(|inside| *inside == true || *inside == "true"),
            has_command_argument: given.contains_key("command"),
            subject,
            typed: if sends_input && keeps_text { arguments::typed_text(given) } else { String::new() },
            command_id: text_argument("command_id").map(OnceLock::from).unwrap_or_default(),
            secrets: hub.config.secrets.clone(),
            ..Findings::default()
        };
        let if_shown = (sends_input && keeps_text).then(|| stored(size::bounded_object(given)));
        let (hub, began, findings) = (hub.clone(), Instant::now(), Arc::new(findings));
        Some(Self { hub, key, new, began, findings, if_shown, withheld, answer: None })
    }

    /// Hands the row to the writer, so that rows are in the order of their calls.
    pub fn begin(&mut self) {
        if let Some(new) = self.new.take() {
            let session = self.findings.session.get().cloned().or(new.session);
            self.hub.record(Record::BeginCall(NewCall { session, ..new }));
        }
    }

    /// Waits until the writer has dealt with the row's start, so that the call is recorded before it takes effect.
    pub async fn written(&self) {
        // The writer takes messages in order, so an empty query is a barrier. The call runs even if it fails.
        let _ = self.hub.store(|_| Ok(())).await;
    }

    pub fn findings(&self) -> Arc<Findings> {
        self.findings.clone()
    }

    pub fn finish(mut self, Answer { is_error, result }: &Answer) {
        let mut kept = size::bounded(result);
        if let Some(Value::String(error)) = kept.get_mut("error").filter(|_| *is_error) {
            arguments::cut_at_withheld_text(error, &self.withheld);
        }
        for link in ["url", "web_url"] {
            if let Some(Value::String(link)) = kept.get_mut(link) {
                *link = LINK_TOKEN.replace(link, "#token=[not kept]").into_owned();
            }
        }
        self.answer = Some((outcome(*is_error, result, self.findings.starts_command.get().is_some()), kept));
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let (outcome, result) = self.answer.take().unwrap_or((Outcome::Interrupted, Value::Null));
        let findings = &self.findings;
        let field = |name: &str| result[name].as_str().map(str::to_owned);
        self.hub.record(Record::EndCall(CallEnd {
            key: self.key,
            outcome,
            duration_ms: self.began.elapsed().as_millis() as u64,
            command_id: field("command_id").or_else(|| findings.command_id.get().cloned()),
            session: field("session"),
            shown_input: self.if_shown.take().filter(|_| findings.input_shown.get().is_some()),
            script: findings.script.get().cloned(),
            diff: findings.diff.get().cloned(),
            result: (findings.keeps_text && !result.is_null()).then(|| result.to_string()),
        }));
    }
}

fn outcome(is_error: bool, result: &Value, starts_command: bool) -> Outcome {
    if is_error {
        // `wait_for` refuses when its time runs out.
        let ran_out = result["matched"] == false && result["state"] != "EXITED";
        if ran_out { Outcome::TimedOut } else { Outcome::Refused }
    } else if result["status"] == "awaiting_approval" {
        Outcome::AwaitingApproval
    } else if result["timed_out"] == true {
        Outcome::TimedOut
    } else if result["exit_code"].as_i64().is_some_and(|code| code != 0) {
        Outcome::Failed
    } else if starts_command && result["status"] == "running" {
        Outcome::Started
    } else {
        Outcome::Ok
    }
}

/// What things looked like just before a call ran.
pub enum Before {
    Nothing,
    File(FileBefore),
    Screen(EchoCheck),
}

impl Findings {
    /// For the row that tells what became of a call that was answered with `awaiting_approval`.
    pub fn arguments_after_approval(&self) -> JsonObject {
        self.subject.clone().into_iter().chain([("after_approval".to_owned(), true.into())]).collect()
    }

    pub fn note_session(&self, session: Option<&SessionName>) {
        session.into_iter().for_each(|session| drop(self.session.set(session.to_string())));
    }

    /// For results that do not name their command.
    pub fn note_command(&self, id: Option<&CommandId>) {
        id.into_iter().for_each(|id| drop(self.command_id.set(id.to_string())));
    }

    pub fn note_action(&self, action: &Action) {
        if let Action::Run { text, .. } = action {
            self.starts_command.get_or_init(|| ());
            if self.keeps_text && !self.has_command_argument {
                self.script.get_or_init(|| size::bounded_text(&self.secrets.mask(text)));
            }
        }
    }

    pub async fn look_before(&self, action: &Action, hub: &Hub) -> Before {
        let before = match action {
            _ if !self.keeps_text => None,
            Action::WriteFile { path, .. } if !self.is_inside => FileBefore::read(path).await.map(Before::File),
            Action::Type { session, .. } => EchoCheck::start(hub, session).await.map(Before::Screen),
            _ => None,
        };
        before.unwrap_or(Before::Nothing)
    }

    pub async fn look_after(&self, before: Before) {
        match before {
            Before::Nothing => {}
            Before::File(file) => {
                file.diff(self.secrets.clone()).await.into_iter().for_each(|diff| drop(self.diff.set(diff)))
            }
            Before::Screen(check) => {
                if check.was_shown(self.typed.clone()).await {
                    self.input_shown.get_or_init(|| ());
                }
            }
        }
    }
}

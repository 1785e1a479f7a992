//! Puts a client's requests for approval to its user through MCP elicitation, as well as in the page.

use std::{collections::HashSet, convert::Infallible, future::pending, sync::LazyLock, time::Duration};

use regex::{Captures, Regex};
use rmcp::{
    Peer, RoleServer,
    model::{ClientResult, ElicitRequest, ElicitationAction, ServerRequest},
    service::{PeerRequestOptions, RequestContext},
};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::Backend;
use crate::{approvals::Answer, caller::Client, tools::ToolCall};

/// Most calls have ended by then, and cost no look for requests.
const FIRST_LOOK: Duration = Duration::from_millis(100);
/// A client's dialog may cut longer text, and nobody should approve what they cannot see. The page shows it all.
const MAX_MESSAGE_CHARACTERS: usize = 4000;

static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]--[ \t\n]]").expect("the pattern is valid")
});

/// One connection's dialogs.
#[derive(Default)]
pub struct Dialogs {
    /// The waiting requests that have had one. The call that holds the lock looks for all the connection's calls.
    opened: Mutex<HashSet<String>>,
}

impl Dialogs {
    /// Goes on until it is dropped. A dialog that it has opened stays until its request is answered.
    pub async fn open_while_waiting<B: Backend>(
        &self,
        backend: &B,
        client: Client,
        context: &RequestContext<RoleServer>,
    ) -> Infallible {
        let supports_forms =
            context.client_capabilities().and_then(|all| all.elicitation).is_some_and(|modes| modes.supports_form());
        // Over HTTP, whoever has the token for MCP could pose as a client and answer for themselves.
        if supports_forms && !B::IS_HTTP {
            tokio::time::sleep(FIRST_LOOK).await;
            let client = backend.known_as(client).await;
            let (mut opened, mut known) = (self.opened.lock().await, Vec::new());
            while let Some(requests) = requests_after(backend, &client, &known).await {
                known = requests.iter().map(id_of).collect();
                opened.retain(|id| known.contains(id));
                for request in requests.into_iter().filter(|request| opened.insert(id_of(request))) {
                    tokio::spawn(ask(backend.clone(), client.clone(), context.peer.clone(), request));
                }
            }
        }
        pending().await
    }
}

fn id_of(request: &Value) -> String {
    request["id"].as_str().unwrap_or_default().into()
}

async fn call(backend: &impl Backend, tool: &str, arguments: Value) -> Option<Value> {
    let answer =
        backend.call_as_owner(ToolCall { tool: tool.into(), arguments: serde_json::from_value(arguments).ok()? }).await;
    (!answer.is_error).then_some(answer.result)
}

async fn requests_after(backend: &impl Backend, client: &Client, known: &[String]) -> Option<Vec<Value>> {
    let mut result = call(backend, "watch_approvals", json!({ "client_id": client.id, "known": known })).await?;
    serde_json::from_value(result["requests"].take()).ok()
}

async fn ask(backend: impl Backend, client: Client, peer: Peer<RoleServer>, request: Value) -> Option<Value> {
    let (id, message) =
        (id_of(&request), Some(message(&request)).filter(|text| text.chars().count() <= MAX_MESSAGE_CHARACTERS)?);
    let fields = json!({
        "allow": { "type": "boolean", "title": "Allow this once" },
        "note": { "type": "string", "title": "A note for the AI" },
    });
    let form = json!({ "message": message, "requestedSchema": { "type": "object", "properties": fields, "required": ["allow"] } });
    let question = ServerRequest::ElicitRequest(ElicitRequest::new(serde_json::from_value(form).ok()?));
    let mut dialog = peer.send_cancellable_request(question, PeerRequestOptions::no_options()).await.ok()?;
    let answered_elsewhere = async {
        let mut known = vec![id.clone()];
        while known.contains(&id) {
            known = requests_after(&backend, &client, &known).await.iter().flatten().map(id_of).collect();
        }
    };
    let reply = tokio::select! {
        reply = &mut dialog.rx => Some(reply),
        () = answered_elsewhere => None,
    };
    let Some(reply) = reply else {
        return dialog.cancel(Some("it no longer waits".into())).await.ok().and(None);
    };
    let ClientResult::ElicitResult(reply) = reply.ok()?.ok()? else { return None };
    let content = reply.content.unwrap_or_default();
    let allow = match reply.action {
        ElicitationAction::Accept => content["allow"].as_bool()?,
        ElicitationAction::Decline => false,
        // A dialog that was dismissed leaves the request to the page.
        _ => return None,
    };
    call(
        &backend,
        "answer_approval",
        json!(Answer { id, allow, note: content["note"].as_str().map(Into::into), remember: false }),
    )
    .await
}

fn message(request: &Value) -> String {
    let line = |label: &str, value: &Value| value.as_str().map(|text| format!("{label}{text}\n")).unwrap_or_default();
    let place = [("Session: ", "session"), ("Host: ", "host"), ("Shell: ", "shell"), ("Directory: ", "cwd")]
        .map(|(label, field)| line(label, &request[field]));
    let reasons: String =
        request["parts"].as_array().into_iter().flatten().map(|part| line("Why it asks: ", &part["reason"])).collect();
    let tool = request["tool"].as_str().unwrap_or_default();
    let text = format!(
        "Allow this {tool} call?\n{}{reasons}\n{}{}",
        place.concat(),
        line("", &request["text"]),
        line("", &request["diff"])
    );
    INVISIBLE
        .replace_all(text.trim_end_matches('\n'), |found: &Captures| found[0].escape_unicode().to_string())
        .into_owned()
}

//! The tools. Each is a struct of its arguments, whose doc comments are what a model reads.

mod arguments;
mod execute;
mod history;
mod input;
mod one_shot;
mod output;
mod reading;
mod schema;
mod scripts;
mod sessions;
mod terminal;

use std::panic::AssertUnwindSafe;

use futures_util::{FutureExt, future::BoxFuture};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    actors::{Caller, Hub},
    config::ToolSet,
    error::Error,
};

/// A call's largest JSON form: a script of 8 MiB, with room for escapes and for refusing a larger one by name.
pub const MAX_CALL_BYTES: usize = 56 << 20;

/// The tools of powershell-terminal-mcp come first.
const CORE_TOOLS: usize = 16;

static TOOLS: [Entry; 27] = [
    entry::<execute::ExecuteCommand>("execute_command", Effect::Runs),
    entry::<output::GetCommandOutput>("get_command_output", Effect::Reads),
    entry::<input::SendInput>("send_input", Effect::Runs),
    entry::<input::Poll>("poll", Effect::Reads),
    entry::<input::SendInterrupt>("send_interrupt", Effect::Removes),
    entry::<terminal::GetTerminalStatus>("get_terminal_status", Effect::Reads),
    entry::<terminal::RestartSession>("restart_session", Effect::Removes),
    entry::<terminal::OpenTerminal>("open_terminal", Effect::Adds),
    entry::<scripts::SaveScript>("save_script", Effect::Removes),
    entry::<scripts::ListScripts>("list_scripts", Effect::Reads),
    entry::<scripts::RunScript>("run_script", Effect::Runs),
    entry::<history::StartConversation>("start_conversation", Effect::Adds),
    entry::<history::EndConversation>("end_conversation", Effect::Adds),
    entry::<history::ListConversations>("list_conversations", Effect::Reads),
    entry::<history::GetConversationCommands>("get_conversation_commands", Effect::Reads),
    entry::<history::GetCommandHistory>("get_command_history", Effect::Reads),
    entry::<scripts::DeleteScript>("delete_script", Effect::Removes),
    entry::<input::SendKeys>("send_keys", Effect::Runs),
    entry::<reading::ReadTerminal>("read_terminal", Effect::Reads),
    entry::<reading::WaitFor>("wait_for", Effect::Reads),
    entry::<terminal::ResizeTerminal>("resize_terminal", Effect::Adds),
    entry::<sessions::OpenSession>("open_session", Effect::Adds),
    entry::<sessions::ListSessions>("list_sessions", Effect::Reads),
    entry::<sessions::CloseSession>("close_session", Effect::Removes),
    entry::<one_shot::RunCommand>("run_command", Effect::Runs),
    entry::<one_shot::WriteFile>("write_file", Effect::Removes),
    entry::<terminal::ShareTerminal>("share_terminal", Effect::Runs),
];

static PAGE_TOOLS: [Entry; 1] = [entry::<output::GetAiView>("get_ai_view", Effect::Reads)];

trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    type Output: Serialize + JsonSchema;

    fn run(self, hub: &Hub) -> impl Future<Output = Result<Self::Output>> + Send;
}

type Result<T> = std::result::Result<T, Refusal>;

/// The most that a tool does, for its annotations.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    Adds,
    /// May end or overwrite something, on this machine only.
    Removes,
    /// Anything that a shell can do.
    Runs,
}

struct Entry {
    name: &'static str,
    effect: Effect,
    schemas: fn() -> (JsonObject, JsonObject),
    run: for<'a> fn(&'a Hub, JsonObject) -> BoxFuture<'a, Result<Value>>,
}

const fn entry<T: Tool>(name: &'static str, effect: Effect) -> Entry {
    Entry {
        name,
        effect,
        schemas: || (schema::input::<T>(), schema::output::<T::Output>()),
        run: |hub, given| Box::pin(async move { Ok(json!(arguments::parse::<T>(given)?.run(hub).await?)) }),
    }
}

fn offered(set: ToolSet) -> &'static [Entry] {
    if set == ToolSet::Core { &TOOLS[..CORE_TOOLS] } else { &TOOLS }
}

pub fn is_offered(set: ToolSet, name: &str) -> bool {
    offered(set).iter().any(|entry| entry.name == name)
}

pub fn list(set: ToolSet) -> Vec<rmcp::model::Tool> {
    let describe = |&Entry { name, effect, schemas, .. }| {
        let (mut input, output) = schemas();
        let about = input.shift_remove("description").unwrap_or_default().as_str().unwrap_or_default().to_owned();
        let hints = ToolAnnotations::new().read_only(effect == Effect::Reads).open_world(effect == Effect::Runs);
        let hints = if effect == Effect::Reads { hints } else { hints.destructive(effect != Effect::Adds) };
        rmcp::model::Tool::new(name, about, input).with_raw_output_schema(output.into()).with_annotations(hints)
    };
    offered(set).iter().map(describe).collect()
}

/// A tool call, as the page and a joined `mcp` process send it.
#[derive(Clone, Deserialize, Serialize)]
pub struct ToolCall {
    pub tool: String,
    #[serde(default)]
    pub arguments: JsonObject,
    #[serde(default)]
    pub caller: Caller,
}

#[derive(Deserialize, Serialize)]
pub struct Answer {
    pub is_error: bool,
    pub result: Value,
}

impl Answer {
    pub fn refusal(cause: impl Into<Refusal>) -> Self {
        Self { is_error: true, result: cause.into().0 }
    }
}

impl ToolCall {
    /// Always answers, even if the tool panics. Dropping the future cancels the call.
    pub async fn run(self, hub: &Hub) -> Answer {
        let Self { tool, arguments, caller } = self;
        let Some(entry) = TOOLS.iter().chain(&PAGE_TOOLS).find(|entry| entry.name == tool) else {
            return Answer::refusal(anyhow::anyhow!("there is no tool `{tool:.80}`"));
        };
        match AssertUnwindSafe((entry.run)(&hub.for_caller(caller), arguments)).catch_unwind().await {
            Ok(Ok(result)) => Answer { is_error: false, result },
            Ok(Err(refusal)) => Answer::refusal(refusal),
            Err(_) => {
                Answer::refusal(anyhow::anyhow!("`{tool}` met an internal fault; the server's log has the details"))
            }
        }
    }
}

/// The result of a call that could not be carried out: an object with at least `error`.
pub struct Refusal(Value);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(match error {
            Error::Busy(message) => json!({ "error": message, "status": "busy" }),
            Error::Refused(message) => json!({ "error": message }),
        })
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(fault: anyhow::Error) -> Self {
        Error::from(fault).into()
    }
}

/// Runs file work off the thread that serves calls.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> anyhow::Result<T> + Send + 'static) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(anyhow::Error::from)??)
}

//! The tools. Each is a struct of its arguments, whose doc comments are what a model reads.

mod approvals;
mod arguments;
mod execute;
mod files;
mod fit;
mod history;
mod input;
mod inside;
mod leniency;
mod one_shot;
mod output;
mod pipeline;
mod reading;
mod recall;
mod schema;
mod scripts;
mod sessions;
mod terminal;
mod timeline;

use std::{collections::HashMap, panic::AssertUnwindSafe, sync::LazyLock, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use self::inside::InnerTarget;
use self::pipeline::{Action, CallContext, FileChange, InnerShell, Recording, RunDetails};
use crate::{
    actors::Hub,
    caller::Caller,
    config::ToolSet,
    error::Error,
    id::SessionName,
    order::{Kind, Slot},
    platform,
    project::Project,
};

/// A call's largest JSON form: a script of 8 MiB, with room for escapes and for refusing a larger one by name.
pub const MAX_CALL_BYTES: usize = 56 << 20;

/// An error can quote an argument of any length, such as a path. Its cause stands at the end.
const MAX_ERROR_BYTES: usize = 8000;

/// The tools of powershell-terminal-mcp come first.
const CORE_TOOLS: usize = 16;

/// Claude Code hides all other tools behind a search. These see a command through.
const ALWAYS_LOADED: [&str; 6] =
    ["execute_command", "get_command_output", "send_input", "poll", "send_interrupt", "wait_for"];

static TOOLS: [Entry; 29] = [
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
    entry::<files::ReadFile>("read_file", Effect::Reads),
    entry::<files::EditFile>("edit_file", Effect::Removes),
    entry::<files::WriteFile>("write_file", Effect::Removes),
    entry::<terminal::ShareTerminal>("share_terminal", Effect::Runs),
];

static PAGE_TOOLS: &[Entry] = &[
    entry::<timeline::GetAiView>("get_ai_view", Effect::Reads),
    entry::<timeline::GetTimeline>("get_timeline", Effect::Reads),
    entry::<timeline::GetTimelineRow>("get_timeline_row", Effect::Reads),
    entry::<timeline::GetHistoryPage>("get_history_page", Effect::Reads),
    entry::<timeline::GetCommand>("get_command", Effect::Reads),
    entry::<output::GetOutputText>("get_output_text", Effect::Reads),
    entry::<timeline::WaitForChange>("wait_for_change", Effect::Reads),
    entry::<recall::PrepareCommand>("prepare_command", Effect::Reads),
    entry::<timeline::EraseRow>("erase_row", Effect::Removes),
    entry::<approvals::GetApprovals>("get_approvals", Effect::Reads),
    entry::<approvals::SetApprovalMode>("set_approval_mode", Effect::Removes),
    entry::<approvals::ForgetApprovalRule>("forget_approval_rule", Effect::Removes),
    entry::<approvals::WatchApprovals>("watch_approvals", Effect::Reads),
    entry::<crate::approvals::Answer>("answer_approval", Effect::Runs),
];

/// What the [`pipeline`] asks of a tool, in this order. The defaults fit one that only reads.
trait Tool: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    type Output: Serialize + JsonSchema + Send;

    /// Which earlier calls it waits for.
    fn slot(&self) -> Slot {
        Slot::anywhere(Kind::Status)
    }

    /// The call's own time limit, if it names one. It may wait that long for its turn.
    fn time_limit(&self) -> Option<Duration> {
        None
    }

    /// Whether it has another way to run if its turn never comes.
    fn has_fallback(&self) -> bool {
        false
    }

    /// Says what the call would do, and does none of it. It keeps what it looks up, so that `run` does just that.
    fn resolve(&mut self, _call: &CallContext) -> impl Future<Output = Result<Action>> + Send {
        async { Ok(Action::Read) }
    }

    fn run(self, call: &CallContext) -> impl Future<Output = Result<Self::Output>> + Send;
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
    input: fn() -> JsonObject,
    output: fn() -> JsonObject,
    parse: pipeline::Parse,
}

const fn entry<T: Tool>(name: &'static str, effect: Effect) -> Entry {
    Entry { name, effect, input: schema::input::<T>, output: schema::output::<T::Output>, parse: pipeline::parse::<T> }
}

fn offered(set: ToolSet) -> &'static [Entry] {
    if set == ToolSet::Core { &TOOLS[..CORE_TOOLS] } else { &TOOLS }
}

pub fn is_offered(set: ToolSet, name: &str) -> bool {
    offered(set).iter().any(|entry| entry.name == name)
}

/// `system` says which shell runs on which OS. Some clients drop the server's instructions, so a tool says it too.
pub fn list(set: ToolSet, system: &str) -> Vec<rmcp::model::Tool> {
    let describe = |&Entry { name, effect, input, output, .. }| {
        let (mut input, output) = (input(), output());
        let about = input.shift_remove("description").unwrap_or_default().as_str().unwrap_or_default().to_owned();
        let about = if name == "execute_command" { format!("{about} {system}") } else { about };
        let hints = ToolAnnotations::new().read_only(effect == Effect::Reads).open_world(effect == Effect::Runs);
        let hints = if effect == Effect::Reads { hints } else { hints.destructive(effect != Effect::Adds) };
        let tool = rmcp::model::Tool::new(name, about, input);
        let mut tool = tool.with_raw_output_schema(output.into()).with_annotations(hints);
        if ALWAYS_LOADED.contains(&name) {
            tool.meta.get_or_insert_default().insert("anthropic/alwaysLoad".into(), true.into());
        }
        tool
    };
    offered(set).iter().map(describe).collect()
}

/// The schemas of a tool's arguments, by name.
fn properties_of(tool: &str) -> &'static Value {
    static ALL: LazyLock<HashMap<&str, Value>> = LazyLock::new(|| {
        TOOLS.iter().map(|entry| (entry.name, (entry.input)().remove("properties").unwrap_or_default())).collect()
    });
    ALL.get(tool).unwrap_or(&Value::Null)
}

#[derive(Clone, Deserialize, Serialize)]
pub struct ToolCall {
    pub tool: String,
    #[serde(default)]
    pub arguments: JsonObject,
}

/// The body of `POST /call`, from the page or a joined `mcp` process.
#[derive(Deserialize, Serialize)]
pub struct PostedCall {
    #[serde(flatten)]
    pub call: ToolCall,
    /// Release 0.1.0 of `mcp` and of `serve` know the AI's calls only by this. It can give up rights, never add any.
    pub caller: Option<String>,
    /// It chooses a shell and its environment unasked, so it counts only with the owner's token.
    pub project: Option<Project>,
}

impl PostedCall {
    pub const AI: &str = "ai";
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
    /// From a model, which may write a number as text and add arguments from habit.
    pub fn lenient(tool: String, mut arguments: JsonObject) -> Self {
        leniency::normalise(&mut arguments, properties_of(&tool));
        Self { tool, arguments }
    }

    /// Names the caller's own main session where the call means `main`.
    fn with_main(mut self, main: &SessionName) -> Self {
        let is_for_all = self.arguments.get("all") == Some(&Value::Bool(true)) && self.tool == "close_session";
        let means_main = self.arguments.get("session").is_none_or(|name| name.is_null() || name == "main");
        if !main.is_main() && means_main && !is_for_all && properties_of(&self.tool)["session"].is_object() {
            self.arguments.insert("session".into(), main.as_str().into());
        }
        self
    }

    /// The call has its place in the order when this returns. Dropping the future cancels it.
    ///
    /// It always answers, even if the tool panics.
    pub fn run(self, hub: &Hub, caller: Caller) -> impl Future<Output = Answer> + Send + use<> {
        let Self { tool, arguments } = self.with_main(&hub.main());
        let hub = &match &caller {
            Caller::Ai(client) => hub.for_client(client.clone()),
            Caller::Person => hub.clone(),
        };
        let fit = fit::Fit::of(hub.client.limits(), &tool, &arguments);
        let entry = TOOLS.iter().chain(PAGE_TOOLS).find(|entry| entry.name == tool);
        let masked = pipeline::mask_arguments(&arguments, &hub.config.secrets);
        let mut recording = Recording::of(hub, &caller, &tool, entry.is_some(), &masked);
        drop(masked);
        let findings = recording.as_ref().map(Recording::findings).unwrap_or_default();
        let started = entry.map(|entry| pipeline::start(hub.clone(), caller, entry, arguments, findings));
        recording.iter_mut().for_each(Recording::begin);
        async move {
            let Some(recording) = recording else { return answer(&tool, started, fit).await };
            // A command waits for its own row in the history, which the writer gets after this one.
            let waits_by_itself = tool == "execute_command";
            if !waits_by_itself {
                recording.written().await;
            }
            let answer = answer(&tool, started, fit).await;
            // A refused one has not waited, and a stream of those would outrun the writer.
            if waits_by_itself && answer.is_error {
                recording.written().await;
            }
            recording.finish(&answer);
            answer
        }
    }
}

async fn answer(tool: &str, started: Option<BoxFuture<'static, Result<Value>>>, fit: Option<fit::Fit>) -> Answer {
    let Some(started) = started else { return Answer::refusal(anyhow::anyhow!("there is no tool `{tool:.80}`")) };
    let mut answer = match AssertUnwindSafe(started).catch_unwind().await {
        Ok(Ok(result)) => Answer { is_error: false, result },
        Ok(Err(refusal)) => Answer::refusal(refusal),
        Err(_) => Answer::refusal(anyhow::anyhow!("`{tool}` met an internal fault; the server's log has the details")),
    };
    fit.inspect(|fit| fit.apply(&mut answer.result));
    answer
}

/// The result of a call that could not be carried out: an object with at least `error`.
pub struct Refusal(Value);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(match error {
            Error::Busy(message) => json!({ "error": message, "status": "busy" }),
            Error::Refused(message) => json!({ "error": fit::without_middle(&message, MAX_ERROR_BYTES, "") }),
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
    Ok(platform::run_blocking(work).await.map_err(anyhow::Error::from)??)
}

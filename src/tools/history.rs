//! Past commands, and the conversations that group them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, CallContext, Kind, Result, Slot, Tool};
use crate::store::{Conversation, HistoryQuery, HistoryRow};

const CONVERSATIONS: i64 = 20;
const HISTORY_ROWS: i64 = 50;
const CONVERSATION_ROWS: i64 = 200;

/// Group the commands that follow under a label in the history. Optional: every command is recorded anyway.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StartConversation {
    label: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Begun {
    conversation_id: i64,
}

impl Tool for StartConversation {
    type Output = Begun;

    fn slot(&self) -> Slot {
        Slot::anywhere(Kind::Store)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        Ok(Action::Manage)
    }

    async fn run(self, call: &CallContext) -> Result<Begun> {
        let client = call.hub.client.id.clone();
        let label = self.label.map(|label| call.hub.config.secrets.mask(&label).into_owned());
        Ok(Begun {
            conversation_id: call.hub.store(move |store| store.start_conversation(&client, label.as_deref())).await?,
        })
    }
}

/// End a conversation: by default the current one, as completed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EndConversation {
    conversation_id: Option<i64>,
    status: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Ended {
    ended: i64,
}

impl Tool for EndConversation {
    type Output = Ended;

    fn slot(&self) -> Slot {
        Slot::anywhere(Kind::Store)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        Ok(Action::Manage)
    }

    async fn run(self, call: &CallContext) -> Result<Ended> {
        let status = call.hub.config.secrets.mask(self.status.as_deref().unwrap_or("completed")).into_owned();
        let client = call.hub.client.id.clone();
        Ok(Ended {
            ended: call.hub.store(move |store| store.end_conversation(&client, self.conversation_id, &status)).await?,
        })
    }
}

/// List conversations (the groups that start_conversation makes), newest first: 20 unless limit is given.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListConversations {
    limit: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Conversations {
    conversations: Vec<Conversation>,
}

impl Tool for ListConversations {
    type Output = Conversations;

    async fn run(self, call: &CallContext) -> Result<Conversations> {
        Ok(Conversations {
            conversations: call.hub.read(move |store| store.conversations(self.limit.unwrap_or(CONVERSATIONS))).await?,
        })
    }
}

/// List a conversation's commands in order, 200 at a time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetConversationCommands {
    conversation_id: i64,
    #[serde(default)]
    offset: i64,
    limit: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct CommandsPage {
    commands: Vec<HistoryRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
}

impl Tool for GetConversationCommands {
    type Output = CommandsPage;

    async fn run(self, call: &CallContext) -> Result<CommandsPage> {
        let Self { conversation_id, offset, limit } = self;
        let limit = limit.unwrap_or(CONVERSATION_ROWS);
        let notice = held_rows_notice(call).await?;
        let page = call.hub.read(move |store| store.conversation_commands(conversation_id, offset, limit));
        let (commands, next_offset) = page.await?;
        Ok(CommandsPage { commands, next_offset, notice })
    }
}

/// Search past commands, yours and the user's, across restarts. Gives the latest 50 that match, oldest first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetCommandHistory {
    /// Such as 2026-03-04, or with a time
    from_date: Option<String>,
    /// Inclusive
    to_date: Option<String>,
    /// Plain text within the command
    query: Option<String>,
    #[serde(default)]
    failed_only: bool,
    limit: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Commands {
    commands: Vec<HistoryRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
}

impl Tool for GetCommandHistory {
    type Output = Commands;

    async fn run(self, call: &CallContext) -> Result<Commands> {
        let (from, to, text) = (self.from_date.as_deref(), self.to_date.as_deref(), self.query.as_deref());
        let query = HistoryQuery::parse(from, to, text, self.failed_only, self.limit.unwrap_or(HISTORY_ROWS))?;
        let notice = held_rows_notice(call).await?;
        Ok(Commands { commands: call.hub.read(move |store| store.history(&query)).await?, notice })
    }
}

async fn held_rows_notice(call: &CallContext) -> Result<Option<&'static str>> {
    let is_written = call.hub.store(|store| Ok(store.write_pending())).await?;
    Ok((!is_written).then_some("The latest commands may be missing, since the history cannot be written just now."))
}

//! What a session says about itself, to tabs and to the AI.

use std::time::Instant;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::Role;
use crate::{
    command::{Holder, State},
    id::{CommandId, SessionName},
    keyboard::KeysStatus,
    platform::ProcessStats,
    shell::InnerIdentity,
    store::Author,
};

/// The page's status line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub brief: SessionSummary,
    pub cwd: String,
    pub holder: Holder,
    pub running: Option<RunningCommand>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inside: Option<InsideStatus>,
    #[serde(flatten)]
    pub keys: Option<KeysStatus>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
}

/// The innermost shell, if the running command has opened one and it has hooks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InsideStatus {
    #[serde(flatten)]
    pub identity: InnerIdentity,
    pub cwd: String,
}

/// A session in the page's strip.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SessionSummary {
    pub session: SessionName,
    pub shell: &'static str,
    pub alive: bool,
    pub state: State,
    pub hidden_input: bool,
}

/// A summary, with what only the web terminal knows of the session.
#[derive(Serialize)]
pub struct ListedSession {
    #[serde(flatten)]
    pub summary: SessionSummary,
    /// What its share link allows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<Role>,
    /// The guests' tabs that are connected.
    pub guests: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunningCommand {
    pub command_id: CommandId,
    pub source: Author,
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(rename = "elapsed_ms", serialize_with = "elapsed_ms")]
    pub started_at: Instant,
}

fn elapsed_ms<S: Serializer>(since: &Instant, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_u64(since.elapsed().as_millis() as u64)
}

/// A command in the page's margin.
#[derive(Clone, Debug, Serialize)]
pub struct CommandNote {
    pub command_id: CommandId,
    pub source: Author,
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    pub running: bool,
    pub exit_code: Option<i32>,
    pub duration_ms: Option<u64>,
}

impl From<RunningCommand> for CommandNote {
    fn from(RunningCommand { command_id, source, command, host, .. }: RunningCommand) -> Self {
        Self { command_id, source, command, host, running: true, exit_code: None, duration_ms: None }
    }
}

/// A row of `list_sessions`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SessionRow {
    pub session: SessionName,
    pub shell: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    pub cwd: String,
    pub state: State,
    pub busy: bool,
    pub created_at: String,
    pub idle_s: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processes: Option<Vec<ProcessStats>>,
    #[serde(skip)]
    pub alive: bool,
    #[serde(skip)]
    pub holder: Holder,
}

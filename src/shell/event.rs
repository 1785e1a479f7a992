//! What the tracker tells the rest of the server.

use std::{ffi::OsStr, fmt, path::PathBuf, sync::Arc};

use bytes::Bytes;
use serde::Serialize;

use super::{InBand, StateChange};
use crate::{
    id::{CommandId, Serial},
    platform::Env,
    terminal::Text,
};

/// The hooks report aliases and functions as if they were this variable.
const DEFINITIONS_VARIABLE: &str = "__pt_definitions";

/// The exit code after Ctrl+C.
pub const INTERRUPTED: i32 = 130;

/// In a strict order: every start has one end, and every submitted command is started or withdrawn.
#[derive(Clone, Debug)]
pub enum ShellEvent {
    /// What was printed since the last command came from the profile or from prompt hooks.
    PromptStarts,
    Ready,
    /// The command will never run.
    Withdrawn(CommandId),
    /// It was too late to withdraw the command, and its start will follow.
    Taken(CommandId),
    AiStarted(CommandId),
    PersonStarted(CommandId, String),
    /// The next statement of a block that the person entered at once.
    PersonContinued(String),
    Warning(String),
    /// The code is unknown where the shell has no way to tell it.
    Ended(Option<i32>),
    StateChanged(StateChange),
    /// For the AI.
    Notice(String),
    /// For the person: why their text was not put on the command line.
    DraftRefused(String),
    /// `None` once it is answered.
    Asking(Option<Question>),
    /// Text for the screen, in place of what was hidden.
    Show(Text),
    /// The probe has found a shell, and its hooks are on their way.
    ProbeAnswered,
    NotEntered(String),
    /// The innermost shell that has hooks, if there is one inside the session's own.
    InnerChanged(Option<InnerState>),
    /// A command was typed into an inner shell, which went away or was interrupted before it reported the start.
    Unconfirmed(CommandId),
    /// In place of its end: the inner shell has gone.
    InnerCommandLost,
    /// The running command has sent a file's bytes.
    File(Bytes),
}

/// A shell that the running command has opened. The names are its own word.
#[derive(Clone, Serialize)]
pub struct InnerIdentity {
    #[serde(skip)]
    pub level: Serial,
    #[serde(skip)]
    pub dialect: &'static dyn InBand,
    pub shell: String,
    pub host: String,
    pub user: String,
    /// Not a path, since it means nothing on this machine.
    #[serde(skip)]
    pub cwd: String,
}

impl PartialEq for InnerIdentity {
    fn eq(&self, other: &Self) -> bool {
        (self.level, &self.host, &self.cwd) == (other.level, &other.host, &other.cwd)
    }
}

impl fmt::Debug for InnerIdentity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} of {}@{}", self.shell, self.user, self.host)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct InnerState {
    pub identity: InnerIdentity,
    /// It can take a command.
    pub is_free: bool,
    /// Its prompt has shown since the last command.
    pub at_prompt: bool,
    /// Something has been printed since its prompt, so it needs a probe first.
    pub may_be_gone: bool,
}

impl InnerState {
    /// Its command has ended, and its prompt has not shown yet.
    pub fn is_before_prompt(&self) -> bool {
        self.is_free && !self.at_prompt
    }
}

/// A `Read-Host` that waits.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub hidden: bool,
}

/// Where a shell stands.
#[derive(Clone, Debug, Default)]
pub struct WorkingState {
    pub cwd: PathBuf,
    pub env: Env,
    /// The shell's aliases and functions, a line for each, if it has reported them.
    pub definitions: Option<Arc<str>>,
}

impl WorkingState {
    pub fn apply(&mut self, change: StateChange) {
        self.cwd = change.cwd;
        let Some(mut env) = change.env else { return };
        let definitions = env.remove(OsStr::new(DEFINITIONS_VARIABLE));
        // Definitions can come alone.
        if definitions.is_none() || !env.is_empty() {
            self.env = env;
        }
        if let Some(definitions) = definitions {
            self.definitions = Some(definitions.to_string_lossy().into());
        }
    }
}

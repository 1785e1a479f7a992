//! What the tracker tells the rest of the server.

use std::{ffi::OsStr, path::PathBuf, sync::Arc};

use super::StateChange;
use crate::{id::CommandId, platform::Env};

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

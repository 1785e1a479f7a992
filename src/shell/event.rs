//! What the hooks tell the server.

use std::path::PathBuf;

use crate::{id::CommandId, platform::Env};

/// The exit code after Ctrl+C.
pub const INTERRUPTED: i32 = 130;

/// What the marks mean, in a strict order: every start has one end.
#[derive(Clone, Debug)]
pub enum ShellEvent {
    Ready,
    AiStarted(CommandId),
    PersonStarted(CommandId, String),
    /// The code is unknown where the shell has no way to tell it.
    Ended(Option<i32>),
    Moved(WorkingState),
    Notice(String),
    /// `None` once it is answered.
    Asking(Option<Question>),
}

/// A `Read-Host` that waits.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub hidden: bool,
}

/// Where a shell stands after a command.
#[derive(Clone, Debug, Default)]
pub struct WorkingState {
    pub cwd: PathBuf,
    pub env: Env,
}

impl WorkingState {
    /// A note holds the directory, then the environment, parted by NUL or else by line.
    pub(super) fn from_note(text: &str) -> Option<Self> {
        let mut fields = text.split(if text.contains('\0') { "\0" } else { "\r\n" });
        let cwd = fields.next().filter(|cwd| !cwd.is_empty())?.into();
        let pairs = fields.filter_map(|field| field.split_once('=')).filter(|(name, _)| !name.is_empty());
        Some(Self { cwd, env: pairs.map(|(name, value)| (name.into(), value.into())).collect() })
    }
}

//! What the machine asks its actor to do.

use std::time::Duration;

use bytes::Bytes;
use regex::Regex;

use crate::{
    command::{CallId, Input, Request, State},
    error::Error,
    id::CommandId,
    shell::InnerIdentity,
    store::Author,
};

pub enum Effect {
    /// Start a shell, ending the one there is.
    Spawn,
    /// Put the command in the history, and answer with `recorded`.
    Record(CommandId, Request),
    Submit(CommandId, Request),
    /// Send the waking keys again.
    WakeAgain,
    /// Ask for the submitted command back, and answer with `withdrawn` or `taken`.
    Withdraw,
    /// Load the hooks into the shell whose prompt is showing.
    Enter {
        only_if_own: bool,
    },
    StopEntering,
    /// Let the AI type although no command runs in the innermost shell.
    AllowAnswer,
    /// Undo the person's Ctrl+S, which would keep the prompt from showing.
    Resume,
    /// A recorded command will not run after all.
    Abandon(CommandId),
    Type(Input),
    Interrupt,
    /// Probe the process and the screen, and answer with `looked`.
    Look,
    /// Output from here on is this command's.
    Started(Started),
    /// `cut_off`: a restart, or the loss of its shell, ended it. `unwatched`: it was the AI's, and no call will tell of its end.
    Ended {
        outcome: Outcome,
        cut_off: bool,
        unwatched: bool,
    },
    /// Answer with `matched` when the output does.
    Watch(Watch),
    Unwatch(CallId),
    Answer {
        call: CallId,
        take: Take,
        outcome: Outcome,
    },
    Refuse(CallId, Error),
    Notice(String),
}

pub struct Watch {
    /// When its call gives up.
    pub deadline: std::time::Instant,
    pub call: CallId,
    pub pattern: Regex,
    pub take: Take,
    /// `None` for the command that starts next.
    pub command: Option<CommandId>,
}

#[derive(Clone)]
pub struct Started {
    pub id: CommandId,
    pub source: Author,
    pub request: Request,
    /// Of the inner shell that it runs in.
    pub host: Option<String>,
}

/// What of the output an answer carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Take {
    /// All since the last result.
    Output,
    /// The next matching line, with this many around it.
    Match(usize),
    Nothing,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub id: Option<CommandId>,
    pub state: State,
    pub exit_code: Option<i32>,
    pub duration: Option<Duration>,
    pub hidden_input: bool,
    /// A part of the command failed, although its exit code is 0.
    pub warning: Option<String>,
    /// The inner shell that it runs in.
    pub inside: Option<InnerIdentity>,
    /// For a file tool's command: what it has sent, if anything.
    pub file: Option<Option<Bytes>>,
    /// The screen matched the call's pattern, whatever the output did.
    pub matched: bool,
}

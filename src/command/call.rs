//! What the AI can ask of a session.

use std::{sync::Arc, time::Duration};

use anyhow::ensure;
use regex::Regex;

use crate::{
    caller::ClientId,
    id::{CommandId, Serial},
    shell::{INTERRUPTED, ScriptCall},
    terminal::{Key, View},
};

const MAX_COMMAND_BYTES: usize = 1 << 20;

pub type CallId = Serial;

pub enum Call {
    Execute(Request, Wait),
    Type(Input, Wait),
    Poll(Wait),
    /// Waits for a line that matches, and takes no output.
    Seek {
        pattern: Regex,
        context: usize,
        limit: Duration,
    },
    Interrupt,
    /// Waits until the shell that the running command has opened can take commands, and gives it as `inside`. If the
    /// person opened it, that needs their `consent` to their command's id; without it, the answer has only that id.
    Enter {
        consent: Option<CommandId>,
    },
    /// Waits until the shell shows its prompt, starting one if there is none.
    Start,
    /// Waits a moment for the prompt that follows a command, by which the hooks have told all that it changed.
    Settle,
    Restart,
}

#[derive(Clone)]
pub struct Request {
    pub command: Arc<str>,
    pub script: Option<Arc<ScriptCall>>,
    pub max_output_bytes: Option<usize>,
    /// If it fails, it is sent again after this long, and nothing else may run in between.
    pub retry_after: Option<Duration>,
    pub is_retry: bool,
    pub on_start: Option<StartSignal>,
    /// Whose command it is. The session fills this in.
    pub client: ClientId,
    /// It runs in a session of its own, as a server does.
    pub is_background: bool,
    pub inside: Option<Inside>,
}

/// Where a command runs, if not in the session's own shell.
#[derive(Clone)]
pub struct Inside {
    pub level: Serial,
    /// What that shell runs. For a script or a file, the request's `command` only names it.
    pub text: Arc<str>,
    /// A file tool sent it, and would not pass on any news in its result.
    pub is_transfer: bool,
}

/// Tells whoever sent a command that the shell has begun it.
#[derive(Clone)]
pub struct StartSignal(Arc<dyn Fn() + Send + Sync>);

impl StartSignal {
    pub fn new(send: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(send))
    }

    pub fn send(&self) {
        (self.0)();
    }
}

impl Request {
    pub fn new(command: &str) -> Self {
        Self {
            command: command.into(),
            script: None,
            max_output_bytes: None,
            retry_after: None,
            is_retry: false,
            on_start: None,
            client: ClientId::default(),
            is_background: false,
            inside: None,
        }
    }

    /// For text from outside.
    pub fn checked(command: &str) -> anyhow::Result<Self> {
        ensure!(
            command.len() <= MAX_COMMAND_BYTES,
            "`command` is over the limit of 1 MiB; use write_file or save_script"
        );
        ensure!(!command.contains('\0'), "`command` holds a NUL character, which no shell can take");
        Ok(Self::new(command.trim_start_matches('\u{feff}')))
    }
}

/// Only a failure is tried again, and not one that Ctrl+C made.
pub fn calls_for_retry(exit_code: Option<i32>) -> bool {
    exit_code.is_some_and(|code| code != 0 && code != INTERRUPTED)
}

/// Besides these, the command's exit and its asking for input end every wait.
#[derive(Clone, Debug)]
pub struct Wait {
    pub limit: Duration,
    /// This much silence ends it. Later calls inherit it from the call that started the command.
    pub idle: Option<Duration>,
    pub expect: Option<Regex>,
}

impl Wait {
    pub fn up_to(limit: Duration) -> Self {
        Self { limit, idle: None, expect: None }
    }
}

/// Not `Debug`: it may hold a password.
#[derive(Clone)]
pub enum Input {
    Text { text: String, enter: bool },
    Keys(Vec<Key>),
}

impl Input {
    /// What a program that echoes would show of it, with `\r` for Enter.
    pub fn echo(&self) -> String {
        match self {
            Self::Text { text, enter } => text.clone() + if *enter { "\r" } else { "" },
            Self::Keys(keys) => keys.iter().filter_map(Key::text).collect(),
        }
    }

    pub fn ends_a_line(&self) -> bool {
        self.echo().contains(['\r', '\n'])
    }

    /// The bytes to type. A console takes a key's sequence for a key only if it comes in a write of its own.
    pub fn writes(&self, view: &View) -> Vec<Vec<u8>> {
        match self {
            Self::Keys(keys) => keys.iter().map(|key| key.bytes(view.application_cursor)).collect(),
            Self::Text { text, enter } => {
                let keys = text.replace("\r\n", "\r").replace('\n', "\r");
                // As a paste, a block keeps its tabs and indentation in a line editor.
                let is_block = keys.trim_end().contains(['\r', '\t'])
                    && !keys.contains(|key: char| key.is_control() && !key.is_whitespace());
                let pasted = is_block && *enter && view.bracketed_paste && view.screen.is_none();
                let keys = if pasted { format!("\x1b[200~{keys}\x1b[201~") } else { keys };
                vec![(keys + if *enter { "\r" } else { "" }).into_bytes()]
            }
        }
    }
}

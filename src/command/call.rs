//! What the AI can ask of a session.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use regex::Regex;

use crate::{shell::ScriptCall, terminal::Key};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallId(u64);

impl CallId {
    pub fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

pub enum Call {
    Execute(Request, Wait),
    Type(Input, Wait),
    Poll(Wait),
    /// Waits for a line that matches, and takes no output.
    Seek { pattern: Regex, context: usize, limit: Duration },
    Interrupt,
    /// Waits until the shell shows its prompt, starting one if there is none.
    Start,
    Restart,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub command: Arc<str>,
    pub script: Option<Arc<ScriptCall>>,
    pub max_output_bytes: Option<usize>,
}

impl Request {
    pub fn new(command: &str) -> Self {
        Self { command: command.into(), script: None, max_output_bytes: None }
    }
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

//! What a call would do, whichever tool asks for it. The stages after `resolve` look at this, and not at the tools.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use crate::{actors::Role, id::SessionName, shell::Shell};

pub enum Action {
    /// Changes nothing.
    Read,
    /// Reads a file by typing into an inner shell.
    ReadInside {
        path: PathBuf,
    },
    /// Changes only the server's own things: saved scripts, conversations, the owner's browser tab.
    Manage,
    /// Runs a command, or a script's text. With no session it runs in a fresh process.
    Run {
        session: Option<SessionName>,
        shell: Shell,
        text: Arc<str>,
        details: RunDetails,
    },
    /// Types into the session's running program.
    Type {
        session: SessionName,
        text: String,
        /// The text is names of keys, parted by spaces.
        /// For keys that `text` gives by name: the characters that they type.
        spelled: Option<String>,
    },
    WriteFile {
        path: PathBuf,
        change: FileChange,
    },
    /// Starts a shell, with the program and the variables that the call names.
    OpenSession {
        shell: Option<Shell>,
        cwd: PathBuf,
        variables: BTreeMap<String, String>,
    },
    /// Interrupts, resizes, restarts or closes a session, or with `None` all of them.
    Control {
        session: Option<SessionName>,
    },
    /// Makes a link for a guest, or with `None` revokes it.
    Share {
        role: Option<Role>,
    },
}

#[derive(Clone)]
pub enum FileChange {
    Replace(Arc<str>),
    Append(Arc<str>),
    Edit { old: Arc<str>, new: Arc<str>, all: bool },
}

#[derive(Default)]
pub struct RunDetails {
    /// A fresh process's directory.
    pub cwd: Option<PathBuf>,
    /// The call chose the shell's program.
    pub names_shell: bool,
    /// It may run in a shell that starts for it, without the session's aliases and functions.
    pub in_new_shell: bool,
    pub script_arguments: Vec<String>,
}

//! What a call would do, whichever tool asks for it. The stages after `resolve` look at this, and not at the tools.

use std::{path::PathBuf, sync::Arc};

use crate::{actors::Role, id::SessionName, shell::Shell};

#[expect(dead_code)]
pub enum Action {
    /// Changes nothing.
    Read,
    /// Changes only the server's own things: saved scripts, conversations, the owner's browser tab.
    Manage,
    /// Runs a command, or a script's text. With no session it runs in a fresh process.
    Run {
        session: Option<SessionName>,
        shell: Shell,
        text: Arc<str>,
    },
    /// Types into the session's running program.
    Type {
        session: SessionName,
        text: String,
    },
    WriteFile {
        path: PathBuf,
    },
    /// Starts a shell. `is_custom`: the call names the program or adds variables.
    OpenSession {
        is_custom: bool,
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

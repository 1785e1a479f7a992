//! The actors, and the handles through which the rest of the program talks to them.
//!
//! Output takes one ordered path, so a result never overtakes its own last lines:
//! reader thread → `PtySession` → `ReplayBuffer` → `Interactive` → `Filter` → `DbWriter`.
//! The first four share their session's thread. `WsClient` is in `web`, beside the socket.

mod chain;
mod db_writer;
mod filter;
mod hub;
mod interactive;
mod mcp;
mod one_shot;
mod pty_session;
mod replay_buffer;
mod session;
mod session_config;
mod spares;
mod status;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod web_terminal;

pub use self::{
    db_writer::Record,
    hub::{Hub, HubGuard},
    mcp::{SessionOptions, Turn},
    one_shot::OneShot,
    replay_buffer::{CloseCause, Delivery, FromTab, Role, TabLink},
    session::{Session, mailbox},
    session_config::{Console, Variables},
    status::{ListedSession, SessionRow, SessionSummary},
    web_terminal::{CountTabs, IsPaused, SessionsChanged, Share, Show, Site},
};

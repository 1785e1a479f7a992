//! The actors, and the handles through which the rest of the program talks to them.
//!
//! Output takes one ordered path, so a result never overtakes its own last lines:
//! reader thread → `PtySession` → `ReplayBuffer` → `Interactive` → `Filter` → `DbWriter`.
//! The first four share their session's thread. `WsClient` is in `web`, beside the socket.

mod blueprint;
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
mod status;
#[cfg(all(test, target_os = "linux"))]
mod tests;

pub use self::{
    blueprint::{Console, Variables},
    hub::{Caller, Hub, Keeper},
    mcp::{Admission, Denial, Opening, Site},
    one_shot::OneShot,
    replay_buffer::{Delivery, FromTab, Role, TabLink},
    session::Session,
    status::SessionRow,
};

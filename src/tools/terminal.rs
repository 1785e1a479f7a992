//! A terminal itself: its status, size, tabs and share link.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, Tool};
use crate::{
    actors::{Caller, Hub, Role},
    command::{Call, State},
    id::SessionName,
    terminal::Size,
};

/// Whether the shell is alive and busy, its directory, and the address at which the user can watch it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetTerminalStatus {
    #[serde(default)]
    session: SessionName,
}

#[derive(Serialize, JsonSchema)]
pub struct TerminalStatus {
    alive: bool,
    web_url: String,
    shell: &'static str,
    cwd: String,
    state: State,
    tabs: usize,
}

impl Tool for GetTerminalStatus {
    type Output = TerminalStatus;

    async fn run(self, hub: &Hub) -> Result<TerminalStatus> {
        let (alive, shell, cwd, state) = match hub.session_if_open(&self.session).await? {
            Some(session) => {
                let row = session.describe().await?;
                (row.alive, row.shell, row.cwd, row.state)
            }
            None => (
                false,
                hub.shell()?.name(),
                hub.config.start_directory()?.to_string_lossy().into_owned(),
                State::Exited,
            ),
        };
        let web_url = hub.site().await?.url(&self.session);
        Ok(TerminalStatus { alive, web_url, shell, cwd, state, tabs: hub.tabs(self.session).await? })
    }
}

/// Replace the shell with a fresh one in the same directory. Ends whatever runs in it, and clears its variables.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RestartSession {
    #[serde(default)]
    session: SessionName,
}

#[derive(Serialize, JsonSchema)]
pub struct Restarted {
    restarted: bool,
}

impl Tool for RestartSession {
    type Output = Restarted;

    async fn run(self, hub: &Hub) -> Result<Restarted> {
        let session = hub.session(self.session).await?;
        if hub.caller == Caller::Page {
            session.hand_back();
        }
        hub.show_once(&session.name);
        session.call(Call::Restart).await?;
        Ok(Restarted { restarted: true })
    }
}

/// Open the terminal in the user's browser, where they can watch and type.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenTerminal {
    #[serde(default)]
    session: SessionName,
}

#[derive(Serialize, JsonSchema)]
pub struct Opened {
    opened: bool,
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Tool for OpenTerminal {
    type Output = Opened;

    async fn run(self, hub: &Hub) -> Result<Opened> {
        let name = hub.session(self.session).await?.name;
        let (site, notice) = hub.open_tab(name.clone()).await?;
        Ok(Opened { opened: notice.is_none(), url: site.url(&name), notice })
    }
}

/// Set the terminal's size, such as for wider tables.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResizeTerminal {
    cols: i64,
    rows: i64,
    #[serde(default)]
    session: SessionName,
}

#[derive(Serialize, JsonSchema)]
pub struct Resized {
    cols: u16,
    rows: u16,
}

impl Tool for ResizeTerminal {
    type Output = Resized;

    async fn run(self, hub: &Hub) -> Result<Resized> {
        let size = Size::new(self.cols, self.rows)?;
        hub.session(self.session).await?.resize(size).await?;
        Ok(Resized { cols: size.cols, rows: size.rows })
    }
}

/// Make a link to one session for a guest, only when the user asks. control lets them run anything as the user. Each
/// call revokes the earlier link.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShareTerminal {
    access: Access,
    #[serde(default)]
    session: SessionName,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Access {
    Control,
    View,
    Off,
}

#[derive(Serialize, JsonSchema)]
pub struct Shared {
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
}

impl Tool for ShareTerminal {
    type Output = Shared;

    async fn run(self, hub: &Hub) -> Result<Shared> {
        let role = match self.access {
            Access::Control => Some(Role::Control),
            Access::View => Some(Role::View),
            Access::Off => None,
        };
        Ok(Shared { url: hub.share(hub.session(self.session).await?, role).await? })
    }
}

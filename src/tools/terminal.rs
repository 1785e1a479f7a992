//! A terminal itself: its status, size, tabs and share link.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, CallContext, Kind, Result, Slot, Tool};
use crate::{
    actors::Role,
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

    fn slot(&self) -> Slot {
        Slot::of(Kind::Status, &self.session)
    }

    async fn run(self, call: &CallContext) -> Result<TerminalStatus> {
        let (alive, shell, cwd, state) = match call.hub.session_if_open(&self.session).await? {
            Some(session) => {
                let row = session.describe().await?;
                (row.alive, row.shell, row.cwd, row.state)
            }
            None => (
                false,
                call.hub.shell()?.name(),
                call.hub.config.start_directory()?.to_string_lossy().into_owned(),
                State::Exited,
            ),
        };
        let web_url = call.hub.site().await?.url(&self.session);
        Ok(TerminalStatus { alive, web_url, shell, cwd, state, tabs: call.hub.tabs(self.session).await? })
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
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Tool for RestartSession {
    type Output = Restarted;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Reset, &self.session)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        Ok(Action::Control { session: Some(self.session.clone()) })
    }

    async fn run(self, call: &CallContext) -> Result<Restarted> {
        let session = call.hub.session(self.session).await?;
        if !call.caller.is_ai() {
            session.hand_back();
        }
        call.hub.show_once(&session.name);
        let notice = call.cut_short_earlier_calls().await?;
        session.call(Call::Restart).await?;
        Ok(Restarted { restarted: true, notice })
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

    fn slot(&self) -> Slot {
        Slot::of(Kind::Status, &self.session)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        Ok(Action::Manage)
    }

    async fn run(self, call: &CallContext) -> Result<Opened> {
        let name = call.hub.session(self.session).await?.name;
        let (site, notice) = call.hub.open_tab(name.clone()).await?;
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

    fn slot(&self) -> Slot {
        Slot::of(Kind::Input, &self.session)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        Ok(Action::Control { session: Some(self.session.clone()) })
    }

    async fn run(self, call: &CallContext) -> Result<Resized> {
        let size = Size::new(self.cols, self.rows)?;
        call.hub.session(self.session).await?.resize(size).await?;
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

impl Access {
    fn role(&self) -> Option<Role> {
        match self {
            Self::Control => Some(Role::Control),
            Self::View => Some(Role::View),
            Self::Off => None,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Shared {
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
}

impl Tool for ShareTerminal {
    type Output = Shared;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Input, &self.session)
    }

    async fn resolve(&mut self, _: &CallContext) -> Result<Action> {
        Ok(Action::Share { role: self.access.role() })
    }

    async fn run(self, call: &CallContext) -> Result<Shared> {
        Ok(Shared { url: call.hub.share(call.hub.session(self.session).await?, self.access.role()).await? })
    }
}

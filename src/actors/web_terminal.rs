//! What the tools and the `Mcp` actor ask of the web terminal. The actor that answers is in `web`.

use std::{net::SocketAddr, sync::Arc};

use actix::{dev::ToEnvelope, prelude::*};

use super::{Role, Session, SessionSummary};
use crate::{error::Result, id::SessionName};

/// A web server that is listening.
#[derive(Clone)]
pub struct Site {
    /// Scheme, host and port.
    pub origin: String,
    pub token: String,
    pub address: SocketAddr,
}

impl Site {
    pub fn url(&self, session: &SessionName) -> String {
        let session = if session.is_main() { String::new() } else { format!("&session={session}") };
        format!("{}/#token={}{session}", self.origin, self.token)
    }
}

/// Has the web terminal listen, and perhaps opens a tab. Gives the site, and why no tab opened if one should have.
#[derive(Message)]
#[rtype(result = "Result<(Site, Option<String>)>")]
pub enum Show {
    NoTab,
    /// Unless the owner has turned that off, or there has been one.
    FirstTab(SessionName),
    /// Unless the owner has turned that off, has a tab, or one has just been opened.
    OwnerTab(SessionName),
    Tab(SessionName),
}

/// Revokes a session's link, and gives a new one if a role is named.
#[derive(Message)]
#[rtype(result = "Result<Option<String>>")]
pub struct Share(pub Session, pub Option<Role>);

#[derive(Message)]
#[rtype(result = "usize")]
pub struct CountTabs(pub SessionName);

/// Whether the person has paused the AI everywhere.
#[derive(Message)]
#[rtype(result = "bool")]
pub struct IsPaused;

/// A session has opened, closed or changed its state.
#[derive(Message)]
#[rtype(result = "()")]
pub struct SessionsChanged {
    pub open: Vec<Session>,
    pub summaries: Arc<[SessionSummary]>,
}

/// The web terminal's address, without its type: `web` imports this module, and not the other way round.
#[derive(Clone)]
pub struct WebTerminal {
    pub(super) show: Recipient<Show>,
    pub(super) share: Recipient<Share>,
    pub(super) count_tabs: Recipient<CountTabs>,
    pub(super) is_paused: Recipient<IsPaused>,
    pub(super) sessions_changed: Recipient<SessionsChanged>,
}

impl<A> From<Addr<A>> for WebTerminal
where
    A: Handler<Show> + Handler<Share> + Handler<CountTabs> + Handler<IsPaused> + Handler<SessionsChanged>,
    A::Context: ToEnvelope<A, Show>
        + ToEnvelope<A, Share>
        + ToEnvelope<A, CountTabs>
        + ToEnvelope<A, IsPaused>
        + ToEnvelope<A, SessionsChanged>,
{
    fn from(actor: Addr<A>) -> Self {
        Self {
            show: actor.clone().recipient(),
            share: actor.clone().recipient(),
            count_tabs: actor.clone().recipient(),
            is_paused: actor.clone().recipient(),
            sessions_changed: actor.recipient(),
        }
    }
}

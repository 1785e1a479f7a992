//! The `Mcp` actor's side of the web terminal: when it opens, who may come in, and who is there.

use std::collections::HashMap;

use actix::prelude::*;

use super::{Mcp, Route};
use crate::{
    actors::{
        Hub, Session,
        replay_buffer::{Role, Tabs},
    },
    error::Result,
    id::{self, SessionName},
    platform,
};

/// Each tab may hold megabytes of output that it has not read.
const MAX_TABS: usize = 64;

/// Starts the web server.
pub type Listen = fn(Hub) -> anyhow::Result<Site>;

/// A web server that is listening.
#[derive(Clone)]
pub struct Site {
    /// Scheme, host and port.
    pub origin: String,
    pub token: String,
    pub address: std::net::SocketAddr,
}

impl Site {
    pub fn url(&self, session: &SessionName) -> String {
        let session = if session.is_main() { String::new() } else { format!("&session={session}") };
        format!("{}/#token={}{session}", self.origin, self.token)
    }
}

pub struct Door {
    listen: Listen,
    site: Option<Site>,
    /// A tab has been opened or connected, so none opens unasked.
    shown: bool,
    guests: HashMap<SessionName, (String, Role)>,
    tabs: HashMap<SessionName, usize>,
}

impl Door {
    pub fn new(listen: Listen) -> Self {
        Self { listen, site: None, shown: false, guests: HashMap::new(), tabs: HashMap::new() }
    }

    pub fn tabs(&self, name: &SessionName) -> usize {
        self.tabs.get(name).copied().unwrap_or_default()
    }

    pub fn forget(&mut self, name: &SessionName) {
        self.guests.remove(name);
    }

    fn site(&mut self, hub: &Hub) -> anyhow::Result<&Site> {
        let site = self.site.take().map_or_else(|| (self.listen)(hub.clone()), Ok)?;
        Ok(self.site.insert(site))
    }

    fn role(&self, token: &str, name: &SessionName) -> std::result::Result<Role, Denial> {
        let is = |known: &str| id::same_token(token, known);
        if self.site.as_ref().is_some_and(|site| is(&site.token)) {
            return Ok(Role::Owner);
        }
        match self.guests.iter().find(|(_, (known, _))| is(known)) {
            Some((shared, (_, role))) if shared == name => Ok(*role),
            Some(_) => Err(Denial::OtherSession),
            None => Err(Denial::WrongToken),
        }
    }
}

/// Has the web terminal listen, and perhaps opens a tab. Gives the site, and why no tab opened if one should have.
#[derive(Message)]
#[rtype(result = "Result<(Site, Option<String>)>")]
pub enum Show {
    NoTab,
    /// Unless the owner has turned that off, or there has been one.
    FirstTab(SessionName),
    Tab(SessionName),
}

impl Handler<Show> for Mcp {
    type Result = Result<(Site, Option<String>)>;

    fn handle(&mut self, show: Show, _: &mut Context<Self>) -> Self::Result {
        let site = self.door.site(&self.hub)?.clone();
        let session = match show {
            Show::FirstTab(name) if !self.door.shown && self.hub.config.settings.server.auto_open_browser => name,
            Show::Tab(name) => name,
            _ => return Ok((site, None)),
        };
        self.door.shown = true;
        let fault =
            platform::open_browser(&site.url(&session)).err().map(|fault| format!("no browser opened: {fault}"));
        fault.iter().for_each(|fault| tracing::warn!("{fault}"));
        Ok((site, fault))
    }
}

/// Revokes a session's link, and gives a new one if a role is named.
#[derive(Message)]
#[rtype(result = "Result<Option<String>>")]
pub struct Share(pub Session, pub Option<Role>);

impl Handler<Share> for Mcp {
    type Result = Result<Option<String>>;

    fn handle(&mut self, Share(session, role): Share, _: &mut Context<Self>) -> Self::Result {
        self.door.forget(&session.name);
        session.replay.do_send(Tabs::DismissGuests);
        let Some(role) = role else { return Ok(None) };
        let (own, token) = (&self.door.site(&self.hub)?.origin, id::random_token());
        let origin = self.hub.config.settings.server.public_url.as_ref().unwrap_or(own);
        let url = format!("{origin}/#token={token}&session={}&guest=1", session.name);
        self.door.guests.insert(session.name, (token, role));
        Ok(Some(url))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Denial {
    #[error("the token is wrong, or the link was revoked; ask for the address again")]
    WrongToken,
    #[error("this link is for another session")]
    OtherSession,
    #[error("{0}")]
    NoSession(String),
    #[error("the limit of {MAX_TABS} tabs is reached; close one")]
    Full,
}

/// A seat for one tab, which is free again when this is dropped.
pub struct Admission {
    pub role: Role,
    pub session: Session,
    mcp: Addr<Mcp>,
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.mcp.do_send(TabLeft(self.session.name.clone()));
    }
}

/// `enter` runs within the handler, so that no link is revoked between the check and the entry.
pub struct Admit<T> {
    pub token: String,
    pub name: SessionName,
    pub enter: Box<dyn FnOnce(Admission) -> T + Send>,
}

impl<T: 'static> Message for Admit<T> {
    type Result = std::result::Result<T, Denial>;
}

impl<T: 'static> Handler<Admit<T>> for Mcp {
    type Result = std::result::Result<T, Denial>;

    fn handle(&mut self, Admit { token, name, enter }: Admit<T>, context: &mut Context<Self>) -> Self::Result {
        let role = self.door.role(&token, &name)?;
        if self.door.tabs.values().sum::<usize>() >= MAX_TABS {
            return Err(Denial::Full);
        }
        let route = Route { name: name.clone(), open_unknown: false };
        let session = self.handle(route, context).map_err(|fault| Denial::NoSession(fault.to_string()))?;
        *self.door.tabs.entry(name).or_default() += 1;
        self.door.shown = true;
        self.send_roster();
        Ok(enter(Admission { role, session, mcp: context.address() }))
    }
}

#[derive(Message)]
#[rtype(result = "()")]
struct TabLeft(SessionName);

impl Handler<TabLeft> for Mcp {
    type Result = ();

    fn handle(&mut self, TabLeft(name): TabLeft, _: &mut Context<Self>) {
        self.door.tabs.entry(name).and_modify(|count| *count -= 1);
        self.door.tabs.retain(|_, count| *count > 0);
    }
}

#[derive(Message)]
#[rtype(result = "usize")]
pub struct CountTabs(pub SessionName);

impl Handler<CountTabs> for Mcp {
    type Result = usize;

    fn handle(&mut self, CountTabs(name): CountTabs, _: &mut Context<Self>) -> usize {
        self.door.tabs(&name)
    }
}

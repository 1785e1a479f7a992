//! Who may open a tab, and which tabs are open: the owner's token, share links, and starting the browser.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use actix::prelude::*;

use super::control::{Control, SetControl};
use crate::{
    actors::{CountTabs, Hub, ListedSession, Role, Session, SessionSummary, SessionsChanged, Share, Show, Site},
    command::Holder,
    error::Result,
    id::{self, Serial, SessionName},
    platform,
};

/// Each tab may hold megabytes of output that it has not read.
const MAX_TABS: usize = 64;
/// Enough for a browser to start and connect, so that no second tab opens meanwhile.
const BROWSER_START: Duration = Duration::from_secs(20);

struct ShareLink {
    token: String,
    role: Role,
    session: Session,
}

struct Tab {
    role: Role,
    session: Session,
}

pub struct Access {
    hub: Hub,
    /// Present once the web server listens, which it does only when it is first needed.
    site: Option<Site>,
    /// A tab has been opened or connected, so none opens unasked.
    has_shown: bool,
    /// When a tab was opened that has not connected yet.
    opened_at: Option<Instant>,
    links: Vec<ShareLink>,
    tabs: HashMap<Serial, Tab>,
    summaries: Arc<[SessionSummary]>,
    pub(super) sessions: Vec<Session>,
    pub(super) control: Control,
}

impl Actor for Access {
    type Context = Context<Self>;
}

impl Access {
    pub fn new(hub: Hub) -> Self {
        Self {
            hub,
            site: None,
            has_shown: false,
            opened_at: None,
            links: Vec::new(),
            tabs: HashMap::new(),
            summaries: Arc::default(),
            sessions: Vec::new(),
            control: Control::default(),
        }
    }

    fn site(&mut self, context: &Context<Self>) -> anyhow::Result<&Site> {
        let site = self.site.take().map_or_else(|| super::listen(self.hub.clone(), context.address()), Ok)?;
        Ok(self.site.insert(site))
    }

    fn role(&self, token: &str, name: &SessionName) -> std::result::Result<Role, Denial> {
        if self.site.as_ref().is_some_and(|site| id::same_token(token, &site.token)) {
            return Ok(Role::Owner);
        }
        match self.links.iter().find(|link| id::same_token(token, &link.token)) {
            Some(link) if link.session.name == *name => Ok(link.role),
            Some(_) => Err(Denial::OtherSession),
            None => Err(Denial::WrongToken),
        }
    }

    pub(super) fn tab(&self, id: Serial) -> Option<(Session, Role)> {
        self.tabs.get(&id).map(|tab| (tab.session.clone(), tab.role))
    }

    /// The session and role of each.
    pub(super) fn open_tabs(&self) -> Vec<(Serial, Role)> {
        self.tabs.values().map(|tab| (tab.session.serial, tab.role)).collect()
    }

    fn expects_owner(&self) -> bool {
        self.tabs.values().any(|tab| tab.role == Role::Owner)
            || self.opened_at.is_some_and(|at| at.elapsed() < BROWSER_START)
    }

    /// The sessions that some tab shows, each once.
    fn watched_sessions(&self) -> impl Iterator<Item = &Session> {
        let by_serial: HashMap<Serial, &Session> =
            self.tabs.values().map(|tab| (tab.session.serial, &tab.session)).collect();
        by_serial.into_values()
    }

    fn listed_sessions(&self) -> Arc<[ListedSession]> {
        let list = |summary: &SessionSummary| {
            let name = &summary.session;
            ListedSession {
                summary: summary.clone(),
                shared: self.links.iter().find(|link| link.session.name == *name).map(|link| link.role),
                guests: self.tabs.values().filter(|tab| tab.role != Role::Owner && tab.session.name == *name).count(),
            }
        };
        self.summaries.iter().map(list).collect()
    }

    fn show_sessions(&self) {
        let sessions = self.listed_sessions();
        self.watched_sessions().for_each(|session| session.show_sessions(sessions.clone()));
    }
}

impl Handler<Show> for Access {
    type Result = Result<(Site, Option<String>)>;

    fn handle(&mut self, show: Show, context: &mut Context<Self>) -> Self::Result {
        let site = self.site(context)?.clone();
        let session = match show {
            Show::FirstTab(name) if !self.has_shown && self.hub.config.settings.server.auto_open_browser => name,
            Show::OwnerTab(name) if !self.expects_owner() && self.hub.config.settings.server.auto_open_browser => name,
            Show::Tab(name) => name,
            _ => return Ok((site, None)),
        };
        (self.has_shown, self.opened_at) = (true, Some(Instant::now()));
        let fault =
            platform::open_browser(&site.url(&session)).err().map(|fault| format!("no browser opened: {fault}"));
        fault.iter().for_each(|fault| tracing::warn!("{fault}"));
        Ok((site, fault))
    }
}

impl Handler<Share> for Access {
    type Result = Result<Option<String>>;

    fn handle(&mut self, Share(session, role): Share, context: &mut Context<Self>) -> Self::Result {
        self.links.retain(|link| link.session.name != session.name);
        self.tabs.retain(|_, tab| tab.role == Role::Owner || tab.session.serial != session.serial);
        session.disconnect_guests();
        self.control.hand_back(|taken, by| by != Role::Owner && taken.serial == session.serial);
        context.address().do_send(SharingChanged);
        let Some(role) = role else { return Ok(None) };
        let (own, token) = (self.site(context)?.origin.clone(), id::random_token());
        let origin = self.hub.config.settings.server.public_url.as_ref().unwrap_or(&own);
        let url = format!("{origin}/#token={token}&session={}&guest=1", session.name);
        self.links.push(ShareLink { token, role, session });
        Ok(Some(url))
    }
}

impl Handler<CountTabs> for Access {
    type Result = usize;

    fn handle(&mut self, CountTabs(name): CountTabs, _: &mut Context<Self>) -> usize {
        self.tabs.values().filter(|tab| tab.session.name == name).count()
    }
}

impl Handler<SessionsChanged> for Access {
    type Result = ();

    fn handle(&mut self, SessionsChanged { open, summaries }: SessionsChanged, _: &mut Context<Self>) {
        self.links.retain(|link| open.iter().any(|session| session.serial == link.session.serial));
        self.control.follow(&open);
        self.sessions = open;
        self.summaries = summaries;
        self.show_sessions();
    }
}

/// A share link was made or revoked, or a guest came or went.
#[derive(Message)]
#[rtype(result = "()")]
struct SharingChanged;

impl Handler<SharingChanged> for Access {
    type Result = ();

    fn handle(&mut self, _: SharingChanged, _: &mut Context<Self>) {
        self.show_sessions();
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

/// What a token allows in the session of this name.
#[derive(Message)]
#[rtype(result = "std::result::Result<Role, Denial>")]
pub struct CheckToken(pub String, pub SessionName);

impl Handler<CheckToken> for Access {
    type Result = std::result::Result<Role, Denial>;

    fn handle(&mut self, CheckToken(token, name): CheckToken, _: &mut Context<Self>) -> Self::Result {
        self.role(&token, &name)
    }
}

/// One tab's place among the open ones, which is free again when this is dropped.
pub struct Admission {
    pub role: Role,
    pub session: Session,
    id: Serial,
    access: Addr<Access>,
}

impl Admission {
    pub fn set_control(&self, holder: Holder, all: bool) -> impl Future<Output = ()> + use<> {
        let sent = self.access.send(SetControl { tab: self.id, holder, all });
        async { sent.await.unwrap_or_default() }
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.access.do_send(TabClosed(self.id));
    }
}

/// `enter` runs within the handler, so that no link is revoked between the check and the entry.
pub struct Admit<T> {
    pub token: String,
    pub session: Session,
    pub enter: Box<dyn FnOnce(Admission) -> T + Send>,
}

impl<T: 'static> Message for Admit<T> {
    type Result = std::result::Result<T, Denial>;
}

impl<T: 'static> Handler<Admit<T>> for Access {
    type Result = std::result::Result<T, Denial>;

    fn handle(&mut self, Admit { token, session, enter }: Admit<T>, context: &mut Context<Self>) -> Self::Result {
        let (role, id) = (self.role(&token, &session.name)?, Serial::next());
        if self.tabs.len() >= MAX_TABS {
            return Err(Denial::Full);
        }
        self.tabs.insert(id, Tab { role, session: session.clone() });
        (self.has_shown, self.opened_at) = (true, None);
        session.show_sessions(self.listed_sessions());
        let entered = enter(Admission { role, session, id, access: context.address() });
        // Sent after `enter`, so that a mere check of the token, which has left again by now, is not counted.
        if role != Role::Owner {
            context.address().do_send(SharingChanged);
        }
        Ok(entered)
    }
}

#[derive(Message)]
#[rtype(result = "()")]
struct TabClosed(Serial);

impl Handler<TabClosed> for Access {
    type Result = ();

    fn handle(&mut self, TabClosed(id): TabClosed, context: &mut Context<Self>) {
        self.hand_back_if_abandoned(context);
        if self.tabs.remove(&id).is_some_and(|tab| tab.role != Role::Owner) {
            self.show_sessions();
        }
    }
}

//! Keeps calls in order, routes each to its session, and holds the news that the AI has yet to hear.

mod news;
mod turn;

use std::{path::PathBuf, sync::Arc, time::Instant};

use actix::prelude::*;
use anyhow::{anyhow, ensure};

pub use self::turn::Turn;
use self::{news::ServerNews, turn::QueuedCall};
use super::{
    Hub, Session,
    session_config::{Console, SessionConfig, Variables},
    status::SessionSummary,
    web_terminal::SessionsChanged,
};
use crate::{
    caller::ClientId,
    command::{CommandResult, Finished},
    error::Result,
    id::{Serial, SessionName},
    order::CallQueue,
    shell::Shell,
};

struct Entry {
    session: Session,
    thread: Arbiter,
    summary: Option<SessionSummary>,
    is_background: bool,
    /// The main session of the project that opened it.
    project: SessionName,
}

pub struct Mcp {
    hub: Hub,
    console: Arc<dyn Console>,
    /// In the order of their opening.
    sessions: Vec<Entry>,
    backgrounds: u64,
    calls: CallQueue<QueuedCall>,
    last_call_at: Instant,
    news: ServerNews,
}

impl Mcp {
    pub fn new(hub: Hub, console: Arc<dyn Console>, notices: Vec<String>) -> Self {
        Self {
            hub,
            console,
            sessions: Vec::new(),
            backgrounds: 0,
            calls: CallQueue::new(),
            last_call_at: Instant::now(),
            news: ServerNews::new(notices),
        }
    }

    fn get(&self, name: &SessionName) -> Option<Session> {
        self.sessions.iter().find(|entry| entry.session.name == *name).map(|entry| entry.session.clone())
    }

    fn live_names(&self) -> String {
        let names: Vec<&str> = self.sessions.iter().map(|entry| entry.session.name.as_str()).collect();
        if names.is_empty() { "none".into() } else { names.join(", ") }
    }

    fn unknown(&self, name: &SessionName) -> anyhow::Error {
        anyhow!("there is no session `{name}`; the live ones are: {}", self.live_names())
    }

    /// What `options` leaves out is as `opener` has it.
    fn open(&mut self, options: SessionOptions, opener: &Hub) -> Result<Session> {
        let is_background = options.name.is_none();
        let name = options.name.unwrap_or_else(|| self.background_name());
        self.check_room(&name)?;
        let shell = options.shell.map_or_else(|| opener.shell(), Ok)?;
        let cwd = options.cwd.map_or_else(|| opener.config.start_directory(), Ok)?;
        let variables = options.variables.unwrap_or_else(|| opener.variables());
        let session_config =
            SessionConfig { name, shell, variables, console: self.console.clone(), config: self.hub.config.clone() };
        let thread = crate::platform::start_actor_thread().map_err(anyhow::Error::from)?;
        let session = Session::start(session_config, cwd, self.hub.clone(), &thread);
        tracing::info!("session {} opened with {}", session.name, session.shell.program.display());
        self.sessions.push(Entry {
            session: session.clone(),
            thread,
            summary: None,
            is_background,
            project: opener.main(),
        });
        Ok(session)
    }

    fn check_room(&self, name: &SessionName) -> anyhow::Result<()> {
        let most = self.hub.config.settings.shell.max_sessions;
        ensure!(self.get(name).is_none(), "the session `{name}` is already open; close it first, or pick another name");
        ensure!(
            self.sessions.len() < most,
            "the session `{name}` would pass the limit of {most} sessions (shell.max_sessions); close one of: {}",
            self.live_names()
        );
        Ok(())
    }

    /// At the limit, the oldest background session among `done` makes room.
    fn reclaim_background(&mut self, done: &[Serial]) {
        let is_spent = |Entry { session, is_background, .. }: &&Entry| *is_background && done.contains(&session.serial);
        if self.sessions.len() >= self.hub.config.settings.shell.max_sessions
            && let Some(Session { serial, name, .. }) =
                self.sessions.iter().find(is_spent).map(|entry| entry.session.clone())
        {
            self.remove(|session| session.serial == serial);
            self.news.add_notice(format!("The session `{name}`, whose command had ended, was closed to make room."));
        }
    }

    fn background_name(&mut self) -> SessionName {
        loop {
            self.backgrounds += 1;
            let name = SessionName::background(self.backgrounds);
            if self.get(&name).is_none() {
                return name;
            }
        }
    }

    /// Stops the sessions, and gives their threads to wait for.
    fn remove(&mut self, which: impl Fn(&Session) -> bool) -> Vec<(SessionName, Arbiter)> {
        let removed: Vec<Entry> = self.sessions.extract_if(.., |entry| which(&entry.session)).collect();
        for Entry { session, thread, .. } in &removed {
            tracing::info!("session {} closed", session.name);
            thread.stop();
        }
        self.publish_sessions();
        removed.into_iter().map(|entry| (entry.session.name, entry.thread)).collect()
    }

    fn publish_sessions(&self) {
        self.hub.web.sessions_changed.do_send(SessionsChanged {
            open: self.sessions.iter().map(|entry| entry.session.clone()).collect(),
            summaries: self.sessions.iter().filter_map(|entry| entry.summary.clone()).collect(),
        });
    }
}

impl Actor for Mcp {
    type Context = Context<Self>;
}

/// A new session. What is left out is as the settings have it; with no name, it is a background session.
#[derive(Default)]
pub struct SessionOptions {
    pub name: Option<SessionName>,
    pub shell: Option<Shell>,
    pub cwd: Option<PathBuf>,
    pub variables: Option<Variables>,
}

#[derive(Message)]
#[rtype(result = "Result<Session>")]
pub struct Open {
    pub options: SessionOptions,
    /// Sessions whose commands have ended, one of which may have to make room.
    pub done: Vec<Serial>,
    pub opener: Hub,
}

impl Handler<Open> for Mcp {
    type Result = Result<Session>;

    fn handle(&mut self, Open { options, done, opener }: Open, _: &mut Context<Self>) -> Self::Result {
        self.reclaim_background(&done);
        self.open(options, &opener)
    }
}

#[derive(Message)]
#[rtype(result = "Result<Session>")]
pub struct Route {
    pub name: SessionName,
    pub open_unknown: bool,
    pub opener: Hub,
}

impl Handler<Route> for Mcp {
    type Result = Result<Session>;

    fn handle(&mut self, Route { name, open_unknown, opener }: Route, _: &mut Context<Self>) -> Self::Result {
        match self.get(&name) {
            Some(session) => Ok(session),
            None if open_unknown => {
                self.open(SessionOptions { name: Some(name), ..SessionOptions::default() }, &opener)
            }
            None => Err(self.unknown(&name).into()),
        }
    }
}

#[derive(Message)]
#[rtype(result = "Vec<Session>")]
pub struct List;

impl Handler<List> for Mcp {
    type Result = Vec<Session>;

    fn handle(&mut self, _: List, _: &mut Context<Self>) -> Vec<Session> {
        self.sessions.iter().map(|entry| entry.session.clone()).collect()
    }
}

/// Closes the session named, or all. Gives their threads, which end once their shells have been let go.
#[derive(Message)]
#[rtype(result = "Result<Vec<(SessionName, Arbiter)>>")]
pub struct Close {
    pub name: Option<SessionName>,
    /// Limits "all" to the sessions that this project has opened.
    pub project: Option<SessionName>,
}

impl Handler<Close> for Mcp {
    type Result = Result<Vec<(SessionName, Arbiter)>>;

    fn handle(&mut self, Close { name, project }: Close, _: &mut Context<Self>) -> Self::Result {
        match name {
            Some(name) if self.get(&name).is_none() => Err(self.unknown(&name).into()),
            Some(name) => Ok(self.remove(|session| session.name == name)),
            None => {
                let own = self.sessions.iter().filter(|entry| project.as_ref().is_none_or(|own| entry.project == *own));
                let own: Vec<Serial> = own.map(|entry| entry.session.serial).collect();
                Ok(self.remove(|session| own.contains(&session.serial)))
            }
        }
    }
}

#[derive(Message)]
#[rtype(result = "Instant")]
pub struct LastCall;

impl Handler<LastCall> for Mcp {
    type Result = MessageResult<LastCall>;

    fn handle(&mut self, _: LastCall, _: &mut Context<Self>) -> Self::Result {
        MessageResult(if self.calls.is_empty() { self.last_call_at } else { Instant::now() })
    }
}

#[derive(Message)]
#[rtype(result = "()")]
pub struct Stop;

impl Handler<Stop> for Mcp {
    type Result = ();

    fn handle(&mut self, _: Stop, context: &mut Context<Self>) {
        self.remove(|_| true);
        context.stop();
    }
}

#[derive(Message)]
#[rtype(result = "()")]
pub enum SessionNews {
    Changed(Serial, SessionSummary),
    Finished(ClientId, Finished),
    Notice(String),
    /// It was closed, or one of its actors panicked.
    Stopped(Serial),
}

impl Handler<SessionNews> for Mcp {
    type Result = ();

    fn handle(&mut self, news: SessionNews, _: &mut Context<Self>) {
        match news {
            SessionNews::Changed(serial, summary) => {
                if let Some(entry) = self.sessions.iter_mut().find(|entry| entry.session.serial == serial) {
                    entry.summary = Some(summary);
                    self.publish_sessions();
                }
            }
            SessionNews::Finished(client, finished) => self.news.add_finished(&client, finished),
            SessionNews::Notice(text) => self.news.add_notice(text),
            SessionNews::Stopped(serial) => {
                for (name, _) in self.remove(|session| session.serial == serial) {
                    self.news.add_notice(format!(
                        "The session `{name}` stopped on an internal fault, and its shell is gone."
                    ));
                }
            }
        }
    }
}

/// A result on its way to the AI, to which the news of all sessions is added.
#[derive(Message)]
#[rtype(result = "CommandResult")]
pub struct AddNews(pub ClientId, pub CommandResult);

impl Handler<AddNews> for Mcp {
    type Result = MessageResult<AddNews>;

    fn handle(&mut self, AddNews(client, mut result): AddNews, _: &mut Context<Self>) -> Self::Result {
        self.news.move_into(&client, &mut result);
        MessageResult(result)
    }
}

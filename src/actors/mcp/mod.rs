//! Routes each call to its session, and holds what sessions have in common: their names, their news and their tabs.

mod ledger;
mod site;

use std::{path::PathBuf, sync::Arc};

use actix::prelude::*;
use anyhow::{anyhow, ensure};

pub use self::site::{Admission, Admit, CountTabs, Denial, Listen, Share, Show, Site};
use self::{ledger::Ledger, site::Door};
use super::{
    Hub, Session,
    replay_buffer::Announce,
    session_config::{Console, SessionConfig, Variables},
    status::SessionSummary,
};
use crate::{
    command::{CommandResult, Finished},
    error::Result,
    id::{CommandId, Serial, SessionName},
    shell::Shell,
};

struct Entry {
    session: Session,
    thread: Arbiter,
    brief: Option<SessionSummary>,
    is_background: bool,
}

pub struct Mcp {
    hub: Hub,
    console: Arc<dyn Console>,
    /// In the order of their opening.
    sessions: Vec<Entry>,
    backgrounds: u64,
    ledger: Ledger,
    door: Door,
}

impl Mcp {
    pub fn new(hub: Hub, console: Arc<dyn Console>, listen: Listen, notices: Vec<String>) -> Self {
        Self {
            hub,
            console,
            sessions: Vec::new(),
            backgrounds: 0,
            ledger: Ledger::new(notices),
            door: Door::new(listen),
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

    fn open(&mut self, options: SessionOptions) -> Result<Session> {
        let is_background = options.name.is_none();
        let name = options.name.unwrap_or_else(|| self.background_name());
        self.check_room(&name)?;
        let shell = options.shell.map_or_else(|| self.hub.shell(), Ok)?;
        let cwd = options.cwd.map_or_else(|| self.hub.config.start_directory(), Ok)?;
        let variables = options.variables.unwrap_or(Variables::Added(Default::default()));
        let session_config =
            SessionConfig { name, shell, variables, console: self.console.clone(), config: self.hub.config.clone() };
        let thread = Arbiter::new();
        let session = Session::start(session_config, cwd, self.hub.clone(), &thread);
        tracing::info!("session {} opened with {}", session.name, session.shell.program.display());
        self.sessions.push(Entry { session: session.clone(), thread, brief: None, is_background });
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

    /// At the limit, the oldest background session whose command has ended, and that nobody watches, makes room.
    fn reclaim_background(&mut self, done: &[Serial]) {
        let is_spent = |Entry { session, is_background, .. }: &&Entry| {
            *is_background && done.contains(&session.serial) && self.door.tabs(&session.name) == 0
        };
        if self.sessions.len() >= self.hub.config.settings.shell.max_sessions
            && let Some(Session { serial, name, .. }) =
                self.sessions.iter().find(is_spent).map(|entry| entry.session.clone())
        {
            self.remove(|session| session.serial == serial);
            self.ledger.add_notice(format!("The session `{name}`, whose command had ended, was closed to make room."));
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
            self.door.forget(&session.name);
            thread.stop();
        }
        self.send_roster();
        removed.into_iter().map(|entry| (entry.session.name, entry.thread)).collect()
    }

    fn send_roster(&self) {
        let mut watched = self.sessions.iter().filter(|entry| self.door.tabs(&entry.session.name) > 0).peekable();
        if watched.peek().is_some() {
            let roster: Arc<[SessionSummary]> = self.sessions.iter().filter_map(|entry| entry.brief.clone()).collect();
            watched.for_each(|entry| entry.session.replay.do_send(Announce::Roster(roster.clone())));
        }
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
}

impl Handler<Open> for Mcp {
    type Result = Result<Session>;

    fn handle(&mut self, Open { options, done }: Open, _: &mut Context<Self>) -> Self::Result {
        self.reclaim_background(&done);
        self.open(options)
    }
}

#[derive(Message)]
#[rtype(result = "Result<Session>")]
pub struct Route {
    pub name: SessionName,
    /// `main` is opened either way.
    pub open_unknown: bool,
}

impl Handler<Route> for Mcp {
    type Result = Result<Session>;

    fn handle(&mut self, Route { name, open_unknown }: Route, _: &mut Context<Self>) -> Self::Result {
        match self.get(&name) {
            Some(session) => Ok(session),
            None if open_unknown || name.is_main() => {
                self.open(SessionOptions { name: Some(name), ..SessionOptions::default() })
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
pub struct Close(pub Option<SessionName>);

impl Handler<Close> for Mcp {
    type Result = Result<Vec<(SessionName, Arbiter)>>;

    fn handle(&mut self, Close(name): Close, _: &mut Context<Self>) -> Self::Result {
        match name {
            Some(name) if self.get(&name).is_none() => Err(self.unknown(&name).into()),
            name => Ok(self.remove(|session| name.as_ref().is_none_or(|name| session.name == *name))),
        }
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
    Finished(Finished),
    Notice(String),
    /// It was closed, or one of its actors panicked.
    Stopped(Serial),
}

impl Handler<SessionNews> for Mcp {
    type Result = ();

    fn handle(&mut self, news: SessionNews, _: &mut Context<Self>) {
        match news {
            SessionNews::Changed(serial, brief) => {
                if let Some(entry) = self.sessions.iter_mut().find(|entry| entry.session.serial == serial) {
                    entry.brief = Some(brief);
                    self.send_roster();
                }
            }
            SessionNews::Finished(finished) => self.ledger.add_finished(finished),
            SessionNews::Notice(text) => self.ledger.add_notice(text),
            SessionNews::Stopped(serial) => {
                for (name, _) in self.remove(|session| session.serial == serial) {
                    self.ledger.add_notice(format!(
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
pub struct Deliver(pub CommandResult);

impl Handler<Deliver> for Mcp {
    type Result = MessageResult<Deliver>;

    fn handle(&mut self, Deliver(mut result): Deliver, _: &mut Context<Self>) -> Self::Result {
        self.ledger.deliver(&mut result);
        MessageResult(result)
    }
}

/// The results that the AI was given for a command.
#[derive(Message)]
#[rtype(result = "Vec<CommandResult>")]
pub struct Recall(pub CommandId);

impl Handler<Recall> for Mcp {
    type Result = Vec<CommandResult>;

    fn handle(&mut self, Recall(command_id): Recall, _: &mut Context<Self>) -> Self::Result {
        self.ledger.recall(&command_id)
    }
}

//! The handle to a running server: its `Mcp` and `DbWriter` actors, and what all sessions are given.

use std::{sync::Arc, time::Instant};

use actix::prelude::*;
use anyhow::Context as _;
use tempfile::TempDir;
use tokio::sync::Semaphore;

use super::{
    Console, Role, Session, Variables,
    db_writer::{DbWriter, Query},
    mcp::{AddNews, Close, LastCall, List, Mcp, Open, Route, SessionOptions, Stop, Turn},
    replay_buffer::Tabs,
    session::mailbox,
    spares::Spares,
    web_terminal::{CountTabs, IsPaused, Share, Show, Site, WebTerminal},
};
use crate::{
    approvals::Approvals,
    caller::{Caller, Client},
    command::CommandResult,
    config::Config,
    error::{Error, Result},
    filter::Rules,
    id::{Serial, SessionName},
    order::Slot,
    output::OutputStore,
    platform,
    project::Project,
    shell::Shell,
    store::{RunDir, Store, StoreOptions},
};

/// Each one-shot run holds a process tree and a thread. More wait their turn.
const MAX_ONE_SHOTS: usize = 32;

#[derive(Clone)]
pub struct Hub {
    pub config: Arc<Config>,
    pub outputs: OutputStore,
    pub rules: Arc<Rules>,
    pub approvals: Approvals,
    /// In the copy that serves a call: who made it.
    pub client: Client,
    shell: Result<Shell>,
    /// Set in the copy that serves a call of a client with a project.
    project: Option<Arc<Project>>,
    pub(super) one_shots: Arc<Semaphore>,
    pub(super) spares: Addr<Spares>,
    pub(super) db: Addr<DbWriter>,
    pub(super) mcp: Addr<Mcp>,
    pub(super) web: WebTerminal,
}

/// What a server holds until it stops. Dropping it stops the server without waiting.
pub struct HubGuard {
    hub: Hub,
    db_thread: Option<Arbiter>,
    _run_dir: RunDir,
    _stand_in_home: Option<TempDir>,
}

impl Hub {
    /// Must be called on a thread of an actix system.
    pub fn start(config: Arc<Config>, console: Arc<dyn Console>, web: WebTerminal) -> anyhow::Result<(Self, HubGuard)> {
        let mut notices = config.warnings.clone();
        let (run_dir, stand_in_home) = match RunDir::claim(&config.home) {
            Ok(run_dir) => (run_dir, None),
            Err(fault) => {
                notices.push(format!(
                    "{} cannot be written ({fault}), so no output outlasts this server.",
                    config.home.display()
                ));
                let folder =
                    platform::private_dir().context("neither the home folder nor a temporary one can be written")?;
                (RunDir::claim(folder.path())?, Some(folder))
            }
        };
        let lasting = stand_in_home.as_ref().map_or(&*config.home, TempDir::path).join("output");
        let outputs = OutputStore::new(run_dir.path().to_owned(), lasting);
        let options = StoreOptions {
            path: config.database_path(),
            home: config.home.clone(),
            server_id: run_dir.id().to_owned(),
            retention_days: config.settings.database.retention_days,
        };
        let ((db, run_db), (mcp, run_mcp)) = (mailbox(), mailbox());
        let (spares, run_spares) = mailbox();
        let no_spares = Spares::new(config.clone(), console.clone());
        Arbiter::current().spawn_fn(move || run_spares(no_spares));
        let shell = Shell::choose(config.settings.shell.program.as_deref()).map_err(Error::from);
        let hub = Self {
            approvals: Approvals::start(config.clone(), shell.as_ref().ok())?,
            shell,
            rules: Arc::new(Rules::new(config.settings.claude.filter())),
            outputs: outputs.clone(),
            one_shots: Arc::new(Semaphore::new(MAX_ONE_SHOTS)),
            client: Client::default(),
            project: None,
            config,
            spares,
            db,
            mcp,
            web,
        };
        let (db_thread, mcp, own) = (crate::platform::start_actor_thread()?, hub.mcp.clone(), hub.clone());
        let secrets = hub.config.secrets.clone();
        db_thread.spawn_fn(move || run_db(DbWriter::new(options, outputs, secrets, mcp)));
        Arbiter::current().spawn_fn(move || run_mcp(Mcp::new(own, console, notices)));
        Ok((
            hub.clone(),
            HubGuard { hub, db_thread: Some(db_thread), _run_dir: run_dir, _stand_in_home: stand_in_home },
        ))
    }

    /// A copy whose defaults are the project's: its main session, directory, shell and environment.
    pub fn for_project(&self, project: Project) -> Self {
        let mut config = Config::clone(&self.config);
        if config.secrets.is_on() {
            config.secrets.learn_environment(&project.env.iter().flatten().cloned().collect());
        }
        config.settings.shell.cwd = Some(project.directory.clone());
        let shell = Shell::choose(Some(&project.shell.to_string_lossy())).map_err(Error::from);
        Self { config: Arc::new(config), shell, project: Some(Arc::new(project)), ..self.clone() }
    }

    /// A copy for one of the client's calls, whose default waits end before that client gives up.
    pub fn for_client(&self, client: Client) -> Self {
        let mut hub = Self { client, ..self.clone() };
        if let Some(limit) = hub.client.limits().wait {
            let settings = &mut Arc::make_mut(&mut hub.config).settings;
            settings.shell.timeout = settings.shell.timeout.min(limit);
            settings.interactive.max_s = settings.interactive.max_s.min(limit);
        }
        hub
    }

    /// The session that a call means by `main`, or by none.
    pub fn main(&self) -> SessionName {
        self.project.as_ref().map(|project| project.main.clone()).unwrap_or_default()
    }

    /// The environment that a shell starts with, unless it is told otherwise.
    pub fn variables(&self) -> Variables {
        let own = self.project.as_ref().and_then(|project| project.env.clone());
        own.map_or_else(|| Variables::Added(Default::default()), |env| Variables::Exactly(env.into_iter().collect()))
    }

    /// When a call last arrived or was answered.
    pub async fn last_call_at(&self) -> Result<Instant> {
        Ok(self.mcp.send(LastCall).await?)
    }

    /// Puts a call behind the caller's earlier ones.
    pub fn request_turn(&self, caller: Caller, tool: &'static str, slot: Slot) -> Turn {
        Turn::request(&self.mcp, caller, tool, slot)
    }

    /// The default shell, chosen once.
    pub fn shell(&self) -> Result<Shell> {
        self.shell.clone()
    }

    /// The shell that a command for this session would run in.
    pub async fn shell_of(&self, name: &SessionName) -> Result<Shell> {
        self.find(name).await?.map_or_else(|| self.shell(), |session| Ok(session.shell))
    }

    /// An unknown name is an error that lists the live ones, except for `main`, which is opened.
    pub async fn session(&self, name: SessionName) -> Result<Session> {
        self.mcp.send(Route { open_unknown: name == self.main() || name.is_main(), name, opener: self.clone() }).await?
    }

    pub async fn session_or_new(&self, name: SessionName) -> Result<Session> {
        self.mcp.send(Route { name, open_unknown: true, opener: self.clone() }).await?
    }

    /// Opens nothing.
    pub async fn find(&self, name: &SessionName) -> Result<Option<Session>> {
        Ok(self.sessions().await?.into_iter().find(|session| session.name == *name))
    }

    /// Like `session`, but a `main` that is not open stays so, and gives `None`.
    pub async fn session_if_open(&self, name: &SessionName) -> Result<Option<Session>> {
        if *name == self.main() { self.find(name).await } else { self.session(name.clone()).await.map(Some) }
    }

    /// Only a background session may take the place of another.
    pub async fn open(&self, options: SessionOptions) -> Result<Session> {
        let done = if options.name.is_none() { self.done_sessions().await? } else { Vec::new() };
        self.mcp.send(Open { options, done, opener: self.clone() }).await?
    }

    /// Those whose command has ended, and that no tab shows.
    async fn done_sessions(&self) -> Result<Vec<Serial>> {
        let mut done = Vec::new();
        for session in self.sessions().await? {
            let has_ended = session.describe().await.is_ok_and(|row| !row.busy && row.last_command.is_some());
            if has_ended && self.tabs(session.name).await? == 0 {
                done.push(session.serial);
            }
        }
        Ok(done)
    }

    pub async fn sessions(&self) -> Result<Vec<Session>> {
        Ok(self.mcp.send(List).await?)
    }

    /// Closes the session named, or all of them. For a project, "all" leaves out other projects' sessions.
    pub async fn close(&self, name: Option<SessionName>) -> Result<Vec<SessionName>> {
        let (names, threads): (_, Vec<Arbiter>) = self
            .mcp
            .send(Close { name, project: self.project.is_some().then(|| self.main()) })
            .await??
            .into_iter()
            .unzip();
        join(threads).await;
        Ok(names)
    }

    /// Adds what the AI has yet to hear.
    pub async fn add_news(&self, result: CommandResult) -> Result<CommandResult> {
        Ok(self.mcp.send(AddNews(self.client.id.clone(), result)).await?)
    }

    pub async fn store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Store) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        Ok(self
            .db
            .send(Query(Box::new(work)))
            .await
            .context("the history's writer has stopped; restart the server")??)
    }

    /// Starts the web terminal if it is not listening yet.
    pub async fn site(&self) -> Result<Site> {
        Ok(self.web.show.send(Show::NoTab).await??.0)
    }

    /// Lets the person see a session that is about to start a shell.
    pub fn show_once(&self, name: &SessionName) {
        self.web.show.do_send(Show::FirstTab(name.clone()));
    }

    /// Opens a tab for a request for approval, if the owner has none.
    pub async fn show_request(&self, name: Option<&SessionName>) {
        let open = if let Some(name) = name { self.find(name).await.ok().flatten() } else { None };
        self.web.show.do_send(Show::OwnerTab(open.map_or_else(SessionName::main, |session| session.name)));
    }

    /// Gives the site, and why no tab opened if none did.
    pub async fn open_tab(&self, name: SessionName) -> Result<(Site, Option<String>)> {
        self.web.show.send(Show::Tab(name)).await?
    }

    pub async fn share(&self, session: Session, role: Option<Role>) -> Result<Option<String>> {
        self.web.share.send(Share(session, role)).await?
    }

    pub async fn is_paused(&self) -> Result<bool> {
        Ok(self.web.is_paused.send(IsPaused).await?)
    }

    pub async fn tabs(&self, name: SessionName) -> Result<usize> {
        Ok(self.web.count_tabs.send(CountTabs(name)).await?)
    }
}

impl HubGuard {
    /// Ends every session, and waits until the history is written.
    pub async fn stop(mut self) {
        // An error means that the actor has stopped already.
        for session in self.hub.sessions().await.unwrap_or_default() {
            let _ = session.replay.send(Tabs::DisconnectAll).await;
        }
        let _ = self.hub.close(None).await;
        let _ = self.hub.spares.send(Stop).await;
        let _ = self.hub.store(|_| Ok(())).await;
        join(self.db_thread.take().into_iter().inspect(|thread| _ = thread.stop()).collect()).await;
    }
}

impl Drop for HubGuard {
    fn drop(&mut self) {
        self.hub.mcp.do_send(Stop);
        self.hub.spares.do_send(Stop);
        self.db_thread.as_ref().map(Arbiter::stop);
    }
}

async fn join(threads: Vec<Arbiter>) {
    // A thread that panicked has ended too.
    let _ = platform::run_blocking(move || threads.into_iter().for_each(|thread| drop(thread.join()))).await;
}

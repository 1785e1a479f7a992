//! The handle to a running server: its `Mcp` and `DbWriter` actors, and what all sessions are given.

use std::sync::Arc;

use actix::prelude::*;
use anyhow::Context as _;
use tempfile::TempDir;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    task::spawn_blocking,
};

use super::{
    Console, Role, Session,
    db_writer::{DbWriter, Query},
    mcp::{
        Admission, Admit, Close, CountTabs, Deliver, Denial, List, Listen, Mcp, Open, Recall, Route, SessionOptions,
        Share, Show, Site, Stop,
    },
    replay_buffer::Tabs,
    session::mailbox,
};
use crate::{
    command::CommandResult,
    config::Config,
    error::{Error, Result},
    filter::Rules,
    id::{CommandId, Serial, SessionName},
    output::OutputStore,
    platform,
    shell::Shell,
    store::{RunDir, Store, StoreOptions},
};

/// Each one-shot run holds a process tree and a thread. More wait their turn.
const MAX_ONE_SHOTS: usize = 32;

/// Who is calling a tool.
#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Caller {
    #[default]
    Page,
    Ai,
}

#[derive(Clone)]
pub struct Hub {
    pub config: Arc<Config>,
    pub outputs: OutputStore,
    pub rules: Arc<Rules>,
    pub caller: Caller,
    shell: Result<Shell>,
    doorway: Arc<Semaphore>,
    routing: Arc<Semaphore>,
    pub(super) one_shots: Arc<Semaphore>,
    pub(super) db: Addr<DbWriter>,
    pub(super) mcp: Addr<Mcp>,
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
    pub fn start(config: Arc<Config>, console: Arc<dyn Console>, listen: Listen) -> anyhow::Result<(Self, HubGuard)> {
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
        let hub = Self {
            shell: Shell::choose(config.settings.shell.program.as_deref()).map_err(Error::from),
            rules: Arc::new(Rules::new(config.settings.claude.filter())),
            outputs: outputs.clone(),
            caller: Caller::Ai,
            doorway: Arc::new(Semaphore::new(1)),
            routing: Arc::new(Semaphore::new(1)),
            one_shots: Arc::new(Semaphore::new(MAX_ONE_SHOTS)),
            config,
            db,
            mcp,
        };
        let (db_thread, mcp, own) = (Arbiter::new(), hub.mcp.clone(), hub.clone());
        db_thread.spawn_fn(move || run_db(DbWriter::new(options, outputs, mcp)));
        Arbiter::current().spawn_fn(move || run_mcp(Mcp::new(own, console, listen, notices)));
        Ok((
            hub.clone(),
            HubGuard { hub, db_thread: Some(db_thread), _run_dir: run_dir, _stand_in_home: stand_in_home },
        ))
    }

    pub fn for_caller(&self, caller: Caller) -> Self {
        Self { caller, ..self.clone() }
    }

    /// Commands pass here in the order of their calls. One that must fetch its text first holds up those behind it.
    pub async fn doorway(&self) -> Option<SemaphorePermit<'_>> {
        self.doorway.acquire().await.ok()
    }

    /// The default shell, chosen once.
    pub fn shell(&self) -> Result<Shell> {
        self.shell.clone()
    }

    /// An unknown name is an error that lists the live ones, except for `main`, which is opened.
    pub async fn session(&self, name: SessionName) -> Result<Session> {
        self.route(Route { name, open_unknown: false }).await
    }

    pub async fn session_or_new(&self, name: SessionName) -> Result<Session> {
        self.route(Route { name, open_unknown: true }).await
    }

    /// One at a time: a call whose answer is ready at once would overtake an earlier one that has yet to be woken.
    async fn route(&self, route: Route) -> Result<Session> {
        let _turn = self.routing.acquire().await;
        self.mcp.send(route).await?
    }

    /// Opens nothing.
    pub async fn find(&self, name: &SessionName) -> Result<Option<Session>> {
        Ok(self.sessions().await?.into_iter().find(|session| session.name == *name))
    }

    /// Like `session`, but a `main` that is not open stays so, and gives `None`.
    pub async fn session_if_open(&self, name: &SessionName) -> Result<Option<Session>> {
        if name.is_main() { self.find(name).await } else { self.session(name.clone()).await.map(Some) }
    }

    /// Only a background session may take the place of another.
    pub async fn open(&self, options: SessionOptions) -> Result<Session> {
        let done = if options.name.is_none() { self.done_sessions().await? } else { Vec::new() };
        self.mcp.send(Open { options, done }).await?
    }

    async fn done_sessions(&self) -> Result<Vec<Serial>> {
        let mut done = Vec::new();
        for session in self.sessions().await? {
            if session.describe().await.is_ok_and(|row| !row.busy && row.last_command.is_some()) {
                done.push(session.serial);
            }
        }
        Ok(done)
    }

    pub async fn sessions(&self) -> Result<Vec<Session>> {
        Ok(self.mcp.send(List).await?)
    }

    /// Closes the session named, or all of them.
    pub async fn close(&self, name: Option<SessionName>) -> Result<Vec<SessionName>> {
        let (names, threads): (_, Vec<Arbiter>) = self.mcp.send(Close(name)).await??.into_iter().unzip();
        join(threads).await;
        Ok(names)
    }

    /// Adds what the AI has yet to hear.
    pub async fn deliver(&self, result: CommandResult) -> Result<CommandResult> {
        Ok(self.mcp.send(Deliver(result)).await?)
    }

    pub async fn recall(&self, command_id: CommandId) -> Result<Vec<CommandResult>> {
        Ok(self.mcp.send(Recall(command_id)).await?)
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
        Ok(self.mcp.send(Show::NoTab).await??.0)
    }

    /// Lets the person see a session that is about to start a shell.
    pub fn show_once(&self, name: &SessionName) {
        self.mcp.do_send(Show::FirstTab(name.clone()));
    }

    /// Gives the site, and why no tab opened if none did.
    pub async fn open_tab(&self, name: SessionName) -> Result<(Site, Option<String>)> {
        self.mcp.send(Show::Tab(name)).await?
    }

    pub async fn share(&self, session: Session, role: Option<Role>) -> Result<Option<String>> {
        self.mcp.send(Share(session, role)).await?
    }

    pub async fn tabs(&self, name: SessionName) -> Result<usize> {
        Ok(self.mcp.send(CountTabs(name)).await?)
    }

    pub async fn admit<T: Send + 'static>(
        &self,
        token: String,
        name: SessionName,
        enter: impl FnOnce(Admission) -> T + Send + 'static,
    ) -> std::result::Result<T, Denial> {
        let admitted = self.mcp.send(Admit { token, name, enter: Box::new(enter) }).await;
        admitted.unwrap_or_else(|_| Err(Denial::NoSession("the server is stopping".into())))
    }
}

impl HubGuard {
    /// Ends every session, and waits until the history is written.
    pub async fn stop(mut self) {
        // An error means that the actor has stopped already.
        for session in self.hub.sessions().await.unwrap_or_default() {
            let _ = session.replay.send(Tabs::DismissAll).await;
        }
        let _ = self.hub.close(None).await;
        let _ = self.hub.store(|_| Ok(())).await;
        join(self.db_thread.take().into_iter().inspect(|thread| _ = thread.stop()).collect()).await;
    }
}

impl Drop for HubGuard {
    fn drop(&mut self) {
        self.hub.mcp.do_send(Stop);
        self.db_thread.as_ref().map(Arbiter::stop);
    }
}

async fn join(threads: Vec<Arbiter>) {
    // A thread that panicked has ended too.
    let _ = spawn_blocking(move || threads.into_iter().for_each(|thread| drop(thread.join()))).await;
}

//! The library's front: handles to the actors.

use std::{sync::Arc, time::Duration};

use tokio::sync::mpsc;

use crate::{
    actors::{self, Console, Delivery, Hub, HubGuard, Role, TabLink},
    command::{Call, CommandResult, Input, Request, Wait},
    config::Config,
    error::Result,
    id::SessionName,
    web,
};

/// Starts the actors on the console that the settings name, with the web terminal at hand.
pub(crate) fn start_hub(config: Arc<Config>) -> anyhow::Result<(Hub, HubGuard)> {
    let console = Arc::new(config.settings.shell.backend);
    start_hub_on(console, config)
}

pub(crate) fn start_hub_on(console: Arc<dyn Console>, config: Arc<Config>) -> anyhow::Result<(Hub, HubGuard)> {
    let (access, run_access) = actors::mailbox();
    let (hub, guard) = Hub::start(config, console, access.into())?;
    let actor = web::Access::new(hub.clone());
    // An actor starts only in its thread's own task set, and a call from rmcp is outside that.
    actix::Arbiter::current().spawn_fn(move || run_access(actor));
    Ok((hub, guard))
}

/// A set of sessions with one history. Dropping it ends every process that they started.
pub struct Server {
    hub: Hub,
    guard: HubGuard,
}

impl Server {
    /// Starts the actors, with no shell and no port yet.
    ///
    /// # Panics
    /// Outside an actix system, such as `#[actix::main]` makes.
    pub fn start(config: Config) -> Result<Self> {
        let (hub, guard) = start_hub(Arc::new(config))?;
        Ok(Self { hub, guard })
    }

    /// The session of this name, which is opened if there is none.
    pub async fn session(&self, name: &str) -> Result<Session> {
        let actors = self.hub.session_or_new(SessionName::parse(name)?).await?;
        Ok(Session { actors, timeout: self.hub.config.settings.shell.timeout })
    }

    /// Ends every session, and waits until the history is written. Their processes may take a moment longer to go.
    pub async fn stop(self) {
        self.guard.stop().await;
    }
}

/// One persistent shell. Each call returns when the command exits, when it waits for input, or at `shell.timeout`.
#[derive(Clone)]
pub struct Session {
    actors: actors::Session,
    timeout: Duration,
}

impl Session {
    /// Runs a command. Calls made together run in turn.
    pub async fn execute(&self, command: &str) -> Result<CommandResult> {
        self.actors.call(Call::Execute(Request::checked(command)?, Wait::up_to(self.timeout))).await
    }

    /// Types a line into the running program.
    pub async fn send_input(&self, line: &str) -> Result<CommandResult> {
        self.actors
            .call(Call::Type(Input::Text { text: line.to_owned(), enter: true }, Wait::up_to(self.timeout)))
            .await
    }

    /// Follows what a browser tab would be sent.
    pub fn follow(&self) -> Follower {
        let (outlet, deliveries) = mpsc::unbounded_channel();
        Follower { link: self.actors.join(Role::View, move |delivery| drop(outlet.send(delivery))), deliveries }
    }
}

/// A session's live stream. One that falls megabytes behind skips to a redraw, and never slows the shell.
pub struct Follower {
    link: TabLink,
    deliveries: mpsc::UnboundedReceiver<Delivery>,
}

impl Follower {
    /// The next terminal bytes, colours included; the first redraw the screen. `None` once the session has closed.
    pub async fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            let delivery = self.deliveries.recv().await?;
            self.link.note_taken(&delivery);
            if let Delivery::Terminal(bytes) = delivery {
                return Some(bytes.into());
            }
        }
    }
}

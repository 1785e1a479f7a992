//! The handle to one session's four actors.

use std::{path::PathBuf, sync::Arc};

use actix::{dev::channel, prelude::*};
use tokio::sync::oneshot;

use super::{
    Hub,
    filter::{Filter, Peek},
    interactive::{Calls, Describe, Interactive, Locate, PersonActed},
    pty_session::{ListProcesses, PtyControl, PtySession, Resize},
    replay_buffer::{Announce, Delivery, ReadScreen, ReplayBuffer, Role, TabLink, Tabs},
    session_config::SessionConfig,
    status::{ListedSession, SessionRow},
};
use crate::{
    caller::Client,
    command::{Call, CallId, CommandResult, Holder, State},
    error::{Error, Result},
    id::{CommandId, Serial, SessionName},
    output::StoredOutput,
    shell::{ScriptCall, Shell, WorkingState},
    terminal::{Screen, Size},
};

#[derive(Clone)]
pub struct Session {
    pub name: SessionName,
    pub shell: Shell,
    /// Tells it from an earlier session of the same name.
    pub serial: Serial,
    pub(super) pty: Addr<PtySession>,
    pub(super) replay: Addr<ReplayBuffer>,
    pub(super) interactive: Addr<Interactive>,
    pub(super) filter: Addr<Filter>,
}

/// An address, and the means to run its actor later, so that actors can be given each other.
///
/// The mailbox takes every message at once, which keeps them in order. What bounds it is on the senders' side:
/// the reader's permits, the tabs' windows, and the limit on calls.
pub fn mailbox<A: Actor<Context = Context<A>>>() -> (Addr<A>, impl FnOnce(A) + Send) {
    let (sender, receiver) = channel::channel(0);
    (Addr::new(sender), |actor| drop(Context::with_receiver(receiver).run(actor)))
}

impl Session {
    /// Starts the actors on `thread`, with no shell yet.
    pub(super) fn start(session_config: SessionConfig, cwd: PathBuf, hub: Hub, thread: &Arbiter) -> Self {
        let ((pty, run_pty), (replay, run_replay)) = (mailbox(), mailbox());
        let ((interactive, run_interactive), (filter, run_filter)) = (mailbox(), mailbox());
        let (name, shell) = (session_config.name.clone(), session_config.shell.clone());
        let session = Self { name, shell, serial: Serial::next(), pty, replay, interactive, filter };
        let own = session.clone();
        thread.spawn_fn(move || {
            let painted = session_config.console.paints_frames();
            let secrets = hub.config.secrets.clone();
            secrets.learn_environment(&session_config.variables.resolve());
            run_filter(Filter::new(hub.rules, secrets, hub.outputs, painted, own.interactive.clone(), hub.db.clone()));
            run_interactive(Interactive::new(&session_config, cwd, own.clone(), hub.db, hub.mcp));
            run_replay(ReplayBuffer::new(hub.config, own.pty, own.interactive));
            run_pty(PtySession::new(session_config, own.replay, hub.spares));
        });
        session
    }

    pub fn call(&self, call: Call) -> impl Future<Output = Result<CommandResult>> {
        self.call_as(Client::default(), call)
    }

    /// The session has the call when this returns. Dropping the future cancels it.
    pub fn call_as(&self, client: Client, call: Call) -> impl Future<Output = Result<CommandResult>> {
        let (id, (reply, answer)) = (CallId::next(), oneshot::channel());
        self.interactive.do_send(Calls::Make(id, client, call, reply));
        let mut cancel = CancelOnDrop(Some(id), &self.interactive);
        async move {
            let answer = answer.await;
            cancel.disarm();
            let mut result = answer.map_err(|_| Error::session_gone())??;
            if result.state != State::Exited {
                result.add_screen(self.read_screen(Screen::view).await?);
            }
            Ok(result)
        }
    }

    pub fn wake(&self) {
        self.interactive.do_send(Calls::Wake);
    }

    pub fn take_control(&self) {
        self.interactive.do_send(PersonActed::Handed(Holder::Person));
    }

    pub fn set_paused(&self, is_paused: bool) {
        self.interactive.do_send(PersonActed::Paused(is_paused));
    }

    pub fn hand_back(&self) {
        self.interactive.do_send(PersonActed::Handed(Holder::Shared));
    }

    pub async fn describe(&self) -> Result<SessionRow> {
        Ok(self.interactive.send(Describe).await?)
    }

    pub async fn place(&self) -> Result<WorkingState> {
        self.call(Call::Settle).await?;
        Ok(self.interactive.send(Locate).await?)
    }

    pub async fn processes(&self) -> Result<Vec<u32>> {
        Ok(self.pty.send(ListProcesses).await?)
    }

    pub async fn resize(&self, size: Size) -> Result<()> {
        Ok(self.pty.send(Resize(size)).await?)
    }

    pub async fn read_screen<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut Screen) -> T + Send + 'static,
    ) -> Result<T> {
        Ok(self.replay.send(ReadScreen(Box::new(read))).await?)
    }

    pub async fn peek(&self, id: CommandId) -> Option<StoredOutput> {
        self.filter.send(Peek(id)).await.ok()?
    }

    /// Tells the owner's tabs of all sessions.
    pub fn show_sessions(&self, summaries: Arc<[ListedSession]>) {
        self.replay.do_send(Announce::Roster(summaries));
    }

    /// Lets the person run a saved script by its call.
    pub fn load_script(&self, script: ScriptCall) {
        self.pty.do_send(PtyControl::LoadScript(script));
    }

    pub fn disconnect_guests(&self) {
        self.replay.do_send(Tabs::DisconnectGuests);
    }

    /// `sink` gets a snapshot, and then everything as it happens.
    pub fn join(&self, role: Role, sink: impl Fn(Delivery) + Send + 'static) -> TabLink {
        TabLink::join(self.replay.clone(), role, Box::new(sink))
    }
}

struct CancelOnDrop<'a>(Option<CallId>, &'a Addr<Interactive>);

impl CancelOnDrop<'_> {
    fn disarm(&mut self) {
        self.0 = None;
    }
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.into_iter().for_each(|id| self.1.do_send(Calls::Cancel(id)));
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{path::Path, time::Duration};

    use super::*;
    use crate::{
        actors::HubGuard,
        command::{Request, Wait},
        config::Config,
    };

    fn start(home: &Path) -> (Hub, HubGuard) {
        let mut config = Config::load(home).unwrap();
        config.settings.shell.program = Some("sh".into());
        crate::server::start_hub(Arc::new(config)).unwrap()
    }

    async fn execute(hub: &Hub, session: &str, command: &str) -> Result<CommandResult> {
        let session = hub.session_or_new(SessionName::parse(session)?).await?;
        hub.add_news(session.call(Call::Execute(Request::new(command), Wait::up_to(Duration::from_secs(60)))).await?)
            .await
    }

    #[actix::test]
    async fn a_panic_answers_its_sessions_calls_and_spares_the_others() {
        let home = tempfile::tempdir().unwrap();
        let (hub, guard) = start(home.path());
        execute(&hub, "other", "x=kept").await.unwrap();

        let main = hub.session(SessionName::main()).await.unwrap();
        let waiting = main.call(Call::Execute(Request::new("sleep 100"), Wait::up_to(Duration::from_secs(100))));
        let (waited, read) = tokio::join!(waiting, main.read_screen::<()>(|_| panic!("a fault")));
        assert_eq!((waited.unwrap_err(), read.unwrap_err()), (Error::session_gone(), Error::session_gone()));

        let other = execute(&hub, "other", "echo $x").await.unwrap();
        assert_eq!(other.output, "kept");
        assert!(other.notice.unwrap().contains("`main` stopped"));
        assert_eq!(execute(&hub, "main", "echo new").await.unwrap().output, "new");
        guard.stop().await;
    }
}

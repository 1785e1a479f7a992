//! A command in a fresh process with no terminal. It has a thread of its own, and no session.

use std::{
    fs,
    sync::mpsc,
    time::{Duration, Instant},
};

use anyhow::Context;
use tempfile::TempDir;

use super::{Hub, db_writer::Record, spares::TakeOneShot};
use crate::{
    command::{Capture, CommandResult, Outcome, Request, Started, Stream},
    error::Result,
    id::CommandId,
    platform::{self, PipeEvent, ProcessTree},
    shell::{Shell, WorkingState},
    store::{Author, InConversation, NewCommand},
    terminal::Size,
    transcript::Transcript,
};

/// What the history shows in place of a session. No session can have this name.
const SESSION_LABEL: &str = "(one-shot)";
/// The side file in which a shell leaves the result's `warning`.
const WARNING_FILE: &str = "warning";
/// Chunks that the reader may be ahead.
const CHUNKS_AHEAD: usize = 4;
/// Piped output has no screen; this only bounds how far back a redraw can reach.
const PAGE: Size = Size { cols: 500, rows: 50 };

pub struct OneShot {
    pub shell: Shell,
    pub place: WorkingState,
    pub request: Request,
    pub limit: Duration,
}

pub struct Ran {
    pub id: CommandId,
    /// Both streams together, filtered. It has no exit code if the time ran out.
    pub result: CommandResult,
    pub stdout: String,
    pub stderr: String,
    /// If `stdout` is only a first page: where the kept output goes on.
    pub next_offset: Option<u64>,
}

/// A shell with no terminal. The fields drop in order: the processes end before their side files go.
pub struct PipedShell {
    _tree: ProcessTree,
    events: mpsc::Receiver<PipeEvent>,
    folder: TempDir,
}

impl PipedShell {
    pub fn start(shell: &Shell, state: WorkingState, command: &str, folder: TempDir) -> anyhow::Result<Self> {
        let launch = shell.one_shot(command, state.cwd, state.env, folder.path())?;
        let (sender, events) = mpsc::sync_channel(CHUNKS_AHEAD);
        let tree = platform::run_piped(launch, Box::new(move |event| drop(sender.send(event))))?;
        Ok(Self { _tree: tree, events, folder })
    }

    /// False once it has printed or ended, which a spare does only if something is wrong.
    pub fn is_waiting(&self) -> bool {
        matches!(self.events.try_recv(), Err(mpsc::TryRecvError::Empty))
    }
}

impl OneShot {
    /// Once it has started, it runs to its end or its limit whether or not the caller waits.
    pub async fn run(self, hub: &Hub) -> Result<Ran> {
        let turn = hub.one_shots.clone().acquire_owned().await.context("the server is stopping")?;
        let (id, hub) = (CommandId::random(), hub.clone());
        let command = NewCommand {
            id: id.to_string(),
            text: self.request.command.to_string(),
            source: Author::Ai,
            session: SESSION_LABEL.into(),
            cwd: self.place.cwd.to_string_lossy().into_owned(),
            host: None,
            conversation: InConversation::Own(hub.client.id.clone()),
        };
        let running = tokio::spawn(async move {
            // The command runs even without a history.
            let _ = hub.db.send(Record::Begin(command)).await;
            let spare = self.take_spare(&hub).await;
            platform::run_blocking(move || {
                let _turn = turn;
                self.run_to_end(spare, &id, &hub).inspect_err(|_| hub.db.do_send(Record::cut_off(&id)))
            })
            .await?
        });
        Ok(running.await.context("the command's thread stopped")??)
    }

    async fn take_spare(&self, hub: &Hub) -> Option<PipedShell> {
        let shell = Some(self.shell.clone()).filter(Shell::starts_slowly)?;
        let take = TakeOneShot { shell, state: self.place.clone(), command: self.request.command.clone() };
        hub.spares.send(take).await.ok()?
    }

    fn run_to_end(self, spare: Option<PipedShell>, id: &CommandId, hub: &Hub) -> anyhow::Result<Ran> {
        let (Self { shell, place, request, limit }, began) = (self, Instant::now());
        let process = match spare {
            Some(spare) => spare,
            None => {
                let folder = platform::private_dir().context("could not make a temporary folder")?;
                PipedShell::start(&shell, place.clone(), &request.command, folder)?
            }
        };

        let secrets = &hub.config.secrets;
        secrets.learn_environment(&place.env);
        let started = Started {
            host: None,
            id: id.clone(),
            source: Author::Ai,
            request: Request { client: hub.client.id.clone(), ..request },
        };
        let mut capture =
            Capture::new(started, Transcript::new(PAGE, 0).masking(secrets), hub.rules.clone(), hub.outputs.clone());
        let (mut stdout, mut stderr) = (Stream::new(secrets), Stream::new(secrets));
        let exit_code = loop {
            let texts = match limit.checked_sub(began.elapsed()).and_then(|left| process.events.recv_timeout(left).ok())
            {
                Some(PipeEvent::Stdout(bytes)) => stdout.push(&bytes),
                Some(PipeEvent::Stderr(bytes)) => stderr.push(&bytes),
                Some(PipeEvent::Exited(code)) => break Some(code),
                None => break None,
            };
            texts.iter().for_each(|text| capture.feed(text));
        };
        let warning =
            fs::read_to_string(process.folder.path().join(WARNING_FILE)).ok().filter(|_| exit_code == Some(0));
        drop(process);

        let duration = began.elapsed();
        hub.db.do_send(Record::ended(id, exit_code, duration, &capture.end(exit_code).unwrap_or_default()));
        let outcome =
            Outcome { id: Some(id.clone()), exit_code, duration: Some(duration), warning, ..Outcome::default() };
        let mut result = CommandResult { cwd: Some(place.cwd.to_string_lossy().into_owned()), ..(&outcome).into() };
        capture.give(&hub.client, &mut result);
        let (stdout, next_offset) = stdout.finish_paged(&capture.started.request.command, exit_code);
        Ok(Ran { id: id.clone(), result, stdout, stderr: stderr.finish(), next_offset })
    }
}

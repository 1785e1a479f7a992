//! The `inside` argument: acting in the shell that the session's running command has opened.

use std::time::Duration;

use anyhow::{anyhow, ensure};
use bytes::Bytes;

use super::{CallContext, InnerShell};
use crate::{
    actors::Session,
    command::{Call, Inside, Request, State, Wait},
    error::{Error, Result},
    id::{CommandId, SessionName},
    shell::{InnerIdentity, MAX_IN_BAND_BYTES, WorkingState},
    terminal::Screen,
};

/// A file's bytes go through the terminal, which is slow, and the answer must come before a client gives up.
const TRANSFER_WAIT: Duration = Duration::from_secs(50);

/// The inner shell as a call found it, before any approval.
pub struct InnerTarget {
    session: Session,
    found: Found,
}

enum Found {
    Shell(InnerIdentity),
    /// The person's command has opened it. Nothing is typed there until they allow that.
    NeedsConsent(CommandId),
}

/// An inner shell that can take commands.
pub struct Entered {
    pub session: Session,
    pub shell: InnerIdentity,
}

impl InnerTarget {
    /// `None` unless `inside`. It also tells the approval stage which shell the call is for.
    pub async fn find(inside: bool, name: &SessionName, call: &CallContext) -> Result<Option<Self>> {
        if !inside {
            return Ok(None);
        }
        let session = call.hub.session_if_open(name).await?.ok_or_else(|| {
            Error::Refused(format!("no command is running in `{name}` that could have opened another shell"))
        })?;
        let found = enter(&session, None).await?;
        call.set_inner_shell(match &found {
            Found::Shell(shell) => InnerShell {
                shell: shell.shell.clone(),
                host: shell.host.clone(),
                state: WorkingState { cwd: shell.cwd.clone().into(), ..WorkingState::default() },
                needs_consent: false,
            },
            Found::NeedsConsent(_) => describe_unprobed(&session).await?,
        });
        Ok(Some(Self { session, found }))
    }

    /// Call it only once the call is approved, which gives the person's consent.
    pub async fn enter(self) -> Result<Entered> {
        let consent = if let Found::NeedsConsent(id) = &self.found { Some(id.clone()) } else { None };
        match (self.found, enter(&self.session, consent).await?) {
            (Found::Shell(before), Found::Shell(shell)) if before == shell => {
                Ok(Entered { session: self.session, shell })
            }
            (Found::NeedsConsent(_), Found::Shell(shell)) => Ok(Entered { session: self.session, shell }),
            _ => Err(Error::Refused(
                "the inner shell or its directory changed while this call waited, so it was not run; look again".into(),
            )),
        }
    }
}

async fn enter(session: &Session, consent: Option<CommandId>) -> Result<Found> {
    let answer = session.call(Call::Enter { consent }).await?;
    answer.inside.map(Found::Shell).or(answer.command_id.map(Found::NeedsConsent)).ok_or_else(Error::session_gone)
}

/// What can be said of a shell from its prompt and the command that opened it.
async fn describe_unprobed(session: &Session) -> Result<InnerShell> {
    let is_powershell = session.read_screen(Screen::view).await?.before_cursor.contains("PS ");
    Ok(InnerShell {
        shell: if is_powershell { "pwsh" } else { "bash" }.into(),
        host: session.describe().await?.last_command.unwrap_or_default(),
        state: WorkingState::default(),
        needs_consent: true,
    })
}

impl Entered {
    /// Makes `request` run `text` in this shell.
    pub fn direct(&self, request: Request, text: &str) -> Request {
        Request { inside: Some(Inside { level: self.shell.level, text: text.into(), is_transfer: false }), ..request }
    }

    /// How that shell would name `path` in full. Only for showing: the shell itself resolves it.
    pub fn full_path(&self, path: &str) -> String {
        let separator = if self.shell.cwd.contains('\\') { '\\' } else { '/' };
        let is_full = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
        if is_full { path.into() } else { format!("{}{separator}{path}", self.shell.cwd.trim_end_matches(separator)) }
    }

    pub async fn read_file(&self, path: &str) -> anyhow::Result<Bytes> {
        let file = self.transfer("read", path, &self.shell.dialect.read_file(path, MAX_IN_BAND_BYTES)).await?;
        file.ok_or_else(|| anyhow!("{} did not arrive whole, or changed meanwhile; try again", self.full_path(path)))
    }

    pub async fn write_file(&self, path: &str, bytes: &[u8], append: bool) -> anyhow::Result<()> {
        ensure!(
            bytes.len() <= MAX_IN_BAND_BYTES,
            "the text is over the limit of {} MiB for a file inside another shell; append it in parts",
            MAX_IN_BAND_BYTES >> 20
        );
        self.transfer("write", path, &self.shell.dialect.write_file(path, bytes, append)).await.map(drop)
    }

    /// The person and the history see it as a comment.
    async fn transfer(&self, verb: &str, path: &str, text: &str) -> anyhow::Result<Option<Bytes>> {
        ensure!(!path.is_empty() && !path.contains(char::is_control), "`path` is empty or holds a control character");
        let inside = Some(Inside { level: self.shell.level, text: text.into(), is_transfer: true });
        let request = Request { inside, ..Request::new(&format!("# {verb} {path}")) };
        let result = self.session.call(Call::Execute(request, Wait::up_to(TRANSFER_WAIT))).await?;
        let (path, host) = (self.full_path(path), &self.shell.host);
        ensure!(
            result.state == State::Exited,
            "the {verb} of {path} on {host} has not finished; poll tells how it ends"
        );
        ensure!(result.exit_code == Some(0), "could not {verb} {path} on {host}: {}", result.output);
        Ok(result.file)
    }
}

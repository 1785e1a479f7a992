//! How `mcp` finds the `serve` of its home: a file that counts only while a lock beside it is held.

use std::{
    fs::{self, File, TryLockError},
    net::SocketAddr,
    path::Path,
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{atomic_file, config::Config, id::SessionName, project, shell::Shell, store};

const FILE: &str = "serve.json";
/// Apart from the file, since Windows lets nobody else read a locked one.
const LOCK: &str = "serve.lock";

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Announcement {
    pub address: SocketAddr,
    pub pid: u32,
    pub shell_guide: String,
    /// Absent from the first release's file.
    pub details: Option<Details>,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Details {
    pub version: String,
    pub settings_fingerprint: u64,
    /// See [`Config::safeguards`].
    pub safeguards: Option<u64>,
    /// Its `main` session's start, named by [`project::own_session_name`]. Any other project gets a session of its own.
    pub project: SessionName,
    /// It ends by itself once it has been idle for `server.keep_minutes`.
    pub until_idle: bool,
}

impl Announcement {
    pub fn new(config: &Config, address: SocketAddr, until_idle: bool) -> Result<Self> {
        let shell = Shell::choose(config.settings.shell.program.as_deref())?;
        let details = Details {
            version: env!("CARGO_PKG_VERSION").into(),
            settings_fingerprint: config.fingerprint,
            safeguards: config.safeguards(),
            project: project::own_session_name(config)?,
            until_idle,
        };
        Ok(Self { address, pid: std::process::id(), shell_guide: shell.guide().into(), details: Some(details) })
    }

    /// A server that lacks the approvals or masking of `config` would do what the owner has just forbidden.
    pub fn check_safeguards(&self, config: &Config) -> Result<()> {
        let wanted = config.safeguards();
        ensure!(
            wanted.is_none() || wanted == self.details.as_ref().and_then(|details| details.safeguards),
            "the running `pwsh-terminal serve` does not have the `approvals` and `secrets` settings that this client \
             started with, so nothing was done; ask the user to restart this client and, if that does not help, to run \
             `pwsh-terminal stop`, which ends its terminals"
        );
        Ok(())
    }

    /// Why this server may not behave as a client with `config` expects.
    pub fn mismatch(&self, config: &Config) -> Option<&'static str> {
        match self.details.as_ref().filter(|details| details.version == env!("CARGO_PKG_VERSION")) {
            None => Some("is of another release than this program, and may lack some tools, arguments and settings"),
            Some(details) if details.settings_fingerprint != config.fingerprint => {
                Some("was started with other settings than the file has now, and still uses those")
            }
            Some(_) => None,
        }
    }

    /// It stands until the returned file is closed.
    pub fn publish(&self, home: &Path) -> Result<File> {
        let _turn = store::lock_home(home)?;
        ensure!(Self::find(home).is_none(), "another `serve` is running with the same home");
        // Written first, so that nobody pairs our lock with a dead server's address.
        atomic_file::write(&home.join(FILE), &serde_json::to_vec(self)?, false)?;
        let lock = File::create(home.join(LOCK))?;
        lock.lock()?;
        Ok(lock)
    }

    /// Without the lock, the address could be any program's by now, and must not be sent the token.
    pub fn find(home: &Path) -> Option<Self> {
        let held = ServeLock::open(home).is_held();
        held.then(|| serde_json::from_slice(&fs::read(home.join(FILE)).ok()?).ok())?
    }
}

/// The lock of a home's `serve`. Kept open, it shows that the server lives even after the home has been deleted.
pub struct ServeLock(Option<File>);

impl ServeLock {
    pub fn open(home: &Path) -> Self {
        Self(File::open(home.join(LOCK)).ok())
    }

    pub fn is_held(&self) -> bool {
        self.0.as_ref().is_some_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

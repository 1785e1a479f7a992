//! How `mcp` finds the `serve` of its home: a file that counts only while a lock beside it is held.

use std::{
    fs::{self, File, TryLockError},
    net::SocketAddr,
    path::Path,
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{atomic_file, store};

const FILE: &str = "serve.json";
/// Apart from the file, since Windows lets nobody else read a locked one.
const LOCK: &str = "serve.lock";

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Announcement {
    pub address: SocketAddr,
    pub pid: u32,
    pub shell_guide: String,
}

impl Announcement {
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
        let held = matches!(File::open(home.join(LOCK)).ok()?.try_lock_shared(), Err(TryLockError::WouldBlock));
        held.then(|| serde_json::from_slice(&fs::read(home.join(FILE)).ok()?).ok())?
    }
}

//! Which clients a home has now. Each `mcp` holds a lock on a file, which the OS frees however the process ends.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use crate::{project, store};

/// Held by every client, also by one that has made no call yet.
const CONNECTED: &str = "connected";

pub struct Presence {
    pub id: String,
    _lock: File,
}

impl Presence {
    pub fn connected(home: &Path) -> io::Result<Self> {
        let _home_lock = store::lock_home(home)?;
        let lock = open(home, CONNECTED)?;
        lock.lock_shared()?;
        Ok(Self { id: CONNECTED.into(), _lock: lock })
    }

    /// Takes the first free id for this client in this directory. One that returns gets its old id, and so its news.
    pub fn claim_id(home: &Path, client: &str, directory: &Path) -> io::Result<Self> {
        let _home_lock = store::lock_home(home)?;
        let (stem, mut number) = (project::label(client, &(client, directory)), 1);
        loop {
            let id = format!("{stem}-{number}");
            let lock = open(home, &id)?;
            match lock.try_lock() {
                Ok(()) => return Ok(Self { id, _lock: lock }),
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }
}

/// The ids of the clients that have made a call, or `None` if no client is connected. It removes the files of the rest.
pub fn clients(home: &Path) -> Option<Vec<String>> {
    // Locking would make the folders of a home that has been deleted.
    let entries = fs::read_dir(folder(home)).ok()?;
    let _home_lock = store::lock_home(home);
    let mut held = Vec::new();
    for entry in entries.flatten() {
        if File::open(entry.path()).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock))) {
            held.push(entry.file_name().to_string_lossy().into_owned());
        } else {
            let _ = fs::remove_file(entry.path());
        }
    }
    held.sort();
    (!held.is_empty()).then(|| held.into_iter().filter(|id| id != CONNECTED).collect())
}

fn folder(home: &Path) -> PathBuf {
    home.join("clients")
}

fn open(home: &Path, name: &str) -> io::Result<File> {
    fs::create_dir_all(folder(home))?;
    File::options().create(true).truncate(false).write(true).open(folder(home).join(name))
}

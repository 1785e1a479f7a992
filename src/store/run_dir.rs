//! A folder that proves that its server lives, by a lock that the OS frees however the process ends.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

const LOCK: &str = "lock";

/// `home/run/<id>/`, removed on drop.
pub struct RunDir {
    // Dropped first: Windows may refuse to remove a folder with an open file.
    _lock: File,
    folder: TempDir,
    id: String,
}

impl RunDir {
    /// Makes this server's folder, and removes those of dead servers.
    pub fn claim(home: &Path) -> io::Result<RunDir> {
        // Without this lock, another server could sweep our folder between its making and its locking.
        let _home_lock = lock_home(home)?;
        for entry in fs::read_dir(parent(home))?.flatten() {
            if entry.file_name() != LOCK && !is_alive(entry.path()) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let folder = tempfile::Builder::new().prefix("").rand_bytes(10).tempdir_in(parent(home))?;
        let lock = File::create(folder.path().join(LOCK))?;
        lock.lock()?;
        let id = folder.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(RunDir { _lock: lock, folder, id })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// The folder that holds every server's own.
pub(super) fn parent(home: &Path) -> PathBuf {
    home.join("run")
}

/// Keeps the other servers of this home waiting until the file is dropped.
pub fn lock_home(home: &Path) -> io::Result<File> {
    fs::create_dir_all(parent(home))?;
    let file = File::options().create(true).truncate(false).write(true).open(parent(home).join(LOCK))?;
    file.lock()?;
    Ok(file)
}

/// Asks for a shared lock, so that two who ask at once do not take each other for the server.
pub(super) fn is_alive(run_dir: impl AsRef<Path>) -> bool {
    File::open(run_dir.as_ref().join(LOCK))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Whether the server that wrote a row has ended.
pub(super) fn is_gone(run_dir: Option<&str>, own_run_dir: &str) -> bool {
    !run_dir.is_some_and(|dir| dir == own_run_dir || is_alive(dir))
}

/// The folders of all servers of this home, running or dead.
pub fn run_dirs(home: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(parent(home)).into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| path.is_dir())
}

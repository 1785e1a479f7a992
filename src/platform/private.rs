//! Temporary folders that only their owner can enter.

use std::path::Path;
use std::{fs, io, process};

use tempfile::TempDir;

use super::os;

/// A new private folder, in memory where the system has such a place. Those of dead servers are swept.
pub fn private_dir() -> io::Result<TempDir> {
    let family = format!("pwsh-terminal-{:x}-", os::pid_namespace());
    let prefix = format!("{family}{}-", process::id());
    let create_in = |parent: &Path| {
        sweep(parent, &family);
        os::private_dir_builder().prefix(&prefix).tempdir_in(parent)
    };
    match os::memory_folders().iter().find_map(|parent| create_in(parent).ok()) {
        Some(dir) => Ok(dir),
        None => create_in(&std::env::temp_dir()).map_err(super::limits::name_limit),
    }
}

fn sweep(parent: &Path, family: &str) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let owner = name.to_str().and_then(|name| name.strip_prefix(family)?.split_once('-')?.0.parse().ok());
        if owner.is_some_and(|pid| !os::is_alive(pid)) {
            // Another user's folder refuses, and is theirs to sweep.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

//! The settings that a new user gets. They differ from the defaults, which must stay as they were released.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

const SETTINGS: &str = "\
# Settings of pwsh-terminal. Every key that is left out has its default.

secrets:
  # Tokens, keys and passwords in output reach neither the AI nor the disk.
  mask: true

server:
  # Terminals outlive the client, and end after this long with no client, tab or running command.
  keep_minutes: 60
";

/// Writes `config.yaml` unless the home has one. Gives its path if it did.
pub fn write_recommended_settings(home: &Path) -> io::Result<Option<PathBuf>> {
    fs::create_dir_all(home)?;
    let path = home.join("config.yaml");
    match File::create_new(&path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(None),
        file => file?.write_all(SETTINGS.as_bytes()).map(|()| Some(path)),
    }
}

//! Where a joined client works. Clients in different projects share one `serve`, and must not share its directory.

use std::{
    ffi::OsString,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{config::Config, id::SessionName, platform, shell::Shell};

/// Enough to recognise a folder or a client, with room left in a session's name.
const MAX_LABEL_CHARS: usize = 24;

/// What a joined `mcp` would have started its own sessions from.
#[derive(Clone, Deserialize, Serialize)]
pub struct Project {
    /// The session that its calls mean by `main`.
    pub main: SessionName,
    pub directory: PathBuf,
    pub shell: PathBuf,
    pub env: Option<Vec<(OsString, OsString)>>,
}

impl Project {
    /// This process's own. `in_main` names the project that the server's `main` belongs to.
    pub fn own(config: &Config, in_main: &SessionName) -> Result<Self> {
        let (directory, shell) = start_of(config)?;
        let main = Some(session_name(&directory, &shell)).filter(|name| name != in_main).unwrap_or_default();
        // Windows rebuilds each shell's environment from the user's settings, so that a new PATH is seen.
        let env = (!platform::IS_WINDOWS).then(|| std::env::vars_os().collect());
        Ok(Self { main, directory, shell, env })
    }
}

/// The name of this process's project's main session, unless that is `main` itself.
pub fn own_session_name(config: &Config) -> Result<SessionName> {
    start_of(config).map(|(directory, shell)| session_name(&directory, &shell))
}

fn start_of(config: &Config) -> Result<(PathBuf, PathBuf)> {
    Ok((config.start_directory()?, Shell::choose(config.settings.shell.program.as_deref())?.program))
}

fn session_name(directory: &Path, shell: &Path) -> SessionName {
    let folder = directory.file_name().unwrap_or_default().to_string_lossy();
    // By its name alone, since clients find one shell by different paths.
    SessionName::parse(&label(&folder, &(directory, shell.file_name()))).unwrap_or_default()
}

/// A name that is safe for a file or a session: the plain characters of `text`, and a short hash of `identity`.
pub fn label(text: &str, identity: &impl Hash) -> String {
    let plain = text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(MAX_LABEL_CHARS);
    let mut hasher = DefaultHasher::new();
    identity.hash(&mut hasher);
    format!("{}-{:06x}", String::from_iter(plain), hasher.finish() >> 40).trim_start_matches('-').into()
}

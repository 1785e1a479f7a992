//! Adds this program to an MCP client's settings.

mod places;
mod settings;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use self::places::Host;
use crate::atomic_file;

/// Our key among a client's servers.
const NAME: &str = "pwsh-terminal";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Vscode,
    Cursor,
}

impl Client {
    fn servers_key(self) -> &'static str {
        if self == Client::Vscode { "servers" } else { "mcpServers" }
    }

    /// Claude Desktop's file holds stdio servers only, and has no `type`.
    fn transport(self) -> Option<&'static str> {
        (self != Client::ClaudeDesktop).then_some("stdio")
    }
}

fn arguments(flags: &[String]) -> Vec<String> {
    [&["mcp".to_owned()], flags].concat()
}

/// A whole settings file with only our entry, for a person to merge into theirs.
pub fn entry(client: Client, exe: &Path, flags: &[String]) -> String {
    let mut entry = client.transport().map_or(json!({}), |transport| json!({ "type": transport }));
    entry["command"] = json!(exe.to_string_lossy());
    entry["args"] = json!(arguments(flags));
    format!("{:#}", json!({ client.servers_key(): { NAME: entry } }))
}

/// Returns the files that now hold the entry.
pub fn install(client: Client, exe: &Path, flags: &[String]) -> Result<Vec<PathBuf>> {
    let home = std::env::home_dir().context("your home folder is not known; add the entry of `--print` by hand")?;
    install_on(&Host { os: std::env::consts::OS, home, variables: std::env::vars_os().collect() }, client, exe, flags)
}

fn install_on(host: &Host, client: Client, exe: &Path, flags: &[String]) -> Result<Vec<PathBuf>> {
    let exe = exe.to_str().with_context(|| format!("{} is not Unicode; move the program elsewhere", exe.display()))?;
    let files = host.settings_files(client);
    // All are edited before any is written, so that one broken file changes nothing.
    let edits = files.iter().map(|file| {
        edit(file, client, exe, flags)
            .with_context(|| format!("{} is left as it is; mend it and try again", file.display()))
    });
    for (file, text) in files.iter().zip(edits.collect::<Result<Vec<_>>>()?) {
        if let Some(text) = text {
            atomic_file::write(file, text.as_bytes(), false)
                .with_context(|| format!("{} could not be written", file.display()))?;
        }
    }
    Ok(files)
}

/// The file's new text, unless it is right already.
fn edit(file: &Path, client: Client, exe: &str, flags: &[String]) -> Result<Option<String>> {
    let before = match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read?,
    };
    Ok(Some(settings::with_entry(&before, client, exe, flags)?).filter(|after| *after != before))
}

//! Adds this program to an MCP client's settings.

mod codex;
mod json;
mod places;
mod recommended;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::places::Host;
pub use self::recommended::write_recommended_settings;
use crate::atomic_file;

/// Our key among a client's servers.
const NAME: &str = "pwsh-terminal";
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Vscode,
    Cursor,
    Codex,
    Gemini,
    Pi,
}

impl Client {
    fn servers_key(self) -> &'static str {
        if self == Client::Vscode { "servers" } else { "mcpServers" }
    }

    /// Claude Desktop's file holds stdio servers only, and has no `type`.
    fn names_transport(self) -> bool {
        self != Client::ClaudeDesktop
    }
}

fn arguments(flags: &[String]) -> Vec<String> {
    [&["mcp".to_owned()], flags].concat()
}

/// A whole settings file with only our entry, for a person to merge into theirs.
pub fn entry(client: Client, exe: &Path, flags: &[String]) -> Result<String> {
    with_entry("", &Host::this(), client, &exe.to_string_lossy(), flags)
}

/// Returns the files that now hold the entry.
pub fn install(client: Client, exe: &Path, flags: &[String]) -> Result<Vec<PathBuf>> {
    let host = Host::this();
    ensure!(host.home != Path::new(""), "your home folder is not known; add the entry of `--print` by hand");
    install_on(&host, client, exe, flags)
}

fn install_on(host: &Host, client: Client, exe: &Path, flags: &[String]) -> Result<Vec<PathBuf>> {
    let exe = exe.to_str().with_context(|| format!("{} is not Unicode; move the program elsewhere", exe.display()))?;
    let files = host.settings_files(client);
    // All are edited before any is written, so that one broken file changes nothing.
    let edits = files.iter().map(|file| {
        edit(file, host, client, exe, flags)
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
fn edit(file: &Path, host: &Host, client: Client, exe: &str, flags: &[String]) -> Result<Option<String>> {
    let before = match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read?,
    };
    Ok(Some(with_entry(&before, host, client, exe, flags)?).filter(|after| *after != before))
}

fn with_entry(text: &str, host: &Host, client: Client, exe: &str, flags: &[String]) -> Result<String> {
    let body = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let edited = match client {
        Client::Codex => codex::with_entry(body, exe, flags)?,
        _ => json::with_entry(body, host, client, exe, flags)?,
    };
    Ok(format!("{}{edited}", &text[..text.len() - body.len()]))
}

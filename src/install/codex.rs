//! Puts our entry into Codex's `config.toml`, and leaves all else as it was written.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::{NAME, arguments};

/// Codex starts a server with a few variables only, and passes on those that `env_vars` names.
/// These find our home, the browser and the ssh agent.
const PASSED_ON: [&str; 12] = [
    "PWSH_TERMINAL_HOME",
    "POWERSHELL_TERMINAL_HOME",
    "BROWSER",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "WSL_DISTRO_NAME",
    "WSL_INTEROP",
    "SSH_AUTH_SOCK",
];

pub fn with_entry(text: &str, exe: &str, flags: &[String]) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let entry = table(table(document.as_table_mut(), "mcp_servers")?, NAME)?;
    if entry.get("command").and_then(Item::as_str) != Some(exe) {
        entry.insert("command", value(exe));
    }
    // Arguments that are there already are the user's own.
    if !flags.is_empty() || !entry.contains_key("args") {
        entry.insert("args", value(Array::from_iter(arguments(flags))));
    }
    let names = entry.entry("env_vars").or_insert(value(Array::new()));
    let names = names.as_array_mut().context("its `env_vars` is not an array")?;
    for name in PASSED_ON {
        if names.iter().all(|known| known.as_str() != Some(name)) {
            names.push(name);
        }
    }
    // The library writes every line end as a line feed.
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

/// The table under `name`, made if it is missing.
fn table<'a>(parent: &'a mut dyn TableLike, name: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(name, Item::Table(new));
    }
    parent.get_mut(name).and_then(Item::as_table_like_mut).with_context(|| format!("its `{name}` is not a table"))
}

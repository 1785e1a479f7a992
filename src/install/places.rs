//! Where each client keeps the user's MCP servers, on each OS.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::PathBuf;

use super::Client;

const DESKTOP_FILE: &str = "claude_desktop_config.json";

/// What the places depend on, as a value, so that every OS's can be tested on any.
pub struct Host {
    pub os: &'static str,
    pub home: PathBuf,
    pub variables: HashMap<OsString, OsString>,
}

impl Host {
    pub fn this() -> Self {
        let home = std::env::home_dir().unwrap_or_default();
        Self { os: std::env::consts::OS, home, variables: std::env::vars_os().collect() }
    }

    pub fn settings_files(&self, client: Client) -> Vec<PathBuf> {
        vec![match client {
            Client::ClaudeDesktop => return self.claude_desktop_files(),
            Client::ClaudeCode => self.folder("CLAUDE_CONFIG_DIR", &[]).join(".claude.json"),
            Client::Vscode => self.app_data().join("Code").join("User").join("mcp.json"),
            Client::Cursor => self.home.join(".cursor").join("mcp.json"),
            Client::Codex => self.folder("CODEX_HOME", &[".codex"]).join("config.toml"),
            Client::Gemini => self.folder("GEMINI_CLI_HOME", &[]).join(".gemini").join("settings.json"),
            Client::Pi => self.folder("PI_CODING_AGENT_DIR", &[".pi", "agent"]).join("mcp.json"),
        }]
    }

    /// The Store build sees its package's file in place of the usual one, if that exists. So files that exist come
    /// first: a new one in the package would hide the servers in the usual one.
    fn claude_desktop_files(&self) -> Vec<PathBuf> {
        let usual = self.app_data().join("Claude").join(DESKTOP_FILE);
        let mut files = self.store_packages();
        files.iter_mut().for_each(|package| package.extend(["LocalCache", "Roaming", "Claude", DESKTOP_FILE]));
        files.push(usual);
        if files.iter().any(|file| file.exists()) {
            files.retain(|file| file.exists());
        }
        files
    }

    fn store_packages(&self) -> Vec<PathBuf> {
        if self.os != "windows" {
            return Vec::new();
        }
        let packages = fs::read_dir(self.folder("LOCALAPPDATA", &["AppData", "Local"]).join("Packages"));
        let packages = packages.into_iter().flatten().flatten();
        packages
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("Claude_"))
            .map(|entry| entry.path())
            .collect()
    }

    /// Electron's `appData` folder.
    fn app_data(&self) -> PathBuf {
        match self.os {
            "windows" => self.folder("APPDATA", &["AppData", "Roaming"]),
            "macos" => self.home.join("Library").join("Application Support"),
            _ => self.folder("XDG_CONFIG_HOME", &[".config"]),
        }
    }

    /// The folder that a variable names, or else the one under the home folder.
    fn folder(&self, variable: &str, under_home: &[&str]) -> PathBuf {
        let usual = || under_home.iter().fold(self.home.clone(), |path, name| path.join(name));
        self.variable(variable).map_or_else(usual, PathBuf::from)
    }

    pub fn variable(&self, name: &str) -> Option<&OsString> {
        self.variables.get(OsStr::new(name)).filter(|value| !value.is_empty())
    }
}

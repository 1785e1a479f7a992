//! Settings from flags and the environment. A flag beats the environment, which beats the file.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};

use crate::config::{Config, expand_tilde, wait_of};

pub const ENVIRONMENT_HELP: &str = "\
Environment:
  PWSH_TERMINAL_HOME     Folder for config.yaml, the history, the token and logs [default: ~/.powershell-terminal]
  PWSH_TERMINAL_SHELL    Like --shell
  PWSH_TERMINAL_CWD      Directory in which shells start
  PWSH_TERMINAL_TIMEOUT  Seconds that a call waits for its command [default: 55]";

#[derive(clap::Args)]
pub struct Options {
    /// Settings file [default: config.yaml in the home folder]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// pwsh, powershell, cmd, bash, zsh, sh, or a path to one
    #[arg(long, global = true, value_name = "PROGRAM")]
    pub shell: Option<String>,
    /// Port of the web terminal, or the next free one; 0 takes any [default: 8090]
    #[arg(long, global = true, value_name = "N")]
    pub port: Option<u16>,
    /// Open no browser tab unasked
    #[arg(long, global = true)]
    no_browser: bool,
}

impl Options {
    pub fn home() -> Result<PathBuf> {
        let named = variable("PWSH_TERMINAL_HOME").or_else(|| variable("POWERSHELL_TERMINAL_HOME"));
        let home = named
            .map(|home| expand_tilde(home.as_ref()))
            .or_else(|| Some(env::home_dir()?.join(".powershell-terminal")));
        home.context("your home folder is not known; set PWSH_TERMINAL_HOME")
    }

    /// Whether a file is named in place of the home's `config.yaml`.
    pub fn has_settings_file(&self) -> bool {
        self.config.is_some()
    }

    pub fn config(&self) -> Result<Config> {
        let mut config = Config::read(&Self::home()?, self.config.as_deref())?;

        let (shell, server) = (&mut config.settings.shell, &mut config.settings.server);
        shell.program = self.shell.clone().or_else(|| variable("PWSH_TERMINAL_SHELL")).or(shell.program.take());
        shell.cwd = variable("PWSH_TERMINAL_CWD").map(PathBuf::from).or(shell.cwd.take());
        if let Some(text) = variable("PWSH_TERMINAL_TIMEOUT") {
            shell.timeout =
                text.parse().ok().and_then(wait_of).with_context(|| {
                    format!("PWSH_TERMINAL_TIMEOUT is `{text}`; it must be seconds, from 0 to 86400")
                })?;
        }
        server.port = self.port.unwrap_or(server.port);
        server.auto_open_browser &= !self.no_browser;
        Ok(config)
    }

    /// The flags that were given, for a client to start us with from any directory.
    pub fn flags(&self) -> Result<Vec<String>> {
        let config = self.config.as_ref().map(std::path::absolute).transpose()?;
        let values = [
            ("--config", config.map(|file| file.display().to_string())),
            ("--shell", self.shell.clone()),
            ("--port", self.port.map(|port| port.to_string())),
        ];
        let given = values.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        Ok(given.chain(self.no_browser.then(|| "--no-browser".into())).collect())
    }
}

/// A client's settings form leaves a variable empty, not unset.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

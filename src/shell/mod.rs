//! The shells: which one runs, and how commands go into it.

mod dialects;
mod event;
mod probe;
mod protocol;
mod tracker;
mod transport;
mod typed_line;

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use self::dialects::{Cmd, Dialect, Posix, PowerShell};
pub use self::{
    dialects::{InBand, ScriptCall, SpareFiles, Startup},
    event::{INTERRUPTED, InnerIdentity, InnerState, Question, ShellEvent, WorkingState},
    probe::{is_shell_prompt, may_replace_shell},
    protocol::{Reader, StateChange},
    tracker::{InnerRequest, Tracker},
    transport::MAX_IN_BAND_BYTES,
};
#[cfg(any(test, feature = "fuzzing"))]
pub use self::{
    protocol::{Draft, Report},
    typed_line::TypedLine,
};
use crate::platform::{self, Env, Launch};

/// The most that a terminal holds of one line when no line editor reads it. It drops the rest without a word.
pub const MAX_LINE_BYTES: usize = if cfg!(target_os = "macos") { 1023 } else { 4095 };

/// A saved script with plain line ends and no byte order mark.
pub fn plain_script(content: &str) -> String {
    // Where lines end otherwise, a lone CR is the script's own.
    let line_end = if content.contains('\n') { "\r\n" } else { "\r" };
    content.trim_start_matches('\u{feff}').replace(line_end, "\n")
}

/// A shell that is installed here.
#[derive(Clone)]
pub struct Shell {
    pub program: PathBuf,
    dialect: &'static dyn Dialect,
}

impl Shell {
    /// The shell named, or else this system's first choice.
    pub fn choose(named: Option<&str>) -> anyhow::Result<Self> {
        let preferred = || platform::default_shells().iter().find_map(|name| Self::find(name).ok());
        match named {
            None => preferred().context("no shell was found; install PowerShell 7, or name one in shell.program"),
            Some(name) => Self::find(name).map_err(|fault| match preferred() {
                Some(other) => anyhow!("{fault}; with none named, {} would be used", other.program.display()),
                None => fault,
            }),
        }
    }

    fn find(name: &str) -> anyhow::Result<Self> {
        // A name such as `BASH` means the same where file names have a case.
        let program = platform::find_program(name)
            .or_else(|| platform::find_program(&name.to_lowercase()))
            .with_context(|| format!("the shell `{name}` was not found"))?;
        let stem = program.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let dialect: &dyn Dialect = match stem.split('-').next().unwrap_or_default() {
            "pwsh" => &PowerShell::Core,
            "powershell" if platform::IS_WINDOWS => &PowerShell::Windows,
            "powershell" => &PowerShell::Core,
            "cmd" => &Cmd,
            "bash" => &Posix::Bash,
            "zsh" => &Posix::Zsh,
            "sh" | "dash" | "ash" => &Posix::Sh,
            _ => anyhow::bail!("the shell `{name}` is not one of pwsh, powershell, cmd, bash, zsh and sh"),
        };
        Ok(Self { program, dialect })
    }

    pub fn name(&self) -> &'static str {
        self.dialect.name()
    }

    pub fn is_posix(&self) -> bool {
        matches!(self.name(), "bash" | "zsh" | "sh")
    }

    /// Only PowerShell does, so only it has spares.
    pub fn starts_slowly(&self) -> bool {
        matches!(self.name(), "pwsh" | "powershell")
    }

    pub fn guide(&self) -> &'static str {
        self.dialect.guide()
    }

    pub fn script(&self, name: &str, content: &str, args: &[String]) -> anyhow::Result<ScriptCall> {
        self.dialect.script(name, &plain_script(content), args)
    }

    /// A fresh process that runs `command`, with its files in `dir`.
    pub fn one_shot(&self, command: &str, cwd: PathBuf, env: Env, dir: &Path) -> anyhow::Result<Launch> {
        let mut launch = self.launch(cwd, env, dir);
        self.dialect.one_shot(&mut launch, dir, command).context("could not write the command to a temporary file")?;
        Ok(launch)
    }

    fn launch(&self, cwd: PathBuf, mut env: Env, dir: &Path) -> Launch {
        platform::set_variable(&mut env, "PWSH_TERMINAL_SHELL_TYPE", self.name());
        Launch { program: self.program.clone(), args: Vec::new(), cwd, env, scratch: Some(dir.into()) }
    }
}

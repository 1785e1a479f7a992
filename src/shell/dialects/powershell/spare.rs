//! A PowerShell that is started ahead, and told its directory and environment when it is wanted.

use std::{
    ffi::{OsStr, OsString},
    fs, io,
    path::PathBuf,
};

use super::{BOM, REQUEST_FILE, set_directory_variable};
use crate::{platform::Env, shell::WorkingState};

const SCRIPT: &str = include_str!("spare.ps1");

/// How the names begin of the variables that PowerShell, .NET or the system's libraries read only as they start.
const STARTUP_VARIABLES: &[&str] = &[
    "POWERSHELL_",
    "PSMODULE",
    "PSEXECUTIONPOLICY",
    "PSREADLINE",
    "__PS",
    "DOTNET_",
    "COMPLUS_",
    "CORECLR_",
    "COR_",
    "CLR_",
    "LANG",
    "LC_",
    "TZ",
    "ICU_",
    "TERM",
    "NO_COLOR",
    "HOME",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "XDG_",
    "TMP",
    "TEMP",
    "PATHEXT",
    "LD_",
    "DYLD_",
    "SSL_",
    "OPENSSL_",
    "KRB5",
    "GSS_",
];

/// The server's side of a spare shell's side files.
pub struct SpareFiles {
    folder: PathBuf,
    /// The environment that the shell was started with.
    given: Env,
}

impl SpareFiles {
    /// Makes a spare of the shell that is about to start in `state`, with `folder` for its side files.
    pub fn new(folder: PathBuf, state: &WorkingState) -> io::Result<Self> {
        fs::write(folder.join("spare"), format!("{BOM}{SCRIPT}"))?;
        Ok(Self { folder, given: launch_environment(state) })
    }

    /// Lets the shell go on in `state`, with `command` if it is a one-shot. False, with nothing changed, if the shell is
    /// not ready or would differ from a fresh one.
    pub fn release(&self, state: &WorkingState, command: Option<&str>) -> bool {
        let released = || {
            let ready = fs::read_to_string(self.folder.join("ready")).ok()?;
            let directory = state.cwd.to_str().filter(|_| state.cwd.is_dir())?;
            let changes = changes(&self.given, &parse_environment(&ready), &launch_environment(state))?;
            command.map_or(Ok(()), |command| fs::write(self.folder.join(REQUEST_FILE), command)).ok()?;
            let partial = self.folder.join("partial-wanted");
            fs::write(&partial, format!("{BOM}{directory}{changes}")).ok()?;
            fs::remove_file(self.folder.join("ready")).ok()?;
            fs::rename(partial, self.folder.join("wanted")).ok()
        };
        released().is_some()
    }
}

fn launch_environment(state: &WorkingState) -> Env {
    let mut env = state.env.clone();
    set_directory_variable(&mut env, &state.cwd);
    env
}

fn parse_environment(text: &str) -> Env {
    text.split('\0').filter_map(|pair| pair.split_once('=')).map(|(name, value)| (name.into(), value.into())).collect()
}

/// What turns a shell that was `given` one environment, and has made `current` of it, into one that was given `wanted`.
/// Each change is a NUL and `NAME=VALUE`, with no value for a removal. `None` if only a fresh start would do.
fn changes(given: &Env, current: &Env, wanted: &Env) -> Option<String> {
    let removed = given.keys().filter(|name| !wanted.contains_key(*name)).map(|name| (name, None));
    let differs =
        |(name, value): &(&OsString, &OsString)| ![given, current].iter().any(|env| env.get(*name) == Some(value));
    let set = wanted.iter().filter(differs).map(|(name, value)| (name, Some(value)));
    removed.chain(set).map(|(name, value)| change(name, value.map(OsString::as_os_str))).collect()
}

fn change(name: &OsStr, value: Option<&OsStr>) -> Option<String> {
    let name = name.to_str()?;
    let is_read_at_start = STARTUP_VARIABLES.iter().any(|start| name.to_uppercase().starts_with(start));
    // .NET cannot set an empty value, or a name such as cmd's `=C:`.
    if is_read_at_start || name.contains('=') || value.is_some_and(OsStr::is_empty) {
        return None;
    }
    Some(format!("\0{name}={}", value.map_or(Some(""), OsStr::to_str)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_variables_that_a_running_shell_heeds_are_changed() {
        let given = parse_environment("PATH=/bin\0GONE=1\0LANG=C");
        let current = parse_environment("PATH=/pwsh:/bin\0GONE=1\0LANG=C\0PSModulePath=/modules");
        for (wanted, expected) in [
            ("PATH=/bin\0GONE=1\0LANG=C", Some("")),
            ("PATH=/pwsh:/bin\0GONE=1\0LANG=C\0PSModulePath=/modules", Some("")),
            ("PATH=/venv\0LANG=C\0NEW=a=b", Some("\0GONE=\0NEW=a=b\0PATH=/venv")),
            ("PATH=/bin\0GONE=1\0LANG=de_DE", None),
            ("PATH=/bin\0GONE=1", None),
            ("PATH=/bin\0GONE=1\0LANG=C\0PSModulePath=/other", None),
            ("PATH=/bin\0GONE=\0LANG=C", None),
        ] {
            assert_eq!(changes(&given, &current, &parse_environment(wanted)).as_deref(), expected, "{wanted:?}");
        }
    }
}

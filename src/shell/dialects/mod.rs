//! What the server must know of a kind of shell.

mod cmd;
mod in_band;
mod posix;
mod powershell;

use std::{
    borrow::Cow,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::Path,
};

pub use self::{
    cmd::Cmd,
    in_band::{Family, InBand, InBandSettings, heading, in_band_dialect},
    posix::Posix,
    powershell::{PowerShell, SpareFiles},
};
use super::transport::REQUEST_FILE;
use crate::platform::{self, Launch};

/// Ctrl+Alt+Shift+F12: no keyboard layout changes it, and nobody has it bound.
pub const EDITOR_KEY: &str = "\x1b[24;8~";

/// Set to `cat` for the AI's commands. Windows has no `cat`, but git and gh take the word to mean no pager.
pub const PAGERS: &[&str] = if platform::IS_WINDOWS { &["GIT_PAGER", "GH_PAGER"] } else { UNIX_PAGERS };

/// Each but `PAGER` belongs to a program that prefers it to `PAGER`, or ignores `PAGER`.
const UNIX_PAGERS: &[&str] = &[
    "PAGER",
    "GIT_PAGER",
    "GH_PAGER",
    "GLAB_PAGER",
    "JJ_PAGER",
    "HGPAGER",
    "DELTA_PAGER",
    "BAT_PAGER",
    "MANPAGER",
    "SYSTEMD_PAGER",
    "AWS_PAGER",
    "PSQL_PAGER",
    "NIX_PAGER",
    "RI_PAGER",
    "PERLDOC_PAGER",
    "DVC_PAGER",
];

/// How one spawn's hooks should behave.
#[derive(Clone, Copy, Default)]
pub struct Startup {
    /// The console lets marks overtake text, so each start and end mark needs a fence before it.
    pub fenced: bool,
    pub load_profile: bool,
    /// The environment is another session's, so it must win over what the profile sets.
    pub keep_env: bool,
}

/// What one spawn's hooks are given.
pub struct Hooks<'a> {
    /// The private folder for side files.
    pub dir: &'a Path,
    pub nonce: &'a str,
    pub startup: Startup,
}

/// A saved script as a side file, and the command that runs it.
#[derive(Clone, Debug)]
pub struct ScriptCall {
    pub command: String,
    pub name: String,
    pub extension: &'static str,
    pub content: String,
}

/// A script's side file, without its extension. The name itself may be unfit for a file.
pub fn script_stem(name: &str) -> String {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    format!("script-{:x}", hasher.finish())
}

/// The AI's command has fallen silent with the cursor after `line`.
pub struct Pause<'a> {
    pub line: &'a str,
    pub interrupted: bool,
    /// A prompt has shown since the command began, and the shell has no child whose prompt it might be.
    pub prompted: bool,
}

pub trait Dialect: Sync {
    fn name(&self) -> &'static str;

    /// How the shell is described to a model.
    fn guide(&self) -> &'static str;

    /// Writes the hooks, and makes `launch` start a shell that loads them.
    fn interactive(&self, launch: &mut Launch, hooks: &Hooks) -> io::Result<()>;

    /// Makes `launch` run `command` and exit, with any files in `dir`.
    fn one_shot(&self, launch: &mut Launch, dir: &Path, command: &str) -> io::Result<()>;

    /// The request file's text.
    fn request<'a>(&self, command: &'a str) -> Cow<'a, str> {
        command.into()
    }

    /// The keys that get the shell going, where it is the shell and not the command that has stopped.
    fn release(&self, _pause: Pause) -> Option<&'static str> {
        None
    }

    /// The keys that make the shell take the request, with or without a line editor.
    fn wake(&self, editor: bool) -> &'static str;

    /// The keys that put text on a command line that has no editor, without running it.
    fn keys_for_draft(&self, text: &str) -> String {
        text.replace(char::is_control, " ")
    }

    /// Whether waking keys wait their turn however slow the shell is, so that a repeat would reach the command.
    fn queues_keys(&self) -> bool {
        false
    }

    /// Whether the hooks report what the person typed. If not, the server follows their keys.
    fn reports_typing(&self, editor: bool) -> bool;

    /// `content` has plain line ends and no byte order mark.
    fn script(&self, name: &str, content: &str, args: &[String]) -> anyhow::Result<ScriptCall>;
}

//! What the server must know of a kind of shell to work in it through the terminal alone.

use super::{Dialect, Posix, PowerShell};

/// A terminal on macOS holds 1,024 bytes of a line.
pub const MAX_TYPED_LINE_BYTES: usize = 900;

/// What a shell's answer to the probe shows it to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Bash,
    Zsh,
    Sh,
    PowerShell,
}

pub struct InBandSettings<'a> {
    pub nonce: &'a str,
    pub fenced: bool,
    /// It is in the probe's line, which the hooks remove from the shell's history.
    pub probe_word: &'a str,
    /// Of a POSIX shell, so that the loader does nothing in any other.
    pub pid: Option<u32>,
}

/// Whatever is typed after the first line or key is comments, which are harmless if they reach the wrong shell.
/// Keys after a NUL are kept back until the hooks print the mark `R`.
pub trait InBand: Sync {
    fn dialect(&self) -> &'static dyn Dialect;

    /// The keys that load the hooks.
    fn loader(&self, settings: &InBandSettings) -> String;

    /// The keys that run `text`, in the shell with this nonce and no other.
    fn request(&self, text: &str, nonce: &str, editor: bool) -> String;

    /// The keys that put text in a line editor, unrun.
    fn keys_for_editor(&self, text: &str, _replace: bool) -> String {
        self.dialect().keys_for_draft(text)
    }

    /// A command that runs a script, whose `exit` ends only the script.
    fn script(&self, content: &str, args: &[String]) -> String;

    /// A command that sends a file's bytes, or fails and prints why.
    fn read_file(&self, path: &str, max_bytes: usize) -> String;

    fn write_file(&self, path: &str, bytes: &[u8], append: bool) -> String;
}

pub fn in_band_dialect(family: Family) -> Option<&'static dyn InBand> {
    match family {
        Family::Bash => Some(&Posix::Bash),
        Family::Zsh => Some(&Posix::Zsh),
        Family::Sh => Some(&Posix::Sh),
        Family::PowerShell => Some(&PowerShell::Core),
    }
}

/// What stands above a command's output on a console that paints frames: one row, the same on both sides.
pub fn heading(command: &str) -> String {
    const CHARACTERS: usize = 60;
    command.lines().next().unwrap_or_default().chars().filter(|key| !key.is_control()).take(CHARACTERS).collect()
}

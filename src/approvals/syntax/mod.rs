//! Turns a shell's text into the steps that it would take. What a grammar does not vouch for becomes `Unknown`.

pub mod cmd;
pub mod posix;
mod posix_word;
pub mod powershell;
mod powershell_parser;
mod word;

pub use self::{
    powershell_parser::PowerShellParser,
    word::{Value, Word},
};

/// Deeper than people write, and shallow enough for a thread's stack.
const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    PowerShell,
    WindowsPowerShell,
    Cmd,
    Bash,
    Zsh,
    Sh,
}

impl Dialect {
    /// From a shell's name or path.
    pub fn named(shell: &str) -> Option<Self> {
        Some(match program_name(shell).as_str() {
            "pwsh" => Self::PowerShell,
            "powershell" => Self::WindowsPowerShell,
            "cmd" => Self::Cmd,
            "bash" => Self::Bash,
            "zsh" => Self::Zsh,
            "sh" | "dash" | "ash" => Self::Sh,
            _ => return None,
        })
    }

    pub fn is_powershell(self) -> bool {
        matches!(self, Self::PowerShell | Self::WindowsPowerShell)
    }

    pub fn is_posix(self) -> bool {
        matches!(self, Self::Bash | Self::Zsh | Self::Sh)
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Run(Command),
    /// Sets a variable of the shell, which is harmless unless the shell or a program acts on it.
    Assign {
        source: String,
        name: String,
    },
    /// Changes something without a command, as a redirection or a method does.
    Change {
        source: String,
        reason: String,
    },
    /// Could run any command.
    Unknown {
        source: String,
        reason: String,
    },
}

impl Step {
    pub fn change(source: &str, reason: impl Into<String>) -> Self {
        Self::Change { source: source.into(), reason: reason.into() }
    }

    pub fn unknown(source: &str, reason: impl Into<String>) -> Self {
        Self::Unknown { source: source.into(), reason: reason.into() }
    }
}

#[derive(Clone, Debug)]
pub struct Command {
    pub source: String,
    pub name: Word,
    pub arguments: Vec<Word>,
    /// It takes objects from a PowerShell pipeline.
    pub is_piped: bool,
}

impl Command {
    /// `None` if there are no words.
    pub fn from_words(source: &str, words: &[Word]) -> Option<Self> {
        let (name, arguments) = words.split_first()?;
        Some(Self { source: source.into(), name: name.clone(), arguments: arguments.into(), is_piped: false })
    }
}

/// `git` for `C:\Git\GIT.exe`.
pub fn program_name(path: &str) -> String {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    let stem = [".exe", ".com", ".cmd", ".bat", ".ps1"].iter().find_map(|extension| file.strip_suffix(extension));
    stem.unwrap_or(&file).to_owned()
}

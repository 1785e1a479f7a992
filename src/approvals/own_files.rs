//! The files that hold the rules and the tokens. A call that names one asks, whatever the mode and the rules.

use std::path::{Path, PathBuf};

use super::{saved, verdict::Verdict};
use crate::config::Config;

const NAMES: &[&str] = &["token", "mcp_token", "config.yaml", saved::FILE];
/// How a command can reach the home folder without its whole path.
const HOME_HINTS: &[&str] = &[".powershell-terminal", "pwsh_terminal_home", "powershell_terminal_home"];
const REASON: &str = "it reaches the terminal's own settings or tokens";

pub struct OwnFiles {
    home: PathBuf,
    settings_file: PathBuf,
}

impl OwnFiles {
    pub fn of(config: &Config) -> Self {
        Self { home: config.home.clone(), settings_file: config.file.clone() }
    }

    pub fn judge_path(&self, path: &Path) -> Verdict {
        let path = comparable(path);
        let mut own = NAMES.iter().map(|name| self.home.join(name)).chain([self.settings_file.clone()]);
        if own.any(|file| comparable(&file) == path) { Verdict::ask("", REASON) } else { Verdict::default() }
    }

    /// This goes by the text alone, so it catches slips and not every disguise.
    pub fn judge_text(&self, text: &str, cwd: &Path) -> Verdict {
        let text = text.replace('\\', "/").to_lowercase();
        let names_path = |path: &Path| {
            let path = path.to_string_lossy().replace('\\', "/").to_lowercase();
            text.match_indices(&path).any(|(at, _)| !text[at + path.len()..].starts_with(char::is_alphanumeric))
        };
        let names_file = NAMES.iter().any(|name| text.contains(name));
        let reaches = names_path(&self.home)
            || names_path(&self.settings_file)
            || HOME_HINTS.iter().any(|hint| text.contains(hint))
            || (names_file && comparable(cwd) == comparable(&self.home));
        if reaches { Verdict::ask("", REASON) } else { Verdict::default() }
    }
}

/// With links followed, as far as the path exists, and without letter case.
fn comparable(path: &Path) -> String {
    let in_real_folder = || Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    let real = dunce::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.into());
    real.to_string_lossy().to_lowercase()
}

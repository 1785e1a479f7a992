//! The filter's settings, from `claude` in config.yaml.

use serde::{Deserialize, Serialize};

use super::kind::CommandKind;

/// The most lines that come back whole, by kind of command.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Thresholds {
    pub test: usize,
    pub install: usize,
    pub system_info: usize,
    pub network: usize,
    pub file_listing: usize,
    pub file_viewing: usize,
    pub log_search: usize,
    pub generic: usize,
}

/// Hiding a line that the model needs costs it a turn, so only tests and installs are cut well before the byte budget.
impl Default for Thresholds {
    fn default() -> Self {
        Self {
            test: 30,
            install: 40,
            system_info: 500,
            network: 500,
            file_listing: 500,
            file_viewing: 1000,
            log_search: 500,
            generic: 500,
        }
    }
}

impl Thresholds {
    pub(super) fn of(&self, kind: CommandKind) -> usize {
        match kind {
            CommandKind::Test => self.test,
            CommandKind::Install => self.install,
            CommandKind::SystemInfo => self.system_info,
            CommandKind::Network => self.network,
            CommandKind::FileListing => self.file_listing,
            CommandKind::FileViewing => self.file_viewing,
            CommandKind::LogSearch => self.log_search,
            CommandKind::Generic => self.generic,
        }
    }
}

/// How many lines of each end a reduced answer shows.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Truncation {
    pub head_lines: usize,
    pub tail_lines: usize,
}

impl Default for Truncation {
    fn default() -> Self {
        Self { head_lines: 10, tail_lines: 20 }
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub max_output_bytes: usize,
    pub thresholds: Thresholds,
    pub truncation: Truncation,
    /// Substrings that mark a line as an error, besides the built-in ones.
    pub error_patterns: Vec<String>,
    /// When false, nothing is searched for errors: long output is cut to its head and tail.
    pub auto_send_errors: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_output_bytes: 8000,
            thresholds: Thresholds::default(),
            truncation: Truncation::default(),
            error_patterns: Vec::new(),
            auto_send_errors: true,
        }
    }
}

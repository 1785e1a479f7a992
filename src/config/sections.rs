//! The sections of `config.yaml`, with their defaults.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Deserializer};

use super::values::{accepted, days, flag, loopback, minutes, origin, path, scalar, seconds, within};
use crate::{
    approvals::ApprovalSettings,
    filter::{self, Thresholds, Truncation},
    platform::Backend,
    secrets::SecretSettings,
    terminal::{Replay, Size},
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, expecting = "sections such as `shell:`")]
pub struct Settings {
    pub shell: ShellSettings,
    pub buffer: BufferSettings,
    pub claude: ClaudeSettings,
    pub interactive: InteractiveSettings,
    pub server: ServerSettings,
    pub database: DatabaseSettings,
    pub approvals: ApprovalSettings,
    pub secrets: SecretSettings,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, expecting = "indented `key: value` lines")]
pub struct ShellSettings {
    #[serde(deserialize_with = "path")]
    pub program: Option<String>,
    #[serde(deserialize_with = "path")]
    pub cwd: Option<PathBuf>,
    #[serde(deserialize_with = "flag")]
    pub load_profile: bool,
    #[serde(deserialize_with = "seconds")]
    pub timeout: Duration,
    #[serde(deserialize_with = "flag")]
    pub interrupt_on_cancel: bool,
    #[serde(deserialize_with = "within::<_, _, 10, 500>")]
    pub cols: u16,
    #[serde(deserialize_with = "within::<_, _, 2, 200>")]
    pub rows: u16,
    #[serde(deserialize_with = "within::<_, _, 0, 500>")]
    pub min_cols: u16,
    #[serde(deserialize_with = "within::<_, _, 1, 256>")]
    pub max_sessions: usize,
    #[serde(deserialize_with = "within::<_, _, 0, 86_400>")]
    pub spare_seconds: u64,
    #[serde(deserialize_with = "backend")]
    pub backend: Backend,
}

impl Default for ShellSettings {
    fn default() -> Self {
        Self {
            program: None,
            cwd: None,
            load_profile: false,
            timeout: Duration::from_secs(55),
            interrupt_on_cancel: false,
            cols: 160,
            rows: 48,
            min_cols: 100,
            max_sessions: 32,
            spare_seconds: 180,
            backend: Backend::default(),
        }
    }
}

impl ShellSettings {
    pub fn size(&self) -> Size {
        Size { cols: self.cols, rows: self.rows }
    }
}

fn backend<'de, D: Deserializer<'de>>(from: D) -> Result<Backend, D::Error> {
    scalar(from, "winpty or system", |text| serde_json::from_value(text.into()).ok())
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, expecting = "indented `key: value` lines")]
pub struct BufferSettings {
    #[serde(deserialize_with = "within::<_, _, 0, 1_000_000>")]
    pub max_lines: usize,
    #[serde(rename = "cleanup_on_full", deserialize_with = "accepted")]
    _cleanup_on_full: (),
}

impl Default for BufferSettings {
    fn default() -> Self {
        Self { max_lines: 10_000, _cleanup_on_full: () }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, expecting = "indented `key: value` lines")]
pub struct ClaudeSettings {
    #[serde(deserialize_with = "within::<_, _, 200, 1_048_576>")]
    max_output_bytes: usize,
    thresholds: Thresholds,
    truncation: Truncation,
    error_patterns: Vec<String>,
    #[serde(deserialize_with = "flag")]
    auto_send_errors: bool,
    #[serde(deserialize_with = "tool_set")]
    pub tools: ToolSet,
}

impl Default for ClaudeSettings {
    fn default() -> Self {
        let filter::Settings { max_output_bytes, thresholds, truncation, error_patterns, auto_send_errors } =
            Default::default();
        Self { max_output_bytes, thresholds, truncation, error_patterns, auto_send_errors, tools: ToolSet::All }
    }
}

impl ClaudeSettings {
    pub fn filter(&self) -> filter::Settings {
        let Self { max_output_bytes, thresholds, truncation, error_patterns, auto_send_errors, .. } = self.clone();
        filter::Settings { max_output_bytes, thresholds, truncation, error_patterns, auto_send_errors }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolSet {
    All,
    Core,
}

fn tool_set<'de, D: Deserializer<'de>>(from: D) -> Result<ToolSet, D::Error> {
    scalar(from, "all or core", |text| serde_json::from_value(text.into()).ok())
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, expecting = "indented `key: value` lines")]
pub struct InteractiveSettings {
    #[serde(deserialize_with = "within::<_, _, 0, 86_400_000>")]
    idle_ms: u64,
    #[serde(deserialize_with = "seconds")]
    pub max_s: Duration,
    #[serde(deserialize_with = "flag")]
    pub portable_detection: bool,
    #[serde(rename = "poll_ms", deserialize_with = "accepted")]
    _poll_ms: (),
}

impl Default for InteractiveSettings {
    fn default() -> Self {
        Self { idle_ms: 600, max_s: Duration::from_secs(30), portable_detection: false, _poll_ms: () }
    }
}

impl InteractiveSettings {
    pub fn idle(&self) -> Duration {
        Duration::from_millis(self.idle_ms)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, expecting = "indented `key: value` lines")]
pub struct ServerSettings {
    #[serde(deserialize_with = "loopback")]
    pub host: String,
    #[serde(deserialize_with = "within::<_, _, 0, 65_535>")]
    pub port: u16,
    #[serde(deserialize_with = "flag")]
    pub auto_open_browser: bool,
    #[serde(deserialize_with = "within::<_, _, -1, 1_000_000>")]
    replay_lines: i64,
    #[serde(deserialize_with = "within::<_, _, 0, 1_073_741_824>")]
    replay_max_bytes: usize,
    #[serde(deserialize_with = "origin")]
    pub public_url: Option<String>,
    #[serde(deserialize_with = "minutes")]
    pub keep_minutes: Duration,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            host: "localhost".into(),
            port: 8090,
            auto_open_browser: true,
            replay_lines: -1,
            replay_max_bytes: 8192,
            public_url: None,
            keep_minutes: Duration::ZERO,
        }
    }
}

impl ServerSettings {
    pub fn replay(&self) -> Replay {
        match usize::try_from(self.replay_lines) {
            Err(_) => Replay::All,
            Ok(0) => Replay::Prompt,
            Ok(lines) => Replay::Last { lines, max_bytes: self.replay_max_bytes },
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, expecting = "indented `key: value` lines")]
pub struct DatabaseSettings {
    #[serde(deserialize_with = "path")]
    pub path: Option<PathBuf>,
    /// Unset differs from 30: it spares history that was moved in.
    #[serde(deserialize_with = "days")]
    pub retention_days: Option<u32>,
    #[serde(deserialize_with = "flag")]
    pub keep_results: bool,
}

impl Default for DatabaseSettings {
    fn default() -> Self {
        Self { path: None, retention_days: None, keep_results: true }
    }
}

//! What clients that are known by name do to a long result or a long call. docs/clients.md says how each was found.

use std::time::Duration;

/// Left for a result's other fields beside its main text.
const OTHER_FIELDS_BYTES: usize = 1000;
/// Left for what a joined `mcp` and the client itself put around a result.
const WRAPPING_BYTES: usize = 400;

#[derive(Clone, Copy, Default)]
pub struct ClientLimits {
    /// It cuts a longer result, or moves it into a file. Most count characters, of which there are never more.
    result_bytes: Option<usize>,
    /// It gives up on a call soon after this, and has no setting for it.
    pub wait: Option<Duration>,
}

impl ClientLimits {
    /// `name` is the client's `clientInfo.name`.
    pub fn of(name: &str) -> Self {
        let (result_bytes, wait_seconds) = match name {
            // Its editions add to the name, as in "Visual Studio Code - Insiders".
            _ if name.starts_with("Visual Studio Code") => (Some(8192), None),
            "Code - OSS" => (Some(8192), None),
            "claude-ai" => (None, Some(55)),
            "claude-code" => (Some(48_000), None),
            "codex-mcp-client" => (Some(12_000), None),
            "gemini-cli-mcp-client" => (Some(40_000), None),
            "pi" => (Some(20_000), None),
            _ => (None, None),
        };
        Self { result_bytes, wait: wait_seconds.map(Duration::from_secs) }
    }

    /// The most for a whole result, as JSON.
    pub fn result_room(self) -> usize {
        self.result_bytes.map_or(usize::MAX, |bytes| bytes - WRAPPING_BYTES)
    }

    /// The most for a result's main text, as JSON.
    pub fn text_room(self) -> usize {
        self.result_bytes.map_or(usize::MAX, |bytes| bytes - OTHER_FIELDS_BYTES)
    }
}

/// The length of `text` within a JSON string.
pub fn json_length(text: &str) -> usize {
    text.chars().map(json_width).sum()
}

pub fn json_width(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' | '\u{8}' | '\u{c}' => 2,
        ..'\u{20}' => r"\u0000".len(),
        _ => character.len_utf8(),
    }
}

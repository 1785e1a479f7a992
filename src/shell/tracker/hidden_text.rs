//! Keeps the echo of what the server types in band from the screen, and so from tabs and results.

use std::sync::LazyLock;

use regex::Regex;

use crate::terminal::Text;

/// Only the end is looked at: for the probe's answer, or for the last words of a connection.
const KEPT_BYTES: usize = 16 << 10;

static SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|.)").expect("the pattern is valid")
});

/// Whether the text holds more than escape sequences and white space.
pub fn has_visible_characters(text: &Text) -> bool {
    !SEQUENCE.replace_all(&String::from_utf8_lossy(&text.bytes), "").trim().is_empty()
}

#[derive(Default)]
pub struct HiddenText {
    plain: String,
}

impl HiddenText {
    /// Gives back the changes of mode in it, such as bracketed paste's, which the screen must still follow.
    pub fn hide(&mut self, text: &Text) -> Option<Text> {
        let text = String::from_utf8_lossy(&text.bytes);
        self.plain += &SEQUENCE.replace_all(&text, "");
        self.plain.drain(..self.plain.ceil_char_boundary(self.plain.len().saturating_sub(KEPT_BYTES)));
        let is_mode = |sequence: &&str| sequence.starts_with("\x1b[?") && sequence.ends_with(['h', 'l']);
        let modes: String = SEQUENCE.find_iter(&text).map(|found| found.as_str()).filter(is_mode).collect();
        (!modes.is_empty()).then(|| Text::own(&modes))
    }

    pub fn plain(&self) -> &str {
        &self.plain
    }

    /// The last line, such as ssh's "Connection closed", unless it is an echo.
    pub fn last_words(&self) -> Option<&str> {
        let line = self.plain.lines().map(str::trim).rfind(|line| !line.is_empty())?;
        (!line.contains(['#', '\\']) && !line.contains("token-") && !line.contains("__pt")).then_some(line)
    }
}

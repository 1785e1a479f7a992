//! The person's command line, followed key by key, for shells whose hooks cannot report it.

/// More than a terminal in line mode takes.
const MAX_LINE_BYTES: usize = 8192;

#[derive(Default)]
pub struct TypedLine {
    line: String,
    in_escape: bool,
    /// The last key was Ctrl+V.
    next_is_text: bool,
}

impl TypedLine {
    /// Gives the line if these keys enter it. Keys after that belong to the command, and are not kept.
    pub fn press(&mut self, keys: &[u8]) -> Option<String> {
        for key in String::from_utf8_lossy(keys).chars() {
            match key {
                _ if std::mem::take(&mut self.next_is_text) => self.line.push(key),
                '\x16' => self.next_is_text = self.line.len() < MAX_LINE_BYTES,
                '\r' | '\n' => return Some(self.take()),
                '\x1b' => self.in_escape = true,
                _ if self.in_escape => self.in_escape = !matches!(key, '@'..='N' | 'P'..='Z' | 'a'..='~'),
                '\x7f' | '\x08' => drop(self.line.pop()),
                '\x03' | '\x15' => self.line.clear(),
                _ if !key.is_control() && self.line.len() < MAX_LINE_BYTES => self.line.push(key),
                _ => {}
            }
        }
        // A sequence comes in one piece, so this was the Escape key.
        self.in_escape = false;
        None
    }

    pub fn take(&mut self) -> String {
        std::mem::take(self).line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_ctrl_v_makes_text_of_a_control_key() {
        assert_eq!(TypedLine::default().press(b"a\x01\x16\tb\r").as_deref(), Some("a\tb"));
    }

    #[test]
    fn edits_are_applied_and_arrows_ignored() {
        let mut line = TypedLine::default();
        assert_eq!(line.press(b"junk\x15ecj\x7f"), None);
        assert_eq!(line.press(b"ho\x1b[D\x1bOC hi\rsecret").as_deref(), Some("echo hi"));
        assert_eq!(line.take(), "");
    }
}

//! Sorts what a tab sends into typing, pastes, and keys that the terminal acts on at once.

use bytes::Bytes;

const PASTE_START: &[u8] = b"\x1b[200~";
const CTRL_D: u8 = 0x04;
const CTRL_U: u8 = 0x15;
const CTRL_W: u8 = 0x17;
/// Ctrl+C, Ctrl+Z and Ctrl+\.
const SIGNAL_KEYS: &[u8] = b"\x03\x1a\x1c";
/// Ctrl+Q and Ctrl+S, and the reports that a tab has gained or lost the focus.
const NOT_TYPING: [&[u8]; 4] = [b"\x11", b"\x13", b"\x1b[I", b"\x1b[O"];

/// Keys from one WebSocket frame that are all treated alike.
pub enum KeyGroup {
    /// Stops what runs, and ends the line.
    Signal(Bytes),
    /// Goes to the terminal, and belongs to no line.
    Control(Bytes),
    Typing(Typing),
}

/// A part of a line.
pub struct Typing {
    pub keys: Bytes,
    /// It is bracketed, or holds several lines.
    pub is_paste: bool,
}

impl Typing {
    pub fn ends_line(&self) -> bool {
        self.keys.last().is_some_and(|key| is_enter(key) || *key == CTRL_D)
    }
}

pub fn split(keys: Bytes) -> Vec<KeyGroup> {
    if NOT_TYPING.contains(&&*keys) {
        return vec![KeyGroup::Control(keys)];
    }
    if is_bracketed(&keys) || first_line_length(&keys) < keys.len() {
        return vec![KeyGroup::Typing(Typing { keys, is_paste: true })];
    }
    let runs = keys.chunk_by(|left, right| !SIGNAL_KEYS.contains(left) && !SIGNAL_KEYS.contains(right));
    let group = |run: &[u8]| match SIGNAL_KEYS.contains(&run[0]) {
        true => KeyGroup::Signal(keys.slice_ref(run)),
        false => KeyGroup::Typing(Typing { keys: keys.slice_ref(run), is_paste: false }),
    };
    runs.map(group).collect()
}

pub fn is_enter(key: &u8) -> bool {
    matches!(key, b'\r' | b'\n')
}

pub fn has_enter(keys: &[u8]) -> bool {
    keys.iter().any(is_enter)
}

pub fn is_bracketed(keys: &[u8]) -> bool {
    memchr::memmem::find(keys, PASTE_START).is_some()
}

/// With its line end, where CR LF counts as one.
pub fn first_line_length(keys: &[u8]) -> usize {
    match memchr::memchr2(b'\r', b'\n', keys) {
        Some(end) if keys[end..].starts_with(b"\r\n") => end + 2,
        Some(end) => end + 1,
        None => keys.len(),
    }
}

/// What these keys would leave on a command line where Enter only opens a new row.
pub fn as_text(keys: &[u8]) -> String {
    struct Text(String);
    impl vte::Perform for Text {
        fn print(&mut self, key: char) {
            if key == '\x7f' { _ = self.0.pop() } else { self.0.push(key) }
        }

        fn execute(&mut self, key: u8) {
            match key {
                b'\r' | b'\n' => self.0.push('\n'),
                b'\t' => self.0.push('\t'),
                b'\x08' | b'\x7f' => _ = self.0.pop(),
                CTRL_U => self.0.truncate(self.0.trim_end_matches(|key| key != '\n').len()),
                CTRL_W => {
                    let word_end = self.0.trim_end_matches([' ', '\t']);
                    self.0.truncate(word_end.trim_end_matches(|key: char| !key.is_whitespace()).len());
                }
                _ => {}
            }
        }
    }
    let mut text = Text(String::new());
    vte::Parser::new().advance(&mut text, String::from_utf8_lossy(keys).replace("\r\n", "\r").as_bytes());
    text.0
}

/// Ctrl+D would end the shell if it reached an empty command line later.
pub fn without_end_of_file(keys: &[u8]) -> Bytes {
    keys.iter().copied().filter(|key| *key != CTRL_D).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_keeps_tabs_and_rows_and_drops_sequences() {
        let pasted = [PASTE_START, "a\tb\r\nc\x1b[Dx\x7fé\r".as_bytes(), b"\x1b[201~"].concat();
        assert_eq!(as_text(&pasted), "a\tb\ncé\n");
    }

    #[test]
    fn an_erased_row_or_word_is_not_in_the_text() {
        assert_eq!(as_text(b"ls\rrm a\x15cat b c \x17d"), "ls\ncat b d");
    }
}

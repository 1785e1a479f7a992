//! One request for approval, shown whole, and the keys that answer it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::text::wrap;
use crate::terminal::Size;

/// A sentence or two for the AI.
const MAX_NOTE_BYTES: usize = 1000;

/// The server's `approval` frame.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    pub id: String,
    pub tool: String,
    pub text: String,
    client: Option<String>,
    session: Option<String>,
    host: Option<String>,
    cwd: Option<String>,
    parts: Vec<Part>,
    prefixes: Vec<String>,
    diff: Option<String>,
}

#[derive(Clone, Deserialize)]
struct Part {
    reason: String,
}

pub struct Review {
    pub request: Request,
    /// It was answered elsewhere or withdrawn. The review stays up, so that a key meant for it reaches no shell.
    pub closed: bool,
    lines: Vec<String>,
    height: usize,
    top: usize,
    /// What has not been shown cannot be allowed.
    seen_end: bool,
    note: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Step {
    Stay,
    Back,
    /// The frame to send.
    Answer(Value),
}

impl Review {
    pub fn new(request: Request, size: Size) -> Self {
        let mut review = Self { request, closed: false, lines: vec![], height: 0, top: 0, seen_end: false, note: None };
        review.resize(size);
        review
    }

    pub fn resize(&mut self, size: Size) {
        self.lines = wrap(&self.request.describe(), size.cols.into());
        self.height = size.rows.into();
        self.scroll_to(0);
    }

    pub fn lines(&self) -> Vec<String> {
        self.lines.iter().skip(self.top).take(self.height).cloned().collect()
    }

    pub fn help(&self) -> String {
        match &self.note {
            _ if self.closed => "This request was answered elsewhere, or withdrawn. Any key goes back".into(),
            Some(note) => format!("Enter denies, with this note: {note}"),
            None if !self.seen_end => "Space shows more | n deny | m deny with a note | Esc back".into(),
            None if self.request.prefixes.is_empty() => "y allow | n deny | m deny with a note | Esc back".into(),
            None => "y allow | a always allow | n deny | m deny with a note | Esc back".into(),
        }
    }

    /// `keys` came in one read. Only a single key answers, so a paste cannot.
    pub fn press(&mut self, keys: &[u8]) -> Step {
        match (keys, &mut self.note) {
            _ if self.closed => return Step::Back,
            (b"\x1b" | b"\x03", _) => return Step::Back,
            (b"\r" | b"\n", Some(_)) | (b"n" | b"N", None) => return self.answer(false, false),
            (b"\x7f" | b"\x08", Some(note)) => _ = note.pop(),
            (_, Some(note)) if !keys.starts_with(b"\x1b") && note.len() + keys.len() <= MAX_NOTE_BYTES => {
                note.extend(String::from_utf8_lossy(keys).chars().filter(|c| !c.is_control()));
            }
            (b"y" | b"Y", None) if self.seen_end => return self.answer(true, false),
            (b"a" | b"A", None) if self.seen_end && !self.request.prefixes.is_empty() => {
                return self.answer(true, true);
            }
            (b"m" | b"M", None) => self.note = Some(String::new()),
            (b" " | b"\x1b[6~", None) => self.scroll_to(self.top + self.height),
            (b"\x1b[5~", None) => self.scroll_to(self.top.saturating_sub(self.height)),
            (b"\x1b[B", None) => self.scroll_to(self.top + 1),
            (b"\x1b[A", None) => self.scroll_to(self.top.saturating_sub(1)),
            _ => {}
        }
        Step::Stay
    }

    fn scroll_to(&mut self, top: usize) {
        let last = self.lines.len().saturating_sub(self.height);
        self.top = top.min(last);
        self.seen_end |= self.top == last;
    }

    fn answer(&self, allow: bool, remember: bool) -> Step {
        let mut frame = json!({ "type": "approve", "id": self.request.id, "allow": allow, "remember": remember });
        if let Some(note) = &self.note {
            frame["note"] = note.as_str().into();
        }
        Step::Answer(frame)
    }
}

impl Request {
    /// Each line of the request's own text is marked, so that it cannot pass for one of ours.
    fn describe(&self) -> String {
        let quoted = |text: &str| text.split('\n').map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n");
        let mut lines = vec![format!("{} asks for {}", self.client.as_deref().unwrap_or("The AI"), self.tool)];
        lines.extend(self.session.iter().map(|session| format!("Session: {session}")));
        lines.extend(self.host.iter().map(|host| format!("Host: {host}")));
        lines.extend(self.cwd.iter().map(|cwd| format!("Directory: {cwd}")));
        lines.extend(self.parts.iter().map(|part| format!("Why: {}", part.reason)));
        lines.extend(self.prefixes.iter().map(|prefix| format!("\"Always\" would allow: {prefix}")));
        lines.iter_mut().for_each(|line| *line = line.replace('\n', " "));
        lines.extend([&self.text].into_iter().chain(&self.diff).map(|text| format!("\n{}", quoted(text))));
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn review(text: &str) -> Review {
        let request = Request { id: "7".into(), text: text.into(), ..Request::default() };
        Review::new(request, Size { cols: 40, rows: 5 })
    }

    #[test]
    fn only_a_single_key_allows_and_only_once_the_end_was_shown() {
        let mut review = review("1\n2\n3\n4\n5\nrm -rf x");
        for keys in ["y", "a", " ", "yes", "a"] {
            assert_eq!(review.press(keys.as_bytes()), Step::Stay);
        }
        assert_eq!(review.lines().last().unwrap(), "> rm -rf x");
        let allowed = json!({ "type": "approve", "id": "7", "allow": true, "remember": false });
        assert_eq!(review.press(b"y"), Step::Answer(allowed));
        review.closed = true;
        assert_eq!(review.press(b"y"), Step::Back);
    }

    #[test]
    fn a_note_takes_the_keys_that_would_answer() {
        let mut review = review("x");
        for keys in ["m", "n", "ot ", "y", "etx", "\x7f", "\x1b[A"] {
            assert_eq!(review.press(keys.as_bytes()), Step::Stay);
        }
        let Step::Answer(frame) = review.press(b"\r") else { panic!("Enter did not answer") };
        assert_eq!((&frame["allow"], &frame["note"]), (&json!(false), &json!("not yet")));
    }
}

//! What `attach` knows of its session, what it shows, and where keys go. It does no I/O.

use awc::ws::Message;
use serde::Deserialize;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::{
    review::{Request, Review, Step},
    text::wrap,
};
use crate::terminal::{Mirror, Picture, Size};

/// Ctrl+G, which means "cancel" to line editors, so it does no harm if the request has just gone.
const REVIEW_KEY: &[u8] = b"\x07";

/// The server's text frames. A newer server may send more kinds.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Frame {
    Size { cols: i64, rows: i64 },
    Status(Status),
    Error { message: String },
    Approval(Request),
    ApprovalClosed { id: String },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    session: String,
    holder: String,
    paused: bool,
    hidden_input: bool,
    running: Option<Running>,
    keys: Option<String>,
    draft: Option<String>,
}

#[derive(Deserialize)]
struct Running {
    source: String,
}

pub struct View {
    /// The window without its status line.
    room: Size,
    mirror: Mirror,
    /// The size of the snapshot that comes next.
    next_size: Option<Size>,
    /// The session has another size than this window asked for.
    size_taken: bool,
    status: Status,
    error: Option<String>,
    waiting: Vec<Request>,
    review: Option<Review>,
}

impl View {
    pub fn new(window: Size) -> Self {
        let room = room_in(window);
        let (next_size, size_taken, status, error, waiting, review) = Default::default();
        Self { room, mirror: Mirror::new(room), next_size, size_taken, status, error, waiting, review }
    }

    /// Gives the frame that asks for this size.
    pub fn resize(&mut self, window: Size) -> Message {
        self.room = room_in(window);
        self.review.iter_mut().for_each(|review| review.resize(self.room));
        self.claim_size()
    }

    fn claim_size(&mut self) -> Message {
        self.size_taken = false;
        let Size { cols, rows } = self.room.clamped();
        Message::Text(json!({ "type": "resize", "cols": cols, "rows": rows }).to_string().into())
    }

    pub fn receive_bytes(&mut self, bytes: &[u8]) {
        let Some(size) = self.next_size.take() else { return self.mirror.feed(bytes) };
        self.mirror.restart(size, bytes);
        self.size_taken = size != self.room.clamped();
    }

    /// Says whether the frame calls for the person's attention.
    pub fn receive_json(&mut self, json: &[u8]) -> bool {
        match serde_json::from_slice(json) {
            Ok(Frame::Size { cols, rows }) => self.next_size = Size::new(cols, rows).ok(),
            Ok(Frame::Status(status)) => self.status = status,
            Ok(Frame::Error { message }) => self.error = Some(message),
            Ok(Frame::Approval(request)) if self.waiting.iter().all(|known| known.id != request.id) => {
                self.waiting.push(request);
                return true;
            }
            Ok(Frame::ApprovalClosed { id }) => {
                self.waiting.retain(|request| request.id != id);
                self.review.iter_mut().for_each(|review| review.closed |= review.request.id == id);
            }
            Ok(Frame::Approval(_)) | Err(_) => {}
        }
        false
    }

    /// Gives the frames to send for these keys.
    pub fn press(&mut self, keys: &[u8]) -> Vec<Message> {
        self.error = None;
        if let Some(mut review) = self.review.take() {
            match review.press(keys) {
                Step::Stay => self.review = Some(review),
                Step::Back => {}
                Step::Answer(frame) => {
                    self.waiting.retain(|request| request.id != review.request.id);
                    return vec![Message::Text(frame.to_string().into())];
                }
            }
            return Vec::new();
        }
        if let Some(request) = self.waiting.first().filter(|_| keys == REVIEW_KEY) {
            self.review = Some(Review::new(request.clone(), self.room));
            return Vec::new();
        }
        // As among tabs, the one that is being used sets the size.
        let claim = self.size_taken.then(|| self.claim_size());
        claim.into_iter().chain([Message::Binary(keys.to_vec().into())]).collect()
    }

    /// The lines that have scrolled off, and a picture with a line for each row of the window.
    pub fn picture(&mut self) -> (String, Picture) {
        let (mut picture, status) = match &self.review {
            Some(review) => (Picture { lines: review.lines(), ..Picture::default() }, review.help()),
            None => (self.mirror.picture(self.room), self.status_line()),
        };
        // The last cell stays empty, since writing there scrolls some consoles.
        let width = usize::from(self.room.cols) - 1;
        let status = wrap(&status.replace('\n', " "), width).swap_remove(0);
        picture.lines.resize(self.room.rows.into(), String::new());
        picture.lines.push(format!("\x1b[7m{status}{}\x1b[0m", " ".repeat(width.saturating_sub(status.width()))));
        (self.mirror.take_scrolled(), picture)
    }

    /// What matters most comes first, since the end may be cut.
    fn status_line(&self) -> String {
        let Status { session, holder, paused, hidden_input, running, keys, draft } = &self.status;
        let parts = [
            self.waiting.first().map(|request| format!("Ctrl+G: approve {}?", request.tool)),
            self.error.clone(),
            hidden_input.then(|| "hidden input".into()),
            keys.as_deref().map(|keys| describe_keys(keys, draft.as_deref())),
            running.as_ref().filter(|running| running.source == "ai").map(|_| "the AI's command is running".into()),
            paused.then(|| "the AI is paused".into()),
            (holder == "person").then(|| "you have control".into()),
            Some(format!("{session} | Ctrl+] leaves")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" | ")
    }
}

fn describe_keys(keys: &str, draft: Option<&str>) -> String {
    match (keys, draft.unwrap_or_default()) {
        ("draft", draft) => format!("your next line: {draft}"),
        ("queued", draft) => format!("runs after the AI's command: {draft}"),
        (place, _) => format!("keys go {place}"),
    }
}

fn room_in(window: Size) -> Size {
    Size { cols: window.cols, rows: window.rows - 1 }
}

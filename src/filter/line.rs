//! A numbered line, and the markers that stand for what an answer hides.

use std::borrow::Cow;
use std::ops::Range;

/// A longer line may already have lost its middle, so it is never taken for a repeat.
pub const MAX_REPEAT_BYTES: usize = 4096;
/// Ordinary lines are shorter, and so stay verbatim.
pub const MIN_CLIP_BYTES: usize = 200;
/// A clipped line keeps at most this much more of its start, which says what it is, than of its end.
pub const CLIP_EXTRA_HEAD_BYTES: usize = 100;

#[derive(Clone, Debug)]
pub struct Line<'a> {
    /// Counted from 0 in the command's whole output, as `offset` is.
    pub number: u64,
    pub text: Cow<'a, str>,
    pub red: bool,
    /// How many copies follow it directly.
    pub repeats: u64,
}

impl<'a> Line<'a> {
    pub fn new(number: u64, text: &'a str, red: bool) -> Self {
        Self { number, text: text.into(), red, repeats: 0 }
    }

    /// The number of the line after its last copy.
    pub fn end(&self) -> u64 {
        self.number + self.repeats + 1
    }

    pub fn to_owned_clipped(&self, max_bytes: usize) -> Line<'static> {
        Line { text: self.clipped(max_bytes).into_owned().into(), ..*self }
    }

    /// The text, less its middle if it is over `max_bytes`.
    pub fn clipped(&self, max_bytes: usize) -> Cow<'_, str> {
        let text = &*self.text;
        if text.len() <= max_bytes {
            return text.into();
        }
        let marker = format!(" [offset {} cut] ", self.number);
        let room = max_bytes.saturating_sub(marker.len());
        let head = room / 2 + (room / 4).min(CLIP_EXTRA_HEAD_BYTES);
        let tail = text.ceil_char_boundary(text.len() - (room - head));
        [&text[..text.floor_char_boundary(head)], &marker, &text[tail..]].concat().into()
    }
}

/// `offset 7` or `offset 7-12`, both ends included.
pub fn offsets(lines: &Range<u64>) -> String {
    match lines.end - lines.start {
        0 | 1 => format!("offset {}", lines.start),
        _ => format!("offset {}-{}", lines.start, lines.end - 1),
    }
}

pub fn gap_marker(lines: &Range<u64>) -> String {
    format!("[{} hidden]\n", offsets(lines))
}

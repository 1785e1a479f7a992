//! Finds fences, `~NONCE~`, in painted text.

use bytes::Bytes;

use super::{Frame, Mark, Text};

/// Takes fences out of the framer's text.
pub struct Fences {
    nonce: String,
    fence: Vec<u8>,
    /// How much of a fence the text so far ends with, and how much of that was passed on.
    matched: usize,
    given: usize,
    /// The last byte passed on.
    last: u8,
}

impl Fences {
    pub fn new(nonce: &str) -> Self {
        Fences { nonce: nonce.to_owned(), fence: format!("~{nonce}~").into_bytes(), matched: 0, given: 0, last: b'\n' }
    }

    /// Other frames overtake a half-painted fence, as they overtake any text on such a console.
    pub fn split(&mut self, frames: Vec<Frame>) -> Vec<Frame> {
        let mut split = Vec::with_capacity(frames.len());
        for frame in frames {
            match frame {
                Frame::Text(text) => self.split_text(text, &mut split),
                other => split.push(other),
            }
        }
        split
    }

    fn split_text(&mut self, Text { mut bytes, plain }: Text, frames: &mut Vec<Frame>) {
        if self.matched > 0 {
            bytes = [&self.fence[..self.matched], &bytes].concat().into();
        }
        let mut from = std::mem::take(&mut self.given);
        let give = |piece: Bytes, frames: &mut Vec<Frame>| {
            frames.extend((!piece.is_empty()).then_some(Frame::Text(Text { bytes: piece, plain })));
        };
        let mut until = bytes.len();
        self.matched = 0;
        let mut at = 0;
        while let Some(found) = memchr::memchr2(b'~', super::ESC, &bytes[at..]) {
            at += found;
            let rest = &bytes[at..];
            if rest.starts_with(b"\x1b]") {
                // A title may quote a fence, and must stay whole.
                at += 2 + memchr::memchr2(0x07, super::ESC, &rest[2..]).unwrap_or(0);
            } else if rest.starts_with(&self.fence) {
                give(bytes.slice(from.min(at)..at), frames);
                frames.push(Frame::Mark(Mark::Fence { nonce: self.nonce.clone() }));
                at += self.fence.len();
                from = at;
            } else if self.fence.starts_with(rest) {
                // A fence starts a row, after a line end or a cursor move. Any other lone `~` was probably typed, so it
                // is shown at once; should it open a fence after all, the hook erases it.
                let before = at.checked_sub(1).map_or(self.last, |at| bytes[at]);
                let shown = at < from || (rest.len() == 1 && !matches!(before, b'\r' | b'\n' | b'H'));
                (self.matched, self.given) = (rest.len(), usize::from(shown));
                until = at + self.given;
                break;
            } else {
                at += 1;
            }
        }
        self.last = bytes[..until].last().copied().unwrap_or(self.last);
        give(bytes.slice(from..until), frames);
    }
}

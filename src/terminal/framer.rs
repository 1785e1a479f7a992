//! Cuts a shell's bytes into text, queries and marks.

use std::mem;

use bytes::Bytes;
use unicode_width::UnicodeWidthChar;

use super::fence::Fences;
use super::sequence::{self, Handling, SkippedSequence};
use super::{ESC, Mark, Query, Text};

/// The longest run of combining marks that Unicode's stream-safe format allows. Terminals pile up any more in one cell.
pub(super) const MAX_COMBINING: usize = 30;

#[derive(Debug)]
pub enum Frame {
    Text(Text),
    Query(Query),
    Mark(Mark),
}

/// Any split of the bytes gives the same frames, once adjacent text is joined.
pub struct Framer {
    nonces: Vec<String>,
    /// The start of a character or sequence whose end has not arrived.
    held: Vec<u8>,
    skipping: Option<SkippedSequence>,
    /// How many combining marks the bytes so far end with.
    combining: usize,
    /// One for each nonce, or none.
    fences: Vec<Fences>,
}

impl Framer {
    pub fn new(nonce: &str) -> Self {
        Framer { nonces: vec![nonce.to_owned()], held: Vec::new(), skipping: None, combining: 0, fences: Vec::new() }
    }

    /// From now on, `~NONCE~` in the text is a [`Mark::Fence`].
    pub fn watch_fences(&mut self) {
        self.fences = self.nonces.iter().map(|nonce| Fences::new(nonce)).collect();
    }

    /// The nonces of the shells inside the first, whose marks and fences count too.
    pub fn set_inner_nonces<'a>(&mut self, nonces: impl Iterator<Item = &'a str>) {
        let nonces: Vec<&str> = nonces.collect();
        if self.nonces[1..] != nonces[..] {
            self.nonces.splice(1.., nonces.iter().map(|nonce| nonce.to_string()));
            if !self.fences.is_empty() {
                self.fences.splice(1.., nonces.into_iter().map(Fences::new));
            }
        }
    }

    pub fn feed(&mut self, mut bytes: Bytes) -> Vec<Frame> {
        if !self.held.is_empty() {
            bytes = [&self.held, &bytes[..]].concat().into();
        }
        let mut builder = FrameBuilder { bytes: &bytes, from: 0, edited: Vec::new(), plain: true, frames: Vec::new() };
        let end = self.scan(&mut builder);
        builder.end_text(end, end);
        self.held.clear();
        self.held.extend_from_slice(&bytes[end..]);
        self.fences.iter_mut().fold(builder.frames, |frames, fences| fences.split(frames))
    }

    /// Returns where the unfinished remainder starts.
    fn scan(&mut self, builder: &mut FrameBuilder) -> usize {
        let bytes: &[u8] = builder.bytes;
        let (mut at, mut unusual) = (0, find_unusual(bytes));
        while at < bytes.len() {
            if let Some(skipped) = self.skipping {
                let length = skipped.end(&bytes[at..]);
                self.skipping = self.skipping.filter(|_| length.is_none());
                at = builder.replace(at, length.unwrap_or(bytes.len() - at), "");
                continue;
            }
            if unusual < at {
                unusual = at + find_unusual(&bytes[at..]);
            }
            let next = memchr::memchr(ESC, &bytes[at..unusual]).map_or(unusual, |found| at + found);
            if next > at {
                (at, self.combining) = (next, 0);
            }
            let after = match bytes.get(at) {
                None => None,
                Some(&ESC) => self.take_sequence(builder, at),
                Some(0x80..) => self.take_characters(builder, at),
                // Bell, backspace, vertical tab, form feed and the two shifts; and NUL, which parts values.
                Some(0 | 0x07..=0x0f) => {
                    builder.plain = false;
                    Some(at + 1)
                }
                Some(_) => Some(builder.replace(at, 1, "")),
            };
            let Some(after) = after else { break };
            at = after;
        }
        at
    }

    #[inline]
    fn take_sequence(&mut self, builder: &mut FrameBuilder, at: usize) -> Option<usize> {
        let (length, handling) = sequence::read(&builder.bytes[at..], &self.nonces)?;
        match handling {
            Handling::Plain => {}
            Handling::Keep => builder.plain = false,
            Handling::Drop => _ = builder.replace(at, length, ""),
            Handling::Replace(other) => {
                builder.plain &= other.is_empty();
                builder.replace(at, length, &other);
            }
            Handling::Skip(skipped) => {
                self.skipping = Some(skipped);
                builder.replace(at, length, "");
            }
            Handling::Query(kind) => builder.insert(at, length, Frame::Query(Query(kind))),
            Handling::Mark(mark) => builder.insert(at, length, Frame::Mark(mark)),
        }
        Some(at + length)
    }

    /// Takes a run of bytes outside ASCII, unless it is only the start of a character.
    fn take_characters(&mut self, builder: &mut FrameBuilder, start: usize) -> Option<usize> {
        let bytes: &[u8] = builder.bytes;
        let end = bytes[start..].iter().position(u8::is_ascii).map_or(bytes.len(), |length| start + length);
        let mut at = start;
        for chunk in bytes[start..end].utf8_chunks() {
            for c in chunk.valid().chars() {
                match c.width() {
                    Some(0) if self.combining < MAX_COMBINING => self.combining += 1,
                    // C1 controls have no width; a tab would take them for the start of a sequence.
                    Some(0) | None => _ = builder.replace(at, c.len_utf8(), ""),
                    Some(_) => self.combining = 0,
                }
                at += c.len_utf8();
            }
            let invalid = chunk.invalid();
            let unfinished = || str::from_utf8(invalid).is_err_and(|error| error.error_len().is_none());
            if !(invalid.is_empty() || at + invalid.len() == bytes.len() && unfinished()) {
                (at, self.combining) = (builder.replace(at, invalid.len(), "\u{fffd}"), 0);
            }
        }
        (at > start).then_some(at)
    }
}

/// The offset of the first byte that is not printable ASCII, tab, CR, LF or ESC; else the length.
fn find_unusual(bytes: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let unusual = |b: u8| (b.wrapping_sub(b' ') > 0x5e) & (b != b'\t') & (b != b'\n') & (b != b'\r') & (b != ESC);
    // Whole blocks are tested without a branch, which compiles to vector instructions.
    let is_usual = |block: &&[u8; BLOCK]| block.iter().fold(0, |any, &byte| any | u8::from(unusual(byte))) == 0;
    let start = bytes.as_chunks().0.iter().take_while(is_usual).count() * BLOCK;
    bytes[start..].iter().position(|&byte| unusual(byte)).map_or(bytes.len(), |found| start + found)
}

/// Builds the frames of one read, copying text only where it must be edited.
struct FrameBuilder<'a> {
    bytes: &'a Bytes,
    /// The open text is `edited`, then the bytes from here.
    from: usize,
    edited: Vec<u8>,
    plain: bool,
    frames: Vec<Frame>,
}

impl FrameBuilder<'_> {
    /// Returns the offset after what was replaced.
    fn replace(&mut self, at: usize, length: usize, with: &str) -> usize {
        self.edited.extend_from_slice(&self.bytes[self.from..at]);
        self.edited.extend_from_slice(with.as_bytes());
        self.from = at + length;
        self.from
    }

    fn insert(&mut self, at: usize, length: usize, frame: Frame) {
        self.end_text(at, at + length);
        self.frames.push(frame);
    }

    fn end_text(&mut self, end: usize, next: usize) {
        let bytes = if self.edited.is_empty() {
            self.bytes.slice(self.from..end)
        } else {
            self.replace(end, 0, "");
            mem::take(&mut self.edited).into()
        };
        if !bytes.is_empty() {
            self.frames.push(Frame::Text(Text { bytes, plain: self.plain }));
        }
        (self.from, self.plain) = (next, true);
    }
}

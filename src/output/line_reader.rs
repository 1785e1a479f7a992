//! Walks forward over kept output by line, in flat memory however long a line is.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use super::stored_output::{BLOCK_BYTES, Offset, StoredOutput, count_lines};

/// Counting a whole block's lines is quicker than stepping through more than this many.
const NEAR_LINES: u64 = 1024;

#[derive(Clone, Debug)]
pub struct Line {
    pub number: u64,
    /// Without its line end.
    pub span: Range<u64>,
}

pub struct LineReader<'a> {
    output: &'a StoredOutput,
    next: Offset,
    block: Vec<u8>,
    block_start: u64,
}

impl<'a> LineReader<'a> {
    pub fn new(output: &'a StoredOutput) -> Self {
        LineReader { output, next: Offset::default(), block: Vec::new(), block_start: 0 }
    }

    /// Goes to the start of a later line, or as near past it as was kept.
    pub fn skip_to(&mut self, line: u64) -> io::Result<Offset> {
        // An indexed offset may lie inside its line, so only one in an earlier line will do.
        if let Some(known) =
            self.output.line_index.iter().rfind(|known| known.line < line && known.byte > self.next.byte)
        {
            self.next = *known;
        }
        while self.next.line < line && self.fill()? {
            // Stepping over dropped lines may have gone far enough.
            let Some(wanted @ 1..) = line.checked_sub(self.next.line) else { break };
            let rest = self.rest();
            let all = (wanted > NEAR_LINES).then(|| count_lines(rest)).filter(|&all| all < wanted);
            let end = if all.is_some() { None } else { memchr::memchr_iter(b'\n', rest).nth(wanted as usize - 1) };
            let (bytes, lines) = match end {
                Some(at) => (at + 1, wanted),
                None => (rest.len(), all.unwrap_or_else(|| count_lines(rest))),
            };
            self.next = Offset { byte: self.next.byte + bytes as u64, line: self.next.line + lines };
        }
        Ok(self.next)
    }

    pub fn next_line(&mut self) -> io::Result<Option<Line>> {
        self.next_line_before(u64::MAX)
    }

    /// The next line, if its number is less than `end`.
    pub fn next_line_before(&mut self, end: u64) -> io::Result<Option<Line>> {
        if !self.fill()? || self.next.line >= end {
            return Ok(None);
        }
        let mut line = Line { number: self.next.line, span: self.next.byte..self.next.byte };
        loop {
            let end = memchr::memchr(b'\n', self.rest());
            line.span.end = self.next.byte + end.unwrap_or(self.rest().len()) as u64;
            self.next.byte = line.span.end;
            if end.is_some() {
                self.next = Offset { byte: line.span.end + 1, line: line.number + 1 };
                return Ok(Some(line));
            }
            if !self.fill()? || self.next.line != line.number {
                return Ok(Some(line));
            }
        }
    }

    /// The bytes of a line that was just read, if they are still in the block.
    pub fn buffered(&self, line: &Line) -> Option<&[u8]> {
        let start = line.span.start.checked_sub(self.block_start)?;
        self.block.get(start as usize..(line.span.end - self.block_start) as usize)
    }

    /// A line's text in at most `most` bytes; see [`StoredOutput::excerpt`].
    pub fn text(&self, line: &Line, most: usize, focus: Option<u64>) -> io::Result<Cow<'_, str>> {
        match self.buffered(line).filter(|bytes| bytes.len() <= most).and_then(|bytes| str::from_utf8(bytes).ok()) {
            Some(text) => Ok(text.into()),
            None => self.output.excerpt(line.span.clone(), most, focus).map(Cow::from),
        }
    }

    fn rest(&self) -> &[u8] {
        self.block.get((self.next.byte - self.block_start) as usize..).unwrap_or_default()
    }

    /// Reads on if need be, stepping over what was dropped. False at the end.
    fn fill(&mut self) -> io::Result<bool> {
        if self.rest().is_empty() {
            let Some(range) = self.output.contiguous_from(self.next.byte) else { return Ok(false) };
            if range.start > self.next.byte {
                self.next = self.output.indexed_offset(range.start);
            }
            (self.block_start, self.block) = self.output.bytes(self.next.byte..self.next.byte + BLOCK_BYTES)?;
        }
        Ok(true)
    }
}

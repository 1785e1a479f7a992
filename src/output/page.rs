//! Bounded pages of lines.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;

use anyhow::{Result, ensure};

use super::line_reader::LineReader;
use super::stored_output::{StoredOutput, gap_note};

/// About ten thousand tokens, which MCP clients pass on without cutting.
pub const PAGE_BYTES: usize = 40_000;
/// A line among search results or in a diff; one huge line must not crowd out the others.
pub const RESULT_LINE_BYTES: usize = 2_000;
/// Room for the two notes that say what an excerpt leaves out.
const EXCERPT_NOTE_BYTES: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    pub output: String,
    pub total_lines: u64,
    pub next_offset: Option<u64>,
}

/// Collects rows up to the size of a page.
#[derive(Default)]
pub struct PageBuilder {
    rows: VecDeque<String>,
    /// With a line end after each row.
    bytes: usize,
}

impl PageBuilder {
    /// False, and nothing is added, when the row does not fit.
    pub fn add(&mut self, row: String) -> bool {
        let fits = self.bytes + row.len() <= PAGE_BYTES;
        if fits {
            self.add_dropping_first(row);
        }
        fits
    }

    /// Adds a row, pushing the first ones out if need be.
    pub fn add_dropping_first(&mut self, row: String) {
        while self.bytes + row.len() > PAGE_BYTES
            && let Some(first) = self.rows.pop_front()
        {
            self.bytes -= first.len() + 1;
        }
        self.bytes += row.len() + 1;
        self.rows.push_back(row);
    }

    pub fn into_text(self) -> String {
        Vec::from(self.rows).join("\n")
    }
}

/// Checks a request for a page, and returns the most lines that it may have.
pub fn checked_limit(offset: u64, limit: Option<u64>, total_lines: u64) -> Result<u64> {
    ensure!(limit != Some(0), "`limit` is 0; it must be at least 1");
    ensure!(
        offset < total_lines.max(1),
        "`offset` {offset} is past the end: there are {total_lines} lines, counted from 0"
    );
    Ok(limit.unwrap_or(u64::MAX))
}

impl StoredOutput {
    pub fn page(&self, offset: u64, limit: Option<u64>) -> Result<Page> {
        let total_lines = self.total_lines()?;
        let limit = checked_limit(offset, limit, total_lines)?;
        let mut reader = LineReader::new(self);
        reader.skip_to(offset)?;
        let (mut page, mut next, mut shown) = (PageBuilder::default(), offset, 0);
        while shown < limit
            && let Some(line) = reader.next_line()?
        {
            if line.number > next && !page.add(gap_note(next..line.number)) {
                break;
            }
            next = line.number;
            if !page.add(reader.text(&line, PAGE_BYTES, None)?.into_owned()) {
                break;
            }
            (next, shown) = (next + 1, shown + 1);
        }
        Ok(Page { output: page.into_text(), total_lines, next_offset: (next < total_lines).then_some(next) })
    }

    /// Dropped lines count too, and so does a last one with no line end.
    pub fn total_lines(&self) -> io::Result<u64> {
        let finished = LineReader::new(self).skip_to(u64::MAX)?.line;
        let (_, last) = self.bytes(self.end().saturating_sub(1)..self.end())?;
        Ok(finished + u64::from(last.first().is_some_and(|&byte| byte != b'\n')))
    }

    /// The text of `span` in at most `most` bytes: whole, or else around the byte `focus`, or else its two ends.
    pub(super) fn excerpt(&self, span: Range<u64>, most: usize, focus: Option<u64>) -> io::Result<String> {
        let note = |left_out: Range<u64>| match left_out.end.saturating_sub(left_out.start) {
            0 => String::new(),
            bytes => format!("[... {bytes} bytes ...]"),
        };
        let half = (most - EXCERPT_NOTE_BYTES) as u64 / 2;
        if span.end - span.start <= most as u64 {
            Ok(self.text(span)?.1)
        } else if let Some(focus) = focus {
            let kept_from = self.contiguous_from(focus).unwrap_or_default().start;
            let start = focus.saturating_sub(half).max(span.start).max(kept_from);
            let (shown, text) = self.text(start..span.end.min(start + 2 * half))?;
            Ok(note(span.start..shown.start) + &text + &note(shown.end..span.end))
        } else {
            let (head, head_text) = self.text(span.start..span.start + half)?;
            let (tail, tail_text) = self.text(span.end - half..span.end)?;
            Ok(head_text + &note(head.end..tail.start) + &tail_text)
        }
    }
}

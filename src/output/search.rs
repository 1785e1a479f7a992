//! Finds a pattern in kept output, a block at a time.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use regex::Regex;

use super::line_reader::LineReader;
use super::page::{PAGE_BYTES, Page, PageBuilder, RESULT_LINE_BYTES, checked_limit};
use super::stored_output::{BLOCK_BYTES, StoredOutput, count_lines, gap_note};

/// Where a line is longer than a block, the longest match that is sure to be found across the cut.
const OVERLAP_BYTES: usize = 4096;
/// One character before a search's start, so that `^` and `\b` see what is really there.
const LOOK_BEHIND_BYTES: u64 = 4;
/// More matching lines than this cannot fit on a page, each with its number.
const MAX_HITS: u64 = PAGE_BYTES as u64 / 3;
/// What `find` shows on each side of a match; twice this is the default size of a command's result.
const FOUND_SIDE_BYTES: u64 = 4_000;

/// A pattern can take seconds for a megabyte. After this long, `grep` gives what it has and where to go on.
const GREP_TIME: Duration = Duration::from_secs(10);

/// A byte of a command's whole output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub u64);

#[derive(Clone, Debug)]
pub struct Found {
    /// The matching line and its context.
    pub output: String,
    /// Just after the match.
    pub next: Position,
}

/// How far a search has got.
#[derive(Clone, Debug)]
pub enum Progress {
    Found(Found),
    /// Nothing matches so far. Go on from here when there is more output.
    AtEnd(Position),
    /// Its time was up. Go on from here.
    Paused(Position),
}

/// The outcome of looking for matching lines.
struct Hits {
    hits: Vec<Hit>,
    /// The dropped lines that the search passed over.
    skipped: Option<Range<u64>>,
    /// The line at which its time was up.
    stopped_at: Option<u64>,
}

/// A matching line, and where in the output its first match starts.
struct Hit {
    line: u64,
    byte: u64,
}

/// A block to search: whole lines, or a piece of one that overlaps the next piece.
struct Window {
    start: u64,
    text: String,
    /// Where in `text` the search begins.
    from: usize,
    /// It ends within a line that goes on.
    cut: bool,
    /// Where the next window's search begins.
    next: u64,
}

impl Window {
    fn find(&self, pattern: &Regex, at: usize, end: usize) -> Option<Range<usize>> {
        let found = pattern.find_at(&self.text[..end], at)?;
        let after_last_line = found.start() == self.text.len() && self.text.ends_with('\n');
        // It may owe its match to the cut, and the next window sees it again.
        let at_cut = self.cut && found.end() == self.text.len() && self.start + found.start() as u64 >= self.next;
        (!after_last_line && !at_cut).then(|| found.range())
    }

    /// The start of the first match in each line. A match never takes in a line end.
    fn matching_lines(&self, pattern: &Regex) -> impl Iterator<Item = usize> {
        let line_end = |at: usize| self.text[at..].find('\n').map_or(self.text.len(), |length| at + length);
        let (mut at, mut line_by_line) = (self.from, false);
        std::iter::from_fn(move || {
            while at < self.text.len() {
                let end = if line_by_line { line_end(at) } else { self.text.len() };
                match self.find(pattern, at, end) {
                    // Going on by the block could scan all the rest of it again for every line.
                    Some(found) if found.end > line_end(found.start) => line_by_line = true,
                    Some(found) => {
                        at = line_end(found.start) + 1;
                        return Some(found.start);
                    }
                    None => at = end + 1,
                }
            }
            None
        })
    }
}

impl StoredOutput {
    /// Matching lines from line `offset` on, at most `limit` of them, as `NUMBER:text`; context is `NUMBER-text`.
    pub fn grep(&self, pattern: &Regex, context: usize, offset: u64, limit: Option<u64>) -> Result<Page> {
        self.grep_until(pattern, context, offset, limit, Instant::now() + GREP_TIME)
    }

    pub(super) fn grep_until(
        &self,
        pattern: &Regex,
        context: usize,
        offset: u64,
        limit: Option<u64>,
        deadline: Instant,
    ) -> Result<Page> {
        let total_lines = self.total_lines()?;
        let limit = checked_limit(offset, limit, total_lines)?.min(MAX_HITS) as usize;
        let Hits { hits, skipped, stopped_at } = self.hits(pattern, offset, limit + 1, deadline)?;
        let mut page = PageBuilder::default();
        let shown = self.show_hits(&hits, limit, context as u64, &mut page)?;
        let next_offset = hits.get(shown).map(|hit| hit.line).or(stopped_at);
        if let Some(line) = stopped_at.filter(|_| shown == hits.len()) {
            page.add(format!("[... the pattern is slow, so the search stopped before line {line}]"));
        }
        if let Some(lines) = skipped.filter(|lines| next_offset.is_none_or(|next| next >= lines.end)) {
            page.add(gap_note(lines));
        }
        Ok(Page { output: page.into_text(), total_lines, next_offset })
    }

    /// The first match at or after `from`. It pauses at the first block that ends after `deadline`.
    pub fn find(&self, pattern: &Regex, from: Position, context: usize, deadline: Instant) -> Result<Progress> {
        let mut at = from.0;
        while let Some(window) = self.window(at)? {
            if let Some(found) = window.find(pattern, window.from, window.text.len()) {
                let (start, end) = (window.start + found.start as u64, window.start + found.end as u64);
                let output = self.surroundings(start..end, context)?;
                return Ok(Progress::Found(Found { output, next: Position(end.max(start + 1)) }));
            }
            at = window.next;
            // Text that may still change must be searched again, so no pause falls in it.
            if at < self.final_bytes && Instant::now() >= deadline {
                return Ok(Progress::Paused(Position(at)));
            }
        }
        // A match may yet begin in an unfinished line.
        let (start, last) =
            self.bytes(self.final_bytes.saturating_sub(OVERLAP_BYTES as u64).max(from.0)..self.final_bytes)?;
        let line_start = start + memchr::memrchr(b'\n', &last).map_or(0, |at| at as u64 + 1);
        Ok(Progress::AtEnd(Position(line_start)))
    }

    fn window(&self, at: u64) -> io::Result<Option<Window>> {
        let Some(range) = self.contiguous_from(at) else { return Ok(None) };
        let at = at.max(range.start);
        let (span, mut text) = self.text(at.saturating_sub(LOOK_BEHIND_BYTES).max(range.start)..at + BLOCK_BYTES)?;
        let from = text.ceil_char_boundary(at.saturating_sub(span.start) as usize);
        let (cut, next) = match text[from..].rfind('\n') {
            _ if at + BLOCK_BYTES >= range.end => (false, range.end),
            Some(last) => {
                text.truncate(from + last + 1);
                (false, span.start + text.len() as u64)
            }
            None => (true, at + BLOCK_BYTES - OVERLAP_BYTES as u64),
        };
        Ok(Some(Window { start: span.start, text, from, cut, next }))
    }

    /// Up to `most` matching lines from line `offset` on.
    fn hits(&self, pattern: &Regex, offset: u64, most: usize, deadline: Instant) -> io::Result<Hits> {
        let mut position = LineReader::new(self).skip_to(offset)?;
        let mut skipped = (position.line > offset).then_some(offset..position.line);
        let mut hits: Vec<Hit> = Vec::new();
        while let Some(window) = self.window(position.byte)? {
            if window.start > position.byte {
                let resumed = self.indexed_offset(window.start);
                skipped = Some(position.line..resumed.line);
                position = resumed;
            }
            let mut counted = window.from;
            for at in window.matching_lines(pattern) {
                position.line += count_lines(&window.text.as_bytes()[counted..at]);
                counted = at;
                if hits.last().is_none_or(|last| last.line < position.line) {
                    hits.push(Hit { line: position.line, byte: window.start + at as u64 });
                }
                if hits.len() == most {
                    return Ok(Hits { hits, skipped, stopped_at: None });
                }
            }
            position.line += count_lines(&window.text.as_bytes()[counted..]);
            position.byte = window.next;
            if !window.cut && position.line > offset && position.byte < self.end() && Instant::now() >= deadline {
                return Ok(Hits { hits, skipped, stopped_at: Some(position.line) });
            }
        }
        Ok(Hits { hits, skipped, stopped_at: None })
    }

    /// Writes the first `limit` hits with their context, and returns how many of them fitted.
    fn show_hits(&self, hits: &[Hit], limit: usize, context: u64, page: &mut PageBuilder) -> io::Result<usize> {
        let context = context.min(MAX_HITS);
        let mut reader = LineReader::new(self);
        let mut unwritten = 0;
        for (index, hit) in hits.iter().enumerate().take(limit) {
            let first = hit.line.saturating_sub(context).max(unwritten);
            let end = (hit.line + context + 1).min(hits.get(index + 1).map_or(u64::MAX, |next| next.line));
            if index > 0 && context > 0 && first > unwritten && !page.add("--".into()) {
                return Ok(index);
            }
            reader.skip_to(first)?;
            while let Some(line) = reader.next_line_before(end)? {
                let focus = (line.number == hit.line).then_some(hit.byte);
                let separator = if focus.is_some() { ':' } else { '-' };
                let row = format!("{}{separator}{}", line.number, reader.text(&line, RESULT_LINE_BYTES, focus)?);
                if index == 0 && line.number <= hit.line {
                    // However much context comes before it, the first hit is shown, so that paging advances.
                    page.add_dropping_first(row);
                } else if !page.add(row) {
                    return Ok(index + usize::from(line.number > hit.line));
                }
            }
            unwritten = end;
        }
        Ok(hits.len().min(limit))
    }

    /// The lines that a match touches, with `context` more on each side, as far as they are near it.
    fn surroundings(&self, found: Range<u64>, context: usize) -> io::Result<String> {
        let range = self.contiguous_from(found.start.min(self.end() - 1)).unwrap_or_default();
        let (early, before) = self.text(found.start.saturating_sub(FOUND_SIDE_BYTES).max(range.start)..found.start)?;
        let (late, after) = self.text(found.start..range.end.min(found.start + FOUND_SIDE_BYTES))?;
        let last = ((found.end - found.start) as usize).saturating_sub(1).min(after.len());
        let start = memchr::memrchr_iter(b'\n', before.as_bytes()).nth(context).map(|at| at + 1);
        let end = memchr::memchr_iter(b'\n', &after.as_bytes()[last..]).nth(context).map(|at| last + at);
        let mark = |cut: bool| if cut { "[...]" } else { "" };
        Ok([
            mark(start.is_none() && !before.is_empty() && early.start > 0),
            &before[start.unwrap_or(0)..],
            end.map_or(after.strip_suffix('\n').unwrap_or(&after), |end| &after[..end]),
            mark(end.is_none() && !after.is_empty() && late.end < self.end()),
        ]
        .concat())
    }
}

//! Joins rows into lines, and decides which of those are given.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem;

use super::Lines;
use super::echo::Echo;
use super::row::{Notes, Row};

/// A longer line is given in pieces.
const MAX_LINE_BYTES: usize = 64 << 10;
/// More blank lines in a row than this are given without waiting to see whether text follows.
const MAX_GAP_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Outbox {
    pub lines: Lines,
    /// The rows so far of a line that goes on.
    pub open: String,
    notes: Notes,
    /// A piece of the open line has been given.
    in_pieces: bool,
    /// Blank lines that are given only if text follows.
    gap: String,
    started: bool,
    echo: Echo,
    /// Spaces at the end of a line are never the program's.
    pub padded: bool,
}

impl Outbox {
    pub fn take(&mut self) -> Lines {
        mem::take(&mut self.lines)
    }

    /// Adds a row. If that ends a line, returns what its rows must remember so as not to be given twice.
    pub fn add(&mut self, row: &mut Row) -> Option<u64> {
        if row.foreign {
            return (!row.wrapped && self.is_mid_line()).then(|| self.end_line(row.notes.given));
        }
        row.write_text(&mut self.open);
        self.notes.red |= row.notes.red;
        self.notes.redrawn |= row.notes.redrawn;
        self.notes.echo = self.notes.echo.take().or(row.notes.echo.take());
        if !row.wrapped {
            return Some(self.end_line(row.notes.given));
        }
        if self.open.len() >= MAX_LINE_BYTES && row.notes.given.is_none() {
            let piece = mem::take(&mut self.open);
            self.write(&piece, self.notes.red && !self.in_pieces);
            self.in_pieces = true;
        }
        None
    }

    pub fn is_mid_line(&self) -> bool {
        self.in_pieces || !self.open.is_empty()
    }

    pub fn end_open_line(&mut self) {
        if self.is_mid_line() {
            self.end_line(None);
        }
    }

    fn end_line(&mut self, given: Option<u64>) -> u64 {
        let (mut line, notes) = (mem::take(&mut self.open), mem::take(&mut self.notes));
        let mut hasher = DefaultHasher::new();
        line.trim_end().hash(&mut hasher);
        let hash = hasher.finish();
        if notes.redrawn || self.padded {
            line.truncate(line.trim_end_matches([' ', '\t']).len());
        }
        if let Some(echo) = notes.echo {
            self.echo = *echo;
        }
        if mem::take(&mut self.in_pieces) {
            self.write(&line, false);
            self.lines.text.push('\n');
        } else if given.is_none_or(|given| given != hash && !is_blank(&line)) {
            let length = self.echo.find(&line);
            if length != Some(0) {
                let start = self.lines.text.len();
                self.lines.text.push_str(&line[..length.unwrap_or(line.len())]);
                self.end_written_line(start, notes.red);
            }
        }
        line.clear();
        self.open = line;
        hash
    }

    /// Whether a line may be written straight to `lines`.
    pub fn is_flowing(&self) -> bool {
        self.echo.is_done()
    }

    /// Ends the line that was written to `lines` from `start` on.
    #[inline]
    pub fn end_written_line(&mut self, mut start: usize, red: bool) {
        let text = &mut self.lines.text;
        text.push('\n');
        if is_blank(&text[start..]) && self.gap.len() < MAX_GAP_BYTES {
            if self.started {
                self.gap.push_str(&text[start..]);
            }
            return text.truncate(start);
        }
        if !self.gap.is_empty() {
            text.insert_str(start, &self.gap);
            start += self.gap.len();
            self.gap.clear();
        }
        self.started = true;
        if red {
            self.lines.red.push(start);
        }
    }

    fn write(&mut self, piece: &str, red: bool) {
        self.lines.text.push_str(&mem::take(&mut self.gap));
        self.lines.red.extend(red.then_some(self.lines.text.len()));
        self.lines.text.push_str(piece);
        self.started = true;
    }

    /// All that has not been taken, and then `unfinished`.
    pub fn preview(mut self, unfinished: &str) -> String {
        if unfinished.is_empty() {
            self.lines.text.pop();
        } else {
            self.write(unfinished, false);
        }
        self.lines.text
    }
}

#[inline]
fn is_blank(line: &str) -> bool {
    line.bytes().all(|byte| matches!(byte, b' ' | b'\t' | b'\n'))
}

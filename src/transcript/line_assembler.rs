//! Joins wrapped rows into lines, and emits each line once, without the echo of input or blank lines at either end.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem;

use super::Lines;
use super::echo::Echo;
use super::row::{LineInfo, Row};
use super::separators::split_at_nuls;

/// A longer line is emitted in pieces.
const MAX_LINE_BYTES: usize = 64 << 10;
/// More blank lines in a row than this are emitted without waiting to see whether text follows.
const MAX_BLANK_LINES_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct LineAssembler {
    pub lines: Lines,
    /// The rows so far of a line that goes on.
    pub partial_line: String,
    info: LineInfo,
    /// A piece of `partial_line` has been emitted.
    is_split: bool,
    /// Blank lines that are emitted only if text follows.
    blank_lines: String,
    started: bool,
    echo: Echo,
    /// The console pads lines with spaces, so those at a line's end are cut.
    pub trims_line_ends: bool,
}

impl LineAssembler {
    pub fn take(&mut self) -> Lines {
        mem::take(&mut self.lines)
    }

    /// Adds a row. If that ends a line, returns the line's hash, which the rows keep so that it is not emitted twice.
    pub fn add(&mut self, row: &mut Row) -> Option<u64> {
        if row.ignored {
            return (!row.wrapped && self.is_mid_line()).then(|| self.end_line(row.info.emitted));
        }
        row.write_text(&mut self.partial_line);
        self.info.red |= row.info.red;
        self.info.redrawn |= row.info.redrawn;
        self.info.echo = self.info.echo.take().or(row.info.echo.take());
        if !row.wrapped {
            return Some(self.end_line(row.info.emitted));
        }
        if self.partial_line.len() >= MAX_LINE_BYTES && row.info.emitted.is_none() {
            let piece = mem::take(&mut self.partial_line);
            self.write(&piece, self.info.red && !self.is_split);
            self.is_split = true;
        }
        None
    }

    pub fn is_mid_line(&self) -> bool {
        self.is_split || !self.partial_line.is_empty()
    }

    pub fn end_partial_line(&mut self) {
        if self.is_mid_line() {
            self.end_line(None);
        }
    }

    fn end_line(&mut self, emitted: Option<u64>) -> u64 {
        let (mut line, info) = (mem::take(&mut self.partial_line), mem::take(&mut self.info));
        let mut hasher = DefaultHasher::new();
        line.trim_end().hash(&mut hasher);
        let hash = hasher.finish();
        if info.redrawn || self.trims_line_ends {
            line.truncate(line.trim_end_matches([' ', '\t']).len());
        }
        if let Some(echo) = info.echo {
            self.echo = *echo;
        }
        if mem::take(&mut self.is_split) {
            self.write(line.trim_end_matches('\0'), false);
            self.lines.text.push('\n');
        } else if emitted.is_none_or(|emitted| emitted != hash && !is_blank(&line)) {
            let length = self.echo.find(&line);
            if length != Some(0) {
                let start = self.lines.text.len();
                self.lines.text.push_str(&split_at_nuls(&line[..length.unwrap_or(line.len())]));
                self.end_written_line(start, info.red);
            }
        }
        line.clear();
        self.partial_line = line;
        hash
    }

    /// While it does, lines must go through `add`, which cuts the echo.
    pub fn awaits_echo(&self) -> bool {
        !self.echo.is_done()
    }

    /// Ends the line that was written to `lines` from `start` on.
    #[inline]
    pub fn end_written_line(&mut self, mut start: usize, red: bool) {
        let text = &mut self.lines.text;
        text.push('\n');
        if is_blank(&text[start..]) && self.blank_lines.len() < MAX_BLANK_LINES_BYTES {
            if self.started {
                self.blank_lines.push_str(&text[start..]);
            }
            return text.truncate(start);
        }
        if !self.blank_lines.is_empty() {
            text.insert_str(start, &self.blank_lines);
            start += self.blank_lines.len();
            self.blank_lines.clear();
        }
        self.started = true;
        if red {
            self.lines.red.push(start);
        }
    }

    fn write(&mut self, piece: &str, red: bool) {
        self.lines.text.push_str(&mem::take(&mut self.blank_lines));
        self.lines.red.extend(red.then_some(self.lines.text.len()));
        self.lines.text.push_str(&piece.replace('\0', "\n"));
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

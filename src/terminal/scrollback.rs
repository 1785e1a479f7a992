//! The rows that have left the top of the screen.

use std::collections::VecDeque;

use super::row::{Ending, Row};

/// The mean size allowed for a row: a full one, with several changes of colour.
const BYTES_PER_ROW: usize = 256;
/// So that a short scrollback still holds a few rows of the densest colour.
const MIN_BYTES: usize = 256 << 10;
/// The ceiling, whatever `buffer.max_lines` says.
const MAX_BYTES: usize = 64 << 20;

/// Bounded in rows and in bytes; the oldest rows go first.
#[derive(Default)]
pub struct Scrollback {
    rows: VecDeque<Row>,
    bytes: usize,
    pub max_rows: usize,
    /// The number of the logical line at the top of the screen. It never falls.
    pub next_line: u64,
}

impl Scrollback {
    pub fn new(max_rows: usize) -> Self {
        Scrollback { max_rows: max_rows.min(MAX_BYTES / size_of::<Row>()), ..Scrollback::default() }
    }

    pub fn max_bytes(&self) -> usize {
        self.max_rows.saturating_mul(BYTES_PER_ROW).clamp(MIN_BYTES, MAX_BYTES)
    }

    pub fn rows(&self) -> &VecDeque<Row> {
        &self.rows
    }

    pub fn push(&mut self, row: Row) {
        self.next_line += u64::from(row.ending == Ending::Break);
        self.bytes += row.paint.len();
        self.rows.push_back(row);
        while self.rows.len() > self.max_rows || self.bytes > self.max_bytes() {
            self.bytes -= self.rows.pop_front().map_or(0, |oldest| oldest.paint.len());
        }
    }

    /// Takes back the start of the line that continues on the screen.
    pub fn take_unfinished(&mut self) -> Vec<Row> {
        let start = self.rows.partition_point(|row| row.line < self.next_line);
        let taken: Vec<Row> = self.rows.drain(start..).collect();
        self.bytes -= taken.iter().map(|row| row.paint.len()).sum::<usize>();
        taken
    }

    /// Skips the numbers of `lines` erased lines, and ends the last row, since nothing continues it now.
    pub fn skip_lines(&mut self, lines: usize) {
        self.next_line += lines as u64;
        if let Some(last) = self.rows.back_mut() {
            last.ending = Ending::Break;
        }
    }

    pub fn clear(&mut self) {
        (self.rows, self.bytes) = (VecDeque::new(), 0);
    }
}

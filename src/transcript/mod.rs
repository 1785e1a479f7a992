//! A command's bytes as plain lines: redraws applied, wraps joined, escapes gone.

mod controls;
mod echo;
mod frames;
mod grid;
mod ink;
mod lines;
mod outbox;
mod plain;
mod resize;
mod row;
#[cfg(test)]
mod tests;
mod writing;

use std::mem;

pub use lines::Lines;

use crate::terminal::{Size, Text};
use grid::Grid;

/// Enough of an unfinished line to show any prompt.
const MAX_TAIL_BYTES: usize = 1000;
/// Past this, plain text has such long lines that it is drawn rather than kept waiting.
const MAX_WAITING_BYTES: usize = 1 << 20;

/// Blank lines at the very start and end are never given, nor is what is drawn on the alternate screen.
pub struct Transcript {
    grid: Grid,
    /// Plain text not yet drawn. Its lines skip the grid once a screenful has followed them.
    waiting: String,
    waiting_lines: usize,
}

impl Transcript {
    /// `cursor_row` is where the command's output starts on the screen, counted from 0.
    pub fn new(size: Size, cursor_row: u16) -> Self {
        Transcript { grid: Grid::new(size, cursor_row.into()), waiting: String::new(), waiting_lines: 0 }
    }

    /// Also undoes what a console that paints frames does to text: padding, breaks at wraps, and repaints of old rows.
    pub fn on_painting_console(mut self) -> Self {
        self.grid.expect_painting();
        self
    }

    /// Returns the lines that can no longer change.
    pub fn feed(&mut self, text: &Text) -> Lines {
        match str::from_utf8(&text.bytes) {
            Ok(plain) if text.plain && self.waiting.len() < MAX_WAITING_BYTES => {
                self.waiting.push_str(plain);
                self.waiting_lines += memchr::memchr_iter(b'\n', plain.as_bytes()).count();
                if self.waiting_lines > 2 * self.grid.height
                    && let Some(end) = memchr::memrchr_iter(b'\n', self.waiting.as_bytes()).nth(self.grid.height)
                {
                    self.waiting_lines = self.grid.height;
                    plain::pass(&self.waiting[..=end], &mut self.grid);
                    self.waiting.drain(..=end);
                }
            }
            _ => self.current().draw(&text.bytes),
        }
        self.grid.outbox.take()
    }

    pub fn resize(&mut self, size: Size, cursor_row: u16) {
        self.current().resize(size, cursor_row.into());
    }

    /// What is still held, with no `\n` after the last line.
    pub fn pending(&self) -> String {
        let mut grid = self.preview();
        grid.give_finished();
        let unfinished = grid.unfinished();
        grid.outbox.preview(&unfinished)
    }

    /// Gives every finished line. One that is then redrawn with other text counts as new.
    pub fn flush(&mut self) -> Lines {
        self.current().give_finished();
        self.grid.outbox.take()
    }

    /// The end of the unfinished line.
    pub fn tail(&self) -> String {
        let line = self.preview().cursor_line();
        line[line.ceil_char_boundary(line.len().saturating_sub(MAX_TAIL_BYTES))..].to_owned()
    }

    /// This was just typed: cut its echo from the lines that show it.
    pub fn expect_echo(&mut self, input: &str) {
        self.current().expect_echo(input);
    }

    pub fn finish(mut self) -> Lines {
        self.current().give_all();
        self.grid.outbox.take()
    }

    fn current(&mut self) -> &mut Grid {
        self.waiting_lines = 0;
        self.grid.draw(mem::take(&mut self.waiting).as_bytes());
        &mut self.grid
    }

    fn preview(&self) -> Grid {
        let mut grid = self.grid.clone();
        grid.draw(self.waiting.as_bytes());
        grid
    }
}

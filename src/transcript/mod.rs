//! A command's bytes as plain lines: redraws applied, wraps joined, escapes gone.

mod alternate_screen;
mod controls;
mod echo;
mod fast_path;
mod grid;
mod line_assembler;
mod lines;
mod masking;
#[cfg(any(test, feature = "fuzzing"))]
pub mod properties;
mod red_text;
mod repaint;
mod resize;
mod row;
mod separators;
#[cfg(test)]
mod tests;
mod writing;

use std::mem;

pub use lines::Lines;

use crate::secrets::Secrets;
use crate::terminal::{Size, Text};
use grid::Grid;
use masking::LineMasker;

/// Enough of an unfinished line to show any prompt.
const MAX_TAIL_BYTES: usize = 1000;
/// Undrawn text only grows past this if its lines are very long. It is then drawn, to bound memory.
const MAX_UNDRAWN_BYTES: usize = 1 << 20;

/// Blank lines at the very start and end are never emitted, nor is what is drawn on the alternate screen,
/// unless the program crashed there.
pub struct Transcript {
    grid: Grid,
    /// Plain text not yet drawn. Its lines skip the grid once a screenful has followed them.
    undrawn: String,
    undrawn_lines: usize,
    masker: LineMasker,
}

impl Transcript {
    /// `cursor_row` is where the command's output starts on the screen, counted from 0.
    pub fn new(size: Size, cursor_row: u16) -> Self {
        let grid = Grid::new(size, cursor_row.into());
        Transcript { grid, undrawn: String::new(), undrawn_lines: 0, masker: LineMasker::default() }
    }

    /// Masks these in all the text that it gives.
    pub fn masking(self, secrets: &Secrets) -> Self {
        Self { masker: LineMasker::new(secrets), ..self }
    }

    /// Also undoes what the old ConPTY of Windows 10 does to text: padding, breaks at wraps, and repaints of old rows.
    pub fn on_old_conpty(mut self) -> Self {
        self.grid.expect_old_conpty();
        self
    }

    /// Returns the lines that can no longer change.
    pub fn feed(&mut self, text: &Text) -> Lines {
        match str::from_utf8(&text.bytes) {
            Ok(plain) if text.plain && self.undrawn.len() < MAX_UNDRAWN_BYTES => {
                self.undrawn.push_str(plain);
                self.undrawn_lines += memchr::memchr_iter(b'\n', plain.as_bytes()).count();
                if self.undrawn_lines > 2 * self.grid.height
                    && let Some(end) = memchr::memrchr_iter(b'\n', self.undrawn.as_bytes()).nth(self.grid.height)
                {
                    self.undrawn_lines = self.grid.height;
                    fast_path::emit_lines(&self.undrawn[..=end], &mut self.grid);
                    self.undrawn.drain(..=end);
                }
            }
            _ => self.current().draw(&text.bytes),
        }
        self.masker.push(self.grid.assembler.take(), false)
    }

    pub fn resize(&mut self, size: Size, cursor_row: u16) {
        self.current().resize(size, cursor_row.into());
    }

    /// What is still held, with no `\n` after the last line.
    pub fn pending(&self) -> String {
        let mut grid = self.preview();
        grid.emit_finished();
        let unfinished = grid.unfinished();
        let pending = grid.assembler.preview(&separators::split_at_nuls(&unfinished));
        match &self.masker.stream {
            Some(stream) => stream.preview(&pending).trim_end_matches('\n').to_owned(),
            None => pending,
        }
    }

    /// Emits every finished line. One that is then redrawn with other text counts as new.
    pub fn flush(&mut self) -> Lines {
        self.current().emit_finished();
        self.masker.push(self.grid.assembler.take(), true)
    }

    /// The end of the unfinished line.
    pub fn tail(&self) -> String {
        let mut grid = self.preview();
        let mut line = separators::split_at_nuls(&grid.cursor_line()).into_owned();
        if let Some(stream) = &self.masker.stream {
            grid.emit_finished();
            line = stream.preview_end(&grid.assembler.lines.text, &line);
        }
        line[line.ceil_char_boundary(line.len().saturating_sub(MAX_TAIL_BYTES))..].to_owned()
    }

    /// This was just typed: cut its echo from the lines that show it.
    pub fn expect_echo(&mut self, input: &str) {
        self.current().expect_echo(input);
    }

    /// A full-screen program that crashes prints why on the alternate screen. That screen ends the output if the program
    /// never left it, or if it `failed` and the last thing there is a printed line.
    pub fn finish(mut self, failed: bool) -> Lines {
        self.current().emit_all();
        let mut lines = self.grid.assembler.take();
        if let Some(screen) = self.grid.alternate_screen
            && (self.grid.modes.alternate || failed && screen.ends_with_message())
        {
            lines.text += &screen.into_text();
        }
        self.masker.push(lines, true)
    }

    fn current(&mut self) -> &mut Grid {
        self.undrawn_lines = 0;
        self.grid.draw(mem::take(&mut self.undrawn).as_bytes());
        &mut self.grid
    }

    fn preview(&self) -> Grid {
        let mut grid = self.grid.clone();
        grid.draw(self.undrawn.as_bytes());
        grid
    }
}

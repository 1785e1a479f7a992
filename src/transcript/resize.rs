//! Keeps the grid in step with a screen whose lines have wrapped afresh.

use std::mem;

use unicode_width::UnicodeWidthStr;

use super::grid::Grid;
use super::row::Row;
use crate::terminal::Size;

impl Grid {
    /// `cursor_row` is where the cursor now stands on the main screen.
    pub fn resize(&mut self, size: Size, cursor_row: usize) {
        let cursor_row = cursor_row.min(usize::from(size.rows) - 1);
        let unfinished = self.painted.then(|| self.take_unfinished());
        (self.width, self.height) = (size.cols.into(), size.rows.into());
        self.region = 0..self.height;
        match unfinished {
            Some(line) => self.start_afresh(line, cursor_row),
            None => {
                self.shift_to(self.row.min(self.height - 1));
                self.drift = cursor_row.cast_signed() - self.row.cast_signed();
            }
        }
    }

    /// A program that names the cursor's old row, as a waiting `Read-Host` does, means the cursor's line.
    pub fn note_addressed(&mut self, row: usize) {
        if self.drift != 0 && row != self.row {
            let drift = mem::take(&mut self.drift);
            self.shift_to(self.row.saturating_add_signed(drift).min(self.height - 1));
        }
    }

    /// The console's cursor is the truth, should it have wrapped the lines in another way.
    pub fn end_frame(&mut self) {
        if mem::take(&mut self.resized) {
            self.rows.range_mut(self.row..).for_each(|row| row.foreign = false);
        }
    }

    fn shift_to(&mut self, cursor_row: usize) {
        while self.row > cursor_row {
            self.give_top_row();
            self.row -= 1;
        }
        while self.row < cursor_row && !self.outbox.is_mid_line() {
            let mut filler = Row::default();
            filler.notes.given = Some(0);
            self.rows.push_front(filler);
            self.row += 1;
        }
        self.rows.truncate(self.height);
    }

    /// Gives all above the cursor's line, and returns that line's first row and its text.
    fn take_unfinished(&mut self) -> (Row, String) {
        self.give_finished();
        let (rows, mut text) = (self.line_rows(), String::new());
        self.rows.range(rows.clone()).filter(|row| !row.foreign).for_each(|row| row.write_text(&mut text));
        let mut first = Row::default();
        first.notes = mem::take(&mut self.rows[rows.start].notes);
        let padding = if rows.len() == 1 { self.col.saturating_sub(text.trim_end().width()) } else { 0 };
        (first, text.trim_end().to_owned() + &" ".repeat(padding))
    }

    /// A painting console may now repaint every row, in other places. None above the cursor's line is news.
    fn start_afresh(&mut self, (first, text): (Row, String), cursor_row: usize) {
        let mut foreign = Row::default();
        foreign.foreign = true;
        let top = cursor_row.saturating_sub(text.width().saturating_sub(1) / self.width);
        let top = if self.outbox.is_mid_line() { 0 } else { top };
        self.rows = std::iter::repeat_n(foreign, top).chain([first]).collect();
        (self.row, self.col, self.resized) = (top, 0, true);
        let modes = mem::take(&mut self.modes);
        self.draw(text.as_bytes());
        self.modes = modes;
    }
}

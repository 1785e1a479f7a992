//! Keeps the grid in step with a screen whose lines a resize has rewrapped.

use std::mem;

use unicode_width::UnicodeWidthStr;

use super::grid::Grid;
use super::row::Row;
use crate::terminal::Size;

impl Grid {
    /// `cursor_row` is where the cursor now stands on the main screen.
    pub fn resize(&mut self, size: Size, cursor_row: usize) {
        let cursor_row = cursor_row.min(usize::from(size.rows) - 1);
        self.alternate_screen.iter_mut().for_each(|screen| screen.resize(size));
        let unfinished = self.old_conpty.then(|| self.take_unfinished());
        (self.width, self.height) = (size.cols.into(), size.rows.into());
        self.region = 0..self.height;
        match unfinished {
            Some(line) => self.restart(line, cursor_row),
            None => {
                self.shift_to(self.row.min(self.height - 1));
                self.row_offset = cursor_row.cast_signed() - self.row.cast_signed();
            }
        }
    }

    /// Called on an absolute move. A move to the cursor's row from before the resize, as a waiting `Read-Host` makes, stays
    /// on the cursor's line. Any other uses the new layout, so the rows are shifted to match it.
    pub fn on_absolute_move(&mut self, row: usize) {
        if self.row_offset != 0 && row != self.row {
            let row_offset = mem::take(&mut self.row_offset);
            self.shift_to(self.row.saturating_add_signed(row_offset).min(self.height - 1));
        }
    }

    /// The old ConPTY may have rewrapped lines differently from us, so rows from its cursor on count as output again.
    pub fn end_frame(&mut self) {
        if mem::take(&mut self.resized) {
            self.rows.range_mut(self.row..).for_each(|row| row.ignored = false);
        }
    }

    fn shift_to(&mut self, cursor_row: usize) {
        while self.row > cursor_row {
            self.emit_top_row();
            self.row -= 1;
        }
        while self.row < cursor_row && !self.assembler.is_mid_line() {
            let mut filler = Row::default();
            filler.info.emitted = Some(0);
            self.rows.push_front(filler);
            self.row += 1;
        }
        self.rows.truncate(self.height);
    }

    /// Emits all above the cursor's line, and returns that line's first row and its text.
    fn take_unfinished(&mut self) -> (Row, String) {
        self.emit_finished();
        let (rows, mut text) = (self.line_rows(), String::new());
        self.rows.range(rows.clone()).filter(|row| !row.ignored).for_each(|row| row.write_text(&mut text));
        let mut first = Row::default();
        first.info = mem::take(&mut self.rows[rows.start].info);
        let padding = if rows.len() == 1 { self.col.saturating_sub(text.trim_end().width()) } else { 0 };
        (first, text.trim_end().to_owned() + &" ".repeat(padding))
    }

    /// The old ConPTY repaints every row after a resize. Those above the cursor's line were emitted already, so ignore them.
    fn restart(&mut self, (first, text): (Row, String), cursor_row: usize) {
        let mut ignored = Row::default();
        ignored.ignored = true;
        let top = cursor_row.saturating_sub(text.width().saturating_sub(1) / self.width);
        let top = if self.assembler.is_mid_line() { 0 } else { top };
        self.rows = std::iter::repeat_n(ignored, top).chain([first]).collect();
        (self.row, self.col, self.resized) = (top, 0, true);
        let modes = mem::take(&mut self.modes);
        self.draw(text.as_bytes());
        self.modes = modes;
    }
}

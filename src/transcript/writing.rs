//! Writes characters, tabs and line ends to the grid, allowing for programs that do not know where their lines wrap.

use super::grid::Grid;

pub const TAB_WIDTH: usize = 8;

/// A cursor move that takes effect when text follows, as a program that ignores the terminal's width meant it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum PendingMove {
    #[default]
    None,
    /// An LF with no CR, onto an empty row: text that follows starts a line.
    NewLine,
    /// A CR in a wrapped line: text that follows redraws the whole line.
    Return { erased: bool },
    /// The wrapped line is being redrawn, so the line's rows count as one.
    Redraw,
}

impl Grid {
    #[inline]
    pub fn write(&mut self, c: char, width: usize) {
        self.apply_pending_move();
        if width == 0 {
            self.rows[self.row].info.red |= self.red;
            return self.rows[self.row].attach(self.col, c);
        }
        // Text wraps here even with wrapping off: that mode only hides the end of a line from the screen.
        if self.col + width > self.width {
            self.rows[self.row].wrapped = true;
            self.index();
            self.col = 0;
        }
        let row = &mut self.rows[self.row];
        if self.modes.inserting {
            row.insert_blanks(self.col, width, self.width);
        }
        row.put(self.col, self.modes.charset.map(c), width);
        row.info.red |= self.red && c != ' ';
        self.col += width;
        self.modes.last_printed = Some(c);
    }

    fn apply_pending_move(&mut self) {
        match self.modes.pending_move {
            PendingMove::NewLine => (self.col, self.modes.pending_move) = (0, PendingMove::None),
            PendingMove::Return { erased } => {
                (self.row, self.modes.pending_move) = (self.line_rows().start, PendingMove::Redraw);
                if erased {
                    self.erase_in_line(0);
                }
            }
            PendingMove::None | PendingMove::Redraw => {}
        }
    }

    pub fn tab(&mut self) {
        self.apply_pending_move();
        let stop = ((self.col / TAB_WIDTH + 1) * TAB_WIDTH).min(self.width - 1).max(self.col);
        let row = &mut self.rows[self.row];
        if self.col >= row.len() && stop > self.col {
            row.put(self.col, '\t', stop - self.col);
        } else if self.col >= row.len() {
            row.attach(self.col, '\t');
        }
        self.col = stop;
    }

    pub fn carriage_return(&mut self) {
        // Line editors force a wrap with one space and a CR.
        let in_wrapped_line = self.row > 0 && self.rows[self.row - 1].wrapped && self.col > 1;
        self.modes.pending_move = match self.modes.pending_move {
            _ if in_wrapped_line && !self.old_conpty => PendingMove::Return { erased: false },
            PendingMove::NewLine => PendingMove::None,
            other => other,
        };
        self.col = 0;
    }

    pub fn line_feed(&mut self) {
        self.modes.last_printed = None;
        if self.modes.pending_move == PendingMove::Redraw {
            self.row = self.line_rows().end - 1;
        }
        let row = &mut self.rows[self.row];
        row.wrapped = self.old_conpty && !row.ignored && row.overflows(self.width);
        self.index();
        self.col = self.col.min(self.width - 1);
        let bare = self.col > 0 && self.rows[self.row].is_empty() && !self.old_conpty;
        self.modes.pending_move = if bare { PendingMove::NewLine } else { PendingMove::None };
    }

    pub fn erase_in_line(&mut self, mode: usize) {
        let cols = match mode {
            0 => self.col..usize::MAX,
            1 => 0..self.col + 1,
            2 => 0..usize::MAX,
            _ => return,
        };
        match &mut self.modes.pending_move {
            PendingMove::Return { erased } => *erased |= mode != 1,
            PendingMove::Redraw if mode != 1 => {
                let rest = self.row + 1..self.line_rows().end;
                self.rows.range_mut(rest).for_each(|row| row.erase(0..usize::MAX));
                self.rows[self.row].wrapped = false;
            }
            _ => {}
        }
        // The old ConPTY clears the screen row by row. Erasing the command line's row is how we recognise that.
        let is_last_ignored = self.rows[self.row].ignored && self.rows.get(self.row + 1).is_none_or(|row| !row.ignored);
        if self.old_conpty && !self.resized && is_last_ignored && cols == (0..usize::MAX) {
            self.rows.range_mut(..=self.row).for_each(|row| row.ignored = false);
        }
        self.rows[self.row].erase(cols);
    }
}

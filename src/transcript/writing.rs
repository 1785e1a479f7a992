//! Writes lines as a program means them, though it may not know where they wrap.

use super::grid::Grid;

pub const TAB_WIDTH: usize = 8;

/// What a program that knows nothing of the terminal's width means by its last move.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Intent {
    #[default]
    None,
    /// An LF with no CR, onto an empty row: text that follows starts a line.
    NewLine,
    /// A CR in a wrapped line: text that follows redraws the whole line.
    Return { erased: bool },
    /// It is doing that now, so the line's rows count as one.
    Redraw,
}

impl Grid {
    #[inline]
    pub fn write(&mut self, c: char, width: usize) {
        self.follow_intent();
        if width == 0 {
            self.rows[self.row].notes.red |= self.red;
            return self.rows[self.row].attach(self.col, c);
        }
        // Text wraps here even with wrapping off: that mode only hides the end of a line from the screen.
        if self.col + width > self.width {
            self.rows[self.row].wrapped = true;
            self.descend();
            self.col = 0;
        }
        let row = &mut self.rows[self.row];
        if self.modes.inserting {
            row.insert_blanks(self.col, width, self.width);
        }
        row.put(self.col, self.modes.charset.map(c), width);
        row.notes.red |= self.red && c != ' ';
        self.col += width;
        self.modes.last_printed = Some(c);
    }

    fn follow_intent(&mut self) {
        match self.modes.intent {
            Intent::NewLine => (self.col, self.modes.intent) = (0, Intent::None),
            Intent::Return { erased } => {
                (self.row, self.modes.intent) = (self.line_rows().start, Intent::Redraw);
                if erased {
                    self.erase_in_line(0);
                }
            }
            Intent::None | Intent::Redraw => {}
        }
    }

    pub fn tab(&mut self) {
        self.follow_intent();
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
        self.modes.intent = match self.modes.intent {
            _ if in_wrapped_line && !self.painted => Intent::Return { erased: false },
            Intent::NewLine => Intent::None,
            other => other,
        };
        self.col = 0;
    }

    pub fn line_feed(&mut self) {
        self.modes.last_printed = None;
        if self.modes.intent == Intent::Redraw {
            self.row = self.line_rows().end - 1;
        }
        let row = &mut self.rows[self.row];
        row.wrapped = self.painted && !row.foreign && row.overflows(self.width);
        self.descend();
        self.col = self.col.min(self.width - 1);
        let bare = self.col > 0 && self.rows[self.row].is_empty() && !self.painted;
        self.modes.intent = if bare { Intent::NewLine } else { Intent::None };
    }

    pub fn erase_in_line(&mut self, mode: usize) {
        let cols = match mode {
            0 => self.col..usize::MAX,
            1 => 0..self.col + 1,
            2 => 0..usize::MAX,
            _ => return,
        };
        match &mut self.modes.intent {
            Intent::Return { erased } => *erased |= mode != 1,
            Intent::Redraw if mode != 1 => {
                let rest = self.row + 1..self.line_rows().end;
                self.rows.range_mut(rest).for_each(|row| row.erase(0..usize::MAX));
                self.rows[self.row].wrapped = false;
            }
            _ => {}
        }
        // A painting console clears the screen row by row. It shows in the command's own line being wiped.
        let is_last_foreign = self.rows[self.row].foreign && self.rows.get(self.row + 1).is_none_or(|row| !row.foreign);
        if self.painted && !self.resized && is_last_foreign && cols == (0..usize::MAX) {
            self.rows.range_mut(..=self.row).for_each(|row| row.foreign = false);
        }
        self.rows[self.row].erase(cols);
    }
}

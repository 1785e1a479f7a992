//! What characters and escape sequences do to the grid.

use unicode_width::UnicodeWidthChar;
use vte::ansi::StandardCharset;
use vte::{Params, Parser, Perform};

use super::grid::Grid;
use super::ink::is_red_after;

const TAB_WIDTH: usize = 8;

#[derive(Clone, Default)]
pub struct Modes {
    pub alternate: bool,
    inserting: bool,
    charset: StandardCharset,
    saved: Option<(usize, usize)>,
    last_printed: Option<char>,
    intent: Intent,
}

impl Modes {
    pub fn are_ordinary(&self) -> bool {
        !self.alternate && !self.inserting && self.charset == StandardCharset::Ascii && self.intent == Intent::None
    }
}

/// What a program that knows nothing of the terminal's width means by its last move.
#[derive(Clone, Copy, Default, PartialEq)]
enum Intent {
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
    /// `text` holds whole characters and sequences.
    pub fn draw(&mut self, text: &[u8]) {
        if !text.is_empty() {
            Parser::new().advance(self, text);
        }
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

    fn tab(&mut self) {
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

    fn carriage_return(&mut self) {
        // Line editors force a wrap with one space and a CR.
        let in_wrapped_line = self.row > 0 && self.rows[self.row - 1].wrapped && self.col > 1;
        self.modes.intent = match self.modes.intent {
            _ if in_wrapped_line && !self.painted => Intent::Return { erased: false },
            Intent::NewLine => Intent::None,
            other => other,
        };
        self.col = 0;
    }

    fn line_feed(&mut self) {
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

    fn erase_in_line(&mut self, mode: usize) {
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

    fn erase_in_display(&mut self, mode: usize) {
        let rows = match mode {
            0 if (self.row, self.col) == (0, 0) => return self.clear(),
            0 => self.row + 1..self.rows.len(),
            1 => 0..self.row,
            2 => return self.clear(),
            _ => return,
        };
        self.erase_in_line(mode);
        self.rows.range_mut(rows).for_each(|row| row.erase(0..usize::MAX));
    }

    fn set_region(&mut self, top: usize, bottom: usize) {
        let bottom = if bottom == 0 { self.height } else { bottom.min(self.height) };
        if top < bottom {
            self.region = top - 1..bottom;
            self.move_to(0, 0);
        }
    }

    fn restore_cursor(&mut self) {
        if let Some((row, col)) = self.modes.saved {
            self.move_to(row, col);
            self.col = col.min(self.width);
        }
    }

    fn move_or_edit(&mut self, action: char, first: usize, second: usize) {
        let (row, col, count) = (self.row, self.col.min(self.width - 1), first.max(1));
        match action {
            'A' => self.move_to(row.saturating_sub(count), col),
            'B' | 'e' => self.move_to(row + count, col),
            'C' | 'a' => self.move_to(row, col + count),
            'D' => self.move_to(row, col.saturating_sub(count)),
            'E' => self.move_to(row + count, 0),
            'F' => self.move_to(row.saturating_sub(count), 0),
            'G' | '`' => self.move_to(row, count - 1),
            'H' | 'f' => {
                self.note_addressed(count - 1);
                self.move_to(count - 1, second.max(1) - 1);
            }
            'd' => self.move_to(count - 1, col),
            'I' => self.move_to(row, (col / TAB_WIDTH + count) * TAB_WIDTH),
            'Z' => self.move_to(row, col.div_ceil(TAB_WIDTH).saturating_sub(count) * TAB_WIDTH),
            'J' => self.erase_in_display(first),
            'X' => self.rows[row].erase(col..col + count),
            'P' => self.rows[row].delete(col, count),
            '@' => self.rows[row].insert_blanks(col, count, self.width),
            'L' if self.region.contains(&row) => self.insert_rows(row, count),
            'M' if self.region.contains(&row) => self.delete_rows(row, count),
            'S' => self.scroll_up(count),
            'T' => self.insert_rows(self.region.start, count),
            'r' => self.set_region(count, second),
            's' => self.modes.saved = Some((row, self.col)),
            'u' => self.restore_cursor(),
            _ => return,
        }
        self.modes.intent = Intent::None;
    }
}

impl Perform for Grid {
    #[inline]
    fn print(&mut self, c: char) {
        let Some(width) = c.width().filter(|_| !self.modes.alternate) else { return };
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

    fn execute(&mut self, byte: u8) {
        match byte {
            _ if self.modes.alternate => {}
            0x08 => self.move_or_edit('D', 1, 0),
            b'\t' => self.tab(),
            b'\r' => self.carriage_return(),
            b'\n' | 0x0b | 0x0c => self.line_feed(),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: char) {
        let mut numbers = params.iter().map(|param| usize::from(param[0]));
        match (intermediates, action) {
            _ if ignore => {}
            ([], 'm') => self.red = is_red_after(self.red, params.iter().flat_map(flatten)),
            ([b'?'], 'h') if params.iter().eq([[25]]) => self.end_frame(),
            ([b'?'], 'h' | 'l') if numbers.any(|mode| mode == 1049) => self.modes.alternate = action == 'h',
            ([], 'h' | 'l') if numbers.any(|mode| mode == 4) => self.modes.inserting = action == 'h',
            _ if self.modes.alternate => {}
            ([], 'K') => self.erase_in_line(numbers.next().unwrap_or(0)),
            ([], 'b') => {
                let repeated = self.modes.last_printed.into_iter().cycle();
                repeated.take(numbers.next().unwrap_or(0).max(1)).for_each(|c| self.print(c));
            }
            ([], _) => self.move_or_edit(action, numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _ignore: bool, byte: u8) {
        match (intermediates, byte) {
            ([], b'c') => {
                self.clear();
                (self.modes, self.red) = (Modes::default(), false);
                self.set_region(1, 0);
            }
            _ if self.modes.alternate => {}
            ([b'('], b'0') => self.modes.charset = StandardCharset::SpecialCharacterAndLineDrawing,
            ([b'('], _) => self.modes.charset = StandardCharset::Ascii,
            ([], b'7') => self.move_or_edit('s', 0, 0),
            ([], b'8') => self.move_or_edit('u', 0, 0),
            ([], b'D') => self.descend(),
            ([], b'E') => {
                self.carriage_return();
                self.line_feed();
            }
            ([], b'M') => self.move_or_edit(if self.row == self.region.start { 'T' } else { 'A' }, 1, 0),
            _ => {}
        }
    }
}

/// A parameter with colons as the same one with semicolons.
fn flatten(param: &[u16]) -> impl Iterator<Item = u16> {
    let (head, rest) = match param {
        [38 | 48 | 58, 2, _colour_space, rest @ ..] if rest.len() >= 3 => (&param[..2], &rest[..3]),
        [38 | 48 | 58, ..] => (param, &[][..]),
        _ => (&param[..1], &[][..]),
    };
    head.iter().chain(rest).copied()
}

//! Reads controls and escape sequences, and carries out those that name a place or a mode.

use unicode_width::UnicodeWidthChar;
use vte::ansi::StandardCharset;
use vte::{Params, Parser, Perform};

use super::alternate_screen::AlternateScreen;
use super::grid::Grid;
use super::red_text::{flatten, is_red_after};
use super::writing::{PendingMove, TAB_WIDTH};
use crate::terminal::Size;

#[derive(Clone, Default)]
pub struct Modes {
    pub alternate: bool,
    pub inserting: bool,
    pub charset: StandardCharset,
    saved: Option<(usize, usize)>,
    pub last_printed: Option<char>,
    pub pending_move: PendingMove,
}

impl Modes {
    pub fn are_default(&self) -> bool {
        !self.alternate
            && !self.inserting
            && self.charset == StandardCharset::Ascii
            && self.pending_move == PendingMove::None
    }
}

impl Grid {
    /// `text` holds whole characters and sequences.
    pub fn draw(&mut self, text: &[u8]) {
        if !text.is_empty() {
            Parser::new().advance(self, text);
            self.alternate_screen.iter_mut().for_each(|screen| screen.drop_old_lines());
        }
    }

    fn switch_screen(&mut self, alternate: bool) {
        if alternate && !self.modes.alternate {
            let size = Size { cols: self.width as u16, rows: self.height as u16 };
            self.alternate_screen = Some(Box::new(AlternateScreen::new(size, self.row)));
        }
        self.modes.alternate = alternate;
    }

    fn on_alternate_screen(&mut self, act: impl FnOnce(&mut AlternateScreen)) {
        if let Some(screen) = &mut self.alternate_screen {
            act(screen);
        }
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
                self.on_absolute_move(count - 1);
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
        self.modes.pending_move = PendingMove::None;
    }
}

impl Perform for Grid {
    #[inline]
    fn print(&mut self, c: char) {
        if self.modes.alternate {
            self.on_alternate_screen(|screen| screen.print(c));
        } else if let Some(width) = c.width() {
            self.write(c, width);
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            _ if self.modes.alternate => self.on_alternate_screen(|screen| screen.execute(byte)),
            // It takes no cell, and the assembler ends a line there.
            0 => self.write('\0', 0),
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
            ([b'?'], 'h' | 'l') if numbers.any(|mode| mode == 1049) => self.switch_screen(action == 'h'),
            ([], 'h' | 'l') if numbers.any(|mode| mode == 4) => self.modes.inserting = action == 'h',
            _ if self.modes.alternate => {
                self.on_alternate_screen(|screen| screen.csi_dispatch(params, intermediates, ignore, action));
            }
            ([], 'K') => self.erase_in_line(numbers.next().unwrap_or(0)),
            ([], 'b') => {
                let repeated = self.modes.last_printed.into_iter().cycle();
                repeated.take(numbers.next().unwrap_or(0).max(1)).for_each(|c| self.print(c));
            }
            ([], _) => self.move_or_edit(action, numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], ignore: bool, byte: u8) {
        match (intermediates, byte) {
            ([], b'c') => {
                self.clear();
                (self.modes, self.red) = (Modes::default(), false);
                self.set_region(1, 0);
            }
            _ if self.modes.alternate => {
                self.on_alternate_screen(|screen| screen.esc_dispatch(intermediates, ignore, byte))
            }
            ([b'('], b'0') => self.modes.charset = StandardCharset::SpecialCharacterAndLineDrawing,
            ([b'('], _) => self.modes.charset = StandardCharset::Ascii,
            ([], b'7') => self.move_or_edit('s', 0, 0),
            ([], b'8') => self.move_or_edit('u', 0, 0),
            ([], b'D') => self.index(),
            ([], b'E') => {
                self.carriage_return();
                self.line_feed();
            }
            ([], b'M') => self.move_or_edit(if self.row == self.region.start { 'T' } else { 'A' }, 1, 0),
            _ => {}
        }
    }
}

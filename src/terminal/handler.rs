//! Passes parsed output to alacritty, saving rows as they scroll off and correcting where it differs from xterm.js.

use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::vte::ansi::{
    Attr, CharsetIndex, ClearMode, Color, CursorStyle, Handler, Hyperlink, LineClearMode, Mode, NamedColor,
    PrivateMode, StandardCharset, TabulationClearMode,
};
use unicode_width::UnicodeWidthChar;

use super::emulator::Emulator;
use super::framer::MAX_COMBINING;
use super::query::SYNCHRONISED_UPDATE;

/// Forwards these calls unchanged. Those that this file does not implement (titles, the palette) affect only tabs.
macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {
        $(fn $name(&mut self, $($argument: $type),*) { self.term.$name($($argument),*) })*
    };
}

impl Handler for Emulator {
    forward! {
        goto_line(line: i32); move_forward(cols: usize); move_backward(cols: usize); backspace(); carriage_return();
        move_forward_tabs(count: u16); save_cursor_position();
        insert_blank_lines(count: usize); delete_lines(count: usize); scroll_down(count: usize);
        set_mode(mode: Mode); unset_mode(mode: Mode); set_keypad_application_mode(); unset_keypad_application_mode();
        configure_charset(index: CharsetIndex, charset: StandardCharset);
    }

    #[inline]
    fn input(&mut self, c: char) {
        let width = c.width().unwrap_or(0);
        if width == 0 {
            let (cells, col) = (self.cells(self.cursor().0), self.cells_before_cursor().len().saturating_sub(1));
            let base = &cells[col.saturating_sub(cells[col].flags.contains(Flags::WIDE_CHAR_SPACER).into())];
            if base.zerowidth().is_some_and(|marks| marks.len() >= MAX_COMBINING) {
                return;
            }
        } else if (self.term.grid().cursor.input_needs_wrap || self.cursor().1 + width > self.cols())
            && self.is_on_last_row()
            && self.has(TermMode::LINE_WRAP)
        {
            self.save_top_rows(1);
        }
        self.term.input(c);
        if self.has(TermMode::INSERT) {
            self.blank_split_wide_chars();
        }
    }

    fn linefeed(&mut self) {
        if self.is_on_last_row() {
            self.save_top_rows(1);
        }
        self.term.grid_mut().cursor.input_needs_wrap = false;
        self.term.newline();
    }

    fn reverse_index(&mut self) {
        self.term.grid_mut().cursor.input_needs_wrap = false;
        self.term.reverse_index();
    }

    fn move_backward_tabs(&mut self, count: u16) {
        if self.term.grid().cursor.input_needs_wrap {
            return;
        }
        for _ in 0..self.cursor().1.min(count.into()) {
            let from = self.cursor();
            self.term.move_backward_tabs(1);
            // With no stop to its left, alacritty stays where it is.
            if self.cursor() == from {
                self.term.carriage_return();
            }
        }
    }

    fn put_tab(&mut self, count: u16) {
        self.term.move_forward_tabs(count);
    }

    /// As in a tab, rows scrolled off in this way are not kept.
    fn scroll_up(&mut self, count: usize) {
        if self.scrolls_off() {
            self.scrollback.skip_lines(count.min(self.region.end));
            self.note_scroll(count.min(self.region.end));
        }
        self.term.scroll_up(count);
    }

    fn delete_chars(&mut self, count: usize) {
        self.term.delete_chars(count.min(self.cols() - self.cursor().1));
        self.blank_split_wide_chars();
    }

    fn insert_blank(&mut self, count: usize) {
        self.term.insert_blank(count);
        self.blank_split_wide_chars();
    }

    fn erase_chars(&mut self, count: usize) {
        self.term.erase_chars(count);
        self.blank_split_wide_chars();
    }

    fn clear_line(&mut self, mode: LineClearMode) {
        let (row, col) = self.cursor();
        let is_whole_row = matches!((&mode, col), (LineClearMode::All, _) | (LineClearMode::Right, 0));
        // As in a tab, an erased row no longer continues the one above. That parts a prompt from output with no last
        // line end. A coloured erase is left out, since snapshots use it to fill rows that do continue.
        let is_plain = self.term.grid().cursor.template.bg == Color::Named(NamedColor::Background);
        if is_whole_row && is_plain && row > 0 {
            let last = Column(self.cols() - 1);
            self.term.grid_mut()[Line(row as i32 - 1)][last].flags.remove(Flags::WRAPLINE);
        }
        self.term.clear_line(mode);
        self.blank_split_wide_chars();
    }

    fn goto(&mut self, line: i32, col: usize) {
        if (line, col) == (0, 0) && self.cursor() != (0, 0) && !self.has(TermMode::ALT_SCREEN) {
            if self.home_moves == 0 {
                self.top_row_before_home = super::row::text(self.cells(0));
            }
            self.home_moves = self.home_moves.saturating_add(1);
        }
        self.term.goto(line, col);
    }

    fn goto_col(&mut self, col: usize) {
        self.place(self.cursor().0, col);
    }

    fn move_up(&mut self, count: usize) {
        let (row, col) = self.cursor();
        self.place(row.saturating_sub(count).max(if row < self.region.start { 0 } else { self.region.start }), col);
    }

    fn move_down(&mut self, count: usize) {
        let (row, col) = self.cursor();
        self.place((row + count).min(if row < self.region.end { self.region.end } else { self.rows() } - 1), col);
    }

    fn move_up_and_cr(&mut self, count: usize) {
        self.move_up(count);
        self.carriage_return();
    }

    fn move_down_and_cr(&mut self, count: usize) {
        self.move_down(count);
        self.carriage_return();
    }

    /// As in a tab, a link is no part of the saved cursor.
    fn restore_cursor_position(&mut self) {
        let link = self.link();
        self.term.restore_cursor_position();
        self.set_link(link);
        let (row, col) = self.cursor();
        self.place(row.max(self.origin()), col);
    }

    fn clear_screen(&mut self, mode: ClearMode) {
        let on_main = !self.has(TermMode::ALT_SCREEN);
        let whole = matches!((&mode, self.cursor()), (ClearMode::All, _) | (ClearMode::Below, (0, 0)));
        match mode {
            ClearMode::Saved if on_main => self.scrollback.clear(),
            _ if whole => self.term.grid_mut().reset_region(..),
            // alacritty misses the first row when the cursor is on the second.
            ClearMode::Above if self.cursor().0 == 1 => {
                self.term.grid_mut().reset_region(..Line(1));
                self.term.clear_screen(mode);
            }
            _ => self.term.clear_screen(mode),
        }
        self.blank_split_wide_chars();
        if whole && on_main {
            self.forget_main_screen();
        }
    }

    fn reset_state(&mut self) {
        self.term.reset_state();
        self.forget_main_screen();
        self.scrollback.clear();
        self.region = 0..self.rows();
        (self.shifted, self.synchronising, self.custom_tabs, self.cursor_style) = (false, false, false, None);
    }

    fn set_scrolling_region(&mut self, top: usize, bottom: Option<usize>) {
        let bottom = bottom.unwrap_or(usize::MAX).min(self.rows());
        if top < bottom {
            self.region = top - 1..bottom;
            self.term.set_scrolling_region(top, Some(bottom));
        }
    }

    fn terminal_attribute(&mut self, attribute: Attr) {
        // An underline's colour would cost an allocation, and snapshots leave it out.
        if !matches!(attribute, Attr::UnderlineColor(_)) {
            self.term.terminal_attribute(attribute);
        }
    }

    fn set_hyperlink(&mut self, link: Option<Hyperlink>) {
        match link {
            Some(link) => self.open_link(link.uri),
            None => self.set_link(None),
        }
    }

    fn set_private_mode(&mut self, mode: PrivateMode) {
        self.synchronising |= mode.raw() == SYNCHRONISED_UPDATE;
        self.term.set_private_mode(mode);
    }

    fn unset_private_mode(&mut self, mode: PrivateMode) {
        self.synchronising &= mode.raw() != SYNCHRONISED_UPDATE;
        let (was_alternate, link) = (self.has(TermMode::ALT_SCREEN), self.link());
        self.term.unset_private_mode(mode);
        if was_alternate && !self.has(TermMode::ALT_SCREEN) {
            self.set_link(link);
            self.restore_cursor_position();
        }
    }

    fn set_active_charset(&mut self, index: CharsetIndex) {
        self.shifted = index == CharsetIndex::G1;
        self.term.set_active_charset(index);
    }

    fn set_cursor_style(&mut self, style: Option<CursorStyle>) {
        self.cursor_style = style;
    }

    fn set_horizontal_tabstop(&mut self) {
        self.custom_tabs = true;
        self.term.set_horizontal_tabstop();
    }

    fn clear_tabs(&mut self, mode: TabulationClearMode) {
        self.custom_tabs = true;
        self.term.clear_tabs(mode);
    }
}

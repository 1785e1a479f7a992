//! alacritty's screen, with scrolled-off rows diverted to a compact scrollback.
//!
//! alacritty's own history costs 24 bytes a cell and grows by a thousand rows at a time, so it is switched off.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::{
    Attr, CharsetIndex, ClearMode, CursorStyle, Handler, LineClearMode, Mode, PrivateMode, Processor, StandardCharset,
    TabulationClearMode, Timeout,
};
use unicode_width::UnicodeWidthChar;

use super::Size;
use super::framer::MAX_COMBINING;
use super::query::SYNCHRONISED_UPDATE;
use super::row::{self, Ending, Row};
use super::scrollback::Scrollback;

/// Three anchors for a command on each row of the tallest screen.
const MAX_ANCHORS: usize = 600;

pub type Parser = Processor<NoWaiting>;

/// Applies a synchronised update as it comes, so that a query inside one sees it.
#[derive(Default)]
pub struct NoWaiting;

impl Timeout for NoWaiting {
    fn set_timeout(&mut self, _: Duration) {}
    fn clear_timeout(&mut self) {}
    fn pending_timeout(&self) -> bool {
        false
    }
}

impl Dimensions for Size {
    fn total_lines(&self) -> usize {
        self.screen_lines()
    }
    fn screen_lines(&self) -> usize {
        self.rows.into()
    }
    fn columns(&self) -> usize {
        self.cols.into()
    }
}

pub struct Emulator {
    pub term: Term<VoidListener>,
    pub scrollback: Scrollback,
    /// Rows of the main screen, counted from the first there ever was, with the sequences pinned to them.
    anchors: VecDeque<(u64, String)>,
    /// How many rows have scrolled off.
    pub scrolled: u64,
    /// How often the cursor was sent to the top left corner since the screen last scrolled.
    pub homings: u32,
    // The rest mirrors what alacritty keeps private.
    pub region: Range<usize>,
    pub shifted: bool,
    pub synchronising: bool,
    pub cursor_style: Option<CursorStyle>,
    pub custom_tabs: bool,
}

impl Emulator {
    pub fn new(size: Size, scrollback: Scrollback) -> Self {
        Emulator {
            term: Term::new(Config { scrolling_history: 0, ..Config::default() }, &size, VoidListener),
            scrollback,
            anchors: VecDeque::new(),
            scrolled: 0,
            homings: 0,
            region: 0..size.rows.into(),
            shifted: false,
            synchronising: false,
            cursor_style: None,
            custom_tabs: false,
        }
    }

    pub fn rows(&self) -> usize {
        self.term.screen_lines()
    }

    pub fn cols(&self) -> usize {
        self.term.columns()
    }

    pub fn has(&self, mode: TermMode) -> bool {
        self.term.mode().intersects(mode)
    }

    pub fn has_region(&self) -> bool {
        self.region.len() != self.rows()
    }

    /// The row that absolute moves count from.
    pub fn origin(&self) -> usize {
        if self.has(TermMode::ORIGIN) { self.region.start } else { 0 }
    }

    /// Row and column, from 0.
    pub fn cursor(&self) -> (usize, usize) {
        let point = self.term.grid().cursor.point;
        (point.line.0 as usize, point.column.0)
    }

    pub fn cells(&self, row: usize) -> &[Cell] {
        &self.term.grid()[Line(row as i32)][..]
    }

    pub fn cells_before_cursor(&self) -> &[Cell] {
        let (row, col) = self.cursor();
        &self.cells(row)[..col + usize::from(self.term.grid().cursor.input_needs_wrap)]
    }

    pub fn pin(&mut self, anchor: String) {
        if self.anchors.len() == MAX_ANCHORS {
            self.anchors.pop_front();
        }
        self.anchors.push_back((self.scrolled + self.cursor().0 as u64, anchor));
    }

    pub fn anchors_on(&self, row: usize) -> impl Iterator<Item = &str> {
        let wanted = (!self.has(TermMode::ALT_SCREEN)).then_some(self.scrolled + row as u64);
        self.anchors.iter().filter(move |(row, _)| Some(*row) == wanted).map(|(_, anchor)| anchor.as_str())
    }

    /// The rows of the screen that is showing.
    pub fn screen_rows(&self) -> Vec<Row> {
        let mut line = self.scrollback.next_line;
        let compact = |index| {
            let row = Row::new(self.cells(index), line, self.anchors_on(index));
            line += u64::from(row.ending == Ending::Break);
            row
        };
        (0..self.rows()).map(compact).collect()
    }

    /// The row on which the cursor's logical line starts.
    pub fn line_start(&self) -> usize {
        (0..self.cursor().0).rfind(|&above| row::ending(self.cells(above)) == Ending::Break).map_or(0, |row| row + 1)
    }

    /// Looks at the main screen, even while it is hidden.
    pub fn on_main_screen<T>(&mut self, look: impl FnOnce(&Emulator) -> T) -> T {
        if !self.has(TermMode::ALT_SCREEN) {
            return look(self);
        }
        // alacritty shows only the active grid, and wipes the alternate one on the way back.
        let alternate = self.term.grid().clone();
        self.term.swap_alt();
        let seen = look(self);
        self.term.swap_alt();
        *self.term.grid_mut() = alternate;
        seen
    }

    /// Call before the region scrolls up by `count` rows.
    fn keep_top_rows(&mut self, count: usize) {
        if self.region.start > 0 || self.has(TermMode::ALT_SCREEN) {
            return;
        }
        let count = count.min(self.region.end);
        for index in 0..count {
            let row = Row::new(self.cells(index), self.scrollback.next_line, self.anchors_on(index));
            self.scrollback.push(row);
        }
        self.scrolled += count as u64;
        self.anchors.retain(|(row, _)| *row >= self.scrolled);
        self.homings = 0;
    }

    fn is_on_last_row(&self) -> bool {
        self.cursor().0 + 1 == self.region.end
    }

    fn forget_main_screen(&mut self) {
        self.anchors.clear();
        self.scrollback.pass_over(self.rows());
    }

    /// Moves without regard to origin mode, which alacritty wrongly applies to relative moves too.
    pub fn place(&mut self, row: usize, col: usize) {
        self.term.goto(row as i32 - self.origin() as i32, col);
    }
}

/// Hands these on unchanged. What is named nowhere (titles, links, the palette) is for tabs alone.
macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {
        $(fn $name(&mut self, $($argument: $type),*) { self.term.$name($($argument),*) })*
    };
}

impl Handler for Emulator {
    forward! {
        goto_line(line: i32); move_forward(cols: usize); move_backward(cols: usize); backspace(); carriage_return();
        move_forward_tabs(count: u16); move_backward_tabs(count: u16); save_cursor_position();
        insert_blank(count: usize); erase_chars(count: usize); clear_line(mode: LineClearMode);
        insert_blank_lines(count: usize); delete_lines(count: usize); scroll_down(count: usize);
        set_mode(mode: Mode); unset_mode(mode: Mode); set_keypad_application_mode(); unset_keypad_application_mode();
        configure_charset(index: CharsetIndex, charset: StandardCharset);
    }

    #[inline]
    fn input(&mut self, c: char) {
        let width = c.width().unwrap_or(0);
        if width == 0 {
            let mut last_two = self.cells_before_cursor().iter().rev().chain(self.cells(self.cursor().0)).take(2);
            if last_two.any(|cell| cell.zerowidth().is_some_and(|marks| marks.len() >= MAX_COMBINING)) {
                return;
            }
        } else if (self.term.grid().cursor.input_needs_wrap || self.cursor().1 + width > self.cols())
            && self.is_on_last_row()
            && self.has(TermMode::LINE_WRAP)
        {
            self.keep_top_rows(1);
        }
        self.term.input(c);
    }

    fn linefeed(&mut self) {
        if self.is_on_last_row() {
            self.keep_top_rows(1);
        }
        self.term.grid_mut().cursor.input_needs_wrap = false;
        self.term.newline();
    }

    fn reverse_index(&mut self) {
        self.term.grid_mut().cursor.input_needs_wrap = false;
        self.term.reverse_index();
    }

    fn put_tab(&mut self, count: u16) {
        self.term.move_forward_tabs(count);
    }

    fn scroll_up(&mut self, count: usize) {
        self.keep_top_rows(count);
        self.term.scroll_up(count);
    }

    fn delete_chars(&mut self, count: usize) {
        self.term.delete_chars(count.min(self.cols() - self.cursor().1));
    }

    fn goto(&mut self, line: i32, col: usize) {
        if (line, col) == (0, 0) && self.cursor() != (0, 0) && !self.has(TermMode::ALT_SCREEN) {
            self.homings = self.homings.saturating_add(1);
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

    fn restore_cursor_position(&mut self) {
        self.term.restore_cursor_position();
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

    fn set_private_mode(&mut self, mode: PrivateMode) {
        self.synchronising |= mode.raw() == SYNCHRONISED_UPDATE;
        self.term.set_private_mode(mode);
    }

    fn unset_private_mode(&mut self, mode: PrivateMode) {
        self.synchronising &= mode.raw() != SYNCHRONISED_UPDATE;
        let was_alternate = self.has(TermMode::ALT_SCREEN);
        self.term.unset_private_mode(mode);
        if was_alternate && !self.has(TermMode::ALT_SCREEN) {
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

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
use alacritty_terminal::vte::ansi::{CursorStyle, Handler, Processor, Timeout};

use super::Size;
use super::row::{self, Ending, Row};
use super::scrollback::Scrollback;

/// A command has three anchors (prompt, start, end), and the tallest screen has room for 200 commands.
const MAX_ANCHORS: usize = 600;

pub type Parser = Processor<NoSyncTimeout>;

/// Applies a synchronised update as it comes, so that a query inside one sees it.
#[derive(Default)]
pub struct NoSyncTimeout;

impl Timeout for NoSyncTimeout {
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
    pub home_moves: u32,
    /// The top row's text before the first of those moves.
    pub top_row_before_home: String,
    /// An upper bound on the bytes of link addresses that the main and the alternate screen hold.
    pub link_bytes: [usize; 2],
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
            home_moves: 0,
            top_row_before_home: String::new(),
            link_bytes: [0; 2],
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

    /// While a command runs, the row on which its output starts, or 0 if that has scrolled off.
    pub fn last_anchor_row(&self) -> usize {
        self.anchors.back().map_or(0, |(row, _)| (row - self.scrolled) as usize)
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

    /// Calls `read` with the main screen active, even while the alternate one is showing.
    pub fn on_main_screen<T>(&mut self, read: impl FnOnce(&Emulator) -> T) -> T {
        if !self.has(TermMode::ALT_SCREEN) {
            return read(self);
        }
        // alacritty shows only the active grid, and wipes the alternate one on the way back.
        let alternate = self.term.grid().clone();
        self.term.swap_alt();
        let seen = read(self);
        self.term.swap_alt();
        *self.term.grid_mut() = alternate;
        seen
    }

    /// Copies the top `count` rows to the scrollback. Call it just before they scroll off.
    pub fn save_top_rows(&mut self, count: usize) {
        if self.scrolls_off() {
            for index in 0..count {
                let row = Row::new(self.cells(index), self.scrollback.next_line, self.anchors_on(index));
                self.scrollback.push(row);
            }
            self.note_scroll(count);
        }
    }

    pub fn scrolls_off(&self) -> bool {
        self.region.start == 0 && !self.has(TermMode::ALT_SCREEN)
    }

    pub fn note_scroll(&mut self, count: usize) {
        self.scrolled += count as u64;
        self.anchors.retain(|(row, _)| *row >= self.scrolled);
        self.home_moves = 0;
    }

    pub fn is_on_last_row(&self) -> bool {
        self.cursor().0 + 1 == self.region.end
    }

    /// Blanks the half of a wide character that an edit left, which alacritty would pair with the next cell.
    pub fn blank_split_wide_chars(&mut self) {
        let row = self.term.grid().cursor.point.line;
        row::blank_split_wide_chars(&mut self.term.grid_mut()[row][..]);
    }

    pub fn forget_main_screen(&mut self) {
        self.anchors.clear();
        self.scrollback.skip_lines(self.rows());
    }

    /// Moves without regard to origin mode, which alacritty wrongly applies to relative moves too.
    pub fn place(&mut self, row: usize, col: usize) {
        self.term.goto(row as i32 - self.origin() as i32, col);
    }
}

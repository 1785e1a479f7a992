//! Turns what has changed in the host's screen buffer into a frame.

use std::fmt::Write;
use std::mem;
use std::ops::Range;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::{Term, TermMode};

use super::Release;
use crate::terminal::Size;
use crate::terminal::row::{self, Pen};

/// More trailing spaces than this are erased, which is shorter than printing them.
const MAX_PRINTED_SPACES: usize = 8;

/// Row and column.
type Position = (usize, usize);

pub struct Renderer {
    release: Release,
    rows: usize,
    cols: usize,
    /// Sequences that were passed on, and then the frame. Only the end of a frame sends it.
    buffer: String,
    sent: String,
    /// One rectangle around all that changed, as rows and columns.
    invalid: Option<(Range<usize>, Range<usize>)>,
    scrolled: usize,
    cursor_moved: bool,
    title: Option<String>,
    /// Where it believes the outer terminal's cursor to be. Unknown before the first frame.
    cursor: Option<Position>,
    /// A move past erased cells, which is made only if nothing else moves the cursor.
    deferred_move: Option<Position>,
    pen: Pen,
    /// The frame has an absolute move, so it is wrapped in hiding and showing the cursor.
    jumped: bool,
    bottom_row_is_new: bool,
    cleared: bool,
}

impl Renderer {
    pub fn new(release: Release, size: Size) -> Self {
        Self {
            release,
            rows: size.rows.into(),
            cols: size.cols.into(),
            buffer: String::new(),
            sent: String::new(),
            invalid: None,
            scrolled: 0,
            cursor_moved: true,
            title: None,
            cursor: None,
            deferred_move: None,
            pen: Pen::PLAIN,
            jumped: false,
            bottom_row_is_new: false,
            cleared: false,
        }
    }

    pub fn take_output(&mut self) -> Vec<u8> {
        mem::take(&mut self.sent).into()
    }

    pub fn hold(&mut self, sequence: &[u8]) {
        self.buffer += &String::from_utf8_lossy(sequence);
    }

    pub fn set_title(&mut self, sequence: &[u8]) {
        self.title = Some(String::from_utf8_lossy(sequence).into_owned());
    }

    #[cfg(target_os = "linux")]
    pub fn resize(&mut self, size: Size) {
        (self.rows, self.cols) = (size.rows.into(), size.cols.into());
        self.invalidate_all();
    }

    pub fn invalidate(&mut self, rows: Range<usize>, cols: Range<usize>) {
        let union = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        if !cols.is_empty() {
            self.invalid = Some(match self.invalid.take() {
                Some((old_rows, old_cols)) => (union(old_rows, rows), union(old_cols, cols)),
                None => (rows, cols),
            });
        }
    }

    pub fn invalidate_all(&mut self) {
        self.invalid = Some((0..self.rows, 0..self.cols));
    }

    pub fn invalidate_cursor(&mut self) {
        self.cursor_moved = true;
    }

    /// The screen has moved up a row, just after a frame.
    pub fn invalidate_scroll(&mut self) {
        self.scrolled += 1;
        self.invalidate(self.rows - 1..self.rows, 0..self.cols);
    }

    pub fn paint(&mut self, term: &Term<VoidListener>) {
        if !mem::take(&mut self.cursor_moved) && self.invalid.is_none() && self.title.is_none() {
            return;
        }
        self.cleared = self.cursor.is_none();
        if self.cleared {
            self.buffer += "\x1b[2J";
        }
        self.select(Pen::PLAIN);
        if self.scrolled > 0 {
            self.move_to((self.rows - 1, 0));
            self.buffer += &"\n".repeat(mem::take(&mut self.scrolled));
            self.bottom_row_is_new = true;
        }
        if let Some((rows, cols)) = self.invalid.take() {
            rows.for_each(|row| self.paint_row(row, &term.grid()[Line(row as i32)][..], cols.clone()));
        }
        if term.mode().contains(TermMode::SHOW_CURSOR) {
            let point = term.grid().cursor.point;
            self.move_to((point.line.0 as usize, point.column.0));
        }
        self.buffer.extend(self.title.take());
        if self.jumped {
            // The host leaves the `?` out, so the cursor is not hidden after all.
            self.buffer = format!("\x1b[25l{}\x1b[?25h", self.buffer);
        }
        if let Some(position) = self.deferred_move {
            self.move_to(position);
        }
        self.jumped = false;
        self.sent += &mem::take(&mut self.buffer);
    }

    fn paint_row(&mut self, row: usize, cells: &[Cell], cols: Range<usize>) {
        // A wide character is painted whole.
        let mut col = cols.start - usize::from(cells[cols.start].flags.contains(Flags::WIDE_CHAR_SPACER));
        let end = cols.end + usize::from(row::starts_wide(&cells[cols.end - 1..]));
        for run in cells[col..end].chunk_by(|left, right| Pen::of(left) == Pen::of(right)) {
            self.select(Pen::of(&run[0]));
            self.paint_run((row, col), run);
            col += run.len();
        }
    }

    /// Paints cells of one colour.
    fn paint_run(&mut self, (row, col): Position, cells: &[Cell]) {
        self.move_to((row, col));
        let text = row::text(cells);
        let spaces = text.len() - text.trim_end_matches(' ').len();
        let (is_new, end) = (mem::take(&mut self.bottom_row_is_new), col + cells.len());
        let skipped = if spaces > MAX_PRINTED_SPACES || (self.cleared && !is_new) { spaces } else { 0 };
        self.buffer += &text[..text.len() - skipped];
        if col + 1 < self.cols {
            self.cursor = Some((row, end - skipped));
        }
        if spaces > MAX_PRINTED_SPACES && (is_new || !self.cleared) {
            self.deferred_move = Some((row, end));
            match self.release {
                _ if is_new => {}
                Release::V22H2 if end + 1 >= self.cols => self.buffer += "\x1b[K",
                _ => _ = write!(self.buffer, "\x1b[{spaces}X"),
            }
        }
    }

    /// A row that wrapped is left with CR LF like any other: the host never says that a line goes on.
    fn move_to(&mut self, (row, col): Position) {
        match self.cursor {
            Some(at) if at == (row, col) => {}
            Some((at_row, _)) if (row, col) == (at_row + 1, 0) => self.buffer += "\r\n",
            Some((at_row, _)) if (row, col) == (at_row, 0) && row > 0 => self.buffer += "\r",
            Some((at_row, at_col)) if (row, col) == (at_row + 1, at_col) => self.buffer += "\n",
            Some((at_row, at_col)) if (row, col + 1) == (at_row, at_col) && col > 0 => self.buffer += "\x08",
            Some((at_row, at_col)) if row == at_row && col > at_col => {
                _ = write!(self.buffer, "\x1b[{}C", col - at_col)
            }
            _ => {
                self.jumped = true;
                self.buffer +=
                    &if (row, col) == (0, 0) { "\x1b[H".into() } else { format!("\x1b[{};{}H", row + 1, col + 1) };
            }
        }
        (self.cursor, self.deferred_move) = (Some((row, col)), None);
        self.bottom_row_is_new &= row + 1 == self.rows;
    }

    fn select(&mut self, pen: Pen) {
        if mem::replace(&mut self.pen, pen) != pen {
            pen.select(&mut self.buffer);
        }
    }
}

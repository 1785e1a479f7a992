//! A copy of a session's screen, drawn into a window that may have another size.

use std::fmt::Write;

use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::{Cell, Flags};

use super::Size;
use super::emulator::{Emulator, Parser};
use super::query::PRIVATE_MODES;
use super::row;
use super::scrollback::Scrollback;
use super::snapshot::paint_rows;

/// The modes that change what the keyboard and the mouse send. The window must have them as the session does.
const INPUT_MODES: TermMode = TermMode::APP_CURSOR
    .union(TermMode::MOUSE_MODE)
    .union(TermMode::SGR_MOUSE)
    .union(TermMode::FOCUS_IN_OUT)
    .union(TermMode::BRACKETED_PASTE);
/// Rows that may scroll off between two pictures: a snapshot's whole scrollback, at its default length.
const MAX_SCROLLED_ROWS: usize = 10_000;
/// Enough of the text that has scrolled off to find its end again in a snapshot.
const LANDMARK_BYTES: usize = 1000;

/// Follows the bytes that a tab is sent.
pub struct Mirror {
    parser: Parser,
    emulator: Emulator,
    /// The end of all that [`Mirror::take_scrolled`] has given.
    landmark: String,
}

/// What a window should show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    /// No more than the window has rows, and none wider than it. Each starts and ends with the plain pen.
    pub lines: Vec<String>,
    /// Row and column from 0, if the cursor is visible.
    pub cursor: Option<(usize, usize)>,
    /// Sequences that switch input modes on, in a window that has none on.
    pub modes: String,
}

impl Mirror {
    pub fn new(size: Size) -> Self {
        let emulator = Emulator::new(size, Scrollback::new(MAX_SCROLLED_ROWS));
        Self { parser: Parser::new(), emulator, landmark: String::new() }
    }

    /// Starts again from a snapshot. Of its scrollback, only what has not been given yet counts as scrolled.
    pub fn restart(&mut self, size: Size, snapshot: &[u8]) {
        *self = Self { landmark: std::mem::take(&mut self.landmark), ..Self::new(size) };
        self.feed(snapshot);
        let past = std::mem::replace(&mut self.emulator.scrollback, Scrollback::new(MAX_SCROLLED_ROWS));
        let texts: Vec<String> = past.rows().iter().map(without_spaces).collect();
        let found = texts.concat().rfind(&self.landmark).filter(|_| !self.landmark.is_empty());
        let (given, mut offset) = (found.map_or(0, |start| start + self.landmark.len()), 0);
        for (row, text) in past.rows().iter().zip(texts) {
            if offset >= given {
                self.emulator.scrollback.push(row.clone());
            }
            offset += text.len();
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.advance(&mut self.emulator, bytes);
    }

    /// The rows that have left the top since the last call, as lines for a terminal to wrap.
    pub fn take_scrolled(&mut self) -> String {
        let mut out = String::new();
        if !self.emulator.scrollback.rows().is_empty() {
            paint_rows(self.emulator.scrollback.rows().iter(), &mut out);
            out.push_str("\r\n");
            self.landmark.extend(self.emulator.scrollback.rows().iter().map(without_spaces));
            self.landmark
                .drain(..self.landmark.floor_char_boundary(self.landmark.len().saturating_sub(LANDMARK_BYTES)));
            self.emulator.scrollback.clear();
        }
        out
    }

    /// A row that is too wide is folded, or cut for a full-screen program. The cursor is always in the picture.
    pub fn picture(&self, window: Size) -> Picture {
        let (width, height) = (usize::from(window.cols).max(2), usize::from(window.rows).max(1));
        let folds = !self.emulator.has(TermMode::ALT_SCREEN);
        let (mut lines, (row, col)) = if folds { self.folded(width) } else { self.cut(width) };
        let used = lines.iter().rposition(|line| !line.is_empty()).unwrap_or(0).max(row) + 1;
        let top = used.saturating_sub(height).min(row);
        lines.truncate(used.min(top + height));
        let cursor = self.emulator.has(TermMode::SHOW_CURSOR).then_some((row - top, col));
        Picture { lines: lines.split_off(top), cursor, modes: self.input_modes() }
    }

    fn folded(&self, width: usize) -> (Vec<String>, (usize, usize)) {
        let (mut lines, mut cursor) = (Vec::new(), (0, 0));
        let (cursor_row, cursor_col) = self.emulator.cursor();
        for index in 0..self.emulator.rows() {
            let cells = self.emulator.cells(index);
            let end = used_cells(cells).max(if index == cursor_row { cursor_col + 1 } else { 1 });
            let mut start = 0;
            while start < end {
                let stop = (start + width).min(cells.len());
                let stop = stop - usize::from(row::starts_wide(&cells[stop - 1..]));
                if index == cursor_row && (start..stop).contains(&cursor_col) {
                    cursor = (lines.len(), cursor_col - start);
                }
                lines.push(paint(&cells[start..stop]));
                start = stop;
            }
        }
        (lines, cursor)
    }

    fn cut(&self, width: usize) -> (Vec<String>, (usize, usize)) {
        let (row, col) = self.emulator.cursor();
        let left = (col + 1).saturating_sub(width);
        let right = (left + width).min(self.emulator.cols());
        let lines = (0..self.emulator.rows()).map(|index| paint(&self.emulator.cells(index)[left..right]));
        (lines.collect(), (row, col - left))
    }

    fn input_modes(&self) -> String {
        let mut out = String::from(if self.emulator.has(TermMode::APP_KEYPAD) { "\x1b=" } else { "" });
        for (number, _) in input_modes().filter(|(_, mode)| self.emulator.has(*mode)) {
            _ = write!(out, "\x1b[?{number}h");
        }
        out
    }
}

impl Picture {
    /// Switches off all that [`Picture::modes`] can switch on.
    pub fn modes_off() -> String {
        input_modes().map(|(number, _)| format!("\x1b[?{number}l")).chain(["\x1b>".into()]).collect()
    }
}

fn input_modes() -> impl Iterator<Item = (u16, TermMode)> {
    PRIVATE_MODES.into_iter().filter(|(_, mode)| INPUT_MODES.contains(*mode))
}

/// The text that stays the same when lines wrap afresh.
fn without_spaces(row: &row::Row) -> String {
    let mut text = String::new();
    row.write_text(&mut text);
    text.replace(' ', "")
}

/// How many cells there are up to the last that shows anything.
fn used_cells(cells: &[Cell]) -> usize {
    let shows = |cell: &Cell| {
        cell.c != ' ' || cell.bg != Cell::default().bg || !cell.flags.difference(Flags::WRAPLINE).is_empty()
    };
    cells.iter().rposition(shows).map_or(0, |last| last + 1)
}

fn paint(cells: &[Cell]) -> String {
    let mut out = String::new();
    if row::paint(&cells[..used_cells(cells)], &mut out) != row::Pen::PLAIN {
        out.push_str("\x1b[0m");
    }
    out
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use unicode_width::UnicodeWidthStr;

    use super::*;
    use crate::terminal::tests::seeded;

    fn mirror(text: &str) -> Mirror {
        let mut mirror = Mirror::new(Size { cols: 20, rows: 4 });
        mirror.feed(text.as_bytes());
        mirror
    }

    #[test]
    fn a_narrow_window_folds_rows_between_characters() {
        let picture = mirror("123456789日本\r\n> ").picture(Size { cols: 10, rows: 4 });
        assert_eq!(picture.lines, ["123456789", "日本", ">"]);
        assert_eq!(picture.cursor, Some((2, 2)));
    }

    #[test]
    fn a_full_screen_program_is_cut_around_the_cursor_and_keeps_its_input_modes() {
        let picture = mirror("\x1b[?1049h\x1b[?1;1000h\x1b[4H0123456789abcdef").picture(Size { cols: 10, rows: 2 });
        assert_eq!(picture.lines, ["", "789abcdef"]);
        assert_eq!((picture.cursor, picture.modes.as_str()), (Some((1, 9)), "\x1b[?1h\x1b[?1000h"));
    }

    #[test]
    fn scrolled_rows_are_given_once_even_if_a_snapshot_repeats_them() {
        let mut mirror = mirror("1\r\n2\r\n3\r\n4\r\n5\r\n6");
        assert_eq!([mirror.take_scrolled(), mirror.take_scrolled()], ["1\r\n2\r\n", ""]);
        mirror.restart(Size { cols: 20, rows: 2 }, b"1\r\n2\r\n3\r\n4\r\n5\r\n6");
        assert_eq!(mirror.take_scrolled(), "3\r\n4\r\n");
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_picture_fits_its_window_and_holds_the_cursor(
            text in "(\x1b\\[\\?1049h)?([a日 \n\r]|\x1b\\[[0-9]{1,2}[ACDP]){0,80}", cols in 2..30_u16, rows in 1..6_u16,
        ) {
            let Picture { lines, cursor, .. } = mirror(&text).picture(Size { cols, rows });
            let (row, col) = cursor.unwrap();
            prop_assert!(lines.len() <= usize::from(rows) && lines.iter().all(|line| line.width() <= usize::from(cols)));
            prop_assert!(row < lines.len() && col < usize::from(cols));
        }
    }
}

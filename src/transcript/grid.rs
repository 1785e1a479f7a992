//! The rows that a command can still change. Wraps are remembered, so that lines come out unwrapped.

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;

use super::alternate_screen::AlternateScreen;
use super::controls::Modes;
use super::echo::Echo;
use super::line_assembler::LineAssembler;
use super::repaint::is_repaint;
use super::row::Row;
use crate::terminal::Size;

#[derive(Clone)]
pub struct Grid {
    /// From the top of the screen, at least as far as the cursor.
    pub rows: VecDeque<Row>,
    pub width: usize,
    pub height: usize,
    pub row: usize,
    /// Reaches `width` while the cursor waits to wrap.
    pub col: usize,
    pub region: Range<usize>,
    pub red: bool,
    pub modes: Modes,
    pub assembler: LineAssembler,
    /// The latest one, which is showing if `modes.alternate`.
    pub alternate_screen: Option<Box<AlternateScreen>>,
    /// The console is the old ConPTY, which repaints the screen instead of passing bytes on.
    pub old_conpty: bool,
    /// That console has not finished a frame since the size changed.
    pub resized: bool,
    /// How many rows below `row` the real cursor is, after a resize rewrapped the screen's lines.
    pub row_offset: isize,
    /// The rows that the last clear erased, held until it is known whether the next frame replaces it. `None` before any clear.
    cleared: Option<Vec<Row>>,
}

impl Grid {
    pub fn new(size: Size, row: usize) -> Self {
        let (width, height) = (usize::from(size.cols), usize::from(size.rows));
        let row = row.min(height - 1);
        Grid {
            rows: vec![Row::default(); row + 1].into(),
            width,
            height,
            row,
            col: 0,
            region: 0..height,
            red: false,
            modes: Modes::default(),
            assembler: LineAssembler::default(),
            alternate_screen: None,
            old_conpty: false,
            resized: false,
            row_offset: 0,
            cleared: None,
        }
    }

    pub fn expect_old_conpty(&mut self) {
        (self.old_conpty, self.assembler.trims_line_ends) = (true, true);
        self.rows.range_mut(..self.row).for_each(|row| row.ignored = true);
    }

    pub fn move_to(&mut self, row: usize, col: usize) {
        (self.row, self.col) = (row.min(self.height - 1), col.min(self.width - 1));
        self.ensure_rows(self.row + 1);
    }

    fn ensure_rows(&mut self, rows: usize) {
        if self.rows.len() < rows {
            self.rows.resize_with(rows, Row::default);
        }
    }

    /// Goes down a row, scrolling at the end of the region, as the control IND does.
    pub fn index(&mut self) {
        if self.row + 1 == self.region.end {
            self.scroll_up(1);
        } else {
            self.move_to(self.row + 1, self.col);
        }
    }

    pub fn scroll_up(&mut self, count: usize) {
        if self.region.start > 0 {
            return self.delete_rows(self.region.start, count);
        }
        self.ensure_rows(self.region.end);
        for _ in 0..count.min(self.region.end) {
            self.emit_top_row();
            self.rows.insert(self.region.end - 1, Row::default());
        }
    }

    pub fn delete_rows(&mut self, at: usize, count: usize) {
        self.ensure_rows(self.region.end);
        for _ in 0..count.min(self.region.len()) {
            self.rows.remove(at);
            self.rows.insert(self.region.end - 1, Row::default());
        }
    }

    pub fn insert_rows(&mut self, at: usize, count: usize) {
        self.ensure_rows(self.region.end);
        for _ in 0..count.min(self.region.len()) {
            self.rows.remove(self.region.end - 1);
            self.rows.insert(at, Row::default());
        }
    }

    /// The rows of the cursor's line.
    pub fn line_rows(&self) -> Range<usize> {
        let start = (0..self.row).rfind(|&above| !self.rows[above].wrapped).map_or(0, |above| above + 1);
        let last = (self.row..self.rows.len()).find(|&below| !self.rows[below].wrapped);
        start..last.map_or(self.rows.len(), |last| last + 1)
    }

    /// Text from before the first clear is always emitted. Later text is dropped if the next frame is a repaint of it.
    pub fn clear(&mut self) {
        if self.cleared.is_some() && self.rows.iter().all(Row::is_empty) {
            return;
        }
        self.emit_cleared_unless_repainted();
        let mut frame: Vec<Row> = mem::take(&mut self.rows).into();
        frame.truncate(frame.iter().rposition(|row| !row.is_empty()).map_or(0, |last| last + 1));
        if let Some(last) = frame.last_mut() {
            last.wrapped = false;
        }
        if self.cleared.is_none() || self.assembler.is_mid_line() {
            frame.drain(..).for_each(|mut row| _ = self.assembler.add(&mut row));
            self.assembler.end_partial_line();
        }
        self.cleared = Some(frame);
        self.ensure_rows(self.row + 1);
    }

    fn emit_cleared_unless_repainted(&mut self) {
        let frame = self.cleared.as_mut().map(mem::take).unwrap_or_default();
        if !frame.is_empty() && !is_repaint(&frame, self.rows.iter()) {
            frame.into_iter().for_each(|mut row| _ = self.assembler.add(&mut row));
        }
    }

    pub fn emit_top_row(&mut self) {
        self.emit_cleared_unless_repainted();
        if let Some(mut row) = self.rows.pop_front() {
            self.assembler.add(&mut row);
        }
    }

    /// Emits the lines above the cursor's. They stay on the grid, marked as emitted.
    pub fn emit_finished(&mut self) {
        self.emit_cleared_unless_repainted();
        let (end, began_above) = (self.line_rows().start, self.assembler.is_mid_line());
        let mut start = 0;
        for index in 0..end {
            if let Some(hash) = self.assembler.add(&mut self.rows[index]) {
                self.rows.range_mut(start..=index).for_each(|row| row.info.emitted = Some(hash));
                start = index + 1;
            }
        }
        // A line that began above the screen can no longer be recognised by its text.
        if end > 0 && began_above {
            let last = self.rows.iter().position(|row| !row.wrapped).unwrap_or(0);
            self.rows.range_mut(..=last).for_each(|row| row.ignored = true);
        }
    }

    pub fn emit_all(&mut self) {
        while !self.rows.is_empty() {
            self.emit_top_row();
        }
        self.assembler.end_partial_line();
    }

    /// Whether the cursor is below all text, at the start of a line, and plain text would be drawn as it is.
    pub fn is_below_all_text(&self) -> bool {
        let continues = self.row.checked_sub(1).map_or(self.assembler.is_mid_line(), |above| self.rows[above].wrapped);
        let is_fresh = |row: &Row| row.is_empty() && !row.ignored && !row.wrapped && row.info.is_default();
        let ordinary = self.modes.are_default() && !self.old_conpty && self.region.len() == self.height;
        let settled = self.cleared.as_ref().is_none_or(Vec::is_empty);
        ordinary && settled && self.col == 0 && !continues && self.rows.range(self.row..).all(is_fresh)
    }

    /// Emits every row above the cursor. The caller knows that they will scroll off.
    pub fn emit_screen(&mut self) {
        for _ in 0..mem::take(&mut self.row) {
            self.emit_top_row();
        }
    }

    /// The cursor's line. Spaces at its end count as far as the cursor.
    pub fn cursor_line(&self) -> String {
        let rows = self.line_rows();
        if self.modes.alternate || self.rows[self.row].ignored {
            return String::new();
        }
        let mut text = if rows.start == 0 { self.assembler.partial_line.clone() } else { String::new() };
        self.rows.range(rows.clone()).for_each(|row| row.write_text(&mut text));
        if rows.end == self.row + 1 {
            let written = self.rows[self.row].len();
            let kept =
                text.trim_end_matches(' ').len().max(text.len().saturating_sub(written.saturating_sub(self.col)));
            text.truncate(kept);
            text.extend(std::iter::repeat_n(' ', if written > 0 { self.col.saturating_sub(written) } else { 0 }));
        }
        text
    }

    /// The cursor's line and any below it.
    pub fn unfinished(&self) -> String {
        let mut below = String::new();
        for row in self.rows.range(self.line_rows().end..).filter(|row| !row.ignored) {
            row.write_text(&mut below);
            below.extend((!row.wrapped).then_some('\n'));
        }
        match below.trim_end() {
            "" => self.cursor_line(),
            below => format!("{}\n{below}", self.cursor_line()),
        }
    }

    pub fn expect_echo(&mut self, input: &str) {
        if !self.modes.alternate {
            let (prompt, first) = (self.cursor_line(), self.line_rows().start);
            let echo = &mut self.rows[first].info.echo;
            *echo = Some(Box::new(Echo::new(prompt, input, echo.take(), self.width)));
        }
    }
}

//! The rows that a command can still change. Wraps are remembered, so lines come out with no width.

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;

use super::controls::Modes;
use super::echo::Echo;
use super::frames::is_repaint;
use super::outbox::Outbox;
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
    pub outbox: Outbox,
    /// The console paints frames.
    pub painted: bool,
    /// It has not finished a frame since the size changed.
    pub resized: bool,
    /// How many rows lower than here the screen's cursor is, since its lines wrapped afresh.
    pub drift: isize,
    /// What the last clear wiped, until it is known whether the next frame replaces it. `None` before any clear.
    wiped: Option<Vec<Row>>,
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
            outbox: Outbox::default(),
            painted: false,
            resized: false,
            drift: 0,
            wiped: None,
        }
    }

    pub fn expect_painting(&mut self) {
        (self.painted, self.outbox.padded) = (true, true);
        self.rows.range_mut(..self.row).for_each(|row| row.foreign = true);
    }

    pub fn move_to(&mut self, row: usize, col: usize) {
        (self.row, self.col) = (row.min(self.height - 1), col.min(self.width - 1));
        self.reach(self.row + 1);
    }

    fn reach(&mut self, rows: usize) {
        if self.rows.len() < rows {
            self.rows.resize_with(rows, Row::default);
        }
    }

    /// Goes down a row, scrolling at the end of the region.
    pub fn descend(&mut self) {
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
        self.reach(self.region.end);
        for _ in 0..count.min(self.region.end) {
            self.give_top_row();
            self.rows.insert(self.region.end - 1, Row::default());
        }
    }

    pub fn delete_rows(&mut self, at: usize, count: usize) {
        self.reach(self.region.end);
        for _ in 0..count.min(self.region.len()) {
            self.rows.remove(at);
            self.rows.insert(self.region.end - 1, Row::default());
        }
    }

    pub fn insert_rows(&mut self, at: usize, count: usize) {
        self.reach(self.region.end);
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

    /// What was printed before the first clear is always kept; after that, a frame gives way to its repaint.
    pub fn clear(&mut self) {
        if self.wiped.is_some() && self.rows.iter().all(Row::is_empty) {
            return;
        }
        self.settle_wiped();
        let mut frame: Vec<Row> = mem::take(&mut self.rows).into();
        frame.truncate(frame.iter().rposition(|row| !row.is_empty()).map_or(0, |last| last + 1));
        if let Some(last) = frame.last_mut() {
            last.wrapped = false;
        }
        if self.wiped.is_none() || self.outbox.is_mid_line() {
            frame.drain(..).for_each(|mut row| _ = self.outbox.add(&mut row));
            self.outbox.end_open_line();
        }
        self.wiped = Some(frame);
        self.reach(self.row + 1);
    }

    fn settle_wiped(&mut self) {
        let frame = self.wiped.as_mut().map(mem::take).unwrap_or_default();
        if !frame.is_empty() && !is_repaint(&frame, self.rows.iter()) {
            frame.into_iter().for_each(|mut row| _ = self.outbox.add(&mut row));
        }
    }

    pub fn give_top_row(&mut self) {
        self.settle_wiped();
        if let Some(mut row) = self.rows.pop_front() {
            self.outbox.add(&mut row);
        }
    }

    /// Gives the lines above the cursor's. They stay on the screen, marked as given.
    pub fn give_finished(&mut self) {
        self.settle_wiped();
        let (end, began_above) = (self.line_rows().start, self.outbox.is_mid_line());
        let mut start = 0;
        for index in 0..end {
            if let Some(hash) = self.outbox.add(&mut self.rows[index]) {
                self.rows.range_mut(start..=index).for_each(|row| row.notes.given = Some(hash));
                start = index + 1;
            }
        }
        // A line that began above the screen can no longer be recognised by its text.
        if end > 0 && began_above {
            let last = self.rows.iter().position(|row| !row.wrapped).unwrap_or(0);
            self.rows.range_mut(..=last).for_each(|row| row.foreign = true);
        }
    }

    pub fn give_all(&mut self) {
        while !self.rows.is_empty() {
            self.give_top_row();
        }
        self.outbox.end_open_line();
    }

    /// Whether the cursor is below all text, at the start of a line, and plain text would be drawn as it is.
    pub fn is_at_fresh_end(&self) -> bool {
        let continues = self.row.checked_sub(1).map_or(self.outbox.is_mid_line(), |above| self.rows[above].wrapped);
        let is_fresh = |row: &Row| row.is_empty() && !row.foreign && !row.wrapped && row.notes.are_blank();
        let ordinary = self.modes.are_ordinary() && !self.painted && self.region.len() == self.height;
        let settled = self.wiped.as_ref().is_none_or(Vec::is_empty);
        ordinary && settled && self.col == 0 && !continues && self.rows.range(self.row..).all(is_fresh)
    }

    /// At a fresh end, gives all above the cursor: the caller knows that it will scroll off.
    pub fn give_screen(&mut self) {
        for _ in 0..mem::take(&mut self.row) {
            self.give_top_row();
        }
    }

    /// The cursor's line. Spaces at its end count as far as the cursor.
    pub fn cursor_line(&self) -> String {
        let rows = self.line_rows();
        if self.modes.alternate || self.rows[self.row].foreign {
            return String::new();
        }
        let mut text = if rows.start == 0 { self.outbox.open.clone() } else { String::new() };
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
        for row in self.rows.range(self.line_rows().end..).filter(|row| !row.foreign) {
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
            let echo = &mut self.rows[first].notes.echo;
            *echo = Some(Box::new(Echo::new(prompt, input, echo.take(), self.width)));
        }
    }
}

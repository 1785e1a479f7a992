//! One row of the screen, as far as it has been written.

use std::ops::Range;

use super::echo::Echo;

/// Stands in the cells that a wide character or a tab covers after its first.
const SPACER: char = '\0';
/// Far more combining characters than any writing system needs, yet it keeps a row small.
const MAX_ZERO_WIDTH: usize = 4096;

#[derive(Clone, Default)]
pub struct Row {
    cells: Vec<char>,
    /// Characters that take no cell, in order, each with the number of cells before it.
    zero_width: Vec<(usize, char)>,
    /// The line goes on in the next row.
    pub wrapped: bool,
    /// Never emitted: it shows what was there before the command, or the end of a line already emitted.
    pub ignored: bool,
    pub info: LineInfo,
}

/// What is known about a line besides its text.
#[derive(Clone, Default)]
pub struct LineInfo {
    pub red: bool,
    /// Something was overwritten or erased, so spaces at the end are only leftovers.
    pub redrawn: bool,
    /// A hash of the line's text when it was last emitted.
    pub emitted: Option<u64>,
    pub echo: Option<Box<Echo>>,
}

impl LineInfo {
    pub fn is_default(&self) -> bool {
        !self.red && !self.redrawn && self.emitted.is_none() && self.echo.is_none()
    }
}

impl Row {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty() && self.zero_width.is_empty()
    }

    /// Whether text, not padding or a rule, runs into the last of `width` columns.
    pub fn overflows(&self, width: usize) -> bool {
        match self.cells[..] {
            [first, .., last] if self.len() == width => last != ' ' && (last != first || last.is_alphanumeric()),
            _ => false,
        }
    }

    #[inline]
    pub fn put(&mut self, col: usize, c: char, width: usize) {
        if col == self.cells.len() {
            self.cells.push(c);
            (1..width).for_each(|_| self.cells.push(SPACER));
            return;
        }
        self.blank(col..col + width);
        self.cells.resize(self.len().max(col + width), ' ');
        self.cells[col] = c;
        self.cells[col + 1..col + width].fill(SPACER);
    }

    pub fn attach(&mut self, col: usize, mark: char) {
        let repeats_nul = mark == '\0' && self.zero_width.contains(&(col, mark));
        if self.zero_width.len() < MAX_ZERO_WIDTH && !repeats_nul {
            self.cells.resize(self.len().max(col), ' ');
            self.zero_width.insert(self.zero_width.partition_point(|(before, _)| *before <= col), (col, mark));
        }
    }

    pub fn erase(&mut self, cols: Range<usize>) {
        self.blank(cols.clone());
        if cols.end >= self.len() && cols.start < self.len() {
            self.cells.truncate(cols.start);
            self.wrapped = false;
            self.info.red &= cols.start > 0;
        }
    }

    pub fn insert_blanks(&mut self, col: usize, count: usize, width: usize) {
        if col < self.len() {
            self.split_at(col);
            self.cells.splice(col..col, std::iter::repeat_n(' ', count));
            self.zero_width.iter_mut().filter(|(before, _)| *before > col).for_each(|(before, _)| *before += count);
            self.blank(width..usize::MAX);
            self.cells.truncate(width);
            self.info.redrawn = true;
        }
    }

    pub fn delete(&mut self, col: usize, count: usize) {
        let cols = col.min(self.len())..(col + count).min(self.len());
        self.blank(cols.clone());
        self.zero_width.iter_mut().filter(|(before, _)| *before > col).for_each(|(before, _)| *before -= cols.len());
        self.cells.drain(cols);
    }

    pub fn write_text(&self, out: &mut String) {
        let mut from = 0;
        for &(before, mark) in &self.zero_width {
            out.extend(self.cells[from..before].iter().filter(|&&c| c != SPACER));
            out.push(mark);
            from = before;
        }
        out.extend(self.cells[from..].iter().filter(|&&c| c != SPACER));
    }

    /// Turns those of `cols` that were written into spaces.
    fn blank(&mut self, cols: Range<usize>) {
        let (start, end) = (cols.start, cols.end.min(self.len()));
        if start < end {
            self.split_at(start);
            self.split_at(end);
            self.cells[start..end].fill(' ');
            self.zero_width.retain(|(before, _)| !(start + 1..=end).contains(before));
            self.info.redrawn = true;
        }
    }

    /// Turns a wide character or a tab that spans the left edge of `col` into spaces.
    fn split_at(&mut self, col: usize) {
        if self.cells.get(col) == Some(&SPACER) {
            let start = self.cells[..col].iter().rposition(|&c| c != SPACER).unwrap_or(0);
            let end = col + self.cells[col..].iter().take_while(|&&c| c == SPACER).count();
            self.cells[start..end].fill(' ');
        }
    }
}

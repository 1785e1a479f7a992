//! What a full-screen program drew last. It is no output, unless it is the message of a crash.

use vte::{Params, Perform};

use super::grid::Grid;
use crate::terminal::Size;

/// Of the lines that scrolled off its top, room for the start of a long stack trace.
const MAX_SCROLLED_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct AlternateScreen {
    grid: Grid,
    /// A line feed followed the last text directly, as it does in a printed message and seldom in a drawn screen.
    ends_with_message: bool,
    moved_since_text: bool,
}

impl AlternateScreen {
    pub fn new(size: Size, cursor_row: usize) -> Self {
        Self { grid: Grid::new(size, cursor_row), ends_with_message: false, moved_since_text: true }
    }

    pub fn resize(&mut self, size: Size) {
        self.grid.resize(size, self.grid.row);
    }

    pub fn ends_with_message(&self) -> bool {
        self.ends_with_message
    }

    pub fn into_text(mut self) -> String {
        self.grid.emit_all();
        self.grid.assembler.take().text
    }

    pub fn drop_old_lines(&mut self) {
        let lines = &mut self.grid.assembler.lines;
        lines.red.clear();
        if lines.text.len() > 2 * MAX_SCROLLED_BYTES {
            let from = lines.text.ceil_char_boundary(lines.text.len() - MAX_SCROLLED_BYTES);
            let line_start = lines.text[from..].find('\n').map_or(from, |end| from + end + 1);
            lines.text.drain(..line_start);
        }
    }
}

impl Perform for AlternateScreen {
    fn print(&mut self, c: char) {
        (self.ends_with_message, self.moved_since_text) = (false, false);
        self.grid.print(c);
    }

    fn execute(&mut self, byte: u8) {
        self.ends_with_message |= byte == b'\n' && !self.moved_since_text;
        self.grid.execute(byte);
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: char) {
        self.moved_since_text |= intermediates.is_empty() && action != 'm';
        let Grid { row, col, width, height, .. } = self.grid;
        let mode = params.iter().next().map_or(0, |param| param[0]);
        if action == 'J' && (mode == 2 || (mode, row, col) == (0, 0, 0)) {
            // Unlike on the main screen, what a clear erases is gone.
            *self = Self::new(Size { cols: width as u16, rows: height as u16 }, row);
            self.grid.move_to(row, col);
        } else {
            self.grid.csi_dispatch(params, intermediates, ignore, action);
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], ignore: bool, byte: u8) {
        self.grid.esc_dispatch(intermediates, ignore, byte);
    }
}

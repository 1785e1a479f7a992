//! Takes simple lines that are sure to scroll off straight to the scrollback.

use alacritty_terminal::grid::Charsets;
use alacritty_terminal::term::TermMode;
use memchr::memchr;

use super::emulator::{Emulator, Parser};
use super::row::{self, Ending, Pen, Row};

/// One pass over plain text that more than a screenful of lines follows.
#[derive(Default)]
pub struct Shortcut {
    /// The screen has been emptied into the scrollback, so the next line would be the next to scroll off.
    open: bool,
}

impl Shortcut {
    pub fn take(&mut self, mut text: &[u8], parser: &mut Parser, emulator: &mut Emulator) {
        while !text.is_empty() {
            let line;
            (line, text) = text.split_at(memchr(b'\n', text).map_or(text.len(), |end| end + 1));
            match simple_row(line, emulator) {
                Some(row) if self.open || empty_screen(emulator) => {
                    self.open = true;
                    emulator.scrollback.push(row);
                }
                _ => {
                    self.open = false;
                    parser.advance(emulator, line);
                }
            }
        }
    }
}

/// Moves the screen to the scrollback, if the cursor starts a blank last row and text would be drawn as it is.
fn empty_screen(emulator: &mut Emulator) -> bool {
    let (last, cursor) = (emulator.rows() - 1, &emulator.term.grid().cursor);
    let ready = emulator.cursor() == (last, 0)
        && !emulator.has(TermMode::ALT_SCREEN)
        && Pen::of(&cursor.template) == Pen::PLAIN
        && emulator.link().is_none()
        && cursor.charsets == Charsets::default()
        && row::ending(emulator.cells(last - 1)) == Ending::Break
        && Row::new(emulator.cells(last), 0, emulator.anchors_on(last)).paint.is_empty();
    if ready {
        emulator.keep_top_rows(last);
        emulator.term.grid_mut().reset_region(..);
        // The cursor stays on the last row, since scrolling there is what fills a new row with the background.
        emulator.spare_rows = last;
    }
    ready
}

/// A line of ASCII and SGR that fits a row and leaves the pen plain is its own paint.
fn simple_row(line: &[u8], emulator: &Emulator) -> Option<Row> {
    let paint = str::from_utf8(line.strip_suffix(b"\r\n")?).ok()?;
    if !paint.is_ascii() || memchr::memchr2(b'\t', b'\r', paint.as_bytes()).is_some() {
        return None;
    }
    let (mut width, mut plain) = (paint.len(), true);
    for at in memchr::memchr_iter(super::ESC, line) {
        let sequence = &line[at..=at + line[at..].iter().position(u8::is_ascii_alphabetic)?];
        width -= sequence.len();
        plain = matches!(sequence.strip_suffix(b"m")?, b"\x1b[" | b"\x1b[0");
    }
    let (line, first_width) = (emulator.scrollback.next_line, u8::from(width > 0));
    (plain && width <= emulator.cols()).then(|| Row { paint: paint.into(), line, ending: Ending::Break, first_width })
}

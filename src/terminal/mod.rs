//! A terminal without I/O: bytes become frames, frames become a screen, and keys become bytes.

#[cfg(test)]
pub mod conhost;
mod emulator;
mod fence;
mod framer;
mod handler;
mod highlight;
mod keys;
mod link;
mod mark;
mod mirror;
#[cfg(test)]
pub mod old_conpty;
mod plain_text;
#[cfg(any(test, feature = "fuzzing"))]
pub mod properties;
mod query;
mod resize;
mod row;
mod screen;
mod scrollback;
mod sequence;
mod snapshot;
#[cfg(test)]
pub mod tests;
mod unparsed_text;

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use bytes::Bytes;

pub use framer::{Frame, Framer};
pub use keys::Key;
pub use mark::Mark;
pub use mirror::{Mirror, Picture};
pub use query::Query;
pub use screen::{Screen, View};
pub use sequence::parameter;
pub use snapshot::Replay;

pub const ESC: u8 = 0x1b;
/// Narrower than this no prompt fits; wider or taller, a screen costs megabytes.
const COLS: RangeInclusive<i64> = 10..=500;
const ROWS: RangeInclusive<i64> = 2..=200;

/// A terminal's size, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub cols: u16,
    pub rows: u16,
}

impl Size {
    pub fn new(cols: i64, rows: i64) -> Result<Size> {
        for (name, value, range) in [("cols", cols, COLS), ("rows", rows, ROWS)] {
            ensure!(range.contains(&value), "`{name}` must be from {} to {}, not {value}", range.start(), range.end());
        }
        Ok(Size { cols: cols as u16, rows: rows as u16 })
    }

    /// The nearest size that a session can have.
    pub fn clamped(self) -> Size {
        let clamp = |value: u16, range: RangeInclusive<i64>| value.clamp(*range.start() as u16, *range.end() as u16);
        Size { cols: clamp(self.cols, COLS), rows: clamp(self.rows, ROWS) }
    }
}

/// Valid UTF-8 with whole escape sequences, safe to hand to a tab as it is.
#[derive(Clone, Debug)]
pub struct Text {
    pub bytes: Bytes,
    /// Holds only printable text, tab, CR, LF, SGR and erase-in-line, so it cannot change an earlier line.
    pub plain: bool,
}

impl Text {
    /// Whether it holds more than escape sequences and controls, such as pwsh prints around each program.
    pub fn is_visible(&self) -> bool {
        struct Finder(bool);
        impl vte::Perform for Finder {
            fn print(&mut self, _: char) {
                self.0 = true;
            }

            fn terminated(&self) -> bool {
                self.0
            }
        }
        let mut finder = Finder(false);
        let _ = vte::Parser::new().advance_until_terminated(&mut finder, &self.bytes);
        finder.0
    }

    /// Text that the server writes itself, and so knows to be valid.
    pub fn own(text: &str) -> Text {
        Text { bytes: Bytes::copy_from_slice(text.as_bytes()), plain: false }
    }
}

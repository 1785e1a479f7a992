//! Links behind text (OSC 8), kept for snapshots. Past a limit the text stays, and only its link is lost.

use std::fmt::Write;

use alacritty_terminal::index::Line;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::{Cell, Hyperlink};

use super::emulator::Emulator;

/// Every cell can have an address of its own, so a screen drops all its links after this many bytes of addresses.
/// That is about ten thousand ordinary links, nearly all of which have scrolled off by then.
const MAX_SCREEN_BYTES: usize = 1 << 20;
/// Room for the longest address. A row spells an address out again for each run of cells that has it.
const MAX_ROW_BYTES: usize = 4096;

pub const CLOSE: &str = "\x1b]8;;\x1b\\";

impl Emulator {
    /// The link that text gets now.
    pub fn link(&self) -> Option<Hyperlink> {
        self.term.grid().cursor.template.hyperlink()
    }

    pub fn set_link(&mut self, link: Option<Hyperlink>) {
        self.term.grid_mut().cursor.template.set_hyperlink(link);
    }

    pub fn open_link(&mut self, address: String) {
        let screen = usize::from(self.has(TermMode::ALT_SCREEN));
        if self.link_bytes[screen] + address.len() > MAX_SCREEN_BYTES {
            self.link_bytes[screen] = 0;
            for row in 0..self.rows() {
                self.term.grid_mut()[Line(row as i32)][..].iter_mut().for_each(|cell| cell.set_hyperlink(None));
            }
        }
        self.link_bytes[screen] += address.len();
        // An id only groups a link's cells for hovering, so none is kept.
        self.set_link(Some(Hyperlink::new(Some(""), address)));
    }
}

/// Opens and closes the links of one row as it is painted.
#[derive(Default)]
pub struct Links {
    open: Option<Hyperlink>,
    bytes: usize,
}

impl Links {
    #[inline]
    pub fn follow(&mut self, cell: &Cell, out: &mut String) {
        if cell.extra.is_some() || self.open.is_some() {
            self.change(cell.hyperlink(), out);
        }
    }

    pub fn change(&mut self, to: Option<Hyperlink>, out: &mut String) {
        if to == self.open {
            return;
        }
        out.extend(self.open.take().map(|_| CLOSE));
        if let Some(link) = to.filter(|link| self.bytes + link.uri().len() <= MAX_ROW_BYTES) {
            _ = write!(out, "\x1b]8;;{}\x1b\\", link.uri());
            self.bytes += link.uri().len();
            self.open = Some(link);
        }
    }
}

//! The person's own terminal, as a place to draw pictures. It is restored on drop, also after a panic.

use std::{
    fmt::Write as _,
    io::{self, IsTerminal, Write},
};

use anyhow::{Context, Result, ensure};

use crate::{
    platform::{self, RawMode},
    terminal::{Picture, Size},
};

/// For a terminal that does not know its size, such as a serial line.
const USUAL_SIZE: (u16, u16) = (80, 24);

pub struct Window {
    pub size: Size,
    /// `None` before the first picture.
    shown: Option<Picture>,
    /// The terminal has wrapped its lines afresh, so none is where it was drawn.
    resized: bool,
    _raw: RawMode,
}

impl Window {
    pub fn check() -> Result<()> {
        ensure!(io::stdin().is_terminal() && io::stdout().is_terminal(), "`attach` must be run in a terminal");
        Ok(())
    }

    pub fn open() -> Result<Self> {
        let raw = RawMode::enter().context("this terminal cannot pass keys on")?;
        Ok(Self { size: measure(), shown: None, resized: false, _raw: raw })
    }

    /// Says whether the size has changed.
    pub fn measure(&mut self) -> bool {
        let before = std::mem::replace(&mut self.size, measure());
        self.resized |= before != self.size;
        before != self.size
    }

    /// `scrolled` goes above the picture, into the terminal's own scrollback. `picture` has a line for each row.
    pub fn draw(&mut self, scrolled: &str, picture: Picture) -> io::Result<()> {
        let mut out = String::from("\x1b[?2026h\x1b[?25l");
        let resized = std::mem::take(&mut self.resized);
        match &self.shown {
            Some(shown) if scrolled.is_empty() && !resized => {
                let rows = (1..).zip(picture.lines.iter().zip(&shown.lines));
                for (row, (line, _)) in rows.filter(|(_, (line, before))| line != before) {
                    _ = write!(out, "\x1b[{row}H\x1b[2K{line}");
                }
            }
            shown => {
                // Row by row, since some terminals save a screen that is cleared whole.
                for row in (1..=self.size.rows).rev().filter(|_| shown.is_some()) {
                    _ = write!(out, "\x1b[{row}H\x1b[2K");
                }
                _ = write!(out, "\r\x1b[K{scrolled}{}", picture.lines.join("\r\n\x1b[K"));
            }
        }
        if self.shown.as_ref().is_none_or(|shown| shown.modes != picture.modes) {
            _ = write!(out, "{}{}", Picture::modes_off(), picture.modes);
        }
        if let Some((row, col)) = picture.cursor {
            _ = write!(out, "\x1b[{};{}H\x1b[?25h", row + 1, col + 1);
        }
        self.shown = Some(picture);
        print(&(out + "\x1b[?2026l"))
    }

    pub fn ring(&self) -> io::Result<()> {
        print("\x07")
    }
}

impl Drop for Window {
    /// Erases the status line, and leaves the cursor below the last text.
    fn drop(&mut self) {
        let Some((_, lines)) = self.shown.as_ref().and_then(|shown| shown.lines.split_last()) else { return };
        let below = lines.iter().rposition(|line| !line.is_empty()).map_or(1, |last| last + 2);
        // A terminal that has gone needs no restoring.
        _ = print(&format!("{}\x1b[0m\x1b[{}H\x1b[2K\x1b[{below}H\x1b[?25h", Picture::modes_off(), lines.len() + 1));
    }
}

fn measure() -> Size {
    let (cols, rows) = platform::window_size().unwrap_or(USUAL_SIZE);
    Size { cols: cols.max(2), rows: rows.max(2) }
}

fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}

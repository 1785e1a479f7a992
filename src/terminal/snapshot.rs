//! The bytes that bring a fresh terminal to the screen's state, and those that bring it back to normal.

use std::fmt::Write;

use alacritty_terminal::grid::Cursor;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::vte::ansi::{CharsetIndex, CursorShape, Handler, StandardCharset};

use super::emulator::Emulator;
use super::link::{self, Links};
use super::query::{ANSI_MODES, PRIVATE_MODES};
use super::row::{self, Pen, Row};

/// Modes that a crashed program may leave changed, and that would break the shell's prompt.
const MODES_TO_RESET: TermMode = TermMode::MOUSE_MODE
    .union(TermMode::SGR_MOUSE)
    .union(TermMode::FOCUS_IN_OUT)
    .union(TermMode::INSERT)
    .union(TermMode::LINE_FEED_NEW_LINE)
    .union(TermMode::LINE_WRAP)
    .union(TermMode::SHOW_CURSOR);
const RESET_PEN_AND_CHARSETS: &str = "\x1b[0m\x1b(B\x1b)B";

/// How much of the past a snapshot holds. A full-screen program is always redrawn whole.
#[derive(Clone, Copy, Debug)]
pub enum Replay {
    All,
    Prompt,
    Last { lines: usize, max_bytes: usize },
}

pub fn snapshot(emulator: &mut Emulator, replay: Replay, repainted: bool) -> String {
    let mut out = String::from("\x1bc");
    emulator.on_main_screen(|main| {
        paint_main_screen(main, replay, repainted, &mut out);
        place(&main.term.grid().saved_cursor, 0, &mut out);
    });
    if emulator.has(TermMode::ALT_SCREEN) {
        // Switching saves the cursor, and fills the new screen with its background.
        _ = write!(out, "\x1b[?1049h{RESET_PEN_AND_CHARSETS}\x1b[H\x1b[2J");
        paint_rows(emulator.screen_rows().iter(), &mut out);
        place(&emulator.term.grid().saved_cursor, 0, &mut out);
    }
    _ = write!(out, "\x1b7{RESET_PEN_AND_CHARSETS}");
    if emulator.custom_tabs {
        set_tab_stops(emulator, &mut out);
    }
    if emulator.has_region() {
        _ = write!(out, "\x1b[{};{}r", emulator.region.start + 1, emulator.region.end);
    }
    switch_modes(emulator, TermMode::ORIGIN, false, &mut out);
    place_cursor(emulator, &mut out);
    set_modes(emulator, &mut out);
    out
}

/// Rows that `replay` leaves out stay blank, so that the cursor is on the row where the shell expects it.
fn paint_main_screen(main: &Emulator, replay: Replay, repainted: bool, out: &mut String) {
    let (past, screen) = (main.scrollback.rows(), main.screen_rows());
    let prompt = past.len() + if repainted { 0 } else { main.line_start() };
    let rows = past.iter().chain(&screen);
    let first = match replay {
        Replay::All => 0,
        Replay::Prompt => prompt,
        Replay::Last { lines, max_bytes } => {
            let end = past.len() + main.cursor().0 + 1;
            let mut bytes = 0;
            let fits = |row: &&Row| {
                bytes += row.paint.len() + "\r\n".len();
                bytes <= max_bytes
            };
            let newest_first = past.iter().chain(&screen[..=main.cursor().0]).rev();
            (end - newest_first.take(lines).take_while(fits).count()).min(prompt)
        }
    };
    if first > past.len() {
        _ = write!(out, "\x1b[{}H", first - past.len() + 1);
    }
    paint_rows(rows.skip(first), out);
}

pub fn paint_rows<'a>(rows: impl Iterator<Item = &'a Row>, out: &mut String) {
    let mut rows = rows.peekable();
    while let Some(row) = rows.next() {
        out.push_str(&row.paint);
        if let Some(next) = rows.peek() {
            row.lead_to(next, out);
        }
    }
}

fn place(cursor: &Cursor<Cell>, origin: usize, out: &mut String) {
    let row = (cursor.point.line.0 as usize).saturating_sub(origin);
    _ = write!(out, "\x1b[{};{}H", row + 1, cursor.point.column.0 + 1);
    select_pen(cursor, out);
}

/// Selects the cursor's pen and character sets.
pub fn select_pen(cursor: &Cursor<Cell>, out: &mut String) {
    Pen::of(&cursor.template).select(out);
    for (index, sequence) in [(CharsetIndex::G0, "\x1b(0"), (CharsetIndex::G1, "\x1b)0")] {
        if cursor.charsets[index] != StandardCharset::Ascii {
            out.push_str(sequence);
        }
    }
}

fn place_cursor(emulator: &Emulator, out: &mut String) {
    let cursor = &emulator.term.grid().cursor;
    if !cursor.input_needs_wrap {
        return place(cursor, emulator.origin(), out);
    }
    // Only printing a row's last character leaves the cursor waiting to wrap.
    let (row, cells) = (emulator.cursor().0, emulator.cells(emulator.cursor().0));
    let col = cells.len() - 1 - usize::from(row::starts_wide(&cells[cells.len() - 2..]));
    _ = write!(out, "\x1b[{};{}H", row.saturating_sub(emulator.origin()) + 1, col + 1);
    row::paint(&cells[col..], out);
    select_pen(cursor, out);
}

/// alacritty does not list its tab stops, so the cursor visits them.
fn set_tab_stops(emulator: &mut Emulator, out: &mut String) {
    let cursor = emulator.term.grid().cursor.clone();
    out.push_str("\x1b[3g");
    emulator.carriage_return();
    emulator.put_tab(1);
    while emulator.cursor().1 + 1 < emulator.cols() {
        _ = write!(out, "\x1b[{}G\x1bH", emulator.cursor().1 + 1);
        emulator.put_tab(1);
    }
    emulator.term.grid_mut().cursor = cursor;
}

/// Sets the modes that do not move the cursor, and opens the link that is open.
pub fn set_modes(emulator: &Emulator, out: &mut String) {
    switch_modes(emulator, !(TermMode::ALT_SCREEN | TermMode::ORIGIN), false, out);
    Links::default().change(emulator.link(), out);
    if emulator.has(TermMode::APP_KEYPAD) {
        out.push_str("\x1b=");
    }
    if emulator.shifted {
        out.push('\x0e');
    }
    if let Some(style) = emulator.cursor_style {
        let steady = match style.shape {
            CursorShape::Underline => 4,
            CursorShape::Beam => 6,
            _ => 2,
        };
        _ = write!(out, "\x1b[{} q", steady - u8::from(style.blinking));
    }
}

/// For each mode in `among` that is not at its default, writes the sequence that sets it, or with `undo` resets it.
fn switch_modes(emulator: &Emulator, among: TermMode, undo: bool, out: &mut String) {
    let changed = (*emulator.term.mode() ^ TermMode::default()) & among;
    for (prefix, modes) in [("?", &PRIVATE_MODES[..]), ("", &ANSI_MODES)] {
        for (number, mode) in modes.iter().filter(|(_, mode)| changed.contains(*mode)) {
            _ = write!(out, "\x1b[{prefix}{number}{}", if emulator.has(*mode) != undo { 'h' } else { 'l' });
        }
    }
}

/// The sequences that reset whatever a program left on; empty if it left nothing.
pub fn mode_reset(emulator: &Emulator) -> String {
    let mut out = String::new();
    if emulator.synchronising {
        out.push_str("\x1b[?2026l");
    }
    out.extend(emulator.link().map(|_| link::CLOSE));
    switch_modes(emulator, MODES_TO_RESET, true, &mut out);
    let alternate = emulator.has(TermMode::ALT_SCREEN);
    if emulator.has_region() || emulator.has(TermMode::ORIGIN) {
        // Both send the cursor home.
        let (row, col) = emulator.cursor();
        _ = write!(out, "\x1b[?6l\x1b[r\x1b[{};{}H", row + 1, col + 1);
    }
    if alternate {
        out.push_str("\x1b[?1049l");
    }
    let cursor = &emulator.term.grid().cursor;
    let draws_lines = cursor.charsets[CharsetIndex::G0] != StandardCharset::Ascii || emulator.shifted;
    if alternate || draws_lines || Pen::of(&cursor.template) != Pen::PLAIN {
        _ = write!(out, "{RESET_PEN_AND_CHARSETS}\x0f");
    }
    out
}

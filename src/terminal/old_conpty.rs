//! A model, for tests, of the console of Windows 11 and Server 2022. It paints frames as Windows 10's does
//! (`conhost/`), but passes a mark on at once, keeps most wraps and has an alternate screen.
//!
//! Those releases differ among themselves, so it picks at random among the behaviours reported on microsoft/terminal
//! (8698, 11220, 15064, 17314).

use std::fmt::Write;
use std::mem;

use alacritty_terminal::term::TermMode;
use bytes::Bytes;
use memchr::memmem;

use super::row::{self, Ending, Row};
use super::{ESC, Frame, Framer, Screen, Size, Text};

/// More rows than one read can scroll off.
const MAX_UNPAINTED_ROWS: usize = 1 << 20;
/// From this many spaces on, erasing them is shorter than printing them.
const ERASED_SPACES: &str = "         ";
const CLEAR: &str = "\x1b[2J";
const PASSED_MODES: [(u16, TermMode); 2] = [(1, TermMode::APP_CURSOR), (2004, TermMode::BRACKETED_PASTE)];

pub struct OldConpty {
    random: u64,
    size: Size,
    /// The start of an OSC whose end has not arrived.
    held: Vec<u8>,
    framer: Framer,
    screen: Screen,
    changed: bool,
    /// What the outer terminal shows: its main screen, its alternate one if that is on, and its modes.
    shown: Vec<Option<Row>>,
    shown_alternate: Option<Vec<Option<Row>>>,
    shown_modes: TermMode,
    /// The last letters of the replies that it has asked for.
    awaited: Vec<u8>,
    /// Its answers to the program's queries, for the caller to type.
    pub answers: Vec<u8>,
}

impl OldConpty {
    pub fn new(seed: u64, size: Size) -> Self {
        OldConpty {
            random: seed,
            size,
            held: Vec::new(),
            framer: Framer::new(""),
            screen: Screen::new(size, MAX_UNPAINTED_ROWS),
            changed: false,
            shown: vec![None; size.rows.into()],
            shown_alternate: None,
            shown_modes: TermMode::empty(),
            awaited: Vec::new(),
            answers: Vec::new(),
        }
    }

    /// Its queries and its clear. Pass the replies through [`OldConpty::input`].
    pub fn start(&mut self) -> Vec<u8> {
        self.awaited.extend(b"Rc");
        b"\x1b[6n\x1b[c\x1b[?9001h\x1b[?1004h\x1b[?25l\x1b[2J\x1b[m\x1b[H\x1b]0;pwsh.exe\x07\x1b[?25h".into()
    }

    /// What reaches the program of one write to the console: not the replies to the console's own queries.
    pub fn input(&mut self, mut bytes: &[u8]) -> Vec<u8> {
        while bytes.starts_with(b"\x1b[")
            && let Some(end) = bytes.iter().position(u8::is_ascii_alphabetic)
            && self.awaited.first() == Some(&bytes[end])
        {
            self.awaited.remove(0);
            bytes = &bytes[end + 1..];
        }
        bytes.into()
    }

    /// What it emits at once: each OSC, ahead of the text that it holds, and sometimes a frame.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        let (bytes, mut out) = ([&mem::take(&mut self.held), bytes].concat(), Vec::new());
        let mut rest = &bytes[..];
        loop {
            let whole = rest.len() - usize::from(rest.ends_with(&[ESC]));
            let (text, osc) = rest.split_at(memmem::find(rest, b"\x1b]").unwrap_or(whole));
            self.take_text(text, &mut out);
            let ends_at = |&end: &usize| osc[..end].ends_with(b"\x07") || osc[..end].ends_with(b"\x1b\\");
            let Some(end) = (0..=osc.len()).find(ends_at) else {
                self.held = osc.into();
                break;
            };
            out.extend(&osc[..end]);
            rest = &osc[end..];
        }
        if self.one_in(4) {
            out.extend(self.frame());
        }
        out
    }

    fn take_text(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        for frame in self.framer.feed(Bytes::copy_from_slice(bytes)) {
            match frame {
                Frame::Text(text) => {
                    for (index, piece) in String::from_utf8_lossy(&text.bytes).split(CLEAR).enumerate() {
                        if index > 0 {
                            out.extend(self.frame());
                            out.extend(CLEAR.bytes());
                            self.screen.feed(&Text::own(CLEAR));
                            self.shown_alternate.as_mut().unwrap_or(&mut self.shown).fill(None);
                        }
                        self.screen.feed(&Text::own(piece));
                        self.changed = true;
                    }
                }
                Frame::Query(query) => self.answers.extend(self.screen.answer(&query)),
                Frame::Mark(_) => {}
            }
        }
    }

    /// The next frame repaints every row.
    pub fn resize(&mut self, size: Size) {
        self.screen.resize(size);
        self.screen.current().scrollback.clear();
        let unknown = Row { paint: "?".into(), line: 0, ending: Ending::Break, first_width: 0 };
        self.shown = vec![Some(unknown); size.rows.into()];
        self.shown_alternate = self.shown_alternate.as_ref().map(|_| self.shown.clone());
        (self.size, self.changed) = (size, true);
    }

    /// Paints what it holds; empty if that is nothing.
    pub fn frame(&mut self) -> Vec<u8> {
        if !mem::take(&mut self.changed) {
            return Vec::new();
        }
        let mut out = String::from("\x1b[?25l");
        let emulator = self.screen.current();
        let (modes, (row, col)) = (*emulator.term.mode(), emulator.cursor());
        let alternate = modes.contains(TermMode::ALT_SCREEN).then(|| emulator.screen_rows());
        if alternate.is_none() && self.shown_alternate.take().is_some() {
            out.push_str("\x1b[?1049l");
        }
        if self.shown_alternate.is_none() {
            let mut rows = Vec::from(emulator.scrollback.rows().clone());
            emulator.scrollback.clear();
            let (screen, (row, col)) = emulator.on_main_screen(|main| (main.screen_rows(), main.cursor()));
            // A row that was written to is painted even if it came out the same.
            if let Some(Some(written)) = self.shown.get_mut(rows.len() + row) {
                written.paint = "?".into();
            }
            rows.extend(screen);
            let shown = mem::take(&mut self.shown);
            self.shown = self.paint(&shown, rows, &mut out);
            if alternate.is_some() {
                _ = write!(out, "\x1b[{};{}H\x1b[?1049h", row + 1, col + 1);
            }
        }
        if let Some(rows) = alternate {
            let shown = self.shown_alternate.take().unwrap_or_default();
            self.shown_alternate = Some(self.paint(&shown, rows, &mut out));
        }
        for (number, mode) in PASSED_MODES.into_iter().filter(|(_, mode)| (modes ^ self.shown_modes).contains(*mode)) {
            _ = write!(out, "\x1b[?{number}{}", if modes.contains(mode) { 'h' } else { 'l' });
        }
        self.shown_modes = modes;
        _ = write!(out, "\x1b[{};{}H", row + 1, col + 1);
        out.push_str(if modes.contains(TermMode::SHOW_CURSOR) { "\x1b[?25h" } else { "" });
        out.into()
    }

    /// Paints the rows that changed, and some that did not. Returns what is then shown.
    fn paint(&mut self, shown: &[Option<Row>], rows: Vec<Row>, out: &mut String) -> Vec<Option<Row>> {
        let height = usize::from(self.size.rows);
        let mut above: Option<&Row> = None;
        for (index, row) in rows.iter().enumerate() {
            let old = shown.get(index).and_then(Option::as_ref);
            let same = old.map_or(row.paint.is_empty(), |old| (&old.paint, old.ending) == (&row.paint, row.ending));
            let continues = above.is_some_and(|above| above.ending != Ending::Break);
            if same && index < height && !continues && (row.paint.is_empty() || !self.one_in(8)) {
                above = None;
                continue;
            }
            match above {
                Some(above) if continues => self.wrap(above, row, index.min(height - 1), out),
                Some(_) if index >= height => out.push_str("\r\n"),
                _ if index >= height => _ = writeln!(out, "\x1b[{height}H"),
                _ => _ = write!(out, "\x1b[{}H", index + 1),
            }
            self.paint_row(row, out);
            above = Some(row);
        }
        rows[rows.len() - height..].iter().cloned().map(Some).collect()
    }

    /// Wraps as a terminal does, or breaks the line, and perhaps goes back to repeat a character and wrap after all.
    fn wrap(&mut self, above: &Row, row: &Row, screen_row: usize, out: &mut String) {
        let last = text_of(above).pop().filter(|last| last.is_ascii() && above.ending == Ending::Wrap);
        match last.filter(|_| row.first_width > 0) {
            Some(last) if self.one_in(3) => _ = write!(out, "\r\n\x1b[{screen_row};{}H{last}", self.size.cols),
            Some(_) if self.one_in(3) => out.push_str("\r\n"),
            _ => above.lead_to(row, out),
        }
    }

    fn paint_row(&mut self, row: &Row, out: &mut String) {
        let text = text_of(row);
        let room = usize::from(self.size.cols).saturating_sub(unicode_width::UnicodeWidthStr::width(&*text));
        let inner = row.ending == Ending::Break && !text.starts_with(' ') && self.one_in(2);
        let skip = format!("\x1b[{0}X\x1b[{0}C", ERASED_SPACES.len());
        out.push_str(&if inner { row.paint.replace(ERASED_SPACES, &skip) } else { row.paint.to_string() });
        match room {
            _ if room == 0 || row.ending != Ending::Break => {}
            _ if room < ERASED_SPACES.len() => out.push_str(&ERASED_SPACES[..room]),
            _ if self.one_in(2) => out.push_str("\x1b[K"),
            _ => _ = write!(out, "\x1b[{room}X\x1b[{room}C"),
        }
        row::Pen::PLAIN.select(out);
    }

    fn one_in(&mut self, chances: u64) -> bool {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 33).is_multiple_of(chances)
    }
}

fn text_of(row: &Row) -> String {
    let mut text = String::new();
    row.write_text(&mut text);
    text
}

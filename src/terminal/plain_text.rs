//! The screen and its scrollback as plain text, with secrets masked.

use std::hash::{DefaultHasher, Hash, Hasher};

use alacritty_terminal::term::TermMode;

use super::emulator::Emulator;
use super::row::{self, Ending, Row};
use crate::secrets::{self, Secrets};

/// How many earlier lines are searched with the text, since a secret may begin in them: those of a long private key.
pub const CONTEXT_LINES: usize = 120;
/// Stands for a wrap while secrets are masked, which looks through escape sequences and keeps them.
const WRAP: &str = "\x1b[m";

/// A place in the text that survives scrolling and resizing.
#[derive(Clone, Copy, Default)]
struct TextPosition {
    line: u64,
    /// In bytes. Of a line longer than 64 KiB, the part past that is returned again.
    offset: u16,
    /// Of the line up to `offset`. If it differs, the line was redrawn, and is returned whole.
    checksum: u8,
}

impl TextPosition {
    fn after(line: u64, text: &str) -> TextPosition {
        let text = &text[..text.floor_char_boundary(u16::MAX.into())];
        let mut hasher = DefaultHasher::new();
        text.trim_end().hash(&mut hasher);
        TextPosition { line, offset: text.len() as u16, checksum: hasher.finish() as u8 }
    }

    fn pack(self) -> u64 {
        self.line << 24 | u64::from(self.offset) << 8 | u64::from(self.checksum)
    }

    fn unpack(cursor: u64) -> TextPosition {
        TextPosition { line: cursor >> 24, offset: (cursor >> 8) as u16, checksum: cursor as u8 }
    }
}

pub fn screen(emulator: &Emulator, secrets: &Secrets) -> String {
    let mut text = String::new();
    for cells in (0..emulator.rows()).map(|index| emulator.cells(index)) {
        let row = row::text(cells);
        let wraps = row::ending(cells) != Ending::Break;
        text.extend(if wraps { [&row, WRAP] } else { [row.trim_end_matches(' '), "\n"] });
    }
    let mut above = String::new();
    if secrets.is_on() && !emulator.has(TermMode::ALT_SCREEN) {
        let past = emulator.scrollback.rows();
        for row in past.range(past.len().saturating_sub(CONTEXT_LINES)..) {
            row.write_text(&mut above);
            above.extend((row.ending == Ending::Break).then_some('\n'));
        }
    }
    let text = secrets.mask_after(&above, text.trim_end_matches('\n'), secrets::Ending::Unfinished).replace(WRAP, "\n");
    text.split('\n').map(|row| row.trim_end_matches(' ')).collect::<Vec<_>>().join("\n").trim_end_matches('\n').into()
}

pub fn last_lines(emulator: &Emulator, count: usize, secrets: &Secrets) -> String {
    let screen = emulator.screen_rows();
    let first = emulator.scrollback.rows().iter().rev().map(|row| row.line).filter(distinct()).take(count).last();
    let mut lines = lines_from(emulator, &screen, first.unwrap_or(emulator.scrollback.next_line));
    while lines.pop_if(|(_, text)| text.trim_end().is_empty()).is_some() {}
    let lines = &lines[lines.len().saturating_sub(count)..];
    masked(emulator, &screen, lines, "", secrets)
}

fn distinct() -> impl FnMut(&u64) -> bool {
    let mut last = None;
    move |line| last.replace(*line) != Some(*line)
}

/// The text from `cursor` on, and the cursor at its end.
pub fn since(main: &Emulator, cursor: Option<u64>, secrets: &Secrets) -> (String, u64) {
    let screen = main.screen_rows();
    let cursor_row = main.cursor().0;
    let cursor_line = screen[cursor_row].line;
    let from = TextPosition::unpack(cursor.unwrap_or(0));
    let mut lines = lines_from(main, &screen, from.line.min(cursor_line));
    while lines.pop_if(|(line, text)| *line > cursor_line && text.trim_end().is_empty()).is_some() {}
    let end = lines
        .last()
        .map_or_else(TextPosition::default, |(line, text)| TextPosition::after(*line, text.trim_end_matches(' ')));
    lines.retain(|(line, _)| *line >= from.line);
    let mut read_before = String::new();
    if let Some((line, text)) = lines.first_mut()
        && let Some(seen) = text.get(..from.offset.into())
        && TextPosition::after(*line, seen).pack() == from.pack()
    {
        read_before = text.drain(..usize::from(from.offset)).collect();
    }
    (masked(main, &screen, &lines, &read_before, secrets), end.pack())
}

/// `lines` as one text. `left_out` is the start of the first, which only helps to find secrets.
fn masked(emulator: &Emulator, screen: &[Row], lines: &[(u64, String)], left_out: &str, secrets: &Secrets) -> String {
    let Some(&(first, _)) = lines.first().filter(|_| secrets.is_on()) else { return join(lines) };
    let mut above = lines_from(emulator, screen, first.saturating_sub(CONTEXT_LINES as u64));
    above.retain(|(line, _)| *line < first);
    secrets.mask_after(&(join(&above) + "\n" + left_out), &join(lines), secrets::Ending::Unfinished)
}

/// The logical lines numbered `first` and later.
fn lines_from(emulator: &Emulator, screen: &[Row], first: u64) -> Vec<(u64, String)> {
    let past = emulator.scrollback.rows();
    let rows = past.range(past.partition_point(|row| row.line < first)..).chain(screen);
    let mut lines: Vec<(u64, String)> = Vec::new();
    for row in rows.filter(|row| row.line >= first) {
        let mut text = lines.pop_if(|(line, _)| *line == row.line).map(|(_, text)| text).unwrap_or_default();
        row.write_text(&mut text);
        lines.push((row.line, text));
    }
    lines
}

fn join(lines: &[(u64, String)]) -> String {
    lines.iter().map(|(_, text)| text.trim_end_matches(' ')).collect::<Vec<_>>().join("\n")
}

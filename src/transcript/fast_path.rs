//! The fast path for plain lines that are sure to leave the screen: strip their colours, and skip the grid.

use memchr::{memchr, memchr3};

use super::grid::Grid;
use super::red_text::is_red_after;
use crate::terminal::{ESC, parameter};

/// Longer than this, an SGR may have more parameters than the parser takes, so the parser decides.
const MAX_SGR_BYTES: usize = 32;

/// `text` is whole lines, and a screenful of plain ones follows it.
pub fn emit_lines(mut text: &str, grid: &mut Grid) {
    grid.assembler.lines.text.reserve(text.len());
    while !text.is_empty() {
        if grid.is_below_all_text() {
            grid.emit_screen();
            while !grid.assembler.awaits_echo()
                && let Some(length) = strip_line(text, grid)
            {
                text = &text[length..];
            }
        }
        let (line, rest) = text.split_at(memchr(b'\n', text.as_bytes()).map_or(text.len(), |end| end + 1));
        grid.draw(line.as_bytes());
        text = rest;
    }
}

/// Emits the first line and returns its length, unless it redraws itself.
#[inline]
fn strip_line(text: &str, grid: &mut Grid) -> Option<usize> {
    let out = &mut grid.assembler.lines.text;
    let start = out.len();
    let Some((length, had_red, red)) = strip(text, grid.red, out) else {
        out.truncate(start);
        return None;
    };
    grid.red = red;
    grid.assembler.end_written_line(start, had_red);
    Some(length)
}

/// Returns the line's length, whether it had red text, and whether the pen is red after it.
#[inline]
fn strip(text: &str, mut red: bool, out: &mut String) -> Option<(usize, bool, bool)> {
    let bytes = text.as_bytes();
    let (mut at, mut had_red) = (0, false);
    loop {
        if *bytes.get(at)? != ESC {
            let end = at + memchr3(ESC, b'\r', b'\n', &bytes[at..])?;
            had_red |= red && bytes[at..end].iter().any(|byte| !matches!(byte, b' ' | b'\t'));
            out.push_str(&text[at..end]);
            at = end;
        }
        match &bytes[at..] {
            [b'\r', b'\n', ..] => return Some((at + 2, had_red, red)),
            // A file with CRLF line ends, through a terminal that adds its own CR.
            [b'\r', b'\r', b'\n', ..] => return Some((at + 3, had_red, red)),
            [ESC, b'[', b'K', ..] => at += 3,
            [ESC, b'[', rest @ ..] => {
                let length = rest.iter().take(MAX_SGR_BYTES).position(|byte| !matches!(byte, b'0'..=b'9' | b';'))?;
                if rest[length] != b'm' {
                    return None;
                }
                red = is_red_after(red, rest[..length].split(|&byte| byte == b';').map(parameter));
                at += length + 3;
            }
            _ => return None,
        }
    }
}

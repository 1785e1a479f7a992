//! Parses one escape sequence and decides what to do with it.
//!
//! A sequence passes only if our emulator and xterm.js both implement it and it asks for no reply.

use super::query::{ANSI_MODES, ColourSlot, PRIVATE_MODES, QueryKind, SYNCHRONISED_UPDATE};
use super::{COLS, ESC, Mark};

/// Room for an SGR that sets every attribute and three true colours.
const MAX_CONTROL_BYTES: usize = 256;
/// Room for a hyperlink with the longest address that browsers take in practice.
const MAX_OSC_BYTES: usize = 4096;
/// No repeat, insertion or scroll can usefully exceed the widest screen.
const MAX_COUNT: u16 = *COLS.end() as u16;
const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
/// alacritty lacks DECSTR (soft reset), so it is replaced by the sequences that have its effect.
const SOFT_RESET: &str = "\x1b[m\x1b(B\x0f\x1b7\x1b[r\x1b[?6l\x1b8\x1b[4l\x1b[?1l\x1b>\x1b[?7;25h";

pub enum Handling {
    /// Keep it. It is SGR or erase-in-line, so the text stays [`plain`](super::Text::plain).
    Plain,
    Keep,
    Drop,
    Replace(String),
    Query(QueryKind),
    Mark(Mark),
    /// Drop it, and the part of it that has yet to arrive.
    Skip(SkippedSequence),
}

/// The kind of sequence whose remainder is being dropped.
#[derive(Clone, Copy)]
pub enum SkippedSequence {
    Control,
    Osc,
    OtherString,
}

impl SkippedSequence {
    /// How many of `bytes` still belong to it, if it ends there. An ESC always ends it, and is left to be read.
    pub fn end(self, bytes: &[u8]) -> Option<usize> {
        let at = match self {
            SkippedSequence::Control => bytes.iter().position(|byte| !matches!(byte, 0x20..0x40)),
            SkippedSequence::Osc => bytes.iter().position(|byte| matches!(*byte, ESC | CAN | SUB | BEL)),
            SkippedSequence::OtherString => memchr::memchr3(ESC, CAN, SUB, bytes),
        }?;
        Some(at + usize::from(matches!(bytes[at], BEL | 0x40..0x7f)))
    }
}

/// The length and handling of the sequence that opens `bytes`, or `None` if more must arrive first.
#[inline]
pub fn read(bytes: &[u8], nonces: &[String]) -> Option<(usize, Handling)> {
    Some(match *bytes.get(1)? {
        b'[' => return read_control(bytes),
        b']' => return read_osc(bytes, nonces),
        b'P' | b'X' | b'^' | b'_' => (2, Handling::Skip(SkippedSequence::OtherString)),
        b'7' | b'8' | b'D' | b'E' | b'H' | b'M' | b'c' | b'=' | b'>' => (2, Handling::Keep),
        b'Z' => (2, Handling::Query(QueryKind::Features)),
        0x30..0x7f => (2, Handling::Drop),
        set @ 0x20..0x30 => match (set, *bytes.get(2)?) {
            (b'(' | b')', b'0' | b'B') => (3, Handling::Keep),
            (_, 0x30..0x7f) => (3, Handling::Drop),
            _ => (2, Handling::Drop),
        },
        _ => (1, Handling::Drop),
    })
}

#[inline]
fn read_control(bytes: &[u8]) -> Option<(usize, Handling)> {
    let mut numeric = true;
    for (at, &byte) in bytes.iter().enumerate().skip(2) {
        match byte {
            _ if at == MAX_CONTROL_BYTES => return Some((at, Handling::Skip(SkippedSequence::Control))),
            b'0'..=b';' => {}
            b'm' | b'K' if numeric => return Some((at + 1, Handling::Plain)),
            0x20..0x40 => numeric = false,
            0x40..0x7f => return Some((at + 1, control(str::from_utf8(&bytes[2..at]).unwrap_or_default(), byte))),
            _ => return Some((at, Handling::Drop)),
        }
    }
    None
}

fn control(body: &str, action: u8) -> Handling {
    let (prefix, rest) = body.split_at(usize::from(body.starts_with(['<', '=', '>', '?'])));
    let (params, suffix) = rest.split_at(rest.find(|c| !matches!(c, '0'..='9' | ';')).unwrap_or(rest.len()));
    let first = params.split(';').next().map_or(0, parameter);
    let private = prefix == "?";
    match (prefix, suffix, action) {
        ("", "", b'@' | b'I' | b'L' | b'M' | b'P' | b'S' | b'T' | b'X' | b'Z' | b'b') if first > MAX_COUNT => {
            Handling::Replace(format!("\x1b[{MAX_COUNT}{}", action as char))
        }
        ("", "", b'@'..=b'M' | b'P' | b'S' | b'T' | b'X' | b'Z' | b'`'..=b'b' | b'd'..=b'g' | b'r' | b's' | b'u')
        | ("", " ", b'q') => Handling::Keep,
        ("?", "", b'J' | b'K') => Handling::Replace(format!("\x1b[{first}{}", action as char)),
        ("" | "?", "", b'h' | b'l') => modes(prefix, params, action as char),
        ("", "!", b'p') => Handling::Replace(SOFT_RESET.into()),
        ("" | "?", "$", b'p') => Handling::Query(QueryKind::Mode { private, number: first }),
        ("", "", b'n') if first == 5 => Handling::Query(QueryKind::Status),
        ("" | "?", "", b'n') if first == 6 => Handling::Query(QueryKind::Cursor { private }),
        ("", "", b'c') if first == 0 => Handling::Query(QueryKind::Features),
        (">", "", b'c') if first == 0 => Handling::Query(QueryKind::Model),
        (">", "", b'q') if first == 0 => Handling::Query(QueryKind::Version),
        ("", "", b't') if first == 18 => Handling::Query(QueryKind::SizeInCells),
        _ => Handling::Drop,
    }
}

/// The value of a control sequence's parameter: 0 if it is empty, and capped as a parser caps it.
#[inline]
pub fn parameter(digits: impl AsRef<[u8]>) -> u16 {
    digits.as_ref().iter().fold(0, |sum: u16, digit| sum.saturating_mul(10).saturating_add(u16::from(digit - b'0')))
}

/// Keeps the modes that the screen knows. That leaves out ConPTY's win32-input-mode, and all that make a tab report.
fn modes(prefix: &str, params: &str, action: char) -> Handling {
    let known: &[_] = if prefix.is_empty() { &ANSI_MODES } else { &PRIVATE_MODES };
    let is_known = |mode| known.iter().any(|(known, _)| *known == mode);
    let spell = |mode| match (prefix, mode) {
        ("?", 47 | 1047) => format!("\x1b[?1049{action}"),
        ("?", 1048) => if action == 'h' { "\x1b7" } else { "\x1b8" }.into(),
        ("?", SYNCHRONISED_UPDATE) => format!("\x1b[?{mode}{action}"),
        _ if is_known(mode) => format!("\x1b[{prefix}{mode}{action}"),
        _ => String::new(),
    };
    let asked = params.split(';').map(parameter);
    if asked.clone().all(is_known) { Handling::Keep } else { Handling::Replace(asked.map(spell).collect()) }
}

fn read_osc(bytes: &[u8], nonces: &[String]) -> Option<(usize, Handling)> {
    let window = &bytes[..bytes.len().min(MAX_OSC_BYTES)];
    let Some(end) = (2..window.len()).find(|&at| matches!(window[at], ESC | CAN | SUB | BEL)) else {
        return (window.len() == MAX_OSC_BYTES).then_some((MAX_OSC_BYTES, Handling::Skip(SkippedSequence::Osc)));
    };
    let terminator = match bytes[end] {
        BEL => "\x07",
        ESC if *bytes.get(end + 1)? == b'\\' => "\x1b\\",
        _ => return Some((end, Handling::Drop)),
    };
    let body = str::from_utf8(&bytes[2..end]).ok().filter(|body| !body.contains(char::is_control));
    Some((end + terminator.len(), body.map_or(Handling::Drop, |body| osc(body, terminator, nonces))))
}

fn osc(body: &str, terminator: &'static str, nonces: &[String]) -> Handling {
    let (code, rest) = body.split_once(';').unwrap_or((body, ""));
    let fields = rest.split(';');
    let ask = |slots| Handling::Query(QueryKind::Colours { slots, terminator });
    match code.parse::<u8>() {
        Ok(133) => Mark::parse(rest, nonces).map_or(Handling::Drop, Handling::Mark),
        Ok(4) if rest.contains('?') => {
            let pairs = fields.clone().zip(fields.skip(1)).step_by(2).filter(|(_, value)| *value == "?");
            ask(pairs.filter_map(|(index, _)| index.parse().ok().map(ColourSlot::Palette)).collect())
        }
        Ok(first @ 10..=12) if rest.contains('?') => ask((first..=12)
            .zip(fields)
            .filter(|(_, value)| *value == "?")
            .map(|(n, _)| ColourSlot::Special(n))
            .collect()),
        // Titles, hyperlinks and colours.
        Ok(0..=2 | 4 | 8 | 10..=12 | 104 | 110..=112) => Handling::Keep,
        _ => Handling::Drop,
    }
}

//! Keys by name, and the bytes that xterm sends for them.

use anyhow::{Result, anyhow};

const KNOWN: &str = "enter, tab, escape, space, backspace, delete, insert, up, down, left, right, home, end, pageup, \
                     pagedown, f1 to f12, or one character, each with any of ctrl+, alt+ and shift+ before it; \
                     or text: and the text to type";
const TEXT_PREFIX: &str = "text:";
/// Enough of a wrong name to recognise it by.
const MAX_QUOTED_CHARS: usize = 40;
const SHIFT: u8 = 1;
const ALT: u8 = 2;
const CTRL: u8 = 4;

/// One press of a key with its modifiers, or a text to type. Not `Debug`: it may hold a password.
#[derive(Clone)]
pub struct Key {
    normal: String,
    /// What is sent instead while a program has asked for application cursor keys.
    application: Option<String>,
}

enum Base {
    Character(char),
    /// `CSI letter`, or `SS3 letter` in application mode.
    Cursor(char),
    /// `SS3 letter`.
    Function(char),
    /// `CSI number ~`.
    Numbered(u8),
}

impl Key {
    pub fn parse(name: &str) -> Result<Key> {
        if let Some(text) = name.strip_prefix(TEXT_PREFIX) {
            return Ok(Key { normal: text.replace("\r\n", "\r").replace('\n', "\r"), application: None });
        }
        let (mut rest, mut modifiers) = (name, 0);
        while let Some((modifier, after)) = split_modifier(rest) {
            (rest, modifiers) = (after, modifiers | modifier);
        }
        base(rest).and_then(|base| encode(base, modifiers)).ok_or_else(|| {
            let quoted: String = name.chars().take(MAX_QUOTED_CHARS).collect();
            anyhow!("unknown key {quoted:?}: use {KNOWN}")
        })
    }

    /// What it types, if that is text or Enter.
    pub fn text(&self) -> Option<&str> {
        let is_text = self.normal != "\t" && self.normal.chars().all(|c| matches!(c, '\r' | '\t') || !c.is_control());
        is_text.then_some(&self.normal)
    }

    pub fn bytes(&self, application_cursor: bool) -> Vec<u8> {
        self.application.as_ref().filter(|_| application_cursor).unwrap_or(&self.normal).clone().into_bytes()
    }
}

fn split_modifier(name: &str) -> Option<(u8, &str)> {
    let (word, rest) = name.split_once(['+', '-'])?;
    match word.to_ascii_lowercase().as_str() {
        "shift" => Some((SHIFT, rest)),
        "alt" | "meta" | "option" => Some((ALT, rest)),
        "ctrl" | "control" => Some((CTRL, rest)),
        _ => None,
    }
}

fn base(name: &str) -> Option<Base> {
    if let Ok(character) = name.parse() {
        return Some(Base::Character(character));
    }
    Some(match name.to_ascii_lowercase().replace(['_', '-', ' '], "").as_str() {
        "enter" | "return" => Base::Character('\r'),
        "tab" => Base::Character('\t'),
        "escape" | "esc" => Base::Character('\x1b'),
        "space" => Base::Character(' '),
        "backspace" => Base::Character('\x7f'),
        "up" | "arrowup" => Base::Cursor('A'),
        "down" | "arrowdown" => Base::Cursor('B'),
        "right" | "arrowright" => Base::Cursor('C'),
        "left" | "arrowleft" => Base::Cursor('D'),
        "home" => Base::Cursor('H'),
        "end" => Base::Cursor('F'),
        "insert" | "ins" => Base::Numbered(2),
        "delete" | "del" => Base::Numbered(3),
        "pageup" | "pgup" => Base::Numbered(5),
        "pagedown" | "pgdn" => Base::Numbered(6),
        other => match other.strip_prefix('f')?.parse::<usize>().ok()? {
            number @ 1..=4 => Base::Function(['P', 'Q', 'R', 'S'][number - 1]),
            number @ 5..=12 => Base::Numbered([15, 17, 18, 19, 20, 21, 23, 24][number - 5]),
            _ => return None,
        },
    })
}

fn encode(base: Base, modifiers: u8) -> Option<Key> {
    let application = match base {
        Base::Cursor(letter) if modifiers == 0 => Some(format!("\x1bO{letter}")),
        _ => None,
    };
    let normal = match (base, modifiers) {
        (Base::Character('\t'), SHIFT) => "\x1b[Z".into(),
        (Base::Character(mut c), _) => {
            if modifiers & SHIFT != 0 {
                c = c.to_ascii_uppercase();
            }
            if modifiers & CTRL != 0 {
                c = with_control(c)?;
            }
            if modifiers & ALT != 0 { format!("\x1b{c}") } else { c.into() }
        }
        (Base::Cursor(letter), 0) => format!("\x1b[{letter}"),
        (Base::Function(letter), 0) => format!("\x1bO{letter}"),
        (Base::Cursor(letter) | Base::Function(letter), _) => format!("\x1b[1;{}{letter}", modifiers + 1),
        (Base::Numbered(number), 0) => format!("\x1b[{number}~"),
        (Base::Numbered(number), _) => format!("\x1b[{number};{}~", modifiers + 1),
    };
    Some(Key { normal, application })
}

fn with_control(c: char) -> Option<char> {
    match c {
        '@'..='_' | 'a'..='z' | ' ' => Some((c as u8 & 0x1f) as char),
        '/' | '-' => Some('\x1f'),
        '?' => Some('\x7f'),
        '\x7f' => Some('\x08'),
        '\r' => Some('\n'),
        _ => None,
    }
}

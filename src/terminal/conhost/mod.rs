//! A model, for tests, of the console host of Windows 10, which paints frames instead of passing bytes on.
//!
//! It follows the source of microsoft/terminal: see [`Release`]. This file is the host's parser and screen buffer
//! (`src/terminal/parser`, `src/host`), and `renderer.rs` is its `src/renderer/vt`.

mod renderer;
mod tests;

use std::mem;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::Handler;
use unicode_width::UnicodeWidthChar;
use vte::{Params, Perform};

use self::renderer::Renderer;
use super::emulator::Parser;
use super::{Size, row};

/// The private modes that the host handles itself. It passes on any other, such as bracketed paste.
const KNOWN_MODES: [u16; 13] = [1, 3, 6, 12, 25, 40, 1000, 1002, 1003, 1005, 1006, 1007, 1049];
/// The final characters of the control sequences that it handles itself.
const KNOWN_SEQUENCES: &str = "@ABCDEFGHIJKLMPSTXZbcdfgmnrstu";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Release {
    /// Commit d4d59fa339, of May 2019. It is the oldest source published, and stands in for 1809.
    V1809,
    /// Commit 0dc1c5b163, from the branch that became Windows 10 2004 to 22H2.
    V22H2,
}

pub struct Conhost {
    term: Term<VoidListener>,
    term_parser: Parser,
    tokenizer: vte::Parser,
    /// The bytes of the character or sequence that is being read, and where the latest write began among them.
    token_bytes: Vec<u8>,
    write_start: usize,
    has_margins: bool,
    /// Moving or showing the cursor causes a frame only while this is set. Any text sets it.
    cursor_is_on: bool,
    renderer: Renderer,
    /// Its answers to the program's queries, for the caller to type.
    pub answers: Vec<u8>,
}

impl Conhost {
    pub fn new(release: Release, size: Size) -> Self {
        Self {
            term: Term::new(Config { scrolling_history: 0, ..Config::default() }, &size, VoidListener),
            term_parser: Parser::new(),
            tokenizer: vte::Parser::new(),
            token_bytes: Vec::new(),
            write_start: 0,
            has_margins: false,
            cursor_is_on: true,
            renderer: Renderer::new(release, size),
            answers: Vec::new(),
        }
    }

    /// Takes one write of a program. Returns the frames that scrolling forced out.
    pub fn write(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.write_start = self.token_bytes.len();
        self.continue_write(bytes)
    }

    /// Takes more of the same write, for a caller that cannot tell where the program's writes ended.
    pub fn continue_write(&mut self, bytes: &[u8]) -> Vec<u8> {
        for &byte in bytes {
            self.token_bytes.push(byte);
            let mut next = NextToken(None);
            self.tokenizer.advance(&mut next, &[byte]);
            // The tokenizer ends an OSC at the ESC of its terminator. The backslash then comes as a sequence of its own.
            if let Some(token) = next.0.filter(|_| byte != super::ESC) {
                let bytes = mem::take(&mut self.token_bytes);
                self.apply(token, &bytes);
                self.write_start = 0;
            }
        }
        self.renderer.take_output()
    }

    /// The render thread's turn. It emits nothing, not even a held sequence, unless something needs painting.
    pub fn frame(&mut self) -> Vec<u8> {
        self.renderer.paint(&self.term);
        self.renderer.take_output()
    }

    #[cfg(target_os = "linux")]
    pub fn resize(&mut self, size: Size) {
        self.term.resize(size);
        self.renderer.resize(size);
    }

    fn apply(&mut self, token: Token, bytes: &[u8]) {
        match token {
            Token::Print(character) => self.print(character, bytes),
            Token::Control(byte) => self.control(byte),
            Token::Escape(b'D' | b'E') => {
                self.before_line_feed();
                self.execute(bytes);
            }
            Token::Escape(b'M' | b'c') => {
                self.execute(bytes);
                self.renderer.invalidate_all();
            }
            Token::Escape(_) if !bytes.starts_with(b"\x1b]") => self.execute(bytes),
            Token::Escape(_) | Token::Osc if is_title(bytes) => self.renderer.set_title(bytes),
            Token::Escape(_) | Token::Osc => self.pass_on(bytes),
            Token::Csi { prefix: None, action, first } if KNOWN_SEQUENCES.contains(action) => {
                self.control_sequence(action, first, bytes);
            }
            Token::Csi { prefix: Some(b'?'), action: action @ ('h' | 'l'), first } if KNOWN_MODES.contains(&first) => {
                self.set_mode(first, action == 'h', bytes);
            }
            Token::Csi { .. } => self.pass_on(bytes),
        }
    }

    /// Of a sequence that came in several writes, only the last part is passed on.
    fn pass_on(&mut self, bytes: &[u8]) {
        self.renderer.hold(&bytes[self.write_start..]);
    }

    fn print(&mut self, character: char, bytes: &[u8]) {
        let (width, (row, col)) = (character.width().unwrap_or(0), self.cursor());
        if width > 0 && (self.term.grid().cursor.input_needs_wrap || col + width > self.term.columns()) {
            self.renderer.invalidate(row..row + 1, col..col + usize::from(!self.term.grid().cursor.input_needs_wrap));
            self.before_line_feed();
        }
        self.cursor_is_on = true;
        self.execute(bytes);
        let (row, col) = self.cursor();
        let end = col + usize::from(self.term.grid().cursor.input_needs_wrap);
        self.renderer.invalidate(row..row + 1, end.saturating_sub(width.max(1))..end);
    }

    fn control(&mut self, byte: u8) {
        if matches!(byte, b'\n' | 0x0b | 0x0c) {
            self.before_line_feed();
        }
        self.cursor_is_on = true;
        self.execute(&[byte]);
    }

    /// A frame is forced before a row is lost off the top.
    fn before_line_feed(&mut self) {
        if self.has_margins {
            self.renderer.invalidate_all();
        } else if self.cursor().0 + 1 == self.term.screen_lines() {
            self.renderer.paint(&self.term);
            self.renderer.invalidate_scroll();
        }
    }

    fn control_sequence(&mut self, action: char, first: u16, bytes: &[u8]) {
        let ((row, col), rows, cols) = (self.cursor(), self.term.screen_lines(), self.term.columns());
        match (action, first) {
            ('n', 6) => self.answers.extend(format!("\x1b[{};{}R", row + 1, col + 1).bytes()),
            ('c', _) => self.answers.extend(b"\x1b[?1;0c"),
            ('J', 2) => self.scroll_text_away(),
            ('J', 0) => self.renderer.invalidate(row..rows, 0..cols),
            ('K', 0) | ('@' | 'P' | 'b', _) => self.renderer.invalidate(row..row + 1, col..cols),
            ('K', _) => self.renderer.invalidate(row..row + 1, 0..cols),
            ('X', _) => self.renderer.invalidate(row..row + 1, col..cols.min(col + usize::from(first.max(1)))),
            ('J' | 'L' | 'M' | 'S' | 'T', _) => self.renderer.invalidate_all(),
            ('r', _) => self.has_margins = first > 0 && bytes != format!("\x1b[1;{rows}r").as_bytes(),
            _ => {}
        }
        // Colours and queries do not touch the cursor.
        if "mnct".contains(action) { self.term_parser.advance(&mut self.term, bytes) } else { self.execute(bytes) }
    }

    /// Erasing the screen scrolls its text off the top, a row and a frame at a time.
    fn scroll_text_away(&mut self) {
        let is_used = |row: &usize| !row::text(&self.term.grid()[Line(*row as i32)][..]).trim().is_empty();
        for _ in 0..=(0..self.term.screen_lines()).rfind(is_used).unwrap_or(0) {
            self.renderer.paint(&self.term);
            self.term.scroll_up(1);
            self.renderer.invalidate_scroll();
        }
        self.renderer.invalidate_all();
    }

    fn set_mode(&mut self, mode: u16, on: bool, bytes: &[u8]) {
        match mode {
            12 => self.cursor_is_on = !on,
            1049 if on != self.term.mode().contains(TermMode::ALT_SCREEN) => {
                self.cursor_is_on = false;
                self.renderer.invalidate_all();
            }
            _ => {}
        }
        if matches!(mode, 12 | 25) { self.execute(bytes) } else { self.term_parser.advance(&mut self.term, bytes) }
    }

    /// Carries out something that redraws the cursor.
    fn execute(&mut self, bytes: &[u8]) {
        self.term_parser.advance(&mut self.term, bytes);
        if self.cursor_is_on {
            self.renderer.invalidate_cursor();
        }
    }

    fn cursor(&self) -> (usize, usize) {
        let point = self.term.grid().cursor.point;
        (point.line.0 as usize, point.column.0)
    }
}

fn is_title(osc: &[u8]) -> bool {
    matches!(osc, [_, _, b'0'..=b'2', b';', ..])
}

enum Token {
    Print(char),
    Control(u8),
    Escape(u8),
    Osc,
    Csi { prefix: Option<u8>, action: char, first: u16 },
}

struct NextToken(Option<Token>);

impl Perform for NextToken {
    fn print(&mut self, character: char) {
        self.0 = Some(Token::Print(character));
    }

    fn execute(&mut self, byte: u8) {
        self.0 = Some(Token::Control(byte));
    }

    fn esc_dispatch(&mut self, _intermediates: &[u8], _ignore: bool, byte: u8) {
        self.0 = Some(Token::Escape(byte));
    }

    fn osc_dispatch(&mut self, _params: &[&[u8]], _bell_terminated: bool) {
        self.0 = Some(Token::Osc);
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _ignore: bool, action: char) {
        let first = params.iter().next().map_or(0, |param| param[0]);
        self.0 = Some(Token::Csi { prefix: intermediates.first().copied(), action, first });
    }
}

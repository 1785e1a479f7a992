//! Plain text that the emulator has not parsed yet. Parsing waits until the screen is read, so text that would have left
//! the scrollback by then, which is most of a flood, is dropped unparsed.

use std::collections::VecDeque;

use alacritty_terminal::vte::ansi::{ClearMode, Handler};
use memchr::{memchr, memchr_iter, memrchr_iter};

use super::ESC;
use super::emulator::{Emulator, Parser};

/// Text is dropped a block at a time; small blocks leave little extra to read.
const BLOCK_BYTES: usize = 16 << 10;

#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    line_feeds: usize,
}

#[derive(Default)]
pub struct UnparsedText {
    blocks: VecDeque<Block>,
    bytes: usize,
    line_feeds: usize,
    /// Text before the first block was dropped.
    dropped_text: bool,
}

impl UnparsedText {
    pub fn push(&mut self, text: &[u8], parser: &mut Parser, emulator: &mut Emulator) {
        if self.blocks.back().is_some_and(|last| last.bytes.len() >= BLOCK_BYTES) {
            self.blocks.push_back(Block::default());
        }
        self.append(text);
        while self.blocks.len() > 2 {
            let full = self.bytes > emulator.scrollback.max_bytes();
            let kept_rows = if full { 0 } else { emulator.scrollback.max_rows };
            // Parsing resumes at a CR in the second block, where the column is known.
            let later_rows = self.line_feeds - self.blocks[0].line_feeds - self.blocks[1].line_feeds;
            if later_rows > kept_rows + 2 * emulator.rows() && memchr(b'\r', &self.blocks[1].bytes).is_some() {
                apply_sgr(&self.pop(), parser, emulator);
                self.dropped_text = true;
            } else if full {
                let block = self.next_block(parser, emulator);
                parser.advance(emulator, &block);
            } else {
                break;
            }
        }
    }

    fn append(&mut self, text: &[u8]) {
        let mut block = self.blocks.pop_back().unwrap_or_default();
        let line_feeds = memchr_iter(b'\n', text).count();
        block.bytes.extend_from_slice(text);
        block.line_feeds += line_feeds;
        self.blocks.push_back(block);
        self.bytes += text.len();
        self.line_feeds += line_feeds;
    }

    pub fn parse_all(&mut self, parser: &mut Parser, emulator: &mut Emulator) {
        while !self.blocks.is_empty() {
            let block = self.next_block(parser, emulator);
            parser.advance(emulator, &block);
        }
    }

    /// Takes the next block. If text before it was dropped, clears the screen, since all of that would have scrolled away.
    fn next_block(&mut self, parser: &mut Parser, emulator: &mut Emulator) -> Vec<u8> {
        let mut block = self.pop();
        if std::mem::take(&mut self.dropped_text) {
            let start = memchr(b'\r', &block).unwrap_or(0);
            apply_sgr(block.drain(..start).as_slice(), parser, emulator);
            emulator.clear_screen(ClearMode::All);
            emulator.clear_screen(ClearMode::Saved);
            emulator.place(0, 0);
        }
        block
    }

    fn pop(&mut self) -> Vec<u8> {
        let block = self.blocks.pop_front().unwrap_or_default();
        self.bytes -= block.bytes.len();
        self.line_feeds -= block.line_feeds;
        block.bytes
    }
}

/// Applies the SGR sequences of dropped text, from its last reset on, so that later text has the right colours.
fn apply_sgr(text: &[u8], parser: &mut Parser, emulator: &mut Emulator) {
    let is_reset = |&at: &usize| matches!(text[at + 2..], [b'm', ..] | [b'0', b'm' | b';', ..]);
    let text = &text[memrchr_iter(ESC, text).find(is_reset).unwrap_or(0)..];
    for at in memchr_iter(ESC, text) {
        let length = text[at..].iter().position(u8::is_ascii_alphabetic).unwrap_or(0);
        if text[at + length] == b'm' {
            parser.advance(emulator, &text[at..=at + length]);
        }
    }
}

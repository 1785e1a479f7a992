//! The latest output. Older text is evicted in chunks whose bounds do not depend on how it was batched.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::{memchr, memchr_iter, memrchr, memrchr_iter};

use super::line::{CLIP_EXTRA_HEAD_BYTES, Line};
use crate::transcript::Lines;

/// Most failed builds fit in this, and are scored line by line.
const MIN_HELD_BYTES: usize = 256 * 1024;
/// The most lines of either end that are scored, which bounds the work and memory of `finish`.
pub const MAX_END_LINES: usize = 8000;
/// Text is taken in pieces of this size, so that only the unfinished line can outgrow its bound.
const PIECE_BYTES: usize = 64 * 1024;
/// Kept before a chunk, for the lines that lead up to an error at its start.
const MARGIN_BYTES: usize = 4096;

/// Searches chunks in bulk. With this kind of match and up to 64 literals, the search uses SIMD.
pub fn search_for<'a>(literals: impl Iterator<Item = &'a &'a str>) -> AhoCorasick {
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(literals).expect("a few literals always build")
}

/// Whole lines: `body`, with some of what surrounds it.
pub struct Chunk<'a> {
    pub text: &'a str,
    pub body: Range<usize>,
    /// Offsets in `text` of the red lines.
    pub red: &'a [usize],
    /// Of the body's first line.
    pub number: u64,
}

impl<'a> Chunk<'a> {
    pub fn body(&self) -> &'a str {
        &self.text[self.body.clone()]
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'a>> {
        self.lines_in(self.body.clone(), self.number)
    }

    /// The number of the line at `start`, counted on from an earlier offset and number, which move there.
    pub fn number_at(&self, start: usize, known: &mut (usize, u64)) -> u64 {
        *known = (start, known.1 + memchr_iter(b'\n', &self.text.as_bytes()[known.0..start]).count() as u64);
        known.1
    }

    pub fn lines_in(&self, bytes: Range<usize>, number: u64) -> impl Iterator<Item = Line<'a>> {
        let mut start = bytes.start;
        self.text[bytes].split_terminator('\n').zip(number..).map(move |(text, number)| {
            let red = self.red.binary_search(&start).is_ok();
            start += text.len() + 1;
            Line::new(number, text, red)
        })
    }
}

pub struct Window {
    text: String,
    red: Vec<usize>,
    /// Where the text that has not been evicted starts, and the number of that line.
    start: usize,
    number: u64,
    /// Where the unfinished line starts.
    open: usize,
    /// What a huge line keeps of each end: more than an answer can show.
    end_bytes: usize,
    pushed_bytes: usize,
}

impl Window {
    pub fn new(budget: usize, first_line: u64) -> Self {
        let end_bytes = (budget / 2 + 2 * CLIP_EXTRA_HEAD_BYTES).max(PIECE_BYTES / 2);
        Self { text: String::new(), red: Vec::new(), start: 0, number: first_line, open: 0, end_bytes, pushed_bytes: 0 }
    }

    pub fn push(&mut self, lines: &Lines, mut on_evict: impl FnMut(&Chunk)) {
        self.pushed_bytes = self.pushed_bytes.saturating_add(lines.text.len());
        let held = self.end_bytes.saturating_mul(3).max(MIN_HELD_BYTES);
        let (mut from, mut red) = (0, &lines.red[..]);
        while from < lines.text.len() {
            let to = lines.text.floor_char_boundary(from + PIECE_BYTES);
            let (here, later) = red.split_at(red.partition_point(|&offset| offset < to));
            self.append(&lines.text[from..to], here.iter().map(|offset| offset.saturating_sub(from)));
            (from, red) = (to, later);
            while (self.open - self.start) / 2 >= held {
                let end = self.line_start(self.start + held);
                self.evict(end, self.line_start(self.start + 2 * held), &mut on_evict);
            }
        }
    }

    /// Ends the last line, if it was left unfinished.
    pub fn close(&mut self) {
        if self.open < self.text.len() {
            self.append("\n", std::iter::empty());
        }
    }

    /// The last `bytes` of the output, or fewer.
    pub fn end(&self, bytes: usize) -> &str {
        &self.text[self.text.ceil_char_boundary(self.text.len().saturating_sub(bytes))..]
    }

    /// All of the output, if it is no longer than `budget`.
    pub fn whole(&self, budget: usize) -> Option<&str> {
        let text = self.text.trim_matches('\n');
        (self.pushed_bytes <= self.text.len() && text.len() <= budget).then_some(text)
    }

    /// Evicts all but the last `MAX_END_LINES` lines, and returns those.
    pub fn last(&mut self, mut on_evict: impl FnMut(&Chunk)) -> Chunk<'_> {
        if let Some(newline) = memrchr_iter(b'\n', &self.text.as_bytes()[self.start..]).nth(MAX_END_LINES) {
            self.evict(self.start + newline + 1, self.open, &mut on_evict);
        }
        Chunk { text: &self.text, body: self.start..self.open, red: &self.red, number: self.number }
    }

    fn append(&mut self, piece: &str, red: impl Iterator<Item = usize>) {
        let (continued, rest) = piece.split_at(memchr(b'\n', piece.as_bytes()).unwrap_or(piece.len()));
        self.text.push_str(continued);
        if !rest.is_empty() {
            self.drop_middle(self.end_bytes);
        } else if (self.text.len() - self.open) / 4 > self.end_bytes {
            // The spare bytes leave the final cut free to fall on any character.
            self.drop_middle(self.end_bytes + 2 * size_of::<char>());
        }
        for offset in red {
            let start = if offset <= continued.len() { self.open } else { self.text.len() + offset - continued.len() };
            if self.red.last().is_none_or(|&last| last < start) {
                self.red.push(start);
            }
        }
        self.text.push_str(rest);
        if !rest.is_empty() {
            self.open = self.line_start(self.text.len());
        }
    }

    fn drop_middle(&mut self, end_bytes: usize) {
        if (self.text.len() - self.open).div_ceil(2) > end_bytes {
            let from = self.text.floor_char_boundary(self.open + end_bytes);
            self.text.drain(from..self.text.ceil_char_boundary(self.text.len() - end_bytes));
        }
    }

    fn line_start(&self, offset: usize) -> usize {
        memrchr(b'\n', &self.text.as_bytes()[..offset]).map_or(0, |newline| newline + 1)
    }

    fn evict(&mut self, end: usize, visible: usize, on_evict: &mut impl FnMut(&Chunk)) {
        on_evict(&Chunk { text: &self.text[..visible], body: self.start..end, red: &self.red, number: self.number });
        let bytes = self.text.as_bytes();
        self.number += memchr_iter(b'\n', &bytes[self.start..end]).count() as u64;
        let margin = end.saturating_sub(MARGIN_BYTES);
        let gone = memchr(b'\n', &bytes[margin..end]).map_or(end, |newline| margin + newline + 1);
        self.text.drain(..gone);
        self.red.drain(..self.red.partition_point(|&offset| offset < gone));
        self.red.iter_mut().for_each(|offset| *offset -= gone);
        (self.start, self.open) = (end - gone, self.open - gone);
    }
}

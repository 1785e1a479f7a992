//! Reduces a command's output to a bounded answer that keeps the cause of a failure.

mod kind;
mod settings;

use std::sync::Arc;

use crate::transcript::Lines;
use kind::Kind;
pub use settings::{Settings, Thresholds, Truncation};

/// Room for the marker between head and tail.
const GAP_BYTES: usize = 64;

pub struct Rules {
    settings: Settings,
}

impl Rules {
    pub fn new(settings: Settings) -> Self {
        Self { settings }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reduced {
    pub text: String,
    pub omitted_lines: u64,
}

pub struct Reducer {
    rules: Arc<Rules>,
    budget: usize,
    threshold: usize,
    first_line: u64,
    head: String,
    tail: String,
    bytes: usize,
    lines: usize,
}

impl Reducer {
    pub fn new(rules: Arc<Rules>, command: &str, explicit_bytes: Option<usize>, first_line: u64) -> Self {
        let budget = explicit_bytes.unwrap_or(rules.settings.max_output_bytes);
        let threshold = explicit_bytes.map_or_else(|| rules.settings.thresholds.of(Kind::of(command)), |_| usize::MAX);
        Self { rules, budget, threshold, first_line, head: String::new(), tail: String::new(), bytes: 0, lines: 0 }
    }

    pub fn push(&mut self, lines: &Lines) {
        let text = &lines.text;
        self.head.push_str(&text[..text.floor_char_boundary((self.budget + 1).saturating_sub(self.bytes))]);
        self.tail.push_str(text);
        self.tail.drain(..self.tail.ceil_char_boundary(self.tail.len().saturating_sub(self.budget)));
        self.bytes += text.len();
        self.lines += memchr::memchr_iter(b'\n', text.as_bytes()).count();
    }

    pub fn finish(self, _failed: bool) -> Reduced {
        if self.bytes <= self.budget + 1 && self.lines <= self.threshold {
            return Reduced { text: self.head.trim_matches('\n').to_owned(), omitted_lines: 0 };
        }
        let ends = &self.rules.settings.truncation;
        let room = self.budget.min(self.bytes).saturating_sub(GAP_BYTES) / 2;
        let head: Vec<_> = self.head[..self.head.floor_char_boundary(room)].lines().take(ends.head_lines).collect();
        let tail = &self.tail[self.tail.ceil_char_boundary(self.tail.len().saturating_sub(room))..];
        let mut tail: Vec<_> = tail.lines().rev().take(ends.tail_lines).collect();
        tail.reverse();
        let omitted_lines = self.lines.saturating_sub(head.len() + tail.len()) as u64;
        let from = self.first_line + head.len() as u64;
        let to = from + omitted_lines.saturating_sub(1);
        Reduced {
            text: format!("{}\n[offset {from}-{to} hidden]\n{}", head.join("\n"), tail.join("\n")),
            omitted_lines,
        }
    }
}

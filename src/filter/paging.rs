//! The first page of content that a command was asked to show. Sampling a file or a diff as if it were a log would
//! leave the model with scattered lines.

use std::sync::LazyLock;

use regex::Regex;

use super::Reduced;
use super::features::Features;
use super::intent::Intent;

/// The lines by which output is judged to be a log or a document.
const SAMPLE_LINES: usize = 50;
/// Room for those lines, however small the budget.
const MIN_KEPT_BYTES: usize = 8000;

/// A time of day or a level, near the start of a line.
static LOG_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^.{0,50}?(\d\d:\d\d:\d\d|(?-u:\b)(TRACE|DEBUG|INFO|WARN|WARNING|ERROR)(?-u:\b)|"level":)"#)
        .expect("the pattern is valid")
});
/// The start of a diff, of indented JSON, or of XML or HTML.
static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:diff -|Index: ).*\n|--- .*\n\+\+\+ |[{\[]\n\s+[\x22{]|<\?xml|(?i:<!doctype))")
        .expect("the pattern is valid")
});

/// Whether output that begins with `start` is content that `command` was asked to show. `exit_code` is `None` while it
/// runs, when its latest lines matter most.
pub fn is_content(command: &str, start: &str, exit_code: Option<i32>) -> bool {
    let intent = Intent::of(command);
    match (exit_code, intent) {
        (Some(0), Intent::Content) => true,
        (Some(0), Intent::ContentOrLog) => !reads_like_a_log(start),
        (Some(0), Intent::Nothing | Intent::Unknown) => DOCUMENT.is_match(start),
        // diff reports that the files differ with this code.
        (Some(1), Intent::Content) => is_diff(start),
        _ => false,
    }
}

fn is_diff(start: &str) -> bool {
    static HUNK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(@@ -\d|\d+(,\d+)?[acd]\d+(,\d+)?$|\*{5} )").expect("the pattern is valid"));
    start.lines().take(SAMPLE_LINES).any(|line| HUNK.is_match(line))
}

/// At least a third of its lines have a time, a level or a word of progress. The rest may be stack traces.
fn reads_like_a_log(start: &str) -> bool {
    let lines: Vec<&str> = start.lines().filter(|line| !line.is_empty()).take(SAMPLE_LINES).collect();
    let is_logged = |line: &&&str| LOG_LINE.is_match(line) || Features::read(line, false).progress;
    lines.iter().filter(is_logged).count() * 3 >= lines.len()
}

/// Keeps the start of the output, and counts its lines.
pub struct FirstPage {
    pub budget: usize,
    text: String,
    lines: u64,
}

impl FirstPage {
    pub fn new(budget: usize) -> Self {
        Self { budget, text: String::new(), lines: 0 }
    }

    pub fn push(&mut self, text: &str) {
        // One byte more than the budget shows whether a line ends there.
        let room = self.budget.saturating_add(1).max(MIN_KEPT_BYTES).saturating_sub(self.text.len());
        self.text.push_str(&text[..text.ceil_char_boundary(room)]);
        self.lines += memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
    }

    pub fn start(&self) -> &str {
        self.text.trim_start_matches('\n')
    }

    /// As many whole lines as fit. If not even the first does, its start, and the next page begins with it again.
    pub fn finish(&self, first_line: u64, max_lines: usize) -> Reduced {
        let text = self.start();
        let skipped = (self.text.len() - text.len()) as u64;
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).take(max_lines.max(1));
        let (page, shown) = match ends.take_while(|&end| end <= self.budget).last() {
            Some(end) => {
                let page = text[..end].trim_end_matches('\n');
                (page.to_owned(), skipped + page.split('\n').count() as u64)
            }
            None => {
                let marker = format!(" [offset {} cut]", first_line + skipped);
                let start = &text[..text.floor_char_boundary(self.budget.saturating_sub(marker.len()))];
                let page = start.to_owned() + &marker;
                (page[..page.floor_char_boundary(self.budget)].to_owned(), skipped)
            }
        };
        let omitted_lines = self.lines.saturating_sub(shown);
        Reduced { text: page, omitted_lines, next_offset: (omitted_lines > 0).then_some(first_line + shown) }
    }
}

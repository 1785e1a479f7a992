//! Runs every finder over a text, and merges what they find.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    assignments, escapes, formats,
    known_values::{KnownValue, KnownValues},
    names::Name,
    private_keys, values,
};

/// Keeps a placeholder short, whatever a variable is called.
const MAX_NAME_BYTES: usize = 64;

pub static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[secret:[A-Za-z0-9_.\-]{1,64}\]").expect("the pattern is valid"));

/// Whether more may follow a text.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Complete,
    Unfinished,
}

/// Where a secret is, and the name in its placeholder.
#[derive(Clone, Debug)]
pub struct Span {
    pub range: Range<usize>,
    pub name: String,
}

impl Span {
    pub fn new(range: Range<usize>, name: &str) -> Self {
        let allowed = |c: char| if c.is_ascii_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' };
        Self { range, name: name.chars().map(allowed).take(MAX_NAME_BYTES).collect() }
    }
}

#[derive(Clone)]
pub struct Detector {
    pub known: KnownValues,
    patterns: Vec<Regex>,
}

impl Detector {
    pub fn new(patterns: Vec<Regex>) -> Self {
        Self { known: KnownValues::default(), patterns }
    }

    /// The spans are in order and apart. None holds a line end or part of a placeholder, so masking twice adds nothing.
    pub fn find(&self, text: &str, ending: Ending) -> Vec<Span> {
        let stripped = escapes::strip(text);
        let text = &*stripped.text;
        let mut pieces = Vec::new();
        for mut span in merge(self.find_overlapping(text, ending)) {
            // A name that is taken from the text may have a secret in it too.
            if !self.find_overlapping(&span.name, Ending::Complete).is_empty() {
                span.name = "value".into();
            }
            let ranges = maskable_parts(text, span.range).into_iter().map(|range| stripped.original(range));
            pieces.extend(ranges.map(|range| Span { range, name: span.name.clone() }));
        }
        pieces
    }

    /// Of spans that start together, the first has the best name.
    fn find_overlapping(&self, text: &str, ending: Ending) -> Vec<Span> {
        let mut spans = Vec::new();
        self.known.find(text, ending, &mut spans);
        assignments::find(text, &mut spans);
        formats::find(text, ending, &mut spans);
        private_keys::find(text, &mut spans);
        let matches = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        spans.extend(matches.filter(|found| !found.is_empty()).map(|found| Span::new(found.range(), "pattern")));
        spans
    }

    /// Its whole value, if its name says so. Otherwise any secret within it, such as the password in a URL.
    pub fn secrets_of_variable(&self, name: &str, value: &str) -> Vec<KnownValue> {
        let mut found = self.secrets_in(value);
        // The shell's own directories, which in PowerShell need not look like paths.
        let kind = Name::of(name).filter(|_| !matches!(name, "PWD" | "OLDPWD"));
        if kind.is_some_and(|kind| values::is_secret(value.trim(), kind, values::Form::Variable)) {
            found.extend(KnownValue::new(name, value));
        }
        found
    }

    /// The secrets that only the text around them gives away. Tokens and keys are found anywhere without being learned.
    pub fn secrets_in(&self, text: &str) -> Vec<KnownValue> {
        let mut spans = Vec::new();
        assignments::find(text, &mut spans);
        spans.into_iter().filter_map(|span| KnownValue::new(&span.name, &text[span.range])).collect()
    }
}

fn merge(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| span.range.start);
    spans.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
        }
        overlaps
    });
    spans
}

/// `range`, less line ends, the indents after them, and placeholders.
fn maskable_parts(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let reach = MAX_NAME_BYTES + "[secret:]".len();
    let near = text.floor_char_boundary(range.start.saturating_sub(reach))..text.ceil_char_boundary(range.end + reach);
    let placeholders = PLACEHOLDER.find_iter(&text[near.clone()]);
    let mut gaps: Vec<_> = placeholders.map(|found| near.start + found.start()..near.start + found.end()).collect();
    gaps.extend(text[range.clone()].match_indices(['\r', '\n']).map(|(at, _)| {
        let at = range.start + at;
        at..at + line_break(&text.as_bytes()[at..range.end]).max(1)
    }));
    gaps.sort_by_key(|gap| gap.start);
    let (mut parts, mut start) = (Vec::new(), range.start);
    for gap in gaps.into_iter().chain(std::iter::once(range.end..range.end)) {
        let end = gap.start.min(range.end);
        parts.extend((start < end).then_some(start..end));
        start = start.max(gap.end);
    }
    parts
}

/// The length of the line end that `text` starts with, if any, with the margin after it: a program that wraps a long
/// value itself, as PowerShell does in lists and errors, indents the rest.
pub fn line_break(text: &[u8]) -> usize {
    match text {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => {
            let spaces = |text: &[u8]| text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let indent = spaces(rest);
            let bar = if rest[indent..].starts_with(b"| ") { 1 + spaces(&rest[indent + 1..]) } else { 0 };
            text.len() - rest.len() + indent + bar
        }
        _ => 0,
    }
}

/// Whether a value stops at `rest` only because it was cut: by an ellipsis, or by the end of unfinished text.
pub fn is_cut_off(rest: &[u8], ending: Ending) -> bool {
    rest.starts_with("…".as_bytes())
        || rest.starts_with(b"...")
        || (ending == Ending::Unfinished && rest.trim_ascii_start().is_empty() && !rest.starts_with(b" "))
}

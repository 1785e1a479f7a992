//! Finds the values that are known to be secret, wherever they show.

use std::collections::{BTreeMap, VecDeque};

use aho_corasick::{AhoCorasick, MatchKind};

use super::detector::{Ending, Span, is_cut_off, line_break};

/// A shorter value would also turn up by chance, in text that has nothing to do with it.
const MIN_VALUE_BYTES: usize = 8;
/// Room for a private key. Whatever is longer is a document, in which the other finders look.
const MAX_VALUE_BYTES: usize = 8 << 10;
/// Far more than any environment has. Past it, the oldest are forgotten.
const MAX_VALUES: usize = 1000;
/// The search looks for this much of each end. Wherever a line break splits a value, one end stays whole.
const END_BYTES: usize = MIN_VALUE_BYTES / 2;
/// This much of a value is masked even without the rest, as when its start has scrolled off the screen.
const MIN_PART_BYTES: usize = 20;

#[derive(Clone, PartialEq)]
pub struct KnownValue {
    name: String,
    /// Without line ends and the margins after them, which the search passes over.
    value: Vec<u8>,
}

impl KnownValue {
    pub fn new(name: &str, value: &str) -> Option<Self> {
        let value: Vec<u8> = value.trim().lines().flat_map(|line| line.trim_start().bytes()).collect();
        (MIN_VALUE_BYTES..=MAX_VALUE_BYTES).contains(&value.len()).then(|| Self { name: name.to_owned(), value })
    }
}

#[derive(Clone, Default)]
pub struct KnownValues {
    values: VecDeque<KnownValue>,
    ends: Option<AhoCorasick>,
    /// For each pattern of `ends`, the indices of the values that start or end with it.
    values_by_end: Vec<Vec<usize>>,
}

impl KnownValues {
    pub fn contains(&self, wanted: &KnownValue) -> bool {
        self.values.iter().any(|known| known.value == wanted.value)
    }

    pub fn add(&mut self, values: Vec<KnownValue>) {
        for value in values {
            if !self.contains(&value) {
                self.values.push_back(value);
            }
        }
        self.values.drain(..self.values.len().saturating_sub(MAX_VALUES));
        let mut ends: BTreeMap<&[u8], Vec<usize>> = BTreeMap::new();
        for (index, KnownValue { value, .. }) in self.values.iter().enumerate() {
            for end in [&value[..END_BYTES], &value[value.len() - END_BYTES..]] {
                ends.entry(end).or_default().push(index);
            }
        }
        let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(ends.keys());
        self.ends = Some(searcher.expect("so few short patterns always build"));
        self.values_by_end = ends.into_values().collect();
    }

    pub fn find(&self, text: &str, ending: Ending, spans: &mut Vec<Span>) {
        let Some(ends) = &self.ends else { return };
        let (bytes, mut from) = (text.as_bytes(), 0);
        while let Some(found) = ends.find(&bytes[from..]) {
            let (start, end) = (from + found.start(), from + found.end());
            for KnownValue { name, value } in self.values_by_end[found.pattern()].iter().map(|&at| &self.values[at]) {
                let (matched, length) = match_forwards(value, &bytes[start..]);
                let rest = &bytes[start + length..];
                // Three dots also follow ordinary words, which may start as a secret does.
                let least = if rest.starts_with(b"...") { MIN_VALUE_BYTES } else { END_BYTES };
                let is_part = matched >= MIN_PART_BYTES || (matched >= least && is_cut_off(rest, ending));
                if matched == value.len() || is_part {
                    spans.push(Span::new(start..text.floor_char_boundary(start + length), name));
                }
                let (matched, length) = match_backwards(value, &bytes[..end]);
                if matched >= value.len().min(MIN_PART_BYTES) {
                    spans.push(Span::new(text.ceil_char_boundary(end - length)..end, name));
                }
            }
            from = start + 1;
        }
    }
}

/// How much of the start of `value` is at the start of `text`, and how much of `text` that takes.
fn match_forwards(value: &[u8], text: &[u8]) -> (usize, usize) {
    let mut length = 0;
    for (matched, byte) in value.iter().enumerate() {
        let at = length + line_break(&text[length..]);
        if text.get(at) != Some(byte) {
            return (matched, length);
        }
        length = at + 1;
    }
    (value.len(), length)
}

/// The same for the ends of both.
fn match_backwards(value: &[u8], text: &[u8]) -> (usize, usize) {
    /// A wider margin than any terminal has is no margin.
    const MAX_MARGIN_BYTES: usize = 500;
    let mut start = text.len();
    for (matched, byte) in value.iter().rev().enumerate() {
        let mut before = &text[..start];
        if before.last() != Some(byte) {
            let margin = before.iter().rev().take(MAX_MARGIN_BYTES).take_while(|byte| b" \t|".contains(byte)).count();
            if let Some(line) = before[..start - margin].strip_suffix(b"\n") {
                before = line.strip_suffix(b"\r").unwrap_or(line);
            }
        }
        if before.last() != Some(byte) {
            return (matched, text.len() - start);
        }
        start = before.len() - 1;
    }
    (value.len(), text.len() - start)
}

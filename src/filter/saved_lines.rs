//! What is saved of the text evicted from the window: its head, its likeliest errors and its last table header.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::{memchr, memrchr, memrchr_iter};

use super::Rules;
use super::features::{ERROR_LITERALS, Features, underlines_columns};
use super::line::{Line, MAX_REPEAT_BYTES};
use super::repeats::{Counts, FeatureCache, RepeatRuns, novelty};
use super::window::{Chunk, MAX_END_LINES, search_for};

/// Far more errors than an answer has room for, in under 1 MB.
const MAX_EXCERPTS: usize = 128;
const MAX_EXCERPT_BYTES: usize = 6000;
/// Enough for what leads up to an error, and for a stack trace after it.
const LINES_BEFORE: usize = 12;
const LINES_AFTER: usize = 100;
/// A tenth of an excerpt, so that a long neighbour cannot crowd out the error.
const MAX_NEIGHBOUR_BYTES: usize = 600;

/// Finds lines that may be errors and, by their dashes, table headers.
static HIT_LITERALS: LazyLock<AhoCorasick> = LazyLock::new(|| search_for(ERROR_LITERALS.iter().chain(&["---"])));

struct Hit<'a> {
    start: usize,
    text: &'a str,
    red: bool,
    matches_pattern: bool,
}

struct Excerpt {
    rank: f32,
    lines: Vec<Line<'static>>,
}

#[derive(Default)]
pub struct SavedLines {
    head: Vec<Line<'static>>,
    head_bytes: usize,
    /// Best first.
    excerpts: Vec<Excerpt>,
    table_header: Vec<Line<'static>>,
    runs: RepeatRuns,
    feature_cache: FeatureCache,
    pub templates: Counts,
    wordings: Counts,
}

impl SavedLines {
    pub fn read(&mut self, chunk: &Chunk, rules: &Rules, budget: usize) {
        let head_lines = rules.settings.truncation.head_lines.clamp(LINES_AFTER, MAX_END_LINES);
        for line in chunk.lines().take(head_lines - self.head.len()) {
            if self.head_bytes > budget {
                break;
            }
            self.head_bytes += line.text.len();
            self.head.push(line.to_owned_clipped(budget));
        }
        self.runs.read(chunk);
        let mut counted = (chunk.body.start, chunk.number);
        for Hit { start, text, red, matches_pattern } in hits(chunk, rules.error_patterns()) {
            if underlines_columns(text) {
                self.table_header = surroundings(chunk, start, chunk.number_at(start, &mut counted), 1, 0);
                continue;
            }
            let features = self.feature_cache.features(text, red, || rules.features(text, red));
            // The cache ignores digits, but one of `error_patterns` may match a single number.
            let features =
                if features.matches_pattern == matches_pattern { features } else { rules.features(text, red) };
            if let Some(rank) = self.rank(&features)
                && self.excerpts.get(MAX_EXCERPTS - 1).is_none_or(|worst| worst.rank < rank)
            {
                self.excerpts.truncate(MAX_EXCERPTS - 1);
                let lines = surroundings(chunk, start, chunk.number_at(start, &mut counted), LINES_BEFORE, LINES_AFTER);
                self.excerpts
                    .insert(self.excerpts.partition_point(|better| better.rank >= rank), Excerpt { rank, lines });
            }
        }
    }

    /// Each similar line ranks below the one before, so no number of them displaces a different error.
    fn rank(&mut self, features: &Features) -> Option<f32> {
        let strengths =
            [(features.matches_pattern, 16.0), (features.test_failed, 8.0), (features.error, 4.0), (features.red, 2.0)];
        let strength = strengths.into_iter().chain([(features.mentions_failure, 1.0)]).find(|(shown, _)| *shown)?.1;
        Some(strength * novelty(self.templates.add(features.template), self.wordings.add(features.wording)))
    }

    /// The saved lines, `more` that were saved elsewhere, and then those of `last`, in order, each run of one line folded into its first.
    pub fn join<'a>(&'a self, more: impl Iterator<Item = &'a Line<'static>>, last: &Chunk<'a>) -> Vec<Line<'a>> {
        let excerpts = self.excerpts.iter().flat_map(|excerpt| &excerpt.lines);
        let mut saved: Vec<_> = self.head.iter().chain(&self.table_header).chain(excerpts).chain(more).collect();
        saved.retain(|line| line.number < last.number);
        saved.sort_by_key(|line| (line.number, std::cmp::Reverse(line.text.len())));
        let mut lines: Vec<Line> = Vec::new();
        for mut line in saved.into_iter().map(|line| Line::new(line.number, &line.text, line.red)).chain(last.lines()) {
            line.repeats = self.runs.end_of(line.number).map_or(0, |end| end - line.end());
            match lines.last_mut() {
                Some(previous) if line.number < previous.end() => {}
                Some(previous)
                    if line.number == previous.end()
                        && line.text == previous.text
                        && line.text.len() <= MAX_REPEAT_BYTES =>
                {
                    previous.repeats += 1 + line.repeats;
                }
                _ => lines.push(line),
            }
        }
        lines
    }
}

/// The body's lines that are red or hold an error literal, in order. Other lines are never looked at one by one.
fn hits<'a>(chunk: &Chunk<'a>, patterns: Option<&AhoCorasick>) -> impl Iterator<Item = Hit<'a>> {
    let text = &chunk.text[..chunk.body.end];
    let (bytes, mut from) = (text.as_bytes(), chunk.body.start);
    let next_literal = move |from| HIT_LITERALS.find(&bytes[from..]).map_or(bytes.len(), |found| from + found.start());
    let next_pattern = move |from| patterns?.find(&bytes[from..]).map(|found| from + found.start());
    let mut reds = chunk.red.iter().copied().skip_while(move |&start| start < from).peekable();
    let (mut literal, mut pattern_at) = (next_literal(from), next_pattern(from));
    std::iter::from_fn(move || {
        let hit = [reds.peek().copied(), pattern_at].into_iter().flatten().fold(literal, usize::min);
        let end = hit + memchr(b'\n', &bytes[hit..])?;
        let start = memrchr(b'\n', &bytes[from..hit]).map_or(from, |newline| from + newline + 1);
        let (red, matches_pattern) = (reds.next_if(|&at| at <= end).is_some(), pattern_at.is_some_and(|at| at <= end));
        from = end + 1;
        if literal < from {
            literal = next_literal(from);
        }
        if matches_pattern {
            pattern_at = next_pattern(from);
        }
        Some(Hit { start, text: &text[start..end], red, matches_pattern })
    })
}

/// The line that starts at `start`, with up to so many lines before and after it.
fn surroundings(chunk: &Chunk, start: usize, number: u64, before: usize, after: usize) -> Vec<Line<'static>> {
    let earlier = &chunk.text.as_bytes()[..start];
    let starts = memrchr_iter(b'\n', earlier).map(|newline| newline + 1).chain([0]).take(before + 1).enumerate();
    let near = |&(back, from): &(usize, usize)| back <= 1 || start - from <= MAX_EXCERPT_BYTES / 3;
    let (before, from) = starts.take_while(near).last().unwrap_or((0, start));
    let mut bytes = 0;
    let lines = chunk.lines_in(from..chunk.text.len(), number - before as u64).take(before + 1 + after);
    lines
        .map(|line| {
            line.to_owned_clipped(if line.number == number { MAX_EXCERPT_BYTES / 3 } else { MAX_NEIGHBOUR_BYTES })
        })
        .take_while(|line| {
            bytes += line.text.len();
            bytes <= MAX_EXCERPT_BYTES
        })
        .collect()
}

//! What is saved of the text that leaves the window: its head, its likeliest errors and its last table header.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::{memchr, memchr_iter, memrchr, memrchr_iter};
use regex::bytes::Regex;

use super::Rules;
use super::line::{Line, MAX_REPEAT_BYTES};
use super::repeats::{Counts, Runs};
use super::signs::{ALARM_LITERALS, Signs, underlines_columns};
use super::window::{MAX_END_LINES, Stretch};

/// Far more errors than an answer has room for, in under 1 MB.
const MAX_EXCERPTS: usize = 128;
const MAX_EXCERPT_BYTES: usize = 6000;
/// Enough for what leads up to an error, and for a stack trace after it.
const LINES_BEFORE: usize = 12;
const LINES_AFTER: usize = 60;
/// A tenth of an excerpt, so that a long neighbour cannot crowd out the error.
const MAX_NEIGHBOUR_BYTES: usize = 600;

/// An alternation of literals, which `regex` searches with SIMD. The dashes find table headers.
static CANDIDATES: LazyLock<Regex> = LazyLock::new(|| {
    let literals: Vec<String> = ALARM_LITERALS.iter().chain(&["---"]).map(|literal| regex::escape(literal)).collect();
    Regex::new(&literals.join("|")).expect("escaped literals are a valid pattern")
});

struct Excerpt {
    rank: f32,
    lines: Vec<Line<'static>>,
}

#[derive(Default)]
pub struct Archive {
    head: Vec<Line<'static>>,
    head_bytes: usize,
    /// Best first.
    excerpts: Vec<Excerpt>,
    table_header: Vec<Line<'static>>,
    runs: Runs,
    pub shapes: Counts,
    families: Counts,
}

impl Archive {
    pub fn read(&mut self, stretch: &Stretch, rules: &Rules, budget: usize) {
        let head_lines = rules.settings.truncation.head_lines.clamp(LINES_AFTER, MAX_END_LINES);
        for line in stretch.lines().take(head_lines - self.head.len()) {
            if self.head_bytes > budget {
                break;
            }
            self.head_bytes += line.text.len();
            self.head.push(line.keep(budget));
        }
        self.runs.read(stretch);
        let bytes = stretch.text.as_bytes();
        let (mut counted, mut number) = (stretch.body.start, stretch.number);
        for start in candidates(stretch, rules.owners_patterns()) {
            number += memchr_iter(b'\n', &bytes[counted..start]).count() as u64;
            counted = start;
            let text = &stretch.text[start..start + memchr(b'\n', &bytes[start..]).unwrap_or(0)];
            if underlines_columns(text) {
                self.table_header = surroundings(stretch, start, number, 1, 0);
            } else if let Some(rank) = self.rank(&rules.signs(text, stretch.red.binary_search(&start).is_ok())) {
                let place = self.excerpts.partition_point(|excerpt| excerpt.rank >= rank);
                if place < MAX_EXCERPTS {
                    self.excerpts.truncate(MAX_EXCERPTS - 1);
                    let lines = surroundings(stretch, start, number, LINES_BEFORE, LINES_AFTER);
                    self.excerpts.insert(place, Excerpt { rank, lines });
                }
            }
        }
    }

    /// Each look-alike ranks below the one before, so no number of them displaces a different error.
    fn rank(&mut self, signs: &Signs) -> Option<f32> {
        let strengths = [(signs.owners, 16.0), (signs.verdict, 8.0), (signs.alarm, 4.0), (signs.red, 2.0)];
        let strength = strengths.into_iter().chain([(signs.complaint, 1.0)]).find(|(shown, _)| *shown)?.1;
        Some(strength * novelty(self.shapes.add(signs.shape), self.families.add(signs.family)))
    }

    /// The saved lines and then those of `last`, in order, each run of one line folded into its first.
    pub fn join<'a>(&'a self, last: &Stretch<'a>) -> Vec<Line<'a>> {
        let excerpts = self.excerpts.iter().flat_map(|excerpt| &excerpt.lines);
        let mut saved: Vec<_> = self.head.iter().chain(&self.table_header).chain(excerpts).collect();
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

/// How much a line still says, as the nth of its shape and of its family: 1 for the first of both.
pub fn novelty(nth_of_shape: u64, nth_of_family: u64) -> f32 {
    let nth = (nth_of_shape as f32).max(nth_of_family as f32 / 8.0);
    1.0 / (nth * nth)
}

/// The starts of the body's lines that are red or hold a telling literal, in order.
fn candidates(stretch: &Stretch, owners: Option<&AhoCorasick>) -> Vec<usize> {
    let bytes = &stretch.text.as_bytes()[..stretch.body.end];
    let line_start = |offset| memrchr(b'\n', &bytes[..offset]).map_or(0, |newline| newline + 1);
    let red = stretch.red.iter().filter(|&offset| stretch.body.contains(offset));
    let mut starts: Vec<usize> = red.map(|&offset| line_start(offset)).collect();
    let mut search = |find: &dyn Fn(&[u8]) -> Option<usize>| {
        let mut from = stretch.body.start;
        while let Some(found) = find(&bytes[from..]).map(|offset| from + offset) {
            starts.push(line_start(found));
            from = memchr(b'\n', &bytes[found..]).map_or(bytes.len(), |newline| found + newline + 1);
        }
    };
    search(&|rest| CANDIDATES.find(rest).map(|found| found.start()));
    if let Some(owners) = owners {
        search(&|rest| owners.find(rest).map(|found| found.start()));
    }
    starts.sort();
    starts.dedup();
    starts
}

/// The line that starts at `start`, with up to so many lines before and after it.
fn surroundings(stretch: &Stretch, start: usize, number: u64, before: usize, after: usize) -> Vec<Line<'static>> {
    let earlier = &stretch.text.as_bytes()[..start];
    let starts = memrchr_iter(b'\n', earlier).map(|newline| newline + 1).chain([0]).take(before + 1).enumerate();
    let near = |&(back, from): &(usize, usize)| back <= 1 || start - from <= MAX_EXCERPT_BYTES / 3;
    let (before, from) = starts.take_while(near).last().unwrap_or((0, start));
    let mut bytes = 0;
    let lines = stretch.lines_in(from..stretch.text.len(), number - before as u64).take(before + 1 + after);
    lines
        .map(|line| line.keep(if line.number == number { MAX_EXCERPT_BYTES / 3 } else { MAX_NEIGHBOUR_BYTES }))
        .take_while(|line| {
            bytes += line.text.len();
            bytes <= MAX_EXCERPT_BYTES
        })
        .collect()
}

//! The reducer for any output: its two ends, and the lines between with the highest scores.

use std::fmt::Write;
use std::ops::Range;

use super::features::{Features, underlines_columns};
use super::line::{Line, MIN_CLIP_BYTES, gap_marker};
use super::pick::{Item, pick};
use super::repeats::Counts;
use super::score::{self, AFTER_FAILURE, WITHOUT_FAILURE};
use super::{Rules, Truncation};

/// The lowest score per byte that is shown, relative to the best line's score. Below it, the budget is left unspent.
const PRICE_AFTER_FAILURE: f32 = 2e-5;
const PRICE_WITHOUT_FAILURE: f32 = 3e-4;
/// The head and the tail outrank errors up to the budget divided by these. Past that, errors outrank them.
const HEAD_DIVISOR: usize = 64;
const TAIL_DIVISOR: usize = 32;
/// When not all lines fit, one may take the budget divided by this. After a failure, lines other than errors get less.
const LONG_LINE_DIVISOR: usize = 8;
const SHORT_LINE_DIVISOR: usize = 20;
/// From this many, errors that differ only in numbers get a count.
const MIN_SIMILAR_ERRORS: u64 = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// The command failed, and these lines should say why.
    Cause,
    /// The ends, and any errors.
    Overview,
    /// Errors only.
    Errors,
}

/// Text that ends with `\n`, unless it is empty.
#[derive(Default)]
pub struct Rendered {
    pub text: String,
    pub shown_lines: u64,
}

/// The lines that may be shown, in order, with the features of each.
#[derive(Clone)]
pub struct Candidates<'a> {
    pub lines: &'a [Line<'a>],
    pub features: &'a [Features],
    /// The numbers of all the lines that the answer stands for.
    pub span: Range<u64>,
    /// How many errors of each template the whole output has.
    pub templates: &'a Counts,
}

impl Candidates<'_> {
    pub fn part(&self, span: Range<u64>) -> Self {
        let index = |number| self.lines.partition_point(|line| line.number < number);
        let range = index(span.start)..index(span.end);
        let end = self.lines[range.clone()].last().map_or(span.end, |line| line.end().max(span.end));
        Self { lines: &self.lines[range.clone()], features: &self.features[range], span: span.start..end, ..*self }
    }

    pub fn has_error(&self) -> bool {
        self.features.iter().any(|features| features.error || features.red)
    }

    /// `reasons` are the ascending numbers of lines known to explain the failure.
    pub fn reduce(&self, rules: &Rules, goal: Goal, budget: usize, reasons: &[u64]) -> Rendered {
        let Some(last) = self.lines.last() else { return Rendered::default() };
        let searching = goal == Goal::Cause && rules.settings.auto_send_errors;
        let (heuristics, price) = match searching {
            true => (AFTER_FAILURE, PRICE_AFTER_FAILURE),
            false => (WITHOUT_FAILURE, PRICE_WITHOUT_FAILURE),
        };
        let scores = score::of_lines(self.lines, self.features, reasons, heuristics);
        let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);

        let gap_bytes = gap_marker(&(self.span.end..self.span.end + 2)).len();
        let room = budget.saturating_sub(if last.end() < self.span.end { gap_bytes } else { 0 });
        let clips = self.clips(room, gap_bytes, searching);
        let mut counted = Counts::default();
        let rendered_parts: Vec<Rendered> =
            (0..self.lines.len()).map(|index| self.show(index, clips, &mut counted)).collect();
        let mut items: Vec<Item> = (0..self.lines.len())
            .map(|index| Item {
                score: scores[index] / best,
                bytes: rendered_parts[index].text.len(),
                after_gap: self.lines[index].number
                    > index.checked_sub(1).map_or(self.span.start, |i| self.lines[i].end()),
            })
            .collect();
        if goal != Goal::Errors {
            self.boost_ends(&mut items, &rules.settings.truncation, room, price);
        }

        let mut whole = Rendered::default();
        let mut next = self.span.start;
        let shown = pick(&items, room, gap_bytes, price);
        for ((line, rendered), _) in self.lines.iter().zip(rendered_parts).zip(shown).filter(|(_, shown)| *shown) {
            whole.hide(next..line.number);
            whole.append(rendered);
            next = line.end();
        }
        whole.hide(next..self.span.end);
        whole
    }

    /// The most bytes of an ordinary line and of an error: what lets every line fit, or else a fraction of the budget.
    fn clips(&self, budget: usize, gap_bytes: usize, searching: bool) -> (usize, usize) {
        let mut lengths: Vec<usize> = self.lines.iter().map(|line| line.text.len() + 1).collect();
        lengths.sort_unstable();
        let (mut room, mut fair) = (budget.saturating_sub(2 * gap_bytes), 0);
        for (index, &length) in lengths.iter().enumerate() {
            fair = room / (lengths.len() - index);
            if length > fair {
                break;
            }
            room -= length;
        }
        let clip = |fraction| fair.saturating_sub(1).max(budget / fraction).max(MIN_CLIP_BYTES.min(budget / 2));
        (clip(if searching { SHORT_LINE_DIVISOR } else { LONG_LINE_DIVISOR }), clip(LONG_LINE_DIVISOR))
    }

    /// One line as it would be shown, with the count of its repeats or of similar lines.
    fn show(&self, index: usize, (clip, error_clip): (usize, usize), counted: &mut Counts) -> Rendered {
        let (line, features) = (&self.lines[index], &self.features[index]);
        let mut text = line.clipped(if features.error { error_clip } else { clip }).into_owned();
        text.push('\n');
        if line.repeats > 0 {
            let marker = format!("[repeated {} more times]\n", line.repeats);
            if line.repeats == 1 || line.repeats <= (marker.len() / text.len()) as u64 {
                return Rendered { text: text.repeat(line.repeats as usize + 1), shown_lines: line.repeats + 1 };
            }
            text.push_str(&marker);
        } else if features.error
            && self.templates.get(features.template) >= MIN_SIMILAR_ERRORS
            && counted.add(features.template) == 1
        {
            let _ = writeln!(text, "[{} lines like this in all]", self.templates.get(features.template));
        }
        Rendered { text, shown_lines: 1 }
    }

    /// Raises the score of the head, the tail, and the header of a table that the tail is part of.
    fn boost_ends(&self, items: &mut [Item], ends: &Truncation, budget: usize, price: f32) {
        let tail_start = items.len().saturating_sub(ends.tail_lines);
        let mut boost = |indices: &mut dyn Iterator<Item = usize>, priority_bytes: usize| {
            let mut bytes = 0;
            for index in indices {
                // Falling with the distance, so that a tight budget keeps the outermost lines of both ends.
                let nearness = 1.0 + budget as f32 / (budget as f32 + (4 * bytes + 1) as f32);
                let outranks_errors = bytes == 0 || bytes + items[index].bytes <= priority_bytes;
                // Enough to pay for a marker too, however short the line.
                let paid_bytes = items[index].bytes + if bytes == 0 { 2 * MIN_CLIP_BYTES } else { 0 };
                items[index].score += paid_bytes as f32 * nearness * if outranks_errors { 0.02 } else { 2.0 * price };
                bytes += items[index].bytes;
            }
        };
        boost(&mut (0..ends.head_lines.min(self.lines.len())), budget / HEAD_DIVISOR);
        boost(&mut (tail_start..self.lines.len()).rev(), budget / TAIL_DIVISOR);
        let rows = (1..tail_start).rev().take_while(|&index| !self.lines[index].text.is_empty());
        if let Some(rule) = rows.into_iter().find(|&index| underlines_columns(&self.lines[index].text)) {
            boost(&mut (rule - 1..=rule), budget / LONG_LINE_DIVISOR);
        }
    }
}

impl Rendered {
    pub fn append(&mut self, other: Rendered) {
        self.text.push_str(&other.text);
        self.shown_lines += other.shown_lines;
    }

    fn hide(&mut self, lines: Range<u64>) {
        if !lines.is_empty() {
            self.text.push_str(&gap_marker(&lines));
        }
    }
}

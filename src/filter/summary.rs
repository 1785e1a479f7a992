//! The answer for a test run: its counts, each failure, and what went wrong around it.

use std::ops::Range;

use super::Rules;
use super::features::Features;
use super::general::{Candidates, Goal, Rendered};
use super::line::offsets;
use super::runners::{Failure, MAX_DETAILS, Run};

/// Room for the note on failures that do not fit.
const NOTE_BYTES: usize = 64;
/// Less than this holds no line with its markers.
const MIN_PART_BYTES: usize = 100;
/// Less than this holds few failures as they were printed.
const MIN_FULL_BYTES: usize = 3000;
/// Enough of a line's start to recognise it, and less than any clipped line keeps.
const LINE_PREFIX_BYTES: usize = 80;
/// A location, and a reason on the next line.
const MIN_DETAILS: usize = 2;

pub struct Summary<'a> {
    pub runs: &'a [Run],
    pub candidates: &'a Candidates<'a>,
    pub rules: &'a Rules,
    pub failed: bool,
}

impl Summary<'_> {
    /// With a large `explicit_budget`, the caller gets the failures as they were printed, not cut to location and reason.
    pub fn write(&self, budget: usize, explicit_budget: bool) -> Rendered {
        let in_full = explicit_budget && budget > MIN_FULL_BYTES;
        let mut whole = Rendered { text: self.runs.iter().map(|run| run.headline() + "\n").collect(), shown_lines: 0 };
        let room = budget.saturating_sub(whole.text.len());
        let mut failures: Vec<&Failure> = self.runs.iter().flat_map(|run| &run.failures).collect();
        failures.sort_by_key(|failure| failure.lines.start);
        let parts = self.parts_around();
        let unexplained = self.failed && failures.is_empty() && !parts.iter().any(|(part, _)| part.has_error());
        if unexplained || (in_full && !failures.is_empty()) {
            whole.append(self.as_printed(&failures, room));
            return whole;
        }

        let mut left = if failures.is_empty() { room } else { room / 3 };
        let mut around = Rendered::default();
        for (index, (part, goal)) in parts.iter().enumerate() {
            let share = left / (parts.len() - index);
            if share >= MIN_PART_BYTES {
                let rendered = part.reduce(self.rules, *goal, share, &[]);
                left = left.saturating_sub(rendered.text.len());
                around.append(rendered);
            }
        }
        let found = self.runs.iter().map(|run| run.found).sum();
        whole.append(list(&failures, found, room.saturating_sub(around.text.len())));
        whole.append(around);
        whole
    }

    /// The general reducer's answer. If that misses the first failure's reason, it follows that failure in brief.
    fn as_printed(&self, failures: &[&Failure], budget: usize) -> Rendered {
        let details = failures.iter().flat_map(|failure| failure.details.iter().map(|line| line.number));
        let mut reasons: Vec<u64> = details.chain(failures.iter().map(|failure| failure.lines.start)).collect();
        reasons.sort_unstable();
        let printed = self.candidates.reduce(self.rules, Goal::Cause, budget, &reasons);
        let Some(first) = failures.first() else { return printed };
        let error = first.details.iter().rfind(|line| Features::read(&line.text, false).error);
        if error
            .is_none_or(|line| printed.text.contains(&line.text[..line.text.floor_char_boundary(LINE_PREFIX_BYTES)]))
        {
            return printed;
        }
        let mut whole = Rendered { shown_lines: 0, ..describe(first, None, 0) };
        whole.append(self.candidates.reduce(
            self.rules,
            Goal::Cause,
            budget.saturating_sub(whole.text.len()),
            &reasons,
        ));
        whole
    }

    /// What to show of the output outside the runs: errors before or between them, and whatever follows.
    fn parts_around(&self) -> Vec<(Candidates<'_>, Goal)> {
        let mut spans: Vec<Range<u64>> = self.runs.iter().flat_map(|run| run.spans.iter().cloned()).collect();
        spans.sort_by_key(|span| span.start);
        let mut parts = Vec::new();
        let mut next = self.candidates.span.start;
        for span in spans {
            let part = self.candidates.part(next..span.start.max(next));
            if part.has_error() {
                parts.push((part, Goal::Errors));
            }
            next = next.max(span.end);
        }
        let rest = self.candidates.part(next..self.candidates.span.end.max(next));
        if rest.lines.iter().any(|line| !line.text.is_empty()) {
            let goal = if self.failed && rest.has_error() { Goal::Cause } else { Goal::Overview };
            parts.push((rest, goal));
        }
        parts
    }
}

/// Every failure in as much detail as fits; failing that, the first ones in the least. The very first stays whole.
fn list(failures: &[&Failure], found: u64, budget: usize) -> Rendered {
    let room = budget.saturating_sub(NOTE_BYTES);
    let first = failures.first().map(|first| describe(first, None, MAX_DETAILS));
    let first_is_short = first.is_some_and(|first| first.text.len() <= room / 2);
    let describe_all = |depth| -> Vec<Rendered> {
        let earlier = |index: usize| index.checked_sub(1).map(|before| failures[before]);
        let depth = |index| if index == 0 && first_is_short { MAX_DETAILS } else { depth };
        failures.iter().enumerate().map(|(index, failure)| describe(failure, earlier(index), depth(index))).collect()
    };
    let fits = |rendered_parts: &Vec<Rendered>| {
        rendered_parts.iter().map(|rendered| rendered.text.len()).sum::<usize>() <= room
    };
    let depths = [MAX_DETAILS, MAX_DETAILS / 2, MAX_DETAILS / 4, MAX_DETAILS / 8];
    let rendered_parts = depths.into_iter().map(describe_all).find(fits).unwrap_or_else(|| describe_all(MIN_DETAILS));
    let mut whole = Rendered::default();
    let mut listed = 0;
    for rendered in rendered_parts {
        if whole.text.len() + rendered.text.len() > room {
            break;
        }
        whole.append(rendered);
        listed += 1;
    }
    if found > listed as u64 {
        let from = failures.get(listed).map(|next| next.lines.start).or(failures.last().map(|last| last.lines.end));
        whole.text += &format!("[{} more failed, from offset {}]\n", found - listed as u64, from.unwrap_or(0));
    }
    whole
}

/// The failure's name and its first `depth` lines, with its location and its reason wherever they are.
fn describe(failure: &Failure, earlier: Option<&Failure>, depth: usize) -> Rendered {
    let mut text = format!("FAILED {} [{}]\n", failure.name, offsets(&failure.lines));
    let same_as =
        |other: &Failure| failure.details.iter().map(|line| &line.text).eq(other.details.iter().map(|line| &line.text));
    if !failure.details.is_empty() && earlier.is_some_and(same_as) {
        return Rendered { text: text + "[as above]\n", shown_lines: 0 };
    }
    let features: Vec<Features> = failure.details.iter().map(|line| Features::read(&line.text, false)).collect();
    let first = |feature: fn(&Features) -> bool| features.iter().position(feature);
    let last_error = features.iter().rposition(|features| features.error);
    let essential = [
        first(|features| features.location),
        first(|features| features.error),
        first(|features| features.comparison),
        last_error,
    ];
    let mut shown_lines = 0;
    for (_, line) in
        failure.details.iter().enumerate().filter(|(index, _)| *index < depth || essential.contains(&Some(*index)))
    {
        text.extend([&line.text, "\n"]);
        shown_lines += 1;
    }
    Rendered { text, shown_lines }
}

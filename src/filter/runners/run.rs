//! What a parser has learned of one runner's tests.

use std::ops::Range;

use crate::filter::line::Line;

/// More than an answer can name; with the next two, at most 2 MB.
const MAX_FAILURES: usize = 150;
/// Enough for a reason, a diff and the user's own frames.
pub const MAX_DETAILS: usize = 32;
pub const MAX_DETAIL_BYTES: usize = 400;
/// Of a long failure, the last lines are kept too: Python and others end with the reason.
const LAST_DETAILS: usize = 8;
/// Runs this close, such as the test binaries of one `cargo test`, count as one.
const JOINED_LINES: u64 = 4;
const MAX_SPANS: usize = 64;
/// Frames in the runner and its libraries say nothing about the user's code.
const LIBRARY_FRAMES: [&str; 9] = [
    "node:internal",
    "node:async",
    "node_modules",
    "\\Pester\\",
    "/Pester/",
    "at System.",
    "at Xunit.",
    "at NUnit.",
    "at Microsoft.",
];

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub total: u64,
    pub failed: u64,
    pub passed: u64,
    pub skipped: u64,
    /// Failures outside any test, such as a file that does not load.
    pub errors: u64,
    pub seconds: f64,
}

pub struct Failure {
    pub name: String,
    pub lines: Range<u64>,
    pub details: Vec<Line<'static>>,
}

#[derive(Default)]
pub struct Run {
    pub runner: &'static str,
    /// Of the line being read.
    pub number: u64,
    /// The totals count packages, as the runner did not say how many tests passed.
    pub counts_packages: bool,
    /// One report may stand for several failed tests, as when their setup fails.
    pub shares_reports: bool,
    /// The output has something that a summary would hide.
    pub unreliable: bool,
    pub failures: Vec<Failure>,
    /// How many failures were reported, kept or not.
    pub found: u64,
    /// The lines that the summary stands for.
    pub spans: Vec<Range<u64>>,
    totals: Totals,
    started: Option<u64>,
    describing: bool,
}

impl Run {
    pub fn new(runner: &'static str) -> Self {
        Self { runner, ..Self::default() }
    }

    /// The run has started, by this line at the latest.
    pub fn start(&mut self) {
        self.started.get_or_insert(self.number);
    }

    /// A run starts here. One that is still open never ended: it crashed.
    pub fn start_anew(&mut self) {
        self.unreliable |= self.started.is_some();
        self.start();
    }

    /// The run ends with this line.
    pub fn end(&mut self, totals: Totals) {
        self.unreliable |= totals.failed + totals.passed + totals.skipped != totals.total;
        let sum = &mut self.totals;
        sum.total += totals.total;
        sum.failed += totals.failed;
        sum.passed += totals.passed;
        sum.skipped += totals.skipped;
        sum.errors += totals.errors;
        sum.seconds += totals.seconds;
        self.describing = false;
        let span = self.started.take().unwrap_or(self.number)..self.number + 1;
        let full = self.spans.len() == MAX_SPANS;
        match self.spans.last_mut() {
            Some(last) if full || span.start <= last.end + JOINED_LINES => last.end = span.end,
            _ => self.spans.push(span),
        }
    }

    /// Extends the last run to this line, which the runner printed after its totals.
    pub fn extend(&mut self) {
        if let Some(last) = self.spans.last_mut().filter(|last| self.number <= last.end + JOINED_LINES) {
            last.end = self.number + 1;
        }
    }

    /// A failure's report starts here.
    pub fn fail(&mut self, name: &str) {
        self.found += 1;
        self.describing = self.failures.len() < MAX_FAILURES;
        if self.describing {
            let name = Line::new(self.number, name.trim_ascii(), false).clipped(MAX_DETAIL_BYTES).into_owned();
            self.failures.push(Failure { name, lines: self.number..self.number + 1, details: Vec::new() });
        }
    }

    /// Takes back the open failure, which turned out to stand only for others.
    pub fn retract(&mut self) {
        self.found = self.found.saturating_sub(1);
        if std::mem::take(&mut self.describing) {
            self.failures.pop();
        }
    }

    pub fn open_failure(&mut self) -> Option<&mut Failure> {
        self.failures.last_mut().filter(|_| self.describing)
    }

    pub fn end_failure(&mut self) {
        self.describing = false;
    }

    /// This line is part of the open failure's report, and is shown if `relevant`.
    pub fn detail(&mut self, text: &str, relevant: bool) {
        self.detail_at(self.number, text, relevant);
    }

    pub fn detail_at(&mut self, number: u64, text: &str, relevant: bool) {
        let Some(failure) = self.open_failure().filter(|_| !text.is_empty()) else { return };
        failure.lines = failure.lines.start.min(number)..failure.lines.end.max(number + 1);
        let is_frame = || text.trim_ascii_start().starts_with(['a', '❯']) || text.ends_with(')');
        if relevant && !(is_frame() && LIBRARY_FRAMES.iter().any(|frame| text.contains(frame))) {
            if failure.details.len() == MAX_DETAILS {
                failure.details.remove(MAX_DETAILS - LAST_DETAILS);
            }
            failure.details.push(Line::new(number, text, false).to_owned_clipped(MAX_DETAIL_BYTES));
        }
    }

    /// Whether the run ended, and reported as many failures as it counted.
    pub fn adds_up(&self) -> bool {
        let Totals { failed, errors, .. } = self.totals;
        let least = if self.shares_reports { failed.min(1) } else { failed + errors };
        !self.unreliable && self.started.is_none() && self.found >= least && (self.found == 0 || failed + errors > 0)
    }

    /// `pytest: 42 tests, 3 failed, 39 passed (8.4s)`
    pub fn headline(&self) -> String {
        let Totals { total, failed, passed, skipped, errors, seconds } = self.totals;
        let plural = |count| if count == 1 { "" } else { "s" };
        let unit = if self.counts_packages { "package" } else { "test" };
        let mut text = format!("{}: {total} {unit}{}", self.runner, plural(total));
        let error_label = format!("error{}", plural(errors));
        for (count, label) in [(failed, "failed"), (passed, "passed"), (skipped, "skipped"), (errors, &error_label)] {
            if count > 0 {
                text += &format!(", {count} {label}");
            }
        }
        format!("{text} ({seconds:.1}s)")
    }
}

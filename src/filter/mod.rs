//! Reduces a command's output to a bounded answer that keeps the cause of a failure.
//!
//! Output passes through a `Window`. What leaves it is searched in bulk, and the `Archive` saves the little that may
//! matter. At the end, a test run is summed up by one of the `runners`; anything else goes to the `general` reducer.

mod archive;
mod features;
mod general;
mod kind;
mod line;
mod pick;
mod repeats;
mod runners;
mod score;
mod settings;
mod summary;
#[cfg(test)]
mod tests;
mod window;

use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;

use crate::transcript::Lines;
use archive::Archive;
use features::Features;
use general::{Goal, Offer};
use kind::Kind;
use runners::Runners;
pub use settings::{Settings, Thresholds, Truncation};
use summary::Summary;
use window::Window;

/// The settings, ready for use by every session.
pub struct Rules {
    settings: Settings,
    owners_patterns: OnceLock<Option<AhoCorasick>>,
}

impl Rules {
    pub fn new(settings: Settings) -> Self {
        Self { settings, owners_patterns: OnceLock::new() }
    }

    fn owners_patterns(&self) -> Option<&AhoCorasick> {
        let build = || {
            let patterns: Vec<_> = self.settings.error_patterns.iter().filter(|text| !text.is_empty()).collect();
            (!patterns.is_empty()).then(|| AhoCorasick::builder().ascii_case_insensitive(true).build(patterns).ok())?
        };
        self.owners_patterns.get_or_init(build).as_ref()
    }

    fn signs(&self, line: &str, red: bool) -> Features {
        if !self.settings.auto_send_errors {
            return Features::default();
        }
        let mut signs = Features::read(line, red);
        if self.owners_patterns().is_some_and(|patterns| patterns.is_match(line)) {
            (signs.owners, signs.alarm, signs.shape) = (true, true, !signs.shape);
        }
        signs
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reduced {
    /// No blank line or `\n` at either end.
    pub text: String,
    pub omitted_lines: u64,
}

/// Makes the output of one result.
pub struct Reducer {
    rules: Arc<Rules>,
    kind: Kind,
    explicit_bytes: Option<usize>,
    budget: usize,
    first_line: u64,
    window: Window,
    archive: Archive,
    runners: Runners,
}

impl Reducer {
    /// `first_line` is the offset of the first line that it will get. `explicit_bytes` lifts the line threshold.
    pub fn new(rules: Arc<Rules>, command: &str, explicit_bytes: Option<usize>, first_line: u64) -> Self {
        let budget = explicit_bytes.unwrap_or(rules.settings.max_output_bytes);
        let (kind, window) = (Kind::of(command), Window::new(budget, first_line));
        let (archive, runners) = Default::default();
        Self { rules, kind, explicit_bytes, budget, first_line, window, archive, runners }
    }

    pub fn push(&mut self, lines: &Lines) {
        self.window.push(lines, |stretch| {
            self.archive.read(stretch, &self.rules, self.budget);
            self.runners.read(stretch);
        });
    }

    pub fn finish(mut self, failed: bool) -> Reduced {
        self.window.close();
        let Some(whole) = self.window.whole(self.budget).map(str::to_owned) else { return self.reduce(failed) };
        let lines = memchr::memchr_iter(b'\n', whole.as_bytes()).count() + 1;
        let thresholds = &self.rules.settings.thresholds;
        // A script may hide a test run, which has a threshold of its own.
        let hides_tests = || self.kind == Kind::Generic && lines > thresholds.test && Runners::sum_up(&whole);
        let too_long = self.explicit_bytes.is_none() && (lines > thresholds.of(self.kind) || hides_tests());
        let shorter = too_long.then(|| self.reduce(failed)).filter(|reduced| reduced.text.len() < whole.len());
        shorter.unwrap_or(Reduced { text: whole, omitted_lines: 0 })
    }

    fn reduce(self, failed: bool) -> Reduced {
        let Self { rules, kind, explicit_bytes, budget, first_line, mut window, mut archive, mut runners } = self;
        let last = window.last(|stretch| {
            archive.read(stretch, &rules, budget);
            runners.read(stretch);
        });
        runners.read(&last);
        let mut shapes = std::mem::take(&mut archive.shapes);
        let runs = if matches!(kind, Kind::FileViewing | Kind::LogSearch) { Vec::new() } else { runners.finish() };
        let lines = archive.join(runs.iter().flat_map(|run| &run.failures).flat_map(|failure| &failure.details), &last);
        let mut signs: Vec<Features> = lines.iter().map(|line| rules.signs(&line.text, line.red)).collect();
        features::mark_error_records(&lines, &mut signs);
        for (_, signs) in lines.iter().zip(&signs).filter(|(line, signs)| signs.alarm && line.number >= last.number) {
            shapes.add(signs.shape);
        }
        let end = lines.last().map_or(first_line, |line| line.end());
        let offer = Offer { lines: &lines, signs: &signs, span: first_line..end, shapes: &shapes };

        // The last `\n` is not sent.
        let room = budget.saturating_add(1);
        let passage = match runs.is_empty() {
            true => offer.reduce(&rules, if failed { Goal::Cause } else { Goal::Overview }, room, &[]),
            false => {
                Summary { runs: &runs, offer: &offer, rules: &rules, failed }.write(room, explicit_bytes.is_some())
            }
        };
        let text = passage.text.trim_matches('\n');
        // Only a budget too small for one marker is ever passed.
        let text = text[..text.floor_char_boundary(budget)].trim_end_matches('\n').to_owned();
        Reduced { text, omitted_lines: (end - first_line).saturating_sub(passage.shown_lines) }
    }
}

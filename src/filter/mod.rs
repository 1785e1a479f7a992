//! Reduces a command's output to a bounded answer that keeps the cause of a failure.
//!
//! Output passes through a `Window`. Text evicted from it is searched in bulk, and `SavedLines` keeps the little that may
//! matter. At the end, a test run is summed up by one of the `runners`; a file, a diff or a listing is cut to its
//! first page; anything else goes to the `general` reducer.

mod features;
mod general;
mod intent;
mod kind;
mod line;
mod paging;
mod pick;
#[cfg(any(test, feature = "fuzzing"))]
pub mod properties;
mod repeats;
mod runners;
mod saved_lines;
mod score;
mod settings;
mod summary;
#[cfg(test)]
mod tests;
mod window;

use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;

use crate::{client_limits::json_length, transcript::Lines};
use features::Features;
use general::{Candidates, Goal};
use kind::CommandKind;
use paging::FirstPage;
pub use paging::is_content;
use runners::Runners;
use saved_lines::SavedLines;
pub use settings::{Settings, Thresholds, Truncation};
use summary::Summary;
use window::Window;

/// Output has no control characters but tabs and line ends, so JSON at most doubles it.
const MAX_JSON_GROWTH: usize = 2;

/// The settings, ready for use by every session.
pub struct Rules {
    settings: Settings,
    error_patterns: OnceLock<Option<AhoCorasick>>,
}

impl Rules {
    pub fn new(settings: Settings) -> Self {
        Self { settings, error_patterns: OnceLock::new() }
    }

    fn error_patterns(&self) -> Option<&AhoCorasick> {
        let build = || {
            let patterns: Vec<_> = self.settings.error_patterns.iter().filter(|text| !text.is_empty()).collect();
            (!patterns.is_empty()).then(|| AhoCorasick::builder().ascii_case_insensitive(true).build(patterns).ok())?
        };
        self.error_patterns.get_or_init(build).as_ref()
    }

    fn features(&self, line: &str, red: bool) -> Features {
        if !self.settings.auto_send_errors {
            return Features::default();
        }
        let mut features = Features::read(line, red);
        if self.error_patterns().is_some_and(|patterns| patterns.is_match(line)) {
            (features.matches_pattern, features.error, features.template) = (true, true, !features.template);
        }
        features
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reduced {
    /// No blank line or `\n` at either end.
    pub text: String,
    pub omitted_lines: u64,
    /// If `text` is only the first page: the offset of the line after it.
    pub next_offset: Option<u64>,
}

/// Makes the output of one result.
pub struct Reducer {
    rules: Arc<Rules>,
    command: Arc<str>,
    kind: CommandKind,
    explicit_bytes: Option<usize>,
    budget: usize,
    first_line: u64,
    first_page: FirstPage,
    window: Window,
    saved_lines: SavedLines,
    runners: Runners,
}

impl Reducer {
    /// `first_line` is the offset of the first line that it will get. `explicit_bytes` lifts the line threshold.
    pub fn new(rules: Arc<Rules>, command: &str, explicit_bytes: Option<usize>, first_line: u64) -> Self {
        let budget = explicit_bytes.unwrap_or(rules.settings.max_output_bytes);
        let (kind, window) = (CommandKind::of(command), Window::new(budget, first_line));
        let (saved_lines, runners) = Default::default();
        let (command, first_page) = (command.into(), FirstPage::new(budget));
        Self { rules, command, kind, explicit_bytes, budget, first_line, first_page, window, saved_lines, runners }
    }

    pub fn push(&mut self, lines: &Lines) {
        self.first_page.push(&lines.text);
        self.window.push(lines, |chunk| {
            self.saved_lines.read(chunk, &self.rules, self.budget);
            self.runners.read(chunk);
        });
    }

    /// Lowers a default budget, so that the text takes about `room` at most once it is escaped as JSON.
    pub fn within_json(mut self, room: usize) -> Self {
        let ends = [self.first_page.start(), self.window.end(self.budget)];
        if self.explicit_bytes.is_none() && room / MAX_JSON_GROWTH < self.budget {
            let fitting = |text: &str| room * text.len().max(1) / json_length(text).max(1);
            self.budget = ends.map(fitting).into_iter().fold(self.budget, usize::min);
            self.first_page.budget = self.budget;
        }
        self
    }

    /// `exit_code` is `None` while the command runs.
    pub fn finish(mut self, exit_code: Option<i32>) -> Reduced {
        self.window.close();
        let Some(whole) = self.window.whole(self.budget).map(str::to_owned) else { return self.shorten(exit_code) };
        let lines = memchr::memchr_iter(b'\n', whole.as_bytes()).count() + 1;
        let thresholds = &self.rules.settings.thresholds;
        // A script may hold a test run, which has a threshold of its own.
        let holds_tests =
            || self.kind == CommandKind::Generic && lines > thresholds.test && Runners::has_test_run(&whole);
        let too_long = self.explicit_bytes.is_none() && (lines > thresholds.of(self.kind) || holds_tests());
        let shorter = too_long.then(|| self.shorten(exit_code)).filter(|reduced| reduced.text.len() < whole.len());
        shorter.unwrap_or(Reduced { text: whole, omitted_lines: 0, next_offset: None })
    }

    fn shorten(self, exit_code: Option<i32>) -> Reduced {
        if !is_content(&self.command, self.first_page.start(), exit_code) {
            return self.reduce(exit_code.is_some_and(|code| code != 0));
        }
        let thresholds = &self.rules.settings.thresholds;
        let max_lines = match self.kind {
            _ if self.explicit_bytes.is_some() => usize::MAX,
            // Such as `pytest --help`: their low thresholds are for what can be summed up.
            CommandKind::Test | CommandKind::Install => thresholds.generic,
            kind => thresholds.of(kind),
        };
        self.first_page.finish(self.first_line, max_lines)
    }

    fn reduce(self, failed: bool) -> Reduced {
        let Self { rules, kind, explicit_bytes, budget, first_line, mut window, mut saved_lines, mut runners, .. } =
            self;
        let last = window.last(|chunk| {
            saved_lines.read(chunk, &rules, budget);
            runners.read(chunk);
        });
        runners.read(&last);
        let mut templates = std::mem::take(&mut saved_lines.templates);
        let runs = if matches!(kind, CommandKind::FileViewing | CommandKind::LogSearch) {
            Vec::new()
        } else {
            runners.finish()
        };
        let lines =
            saved_lines.join(runs.iter().flat_map(|run| &run.failures).flat_map(|failure| &failure.details), &last);
        let mut features: Vec<Features> = lines.iter().map(|line| rules.features(&line.text, line.red)).collect();
        features::mark_error_records(&lines, &mut features);
        for (_, features) in
            lines.iter().zip(&features).filter(|(line, features)| features.error && line.number >= last.number)
        {
            templates.add(features.template);
        }
        let end = lines.last().map_or(first_line, |line| line.end());
        let candidates =
            Candidates { lines: &lines, features: &features, span: first_line..end, templates: &templates };

        // The last `\n` is not sent.
        let room = budget.saturating_add(1);
        let rendered = match runs.is_empty() {
            true => candidates.reduce(&rules, if failed { Goal::Cause } else { Goal::Overview }, room, &[]),
            false => Summary { runs: &runs, candidates: &candidates, rules: &rules, failed }
                .write(room, explicit_bytes.is_some()),
        };
        let text = rendered.text.trim_matches('\n');
        // The text exceeds the budget only if that is too small for one marker.
        let text = text[..text.floor_char_boundary(budget)].trim_end_matches('\n').to_owned();
        Reduced { text, omitted_lines: (end - first_line).saturating_sub(rendered.shown_lines), next_offset: None }
    }
}

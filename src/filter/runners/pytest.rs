//! pytest, at any verbosity and `--tb` style.

use super::run::Totals;
use super::{Parser, Run, Runner, count, count_before, seconds};

pub const RUNNER: Runner = Runner {
    name: "pytest",
    triggers: &["session starts", "= FAILURES", "= ERRORS", "short test summ", " passed"],
    parser: || Box::<Pytest>::default(),
};

/// What a test printed is a hint, not the reason.
const MAX_CAPTURED_LINES: usize = 5;

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Other,
    Reports,
    ShortSummary,
}

#[derive(Clone, Copy, Default)]
enum Part {
    #[default]
    Traceback,
    /// `--tb=native`: Python's own layout. Source lines follow their frame.
    Native {
        in_library: bool,
    },
    Captured {
        lines: usize,
    },
}

#[derive(Default)]
struct Pytest {
    section: Section,
    part: Part,
    selected: u64,
    reported: bool,
}

impl Parser for Pytest {
    fn read(&mut self, line: &str, run: &mut Run) {
        let title = title(line, '=');
        if let Some(totals) = totals(title.unwrap_or(line)) {
            run.unreliable |= totals.total + totals.errors < self.selected;
            *self = Self::default();
            return run.end(totals);
        }
        match (title, self.section) {
            (Some("test session starts"), Section::Other) => run.start_anew(),
            (Some("FAILURES" | "ERRORS"), _) => self.enter(Section::Reports, run),
            (Some("short test summary info"), _) => self.enter(Section::ShortSummary, run),
            (Some("warnings summary" | "PASSES" | "XFAILURES" | "XPASSES" | "tests coverage"), _) => {
                self.enter(Section::Other, run);
            }
            // `-x`, Ctrl+C or a collection error: fewer tests ran than were collected.
            _ if line.starts_with("!!!") => {
                self.selected = 0;
                run.unreliable |= !line.contains("stopping after") && !line.contains("during collection");
            }
            (_, Section::Reports) => self.read_report(line, run),
            (_, Section::ShortSummary) if !self.reported => {
                if let Some(name) = line.strip_prefix("FAILED ").or(line.strip_prefix("ERROR ")) {
                    run.fail(name);
                }
            }
            _ if line.starts_with("collect") => {
                let collected = count_before(line, "items").max(count_before(line, "item"));
                self.selected = collected.saturating_sub(count_before(line, "deselected"));
            }
            _ => {}
        }
    }
}

impl Pytest {
    fn enter(&mut self, section: Section, run: &mut Run) {
        self.section = section;
        run.start();
        run.end_failure();
    }

    fn read_report(&mut self, line: &str, run: &mut Run) {
        // A row of `_ _ _` parts two frames.
        if let Some(name) = title(line, '_').filter(|name| name.contains(char::is_alphanumeric)) {
            (self.part, self.reported) = (Part::Traceback, true);
            return run.fail(name);
        }
        if title(line, '-').is_some_and(|title| title.starts_with("Captured")) {
            self.part = Part::Captured { lines: 0 };
            return;
        }
        let relevant = match &mut self.part {
            Part::Traceback if line.starts_with("Traceback (") => {
                self.part = Part::Native { in_library: false };
                false
            }
            Part::Traceback => {
                let location = line.split(':').nth(1).is_some_and(|number| count(number) > 0) && !line.starts_with(' ');
                line.starts_with("E ")
                    || line.starts_with('>')
                    || (location && !is_in_library(line) && !line.contains(" = "))
            }
            Part::Native { in_library } => {
                if !line.starts_with("    ") {
                    *in_library = line.starts_with("  File ") && is_in_library(line);
                }
                !*in_library
            }
            Part::Captured { lines } => {
                *lines += 1;
                *lines <= MAX_CAPTURED_LINES
            }
        };
        run.detail(line, relevant);
    }
}

fn is_in_library(frame: &str) -> bool {
    frame.contains("site-packages") || frame.contains("dist-packages")
}

/// The text of `=== text ===`.
fn title(line: &str, rule: char) -> Option<&str> {
    line.strip_prefix(rule)?.strip_suffix(rule)?.trim_matches(rule).strip_prefix(' ')?.strip_suffix(' ')
}

/// `2 failed, 30 passed, 1 error in 0.09s`
fn totals(line: &str) -> Option<Totals> {
    let past_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if past_number.len() == line.len() || !past_number.starts_with(' ') || !line.ends_with(['s', ')']) {
        return None;
    }
    let (counts, time) = line.rsplit_once(" in ")?;
    let of = |label| count_before(counts, label);
    let (failed, passed, skipped) = (of("failed"), of("passed") + of("xpassed"), of("skipped") + of("xfailed"));
    let (total, errors) = (failed + passed + skipped, of("error") + of("errors"));
    let is_count = |part: &str| count(part) > 0 && part.split(' ').count() <= 3;
    (total + errors > 0 && counts.split(", ").all(is_count)).then(|| Totals {
        total,
        failed,
        passed,
        skipped,
        errors,
        seconds: seconds(time),
    })
}

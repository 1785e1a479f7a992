//! jest's default and verbose reporters.

use super::run::Totals;
use super::{Parser, Run, Runner, count_before, seconds};

pub const RUNNER: Runner =
    Runner { name: "jest", triggers: &["PASS ", "FAIL ", "Test Suites:"], parser: || Box::<Jest>::default() };

#[derive(Default)]
struct Jest {
    file: String,
    totals: Totals,
    counted: bool,
    /// After many files, jest prints every failure a second time.
    recapping: bool,
}

impl Parser for Jest {
    fn read(&mut self, line: &str, run: &mut Run) {
        let text = line.strip_prefix(' ').unwrap_or(line);
        if let Some(file) = text.strip_prefix("FAIL ").or(text.strip_prefix("PASS ")) {
            file.trim_ascii_start().clone_into(&mut self.file);
            run.start();
            run.end_failure();
        } else if let Some(name) = line.strip_prefix("  ● ") {
            match name {
                _ if self.recapping || name == "Console" => run.end_failure(),
                "Test suite failed to run" => {
                    self.totals.errors += 1;
                    run.fail(&self.file);
                }
                _ => run.fail(name),
            }
        } else if line.starts_with("Tests: ") {
            let of = |label| count_before(line, label);
            let (total, failed, passed, skipped) =
                (of("total"), of("failed"), of("passed"), of("skipped") + of("todo"));
            self.totals = Totals { total, failed, passed, skipped, ..self.totals };
            self.counted = true;
        } else if let Some(time) = line.strip_prefix("Time: ").filter(|_| self.counted) {
            run.end(Totals { seconds: seconds(time), ..self.totals });
            *self = Self::default();
        } else if line.starts_with("Ran all test suites") {
            run.extend();
        } else if line.starts_with("    ") || line.is_empty() {
            run.detail(line, !is_source_around(line));
        } else {
            self.recapping |= line == "Summary of all failing tests";
            run.end_failure();
        }
    }
}

/// A line of a code frame, other than the one that jest marks with `>`.
pub fn is_source_around(line: &str) -> bool {
    line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|')
}

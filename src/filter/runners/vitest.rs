//! vitest's default and verbose reporters.

use super::jest::is_source_around;
use super::run::Totals;
use super::{Parser, Run, Runner, count, count_before, seconds};

pub const RUNNER: Runner =
    Runner { name: "vitest", triggers: &[" RUN  v", "⎯ Failed", "Test Files"], parser: || Box::<Vitest>::default() };

#[derive(Default)]
struct Vitest {
    totals: Option<Totals>,
    errors: u64,
    in_reports: bool,
}

impl Parser for Vitest {
    fn read(&mut self, line: &str, run: &mut Run) {
        let text = line.trim_ascii_start();
        if text.starts_with("RUN  v") {
            run.start_anew();
        } else if text.starts_with('⎯') {
            if let Some((_, suites)) = text.split_once("Failed Suites ") {
                self.errors = count(suites);
            }
            self.in_reports |= text.contains(" Failed ");
            run.unreliable |= text.contains("Unhandled");
            run.start();
            run.end_failure();
        } else if let Some(name) = text.strip_prefix("FAIL  ").filter(|_| self.in_reports) {
            run.fail(name);
        // The live status has the same lines, with one space.
        } else if let Some(counts) = text.strip_prefix("Tests  ") {
            let of = |label| count_before(counts, label);
            let total = counts.rsplit_once('(').map_or(0, |(_, total)| count(total));
            let (failed, passed, skipped) = (of("failed"), of("passed") + of("expected"), of("skipped") + of("todo"));
            self.totals = Some(Totals { total, failed, passed, skipped, errors: self.errors, seconds: 0.0 });
        } else if let (Some(time), Some(totals)) = (text.strip_prefix("Duration  "), self.totals) {
            run.end(Totals { seconds: seconds(time), ..totals });
            *self = Self::default();
        } else {
            run.detail(line, !is_source_around(line));
        }
    }
}

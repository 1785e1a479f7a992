//! Pester 5, and the 3.4 that ships with Windows PowerShell.

use super::run::Totals;
use super::{Parser, Run, Runner, count, count_after, seconds};

pub const RUNNER: Runner = Runner {
    name: "Pester",
    triggers: &["Starting discov", "Running tests", "Describing ", "[-] ", "Tests completed"],
    parser: || Box::<Pester>::default(),
};

const STARTS: [&str; 4] = ["Pester v", "Starting discovery in ", "Running tests from ", "Describing "];
const ENDS_OF_A_REPORT: [&str; 5] = ["[+] ", "[!] ", "[?] ", "Context ", "Running tests."];

#[derive(Default)]
struct Pester {
    discovered: Option<u64>,
    errors: u64,
    /// Known from the line before the totals.
    seconds: Option<f64>,
}

impl Parser for Pester {
    fn read(&mut self, line: &str, run: &mut Run) {
        let text = line.trim_ascii_start();
        if let Some(name) = text.strip_prefix("[-] ") {
            // A file that fails to load fails no test; a block whose setup fails takes all of its tests with it.
            self.errors += u64::from(name.ends_with(" failed with:"));
            run.shares_reports |= name.ends_with(" failed");
            run.start();
            run.fail(without_time(name));
        } else if let Some(time) = text.strip_prefix("Tests completed in ") {
            self.seconds = Some(seconds(time));
            run.start();
            run.end_failure();
        } else if let Some(seconds) = self.seconds.take().filter(|_| text.contains("Passed: ")) {
            let of = |label| count_after(text, label);
            let (failed, passed) = (of("Failed:"), of("Passed:"));
            let skipped = of("Skipped:") + of("Pending:") + of("Inconclusive:");
            let total = self.discovered.map_or(failed + passed + skipped, |found| found.saturating_sub(of("NotRun:")));
            run.end(Totals { total, failed, passed, skipped, errors: self.errors, seconds });
            *self = Self::default();
        } else if let Some(found) = text.strip_prefix("Discovery found ") {
            self.discovered = Some(count(found));
            run.end_failure();
        } else if STARTS.iter().any(|start| text.starts_with(start)) {
            run.start();
            run.end_failure();
        } else if ENDS_OF_A_REPORT.iter().any(|start| text.starts_with(start)) {
            run.end_failure();
        } else {
            run.detail(line, true);
        }
    }
}

/// `adds up 568ms (450ms|118ms)` is `adds up`.
fn without_time(name: &str) -> &str {
    let name = name.rsplit_once(" (").filter(|(_, times)| times.contains("s|")).map_or(name, |(name, _)| name);
    name.rsplit_once(' ').filter(|(_, time)| seconds(time) > 0.0).map_or(name, |(name, _)| name)
}

//! dotnet test: VSTest's console logger, and the terminal logger that replaces it in a terminal since .NET 9.

use super::run::Totals;
use super::{Parser, Run, Runner, count, count_after, seconds};

pub const RUNNER: Runner = Runner {
    name: "dotnet test",
    triggers: &["Test run for", "Starting test ex", "[xUnit.net", "TESTERROR", "Test summary:", ", Total:"],
    parser: || Box::<Dotnet>::default(),
};

const STARTS: [&str; 3] = ["Test run for ", "Starting test execution", "[xUnit.net "];

#[derive(Default)]
struct Dotnet {
    /// The verbose logger gives its totals one to a line.
    totals: Option<Totals>,
    /// The terminal logger gives a failure's place, and on the next line its name.
    location: Option<String>,
    /// The terminal logger indents a whole report.
    indented: bool,
}

impl Parser for Dotnet {
    fn read(&mut self, line: &str, run: &mut Run) {
        let text = line.trim_ascii_start();
        if let Some(location) = self.location.take() {
            run.fail(text.split_once(" (").map_or(text, |(name, _)| name));
            run.detail_at(run.number - 1, &location, true);
            run.detail(line, true);
        } else if let Some(totals) = &mut self.totals {
            match text.split_once(": ") {
                Some(("Passed", number)) => totals.passed = count(number),
                Some(("Failed", number)) => totals.failed = count(number),
                Some(("Skipped", number)) => totals.skipped = count(number),
                _ => {
                    run.end(Totals { seconds: time_after(text, "Total time:"), ..*totals });
                    self.totals = None;
                }
            }
        } else if let Some(total) = line.strip_prefix("Total tests: ") {
            self.totals = Some(Totals { total: count(total), ..Totals::default() });
        } else if ["Failed! ", "Passed! ", "Skipped! "].iter().any(|verdict| line.starts_with(verdict)) {
            run.end(totals(line, ["Total:", "Failed:", "Passed:", "Skipped:", "Duration:"]));
        } else if line.starts_with("Test summary: total:") {
            run.end(totals(line, ["total:", "failed:", "succeeded:", "skipped:", "duration:"]));
        } else if let Some(name) = line.strip_prefix("  Failed ").filter(|name| name.ends_with("s]")) {
            self.indented = false;
            run.start();
            run.fail(name.rsplit_once(" [").map_or(name, |(name, _)| name));
        } else if line.ends_with("error TESTERROR:") {
            (self.location, self.indented) = (Some(line.to_owned()), true);
            run.start();
        } else if STARTS.iter().any(|start| line.starts_with(start)) {
            run.start();
            run.end_failure();
        } else if ["  Passed ", "  Skipped ", "Test Run "].iter().any(|start| line.starts_with(start))
            || (self.indented && !line.starts_with("      "))
        {
            run.unreliable |= line == "Test Run Aborted.";
            run.end_failure();
        } else {
            // Another project of the solution may fail to build while this one's tests run.
            run.unreliable |= line.contains(": error ");
            run.detail(line, !matches!(text, "Error Message:" | "Stack Trace:"));
        }
    }
}

fn totals(line: &str, [total, failed, passed, skipped, duration]: [&str; 5]) -> Totals {
    let [total, failed, passed, skipped] = [total, failed, passed, skipped].map(|label| count_after(line, label));
    Totals { total, failed, passed, skipped, errors: 0, seconds: time_after(line, duration) }
}

fn time_after(line: &str, label: &str) -> f64 {
    line.split_once(label).map_or(0.0, |(_, time)| seconds(time))
}

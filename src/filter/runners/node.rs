//! node's own runner: the spec reporter of a terminal, and TAP.

use super::run::Totals;
use super::{Parser, Run, Runner, count};

pub const RUNNER: Runner = Runner {
    name: "node --test",
    triggers: &["✔ ", "✖ ", "ℹ tests", "TAP version"],
    parser: || Box::<Node>::default(),
};

/// Fields of an error that repeat its message or say nothing.
const NOISE_FIELDS: [&str; 9] = [
    "duration_ms:",
    "type:",
    "failureType:",
    "generatedMessage:",
    "code: 'ERR_TEST",
    "code: 'ERR_ASSERTION",
    "operator:",
    "stack: |-",
    "error: |-",
];

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Running,
    /// In the YAML under a `not ok`.
    TapReport,
    /// In the spec reporter's list of failures, which follows the totals.
    Recap,
}

#[derive(Default)]
struct Node {
    state: State,
    totals: Totals,
    /// The `test at` line, which comes before a failure's name.
    location: Option<String>,
}

impl Parser for Node {
    fn read(&mut self, line: &str, run: &mut Run) {
        let text = line.trim_ascii_start();
        match self.state {
            State::Running => self.read_progress(text, run),
            State::TapReport if text == "..." => {
                self.state = State::Running;
                run.end_failure();
            }
            State::TapReport if text == "failureType: 'subtestsFailed'" => run.retract(),
            State::TapReport => detail(line, run),
            State::Recap => self.read_recap(line, run),
        }
    }
}

impl Node {
    fn read_progress(&mut self, text: &str, run: &mut Run) {
        if let Some((label, number)) =
            text.strip_prefix("ℹ ").or(text.strip_prefix("# ")).and_then(|rest| rest.split_once(' '))
        {
            match label {
                "tests" => self.totals = Totals { total: count(number), ..Totals::default() },
                "pass" => self.totals.passed = count(number),
                "fail" | "cancelled" => self.totals.failed += count(number),
                "skipped" | "todo" => self.totals.skipped += count(number),
                "duration_ms" => {
                    // A test whose subtest fails is counted as failed too, with no report of its own.
                    run.shares_reports = true;
                    run.end(Totals { seconds: count(number) as f64 / 1000.0, ..std::mem::take(&mut self.totals) });
                }
                _ => {}
            }
            if label == "tests" {
                run.start();
            }
        } else if text == "✖ failing tests:" {
            self.state = State::Recap;
            run.extend();
        } else if let Some(rest) = text.strip_prefix("not ok ").filter(|rest| !rest.contains(" # TODO")) {
            self.state = State::TapReport;
            run.fail(rest.split_once(" - ").map_or(rest, |(_, name)| name));
        } else if text.starts_with("TAP version")
            || text.starts_with("▶ ")
            || (text.starts_with(['✔', '✖']) && text.ends_with("ms)"))
        {
            run.start();
        }
    }

    fn read_recap(&mut self, line: &str, run: &mut Run) {
        if line.starts_with("test at ") {
            self.location = Some(line.to_owned());
        } else if let Some(name) = line.strip_prefix("✖ ") {
            run.fail(name.rsplit_once(" (").map_or(name, |(name, _)| name));
            if let Some(location) = self.location.take() {
                run.detail_at(run.number - 1, &location, true);
            }
        } else if line.is_empty() || line.starts_with(' ') {
            detail(line, run);
        } else {
            self.state = State::Running;
            return run.end_failure();
        }
        run.extend();
    }
}

fn detail(line: &str, run: &mut Run) {
    let text = line.trim_ascii_start();
    // A file that crashed: its own output, further up, has the reason.
    run.unreliable |= text.ends_with("'test failed'");
    run.detail(line, text != "---" && !NOISE_FIELDS.iter().any(|field| text.starts_with(field)));
}

//! cargo test: libtest's report, once for each test binary.

use super::run::Totals;
use super::{Parser, Run, Runner, count, count_before, seconds};

pub const RUNNER: Runner =
    Runner { name: "cargo test", triggers: &["running ", "test result: "], parser: || Box::<Cargo>::default() };

/// What a test printed before it panicked is a hint, not the reason.
const LINES_BEFORE_PANIC: usize = 3;

#[derive(Default)]
struct Cargo {
    announced: u64,
    in_failures: bool,
    in_backtrace: bool,
}

impl Parser for Cargo {
    fn read(&mut self, line: &str, run: &mut Run) {
        if let Some(rest) = line.strip_prefix("running ").filter(|rest| is_test_count(rest)) {
            self.announced = count(rest);
            run.start_anew();
        } else if line.starts_with("test result: ") {
            let of = |label| count_before(line, label);
            let seconds = line.split_once("finished in ").map_or(0.0, |(_, time)| seconds(time));
            let (failed, passed, skipped) = (of("failed"), of("passed") + of("measured"), of("ignored"));
            run.end(Totals { total: self.announced, failed, passed, skipped, errors: 0, seconds });
            *self = Self::default();
        } else if line == "failures:" {
            self.in_failures = true;
            run.end_failure();
        } else if line.starts_with("error: test failed, to rerun") || line.starts_with("error: doctest failed, to") {
            run.extend();
        } else if self.in_failures {
            self.read_report(line, run);
        }
    }
}

impl Cargo {
    fn read_report(&mut self, line: &str, run: &mut Run) {
        if let Some(name) = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
            self.in_backtrace = false;
            return run.fail(name);
        }
        let is_panic = |text: &str| text.starts_with("thread '") && text.contains("panicked at");
        if is_panic(line)
            && let Some(failure) = run.open_failure()
            && !failure.details.iter().any(|earlier| is_panic(&earlier.text))
        {
            failure.details.drain(..failure.details.len().saturating_sub(LINES_BEFORE_PANIC));
        }
        self.in_backtrace = line == "stack backtrace:" || (self.in_backtrace && line.starts_with(' '));
        let own_frame = line.trim_ascii_start().starts_with("at .");
        run.detail(line, if self.in_backtrace { own_frame } else { !line.contains("RUST_BACKTRACE=") });
    }
}

fn is_test_count(text: &str) -> bool {
    matches!(text.trim_start_matches(|c: char| c.is_ascii_digit()), " test" | " tests")
}

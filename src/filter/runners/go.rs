//! go test. Only with `-v` does it name the tests that pass; without, packages are counted.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::run::{MAX_DETAIL_BYTES, Totals};
use super::{Parser, Run, Runner, seconds};
use crate::filter::line::Line;

pub const RUNNER: Runner = Runner {
    name: "go test",
    triggers: &["=== RUN", "--- FAIL", "ok  \t", "ok      "],
    parser: || Box::<Go>::default(),
};

/// With `-v`, a test's messages come before its verdict, among those of other tests. At most 400 KB of them wait.
const MAX_WAITING_LINES: usize = 1000;

#[derive(Default)]
struct Go {
    verbose: bool,
    /// A hash of the name of the test whose messages come now.
    current_test: Option<u64>,
    waiting: VecDeque<(u64, Line<'static>)>,
    /// Of this package. Subtests are not counted.
    totals: Totals,
    /// The last test that failed, if it has given no reason yet.
    silent: Option<String>,
}

impl Parser for Go {
    fn read(&mut self, line: &str, run: &mut Run) {
        let text = line.trim_ascii_start();
        if let Some((event, name)) = line.strip_prefix("=== ").and_then(|rest| rest.split_once(' ')) {
            let name = name.trim_ascii_start();
            self.current_test = Some(hash(name));
            if event == "RUN" {
                self.verbose = true;
                self.totals.total += u64::from(!name.contains('/'));
                run.start();
            }
            run.end_failure();
        } else if let Some((verdict, rest)) = text.strip_prefix("--- ").and_then(|rest| rest.split_once(": ")) {
            self.read_verdict(verdict, rest.rsplit_once(" (").map_or(rest, |(name, _)| name), run);
        } else if let Some((passed, rest)) = package_verdict(line) {
            self.end_package(passed, rest, run);
        } else if matches!(line, "FAIL" | "PASS")
            || line.starts_with("exit status ")
            || line.ends_with("[no test files]")
        {
            run.end_failure();
            run.extend();
        } else if let Some(current_test) = self.current_test {
            if self.waiting.len() == MAX_WAITING_LINES {
                self.waiting.pop_front();
            }
            self.waiting
                .push_back((current_test, Line::new(run.number, line, false).to_owned_clipped(MAX_DETAIL_BYTES)));
        } else {
            self.silent = None;
            let in_library =
                ["testing.", "panic(", "created by testing.", "goroutine "].iter().any(|start| line.starts_with(start));
            run.detail(line, !in_library && !text.contains("/src/testing/") && !text.contains("/src/runtime/"));
        }
    }
}

impl Go {
    fn read_verdict(&mut self, verdict: &str, name: &str, run: &mut Run) {
        let counted = u64::from(!name.contains('/'));
        self.current_test = None;
        match verdict {
            "PASS" => self.totals.passed += counted,
            "SKIP" => self.totals.skipped += counted,
            "FAIL" => return self.fail(name, counted, run),
            _ => {}
        }
        // A silent parent stays open, for a failed subtest to replace.
        if counted == 1 || self.silent.is_none() {
            run.end_failure();
        }
    }

    fn fail(&mut self, name: &str, counted: u64, run: &mut Run) {
        self.totals.failed += counted;
        if self.silent.take().is_some_and(|parent| name.strip_prefix(&parent).is_some_and(|rest| rest.starts_with('/')))
        {
            run.retract();
        }
        run.start();
        run.fail(name);
        let key = hash(name);
        self.silent = Some(name.to_owned());
        for (_, line) in self.waiting.iter().filter(|(current_test, _)| *current_test == key) {
            run.detail_at(line.number, &line.text, true);
            self.silent = None;
        }
    }

    fn end_package(&mut self, passed: bool, time: &str, run: &mut Run) {
        // A package that fails with no failed test did not build, or crashed.
        run.unreliable |= passed != (self.totals.failed == 0);
        let totals = match self.verbose {
            true => self.totals,
            false => Totals { total: 1, failed: (!passed).into(), passed: passed.into(), ..Totals::default() },
        };
        run.counts_packages = !self.verbose;
        run.end(Totals { seconds: seconds(time), ..totals });
        *self = Self { verbose: self.verbose, ..Self::default() };
    }
}

/// `ok  <tab>shop/util<tab>0.004s`: whether it passed, and what follows the name. A terminal may show tabs as spaces.
fn package_verdict(line: &str) -> Option<(bool, &str)> {
    let (passed, rest) =
        line.strip_prefix("ok  ").map(|rest| (true, rest)).or(line.strip_prefix("FAIL").map(|rest| (false, rest)))?;
    let rest = rest.strip_prefix('\t').or(rest.strip_prefix("    "))?.split_once(['\t', ' '])?.1.trim_ascii_start();
    let timed = rest.starts_with(|c: char| c.is_ascii_digit()) && rest.split_ascii_whitespace().next()?.ends_with('s');
    (timed || rest.starts_with("(cached)") || rest.ends_with(" failed]")).then_some((passed, rest))
}

fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}

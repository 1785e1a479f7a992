//! Reads test runs out of the output, a file per runner. They are known by what they print, not by the command.

mod cargo;
mod dotnet;
mod go;
mod jest;
mod node;
mod pester;
mod pytest;
mod run;
mod vitest;

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::memchr_iter;

use super::window::{Chunk, search_for};
pub use run::{Failure, MAX_DETAILS, Run};

trait Parser: Send {
    fn read(&mut self, line: &str, run: &mut Run);
}

struct Runner {
    name: &'static str,
    /// The parser is started only when one of these is printed, which must be with or before the first line that it needs.
    triggers: &'static [&'static str],
    parser: fn() -> Box<dyn Parser>,
}

const RUNNERS: [Runner; 8] = [
    pytest::RUNNER,
    cargo::RUNNER,
    pester::RUNNER,
    dotnet::RUNNER,
    jest::RUNNER,
    vitest::RUNNER,
    node::RUNNER,
    go::RUNNER,
];

static TRIGGERS: LazyLock<AhoCorasick> =
    LazyLock::new(|| search_for(RUNNERS.iter().flat_map(|runner| runner.triggers)));

#[derive(Default)]
pub struct Runners {
    active: Vec<(Box<dyn Parser>, Run)>,
}

impl Runners {
    /// Whether `text` holds a test run that can be summed up.
    pub fn has_test_run(text: &str) -> bool {
        let mut runners = Runners::default();
        let text = format!("{text}\n");
        // Plain searches spare short output the cost of building a searcher.
        RUNNERS
            .iter()
            .flat_map(|runner| runner.triggers)
            .filter(|trigger| text.contains(*trigger))
            .for_each(|trigger| runners.activate(trigger));
        runners.feed(&text, 0);
        !runners.finish().is_empty()
    }

    pub fn read(&mut self, chunk: &Chunk) {
        let mut triggered: Vec<&str> = Vec::new();
        for trigger in TRIGGERS.find_iter(chunk.body()).map(|found| &chunk.body()[found.range()]) {
            if !triggered.contains(&trigger) {
                triggered.push(trigger);
                self.activate(trigger);
            }
        }
        self.feed(chunk.body(), chunk.number);
    }

    /// The finished runs; none if the counts of any do not add up.
    pub fn finish(self) -> Vec<Run> {
        let runs: Vec<Run> = self.active.into_iter().map(|(_, run)| run).filter(|run| !run.spans.is_empty()).collect();
        if runs.iter().all(Run::adds_up) { runs } else { Vec::new() }
    }

    fn activate(&mut self, trigger: &str) {
        for runner in RUNNERS.iter().filter(|runner| runner.triggers.contains(&trigger)) {
            if self.active.iter().all(|(_, run)| run.runner != runner.name) {
                self.active.push(((runner.parser)(), Run::new(runner.name)));
            }
        }
    }

    fn feed(&mut self, text: &str, first_line: u64) {
        for (parser, run) in &mut self.active {
            let mut start = 0;
            for (end, number) in memchr_iter(b'\n', text.as_bytes()).zip(first_line..) {
                run.number = number;
                parser.read(text[start..end].trim_ascii_end(), run);
                start = end + 1;
            }
        }
    }
}

/// The number in `3 failed`, or 0.
fn count_before(line: &str, label: &str) -> u64 {
    let words = || line.split([' ', ',', ';']).filter(|word| !word.is_empty());
    words().zip(words().skip(1)).find(|(_, word)| *word == label).map_or(0, |(number, _)| count(number))
}

/// The number in `Failed:   3`, or 0.
fn count_after(line: &str, label: &str) -> u64 {
    line.split_once(label).map_or(0, |(_, rest)| count(rest))
}

/// The number that `text` starts with, or 0. Reading it as 32 bits keeps sums from overflowing.
fn count(text: &str) -> u64 {
    let digits = text.trim_ascii_start().split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    digits.parse::<u32>().map_or(0, u64::from)
}

/// The seconds in `8.4s`, `997ms`, `1 m 3 s` or `0.75 Seconds`, up to the first thing that is not a time.
fn seconds(mut text: &str) -> f64 {
    let mut total = 0.0;
    loop {
        text = text.trim_ascii_start();
        let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let rest = rest.trim_ascii_start();
        let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let scale = match unit {
            "ms" => 0.001,
            "s" | "seconds" | "Seconds" => 1.0,
            "m" | "Minutes" => 60.0,
            "h" | "Hours" => 3600.0,
            _ => return total,
        };
        total += number.parse::<f64>().unwrap_or(0.0) * scale;
        text = rest;
    }
}
